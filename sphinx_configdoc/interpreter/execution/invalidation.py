"""Make values unknown: those that uncertain work writes, or that code mentions which is too costly to run."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import packages_of
from sphinx_configdoc.source.syntax import attributes_assigned, dotted, last_part

from ..values.objects import ANY_NAME, Bound, Class, Frame, Function, Generator, Import, Instance, Memo, Module
from ..values.operations import MUTATORS
from ..values.queries import is_loaded, loaded
from ..values.terms import MUTABLE, SCALARS, UNBOUND, GaveUpError, Object, Unknown, Value
from . import attributes, escapes, expressions, names
from .modules.index import Words, any_attribute
from .observer import Watch
from .stdlib import environ

if TYPE_CHECKING:
    from .machine import Machine

_OTHER_WAYS = "document them from a dump file"


def invalidate_module(frame: Frame, module: Module, node: ast.AST | None, what: str, remedy: str = "") -> None:
    """Make the module's values unknown, and warn that its options may be incomplete."""
    invalidate_names(frame, module)
    if module.whole:
        remedy = remedy or f"assign them by name, or {_OTHER_WAYS}"
        message = f"{what} may add or change options of {module.name}, which cannot be known without running it"
        frame.machine.incomplete(frame, node, f"{message}; {remedy}")


def invalidate_names(frame: Frame, module: Module) -> None:
    """Make each value that the module has bound so far unknown."""
    state = frame.machine.state
    module.has_unknown_names = True
    for name, value in list(module.scope.names.items()):
        if value is UNBOUND or name.startswith("__") or not is_loaded(value):
            continue
        if not isinstance(state.resolved(value), Object) or isinstance(value, Instance):
            state.assign(module.scope, name, state.share(Unknown((state.freeze(value),)), [value]))


def give_up_on(frame: Frame, node: ast.AST, error: Exception) -> None:
    """Invalidate all that a stopped statement, or a function that it names, could have written."""
    frame.module.stopped.add(node)
    invalidator = _Invalidator(frame)
    invalidator.code(node, frame)
    for name in mentions_of(node).rebound:
        frame.machine.assign(frame.borrowed.get(name, frame.scope), name, Unknown())
    invalidator.finish()
    if "sys" in mentions_of(node).names and "sys.path" in map(dotted, ast.walk(node)):
        texts = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
        frame.machine.attempt(frame.machine.modules.add_to_path, frame, texts, at_least=limits.STEPS_PER_HOOK)
    may_declare = invalidator.met_globals or not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign)
    if not may_declare or not (frame.module.whole or frame.stores):
        return
    has_no_model = isinstance(error, GaveUpError) and error.args
    reason = f"is not followed, as {error}" if has_no_model else "is too costly to follow"
    remedy = f"if it does, name the object that holds them as the target, or {_OTHER_WAYS}"
    message = f"this statement {reason}, so options that it declares may be missing; {remedy}"
    frame.machine.incomplete(frame, node, message)


def invalidate_mentions(frame: Frame, callee: Value, given: Sequence[Value] = ()) -> int:
    """Invalidate all that a call of the callee, or a piece of code, could write. Return the steps that this took."""
    before = frame.machine.budget.spent
    invalidator = _Invalidator(frame)
    if isinstance(callee, ast.AST):
        invalidator.code(callee, frame)
    else:
        frame.machine.attempt(invalidator.value, callee)
    with frame.machine.using(watch=Watch.NOTHING):
        invalidator.finish(given)
    return frame.machine.budget.spent - before


