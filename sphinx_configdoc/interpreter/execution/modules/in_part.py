"""Run only those statements of a module that a wanted name needs."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import FunctionNode, flatten, names_bound, targets_of

from ...values.objects import Bound, Class, Import, Instance, Module
from ...values.queries import is_loaded
from ...values.terms import MUTABLE, SCALARS, UNBOUND, GaveUpError, Unknown, Value
from .. import invalidation
from ..observer import Watch
from .index import any_attribute, attributes_read

if TYPE_CHECKING:
    from .loading import Modules


class InPart:
    """Runs each statement when it is first needed, as if at the time of the import."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: The names for which all that is needed has run.
        self._complete: set[tuple[str, str]] = set()

    def run_for(self, module: Module, name: str) -> None:
        """Run the statements that decide a name, up to the one that is running now."""
        if (module.name, name) in self._complete:
            return
        if self._machine.watch is Watch.NOTHING:  # a simulated callback must not lead through a whole library
            positions = self._modules.index(module).binding.get(name, [])
            if len(positions) == 1 and _is_cheap(module.body[positions[0]]):
                self._run(module, positions[0])
            return
        binding = self._binding_positions(module, name)
        horizon = module.running[-1] if module.running else len(module.body)
        count = len(module.scope.names)
        for position in self._needed_first(module, name, binding, horizon):
            self._run(module, position)
        self._run_later(module, name, binding, horizon)
        if module.running:
            return
        self._complete.add((module.name, name))
        # The value may share parts with any name that was bound on the way, and later statements may change those.
        others = list(module.scope.names)[count:]
        for other in others:
            if isinstance(module.scope.names[other], (Bound, Class, *MUTABLE)):
                self._machine.attempt(self.run_for, module, other, at_least=limits.STEPS_PER_DECLARATION)
        self._modules.unseen.invalidate(module, [name, *others])

    def run_changes(self, module: Module, other: Module) -> None:
        """Run the statements that store into another module, or make a call with it or with what is taken from it."""
        index = self._modules.index(module)
        package, _, word = other.name.rpartition(".")
        if package == module.name and word not in index.binding:  # importing a submodule binds it
            module.scope.names[word] = Import(other.name)
        positions = set(index.mentioning(word))
        for position in index.binding.get(word, ()):
            if isinstance(module.body[position], ast.Assign):  # no module, as after `settings = Settings()`
                positions -= {later for later in positions if later >= position}
        for position, top in enumerate(module.body):
            for statement in flatten([top]) if position in positions else ():
                for name in _names_taken(module, statement, other):
                    positions |= index.mentioning(name)
                # An import too, so that a statement which is stopped can tell whose attribute it assigns.
                if _has_effect(statement) or isinstance(top, ast.Import | ast.ImportFrom):
                    self._run(module, position)

    def _run_later(self, module: Module, name: str, binding: set[int], horizon: int) -> None:
        """Run the statements that mention the name, if any of them could change its value.

        Once half of the steps are spent, the value is invalidated in place of running the costly ones.
        """
        index, budget = self._modules.index(module), self._machine.budget
        has_versions, value = _has_versions(module, name, binding), module.scope.names.get(name, UNBOUND)
        is_assigned = type(value) in SCALARS and index.writes_namespace
        is_assigned |= isinstance(value, Class) and self._modules.is_projects(value) and name in index.changed_owners
        if not (has_versions or is_assigned or name in index.rebound or self._can_change(value)):
            return
        for position in sorted(position for position in binding | index.mentioning(name) if position < horizon):
            statement = module.body[position]
            is_due = position in module.started or has_versions or _is_cheap(statement) or budget.allows_side_effects
            if is_due:
                self._run(module, position)
            if not is_due or (statement in module.stopped and position not in binding):
                changed = {name, any_attribute(name)} if is_assigned else set()
                self._modules.unseen.invalidate_names(module, [name], changed, attributes_read(index.code))
            if not is_due:
                return

    def _binding_positions(self, module: Module, name: str) -> set[int]:
        """Return the statements that bind a name, star imports included."""
        index = self._modules.index(module)
        binding = set(index.binding.get(name, ()))
        if name == "__all__":
            return binding
        # A definition or an import replaces whatever an earlier star import gave the name.
        defined = index.last_definition(name)
        for position, starred in index.stars:
            other = self._modules.get(starred) if position > defined else None
            if isinstance(other, Module) and name in (self._modules.exports(other) or ()):
                binding.add(position)
        return binding

    def _needed_first(self, module: Module, name: str, binding: set[int], horizon: int) -> list[int]:
        """Return the statements that must run before it is clear whether others could change the name's value."""
        if not binding:
            return []
        index = self._modules.index(module)
        positions = []
        if index.environ_writes:  # then the order of all that use the environment matters
            users = index.mentioning("environ") | index.mentioning("getenv")
            may_call_reader = index.last_definition(name) < max(binding) and self._modules.is_own(module)
            if may_call_reader or binding & users:
                positions = sorted(position for position in users if position < horizon)
        if not _has_versions(module, name, binding):
            positions += sorted(position for position in binding if position < horizon)
        return positions

    def _can_change(self, value: Value) -> bool:
        if isinstance(value, Import):  # following every import would read whole libraries
            return is_loaded(value) and not self._modules.sources.find(value.name)
        if isinstance(value, Instance | Bound):
            return True
        return any(not isinstance(part, Unknown) for part in self._machine.state.mutables_in([value]))

    def _run(self, module: Module, position: int) -> None:
        """Run a statement, unless that has begun."""
        machine, statement = self._machine, module.body[position]
        if position in module.started:
            return
        if machine.budget.is_short and not _is_cheap(statement):
            if machine.calls or any(other.running for other in self._modules.loaded()):
                raise GaveUpError  # the code that needs this statement stops; other code may still run it
        module.started.add(position)
        # The statement belongs to the time of the import, so the branches that are open now have no bearing on it.
        environ = module.environ or machine.environ
        with machine.state.lasting(), machine.state.order.at_import_of(module), machine.using(environ=environ):
            suspended = machine.state.journals, machine.conditions.current
            machine.state.journals, machine.conditions.current = [], None
            module.running.append(position)
            try:
                bound = {name for inner in flatten([statement]) for name in names_bound(inner)}
                for name in sorted(bound - {"*"}):
                    if min(self._modules.index(module).binding[name]) < position:
                        self.run_for(module, name)
                self._modules.runner.run_statement(module, position)
            except GaveUpError as error:  # an earlier statement that it needs could not run
                invalidation.give_up_on(self._modules.frame(module), statement, error)
            finally:
                module.running.pop()
                machine.state.journals, machine.conditions.current = suspended


