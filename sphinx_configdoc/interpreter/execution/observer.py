"""The hooks through which a reader of declarations takes part in a run."""

import ast
import enum
from collections.abc import Callable
from typing import Protocol

from ..values.objects import Call, Function, Instance
from ..values.terms import Value


class Watch(enum.IntEnum):
    """Which calls the observer sees."""

    #: None, as the code runs only to show what it could change.
    NOTHING = enum.auto()
    #: Only those of the names that it knows. So it is while a decorator runs.
    KNOWN = enum.auto()
    ALL = enum.auto()


class Observer(Protocol):
    """Takes part in a run."""

    def knows(self, name: str) -> bool:
        """Tell whether the dotted name is understood without reading its source."""

    def exports(self, module: str, name: str) -> bool | None:
        """Tell whether a star import of a known module binds the name; None if that is not known."""

    def passing(self, call: Call) -> None:
        """Note a call that a decorator makes. It is not offered to `call`, but may lead to one that is."""

    def call(self, call: Call, proceed: Callable[[], Value]) -> Value:
        """Give the result of a call, which `proceed` works out in the ordinary way."""

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """Note a decorator that is not one of Python's own, on a function of a module that runs whole."""

    def keeps_function(self, decorator: str) -> bool:
        """Tell whether a function under the decorator of this dotted name still returns what its body says."""

    def initialise(self, instance: Instance, call: Call) -> bool:
        """Set up an instance whose `__init__` a library generates, or return False to decline."""

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        """Run the body of `with call:` and return its outcome, or return None to decline."""
