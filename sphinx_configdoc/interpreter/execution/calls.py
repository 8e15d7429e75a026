"""Evaluate a call's arguments, and run the function, or pass them to a class or a model of the standard library."""

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from .. import assumptions
from ..values import operations
from ..values.objects import (
    Argument,
    Bound,
    Call,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Generator,
    Instance,
    Memo,
    Namespace,
    Partial,
    Scope,
)
from ..values.queries import literal, loaded
from ..values.terms import UNBOUND, Choice, Failure, GaveUpError, Object, OpaqueCall, Term, Unknown, Value
from . import attributes, containers, definitions, escapes, expressions, invalidation, names, statements
from .observer import Watch
from .outcomes import map_outcome
from .stdlib import ArgumentsError, Model, conversions, environ, introspection, namespaces

_DATA_METHODS = assumptions.READING_METHODS | operations.MUTATORS | {*dir(int), *dir(bytes)}
_DATA_TYPES = ("builtins.str", "builtins.list", "builtins.dict", "builtins.set")


def prepare(frame: Frame, node: ast.Call) -> Call:
    """Evaluate the callee and the arguments."""
    written, is_imported = names.written_name(frame, node.func)
    if is_imported and frame.machine.observer.knows(written):
        callee: Value = External(written)
    elif isinstance(node.func, ast.Attribute):
        owner = expressions.evaluate(frame, node.func.value)
        callee = attributes.get_attribute(frame, owner, node.func.attr, to_call=True)
    else:
        callee = expressions.evaluate(frame, node.func)
    call = Call(frame, node, callee, [], written=written)
    for argument in node.args:
        if isinstance(argument, ast.Starred):
            iterable = expressions.operand(frame, argument.value)
            items = containers.items_of(frame, iterable)
            call.args += [_unspread(call, iterable)] if items is None else map(Argument, items)
        else:
            call.args.append(Argument(expressions.evaluate(frame, argument), argument, frame))
    for keyword in node.keywords:
        if keyword.arg:
            call.kwargs[keyword.arg] = Argument(expressions.named_value(frame, keyword.value), keyword.value, frame)
            continue
        mapping = expressions.operand(frame, keyword.value)
        if isinstance(mapping, dict) and frame.machine.is_concrete(mapping):
            call.kwargs.update((str(name), Argument(item)) for name, item in mapping.items())
        else:
            call.kwargs["**"] = _unspread(call, mapping)
    return call


def _unspread(call: Call, value: Value) -> Argument:
    """Return as one argument a value after `*` or `**` whose items are not known."""
    escapes.use_as_operands(call.frame.machine, [value])
    call.complete = False
    return Argument(value)


def dispatch(call: Call) -> Value:
    """Make the call for each callee that it may have, under the observer's eye."""

    def one_case(callee: Value) -> Value:
        if isinstance(callee, Partial):
            args, kwargs = [*callee.args, *call.args], callee.kwargs | call.kwargs
            return dispatch(replace(call, callee=callee.callee, args=args, kwargs=kwargs))
        case = Call(call.frame, call.node, callee, call.args, call.kwargs, call.written, call.complete)
        return observed(case, partial(invoke, case))

    return call.frame.machine.each_case(call.callee, one_case)


def call_value(frame: Frame, callee: Value, *args: Value) -> Value:
    """Call a value with positional arguments that are written nowhere."""
    return dispatch(Call(frame, None, callee, [Argument(value) for value in args]))


def call_hook(frame: Frame, callee: Value, /, *args: Value, **kwargs: Value) -> Value:
    """Make a call that Python makes by itself. It declares no option, though the calls within it may."""
    keywords = {name: Argument(value) for name, value in kwargs.items()}
    call = Call(frame, None, frame.machine.resolved(callee), list(map(Argument, args)), keywords)
    return observed(Call(frame, None, Unknown(), []), lambda: invoke(call))


def run_hook(frame: Frame, callee: Function | Bound, /, *args: Value, **kwargs: Value) -> Value:
    """Call a hook on its own share of steps, so that its cost does not spoil the statement."""
    work = partial(call_hook, frame, callee, *args, **kwargs)
    function: Value = callee.method if isinstance(callee, Bound) else callee
    is_running = any(node is function.node for node, _ in frame.machine.calls)  # then it has its share already
    return work() if is_running else escapes.run_or_invalidate(frame, callee, work, given=args)


def observed(call: Call, proceed: Callable[[], Value]) -> Value:
    """Return the result of a call, as the observer gives it if it is to see the call."""
    machine = call.frame.machine
    if machine.watch is Watch.ALL or (machine.watch is Watch.KNOWN and escapes.is_known_callee(call)):
        return machine.observer.call(call, proceed)
    if machine.watch is Watch.KNOWN:
        machine.observer.passing(call)
    return proceed()


