"""Imports: find what a name in another module means, running as little of that module as possible."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ..problems import ConfigDocError
from ..source.files import absolute_module
from ..source.locate import Location
from ..source.sources import Sources
from ..source.syntax import flatten, names_bound
from .index import Index
from .language import statements
from .pure import tables
from .runtime import names
from .values.frames import Frame
from .values.objects import Environ, External, Import, Instance, Module, Scope
from .values.terms import UNBOUND, Unknown, Value

if TYPE_CHECKING:
    from .machine import Machine

#: Looking through more would read a whole library for one name.
_MOST_LAZY_STARS = 16


class Modules:
    """The modules that one run has met."""

    def __init__(self, machine: Machine, sources: Sources) -> None:
        self.machine = machine
        self.sources = sources
        self._loaded: dict[str, Module | External] = {}
        self._indices: dict[str, Index] = {}
        self._resolving: set[tuple[str, str]] = set()
        self._complete: set[tuple[str, str]] = set()
        self._environ_at_import: dict[str, dict[str, Value]] = {}
        #: Why a module that exists could not be read.
        self.unreadable: dict[str, ConfigDocError] = {}

    def get(self, name: str) -> Module | External:
        """The module of this dotted name; an `External` if its source is not to be read, or cannot be."""
        if name in self._loaded:
            return self._loaded[name]
        self._loaded[name] = External(name)
        if not (self.sources.is_standard(name) or self.machine.observer.knows(name)):
            try:
                if location := self.sources.find(name):
                    self.load(location)
            except ConfigDocError as error:
                self.unreadable[name] = error
        return self._loaded[name]

    def load(self, location: Location) -> Module:
        """The module at a location. None of it runs yet."""
        module = self._loaded.get(location.name)
        if not isinstance(module, Module):
            module = Module(location, self.sources.open(location) if location.file else None)
            package = location.name if location.folders else location.name.rpartition(".")[0]
            module.scope.names.update(__name__=location.name, __package__=package)
            module.environ = Environ(Scope(dict(self._environ_at_import.get(location.name, {})), born=-1))
            self._loaded[location.name] = module
            self.machine.observer.opened(module)
        return module

    def note_import(self, *names: str) -> None:
        """Remember the environment as it is when each module is first imported."""
        for name in names:
            self._environ_at_import.setdefault(name, dict(self.machine.environ.scope.names))

    def index(self, module: Module) -> Index:
        """The index of a module that has a source."""
        if module.name not in self._indices:
            assert module.source
            self._indices[module.name] = Index(module.source)
        return self._indices[module.name]

    def frame(self, module: Module) -> Frame:
        """A frame for the module's top-level code."""
        return Frame(self.machine, module, module.scope, name=module.name)

    def is_own_word(self, word: str, reader: Module) -> bool:
        """Whether the word, met in `reader`, comes from the target's project rather than from another library."""
        if self._is_own(reader):
            return True
        for module in self._loaded.values():
            if isinstance(module, Module) and module.source and self._is_own(module) and word in module.source.text:
                return True
        return False

    def _is_own(self, module: Module) -> bool:
        package, dot, _ = module.name.partition(".")
        is_lone_file = not dot and not module.location.folders
        return package == self.machine.package or is_lone_file

    def run_whole(self, module: Module) -> None:
        """Run all the statements of a module that have not run yet."""
        if module.source and not module.whole:
            module.whole = True
            for position in range(len(module.source.tree.body)):
                self._run(module, position)

    def resolve(self, imported: Import) -> Value:
        """What an imported name refers to."""
        if imported.attribute is None:
            return self.get(imported.module)
        if self.machine.observer.knows(imported.name):
            return External(imported.name)
        return self.attribute(self.get(imported.module), imported.attribute)

    def attribute(self, module: Module | External, name: str) -> Value:
        """What `module.name` gives: a binding, a submodule, or else an `External`."""
        full_name = f"{module.name}.{name}"
        if isinstance(module, External):
            if full_name == "os.environ":
                return self.machine.environ
            return tables.CONSTANTS.get(full_name, External(full_name))
        is_submodule = bool(module.location.folders and self.sources.find(full_name))
        # Looking a submodule up among the package's star imports would read them all.
        may_be_bound = not is_submodule or self._binds_itself(module, name)
        if may_be_bound and (module.name, name) not in self._resolving:
            self._resolving.add((module.name, name))
            try:
                value = self.lookup(module, name)
                if value is UNBOUND and not is_submodule:
                    value = self._promised(module, name)
                if value is not UNBOUND:
                    return self.machine.state.resolved(value)
            finally:
                self._resolving.discard((module.name, name))
        return self.get(full_name) if is_submodule else External(full_name)

    def _promised(self, module: Module, name: str) -> Value:
        """What a package that imports lazily tells type checkers that the name is."""
        if not module.source:
            return UNBOUND
        for statement in reversed(self.index(module).lazy_imports):
            origin = absolute_module(module.location, statement)
            for alias in statement.names:
                if name == (alias.asname or alias.name):
                    return Import(origin, alias.name)
        return self._promised_by_star(module, name)

    def _promised_by_star(self, module: Module, name: str) -> Value:
        starred = [statement for statement in self.index(module).lazy_imports if statement.names[0].name == "*"]
        if len(starred) > _MOST_LAZY_STARS:
            return UNBOUND
        for statement in starred:
            other = self.get(absolute_module(module.location, statement))
            if isinstance(other, Module):
                found = self.attribute(other, name)
                if found != External(f"{other.name}.{name}"):
                    return found
        return UNBOUND

    def _binds_itself(self, module: Module, name: str) -> bool:
        if name in module.scope.names:
            return True
        return module.source is not None and name in self.index(module).binding

    def lookup(self, module: Module, name: str) -> Value:
        """The module's binding of the name, at the point that the module has reached."""
        if module.source and not module.whole and (module.name, name) not in self._complete:
            self._run_for(module, name)
        return module.scope.names.get(name, UNBOUND)

    def exports(self, module: Module, seen: frozenset[str] = frozenset()) -> list[str] | None:
        """The names that `from module import *` binds; None if they cannot be known."""
        if not module.source or module.name in seen:
            return []
        index = self.index(module)
        if "__all__" in index.binding:
            return _as_names(self.machine.settle(self.lookup(module, "__all__")))
        exported = index.public_names()
        for _, starred in index.stars:
            other = self.get(starred)
            if isinstance(other, Module):
                exported += self.exports(other, seen | {module.name}) or []
        return exported

    def _run_for(self, module: Module, name: str) -> None:
        """Run the statements that decide a name, up to the one that is running now."""
        index = self.index(module)
        binding = self._binding_positions(index, name)
        horizon = module.running[-1] if module.running else len(index.source.tree.body)
        for position in self._needed_first(module, name, binding, horizon):
            self._run(module, position)
        if len(binding) > 1 or name in index.rebound or self._can_change(module.scope.names.get(name)):
            for position in sorted(binding | index.mentioning(name)):
                if position < horizon:
                    self._run(module, position)
        if not module.running:
            self._complete.add((module.name, name))

    def _binding_positions(self, index: Index, name: str) -> set[int]:
        """The statements that bind a name, star imports included."""
        binding = set(index.binding.get(name, ()))
        if name == "__all__":
            return binding
        # A definition or an import replaces whatever an earlier star import gave the name.
        defined = index.last_definition(name)
        for position, starred in index.stars:
            if position <= defined:
                continue
            other = self.get(starred)
            if isinstance(other, Module) and name in (self.exports(other) or ()):
                binding.add(position)
        return binding

    def _needed_first(self, module: Module, name: str, binding: set[int], horizon: int) -> list[int]:
        """The statements that must run before it is clear whether others could change the name's value."""
        if not binding:
            return []
        index = self.index(module)
        positions = []
        is_assigned = index.last_definition(name) < max(binding)
        if is_assigned and not module.running and index.writes_environ:
            positions = sorted(index.mentioning("environ") | index.mentioning("getenv"))  # their order matters
        if len(binding) == 1 and min(binding) < horizon:
            positions.append(min(binding))
        return positions

    def _can_change(self, value: Value) -> bool:
        if isinstance(value, Import):  # following every import would read whole libraries
            return names.is_loaded(value)
        if isinstance(value, Instance):
            return True
        return any(not isinstance(part, Unknown) for part in self.machine.state.mutables_in([value]))

    def _run(self, module: Module, position: int) -> None:
        if position in module.started:
            return
        assert module.source
        statement = module.source.tree.body[position]
        module.started.add(position)
        module.running.append(position)
        machine = self.machine
        # The importer's branches and `try` blocks have no bearing on this module.
        suspended = machine.state.journals, machine.risks, machine.depth, machine.environ
        if not module.whole and module.environ:
            machine.environ = module.environ
        machine.state.journals, machine.risks, machine.depth = [], None, 0
        condition, machine.conditions.current = machine.conditions.current, None
        try:
            if not module.whole:
                for name in _names_bound_within(statement):
                    if min(self.index(module).binding[name]) < position:
                        self._run_for(module, name)
            statements.run_declaration(self.frame(module), statement)
        except RecursionError:
            module.scope.names.update(dict.fromkeys(names_bound(statement), Unknown()))
        finally:
            machine.state.journals, machine.risks, machine.depth, machine.environ = suspended
            machine.conditions.current = condition
            module.running.pop()


def _names_bound_within(statement: ast.stmt) -> set[str]:
    return {name for inner in flatten([statement]) for name in names_bound(inner)} - {"*"}


def _as_names(listed: Value) -> list[str] | None:
    if isinstance(listed, list | tuple) and all(isinstance(name, str) for name in listed):
        return list(listed)
    return None
