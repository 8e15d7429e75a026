"""Keep the pages' records in the build environment, through purges and parallel reads."""

from __future__ import annotations

import gettext
from collections.abc import Set
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx import locale
from sphinx.addnodes import pending_xref
from sphinx.config import Config
from sphinx.domains import Domain
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.util.i18n import docname_to_domain
from sphinx.util.nodes import make_refnode

from sphinx_configdoc.model.problems import ConfigDocError
from sphinx_configdoc.model.settings import HIDE_VALUES, NAMES, PREFIX, Settings, objection
from sphinx_configdoc.settings.merge import check_hiding, merged_settings

from .. import compat
from .records import PageRecord, Records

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
        """Return the store of a build environment."""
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
        """Return the records, which outlast the build."""
        records: Records = self.data["records"]
        return records

    @property
    def project(self) -> Project:
        """Return the documented project."""
        return self.build.project

    @property
    def catalog(self) -> gettext.NullTranslations | None:
        """Return the translations of the page that is being read. There are none while its messages are extracted."""
        config, docname, catalogs = self.env.config, self.env.docname, self.build.catalogs
        if docname not in catalogs:
            domain = docname_to_domain(docname, config.gettext_compact)
            folders = [Path(self.env.srcdir, folder) for folder in config.locale_dirs]
            catalog, found = locale.init(folders, config.language, domain)
            catalogs[docname] = catalog if found and compat.builder_name(self.env) != "gettext" else None
        return catalogs[docname]

    def translated(self, message: str) -> str:
        """Return a text of the page in the project's language."""
        return self.catalog.gettext(message) if self.catalog and message else message

    @property
    def is_used(self) -> bool:
        """Tell whether any page has, or at the last build had, one of the directives."""
        return bool(self.records.pages or self.records.links)

    @property
    def is_used_on_page(self) -> bool:
        """Tell whether the page that is being read has a record."""
        return self.env.docname in self.records.pages

    @property
    def page(self) -> PageRecord:
        """Return the record of the page that is being read, which is begun if there is none."""
        if not self.is_used_on_page:
            self.records.pages[self.env.docname] = PageRecord()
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
        links = self.records.links
        if target not in links.options:
            # Autodoc may have an entry for it. If not, intersphinx is asked for what the reference now says.
            node.attributes.update(refdomain="py", reftype="data")
            return env.get_domain("py").resolve_xref(env, fromdocname, builder, "data", target, node, contnode)
        name = links.names.get(target)
        if name is not None:
            contnode = links.types[target].link_text(contnode.astext() if node["as_written"] else name)
        return make_refnode(builder, fromdocname, *links.options[target], contnode, name or target)

    def resolve_any_xref(self, *args: Any, **kwargs: Any) -> list[tuple[str, nodes.reference]]:
        """Offer nothing to the `any` role."""
        return []


class BuildState:
    """The project as this build sees it, and how far the build has to go."""

    def __init__(self, config: Config, conf_folder: Path, scanned: dict[str, Any]) -> None:
        self._config = config
        self._scanned = scanned
        self.conf_folder = conf_folder
        #: The pages that this build reads.
        self.being_read: set[str] = set()
        #: Whether any page came, changed or went.
        self.has_changes = False
        self.scan_changed = False
        #: Making a parser costs five times as much as using it. One that is in use is not in the list.
        self.idle_parsers: list[compat.RstParser] = []
        #: The translations of each page that was read, if it has any.
        self.catalogs: dict[str, gettext.NullTranslations | None] = {}

    @cached_property
    def settings(self) -> Settings:
        """Merge the valid settings. A fault that may have cost a list of values to hide stops the build."""
        written = compat.values_in_conf_file(self._config)
        given = self._given(written)
        usable = {name: value for name, value in given.items() if not objection(name, value)}
        try:
            check_hiding(written, self.conf_folder / "conf.py")
            check_hiding(dict.fromkeys(self._config.overrides, ()), None)
            check_hiding({HIDE_VALUES: self._config[HIDE_VALUES]}, None)
            # `-D` replaces conf.py's list in the config, and is to add to it.
            return merged_settings(self.conf_folder, {"hide_values": written.get(HIDE_VALUES, ())}, usable)
        except ConfigDocError as error:
            raise ConfigError(f"{error}. Nothing is built, so that no value is published by mistake") from None

    def _given(self, written: dict[str, Any]) -> dict[str, Any]:
        """Return what conf.py, `-D` or another extension has set. pyproject.toml may give the rest."""
        named = {*written, *self._config.overrides}
        values = {name: self._config[PREFIX + name] for name in NAMES}
        usual = vars(Settings())
        return {name: value for name, value in values.items() if PREFIX + name in named or value != usual[name]}

    @cached_property
    def project(self) -> Project:
        """Return the documented project."""
        from sphinx_configdoc.project import Project

        return Project(self.settings, self._scanned)
