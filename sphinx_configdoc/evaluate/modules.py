"""Imports: find what a name in another module means, running as little of that module as possible."""

from __future__ import annotations

import ast
import bisect
import re
from functools import cached_property
from typing import TYPE_CHECKING

from ..problems import ConfigDocError
from ..source.files import SourceFile, absolute_module
from ..source.locate import Location
from ..source.sources import Sources
from ..source.syntax import FunctionNode, flatten, names_bound
from . import pure, statements
from .objects import Environ, External, Frame, Import, Instance, Module, Scope
from .terms import UNBOUND, Unknown, Value

if TYPE_CHECKING:
    from .machine import Machine


class Index:
    """Which top-level statements of a module matter to which name."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.binding: dict[str, list[int]] = {}
        self.stars: list[tuple[int, str]] = []
        for position, top in enumerate(source.tree.body):
            for statement in flatten([top]):
                for name in names_bound(statement):
                    self.binding.setdefault(name, []).append(position)
                    if name == "*" and isinstance(statement, ast.ImportFrom):
                        self.stars.append((position, absolute_module(source.location, statement)))

    @cached_property
    def _ends(self) -> list[int]:
        offsets = [0]
        for line in self.source.lines:
            offsets.append(offsets[-1] + len(line) + 1)
        return [offsets[statement.end_lineno or 0] for statement in self.source.tree.body]

    @cached_property
    def rebound(self) -> set[str]:
        """Names that a function or an assignment expression could bind."""
        declared = re.findall(r"\bglobal ([\w, ]+)", self.source.text)
        walruses = re.findall(r"(\w+)\s*:=", self.source.text) if ":=" in self.source.text else []
        return {*re.findall(r"\w+", " ".join(declared)), *walruses}

    @cached_property
    def writes_environ(self) -> bool:
        if "environ" not in self.source.text:
            return False
        tops = (top for top in self.source.tree.body if not isinstance(top, FunctionNode | ast.ClassDef))
        lines = (line for top in tops for line in self.source.lines[top.lineno - 1 : top.end_lineno])
        return any(re.search(r"environ(?:\.(?:setdefault|update|pop)|\[.*\] *=(?!=))", line) for line in lines)

    def mentioning(self, name: str) -> set[int]:
        """The statements that could use the name, directly or through functions. Text search errs on the safe side."""
        body = self.source.tree.body
        found: set[int] = set()
        seen, pending = {name}, [name]
        while pending:
            word = re.escape(pending.pop())
            for match in re.finditer(rf"{word}\b(?<!\w{word})", self.source.text):
                first = bisect.bisect_right(self._ends, match.start())
                for position in range(first, len(body)):
                    if self._ends[position] != self._ends[first]:  # statements may share a line
                        break
                    found.add(position)
                    statement = body[position]
                    if isinstance(statement, FunctionNode | ast.ClassDef) and statement.name not in seen:
                        seen.add(statement.name)
                        pending.append(statement.name)
        return found


class Modules:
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
        if name not in self._loaded:
            self._loaded[name] = External(name)
            if not (self.sources.is_standard(name) or self.machine.observer.knows(name)):
                try:
                    if location := self.sources.find(name):
                        self.load(location)
                except ConfigDocError as error:
                    self.unreadable[name] = error
        return self._loaded[name]

    def load(self, location: Location) -> Module:
        module = self._loaded.get(location.name)
        if not isinstance(module, Module):
            module = Module(location, self.sources.open(location) if location.file else None)
            package = location.name if location.folders else location.name.rpartition(".")[0]
            module.scope.names.update(__name__=location.name, __package__=package)
            module.environ = Environ(Scope(dict(self._environ_at_import.get(location.name, {})), born=-1))
            self._loaded[location.name] = module
        return module

    def note_import(self, *names: str) -> None:
        for name in names:
            self._environ_at_import.setdefault(name, dict(self.machine.environ.scope.names))

    def index(self, module: Module) -> Index:
        if module.name not in self._indices:
            assert module.source
            self._indices[module.name] = Index(module.source)
        return self._indices[module.name]

    def frame(self, module: Module) -> Frame:
        return Frame(self.machine, module, module.scope, name=module.name)

    def is_own_word(self, word: str, reader: Module) -> bool:
        """Whether the word, met in `reader`, comes from the target's project rather than from another library."""

        def is_own(module: Module) -> bool:
            package, dot, _ = module.name.partition(".")
            return package == self.machine.package or not (dot or module.location.folders)

        loaded = (module for module in self._loaded.values() if isinstance(module, Module) and module.source)
        return is_own(reader) or any(
            is_own(module) and module.source and word in module.source.text for module in loaded
        )

    def run_whole(self, module: Module) -> None:
        if module.source and not module.whole:
            module.whole = True
            for position in range(len(module.source.tree.body)):
                self._run(module, position)

    def resolve(self, imported: Import) -> Value:
        if imported.attribute is None:
            return self.get(imported.module)
        if self.machine.observer.knows(imported.name):
            return External(imported.name)
        return self.attribute(self.get(imported.module), imported.attribute)

    def attribute(self, module: Module | External, name: str) -> Value:
        dotted = f"{module.name}.{name}"
        if isinstance(module, External):
            return self.machine.environ if dotted == "os.environ" else pure.CONSTANTS.get(dotted, External(dotted))
        is_submodule = bool(module.location.folders and self.sources.find(dotted))
        # Looking a submodule up among the package's star imports would read them all.
        is_bound = (
            not is_submodule or name in module.scope.names or (module.source and name in self.index(module).binding)
        )
        if is_bound and (module.name, name) not in self._resolving:
            self._resolving.add((module.name, name))
            try:
                if (value := self.lookup(module, name)) is not UNBOUND:
                    return self.machine.state.resolved(value)
            finally:
                self._resolving.discard((module.name, name))
        return self.get(dotted) if is_submodule else External(dotted)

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
            listed = self.machine.settle(self.lookup(module, "__all__"))
            is_usable = isinstance(listed, list | tuple) and all(isinstance(name, str) for name in listed)
            return list(listed) if is_usable else None
        names = [name for name in index.binding if name != "*" and not name.startswith("_")]
        for _, starred in index.stars:
            if isinstance(other := self.get(starred), Module):
                names += self.exports(other, seen | {module.name}) or []
        return names

    def _run_for(self, module: Module, name: str) -> None:
        index = self.index(module)
        body = index.source.tree.body
        binding = set(index.binding.get(name, ()))
        # A definition or an import replaces whatever an earlier star import gave the name.
        defined = max(
            (p for p in binding if isinstance(body[p], FunctionNode | ast.ClassDef | ast.ImportFrom)), default=-1
        )
        for position, starred in index.stars:
            other = self.get(starred) if position > defined and name != "__all__" else None
            if isinstance(other, Module) and name in (self.exports(other) or ()):
                binding.add(position)
        horizon = module.running[-1] if module.running else len(body)
        if binding and defined < max(binding) and not module.running and index.writes_environ:
            for position in sorted(index.mentioning("environ") | index.mentioning("getenv")):  # their order matters
                self._run(module, position)
        if len(binding) == 1 and min(binding) < horizon:
            self._run(module, min(binding))
        if len(binding) > 1 or name in index.rebound or self._can_change(module.scope.names.get(name)):
            for position in sorted(binding | index.mentioning(name)):
                if position < horizon:
                    self._run(module, position)
        if not module.running:
            self._complete.add((module.name, name))

    def _can_change(self, value: Value) -> bool:
        if isinstance(value, Import):  # following every import would read whole libraries; settings are upper-case
            return bool(value.attribute and value.attribute.isupper())
        return isinstance(value, Instance) or any(
            not isinstance(part, Unknown) for part in self.machine.state.mutables_in([value])
        )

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
        try:
            if not module.whole:
                for name in {name for inner in flatten([statement]) for name in names_bound(inner)} - {"*"}:
                    if min(self.index(module).binding[name]) < position:
                        self._run_for(module, name)
            statements.run_declaration(self.frame(module), statement)
        except RecursionError:
            module.scope.names.update(dict.fromkeys(names_bound(statement), Unknown()))
        finally:
            machine.state.journals, machine.risks, machine.depth, machine.environ = suspended
            module.running.pop()
