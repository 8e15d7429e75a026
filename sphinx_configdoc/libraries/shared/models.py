"""Read the fields of a model. Each library overrides the steps in which its rules differ."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, replace
from typing import Any

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Class,
    Failure,
    Function,
    Instance,
    Unknown,
    Value,
    parameters_of,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, Trait
from sphinx_configdoc.loaders.python.collect.bindings import Binding
from sphinx_configdoc.loaders.python.collect.classes import ClassReader, Members, override, own_bindings
from sphinx_configdoc.loaders.python.declarations import defaults
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, outermost_name, with_annotation
from sphinx_configdoc.model.entry import name_of

from .hooks import ANY, apply_hooks, paths_inside
from .nested import link_siblings, options_of, settable, setter_of


@dataclass(eq=False)
class Field:
    """One field, with all that its siblings need to know of it."""

    name: str
    candidate: Candidate
    annotation: Annotation
    #: The keywords that the constructor takes for it, the preferred one first. Empty if they are unknown.
    keywords: list[str]
    #: The constructor passes it to the hooks and does not store it, as with an `InitVar`.
    is_only_passed: bool
    #: What a user writes, if that is an alias.
    key: str | None = None
    #: Its value while none of its class's variables is set; `UNBOUND` if it is required.
    default: Value = UNBOUND
    #: Its class rejects that value, so it is required although it has one.
    is_rejected: bool = False
    #: What the default of the enclosing field passes for it.
    given: Argument | None = None
    #: A hook of the class may change or reject what a user gives.
    hooked: bool = False
    #: Its default is a constant, even if that is converted to a type that has no literal.
    is_constant: bool = False
    #: The dotted names of the fields inside it that a hook writes.
    written_inside: frozenset[str] = frozenset()

    def argument(self, keyword: str) -> Value:
        """Return what the field's call gives for the keyword; None if it gives nothing."""
        declaration = self.candidate.declaration
        argument = declaration.arguments.others.get(keyword) if declaration else None
        return self.candidate.frame.machine.resolved(argument.value) if argument else None


@dataclass(frozen=True, eq=False, repr=False)
class Variables:
    """The environment variables of a field, which lead to those of its own fields."""

    #: The variable of one inner field keeps what the default passes for the others.
    merges: bool
    #: A text is parsed as the field's own type says.
    is_certain: bool

    def below(self, keys: list[str]) -> Variables | None:
        """Return the variables of the inner field that has these names."""
        raise NotImplementedError

    def fed(self, reader: ModelReader, field: Field) -> Candidate:
        """Return the field's candidate with its value in every environment."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Place:
    """What a model's fields take from the field that holds the model."""

    #: The line that sets a field, with `{value}` for the keyword and its value.
    setter: str
    #: The names of the classes that lead to the outermost model, if that is not the target. Users write none of them.
    classes: tuple[str, ...] = ()
    #: The keys that a user writes from there on.
    keys: tuple[Any, ...] = ()
    #: Defaults that the enclosing field gives, as in `db: Db = Db(host="x")`; None if they are unknown.
    overrides: dict[str, Argument] | None = dataclasses.field(default_factory=dict)
    #: The variables of the enclosing field.
    variables: Variables | None = None
    #: The model is made when no user gives a value.
    is_default: bool = True
    #: The dotted names of its fields that the hooks of enclosing models write.
    written: frozenset[str] = frozenset()
    #: The enclosing field has a default.
    is_optional: bool = False


