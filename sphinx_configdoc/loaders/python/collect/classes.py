"""Collect the attributes of a class, and open the groups that a class or a module holds."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Call,
    Class,
    External,
    Frame,
    Function,
    Instance,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    leaves,
    literal,
    operand,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.model.hints import to_paste
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import NOT_COMPUTED, Candidate, Origin, Trait
from ..context import Context
from ..declarations import defaults, facts
from ..declarations.arguments import Arguments
from ..declarations.declaration import Declaration
from ..declarations.inferred import OwnFactory, declaration_for
from .bindings import Binding, Bindings, Site
from .class_queries import (
    documented_fields,
    is_overridden_on_instances,
    may_fill_in,
    methods_of,
    set_on_instances,
)
from .groups import members_of
from .names import candidate_for

#: Each option's defining class and binding.
Members = dict[str, tuple[Class, Binding]]
_ENDS_IN_OPTIONS = re.compile(r"(?!_)\w*(Config|Configuration|Settings|Options)")
_HOLDS_MANY = re.compile("(?i)list|dict|sequence|mapping|items|array")


class ClassReader:
    """Reads a plain class. A library whose classes have rules of their own extends it."""

    #: Its fields are set through its constructor, so an instance without arguments only stands for the class.
    is_model = False
    #: A library says what its options are, so its properties and the parameters of its constructor are none.
    is_managed = False

    def __init__(self, context: Context, cls: Class) -> None:
        self.context = context
        self.cls = cls

    def constructor_fields(self) -> list[str] | None:
        """Return the parameters of an `__init__` that a library generates, or None if there is no such."""
        return None

    def initialise(self, instance: Instance, call: Call) -> bool:
        """Set an instance up as a generated `__init__` would, or return False if there is none."""
        return False

    def is_namespace(self) -> bool:
        """Return whether the class, where it stands inside a target, is a group of options."""
        cls = self.cls
        if cls.is_enum or "typing.Protocol" in cls.external_bases:
            return False
        if self.is_managed or has_option_objects(self.context, cls):
            return True
        if any(map(self.context.machine.modules.sources.is_standard, cls.active_bases)):
            return False
        # A class that sets up instances, or extends one that cannot be read, keeps state in its attributes.
        return not any(not cls.is_fully_read or name.startswith("__") for name in methods_of(cls))

    def members(self) -> Members:
        """Return the attributes that may be options, in order."""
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
        """Return the value that the member starts from."""
        return owner.find(name)

    def refine(self, owner: Class, name: str, candidate: Candidate) -> list[Candidate]:
        """Return the candidates that a member stands for: itself, or several."""
        if candidate.is_declared:
            return [replace(candidate, kind="field", origin=Origin.FIELD)]
        return [candidate]

    def candidates(self) -> list[Candidate]:
        """Return the candidates of the class."""
        cls = self.cls
        _warn_of_unread_bases(self.context, cls)
        members = self.members()
        held = {name: (binding, self.value_of(owner, name)) for name, (owner, binding) in members.items()}
        body = Body(self.context, held, has_groups=not self.is_managed)
        documented = documented_fields(cls)
        candidates: list[Candidate] = []
        for name, (binding, value) in held.items():
            if binding.definition:
                candidates += body.of_class(name) if name != "Meta" else []
                continue
            candidate = replace(self._candidate(name, binding, value), documented=documented.get(name))
            if candidate.declaration:
                candidate.declaration.owner = cls
            if candidate.trait is Trait.MACHINERY:
                self.context.set_aside.append(candidate)
            else:
                candidates += body.of_group(candidate) or self.refine(members[name][0], name, candidate)
        return candidates

    def _candidate(self, name: str, binding: Binding, value: Value) -> Candidate:
        if value is not UNBOUND and is_overridden_on_instances(self.cls, name):
            return candidate_for(self.context, name, binding, Unknown((value,)))
        if value is not UNBOUND:
            return candidate_for(self.context, name, binding, _behind_property(self.cls, value))
        last_only = replace(binding, sites=binding.sites[-1:], around=list(binding.other_spans))
        if self.is_managed or not may_fill_in(self.cls, name):
            return candidate_for(self.context, name, last_only, UNBOUND)
        candidate = replace(candidate_for(self.context, name, last_only, Unknown()), facts=NOT_COMPUTED)
        if name.islower() and name in set_on_instances(self.cls):
            return replace(candidate, origin=Origin.INSTANCE_ATTRIBUTE, trait=Trait.AUXILIARY, is_state=True)
        return candidate


class Body:
    """The names of a module or a class, of which some define a class and some hold a group of options."""

    def __init__(self, context: Context, held: Mapping[str, tuple[Binding, Value]], has_groups: bool) -> None:
        self._context = context
        self._held = held
        names = [name for name in held if has_groups and (context.enclosing or name[0] != "_")]
        self._groups = {name: group for name in names if (group := self._group_in(*held[name]))}
        #: These are not listed again under their own names.
        self._grouped = {ancestor for cls, _ in self._groups.values() for ancestor in cls.readable_lineage}

    def of_class(self, name: str) -> list[Candidate]:
        """Return the candidates of a class that is defined here. Where branches define several, no default is sure."""
        binding, value = self._held[name]
        classes = [case for case in leaves(self._context.machine.resolved(value)) if isinstance(case, Class)]
        by_name: dict[str, Candidate] = {}
        for cls in classes:
            for candidate in self._of_definition(cls, name, binding.chosen.span) if cls not in self._grouped else ():
                by_name.setdefault(candidate.name, candidate)
        if len(classes) > 1:
            return [replace(candidate, value=Unknown(), settled_elsewhere=True) for candidate in by_name.values()]
        return list(by_name.values())

    def of_group(self, holder: Candidate) -> list[Candidate]:
        """Return the candidates of the group that a name holds: `cache = CacheKnobs()`, `fans = ListOf(Fan)`."""
        cls, repeats = self._groups.get(holder.name, (None, False))
        if cls is None or cls in self._context.enclosing:
            return []
        binding, value = self._held[holder.name]
        if _is_for_metaclass(binding.chosen, cls):
            message = f"a metaclass decides the names of the options of {cls.node.name} here, so they are missing"
            self._context.incomplete(holder.frame, holder.span.first, f"{message}; document it as a target of its own")
            return [replace(holder, trait=Trait.NOT_SETTABLE)]
        stated = holder.declaration.facts if holder.declaration else {}
        if not repeats and facts.DEFAULT in stated and stated[facts.DEFAULT].value is not None:
            return []  # that default decides what its fields hold
        candidates = self._members(holder, cls, "[]" * repeats)
        instance = self._context.machine.resolved(value)
        if isinstance(instance, Instance) and instance.of is cls:
            return [as_set_on(instance, item, item.name.partition(".")[2]) for item in candidates]
        is_option = repeats or facts.DEFAULT in stated or facts.DESCRIPTION in stated or _was_stopped(binding.chosen)
        return [holder, *candidates] if is_option else candidates

    def _of_definition(self, cls: Class, name: str, span: SourceSpan) -> list[Candidate]:
        if option := _as_one_option(self._context, cls, span):
            return [option]
        context, path = self._context, self._context.prefix + name
        holder = Candidate(name, span, cls.frame, cls)
        if context.reader_of(cls).is_namespace():
            return self._members(holder, cls)
        if any(f"{hint}.".startswith(f"{path}.") for hint in context.hints.include):
            members = self._members(holder, cls)
            context.set_aside += [replace(item, trait=Trait.MACHINERY) for item in members]
            return []
        context.set_aside.append(replace(holder, trait=Trait.MACHINERY))
        if not context.enclosing and self._seems_lost(cls) and not context.is_hinted("exclude", path):
            hint = to_paste(context.target.name, "include", [path])
            message = f"{path} is taken for a helper class, so its attributes are not listed"
            context.incomplete(cls.frame, cls.node, f"{message}; name it as a target, exclude it, or {hint}")
        return []

    def _seems_lost(self, cls: Class) -> bool:
        """Return whether a class is named for options and sets some, though nothing here extends or instantiates it."""
        others = [getattr(value, "of", value) for _, value in self._held.values() if value is not cls]
        if any(isinstance(other, Class) and cls in other.lineage for other in others):
            return False
        public = [value for name, value in cls.scope.names.items() if name[0] != "_" and value is not None]
        return any(map(literal, public)) and not cls.is_enum and bool(_ENDS_IN_OPTIONS.fullmatch(cls.node.name))

    def _members(self, holder: Candidate, cls: Class, brackets: str = "") -> list[Candidate]:
        return members_of(self._context, holder, self._context.reader_of(cls).candidates, cls, brackets)

    def _group_in(self, binding: Binding, value: Value) -> tuple[Class, bool] | None:
        """Return the class whose options stand under a name, and whether the name holds a list or a dict of those."""
        context, site = self._context, binding.chosen
        if not isinstance(site.value, ast.Call):
            return None
        value = context.machine.resolved(value)
        is_declared = context.registry.declaration_of(value) is not None
        if isinstance(value, Instance) and not is_declared and self._is_class_of_options(value.of, site.frame):
            return value.of, False
        made = _class_at(site.frame, site.value.func) if _was_stopped(site) and not site.value.args else None
        if made and self._is_class_of_options(made, site.frame):
            message = f"this statement is too costly to follow, so the options of {made.node.name} are missing"
            context.incomplete(site.frame, site.value, f"{message}; document that class as a target of its own")
        named = _classes_named(site.frame, site.value, repeats=False) if site.frame.is_class else ()
        return next(((cls, repeats) for cls, repeats in named if has_option_objects(context, cls)), None)

    def _is_class_of_options(self, cls: Class, frame: Frame) -> bool:
        """Return whether an instance is a group. One of a plain class from another module is one option's value."""
        reader = self._context.reader_of(cls)
        if reader.is_managed or (cls.frame.module is not frame.module and not has_option_objects(self._context, cls)):
            return False
        return reader.is_namespace() and any(not name.startswith("_") for name in reader.members())


