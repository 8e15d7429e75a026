"""attrs."""

from collections.abc import Iterator
from dataclasses import replace

from ..interpreter import UNBOUND, Class, Machine, OpaqueCall, Unknown, Value, call_value
from ..loaders.python.candidate import Candidate
from ..loaders.python.collect.bindings import Binding
from ..loaders.python.collect.classes import Members, override, own_bindings
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.declaration import Declaration
from ..loaders.python.describe.choices import choices_in, with_meanings
from ..loaders.python.describe.records import with_facts
from ..loaders.python.library import first_match
from ..model.entry import Entry
from ..source.syntax import dotted, last_part
from .shared.decorated import DecoratedReader, DecoratingLibrary, FieldCall
from .shared.entries import KEYWORDS, constraints_in, of_range, with_constraints
from .shared.models import Field, Place

_FIELDS = ("attr.ib", "attr.attrib", "attr.attr", "attr.field", "attrs.field")
_CLASSIC = ("attr.s", "attr.attrs", "attr.attributes")
_MODERN = [f"{package}.{name}" for package in ("attr", "attrs") for name in ("define", "frozen", "mutable")]
_VALIDATORS = ("attr.validators.*", "attrs.validators.*")
_LIMITS = {**KEYWORDS, "min_len": "min_length", "max_len": "max_length", "matches_re": "pattern"}


class _Field(FieldCall):
    """Its validators state bounds and choices."""

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        machine = declaration.call.frame.machine
        argument = declaration.facts.get(facts.VALIDATOR)
        for validator, allows_none in _validators(machine, argument.value if argument else None, False):
            name, first = last_part(validator.maker), validator.args[0]
            if name == "in_":
                entry = _with_choices(machine.settle(first), allows_none, entry)
            elif len(validator.args) == 1 and not validator.kwargs:
                entry = with_constraints(constraints_in(machine, {name: first}, _LIMITS), entry)
        return entry


def _validators(machine: Machine, given: Value, allows_none: bool) -> Iterator[tuple[OpaqueCall, bool]]:
    """Yield the validators that all have to pass, and whether None is spared each."""
    given = machine.resolved(given)
    if isinstance(given, list | tuple):
        for item in given:
            yield from _validators(machine, item, allows_none)
    elif isinstance(given, OpaqueCall) and given.args and first_match(given.maker, _VALIDATORS):
        name = last_part(given.maker)
        if name in ("and_", "optional"):
            yield from _validators(machine, given.args, allows_none or name == "optional")
        else:
            yield given, allows_none


def _with_choices(allowed: Value, allows_none: bool, entry: Entry) -> Entry:
    choices = choices_in(allowed)
    if not choices:
        return with_constraints(of_range(allowed), entry)
    if allows_none and None not in choices:
        choices.append(None)
    return with_meanings([allowed], with_facts(entry, choices=tuple(choices)))


class _Reader(DecoratedReader):
    hook_names = ("__attrs_post_init__",)

    def members(self) -> Members:
        members: Members = {}
        for ancestor in filter(self.adds_fields, reversed(self.cls.readable_lineage)):
            for name, binding in self.own_fields(ancestor).items():
                override(members, name, ancestor, binding)
                members[name] = members.pop(name)  # a redefined field moves to the end
        return members

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        bindings = own_bindings(ancestor).items()
        declared = {name: binding for name, binding in bindings if binding.sites and self._is_call(ancestor, name)}
        return declared if self._takes_only_calls(ancestor, declared) else super().own_fields(ancestor)

    def _is_call(self, owner: Class, name: str) -> bool:
        call = self.field_call(owner.scope.names.get(name))
        return call is not None and isinstance(call.factory, _Field)

    def _takes_only_calls(self, cls: Class, declared: dict[str, Binding]) -> bool:
        """Return whether only `field()` calls are fields, and no bare annotation."""
        if isinstance(automatic := self.decorator_option(cls, "auto_attribs"), bool):
            return not automatic
        decorator = self.library.decorator_of(cls)
        is_classic = decorator is not None and decorator.name in _CLASSIC and "**" not in decorator.keywords
        return is_classic or any(not binding.annotation for binding in declared.values())

    def _is_rewritten(self, cls: Class) -> bool:
        return any(self.decorator_option(cls, name) is not None for name in ("these", "field_transformer"))

    def is_modelled(self) -> bool:
        lineage = self.cls.readable_lineage
        # The classic decorator orders the fields of several bases in its own way.
        is_forked = any(sum(isinstance(base, Class) for base in ancestor.bases) > 1 for ancestor in lineage)
        return super().is_modelled() and not is_forked and not any(map(self._is_rewritten, lineage))

    def candidates_at(self, place: Place) -> list[Candidate]:
        for ancestor in filter(self._is_rewritten, self.cls.readable_lineage):
            self.warn("fields", "do without `these` and `field_transformer`", ancestor)
        return super().candidates_at(place)

    def field_of(self, name: str, candidate: Candidate) -> Field:
        alias = candidate.declaration.keyword("alias") if candidate.declaration else UNBOUND
        keyword = alias if alias and isinstance(alias, str) else name.lstrip("_")
        return replace(super().field_of(name, candidate), keywords=[keyword], key=keyword if keyword != name else None)

    def accepted(self, field: Field, value: Value) -> Value:
        if any(map(self._is_rewritten, self.cls.readable_lineage)):
            return Unknown()
        declaration = field.candidate.declaration
        converter = declaration.facts.get(facts.CONVERTER) if declaration and field.given else None
        return call_value(field.candidate.frame, converter.value, value) if converter and converter.value else value

    def as_field(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        """Return the candidate with a default that comes from `Factory(...)` as an argument, or from a method."""
        declaration = candidate.declaration
        decorators = [node for method in owner.node.body for node in getattr(method, "decorator_list", ())]
        if f"{name}.default" in map(dotted, decorators):
            return replace(candidate, value=Unknown(), is_evaluated=True)
        given = declaration.facts.get(facts.DEFAULT) if declaration else None
        if declaration is None or given is None or not (factory := self.field_call(given.value)):
            return candidate
        arguments = declaration.arguments.updated(factory.arguments)
        del arguments.facts[facts.DEFAULT]
        return replace(candidate, declaration=replace(declaration, arguments=arguments))


class Attrs(DecoratingLibrary):
    """Classes under `@define` or `@attr.s`, and their `field(...)` and `Factory(...)` calls."""

    packages = ("attr", "attrs")
    decorators = (*_CLASSIC, *_MODERN, "attr.dataclass")
    factories = {
        **dict.fromkeys(_FIELDS, _Field({facts.DEFAULT: 0, facts.VALIDATOR: 1})),
        **dict.fromkeys(("attr.Factory", "attrs.Factory"), FieldCall({facts.DEFAULT_FACTORY: 0})),
    }

    def reader_of(self, cls: Class) -> _Reader | None:
        return _Reader(self, cls) if self.decorators_of(cls) else None
