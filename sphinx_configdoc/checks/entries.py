"""Hold a page's entries against the options of some targets, whichever way the entries were found."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from docutils import nodes

from ..content.catalogue import Declared
from ..model.entry import Entry, TargetInfo
from ..model.hints import fitting
from ..model.problems import Code, Problem, did_you_mean
from ..project import Project
from ..source.pages import FileLine
from ..source.syntax import last_part
from .findings import Tally
from .stale import Comparison, are_alike, compare, is_number, loose_value
from .statements import Statement, has_prose


class EntryChecker:
    """Notes in a tally what is right and wrong with entries."""

    def __init__(self, project: Project, readings: Sequence[TargetInfo], tally: Tally) -> None:
        self.declared = Declared(readings)
        self.tally = tally
        codes = {problem.code for reading in readings for problem in reading.problems}
        self.knows_all = codes.isdisjoint((Code.INCOMPLETE, Code.EMPTY))
        hints = [project.settings.hints_of(reading.target, reading.located) for reading in readings]
        self._on_purpose = [pattern for hint in hints for pattern in (*hint.undeclared, *hint.exclude)]

    def note_match(self, options: Iterable[Entry], path: str, blocks: Iterable[nodes.Node], kind: str = "") -> None:
        """Note that the options have an entry with this text."""
        names = {entry.full_name for entry in options}
        self.tally.matched |= {(kind, path, name) for name in names}
        if has_prose(blocks):
            self.tally.described |= names

    def note_undeclared(self, name: str, where: FileLine) -> None:
        """Note an entry that is no option's, unless it may well be one, or is meant to be none."""
        if self.knows_all and not self.declared.is_section(name) and not self.is_on_purpose(name):
            message = f"{name} has an entry, but no target declares it{self._nearest(name)}"
            self.tally.undeclared.append(Problem(Code.DECLARATION, message, *where, name))

    def is_on_purpose(self, name: str) -> bool:
        """Tell whether a hint says that the name needs no declaration."""
        return bool(fitting(name, self._on_purpose) or fitting(last_part(name), self._on_purpose))

    def _nearest(self, name: str) -> str:
        return self.declared.suggestion(name) or did_you_mean(name, self.declared.setters)


def check_defaults(tally: Tally, name: str, options: Sequence[Entry], statements: Sequence[Statement]) -> None:
    """Compare each default that an entry states. One that several options share must fit one of them."""
    for group in _groups(statements, options):
        results = [result for entry in options for statement in group for result in _compared(name, entry, statement)]
        doubt = next((result.doubt for result in results if result.doubt), "")
        where, subject = group[0].where, options[0].full_name
        if Comparison() in results:
            tally.compared += 1
        elif doubt:
            tally.not_compared.append(Problem(Code.STALE, f"{name}: {doubt}", *where, subject))
        else:
            tally.compared += 1
            tally.problems.append(Problem(Code.STALE, f"{name} {results[0].objection}", *where, subject))


def _groups(statements: Sequence[Statement], options: Sequence[Entry]) -> list[list[Statement]]:
    """Return the statements in groups, of which one member must be right: each field alone, and all lines together."""
    groups = [[statement] for statement in statements if statement.is_field]
    lines = [statement for statement in statements if not statement.is_field]
    has_keys = any((entry.option.default or "").startswith("{") for entry in options)
    if len(lines) > 1 and has_keys:  # each is about a key, so none gives a value to compare
        lines = [replace(lines[0], spans=[])]
    return [*groups, lines] if lines else groups


def _compared(name: str, entry: Entry, statement: Statement) -> list[Comparison]:
    """Compare a statement with each default that it may mean. That of a variable or a flag may be converted."""
    option = entry.option
    default = loose_value(option.default or "")
    result = compare(entry, statement.spans)
    if name in option.flags and isinstance(default, bool):  # `--no-color` is off while `color` is on
        return [Comparison(doubt="the flag is a switch")]
    text = entry.default_texts.get(name)
    if text is not None and option.default is None and result.doubt:  # an enum's member or a path has no literal
        names_it = any(last_part(span.text) in re.findall(r"\w+", option.expression or "") for span in statement.spans)
        return [_with_text(entry, text, statement), *([result] if names_it else [])]
    if not result.objection or name == entry.shown_name or all(variable.name != name for variable in option.env):
        return [result]
    if text is None:
        may_be_converted = is_number(default) and name in (option.expression or "")
        return [Comparison(doubt="the variable's text may be converted") if may_be_converted else result]
    if are_alike(text, default):
        return [result]
    return [_with_text(entry, text, statement), result]


def _with_text(entry: Entry, text: str, statement: Statement) -> Comparison:
    """Compare a statement with the text of a variable that gives the default."""
    return compare(replace(entry, option=replace(entry.option, default=repr(text))), statement.spans)
