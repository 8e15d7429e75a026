"""Names and containers as a run changes them, with the undo that lets both sides of a branch run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..model import limits
from .values import operations
from .values.compute import may_be_mutable
from .values.objects import External, Generic, Import, Member, Scope, Stream, clock
from .values.queries import children
from .values.terms import (
    CONTAINERS,
    MUTABLE,
    SCALARS,
    UNBOUND,
    Alternatives,
    Apply,
    Choice,
    LimitError,
    Object,
    Signal,
    Term,
    Unknown,
    Value,
)

_CHANGEABLE = (*MUTABLE, Term)
_HOLDERS = (Stream, *CONTAINERS)
_INERT = (External, Generic, Member, Signal)


def refill(container: Value, contents: Value) -> None:
    """Give a list, dict or set other contents, keeping its identity."""
    container.clear()
    if isinstance(container, list):
        container.extend(contents)
    else:
        container.update(contents)


def _held_by(holder: Value) -> Value:
    if isinstance(holder, Stream):
        return holder.items
    return holder.values() if type(holder) is dict else holder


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
        #: When each container was made, for those made during a trial.
        self._births: dict[int, tuple[Value, int]] = {}
        #: For a container that is one of `Alternatives`: how many branches it took to get there.
        self.generations: dict[int, tuple[Value, int]] = {}

    def fresh(self, value: Value) -> Value:
        """Give back a value that has just been made. The trials that are open need not undo changes to it."""
        if self.journals and isinstance(value, MUTABLE):
            self._births[id(value)] = value, next(clock)
        return value

    def alternatives(self, value: Value) -> Value:
        """Return the choice between containers that stands for this one since a branch, or else the value itself."""
        _, contents = self._replaced.get(id(value), (None, None))
        return contents if isinstance(contents, Alternatives) else value

    def contents(self, replaced: Value) -> Value:
        """Return the term that stands for a replaced container."""
        return self._replaced[id(replaced)][1]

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
        if isinstance(value, CONTAINERS):
            return self._freeze_container(value, depth, choices)
        return value

    def _freeze_choice(self, choice: Choice, depth: int, choices: dict[int, Value]) -> Choice:
        self.spend(1)
        then = self._freeze(choice.then, depth, choices)
        otherwise = self._freeze(choice.otherwise, depth, choices)
        if then is choice.then and otherwise is choice.otherwise:
            return choice
        return Choice(choice.test, then, otherwise, choice.label)

    def _freeze_container(self, container: Value, depth: int, choices: dict[int, Value]) -> Value:
        if depth > limits.VALUE_DEPTH:
            raise LimitError
        self.spend(1 + len(container) // 8)
        if isinstance(container, dict):
            return {key: self._freeze(item, depth + 1, choices) for key, item in container.items()}
        return type(container)([self._freeze(item, depth + 1, choices) for item in container])

    def mutables_in(self, values: Iterable[Value], outermost: bool = True) -> list[Value]:
        """Return the containers and terms among and inside the values, which something could change."""
        found: list[Value] = []
        seen: set[int] = set()
        visited = 0
        pending = [(value, outermost) for value in values if type(value) not in SCALARS]
        while pending:
            value, counts = pending.pop()
            visited += 1
            if type(value) is Import:
                value = self._resolve(value)
            if type(value) in SCALARS or id(value) in seen:
                continue
            if isinstance(value, Choice):
                seen.add(id(value))
                pending += [(value.then, counts), (value.otherwise, counts)]
                continue
            if counts:
                seen.add(id(value))
                if isinstance(value, _CHANGEABLE):
                    found.append(value)
            else:
                found += self._aliases.get(id(value), {}).values()
            pending += self._next_inside(value, counts)
        self.spend((visited + len(found)) // 8)
        return list({id(value): value for value in found}.values())

    def _next_inside(self, value: Value, counts: bool) -> list[tuple[Value, bool]]:
        alternatives = self.alternatives(value)
        if alternatives is not value:
            return [(alternatives, counts)]
        held = _held_by(value) if isinstance(value, _HOLDERS) else ()
        self.spend(len(held) // 64)
        return [(item, True) for item in held if type(item) not in SCALARS]

    def relate(self, value: Value, others: Iterable[Value]) -> None:
        """Note that the value may share parts with each of the others."""
        for other in others:
            self.spend(1)
            if other is not value:
                self._aliases.setdefault(id(value), {})[id(other)] = other
                self._aliases.setdefault(id(other), {})[id(value)] = value

    def assign(self, scope: Scope, name: str, value: Value) -> None:
        """Bind a name of a scope."""
        if self.journals and self.journals[-1].covers(scope.born):
            self._note(scope, name)
        scope.names[name] = value
        if scope.mirrors and name in scope.mirrors:
            self.assign(*scope.mirrors[name], value)

    def will_change(self, container: Value) -> None:
        """Announce a change in place."""
        self._note(container, None)
        self._forget_aliases(container, set())

    def _forget_aliases(self, container: Value, seen: set[int]) -> None:
        if id(container) in seen:
            return
        seen.add(id(container))
        pending = [container]
        while pending:
            aliases = self._aliases.get(id(pending.pop()), {})
            self.spend(len(aliases) // 64)
            if aliases.keys() <= seen:
                continue
            unseen = [other for key, other in aliases.items() if key not in seen]
            self.spend(len(unseen))
            seen.update(aliases)
            pending += unseen
            for other in unseen:
                self._forget_one(other)

    def replace(self, container: Value, contents: Term) -> None:
        """Let a term stand for the container's contents from now on."""
        self.will_change(container)
        self._replaced[id(container)] = container, contents

    def forget(self, values: Iterable[Value], because: tuple[Value, ...] = ()) -> None:
        """Make the containers among and inside the values unknown."""
        seen: set[int] = set()
        for mutable in self.mutables_in(values):
            if may_be_mutable(mutable):
                self._note(mutable, None)
                self._replaced[id(mutable)] = mutable, Unknown((self._read(mutable, None), *because))
            self._forget_aliases(mutable, seen)

    def _forget_one(self, value: Value) -> None:
        contents = self._read(value, None)
        if not isinstance(contents, Unknown):
            self._note(value, None)
            self._replaced[id(value)] = value, Unknown((contents,))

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
        _, born = self._births.get(id(holder), (None, -1))
        if (id(holder), name) not in journal.writes and journal.covers(born):
            journal.writes[id(holder), name] = Write(holder, name, self._read(holder, name))

    def _write(self, holder: Value, name: str | None, value: Value) -> None:
        if name is not None:
            holder.names[name] = value
        elif isinstance(value, Term) and value is not holder:
            self._replaced[id(holder)] = holder, value
        else:
            self._replaced.pop(id(holder), None)
            if isinstance(holder, MUTABLE):
                refill(holder, value)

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


