"""The names by which a model accepts a field."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sphinx_configdoc.interpreter import UNBOUND, Function, OpaqueCall, Value, call_value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context

from ..shared.models import aside, call_hook
from .bounds import own_name
from .configuration import Configuration

_WORDS = re.compile(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[a-z])(?=[0-9])|(?<=[A-Z])(?=[A-Z][a-z])")


def _pascal(name: str) -> str | None:
    return name.title().replace("_", "") if _WORDS.fullmatch(name) else None


def _camel(name: str) -> str | None:
    if name.isascii() and name.isalnum() and name[0].islower() and not re.search("[0-9][a-z]", name):
        return name
    pascal = _pascal(name)
    return pascal and pascal[0].lower() + pascal[1:]


def _snake(name: str) -> str | None:
    return _WORD_BOUNDARY.sub("_", name).lower() if _WORDS.fullmatch(name) else None


#: pydantic's own alias generators, for names made of plain words. Each gives None for any other.
GENERATORS: dict[str, Callable[[str], str | None]] = {"to_pascal": _pascal, "to_camel": _camel, "to_snake": _snake}


@dataclass
class Names:
    """The names of one field, in the order in which they count."""

    aliases: list[str] = field(default_factory=list)
    #: The field's own name, if that counts.
    plain: list[str] = field(default_factory=list)


def names_of(context: Context, name: str, candidate: Candidate, config: Configuration) -> Names | None:
    """The field's names; None if they cannot be known."""
    if config.get("validate_by_alias") is False:
        return Names(plain=[name])
    alias = _alias_of(context, name, candidate, config)
    if alias is None:
        return Names(plain=[name])
    aliases = _names_in(context, alias)
    if aliases is None:
        return None
    by_name = config.get("validate_by_name")
    if by_name is None:
        by_name = config.get("populate_by_name")
    return Names(aliases, [name] if by_name is True else [])


def argument_of(context: Context, candidate: Candidate, keyword: str) -> Value:
    """What the field's call gives for the keyword; None if it gives nothing."""
    argument = candidate.declaration.arguments.others.get(keyword) if candidate.declaration else None
    return context.machine.resolved(argument.value) if argument else None


def configured(name: str, config: Configuration) -> dict[str, Value]:
    """What `Config.fields` of version 1 says of a field."""
    fields = config.get("fields")
    given = fields.get(name, {}) if isinstance(fields, dict) else {}
    return given if isinstance(given, dict) else {"alias": given}


def _alias_of(context: Context, name: str, candidate: Candidate, config: Configuration) -> Value:
    if argument_of(context, candidate, "**") is not None:
        return UNBOUND
    stated = [argument_of(context, candidate, keyword) for keyword in ("validation_alias", "alias")]
    stated.append(configured(name, config).get("alias"))
    alias = next((value for value in stated if value is not None), None)
    generator = _generator_in(config)
    if generator is None or (alias is not None and argument_of(context, candidate, "alias_priority") != 1):
        return alias
    return _generated(context, candidate, generator, name)


def _generator_in(config: Configuration) -> Value:
    generator = config.get("alias_generator")
    if own_name(generator) != "AliasGenerator" or not isinstance(generator, OpaqueCall):
        return generator
    given = dict(zip(("alias", "validation_alias"), generator.args, strict=False)) | generator.kwargs
    return given.get("validation_alias") or given.get("alias")


def _generated(context: Context, candidate: Candidate, generator: Value, name: str) -> Value:
    if isinstance(generator, Function) and generator.binding == "classmethod":
        return aside(context, lambda: call_hook(generator, generator.owner, name))
    return aside(context, lambda: call_value(candidate.frame, generator, name))


def _names_in(context: Context, alias: Value) -> list[str] | None:
    if not isinstance(alias, OpaqueCall):
        text = context.machine.settle(alias)
        return [text] if isinstance(text, str) else None
    if own_name(alias) == "AliasPath":  # with more steps, the value stands somewhere inside JSON
        return _names_in(context, alias.args[0]) if len(alias.args) == 1 else []
    if own_name(alias) != "AliasChoices":
        return None
    names = []
    for choice in alias.args:
        found = _names_in(context, choice)
        if found is None:
            return None
        names += found
    return names
