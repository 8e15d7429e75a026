"""The attributes of a class as options. A library whose classes have rules of their own extends the reader."""

from __future__ import annotations

import ast
from dataclasses import replace
from functools import cached_property

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Call,
    Class,
    External,
    Function,
    Instance,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    variables_in,
)
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import Candidate, not_computed
from ..context import Context
from .assignments import candidate_for
from .bindings import Binding, Bindings
from .constructors import set_on_instances
from .docstrings import documented_fields
from .groups import Group, classes_in, group_candidates, group_in, has_option_objects
from .nested import Nesting, defined_candidates

#: Each option's defining class and binding.
Members = dict[str, tuple[Class, Binding]]
_NEUTRAL_BASES = ("builtins.object", "typing.Generic", "abc.ABC")


class ClassReader:
    """Reads a plain class, whose attributes follow the method resolution order."""

    #: Its fields are set through its constructor, so an instance without arguments only stands for the class.
    is_model = False
    #: A library says what its options are, so its properties and the parameters of its constructor are none.
    is_managed = False

    def __init__(self, context: Context, cls: Class) -> None:
        self.context = context
        self.cls = cls

    def constructor_fields(self) -> list[str] | None:
        """The parameters of an `__init__` that a library generates; None if there is no such."""
        return None

    def initialise(self, instance: Instance, call: Call) -> bool:
        """Set an instance up as a generated `__init__` would, or return False if there is none."""
        return False

    def is_namespace(self) -> bool:
        """Whether the class, where it stands inside a target, is a group of options."""
        cls = self.cls
        if cls.is_enum:
            return False
        if self.is_managed or has_option_objects(self.context, cls):
            return True
        others = [base for base in cls.external_bases if base not in _NEUTRAL_BASES]
        if any(map(self.context.machine.modules.sources.is_standard, others)):
            return False
        # A class that sets up instances, or extends one that cannot be read, keeps state in its attributes.
        is_open = not all(map(_is_transparent, cls.lineage))
        return not any(is_open or name.startswith("__") for name in _method_names(cls))

    def members(self) -> Members:
        """The attributes that are options, in order."""
        members: Members = {}
        for ancestor in reversed(self.cls.readable_lineage):
            found = own_bindings(ancestor)
            for name, binding in found.items():
                if binding.sites and not _is_second_name(ancestor, name):
                    override(members, name, ancestor, binding)
            for name, value in ancestor.scope.names.items():
                if name not in found and isinstance(value, Function):
                    members.pop(name, None)
        return members

    def value_of(self, owner: Class, name: str) -> Value:
        """The value that the member starts from."""
        return owner.find(name)

    def refine(self, owner: Class, name: str, candidate: Candidate, nesting: Nesting) -> list[Candidate]:
        """The options that a member stands for: itself, none, or several."""
        declaration = candidate.declaration
        if declaration and not declaration.returns_value and not declaration.factory.among_plain:
            candidate.kind = "field"
        return [candidate]

    def candidates(self, nesting: Nesting) -> list[Candidate]:
        """The options of the class, as it stands at `nesting`."""
        cls = self.cls
        if len(nesting.enclosing) > limits.CLASS_NESTING:
            message = f"classes nest deeper than the limit of {limits.CLASS_NESTING}"
            self.context.incomplete(cls.frame, cls.node, message)
            return []
        _warn_of_unread_bases(self.context, cls)
        nesting = replace(nesting, enclosing=(*nesting.enclosing, cls))
        documented = documented_fields(cls)
        members = self.members()
        groups = self._groups(members)
        grouped = classes_in(groups.values())
        candidates: list[Candidate] = []
        for name, (owner, binding) in members.items():
            value = self.value_of(owner, name)
            if binding.definition:
                if name != "Meta":
                    candidates += defined_candidates(self.context, value, name, binding.chosen.span, nesting, grouped)
            elif candidate := self._candidate(name, binding, value):
                candidate.name = nesting.prefix + name
                candidate.documented = documented.get(name)
                candidate.group = nesting.prefix.rstrip(".") or None
                candidates += self._expanded(owner, name, candidate, groups.get(name), nesting)
        return candidates

    def _groups(self, members: Members) -> dict[str, Group | None]:
        if self.is_managed:
            return {}
        return {
            name: group_in(self.context, binding, self.value_of(owner, name))
            for name, (owner, binding) in members.items()
        }

    def _expanded(
        self, owner: Class, name: str, candidate: Candidate, group: Group | None, nesting: Nesting
    ) -> list[Candidate]:
        if candidate.declaration:
            candidate.declaration.owner = self.cls
        refined = self.refine(owner, name, candidate, nesting)
        return group_candidates(self.context, group, candidate, nesting) if group else refined

    @cached_property
    def _instance_state(self) -> set[str]:
        """The names whose bare annotation only types what each instance sets; none if they stand among settings."""
        cls = self.cls
        stored = set(set_on_instances(cls))
        annotated = {field for ancestor in cls.readable_lineage for field, _ in ancestor.annotated_fields()}
        bare = {field for field in annotated if cls.find(field) is UNBOUND and not field.startswith("_")}
        return stored if len(bare & stored) >= len(bare - stored) else set()

    def _candidate(self, name: str, binding: Binding, value: Value) -> Candidate | None:
        if value is not UNBOUND:
            return candidate_for(self.context, name, binding, _behind_property(self.cls, value))
        if not self.is_model and name in self._instance_state:
            return None
        if not self.is_managed and _may_fill_in(self.cls, name):
            value = Unknown()
        last_only = replace(binding, sites=binding.sites[-1:], around=binding.other_spans)
        candidate = candidate_for(self.context, name, last_only, value)
        if candidate and value is not UNBOUND:
            candidate.amendments += (not_computed,)
        return candidate