@dataclass(slots=True)
class Write:
    """A changed name of a scope, or (without a name) the changed contents of a container or term."""

    holder: Value
    name: str | None
    before: Value
    after: Value = None


@dataclass
class Journal:
    """What one trial has written, by the holder's id and the name."""

    began: int = field(default_factory=clock.__next__)
    writes: dict[tuple[int, str | None], Write] = field(default_factory=dict)
    #: The times at which other modules ran. What they made outlives the trial.
    imports: list[range] = field(default_factory=list)

    def covers(self, born: int) -> bool:
        """Tell whether something that was made at this time exists outside the trial too."""
        return born < self.began or any(born in span for span in self.imports)


class Reach:
    """Finds the objects in values. What went into a term never changes, so each is searched once."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._found: dict[int, tuple[Term, list[Object]]] = {}

    def held_by(self, values: Iterable[Value]) -> list[Object]:
        """Return the objects that the values are or contain, in any environment."""
        return [item for item in self._search(values, into_terms=False) if isinstance(item, Object)]

    def behind(self, values: Iterable[Value]) -> list[Object]:
        """Return the objects that went into the terms among and inside the values."""
        found: dict[int, Object] = {}
        for term in self._search(values, into_terms=False):
            if isinstance(term, Term):
                if id(term) not in self._found:
                    self._found[id(term)] = term, self._search([term], into_terms=True)
                found |= {id(item): item for item in self._found[id(term)][1]}
        self._state.spend(len(found) // 16)
        return list(found.values())

    def _search(self, values: Iterable[Value], into_terms: bool) -> list[Value]:
        found = []
        seen = set()
        pending = list(values)
        while pending:
            item = pending.pop()
            if type(item) in SCALARS or isinstance(item, _INERT) or id(item) in seen:
                continue
            seen.add(id(item))
            inside = self._inside(item, into_terms)
            if inside is None:
                found.append(item)
            else:
                pending += inside
        self._state.spend(len(seen) // 16)
        return found

    def _inside(self, item: Value, into_terms: bool) -> Iterable[Value] | None:
        """Return what to search next; None for something that is itself a find."""
        if isinstance(item, Import):
            return [item.value]
        if isinstance(item, Stream):
            return item.items
        if isinstance(item, Choice):
            return item.then, item.otherwise
        if isinstance(item, Term):
            return self._inputs_of(item) if into_terms else None
        if isinstance(item, Object):
            return None
        if self._state.is_replaced(item):
            return (*children(item), self._state.contents(item))
        return children(item)

    def _inputs_of(self, term: Term) -> Iterable[Value]:
        if id(term) in self._found:
            return self._found[id(term)][1]
        if isinstance(term, Apply) and term.function in operations.SCALAR_RESULT:
            return ()
        return term.parts()
