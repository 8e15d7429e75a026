"""Run the documented code's own functions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from sphinx_configdoc.interpreter.values.objects import Argument, Call, Frame, Function, Generator, Scope
from sphinx_configdoc.interpreter.values.queries import literal
from sphinx_configdoc.interpreter.values.terms import UNBOUND, Choice, Failure, LimitError, Object, Term, Unknown, Value
from sphinx_configdoc.model import limits

from ..language import expressions, statements
from ..language.outcomes import Return, map_outcome
from ..side_effects import callbacks, escapes, invalidation
from . import attributes, calls, names


def parameters_of(function: Function) -> list[ast.arg]:
    """Return the function's named parameters, without `*args` and `**kwargs`."""
    spec = function.node.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs]


def bind_arguments(function: Function, args: list[Argument], kwargs: dict[str, Argument]) -> dict[str, Argument] | None:
    """Return the arguments by parameter name, without defaults; None if they do not fit."""
    spec = function.node.args
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(positional, args, strict=False))
    extra_args = tuple(argument.value for argument in args[len(positional) :])
    accepted = {parameter.arg for parameter in (*spec.args, *spec.kwonlyargs)} if kwargs else set()
    named = {name: argument for name, argument in kwargs.items() if name in accepted}
    extra_kwargs = {name: argument.value for name, argument in kwargs.items() if name not in accepted}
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


def function_frame(function: Function) -> Frame:
    """Return an empty frame for one call of the function."""
    outer = function.frame
    return Frame(outer.machine, outer.module, Scope(), outer, function.name, function)


def run_function(call: Call, function: Function, args: list[Argument]) -> Value:
    """Return the result of the function for these positional arguments and the call's keywords."""
    if function.memo is not None:
        return run_cached(call, function, args)
    if function.wrapped and not isinstance(function.replacement, Term):
        return calls.invoke(replace(call, callee=function.replacement, args=args))
    values = _parameter_values(function, args, call.kwargs)
    if values is None:
        return escapes.unknown_call(call)
    if _is_lazy(function.node):
        return _generator(function, values)
    if not function.wrapped:
        return _run_with(function, values)
    machine = call.frame.machine
    results = invalidation.run_uncertainly(machine, lambda: _run_with(function, values), None)
    for wrapper in machine.reach.behind([function.replacement]):
        if isinstance(wrapper, Function) and wrapper.node is not function.node:
            callbacks.simulate(machine, wrapper, list(values.values()))
    callbacks.repeat_callbacks(machine)
    return escapes.share(call.frame, machine.unknown(*results), results)


def run_on_anything(function: Function, leading: list[Value], argument: Value) -> Value:
    """Run the function's body with the leading arguments, and with one unknown value for all the others."""
    spec = function.node.args
    parameters = [parameter.arg for parameter in (*parameters_of(function), spec.vararg, spec.kwarg) if parameter]
    values = dict.fromkeys(parameters, argument)
    for name, default in function.defaults.items():
        values[name] = Choice(Unknown(), default, argument)
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    return _run_with(function, values | dict(zip(positional, leading, strict=False)))


def _generator(function: Function, values: dict[str, Value]) -> Value:
    """Return a generator or a coroutine. Nothing runs until it is used."""
    machine = function.frame.machine
    machine.callbacks.has_generators = True
    generator = Generator(partial(_run_with, function, values), function.node, function.frame, function.is_manager)
    return machine.unknown(generator, *filter(names.is_loaded, values.values()))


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
    """Return the value of every parameter; None if the arguments do not fit, or leave one out."""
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
    """Tell whether calling the function only makes a generator or a coroutine."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        inner = pending.pop()
        if isinstance(inner, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(inner)
    return isinstance(node, ast.AsyncFunctionDef)


def run_cached(call: Call, function: Function, args: list[Argument]) -> Value:
    """Return the result of the first call with these arguments."""
    machine = call.frame.machine
    memo = function.memo
    assert memo is not None
    plain = replace(function, memo=None)
    texts = [_key_of(machine.state.resolved(argument.value)) for argument in (*args, *call.kwargs.values())]
    if None in texts:
        return _run_or_not(call, plain, args)
    key = repr((texts, list(call.kwargs)))

    def first_call() -> Value:
        result = run_function(call, plain, args)
        machine.state.assign(memo, key, result)
        return result

    return attributes.or_else(call.frame, memo.names.get(key, UNBOUND), first_call)


def _key_of(value: Value) -> str | None:
    return str(id(value)) if isinstance(value, Object) else literal(value)


def _run_or_not(call: Call, function: Function, args: list[Argument]) -> Value:
    """Tell whether an earlier call had the same arguments is open. That matters only if the function writes."""
    return invalidation.run_if_harmless(call.frame.machine, lambda: run_function(call, function, args))
