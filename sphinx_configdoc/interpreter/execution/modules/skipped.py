"""Account for what a module of the project does at its import, where it does not run from top to bottom."""

from __future__ import annotations

import ast
import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from sphinx_configdoc.interpreter.values.objects import Class, Function, Instance, Memo, Module
from sphinx_configdoc.interpreter.values.queries import is_loaded
from sphinx_configdoc.interpreter.values.terms import UNBOUND, Unknown
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import Location
from sphinx_configdoc.source.syntax import flatten, last_part

from .. import escapes, invalidation
from ..stdlib import environ
from .index import ENVIRON_WRITE, without_comments, words_in

if TYPE_CHECKING:
    from .loading import Modules

_IMPORT = re.compile(r"^[ \t]*(?:from +(\.*)([\w.]*) +)?import[ (]+((?<=\()[^)]*|(?:.*\\\n)*.*)", re.MULTILINE)
_FUNCTION = re.compile(r"^( *)(?:async +)?def (\w+).*\n(?:\1[ \t)].*\n|[ \t]*\n)*", re.MULTILINE)
_FOR_TYPE_CHECKERS = re.compile(r"^( *)if [\w.]*TYPE_CHECKING *:\s*\n(?:\1[ \t].*\n|[ \t]*\n)*", re.MULTILINE)
_NESTED_WRITE = re.compile(r"""(?m)^ +(?:os\.)?environ\[["'](\w+)["']\] *=(?!=|.*\] *=)""")
_STORE = re.compile(r"^[ \t]*(?:del +([\w.]+)|(\w+\.[\w.]+) *\S{0,2}=(?!=)|setattr\((.*))", re.MULTILINE)


class _Outline(NamedTuple):
    """What the code shows that runs when a module is imported."""

    imports: tuple[str, ...]
    words: frozenset[str]
    #: The words in the targets of its assignments to attributes.
    stored: frozenset[str]
    #: The variables to which it assigns by name, in a branch or a function.
    variables: frozenset[str]
    #: It changes `os.environ` in another way, or `sys.path`.
    writes_others: bool


@lru_cache(maxsize=2048)
def _outline(text: str, location: Location) -> _Outline:
    """Outline a module by its text. To parse each one that a large package imports would take too long."""
    code, words = _run_at_import(without_comments(text) + "\n")
    imports = []
    for dots, origin, listed in _IMPORT.findall(code):
        package = absolute_module(location, ast.ImportFrom(origin, [], len(dots)))
        for word in re.findall(r"[\w.]+", listed) or [""]:
            imports += packages_of(f"{package}.{word}".strip("."))
    stored = words_in(" ".join(map("".join, _STORE.findall(code))))
    nested = frozenset(_NESTED_WRITE.findall(code) if "environ" in code else ())
    writes_others = bool(ENVIRON_WRITE.search(_NESTED_WRITE.sub("", code) if nested else code))
    return _Outline(tuple(dict.fromkeys(imports)), words, stored, nested, writes_others)


def _run_at_import(code: str) -> tuple[str, frozenset[str]]:
    """Return the code without those functions that nothing else in it names, and its words."""
    code = _FOR_TYPE_CHECKERS.sub("", code) if "TYPE_CHECKING" in code else code
    bodies: dict[str, str] = {}
    for match in _FUNCTION.finditer(code):
        bodies[match[2]] = bodies.get(match[2], "") + match[0]
    parts = [_FUNCTION.sub("", code)]
    words: set[str] = set()
    for part in parts:
        found = words_in(part)
        words |= found
        parts += [bodies.pop(word) for word in sorted(found & bodies.keys())]
    return "".join(parts), frozenset(words)


