"""What kind of Sphinx object an entry is: its name, domain, role, id, index line and registration."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.locale import _ as sphinx_words

from ..model.entry import Entry
from ..model.problems import Code, refuse
from . import compat
from .nodes import IndexLine

#: The domain, type and name of an object, whichever directive describes it.
ObjectKey = tuple[str, str, str]
#: The table, key and row that make an entry the target of links.
Registration = tuple[compat.DomainTable, Hashable, object]
#: A signature up to the end of the option's name, and the name by which the type's role links to it.
Signed = tuple[addnodes.desc_signature, str]


@dataclass(frozen=True, kw_only=True)
class ObjectType(ABC):
    """Makes an entry the object that the type's own directive would give. It is pickled with the pages' records."""

    domain: str
    #: The name of the type within its domain.
    name: str
    #: The role that links to an object of the type.
    role: str
    #: The text before each option's name. None leaves it to the type.
    prefix: str | None = None
    #: The type's own directive has no body, so a section named after the object describes it.
    marks_sections: bool = False

    @property
    def uses_full_names(self) -> bool:
        """Tell whether an entry is named as a member of its module."""
        return False

    def name_of(self, entry: Entry) -> str:
        """Return the name that a writer would give the type's own directive."""
        return (self.prefix or "") + entry.shown_name

    def label_of(self, entry: Entry) -> str:
        """Return the name by which readers know the entry."""
        return entry.shown_name if self.uses_full_names else self.name_of(entry)

    def key(self, name: str) -> ObjectKey:
        """Return the key of this type's object of that name."""
        return self.domain, self.name, name

    def new_description(self) -> addnodes.desc:
        """Return an empty description of an object of this type."""
        classes = [self.domain, self.name]
        return addnodes.desc(domain=self.domain, objtype=self.name, desctype=self.name, classes=classes)

    def link_text(self, label: str) -> nodes.literal:
        """Return the text of a link, styled as the role styles it."""
        return nodes.literal(label, label, classes=["xref", self.domain, f"{self.domain}-{self.role}"])

    @abstractmethod
    def new_signature(self, env: BuildEnvironment, entry: Entry, in_contents: bool) -> Signed:
        """Return the start of the entry's signature."""

    @abstractmethod
    def described_name(self, description: addnodes.desc) -> str | None:
        """Return the name of the object that another directive describes, if it could be of this type."""

    @abstractmethod
    def preferred_id(self, env: BuildEnvironment, name: str) -> str:
        """Return an object's id when nothing on the page is in its way."""

    @abstractmethod
    def index_lines(self, env: BuildEnvironment, entry: Entry, name: str, anchor: str) -> list[IndexLine]:
        """Return what the entry adds to the general index."""

    @abstractmethod
    def registration(self, name: str, docname: str, anchor: str) -> Registration:
        """Return the row that leads links and `objects.inv` to an object. It begins with the page and the anchor."""

    @abstractmethod
    def is_registered(self, env: BuildEnvironment, name: str) -> bool:
        """Tell whether any directive has registered an object of that name."""


class PythonData(ObjectType):
    """`py:data`: as `autodata` gives it, or with a prefix as the directive does outside any module."""

    @property
    def uses_full_names(self) -> bool:
        """Tell whether no prefix stands in place of the module."""
        return self.prefix is None

    def name_of(self, entry: Entry) -> str:
        """Return the dotted name, unless there is a prefix."""
        if self.uses_full_names:
            return entry.full_name.removeprefix(".")  # an undeclared option may have no module
        return super().name_of(entry)

    def new_signature(self, env: BuildEnvironment, entry: Entry, in_contents: bool) -> Signed:
        """Return the option's name, after the prefix or the name of its class or module."""
        name = self.name_of(entry)
        shown = entry.shown_name
        if self.uses_full_names and entry.module:
            path = [entry.module, *entry.qualname.split(".")]
            signature = addnodes.desc_signature(entry.qualname, "", module=entry.module, fullname=entry.qualname)
            signature["class"] = _owner_of(entry).rstrip(".")
            before = _usual_prefix(env, entry)
        else:
            path = name.split(".")
            signature = addnodes.desc_signature(name, "", module=None, fullname=name)
            signature["class"] = ""
            before = self.prefix or ""
        if in_contents:
            compat.list_in_contents(signature, path, self.label_of(entry))
        if before:
            signature += addnodes.desc_addname(before, before)
        signature += addnodes.desc_name(shown, shown)
        return signature, name

    def described_name(self, description: addnodes.desc) -> str | None:
        """Return the dotted name of any Python object, since autodoc calls an option of a class an attribute."""
        if description.get("domain") != self.domain:
            return None
        signature = cast(nodes.Element, description[0])
        parts = [signature.get("module"), signature.get("fullname")]
        return ".".join(part for part in parts if part)

    def preferred_id(self, env: BuildEnvironment, name: str) -> str:
        """Return the name itself, as far as an id can hold it."""
        return compat.preferred_id(env, "", name)

    def index_lines(self, env: BuildEnvironment, entry: Entry, name: str, anchor: str) -> list[IndexLine]:
        """Return the name, and the module that holds it."""
        if self.uses_full_names and entry.module:
            text = sphinx_words("%s (in module %s)") % (entry.option.key or entry.qualname, entry.module)
        else:
            text = sphinx_words("%s (built-in variable)") % name
        return [("single", text, anchor, "", None)]

    def registration(self, name: str, docname: str, anchor: str) -> Registration:
        """Return a row among the Python domain's objects."""
        return compat.PYTHON_OBJECTS, name, compat.python_object_row(docname, anchor, self.name)

    def is_registered(self, env: BuildEnvironment, name: str) -> bool:
        """Tell whether the Python domain knows the dotted name."""
        return name in compat.PYTHON_OBJECTS.rows(env)


