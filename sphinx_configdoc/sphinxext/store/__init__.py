"""Keep the pages' records in the build environment, through purges and parallel reads, and tell which are outdated."""

from __future__ import annotations

import gc
import gettext
import weakref
from collections.abc import Iterable, Sequence, Set
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from docutils import nodes
from sphinx import locale
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.domains import Domain
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.util import logging
from sphinx.util.display import status_iterator
from sphinx.util.i18n import docname_to_domain
from sphinx.util.nodes import make_refnode

from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, did_you_mean
from sphinx_configdoc.model.settings import HIDE_VALUES, NAMES, PREFIX, Settings, objection
from sphinx_configdoc.settings.merge import check_hiding, merged_settings, place_of_setting
from sphinx_configdoc.source.locate import Location
from sphinx_configdoc.source.pages import FileLine, targets_in

from .. import compat
from ..words import _
from .records import PageRecord, Records

if TYPE_CHECKING:
    from sphinx.builders import Builder

    from sphinx_configdoc.project import Project

logger = logging.getLogger(__name__)
#: Python's 700 or 2,000 make a build with entries spend a sixth of its time on searching live nodes for garbage.
_OBJECTS_PER_COLLECTION = 100_000


def warn(problem: Problem) -> None:
    """Report a problem as a warning of Sphinx, which `suppress_warnings` knows by its code."""
    location = f"{problem.path}:{problem.line}" if problem.path else None
    logger.warning("%s", problem.message, type="configdoc", subtype=problem.code.value, location=location)


class Store(Domain):
    """A domain without roles or objects: Sphinx purges and merges its data."""

    name = "configdoc"
    label = "configdoc"
    initial_data = {"records": Records()}

    @classmethod
    def of(cls, env: BuildEnvironment) -> Store:
        """Return the store of a build environment."""
        return cast(Store, env.get_domain(cls.name))

    def begin_build(self, app: Sphinx) -> None:
        """Drop what held only for the last build."""
        self.build = BuildState(app, self.records.scanned)

    @property
    def records(self) -> Records:
        """Return the records, which outlast the build."""
        return cast(Records, self.data["records"])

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
            catalogs[docname] = catalog if found and compat.builder(self.env).name != "gettext" else None
        return catalogs[docname]

    @property
    def is_used(self) -> bool:
        """Tell whether any page has, or at the last build had, one of the directives."""
        return bool(self.records.pages or self.records.links.decisions)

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

    def line_of_setting(self, name: str) -> FileLine:
        """Return the line of conf.py or pyproject.toml that has a setting, or else conf.py's first."""
        return FileLine(*place_of_setting(self.build.conf_folder, PREFIX + name.removeprefix(PREFIX)))

    def setting_problem(self, name: str, message: str) -> Problem:
        """Return a problem that points at a setting."""
        return Problem(Code.SETTING, message, *self.line_of_setting(name))

    def clear_doc(self, docname: str) -> None:
        """Forget a page that is gone, or about to be read again."""
        self.records.pages.pop(docname, None)
        self.records.mentions.pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:  # type: ignore[override,unused-ignore]
        """Take over what a parallel reader has recorded."""
        ours, theirs = self.records, cast(Records, otherdata["records"])
        ours.pages |= {docname: page for docname, page in theirs.pages.items() if docname in docnames}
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
        main = self.records.links.options.get(target)
        if main is None:
            # Autodoc may have an entry for it. If not, intersphinx is asked for what the reference now says.
            node.attributes.update(refdomain="py", reftype="data")
            return env.get_domain("py").resolve_xref(env, fromdocname, builder, "data", target, node, contnode)
        if main.label is not None:
            contnode = main.object_type.link_text(contnode.astext() if node["as_written"] else main.label)
        return make_refnode(builder, fromdocname, *main.destination, contnode, main.label or target)

    def resolve_any_xref(self, *args: Any, **kwargs: Any) -> list[tuple[str, nodes.reference]]:
        """Offer nothing to the `any` role."""
        return []


