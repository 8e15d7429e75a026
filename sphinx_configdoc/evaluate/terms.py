"""Values that are not plain data."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .. import limits
from ..source.files import SourceFile

#: Plain data, possibly with symbols inside, or a symbol.
Value = Any
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range, slice, type(...)})
MUTABLE = (list, dict, set)
CONTAINERS = (list, dict, set, tuple, frozenset)


class GaveUpError(Exception):
    """The interpreter cannot finish the work in hand."""


class LimitError(GaveUpError):
    """A value or a computation has passed one of the limits."""


class Symbol:
    __slots__ = ()


class Term(Symbol):
    """A value that is known only once the environment is, or never."""

    __slots__ = ()

    def parts(self) -> Iterable[Value]:
        return ()


@dataclass(eq=False, slots=True)
class Unknown(Term):
    inputs: tuple[Value, ...] = ()

    def parts(self) -> Iterable[Value]:
        return self.inputs


@dataclass(eq=False, slots=True)
class Variable(Term):
    """An environment variable's text, or None."""

    name: str
    #: Another library consults it for reasons of its own, as one that finds folders does with HOME.
    incidental: bool = False


@dataclass(eq=False, slots=True)
class Apply(Term):
    """A pure function of our own choosing, never one from the documented code."""

    function: Callable[..., Any]
    args: tuple[Value, ...]
    kwargs: dict[str, Value] = field(default_factory=dict)

    def parts(self) -> Iterable[Value]:
        return (*self.args, *self.kwargs.values())


#: Where a condition is written.
Label = tuple[SourceFile, ast.expr]


@dataclass(eq=False, slots=True)
class Choice(Term):
    test: Value
    then: Value
    otherwise: Value
    label: Label | None = None

    def parts(self) -> Iterable[Value]:
        return self.test, self.then, self.otherwise


@dataclass(eq=False, slots=True)
class Failure(Term):
    #: None for an exception class of the project's own.
    error: type[BaseException] | None
    #: From a `raise` statement, which a working program is taken to avoid.
    deliberate: bool = False
    #: The variable that had to be set.
    missing: str | None = None


@dataclass(eq=False, slots=True)
class Concealed(Term):
    """A hidden value. Whatever is computed from it is hidden too."""

    value: Value

    def parts(self) -> Iterable[Value]:
        return (self.value,)


class Thing(Symbol):
    """An object with an identity but no literal: a function, a class, a module."""

    __slots__ = ()


@dataclass(eq=False, slots=True)
class Signal(Thing):
    name: str


UNBOUND = Signal("unbound")


def children(value: Value) -> Iterable[Value]:
    if isinstance(value, dict):
        return (*value, *value.values())
    return value if isinstance(value, CONTAINERS) else ()


def walk(value: Value) -> Iterator[Value]:
    """The value and all that its containers hold. Raises LimitError when that is too much."""
    size = 0
    pending = [(value, 0)]
    while pending:
        item, depth = pending.pop()
        kind = type(item)
        size += len(item) + 1 if kind is str or kind is bytes else 1 + item.bit_length() // 8 if kind is int else 1
        if size > limits.VALUE_SIZE or depth > limits.VALUE_DEPTH:
            raise LimitError
        yield item
        if kind not in SCALARS:
            pending += [(child, depth + 1) for child in children(item)]


def is_data(value: Value) -> bool:
    return type(value) in SCALARS or not any(isinstance(item, Symbol) for item in walk(value))


def same(left: Value, right: Value) -> bool:
    """Equality that keeps `True`, `1` and `1.0` apart."""
    if left is right:
        return True
    if type(left) is not type(right) or isinstance(left, Symbol):
        return False
    if isinstance(left, set | frozenset):
        return sorted(map(repr, left)) == sorted(map(repr, right))
    if isinstance(left, CONTAINERS):
        return len(left) == len(right) and all(map(same, children(left), children(right)))
    return repr(left) == repr(right) if isinstance(left, float | complex) else bool(left == right)


def choose(test: Value, then: Value, otherwise: Value, label: Label | None = None) -> Value:
    if then is otherwise or (type(then) in SCALARS and same(then, otherwise)):
        return then
    return Choice(test, then, otherwise, label)


def leaves(value: Value) -> list[Value]:
    """The alternatives of nested choices, each once."""
    if not isinstance(value, Choice):
        return [value]
    found: list[Value] = []
    seen, pending = set(), [value]
    while pending:
        item = pending.pop()
        if id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, Choice):
                pending += [item.otherwise, item.then]
            else:
                found.append(item)
    return found


def terms_in(value: Value) -> Iterator[Term]:
    """Every term that the value depends on, in reading order."""
    seen, pending = set(), [value]
    while pending:
        item = pending.pop()
        if type(item) in SCALARS or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, Term):
            yield item
        pending += reversed(tuple(item.parts() if isinstance(item, Term) else children(item)))


def variables_in(value: Value) -> list[str]:
    return list(dict.fromkeys(term.name for term in terms_in(value) if isinstance(term, Variable)))


def literal(value: Value) -> str | None:
    """Python literal text for the value, the same under any hash seed; None if it has none."""
    if isinstance(value, float | complex):
        return None if any(word in repr(value) for word in ("inf", "nan")) else repr(value)
    if value is None or isinstance(value, int | str | bytes):
        return repr(value)
    if not isinstance(value, list | tuple | set | dict):
        return None
    texts = [text for text in map(literal, children(value)) if text is not None]
    if len(texts) < len(value) * (2 if isinstance(value, dict) else 1):
        return None
    if isinstance(value, dict):
        return "{" + ", ".join(map("{}: {}".format, texts[: len(value)], texts[len(value) :])) + "}"
    if isinstance(value, set):
        return "{" + ", ".join(sorted(texts)) + "}" if texts else "set()"
    return f"[{', '.join(texts)}]" if isinstance(value, list) else f"({', '.join(texts)}{',' * (len(texts) == 1)})"
