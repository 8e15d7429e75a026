"""Run the documented code's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from sphinx_configdoc.model import limits

from ..errors import LimitError
from ..language import expressions, statements
from ..language.outcomes import Return, map_outcome
from ..values.frames import Argument, Call, Frame
from ..values.objects import Function, Paused, Scope
from ..values.terms import Choice, Failure, Term, Unknown, Value
from . import caching, calls, effects, names, rehearsal, uncertainty


def parameters_of(function: Function) -> list[ast.arg]:
    """The function's named parameters, without `*args` and `**kwargs`."""
    spec = function.node.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs]


def bind_arguments(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Argument] | None:
    """The arguments by parameter name, without defaults; None if they do not fit."""
    spec = function.node.args
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(positional, args, strict=False))
    extra_args = tuple(argument.value for argument in args[len(positional) :])
    named, extra_kwargs = _split_keywords(spec, kwargs)
    if extra_args and not spec.vararg:
        return None
    if extra_kwargs and not spec.kwarg:
        return None
    if bound.keys() & named.keys():
        return None
    bound.update(named)
    if spec.vararg:
        bound[spec.vararg.arg] = Argument(extra_args)
    if spec.kwarg:
        bound[spec.kwarg.arg] = Argument(extra_kwargs)
    return bound


def _split_keywords(spec: ast.arguments, kwargs: dict[str, Argument]) -> tuple[dict[str, Argument], dict[str, Value]]:
    """The keywords that name a parameter, and the values of the others."""
    accepted = {parameter.arg for parameter in (*spec.args, *spec.kwonlyargs)}
    named = {}
    extra = {}
    for name, argument in kwargs.items():
        if name in accepted:
            named[name] = argument
        else:
            extra[name] = argument.value
    return named, extra


def function_frame(function: Function) -> Frame:
    """An empty frame for one call of the function."""
    outer = function.frame
    return Frame(outer.machine, outer.module, Scope(), outer, function.name, function)


def run_function(call: Call, function: Function, args: list[Argument]) -> Value:
    """The result of the function for these positional arguments and the call's keywords."""
    if function.memo is not None:
        return caching.run_cached(call, function, args)
    if function.wrapped and not isinstance(function.replacement, Term):
        return calls.invoke(replace(call, callee=function.replacement, args=args))
    values = _parameter_values(function, args, call.kwargs)
    if values is None:
        return effects.unknown_call(call)
    if _is_lazy(function.node):
        return _paused(function, values)
    if not function.wrapped:
        return _run_with(function, values)
    machine = call.frame.machine
    results = uncertainty.maybe(machine, lambda: _run_with(function, values), None)
    for wrapper in machine.reach.behind([function.replacement]):
        if isinstance(wrapper, Function) and wrapper.node is not function.node:
            rehearsal.rehearse(machine, wrapper, list(values.values()))
    rehearsal.repeat_callbacks(machine)
    return effects.share(call.frame, machine.unknown(*results), results)


def run_on_anything(function: Function, leading: list[Value], argument: Value) -> Value:
    """Run the function's body with the leading arguments, and with one unknown value for all the others."""
    spec = function.node.args
    parameters = [parameter.arg for parameter in (*parameters_of(function), spec.vararg, spec.kwarg) if parameter]
    values = dict.fromkeys(parameters, argument)
    for name, default in function.defaults.items():
        values[name] = Choice(Unknown(), default, argument)
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    return _run_with(function, values | dict(zip(positional, leading, strict=False)))


def _paused(function: Function, values: dict[str, Value]) -> Value:
    """A generator or a coroutine. Nothing runs until it is used."""
    machine = function.frame.machine
    machine.rehearsals.has_generators = True
    paused = Paused(partial(_run_with, function, values), function.node, function.frame, function.is_manager)
    return machine.unknown(paused, *filter(names.is_loaded, values.values()))


def _run_with(function: Function, values: dict[str, Value], on_yield: Callable[[Value], Value] | None = None) -> Value:
    machine = function.frame.machine
    if machine.depth >= limits.CALL_DEPTH:
        raise LimitError
    frame = function_frame(function)
    frame.on_yield = on_yield
    for name, value in values.items():
        names.bind(frame, name, value)
    machine.depth += 1
    try:
        return run_body(frame)
    finally:
        machine.depth -= 1


def _parameter_values(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Value] | None:
    """The value of every parameter; None if the arguments do not fit, or leave one out."""
    bound = bind_arguments(function, args, kwargs)
    if bound is None:
        return None
    if function.node.args.kwarg:
        function.frame.machine.state.fresh(bound[function.node.args.kwarg.arg].value)
    values = function.defaults | {name: argument.value for name, argument in bound.items()}
    if any(parameter.arg not in values for parameter in parameters_of(function)):
        return None
    return values


def run_body(frame: Frame) -> Value:
    """Run the frame's function, whose parameters are already bound, and give what it returns."""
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
    pending = list(ast.iter_child_nodes(node))
    while pending:
        inner = pending.pop()
        if isinstance(inner, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(inner)
    return isinstance(node, ast.AsyncFunctionDef)
