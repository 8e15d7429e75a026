"""Find a model's validators, and run those of a field or of the whole model."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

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
from sphinx_configdoc.loaders.python.declarations.registry import outcomes_of
from sphinx_configdoc.loaders.python.describe.annotations import Annotation
from sphinx_configdoc.loaders.python.library import first_match
from sphinx_configdoc.source.syntax import dotted, flatten, last_part, targets_of

from ..shared.conversions import Converter, each_leaf
from ..shared.hooks import ANY, TABLE, Uses, aside, call_hook, warn_of_hook, weigh
from ..shared.models import Field, ModelReader
from . import DECORATORS
from .types import changes_values, own_name

_MODES = {"BeforeValidator": "before", "AfterValidator": "after", "PlainValidator": "plain"}


class Validator(NamedTuple):
    """A function that pydantic calls with a field's value, or with the whole model's."""

    function: Value
    #: "before", "after" or "plain"; what any other makes of a value is unknown.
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

    def run(self, reader: ModelReader, value: Value) -> Value:
        """Return what it makes of a copy of the value."""
        function, cls, freeze = self.function, reader.cls, reader.context.machine.freeze
        if not isinstance(function, Function):
            return aside(reader.context, lambda: call_value(cls.frame, function, freeze(value)))
        takes_class = [parameter.arg for parameter in parameters_of(function)[:1]] == ["cls"]
        return aside(reader.context, lambda: call_hook(function, cls if takes_class else None, freeze(value)))


def validators_of(cls: Class) -> list[Validator]:
    """Return the validators of the class and its ancestors. One takes the place of another of its name."""
    found: dict[str, Validator] = {}
    for ancestor in reversed(cls.readable_lineage):
        for name, decorator, function in _decorated(ancestor):
            validator = _read(ancestor.frame, decorator, function)
            is_overridden = cls.find(name) is not ancestor.scope.names.get(name)
            found[name] = validator._replace(function=cls.find(name)) if is_overridden else validator
    return list(found.values())


def _decorated(cls: Class) -> Iterator[tuple[str, ast.expr, Value]]:
    """Yield each validator's name, decorator and function: `@decorator def name`, or `name = decorator(function)`."""
    for statement in flatten(cls.node.body):
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                for decorator in filter(partial(_verb, cls.frame), statement.decorator_list):
                    yield statement.name, decorator, cls.scope.names.get(statement.name, Unknown())
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=ast.Call() as decorator, args=[given])):
                if _verb(cls.frame, decorator):
                    yield name, decorator, cls.frame.machine.attempt(operand, cls.frame, given)


def _verb(frame: Frame, decorator: ast.expr) -> str | None:
    name = written_name(frame, decorator.func if isinstance(decorator, ast.Call) else decorator)[0]
    return last_part(name) if first_match(name, DECORATORS) else None


def _read(frame: Frame, decorator: ast.expr, function: Value) -> Validator:
    machine, verb = frame.machine, _verb(frame, decorator)
    as_call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    call = machine.attempt(prepare, frame, as_call)
    given, keywords = ([], {"**": call}) if isinstance(call, Unknown) else (call.values, call.keywords)
    options = {keyword: machine.settle(value) for keyword, value in keywords.items()}
    mode = options.get("mode", "before" if options.get("pre") else "after")
    if not isinstance(mode, str) or options.get("each_item") or "**" in options:
        mode = "unknown"
    if verb in ("model_validator", "root_validator"):
        return Validator(function, mode, takes_dict=verb == "root_validator" or mode != "after")
    fields = tuple(map(machine.settle, given)) or (Unknown(),)
    return Validator(function, mode, fields, always=bool(options.get("always")))


def annotated_validators(annotation: Annotation) -> list[Validator]:
    """Return the validators around the whole of an annotation, innermost first."""
    found = []
    for item in filter(changes_values, annotation.outer_metadata):
        given = [*item.args, item.kwargs.get("func")] if isinstance(item, OpaqueCall) else [None]
        found.append(Validator(given[0], _MODES.get(own_name(item), "unknown")))
    return found


def validated(reader: ModelReader, validators: list[Validator], convert: Converter, value: Value) -> Value:
    """Return the value after the validators, each of which wraps those before it, with `convert` innermost."""
    if not validators:
        return each_leaf(value, convert)
    *inner, outermost = validators
    run = partial(outermost.run, reader)
    match outermost.mode:
        case "before":
            return validated(reader, inner, convert, each_leaf(value, run))
        case "after":
            return each_leaf(validated(reader, inner, convert, value), run)
        case "plain":
            return each_leaf(value, run)
    return Unknown((value,))


def _uses_of(cls: Class, function: Value) -> Uses:
    """Return what a validator does to the dict that it gets. To put something else in its place writes every key."""
    functions = [function] if isinstance(function, Function) else []
    uses = Uses(cls, functions, TABLE)
    names = {node.id for node in uses.wholes if isinstance(node, ast.Name)}
    statements = [node for each in functions for node in ast.walk(each.node) if isinstance(node, ast.stmt)]
    rebinding = [node for node in statements if not names.isdisjoint(map(dotted, targets_of(node)))]
    results = [*rebinding, *(node for node in statements if isinstance(node, ast.Return))]
    if not results or any(getattr(node, "value", None) not in uses.wholes for node in results):
        uses.written.add(ANY)
    return uses


def apply_to_dict(reader: ModelReader, validator: Validator, fields: list[Field]) -> None:
    """Unsettle each default that a validator of the whole model changes, or may change."""
    if validator.mode == "after":
        given = {field.name: Unknown() if field.default is UNBOUND else field.default for field in fields}
    else:
        given = {field.keywords[0]: field.given.value for field in fields if field.given and field.keywords}
    outcomes = outcomes_of(validator.run(reader, given), dict) if validator.mode in ("before", "after") else []
    uses = _uses_of(reader.cls, validator.function)
    for field in fields:
        keys = dict.fromkeys((field.name, *field.keywords))
        field.hooked |= any(map(uses.may_see, keys))
        may_write = any(map(uses.may_write, keys))
        for value in [outcome[key] for outcome in outcomes for key in keys if key in outcome]:
            if field.default is UNBOUND and field.name not in given:
                field.default = Unknown((value,))  # the validator fills it in
            elif value is not field.default and value is not given.get(field.name, UNBOUND):
                weigh(field, value, may_write)
        if may_write and not outcomes:
            field.default = Unknown((field.default,))
    if not outcomes and uses.names_written(ANY) and isinstance(validator.function, Function):
        warn_of_hook(reader, validator.function)
