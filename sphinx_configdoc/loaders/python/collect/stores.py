"""What a function stores into other objects: `self.port = 80`, `app.config["PORT"] = 80`, `setdefault("PORT", 80)`."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Frame,
    Unknown,
    Value,
    evaluate,
    get_attribute,
    get_item,
    parameters_of,
)
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import FunctionNode, default_nodes, docstring_node, dotted, string_of

from ..candidate import Candidate, span_of
from ..context import Context
from .assignments import candidate_for, computed_candidates
from .bindings import Binding, Site
from .items import ItemFinder
from .steps import Step, receiver_of, steps_of

_CONFIG_NAMES = ("config", "conf", "settings", "options", "defaults")


@dataclass(frozen=True)
class _Stored:
    name: str
    node: ast.expr
    value: Value
    #: It is a key of a config mapping, not an attribute.
    is_key: bool
    #: Where it starts, if its statement stores several.
    start: ast.AST | None = None


def stored_candidates(context: Context, frame: Frame, function: FunctionNode) -> list[Candidate]:
    """The options that the function, which has run in `frame`, stored."""
    bindings: dict[str, Binding] = {}
    values: dict[str, Value] = {}
    keys: set[str] = set()
    for step in steps_of(frame, function):
        _warn_of_computed_key(context, step)
        for stored in _stored_by(frame, step):
            binding = bindings.setdefault(stored.name, Binding())
            binding.sites.append(_site(step, stored))
            if isinstance(step.statement, ast.AnnAssign) and stored.start is None:
                binding.annotation = step.frame, step.statement.annotation
            values[stored.name] = stored.value
            if stored.is_key:
                keys.add(stored.name)
    candidates = _candidates(context, frame, bindings, values)
    # Beside the keys of a config mapping, attributes are only the object's own state.
    if keys:
        return [candidate for candidate in candidates if candidate.name in keys]
    return candidates + _set_by_computed_names(context, frame, function, set(bindings))


def _site(step: Step, stored: _Stored) -> Site:
    statement, frame = step.statement, step.frame
    lines = statement.lineno, statement.end_lineno or 0
    span = SourceSpan(frame.source, stored.name, *lines, stored.node, docstring_node(step.following), step.floor)
    if stored.start:
        span = span_of(frame, stored.name, stored.start, stored.node, statement.lineno)
    by_default = frame.machine.conditions.runs_by_default(statement) or None
    return Site(frame, span, stored.node, step.always, by_default=by_default)


def _set_by_computed_names(
    context: Context, frame: Frame, function: FunctionNode, written: set[str]
) -> list[Candidate]:
    """What `setattr(self, key, value)` has set, over a table that is known."""
    instance = receiver_of(frame)
    if instance is None:
        return []
    unwritten = {name: value for name, value in instance.scope.names.items() if name not in written}
    return computed_candidates(context, frame, unwritten, function.lineno, "named")


def _candidates(
    context: Context, frame: Frame, bindings: dict[str, Binding], values: dict[str, Value]
) -> list[Candidate]:
    candidates = []
    for name, binding in bindings.items():
        if candidate := candidate_for(context, name, binding, values[name]):
            candidate.kind = "named"
            candidate.is_override = not any(site.runs_by_default for site in binding.sites)
            _take_from_parameter(frame, candidate)
            candidates.append(candidate)
    return candidates


def _stored_by(frame: Frame, step: Step) -> list[_Stored]:
    stored = None
    match step.statement:
        case ast.Assign(targets=[target], value=node) | ast.AnnAssign(target=target, value=ast.expr() as node):
            if _is_whole_config(step, target, node):
                return _items(step, target, node)
            stored = _assigned(frame, step, target, node)
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="setdefault"), args=[key, node])):
            stored = _defaulted(step, key, node)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="update" | "from_mapping")) as call):
            return _items(step, owner, call) if _is_config(owner) else []
    return [stored] if stored else []


def _is_config(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr.lstrip("_") in _CONFIG_NAMES


def _is_whole_config(step: Step, target: ast.expr, node: ast.expr) -> bool:
    """`self.config = {...}`, where that is the greater part of what the function sets."""
    assert step.frame.function
    if not _is_config(target) or not isinstance(node, ast.Dict):
        return False
    attributes = (part for part in ast.walk(step.frame.function.node) if isinstance(part, ast.Attribute))
    return len(node.keys) > len({part.attr for part in attributes if isinstance(part.ctx, ast.Store)})


def _items(step: Step, mapping: ast.expr, node: ast.expr) -> list[_Stored]:
    """The items that one statement puts into a config mapping."""
    frame = step.frame
    held = frame.machine.resolved(_evaluated_again(frame, mapping))
    stored = []
    for item in ItemFinder(frame, frame.source.tree.body).of_expression(node):
        if isinstance(item.key, str) and item.frame is frame:
            if isinstance(held, dict):
                value = frame.machine.attempt(get_item, frame, held, item.key)
            else:
                value = _unless_local(step, item.value) if step.always else Unknown()
            stored.append(_Stored(item.key, item.value, value, is_key=True, start=item.start))
    return stored


def _evaluated_again(frame: Frame, node: ast.expr) -> Value:
    return frame.machine.attempt(evaluate, frame, node)


def _warn_of_computed_key(context: Context, step: Step) -> None:
    """`config.setdefault(key, value)` in a loop, over a table that stands elsewhere."""
    calls = ast.walk(step.statement) if isinstance(step.statement, ast.For) else ()
    for call in calls:
        match call:
            case ast.Call(func=ast.Attribute(value=owner, attr="setdefault"), args=[ast.Name(), _]) if _is_config(
                owner
            ):
                message = "this loop sets defaults that are not listed; document the table that it reads as a target"
                context.incomplete(step.frame, step.statement, message)


def _assigned(frame: Frame, step: Step, target: ast.expr, node: ast.expr) -> _Stored | None:
    assert frame.stores
    name = _name_of(target)
    if not name:
        return None
    written = ast.unparse(target)
    is_key = isinstance(target, ast.Subscript) and "conf" in written.lower()
    value = frame.stores.names.get(written, Unknown())
    instance = receiver_of(frame)
    if instance and written == f"{step.receiver}.{name}":
        value = instance.scope.names.get(name, value)
        if not step.always and instance.of.find(name) is not UNBOUND:
            value = frame.machine.attempt(get_attribute, frame, instance, name)
    elif step.frame is not frame:
        return _Stored(name, node, Unknown(), is_key) if is_key else None
    return _Stored(name, node, value, is_key)


def _defaulted(step: Step, key: ast.expr, node: ast.expr) -> _Stored | None:
    name = string_of(key)
    if not name:
        return None
    return _Stored(name, node, _unless_local(step, node), is_key=True)


def _unless_local(step: Step, node: ast.expr) -> Value:
    """A local name may have had another value at the time."""
    uses_local = any(isinstance(part, ast.Name) and part.id in step.local_names for part in ast.walk(node))
    return Unknown() if uses_local else _evaluated_again(step.frame, node)


def _name_of(target: ast.expr) -> str | None:
    if not isinstance(target, ast.Subscript):
        return (dotted(target) or "").partition(".")[2]
    if "environ" in ast.unparse(target.value):
        return None
    return string_of(target.slice)


def _take_from_parameter(frame: Frame, candidate: Candidate) -> None:
    """For `self.port = port`, the parameter has the type and the default."""
    function = frame.function
    assert function
    parameter = next((item for item in parameters_of(function) if item.arg == candidate.expression), None)
    if parameter is None or candidate.other_spans or candidate.frame is not frame:
        return
    if parameter.annotation and not candidate.annotation:
        candidate.annotation = function.frame, parameter.annotation
    if candidate.is_override:
        return
    if default := default_nodes(function.node).get(parameter.arg):
        candidate.expression = frame.source.segment(default)
    else:
        candidate.expression = None
        candidate.value = UNBOUND
