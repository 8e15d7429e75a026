"""Run a module: all its statements in order, or only those that a name needs. Account for those that are skipped."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import packages_of
from sphinx_configdoc.source.syntax import FunctionNode, flatten, last_part, names_bound, targets_of

from ...analysis.solver import Condition
from ...values.objects import Bound, Class, Function, Import, Instance, Memo, Module, clock
from ...values.queries import is_loaded
from ...values.terms import MUTABLE, SCALARS, UNBOUND, GaveUpError, Unknown, Value
from .. import escapes, invalidation, statements
from ..observer import Watch
from ..outcomes import map_outcome
from ..stdlib import environ
from .index import Outline, outline_of

if TYPE_CHECKING:
    from .loading import Modules


class Runner:
    """Runs the top level of modules. What one does to anything but itself belongs to the branch that imports it."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: For each module, True in the environments where it has run.
        self._done = Memo(born=-1)
        #: The modules whose first run, in some branch, neither read another module nor changed anything outside.
        #: Each has the condition of that run, and all that could make a second one differ.
        self._isolated: dict[Module, tuple[Condition, object]] = {}
        #: The names of modules that are run in part, for which all that is needed has run.
        self._complete: set[tuple[str, str]] = set()
        #: The classes that a statement has used, and that later ones may change: `class B(A): ...` before `A.n = 2`.
        self._unfinished: defaultdict[Module, dict[str, None]] = defaultdict(dict)

    def run(self, module: Module) -> None:
        """Run the module from top to bottom, in those environments where it has not run yet."""
        done = self._done.names.get(module.name, UNBOUND)
        if not module.source or done is True:
            return
        if module.in_order:
            test = map_outcome(done, lambda leaf: leaf if isinstance(leaf, Unknown) else leaf is True)
            self._machine.branch(test, lambda: None, lambda: self._run_again(module))
        elif self._machine.state.journals:
            self._run_first_in_branch(module)
        else:
            self._run_statements(module)

    def _run_first_in_branch(self, module: Module) -> None:
        machine, visits = self._machine, self._modules.visits
        with machine.state.lasting(), machine.trial() as journal, machine.conditions.under(True) as condition:
            module.scope.born = next(clock)  # the open branches leave the module's own names as it binds them
            try:
                self._run_statements(module)
            finally:
                module.scope.born = -1
        machine.redo(journal)
        if visits == self._modules.visits and all(write.holder is self._done for write in journal.writes.values()):
            self._isolated[module] = condition, (module.whole, dict(machine.environ.scope.names))

    def _run_again(self, module: Module) -> None:
        """Run the module in a second branch, without the names of its first run; unless the two could not differ."""
        machine = self._machine
        first, inputs = self._isolated.get(module, (None, None))
        # A broad `try` has to see it run.
        if first and inputs == (module.whole, machine.environ.scope.names) and not machine.catches_broadly:
            first.others += (machine.conditions.current,)
            machine.assign(self._done, module.name, True)
            return
        run_early = flatten([module.body[position] for position in module.started])
        kept = {name for statement in run_early for name in names_bound(statement)}
        for name in [*module.scope.names]:
            if name not in kept and not name.startswith("__"):
                self._machine.assign(module.scope, name, UNBOUND)
        self._run_statements(module)

    def _run_statements(self, module: Module) -> None:
        starts_target = module is self._modules.target and not module.in_order
        for package in packages_of(module.name)[:-1] if starts_target else ():  # Python runs them first
            self._modules.skipped.note_import(package)
        module.in_order = True
        self._machine.assign(self._done, module.name, True)
        risks = self._machine.risks if self._machine.catches_broadly else None
        for position in range(len(module.body)):
            if position not in module.started:
                self.run_statement(module, position, risks)
        if module.name in self._modules.replaced:
            frame, what = self._modules.frame(module), "the object that takes its place in sys.modules"
            self._machine.attempt(invalidation.invalidate_module, frame, module, None, what)
        for user in self._modules.skipped.users_of_target() if starts_target else ():
            with self._machine.budget.neighbour_share():
                self._run_changes(user, module)

    def run_statement(self, module: Module, position: int, risks: list[Value] | None = None) -> None:
        """Run one top-level statement. What could raise is added to the `risks` of the importer's `try`."""
        module.running.append(position)
        try:
            with self._machine.using(risks=risks, calls=[], watch=Watch.ALL), self._machine.allowance():
                statements.run_declaration(self._modules.frame(module), module.body[position])
        except RecursionError:
            module.scope.names.update(dict.fromkeys(names_bound(module.body[position]), Unknown()))
        finally:
            module.running.pop()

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
        for position in self._needed_first(module, name, binding, horizon):
            self._run(module, position)
        later = self._needed_later(module, name, binding)
        for position in later:
            if position < horizon:
                self._run(module, position)
            elif self._modules.is_own(module) and isinstance(module.scope.names.get(name), Class):
                self._unfinished[module][name] = None
        if not module.running:
            self._complete.add((module.name, name))
            self._run_for_second_names(module, [module.body[position] for position in later])
            self._modules.skipped.invalidate(module, [name])
            for used in self._unfinished.pop(module, ()):
                self._machine.attempt(self.run_for, module, used, at_least=limits.STEPS_PER_DECLARATION)

    def _run_changes(self, module: Module, other: Module) -> None:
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
                if _has_effect(statement):
                    self._run(module, position)

    def _needed_later(self, module: Module, name: str, binding: set[int]) -> list[int]:
        """Return all the statements that mention the name, if any of them could change its value."""
        index = self._modules.index(module)
        value = module.scope.names.get(name, UNBOUND)
        may_be_rebound = name in index.rebound or (type(value) in SCALARS and index.writes_namespace)
        is_own_class = isinstance(value, Class) and self._modules.is_projects(value)
        is_changed_class = is_own_class and name in index.changed_owners
        if is_changed_class and self._machine.budget.spent > limits.STEPS_PER_TARGET:  # they include all its subclasses
            self._machine.attempt(escapes.invalidate_attributes, value.frame, value, at_least=limits.STEPS_PER_HOOK)
            is_changed_class = False
        may_change = len(binding) > 1 or may_be_rebound or is_changed_class or self._can_change(value)
        return sorted(binding | index.mentioning(name)) if may_change else []

    def _run_for_second_names(self, module: Module, mentions: list[ast.stmt]) -> None:
        """Run the statements for each name that an assignment makes an alias, a part or a method of the container."""
        for statement in (statement for statement in mentions if isinstance(statement, ast.Assign | ast.AnnAssign)):
            for node in ast.walk(statement) if _is_cheap(statement) else ():
                if isinstance(node, ast.Name) and isinstance(module.scope.names.get(node.id), MUTABLE):
                    self.run_for(module, node.id)
            for name in names_bound(statement) if self._modules.is_own(module) else ():
                if isinstance(module.scope.names.get(name), (Bound, *MUTABLE)):
                    self.run_for(module, name)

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
        is_assigned = index.last_definition(name) < max(binding)
        if is_assigned and not module.running and index.environ_writes:
            positions = sorted(index.mentioning("environ") | index.mentioning("getenv"))  # their order matters
        if len(binding) == 1 and min(binding) < horizon:
            positions.append(min(binding))
        return positions

    def _can_change(self, value: Value) -> bool:
        if isinstance(value, Import):  # following every import would read whole libraries
            return is_loaded(value)
        if isinstance(value, Instance | Bound):
            return True
        return any(not isinstance(part, Unknown) for part in self._machine.state.mutables_in([value]))

    def _run(self, module: Module, position: int) -> None:
        """Run a statement, unless that has begun."""
        machine, statement = self._machine, module.body[position]
        if statement in module.stopped:
            machine.attempt(invalidation.invalidate_mentions, self._modules.frame(module), statement)
        if position in module.started:
            return
        is_for_code = machine.budget.is_short and any(other.running for other in self._modules.loaded())
        if is_for_code and not _is_cheap(statement):
            raise GaveUpError  # the statement that needs this one stops; another may still run it
        module.started.add(position)
        # The statement belongs to the time of the import, so the branches that are open now have no bearing on it.
        with machine.state.lasting(), machine.using(environ=module.environ or machine.environ):
            suspended = machine.state.journals, machine.conditions.current
            machine.state.journals, machine.conditions.current = [], None
            module.running.append(position)
            try:
                bound = {name for inner in flatten([statement]) for name in names_bound(inner)}
                for name in sorted(bound - {"*"}):
                    if min(self._modules.index(module).binding[name]) < position:
                        self.run_for(module, name)
                self.run_statement(module, position)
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


