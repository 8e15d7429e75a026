"""What a loader is asked for, and what it hands on: frozen and typed, with no syntax tree and no frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from ..model.entry import Entry, Text, Verdict
from ..model.problems import Problem
from ..model.settings import Settings
from ..secrets.texts import Secrets
from ..source.comments.attach import Note
from ..source.comments.headings import Heading
from ..source.comments.labels import Marker, without_value_marks
from ..source.sources import Sources


@dataclass(frozen=True, slots=True, kw_only=True)
class Remark:
    """What the comments at one place say."""

    text: Text
    marker: Marker
    #: The names in `:meta NAME:` fields.
    meta: frozenset[str]
    tags: tuple[str, ...]
    heading: Heading

    @classmethod
    def of(cls, note: Note) -> Remark:
        """Return the note, frozen."""
        labels = note.labels
        meta, tags = frozenset(labels.meta), tuple(labels.tags)
        return cls(text=note.text, marker=labels.marker, meta=meta, tags=tags, heading=note.heading)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One option as its code states it, with the comments that may add to that."""

    entry: Entry
    #: From the places that declare it, the likeliest first.
    remarks: tuple[Remark, ...] = ()
    #: From the classes around it, innermost first.
    enclosing: tuple[Remark, ...] = ()
    #: From the docstring of its class.
    documented: Text | None = None
    #: False for one that is left out on purpose, and is only described so that its secrets are found.
    listed: bool = True
    #: An underscore in its name does not make it private, as with an environment variable.
    is_public: bool = False

    def has_meta(self, name: str) -> bool:
        """Return whether its help text, a comment on it or one on a class around it has the field `:meta NAME:`."""
        in_help: set[str] = set()
        without_value_marks(self.entry.prose.text, in_help)
        return name in in_help or any(name in remark.meta for remark in (*self.remarks, *self.enclosing))

    @property
    def is_marked(self) -> bool:
        """Whether its code or its comments ask to hide its value."""
        return self.entry.option.hidden or self.has_meta("hide-value")


@dataclass(frozen=True, slots=True, kw_only=True)
class Loaded:
    """All the records of one target."""

    target: str
    module: str
    path: str
    records: tuple[Record, ...]
    introduction: Text = field(default_factory=Text)
    #: The docstrings of nested classes, by the group that each class makes.
    group_prose: Mapping[str, Text] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    #: The texts in hidden values. They go no further than `secrets.redact`.
    secrets: Secrets = Secrets()
    #: The entries of `configdoc_hide_values` that matched something.
    hidden_by: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Request:
    """A target to load."""

    sources: Sources
    #: The target as a user wrote it.
    text: str
    #: The name to give a file's module.
    module: str | None
    settings: Settings


class Loader(Protocol):
    """Reads one kind of target."""

    def __call__(self, request: Request) -> Loaded | None:
        """Return the target's records, or None if it is of another kind."""
