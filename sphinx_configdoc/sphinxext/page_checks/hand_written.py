"""Check what a page's writer has typed against the source, and give the role that saves typing a default."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docutils import nodes
from sphinx.util.docutils import SphinxRole

from sphinx_configdoc.checks.stale import are_alike, loose_value, stale_default
from sphinx_configdoc.content.catalogue import Declared
from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, refuse
from sphinx_configdoc.source.literals import NO_LITERAL
from sphinx_configdoc.source.pages import anchored

from ..nodes import EntryBlock
from ..render.entries import written_nodes
from ..store import Store
from ..store.reporting import FileLine, line_of_setting
from ..store.targets import OptionSearch, peek_at, read_targets, report_failure
from .page_entries import FLAG, LABEL, VARIABLE, DocumentedName, PageEntry, page_entries
from .statements import Statement, has_prose, in_text, place_of

SETTING = "configdoc_hand_written"
_NO_ENTRIES = ("std:doc", "std:term", "std:token")


def check_page(store: Store, document: nodes.document) -> None:
    """Check the defaults that the page states, and that each hand-written entry has an option."""
    if store.is_used_on_page and store.page.has_option_texts:
        _check_option_texts(store, document)
    _check_hand_written(store, document)


def _check_option_texts(store: Store, document: nodes.document) -> None:
    """Check the text of each `configdoc-option`."""
    for block in document.findall(EntryBlock):
        shown = store.page.shown[block["number"]]
        if not shown.is_undeclared:
            statements = list(in_text(written_nodes(block), place_of(block)))
            _check_statements(store, shown.entry.shown_name, [shown.entry], statements)


def _check_hand_written(store: Store, document: nodes.document) -> None:
    """Check the page's entries of each type in the setting."""
    # Some page has to depend on the targets, so that a new option is noticed even if none has an entry.
    is_root = store.env.docname == store.env.config.root_doc
    for type_name, targets in store.project.settings.hand_written.items():
        object_type = _with_domain(store, type_name)
        if object_type is None:
            if is_root:
                _report_unknown_type(store, type_name)
            continue
        found = page_entries(store.env, document, object_type)
        if found or is_root:
            _Checker(store, targets).check(found)


def _types_of(store: Store, domain: str) -> list[str]:
    return [f"{domain}:{name}" for name in sorted(store.env.get_domain(domain).object_types)]


def _with_domain(store: Store, written: str) -> str | None:
    """Return the type that a key of the setting names, as in `std:confval`."""
    for domain in ("std", "py", *(domain.name for domain in store.env.domains.values())):
        for known in _types_of(store, domain):
            if known in (written, f"{domain}:{written}"):
                return known
    return None


def _report_unknown_type(store: Store, written: str) -> None:
    standard = [name.removeprefix("std:") for name in _types_of(store, "std") if name not in _NO_ENTRIES]
    message = f"{SETTING} has the unknown object type {written!r}; the known ones are py:data, {', '.join(standard)}"
    store.page.problems.append(Problem(Code.SETTING, message, *line_of_setting(store, SETTING)))


def _read_listed(store: Store, targets: Iterable[str]) -> list[TargetInfo]:
    """Read targets of the setting, whose paths start at conf.py."""
    folder = store.build.conf_folder
    return read_targets(
        store, [anchored(target, folder, folder) for target in targets], line_of_setting(store, SETTING)
    )


class _Checker:
    """Checks the entries of one type on one page."""

    def __init__(self, store: Store, targets: Sequence[str]) -> None:
        self._store = store
        self._targets = targets
        readings = _read_listed(store, targets)
        self._declared = Declared(readings)
        codes = {problem.code for reading in readings for problem in reading.problems}
        self._knows_all = len(readings) == len(targets) and codes.isdisjoint((Code.INCOMPLETE, Code.EMPTY))

    def check(self, found: list[PageEntry]) -> None:
        options = {subject: self._options_of(subject) for page_entry in found for subject in page_entry.subjects}
        for page_entry in found:
            entries = [entry for subject in page_entry.subjects for entry in options[subject]]
            self._record(entries, page_entry)
            if all(_has_same_default(subject, options[subject]) for subject in page_entry.subjects):
                name = _name_of(page_entry.subjects[0], entries[0])
                _check_statements(self._store, name, entries, page_entry.statements())
        if self._knows_all:
            self._check_declarations(options)

    def _options_of(self, subject: DocumentedName) -> list[Entry]:
        if subject.object_type.startswith("py:"):
            return _python_options(self._store, self._declared, subject.name)
        if subject.object_type == LABEL:  # docutils has put it in lower case
            return self._declared.named(subject.name) or self._declared.named(subject.name.upper())
        if subject.object_type in (VARIABLE, FLAG):
            return self._declared.set_by(subject.name) or self._declared.named(subject.name)
        return self._declared.named(subject.name)

    def _record(self, entries: list[Entry], page_entry: PageEntry) -> None:
        recorded = self._store.page.hand_written
        is_described = has_prose(page_entry.blocks)
        for entry in entries:
            recorded[entry.full_name] = is_described or recorded.get(entry.full_name, False)

    def _check_declarations(self, options: dict[DocumentedName, list[Entry]]) -> None:
        # A Python object is any constant of the project, so only one that stands among options is meant as one.
        owners = self._declared.owners | {_owner(subject) for subject, entries in options.items() if entries}
        for subject, entries in options.items():
            is_other_constant = subject.object_type.startswith("py:") and _owner(subject) not in owners
            if entries or is_other_constant or subject.object_type == LABEL or self._declared.is_section(subject.name):
                continue
            hint = self._declared.suggestion(subject.name)
            message = f"{subject.name} has an entry, but is not declared in {' or '.join(self._targets)}{hint}"
            self._store.page.undeclared.append(Problem(Code.DECLARATION, message, *subject.where, subject.name))


