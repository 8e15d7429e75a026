"""Names and containers as a run changes them, with the undo that lets both sides of a branch run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..model import limits
from .import_order import ImportOrder, Undecided
from .values import operations
from .values.objects import External, Generic, Import, Member, Scope, Stream, clock
from .values.queries import children, reachable
from .values.terms import (
    CONTAINERS,
    MUTABLE,
    SCALARS,
    UNBOUND,
    Alternatives,
    Apply,
    Choice,
    GaveUpError,
    Object,
    Signal,
    Term,
    Unknown,
    Value,
)

_CHANGEABLE = (*MUTABLE, Term)
#: Objects through which nothing can be changed, or that only pass their items on.
_INERT = (External, Generic, Member, Signal, Stream)


class State:
    """Every change that a run makes goes through here, so that it can be taken back."""

    def __init__(self, resolve: Callable[[Import], Value], spend: Callable[[int], None]) -> None:
        self._resolve = resolve
        self.spend = spend
        self.journals: list[Journal] = []
        #: Mutable values whose contents are now a term. Each is kept alive so that its id stays its own.
        self._replaced: dict[int, tuple[Value, Value]] = {}
        #: Values that may share parts, so that changing one makes the others unknown.
        self._aliases: dict[int, dict[int, Value]] = {}
        #: When each container was made.
        self._births: dict[int, tuple[Value, int]] = {}
        #: The objects that went into each term. They never change, so each term is searched once.
        self._behind: dict[int, tuple[Term, dict[int, Object]]] = {}
        #: For a container that is one of `Alternatives`: how many branches it took to get there.
        self.generations: dict[int, tuple[Value, int]] = {}
        self.order = ImportOrder(self._read, self._write, self.share)

    def fresh(self, value: Value) -> Value:
        """Give back a value that has just been made. The trials that are open need not undo changes to it."""
        if isinstance(value, MUTABLE):
            self._births[id(value)] = value, next(clock)
        return value

    def alternatives(self, value: Value) -> Value:
        """Return the choice between containers that stands for this one since a branch, or else the value itself."""
        _, contents = self._replaced.get(id(value), (None, None))
        return contents if isinstance(contents, Alternatives) else value

    def has_aliases(self, value: Value) -> bool:
        """Tell whether the value may share parts with another."""
        return id(value) in self._aliases

    def resolved(self, value: Value) -> Value:
        """Return the value itself, or what it refers to if it is an imported name."""
        return self._resolve(value) if type(value) is Import else value

    def is_replaced(self, value: Value) -> bool:
        """Tell whether a term now stands for the value's contents."""
        return id(value) in self._replaced

    def is_concrete(self, value: Value) -> bool:
        """Tell whether the value's outermost shape is known."""
        return not isinstance(value, Term) and id(value) not in self._replaced

    def freeze(self, value: Value) -> Value:
        """Return a deep copy of the value as it is now, which later changes do not reach."""
        return value if type(value) in SCALARS else self._freeze(value, 0, {})

    def _freeze(self, value: Value, depth: int, choices: dict[int, Value]) -> Value:
        value = self.resolved(value)
        if type(value) in SCALARS:
            return value
        if id(value) in self._replaced:
            value = self._replaced[id(value)][1]
            if not isinstance(value, Alternatives):
                return value
        if isinstance(value, Choice):
            if id(value) not in choices:
                choices[id(value)] = self._freeze_choice(value, depth, choices)
            return choices[id(value)]
        if isinstance(value, Stream):
            return Stream(self._freeze(value.items, depth, choices))
        return self._freeze_container(value, depth, choices) if isinstance(value, CONTAINERS) else value

    def _freeze_container(self, container: Value, depth: int, choices: dict[int, Value]) -> Value:
        if depth > limits.VALUE_DEPTH:
            raise GaveUpError
        self.spend(1 + len(container) // 8)
        if isinstance(container, dict):
            return {key: self._freeze(item, depth + 1, choices) for key, item in container.items()}
        return type(container)([self._freeze(item, depth + 1, choices) for item in container])

    def _freeze_choice(self, choice: Choice, depth: int, choices: dict[int, Value]) -> Choice:
        self.spend(1)
        then = self._freeze(choice.then, depth, choices)
        otherwise = self._freeze(choice.otherwise, depth, choices)
        if then is choice.then and otherwise is choice.otherwise:
            return choice
        return Choice(choice.test, then, otherwise, choice.label)

    def mutables_in(self, values: Iterable[Value], outermost: bool = True) -> list[Value]:
        """Return the containers and terms inside the values, and with `outermost` those among them."""
        found: dict[int, Value] = {}
        seen: set[int] = set()
        pending = [(value, outermost) for value in values if type(value) not in SCALARS]
        while pending:
            value, counts = pending.pop()
            value = self.resolved(value)
            if type(value) in SCALARS or id(value) in seen:
                continue
            if counts or isinstance(value, Choice):
                seen.add(id(value))
            if isinstance(value, Choice):
                pending += [(value.then, counts), (value.otherwise, counts)]
                continue
            if not counts:
                found |= self._aliases.get(id(value), {})
            elif isinstance(value, _CHANGEABLE):
                found[id(value)] = value
            pending += self._next_inside(value, counts)
        self.spend((len(seen) + len(found)) // 8)
        return list(found.values())

    def _next_inside(self, value: Value, counts: bool) -> list[tuple[Value, bool]]:
        if id(value) in self._replaced and (alternatives := self.alternatives(value)) is not value:
            return [(alternatives, counts)]
        held = value.items if type(value) is Stream else children(value)
        self.spend(len(held) // 64)
        return [(item, True) for item in held if type(item) not in SCALARS]

    def held_by(self, values: Iterable[Value]) -> list[Object]:
        """Return the objects that the values are or contain, in any environment."""
        return [item for item in self._search(values, self._contents_of) if isinstance(item, Object)]

    def behind(self, values: Iterable[Value]) -> list[Object]:
        """Return the objects that went into the terms among and inside the values."""
        found: dict[int, Object] = {}
        for term in self._search(values, self._contents_of):
            if isinstance(term, Term) and not isinstance(term, Choice):
                if id(term) not in self._behind:
                    inputs = self._search([term], self._inputs_of)
                    self._behind[id(term)] = term, {id(item): item for item in inputs if isinstance(item, Object)}
                found |= self._behind[id(term)][1]
        self.spend(len(found) // 16)
        return list(found.values())

    def _search(self, values: Iterable[Value], inside: Callable[[Value], Iterable[Value]]) -> list[Value]:
        found = [item for item in reachable(values, inside) if type(item) not in _INERT]
        self.spend(len(found) // 16)
        return found

    def _contents_of(self, item: Value) -> Iterable[Value]:
        if isinstance(item, CONTAINERS):
            return (*children(item), self._read(item, None)) if id(item) in self._replaced else children(item)
        if isinstance(item, Choice):
            return item.then, item.otherwise
        if type(item) is Import:
            return [item.value]
        return item.items if type(item) is Stream else ()

    def _inputs_of(self, item: Value) -> Iterable[Value]:
        if not isinstance(item, Term) or isinstance(item, Choice):
            return self._contents_of(item)
        if id(item) in self._behind:
            return self._behind[id(item)][1].values()
        return () if isinstance(item, Apply) and item.function in operations.SCALAR_RESULT else item.parts()

    def relate(self, value: Value, others: Iterable[Value]) -> None:
        """Note that the value may share parts with each of the others."""
        for other in others:
            self.spend(1)
            if other is not value:
                self._aliases.setdefault(id(value), {})[id(other)] = other
                self._aliases.setdefault(id(other), {})[id(value)] = value

    def share(self, term: Value, values: Iterable[Value], outermost: bool = True) -> Value:
        """Give the term back, noting that it may be, or hold, any container in the values."""
        parts = self.mutables_in(values, outermost)
        self.relate(term, [part for part in parts if id(part) in self._aliases or operations.may_be_mutable(part)])
        return term

    def assign(self, scope: Scope, name: str, value: Value) -> None:
        """Bind a name of a scope."""
        if self.journals and self.journals[-1].covers(scope.born):
            self._note(scope, name)
        if scope.is_global or (type(scope) is Scope and scope.born >= 0):  # not a cache or an environment
            self.order.will_change(scope, name, scope.born, value)
        scope.names[name] = value
        if scope.mirrors and name in scope.mirrors:
            self.assign(*scope.mirrors[name], value)

    def will_change(self, container: Value) -> None:
        """Announce a change in place."""
        self._note(container, None)
        if isinstance(container, MUTABLE):
            self.order.will_change(container, None, self._born(container))
        self._forget_aliases(container, set())

    def _born(self, container: Value) -> int:
        return self._births.get(id(container), (None, -1))[1]

    def _forget_aliases(self, container: Value, seen: set[int]) -> None:
        pending = [] if id(container) in seen else [container]
        seen.add(id(container))
        while pending:
            aliases = self._aliases.get(id(pending.pop()), {})
            unseen = [] if aliases.keys() <= seen else [other for key, other in aliases.items() if key not in seen]
            self.spend(len(aliases) // 64 + len(unseen))
            seen.update(map(id, unseen))
            pending += unseen
            for other in unseen:
                if not isinstance(contents := self._read(other, None), Unknown) or type(contents) is Undecided:
                    self._note(other, None)
                    self._replaced[id(other)] = other, Unknown((contents,))

    def replace(self, container: Value, contents: Value) -> None:
        """Give a container other contents, or a term that stands for them from now on. It keeps its identity."""
        self.will_change(container)
        self._write(container, None, contents)

    def forget(self, values: Iterable[Value], because: tuple[Value, ...] = ()) -> None:
        """Make the containers among and inside the values unknown."""
        seen: set[int] = set()
        for mutable in self.mutables_in(values):
            is_forgotten = not because and type(self._replaced.get(id(mutable), (None, None))[1]) is Unknown
            if not is_forgotten and operations.may_be_mutable(mutable):
                self._note(mutable, None)
                self._replaced[id(mutable)] = mutable, Unknown((self._read(mutable, None), *because))
            self._forget_aliases(mutable, seen)

    def _read(self, holder: Value, name: str | None) -> Value:
        if name is not None:
            return holder.names.get(name, UNBOUND)
        if id(holder) in self._replaced:
            return self._replaced[id(holder)][1]
        return holder.copy() if isinstance(holder, MUTABLE) else holder

    def _note(self, holder: Value, name: str | None) -> None:
        if not self.journals:
            return
        journal = self.journals[-1]
        if (id(holder), name) not in journal.writes and journal.covers(self._born(holder)):
            journal.writes[id(holder), name] = Write(holder, name, self._read(holder, name))

    def _write(self, holder: Value, name: str | None, value: Value) -> None:
        if name is not None:
            holder.names[name] = value
        elif isinstance(value, Term) and value is not holder:
            self._replaced[id(holder)] = holder, value
        else:
            self._replaced.pop(id(holder), None)
            if isinstance(holder, MUTABLE):
                holder.clear()
                (holder.extend if isinstance(holder, list) else holder.update)(value)

    def rewrite(self, write: Write, value: Value) -> None:
        """Put a value where a trial wrote."""
        if write.name is None:
            self._note(write.holder, None)
            self._write(write.holder, None, value)
        else:
            self.assign(write.holder, write.name, value)

    @contextmanager
    def trial(self) -> Iterator[Journal]:
        """Run something and take it back. The journal then holds what it wrote."""
        journal = Journal()
        self.journals.append(journal)
        try:
            yield journal
        finally:
            self.journals.pop()
            for write in journal.writes.values():
                write.after = self._read(write.holder, write.name)
                self._write(write.holder, write.name, write.before)

    @contextmanager
    def lasting(self) -> Iterator[None]:
        """Run code of another module. What it makes stays when the trials that are open now are taken back."""
        journals = list(self.journals)
        start = next(clock)
        try:
            yield
        finally:
            for journal in journals:
                journal.imports.append(range(start, next(clock)))

    def redo(self, journal: Journal) -> None:
        """Write again all that a trial wrote."""
        for write in journal.writes.values():
            self.rewrite(write, write.after)

    def invalidate_writes(self, journal: Journal, because: tuple[Value, ...] = ()) -> None:
        """Make all that a trial wrote unknown."""
        for write in journal.writes.values():
            unknown = Unknown((write.before, write.after, *because))
            is_name = write.name is not None
            self.rewrite(write, unknown)
            self.share(unknown if is_name else write.holder, [write.before, write.after], outermost=is_name)


@dataclass(eq=False, repr=False, slots=True)
class Write:
    """A changed name of a scope, or (without a name) the changed contents of a container or term."""

    holder: Value
    name: str | None
    before: Value
    after: Value = None


@dataclass(eq=False, repr=False)
class Journal:
    """What one trial has written, by the holder's id and the name."""

    began: int = field(default_factory=clock.__next__)
    writes: dict[tuple[int, str | None], Write] = field(default_factory=dict)
    #: The times at which other modules ran. What they made outlives the trial.
    imports: list[range] = field(default_factory=list)

    def covers(self, born: int) -> bool:
        """Tell whether something that was made at this time exists outside the trial too."""
        return born < self.began or any(born in span for span in self.imports)
