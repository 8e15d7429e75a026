"""The values that are not plain data, and the error by which the interpreter gives up."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sphinx_configdoc.source.files import SourceFile

#: Plain data, possibly with symbols inside, or a symbol.
Value = Any
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range, slice, type(...)})
MUTABLE = (list, dict, set)
CONTAINERS = (list, dict, set, tuple, frozenset)


class Symbol:
    """Any value that is not plain data."""

    __slots__ = ()


class Term(Symbol):
    """A value that is known only once the environment is, or never."""

    __slots__ = ()

    def parts(self) -> Iterable[Value]:
        """Return the values that this one is computed from."""
        return ()


@dataclass(eq=False, repr=False, slots=True)
class Unknown(Term):
    """A value that the source does not give, with whatever may have gone into it."""

    inputs: tuple[Value, ...] = ()
    #: For comparing releases: the operation, attribute or name that gave it, or a callee with its arguments.
    origin: Value = field(default=None, kw_only=True)

    def parts(self) -> Iterable[Value]:
        return self.inputs


@dataclass(eq=False, repr=False, slots=True)
class Variable(Term):
    """An environment variable's text, or None."""

    name: str
    #: Another library consults it for reasons of its own, as one that finds folders does with HOME.
    incidental: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Apply(Term):
    """A pure function of our own choosing, never one from the documented code."""

    function: Callable[..., Any]
    args: tuple[Value, ...]
    kwargs: dict[str, Value] = field(default_factory=dict)

    def parts(self) -> Iterable[Value]:
        return (*self.args, *self.kwargs.values())


#: Where a condition is written.
Label = tuple[SourceFile, ast.expr]


@dataclass(eq=False, repr=False, slots=True)
class Choice(Term):
    """One of two values, by a test that is still open."""

    test: Value
    then: Value
    otherwise: Value
    label: Label | None = None

    def parts(self) -> Iterable[Value]:
        return self.test, self.then, self.otherwise


class Alternatives(Choice):
    """The contents of a container after a branch, as a choice between containers that can go on changing."""

    __slots__ = ()


@dataclass(eq=False, repr=False, slots=True)
class Failure(Term):
    """An exception in place of a value."""

    #: None for an exception class of the project's own.
    error: type[BaseException] | None
    #: From a `raise` statement, which a working program is taken to avoid.
    deliberate: bool = False
    #: The variable that had to be set.
    missing: str | None = None


class Concealed(Unknown):
    """Stands for a hidden value. As it is unknown, so is whatever is computed from it."""

    __slots__ = ()


@dataclass(eq=False, repr=False, slots=True)
class OpaqueCall(Unknown):
    """The result of calling something external."""

    maker: str = ""
    args: tuple[Value, ...] = ()
    kwargs: dict[str, Value] = field(default_factory=dict)


def is_sentinel(value: Value) -> bool:
    """Tell whether the value is a bare `object()`."""
    return isinstance(value, OpaqueCall) and value.maker == "builtins.object"


@dataclass(eq=False, repr=False, slots=True)
class Listing(Unknown):
    """The entries of a class's or module's `__dict__`. Python adds some, whose names differ between versions."""

    #: Those whose names do not start with two underscores.
    entries: tuple[Value, ...] = ()
    #: Examples of the others. A loop that passes over these can do with the rest.
    others: tuple[Value, ...] = ()


class Object(Symbol):
    """An object with an identity but no literal: a function, a class, a module."""

    __slots__ = ()


@dataclass(eq=False, repr=False, slots=True)
class Signal(Object):
    """A marker that is told by its identity."""

    name: str


UNBOUND = Signal("unbound")


class GaveUpError(Exception):
    """The interpreter cannot finish the work in hand: it has passed a limit, or the message says what has no model."""
