"""Calls: of the project's functions and classes, and of anything else."""

from __future__ import annotations

import ast
from functools import lru_cache

from .. import limits
from ..source.syntax import last_part
from . import attributes, containers, environ, expressions, library, names, pure, statements
from .objects import (
    Argument,
    Bound,
    Call,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Instance,
    Made,
    Member,
    Namespace,
    Partial,
    Scope,
)
from .outcomes import Return, map_outcome
from .terms import UNBOUND, Apply, Failure, LimitError, Unknown, Value, Variable, leaves


def evaluate_call(frame: Frame, node: ast.Call) -> Value:
    return dispatch(prepare(frame, node))


def prepare(frame: Frame, node: ast.Call) -> Call:
    """Evaluate the callee and the arguments."""
    written, is_imported = names.written_name(frame, node.func)
    if is_imported and frame.machine.observer.knows(written):
        callee: Value = External(written)
    elif isinstance(node.func, ast.Attribute):
        callee = attributes.get_attribute(frame, expressions.evaluate(frame, node.func.value), node.func.attr, True)
    else:
        callee = expressions.evaluate(frame, node.func)
    call = Call(frame, node, callee, [], written=written)
    state = frame.machine.state
    for argument in node.args:
        if not isinstance(argument, ast.Starred):
            call.args.append(Argument(expressions.evaluate(frame, argument), argument, frame))
            continue
        spread = expressions.operand(frame, argument.value)
        items = containers.items_of(frame, spread) if state.is_concrete(spread) else None
        call.complete &= items is not None
        call.args += map(Argument, [spread] if items is None else items)
    for keyword in node.keywords:
        value = expressions.evaluate(frame, keyword.value)
        if keyword.arg:
            call.kwargs[keyword.arg] = Argument(value, keyword.value, frame)
        elif isinstance(value := state.resolved(value), dict) and state.is_concrete(value):
            call.kwargs.update((str(name), Argument(item)) for name, item in value.items())
        else:
            call.complete = False
            call.kwargs["**"] = Argument(value)
    return call


def dispatch(call: Call) -> Value:
    def observed(callee: Value) -> Value:
        if isinstance(callee, Partial):
            args, kwargs = [*callee.args, *call.args], callee.kwargs | call.kwargs
            return dispatch(Call(call.frame, call.node, callee.callee, args, kwargs, call.written, call.complete))
        case = Call(call.frame, call.node, callee, call.args, call.kwargs, call.written, call.complete)
        return call.frame.machine.observer.call(case, lambda: invoke(case))

    return call.frame.machine.each_case(call.callee, observed)


def call_value(frame: Frame, callee: Value, *args: Value) -> Value:
    return dispatch(Call(frame, None, callee, [Argument(value) for value in args]))


def invoke(call: Call) -> Value:
    frame, callee = call.frame, call.callee
    if isinstance(callee, Failure):
        return callee
    if not call.complete:
        return unknown_call(call)
    match callee:
        case Function():
            return run_function(call, callee, call.args)
        case Bound(method=Function() as function):
            return run_function(call, function, [Argument(callee.receiver), *call.args])
        case Bound(receiver=Environ() as receiver, method=str(name)):
            return environ.call_method(frame, receiver, name, call.values, call.keywords)
        case Bound(receiver=Namespace() as receiver, method=str(name)):
            return library.namespace_method(call, receiver, name)
        case Bound(method=str(name)):
            if isinstance(callee.receiver, Unknown):
                unknown_call(call)
            return containers.call_method(frame, callee.receiver, name, call.values, call.keywords)
        case Class():
            return _instantiate(call, callee)
        case Instance() if isinstance(method := callee.of.find("__call__"), Function):
            return run_function(call, method, [Argument(callee), *call.args])
        case External():
            return library.call_external(call, callee.name)
    return unknown_call(call)


def unknown_call(call: Call, maker: str = "", may_change: bool = True) -> Value:
    """The result is unknown, and so is whatever the callee could reach through its arguments."""
    machine = call.frame.machine
    values = [*call.values, *call.keywords.values()]
    callee = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
    inputs = tuple(_without_imports(call.frame, value) for value in (callee, *values))
    if may_change:
        machine.state.forget([value for value in values if library.is_loaded(value)], inputs)
        for value in values:
            if isinstance(value, Namespace):
                names.blur_module(call.frame, value.module, call.node, f"the call of {call.written or 'a function'}")
    if isinstance(call.callee, Bound) and call.callee.method in pure.MUTATORS and not call.complete:
        machine.state.forget([callee], inputs)
    return machine.risky(Made(inputs, maker, tuple(call.values), call.keywords) if maker else Unknown(inputs))


