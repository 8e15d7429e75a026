"""The fields of a pydantic model, and the names by which it accepts them."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from .....evaluate import Argument, Class, Made, Value
from .....source.syntax import last_part
from ... import facts
from ...drafts import Draft
from ...shapes.bindings import Binding
from ...shapes.models import ModelReader, Variables
from .configuration import Configuration, configuration_of
from .variables import FieldVariables, own_variables


class PydanticReader(ModelReader):
    """Reads a model or a settings class."""

    @cached_property
    def _configuration(self) -> Configuration | None:
        return configuration_of(self.context, self.cls)

    @property
    def _is_settings(self) -> bool:
        return "BaseSettings" in map(last_part, self.cls.external_bases)

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        fields = super().own_fields(ancestor)
        fields.pop("model_config", None)
        return fields

    def names_of(self, name: str, draft: Draft, outer: Variables | None) -> tuple[str | None, Variables | None]:
        alias = _alias_of(draft)
        config = self._configuration_that_names(alias)
        if config is None:
            return None, None
        names = self._accepted_names(name, alias, config)
        if names is None:
            return None, None
        aliases, plain = names
        keyword = next(filter(str.isidentifier, (*plain, *aliases)), None)
        inherited = outer.below([*aliases, *plain]) if outer else None
        if draft.declaration and facts.ENV in draft.declaration.facts:  # pydantic 1 names the variable in the field
            aliases, plain = [], []
        own = own_variables(self.cls, config, aliases, plain) if self._is_settings else None
        return keyword, _joined(inherited, own)

    def _configuration_that_names(self, alias: Argument | None) -> Configuration | None:
        """The configuration, if a field's names follow from it."""
        config = self._configuration
        if config is not None and not alias and config.get("alias_generator") is not None:
            config = None
        if self._is_settings and (config is None or not isinstance(config.get("env_prefix", ""), str)):
            message = f"the variables of {self.cls.node.name} cannot be known without running it"
            self.context.incomplete(self.cls.frame, self.cls.node, message)
        return config

    def _accepted_names(
        self, name: str, alias: Argument | None, config: Configuration
    ) -> tuple[list[str], list[str]] | None:
        """The field's aliases, and its own name if that counts too. None if they cannot be known."""
        if alias is None or alias.value is None or config.get("validate_by_alias") is False:
            return [], [name]
        value = alias.value if isinstance(alias.value, Made) else self.context.machine.settle(alias.value)
        aliases = _names_in_alias(value)
        if aliases is None:
            return None
        if config.get("populate_by_name") or config.get("validate_by_name"):
            return aliases, [name]
        return aliases, []


def _alias_of(draft: Draft) -> Argument | None:
    if draft.declaration is None:
        return None
    keywords = draft.declaration.arguments.others
    return keywords.get("validation_alias") or keywords.get("alias")


def _names_in_alias(value: Value) -> list[str] | None:
    if isinstance(value, Made) and last_part(value.maker) == "AliasChoices":
        return [name for name in value.args if isinstance(name, str)]
    if isinstance(value, Made) and last_part(value.maker) == "AliasPath":
        return []  # the variable holds JSON with the value somewhere inside
    return [value] if isinstance(value, str) else None


def _joined(inherited: Variables | None, own: FieldVariables | None) -> Variables | None:
    if own is None:
        return inherited
    if isinstance(inherited, FieldVariables):
        return replace(own, names=[*inherited.names, *own.names])
    return own
