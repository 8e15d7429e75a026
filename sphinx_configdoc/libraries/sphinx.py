"""Sphinx's `app.add_config_value`."""

import ast
from collections.abc import Callable

from ..interpreter import Bound, Call, Function, Unknown, Value, literal
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.declaration import Declaration, Factory, in_order
from ..loaders.python.library import NOT_MINE, Library
from ..model.entry import Entry
from ..source.syntax import dotted
from .shared.entries import with_type


class _ConfigValue(Factory):
    """Sphinx accepts the listed types beside that of the default."""

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        given = declaration.facts.get(facts.TYPE)
        listed = given.node if given else None
        if isinstance(listed, ast.Call) and dotted(listed.func) in ("frozenset", "set") and listed.args:
            listed = listed.args[0]
        names = [ast.unparse(node).replace("type(None)", "NoneType") for node in getattr(listed, "elts", [])]
        if not names or not all(name.isidentifier() for name in names):
            return entry
        default = declaration.value_of(facts.DEFAULT)
        if default is not None and literal(default) and type(default).__name__ not in names:
            names.insert(0, type(default).__name__)
        return with_type(entry, " | ".join(names).replace("NoneType", "None"))


_CONFIG_VALUE = _ConfigValue(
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