def _names_taken(module: Module, statement: ast.stmt, other: Module) -> list[str]:
    """Return the names that a statement may bind to the other module, or to something in it."""
    match statement:
        case ast.ImportFrom() if absolute_module(module.location, statement) == other.name:
            return list(other.scope.names if "*" in names_bound(statement) else names_bound(statement))
        case ast.Import() | ast.ImportFrom():
            aliases = [alias for alias in statement.names if f".{other.name}".endswith(f".{alias.name}")]
            return [alias.asname for alias in aliases if alias.asname]
        case ast.Assign() | ast.AnnAssign() if _is_cheap(statement):
            return [name for name in names_bound(statement) if name != "__all__"]
    return []


def _has_versions(module: Module, name: str, binding: set[int]) -> bool:
    """Tell whether the statements bind the name to several values. `import a.b` and `import a.c` give one."""
    statements = [module.body[position] for position in binding]
    imports = [statement for statement in statements if isinstance(statement, ast.Import)]
    is_renamed = any(alias.asname == name for statement in imports for alias in statement.names)
    return len(statements) > 1 and (is_renamed or len(imports) < len(statements))


def _has_effect(statement: ast.stmt) -> bool:
    """Tell whether the statement is there to change an object, rather than to bind a name."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call)
    parts = [part for target in targets_of(statement) for part in ast.walk(target)]
    is_store = any(isinstance(part, ast.Attribute | ast.Subscript) for part in parts)
    return is_store or isinstance(statement, ast.AugAssign | ast.Delete)


def _is_cheap(statement: ast.stmt) -> bool:
    """Tell whether the statement only binds a name, with no call but of a method such as `get`."""
    if isinstance(statement, FunctionNode):
        return not statement.decorator_list
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        callees = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
        return all(getattr(callee, "attr", "") in ("get", "setdefault") for callee in callees)
    return isinstance(statement, ast.Import | ast.ImportFrom)
