"""What an entry says, free of markup. Sphinx and the exports each draw it in their own way."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..model.entry import Entry, EnvVar
from ..source.comments.notices import deprecation, whole_sentence
from ..source.files import one_line
from ..source.type_text import parse_type, plain_type
from . import versions
from .phrases import Translate
from .rows import Row, rows_of, shown_value

#: A longer value does not stand on the line of its name or label.
LONGEST_IN_LINE = 100


@dataclass(frozen=True)
class EntryContent:
    """The parts of an entry. One that is empty is not shown."""

    name: str
    type: str
    #: What follows the `=`, on one line if it fits there.
    value: str
    description: str
    deprecation: versions.Deprecation | None
    rows: list[Row]

    @property
    def has_long_value(self) -> bool:
        """Tell whether the value needs lines of its own."""
        return len(self.value) > LONGEST_IN_LINE or "\n" in self.value


def entry_content(
    entry: Entry,
    _: Translate = str,
    *,
    shows_value: bool = True,
    stated: Sequence[versions.StatedVersion] | None = None,
) -> EntryContent:
    """Return the content of an option's entry.

    Its history does not repeat the `stated` versions, which by default are those that the description states.
    """
    option = entry.option
    unstated = versions.without_stated(entry, stated)
    if shows_value:
        rows = rows_of(unstated, _)
    else:
        rows = [row for row in rows_of(_without_values(unstated), _) if row.kind != "default"]
    value = (shown_value(entry) or "") if shows_value else ""
    joined = value if entry.syntax else one_line(value)
    return EntryContent(
        name=entry.shown_name,
        type=shown_type(entry),
        value=joined if len(joined) <= LONGEST_IN_LINE else value,
        description=option.description,
        deprecation=None if option.deprecated is None else versions.deprecation(entry, option.deprecated, _),
        rows=rows,
    )


def shown_type(entry: Entry) -> str:
    """Return the type. Beside another syntax, it names none of Python's values."""
    return plain_type(parse_type(entry.option.type)) if entry.syntax else entry.option.type or ""


def deprecation_once(entry: Entry, _: Translate) -> tuple[bool, versions.Deprecation]:
    """Return whether a deprecated option's description says more than that, and a notice that does not repeat it."""
    message = entry.option.deprecated or ""
    text = " ".join(entry.prose.text.split())
    said = deprecation(entry.prose.text, entry.option.name)
    is_repeated = message in text or (said is not None and whole_sentence(said) == message)
    says_nothing_else = re.fullmatch(rf"(?i)\W*(?:deprecated\W*|(?=deprecated)){re.escape(said or message)}", text)
    if is_repeated and says_nothing_else:
        return False, versions.deprecation(entry, message, _)
    return True, versions.deprecation(entry, "" if is_repeated else message, _)


def _without_values(entry: Entry) -> Entry:
    """Return the entry without what its variables give, and without its earlier defaults."""
    names_only = tuple(EnvVar(name=variable.name) for variable in entry.option.env)
    history = tuple(replace(event, before=None) if event.kind == "changed" else event for event in entry.history)
    return replace(entry, option=replace(entry.option, env=names_only), history=history)
