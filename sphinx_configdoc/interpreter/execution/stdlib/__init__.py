"""Models of the builtins and of the standard library.

A model is a function of a `Call`. It gives the call's result, or `UNBOUND` to leave it to the general treatment.
"""

from collections.abc import Callable

from ...values.objects import Call
from ...values.terms import Value

Model = Callable[[Call], Value]


class ArgumentsError(Exception):
    """The call's arguments are not of the form that its model takes."""


def take(call: Call, least: int, most: int | None = None) -> list[Value]:
    """Return the call's positional arguments. Raise ArgumentsError for keywords, or for too few or too many."""
    if call.kwargs or not least <= len(call.args) <= (most or least):
        raise ArgumentsError
    return [call.frame.machine.resolved(value) for value in call.values]