def _behind_property(cls: Class, value: Value) -> Value:
    """What a property that a helper has made gives, if it reads a variable."""
    is_property = isinstance(value, OpaqueCall) and value.maker == "builtins.property"
    if not is_property or not value.args or not isinstance(value.args[0], Function):
        return value
    machine = cls.frame.machine
    with machine.trial():
        result = machine.attempt(call_value, cls.frame, value.args[0], Instance(cls))
    return result if variables_in(result) else value


def _is_second_name(cls: Class, name: str) -> bool:
    """`keys = __iter__` names a method again."""
    value = cls.scope.names.get(name)
    return isinstance(value, Function) and value.node in cls.node.body and not name.isupper()


def _may_fill_in(cls: Class, name: str) -> bool:
    """Whether code may give a value to an attribute that is only annotated, so that users need not."""
    for ancestor in cls.readable_lineage:
        if "__getattr__" in ancestor.scope.names or "metaclass" in ancestor.keywords:
            return True
        for node in ast.walk(ancestor.node):
            is_stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr == name
            if is_stored or last_part(dotted(node)) in ("setattr", "__dict__"):
                return True
    return False


def own_bindings(cls: Class) -> dict[str, Binding]:
    """The names that the body of the class itself binds."""
    return Bindings(cls.frame, cls.node.lineno).read(cls.node.body)


def override(members: Members, name: str, owner: Class, binding: Binding) -> None:
    """Add a member. One that was inherited keeps its place, and lends its comments and annotation."""
    if name in members:
        binding = members[name][1].extended(binding)
    members[name] = owner, binding


def _is_transparent(ancestor: Value) -> bool:
    return isinstance(ancestor, Class) or getattr(ancestor, "name", "") in _NEUTRAL_BASES


def _method_names(cls: Class) -> list[str]:
    scopes = [ancestor.scope.names for ancestor in cls.readable_lineage]
    return [name for scope in scopes for name, value in scope.items() if isinstance(value, Function)]


def _warn_of_unread_bases(context: Context, cls: Class) -> None:
    for ancestor in cls.readable_lineage:
        for base, node in zip(ancestor.bases, ancestor.node.bases, strict=True):
            name = base.name if isinstance(base, External) else ""
            if isinstance(base, Class) or (name and context.is_understood(name)):
                continue
            reason = _why_unreadable(context, name)
            message = f"the base class {name or ast.unparse(node)} cannot be read{reason}, so its options are missing"
            context.incomplete(ancestor.frame, node, message)


def _why_unreadable(context: Context, name: str) -> str:
    for module, error in context.machine.modules.unreadable.items():
        if name.startswith(module):
            return f" ({error})"
    return ""
