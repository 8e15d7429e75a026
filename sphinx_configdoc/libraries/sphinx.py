"""Sphinx's `app.add_config_value`."""

from __future__ import annotations

from collections.abc import Callable

from ..interpreter import Bound, Call, Function, Unknown, Value
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.declaration import Declaration, Factory, in_order
from ..loaders.python.library import NOT_MINE, Library

_CONFIG_VALUE = Factory(
    in_order(facts.NAME, facts.DEFAULT, None, facts.TYPE, facts.DESCRIPTION),
    setter="{name} = {value}",
    calls_default=True,
)


class Sphinx(Library):
    """An extension's `setup` seldom says what `app` is, so the method counts on any object that is not read."""

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if not call.written.endswith(".add_config_value") and not name.endswith(".add_config_value"):
            return NOT_MINE
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if isinstance(callee, Function) and not name.startswith("sphinx."):
            return NOT_MINE
        declaration = Declaration(call, _CONFIG_VALUE, _CONFIG_VALUE.read(call, None))
        return self.context.registry.record(declaration, Unknown())
