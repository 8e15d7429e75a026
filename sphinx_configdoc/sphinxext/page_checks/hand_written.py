"""Check what a page's writer has typed against the source, and give the role that saves typing a default."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docutils import nodes
from sphinx.util.docutils import SphinxRole

from sphinx_configdoc.checks.entries import EntryChecker, check_defaults
from sphinx_configdoc.checks.exemptions import can_have_entry
from sphinx_configdoc.checks.statements import in_entry, place_of
from sphinx_configdoc.content.catalogue import Declared
from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, refuse
from sphinx_configdoc.source.pages import anchored

from ..nodes import EntryBlock
from ..render.entries import written_nodes
from ..store import Store
from ..store.reporting import FileLine, line_of_setting
from ..store.targets import OptionSearch, peek_at, read_targets, report_failure
from .page_entries import FLAG, LABEL, VARIABLE, DocumentedName, PageEntry, page_entries

SETTING = "configdoc_hand_written"
_NO_ENTRIES = ("std:doc", "std:term", "std:token")


def check_page(store: Store, document: nodes.document) -> None:
    """Check the defaults that the page states, and that each hand-written entry has an option."""
    if store.is_used_on_page and store.page.has_option_texts:
        _check_option_texts(store, document)
    _check_hand_written(store, document)
    if store.is_used_on_page:
        store.page.problems += store.page.tally.problems


def _check_option_texts(store: Store, document: nodes.document) -> None:
    """Check the text of each `configdoc-option`."""
    for block in document.findall(EntryBlock):
        shown = store.page.shown[block["number"]]
        if not shown.is_undeclared:
            where = place_of(block)
            store.page.tally.matched.add(("", where.path, shown.entry.full_name))
            check_defaults(
                store.page.tally, shown.entry.shown_name, [shown.entry], in_entry(written_nodes(block), where)
            )


def _check_hand_written(store: Store, document: nodes.document) -> None:
    """Check the page's entries of each type in the setting."""
    # Some page has to depend on the targets, so that a new option is noticed even if none has an entry.
    is_root = store.env.docname == store.env.config.root_doc
    for type_name, targets in store.project.settings.hand_written.items():
        object_type = with_domain(store, type_name)
        if object_type is None:
            if is_root:
                _report_unknown_type(store, type_name)
            continue
        found = page_entries(store.env, document, object_type)
        if found or is_root:
            _Checker(store, type_name, targets).check(found)


def _types_of(store: Store, domain: str) -> list[str]:
    return [f"{domain}:{name}" for name in sorted(store.env.get_domain(domain).object_types)]


def with_domain(store: Store, written: str) -> str | None:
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

    def __init__(self, store: Store, type_name: str, targets: Sequence[str]) -> None:
        self._store = store
        self._type_name = type_name
        self._checker = EntryChecker(store.project, _read_listed(store, targets), store.page.tally)
        self._declared = self._checker.declared
        if any(problem.code in (Code.TARGET, Code.SOURCE) for problem in store.page.problems):
            self._checker.knows_all = False

    def check(self, found: list[PageEntry]) -> None:
        options = {subject: self._fitting(subject) for page_entry in found for subject in page_entry.subjects}
        for page_entry in found:
            first = page_entry.subjects[0]
            entries = [entry for subject in page_entry.subjects for entry in options[subject]]
            self._checker.note_match(entries, first.where.path, page_entry.blocks, self._type_name)
            if all(options[subject] for subject in page_entry.subjects):
                check_defaults(self._checker.tally, _name_of(first, entries[0]), entries, page_entry.statements())
        self._check_declarations(options)

    def _fitting(self, subject: DocumentedName) -> list[Entry]:
        """Return the options of that name, by preference those that can have an entry of its type."""
        entries = self._options_of(subject)
        return [entry for entry in entries if can_have_entry(entry, subject.object_type)] or entries

    def _options_of(self, subject: DocumentedName) -> list[Entry]:
        if subject.object_type.startswith("py:"):
            return _python_options(self._store, self._declared, subject.name)
        if subject.object_type == LABEL:  # docutils has put it in lower case
            return self._declared.named(subject.name) or self._declared.named(subject.name.upper())
        if subject.object_type in (VARIABLE, FLAG):
            return self._declared.set_by(subject.name) or self._declared.named(subject.name)
        return self._declared.named(subject.name)

    def _check_declarations(self, options: dict[DocumentedName, list[Entry]]) -> None:
        # A Python object is any constant of the project, so only one that stands among options is meant as one.
        owners = self._declared.owners | {_owner(subject) for subject, entries in options.items() if entries}
        for subject, entries in options.items():
            is_other_constant = subject.object_type.startswith("py:") and _owner(subject) not in owners
            if not entries and not is_other_constant and subject.object_type != LABEL:
                self._checker.note_undeclared(subject.name, subject.where)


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


def _name_of(subject: DocumentedName, entry: Entry) -> str:
    """Return the option's name as the page has it, unless that is a label or has a module before it."""
    is_plain = subject.object_type != LABEL and not subject.object_type.startswith("py:")
    return subject.name if is_plain else entry.shown_name


def _owner(subject: DocumentedName) -> str:
    return subject.name.rpartition(".")[0]


class DefaultRole(SphinxRole):
    """Gives the default as inline code, or else a warning and the name as it was typed."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """Read the option's target, on which the page then depends."""
        store = Store.of(self.env)
        store.page.tally.has_roles = True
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
