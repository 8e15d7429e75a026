"""The options in a dict of defaults."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ..evaluate import (
    Argument,
    Call,
    Frame,
    Function,
    Import,
    Module,
    Unknown,
    Value,
    call_value,
    evaluate,
    get_item,
    leaves,
    parameters_of,
)
from ..source.comments import Spot
from ..source.syntax import dotted, flatten, names_bound
from .declarations import Declaration
from .drafts import Context, Draft, spot_of
from .factories import KEY_OF_PARAMETER, Factory

#: The frame, key, start and value of one written item, and the line where its dict starts.
_Item = tuple[Frame, Value, ast.AST, ast.expr, int]


def dict_drafts(context: Context, frame: Frame, value: Value, items: list[_Item], line: int, path: str) -> list[Draft]:
    machine = context.machine
    written: dict[str, list[tuple[Frame, Spot, ast.expr | None]]] = {}
    for where, key, first, given, floor in items:
        if isinstance(key, str):
            written.setdefault(key, []).append((where, spot_of(where, key, first, given, floor), given))
    settled = value if machine.state.is_concrete(value) else machine.settle(value)
    keys = list(settled) if isinstance(settled, dict) else list(written)
    if not isinstance(settled, dict):
        context.incomplete(
            frame, ast.Pass(lineno=line), "the keys of this dict cannot all be known without running the code"
        )
    drafts = []
    for key in keys:
        if not isinstance(key, str):
            continue
        sites = written.get(key) or [
            (frame, Spot(frame.source, key, line, line, owns_above=False, owns_beside=False), None)
        ]
        where, spot, node = sites[-1] if isinstance(settled, dict) else sites[0]
        item = machine.attempt(get_item, frame, value, key)
        others = [other for _, other, _ in reversed(sites) if other is not spot]
        draft = Draft(key, spot, where, item, where.source.segment(node) if node else None, others, kind="named")
        draft.conditional = len(sites) > 1
        draft.declaration = context.recorder.declaration_of(item, node) or _as_declaration(where, item, node)
        if isinstance(item, Function) and not parameters_of(item) and (isinstance(node, ast.Lambda | ast.Call)):
            draft.value = machine.attempt(call_value, frame, item)
            draft.expression = where.source.segment(node.body) if isinstance(node, ast.Lambda) else draft.expression
        elif path and not draft.declaration:
            draft.setter = f"{path}[{key!r}] = {{value}}"
        draft.read_as = [f"{path}.{key}"] if path else []
        drafts.append(context.counted(draft))
    return drafts


def _as_declaration(frame: Frame, item: Value, node: ast.expr | None) -> Declaration | None:
    """`{"default": 3, "help": "..."}` describes an option."""
    keys = {KEY_OF_PARAMETER.get(key): key for key in item} if isinstance(item, dict) else {}
    if "default" not in keys or not keys.keys() & {"description", "type", "env", "choices"}:
        return None
    nodes = (
        dict(zip([getattr(key, "value", None) for key in node.keys], node.values, strict=True))
        if isinstance(node, ast.Dict)
        else {}
    )
    facts = {fact: Argument(item[key], nodes.get(key), frame) for fact, key in keys.items() if fact}
    return Declaration(Call(frame, None, None, []), Factory(), facts)


def is_mapping_name(name: str | None) -> bool:
    return bool(re.search(r"(?i)(?<!default)dict$|mapping(?:proxytype)?$", name or ""))


def unwrapped(frame: Frame, body: list[ast.stmt], name: str, value: Value) -> Value:
    """The dict inside `ImmutableDict({...})` and the like, if nothing else assigns to or into the name."""
    uses = [node for statement in body for node in ast.walk(statement) if getattr(node, "id", None) == name]
    calls_made = [getattr(statement, "value", None) for statement in body if name in names_bound(statement)]
    call = calls_made[0] if len(calls_made) == 1 else None
    if isinstance(value, dict) or not isinstance(call, ast.Call) or not is_mapping_name(dotted(call.func)):
        return value
    is_frozen = re.search("(?i)immutable|frozen|proxy", dotted(call.func) or "")
    if len(uses) > 1 and not is_frozen:
        return value
    plain = ast.Call(ast.Name("dict", ast.Load()), call.args, call.keywords)
    return frame.machine.attempt(evaluate, frame, ast.copy_location(plain, call))


def is_dict(context: Context, value: Value, items: list[_Item]) -> bool:
    return any(isinstance(leaf, dict) for leaf in leaves(value)) or (
        isinstance(settled := context.machine.settle(value), dict) or (isinstance(settled, Unknown) and bool(items))
    )


def items_for(frame: Frame, body: list[ast.stmt], name: str, seen: set[tuple[str, str]]) -> list[_Item]:
    """Where the items of the dict called `name` are written, in order."""
    if (frame.module.name, name) in seen:
        return []
    seen.add((frame.module.name, name))
    found: list[_Item] = []
    for statement in flatten(body):
        match statement:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=owner), slice=key) as target]) if owner == name:
                found.append((frame, _key(frame, key), target, statement.value, statement.lineno))
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() if statement.value and name in names_bound(statement):
                found += written_items(frame, body, statement.value, seen)
            case ast.Expr(value=ast.Call(func=callee) as call) if dotted(callee) == f"{name}.update":
                found += written_items(frame, body, call, seen)
    imported = frame.module.scope.names.get(name)
    if not found and isinstance(imported, Import) and imported.attribute:
        origin = frame.machine.modules.get(imported.module)
        if isinstance(origin, Module) and origin.source:
            return items_for(frame.machine.modules.frame(origin), origin.source.tree.body, imported.attribute, seen)
    return found


def written_items(frame: Frame, body: list[ast.stmt], node: ast.expr, seen: set[tuple[str, str]]) -> Iterator[_Item]:
    match node:
        case ast.Dict(keys=keys, values=values):
            for key, value in zip(keys, values, strict=True):
                if key is None:
                    yield from written_items(frame, body, value, seen)
                else:
                    yield frame, _key(frame, key), key, value, node.lineno
        case ast.Call(args=args, keywords=keywords):
            receiver = [node.func.value] if isinstance(node.func, ast.Attribute) and node.func.attr == "copy" else []
            for part in (*receiver, *args, *(keyword.value for keyword in keywords if not keyword.arg)):
                yield from written_items(frame, body, part, seen)
            yield from (
                (frame, keyword.arg, keyword, keyword.value, node.lineno) for keyword in keywords if keyword.arg
            )
        case ast.BinOp(left=left, right=right):
            yield from written_items(frame, body, left, seen)
            yield from written_items(frame, body, right, seen)
        case ast.Name(id=name):
            yield from items_for(frame, body, name, seen)


def _key(frame: Frame, node: ast.expr) -> Value:
    return frame.machine.settle(frame.machine.attempt(evaluate, frame, node))
