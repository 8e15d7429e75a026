"""Join the records of a plain run with those of a run that could not see the hidden values.

Whatever could have been computed from a hidden value is taken from the second run. The first gives only what the
second has lost and tells nothing: whether an option is required, the type of its value, and how its variables are read.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sphinx_configdoc.loaders.records import Record
from sphinx_configdoc.model.entry import Entry, EnvVar, Option, Text, without_values
from sphinx_configdoc.source.files import SourceFile
from sphinx_configdoc.source.syntax import last_part

from .find import Concealment


def joined(
    plain: Sequence[Record], blind: Sequence[Record], concealment: Concealment, files: Sequence[SourceFile]
) -> list[Record]:
    """The records that may be published. A hidden option keeps its default, for `secrets.redact` to withhold."""
    by_name = {record.entry.full_name: record for record in blind}
    records = []
    for seeing in plain:
        record = by_name.get(seeing.entry.full_name) or _stand_in(seeing, files)
        if record:
            records.append(replace(record, entry=_entry(seeing.entry, record.entry, concealment)))
    return records


def _stand_in(seeing: Record, files: Sequence[SourceFile]) -> Record | None:
    """For an option that the second run did not find: what its source spells out, if that includes its name."""
    entry, option = seeing.entry, seeing.entry.option

    def is_written(text: str) -> bool:
        return any(text in source.text for source in files)

    if not is_written(last_part(option.name)):
        return None
    bare = Option(
        name=option.name,
        expression=option.expression,
        env=tuple(EnvVar(name=variable.name) for variable in option.env if is_written(variable.name)),
        file=option.file,
        line=option.line,
    )
    prose = entry.prose if is_written(entry.prose.text) else Text()
    kept = Entry(option=bare, module=entry.module, qualname=entry.qualname, path=entry.path, kind=entry.kind)
    return replace(seeing, entry=replace(kept, prose=prose, read_as=entry.read_as, from_hidden=True))


def _entry(seeing: Entry, blind: Entry, concealment: Concealment) -> Entry:
    is_hidden = seeing.full_name in concealment.hidden
    is_holder = seeing.full_name in concealment.holding
    is_derived = blind.from_hidden or seeing.option.default != blind.option.default
    if not (is_hidden or is_holder or is_derived):
        return blind
    option = replace(
        blind.option,
        type=blind.option.type or _telling_nothing(seeing),
        expression=concealment.holding.get(seeing.full_name),
        default=seeing.option.default if is_hidden else None,
        required=seeing.option.required,
        hidden=is_hidden or is_holder,
        env=_variables(seeing, blind),
    )
    if not option.hidden:
        option = replace(option, expression=blind.option.expression)
    return replace(
        blind,
        option=option,
        from_hidden=not option.hidden,
        computed=False,
        branches=(),
        default_texts={},
        flag_texts={},
    )


def _telling_nothing(seeing: Entry) -> str | None:
    """The type, unless it is a text that the code made."""
    name = seeing.option.type or ""
    if not seeing.type_declared or name in ("str", "bytes", "int", "float", "bool", "list", "dict"):
        return seeing.option.type
    return None


def _variables(seeing: Entry, blind: Entry) -> tuple[EnvVar, ...]:
    found = {variable.name for variable in blind.option.env}
    return tuple(without_values(variable) for variable in seeing.option.env if variable.name in found)
