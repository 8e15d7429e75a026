"""Links that never warn: one that leads nowhere is shown as code."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from docutils import nodes
from sphinx import addnodes
from sphinx.builders import Builder
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode

from ..object_types import PYTHON_DATA, ObjectType
from ..store.records import Destination
from ..store.store import Store


def to_option(full_name: str, label: str | None = None, *, as_written: bool = False) -> nodes.Element:
    """A link to an option's main entry. Unless `as_written`, a name that the entry has changed replaces the label."""
    reference = _reference(Store.name, "option", full_name, PYTHON_DATA.link_text(label or full_name))
    reference["as_written"] = as_written
    return reference


def resolve_option(
    store: Store, builder: Builder, fromdocname: str, reference: addnodes.pending_xref, content: nodes.Element
) -> nodes.reference | None:
    """Resolve a link made by `to_option`, now that the type and the name of the main entry are known."""
    links = store.records.links
    full_name = reference["reftarget"]
    if full_name not in links.options:
        # Autodoc may have an entry for it. If not, intersphinx is asked for what the reference now says.
        reference.attributes.update(refdomain=PYTHON_DATA.domain, reftype=PYTHON_DATA.role)
        python = store.env.get_domain(PYTHON_DATA.domain)
        return python.resolve_xref(store.env, fromdocname, builder, PYTHON_DATA.role, full_name, reference, content)
    name = links.names.get(full_name)
    if name is not None:
        label = content.astext() if reference["as_written"] else name
        content = links.types[full_name].link_text(label)
    return make_refnode(builder, fromdocname, *links.options[full_name], content, name or full_name)


def to_object(object_type: ObjectType, name: str) -> nodes.Element:
    """A link to an object that any directive may have described."""
    return _reference(object_type.domain, object_type.role, name, object_type.link_text(name))


def to_variable(name: str) -> nodes.Element:
    """A link to an environment variable."""
    content = nodes.literal(name, name, classes=["xref", "std", "std-envvar"])
    return _reference("std", "envvar", name, content)


def to_destination(destination: Destination, content: nodes.Element) -> nodes.Element:
    """A link to an anchor of a page."""
    reference = _reference(Store.name, "place", destination.anchor, content)
    reference["page"] = destination.docname
    return reference


def _reference(domain: str, role: str, target: str, content: nodes.Element) -> nodes.Element:
    return addnodes.pending_xref(
        "", content, refdomain=domain, reftype=role, reftarget=target, refexplicit=True, forgiving=True
    )


def soften(node: nodes.Element) -> None:
    """The writer of the page cannot mend a reference in someone's source, so it never warns."""
    for reference in node.findall(addnodes.pending_xref):
        reference["forgiving"] = True
        if reference["reftype"] == "myst":
            reference.attributes.update(reftype="any", refdomain="", reftarget=reference["reftarget"].lstrip("#"))


def without_link(reference: addnodes.pending_xref, content: nodes.Element) -> nodes.Node:
    """What stands for a reference that leads nowhere."""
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
