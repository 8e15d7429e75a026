"""What a check of pages has found, and how much it could compare."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..model.problems import Problem


@dataclass
class Tally:
    """The result of checking one page or many."""

    problems: list[Problem] = field(default_factory=list)
    #: The entries that no target declares, which are findings only on request.
    undeclared: list[Problem] = field(default_factory=list)
    #: Each stated default that was not compared, with the reason.
    not_compared: list[Problem] = field(default_factory=list)
    compared: int = 0
    #: The entries that are an option's: the object type or "", the file, and the option's full name.
    matched: set[tuple[str, str, str]] = field(default_factory=set)
    #: The full names of the options whose entry has a description.
    described: set[str] = field(default_factory=set)
    #: The role `configdoc-default` is used, for which `configdoc_hand_written` is of use without any entry.
    has_roles: bool = False

    def add(self, other: Tally) -> None:
        """Take in the result of other pages."""
        self.problems += other.problems
        self.undeclared += other.undeclared
        self.not_compared += other.not_compared
        self.compared += other.compared
        self.matched |= other.matched
        self.described |= other.described
        self.has_roles |= other.has_roles

    @property
    def documented(self) -> set[str]:
        """Return the full names of the options that have an entry."""
        return {name for _kind, _path, name in self.matched}