def _was_stopped(site: Site) -> bool:
    return any(getattr(statement, "value", None) is site.value for statement in site.frame.module.stopped)


def _is_for_metaclass(site: Site, group: Class) -> bool:
    """Return whether a group is wrapped in an object that cannot hold a value, and that a metaclass may replace."""
    owner, callee = site.frame.owner, getattr(site.value, "func", None)
    wrapper = _class_at(site.frame, callee) if callee and owner and isinstance(owner.metaclass, Class) else None
    if wrapper is None or wrapper is group or wrapper.method("__get__") or not wrapper.is_fully_read:
        return False
    constructors = filter(None, (ancestor.method("__init__") for ancestor in wrapper.readable_lineage))
    taken = {parameter.arg for constructor in constructors for parameter in parameters_of(constructor)}
    return taken.isdisjoint(facts.DEFAULT.parameters)


def _classes_named(frame: Frame, node: ast.expr, repeats: bool) -> Iterator[tuple[Class, bool]]:
    """Yield the class in `Section(Fan)`, `Section[Fan]()` and `ListOf(Section(Fan))`; none in `Either(Text, Fan)`."""
    if isinstance(node, ast.Call):
        callee = node.func.value if isinstance(node.func, ast.Subscript) else node.func
        holds_many = bool(_HOLDS_MANY.search(last_part(dotted(callee))))
        parts = [node.func.slice, *node.args] if isinstance(node.func, ast.Subscript) else node.args
        kinds = [part for part in parts if parts[1:] and _class_at(frame, getattr(part, "func", part))]
        for part in parts if holds_many or len(kinds) < 2 else ():
            yield from _classes_named(frame, part, repeats or holds_many)
    elif cls := _class_at(frame, node):
        yield cls, repeats


