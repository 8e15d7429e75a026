"""The directives that list what all pages show: the summary, the variables and the keywords."""

from __future__ import annotations

import re

from docutils import nodes

from ...model import SCOPES
from ..nodes import PendingList
from ..render.lists import KeywordsRequest, SummaryRequest, VariablesRequest
from .base import Directive, name_list, text
from .catalogue import Catalogue


def _phrase_list(argument: str | None) -> list[str]:
    phrases = (argument or "").split(",")
    return [" ".join(phrase.split()) for phrase in phrases if phrase.strip()]


class SummaryDirective(Directive):
    """`configdoc-summary`: a table with a row for each option."""

    optional_arguments = 1
    option_spec = {"members": name_list, "exclude-members": name_list, "only-scope": text}

    def run(self) -> list[nodes.Node]:
        """Choose the options, and leave a place for their table."""
        catalogue = Catalogue(self.readings())
        entries = []
        if catalogue.entries:
            entries = catalogue.select(self.options, self.complain)
        only_scope = self.choice(":only-scope:", self.options.get("only-scope"), SCOPES)
        self.store.page.has_list = True
        if not entries:
            return self.gaps()
        return [*self.gaps(), PendingList(request=SummaryRequest(entries, only_scope))]


class VariablesDirective(Directive):
    """`configdoc-envvars`: a table of the environment variables of some targets, or of all pages."""

    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        """Offer an anchor for each variable, and leave a place for the table."""
        page = self.store.page
        page.has_list = True
        if not self.arguments:
            return [PendingList(request=VariablesRequest(entries=None, anchors={}))]
        entries = [entry for reading in self.readings() for entry in reading.listed()]
        names = {variable.name for entry in entries for variable in entry.option.env}
        # The list is the link target of those variables that no entry explains.
        anchors = {name: _variable_anchor(name) for name in sorted(names - page.listed_variables.keys())}
        page.listed_variables |= anchors
        return [*self.gaps(), PendingList(request=VariablesRequest(entries, anchors))]


def _variable_anchor(name: str) -> str:
    return "envvars-" + re.sub(r"[^\w.]", "-", name, flags=re.ASCII)


class IndexDirective(Directive):
    """`configdoc-index`: each name of the configuration, and the sections that mention it."""

    option_spec = {"keywords": _phrase_list, "exclude-keywords": _phrase_list}

    def run(self) -> list[nodes.Node]:
        """Ask for the keywords to be sought, and leave a place for the index."""
        added = self.options.get("keywords", [])
        excluded = self.options.get("exclude-keywords", [])
        page = self.store.page
        page.has_list = True
        page.keywords = {*(page.keywords or ()), *added}
        earlier = self.env.new_serialno("configdoc-index")
        anchor_prefix = f"keywords-{earlier + 1}" if earlier else "keywords"
        return [PendingList(request=KeywordsRequest(added, excluded, anchor_prefix))]
