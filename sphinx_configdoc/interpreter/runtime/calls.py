"""Evaluate a call's arguments, and hand it to whatever knows its callee."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from sphinx_configdoc.source.syntax import last_part

from ..language import expressions
from ..observer import Watch
from ..pure import purity, tables
from ..stdlib import environ, external, namespaces, objects
from ..values.frames import Argument, Call, Frame
from ..values.objects import Bound, Class, Environ, External, Function, Instance, Memo, Namespace, OpaqueCall, Partial
from ..values.terms import UNBOUND, Failure, Unknown, Value
from . import attributes, containers, effects, functions, instances, methods, names, rehearsal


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
        rehearsal.use_as_operands(call.frame.machine, [iterable], None)
        call.complete = False
        call.args.append(Argument(iterable))
    else:
        call.args += map(Argument, items)


def _spread_kwargs(call: Call, mapping: Value) -> None:
    if isinstance(mapping, dict) and call.frame.machine.state.is_concrete(mapping):
        call.kwargs.update((str(name), Argument(item)) for name, item in mapping.items())
    else:
        rehearsal.use_as_operands(call.frame.machine, [mapping], None)
        call.complete = False
        call.kwargs["**"] = Argument(mapping)


def dispatch(call: Call) -> Value:
    """Make the call for each callee that it may have, under the observer's eye."""

    def one_case(callee: Value) -> Value:
        if isinstance(callee, Partial):
            args = [*callee.args, *call.args]
            kwargs = callee.kwargs | call.kwargs
            return dispatch(replace(call, callee=callee.callee, args=args, kwargs=kwargs))
        case = Call(call.frame, call.node, callee, call.args, call.kwargs, call.written, call.complete)
        return observed(case, lambda: invoke(case))

    return call.frame.machine.each_case(call.callee, one_case)


def call_value(frame: Frame, callee: Value, *args: Value) -> Value:
    """Call a value with positional arguments that are written nowhere."""
    return dispatch(Call(frame, None, callee, [Argument(value) for value in args]))


def call_hook(frame: Frame, callee: Value, /, *args: Value, **kwargs: Value) -> Value:
    """Make a call that Python makes by itself. It declares no option, though the calls within it may."""
    keywords = {name: Argument(value) for name, value in kwargs.items()}
    call = Call(frame, None, callee, [Argument(value) for value in args], keywords)
    if isinstance(callee, Partial):
        call = replace(call, callee=frame.machine.state.resolved(callee.callee), args=[*callee.args, *call.args])
    return observed(Call(frame, None, Unknown(), []), lambda: invoke(call))


def run_hook(frame: Frame, callee: Value, /, *args: Value, **kwargs: Value) -> Value:
    """Like `call_hook`, for a hook whose cost must not spoil the statement that sets it off."""
    return rehearsal.cautiously(frame, callee, lambda: call_hook(frame, callee, *args, **kwargs))


def observed(call: Call, proceed: Callable[[], Value]) -> Value:
    """The result of a call, as the observer gives it if it is to see the call."""
    machine = call.frame.machine
    if machine.watch is Watch.ALL or (machine.watch is Watch.KNOWN and effects.is_known_callee(call)):
        return machine.observer.call(call, proceed)
    if machine.watch is Watch.KNOWN:
        machine.observer.passing(call)
    return proceed()


def invoke(call: Call) -> Value:
    """Make a call of one callee, as Python would."""
    callee = call.callee
    if isinstance(callee, Failure):
        return callee
    if not call.complete and isinstance(callee, External):
        return external.call_incomplete(call, callee.name)
    if not call.complete:
        return effects.unknown_call(call)
    match callee:
        case Function():
            return functions.run_function(call, callee, call.args)
        case Bound(method=Function() as function):
            return functions.run_function(call, function, [Argument(callee.receiver), *call.args])
        case Bound():
            return _invoke_method(call, callee)
        case Class():
            return instances.instantiate(call, callee)
        case Instance() if method := callee.of.method("__call__"):
            return functions.run_function(call, method, [Argument(callee), *call.args])
        case External():
            return external.call_external(call, callee.name)
        case Partial():
            return dispatch(call)
    return effects.unknown_call(call)


def _invoke_method(call: Call, bound: Bound) -> Value:
    frame, receiver = call.frame, bound.receiver
    match bound:
        case Bound(receiver=Environ(), method=str(name)):
            return environ.call_method(frame, receiver, name, call.values, call.keywords)
        case Bound(receiver=Namespace(), method=str(name)):
            return namespaces.namespace_method(call, receiver, name)
        case Bound(receiver=Function(memo=Memo() as memo), method="cache_clear"):
            for key in list(memo.names):
                frame.machine.state.assign(memo, key, UNBOUND)
            return None
        case Bound(method=External(name=name)) if name in objects.MODELS:
            return external.call_external(replace(call, args=[Argument(receiver), *call.args]), name)
        case Bound(receiver=OpaqueCall(), method=External(name=name)):
            return _invoke_on_unknown(call, last_part(name))
        case Bound(receiver=Unknown(), method=str(name)):
            return _invoke_on_unknown(call, name)
        case Bound(method=str(name)) if _is_data_method(name):
            return methods.call_method(frame, receiver, name, call.values, call.keywords)
    return effects.unknown_call(call)


def _is_data_method(name: str) -> bool:
    return name in purity.READING_METHODS or name in tables.MUTATORS or hasattr(int, name) or hasattr(bytes, name)


def _invoke_on_unknown(call: Call, name: str) -> Value:
    frame, receiver = call.frame, call.callee.receiver
    behind = frame.machine.reach.behind([receiver])
    classes = [thing.of if isinstance(thing, Instance) else thing for thing in behind]
    may_be_own = any(isinstance(cls, Class) and cls.method(name) for cls in classes)
    is_harmless = name in purity.READING_METHODS or _is_method_of_pure(call.callee)
    if may_be_own or not is_harmless:
        result = effects.unknown_call(call)
    else:
        rehearsal.use_as_operands(frame.machine, [receiver], None)
        result = effects.pure_call(call)
    if isinstance(receiver, OpaqueCall):
        return effects.share(frame, result, [receiver])
    return methods.call_method(frame, receiver, name, call.values, call.keywords)


def _is_method_of_pure(bound: Bound) -> bool:
    """Whether the receiver is a path, a pattern, a parser or the like, whose methods only read their arguments."""
    if not isinstance(bound.method, External):
        return False
    name = bound.method.name
    return purity.is_pure(name) and (purity.gives_new_value(name) or name.startswith(("argparse.", "optparse.")))