class Skipped:
    """Follows such a module's writes to `os.environ`, and invalidates what it could change in the target's folder."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: For each module, True in the environments where it has been imported.
        self._done = Memo(born=-1)
        #: The skipped neighbours that import each module.
        self._importers: dict[str, dict[str, _Outline]] = {}

    def note_import(self, name: str) -> None:
        """Do what importing a module does. For a neighbour of the target, that includes importing others."""
        reached: set[str] = set()
        pending = [name]
        while pending:
            name = pending.pop()
            if self._done.names.get(name) is True or not (location := self._modules.in_project(name)):
                continue
            self._machine.assign(self._done, name, True)
            outline = _outline(self._modules.sources.text(location), location)
            self._machine.budget.spend_aside(1 + len(outline.words) // 16)
            self._write_environ(name, outline)
            if self._modules.is_neighbour(name):
                pending += reversed(outline.imports)
                reached.update(outline.imports)
                for imported in outline.imports:
                    self._importers.setdefault(imported, {})[name] = outline
        for module in self._modules.loaded():
            if module.name in reached:
                self.invalidate(module, list(module.scope.names))

    def users_of_target(self) -> list[Module]:
        """Return the target's packages that import it, and their imports in which a line starts with its name."""
        target = self._modules.target.name
        statement = re.compile(rf"^(?:setattr\()?{re.escape(last_part(target))}[.,]", re.MULTILINE)
        users = []
        for package in reversed(packages_of(target)[:-1]):
            neighbours = filter(self._modules.is_neighbour, self._imports_of(package))
            near = filter(None, map(self._modules.in_project, neighbours))
            users += [location.name for location in near if statement.search(self._modules.sources.text(location))]
            users.append(package)
        found = [self._modules.get(name) for name in users if target in self._imports_of(name)]
        return [module for module in found if isinstance(module, Module)]

    def _imports_of(self, name: str) -> tuple[str, ...]:
        location = self._modules.in_project(name)
        return _outline(self._modules.sources.text(location), location).imports if location else ()

    def invalidate(self, module: Module, wanted: list[str]) -> None:
        """Make those of a module's names unknown that a skipped module could have changed."""
        outlines = [outline for name, outline in self._importers.get(module.name, {}).items() if name != module.name]
        if not outlines or not module.source:
            return
        index = self._modules.index(module)
        for name in wanted:
            value = module.scope.names.get(name, UNBOUND)
            if value is UNBOUND or name.startswith("__") or isinstance(value, Function | Unknown):
                continue
            words = {name, *index.definitions_at(index.mentioning(name))}
            if users := [outline for outline in outlines if not words.isdisjoint(outline.words)]:
                self._machine.attempt(self._invalidate, module, name, users)

    def _invalidate(self, module: Module, name: str, users: list[_Outline]) -> None:
        state, frame = self._machine.state, self._modules.frame(module)
        value = module.scope.names[name]
        is_stored = any(name in outline.stored for outline in users)
        if isinstance(value, Instance | Class) and is_stored:
            escapes.invalidate_attributes(frame, value)
        elif is_stored or name in self._modules.index(module).rebound:
            state.assign(module.scope, name, Unknown((value,)))
        if is_loaded(value):
            state.forget([value, *value.scope.names.values()] if isinstance(value, Instance) else [value])

    def _write_environ(self, name: str, outline: _Outline) -> None:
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
            run = partial(self._modules.runner.run_statement, module, position)
            if target.name.startswith(f"{name}.") and self._imports_project(module, position):
                self._machine.attempt(invalidation.run_uncertainly, self._machine, run, None)  # it may come too late
            else:
                run()

    def _imports_project(self, module: Module, position: int) -> bool:
        """Tell whether an earlier statement imports from the project, and so may have imported the target."""
        earlier = list(flatten(module.body[:position]))
        plain = [alias.name for node in earlier if isinstance(node, ast.Import) for alias in node.names]
        origins = [absolute_module(module.location, node) for node in earlier if isinstance(node, ast.ImportFrom)]
        return any(name.partition(".")[0] == self._machine.package for name in plain + origins)


def packages_of(name: str) -> list[str]:
    """Return the modules that importing a dotted name runs: `a` and `a.b` for `a.b`."""
    parts = name.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]
