"""Hold what a page's writer has typed against the source: in `configdoc_hand_written` and in `configdoc-option`."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes

from sphinx_configdoc.checks.loose_values import are_alike, loose_value
from sphinx_configdoc.checks.stale import stale_default
from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.source.literals import NO_LITERAL
from sphinx_configdoc.source.pages import anchored

from ..nodes import EntryBlock
from ..render.entries import written_nodes
from ..store.reporting import line_of_setting
from ..store.store import Store
from ..store.targets import read_target, report_failure
from .declared import Declared, python_options
from .statements import Statement, has_prose, in_text, place_of
from .written import FLAG, LABEL, VARIABLE, Mention, Passage, passages

SETTING = "configdoc_hand_written"
_NO_ENTRIES = ("std:doc", "std:term", "std:token")


def check_option_texts(store: Store, document: nodes.document) -> None:
    """Check the text of each `configdoc-option`."""
    for block in document.findall(EntryBlock):
        shown = store.page.shown[block["number"]]
        if not shown.is_undeclared:
            statements = list(in_text(written_nodes(block), place_of(block)))
            _check_statements(store, shown.entry.shown_name, [shown.entry], statements)


def check_hand_written(store: Store, document: nodes.document) -> None:
    """Check the page's entries of each type in the setting."""
    # Some page has to depend on the targets, so that a new option is noticed even if none has an entry.
    is_root = store.env.docname == store.env.config.root_doc
    for type_name, targets in store.project.settings.hand_written.items():
        object_type = _with_domain(store, type_name)
        if object_type is None:
            if is_root:
                _report_unknown_type(store, type_name)
            continue
        found = passages(store.env, document, object_type)
        if found or is_root:
            _Checker(store, targets).check(found)


def _types_of(store: Store, domain: str) -> list[str]:
    return [f"{domain}:{name}" for name in sorted(store.env.get_domain(domain).object_types)]


def _with_domain(store: Store, written: str) -> str | None:
    """The type that a key of the setting names, as in `std:confval`."""
    for domain in ("std", "py", *(domain.name for domain in store.env.domains.values())):
        for known in _types_of(store, domain):
            if known in (written, f"{domain}:{written}"):
                return known
    return None


def _report_unknown_type(store: Store, written: str) -> None:
    standard = [name.removeprefix("std:") for name in _types_of(store, "std") if name not in _NO_ENTRIES]
    message = f"{SETTING} has the unknown object type {written!r}; the known ones are py:data, {', '.join(standard)}"
    store.page.problems.append(Problem(Code.SETTING, message, *line_of_setting(store, SETTING)))


def read_listed(store: Store, targets: Sequence[str]) -> list[TargetInfo]:
    """Read targets of the setting for the current page. Those that fail are reported, and left out."""
    where = line_of_setting(store, SETTING)
    folder = store.build.conf_folder
    readings = []
    for target in targets:
        try:
            readings.append(read_target(store, anchored(target, folder, folder), where))
        except ConfigDocError as error:
            report_failure(store, error, where)
    return readings


class _Checker:
    """Checks the entries of one type on one page."""

    def __init__(self, store: Store, targets: Sequence[str]) -> None:
        self._store = store
        self._targets = targets
        readings = read_listed(store, targets)
        self._declared = Declared(readings)
        codes = {problem.code for reading in readings for problem in reading.problems}
        self._knows_all = len(readings) == len(targets) and codes.isdisjoint((Code.INCOMPLETE, Code.EMPTY))

    def check(self, found: list[Passage]) -> None:
        options = {subject: self._options_of(subject) for passage in found for subject in passage.subjects}
        for passage in found:
            entries = [entry for subject in passage.subjects for entry in options[subject]]
            self._record(entries, passage)
            if all(_has_same_default(subject, options[subject]) for subject in passage.subjects):
                name = _name_of(passage.subjects[0], entries[0])
                _check_statements(self._store, name, entries, passage.statements())
        if self._knows_all:
            self._check_declarations(options)

    def _options_of(self, subject: Mention) -> list[Entry]:
        if subject.object_type.startswith("py:"):
            return python_options(self._store, self._declared, subject.name)
        if subject.object_type == LABEL:  # docutils has put it in lower case
            return self._declared.named(subject.name) or self._declared.named(subject.name.upper())
        if subject.object_type in (VARIABLE, FLAG):
            return self._declared.set_by(subject.name) or self._declared.named(subject.name)
        return self._declared.named(subject.name)

    def _record(self, entries: list[Entry], passage: Passage) -> None:
        recorded = self._store.page.hand_written
        is_described = has_prose(passage.blocks)
        for entry in entries:
            recorded[entry.full_name] = is_described or recorded.get(entry.full_name, False)

    def _check_declarations(self, options: dict[Mention, list[Entry]]) -> None:
        # A Python object is any constant of the project, so only one that stands among options is meant as one.
        owners = self._declared.owners | {_owner(subject) for subject, entries in options.items() if entries}
        for subject, entries in options.items():
            is_other_constant = subject.object_type.startswith("py:") and _owner(subject) not in owners
            if entries or is_other_constant or subject.object_type == LABEL or self._declared.is_section(subject.name):
                continue
            hint = self._declared.suggestion(subject.name)
            message = f"{subject.name} has an entry, but is not declared in {' or '.join(self._targets)}{hint}"
            self._store.page.undeclared.append(Problem(Code.DECLARATION, message, *subject.where, subject.name))


def _has_same_default(subject: Mention, entries: list[Entry]) -> bool:
    """Whether the default of what a page documents is that of its options. A variable or a flag may be converted."""
    for entry in entries:
        default = loose_value(entry.option.default or "")
        if subject.object_type == FLAG and isinstance(default, bool):
            return False  # `--no-color` is off while `color` is on
        is_by_variable = subject.object_type == VARIABLE and subject.name != entry.shown_name
        if is_by_variable and not are_alike(entry.default_texts.get(subject.name, NO_LITERAL), default):
            return False
    return bool(entries)


def _name_of(subject: Mention, entry: Entry) -> str:
    """The option's name as the page has it, unless that is a label or has a module before it."""
    is_plain = subject.object_type != LABEL and not subject.object_type.startswith("py:")
    return subject.name if is_plain else entry.shown_name


def _owner(subject: Mention) -> str:
    return subject.name.rpartition(".")[0]


def _check_statements(store: Store, name: str, entries: list[Entry], statements: list[Statement]) -> None:
    """A statement that several options share is wrong only if it fits none."""
    for group in _groups(statements, entries):
        messages = [stale_default(entry, statement.spans) for entry in entries for statement in group]
        if all(messages):
            problem = Problem(Code.STALE, f"{name} {messages[0]}", *group[0].where, entries[0].full_name)
            store.page.problems.append(problem)


def _groups(statements: list[Statement], entries: list[Entry]) -> list[list[Statement]]:
    """Each field stands alone. Several lines may be about an option's cases, or about the keys of a dict."""
    groups = [[statement] for statement in statements if statement.is_field]
    lines = [statement for statement in statements if not statement.is_field]
    has_keys = any((entry.option.default or "").startswith("{") for entry in entries)
    if len(lines) == 1 or (lines and not has_keys):
        groups.append(lines)
    return groups