def _without_imports(frame: Frame, value: Value) -> Value:
    return frame.machine.state.freeze(value) if library.is_loaded(value) else None


def bind_arguments(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Argument] | None:
    """The arguments by parameter name, without defaults; None if they do not fit."""
    spec = function.node.args
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    by_keyword = {parameter.arg for parameter in (*spec.args, *spec.kwonlyargs)}
    bound = dict(zip(positional, args, strict=False))
    extra = {name: argument for name, argument in kwargs.items() if name not in by_keyword}
    if (len(args) > len(positional) and not spec.vararg) or (extra and not spec.kwarg):
        return None
    if any(name in bound for name in kwargs.keys() & by_keyword):
        return None
    bound.update((name, argument) for name, argument in kwargs.items() if name in by_keyword)
    if spec.vararg:
        bound[spec.vararg.arg] = Argument(tuple(argument.value for argument in args[len(positional) :]))
    if spec.kwarg:
        bound[spec.kwarg.arg] = Argument({name: argument.value for name, argument in extra.items()})
    return bound


def parameters_of(function: Function) -> list[ast.arg]:
    spec = function.node.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs]


def function_frame(function: Function) -> Frame:
    outer = function.frame
    return Frame(outer.machine, outer.module, Scope(), outer, function.name, function)


def run_function(call: Call, function: Function, args: list[Argument]) -> Value:
    machine = call.frame.machine
    bound = bind_arguments(function, args, call.kwargs)
    values = {**function.defaults, **{name: argument.value for name, argument in (bound or {}).items()}}
    if bound is None or any(p.arg not in values for p in parameters_of(function)) or _is_lazy(function.node):
        return unknown_call(call)
    if machine.depth >= limits.CALL_DEPTH:
        raise LimitError
    frame = function_frame(function)
    for name, value in values.items():
        names.bind(frame, name, value)
    machine.depth += 1
    try:
        if function.wrapped:
            return machine.unknown(*machine.maybe(lambda: run_body(frame), None))
        return run_body(frame)
    finally:
        machine.depth -= 1


def run_body(frame: Frame) -> Value:
    assert frame.function
    node = frame.function.node
    if isinstance(node, ast.Lambda):
        return expressions.evaluate(frame, node.body)
    run = statements.run_documented if frame.stores else statements.run_block
    return map_outcome(run(frame, node.body), _returned)


def _returned(ending: Value) -> Value:
    if isinstance(ending, Return):
        return ending.value
    return ending if isinstance(ending, Failure) else None


@lru_cache(maxsize=256)
def _is_lazy(node: ast.AST) -> bool:
    """Whether calling the function only makes a generator or a coroutine."""
    return isinstance(node, ast.AsyncFunctionDef) or any(
        isinstance(inner, ast.Yield | ast.YieldFrom) for inner in ast.walk(node)
    )


def _instantiate(call: Call, cls: Class) -> Value:
    machine = call.frame.machine
    if cls.is_enum:
        return _member_by_value(call, cls)
    if cls.find("__new__") is not UNBOUND or any(
        last_part(base) in ("str", "int", "float", "dict", "list", "tuple", "set") for base in cls.external_bases
    ):
        return unknown_call(call, cls.name)
    instance = Instance(cls, keywords=None if call.args else call.kwargs)
    initialiser = cls.find("__init__")
    if machine.observer.initialise(instance, call):
        return instance
    if isinstance(initialiser, Function):
        result = run_function(call, initialiser, [Argument(instance), *call.args])
        if isinstance(result, Failure):
            return result
    else:
        machine.unknown()
    return instance


def _member_by_value(call: Call, enum: Class) -> Value:
    machine = call.frame.machine
    members = [member for member in enum.scope.names.values() if isinstance(member, Member)]
    if len(call.args) != 1 or call.kwargs or enum.find("_missing_") is not UNBOUND:
        return unknown_call(call)
    wanted = machine.state.resolved(call.args[0].value)

    def search(index: int) -> Value:
        if index == len(members):
            return machine.risky(Failure(ValueError))
        test = expressions.compare(call.frame, pure.COMPARISONS[ast.Eq][0], wanted, members[index].value)
        return machine.branch(test, lambda: members[index], lambda: search(index + 1))

    return wanted if isinstance(wanted, Member) else search(0)


def is_sentinel(value: Value) -> bool:
    return isinstance(value, Made) and value.maker == "builtins.object"


def is_always_data(value: Value) -> bool:
    """Whether the term is plain data in every environment."""
    return all(
        isinstance(leaf, Variable | str | int | float | None)
        or (isinstance(leaf, Apply) and leaf.function in (int, float, bool, str))
        for leaf in leaves(value)
    )
