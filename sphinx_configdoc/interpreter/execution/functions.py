"""Make functions, apply their decorators, and run them."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import FunctionNode, default_nodes, dotted, last_part

from ..values.objects import Argument, Bound, Call, Class, External, Frame, Function, Generator, Import, Memo, Scope
from ..values.queries import literal, loaded
from ..values.terms import UNBOUND, Choice, Failure, GaveUpError, Object, OpaqueCall, Term, Unknown, Value
from . import calls, escapes, expressions, invalidation, names, statements
from .observer import Watch
from .outcomes import map_outcome

_BINDINGS = ("staticmethod", "classmethod", "property")
#: Decorators after which a function still returns what its body says.
_TRANSPARENT = ("final", "override", "overload", "abstractmethod", "no_type_check", "wraps")
#: A smaller cache may have dropped a result.
_AMPLE_CACHE = 32


def decorator_names(frame: Frame, node: FunctionNode | ast.ClassDef) -> list[str]:
    """Return the dotted name of each decorator, with imports spelled out."""
    return [names.written_name(frame, getattr(item, "func", item))[0] for item in node.decorator_list]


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
    for decorator in reversed(followed):
        if isinstance(decorator, ast.Call) and frame.module.whole and not frame.function:
            frame.machine.observer.decorated(function, decorator)
    names.bind(frame, node.name, function.replacement if _is_a_librarys(function) else function)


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
    own = names.peek(frame, dotted(getattr(decorator, "func", decorator)) or "")
    if isinstance(own.value if isinstance(own, Import) else own, Function | Class):
        return None  # a decorator of the project's own may have a standard name
    if word in _BINDINGS:
        return replace(function, binding=word)
    if word in ("cache", "lru_cache") and _keeps_every_result(function, decorator):
        return replace(function, memo=Memo())
    if word == "contextmanager":
        return replace(function, is_manager=True)
    if word == "wraps":
        function.scope.names["__name__"] = Unknown()
    return function if word in _TRANSPARENT else None


def _keeps_every_result(function: Function, decorator: ast.expr) -> bool:
    if not isinstance(decorator, ast.Call):
        return True
    sizes = [*decorator.args[:1], *(keyword.value for keyword in decorator.keywords if keyword.arg == "maxsize")]
    size = getattr(sizes[0], "value", 0) if sizes else None
    needed = _AMPLE_CACHE if function.node.args.args or function.node.args.vararg else 1
    return size is None or (isinstance(size, int) and size >= needed)


def _with_accessor(frame: Frame, function: Function, decorator: ast.expr, role: str) -> Function | None:
    prop = expressions.operand(frame, decorator.value) if isinstance(decorator, ast.Attribute) else None
    if not isinstance(prop, Function) or prop.binding != "property":
        return None
    if role == "getter":
        return replace(function, binding="property", accessors=prop.accessors)
    return replace(prop, accessors=prop.accessors | {role: function})


def apply_decorator(frame: Frame, node: ast.expr, definition: Value) -> Value:
    """Return what a decorator makes of a function or a class."""
    machine = frame.machine
    machine.unknown()  # it could raise
    with machine.using(risks=None, watch=min(machine.watch, Watch.KNOWN)):
        decorator = escapes.run_or_invalidate(frame, node, lambda: expressions.operand(frame, node))
        call = Call(frame, None, decorator, [Argument(definition)], written=names.written_name(frame, node)[0])
        return escapes.run_or_invalidate(frame, decorator, lambda: _applied(call, definition))


def _applied(call: Call, definition: Value) -> Value:
    if escapes.is_known_callee(call):
        return calls.observed(call, lambda: Unknown((definition,)))
    match call.callee:
        case External(name=maker) | OpaqueCall(maker=maker):
            only_wraps = call.frame.machine.modules.sources.is_standard(maker)
        case Unknown() | Bound(method=External()) | Bound(receiver=Term(), method=str()):
            only_wraps = False
        case _:
            return calls.dispatch(call)
    is_method = call.frame.is_class and isinstance(definition, Function)  # it has no instance to be called with yet
    return Unknown((definition, call.callee)) if only_wraps or is_method else escapes.unknown_call(call)


def parameters_of(function: Function) -> list[ast.arg]:
    """Return the function's named parameters, without `*args` and `**kwargs`."""
    spec = function.node.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs]


def bind_arguments(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Argument] | None:
    """Return the arguments by parameter name, without defaults; None if they do not fit."""
    spec = function.node.args
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(positional, args, strict=False))
    extra_args = tuple([argument.value for argument in args[len(positional) :]])
    accepted = {parameter.arg for parameter in (*spec.args, *spec.kwonlyargs)} if kwargs else set()
    named = {name: argument for name, argument in kwargs.items() if name in accepted}
    extra_kwargs = {name: argument.value for name, argument in kwargs.items() if name not in accepted}
    if (extra_args and not spec.vararg) or (extra_kwargs and not spec.kwarg) or bound.keys() & named.keys():
        return None
    bound.update(named)
    if spec.vararg:
        bound[spec.vararg.arg] = Argument(extra_args)
    if spec.kwarg:
        bound[spec.kwarg.arg] = Argument(function.frame.machine.state.fresh(extra_kwargs))
    return bound


