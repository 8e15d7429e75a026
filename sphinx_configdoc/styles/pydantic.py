"""The names by which pydantic and pydantic-settings accept a field."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass

from ..evaluate import UNBOUND, Class, Instance, Made, Unknown, Value
from ..source.syntax import FunctionNode, dotted, last_part, string_of
from .drafts import Context, Draft

_READS_VARIABLES = re.compile(r"env_settings|super|Env\w*Source")


@dataclass(frozen=True)
class Parent:
    """The variables of a field, and the settings that lead from them to those of its own fields."""

    names: list[str]
    delimiter: str | None
    case_sensitive: bool
    #: How many more levels of nesting the delimiter can express; negative for any number.
    splits: int = -1


def _configuration(context: Context, cls: Class) -> dict[str, Value] | None:
    merged: dict[str, Value] = {}
    for ancestor in reversed(cls.readable_lineage):
        given = context.machine.state.resolved(ancestor.scope.names.get("model_config", {}))
        given = given.kwargs if isinstance(given, Made) and given.maker.endswith("ConfigDict") else given
        if isinstance(given, Instance) and any(base.endswith("ConfigDict") for base in given.of.external_bases):
            given = None if given.keywords is None else {key: item.value for key, item in given.keywords.items()}
        if not isinstance(given, dict) or "**" in given:
            return None
        legacy = ancestor.scope.names.get("Config")
        merged |= {**(legacy.scope.names if isinstance(legacy, Class) else {}), **given, **ancestor.keywords}
    return {key: context.machine.settle(value) for key, value in merged.items() if key != "env_file"}


def _aliases(value: Value) -> list[str] | None:
    """The names in an alias; None if they cannot be known."""
    if isinstance(value, Made) and last_part(value.maker) == "AliasChoices":
        return [name for name in value.args if isinstance(name, str)]
    if isinstance(value, Made) and last_part(value.maker) == "AliasPath":
        return []  # the variable holds JSON with the value somewhere inside
    return [value] if isinstance(value, str) else None


def names_of(
    context: Context, cls: Class, name: str, draft: Draft, parent: Parent | None
) -> tuple[str | None, Parent | None]:
    """The keyword that sets a field, and its environment variables. Either is None where it is unknown."""
    facts = draft.declaration.facts if draft.declaration else {}
    if not any(base.startswith("pydantic") for base in cls.external_bases):
        keyword = draft.declaration.text_of("alias") if draft.declaration else None
        return keyword or name, _below(parent, [name])
    config = _configuration(context, cls)
    given = facts.get("validation_alias") or facts.get("alias")
    is_settings = any(last_part(base) == "BaseSettings" for base in cls.external_bases)
    is_named = config is not None and (given or config.get("alias_generator") is None)
    if is_settings and not (is_named and isinstance((config or {}).get("env_prefix", ""), str)):
        context.incomplete(cls.frame, cls.node, f"the variables of {cls.node.name} cannot be known without running it")
    if config is None or not is_named:
        return None, None
    value = given.value if given and config.get("validate_by_alias") is not False else None
    aliases = [] if value is None else _aliases(value if isinstance(value, Made) else context.machine.settle(value))
    if aliases is None:
        return None, None
    by_name = [name] if value is None or config.get("populate_by_name") or config.get("validate_by_name") else []
    keyword = next((candidate for candidate in (*by_name, *aliases) if candidate.isidentifier()), None)
    found = _below(parent, [*aliases, *by_name])
    prefix, delimiter = config.get("env_prefix", ""), config.get("env_nested_delimiter")
    if not is_settings or not isinstance(prefix, str) or isinstance(delimiter, Unknown) or not _reads_environment(cls):
        return keyword, found
    target = config.get("env_prefix_target", "variable")
    own = [prefix * (target in ("alias", "all")) + alias for alias in aliases]
    own += [prefix * (target in ("variable", "all")) + plain for plain in by_name]
    if "env" in facts:  # pydantic 1 names the variable in the field
        own = []
    case_sensitive = config.get("case_sensitive") is True
    own = own if case_sensitive else [variable.upper() for variable in own]
    splits = config.get("env_nested_max_split")
    return keyword, Parent(
        [*(found.names if found else []), *own], delimiter, case_sensitive, splits if isinstance(splits, int) else -1
    )


def _below(parent: Parent | None, keys: list[str]) -> Parent | None:
    if parent is None or not parent.delimiter or not parent.splits:
        return None
    names = [f"{outer}{parent.delimiter}{key}" for outer in parent.names for key in keys]
    names = names if parent.case_sensitive else [name.upper() for name in names]
    return Parent(names, parent.delimiter, parent.case_sensitive, parent.splits - 1)


def _reads_environment(cls: Class) -> bool:
    """False where the class has replaced pydantic's own source of variables."""
    custom = cls.find("settings_customise_sources")
    return (
        custom is UNBOUND
        or not hasattr(custom, "node")
        or any(_READS_VARIABLES.fullmatch(dotted(node) or "") for node in ast.walk(custom.node))
    )


def is_validated(cls: Class, name: str) -> bool:
    """Whether a validator of the project's may change what a variable gives."""
    methods = [
        node for ancestor in cls.readable_lineage for node in ancestor.node.body if isinstance(node, FunctionNode)
    ]
    decorators = [item for method in methods for item in method.decorator_list if isinstance(item, ast.Call)]
    return any(
        last_part(dotted(item.func)) in ("model_validator", "root_validator")
        or (last_part(dotted(item.func)).endswith("validator") and {name, "*"} & set(map(string_of, item.args)))
        for item in decorators
    )
