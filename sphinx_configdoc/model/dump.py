"""The JSON dump. dump.schema.json describes it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from .decoding import DUMP_FORMAT, from_json, read_stored
from .entry import Config, EnvVar, Option
from .problems import Code, refuse

FORMAT = DUMP_FORMAT
_NULLABLE = {item.name for item in fields(Option) if item.default is None}


@dataclass(frozen=True)
class Lacking:
    """The keys that a stored option does not have. They read as empty, but they state nothing."""

    keys: frozenset[str] = frozenset()
    of_variables: Mapping[str, frozenset[str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Dump(Config):
    """A stored dump, which an older release or a person may have written."""

    #: By the option's name.
    lacking: Mapping[str, Lacking] = field(hash=False)


def to_json(config: Config) -> str:
    """The text of a dump."""
    options = [asdict(option) for option in config.options]
    return (
        json.dumps({"format": FORMAT, "target": config.target, "options": options}, indent=2, ensure_ascii=False) + "\n"
    )


def read_dump(path: Path) -> Dump:
    """A stored dump of any release."""
    data = read_stored(path, "dump", "options", FORMAT)
    stored = [_without_stray_nulls(item) for item in data["options"]]
    try:
        options = tuple(from_json(item, Option, f"options[{index}]") for index, item in enumerate(stored))
        target = from_json(data.get("target", ""), str, "target")
    except TypeError as error:
        raise refuse(Code.DUMP, f"not a dump: {error}", path) from None
    return Dump(target, options, {item["name"]: _lacking(item) for item in stored})


def _without_stray_nulls(option: Any) -> Any:
    """A script may write null for a fact that it does not have, where ours would leave no null."""
    if not isinstance(option, dict):
        return option
    return {key: value for key, value in option.items() if value is not None or key in _NULLABLE}


def _lacking(option: dict[str, Any]) -> Lacking:
    of_variables = {variable["name"]: _keys_missing(variable, EnvVar) for variable in option.get("env", ())}
    return Lacking(_keys_missing(option, Option), of_variables)


def _keys_missing(stored: dict[str, Any], cls: Any) -> frozenset[str]:
    return frozenset(item.name for item in fields(cls)).difference(stored)
