"""Run the documented code's own functions."""

from __future__ import annotations

import ast
from functools import lru_cache

from ... import limits
from ..errors import LimitError
from ..language import expressions, statements
from ..language.outcomes import Return, map_outcome
from ..values.frames import Argument, Call, Frame
from ..values.objects import Function, Scope
from ..values.terms import Failure, Value
from . import effects, names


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
    machine = call.frame.machine
    values = _parameter_values(function, args, call.kwargs)
    if values is None or _is_lazy(function.node):
        return effects.unknown_call(call)
    if machine.depth >= limits.CALL_DEPTH:
        raise LimitError
    frame = function_frame(function)
    for name, value in values.items():
        names.bind(frame, name, value)
    machine.depth += 1
    try:
        if function.wrapped:
            results = machine.maybe(lambda: run_body(frame), None)
            return machine.unknown(*results)
        return run_body(frame)
    finally:
        machine.depth -= 1


def _parameter_values(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Value] | None:
    """The value of every parameter; None if the arguments do not fit, or leave one out."""
    bound = bind_arguments(function, args, kwargs)
    if bound is None:
        return None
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
    return isinstance(node, ast.AsyncFunctionDef) or any(
        isinstance(inner, ast.Yield | ast.YieldFrom) for inner in ast.walk(node)
    )