def reaches_out(method: Function) -> bool:
    """Tell whether a method's text shows that it may change something beside its own instance."""
    if method.name.endswith((".__init__", ".__new__", ".__init_subclass__")):
        return False  # an instance that exists has no more use for these
    mentions = mentions_of(method.node)
    if mentions.writes_environ or mentions.declarations:
        return True
    method.frame.machine.spend(len(mentions.names) // 8)
    return any(isinstance(names.peek(method.frame, name), MUTABLE) for name in mentions.names)


class Mentions:
    """What the text of a piece of code shows of its reach."""

    def __init__(self, tree: ast.AST) -> None:
        nodes = list(ast.walk(tree))
        named = [node for node in nodes if type(node) is ast.Name]
        members = [node for node in nodes if isinstance(node, (ast.Attribute, ast.Subscript))]
        self.names = list(dict.fromkeys(node.id for node in named))
        #: Those of the names that it binds or deletes.
        self.rebound = [node.id for node in named if not isinstance(node.ctx, ast.Load)]
        self.declarations = [node for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal))]
        self.attributes = {node.attr for node in members if isinstance(node, ast.Attribute)}
        #: For each name, the rest of each dotted path that starts there.
        self.chains: defaultdict[str, set[str]] = defaultdict(set)
        for root, _, rest in (path.partition(".") for path in filter(None, map(dotted, members))):
            self.chains[root].add(rest)
        self.imports = [node for node in nodes if isinstance(node, (ast.Import, ast.ImportFrom))]
        #: The attributes and items that it assigns.
        self.stores = [node for node in members if isinstance(node.ctx, ast.Store)]
        changing = [node for node in members if type(node.ctx) is not ast.Load or getattr(node, "attr", "") in MUTATORS]
        changed = [node.value for node in changing] + [node.target for node in nodes if type(node) is ast.AugAssign]
        self.writes_environ = any(last_part(dotted(owner)) == "environ" for owner in changed)
        assigned = [(dotted(owner) or "", name, owner) for owner, name in attributes_assigned(nodes)]
        #: The owner of each attribute that it assigns, other than `self`, by the owner's text and the attribute's name.
        self.assigned = {(text, name): owner for text, name, owner in assigned if text.partition(".")[0] != "self"}


mentions_of = lru_cache(maxsize=4096)(Mentions)