def _class_at(frame: Frame, node: ast.expr) -> Class | None:
    value = frame.machine.attempt(operand, frame, node) if dotted(node) else None
    return value if isinstance(value, Class) else None


def has_option_objects(context: Context, cls: Class) -> bool:
    """Return whether the class holds option objects that take their names from it."""
    if context.reader_of(cls).is_managed:
        return False
    for value in [value for ancestor in cls.readable_lineage for value in ancestor.scope.names.values()]:
        declaration = declaration_for(context, value)
        if declaration and declaration.inferred and not declaration.returns_value:
            if declaration.name in (None, defaults.first_capitals(declaration)):
                return True
    return False


def as_set_on(instance: Instance, candidate: Candidate, name: str) -> Candidate:
    """Return the candidate with what the instance itself was given, which wins over what its class says."""
    declaration = candidate.declaration
    option_object = declaration.instance if declaration else None
    if option_object and option_object.of.find("__set__") is not UNBOUND:
        candidate = replace(candidate, assignable=True)
    own = instance.scope.names.get(name, UNBOUND)
    if own is UNBOUND or _reads_the_same(candidate.frame, own, candidate.value):
        return candidate
    if option_object and isinstance(own, Unknown):
        return candidate
    declaration = declaration and replace(declaration, returns_value=True)
    return replace(candidate, value=own, expression=None, settled_elsewhere=True, declaration=declaration)


