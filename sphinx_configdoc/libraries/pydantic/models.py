"""The fields of a model or a pydantic dataclass: which there are, and how they are named and validated."""

from __future__ import annotations

import operator
from dataclasses import replace
from functools import cached_property, partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Choice,
    Class,
    External,
    Failure,
    Function,
    Instance,
    Member,
    Object,
    Unknown,
    Value,
    terms_in,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.collect.bindings import Binding
from sphinx_configdoc.loaders.python.collect.classes import own_bindings
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import defaults, facts
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, Part, annotation_of

from ..shared.conversions import converted_term, is_same, name_of
from ..shared.decorated import DataclassReader, Decorators, is_no_default
from ..shared.entries import constraints_in
from ..shared.fields import Field, Place, Variables
from ..shared.hooks import aside, call_hook, warn_of_hook
from ..shared.models import ModelReader, pinned, wrapper_of
from .configuration import (
    Findings,
    Names,
    argument_of,
    as_dict,
    configuration_of,
    configuration_of_version_1,
    names_of,
    settled,
)
from .types import Configuration, Conversion, breaks_bounds, builtin_behind, with_bounds
from .validators import Validator, annotated_validators, apply_to_dict, validated, validators_of

_TEXT_LENGTHS = {"str_min_length": "min_length", "str_max_length": "max_length"}


class Rules(ModelReader):
    """Reads a class whose fields pydantic validates."""

    parses_data = True
    findings: Findings

    def read_configuration(self) -> Configuration | None:
        """Return the class's configuration; None if it cannot be known."""
        raise NotImplementedError

    @property
    def is_version_1(self) -> bool:
        """Return whether the rules of pydantic 1 apply."""
        return self.findings.is_version_1 or any(name.startswith("pydantic.v1.") for name in self.cls.external_bases)

    @cached_property
    def configuration(self) -> Configuration | None:
        """Return the class's configuration, and warn once if it cannot be known."""
        found = self.read_configuration()
        if found is None:
            self.warn("configuration", "write it as one `ConfigDict` or one class of plain values")
        return found

    @cached_property
    def _validators(self) -> list[Validator]:
        return validators_of(self.cls)

    def warn(self, what: str, remedy: str, cause: Class | None = None) -> None:
        """Say that something about the class is left out, because of its own code or that of the ancestor `cause`."""
        cls = cause or self.cls
        message = (
            f"the {what} of {cls.node.name} cannot be known without running it;"
            f" {remedy}, or use a dump file as the target"
        )
        self.context.incomplete(cls.frame, cls.node, message)

    def names_of(self, field: Field) -> Names | None:
        """Return the names by which the class accepts the field; None if they cannot be known."""
        if self.configuration is None:
            return None
        return names_of(self.context, field.name, field.candidate, self.configuration)

    def name_field(self, field: Field) -> None:
        names = self.names_of(field)
        if names:
            field.keywords = [*names.plain, *names.aliases]
            field.key = names.aliases[0] if names.aliases and field.name not in names.aliases else None
            field.candidate = field.candidate.stating(has_other_keys=len(field.keywords) != 1)
        elif self.configuration is not None:
            self.warn("aliases", "give each field its alias as a text")
        is_text = builtin_behind(field.annotation.only_member) == "str"
        lengths = constraints_in(self.context.machine, self.configuration or {}, _TEXT_LENGTHS) if is_text else {}
        field.candidate = with_bounds(self.context, field.candidate, lengths)

    def conversion(self, field: Field) -> Conversion:
        """Return the rules by which the field's values are converted."""
        frame = field.candidate.annotation[0] if field.candidate.annotation else field.candidate.frame
        return Conversion(frame, self.configuration or {}, self.is_version_1)

    def validators_of(self, field: Field) -> list[Validator]:
        """Return the field's validators, innermost first."""
        declared = [validator for validator in self._validators if validator.is_for(field.name)]
        if not self.is_version_1:
            return [*annotated_validators(field.annotation), *declared]
        # Version 1 runs those before the conversion in the order written too, and those for "*" last.
        declared.sort(key=lambda validator: "*" in validator.fields)
        before = [validator for validator in declared if validator.mode == "before"]
        return [*reversed(before), *(validator for validator in declared if validator.mode != "before")]

    def accepted(self, field: Field, value: Value) -> Value:
        validators = self.validators_of(field)
        validates = self._validates_default(field, validators)
        if not field.given and validates is False:
            return value
        frozen = self.context.machine.freeze(value)
        convert = partial(self._converted, field)
        result = validated(self.context, self.cls, validators, convert, frozen)
        if not field.given and validates is not True:
            return value if is_same(self.context.machine.settle(result), frozen) else Unknown((frozen,))
        field.is_constant |= not validators and not any(terms_in(frozen))
        return result

    def _converted(self, field: Field, value: Value) -> Value:
        """Return the value as the field's type. It fails where it is as with no variable set, if that is rejected."""
        conversion = self.conversion(field)
        converted = converted_term(conversion.of(field.annotation), value)
        usual = self.context.machine.settle(value)
        if usual is None and self.is_version_1 and not has_factory(field.candidate):
            return converted  # a default of None makes the type optional
        if not conversion.rejects(field.annotation, usual) and not breaks_bounds(field.candidate, converted):
            return converted
        if not variables_in(value):
            return Failure(ValueError)
        is_usual = Apply(operator.is_ if usual is None else operator.eq, (value, usual))
        return Choice(is_usual, Failure(ValueError), converted)

    def _validates_default(self, field: Field, validators: list[Validator]) -> Value:
        """Return whether pydantic validates the field's default: True, False or unknown."""
        if any(validator.always for validator in validators):
            return True
        own = self.context.machine.settle(argument_of(self.context, field.candidate, "validate_default"))
        if own is not None:
            return own
        return Unknown() if self.configuration is None else self.configuration.get("validate_default") or False

    def hooks(self) -> list[Function]:
        after = [
            validator.function for validator in self._validators if not validator.fields and not validator.takes_dict
        ]
        return [*super().hooks(), *(function for function in after if isinstance(function, Function))]

    def prepare_defaults(self, fields: list[Field]) -> None:
        for validator in self._validators:
            if validator.takes_dict:
                apply_to_dict(self, validator, fields)
        super().prepare_defaults(fields)

    def variables_of(self, field: Field, place: Place) -> Variables | None:
        names = self.names_of(field)
        if place.variables is None or names is None:
            return None
        return place.variables.below([*names.aliases, *names.plain])


