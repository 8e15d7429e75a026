"""Pass what the interpreter meets on to the libraries."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Bound,
    Call,
    Class,
    External,
    Function,
    Instance,
    Module,
    Observer,
    OpaqueCall,
    Unknown,
    Value,
)

from .context import Context
from .declarations import defaults, facts
from .declarations.arguments import signature_of
from .declarations.declaration import Declaration, Factory, OwnFactory
from .declarations.following import follow
from .library import NOT_MINE, first_match


class Watcher(Observer):
    """The rows of `configdoc_factories` are asked first, then the libraries' rows, then each library in turn."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._libraries = context.libraries
        self._own_rows = {name: OwnFactory.from_row(row) for name, row in context.settings.factories.items()}
        self._own_names = tuple(self._own_rows)
        self._rows = {name: row for library in self._libraries for name, row in library.factories.items()}
        self._row_names = tuple(self._rows)
        self._packages = {package for library in self._libraries for package in library.packages} - {context.package}
        self._known = (
            *(name for name in self._rows if not name.startswith("*")),
            *(name for library in self._libraries for name in library.known),
        )

    def knows(self, name: str) -> bool:
        return name.partition(".")[0] in self._packages or bool(first_match(name, self._known))

    def exports(self, module: str, name: str) -> bool | None:
        listed = (library.exports[module] for library in self._libraries if module in library.exports)
        return next((bool(first_match(name, patterns)) for patterns in listed), None)

    def opened(self, module: Module) -> None:
        if module.source:
            self._context.files.append(module.source)

    def call(self, call: Call, proceed: Callable[[], Value]) -> Value:
        name = _callee_name(call)
        if factory := self._row_for(call, name):
            declaration = Declaration(call, factory, factory.read(call, signature_of(self._context, call)))
            if factory.from_user:
                return follow(self._context, call, proceed, declaration)
            return self._context.registry.record(declaration, Unknown())
        for library in self._libraries:
            result = library.call(call, name, proceed)
            if result is not NOT_MINE:
                return result
        return UNBOUND

    def passing(self, call: Call) -> None:
        for library in self._libraries:
            library.passing(call)

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        name = _callee_name(call)
        for library in self._libraries:
            outcome = library.within(call, name, body)
            if outcome is not None:
                return outcome
        return None

    def keeps_function(self, decorator: str) -> bool:
        return any(library.keeps_function(decorator) for library in self._libraries)

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        for library in self._libraries:
            library.decorated(function, decorator)

    def initialise(self, instance: Instance, call: Call) -> bool:
        return self._context.reader_of(instance.of).initialise(instance, call)

    def _row_for(self, call: Call, name: str) -> Factory | None:
        spellings = [name.removesuffix(".__init__"), call.written]
        if isinstance(call.callee, Class) and call.callee.find("__init__") is UNBOUND:
            spellings += call.callee.external_bases
        for spelling in filter(None, spellings):
            if pattern := first_match(spelling, self._own_names):
                return self._with_own_fallback(self._own_rows[pattern], call)
            if pattern := first_match(spelling, self._row_names):
                return self._rows[pattern]
        return None

    def _with_own_fallback(self, row: Factory, call: Call) -> Factory:
        """Return a user's row, with the default that the callee's own signature gives."""
        signature = signature_of(self._context, call)
        position = row.positions.get(facts.DEFAULT)
        if signature is None or position is None:
            return row
        parameter = signature.parameter_at(position) if isinstance(position, int) else str(position)
        fallback = signature.defaults.get(parameter or "", UNBOUND)
        return row if defaults.is_marker(fallback) else replace(row, fallback=fallback)


def _callee_name(call: Call) -> str:
    callee = call.callee
    if isinstance(callee, OpaqueCall):
        return f"{callee.maker}.__call__"
    if isinstance(callee, Bound):
        callee = callee.method
    if isinstance(callee, External | Function | Class):
        return callee.name
    return ""
