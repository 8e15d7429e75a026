"""A model or a pydantic dataclass: its configuration, and how that has its fields named and validated."""

import operator
from dataclasses import replace
from functools import cached_property, partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Choice,
    Class,
    External,
    Failure,
    Function,
    Instance,
    Member,
    Object,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    is_same,
    terms_in,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.collect.bindings import Binding
from sphinx_configdoc.loaders.python.collect.classes import own_bindings
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import defaults, facts
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, annotation_of

from ..shared.conversions import converted_term, name_of
from ..shared.decorated import DataclassReader, is_no_default
from ..shared.entries import constraints_in
from ..shared.hooks import aside, call_hook, warn_of_hook
from ..shared.models import Field, ModelReader, Place, Variables, pinned, wrapper_of
from . import Pydantic
from .types import Configuration, Conversion, breaks_bounds, builtin_behind, own_name, rejects, with_bounds
from .validators import Validator, annotated_validators, apply_to_dict, validated, validators_of

#: The keys that matter here, of those that `BaseSettings` of version 2 sets. A later base brings them all back.
_OF_SETTINGS: Configuration = {
    "validate_default": True,
    "case_sensitive": False,
    "env_prefix": "",
    "env_prefix_target": "variable",
    "nested_model_default_partial_update": False,
    "env_ignore_empty": False,
    "env_nested_delimiter": None,
    "env_nested_max_split": None,
    "env_parse_none_str": None,
    "env_parse_enums": None,
    "enable_decoding": True,
}
#: What version 2 calls the keys of version 1.
_RENAMED = {
    "validate_all": "validate_default",
    "allow_population_by_field_name": "populate_by_name",
    "anystr_lower": "str_to_lower",
    "anystr_upper": "str_to_upper",
    "anystr_strip_whitespace": "str_strip_whitespace",
    "min_anystr_length": "str_min_length",
    "max_anystr_length": "str_max_length",
}
_TEXT_LENGTHS = {"str_min_length": "min_length", "str_max_length": "max_length"}


class Rules(ModelReader):
    """Reads a class whose fields pydantic validates."""

    parses_data = True
    library: Pydantic

    def read_configuration(self) -> Configuration | None:
        """Return the class's configuration; None if it cannot be known."""
        return (_configuration_of_version_1 if self.is_version_1 else _configuration_of)(self.context, self.cls)

    @property
    def is_version_1(self) -> bool:
        """Return whether the rules of pydantic 1 apply."""
        return self.library.is_version_1 or any(name.startswith("pydantic.v1.") for name in self.cls.external_bases)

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

    def names_of(self, field: Field) -> tuple[list[str], list[str]]:
        """Return the field's aliases, the strongest first, and its own name if that counts. Neither, if unknown."""
        if (config := self.configuration) is None:
            return [], []
        alias = None if config.get("validate_by_alias") is False else _alias_of(self.context, field, config)
        if alias is None:
            return [], [field.name]
        if (aliases := _names_in(self.context, alias)) is None:
            self.warn("aliases", "give each field its alias as a text")
            return [], []
        by_name = config.get("validate_by_name")
        takes_name = config.get("populate_by_name") if by_name is None else by_name
        return aliases, [field.name] if takes_name is True else []

    def describe(self, field: Field) -> None:
        aliases, own = self.names_of(field)
        field.keywords = [*own, *aliases]
        field.key = aliases[0] if aliases and field.name not in aliases else None
        is_text = builtin_behind(field.annotation.only_member) == "str"
        lengths = constraints_in(self.context.machine, self.configuration or {}, _TEXT_LENGTHS) if is_text else {}
        field.candidate = with_bounds(self.context, field.candidate, lengths)
        field.candidate = field.candidate.stating(has_other_keys=len(field.keywords) != 1)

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
        validates = bool(field.given) or any(each.always for each in validators) or self._validates_default(field)
        if validates is False:
            return value
        frozen = self.context.machine.freeze(value)
        result = validated(self, validators, partial(self._converted, field), frozen)
        if validates is not True:
            return value if is_same(self.context.machine.settle(result), frozen) else Unknown((frozen,))
        field.is_constant |= not validators and not any(terms_in(frozen))
        return result

    def _validates_default(self, field: Field) -> Value:
        """Return whether pydantic validates the field's default: True, False or unknown."""
        if (own := self.context.machine.settle(field.argument("validate_default"))) is not None:
            return own
        return Unknown() if self.configuration is None else self.configuration.get("validate_default") or False

    def _converted(self, field: Field, value: Value) -> Value:
        """Return the value as the field's type. It fails where it is as with no variable set, if that is rejected."""
        converted = converted_term(self.conversion(field).of(field.annotation), value)
        usual = self.context.machine.settle(value)
        if usual is None and self.is_version_1 and not has_factory(field.candidate):
            return converted  # a default of None makes the type optional
        if not rejects(field.annotation, usual) and not breaks_bounds(field.candidate, converted):
            return converted
        is_usual = Apply(operator.is_ if usual is None else operator.eq, (value, usual))
        return Choice(is_usual, Failure(ValueError), converted) if variables_in(value) else Failure(ValueError)

    def hooks(self) -> list[Function]:
        after = [each.function for each in self._validators if not each.fields and not each.takes_dict]
        return [*super().hooks(), *(function for function in after if isinstance(function, Function))]

    def prepare_defaults(self, fields: list[Field]) -> None:
        for validator in self._validators:
            if validator.takes_dict:
                apply_to_dict(self, validator, fields)
        super().prepare_defaults(fields)

    def variables_of(self, field: Field, place: Place) -> Variables | None:
        aliases_first = sorted(field.keywords, key=lambda keyword: keyword == field.name)
        return place.variables and place.variables.below(aliases_first)