class ModelReader(ClassReader):
    """Reads a class that derives from a library's base, so that the annotations of every ancestor are fields."""

    is_model = True
    is_managed = True
    #: The methods that run on each new instance.
    hook_names: tuple[str, ...] = ()
    #: The keywords of the constructor that bear on no field.
    other_keywords: tuple[str, ...] = ()
    #: The library builds models from plain data, so those in a union, a list or a dict are configured too.
    parses_data = False

    def adds_fields(self, ancestor: Class) -> bool:
        """Return whether the annotations of this ancestor count."""
        return True

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        """Return the fields that the body of one ancestor declares."""
        bindings = own_bindings(ancestor).items()
        return {name: binding for name, binding in bindings if wrapper_of(binding) not in (None, "ClassVar", "KW_ONLY")}

    def as_field(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        """Return the candidate with whatever else the library's rules say of its default."""
        return candidate

    def is_settable(self, candidate: Candidate) -> bool:
        """Return whether the constructor takes the field."""
        return candidate.declaration is None or candidate.declaration.keyword("init") is not False

    def describe(self, field: Field) -> None:
        """Give the field its aliases and its constraints."""

    def accepted(self, field: Field, value: Value) -> Value:
        """Return what the constructor makes of the field's default, or of the value that it is given."""
        return value

    def hooks(self) -> list[Function]:
        """Return the methods that run on a new instance, in order."""
        return list(filter(None, map(self.cls.method, self.hook_names)))

    def prepare_defaults(self, fields: list[Field]) -> None:
        """Apply whatever the class does to its fields as a whole."""
        apply_hooks(self, fields)

    def variables_of(self, field: Field, place: Place) -> Variables | None:
        """Return the variables that set the field."""
        return place.variables and place.variables.below([field.name])

    def takes_keyword(self, keyword: str) -> bool:
        """Return whether a user can pass the keyword, and no other, to the class."""
        initialiser = self.cls.method("__init__")
        if initialiser is None:
            return True
        named = {parameter.arg for parameter in parameters_of(initialiser)[1:]}
        needs_others = named - initialiser.defaults.keys() - {keyword}
        return not needs_others and (bool(initialiser.node.args.kwarg) or keyword in named)

    def arguments_of(self, instance: Instance) -> dict[str, Argument] | None:
        """Return the keywords that would make this instance again; None if they are unknown."""
        if instance.keywords is None or (instance.keywords and self.cls.find("__init__") is not UNBOUND):
            return None
        assigned = {name: Argument(value) for name, value in instance.scope.names.items() if value is not UNBOUND}
        return instance.keywords | assigned

    def warn(self, what: str, remedy: str, cause: Class | None = None) -> None:
        """Say that something about the class is left out, because of its own code or that of the ancestor `cause`."""
        cls = cause or self.cls
        problem = f"the {what} of {cls.node.name} cannot be known without running it"
        self.context.incomplete(cls.frame, cls.node, f"{problem}; {remedy}, or use a dump file as the target")

    def members(self) -> Members:
        # Each base's whole table of fields is copied, so in a diamond the first base's wins even where it only
        # inherited it.
        tables: dict[Class, Members] = {}
        for ancestor in reversed(self.cls.readable_lineage):
            members = tables[ancestor] = {}
            for base in reversed(ancestor.readable_lineage[1:]):
                members |= tables.get(base, {})
            if self.adds_fields(ancestor):
                self._add_own(members, ancestor)
        return tables[self.cls]

    def _add_own(self, members: Members, ancestor: Class) -> None:
        for name, binding in self.own_fields(ancestor).items():
            override(members, name, ancestor, binding)
        for name, statement in ancestor.annotated_fields():
            if outermost_name(ancestor.frame, statement.annotation) == "ClassVar":
                members.pop(name, None)

    def value_of(self, owner: Class, name: str) -> Value:
        return owner.scope.names.get(name, UNBOUND)

    def refine(self, owner: Class, name: str, candidate: Candidate) -> list[Candidate]:
        candidate = with_annotation(self.context, replace(candidate, kind="field", origin=Origin.FIELD))
        candidate = self.as_field(owner, name, candidate)
        if self.is_settable(candidate):
            return [candidate]
        candidate = defaults.evaluated(replace(candidate, trait=Trait.NOT_SETTABLE))
        is_open = candidate.value is UNBOUND or self.hooks()  # it is never required, and a hook may well set it
        return [replace(candidate, value=Unknown(), is_evaluated=True) if is_open else candidate]

    def candidates(self) -> list[Candidate]:
        classes = tuple(self.context.prefix.split(".")[:-1])
        return self.candidates_at(Place(f"{self.cls.node.name}({{value}})", classes))

    def candidates_at(self, place: Place) -> list[Candidate]:
        """Return the candidates of the model, which may be inside another."""
        declared = super().candidates()
        by_candidate = {each: self.field_of(each.name, each) for each in settable(declared)}
        fields = list(by_candidate.values())
        for field in fields:
            self.describe(field)
        place = self._checked(place, fields)
        for field in fields:
            self._give_default(field, place)
        self.prepare_defaults(fields)
        options = {field: self._options(field, fields, place) for field in fields}
        link_siblings(options, place, self.context.prefix)
        opened = {candidate: options[field] for candidate, field in by_candidate.items()}
        return [option for candidate in declared for option in opened.get(candidate, [candidate])]

    def field_of(self, name: str, candidate: Candidate) -> Field:
        """Return the field of a candidate, still without its default."""
        is_only_passed = candidate.annotation is not None and outermost_name(*candidate.annotation) == "InitVar"
        return Field(name, candidate, candidate.annotated or Annotation(), [name], is_only_passed)

    def _checked(self, place: Place, fields: list[Field]) -> Place:
        """Return the place without its overrides if one of them sets no field, as that could change any."""
        known = {keyword for field in fields for keyword in (field.name, *field.keywords)}
        overrides = place.overrides if known.union(self.other_keywords).issuperset(place.overrides or ()) else None
        return replace(place, overrides=overrides)

    def _give_default(self, field: Field, place: Place) -> None:
        machine = self.context.machine
        field.given = _given(field, place)
        field.candidate = defaults.evaluated(pinned(field.candidate, field.given) if field.given else field.candidate)
        default = machine.resolved(field.candidate.value)
        if default is not UNBOUND:
            field.default = machine.attempt(self.accepted, field, default)
            raises = isinstance(field.default, Failure) or summarise(field.default).required
            field.is_rejected = raises and not field.given
        if field.is_rejected and not variables_in(field.default):
            field.default, field.candidate = UNBOUND, replace(field.candidate, expression=None)
        field.written_inside = paths_inside(field.name, place.written)
        if not place.written.isdisjoint((field.name, ANY)):
            field.hooked = True
            field.default = Unknown((field.default,))

    def _options(self, field: Field, fields: list[Field], place: Place) -> list[Candidate]:
        """Return what a field comes to: itself, the fields of the models that it holds, or both."""
        keys = (*place.keys, field.key or field.name)
        candidate = field.candidate.stating(keys=(*place.classes, *keys))
        if name_of((*place.classes, *keys)) != self.context.prefix + candidate.name:
            candidate = candidate.stating(key=name_of(keys))
        if field.is_constant and not field.hooked:
            candidate = candidate.stating(computed=False)
        setter = setter_of(self, field, fields, place)
        field.candidate = replace(candidate, value=field.default, is_evaluated=True, setter=setter)
        if variables := self.variables_of(field, place):
            field.candidate = variables.fed(self, field)
        return options_of(self, field, place, variables)


def wrapper_of(binding: Binding) -> str | None:
    """Return the outermost name in the annotation of an attribute; None if it has none."""
    return outermost_name(*binding.annotation) if binding.sites and binding.annotation else None


def pinned(candidate: Candidate, argument: Argument) -> Candidate:
    """Return the candidate with the argument in place of the default that it declares."""
    declaration = candidate.declaration and replace(candidate.declaration, returns_value=True)
    return replace(
        candidate, value=argument.value, expression=argument.text, settled_elsewhere=True, declaration=declaration
    )


def _given(field: Field, place: Place) -> Argument | None:
    if place.overrides is None:
        return Argument(Unknown())
    by_name = Argument(Unknown()) if field.name in place.overrides else None  # where only an alias is sure to count
    return next(filter(None, map(place.overrides.get, field.keywords)), by_name)
