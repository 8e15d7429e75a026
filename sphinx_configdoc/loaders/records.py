"""What a loader is asked for and hands on, and how an option's code and its comments make one entry."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ..model.entry import Companion, Entry, TargetInfo, Text
from ..model.settings import Settings
from ..secrets.texts import Secrets
from ..source.comments.attach import Note
from ..source.comments.labels import Marker, without_value_marks
from ..source.comments.notices import added_in, deprecation, whole_sentence
from ..source.sources import Sources
from ..source.syntax import last_part


class Request(NamedTuple):
    """A target to load."""

    sources: Sources
    #: The target as a user wrote it.
    text: str
    #: The name to give a file's module.
    module: str | None
    settings: Settings


#: A target as read, and the texts in its hidden values. Those go no further than `secrets.redact`.
Loaded = tuple[TargetInfo, Secrets]
#: Reads one kind of target, and returns None for any other.
Loader = Callable[[Request], Loaded | None]


class Record(NamedTuple):
    """One option as its code states it, with the comments that may add to that."""

    entry: Entry
    #: From the places that declare it, the likeliest first.
    notes: tuple[Note, ...] = ()
    #: From the classes around it, innermost first.
    enclosing: tuple[Note, ...] = ()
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
        return name in in_help or any(name in note.labels.meta for note in (*self.notes, *self.enclosing))

    @property
    def is_marked(self) -> bool:
        """Whether its code or its comments ask to hide its value."""
        return self.entry.option.hidden or self.has_meta("hide-value")


def assemble(records: Iterable[Record]) -> tuple[Entry, ...]:
    """Return the entries of the listed records."""
    entries = [_entry(record) for record in records if record.listed]
    by_name = {entry.option.name: entry for entry in entries}
    return tuple(_with_companions(entry, by_name) if entry.set_with else entry for entry in entries)


def _entry(record: Record) -> Entry:
    """Return the entry, with what the comments add to what the code states."""
    stated, text = record.entry.option, _description(record)
    marker = reduce(Marker.over, (note.labels.marker for note in (*record.notes, *record.enclosing)), Marker())
    groups = [marker.group, stated.group, *(note.heading.group for note in record.notes)]
    scopes = [marker.scope, *(note.heading.scope for note in record.notes)]
    tags = [*stated.tags, *(tag for note in record.notes for tag in note.labels.tags)]
    message = deprecation(text.text, last_part(stated.name)) if stated.deprecated is None else stated.deprecated
    option = replace(
        stated,
        hidden=record.is_marked,
        description=text.text,
        group=next(filter(None, groups), None),
        deprecated=message and whole_sentence(message),
        tags=tuple(dict.fromkeys(tags)),
        added=stated.added or added_in(text.text),
    )
    if scope := next(filter(None, scopes), None):
        option = replace(option, scope=scope, scope_reason="source")
    is_shown = record.entry.shown or record.has_meta("show-value")
    return replace(record.entry, option=option, prose=text, private=_is_private(record), shown=is_shown)


def _description(record: Record) -> Text:
    """Return the code's own description, else a doc comment, the class's docstring, or any comment."""
    if record.entry.prose.text:
        return replace(record.entry.prose, text=without_value_marks(record.entry.prose.text, set()).strip())
    comment = next((note.text for note in record.notes if note.text.text), Text())
    return record.documented if record.documented and not comment.is_doc else comment


def _is_private(record: Record) -> bool:
    if record.is_public or record.has_meta("public"):
        return False
    return record.has_meta("private") or "._" in f".{record.entry.option.name}"


def _with_companions(entry: Entry, by_name: Mapping[str, Entry]) -> Entry:
    """Return the entry with the variable and the text of every option that it is set with."""
    companions = [_companion(by_name.get(name)) for name in entry.set_with]
    return replace(entry, companions=None if None in companions else tuple(filter(None, companions)))


def _companion(other: Entry | None) -> Companion | None:
    if other is None or not other.option.env:
        return None
    variable = other.option.env[0].name
    if other.option.required:
        return Companion(variable, None)
    if other.option.hidden or variable not in other.default_texts:
        return None
    return Companion(variable, other.default_texts[variable])
