"""Find a model's validators, and run those of a field or of the whole model."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Frame,
    Function,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    operand,
    parameters_of,
    prepare,
    written_name,
)
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.describe.annotations import Annotation
from sphinx_configdoc.loaders.python.library import first_match
from sphinx_configdoc.source.syntax import dotted, last_part, string_of

from ..shared.conversions import each_leaf
from ..shared.fields import Field
from ..shared.hooks import aside, call_hook, only_reads, outcomes_of, warn_of_hook, weigh
from ..shared.models import ModelReader
from .configuration import DECORATORS
from .types import changes_values, own_name

_MODES = {"BeforeValidator": "before", "AfterValidator": "after", "PlainValidator": "plain", "WrapValidator": "wrap"}


@dataclass(frozen=True)
class Validator:
    """A function that pydantic calls with a field's value, or with the whole model's."""

    function: Value
    #: "before", "after", "plain" or "wrap"; anything else is not modelled.
    mode: str
    #: Empty for a validator of the whole model.
    fields: tuple[Value, ...] = ()
    #: It also runs on a default.
    always: bool = False
    #: It gets the values as a dict, and not the instance.
    takes_dict: bool = False

    def is_for(self, name: str) -> bool:
        """Return whether it may validate the field."""
        return any(field in (name, "*") or not isinstance(field, str) for field in self.fields)

    def run(self, cls: Class, value: Value) -> Value:
        """Return what it makes of a value."""
        function = self.function
        if not isinstance(function, Function):
            return call_value(cls.frame, function, value)
        takes_class = [parameter.arg for parameter in parameters_of(function)[:1]] == ["cls"]
        return call_hook(function, cls if takes_class else None, value)


def validators_of(cls: Class) -> list[Validator]:
    """Return the validators of the class and its ancestors. One takes the place of another of its name."""
    found: dict[str, Validator] = {}
    for ancestor in reversed(cls.readable_lineage):
        for name, decorator, function in _decorated(ancestor):
            if validator := _read(ancestor.frame, decorator, function):
                is_overridden = cls.find(name) is not ancestor.scope.names.get(name)
                found[name] = replace(validator, function=cls.find(name)) if is_overridden else validator
    return list(found.values())


def _decorated(cls: Class) -> Iterator[tuple[str, ast.expr, Value]]:
    """Yield each name, decorator and function of `@decorator def name`, and of `name = decorator(function)`."""
    for statement in cls.node.body:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                for decorator in statement.decorator_list:
                    yield statement.name, decorator, cls.scope.names.get(statement.name, Unknown())
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=ast.Call() as decorator, args=[given])):
                if _verb(cls.frame, decorator):
                    yield name, decorator, cls.frame.machine.attempt(operand, cls.frame, given)


def _verb(frame: Frame, decorator: ast.expr) -> str | None:
    name = written_name(frame, decorator.func if isinstance(decorator, ast.Call) else decorator)[0]
    return last_part(name) if first_match(name, DECORATORS) else None


def _read(frame: Frame, decorator: ast.expr, function: Value) -> Validator | None:
    verb = _verb(frame, decorator)
    if verb is None:
        return None
    fields, options = _arguments(frame, decorator)
    mode = options.get("mode", "before" if options.get("pre") else "after")
    if not isinstance(mode, str) or options.get("each_item") or "**" in options:
        mode = "unknown"
    if verb in ("model_validator", "root_validator"):
        return Validator(function, mode, takes_dict=verb == "root_validator" or mode != "after")
    return Validator(function, mode, fields or (Unknown(),), always=bool(options.get("always")))


def _arguments(frame: Frame, decorator: ast.expr) -> tuple[tuple[Value, ...], dict[str, Value]]:
    if not isinstance(decorator, ast.Call):
        return (), {}
    machine = frame.machine
    call = machine.attempt(prepare, frame, decorator)
    if isinstance(call, Unknown):
        return (), {"**": call}
    return tuple(map(machine.settle, call.values)), {key: machine.settle(item) for key, item in call.keywords.items()}


def annotated_validators(annotation: Annotation) -> list[Validator]:
    """Return the validators around the whole of an annotation, innermost first."""
    found = []
    for item in filter(changes_values, annotation.outer_metadata):
        given = [*item.args, item.kwargs.get("func")] if isinstance(item, OpaqueCall) else [None]
        found.append(Validator(given[0], _MODES.get(own_name(item), "unknown")))
    return found


def validated(
    context: Context, cls: Class, validators: list[Validator], convert: Callable[[Value], Value], value: Value
) -> Value:
    """Return the value after the validators, each of which wraps those before it, with `convert` innermost."""
    if not validators:
        return each_leaf(value, convert)
    *inner, outermost = validators
    freeze = context.machine.freeze

    def run(given: Value) -> Value:
        return each_leaf(given, lambda leaf: aside(context, lambda: outermost.run(cls, freeze(leaf))))

    if outermost.mode == "before":
        return validated(context, cls, inner, convert, run(value))
    if outermost.mode == "after":
        return run(validated(context, cls, inner, convert, value))
    if outermost.mode == "plain":
        return run(value)
    return validated(context, cls, inner, convert, value) if _only_checks(outermost) else Unknown((value,))


def apply_to_dict(reader: ModelReader, validator: Validator, fields: list[Field]) -> None:
    """Unsettle each default that the validator changes, or may change."""
    given = _input(fields, sees_defaults=validator.mode == "after")
    outcomes = _outcomes(reader, validator, given)
    is_lost = not outcomes and not _only_checks(validator)
    words = _words_in(validator.function)
    for field in fields:
        is_named = words is None or not words.isdisjoint((field.name, *field.keywords))
        field.hooked |= is_named
        for outcome in outcomes:
            _take(reader, field, outcome, given)
        if is_named and is_lost:
            field.default = Unknown((field.default,))
    if is_lost and words is None and isinstance(validator.function, Function):
        warn_of_hook(reader, validator.function)


def _outcomes(reader: ModelReader, validator: Validator, given: dict[str, Value]) -> list[dict[str, Value]]:
    """Return the dicts that the validator may return; none if it cannot be followed."""
    if validator.mode not in ("before", "after"):
        return []
    context = reader.context
    return outcomes_of(context, lambda: validator.run(reader.cls, context.machine.freeze(given)), dict)


def _input(fields: list[Field], sees_defaults: bool) -> dict[str, Value]:
    if sees_defaults:
        return {field.name: Unknown() if field.default is UNBOUND else field.default for field in fields}
    return {field.keywords[0]: field.given.value for field in fields if field.given and field.keywords}


def _take(reader: ModelReader, field: Field, outcome: dict[str, Value], given: dict[str, Value]) -> None:
    for result in [outcome[key] for key in dict.fromkeys((field.name, *field.keywords)) if key in outcome]:
        if field.default is UNBOUND and field.name not in given:
            field.default = Unknown((result,))  # the validator fills it in
        elif not any(result is value for value in (field.default, given.get(field.name, UNBOUND))):
            weigh(reader.context, field, result, may_write=field.hooked)


def _only_checks(validator: Validator) -> bool:
    """Return whether it only reads what it is given, and hands that back as it is or through pydantic's handler."""
    function = validator.function
    if not isinstance(function, Function) or not isinstance(function.node, ast.FunctionDef):
        return False
    names = [parameter.arg for parameter in parameters_of(function) if parameter.arg != "cls"]
    if not names or not isinstance(function.node.body[-1], ast.Return | ast.Try):
        return False
    passed = f"{names[1]}({names[0]})" if validator.mode == "wrap" and names[1:] else names[0]
    returned = [node.value for node in ast.walk(function.node) if isinstance(node, ast.Return)]
    is_passed = bool(returned) and all(node and ast.unparse(node) == passed for node in returned)
    return is_passed and only_reads(function, names[0])


def _words_in(function: Value) -> set[str] | None:
    """Return the keys that the function spells out; None if it may also reach others."""
    if not isinstance(function, Function):
        return None
    parameters = {parameter.arg for parameter in parameters_of(function)} - {"cls"}
    words = set()
    for node in ast.walk(function.node):
        if isinstance(node, ast.For | ast.While | ast.comprehension) or _merges_or_passes_on(node, parameters):
            return None
        words.add(node.arg if isinstance(node, ast.keyword) else string_of(node))
    return set(filter(None, words))


def _merges_or_passes_on(node: ast.AST, parameters: set[str]) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr="update"), args=[argument]):
            return not isinstance(argument, ast.Dict)
        case ast.Call():
            is_harmless = dotted(node.func) in ("isinstance", "dict", "len", *parameters)
            arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
            return not is_harmless and any(dotted(argument) in parameters for argument in arguments)
        case ast.Dict():
            return any(
                key is None and dotted(item) not in parameters for key, item in zip(node.keys, node.values, strict=True)
            )
        case ast.Subscript(ctx=ast.Store()):
            return string_of(node.slice) is None
        case ast.Return(value=ast.Call() as call):
            return dotted(call.func) not in parameters
    return isinstance(node, ast.BitOr)
