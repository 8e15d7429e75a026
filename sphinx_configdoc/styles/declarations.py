"""A call that declares an option, and how its arguments map to facts."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..evaluate import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    Function,
    Instance,
    Stream,
    Unknown,
    Value,
    bind_arguments,
    parameters_of,
)
from ..source.syntax import dotted, last_part
from .factories import KEY_OF_PARAMETER, Factory, Place


@dataclass(eq=False)
class Declaration:
    call: Call
    factory: Factory
    #: The arguments by the fact that each carries; the others by their own keyword.
    facts: dict[str, Argument]
    #: The default as an inner call received it, which may have come through the environment.
    inner_default: Value = UNBOUND
    #: What the call returned, if that is an object of the project's.
    instance: Instance | None = None
    #: The call returns the option's value, so it stays whole as the expression.
    returns_value: bool = False
    #: Recognised by its parameter names rather than by a row.
    inferred: bool = False
    #: The callee takes a description, which a mere look-up of a value would not.
    describable: bool = True
    #: The checks that the code had passed when it made the call.
    guards: tuple[Value, ...] = ()
    prefix: str = ""
    group: str | None = None
    variables: list[str] = field(default_factory=list)

    def value_of(self, key: str) -> Value:
        """A fact's value with no variable set, or `UNBOUND`."""
        argument = self.facts.get(key)
        return self.call.frame.machine.settle(argument.value) if argument else UNBOUND

    def text_of(self, key: str) -> str | None:
        value = self.value_of(key)
        return value if isinstance(value, str) else None

    @property
    def name(self) -> str | None:
        name = self.text_of("name")
        return self.prefix + name.lstrip("-") if name else None


def pick(call: Call, places: Mapping[str, Place]) -> dict[str, Argument]:
    """Map a call's arguments to facts by a row's places, then by the usual parameter names."""
    signature = signature_of(call)
    named = signature.given if signature else call.kwargs
    facts = {KEY_OF_PARAMETER.get(name, name): argument for name, argument in named.items()}
    for key, place in places.items():
        for option in place if isinstance(place, tuple) else (place,):
            if isinstance(option, int) and option < len(call.args):
                facts[key] = call.args[option]
            elif isinstance(option, int) and signature and option < len(signature.parameters):
                if argument := named.get(signature.parameters[option]):
                    facts[key] = argument
            elif isinstance(option, str) and option in named:
                facts[key] = named[option]
    _spread_metadata(facts)
    if (first := facts.pop("default_or_element", None)) and not _is_element_type(first):
        facts.setdefault("default", first)
    return {key: _listed(argument) for key, argument in facts.items()}


def _is_element_type(argument: Argument) -> bool:
    """Whether the first argument of a container trait is `Unicode()` or the like, rather than a default."""
    node = argument.node.func if isinstance(argument.node, ast.Call) else argument.node
    return (
        argument.value is None
        or (node is not None and last_part(dotted(node)).istitle())
        or (isinstance(argument.node, ast.Call) and isinstance(argument.value, Unknown | Instance))
    )


def _listed(argument: Argument) -> Argument:
    is_stream = isinstance(argument.value, Stream)
    return Argument(argument.value.items, argument.node, argument.frame) if is_stream else argument


def _spread_metadata(facts: dict[str, Argument]) -> None:
    for keyword in ("metadata", "json_schema_extra"):
        if (metadata := facts.get(keyword)) and isinstance(metadata.value, dict):
            for name, value in metadata.value.items():
                if KEY_OF_PARAMETER.get(name) in ("description", "choices", "deprecated", "hidden", "env"):
                    facts.setdefault(KEY_OF_PARAMETER[name], Argument(value))


def is_dataclass(cls: Class) -> bool:
    return any(last_part(name) == "dataclass" or name.startswith(("attr.", "attrs.")) for name in cls.decorators)


def dataclass_fields(cls: Class) -> list[str]:
    fields = [
        name
        for ancestor in reversed(cls.readable_lineage)
        for name, statement in ancestor.annotated_fields()
        if "ClassVar" not in ast.unparse(statement.annotation)
    ]
    return list(dict.fromkeys(fields))


@dataclass
class Signature:
    parameters: list[str]
    given: dict[str, Argument]
    defaults: Mapping[str, Value]


def signature_of(call: Call) -> Signature | None:
    """The callee's parameters with the call's arguments bound to them, if its source can be read."""
    callee = call.callee
    if isinstance(callee, Class) and is_dataclass(callee) and "__init__" not in callee.scope.names:
        fields = dataclass_fields(callee)
        defaults = {name: callee.find(name) for name in fields}
        return Signature(fields, {**dict(zip(fields, call.args, strict=False)), **call.kwargs}, defaults)
    function = callee
    if isinstance(callee, Class | Instance):
        function = callee.find("__init__") if isinstance(callee, Class) else callee.of.find("__call__")
    elif isinstance(callee, Bound):
        function = callee.method
    if not isinstance(function, Function):
        return None
    receiver = [] if function is callee else [Argument(None)]
    bound = bind_arguments(function, [*receiver, *call.args], call.kwargs)
    if bound is None:
        return None
    parameters = [parameter.arg for parameter in parameters_of(function)][len(receiver) :]
    given = {name: bound[name] for name in parameters if name in bound}
    return Signature(parameters, {**call.kwargs, **given}, function.defaults)


def infer(call: Call) -> Declaration | None:
    """Read a call as a declaration if its parameters are named like one's."""
    signature = signature_of(call)
    parameters = [*signature.parameters, *call.kwargs] if signature else list(call.kwargs)
    keys = {KEY_OF_PARAMETER.get(parameter) for parameter in parameters}
    places: dict[str, Place] = {}
    if "default" not in keys and "description" in keys and {"value", "initial"} & set(parameters):
        places["default"] = "value" if "value" in parameters else "initial"
    elif not keys & {"default", "default_factory"}:
        if not (_is_registrar(call) and "description" in keys):
            return None
    elif not keys & ({"name", "description", "env", "choices"} if signature else {"description"}):
        if not _is_option_class(call.callee):
            return None
    if "name" not in keys and call.args and isinstance(call.values[0], str) and (not signature or _is_registrar(call)):
        places["name"] = _longest_spelling(call)
    fallback = UNBOUND
    if signature:
        default = next((p for p in signature.parameters if KEY_OF_PARAMETER.get(p) == "default"), None)
        fallback = signature.defaults.get(default or str(places.get("default")), UNBOUND)
    if fallback is UNBOUND and (not signature or "default" not in map(KEY_OF_PARAMETER.get, signature.parameters)):
        fallback = call.frame.machine.unknown()
    return Declaration(
        call, Factory(places, fallback=fallback), pick(call, places), inferred=True, describable="description" in keys
    )


def _is_option_class(callee: Value) -> bool:
    lineage = callee.readable_lineage if isinstance(callee, Class) else []
    return any(ancestor.node.name.endswith(("Option", "Setting", "Flag", "Opt")) for ancestor in lineage)


def _is_registrar(call: Call) -> bool:
    """`parser.add_argument("--x", help=...)` declares an option even where it gives no default."""
    verb = call.written.rpartition(".")[2].lower().replace("_", "")
    return verb in ("addargument", "addoption", "addini", "addsetting", "registeroption", "define", "defineoption")


def _longest_spelling(call: Call) -> int:
    flags = [index for index, value in enumerate(call.values) if isinstance(value, str) and value.startswith("--")]
    return flags[0] if flags else 0
