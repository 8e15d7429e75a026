"""The declarations that a run has made."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sphinx_configdoc.interpreter import SCALARS, Argument, Call, Failure, Instance, Unknown, Value, leaves

from ..describe.choices import declared_choices
from . import facts
from .declaration import Declaration


class Registry:
    """Finds a declaration again by the value that its call returned, by that call's node, or by its name."""

    def __init__(self) -> None:
        #: The declarations made by the target itself, in order.
        self.declared: list[Declaration] = []
        #: What stands before the names that are declared now, as within `with prefix("display"):`.
        self.prefix = ""
        #: The callees whose options are not named as their calls suggest.
        self.renaming: set[str] = set()
        #: How many declarations have been made anywhere.
        self.count = 0
        #: How often a library has taken a declaration for itself.
        self.claims = 0
        #: The call that made each object of the project's.
        self.makers: dict[Instance, Call] = {}
        #: Calls that seem to declare an option in a way that is not understood, by their callee.
        self.suspects: dict[str, list[Call]] = {}
        #: The last readable callee that declared an option, by its module and its name as written.
        self.callees: dict[tuple[str, str], Value] = {}
        self._first_state: dict[Instance, dict[str, Value]] = {}
        #: Each result is kept alive, so that its id stays its own.
        self._by_result: dict[int, tuple[Value, Declaration]] = {}
        self._by_node: dict[ast.AST, Declaration] = {}
        #: The declarations made within each call that is running.
        self._running: list[list[Declaration]] = []

    def record(self, declaration: Declaration, result: Value, is_new: bool = True) -> Value:
        """Note a declaration, and return the value that stands for it. One that an inner call made is not new."""
        if is_new:
            declaration.guards = tuple(declaration.call.frame.machine.guards)
            declaration.prefix = self.prefix
        self.count += 1
        _fix_choices(declaration)
        self.attach(declaration, result)
        self.hand_up([declaration], declaration.call)
        return result

    def attach(self, declaration: Declaration, result: Value) -> None:
        """Let a result stand for the declaration. None is shared by all, so the call's node stands in for it."""
        if declaration.instance:
            declaration.first_state = self._first_state.get(declaration.instance, {})
        if result is not None:
            self._by_result[id(result)] = result, declaration
        elif declaration.call.node:
            self._by_node[declaration.call.node] = declaration

    def note_object(self, instance: Instance, call: Call) -> None:
        """Remember the call that made an object. An outer call that hands it on takes an inner one's place."""
        self.makers[instance] = call
        names = instance.scope.names
        self._first_state[instance] = {name: value for name, value in names.items() if type(value) in SCALARS}

    def record_read(self, declaration: Declaration) -> None:
        """Note a call that returns an option's value, and no object that stands for the option."""
        declaration.returns_value = True
        if declaration.call.node:
            self._by_node[declaration.call.node] = declaration

    def claim(self) -> None:
        """Note that a library lists on its own what is declared now, so the calls around it declare nothing."""
        self.claims += 1

    def hand_up(self, declarations: list[Declaration], call: Call) -> None:
        """Give declarations to the call that runs around `call`, or else to the target."""
        if call.frame.function and self._running:
            self._running[-1] += declarations
        elif call.frame.module.whole or call.frame.function:
            self.declared += declarations

    @contextmanager
    def collecting(self) -> Iterator[list[Declaration]]:
        """Gather what is declared within a call."""
        inner: list[Declaration] = []
        self._running.append(inner)
        try:
            yield inner
        finally:
            self._running.pop()

    def is_result(self, value: Value) -> bool:
        """Return whether a declaring call returned this very value."""
        return id(value) in self._by_result

    def declaration_of(self, value: Value, node: ast.AST | None = None) -> Declaration | None:
        """Return the declaration that a value stands for, or else the one that the call at `node` read it by."""
        cases = outcomes_of(value)
        found = [self._by_result[id(case)][1] for case in cases if self.is_result(case)]
        if not found:
            return self._by_node.get(node) if node else None
        if len(cases) > 1:  # which one applies is open
            return replace(found[0], inner_default=Unknown((value,)))
        return found[0]

    def named(self, names: Value) -> list[Declaration]:
        """Return the target's declarations with the name, or with any of a list of names."""
        listed = names if isinstance(names, list) else [names]
        wanted = [self.prefix + name for name in listed if isinstance(name, str)]
        return [declaration for declaration in self.declared if wanted and declaration.name in wanted]


def outcomes_of(value: Value, kind: type | tuple[type, ...] = object) -> list[Value]:
    """Return the alternatives of a value that do not raise; none unless all of them are of the kind."""
    outcomes = [case for case in leaves(value) if not isinstance(case, Failure)]
    return outcomes if all(isinstance(outcome, kind) for outcome in outcomes) else []


def _fix_choices(declaration: Declaration) -> None:
    """Read `validator=one_of(names)` now, as `names` may mean something else later."""
    checks = [declaration.facts.get(fact) for fact in (facts.VALIDATOR, facts.TYPE)]
    is_call = any(check and isinstance(check.node, ast.Call) for check in checks)
    if is_call and facts.CHOICES not in declaration.facts and (choices := declared_choices(declaration)):
        declaration.facts[facts.CHOICES] = Argument(tuple(choices))
