"""Make entries from records, by weighing what the code states against what the comments say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..model.entry import Companion, Entry, TargetInfo, Text
from ..source.comments.labels import Marker, without_value_marks
from ..source.comments.notices import added_in, deprecation, whole_sentence
from ..source.syntax import last_part
from .records import Loaded, Record


def assemble(loaded: Loaded) -> TargetInfo:
    """Return the target's entries, without the records that turn out to be no options."""
    return TargetInfo(
        target=loaded.target,
        module=loaded.module,
        path=loaded.path,
        entries=with_companions([_entry(record) for record in loaded.records if record.listed]),
        introduction=loaded.introduction,
        group_prose=loaded.group_prose,
        problems=loaded.problems,
        verdicts=loaded.verdicts,
        hidden_by=loaded.hidden_by,
    )


def _entry(record: Record) -> Entry:
    stated = record.entry.option
    text = _description(record)
    scope = _scope(record)
    option = replace(
        stated,
        hidden=record.is_marked,
        description=text.text,
        group=_group(record),
        deprecated=_deprecation(record, text),
        tags=_tags(record),
        added=stated.added or added_in(text.text),
    )
    if scope:
        option = replace(option, scope=scope, scope_reason="source")
    return replace(
        record.entry,
        option=option,
        prose=text,
        private=_is_private(record),
        shown=record.entry.shown or record.has_meta("show-value"),
    )


def _description(record: Record) -> Text:
    """Return the code's own description, else a doc comment, the class's docstring, or any comment."""
    if record.entry.prose.text:
        return replace(record.entry.prose, text=without_value_marks(record.entry.prose.text, set()).strip())
    comment = next((remark.text for remark in record.remarks if remark.text.text), Text())
    if record.documented and not comment.is_doc:
        return record.documented
    return comment


def _marker(record: Record) -> Marker:
    marker = Marker()
    for remark in (*record.remarks, *record.enclosing):
        marker = marker.over(remark.marker)
    return marker


def _scope(record: Record) -> str | None:
    headed = (remark.heading.scope for remark in record.remarks)
    return _marker(record).scope or next(filter(None, headed), None)


def _group(record: Record) -> str | None:
    headed = (remark.heading.group for remark in record.remarks)
    return _marker(record).group or record.entry.option.group or next(filter(None, headed), None)


def _deprecation(record: Record, description: Text) -> str | None:
    stated = record.entry.option
    message = stated.deprecated
    if message is None:
        message = deprecation(description.text, last_part(stated.name))
    return message and whole_sentence(message)


def _tags(record: Record) -> tuple[str, ...]:
    found = [*record.entry.option.tags, *(tag for remark in record.remarks for tag in remark.tags)]
    return tuple(dict.fromkeys(found))


def _is_private(record: Record) -> bool:
    if record.is_public or record.has_meta("public"):
        return False
    parts = record.entry.option.name.split(".")
    return record.has_meta("private") or any(part.startswith("_") for part in parts)


def with_companions(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """Return the entries, each with the variable and the text of every option that it is set with."""
    by_name = {entry.option.name: entry for entry in entries}
    return tuple(_completed(entry, by_name) if entry.set_with else entry for entry in entries)


def _completed(entry: Entry, by_name: dict[str, Entry]) -> Entry:
    companions = [_companion(by_name.get(name)) for name in entry.set_with]
    if None in companions:
        return replace(entry, companions=None)
    return replace(entry, companions=tuple(filter(None, companions)))


def _companion(other: Entry | None) -> Companion | None:
    if other is None or not other.option.env:
        return None
    variable = other.option.env[0].name
    if other.option.required:
        return Companion(variable, None)
    if other.option.hidden or variable not in other.default_texts:
        return None
    return Companion(variable, other.default_texts[variable])
