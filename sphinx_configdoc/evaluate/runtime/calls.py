"""Evaluate a call's arguments, and hand it to whatever knows its callee."""

from __future__ import annotations

import ast
from dataclasses import replace

from ..language import expressions
from ..stdlib import environ, external, namespaces
from ..values.frames import Argument, Call, Frame
from ..values.objects import Bound, Class, Environ, External, Function, Globals, Instance, Partial
from ..values.terms import Failure, Unknown, Value
from . import attributes, containers, effects, functions, instances, methods, names


def evaluate_call(frame: Frame, node: ast.Call) -> Value:
    """The result of a call expression."""
    return dispatch(prepare(frame, node))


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
            _spread_args(call, expressions.operand(frame, argument.value))
        else:
            call.args.append(Argument(expressions.evaluate(frame, argument), argument, frame))
    for keyword in node.keywords:
        if keyword.arg:
            call.kwargs[keyword.arg] = Argument(expressions.evaluate(frame, keyword.value), keyword.value, frame)
        else:
            _spread_kwargs(call, expressions.operand(frame, keyword.value))
    return call


def _spread_args(call: Call, iterable: Value) -> None:
    items = containers.known_items(call.frame, iterable)
    if items is None:
        call.complete = False
        call.args.append(Argument(iterable))
    else:
        call.args += map(Argument, items)


def _spread_kwargs(call: Call, mapping: Value) -> None:
    if isinstance(mapping, dict) and call.frame.machine.state.is_concrete(mapping):
        call.kwargs.update((str(name), Argument(item)) for name, item in mapping.items())
    else:
        call.complete = False
        call.kwargs["**"] = Argument(mapping)


def dispatch(call: Call) -> Value:
    """Make the call for each callee that it may have, under the observer's eye."""

    def observed(callee: Value) -> Value:
        if isinstance(callee, Partial):
            args = [*callee.args, *call.args]
            kwargs = callee.kwargs | call.kwargs
            return dispatch(replace(call, callee=callee.callee, args=args, kwargs=kwargs))
        case = Call(call.frame, call.node, callee, call.args, call.kwargs, call.written, call.complete)
        return call.frame.machine.observer.call(case, lambda: invoke(case))

    return call.frame.machine.each_case(call.callee, observed)


def call_value(frame: Frame, callee: Value, *args: Value) -> Value:
    """Call a value with positional arguments that are written nowhere."""
    return dispatch(Call(frame, None, callee, [Argument(value) for value in args]))


def call_hook(frame: Frame, callee: Value, /, *args: Value, **kwargs: Value) -> Value:
    """Make a call that Python makes by itself. It declares no option, though the calls within it may."""
    keywords = {name: Argument(value) for name, value in kwargs.items()}
    call = Call(frame, None, callee, [Argument(value) for value in args], keywords)
    return frame.machine.observer.call(Call(frame, None, Unknown(), []), lambda: invoke(call))


def invoke(call: Call) -> Value:
    """Make a call of one callee, as Python would."""
    frame, callee = call.frame, call.callee
    if isinstance(callee, Failure):
        return callee
    if not call.complete:
        return effects.unknown_call(call)
    match callee:
        case Function():
            return functions.run_function(call, callee, call.args)
        case Bound(method=Function() as function):
            return functions.run_function(call, function, [Argument(callee.receiver), *call.args])
        case Bound(receiver=Environ() as receiver, method=str(name)):
            return environ.call_method(frame, receiver, name, call.values, call.keywords)
        case Bound(receiver=Globals() as receiver, method=str(name)):
            return namespaces.namespace_method(call, receiver, name)
        case Bound(method=str(name)):
            if isinstance(callee.receiver, Unknown):
                effects.unknown_call(call)
            return methods.call_method(frame, callee.receiver, name, call.values, call.keywords)
        case Class():
            return instances.instantiate(call, callee)
        case Instance() if isinstance(method := callee.of.find("__call__"), Function):
            return functions.run_function(call, method, [Argument(callee), *call.args])
        case External():
            return external.call_external(call, callee.name)
    return effects.unknown_call(call)
