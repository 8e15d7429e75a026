"""The options in a dict of defaults."""

from __future__ import annotations

import ast
import re

from ....evaluate import (
    Argument,
    Call,
    Class,
    Frame,
    Function,
    Module,
    Unknown,
    Value,
    call_value,
    evaluate,
    get_item,
    leaves,
    parameters_of,
)
from ....problems import Code, refuse
from ....source.comments import Spot
from ....source.syntax import dotted, flatten, last_part, names_bound, string_of
from .. import facts
from ..arguments import Arguments
from ..context import Context
from ..declarations import Declaration, Factory
from ..drafts import Draft, spot_of
from .items import Item, ItemFinder

_NAMES_A_MAPPING = re.compile(r"(?i)(?<!default)dict$|mapping(?:proxytype)?$")
_NAMES_A_FROZEN_MAPPING = re.compile("(?i)immutable|frozen|proxy")
#: A dict with a default and one of these describes an option.
_DESCRIBING = (facts.DESCRIPTION, facts.TYPE, facts.ENV, facts.CHOICES)


def is_mapping_name(name: str | None) -> bool:
    """Whether a class of this name is taken for a kind of dict."""
    return bool(_NAMES_A_MAPPING.search(name or ""))


def named_dict_drafts(context: Context, module: Module, owner: Class | None, value: Value) -> list[Draft]:
    """The options of the dict that the target names, in a module or in the class `owner`."""
    inner = context.target.inner
    name = last_part(inner)
    frame = owner.frame if owner else context.machine.modules.frame(module)
    body = owner.node.body if owner else frame.source.tree.body
    items = ItemFinder(frame, body).of_name(name)
    value = _unwrapped(frame, body, name, value)
    if not _is_dict(context, value, items):
        message = f"{inner} in {module.name} cannot be read as a class, dict or function; is it one option?"
        raise refuse(Code.TARGET, message)
    line = next((statement.lineno for statement in flatten(body) if name in names_bound(statement)), 1)
    return dict_drafts(context, frame, value, items, line, f"{module.name}.{inner}")


def dict_drafts(context: Context, frame: Frame, value: Value, items: list[Item], line: int, path: str) -> list[Draft]:
    """One draft for each key. `path` is the dict's dotted name, if it has one."""
    machine = context.machine
    written: dict[str, list[Item]] = {}
    for item in items:
        if isinstance(item.key, str):
            written.setdefault(item.key, []).append(item)
    settled = value if machine.state.is_concrete(value) else machine.settle(value)
    is_known = isinstance(settled, dict)
    if not is_known:
        message = "the keys of this dict cannot all be known without running the code"
        context.incomplete(frame, ast.Pass(lineno=line), message)
    keys = [key for key in settled if isinstance(key, str)] if is_known else list(written)
    drafts = []
    for key in keys:
        draft = _placed(frame, key, written.get(key, []), line, is_known)
        _fill(context, frame, draft, machine.attempt(get_item, frame, value, key), path)
        drafts.append(context.counted(draft))
    return drafts


def _placed(frame: Frame, key: str, items: list[Item], line: int, last_counts: bool) -> Draft:
    if not items:
        spot = Spot(frame.source, key, line, line, owns_above=False, owns_beside=False)
        return Draft(key, spot, frame, kind="named")
    spots = [spot_of(item.frame, key, item.start, item.value, item.floor) for item in items]
    position = -1 if last_counts else 0
    item, spot = items[position], spots[position]
    draft = Draft(key, spot, item.frame, kind="named", conditional=len(items) > 1)
    draft.expression = item.frame.source.segment(item.value)
    draft.other_spots = [other for other in reversed(spots) if other is not spot]
    return draft


def _fill(context: Context, frame: Frame, draft: Draft, value: Value, path: str) -> None:
    node = draft.spot.value
    draft.value = value
    draft.declaration = context.ledger.declaration_of(value, node) or _as_declaration(draft.frame, value, node)
    if _is_reader(value, node):
        draft.value = context.machine.attempt(call_value, frame, value)
        if isinstance(node, ast.Lambda):
            draft.expression = draft.frame.source.segment(node.body)
    elif path and not draft.declaration:
        draft.setter = f"{path}[{draft.name!r}] = {{value}}"
    if path:
        draft.read_as = [f"{path}.{draft.name}"]


def _is_reader(value: Value, node: ast.expr | None) -> bool:
    """`"PORT": lambda: os.getenv("PORT")` stands for what the function returns."""
    return isinstance(value, Function) and not parameters_of(value) and isinstance(node, ast.Lambda | ast.Call)


def _as_declaration(frame: Frame, value: Value, node: ast.expr | None) -> Declaration | None:
    """`{"default": 3, "help": "..."}` describes an option."""
    if not isinstance(value, dict):
        return None
    keys = {facts.BY_PARAMETER[key]: key for key in value if key in facts.BY_PARAMETER}
    if facts.DEFAULT not in keys or keys.keys().isdisjoint(_DESCRIBING):
        return None
    nodes = {}
    if isinstance(node, ast.Dict):
        nodes = dict(zip(map(string_of, node.keys), node.values, strict=True))
    arguments = Arguments({fact: Argument(value[key], nodes.get(key), frame) for fact, key in keys.items()})
    return Declaration(Call(frame, None, None, []), Factory(), arguments)


def _unwrapped(frame: Frame, body: list[ast.stmt], name: str, value: Value) -> Value:
    """The dict inside `ImmutableDict({...})` and the like, if nothing else assigns to or into the name."""
    assigned = [getattr(statement, "value", None) for statement in body if name in names_bound(statement)]
    if isinstance(value, dict) or len(assigned) != 1 or not isinstance(call := assigned[0], ast.Call):
        return value
    wrapper = dotted(call.func) or ""
    if not is_mapping_name(wrapper):
        return value
    if not _NAMES_A_FROZEN_MAPPING.search(wrapper) and _count_uses(body, name) > 1:
        return value
    plain = ast.Call(ast.Name("dict", ast.Load()), call.args, call.keywords)
    return frame.machine.attempt(evaluate, frame, ast.copy_location(plain, call))


def _count_uses(body: list[ast.stmt], name: str) -> int:
    nodes = (node for statement in body for node in ast.walk(statement))
    return len([node for node in nodes if isinstance(node, ast.Name) and node.id == name])


def _is_dict(context: Context, value: Value, items: list[Item]) -> bool:
    if any(isinstance(leaf, dict) for leaf in leaves(value)):
        return True
    settled = context.machine.settle(value)
    return isinstance(settled, dict) or (isinstance(settled, Unknown) and bool(items))
