"""Find modules, choose how each one runs, and look their names up."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.problems import Code, ConfigDocError, refuse
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import Location, packages_of
from sphinx_configdoc.source.sources import Sources

from ...values import operations
from ...values.objects import Class, Environ, External, Frame, Function, Import, Module, Scope
from ...values.queries import parts_of
from ...values.terms import MUTABLE, UNBOUND, Unknown, Value
from .. import names
from ..observer import Watch
from ..stdlib import environ
from . import own_files
from .imports import REDIRECTED
from .in_part import InPart
from .index import Index, count_statements, index_of
from .running import Runner
from .unseen import Unseen

if TYPE_CHECKING:
    from ..machine import Machine


class Modules:
    """The modules that one run has met."""

    def __init__(self, machine: Machine, sources: Sources) -> None:
        self.machine = machine
        self.sources = sources
        self._loaded: dict[str, Module | External] = {}
        #: Each module that was found, also if it was withheld later.
        self.found: list[Module] = []
        self._resolving: set[tuple[str, str]] = set()
        self.runner = Runner(self)
        self.in_part = InPart(self)
        self.unseen = Unseen(self)
        #: The names that the code has stored in `sys.modules`.
        self.replaced: set[str] = set()
        #: The folders that may have joined `sys.path`, each with whether it may come first.
        self._added: set[tuple[Path, bool]] = set()
        #: The imported names that went to code which is not followed, before they were read.
        self.escaped: set[str] = set()
        self._environ_at_import: dict[str, dict[str, Value]] = {}
        #: Why a module that exists could not be read.
        self.unreadable: dict[str, ConfigDocError] = {}
        #: The modules that are a developer's own, and are taken to be absent.
        self.own_files: set[str] = set()
        #: How often a module with source was imported or asked for.
        self.visits = 0

    @property
    def target(self) -> Module:
        """Return the module that was loaded first."""
        return self.found[0]

    def get(self, name: str) -> Module | External:
        """Return the module of this dotted name; an `External` if its source is not to be read, or cannot be."""
        if name not in self._loaded:
            if self.machine.watch is Watch.NOTHING:  # a simulated callback is not worth reading another file
                return External(name)
            self._loaded[name] = External(name)
            try:
                if not self.is_opaque(name) and (location := self.sources.find(name)):
                    self.load(location)
            except ConfigDocError as error:
                self.unreadable[name] = error
        self.visits += isinstance(self._loaded[name], Module)
        return self._loaded[name]

    def is_opaque(self, name: str) -> bool:
        """Tell whether the module is of the standard library or of one that the observer knows, and so never read."""
        return self.sources.is_standard(name) or self.machine.observer.knows(name)

    def withhold(self, name: str, reason: str) -> None:
        """Take a module to be unreadable from now on."""
        self.sources.withheld.add(name)
        self.unreadable[name] = refuse(Code.INCOMPLETE, reason)
        self._loaded.pop(name, None)

    def add_to_path(self, frame: Frame, entry: Value, first: bool = True) -> None:
        """Note the folders that an entry of `sys.path` may be: where its texts lead from a folder above the file."""
        folders = list(frame.source.path.parents)[: frame.module.name.count(".") + 3]
        for text in self._texts_in(self.machine.freeze(entry)):
            inner = [Path(os.path.normpath(f"{folder}/{text}")) for folder in folders]
            whole = [Path(text)] if Path(text).is_absolute() else []
            folders = list(filter(os.path.isdir, inner + whole)) or folders
        self._added.update((folder, first) for folder in folders)

    def _texts_in(self, value: Value) -> Iterator[str]:
        self.machine.spend(1)
        if isinstance(value, str):
            yield value
        for part in parts_of(value):
            yield from self._texts_in(part)

    def withhold_if_redirected(self, name: str) -> None:
        """Withhold a module at its first import, if `sys.path` or `sys.modules` may give another."""
        if name in self._environ_at_import or name in self.own_files or self.sources.is_standard(name):
            return
        if not self.followed(name) and (name in self.replaced or self._has_rival(name.partition(".")[0])):
            self.withhold(name, REDIRECTED)

    def _has_rival(self, name: str) -> bool:
        if not self._added or name == self.machine.package:
            return False
        found = getattr(self.sources.find(name), "file", None)
        folders = [folder for folder, first in self._added if first or not found]
        files = [folder / file for folder in folders for file in (f"{name}.py", f"{name}/__init__.py")]
        return any(file != found and self.sources.exists(file) for file in files)

    def followed(self, name: str) -> Module | None:
        """Return the module of this dotted name, if it has run from top to bottom."""
        module = self._loaded.get(name)
        return module if isinstance(module, Module) and module.in_order else None

    def load(self, location: Location) -> Module:
        """Return the module at a location. None of it runs yet."""
        module = self._loaded.get(location.name)
        if not isinstance(module, Module):
            module = Module(location, self.sources.open(location) if location.file else None)
            module.scope.names.update(__name__=location.name, __package__=_package_of(location))
            module.environ = Environ(Scope(dict(self._environ_at_import.get(location.name, {})), born=-1))
            self._loaded[location.name] = module
            self.machine.budget.spend_aside(limits.STEPS_TO_READ * count_statements(module.body))
            self.found.append(module)
            if module.source and self.is_own(module):
                own_files.withhold_guarded(self, module)
        return module

    def note_import(self, importer: Module, name: str, attributes: Sequence[str] = ()) -> None:
        """Do what importing a module does: run it if it is a neighbour, and note the environment for later."""
        for full_name in (*packages_of(name), *(f"{name}.{attribute}" for attribute in attributes)):
            if full_name not in self._environ_at_import:
                self.withhold_if_redirected(full_name)
                self._environ_at_import[full_name] = dict(self.machine.environ.scope.names)
            if importer.in_order and self.machine.watch is not Watch.NOTHING:
                self._import(full_name)

    def _import(self, name: str) -> None:
        if module := self.followed(name):
            self.visits += 1
            self.runner.run(module)
        elif module := self._admitted(name):
            stars = [star for layer in self.loaded() if layer.whole for star in self.index(layer).stars]
            module.whole = any(name == starred for _, starred in stars)
            self.runner.run(module)
            self.unseen.invalidate(module, list(module.scope.names))
        else:
            self.unseen.note_import(name)

    def _admitted(self, name: str) -> Module | None:
        """Return the module if it is a neighbour of the target, and the steps for those are enough to run it."""
        budget = self.machine.budget
        if not self.is_neighbour(name) or not budget.allows_neighbours or not self.in_project(name):
            return None
        with budget.surroundings():
            module = self.get(name)
        return module if isinstance(module, Module) and not module.started and budget.allows_neighbours else None

    def in_project(self, name: str) -> Location | None:
        """Return the file of a module of the target's project, unless that has run from top to bottom."""
        package = name.rpartition(".")[0]
        is_foreign = _package_of(self.target.location) and name.partition(".")[0] != self.machine.package
        if is_foreign or self.followed(name) or self.is_opaque(name):
            return None
        if package and not getattr(self.sources.find(package), "folders", None):
            return None
        location = self.sources.find(name)
        return location if location and location.file and _root_of(location) == _root_of(self.target.location) else None

    def is_neighbour(self, name: str) -> bool:
        """Tell whether a module of the project is in the target's folder or below it."""
        home = _package_of(self.target.location)
        return not home or name.startswith(f"{home}.")

    def loaded(self) -> list[Module]:
        """Return the modules whose source has been opened."""
        return [module for module in self.found if module.source]

    def imported(self, importer: Module, origin: str, name: str) -> Import:
        """Return what `from origin import name` binds now."""
        module = self._loaded.get(origin)
        imported = Import(origin, name)
        if isinstance(module, Module) and (module.in_order or (importer.in_order and name in module.initial)):
            imported.value = module.scope.names.get(name, UNBOUND)
        return imported

    def will_rebind(self, module: Module, name: str) -> None:
        """Announce that a function, or another module, may assign to a name of the module."""
        value = self.lookup(module, name)  # the module's own assignment comes first
        if not module.in_order and not module.running:
            module.initial.setdefault(name, value)

    def index(self, module: Module) -> Index:
        """Return the index of a module that has a source."""
        assert module.source
        return index_of(module.source)

    def frame(self, module: Module) -> Frame:
        """Return a frame for the module's top-level code."""
        return Frame(self.machine, module, module.scope, name=module.name)

    def is_own_word(self, word: str, reader: Module) -> bool:
        """Tell whether the word, met in `reader`, comes from the target's project rather than from another library."""
        return self.is_own(reader) or any(word in self.index(own).code for own in filter(self.is_own, self.loaded()))

    def is_projects(self, definition: Function | Class) -> bool:
        """Tell whether the target's project defines it. Another library's hooks are not run."""
        module = definition.frame.module
        return module.in_order or self.is_own(module)

    def is_own(self, module: Module) -> bool:
        """Tell whether the module belongs to the target's project."""
        package, dot, _ = module.name.partition(".")
        is_lone_file = not dot and not module.location.folders
        return package == self.machine.package or is_lone_file

    def run_whole(self, module: Module) -> None:
        """Run a module from top to bottom, and count what it declares as the target's."""
        if module.source:
            module.whole = True
            self.runner.run(module)

    def resolve(self, imported: Import) -> Value:
        """Return what an imported name refers to."""
        if imported.attribute is None:
            return self.get(imported.module)
        if self.machine.observer.knows(imported.name):
            return External(imported.name)
        state = self.machine.state
        module = self.get(imported.module)
        value = imported.value
        if value is UNBOUND and isinstance(module, Module):
            value = module.initial.get(imported.attribute, UNBOUND)
        if value is UNBOUND:
            value = self.attribute(module, imported.attribute)
        value = state.resolved(value)
        if imported.name in self.escaped and isinstance(value, MUTABLE) and not state.is_replaced(value):
            state.forget([value])
        return names.as_seen(value)

    def attribute(self, module: Module | External, name: str) -> Value:
        """Return what `module.name` gives: a binding, a submodule, or else an `External`."""
        full_name = f"{module.name}.{name}"
        if isinstance(module, External):
            return self._unread(full_name)
        is_submodule = bool(module.location.folders and self.sources.find(full_name))
        # Looking a submodule up among the package's star imports would read them all.
        binding = self.index(module).binding if is_submodule and module.source else {}
        may_be_bound = not is_submodule or name in module.scope.names or name in binding
        if may_be_bound and (module.name, name) not in self._resolving:
            self._resolving.add((module.name, name))
            try:
                value = self.lookup(module, name)
                if value is UNBOUND and not is_submodule:
                    value = self._promised(module, name)
                if value is not UNBOUND:
                    return self.machine.resolved(value)
            finally:
                self._resolving.discard((module.name, name))
        return self.get(full_name) if is_submodule else External(full_name)

    def _unread(self, name: str) -> Value:
        if name == "os.environ":
            return self.machine.environ
        if name == "os.environb":
            environ.invalidate(self.frame(self.target), self.machine.environ)  # what is done to it is not followed
        return operations.CONSTANTS.get(name, External(name))

    def _promised(self, module: Module, name: str) -> Value:
        """Return what a package that imports lazily tells type checkers that the name is."""
        statements = self.index(module).lazy_imports if module.source else []
        for statement in reversed(statements):
            for alias in statement.names:
                if name == (alias.asname or alias.name):
                    return Import(absolute_module(module.location, statement), alias.name)
        starred = [statement for statement in statements if statement.names[0].name == "*"]
        for statement in starred if len(starred) <= limits.LAZY_STAR_IMPORTS else ():
            other = self.get(absolute_module(module.location, statement))
            if isinstance(other, Module) and (found := self.attribute(other, name)) != External(f"{other.name}.{name}"):
                return found
        return UNBOUND

    def lookup(self, module: Module, name: str) -> Value:
        """Return the module's binding of the name, at the point that the module has reached."""
        if module.source and not module.in_order:
            if module is self.target and not module.started:
                for position in self.index(module).binding.get(name, ()):
                    module.wanted = position if isinstance(module.body[position], ast.ClassDef) else None
                self.runner.run(module)
            else:
                self.in_part.run_for(module, name)
                if self._may_be_replaced(module, name):
                    return Unknown()
        return module.scope.names.get(name, UNBOUND)

    def _may_be_replaced(self, module: Module, name: str) -> bool:
        """Tell whether code that is not read may rebind an assigned name of a module that is run in part."""
        index = self.index(module)
        has_escaped = module.name in self.escaped and self.is_neighbour(module.name) and self.in_project(module.name)
        is_exposed = has_escaped or index.replaces_itself or any(star in self.unreadable for _, star in index.stars)
        return bool(is_exposed) and max(index.binding.get(name, [-1])) > index.last_definition(name)

    def exports(self, module: Module, seen: frozenset[str] = frozenset()) -> list[str] | None:
        """Return the names that `from module import *` binds; None if they cannot be known."""
        if not module.source or module.name in seen:
            return []
        index = self.index(module)
        if "__all__" in index.binding:
            listed = self.machine.settle(self.lookup(module, "__all__"))
            return list(listed) if isinstance(listed, list | tuple) and set(map(type, listed)) <= {str} else None
        bound = dict.fromkeys([*index.binding, *(module.scope.names if module.in_order else ())])
        exported = [name for name in bound if not name.startswith(("_", "*"))]
        for _, starred in index.stars:
            if isinstance(other := self.get(starred), Module):
                exported += self.exports(other, seen | {module.name}) or []
        return exported


def _package_of(location: Location) -> str:
    return location.name if location.folders else location.name.rpartition(".")[0]


def _root_of(location: Location) -> str:
    return location.file.as_posix().removesuffix(location.relative) if location.file else ""