class BuildState:
    """The project as this build sees it, and how far the build has to go."""

    def __init__(self, app: Sphinx, scanned: dict[str, Any]) -> None:
        self._config = app.config
        self._scanned = scanned
        self.conf_folder = Path(app.confdir)
        self.tags = app.tags
        #: The host's own, if it has been raised.
        self.gc_threshold: int | None = None
        #: The pages that this build reads.
        self.being_read: set[str] = set()
        #: Whether any page came, changed or went.
        self.has_changes = False
        self.scan_changed = False
        #: Making a parser costs five times as much as using it. One that is in use is not in the list.
        self.idle_parsers: list[compat.RstParser] = []
        #: The directives whose content is being parsed, from the outermost.
        self.open_directives: list[Any] = []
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
        """Return the documented project. Garbage is collected less often from here on, until the build ends."""
        if 0 < gc.get_threshold()[0] < _OBJECTS_PER_COLLECTION:
            self.gc_threshold = gc.get_threshold()[0]
            gc.set_threshold(_OBJECTS_PER_COLLECTION)
        from sphinx_configdoc.project import Project

        return Project(self.settings, self._scanned)


def begin_build(app: Sphinx, env: BuildEnvironment, added: Set[str], changed: Set[str], removed: Set[str]) -> list[str]:
    """Start afresh, and return the pages that must be read again although their own files are unchanged."""
    store = Store.of(app.env)  # old versions of Sphinx pass the builder as `env`
    store.begin_build(app)
    store.build.has_changes = bool(removed)
    _check_settings(app, store)
    # Sphinx does not watch pyproject.toml. Any page may hold an entry that the settings bear on.
    settings = repr(store.build.settings)
    stale = sorted(app.env.found_docs) if store.data.get("settings") != settings else []
    store.data["settings"] = settings
    _withdraw_link_targets(store)
    return stale or _with_changed_sources(app, store, store.records.pages.keys() - changed - removed)


def end_build(app: Sphinx, error: Exception | None) -> None:
    """Have the next collection put the threshold back. To do so now would start one, which the exit only repeats."""

    def garbage() -> object:
        return garbage  # only a collection frees a cycle

    if threshold := Store.of(app.env).build.gc_threshold:
        weakref.finalize(garbage, gc.set_threshold, threshold).atexit = False


def _withdraw_link_targets(store: Store) -> None:
    """Put Sphinx's tables back as they were before the last build chose its link targets."""
    for (table, key), row in store.records.displaced.items():
        if row is None:
            table.rows(store.env).pop(key, None)
        else:
            table.rows(store.env)[key] = row
    store.records.displaced = {}


def _with_changed_sources(app: Sphinx, store: Store, docnames: Set[str]) -> list[str]:
    if not docnames:
        return []
    pages = {docname: store.records.pages[docname] for docname in sorted(docnames)}
    asked = {name for page in pages.values() for name in page.readers}
    readers = store.project.usage.readers(asked, partial(_show_progress, app))
    return [
        docname
        for docname, page in pages.items()
        if not store.project.source_cache.holds(page.inputs)
        or any(readers.get(name) != answer for name, answer in page.readers.items())
    ]


def _check_settings(app: Sphinx, store: Store) -> None:
    for name in NAMES:
        if complaint := objection(name, app.config[PREFIX + name]):
            warn(store.setting_problem(name, f"{complaint}; it is ignored"))
    known = [PREFIX + name for name in NAMES]
    for name in compat.values_in_conf_file(app.config):
        if name.startswith(PREFIX) and name not in known and (hint := did_you_mean(name, known)):
            warn(store.setting_problem(name, f"there is no setting {name!r}{hint}"))


def _show_progress(app: Sphinx, files: Sequence[Location]) -> Iterable[Location]:
    Store.of(app.env).build.scan_changed = True
    summary = _("scanning for readers of options... ")
    return status_iterator(files, summary, "darkgreen", len(files), app.verbosity, lambda file: file.name)


def scan_readers(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Scan once for all pages, and before any parallel reader starts."""
    store = Store.of(env)
    store.build.being_read = set(docnames)
    store.build.has_changes |= bool(docnames)
    if docnames and store.build.settings.components and store.project.usage.is_active:
        paths = [Path(env.doc2path(docname)) for docname in docnames]
        names = store.project.names_to_scan(targets_in(paths, Path(env.srcdir)))
        store.project.usage.readers(names, partial(_show_progress, app))