class ModelClassReader(Rules):
    """Reads a subclass of `BaseModel`."""

    hook_names = ("__init__", "model_post_init")

    def __init__(self, library: Pydantic, cls: Class) -> None:
        super().__init__(library.context, cls)
        self.library = library

    @cached_property
    def is_version_1(self) -> bool:
        if super().is_version_1:
            return True
        lineage = list(filter(_is_model, self.cls.readable_lineage))
        is_new = any(name.startswith("pydantic_settings.") for name in self.cls.external_bases)
        if is_new or any("model_config" in ancestor.scope.names for ancestor in lineage):
            return False
        return any(map(self._unannotated, lineage))  # version 2 refuses those

    def adds_fields(self, ancestor: Class) -> bool:
        return _is_model(ancestor) or not self.is_version_1

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        annotated = super().own_fields(ancestor).items()
        fields = {name: binding for name, binding in annotated if self._is_field(ancestor, name, binding)}
        return fields | self._unannotated(ancestor) if self.is_version_1 else fields

    def _unannotated(self, cls: Class) -> dict[str, Binding]:
        """Return the fields of version 1 that have no annotation."""
        bare = [(name, binding) for name, binding in own_bindings(cls).items() if not binding.annotation]
        return {name: binding for name, binding in bare if binding.sites and self._is_field(cls, name, binding)}

    def _is_field(self, cls: Class, name: str, binding: Binding) -> bool:
        if name.startswith("_") or name == "model_config":
            return False
        if not binding.annotation:
            return self._is_data(cls, name)
        is_call = self.context.registry.declaration_of(cls.scope.names.get(name)) is not None
        return wrapper_of(binding) != "Final" or not binding.chosen.assigns or (is_call and self.is_version_1)

    def _is_data(self, cls: Class, name: str) -> bool:
        inherited = (own_bindings(ancestor).get(name) for ancestor in cls.readable_lineage[1:])
        if any(binding and wrapper_of(binding) in ("ClassVar", "Final") for binding in inherited):
            return False
        value = self.context.machine.resolved(cls.scope.names.get(name))
        if self.context.registry.declaration_of(value) or isinstance(value, Instance | Member):
            return True
        is_machinery = name_of(value).startswith(("builtins.", "functools.", "pydantic.")) or type(value) is Unknown
        return not is_machinery and not isinstance(value, Object)

    def as_field(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        value = self.context.machine.resolved(candidate.value)
        if value is ... or is_no_default(value):
            return replace(candidate, value=UNBOUND, expression=None)
        return pinned(candidate, Argument(None)) if self.is_version_1 and _implies_none(candidate) else candidate

    def is_settable(self, candidate: Candidate) -> bool:
        return True  # `init=False` counts only in a dataclass

    def describe(self, field: Field) -> None:
        if field.candidate.annotation is None:  # version 1 takes the type from the default
            default = self.context.machine.settle(defaults.value_of(field.candidate))
            field.annotation = Annotation(parts=[(_type_of(default), [])])
        super().describe(field)

    @cached_property
    def passed(self) -> dict[str, Argument] | None:
        """Return what the class's own `__init__` passes to pydantic's when given nothing; None if unknown."""
        initialiser, instance = self.cls.method("__init__"), Instance(self.cls)
        if initialiser is None:
            return {}
        aside(self.context, lambda: call_hook(initialiser, instance))
        match self.library.initialisers.get(instance):
            case [call] if call.complete:
                return call.kwargs
        warn_of_hook(self, initialiser)
        return None

    def is_forced(self, field: Field) -> bool:
        """Return whether the class's own `__init__` may give the field a value."""
        return self.passed is None or any(keyword in self.passed for keyword in field.keywords)

    def takes_keyword(self, keyword: str) -> bool:
        return self.passed is not None and keyword not in self.passed and super().takes_keyword(keyword)

    def prepare_defaults(self, fields: list[Field]) -> None:
        for field in filter(self.is_forced, fields):
            field.default = Unknown()
            if argument := next(filter(None, map((self.passed or {}).get, field.keywords)), None):
                field.candidate = pinned(field.candidate, Argument(argument.value))
                forced = replace(field, given=argument)
                field.default = self.context.machine.attempt(self.accepted, forced, argument.value)
                field.is_constant = forced.is_constant
        super().prepare_defaults(fields)


def has_factory(candidate: Candidate) -> bool:
    """Return whether a function makes the field's default."""
    return candidate.declaration is not None and facts.DEFAULT_FACTORY in candidate.declaration.facts


def _implies_none(candidate: Candidate) -> bool:
    """Return whether the field allows None, and gives neither a default nor `...`."""
    declaration, members = candidate.declaration, annotation_of(candidate).members
    gives_one = facts.DEFAULT in declaration.facts if declaration else candidate.value is not UNBOUND
    allows_none = any(member is None or builtin_behind(member) in ("any", "object") for member in members)
    return allows_none and not gives_one and not has_factory(candidate)


def _type_of(default: Value) -> Value:
    match default:
        case Instance(of=cls) | Member(owner=cls):
            return cls
    return Unknown() if isinstance(default, Object | Unknown) else External(f"builtins.{type(default).__name__}")


class ValidatedDataclassReader(Rules, DataclassReader):
    """Reads a class under pydantic's own `dataclass`."""

    library: Pydantic

    def is_modelled(self) -> bool:
        return False  # the constructor validates

    def read_configuration(self) -> Configuration | None:
        return _as_dict(self.context, self.decorator_option(self.cls, "config") or {})


def _is_model(cls: Class) -> bool:
    """Return whether the class descends from one of pydantic's, and is no mere mixin."""
    return any(name.startswith("pydantic") for name in cls.external_bases)


def _configuration_of(context: Context, cls: Value) -> Configuration | None:
    """Return version 2's configuration: each base's in turn, then the class's own. None if it is unknown."""
    if not isinstance(cls, Class):
        return _OF_SETTINGS if isinstance(cls, External) and cls.name.endswith(".BaseSettings") else {}
    if not _is_model(cls):
        return _as_dict(context, cls.find("model_config"))
    own = _of_inner_class(context, cls), _as_dict(context, cls.scope.names.get("model_config", UNBOUND))
    merged: Configuration = {}
    for layer in (*(_configuration_of(context, base) for base in cls.bases), *own, settled(context, cls.keywords)):
        if layer is None:
            return None
        merged |= layer
    return merged | {"fields": {}}  # version 2 ignores them


def _configuration_of_version_1(context: Context, cls: Class) -> Configuration | None:
    """Return version 1's configuration, from inner `Config` classes that inherit as their models do."""
    merged: Configuration = {"validate_all": any(name.endswith(".BaseSettings") for name in cls.external_bases)}
    fields: dict[str, Value] = {}
    for ancestor in filter(_is_model, reversed(cls.readable_lineage)):
        own = _of_inner_class(context, ancestor)
        if own is None or not isinstance(own.get("fields", {}), dict):
            return None
        merged |= own | settled(context, ancestor.keywords)
        fields |= own.get("fields", {})
    kept = {key: value for key, value in merged.items() if key not in _RENAMED.values()}
    return {_RENAMED.get(key, key): value for key, value in kept.items()} | {"fields": fields}


def _of_inner_class(context: Context, cls: Class) -> Configuration | None:
    inner = context.machine.resolved(cls.scope.names.get("Config", UNBOUND))
    if not isinstance(inner, Class):
        return {} if inner is UNBOUND else None
    merged: Configuration = {}
    for ancestor in reversed(inner.lineage):
        if isinstance(ancestor, Class):
            merged |= ancestor.scope.names
        elif not isinstance(ancestor, External) or not context.is_understood(ancestor.name):
            return None
    return settled(context, merged)


def _as_dict(context: Context, given: Value) -> Configuration | None:
    """Return the keys of a `ConfigDict`, of an instance of a subclass, or of a plain dict."""
    given = {} if given is UNBOUND else context.machine.resolved(given)
    if isinstance(given, Instance) and any(base.endswith("ConfigDict") for base in given.of.external_bases):
        given = given.keywords and {key: argument.value for key, argument in given.keywords.items()}
    elif not context.machine.is_concrete(given):
        given = context.machine.settle(given)
    return settled(context, given) if isinstance(given, dict) and "**" not in given else None


def settled(context: Context, given: Configuration) -> Configuration:
    """Return the values with no variable set. An `AliasGenerator` is kept as the object that it is."""
    machine = context.machine
    return {
        key: machine.resolved(value) if key == "alias_generator" else machine.settle(value)
        for key, value in given.items()
    }


def configured(field: Field, config: Configuration, key: str) -> Value:
    """Return what `Config.fields` of version 1 says of a field under the key, or None."""
    fields = config.get("fields")
    given = fields.get(field.name) if isinstance(fields, dict) else None
    return (given if isinstance(given, dict) else {"alias": given}).get(key)


def _alias_of(context: Context, field: Field, config: Configuration) -> Value:
    if field.argument("**") is not None:
        return UNBOUND
    stated = field.argument("validation_alias"), field.argument("alias"), configured(field, config, "alias")
    alias = next((value for value in stated if value is not None), None)
    generator = config.get("alias_generator")
    if isinstance(generator, OpaqueCall) and own_name(generator) == "AliasGenerator":
        given = dict(zip(("alias", "validation_alias"), generator.args, strict=False)) | generator.kwargs
        generator = given.get("validation_alias") or given.get("alias")
    if generator is None or (alias is not None and field.argument("alias_priority") != 1):
        return alias
    if isinstance(generator, Function) and generator.binding == "classmethod":
        return aside(context, lambda: call_hook(generator, generator.owner, field.name))
    return aside(context, lambda: call_value(field.candidate.frame, generator, field.name))


def _names_in(context: Context, alias: Value) -> list[str] | None:
    match own_name(alias), alias:
        case "AliasPath", OpaqueCall(args=steps):  # with more steps, the value stands somewhere inside JSON
            return _names_in(context, steps[0]) if len(steps) == 1 else []
        case "AliasChoices", OpaqueCall(args=choices):
            found = [_names_in(context, choice) for choice in choices]
            return None if None in found else [name for names in found for name in names or ()]
    text = context.machine.settle(alias)
    return [text] if isinstance(text, str) else None
