"""The ways in which the interpreter gives up on a piece of work."""

from __future__ import annotations


class GaveUpError(Exception):
    """The interpreter cannot finish the work in hand."""


class LimitError(GaveUpError):
    """A value or a computation has passed one of the limits."""


class NotModelledError(GaveUpError):
    """The code does something for which the interpreter has no model."""
