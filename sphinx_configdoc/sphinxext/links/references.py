"""Links that never warn: one that leads nowhere is shown as code."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ..object_types import PYTHON_DATA, ObjectType
from ..store import Store
from ..store.records import Destination


def to_option(full_name: str, label: str | None = None, *, as_written: bool = False) -> nodes.Element:
    """Return a link to an option's main entry. Unless `as_written`, it shows the name that this entry has."""
    reference = _reference(Store.name, "option", full_name, PYTHON_DATA.link_text(label or full_name))
    reference["as_written"] = as_written
    return reference


def to_object(object_type: ObjectType, name: str) -> nodes.Element:
    """Return a link to an object that any directive may have described."""
    return _reference(object_type.domain, object_type.role, name, object_type.link_text(name))


def to_variable(name: str) -> nodes.Element:
    """Return a link to an environment variable."""
    content = nodes.literal(name, name, classes=["xref", "std", "std-envvar"])
    return _reference("std", "envvar", name, content)


def to_destination(destination: Destination, content: nodes.Element) -> nodes.Element:
    """Return a link to an anchor of a page."""
    reference = _reference(Store.name, "place", destination.anchor, content)
    reference["page"] = destination.docname
    return reference


def _reference(domain: str, role: str, target: str, content: nodes.Element) -> nodes.Element:
    return addnodes.pending_xref(
        "", content, refdomain=domain, reftype=role, reftarget=target, refexplicit=True, forgiving=True
    )


def forgive_references(node: nodes.Element) -> None:
    """Keep the references inside a node from warning. The page's writer cannot mend someone's source."""
    for reference in node.findall(addnodes.pending_xref):
        reference["forgiving"] = True
        if reference["reftype"] == "myst":
            reference.attributes.update(reftype="any", refdomain="", reftarget=reference["reftarget"].lstrip("#"))


def without_link(reference: nodes.Element, content: nodes.Element) -> nodes.Node:
    """Return what stands for a reference that leads nowhere."""
    is_code = isinstance(content, nodes.literal) or isinstance(reference.parent, addnodes.desc_annotation)
    if is_code or reference.get("refexplicit"):
        return content
    return nodes.literal(content.astext(), content.astext())


@contextmanager
def in_module(env: BuildEnvironment, module: str | None, owner: str | None = None) -> Iterator[None]:
    """Let short references resolve within the module, and leave `currentmodule` as it was."""
    outer = dict(env.ref_context)
    env.ref_context.update({"py:module": module or None, "py:class": owner or None})
    try:
        yield
    finally:
        env.ref_context.clear()
        env.ref_context.update(outer)
