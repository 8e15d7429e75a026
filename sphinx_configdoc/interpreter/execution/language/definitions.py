"""Run `def` and `lambda`, and apply decorators."""

from __future__ import annotations

import ast
from dataclasses import replace

from sphinx_configdoc.interpreter.values.objects import (
    Argument,
    Bound,
    Call,
    Class,
    External,
    Frame,
    Function,
    Import,
    Memo,
    OpaqueCall,
    Scope,
)
from sphinx_configdoc.interpreter.values.terms import Term, Unknown, Value
from sphinx_configdoc.source.syntax import FunctionNode, default_nodes, last_part

from ..observer import Watch
from ..runtime import calls, names
from ..side_effects import callbacks, escapes
from . import expressions

_BINDINGS = ("staticmethod", "classmethod", "property")
#: Decorators after which a function still returns what its body says.
_TRANSPARENT = ("final", "override", "overload", "abstractmethod", "no_type_check")
#: A smaller cache may have dropped a result.
_AMPLE_CACHE = 32


def decorator_names(frame: Frame, node: FunctionNode | ast.ClassDef) -> list[str]:
    """Return the dotted name of each decorator, with imports spelled out."""
    return [names.written_name(frame, _callee_of(item))[0] for item in node.decorator_list]


def _callee_of(decorator: ast.expr) -> ast.expr:
    return decorator.func if isinstance(decorator, ast.Call) else decorator


def make_function(frame: Frame, node: FunctionNode | ast.Lambda) -> Function:
    """Return the function that a `def` or a `lambda` makes, before any decorator, with its defaults evaluated."""
    defaults = {name: expressions.evaluate(frame, default) for name, default in default_nodes(node).items()}
    name = "<lambda>" if isinstance(node, ast.Lambda) else node.name
    return Function(f"{frame.name}.{name}", node, frame, defaults, owner=frame.owner)


def run_def(frame: Frame, node: FunctionNode) -> None:
    """Run a `def`. Whatever its decorators make of the function, the name holds a `Function` that stands for that."""
    function = make_function(frame, node)
    followed = []
    for decorator, name in reversed(list(zip(node.decorator_list, decorator_names(frame, node), strict=True))):
        if marked := _marked(frame, function, decorator, name):
            function = marked
            continue
        followed.append(decorator)
        given = function.replacement if function.wrapped and _is_a_librarys(function) else names.as_seen(function)
        result = apply_decorator(frame, decorator, given)
        if result is not given:
            function = replace(function, wrapped=True, replacement=result, memo=None, scope=Scope())
    if frame.module.whole and not frame.function:
        _tell_observer(function, followed[::-1])
    names.bind(frame, node.name, function.replacement if _is_a_librarys(function) else function)


def _tell_observer(function: Function, decorators: list[ast.expr]) -> None:
    for decorator in decorators:
        if isinstance(decorator, ast.Call):
            function.frame.machine.observer.decorated(function, decorator)


def _is_a_librarys(function: Function) -> bool:
    made = function.replacement
    return isinstance(made, OpaqueCall) and function.frame.machine.observer.knows(made.maker)


def _marked(frame: Frame, function: Function, decorator: ast.expr, name: str) -> Function | None:
    """Return the function under a decorator that has a model, or None for any other."""
    word = last_part(name)
    if frame.machine.observer.keeps_function(name):
        return function
    if word == "cached_property":
        return replace(function, binding="property", memo=Memo())
    if word in ("setter", "deleter", "getter"):
        return _with_accessor(frame, function, decorator, word)
    if _is_defined_here(frame, _callee_of(decorator)):
        return None
    return _under_standard_decorator(function, decorator, word)


def _under_standard_decorator(function: Function, decorator: ast.expr, word: str) -> Function | None:
    if word in _BINDINGS:
        return replace(function, binding=word)
    if word in ("cache", "lru_cache") and _keeps_every_result(function, decorator):
        return replace(function, memo=Memo())
    if word == "contextmanager":
        return replace(function, is_manager=True)
    if word == "wraps":
        function.scope.names["__name__"] = Unknown()
        return function
    return function if word in _TRANSPARENT else None


def _is_defined_here(frame: Frame, node: ast.expr) -> bool:
    value = names.peek(frame, node.id) if isinstance(node, ast.Name) else None
    return isinstance(value.value if isinstance(value, Import) else value, Function | Class)


def _keeps_every_result(function: Function, decorator: ast.expr) -> bool:
    if not isinstance(decorator, ast.Call):
        return True
    sizes = [*decorator.args[:1], *(keyword.value for keyword in decorator.keywords if keyword.arg == "maxsize")]
    if not sizes:
        return True
    size = sizes[0].value if isinstance(sizes[0], ast.Constant) else 0
    needed = _AMPLE_CACHE if function.node.args.args or function.node.args.vararg else 1
    return size is None or (isinstance(size, int) and size >= needed)


def _with_accessor(frame: Frame, function: Function, decorator: ast.expr, role: str) -> Function | None:
    if not isinstance(decorator, ast.Attribute):
        return None
    prop = expressions.operand(frame, decorator.value)
    if not isinstance(prop, Function) or prop.binding != "property":
        return None
    if role == "getter":
        return replace(function, binding="property", accessors=prop.accessors)
    return replace(prop, accessors=prop.accessors | {role: function})


def apply_decorator(frame: Frame, node: ast.expr, definition: Value) -> Value:
    """Return what a decorator makes of a function or a class."""
    machine = frame.machine
    outer_risks, machine.risks = machine.risks, None
    try:
        with machine.watching(Watch.KNOWN):
            decorator = callbacks.within_hook_limit(frame, node, lambda: expressions.operand(frame, node))
            call = Call(frame, None, decorator, [Argument(definition)], written=names.written_name(frame, node)[0])
            return callbacks.within_hook_limit(frame, decorator, lambda: _applied(call, definition))
    finally:
        machine.risks = outer_risks
        machine.unknown()  # it could raise


def _applied(call: Call, definition: Value) -> Value:
    machine = call.frame.machine
    decorator = call.callee
    if escapes.is_known_callee(call):
        return calls.observed(call, lambda: Unknown((definition,)))
    if not _is_unread(decorator):
        return calls.dispatch(call)
    maker = decorator.maker if isinstance(decorator, OpaqueCall) else getattr(decorator, "name", "")
    is_method = call.frame.is_class and isinstance(definition, Function)
    if is_method or (maker and machine.modules.sources.is_standard(maker)):
        return Unknown((definition, decorator))  # the first has no instance yet; the second only wraps
    return escapes.unknown_call(call)


def _is_unread(callee: Value) -> bool:
    if isinstance(callee, Bound) and not isinstance(callee.method, Function):
        return isinstance(callee.receiver, Term) or isinstance(callee.method, External)
    return isinstance(callee, External | Unknown)
