"""Keep the pages' records in the build environment, through purges and parallel reads."""

from __future__ import annotations

from collections.abc import Set
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.domains import Domain
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode

from .records import Page, Records
from .state import BuildState

if TYPE_CHECKING:
    from sphinx.builders import Builder

    from sphinx_configdoc.project import Project


class Store(Domain):
    """A domain without roles or objects: Sphinx purges and merges its data."""

    name = "configdoc"
    label = "configdoc"
    initial_data = {"records": Records()}

    @classmethod
    def of(cls, env: BuildEnvironment) -> Store:
        """The store of a build environment."""
        store = env.get_domain(cls.name)
        assert isinstance(store, Store)
        return store

    def __init__(self, env: BuildEnvironment) -> None:
        super().__init__(env)
        self.begin_build(Path(env.srcdir))

    def begin_build(self, conf_folder: Path) -> None:
        """Drop what held only for the last build."""
        self.build = BuildState(self.env.config, conf_folder, self.records.scanned)

    @property
    def records(self) -> Records:
        """What outlasts the build."""
        records: Records = self.data["records"]
        return records

    @property
    def project(self) -> Project:
        """The documented project."""
        return self.build.project

    @property
    def is_used(self) -> bool:
        """Whether any page has, or at the last build had, one of the directives."""
        return bool(self.records.pages or self.records.links)

    @property
    def is_used_on_page(self) -> bool:
        """Whether the page that is being read has a record."""
        return self.env.docname in self.records.pages

    @property
    def page(self) -> Page:
        """The record of the page that is being read, which is begun if there is none."""
        if not self.is_used_on_page:
            self.records.pages[self.env.docname] = Page()
        return self.records.pages[self.env.docname]

    def clear_doc(self, docname: str) -> None:
        """Forget a page that is gone, or about to be read again."""
        self.records.pages.pop(docname, None)
        self.records.mentions.pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:  # type: ignore[override,unused-ignore]
        """Take over what a parallel reader has recorded."""
        ours = self.records
        theirs: Records = otherdata["records"]
        for docname, page in theirs.pages.items():
            if docname in docnames:
                ours.pages[docname] = page
        for path, scanned in theirs.scanned.items():
            if path not in ours.scanned or ours.scanned[path].asked < scanned.asked:
                ours.scanned[path] = scanned

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference | None:
        """Resolve a link made by `to_destination` or `to_option`."""
        if typ == "place":
            return make_refnode(builder, fromdocname, node["page"], target, contnode)
        from ..render.links import resolve_option

        return resolve_option(self, builder, fromdocname, node, contnode)

    def resolve_any_xref(self, *args: Any, **kwargs: Any) -> list[tuple[str, nodes.reference]]:
        """Offer nothing to the `any` role."""
        return []
