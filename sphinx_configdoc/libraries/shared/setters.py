"""The lines that set one field and leave its siblings as they are."""

from __future__ import annotations

from dataclasses import replace
from keyword import iskeyword
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter import UNBOUND, Class, Instance, Member, OpaqueCall, Value, literal, variables_in
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from .fields import Field, Place, settable

if TYPE_CHECKING:
    from .models import ModelReader

VALUE = "{value}"
_SPELLED_BY_CALL = ("pathlib.Path", "datetime.timedelta", "decimal.Decimal")


def setter_of(reader: ModelReader, field: Field, fields: list[Field], place: Place) -> str | None:
    """Return the call that sets the field, with what the enclosing default passes and what is required."""
    texts: dict[str, str | None] = {}
    for other in fields:
        if other is not field and not _is_passed(other):
            continue
        keyword = _keyword_of(other)
        if keyword is None or not reader.takes_keyword(keyword):
            return None
        texts[keyword] = VALUE if other is field else _beside(reader.context, other)
    arguments = _joined(texts)
    if arguments is None or arguments.count(VALUE) != 1:
        return None
    return place.setter.replace(VALUE, arguments) or None


def _is_passed(field: Field) -> bool:
    """Return whether a call of the model that leaves the field as it is has to name it."""
    return field.given is not None or field.default is UNBOUND or field.is_rejected


def name_in_module(cls: Class) -> str:
    """Return the name by which code of its own module calls the class."""
    outer = cls.frame.outer
    if outer and outer.is_class:
        return cls.name.removeprefix(f"{outer.module.name}.")
    return cls.node.name


def _keyword_of(field: Field) -> str | None:
    plain = [keyword for keyword in field.keywords if _is_plain(keyword)]
    return next(iter(plain or field.keywords), None)


def _is_plain(keyword: str) -> bool:
    return keyword.isidentifier() and not iskeyword(keyword)


def _joined(texts: dict[str, str | None]) -> str | None:
    if None in texts.values():
        return None
    plain = [f"{keyword}={text}" for keyword, text in texts.items() if _is_plain(keyword)]
    quoted = [f"**{{{keyword!r}: {text}}}" for keyword, text in texts.items() if not _is_plain(keyword)]
    return ", ".join([*plain, *quoted])


def _beside(context: Context, sibling: Field) -> str | None:
    if sibling.given is None:
        return f"<{sibling.name}>"
    return _spelled(context, sibling.given.value, 0)


def _spelled(context: Context, value: Value, depth: int) -> str | None:
    """Return Python text for a value that is the same in every environment."""
    value = context.machine.attempt(context.machine.freeze, value)
    if isinstance(value, Member):
        return f"{name_in_module(value.owner)}.{value.name}"
    if isinstance(value, OpaqueCall) and value.maker in _SPELLED_BY_CALL:
        return _call(context, last_part(value.maker), value.args, value.kwargs, depth)
    if isinstance(value, Instance) and value.keywords is not None:
        keywords = {name: argument.value for name, argument in value.keywords.items()}
        return _call(context, name_in_module(value.of), (), keywords, depth)
    return literal(value)


def _call(context: Context, name: str, args: tuple[Value, ...], keywords: dict[str, Value], depth: int) -> str | None:
    if depth > limits.CLASS_NESTING:
        return None
    positional = [_spelled(context, value, depth + 1) for value in args]
    named = _joined({keyword: _spelled(context, value, depth + 1) for keyword, value in keywords.items()})
    if named is None or None in positional:
        return None
    return f"{name}({', '.join(filter(None, [*positional, named]))})"


def link_siblings(fields: list[Field], place: Place) -> None:
    """Note on each option which others its lines repeat, or have to set too."""
    passed = [field for field in fields if field.given]
    needed = _needed_with_variable(fields, place)
    for field in fields if passed or needed else ():
        repeated = _options_beside(field, passed)
        is_nested = place.variables is not None and place.variables.below(field.keywords) is not None
        along = _options_beside(field, needed) if is_nested else []
        field.options = [_linked(candidate, repeated, along) for candidate in field.options]


def _options_beside(field: Field, others: list[Field]) -> list[Candidate]:
    return [candidate for other in others if other is not field for candidate in settable(other.options)]


def _linked(candidate: Candidate, repeated: list[Candidate], needed: list[Candidate]) -> Candidate:
    if any(map(is_secret, repeated)):
        candidate = replace(candidate, setter=None).stating(repeats=())
    if candidate.setter:
        candidate = candidate.stating(repeats=(*candidate.facts.get("repeats", ()), *_names(repeated)))
    if needed and variables_in(candidate.value):
        candidate = candidate.stating(set_with=(*candidate.facts.get("set_with", ()), *_names(needed)))
    return candidate


def is_secret(candidate: Candidate) -> bool:
    """Return whether the type or the declaration of a field hides its value."""
    if candidate.declaration and candidate.declaration.value_of(facts.HIDDEN) is True:
        return True
    return candidate.secret or bool(candidate.annotated and candidate.annotated.secret)


def _needed_with_variable(fields: list[Field], place: Place) -> list[Field]:
    """Return the fields to set along with a variable, which makes the model anew without its default."""
    if place.variables is None or not place.is_optional:
        return []
    is_aliased = any(field.key for field in fields)
    if place.is_default and place.variables.merges and not is_aliased:
        return []
    return [field for field in fields if _is_passed(field)]


def _names(candidates: list[Candidate]) -> tuple[str, ...]:
    return tuple(candidate.name for candidate in candidates)
