"""Where code is running, and the calls that it makes."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sphinx_configdoc.source.files import SourceFile

from .objects import Class, Function, Module, Scope
from .terms import Value

if TYPE_CHECKING:
    from ..machine import Machine


@dataclass(eq=False, slots=True)
class Frame:
    """A running module, class body, function or comprehension."""

    machine: Machine
    module: Module
    scope: Scope
    #: The frame whose names this one also sees; None for a module's.
    outer: Frame | None = None
    #: Prefix of the names that are defined here.
    name: str = ""
    function: Function | None = None
    is_class: bool = False
    #: Names declared `global` or `nonlocal`, and the scope that each means.
    borrowed: dict[str, Scope] = field(default_factory=dict)
    #: For a documented function: what it stores into other objects, by the text of the target.
    stores: Scope | None = None
    #: For a class body: its class.
    owner: Class | None = None
    #: For a generator: what to do with each yielded value.
    on_yield: Callable[[Value], Value] | None = None

    @property
    def source(self) -> SourceFile:
        """The file that holds the running code."""
        assert self.module.source
        return self.module.source


@dataclass(frozen=True, slots=True)
class Argument:
    """A value that is passed in a call."""

    value: Value
    #: Where it is written, if that is one place.
    node: ast.expr | None = None
    frame: Frame | None = None

    @property
    def text(self) -> str | None:
        """The argument as it is written."""
        return self.frame.source.segment(self.node) if self.frame and self.node else None


@dataclass(eq=False, slots=True)
class Call:
    """A call whose callee and arguments have been evaluated."""

    frame: Frame
    node: ast.Call | None
    callee: Value
    args: list[Argument]
    kwargs: dict[str, Argument] = field(default_factory=dict)
    #: The callee's dotted name as written, with imports spelled out.
    written: str = ""
    #: False if `*` or `**` supplied arguments that are unknown.
    complete: bool = True

    @property
    def values(self) -> list[Value]:
        """The values of the positional arguments."""
        return [argument.value for argument in self.args]

    @property
    def keywords(self) -> dict[str, Value]:
        """The values of the keyword arguments."""
        return {name: argument.value for name, argument in self.kwargs.items()}
