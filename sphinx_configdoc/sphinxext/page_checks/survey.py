"""Read pages for the command line, in a Sphinx of our own that loads none of the project's extensions.

Those may import the documented code or reach the network. Stand-ins take the place of the directives that they add.
"""

import re
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.domains import ObjType
from sphinx.domains.std import Target
from sphinx.util.docutils import SphinxDirective, docutils_namespace, patch_docutils

from sphinx_configdoc.checks.markup import AnyOptions
from sphinx_configdoc.checks.without_build import Pages
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.model.settings import PREFIX
from sphinx_configdoc.project import Project
from sphinx_configdoc.source.pages import page_suffixes, text_of

from .. import compat
from ..store import Store
from ..store.records import Records
from .requirements import unmatched_types

#: The settings of Sphinx that decide which files are pages and how they are read.
_KEPT = (
    *("exclude_patterns", "include_patterns", "source_encoding", "rst_prolog", "rst_epilog"),
    *("default_role", "primary_domain", "myst_enable_extensions", "myst_substitutions", "myst_fence_as_directive"),
)


def parse_pages(folder: Path, conf: Mapping[str, Any], project: Project, named: list[str]) -> Pages:
    """Return what the pages in the folder say. `named` are the targets that a search of their text has found."""
    project.usage.readers(project.names_to_scan(named))
    records = _survey(folder.absolute(), conf, project)
    pages = [page for _docname, page in records.pages_in_order()]
    tally = records.tally()
    tally.problems = unmatched_types(project.settings, tally, folder)
    # All other problems that a page records are the source's, and are found without it.
    tally.problems += [fault for page in pages for fault in page.problems if fault.code in (Code.STALE, Code.TARGET)]
    read = sorted({target for page in pages for target in page.targets})
    known = {name for page in pages for name in page.known}
    documented = [target for target in read if any(entry.full_name in known for entry in project.read(target).entries)]
    return Pages(targets=list(dict.fromkeys([*named, *documented])), targets_read=[*named, *read], tally=tally)


def _survey(folder: Path, conf: Mapping[str, Any], project: Project) -> Records:
    """Read the pages in the folder, and return what they record."""
    with TemporaryDirectory() as scratch, patch_docutils(folder), docutils_namespace():
        app = _sphinx(folder, conf, Path(scratch))
        store = Store.of(app.env)
        store.build.project = project
        type_names = [name.rpartition(":")[2] for name in project.settings.hand_written]
        if "label" in type_names:
            type_names += [".. _", ")="]
        telling = re.compile("|".join(map(re.escape, ["configdoc", "include::", "{include}", *type_names])))
        app.env.find_files(app.config, app.builder)
        texts = {docname: text_of(app.env.doc2path(docname)) for docname in sorted(app.env.found_docs)}
        named = re.findall(r"object-type:\s*([\w:-]+)", "\n".join(texts.values()))
        _add_stand_ins(app, [*project.settings.hand_written, project.settings.object_type, *named])
        for docname, text in texts.items():
            try:
                if telling.search(text):
                    app.builder.read_doc(docname)
            except Exception as error:  # whatever would stop a build
                raise refuse(Code.SOURCE, f"cannot read the page: {error}", app.env.doc2path(docname)) from None
        return store.records


def _sphinx(folder: Path, conf: Mapping[str, Any], out: Path) -> Sphinx:
    settings = {name: value for name, value in conf.items() if name in _KEPT or name.startswith(PREFIX)}
    suffixes = page_suffixes(conf)
    settings["extensions"] = ["sphinx_configdoc"]
    if find_spec("myst_parser") and "markdown" in suffixes.values():
        settings["extensions"].append("myst_parser")
    else:
        suffixes = {suffix: kind for suffix, kind in suffixes.items() if kind != "markdown"}
    settings["source_suffix"] = suffixes
    return Sphinx(folder, None, out / "pages", out / "doctrees", "dummy", settings, status=None, warning=None)


def _add_stand_ins(app: Sphinx, type_names: list[str]) -> None:
    app.add_directive("automodule", _AutoModule)
    standard = app.env.get_domain("std")
    known = {name for domain in app.env.domains.values() for name in domain.object_types}
    for name in {written.removeprefix("std:") for written in type_names}:
        if ":" not in name and name not in known:
            standard.add_object_type(name, ObjType(name, name))
            standard.directives[name] = _OwnType


class _StandIn(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[dict[str, Callable[[str], Any]]] = AnyOptions()


class _AutoModule(_StandIn):
    """Only sets the current module, as the real one does for what follows."""

    def run(self) -> list[nodes.Node]:
        self.env.ref_context["py:module"] = self.arguments[0]
        return []


class _OwnType(_StandIn, Target):
    """An entry of a type that the project registers: a description if it has a body, else a marker."""

    def run(self) -> list[nodes.Node]:
        kind = self.name.rpartition(":")[2]
        if self.content or self.options:
            return [self._description(kind)]
        anchor = f"{kind}-{self.env.new_serialno(kind)}"
        target = nodes.target(ids=[anchor])
        self.set_source_info(target)
        compat.STANDARD_OBJECTS.rows(self.env)[kind, self.arguments[0]] = self.env.docname, anchor
        return [target]

    def _description(self, kind: str) -> addnodes.desc:
        description = addnodes.desc(domain="std", objtype=kind)
        for name in self.arguments[0].splitlines():
            signature = addnodes.desc_signature(name, name)
            self.set_source_info(signature)
            description += signature
        content = addnodes.desc_content()
        description += content
        if default := self.options.get("default"):
            value = nodes.field_body("", *self.state.inline_text(default, self.lineno)[0])
            content += nodes.field_list("", nodes.field("", nodes.field_name("", "Default"), value))
        self.state.nested_parse(self.content, self.content_offset, content)
        return description
