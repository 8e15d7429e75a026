"""The directives that list: the summary, the variables, the keywords and the changes."""

from __future__ import annotations

import re
from pathlib import Path

from docutils import nodes

from ..model import SCOPES, Entry, Inputs
from ..problems import Code, ConfigDocError
from ..reports import changes
from ..reports.dump import read_dump
from ..source.files import stamp
from .base import Directive, name_list, notice, text
from .keywords import keyword_index
from .layout import Catalogue
from .nodes import Listing
from .phrasing import phrase_nodes, to_option
from .store import Store
from .tables import summary_table, variable_table
from .words import _


def _phrase_list(argument: str | None) -> list[str]:
    return [" ".join(phrase.split()) for phrase in (argument or "").split(",") if phrase.strip()]


class SummaryDirective(Directive):
    optional_arguments = 1
    option_spec = {"members": name_list, "exclude-members": name_list, "only-scope": text}

    def run(self) -> list[nodes.Node]:
        catalogue = Catalogue([entry for reading in self.readings() for entry in reading.entries])
        entries = catalogue.select(self.options, self.complain) if catalogue.entries else []
        only = self.choice(":only-scope:", self.options.get("only-scope"), SCOPES)
        self.store.page.has_listing = True
        return [*self.gaps(), Listing(kind="summary", entries=_Payload(entries), only=only)] if entries else self.gaps()


class VariablesDirective(Directive):
    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        page = self.store.page
        page.has_listing = True
        if not self.arguments:
            return [Listing(kind="variables", entries=None, anchors={})]
        entries = [entry for reading in self.readings() for entry in reading.listed()]
        # The list is the link target of those variables that no entry explains.
        names = {variable.name for entry in entries for variable in entry.option.env} - page.listed_variables.keys()
        anchors = {name: "envvars-" + re.sub(r"[^\w.]", "-", name, flags=re.ASCII) for name in sorted(names)}
        page.listed_variables |= anchors
        return [*self.gaps(), Listing(kind="variables", entries=_Payload(entries), anchors=anchors)]


class IndexDirective(Directive):
    option_spec = {"keywords": _phrase_list, "exclude-keywords": _phrase_list}

    def run(self) -> list[nodes.Node]:
        page, added = self.store.page, self.options.get("keywords", [])
        page.has_listing, page.keywords = True, {*(page.keywords or ()), *added}
        number = self.env.new_serialno("configdoc-index")
        prefix = f"keywords-{number + 1}" if number else "keywords"
        return [Listing(kind="keywords", added=added, excluded=self.options.get("exclude-keywords", []), prefix=prefix)]


class ChangesDirective(Directive):
    optional_arguments = 1
    option_spec = {"since": text}

    def run(self) -> list[nodes.Node]:
        readings = self.readings()
        if not self.options.get("since") or len(readings) > 1:
            self.complain(Code.DIRECTIVE, "configdoc-changes takes one target, and the path of its dump in :since:")
            return []
        path = Path(self.env.relfn2path(self.options["since"])[1])
        self.store.page.inputs |= Inputs(files={str(path): stamp(path)})
        try:
            old = read_dump(path)
        except ConfigDocError as error:
            self.complain_of_option("since", Code.DUMP, f"{self.options['since']}: {error.problem.message}")
            return [notice(_("The changes could not be listed."))]
        if not readings:
            return self.gaps()
        reading = readings[0]
        private = {entry.option.name for entry in reading.entries if entry.private}
        found = changes.compare(old, reading.config(any(option.name in private for option in old.options)), _)
        prefix = reading.target.replace(":", ".")
        result: list[nodes.Node] = []
        for title, members in changes.sections(found, _):
            items = nodes.bullet_list(bullet="-", support_smartquotes=False)
            for change in members:
                is_gone = change.kind == "removed"
                name = nodes.literal("", change.name) if is_gone else to_option(f"{prefix}.{change.name}", change.name)
                what = phrase_nodes(change.what, prefix)
                items += nodes.list_item("", nodes.paragraph("", "", name, nodes.Text(": "), *what, translatable=False))
            result += [nodes.rubric(title, title), items]
        return result or [nodes.paragraph("", _("No configuration changes."), translatable=False)]


class _Payload:
    """Entries in a node's attributes, which docutils neither copies nor prints."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    def __repr__(self) -> str:
        return f"{len(self.entries)} entries"


def expand(store: Store, listing: Listing) -> list[nodes.Node]:
    if listing["kind"] == "keywords":
        index = keyword_index(store, listing["added"], listing["excluded"], listing["prefix"])
        return (
            [nodes.container("", *index, classes=["configdoc-index"])]
            if index
            else [notice(_("There are no keywords."))]
        )
    # As the main entries show them, so that a scope which a page declares holds here too.
    offers = [shown for _name, page in sorted(store.pages.items()) for shown in page.shown]
    shown = {offer.entry.full_name: offer.entry for offer in sorted(offers, key=lambda offer: offer.alone)[::-1]}
    if listing["kind"] == "variables":
        entries = listing["entries"].entries if listing["entries"] else [*shown.values()][::-1]
        return [variable_table(entries, listing["anchors"]) or notice(_("There are no environment variables."))]
    entries = [shown.get(entry.full_name, entry) for entry in listing["entries"].entries]
    entries = [entry for entry in entries if listing["only"] in (None, entry.option.scope)]
    usage = store.project.usage
    return [
        summary_table(entries, list(usage.components) * usage.is_active)
        if entries
        else notice(_("There are no options to show."))
    ]