def _reads_the_same(frame: Frame, one: Value, other: Value) -> bool:
    if one is other:
        return True
    machine = frame.machine
    first, second = [machine.attempt(machine.freeze, value) for value in (one, other)]
    if isinstance(first, Instance) and isinstance(second, Instance):
        return first.of is second.of
    texts = {literal(machine.settle(first)), literal(machine.settle(second))}
    return len(texts) == 1 and variables_in(first) == variables_in(second)


def _as_one_option(context: Context, cls: Class, span: SourceSpan) -> Candidate | None:
    """Return the one option of `class Workers(Setting): name = "workers"; default = 1; desc = "..."`."""
    carried = {facts.BY_PARAMETER.get(name) for name in cls.scope.names}
    if not cls.bases or not {facts.NAME, facts.DESCRIPTION} <= carried:
        return None
    if context.reader_of(cls).is_model or all(cls.find(name) is UNBOUND for name in facts.DEFAULT.parameters):
        return None
    arguments = Arguments()
    for ancestor in reversed(cls.readable_lineage):
        for name, binding in own_bindings(ancestor).items():
            if binding.sites and cls.find(name) is not UNBOUND:
                arguments.add(name, Argument(cls.find(name), binding.chosen.value, ancestor.frame))
    declaration = Declaration(Call(cls.frame, None, cls, []), OwnFactory(), arguments, inferred=True)
    if not declaration.name:
        return None
    return context.counted(Candidate(declaration.name, span, cls.frame, declaration=declaration, kind="named"))


def _behind_property(cls: Class, value: Value) -> Value:
    """Return what a property that a helper has made gives, if it reads a variable. Else return the value itself."""
    is_property = isinstance(value, OpaqueCall) and value.maker == "builtins.property"
    if not is_property or not value.args or not isinstance(value.args[0], Function):
        return value
    result = cls.frame.machine.undone(call_value, cls.frame, value.args[0], Instance(cls))
    return result if variables_in(result) else value


def _is_second_name(cls: Class, name: str) -> bool:
    """Return whether the name only repeats a method, as in `keys = __iter__`."""
    value = cls.scope.names.get(name)
    return isinstance(value, Function) and value.node in cls.node.body and not name.isupper()


def own_bindings(cls: Class) -> dict[str, Binding]:
    """Return the names that the body of the class itself binds."""
    return Bindings(cls.frame, cls.node.lineno).read(cls.node.body)


def override(members: Members, name: str, owner: Class, binding: Binding) -> None:
    """Add a member. One that was inherited keeps its place, and lends its comments and annotation."""
    if name in members:
        binding = members[name][1].extended(binding)
    members[name] = owner, binding


def _warn_of_unread_bases(context: Context, cls: Class) -> None:
    unreadable = context.machine.modules.unreadable
    for ancestor in cls.readable_lineage:
        for base, node in zip(ancestor.bases, ancestor.node.bases, strict=True):
            name = base.name if isinstance(base, External) else ""
            if isinstance(base, Class) or (name and context.is_understood(name)):
                continue
            reason = next((f" ({error})" for module, error in unreadable.items() if name.startswith(module)), "")
            is_chosen = all(isinstance(case, Class) for case in leaves(base))
            cause = "differs from one branch to another" if is_chosen else f"cannot be read{reason}"
            message = f"the base class {name or ast.unparse(node)} {cause}, so its options are missing"
            context.incomplete(ancestor.frame, node, message)