def invoke(call: Call) -> Value:
    """Make a call of one callee, as Python would."""
    callee = call.callee
    if isinstance(callee, Failure):
        return callee
    if not call.complete:
        is_pure = isinstance(callee, External) and assumptions.is_pure(callee.name)
        return escapes.pure_call(call) if is_pure else escapes.unknown_call(call)
    match callee:
        case Function():
            return run_function(call, callee, call.args)
        case Bound(method=Function() as function):
            return run_function(call, function, [Argument(callee.receiver), *call.args])
        case Bound():
            return _invoke_method(call, callee)
        case Class():
            return definitions.instantiate(call, callee)
        case Instance() if method := callee.of.method("__call__"):
            return run_function(call, method, [Argument(callee), *call.args])
        case External():
            return call_external(call, callee.name)
        case Partial():
            return dispatch(call)
    return escapes.unknown_call(call)


def _invoke_method(call: Call, bound: Bound) -> Value:
    frame, receiver = call.frame, bound.receiver
    match bound:
        case Bound(receiver=Environ(), method=str(name)):
            return environ.call_method(frame, receiver, name, call.values, call.keywords)
        case Bound(receiver=Namespace(), method=str(name)):
            return namespaces.namespace_method(call, receiver, name)
        case Bound(receiver=Function(memo=Memo() as memo), method="cache_clear"):
            for key in list(memo.names):
                frame.machine.assign(memo, key, UNBOUND)
            return None
        case Bound(method=External(name=name)) if name in introspection.MODELS:
            return call_external(replace(call, args=[Argument(receiver), *call.args]), name)
        case Bound(receiver=OpaqueCall(), method=External(name=name)) | Bound(receiver=Unknown(), method=str(name)):
            return _invoke_on_unknown(call, last_part(name))
        case Bound(method=str(name)) if name in _DATA_METHODS:
            return containers.call_method(frame, receiver, name, call.values, call.keywords)
    return escapes.unknown_call(call)


def _invoke_on_unknown(call: Call, name: str) -> Value:
    machine, receiver, method = call.frame.machine, call.callee.receiver, call.callee.method
    classes = [item.of if isinstance(item, Instance) else item for item in machine.state.behind([receiver])]
    may_be_own = any(isinstance(cls, Class) and cls.method(name) for cls in classes)
    is_harmless = name in assumptions.READING_METHODS or (method != name and assumptions.is_pure_method(method.name))
    if may_be_own or not is_harmless:
        result = escapes.unknown_call(call)
    else:
        escapes.use_as_operands(machine, [receiver])
        result = escapes.pure_call(call)
    if isinstance(receiver, OpaqueCall):
        return machine.state.share(result, [receiver])
    return containers.call_method(call.frame, receiver, name, call.values, call.keywords)


def call_external(call: Call, name: str) -> Value:
    """Return the result of calling whatever has this dotted name."""
    if name in _models():
        with suppress(ArgumentsError):
            if (result := _models()[name](call)) is not UNBOUND:
                return result
    if name in operations.FUNCTIONS and not (name == "json.loads" and call.kwargs):  # its hooks are callbacks
        return call.frame.machine.apply(operations.FUNCTIONS[name], *call.values, **call.keywords)
    owner, _, method = name.rpartition(".")
    if owner in _DATA_TYPES and call.args and method not in ("fromkeys", "maketrans"):
        bound = attributes.get_attribute(call.frame, call.values[0], method, to_call=True)
        return call.frame.machine.each_case(bound, lambda case: _call_unbound(call, case))
    if name == "builtins.print" and "file" in call.kwargs:
        escapes.escape(call.frame, [call.keywords["file"]])
    return escapes.pure_call(call, name) if assumptions.is_pure(name) else escapes.unknown_call(call, name)


def _call_unbound(call: Call, bound: Value) -> Value:
    """Call a method through its type, as in `list.append(items, 1)`."""
    is_of_data = isinstance(bound, Bound) and isinstance(bound.method, str)
    return invoke(replace(call, callee=bound, args=call.args[1:])) if is_of_data else escapes.unknown_call(call)


@cache
def _models() -> dict[str, Model]:
    """Return every model by dotted name. They are gathered late, since their modules import this one."""
    modules = (conversions, environ, introspection, namespaces)
    return {name: model for module in modules for name, model in module.MODELS.items()}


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
        return invoke(replace(call, callee=function.replacement, args=args))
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
