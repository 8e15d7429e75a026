"""The options in a dict of defaults."""

from __future__ import annotations

import ast
import re

from sphinx_configdoc.interpreter import (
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
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import dotted, flatten, last_part, names_bound, targets_of

from ..candidate import Candidate, span_of
from ..context import Context
from .items import Item, ItemFinder
from .lists import list_candidates
from .trees import declaration_at, holds_option_objects, is_branch

_NAMES_A_MAPPING = re.compile(r"(?i)(?<!default)dict$|mapping(?:proxytype)?$")
_NAMES_A_FROZEN_MAPPING = re.compile("(?i)immutable|frozen|proxy")


def is_mapping_name(name: str | None) -> bool:
    """Whether a class of this name is taken for a kind of dict."""
    return bool(_NAMES_A_MAPPING.search(name or ""))


def named_dict_candidates(context: Context, module: Module, owner: Class | None, value: Value) -> list[Candidate]:
    """The options of the dict that the target names, in a module or in the class `owner`."""
    inner = context.target.inner
    name = last_part(inner)
    frame = owner.frame if owner else context.machine.modules.frame(module)
    body = owner.node.body if owner else frame.source.tree.body
    items = ItemFinder(frame, body).of_name(name)
    value = _unwrapped(frame, body, name, value)
    statements = _binding(body, name)
    if (
        isinstance(value, list | tuple)
        and statements
        and (candidates := list_candidates(context, frame, value, statements[0]))
    ):
        return candidates
    if not _is_dict(context, value, items):
        message = f"{inner} in {module.name} cannot be read as a class, dict or function; is it one option?"
        raise refuse(Code.TARGET, message)
    line = statements[0].lineno if statements else 1
    candidates = dict_candidates(context, frame, value, items, line, f"{module.name}.{inner}")
    takes_items = _known_keys(context, value) is not None and not any(map(_is_frozen, statements))
    return candidates if takes_items else _without_setters(candidates)


def _without_setters(candidates: list[Candidate]) -> list[Candidate]:
    for candidate in candidates:
        candidate.setter = None
    return candidates


def _binding(body: list[ast.stmt], name: str) -> list[ast.stmt]:
    return [statement for statement in flatten(body) if name in names_bound(statement)]


def _is_frozen(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    return isinstance(value, ast.Call) and bool(_NAMES_A_FROZEN_MAPPING.search(dotted(value.func) or ""))


def dict_candidates(
    context: Context, frame: Frame, value: Value, items: list[Item], line: int, path: str, prefix: str = ""
) -> list[Candidate]:
    """One candidate for each key. `path` is the dict's dotted name, if it has one."""
    machine = context.machine
    written = _by_key(items)
    keys = _known_keys(context, value)
    is_known = keys is not None
    declared: dict[str, Value] = {}
    if keys is None:
        declared = _declared_elements(context, frame, value, written)
        keys = list(written | declared)
        if not declared or _may_be_extended(frame, path):
            message = "the keys of this dict cannot all be known without running the code; a dump file can list them"
            context.incomplete(frame, ast.Pass(lineno=line), message)
    candidates = []
    for key in keys:
        candidate = _placed(frame, key, written.get(key, []), line, is_known)
        element = declared[key] if key in declared else machine.attempt(get_item, frame, value, key)
        _fill(context, frame, candidate, element, path)
        candidate.name = prefix + key
        candidate.group = prefix.rstrip(".") or None
        candidates += (
            _branch_candidates(context, candidate) if is_branch(context, candidate) else [context.counted(candidate)]
        )
    return candidates


def _by_key(items: list[Item]) -> dict[str, list[Item]]:
    written: dict[str, list[Item]] = {}
    for item in items:
        if isinstance(item.key, str):
            written.setdefault(item.key, []).append(item)
    return written


def _known_keys(context: Context, value: Value) -> list[str] | None:
    machine = context.machine
    settled = value if machine.is_concrete(value) else machine.settle(value)
    return [key for key in settled if isinstance(key, str)] if isinstance(settled, dict) else None


def _declared_elements(
    context: Context, frame: Frame, value: Value, written: dict[str, list[Item]]
) -> dict[str, Value]:
    """The option objects of a dict that was handed to code which is not followed. They still declare what they did."""
    if not isinstance(value, dict):
        return {}
    once = {key: element for key, element in value.items() if isinstance(key, str) and len(written.get(key, ())) < 2}
    return {key: element for key, element in once.items() if holds_option_objects(context, frame, element)}


def _may_be_extended(frame: Frame, path: str) -> bool:
    """Whether a statement stores into the dict, or hands it to a call whose result is not wanted."""
    for statement in flatten(frame.source.tree.body) if path else ():
        changing = [statement.value] if isinstance(statement, ast.Expr) else targets_of(statement)
        parts = [part for node in changing if not isinstance(node, ast.Name) for part in ast.walk(node)]
        if any(last_part(dotted(part)) == last_part(path) for part in parts):
            return True
    return False


def _branch_candidates(context: Context, branch: Candidate) -> list[Candidate]:
    frame, node = branch.frame, branch.span.value
    items = list(ItemFinder(frame, frame.source.tree.body).of_expression(node)) if node else []
    candidates = dict_candidates(context, frame, branch.value, items, branch.span.first, "", f"{branch.name}.")
    for candidate in candidates:
        candidate.containers += (branch.span,)
    return candidates


def _placed(frame: Frame, key: str, items: list[Item], line: int, last_counts: bool) -> Candidate:
    if not items:
        span = SourceSpan(frame.source, key, line, line, owns_above=False, owns_beside=False)
        return Candidate(key, span, frame, kind="named")
    spans = [span_of(item.frame, key, item.start, item.value, item.floor) for item in items]
    position = -1 if last_counts else 0
    item, span = items[position], spans[position]
    candidate = Candidate(key, span, item.frame, kind="named", conditional=len(items) > 1)
    candidate.expression = item.frame.source.segment(item.value)
    candidate.other_spans = tuple(other for other in reversed(spans) if other is not span)
    return candidate


def _fill(context: Context, frame: Frame, candidate: Candidate, value: Value, path: str) -> None:
    node = candidate.span.value
    candidate.value = value
    candidate.declaration = declaration_at(context, candidate.frame, value, node)
    if _is_reader(value, node):
        candidate.value = context.machine.attempt(call_value, frame, value)
        if isinstance(node, ast.Lambda):
            candidate.expression = candidate.frame.source.segment(node.body)
    elif path and not candidate.declaration:
        candidate.setter = f"{path}[{candidate.name!r}] = {{value}}"
    if path:
        candidate.read_as = (f"{path}.{candidate.name}",)


def _is_reader(value: Value, node: ast.expr | None) -> bool:
    """`"PORT": lambda: os.getenv("PORT")` stands for what the function returns."""
    return isinstance(value, Function) and not parameters_of(value) and isinstance(node, ast.Lambda | ast.Call)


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
