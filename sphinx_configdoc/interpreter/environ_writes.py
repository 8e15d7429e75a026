"""Follow what importing one of the project's modules does to the environment, where it does not run whole."""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from ..model import limits
from ..source.files import stamp
from ..source.syntax import flatten
from .index import ENVIRON_WRITE
from .running import run_statement
from .runtime import uncertainty
from .values.objects import Memo, Module

if TYPE_CHECKING:
    from .modules import Modules


class EnvironWrites:
    """Runs only those statements of a module that change `os.environ`."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: For each module, True in the environments where this has been done.
        self._done = Memo(born=-1)

    def of_packages(self, target: Module) -> None:
        """Python runs the packages that hold the target before it."""
        parts = target.name.split(".")
        for count in range(1, len(parts)):
            self.of(".".join(parts[:count]))

    def of(self, name: str) -> None:
        """The module of this name is being imported."""
        if name.partition(".")[0] == self._machine.package and self._is_small(name):
            self._run(name)

    def of_neighbour(self, name: str, text: str) -> None:
        """A large module near the target is being imported."""
        if ENVIRON_WRITE.search(text):
            self._run(name)

    def _run(self, name: str) -> None:
        if self._done.names.get(name) is True:
            return
        module = self._modules.get(name)
        if not isinstance(module, Module) or not module.source or module.in_order:
            return
        if not self._modules.index(module).environ_writes:
            return
        self._machine.state.assign(self._done, name, True)
        for position in self._modules.index(module).environ_writes:
            run = partial(run_statement, self._modules, module, position)
            if self._may_follow_target(module, position):
                self._machine.attempt(uncertainty.maybe, self._machine, run, None)
            else:
                run()

    def _is_small(self, name: str) -> bool:
        sources = self._modules.sources
        package = name.rpartition(".")[0]
        if package and not getattr(sources.find(package), "folders", None):
            return False
        location = sources.find(name)
        if location is None or location.file is None:
            return False
        _, size = stamp(location.file) or (0, limits.FILE_BYTES)
        return size <= limits.SMALL_MODULE_BYTES

    def _may_follow_target(self, module: Module, position: int) -> bool:
        """Whether the module holds the target, and may have imported it before this statement."""
        if not self._modules.target.name.startswith(f"{module.name}."):
            return False
        earlier = flatten(self._modules.index(module).source.tree.body[:position])
        return any(_imports_from(self._machine.package, statement) for statement in earlier)


def _imports_from(package: str, statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Import):
        return any(alias.name.partition(".")[0] == package for alias in statement.names)
    if isinstance(statement, ast.ImportFrom):
        return statement.level > 0 or (statement.module or "").partition(".")[0] == package
    return False
