"""The hooks through which a reader of declarations takes part in a run."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable

from .values.frames import Call
from .values.objects import Function, Instance, Module
from .values.terms import Value


class Watch(enum.Enum):
    """Which calls the observer sees."""

    ALL = enum.auto()
    #: Only those of the names that it knows. So it is while a decorator runs.
    KNOWN = enum.auto()
    #: None, as the code runs only to show what it could change.
    NOTHING = enum.auto()


class Observer:
    """Takes part in a run. This one just lets it proceed."""

    def knows(self, name: str) -> bool:
        """Whether the dotted name is understood without reading its source."""
        return False

    def opened(self, module: Module) -> None:
        """A module has been found, and none of it has run yet."""

    def passing(self, call: Call) -> None:
        """A decorator makes a call that is not offered to `call`, and that may lead to one which is."""

    def call(self, call: Call, proceed: Callable[[], Value]) -> Value:
        """Give the result of a call, which `proceed` works out in the ordinary way."""
        return proceed()

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """A function of a module that runs whole has a decorator which is not one of Python's own."""

    def keeps_function(self, decorator: str) -> bool:
        """Whether a function under the decorator of this dotted name still returns what its body says."""
        return False

    def initialise(self, instance: Instance, call: Call) -> bool:
        """Set up an instance whose `__init__` a library generates, or return False to decline."""
        return False

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        """Run the body of `with call:` and return its outcome, or return None to decline."""
        return None
