"""Run all the statements of a module, in order."""

from __future__ import annotations

from collections.abc import Container
from contextlib import nullcontext
from typing import TYPE_CHECKING

from sphinx_configdoc.source.locate import packages_of
from sphinx_configdoc.source.syntax import flatten, names_bound

from ...analysis.solver import Condition
from ...values.objects import Environ, Memo, Module, Scope, clock
from ...values.terms import UNBOUND, GaveUpError, Unknown, Value
from .. import invalidation, statements
from ..observer import Watch
from ..outcomes import map_outcome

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
        budget, target = self._machine.budget, self._modules.target
        is_first_run = not module.in_order
        starts_target = is_first_run and module is target
        for package in packages_of(module.name)[:-1] if starts_target else ():  # Python runs them first
            self._modules.unseen.note_import(package)
        module.in_order = True
        self._machine.assign(self._done, module.name, True)
        risks = self._machine.risks if self._machine.catches_broadly else None
        surroundings = self._surroundings(module)
        for position, statement in enumerate(module.body):
            if position in module.started:
                continue
            has_steps = budget.allows_side_effects if module is target else budget.allows_neighbours
            if position not in surroundings or has_steps or not is_first_run:
                with budget.surroundings() if position in surroundings else nullcontext():
                    self.run_statement(module, position, risks)
            elif module is target:
                invalidation.give_up_on(self._modules.frame(module), statement, GaveUpError())
            else:
                self._skip_rest(module, position)
                return
        if module.name in self._modules.replaced:
            frame, what = self._modules.frame(module), "the object that takes its place in sys.modules"
            self._machine.attempt(invalidation.invalidate_module, frame, module, None, what)
        for user in self._modules.unseen.users_of_target() if starts_target else ():
            with budget.surroundings():
                self._modules.in_part.run_changes(user, module)

    def _surroundings(self, module: Module) -> Container[int]:
        """Return the statements that run only for their side effects: a neighbour's, and those that are not used."""
        if module.whole or module is self._modules.target:
            return () if module.whole or module.wanted is None else self._modules.index(module).unused_by(module.wanted)
        return range(len(module.body))

    def _skip_rest(self, module: Module, position: int) -> None:
        """Treat a neighbour as skipped from this statement on. What is needed of the rest will run in part."""
        module.in_order = False
        module.started.update(range(position))
        module.environ = Environ(Scope(dict(self._machine.environ.scope.names), born=-1))
        self._machine.assign(self._done, module.name, UNBOUND)
        self._modules.unseen.note_import(module.name)

    def run_statement(self, module: Module, position: int, risks: list[Value] | None = None) -> None:
        """Run one top-level statement. What could raise is added to the `risks` of the importer's `try`."""
        machine, order = self._machine, self._machine.state.order
        module.running.append(position)
        try:
            with machine.using(risks=risks, calls=[], watch=Watch.ALL), machine.allowance(), order.running(module):
                statements.run_declaration(self._modules.frame(module), module.body[position])
        except RecursionError:
            module.scope.names.update(dict.fromkeys(names_bound(module.body[position]), Unknown()))
        finally:
            module.running.pop()
