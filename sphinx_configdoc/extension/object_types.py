"""What kind of Sphinx object an entry is: its domain, role, id, index line and registration."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.locale import _ as sphinx_words

from ..model import Entry
from . import compat
from .nodes import IndexLine


class Registration(NamedTuple):
    """The row of a domain's table that makes an entry the target of links."""

    table: compat.DomainTable
    key: Hashable
    row: object


@dataclass(frozen=True)
class ObjectType(ABC):
    """Makes an entry the object that the type's own directive would give. It is pickled with the pages' records."""

    domain: str
    #: The name of the type within its domain.
    name: str
    #: The role that links to an object of the type.
    role: str

    def new_description(self) -> addnodes.desc:
        """An empty description of an object of this type."""
        classes = [self.domain, self.name]
        return addnodes.desc(domain=self.domain, objtype=self.name, desctype=self.name, classes=classes)

    def link_text(self, label: str) -> nodes.literal:
        """The text of a link, styled as the role styles it."""
        return nodes.literal(label, label, classes=["xref", self.domain, f"{self.domain}-{self.role}"])

    @abstractmethod
    def new_signature(self, env: BuildEnvironment, entry: Entry, in_contents: bool) -> addnodes.desc_signature:
        """The signature up to the end of the option's name."""

    @abstractmethod
    def described_name(self, description: addnodes.desc) -> str | None:
        """The name of what another directive's description is about, if that is in this type's domain."""

    @abstractmethod
    def preferred_id(self, env: BuildEnvironment, entry: Entry) -> str:
        """The entry's id when nothing on the page is in its way."""

    @abstractmethod
    def index_line(self, entry: Entry, anchor: str) -> IndexLine:
        """The entry's line in the general index."""

    @abstractmethod
    def registration(self, entry: Entry, docname: str, anchor: str) -> Registration:
        """The row that leads links and `objects.inv` to the entry. It begins with the page and the anchor."""

    @abstractmethod
    def is_documented(self, env: BuildEnvironment, entry: Entry) -> bool:
        """Whether any directive has registered an object by the entry's name."""


class PythonData(ObjectType):
    """`py:data`, as `autodata` gives it."""

    def new_signature(self, env: BuildEnvironment, entry: Entry, in_contents: bool) -> addnodes.desc_signature:
        """The option's name, after that of its class or module."""
        name = entry.option.name
        owner = entry.qualname.removesuffix(name)
        signature = addnodes.desc_signature(entry.qualname, "", module=entry.module, fullname=entry.qualname)
        signature["class"] = owner.rstrip(".")
        if in_contents:
            compat.list_in_contents(signature, [entry.module, *entry.qualname.split(".")], name)
        prefix = owner
        if not owner and env.config.add_module_names:
            prefix = f"{entry.module}."
        # A registered name is no attribute of its module, so the module in front of it would mislead.
        if prefix and entry.kind != "named":
            signature += addnodes.desc_addname(prefix, prefix)
        signature += addnodes.desc_name(name, name)
        return signature

    def described_name(self, description: addnodes.desc) -> str | None:
        """The dotted name of any Python object, since autodoc calls an option of a class an attribute."""
        if description.get("domain") != self.domain:
            return None
        signature = description.children[0]
        assert isinstance(signature, nodes.Element)
        return f"{signature.get('module')}.{signature.get('fullname')}"

    def preferred_id(self, env: BuildEnvironment, entry: Entry) -> str:
        """The dotted name."""
        return compat.preferred_id(env, "", entry.full_name)

    def index_line(self, entry: Entry, anchor: str) -> IndexLine:
        """The name, and the module that holds it."""
        text = sphinx_words("%s (in module %s)") % (entry.qualname, entry.module)
        return ("single", text, anchor, "", None)

    def registration(self, entry: Entry, docname: str, anchor: str) -> Registration:
        """A row among the Python domain's objects."""
        row = compat.python_object_row(docname, anchor, self.name)
        return Registration(compat.PYTHON_OBJECTS, entry.full_name, row)

    def is_documented(self, env: BuildEnvironment, entry: Entry) -> bool:
        """Whether the Python domain knows the dotted name."""
        return entry.full_name in compat.PYTHON_OBJECTS.rows(env)


PYTHON_DATA = PythonData(domain="py", name="data", role="data")