def _has_effect(statement: ast.stmt) -> bool:
    """Tell whether the statement is there to change an object, rather than to bind a name."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call)
    is_store = any(isinstance(target, ast.Attribute | ast.Subscript) for target in targets_of(statement))
    return is_store or isinstance(statement, ast.AugAssign | ast.Delete)


def _is_cheap(statement: ast.stmt) -> bool:
    """Tell whether the statement only binds a name, with no call but of a method such as `get`."""
    if isinstance(statement, FunctionNode):
        return not statement.decorator_list
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        callees = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
        return all(getattr(callee, "attr", "") in ("get", "setdefault") for callee in callees)
    return isinstance(statement, ast.Import | ast.ImportFrom)


class Skipped:
    """Follows a skipped module's writes to `os.environ`, and invalidates what it could change near the target."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: For each module, True in the environments where it has been imported.
        self._done = Memo(born=-1)
        #: The skipped neighbours that import each module.
        self._importers: dict[str, dict[str, Outline]] = {}

    def note_import(self, name: str) -> None:
        """Do what importing a module does. For a neighbour of the target, that includes importing others."""
        reached: set[str] = set()
        pending = [name]
        while pending:
            name = pending.pop()
            if self._done.names.get(name) is True or not (location := self._modules.in_project(name)):
                continue
            self._machine.assign(self._done, name, True)
            outline = outline_of(self._modules.sources.text(location), location)
            self._machine.budget.spend_aside(1 + len(outline.words) // 6)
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
        statement = re.compile(rf"\n(?:setattr\()?{re.escape(last_part(target))}[.,]")  # `^` is slow to find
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
        return outline_of(self._modules.sources.text(location), location).imports if location else ()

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

    def _invalidate(self, module: Module, name: str, users: list[Outline]) -> None:
        state, frame = self._machine.state, self._modules.frame(module)
        value = module.scope.names[name]
        is_stored = any(name in outline.stored for outline in users)
        if isinstance(value, Instance | Class) and is_stored:
            escapes.invalidate_attributes(frame, value)
        elif is_stored or name in self._modules.index(module).rebound:
            state.assign(module.scope, name, Unknown((value,)))
        if is_loaded(value):
            state.forget([value, *value.scope.names.values()] if isinstance(value, Instance) else [value])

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
