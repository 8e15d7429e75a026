"""The flags of every command that reads source, and the project that they describe."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from ..model.problems import Code, refuse
from ..model.settings import PREFIX, Settings, objection
from ..project import Project
from ..settings.conf_py import run_conf
from ..settings.merge import check_hiding, merged_settings
from ..settings.nearby_docs import hidden_by_docs
from ..source.pages import line_in_conf

#: What `add_subparsers` returns. argparse has no public name for it.
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say where the source is and how to read it."""
    parser.add_argument("--path", action="append", default=[], metavar="DIR", help="search this folder first")
    add_conf_flag(parser)
    parser.add_argument("--namespace", metavar="MODULE", help="the module that holds the cross-cutting options")
    parser.add_argument("--private-members", action="store_true", help="include private options")


def add_conf_flag(parser: argparse.ArgumentParser) -> None:
    """Add `-c`."""
    parser.add_argument("-c", dest="conf", type=Path, metavar="DIR", help="take the settings from DIR/conf.py")


def conf_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """All that the conf.py under `-c` defines. Each call runs it."""
    return run_conf(arguments.conf) if arguments.conf else {}


def settings_from(folder: Path | None, conf: dict[str, Any]) -> Settings:
    """Return the settings that hold under `-c`; without it, pyproject.toml's and all that the project's docs hide."""
    if folder is None:
        return merged_settings(Path.cwd(), *({"hide_values": names} for names in hidden_by_docs().values()))
    conf_file = folder.absolute() / "conf.py"
    check_hiding(conf, conf_file)
    values = {name.removeprefix(PREFIX): value for name, value in conf.items() if name.startswith(PREFIX)}
    for name, value in values.items():
        if complaint := objection(name, value):
            raise refuse(Code.SETTING, complaint, conf_file, line_in_conf(conf_file, PREFIX + name))
    return merged_settings(folder, values)


def project_from(arguments: argparse.Namespace, conf: dict[str, Any] | None = None) -> Project:
    """The project with the settings of its files, and those of the flags over them."""
    if conf is None:
        conf = conf_from(arguments)
    settings = settings_from(arguments.conf, conf)
    for path in arguments.path:
        if not Path(path).is_dir():
            raise refuse(Code.SETTING, f"--path {path} is not a folder")
    # The working folder is searched by both spellings of the command, as `python -m` would.
    paths = [os.path.abspath(path) for path in (*arguments.path, *settings.search_paths, ".")]  # noqa: PTH100
    namespace = arguments.namespace or settings.namespace
    return Project(replace(settings, search_paths=paths, namespace=namespace))
