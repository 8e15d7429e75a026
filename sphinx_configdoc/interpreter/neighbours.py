"""Forget what a large module near the target may do, at its import, to the small ones that are followed."""

from __future__ import annotations

import ast
import re
from functools import partial
from typing import TYPE_CHECKING

from ..source.files import absolute_module
from ..source.syntax import FunctionNode, flatten, last_part, names_bound
from .language import statements
from .observer import Watch
from .runtime import uncertainty
from .values.objects import Memo, Module, Scope

if TYPE_CHECKING:
    from .modules import Modules

_IMPORT = re.compile(r"^[ \t]*(?:from [\w.]+ +)?import +(?:\([^)]*|(?:.*\\\n)*.*)", re.MULTILINE)


class Neighbours:
    """Rehearses, of such a module, the statements that use what it imports from a followed one."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: The words in the import statements of each large module, by which most need not be parsed.
        self._import_words: dict[str, set[str]] = {}
        self._small: set[str] = set()
        #: For each large module, True in the environments where it has been imported.
        self._done = Memo(born=-1)

    def note_small(self, name: str) -> None:
        """A module has run from top to bottom. A large one that came earlier may have imported it."""
        self._small.add(name)
        for large in self._import_words:
            self._rehearse(large, {name})

    def note_large(self, name: str, text: str) -> None:
        """A module that does not run whole is being imported."""
        if self._done.names.get(name) is True:
            return
        self._machine.state.assign(self._done, name, True)
        self._import_words[name] = set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))
        self._rehearse(name, self._small)

    def _rehearse(self, large: str, small: set[str]) -> None:
        if self._import_words[large].isdisjoint(map(last_part, small)):
            return
        module = self._modules.get(large)
        if not isinstance(module, Module) or not module.source or module.in_order:
            return
        chosen = self._statements_using(module, self._words_for(module, small))
        if all(map(_only_binds, chosen)):
            return
        run = partial(self._run_apart, module, chosen)
        with self._machine.at_top_level(None), self._machine.watching(Watch.NOTHING):
            self._machine.attempt(uncertainty.maybe, self._machine, run, None)

    def _words_for(self, module: Module, small: set[str]) -> set[str]:
        """The words by which the module's code reaches the small modules, or their values."""
        assert module.source
        words: set[str] = set()
        for statement in flatten(module.source.tree.body):
            if isinstance(statement, ast.Import):
                words |= {alias.asname or last_part(alias.name) for alias in statement.names if alias.name in small}
            elif isinstance(statement, ast.ImportFrom):
                words |= self._words_from(absolute_module(module.location, statement), statement, small)
        return words

    def _words_from(self, origin: str, statement: ast.ImportFrom, small: set[str]) -> set[str]:
        followed = self._modules.followed(origin) if origin in small else None
        if followed and statement.names[0].name == "*":
            return set(self._modules.exports(followed) or ())
        aliases = [alias for alias in statement.names if followed or f"{origin}.{alias.name}" in small]
        return {alias.asname or alias.name for alias in aliases}

    def _statements_using(self, module: Module, words: set[str]) -> list[ast.stmt]:
        """The statements that mention a word or a name that is assigned from one, among those that only bind."""
        index = self._modules.index(module)
        body = index.source.tree.body
        positions: set[int] = set()
        pending = sorted(words)
        while pending:
            found = index.mentioning(pending.pop()) - positions
            positions |= found
            assignments = [body[position] for position in found if not _only_binds(body[position])]
            pending += [name for statement in flatten(assignments) for name in names_bound(statement)]
        return [top for position, top in enumerate(body) if position in positions or _only_binds(top)]

    def _run_apart(self, module: Module, chosen: list[ast.stmt]) -> None:
        """Run the statements in a copy of the module, so that its own names are still read on demand."""
        scope = Scope({"__name__": module.name})
        frame = self._modules.frame(Module(module.location, module.source, scope, in_order=True))
        for statement in chosen:
            statements.run_declaration(frame, statement)


def _only_binds(statement: ast.stmt) -> bool:
    if isinstance(statement, FunctionNode):
        return not statement.decorator_list
    return isinstance(statement, ast.Import | ast.ImportFrom)
