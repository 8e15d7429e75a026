"""Collect the candidates of a function: what it registers, stores into objects, returns or names."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeGuard

from sphinx_configdoc.interpreter import (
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
    get_attribute,
    get_item,
    operand,
    parameters_of,
    run_body,
)
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.slots import path_of
from sphinx_configdoc.source.syntax import (
    FunctionNode,
    default_nodes,
    docstring_node,
    dotted,
    flatten,
    last_part,
    names_loaded,
    string_of,
    targets_of,
)

from ..candidate import Candidate, Origin, Trait, span_of
from ..context import Context
from ..declarations.declaration import Declaration
from .bindings import Binding, Bindings, Site
from .declared import with_declared
from .names import candidate_for, unwritten_candidates
from .tables import ItemFinder, dict_candidates, list_candidates

_CONFIG_NAMES = ("config", "conf", "settings", "options", "defaults")


def function_candidates(context: Context, function: Function, owner: Class | None) -> list[Candidate]:
    """Run a function, or a method of `owner`, and return its candidates."""
    node = function.node
    assert isinstance(node, FunctionNode)
    claims = context.registry.claims
    frame, returned, registered = _run(context, function, owner)
    candidates = _stored(context, frame, node)
    is_registrar = claims != context.registry.claims or any(declaration.name for declaration in registered)
    if not candidates and not is_registrar and (table := _returned_table(context, frame, node, returned)):
        return table
    names = [item for item in _locals(context, frame, node) if all(item.name != other.name for other in candidates)]
    if candidates or is_registrar or not _lists_defaults(function, node):
        context.set_aside += [replace(item, trait=Trait.MACHINERY) for item in names]
        names = []
    return with_declared(context, candidates + names, registered, node.lineno)


def stored_by(context: Context, constructor: Function, cls: Class) -> list[Candidate]:
    """Run a constructor, and return what it assigns or registers."""
    assert isinstance(constructor.node, FunctionNode)
    frame, _, registered = _run(context, constructor, cls)
    return with_declared(context, _stored(context, frame, constructor.node), registered, constructor.node.lineno)


def _run(context: Context, function: Function, owner: Class | None) -> tuple[Frame, Value, list[Declaration]]:
    """Run the function with a stand-in for each parameter. Return its frame, its result and what it registers."""
    frame = function_frame(function)
    frame.stores = Scope()
    names = frame.scope.names
    for position, parameter in enumerate(parameters_of(function)):
        if position == 0 and owner and function.binding != "staticmethod":
            names[parameter.arg] = owner if function.binding == "classmethod" else Instance(owner)
        else:
            names[parameter.arg] = _stand_in(context, function, parameter)
    spec = function.node.args
    names |= {rest.arg: empty for rest, empty in ((spec.vararg, ()), (spec.kwarg, dict[str, Value]())) if rest}
    before = len(context.registry.declared)
    try:
        with frame.machine.allowance():
            return frame, run_body(frame), context.registry.declared[before:]
    except (GaveUpError, RecursionError):
        message = "this function is too costly to follow"
        raise refuse(Code.SOURCE, message, frame.source.path, function.node.lineno) from None


def _stand_in(context: Context, function: Function, parameter: ast.arg) -> Value:
    """Return the parameter's default, else any object of its annotated class."""
    if parameter.arg in function.defaults:
        return function.defaults[parameter.arg]
    if parameter.arg == "environ":
        return context.machine.environ
    cls = context.machine.attempt(operand, function.frame, parameter.annotation) if parameter.annotation else None
    return Instance(cls) if isinstance(cls, Class) else Unknown()


def _returned_table(context: Context, frame: Frame, node: FunctionNode, returned: Value) -> list[Candidate]:
    if isinstance(returned, list | tuple):
        return list_candidates(context, frame, returned, node.body[-1])
    results = [statement.value for statement in flatten(node.body) if isinstance(statement, ast.Return)]
    items = [item for result in results if result for item in ItemFinder(frame, node.body).of_expression(result)]
    return dict_candidates(context, frame, returned, items, node.lineno) if items else []


def _locals(context: Context, frame: Frame, node: FunctionNode) -> Iterator[Candidate]:
    for name, binding in Bindings(frame, node.lineno).read(node.body).items():
        if binding.sites and not binding.definition:
            value = frame.borrowed.get(name, frame.scope).names.get(name, UNBOUND)
            yield replace(candidate_for(context, name, binding, value), origin=Origin.LOCAL, kind="named")


def _lists_defaults(function: Function, node: FunctionNode) -> bool:
    """Return whether its local names are what it is for. A function that works on arguments has only working names."""
    named = {parameter.arg for parameter in parameters_of(function)}
    if named <= {"self", "cls", "environ", *function.defaults} or "locals" in names_loaded([node]):
        return True
    statements = [statement for statement in flatten(node.body) if not docstring_node(statement)]
    return all(isinstance(statement, ast.Assign | ast.AnnAssign | ast.If) for statement in statements)


