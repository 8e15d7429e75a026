"""Settings classes, beside what pydantic-settings makes of them."""

import ast
import os
import sys
from itertools import permutations
from unittest import mock

import pydantic
import pytest
from option_checks import defaults


@pytest.mark.parametrize(
    "config",
    [
        "",
        "env_prefix='app_', env_nested_delimiter='__'",
        "env_prefix='App_', env_nested_delimiter='_', case_sensitive=True, populate_by_name=True",
        "env_prefix='APP_', env_prefix_target='all'",
    ],
)
def test_defaults_and_variables(read, run, config):
    source = f"""
        from typing import Annotated, ClassVar
        from pydantic import AliasChoices, BaseModel, Field
        from pydantic_settings import BaseSettings, SettingsConfigDict
        class Db(BaseModel):
            host: str = "h"
            port: int = 1
        class Base(BaseSettings):
            model_config = SettingsConfigDict({config})
            debug: bool = False
        class Settings(Base):
            model_config = SettingsConfigDict(extra="ignore")
            KIND: ClassVar[str] = "k"
            size: Annotated[int, Field(description="How big.")] = 2
            home: str = Field("/", alias="HomeDir")
            user: str = Field("u", validation_alias=AliasChoices("LOGIN", "who"))
            db: Db = Db(port=5)
    """
    options = read(source, "cfg:Settings")
    settings = run().Settings
    whole = options.pop("db", None)

    def real(**environment):
        with mock.patch.dict(os.environ, environment, clear=True):
            values = settings().model_dump()
        return {**values, **{f"db.{key}": value for key, value in values["db"].items()}, "db": None}

    assert (whole is None) == ("delimiter" in config)
    assert whole is None or real(**{whole.env[0].name: '{"port": 9}'})["db.port"] == 9
    assert dict(defaults(options)) | {"db": None} == real()
    assert options["size"].description == settings.model_fields["size"].description
    assert all(o.env for name, o in options.items() if "." not in name or "delimiter" in config)
    for name, option in options.items():
        for variable in option.env:
            for text, value in (variable.values or {"9": "9" if option.type == "int" else "'9'"}).items():
                assert real(**{variable.name: text})[name] == ast.literal_eval(value)
    with pytest.raises(pydantic.ValidationError):
        real(**{options["debug"].env[0].name: "maybe"})


@pytest.mark.parametrize("modules", list(permutations(["pydantic", "pydantic_settings", "annotated_types"])))
def test_star_imports_need_no_installed_library(read, run, monkeypatch, modules):
    source = "".join(f"from {module} import *\n" for module in modules)
    source += (
        "import typing\nclass Settings(BaseSettings):\n    size: typing.Annotated[int, Ge(1)] = Field(3, alias='POOL')"
    )
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [folder for folder in sys.path if "site-packages" not in folder])
        option = read(source, "cfg:Settings")["size"]
    assert (option.default, option.env[0].name, option.constraints) == ("3", "POOL", {"minimum": 1})
    assert run().Settings.model_fields["size"].alias == "POOL"
