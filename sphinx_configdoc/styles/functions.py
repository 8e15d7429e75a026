"""The options that a function registers, assigns or returns."""

from __future__ import annotations

import ast

from ..evaluate import (
    UNBOUND,
    Class,
    Frame,
    Function,
    GaveUpError,
    Instance,
    Scope,
    Unknown,
    Value,
    evaluate,
    function_frame,
    operand,
    parameters_of,
    run_body,
)
from ..problems import Code, refuse
from ..source.comments import Spot
from ..source.syntax import default_nodes, docstring_node, dotted, flatten, string_of
from . import dicts, registrations
from .assignments import draft_for
from .bindings import Binding, Bindings, Site
from .drafts import Context, Draft


def function_drafts(context: Context, function: Function, owner: Class | None) -> list[Draft]:
    node = function.node
    assert not isinstance(node, ast.Lambda)
    frame = _frame_for(context, function, owner)
    before = len(context.recorder.declared)
    try:
        with context.machine.allowance():
            returned = run_body(frame)
    except (GaveUpError, RecursionError):
        message = "this function is too costly to follow"
        raise refuse(Code.SOURCE, message, frame.source.path, node.lineno) from None
    registered = context.recorder.declared[before:]
    drafts = _stored(context, frame, node.body, node.lineno)
    if not drafts and not any(declaration.name for declaration in registered):
        results = [inner.value for inner in flatten(node.body) if isinstance(inner, ast.Return) and inner.value]
        items = [item for result in results for item in dicts.written_items(frame, node.body, result, set())]
        if items:
            return dicts.dict_drafts(context, frame, returned, items, node.lineno, "")
        drafts = _locals(context, frame, node.body, node.lineno)
    return registrations.with_registered(context, drafts, registered, node.lineno)


def _frame_for(context: Context, function: Function, owner: Class | None) -> Frame:
    """A frame in which each parameter has its default, or stands for any object of its annotated class."""
    frame = function_frame(function)
    frame.stores = Scope()
    for position, parameter in enumerate(parameters_of(function)):
        value = function.defaults.get(parameter.arg, UNBOUND)
        if position == 0 and owner and function.binding != "staticmethod":
            value = owner if function.binding == "classmethod" else Instance(owner)
        elif value is UNBOUND and parameter.arg == "environ":
            value = context.machine.environ
        elif value is UNBOUND:
            hint = parameter.annotation
            cls = context.machine.attempt(operand, function.frame, hint) if hint else None
            value = Instance(cls) if isinstance(cls, Class) else Unknown()
        frame.scope.names[parameter.arg] = value
    for rest, empty in ((function.node.args.vararg, ()), (function.node.args.kwarg, {})):
        if rest:
            frame.scope.names[rest.arg] = empty
    return frame


def _stored(context: Context, frame: Frame, body: list[ast.stmt], floor: int) -> list[Draft]:
    """`self.port = 80`, `app.config["PORT"] = 80` and `config.setdefault("PORT", 80)`."""
    assert frame.stores
    found: dict[str, tuple[Binding, Value]] = {}
    keyed: set[str | None] = set()
    ordered = list(flatten(body))
    for statement, following in zip(ordered, [*ordered[1:], None], strict=True):
        match statement:
            case ast.Assign(targets=[target], value=node) | ast.AnnAssign(target=target, value=ast.expr() as node):
                name, value = _name_of(target), frame.stores.names.get(ast.unparse(target), Unknown())
                keyed.add(name if isinstance(target, ast.Subscript) and "conf" in ast.unparse(target).lower() else None)
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr="setdefault"), args=[key, node])):
                name = string_of(key)
                keyed.add(name)
                is_local = any(isinstance(part, ast.Name) and part.id in frame.scope.names for part in ast.walk(node))
                value = Unknown() if is_local else context.machine.attempt(evaluate, frame, node)
            case _:
                continue
        if name:
            spot = Spot(
                frame.source, name, statement.lineno, statement.end_lineno or 0, node, docstring_node(following), floor
            )
            binding = found[name][0] if name in found else Binding()
            binding.sites.append(Site(frame, spot, node, statement in body))
            if isinstance(statement, ast.AnnAssign):
                binding.annotation = frame, statement.annotation
            found[name] = binding, value
    drafts = [draft for name, (binding, value) in found.items() if (draft := draft_for(context, name, binding, value))]
    for draft in drafts:
        draft.kind = "named"
        _as_its_parameter(frame, draft)
    # Beside the keys of a config mapping, attributes are only the object's own state.
    return [draft for draft in drafts if draft.name in keyed] or drafts


def _as_its_parameter(frame: Frame, draft: Draft) -> None:
    """For `self.port = port`, the parameter has the type and the default."""
    assert frame.function
    for parameter in parameters_of(frame.function):
        if parameter.arg == draft.expression and not draft.other_spots:
            default = default_nodes(frame.function.node).get(parameter.arg)
            draft.expression = frame.source.segment(default) if default else None
            draft.value = draft.value if default else UNBOUND
            if parameter.annotation and not draft.annotation:
                draft.annotation = frame.function.frame, parameter.annotation
            return


def _name_of(target: ast.expr) -> str | None:
    if isinstance(target, ast.Subscript):
        return string_of(target.slice) if "environ" not in ast.unparse(target.value) else None
    return (dotted(target) or "").partition(".")[2] or None


def _locals(context: Context, frame: Frame, body: list[ast.stmt], floor: int) -> list[Draft]:
    drafts = []
    for name, binding in Bindings(frame, floor).read(body).items():
        value = frame.borrowed.get(name, frame.scope).names.get(name, UNBOUND)
        if binding.sites and not binding.definition and (draft := draft_for(context, name, binding, value)):
            draft.kind = "named"
            drafts.append(draft)
    return drafts