# --- What a function stores: `self.port = 80`, `app.config["PORT"] = 80`, `app.config.setdefault("PORT", 80)` ---


@dataclass(frozen=True)
class _Step:
    """A statement of the function, or of a method that it calls on its own object."""

    frame: Frame
    statement: ast.stmt
    following: ast.stmt | None
    #: It stands under no condition, and neither does any call that leads to it.
    always: bool
    function: Function

    def value_of(self, node: ast.expr) -> Value:
        """Return the value of an expression. A local name in it may have had another value at the time."""
        own = {getattr(part, "arg", None) or part.id for part in ast.walk(self.function.node) if _binds(part)}
        if names_loaded([node]) & {*own, *self.frame.scope.names}:
            return Unknown()
        return self.frame.machine.attempt(evaluate, self.frame, node)


def _binds(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))


@dataclass(frozen=True)
class _Store:
    name: str
    node: ast.expr
    value: Value
    #: It is a key of a config mapping, not an attribute.
    is_key: bool
    #: Where it starts, if its statement stores several.
    start: ast.AST | None = None


def _stored(context: Context, frame: Frame, node: FunctionNode) -> list[Candidate]:
    """Return what the function, which has run in `frame`, stored."""
    assert frame.function
    first = frame.scope.names.get(_receiver(frame.function))
    instance = first if isinstance(first, Instance) and frame.function.owner and not frame.function.binding else None
    bindings: dict[str, Binding] = {}
    last: dict[str, _Store] = {}
    for step in _steps(frame, instance, True, set()):
        for store in _stores_in(context, step, frame, instance):
            binding = bindings.setdefault(store.name, Binding())
            binding.sites.append(_site(step, store))
            if isinstance(step.statement, ast.AnnAssign) and store.start is None:
                binding.annotation = step.frame, step.statement.annotation
            last[store.name] = store
    candidates = [_of_store(context, frame, last[name], binding) for name, binding in bindings.items()]
    # What `setattr(self, key, value)` has set, over a table that is known.
    held = instance.scope.names if instance else {}
    unwritten = {name: value for name, value in held.items() if name not in last and name not in _CONFIG_NAMES}
    for item in unwritten_candidates(context, frame, unwritten, node.lineno):
        candidates.append(replace(item, kind="named", origin=Origin.INSTANCE_ATTRIBUTE))
    return candidates


def _steps(frame: Frame, instance: Instance | None, always: bool, seen: set[ast.AST]) -> Iterator[_Step]:
    """Yield the statements in the order in which they are reached."""
    function = frame.function
    assert function and isinstance(function.node, FunctionNode)
    seen.add(function.node)
    ordered = list(flatten(function.node.body))
    for statement, following in zip(ordered, [*ordered[1:], None], strict=True):
        is_certain = always and statement in function.node.body
        yield _Step(frame, statement, following, is_certain, function)
        method = _method_called(statement, function, instance) if instance else None
        if isinstance(method, Function) and isinstance(method.node, FunctionNode) and method.node not in seen:
            yield from _steps(function_frame(method), instance, is_certain, seen)


def _receiver(function: Function) -> str:
    return next((parameter.arg for parameter in parameters_of(function)), "")


def _method_called(statement: ast.stmt, caller: Function, instance: Instance) -> Value:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name))):
            return instance.of.find(name, after=caller.owner)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=name))):
            if dotted(owner) == _receiver(caller):
                return instance.of.find(name)
            named = (base for base in instance.of.readable_lineage if base.node.name == last_part(dotted(owner)))
            return next((base.find(name) for base in named), None)
    return None


def _stores_in(context: Context, step: _Step, frame: Frame, instance: Instance | None) -> Iterator[_Store]:
    statement = step.statement
    match statement:
        case ast.Assign(targets=[target], value=node) | ast.AnnAssign(target=target, value=ast.expr() as node):
            if _is_config(target) and isinstance(node, ast.Dict) and node.keys:
                yield from _items(step, target, node)
            elif name := _filled_gaps(step.function.node).get(statement):
                yield _Store(name, node, step.value_of(node), is_key=True)
            elif store := _assignment(step, frame, instance, target, node):
                yield store
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="update" | "from_mapping")) as call):
            yield from _items(step, owner, call) if _is_config(owner) else ()
    parts = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
    for inner in (inner for part in parts for inner in ast.walk(part)):
        match inner:
            case ast.Call(func=ast.Attribute(value=owner, attr="setdefault"), args=[key, node]):
                yield from _default_given(context, step, owner, key, node)