def _owner_of(entry: Entry) -> str:
    return entry.qualname.removesuffix(entry.option.name)


def _usual_prefix(env: BuildEnvironment, entry: Entry) -> str:
    # A key or a registered name is no attribute of its class or module, so these in front of it would mislead.
    if entry.kind == "named" or entry.shown_name != entry.option.name:
        return ""
    if owner := _owner_of(entry):
        return owner
    return f"{entry.module}." if env.config.add_module_names else ""


class StandardType(ObjectType):
    """`confval`, or a type that a project adds with `add_object_type` or `add_crossref_type`."""

    def new_signature(self, env: BuildEnvironment, entry: Entry, in_contents: bool) -> Signed:
        """Return the name, as the project's own `parse_node` shows it if there is one."""
        written = self.name_of(entry)
        signature, name = self._parsed(env, written)
        signature["fullname"] = name
        if in_contents:
            compat.list_in_contents(signature, [name], name)
        return signature, name

    def _parsed(self, env: BuildEnvironment, written: str) -> Signed:
        if parse_node := self._directive(env).parse_node:
            signature = addnodes.desc_signature(written, "")
            with suppress(ValueError):  # Sphinx's sign for a signature that cannot be parsed
                return signature, parse_node(env, written, signature)
        return addnodes.desc_signature(written, "", addnodes.desc_name(written, written)), written

    def described_name(self, description: addnodes.desc) -> str | None:
        """Return the name in the first signature of a description of this very type."""
        if (description.get("domain"), description.get("objtype")) != (self.domain, self.name):
            return None
        return "".join(part.astext() for part in description[0].findall(addnodes.desc_name))

    def preferred_id(self, env: BuildEnvironment, name: str) -> str:
        """Return the name after that of the type."""
        return compat.preferred_id(env, self._directive(env).id_prefix, name)

    def index_lines(self, env: BuildEnvironment, entry: Entry, name: str, anchor: str) -> list[IndexLine]:
        """Return the type's template, filled in, if it has one."""
        template = self._directive(env).index_template
        if not template:
            return []
        kind, colon, text = template.partition(":")
        if not colon:
            kind, text = "single", template
        return [(kind.strip(), text.strip() % (name,), anchor, "", None)]

    def registration(self, name: str, docname: str, anchor: str) -> Registration:
        """Return a row among the standard domain's objects."""
        return compat.STANDARD_OBJECTS, (self.name, name), (docname, anchor)

    def is_registered(self, env: BuildEnvironment, name: str) -> bool:
        """Tell whether the standard domain knows an object of this type by the name."""
        return (self.name, name) in compat.STANDARD_OBJECTS.rows(env)

    def _directive(self, env: BuildEnvironment) -> compat.StandardDirective:
        directive = compat.standard_directive(env, self.name)
        assert directive
        return directive


PYTHON_DATA = PythonData(domain="py", name="data", role="data")


def object_type_named(env: BuildEnvironment, written: str) -> ObjectType:
    """Return the type that a writer names, with or without its domain."""
    known = _known_types(env)
    for object_type in reversed(known.values()):  # a project's own `data` comes before Python's
        if written in (object_type.name, f"{object_type.domain}:{object_type.name}"):
            return object_type
    raise refuse(Code.DIRECTIVE, f"there is no object type {written!r}; the known ones are {', '.join(known)}")


def _known_types(env: BuildEnvironment) -> dict[str, ObjectType]:
    known: dict[str, ObjectType] = {"py:data": PYTHON_DATA}
    for name, declared in sorted(env.get_domain("std").object_types.items()):
        directive = compat.standard_directive(env, name)
        if directive and declared.roles:
            known[name] = StandardType(
                domain="std", name=name, role=declared.roles[0], marks_sections=directive.marks_sections
            )
    return known
