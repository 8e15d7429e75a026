"""Check what a page's writer has typed against the source, and give the role that saves typing a default."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from docutils import nodes
from docutils.utils import Reporter
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.locale import _ as sphinx_words
from sphinx.util.docutils import SphinxRole

from sphinx_configdoc.checks.findings import can_have_entry
from sphinx_configdoc.checks.stale import EntryChecker, check_defaults
from sphinx_configdoc.checks.statements import Statement, StatementPart, flow, in_entry, place_of
from sphinx_configdoc.content.catalogue import Declared
from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, refuse
from sphinx_configdoc.source.pages import FileLine, hand_written_targets, line_of_option

from .. import compat
from ..nodes import EntryBlock, find_blocks
from ..store import Store
from ..store.targets import OptionSearch, peek_at, read_targets, report_failure

_LABEL = "std:label"
_FLAG = "std:cmdoption"
_NO_ENTRIES = ("doc", "term", "token")


class DocumentedName(NamedTuple):
    """A name that a directive documents."""

    name: str
    where: FileLine


@dataclass
class PageEntry:
    """A stretch of a page, and the names that it is about."""

    subjects: list[DocumentedName]
    blocks: list[nodes.Node] = field(default_factory=list)
    signature: addnodes.desc_signature | None = None

    def statements(self) -> list[Statement]:
        """Return all the places at which it states a default."""
        found = [] if self.signature is None else _in_signature(self.signature)
        return found + in_entry(self.blocks, self.subjects[0].where, str(sphinx_words("Default")))


def _in_signature(signature: addnodes.desc_signature) -> list[Statement]:
    """Return the `:value:` of a Python object, unless autodoc has taken it from the running code."""
    directive = place_of(signature)
    if "docstring of " in directive.path:
        return []
    found = []
    for part in signature.findall(addnodes.desc_annotation):
        before, equals, value = part.astext().partition("=")
        if equals and not before.strip():
            where = line_of_option(directive, "value|annotation")
            found.append(Statement([StatementPart("code", value.strip())], where, is_field=True))
    return found


def check_page(store: Store, document: nodes.document) -> None:
    """Check the defaults that the page states, and that each hand-written entry has an option."""
    if store.is_used_on_page and store.page.has_option_texts:
        _check_option_texts(store, document)
    # Some page has to depend on the targets, so that a new option is noticed even if none has an entry.
    is_root = store.env.docname == store.env.config.root_doc
    for written, targets in store.project.settings.hand_written.items():
        object_type = with_domain(store, written)
        found = _page_entries(store.env, document, object_type) if object_type else []
        if object_type and (found or is_root):
            _check_entries(store, found, written, object_type, _read_listed(store, {written: targets}))
        elif is_root:
            known = sorted(store.env.get_domain("std").object_types.keys() - _NO_ENTRIES)
            unknown = f"configdoc_hand_written has the unknown object type {written!r}"
            message = f"{unknown}; the known ones are py:data, {', '.join(known)}"
            store.page.problems.append(store.setting_problem("hand_written", message))
    if store.is_used_on_page:
        store.page.problems += store.page.tally.problems


def _check_option_texts(store: Store, document: nodes.document) -> None:
    """Check the text of each `configdoc-option`."""
    for block in find_blocks(document, EntryBlock):
        shown = store.page.shown[block["number"]]
        if shown.undeclared_in is None:
            store.page.tally.matched.add(("", shown.where.path, shown.entry.full_name))
            statements = in_entry([part for part in block.parts if part.get("is_written")], place_of(block))
            check_defaults(store.page.tally, shown.entry.shown_name, [shown.entry], statements)


def with_domain(store: Store, written: str) -> str | None:
    """Return the type that a key of the setting names, as in `std:confval`."""
    for domain in ("std", "py", *(domain.name for domain in store.env.domains.values())):
        if (name := written.removeprefix(f"{domain}:")) in store.env.get_domain(domain).object_types:
            return f"{domain}:{name}"
    return None


def _read_listed(store: Store, listed: Mapping[str, Sequence[str]]) -> list[TargetInfo]:
    """Read targets of the setting, whose paths start at conf.py."""
    folder, where = store.build.conf_folder, store.line_of_setting("hand_written")
    return read_targets(store, hand_written_targets(listed, folder), where)


def _check_entries(store: Store, found: list[PageEntry], written: str, kind: str, readings: list[TargetInfo]) -> None:
    """Check a page's entries of one type, which the setting has `written`, and which is `kind` with its domain."""
    checker = EntryChecker(store.project, readings, store.page.tally)
    checker.knows_all &= all(problem.code not in (Code.TARGET, Code.SOURCE) for problem in store.page.problems)
    subjects = [subject for page_entry in found for subject in page_entry.subjects]
    options = {subject: _options_of(store, checker.declared, subject.name, kind) for subject in subjects}
    for page_entry in found:
        first = page_entry.subjects[0]
        entries = [entry for subject in page_entry.subjects for entry in options[subject]]
        checker.note_match(entries, first.where.path, page_entry.blocks, written)
        if all(options[subject] for subject in page_entry.subjects):
            # A label or a dotted name is not what readers call the option.
            name = entries[0].shown_name if kind == _LABEL or kind.startswith("py:") else first.name
            check_defaults(checker.tally, name, entries, page_entry.statements())
    # A Python object is any constant of the project, so only one that stands among options is meant as one.
    owners = checker.declared.owners | {subject.name.rpartition(".")[0] for subject in options if options[subject]}
    for subject, entries in options.items():
        is_other_constant = kind.startswith("py:") and subject.name.rpartition(".")[0] not in owners
        if not entries and not is_other_constant and kind != _LABEL:
            checker.note_undeclared(*subject)


