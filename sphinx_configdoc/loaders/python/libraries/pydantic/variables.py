"""The environment variables from which pydantic-settings reads a field."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, replace
from functools import partial

from .....evaluate import UNBOUND, Class, External, Function, Made, Unknown, Value, from_variable, missing_variable
from .....source.syntax import FunctionNode, dotted, last_part, string_of
from ...annotations import Annotation, annotation_of
from ...drafts import Draft
from ...readers import Booleans, converted
from ...shapes.models import ModelReader
from .configuration import Configuration

_BOOLEANS = Booleans("1 true yes on t y", "0 false no off f n")
_READS_VARIABLES = re.compile(r"env_settings|super|Env\w*Source")


@dataclass(frozen=True)
class FieldVariables:
    """The variables of a field, and the settings that lead from them to those of its own fields."""

    names: list[str]
    delimiter: str | None
    case_sensitive: bool
    #: How many more levels of nesting the delimiter can express; negative for any number.
    splits: int = -1

    def below(self, keys: list[str]) -> FieldVariables | None:
        """The variables of the inner field that has these names."""
        if not self.delimiter or not self.splits:
            return None
        names = [f"{outer}{self.delimiter}{key}" for outer in self.names for key in keys]
        return replace(self, names=_spelled(names, self.case_sensitive), splits=self.splits - 1)

    def feed(self, reader: ModelReader, name: str, draft: Draft) -> None:
        """Let the variables set the draft of a field."""
        type_name = None
        if not _is_validated(reader.cls, name):
            type_name = _plain_type(annotation_of(reader.context, draft))
        if self.names:
            draft.with_variables = partial(self._value, type_name)

    def _value(self, type_name: str | None, default: Value) -> Value:
        value = missing_variable(self.names[0]) if default is UNBOUND else default
        for name in reversed(self.names):
            value = from_variable(name, partial(converted, type_name=type_name, booleans=_BOOLEANS), value)
        return value


def own_variables(cls: Class, config: Configuration, aliases: list[str], plain: list[str]) -> FieldVariables | None:
    """The variables from which a settings class reads the field with these aliases and plain names."""
    prefix, delimiter = config.get("env_prefix", ""), config.get("env_nested_delimiter")
    if not isinstance(prefix, str) or isinstance(delimiter, Unknown) or not _reads_environment(cls):
        return None
    target = config.get("env_prefix_target", "variable")
    if target in ("alias", "all"):
        aliases = [prefix + alias for alias in aliases]
    if target in ("variable", "all"):
        plain = [prefix + name for name in plain]
    case_sensitive = config.get("case_sensitive") is True
    splits = config.get("env_nested_max_split")
    names = _spelled([*aliases, *plain], case_sensitive)
    return FieldVariables(names, delimiter, case_sensitive, splits if isinstance(splits, int) else -1)


def _spelled(names: list[str], case_sensitive: bool) -> list[str]:
    return names if case_sensitive else [name.upper() for name in names]


def _reads_environment(cls: Class) -> bool:
    """False where the class has replaced pydantic's own source of variables."""
    custom = cls.find("settings_customise_sources")
    if not isinstance(custom, Function):
        return True
    return any(_READS_VARIABLES.fullmatch(dotted(node) or "") for node in ast.walk(custom.node))


def _plain_type(annotation: Annotation) -> str | None:
    """The builtin type that a text is converted to, if nothing else has a say."""
    member = annotation.only_member
    if not isinstance(member, External) or not member.name.startswith("builtins."):
        return None
    if any(isinstance(item, Made) and "Validator" in item.maker for item in annotation.metadata):
        return None
    return last_part(member.name)


def _is_validated(cls: Class, name: str) -> bool:
    """Whether a validator of the project's may change what a variable gives."""
    statements = [statement for ancestor in cls.readable_lineage for statement in ancestor.node.body]
    methods = [statement for statement in statements if isinstance(statement, FunctionNode)]
    return any(_validates(decorator, name) for method in methods for decorator in method.decorator_list)


def _validates(decorator: ast.expr, name: str) -> bool:
    if not isinstance(decorator, ast.Call):
        return False
    verb = last_part(dotted(decorator.func))
    if verb in ("model_validator", "root_validator"):
        return True
    return verb.endswith("validator") and not {name, "*"}.isdisjoint(map(string_of, decorator.args))
