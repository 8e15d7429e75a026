"""One file or folder for each library. They are asked in this order."""

from ..loaders.python.library import Library
from .absl import Absl
from .attrs import Attrs
from .command_lines.argparse import Argparse
from .command_lines.click import Click
from .command_lines.optparse import Optparse
from .command_lines.pytest import Pytest
from .command_lines.typer import Typer
from .dataclasses import Dataclasses
from .decouple import Decouple
from .django import DjangoSettings
from .django.appconf import AppConf
from .django_environ import DjangoEnviron
from .dotenv import Dotenv
from .environs import Environs
from .gettext import Gettext
from .msgspec import Msgspec
from .oslo import Oslo
from .pydantic import Pydantic
from .sphinx import Sphinx
from .starlette import Starlette
from .torch import Torch
from .traitlets import Traitlets
from .typing import Typing

LIBRARIES: list[type[Library]] = [
    Torch,
    Traitlets,
    Pydantic,
    Msgspec,
    Typing,
    Attrs,
    Dataclasses,
    Absl,
    Oslo,
    Sphinx,
    Environs,
    DjangoEnviron,
    Decouple,
    Starlette,
    Dotenv,
    DjangoSettings,
    AppConf,
    Click,
    Typer,
    Pytest,
    Argparse,
    Optparse,
    # Last, as it mends the descriptions of options that the others have listed.
    Gettext,
]
