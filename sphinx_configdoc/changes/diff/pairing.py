"""Put one option's two releases side by side, so that a key that either dump lacks is no change."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import TypeVar

from sphinx_configdoc.model.dump import Dump, Lacking
from sphinx_configdoc.model.entry import Config, EnvVar, Option

_Stored = TypeVar("_Stored", Option, EnvVar)


@dataclass(frozen=True)
class Pair:
    """An option before and after."""

    old: Option
    new: Option
    #: Both have the same keys, so a fact that only one states is due to the source, and not to a newer reader of it.
    has_one_reader: bool


def paired(old: Option, new: Option, before: Config, after: Config) -> Pair:
    """The two options, each with the other's facts for the keys that it lacks."""
    old_lacks, new_lacks = _lacking(before, old), _lacking(after, new)
    return Pair(_completed(old, old_lacks, new), _completed(new, new_lacks, old), old_lacks.keys == new_lacks.keys)


def _lacking(config: Config, option: Option) -> Lacking:
    return config.lacking[option.name] if isinstance(config, Dump) else Lacking()


def _completed(option: Option, lacking: Lacking, other: Option) -> Option:
    counterparts = {variable.name: variable for variable in other.env}
    env = tuple(
        _borrowing(variable, lacking.of_variables.get(variable.name, set()), counterparts.get(variable.name, variable))
        for variable in option.env
    )
    keys = lacking.keys - {"default", "expression"}  # for these, null already says "not known"
    if option.default:
        keys -= {"required"}
    return _borrowing(replace(option, env=env), keys, other)


def _borrowing(stored: _Stored, keys: Set[str], other: _Stored) -> _Stored:
    return replace(stored, **{key: getattr(other, key) for key in keys})