class _Invalidator:
    """Goes through code and the definitions that it names, invalidating all that they mention."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._machine = frame.machine
        self.met_globals = False
        self._seen: dict[int, Value] = {}
        self._pending: list[Function | Class | Generator] = []
        #: The attributes that it reads, those that it assigns, and those of them whose owner is not known.
        self._attributes: set[str] = set()
        self._changed: set[str] = set()
        self._assigned: set[str] = set()
        #: What the code may take from modules which have not been read. To read them would lead too far.
        self._imports: set[str] = set()

    def finish(self, given: Sequence[Value] = ()) -> None:
        """Invalidate what each definition that has come up mentions, and what that may do to the given values."""
        classes = [item for item in (*given, *self._pending) if isinstance(item, Class)]
        for definition in self._pending:
            self.code(definition.node, definition.frame)
        self._other_modules()
        named = [cls for item in (*given, *self._pending) if isinstance(item, Class) for cls in item.readable_lineage]
        held = [value for cls in named for name, value in cls.scope.names.items() if name in self._attributes]
        changeable = [*loaded(given), *(value for value in held if isinstance(value, MUTABLE))]
        self._machine.attempt(self._machine.state.forget, changeable, at_least=limits.STEPS_PER_HOOK)
        for cls in classes:
            written = mentions_of(cls.node).rebound
            for name in written if ANY_NAME in self._assigned else self._assigned.intersection(written):
                if not isinstance(cls.scope.names.get(name, UNBOUND), Object | Unknown):
                    self._machine.assign(cls.scope, name, Unknown())

    def _other_modules(self) -> None:
        modules = self._machine.modules
        imports = [part for name in sorted(self._imports) if not modules.is_opaque(name) for part in packages_of(name)]
        words = self._attributes | set(map(last_part, imports))
        modules.unseen.add(imports, Words(words, self._attributes, self._changed))
        modules.unseen.note_calls_into(imports)

    def code(self, tree: ast.AST, where: Frame) -> None:
        """Invalidate what the code mentions, with its names as they are seen from `where`."""
        machine, mentions = self._machine, mentions_of(tree)
        machine.budget.spend_aside(1 + len(mentions.names) // 8 + len(mentions.assigned) // 8)
        self._attributes |= mentions.attributes
        self.met_globals |= "globals" in mentions.names
        if mentions.writes_environ:
            environ.invalidate(self._frame, machine.environ)
        for statement in mentions.imports:
            origin = absolute_module(where.module.location, statement) if isinstance(statement, ast.ImportFrom) else ""
            self._imports.update(f"{origin}.{alias.name}".lstrip(".") for alias in statement.names)
        # Before the names that it declares are forgotten, as what they hold may have changed too.
        for name in mentions.names:
            value = names.peek(where, name)
            if value is UNBOUND or type(value) in SCALARS or id(value) in self._seen:
                continue
            if isinstance(value, Module) or (isinstance(value, Import) and value.value is UNBOUND):
                self._imports.update([value.name], (f"{value.name}.{path}" for path in mentions.chains[name]))
            elif isinstance(value, Function | Class):
                self._note(value)
            elif isinstance(machine.attempt(self.value, value), Unknown):  # even that costs too much
                machine.assign(where.module.scope, name, Unknown())
        for declaration in mentions.declarations:
            for name in declaration.names:
                machine.assign(names.home_of(where, name, isinstance(declaration, ast.Global)), name, Unknown())
        for (text, name), owner in mentions.assigned.items():
            self._changed.add(any_attribute(text) if name == ANY_NAME else name)
            self._attribute(where, owner, text.partition(".")[0], name)
        if stores := self._frame.stores:
            for node in mentions.stores:
                machine.assign(stores, ast.unparse(node), Unknown())

    def _attribute(self, where: Frame, owner: ast.expr, root: str, name: str) -> None:
        """Invalidate an attribute of a class or a module that the code names. Any other owner may be a given class."""

        def assign() -> None:
            holder = expressions.operand(where, owner)
            attributes.set_in_scope(where, holder, Unknown() if name == ANY_NAME else name, Unknown(), owner)

        if isinstance(names.peek(where, root), Import | Class) and self._machine.modules.is_own(where.module):
            self._machine.attempt(assign, at_least=limits.STEPS_PER_DECLARATION)
        else:
            self._assigned.add(name)

    def value(self, value: Value) -> None:
        """Invalidate what a value holds, and take note of the definitions in it."""
        state = self._machine.state
        state.forget([value])
        for item in state.held_by([state.resolved(value)]):
            if id(item) not in self._seen:
                self._note(item)
        self._seen[id(value)] = value

    def _note(self, item: Object) -> None:
        self._seen[id(item)] = item
        if isinstance(item, Function | Class | Generator):
            self._pending.append(item)
            self._machine.state.forget(loaded(item.defaults.values()) if isinstance(item, Function) else ())
        elif isinstance(item, Bound):
            self.value([item.receiver, item.method])
        elif isinstance(item, Instance) and ANY_NAME not in item.scope.names:
            self._imports.update(held.name for held in item.scope.names.values() if not is_loaded(held))
            self.value([item.of, *loaded(item.scope.names.values())])
            escapes.invalidate_attributes(self._frame, item)


def run_if_harmless(machine: Machine, work: Callable[[], Value], later: Generator | None = None) -> Value:
    """Do work that may happen only in part, or not at all. Its result holds unless it writes something.

    In that case, `later` is simulated whenever the result is used.
    """
    state = machine.state
    with state.trial() as journal:
        result = work()
    # It does no harm to fill a cache, or to change what was unknown anyway.
    if all(isinstance(write.holder, Memo | Unknown) for write in journal.writes.values()):
        state.redo(journal)
        return result
    state.invalidate_writes(journal)
    machine.has_generators |= later is not None
    return machine.any_of([result], result, later)


def run_uncertainly(machine: Machine, work: Callable[[], Value], because: Value, repeats: bool = False) -> list[Value]:
    """Do work that may happen any number of times: all that it writes becomes unknown."""
    reason = (machine.state.freeze(because),)
    machine.risky(Unknown(reason))
    results = []
    named: set[object] = set()
    count = 0
    rounds = limits.ROUNDS if repeats else 1
    for turn in range(rounds):
        with machine.trial() as journal, machine.conditions.under(Unknown()):
            results.append(work())
        machine.state.invalidate_writes(journal, reason)
        # Each round has terms of its own to change, so these are only counted.
        names = {key for key in journal.writes if key[1] is not None}
        if names <= named and len(journal.writes) <= count:
            break
        if turn and turn == rounds - 1:  # each round still reaches something new
            raise GaveUpError
        named |= names
        count = max(count, len(journal.writes))
    return results
