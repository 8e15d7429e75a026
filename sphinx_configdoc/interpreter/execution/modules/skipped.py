"""Account for the modules that are imported, but not run."""

from __future__ import annotations

import ast
import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from sphinx_configdoc.source.code_text import without_comments, words_in
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import Location, packages_of
from sphinx_configdoc.source.syntax import flatten, last_part

from ...values.objects import Memo, Module
from .. import invalidation
from ..stdlib import environ
from .index import ENVIRON_WRITE, Words, attributes_changed, attributes_read
from .own_files import imported_by

if TYPE_CHECKING:
    from .loading import Modules

_IMPORT = re.compile(r"\n[ \t]*+(?:from +(\.*)([\w.]*) +)?import[ (]+((?<=\()[^)]*|(?:.*\\\n)*.*)")
_FUNCTION = re.compile(r"\n( *+)(?:async +)?def (\w+).*(?:\n\1[ \t)].*|\n[ \t]*+(?=\n))*+")
_FOR_TYPE_CHECKERS = re.compile(r"^( *)if [\w.]*TYPE_CHECKING *:\s*\n(?:\1[ \t].*\n|[ \t]*\n)*", re.MULTILINE)
_NESTED_WRITE = re.compile(r"""\n ++(?:os\.)?environ\[["'](\w+)["']\] *=(?!=|.*\] *=)""")


class Skipped:
    """Follows a skipped module's writes to `os.environ`, and reports the neighbours that it leads to."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: For each module, True in the environments where it has been imported.
        self._done = Memo(born=-1)
        self._outlines: dict[str, Outline | None] = {}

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
                self._modules.unseen.add(outline.imports.keys() - {name}, words)
                used += outline.imports
        self.note_calls_into(used)

    def note_calls_into(self, names: list[str]) -> None:
        """Invalidate what code that did not run may have changed, which can call the functions of these modules."""
        for outline in filter(None, map(self._outline, dict.fromkeys(names))):
            self._modules.unseen.add_text(attributes_changed(outline.text))
        if names:
            self._modules.unseen.invalidate_all()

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


class Outline:
    """What the text shows that runs when a module is imported. To parse all that a package imports takes too long."""

    def __init__(self, text: str, location: Location) -> None:
        #: All of it, and the part that runs on import.
        self.text = without_comments(text)
        self.code, self.words = _run_at_import(f"\n{self.text}\n")
        self.imports: dict[str, None] = {}
        for dots, origin, listed in _IMPORT.findall(self.code):
            package = absolute_module(location, ast.ImportFrom(origin, [], len(dots)))
            for word in re.findall(r"[\w.]+", listed) or [""]:
                self.imports |= dict.fromkeys(packages_of(f"{package}.{word}".strip(".")))
        may_write = not self.words.isdisjoint(("environ", "sys"))
        #: The variables to which it assigns by name, in a branch or a function.
        self.variables = frozenset(_NESTED_WRITE.findall(self.code) if "environ" in self.words else ())
        #: It changes `os.environ` in another way, or `sys.path`.
        self.writes_others = may_write and bool(ENVIRON_WRITE.search(_NESTED_WRITE.sub("", self.code)))


outline_of = lru_cache(maxsize=2048)(Outline)


def _run_at_import(code: str) -> tuple[str, frozenset[str]]:
    """Return the code without those functions that nothing else in it names, and its words."""
    code = _FOR_TYPE_CHECKERS.sub("", code) if "TYPE_CHECKING" in code else code
    bodies: dict[str, str] = {}

    def take_out(function: re.Match[str]) -> str:
        bodies[function[2]] = bodies.get(function[2], "") + function[0]
        return ""

    parts = [_FUNCTION.sub(take_out, code)]
    words: set[str] = set()
    for part in parts:
        found = words_in(part)
        words |= found
        parts += [bodies.pop(word) for word in sorted(found & bodies.keys())]
    return "".join(parts), frozenset(words)