def _python_options(store: Store, declared: Declared, name: str) -> list[Entry]:
    """Return the options that a Python object stands for. A page may list them under a package above their module."""
    package, _, last = name.rpartition(".")
    if found := declared.named(name):
        return found
    below = [entry for entry in declared.named(last) if entry.module.startswith(f"{package}.")]
    if not below:
        return []
    try:
        reading = peek_at(store, package)
    except ConfigDocError:
        return []
    has_its_own = any(entry.full_name == name for entry in reading.entries)
    return [] if has_its_own else below


def _has_same_default(subject: DocumentedName, entries: list[Entry]) -> bool:
    """Tell whether the name has its options' default. That of a variable or a flag may be converted."""
    for entry in entries:
        default = loose_value(entry.option.default or "")
        if subject.object_type == FLAG and isinstance(default, bool):
            return False  # `--no-color` is off while `color` is on
        is_by_variable = subject.object_type == VARIABLE and subject.name != entry.shown_name
        if is_by_variable and not are_alike(entry.default_texts.get(subject.name, NO_LITERAL), default):
            return False
    return bool(entries)


def _name_of(subject: DocumentedName, entry: Entry) -> str:
    """Return the option's name as the page has it, unless that is a label or has a module before it."""
    is_plain = subject.object_type != LABEL and not subject.object_type.startswith("py:")
    return subject.name if is_plain else entry.shown_name


def _owner(subject: DocumentedName) -> str:
    return subject.name.rpartition(".")[0]


def _check_statements(store: Store, name: str, entries: list[Entry], statements: list[Statement]) -> None:
    """Warn of each stated default that is stale. One that several options share must fit one of them."""
    for group in _groups(statements, entries):
        messages = [stale_default(entry, statement.spans) for entry in entries for statement in group]
        if all(messages):
            problem = Problem(Code.STALE, f"{name} {messages[0]}", *group[0].where, entries[0].full_name)
            store.page.problems.append(problem)


def _groups(statements: list[Statement], entries: list[Entry]) -> list[list[Statement]]:
    """Return the statements in groups, of which one member must be right: each field alone, and all lines together."""
    groups = [[statement] for statement in statements if statement.is_field]
    lines = [statement for statement in statements if not statement.is_field]
    has_keys = any((entry.option.default or "").startswith("{") for entry in entries)
    if len(lines) == 1 or (lines and not has_keys):
        groups.append(lines)
    return groups


class DefaultRole(SphinxRole):
    """Gives the default as inline code, or else a warning and the name as it was typed."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """Read the option's target, on which the page then depends."""
        store = Store.of(self.env)
        source, line = self.get_source_info()
        where = FileLine(str(source), line or self.lineno)
        try:
            text = _default_of(self._find(store, where))
        except ConfigDocError as error:
            report_failure(store, error, where)
            text = self.text
        return [nodes.literal(self.rawtext, text)], []

    def _find(self, store: Store, where: FileLine) -> Entry:
        """Return the option. One of `configdoc_hand_written` needs no module before its name."""
        name = self.text.strip()
        search = OptionSearch(store, name, self.env.ref_context.get("py:module"))
        if declared := search.declared(where):
            return declared[0]
        targets = [target for listed in store.project.settings.hand_written.values() for target in listed]
        found = Declared(_read_listed(store, dict.fromkeys(targets))).named(name)
        if len(found) != 1:
            raise search.failure()
        return found[0]


def _default_of(entry: Entry) -> str:
    option = entry.option
    if option.hidden or entry.from_hidden:
        raise refuse(Code.DEFAULT, f"the default of {option.name} is hidden")
    if option.required:
        raise refuse(Code.DEFAULT, f"{option.name} is required, so it has no default")
    if option.default is None:
        raise refuse(Code.DEFAULT, f"the default of {option.name} cannot be known from the source")
    return option.default
