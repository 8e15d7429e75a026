"""What the readers of defaults and of schemas share."""

import os
from pathlib import Path
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import Entry, Option, TargetInfo, Text, Verdict
from sphinx_configdoc.model.hints import fitting
from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.secrets.names import matching
from sphinx_configdoc.secrets.texts import Secrets
from sphinx_configdoc.source.comments.prose import printable
from sphinx_configdoc.source.literals import is_literal

from ..records import Loaded, Record, assemble
from .documents import UNKNOWN, Document, Keys, walk


class Reader:
    """Gathers the records of one file. `root` is the folder above its packages."""

    def __init__(self, document: Document, root: Path, settings: Settings) -> None:
        self.document = document
        self.settings = settings
        self.path = str(document.path)
        self.target = document.path.relative_to(root).as_posix()
        self.records: list[Record] = []
        self.problems: list[Problem] = []
        self.group_prose: dict[str, Text] = {}
        self._hidden_by: set[str] = set()
        self._hints = settings.hints_of(self.target, self.path)
        path = Path(os.path.normpath(self.path))
        folders = [folder for folder in settings.search_paths if path.is_relative_to(folder)]
        self._file = path.relative_to(max(folders, key=len)).as_posix() if folders else self.target

    def is_listed_to_hide(self, name: str) -> bool:
        """Return whether `configdoc_hide_values` has a dotted name, or its last part."""
        names = name, name.rpartition(".")[2], f"{self.document.location.name}.{name}"
        patterns = matching(names, self.settings.hide_values)
        self._hidden_by.update(patterns)
        return bool(patterns)

    def entry(self, name: str, keys: Keys, line: int, default: tuple[Any, ...], facts: dict[str, Any]) -> Entry:
        """Return the entry of an option. `default` holds its value, if it has one."""
        if len(self.records) >= limits.OPTIONS_PER_TARGET:
            raise self.document.error(f"the target has more than the limit of {limits.OPTIONS_PER_TARGET} options")
        is_unknown = any(part is UNKNOWN for _, part in walk(default))
        text = repr(default[0]) if default and not is_unknown else None
        literal = text if text and is_literal(text) else None
        facts = {"expression": text, "default": literal} | facts
        option = Option(name=printable(name), file=self._file, line=line, **facts)
        return Entry(
            option=option,
            module=self.document.location.name,
            qualname=option.name,
            path=self.path,
            kind="named",
            computed=is_unknown,
            keys=keys,
            syntax=self.document.syntax,
            data=default if text and not literal else (),
        )

    def loaded(self, introduction: Text, secrets: Secrets) -> Loaded:
        """Return all that was gathered."""
        reading = TargetInfo(
            target=self.target,
            module=self.document.location.name,
            path=self.path,
            entries=assemble(self.records),
            introduction=introduction,
            group_prose=self.group_prose,
            problems=tuple(dict.fromkeys(self.problems)),
            verdicts=tuple(map(self._verdict, self.records)),
            hidden_by=frozenset(self._hidden_by),
        )
        return reading, secrets

    def _verdict(self, record: Record) -> Verdict:
        option = record.entry.option
        rule, reason = ("key", "it is a key of the file") if record.listed else ("ignore", "a marker says to ignore it")
        if fitting(option.name, self._hints.exclude):
            rule, reason = "exclude", "the hint exclude names it"
        return Verdict(option.name, rule == "key", rule, reason, option.file, option.line)