def _options_of(store: Store, declared: Declared, name: str, kind: str) -> list[Entry]:
    """Return the options of that name, by preference those that can have an entry of the type."""
    entries = declared.named(name)
    if kind.startswith("py:"):
        entries = entries or _options_below(store, declared, name)
    elif kind == _LABEL:  # docutils has put it in lower case
        entries = entries or declared.named(name.upper())
    elif kind in ("std:envvar", _FLAG):
        entries = declared.set_by(name) or entries
    return [entry for entry in entries if can_have_entry(entry, kind)] or entries


def _options_below(store: Store, declared: Declared, name: str) -> list[Entry]:
    """Return the options that a Python object stands for. A page may list them under a package above their module."""
    package, _, last = name.rpartition(".")
    below = [entry for entry in declared.named(last) if entry.module.startswith(f"{package}.")]
    try:
        has_its_own = below and any(entry.full_name == name for entry in peek_at(store, package).entries)
    except ConfigDocError:
        return []
    return [] if has_its_own else below


def _page_entries(env: BuildEnvironment, document: nodes.document, kind: str) -> list[PageEntry]:
    """Return the page's entries of one type. Each name is in at least one of them."""
    found = list(_described(document, kind))
    markers = _markers(env, document, kind)
    for holder in dict.fromkeys(map(_flow_holder, markers)):
        found += _Flow(markers).read(holder)
    return found


def _described(document: nodes.document, kind: str) -> Iterator[PageEntry]:
    """Yield the entries of a directive that has a body."""
    directive = "std:option" if kind == _FLAG else kind
    for description in find_blocks(document, addnodes.desc):
        signatures = [child for child in description.children if isinstance(child, addnodes.desc_signature)]
        is_of_kind = f"{description.get('domain')}:{description.get('objtype')}" in (kind, directive)
        if is_of_kind and signatures and not isinstance(description.parent, EntryBlock):
            subjects = [DocumentedName(_name_in(signature), place_of(signature)) for signature in signatures]
            yield PageEntry(subjects, list(description.children[-1].children), signatures[0])


def _name_in(signature: addnodes.desc_signature) -> str:
    name: str = signature.get("fullname")
    if not name:
        shown = signature.next_node(addnodes.desc_name) or signature
        name = re.split(r"[\s=]", shown.astext().strip())[0]
    module = signature.get("module")
    return f"{module}.{name}" if module else name


