"""How pydantic names and validates the fields of any of its classes."""

from __future__ import annotations

from functools import cached_property, partial

from sphinx_configdoc.interpreter import Apply, Class, Function, Unknown, Value, terms_in

from ..shared.constraints import constraints_in
from ..shared.models import Field, ModelReader, Place, Variables
from .bounds import builtin_behind, with_bounds
from .configuration import Configuration
from .conversion import Conversion, Converter, is_same
from .findings import Findings
from .names import Names, argument_of, names_of
from .validators import Validator, annotated_validators, validated, validators_of
from .whole import apply_to_dict

_TEXT_LENGTHS = {"str_min_length": "min_length", "str_max_length": "max_length"}


class Rules(ModelReader):
    """Reads a class whose fields pydantic validates."""

    parses_data = True
    findings: Findings

    def read_configuration(self) -> Configuration | None:
        """The class's configuration; None if it cannot be known."""
        raise NotImplementedError

    @cached_property
    def is_version_1(self) -> bool:
        """Whether the rules of pydantic 1 apply."""
        return self.findings.is_version_1 or any(name.startswith("pydantic.v1.") for name in self.cls.external_bases)

    @cached_property
    def configuration(self) -> Configuration | None:
        """As `read_configuration`, read once."""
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
        """The names by which the class accepts the field; None if they cannot be known."""
        if self.configuration is None:
            return None
        return names_of(self.context, field.name, field.candidate, self.configuration)

    def name_field(self, field: Field) -> None:
        names = self.names_of(field)
        if names:
            field.keywords = [*names.plain, *names.aliases]
            field.key = names.aliases[0] if names.aliases and field.name not in names.aliases else None
        elif self.configuration is not None:
            self.warn("aliases", "give each field its alias as a text")
        is_text = builtin_behind(field.annotation.only_member) == "str"
        lengths = constraints_in(self.context.machine, self.configuration or {}, _TEXT_LENGTHS) if is_text else {}
        field.candidate = with_bounds(self.context, field.candidate, lengths)

    def conversion(self, field: Field) -> Conversion:
        """The rules by which the field's values are converted."""
        frame = field.candidate.annotation[0] if field.candidate.annotation else field.candidate.frame
        return Conversion(frame, self.configuration or {}, self.is_version_1)

    def validators_of(self, field: Field) -> list[Validator]:
        """The field's validators, innermost first."""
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
        convert = partial(converted_term, self.conversion(field).of(field.annotation))
        result = validated(self.context, self.cls, validators, convert, frozen)
        if not field.given and validates is not True:
            return value if is_same(self.context.machine.settle(result), frozen) else Unknown((frozen,))
        field.is_constant |= not validators and not any(terms_in(frozen))
        return result

    def _validates_default(self, field: Field, validators: list[Validator]) -> Value:
        """True, False, or unknown."""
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


def converted_term(convert: Converter, value: Value) -> Value:
    """The converted value, or a term for it."""
    terms = list(terms_in(value))
    if not terms:
        return convert(value)
    if all(isinstance(term, Unknown) for term in terms):
        return value  # a list of paths has no literal before or after, and stays as fixed as it was
    if isinstance(value, Apply) and value.function in (int, float, bool):
        sample = value.function(1)
        if is_same(convert(sample), sample):
            return value
    return Apply(convert, (value,))
