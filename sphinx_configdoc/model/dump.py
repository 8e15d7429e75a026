"""Write and read the JSON dump. dump.schema.json describes it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from .decoding import DUMP_FORMAT, from_json, read_stored, type_hints
from .entry import Config, EnvVar, Option
from .problems import Code, refuse

_FIELDS = {item.name: item for item in fields(Option)}


@dataclass(frozen=True)
class StoredOption:
    """One item of a dump's `options`, decoded key by key."""

    #: The values of the keys that have the right type.
    facts: dict[str, Any] = field(default_factory=dict)
    #: What is wrong with each of the others.
    faults: dict[str, str] = field(default_factory=dict)
    #: The keys that `Option` lacks. They may be a later release's.
    unknown_keys: list[str] = field(default_factory=list)
    #: For each variable, the keys that it does not have.
    missing_of_variables: dict[str, set[str]] = field(default_factory=dict)

    @property
    def missing_keys(self) -> set[str]:
        """Return the keys that the option does not have. They read as empty, but they state nothing."""
        return _FIELDS.keys() - self.facts.keys()


@dataclass(frozen=True, slots=True)
class Dump(Config):
    """A stored dump, which an older release or a person may have written."""

    #: By the option's name.
    stored: Mapping[str, StoredOption] = field(hash=False)


def to_json(config: Config) -> str:
    """Return the text of a dump."""
    dump = {"format": DUMP_FORMAT, "target": config.target, "options": [asdict(option) for option in config.options]}
    return json.dumps(dump, indent=2, ensure_ascii=False) + "\n"


def decode_dump(path: Path) -> tuple[str, list[StoredOption]]:
    """Return the target that a dump of any release names, or an empty text, and its options with their faults."""
    data = read_stored(path, "dump", "options", DUMP_FORMAT)
    target = data.get("target")
    return target if isinstance(target, str) else "", [_decoded(item) for item in data["options"]]


def read_dump(path: Path) -> Dump:
    """Return a dump to compare with. Any fault is an error, since a key that is left out would hide a change."""
    target, stored = decode_dump(path)
    for position, option in enumerate(stored, 1):
        faults = list(option.faults.values()) if "name" in option.facts else ["it lacks 'name'"]
        if faults:
            raise refuse(Code.DUMP, f"not a dump: option number {position}: {faults[0]}", path)
    options = tuple(Option(**option.facts) for option in stored)
    return Dump(target, options, {option.facts["name"]: option for option in stored})


def _decoded(item: Any) -> StoredOption:
    option = StoredOption()
    for key, value in item.items() if isinstance(item, dict) else ():
        if key not in _FIELDS:
            option.unknown_keys.append(key)
        elif value is not None or _FIELDS[key].default is None:  # a script may write null for any fact that it lacks
            try:
                option.facts[key] = from_json(value, type_hints(Option)[key], repr(key))
            except TypeError as error:
                option.faults[key] = str(error)
    for variable in item["env"] if "env" in option.facts else ():
        option.missing_of_variables[variable["name"]] = type_hints(EnvVar).keys() - variable.keys()
    return option