def _markers(env: BuildEnvironment, document: nodes.document, kind: str) -> dict[nodes.Node, DocumentedName | None]:
    """Return the targets that directives without a body have left, each with its name if it is of the type.

    `add_crossref_type` makes such directives. Other pages mark each option's section with a label for `ref`.
    """
    targets = list(document.findall(nodes.target))
    by_anchor = {anchor: target for target in targets for anchor in target["ids"]}
    markers: dict[nodes.Node, DocumentedName | None] = {}
    for (its_type, name), (docname, anchor) in compat.STANDARD_OBJECTS.rows(env).items():
        if docname == env.docname and (target := by_anchor.get(anchor)):
            markers[target] = DocumentedName(name, place_of(target)) if kind == f"std:{its_type}" else None
    for target in targets:
        is_label = target["names"] and not target.children and "refuri" not in target and "refname" not in target
        if is_label and kind == _LABEL:
            markers[target] = DocumentedName(target["names"][0], place_of(target))
    return markers


def _flow_holder(target: nodes.Node) -> nodes.Element:
    holder = target.parent
    while isinstance(holder, nodes.section):
        holder = holder.parent
    return holder


class _Flow:
    """Shares out the text that follows markers. Several may be stacked above a row of sections."""

    def __init__(self, markers: Mapping[nodes.Node, DocumentedName | None]) -> None:
        self._markers = markers
        self._entries: list[PageEntry] = []
        #: The markers since the last title or block.
        self._stacked: list[DocumentedName] = []
        #: Those of the last stack that still wait for a title.
        self._waiting: list[DocumentedName] = []
        self._current = PageEntry([])

    def read(self, holder: nodes.Element) -> list[PageEntry]:
        for node in flow(holder):
            if node in self._markers:
                self._meet_marker(self._markers[node])
            elif isinstance(node, nodes.title):
                self._meet_title(node.astext())
            elif isinstance(node, nodes.system_message):
                if node["level"] >= Reporter.WARNING_LEVEL:  # a directive that could not be read may be a marker
                    self._meet_marker(None)
            elif not isinstance(node, nodes.Invisible):
                self._meet_block(node)
        return self._entries

    def _meet_marker(self, marker: DocumentedName | None) -> None:
        if self._current.blocks:
            self._begin([])
        if marker:
            self._stacked.append(marker)
            self._entries.append(PageEntry([marker]))

    def _meet_title(self, title: str) -> None:
        candidates = self._stacked or self._waiting
        words = re.findall(r"\w+(?:[.-]\w+)*", title)
        subjects = [marker for marker in candidates if marker.name in words]
        subjects = subjects or [marker for marker in self._stacked if _may_head(title, marker.name)]
        self._waiting = [marker for marker in candidates if marker not in subjects]
        self._begin(subjects)

    def _meet_block(self, block: nodes.Node) -> None:
        if self._stacked:
            self._begin(self._current.subjects + self._stacked)
        if isinstance(block, addnodes.desc | EntryBlock):
            self._begin([])
        self._current.blocks.append(block)

    def _begin(self, subjects: list[DocumentedName]) -> None:
        self._stacked = []
        self._current = PageEntry(subjects)
        if subjects:
            self._entries.append(self._current)


def _may_head(title: str, name: str) -> bool:
    """Tell whether a title may be the option's: it is in words, or is the option's name or the end of that."""
    words = title.split()
    is_name = len(words) == 1 and ("_" in title or title.isupper())
    return not is_name or name.lower().replace("-", "_").endswith(words[0].lower().replace("-", "_"))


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
        found = Declared(_read_listed(store, store.project.settings.hand_written)).named(name)
        if len(found) != 1:
            raise search.failure()
        return found[0]


def _default_of(entry: Entry) -> str:
    option = entry.option
    if entry.is_secret:
        raise refuse(Code.DEFAULT, f"the default of {option.name} is hidden")
    if option.required:
        raise refuse(Code.DEFAULT, f"{option.name} is required, so it has no default")
    if option.default is None:
        raise refuse(Code.DEFAULT, f"the default of {option.name} cannot be known from the source")
    return option.default
