"""How a settings class reads the environment, after whatever it customises."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from sphinx_configdoc.interpreter import UNBOUND, Class, Failure, Function, Instance, OpaqueCall, Value, leaves
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.source.syntax import dotted, last_part

from ..shared.models import aside, call_hook
from .bounds import name_of
from .configuration import Configuration, settled

_ENVIRONMENT = "pydantic_settings.EnvSettingsSource"
_ARGUMENTS = "pydantic_settings.InitSettingsSource"
_FILES = ("pydantic_settings.DotEnvSettingsSource", "pydantic_settings.SecretsSettingsSource")
#: A subclass of the source that defines only these still reads the usual variables.
_PARSING_METHODS = {"prepare_field_value", "decode_complex_value"}


@dataclass
class Sources:
    """What the sources of a settings class come to."""

    #: The configuration of the source that reads variables; None if there is no such source.
    environment: Configuration | None = field(default_factory=dict)
    takes_arguments: bool = True
    #: The project has its own way to parse a variable's text.
    parses: bool = False


def sources_of(context: Context, cls: Class, method: Value) -> Sources | None:
    """The sources that `settings_customise_sources`, or its forerunner in version 1, returns; None if unknown."""
    if method is UNBOUND or method is None:
        return Sources()
    if not isinstance(method, Function):
        return None
    found = [_read(context, outcome) for outcome in _outcomes(context, cls, method)]
    if not found:
        return Sources() if _only_passes_on(method) else None
    return found[0] if found.count(found[0]) == len(found) else None


def _outcomes(context: Context, cls: Class, method: Function) -> list[list[Value]]:
    """The lists of sources that the method may return; none if it cannot be followed."""
    result = aside(context, lambda: _call(cls, method))
    outcomes = [leaf for leaf in leaves(result) if not isinstance(leaf, Failure)]
    return outcomes if all(isinstance(outcome, tuple | list) for outcome in outcomes) else []


def _call(cls: Class, method: Function) -> Value:
    makers = [_ARGUMENTS, _ENVIRONMENT, *_FILES]
    if method.name.endswith(".customise_sources"):
        given: list[Value] = [OpaqueCall((), maker) for maker in makers if "DotEnv" not in maker]
    else:
        given = [cls, *(OpaqueCall((), maker) for maker in makers)]
    return call_hook(method, cls, *given)


def _read(context: Context, listed: list[Value]) -> Sources | None:
    names = list(map(name_of, listed))
    takes_arguments = _ARGUMENTS in names
    match list(filter(_reads_variables, listed)):
        case [] if all(name.startswith("pydantic_settings.") for name in names):
            return Sources(None, takes_arguments)
        case [OpaqueCall() as reader] if len(reader.args) <= 1 and "**" not in reader.kwargs:
            return Sources(_options_of(context, reader), takes_arguments)
        case [Instance() as reader] if _only_parses(reader):
            return Sources({}, takes_arguments, parses=True)
    return None


def _options_of(context: Context, reader: OpaqueCall) -> Configuration:
    given = {name: value for name, value in reader.kwargs.items() if value is not None and name != "settings_cls"}
    return settled(context, given)


def _reads_variables(source: Value) -> bool:
    names = source.of.external_bases if isinstance(source, Instance) else [name_of(source)]
    return any(name.startswith("pydantic") and last_part(name) == "EnvSettingsSource" for name in names)


def _only_parses(reader: Instance) -> bool:
    if reader.scope.names or (reader.keywords or {}).keys() - {"settings_cls"}:
        return False
    own = [name for ancestor in reader.of.readable_lineage for name in ancestor.scope.names]
    return all(name in _PARSING_METHODS or name in ("__doc__", "__module__", "__qualname__") for name in own)


def _only_passes_on(method: Function) -> bool:
    """Whether the method hands pydantic's own source of variables on, to its result or to `super()`, untouched."""
    is_passed = False
    for node in ast.walk(method.node):
        name = dotted(node) or ""
        if name.startswith("env_settings.") or "EnvSettingsSource" in name.replace("DotEnv", ""):
            return False
        if name == "env_settings" and isinstance(getattr(node, "ctx", None), ast.Store):
            return False
        if isinstance(node, ast.Tuple | ast.List):
            is_passed |= "env_settings" in map(dotted, node.elts)
        elif isinstance(node, ast.Call) and dotted(node.func) == "super":
            is_passed = True
    return is_passed
