"""What each page contributes, kept in the build environment through purges and parallel reads."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.domains import Domain
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from ..model import Entry, Inputs, Reading, TargetError
from ..problems import Code, ConfigDocError, Problem
from ..settings import NAMES, PREFIX, Settings, objection
from ..source.pages import text_of

if TYPE_CHECKING:
    from sphinx.builders import Builder

    from ..project import Project

logger = logging.getLogger(__name__)


def warn(problem: Problem) -> None:
    location = f"{problem.path}:{problem.line}" if problem.path else None
    logger.warning("%s", problem.message, type="configdoc", subtype=problem.code.value, location=location)


@dataclass
class Shown:
    """An entry on a page."""

    entry: Entry
    #: Made by a `configdoc-option` that stands alone, which yields to a full reference.
    alone: bool = False
    #: None if it is not a link target.
    anchor: str | None = None


@dataclass
class Page:
    inputs: Inputs = field(default_factory=Inputs)
    #: The dotted names that the page asked the reader scan about, and the answers.
    asked: set[str] = field(default_factory=set)
    readers: dict[str, frozenset[str]] = field(default_factory=dict)
    #: Every option of the page's targets, shown or not.
    known: dict[str, Entry] = field(default_factory=dict)
    shown: list[Shown] = field(default_factory=list)
    #: The anchors that the page offers for variables and modules.
    variables: dict[str, str] = field(default_factory=dict)
    listed_variables: dict[str, str] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    #: Problems in source files. Several pages may meet the same one, so they are reported after reading.
    problems: list[Problem] = field(default_factory=list)
    introduced: set[str] = field(default_factory=set)
    references: int = 0
    has_names_from_source: bool = False
    has_listing: bool = False
    #: Words that a `configdoc-index` on this page looks for; None if there is none.
    keywords: set[str] | None = None

    def note_options(self, reading: Reading) -> None:
        self.known.update((entry.full_name, entry) for entry in reading.listed())


class Store(Domain):
    """A domain without roles or objects: Sphinx purges and merges its data."""

    name = "configdoc"
    label = "configdoc"
    initial_data = {"pages": {}, "mentions": {}, "scanned": {}, "links": {}, "displaced": None}

    @classmethod
    def of(cls, env: BuildEnvironment) -> Store:
        store = env.get_domain(cls.name)
        assert isinstance(store, Store)
        return store

    def __init__(self, env: BuildEnvironment) -> None:
        super().__init__(env)
        self.conf_folder = Path(env.srcdir)
        #: The pages that this build reads, and whether any page came or went.
        self.being_read: set[str] = set()
        self.has_changes = False
        self.scan_changed = False
        self.idle_parsers: list[tuple[Any, Any]] = []

    @property
    def pages(self) -> dict[str, Page]:
        pages: dict[str, Page] = self.data["pages"]
        return pages

    @property
    def is_used(self) -> bool:
        """Whether any page has, or at the last build had, one of the directives."""
        return bool(self.pages or self.data["links"])

    @property
    def page(self) -> Page:
        """The record of the page that is being read."""
        if self.env.docname not in self.pages:
            self.pages[self.env.docname] = Page()
        return self.pages[self.env.docname]

    @cached_property
    def project(self) -> Project:
        from ..project import Project

        values = {name: self.env.config[PREFIX + name] for name in NAMES}
        usable = {name: value for name, value in values.items() if not objection(name, value)}
        return Project(Settings.from_values(usable, self.conf_folder), self.data["scanned"])

    def begin_build(self, conf_folder: Path) -> None:
        self.conf_folder = conf_folder
        self.__dict__.pop("project", None)

    def located(self, problem: Problem) -> Problem:
        """A problem with a setting, placed at that setting's line of conf.py."""
        conf = self.conf_folder / "conf.py"
        lines = text_of(conf).split("\n")
        setting = problem.subject or f"{PREFIX}components"
        line = next((number for number, text in enumerate(lines, 1) if text.startswith(setting)), 1)
        return Problem(problem.code, problem.message, str(conf), line)

    def read(
        self, target: str, where: tuple[str, int], module: str | None = None, namespace: str | None = None
    ) -> Reading:
        """Read a target for the current page, which from now on depends on it."""
        page = self.page
        try:
            reading = self.project.read(target, module, namespace)
        except TargetError as error:
            page.inputs |= error.inputs
            raise
        page.inputs |= reading.inputs
        if self.project.usage.is_active and not (names := reading.names_read_as) <= page.asked:
            page.asked |= names
            page.readers |= self.project.usage.readers(names)
        for problem in reading.problems:
            if problem.code == Code.SETTING:
                problem = self.located(problem)
            elif not problem.path or problem.code == Code.EMPTY:
                problem = Problem(problem.code, problem.message, *where)
            page.problems.append(problem)
        return reading

    def report(self, error: ConfigDocError, where: tuple[str, int]) -> None:
        """Warn at the faulty file if there is one, else at the directive."""
        problem = error.problem
        self.page.problems.append(problem if problem.path else Problem(problem.code, problem.message, *where))

    def clear_doc(self, docname: str) -> None:
        self.pages.pop(docname, None)
        self.data["mentions"].pop(docname, None)

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:  # type: ignore[override,unused-ignore]
        self.pages.update((name, page) for name, page in otherdata["pages"].items() if name in docnames)
        for path, scanned in otherdata["scanned"].items():
            if path not in self.data["scanned"] or self.data["scanned"][path].asked < scanned.asked:
                self.data["scanned"][path] = scanned

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference:
        """A link to a known place, made by `links.to_place`."""
        return make_refnode(builder, fromdocname, node["page"], target, contnode)

    def resolve_any_xref(self, *args: Any, **kwargs: Any) -> list[tuple[str, nodes.reference]]:
        return []