@lru_cache(maxsize=4)
def _filled_gaps(function: ast.AST) -> dict[ast.stmt, str]:
    """Return each assignment that does what `setdefault` does, as under `if not hasattr(conf, "PORT"):`."""
    found: dict[ast.stmt, str] = {}
    for branch in getattr(function, "body", ()):
        match branch:
            case ast.If(test=ast.UnaryOp(ast.Not(), ast.Call(ast.Name("hasattr"), [owner, ast.Constant(str(name))]))):
                pass
            case ast.If(test=ast.Compare(ast.Constant(str(name)), [ast.NotIn()], [owner])):
                pass
            case _:
                continue
        wanted = f"{path_of(owner)}.{name}"
        found |= {item: name for item in branch.body if wanted in map(path_of, targets_of(item)) and not branch.orelse}
    return found


def _default_given(context: Context, step: _Step, owner: ast.expr, key: ast.expr, node: ast.expr) -> Iterator[_Store]:
    """Yield what `setdefault` stores into a config mapping, or into a dict that the function was given."""
    held = [
        item.value
        for item in ast.walk(step.function.node)
        if isinstance(item, ast.Assign) and dotted(item.targets[0]) == dotted(owner)
    ]
    if isinstance(owner, ast.Name) and held and not any(map(_is_config, held)) and owner.id not in _CONFIG_NAMES:
        return
    if name := string_of(key):
        yield _Store(name, node, step.value_of(node), is_key=True)
    elif _is_config(owner):
        message = "this call sets defaults that are not listed; document the table that it reads as a target"
        context.incomplete(step.frame, step.statement, message)


def _is_config(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr.lstrip("_") in _CONFIG_NAMES


def _items(step: _Step, mapping: ast.expr, node: ast.expr) -> Iterator[_Store]:
    """Yield the items that one statement puts into a config mapping."""
    frame, machine = step.frame, step.frame.machine
    held = machine.resolved(machine.attempt(evaluate, frame, mapping))
    for item in ItemFinder(frame, frame.source.tree.body).of_expression(node):
        if isinstance(item.key, str) and item.frame is frame:
            if isinstance(held, dict):
                value = machine.attempt(get_item, frame, held, item.key)
            else:
                value = step.value_of(item.value) if step.always else Unknown()
            yield _Store(item.key, item.value, value, is_key=True, start=item.start)


def _assignment(
    step: _Step, frame: Frame, instance: Instance | None, target: ast.expr, node: ast.expr
) -> _Store | None:
    assert frame.stores
    written = ast.unparse(target)
    name = (dotted(target) or "").partition(".")[2]
    if isinstance(target, ast.Subscript) and "environ" not in ast.unparse(target.value):
        name = string_of(target.slice) or ""
    is_key = isinstance(target, ast.Subscript) and "conf" in (dotted(target.value) or "").lower()
    value = frame.stores.names.get(written, Unknown())
    if instance and written == f"{_receiver(step.function)}.{name}":
        value = instance.scope.names.get(name, value)
        if not step.always and instance.of.find(name) is not UNBOUND:
            value = frame.machine.attempt(get_attribute, frame, instance, name)
    elif step.frame is not frame:
        return _Store(name, node, Unknown(), is_key) if is_key and name else None
    return _Store(name, node, value, is_key) if name else None


def _site(step: _Step, store: _Store) -> Site:
    statement, frame = step.statement, step.frame
    lines = statement.lineno, statement.end_lineno or 0
    docstring = docstring_node(step.following)
    span = SourceSpan(frame.source, store.name, *lines, store.node, docstring, step.function.node.lineno)
    if store.start:
        span = span_of(frame, store.name, store.start, store.node, statement.lineno)
    by_default = frame.machine.conditions.runs_by_default(statement) or None
    return Site(frame, span, store.node, step.always, by_default=by_default)


def _of_store(context: Context, frame: Frame, store: _Store, binding: Binding) -> Candidate:
    """Return the candidate of a store. For `self.port = port`, the parameter has the type and the default."""
    function = frame.function
    assert function
    candidate = replace(
        candidate_for(context, store.name, binding, store.value),
        origin=Origin.ATTRIBUTE if store.is_key else Origin.INSTANCE_ATTRIBUTE,
        kind="named",
        is_state=not store.is_key,
        is_override=not any(site.runs_by_default for site in binding.sites),
    )
    parameter = next((item for item in parameters_of(function) if item.arg == candidate.expression), None)
    if parameter is None or candidate.other_spans or candidate.frame is not frame:
        return candidate
    if parameter.annotation and not candidate.annotation:
        candidate = replace(candidate, annotation=(function.frame, parameter.annotation))
    if candidate.is_override:
        return candidate
    if default := default_nodes(function.node).get(parameter.arg):
        return replace(candidate, expression=frame.source.segment(default))
    return replace(candidate, expression=None, value=UNBOUND)
