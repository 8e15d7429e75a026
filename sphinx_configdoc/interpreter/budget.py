"""The steps that one run may take, and the shares of them that its parts get."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..model import limits
from .values.terms import GaveUpError


class Budget:
    """Counts all the work of a run, and stops the piece in hand when its share is spent."""

    def __init__(self) -> None:
        self.spent = 0
        self._spent_on_callbacks = 0
        self._spent_on_surroundings = 0
        self._ceiling = limits.STEPS_PER_TARGET
        #: The count at which the piece in hand is stopped.
        self._deadline = limits.STEPS_PER_STATEMENT
        self.in_callback = False
        self.in_surroundings = False

    @property
    def left(self) -> int:
        """Return the steps that remain for the target."""
        return self._ceiling - self.spent

    @property
    def allows_neighbours(self) -> bool:
        """Tell whether steps remain for running the target's neighbours from top to bottom."""
        return self._spent_on_surroundings < limits.STEPS_FOR_NEIGHBOURS and self.left > 0

    @property
    def allows_side_effects(self) -> bool:
        """Tell whether half of the steps remain, so that code is run although only its side effects are needed."""
        return self.left > self.spent

    @property
    def is_short(self) -> bool:
        """Tell whether the steps are spent, and the piece in hand is not one that declares the target's options."""
        has_little = self._deadline - self.spent < limits.STEPS_PER_DECLARATION // 2
        return self.left < 0 and (has_little or self.in_surroundings)

    def spend(self, steps: int) -> None:
        """Count work, and raise GaveUpError if the piece in hand has spent its share."""
        self.spent += steps
        if self.spent > self._deadline:
            raise GaveUpError

    def spend_aside(self, steps: int) -> None:
        """Count work that cannot be stopped, such as parsing, against the target alone."""
        self.spent += steps
        self._deadline += steps

    def renew(self) -> None:
        """Leave the piece in hand enough steps to reach its next declaration."""
        self._deadline = max(self._deadline, self.spent + limits.STEPS_PER_DECLARATION)

    @contextmanager
    def share(
        self, steps: int = limits.STEPS_PER_STATEMENT, at_least: int = limits.STEPS_AT_LEAST, in_callback: bool = False
    ) -> Iterator[None]:
        """Give a piece of work steps of its own, which count against the target but not against the piece around it.

        It never gets more than half of what is left, so that one costly piece does not starve the later ones.
        """
        outer_left, outer_in_callback = self._deadline - self.spent, self.in_callback
        self._deadline = self.spent + max(min(steps, self.left // 2), at_least)
        self.in_callback = in_callback
        try:
            yield
        finally:
            self._deadline, self.in_callback = self.spent + outer_left, outer_in_callback

    @contextmanager
    def surroundings(self) -> Iterator[None]:
        """Count work that is done only for its side effects. It shares one statement's steps with all that it runs."""
        before, earlier = self.spent, self._spent_on_surroundings
        outer = self._ceiling, self.in_surroundings
        if not self.in_surroundings:
            self._ceiling = self.spent + min(limits.STEPS_PER_STATEMENT, self.left // 2)
        self.in_surroundings = True
        try:
            yield
        finally:
            self._ceiling, self.in_surroundings = outer
            self._spent_on_surroundings = earlier + self.spent - before

    @contextmanager
    def callback_share(self) -> Iterator[None]:
        """Give a callback its steps. Those that it calls draw on the same."""
        before = self.spent
        steps = min(limits.STEPS_PER_CALLBACK, limits.STEPS_FOR_CALLBACKS - self._spent_on_callbacks)
        try:
            with self.share(steps, in_callback=True):
                yield
        finally:
            self._spent_on_callbacks += self.spent - before
