"""Pass what the interpreter meets on to the libraries."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping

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
from sphinx_configdoc.model.option import ARGUMENT_FACTS

from .context import Context
from .declarations import defaults
from .declarations.arguments import signature_of
from .declarations.declaration import Declaration, Factory
from .declarations.following import follow
from .declarations.inferred import OwnFactory
from .library import NOT_MINE, first_match


class Watcher(Observer):
    """The rows of `configdoc_factories` are asked first, then the libraries' rows, then each library in turn."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._libraries = context.libraries
        self._own_names = tuple(context.settings.factories)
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
            if isinstance(factory, OwnFactory):  # its callee is the project's own code, which runs like any other
                return follow(self._context, call, proceed, declaration)
            return self._context.registry.record(declaration, Unknown())
        for library in self._libraries:
            if (result := library.call(call, name, proceed)) is not NOT_MINE:
                return result
        return UNBOUND

    def passing(self, call: Call) -> None:
        for library in self._libraries:
            library.passing(call)

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        name = _callee_name(call)
        outcomes = (library.within(call, name, body) for library in self._libraries)
        return next((outcome for outcome in outcomes if outcome is not None), None)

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
                return self._own_row(self._context.settings.factories[pattern], call)
            if pattern := first_match(spelling, self._row_names):
                return self._rows[pattern]
        return None

    def _own_row(self, row: Mapping[str, int | str], call: Call) -> Factory:
        """Return a row of `configdoc_factories`, with the default that the callee's own signature gives."""
        positions = {ARGUMENT_FACTS[key]: position for key, position in row.items()}
        signature = signature_of(self._context, call) if "default" in row else None
        fallback = defaults.fallback_of(signature, row.get("default"))
        return OwnFactory(positions, fallback=fallback, among_plain="alias_of" in row)


def _callee_name(call: Call) -> str:
    callee = call.callee
    if isinstance(callee, OpaqueCall):
        return f"{callee.maker}.__call__"
    callee = callee.method if isinstance(callee, Bound) else callee
    return callee.name if isinstance(callee, External | Function | Class) else ""
