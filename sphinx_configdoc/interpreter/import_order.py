"""Keep a statement that is run later than in Python from seeing what other modules have changed since."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter

from .values.objects import Module, Scope, clock
from .values.queries import loaded
from .values.terms import UNBOUND, Unknown, Value


class Undecided(Unknown):
    """Stands for a value that depends on the order of two imports."""


class ImportOrder:
    """Notes which module's top-level code has made each object, and what the code of others has changed in it.

    A *place* is a scope and a name in it, or a container and None. `State` lends the means to read and write one.
    """

    def __init__(self, read: Callable[..., Value], write: Callable[..., None], share: Callable[..., Value]) -> None:
        self._read, self._write, self._share = read, write, share
        #: Each time at which another module took over, with the names of that module.
        self._turns: list[tuple[int, Scope | None]] = [(-1, None)]
        #: For each changed place: its holder, its maker, its first value, and a stand-in for all its values.
        self._changes: dict[tuple[int, str | None], tuple[Value, Scope | None, Value, Undecided]] = {}
        #: How many such changes there were to the objects of each module, by its names.
        self.changes_of: Counter[Scope | None] = Counter()

    @contextmanager
    def running(self, module: Module) -> Iterator[None]:
        """Count all that a block makes and changes as the work of a module."""
        _, outer = self._turns[-1]
        self._turns.append((next(clock), module.scope))
        try:
            yield
        finally:
            self._turns.append((next(clock), outer))

    def will_change(self, holder: Value, name: str | None, born: int, value: Value = None) -> None:
        """Announce a change at a place. It is kept if the holder, made at the time `born`, is another module's."""
        since, author = self._turns[-1]
        is_global = name is not None and holder.is_global
        if born > since and not is_global:
            return
        key = id(holder), name
        maker = holder if is_global else self._turns[bisect(self._turns, born, key=itemgetter(0)) - 1][1]
        if maker is author or (isinstance(value, Unknown) and key not in self._changes):
            return
        self.changes_of[maker] += 1
        *_, first, earlier = self._changes.get(key) or (holder.names.get(name, UNBOUND) if name else None, None)
        held = loaded([earlier, first, value])
        self._changes[key] = holder, maker, first, Undecided(tuple(held))
        self._share(self._changes[key][-1], held)

    @contextmanager
    def at_import_of(self, module: Module) -> Iterator[None]:
        """Hide those changes for the length of a block. The module's own names and attributes were not changed yet."""
        hidden = []
        for (_, name), (holder, maker, first, undecided) in self._changes.items():
            stand_in = first if name and maker is module.scope else undecided
            hidden.append((holder, name, self._read(holder, name), stand_in))
            self._write(holder, name, stand_in)
        try:
            yield
        finally:
            for holder, name, actual, stand_in in hidden:
                now = self._read(holder, name)
                self._write(holder, name, actual if now is stand_in else Unknown((actual, now)))
