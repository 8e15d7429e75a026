"""Read a target a second time without its secrets, so that nothing is computed from them.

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

from .find import SecretFinder


def joined(
    plain: Sequence[Record], public: Sequence[Record], finder: SecretFinder, files: Sequence[SourceFile]
) -> list[Record]:
    """Return the records that may be published. A hidden option keeps its default, for `secrets.redact` to withhold."""
    by_name = {record.entry.full_name: record for record in public}
    records = []
    for first in plain:
        record = by_name.get(first.entry.full_name) or _stand_in(first, files)
        if record:
            records.append(replace(record, entry=_entry(first.entry, record.entry, finder)))
    return records


def _stand_in(first: Record, files: Sequence[SourceFile]) -> Record | None:
    """Return what the source spells out of an option that the second run lost, if that includes its name."""
    entry, option = first.entry, first.entry.option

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
    return replace(first, entry=replace(kept, prose=prose, read_as=entry.read_as, from_hidden=True))


def _entry(first: Entry, public: Entry, finder: SecretFinder) -> Entry:
    is_hidden = first.full_name in finder.hidden
    is_holder = first.full_name in finder.holding
    is_derived = public.from_hidden or first.option.default != public.option.default
    if not (is_hidden or is_holder or is_derived):
        return public
    option = replace(
        public.option,
        type=public.option.type or _public_type(first),
        expression=finder.holding.get(first.full_name),
        default=first.option.default if is_hidden else None,
        required=first.option.required,
        hidden=is_hidden or is_holder,
        env=_variables(first, public),
    )
    if not option.hidden:
        option = replace(option, expression=public.option.expression)
    return replace(
        public,
        option=option,
        from_hidden=not option.hidden,
        computed=False,
        branches=(),
        default_texts={},
        flag_texts={},
    )


def _public_type(first: Entry) -> str | None:
    """Return the type's name if it is safe to publish. A declared type may be computed from a secret."""
    name = first.option.type or ""
    if not first.type_declared or name in ("str", "bytes", "int", "float", "bool", "list", "dict"):
        return first.option.type
    return None


def _variables(first: Entry, public: Entry) -> tuple[EnvVar, ...]:
    found = {variable.name for variable in public.option.env}
    return tuple(without_values(variable) for variable in first.option.env if variable.name in found)
