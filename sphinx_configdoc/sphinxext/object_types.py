"""What kind of Sphinx object an entry is: its name, domain, role, id, index line and registration."""

from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple, cast

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.locale import _ as sphinx_words

from ..model.entry import Entry
from ..model.problems import Code, refuse
from . import compat

#: The domain, type and name of an object, whichever directive describes it.
ObjectKey = tuple[str, str, str]
#: A signature up to the end of the option's name, and the name by which the type's role links to it.
Signed = tuple[addnodes.desc_signature, str]


class ObjectType(NamedTuple):
    """Makes an entry the object that the type's own directive would give. It is pickled with the pages' records.

    It is `py:data`, or else of the standard domain: `confval`, or from `add_object_type` or `add_crossref_type`.
    """

    domain: str
    name: str
    role: str
    #: What stands before an object's name in its id.
    id_prefix: str = ""
    index_template: str = ""
    #: The type's own directive has no body, so a section named after the object describes it.
    marks_sections: bool = False
    #: The text before each option's name. Without one, `py:data` is as `autodata` gives it.
    prefix: str | None = None

    @property
    def uses_full_names(self) -> bool:
        """Tell whether an entry is named as a member of its module."""
        return self.domain == "py" and self.prefix is None

    def name_of(self, entry: Entry) -> str:
        """Return the name that a writer would give the type's own directive."""
        if self.uses_full_names:
            return entry.full_name.removeprefix(".")  # an undeclared option may have no module
        return self.label_of(entry)

    def label_of(self, entry: Entry) -> str:
        """Return the name by which readers know the entry."""
        return (self.prefix or "") + entry.shown_name

    def key(self, name: str) -> ObjectKey:
        """Return the key of this type's object of that name."""
        return self.domain, self.name, name

    def link_text(self, label: str) -> nodes.literal:
        """Return the text of a link, styled as the role styles it."""
        return nodes.literal(label, label, classes=["xref", self.domain, f"{self.domain}-{self.role}"])

    def new_signature(self, env: BuildEnvironment, entry: Entry, in_contents: bool) -> Signed:
        """Return the start of the entry's signature."""
        if self.domain == "py":
            signature, name = self._python_signature(env, entry)
            label = self.label_of(entry)
            path = [*filter(None, [signature["module"]]), *signature["fullname"].split(".")]
        else:
            signature, name = self._standard_signature(env, self.name_of(entry))
            path, label = [name], name
            signature["fullname"] = name
        if in_contents:
            compat.list_in_contents(signature, path, label)
        return signature, name

    def _python_signature(self, env: BuildEnvironment, entry: Entry) -> Signed:
        """Return the option's name, after the prefix or the name of its class or module."""
        name = self.name_of(entry)
        module, fullname, owner, before = None, name, "", self.prefix
        if self.uses_full_names and entry.module:
            module, fullname, owner = entry.module, entry.qualname, entry.qualname.removesuffix(entry.option.name)
            # A key or a registered name is no attribute of its class or module, so these before it would mislead.
            if entry.kind != "named" and entry.shown_name == entry.option.name:
                before = owner or (f"{module}." if env.config.add_module_names else "")
        signature = addnodes.desc_signature(fullname, "", module=module, fullname=fullname)
        signature["class"] = owner.rstrip(".")
        if before:
            signature += addnodes.desc_addname(before, before)
        signature += addnodes.desc_name(entry.shown_name, entry.shown_name)
        return signature, name

    def _standard_signature(self, env: BuildEnvironment, written: str) -> Signed:
        """Return the name, as the project's own `parse_node` shows it if there is one."""
        if parse_node := compat.signature_parser(env, self.name):
            signature = addnodes.desc_signature(written, "")
            with suppress(ValueError):  # Sphinx's sign for a signature that cannot be parsed
                return signature, parse_node(env, written, signature)
        return addnodes.desc_signature(written, "", addnodes.desc_name(written, written)), written

    def described_name(self, description: addnodes.desc) -> str | None:
        """Return the name of the object that another directive describes, if it could be of this type."""
        signature = cast(nodes.Element, description[0])
        if description.get("domain") == self.domain == "py":  # of any type: autodoc calls a field an attribute
            return ".".join(filter(None, [signature.get("module"), signature.get("fullname")]))
        if (description.get("domain"), description.get("objtype")) == (self.domain, self.name):
            return "".join(part.astext() for part in signature.findall(addnodes.desc_name))
        return None

    def index_text(self, entry: Entry, name: str) -> tuple[str, str]:
        """Return the kind and the text of the entry's line in the general index. The text is empty if it has none."""
        if self.uses_full_names and entry.module:
            return "single", sphinx_words("%s (in module %s)") % (entry.option.key or entry.qualname, entry.module)
        if self.domain == "py":
            return "single", sphinx_words("%s (built-in variable)") % name
        template = self.index_template if ":" in self.index_template else f"single:{self.index_template}"
        kind, text = template.split(":", 1)
        return kind.strip(), text and text.strip() % (name,)

    def slot(self, name: str) -> tuple[compat.DomainTable, Hashable]:
        """Return the table and the key by which links and `objects.inv` find an object."""
        return (compat.PYTHON_OBJECTS, name) if self.domain == "py" else (compat.STANDARD_OBJECTS, (self.name, name))

    def is_registered(self, env: BuildEnvironment, name: str) -> bool:
        """Tell whether any directive has registered an object of that name."""
        table, key = self.slot(name)
        return key in table.rows(env)


PYTHON_DATA = ObjectType("py", "data", "data")
#: For links to variables. The type of an `envvar` entry comes from `object_type_named`.
VARIABLE = ObjectType("std", "envvar", "envvar")


def object_type_named(env: BuildEnvironment, written: str) -> ObjectType:
    """Return the type that a writer names, with or without its domain."""
    known = {"py:data": PYTHON_DATA}
    for name, declared in sorted(env.get_domain("std").object_types.items()):
        if declared.roles and (facts := compat.standard_directive(env, name)):
            known[name] = ObjectType("std", name, declared.roles[0], *facts)
    for object_type in reversed(known.values()):  # a project's own `data` comes before Python's
        if written in (object_type.name, f"{object_type.domain}:{object_type.name}"):
            return object_type
    raise refuse(Code.DIRECTIVE, f"there is no object type {written!r}; the known ones are {', '.join(known)}")
