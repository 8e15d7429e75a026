"""python-dotenv."""

from __future__ import annotations

from collections.abc import Callable

from ..interpreter import Call, External, Value, unknown_call
from ..loaders.python.library import NOT_MINE, Library


class Dotenv(Library):
    """It only fills the environment, and a `.env` file counts as part of that."""

    packages = ("dotenv",)
    exports = {"dotenv": ("*dotenv*", "*_key")}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name.startswith("dotenv.") and isinstance(call.callee, External):
            return unknown_call(call, name, may_change=False)
        return NOT_MINE