class ModelClassReader(Rules):
    """Reads a subclass of `BaseModel`."""

    hook_names = ("__init__", "model_post_init")

    def __init__(self, context: Context, cls: Class, findings: Findings) -> None:
        super().__init__(context, cls)
        self.findings = findings

    @cached_property
    def is_version_1(self) -> bool:
        if super().is_version_1:
            return True
        if any(name.startswith("pydantic_settings.") for name in self.cls.external_bases):
            return False
        # Version 2 refuses a field that has no annotation.
        lineage = list(filter(_is_model, self.cls.readable_lineage))
        if any("model_config" in ancestor.scope.names for ancestor in lineage):
            return False
        return any(self._unannotated(ancestor) for ancestor in lineage)

    def read_configuration(self) -> Configuration | None:
        if self.is_version_1:
            return configuration_of_version_1(self.context, self.cls)
        return configuration_of(self.context, self.cls)

    def adds_fields(self, ancestor: Class) -> bool:
        return _is_model(ancestor) or not self.is_version_1

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        fields = {
            name: binding for name, binding in super().own_fields(ancestor).items() if self._is_field(name, binding)
        }
        return fields | self._unannotated(ancestor) if self.is_version_1 else fields

    def _is_field(self, name: str, binding: Binding) -> bool:
        if name.startswith("_") or name == "model_config":
            return False
        if wrapper_of(binding) != "Final" or not binding.chosen.assigns:
            return True
        is_call = self.context.registry.declaration_of(binding.chosen.frame.scope.names.get(name)) is not None
        return is_call and self.is_version_1

    def _unannotated(self, cls: Class) -> dict[str, Binding]:
        return {
            name: binding
            for name, binding in own_bindings(cls).items()
            if binding.sites and not binding.annotation and self._is_plain_field(cls, name)
        }

    def _is_plain_field(self, cls: Class, name: str) -> bool:
        if name.startswith("_") or name == "model_config" or _is_class_variable(cls, name):
            return False
        value = self.context.machine.resolved(cls.scope.names.get(name))
        if self.context.registry.declaration_of(value) or isinstance(value, Instance):
            return True
        is_machinery = name_of(value).startswith(("builtins.", "functools.", "pydantic.")) or type(value) is Unknown
        return not is_machinery and (not isinstance(value, Object) or isinstance(value, Member))

    def as_field(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        value = self.context.machine.resolved(candidate.value)
        if value is ... or is_no_default(value):
            return replace(candidate, value=UNBOUND, expression=None)
        if self.is_version_1 and _is_left_open(candidate) and _allows_none(annotation_of(candidate)):
            return pinned(candidate, Argument(None))
        return candidate

    def is_settable(self, candidate: Candidate) -> bool:
        return True  # `init=False` counts only in a dataclass

    def name_field(self, field: Field) -> None:
        if field.candidate.annotation is None:  # version 1 takes the type from the default
            default = self.context.machine.settle(defaults.value_of(field.candidate))
            field.annotation = Annotation(parts=[Part(_type_of(default), [])])
        super().name_field(field)

    @cached_property
    def passed(self) -> dict[str, Argument] | None:
        """Return what the class's own `__init__` passes to pydantic's when given nothing; None if unknown."""
        initialiser = self.cls.find("__init__")
        if not isinstance(initialiser, Function):
            return {}
        instance = Instance(self.cls)
        aside(self.context, lambda: call_hook(initialiser, instance))
        calls: list[Call] = self.findings.initialisers.get(instance, [])
        if len(calls) == 1 and calls[0].complete:
            return calls[0].kwargs
        warn_of_hook(self, initialiser)
        return None

    def is_forced(self, field: Field) -> bool:
        """Return whether the class's own `__init__` may give the field a value."""
        return self.passed is None or any(keyword in self.passed for keyword in field.keywords)

    def takes_keyword(self, keyword: str) -> bool:
        return self.passed is not None and keyword not in self.passed and super().takes_keyword(keyword)

    def prepare_defaults(self, fields: list[Field]) -> None:
        for field in filter(self.is_forced, fields):
            self._force(field)
        super().prepare_defaults(fields)

    def _force(self, field: Field) -> None:
        passed = self.passed or {}
        argument = next((passed[keyword] for keyword in field.keywords if keyword in passed), None)
        if argument is None:
            field.default = Unknown()
            return
        field.candidate = pinned(field.candidate, Argument(argument.value))
        forced = replace(field, given=argument)
        field.default = self.context.machine.attempt(self.accepted, forced, argument.value)
        field.is_constant = forced.is_constant


def _is_model(cls: Class) -> bool:
    return any(name.startswith("pydantic") for name in cls.external_bases)


def _is_class_variable(cls: Class, name: str) -> bool:
    bindings = (own_bindings(ancestor).get(name) for ancestor in cls.readable_lineage[1:])
    return any(binding and wrapper_of(binding) in ("ClassVar", "Final") for binding in bindings)


def _is_left_open(candidate: Candidate) -> bool:
    """Return whether the field gives neither a default nor `...`."""
    if candidate.declaration:
        return not {facts.DEFAULT, facts.DEFAULT_FACTORY} & candidate.declaration.facts.keys()
    return candidate.value is UNBOUND


def has_factory(candidate: Candidate) -> bool:
    """Return whether a function makes the field's default."""
    return candidate.declaration is not None and facts.DEFAULT_FACTORY in candidate.declaration.facts


def _allows_none(annotation: Annotation) -> bool:
    return any(member is None or builtin_behind(member) in ("any", "object") for member in annotation.members)


def _type_of(default: Value) -> Value:
    if isinstance(default, Instance):
        return default.of
    if isinstance(default, Member):
        return default.owner
    if isinstance(default, Object | Unknown):
        return Unknown()
    return External(f"builtins.{type(default).__name__}")


class ValidatedDataclassReader(Rules, DataclassReader):
    """Reads a class under pydantic's own `dataclass`."""

    def __init__(self, context: Context, cls: Class, decorators: Decorators, findings: Findings) -> None:
        super().__init__(context, cls, decorators)
        self.findings = findings

    def is_modelled(self) -> bool:
        return False  # the constructor validates

    def read_configuration(self) -> Configuration | None:
        found = as_dict(self.context, self.decorator_option(self.cls, "config") or {})
        return found and settled(self.context, found)