def function_frame(function: Function) -> Frame:
    """Return an empty frame for one call of the function."""
    outer = function.frame
    return Frame(outer.machine, outer.module, Scope(), outer, function.name, function)


def run_function(call: Call, function: Function, args: list[Argument]) -> Value:
    """Return the result of the function for these positional arguments and the call's keywords."""
    machine = call.frame.machine
    if function.memo is not None:
        return _run_cached(call, replace(function, memo=None), args, function.memo)
    if function.wrapped and not isinstance(function.replacement, Term):
        return calls.invoke(replace(call, callee=function.replacement, args=args))
    values = _parameter_values(function, args, call.kwargs)
    if values is None:
        return escapes.unknown_call(call)
    if _is_lazy(function.node):  # nothing runs until it is used
        machine.has_generators = True
        generator = Generator(partial(_run_with, function, values), function.node, function.frame, function.is_manager)
        return machine.unknown(generator, *loaded(values.values()))
    return _run_wrapped(function, values) if function.wrapped else _run_with(function, values)


def _run_wrapped(function: Function, values: dict[str, Value]) -> Value:
    """Run a function under a decorator whose result is unknown, and which may call it or not."""
    machine = function.frame.machine
    results = invalidation.run_uncertainly(machine, lambda: _run_with(function, values), None)
    for wrapper in machine.state.behind([function.replacement]):
        if isinstance(wrapper, Function) and wrapper.node is not function.node:
            escapes.simulate(machine, wrapper, list(values.values()))
    escapes.repeat_callbacks(machine)
    return machine.any_of(results, *results)


def run_on_anything(function: Function, leading: list[Value], argument: Value) -> Value:
    """Run the function's body with the leading arguments, and with one unknown value for all the others."""
    spec = function.node.args
    parameters = [parameter.arg for parameter in (*parameters_of(function), spec.vararg, spec.kwarg) if parameter]
    defaults = {name: Choice(Unknown(), default, argument) for name, default in function.defaults.items()}
    values = dict.fromkeys(parameters, argument) | defaults
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    return _run_with(function, values | dict(zip(positional, leading, strict=False)))


def _run_with(function: Function, values: dict[str, Value], on_yield: Callable[[Value], Value] | None = None) -> Value:
    machine = function.frame.machine
    if len(machine.calls) >= limits.CALL_DEPTH or _is_endless(function, values):
        raise GaveUpError
    frame = function_frame(function)
    frame.on_yield = on_yield
    frame.scope.names = {name: names.storable(frame, value) for name, value in values.items()}
    machine.calls.append((function.node, machine.conditions.current))
    try:
        return run_body(frame)
    finally:
        machine.calls.pop()


def _is_endless(function: Function, values: dict[str, Value]) -> bool:
    """Tell whether open tests lead the function back into itself with an unknown argument, time and again."""
    machine = function.frame.machine
    conditions = {condition for node, condition in machine.calls if node is function.node}
    if not conditions or not any(isinstance(value, Unknown) for value in values.values()):
        return False
    if len(conditions) >= limits.OPEN_RECURSION:
        machine.costly.add(function.node)
    return function.node in machine.costly


def _parameter_values(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Value] | None:
    """Return the value of every parameter; None if the arguments do not fit, or leave one out."""
    bound = bind_arguments(function, args, kwargs)
    if bound is None:
        return None
    values = function.defaults | {name: argument.value for name, argument in bound.items()}
    return values if all(parameter.arg in values for parameter in parameters_of(function)) else None


def run_body(frame: Frame) -> Value:
    """Run the frame's function, whose parameters are already bound, and give what it returns."""
    assert frame.function
    node = frame.function.node
    if isinstance(node, ast.Lambda):
        return expressions.evaluate(frame, node.body)
    outcome = statements.run_block(frame, node.body, statements.run_or_give_up if frame.stores else statements.run)
    return map_outcome(outcome, lambda end: end if isinstance(end, Failure) else getattr(end, "value", None))


def _run_cached(call: Call, function: Function, args: list[Argument], memo: Memo) -> Value:
    """Return the result of the first call with these arguments."""
    machine = call.frame.machine
    given = [machine.resolved(argument.value) for argument in (*args, *call.kwargs.values())]
    texts = [str(id(value)) if isinstance(value, Object) else literal(value) for value in given]
    if None in texts:  # whether an earlier call had the same matters only if the function writes
        return invalidation.run_if_harmless(machine, lambda: run_function(call, function, args))
    key = repr((texts, list(call.kwargs)))

    def first_call() -> Value:
        result = run_function(call, function, args)
        machine.assign(memo, key, result)
        return result

    return machine.or_else(memo.names.get(key, UNBOUND), first_call)


@lru_cache(maxsize=256)
def _is_lazy(node: ast.AST) -> bool:
    """Tell whether calling the function only makes a generator or a coroutine."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        inner = pending.pop()
        if isinstance(inner, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(inner)
    return isinstance(node, ast.AsyncFunctionDef)
