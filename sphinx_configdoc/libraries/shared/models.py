"""Read the fields of a model. Each library overrides the steps in which its rules differ."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Class,
    Failure,
    Function,
    Instance,
    Unknown,
    Value,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, Trait
from sphinx_configdoc.loaders.python.collect.bindings import Binding
from sphinx_configdoc.loaders.python.collect.classes import ClassReader, Members, Nesting, override, own_bindings
from sphinx_configdoc.loaders.python.declarations import defaults
from sphinx_configdoc.loaders.python.describe.annotations import annotation_of, outermost_name, with_annotation
from sphinx_configdoc.model.entry import name_of

from .fields import Field, Place, Variables, paths_inside, settable
from .hooks import apply_hooks
from .nested import options_of
from .setters import link_siblings, setter_of


class ModelReader(ClassReader):
    """Reads a class that derives from a library's base, so that the annotations of every ancestor are fields."""

    is_model = True
    is_managed = True
    #: The methods that run on each new instance.
    hook_names: tuple[str, ...] = ()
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

    def name_field(self, field: Field) -> None:
        """Give the field its keywords and its key."""
        keyword = self.keyword_of(field.name, field.candidate)
        field.keywords = [keyword]
        field.key = keyword if keyword != field.name else None

    def keyword_of(self, name: str, candidate: Candidate) -> str:
        """Return the keyword by which the constructor takes the field."""
        return name

    def accepted(self, field: Field, value: Value) -> Value:
        """Return what the constructor makes of the field's default, or of the value that it is given."""
        return value

    def hooks(self) -> list[Function]:
        """Return the methods that run on a new instance, in order."""
        found = [self.cls.find(name) for name in self.hook_names]
        return [hook for hook in found if isinstance(hook, Function)]

    def hook_arguments(self) -> list[str]:
        """Return the fields that are passed to the hooks."""
        return []

    def prepare_defaults(self, fields: list[Field]) -> None:
        """Apply whatever the class does to its fields as a whole."""
        apply_hooks(self, fields)

    def variables_of(self, field: Field, place: Place) -> Variables | None:
        """Return the variables that set the field."""
        return place.variables.below([field.name]) if place.variables else None

    def takes_keyword(self, keyword: str) -> bool:
        """Return whether a user can pass the keyword to the class."""
        initialiser = self.cls.find("__init__")
        if not isinstance(initialiser, Function):
            return True
        spec = initialiser.node.args
        needed = {parameter.arg for parameter in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)[1:]}
        if needed - initialiser.defaults.keys() - {keyword}:
            return False
        return bool(spec.kwarg) or keyword in needed

    def arguments_of(self, instance: Instance) -> dict[str, Argument] | None:
        """Return the keywords that would make this instance again; None if they are unknown."""
        if instance.keywords is None or (instance.keywords and self.cls.find("__init__") is not UNBOUND):
            return None
        assigned = {name: Argument(value) for name, value in instance.scope.names.items()}
        return instance.keywords | assigned

    def reader_of_model(self, cls: Class) -> ModelReader | None:
        """Return the reader of a class that a field holds, if that is a model."""
        reader = self.context.reader_of(cls)
        return reader if isinstance(reader, ModelReader) else None

    def members(self) -> Members:
        # Each base's whole table of fields is copied, so in a diamond the first base's wins even where it only
        # inherited it.
        tables: dict[Class, Members] = {}
        for ancestor in reversed(self.cls.readable_lineage):
            members: Members = {}
            for base in reversed(ancestor.readable_lineage[1:]):
                members |= tables.get(base, {})
            if self.adds_fields(ancestor):
                self._add_own(members, ancestor)
            tables[ancestor] = members
        return tables[self.cls]

    def _add_own(self, members: Members, ancestor: Class) -> None:
        for name, binding in self.own_fields(ancestor).items():
            override(members, name, ancestor, binding)
        for name, statement in ancestor.annotated_fields():
            if outermost_name(ancestor.frame, statement.annotation) == "ClassVar":
                members.pop(name, None)

    def value_of(self, owner: Class, name: str) -> Value:
        return owner.scope.names.get(name, UNBOUND)

    def refine(self, owner: Class, name: str, candidate: Candidate, nesting: Nesting) -> list[Candidate]:
        candidate = with_annotation(self.context, replace(candidate, kind="field", origin=Origin.FIELD))
        candidate = self.as_field(owner, name, candidate)
        return [candidate if self.is_settable(candidate) else self._not_settable(candidate)]

    def _not_settable(self, candidate: Candidate) -> Candidate:
        """Return a field that the constructor does not take. It is never required, and a hook may well set it."""
        candidate = defaults.evaluated(replace(candidate, trait=Trait.NOT_SETTABLE))
        if candidate.value is UNBOUND or self.hooks():
            return replace(candidate, value=Unknown(), is_evaluated=True)
        return candidate

    def candidates(self, nesting: Nesting) -> list[Candidate]:
        place = Place.at(nesting)
        declared = super().candidates(place)
        by_candidate = {candidate: self._field(candidate, place) for candidate in settable(declared)}
        fields = list(by_candidate.values())
        place = self.completed(place, fields)
        for field in fields:
            self._give_default(field, place)
        self.prepare_defaults(fields)
        for field in fields:
            field.candidate = replace(field.candidate, setter=setter_of(self, field, fields, place))
            field.options = self._options(field, place)
        link_siblings(fields, place)
        options = (by_candidate[each].options if each in by_candidate else [each] for each in declared)
        return list(chain.from_iterable(options))

    def completed(self, place: Place, fields: list[Field]) -> Place:
        """Return the place with this model around it. A keyword that sets no field could change any of them."""
        known = {keyword for field in fields for keyword in (field.name, *field.keywords)}
        overrides = place.overrides if (place.overrides or {}).keys() <= known else None
        return replace(place, enclosing=(*place.enclosing, self.cls), overrides=overrides)

    def _field(self, candidate: Candidate, place: Place) -> Field:
        field = Field(candidate.name.removeprefix(place.prefix), candidate, annotation_of(candidate))
        self.name_field(field)
        keys = (*place.keys, field.key or field.name)
        field.candidate = field.candidate.stating(keys=keys)
        if name_of(keys) != candidate.name:
            field.candidate = field.candidate.stating(key=name_of(keys))
        return field

    def _give_default(self, field: Field, place: Place) -> None:
        machine = self.context.machine
        field.given = _given(field, place)
        if field.given:
            field.candidate = pinned(field.candidate, field.given)
        field.candidate = defaults.evaluated(field.candidate)
        default = machine.resolved(field.candidate.value)
        if default is not UNBOUND:
            field.default = machine.attempt(self.accepted, field, default)
            field.is_rejected = not field.given and _raises(field.default)
        if field.is_rejected and not variables_in(field.default):
            field.default, field.candidate = UNBOUND, replace(field.candidate, expression=None)
        field.written_inside = paths_inside(field.name, place.written)
        if field.name in place.written:
            field.hooked = True
            field.default = Unknown((field.default,))

    def _options(self, field: Field, place: Place) -> list[Candidate]:
        variables = self.variables_of(field, place)
        if field.is_constant and not field.hooked:
            field.candidate = field.candidate.stating(computed=False)
        field.candidate = replace(field.candidate, value=field.default, is_evaluated=True)
        if variables:
            field.candidate = variables.fed(self, field)
        return options_of(self, field, place, variables)


def wrapper_of(binding: Binding) -> str | None:
    """Return the outermost name in the annotation of an attribute; None if it has none."""
    if not binding.sites or binding.annotation is None:
        return None
    return outermost_name(*binding.annotation)


def pinned(candidate: Candidate, argument: Argument) -> Candidate:
    """Return the candidate with the argument in place of the default that it declares."""
    declaration = candidate.declaration and replace(candidate.declaration, returns_value=True)
    return replace(
        candidate, value=argument.value, expression=argument.text, settled_elsewhere=True, declaration=declaration
    )


def _raises(default: Value) -> bool:
    """Return whether the default is an exception while no variable is set."""
    return isinstance(default, Failure) or summarise(default).required


def _given(field: Field, place: Place) -> Argument | None:
    if place.overrides is None:
        return Argument(Unknown())
    keyword = next((keyword for keyword in field.keywords if keyword in place.overrides), None)
    if keyword is not None:
        return place.overrides[keyword]
    return Argument(Unknown()) if field.name in place.overrides else None
