"""Invalidate what code that was skipped or stopped may have changed in other modules.

Where its calls lead is not known. So in the packages that it uses, all containers, instances and variables become
unknown, and those attributes of classes and modules that a text in its reach changes. Of the target's modules, only
what it names does. A module may be read after that code, so the code's words are kept.
"""

from __future__ import annotations

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Set
from functools import partial
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.locate import packages_of
from sphinx_configdoc.source.syntax import flatten, last_part

from ...values.objects import ANY_NAME, Bound, Class, Frame, Function, Instance, Memo, Module, Partial, Scope
from ...values.queries import loaded
from ...values.terms import UNBOUND, Object, Unknown, Value
from .. import escapes, invalidation
from ..stdlib import environ
from .index import Outline, Words, any_attribute, attributes_changed, attributes_read, outline_of
from .own_files import imported_by

if TYPE_CHECKING:
    from .loading import Modules


class Unseen:
    """Follows a skipped module's writes to `os.environ`, and keeps what the code that did not run has used."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: For each skipped module, True in the environments where it has been imported.
        self._done = Memo(born=-1)
        self._outlines: dict[str, Outline | None] = {}
        #: For each module, the words of such code that imports it.
        self._users: defaultdict[str, list[Words]] = defaultdict(list)
        self._packages: set[str] = set()
        #: The attributes that the texts in its reach change, and that they read.
        self._changed: set[str] = set()
        self._read: set[str] = set()
        #: For each module: its attributes, how often a new text has had one, and its state at the last walk.
        self._attributes: defaultdict[Module, set[str]] = defaultdict(set)
        self._mentions: Counter[Module] = Counter()
        self._invalidated = Memo(born=-1)

    def note_import(self, name: str) -> None:
        """Do what importing a module does. For a neighbour of the target, that includes importing others."""
        used: list[str] = []
        pending = [name]
        while pending:
            name = pending.pop()
            if self._done.names.get(name) is True or not (outline := self._outline(name)):
                continue
            self._machine.assign(self._done, name, True)
            self._write_environ(name, outline)
            if self._modules.is_neighbour(name):
                pending += reversed(outline.imports)
                words = Words(outline.words, attributes_read(outline.code), attributes_changed(outline.code))
                self.add(outline.imports.keys() - {name}, words)
                used += outline.imports
        self.note_calls_into(used)

    def note_calls_into(self, names: list[str]) -> None:
        """Invalidate what code that did not run may have changed, which can call the functions of these modules."""
        for outline in filter(None, map(self._outline, dict.fromkeys(names))):
            self.add_text(attributes_changed(outline.text))
        for module in self._modules.loaded() if names else ():
            # Hundreds of hooks may be stopped, so a module is only gone through again if it could make a difference.
            state = self._mentions[module] + self._machine.state.order.changes_of[module.scope]
            if module.running or self._invalidated.names.get(module.name) != state:
                self.invalidate(module, list(module.scope.names))
                self._machine.assign(self._invalidated, module.name, state if self._is_in_reach(module) else None)

    def users_of_target(self) -> list[Module]:
        """Return the target's packages that import it, and their imports in which a line starts with its name."""
        target = self._modules.target.name
        statement = re.compile(rf"\n(?:setattr\()?{re.escape(last_part(target))}[.,]")  # `^` is slow to find
        names = []
        for package in reversed(packages_of(target)[:-1]):
            imports = outline.imports if (outline := self._outline(package)) else {}
            near = filter(None, map(self._modules.in_project, filter(self._modules.is_neighbour, imports)))
            names += [location.name for location in near if statement.search(self._modules.sources.text(location))]
            names.append(package)
        users = [name for name in names if (outline := self._outline(name)) and target in outline.imports]
        return [module for module in map(self._modules.get, users) if isinstance(module, Module)]

    def _outline(self, name: str) -> Outline | None:
        """Return the outline of a module of the project, unless that has run from top to bottom."""
        if name not in self._outlines and not self._modules.followed(name):
            location = self._modules.in_project(name)
            outline = self._outlines[name] = location and outline_of(self._modules.sources.text(location), location)
            self._machine.budget.spend_aside(1 + len(outline.words) // 3 if outline else 0)
        return None if self._modules.followed(name) else self._outlines[name]

    def _write_environ(self, name: str, outline: Outline) -> None:
        target = self._modules.target
        index = self._modules.index(target)
        may_be_read = any(index.stars or variable in index.code for variable in outline.variables)
        if not outline.writes_others and not may_be_read:  # then the module is not worth parsing
            environ.invalidate(self._modules.frame(target), self._machine.environ, outline.variables)
            return
        module = self._modules.get(name)
        if not isinstance(module, Module) or not module.source or module.in_order:
            return
        for position in self._modules.index(module).environ_writes:
            if position in module.started:
                continue
            run = partial(self._modules.runner.run_statement, module, position)
            if target.name.startswith(f"{name}.") and self._imports_project(module, position):
                self._machine.attempt(invalidation.run_uncertainly, self._machine, run, None)  # it may come too late
            else:
                run()

    def _imports_project(self, module: Module, position: int) -> bool:
        """Tell whether an earlier statement imports from the project, and so may have imported the target."""
        imports = [node for node in flatten(module.body[:position]) if isinstance(node, ast.Import | ast.ImportFrom)]
        names = [name for node in imports for name in imported_by(self._modules, module, node)]
        return any(name.partition(".")[0] == self._machine.package for name in names)

    def add(self, imports: Iterable[str], words: Words) -> None:
        """Note a piece of such code. Call `note_calls_into` afterwards."""
        for name in imports:
            self._users[name].append(words)
            self._packages.add(name.partition(".")[0])
        self.add_text(words.changed, words.read)

    def add_text(self, changed: Set[str], read: Set[str] = frozenset()) -> None:
        """Note the attributes in a text that such code may call into."""
        if new := (changed - self._changed) | (read - self._read):
            self._changed |= changed
            self._read |= read
            self._mentions.update(module for module, names in self._attributes.items() if not new.isdisjoint(names))

    def invalidate(self, module: Module, names: list[str]) -> None:
        """Invalidate what such code may have done to these names of a module."""
        code = self._modules.index(module).code
        if self._is_in_reach(module):
            self.add_text(attributes_changed(code), attributes_read(code))
            self.invalidate_names(module, names, self._changed, self._read)
        elif users := self._users.get(module.name):
            changed = {name for words in users for name in words.changed}
            named = [name for name in names if any_attribute(module.name) in changed or self._is_named(module, name)]
            self.invalidate_names(module, named, changed, attributes_read(code).union(*(words.read for words in users)))

    def _is_in_reach(self, module: Module) -> bool:
        """Tell whether such code may get at all of the module. The project's own may get at any package."""
        is_targets = module.whole or module is self._modules.target
        return not is_targets and not self._packages.isdisjoint((module.name.partition(".")[0], self._machine.package))

    def _is_named(self, module: Module, name: str) -> bool:
        """Tell whether such code that imports the module has the name, or that of a definition which uses it."""
        index = self._modules.index(module)
        names = {name, *index.definitions_at(index.mentioning(name))}
        return any(not names.isdisjoint(words.all) for words in self._users[module.name])

    def invalidate_names(self, module: Module, names: list[str], changed: Set[str], read: Set[str]) -> None:
        """Invalidate what code that changes and reads these attributes may have done to some names of a module."""
        names = [name for name in names if not name.startswith("__")]
        walk = _Walk(self._modules.frame(module), changed, read)
        if self._machine.attempt(walk.invalidate, names, at_least=limits.STEPS_PER_STATEMENT):  # it passed a limit
            walk.rebind(module.scope, names)
        self._attributes[module] |= walk.attributes


class _Walk:
    """Goes through all that some names of a module hold."""

    def __init__(self, frame: Frame, changed: Set[str], read: Set[str]) -> None:
        self._frame, self._changed, self._read = frame, changed, read
        self._machine = frame.machine
        #: Those that it has met.
        self.attributes: set[str] = set()

    def invalidate(self, names: list[str]) -> None:
        """Invalidate the names that may be assigned, and all that can change in their values."""
        module, state = self._frame.module, self._machine.state
        variables = self._machine.modules.index(module).rebound
        pending = loaded(map(module.scope.names.get, names))
        self.rebind(module.scope, [name for name in names if name in variables])
        self._rebind_attributes(module, names)
        seen: set[int] = set()
        while pending:
            found = [item for item in state.held_by(pending) if id(item) not in seen]
            state.forget(pending)
            seen.update(map(id, found))
            pending = loaded(part for item in found for part in self._object(item))

    def _object(self, item: Object) -> list[Value]:
        """Invalidate those attributes and variables of an object that may be assigned. Return what else may change."""
        match item:
            case Bound():
                return [item.receiver, item.method]
            case Partial():
                return [item.callee, *(argument.value for argument in (*item.args, *item.kwargs.values()))]
            case Instance() if ANY_NAME not in item.scope.names:
                held = [item.of, *item.scope.names.values()]
                escapes.invalidate_attributes(self._frame, item)
                return held
            case Class():
                return [*item.bases, *self._definition(item)]
            case Function():
                return [*item.defaults.values(), *self._definition(item), *self._closure(item)]
        return []

    def _definition(self, owner: Class | Function) -> list[Value]:
        held = {name: value for name, value in owner.scope.names.items() if not name.startswith("__")}
        self._rebind_attributes(owner, held)
        used = {name for name in held if name in self._read or name in self._changed}
        return [value for name, value in held.items() if name in used or isinstance(value, Class | Function)]

    def _closure(self, function: Function) -> list[Value]:
        held: list[Value] = []
        frame = function.frame
        while frame.outer:
            if not frame.is_class:
                held += frame.scope.names.values()
                for declaration in invalidation.mentions_of(function.node).declarations:
                    self.rebind(frame.scope, declaration.names)
            frame = frame.outer
        return held

    def _rebind_attributes(self, owner: Module | Class | Function, names: Collection[str]) -> None:
        computed = any_attribute(owner.name)
        self.attributes.update([computed], names)
        self.rebind(owner.scope, [name for name in names if name in self._changed or computed in self._changed])

    def rebind(self, scope: Scope, names: Iterable[str]) -> None:
        """Make the names unknown that hold data."""
        for name in names:
            value = scope.names.get(name, UNBOUND)
            if value is not UNBOUND and not isinstance(value, Object | Unknown):
                self._machine.assign(scope, name, Unknown(tuple(loaded([value]))))
