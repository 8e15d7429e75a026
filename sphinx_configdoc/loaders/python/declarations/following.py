"""Run a call, and see whether it, or a call within it, declares an option."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    SCALARS,
    UNBOUND,
    Argument,
    Call,
    Failure,
    GaveUpError,
    Instance,
    Object,
    Scope,
    Unknown,
    Value,
    leaves,
    unknown_call,
)

from ..candidate import is_statement
from ..context import Context
from . import facts
from .arguments import Arguments
from .declaration import Declaration
from .parameters import guess_declaration
from .unlisted import note_if_suspect


def follow(context: Context, call: Call, proceed: Callable[[], Value], row: Declaration | None = None) -> Value:
    """Make the call, note the option that it declares, and give its true result. `row` is what a user says of it."""
    own = row or guess_declaration(context, call)
    cut_short = Unknown()
    began = Scope().born
    claims = context.registry.claims
    with context.registry.collecting() as inner:
        try:
            # A function that declares many options would otherwise spend its one statement's share on a few.
            with context.machine.allowance() if own and own.describable else nullcontext():
                result = proceed()
        except (GaveUpError, RecursionError):
            if own is None:
                raise
            result = cut_short
    made = _new_object(result, began)
    if made:
        context.registry.note_object(made, call)
    if row:
        _record(context.registry.record, row, result, made)
    elif claims != context.registry.claims:
        _hand_up(context, call, inner)
    else:
        _weigh(context, call, own, inner, result, made)
    if result is cut_short:  # the option stands, though what else the call did is not known
        with context.machine.allowance():
            unknown_call(call)
    return result


def _weigh(
    context: Context,
    call: Call,
    own: Declaration | None,
    inner: list[Declaration],
    result: Value,
    made: Instance | None,
) -> None:
    if _wraps_one(call, own, inner):
        _note(context, _wrapped(call, own, inner[0]), result, made, wraps=True)
    elif inner:
        _hand_up(context, call, inner)
    elif own:
        _note(context, own, result, made, wraps=False)
    else:
        note_if_suspect(context, call)


def _hand_up(context: Context, call: Call, inner: list[Declaration]) -> None:
    for declaration in inner:
        context.registry.hand_up(declaration, call)


def _outcomes(result: Value) -> list[Value]:
    return [leaf for leaf in leaves(result) if not isinstance(leaf, Failure)]


def _new_object(result: Value, began: int) -> Instance | None:
    """The object that the call made. One that was there before, such as a registry, stands for no option."""
    return next((leaf for leaf in leaves(result) if isinstance(leaf, Instance) and leaf.scope.born > began), None)


def _note(context: Context, declaration: Declaration, result: Value, made: Instance | None, wraps: bool) -> None:
    registry = context.registry
    outcomes = _outcomes(result)
    is_bare = not declaration.describable and not wraps
    if _returns_value(context, declaration, outcomes, is_bare):
        registry.record_read(declaration)
    elif outcomes != [None] or not is_bare or is_statement(declaration.call.frame, declaration.call.node):
        _record(registry.record_again if wraps else registry.record, declaration, result, made)


def _record(
    record: Callable[[Declaration, Value], Value], declaration: Declaration, result: Value, made: Instance | None
) -> None:
    """Record it under a part of the result that is the call's own, or else under the call's node."""
    declaration.instance = made
    passed = [id(argument.value) for argument in _given(declaration.call)]
    opaque = (leaf for leaf in _outcomes(result) if isinstance(leaf, Unknown) and id(leaf) not in passed)
    record(declaration, made or next(opaque, None))


def _returns_value(context: Context, declaration: Declaration, outcomes: list[Value], is_bare: bool) -> bool:
    """Whether the call looks a value up, rather than making or registering an option."""
    if all(isinstance(leaf, Instance) or context.registry.is_result(leaf) for leaf in outcomes):
        return False
    if outcomes == [None]:
        return bool(declaration.call.frame.function) and not declaration.name
    if not is_bare and is_statement(declaration.call.frame, declaration.call.node):
        return False
    return is_bare or not all(map(_is_opaque, outcomes))


def _is_opaque(outcome: Value) -> bool:
    return outcome is None or isinstance(outcome, Unknown | Object)


def _given(call: Call) -> list[Argument]:
    return [*call.args, *call.kwargs.values()]


def _wraps_one(call: Call, own: Declaration | None, inner: list[Declaration]) -> bool:
    if len({declaration.name for declaration in inner}) != 1:
        return False
    return own is not None or _passes_on(call, inner[0])


def _passes_on(call: Call, inner: Declaration) -> bool:
    """Whether the inner declaration is made from this call's arguments."""
    received = [argument.value for argument in (*inner.facts.values(), *inner.arguments.others.values())]
    name = inner.text_of(facts.NAME) or ""
    for argument in _given(call):
        if any(argument.value is value for value in received):
            return True
        if isinstance(argument.value, str) and argument.value in name:
            return True
    return False


def _wrapped(call: Call, own: Declaration | None, inner: Declaration) -> Declaration:
    """The inner call knows the true name and default. The outer one is where the writer declared the option."""
    passed = Arguments(
        {fact: _as_written(call, argument) for fact, argument in inner.facts.items()},
        {keyword: _as_written(call, argument) for keyword, argument in inner.arguments.others.items()},
        inner.arguments.snapshots,
    )
    arguments = passed.updated(own.arguments) if own else passed
    if facts.NAME in passed.facts:
        arguments.facts[facts.NAME] = passed.facts[facts.NAME]
    default = inner.inner_default
    if default is UNBOUND and facts.DEFAULT in inner.facts:
        default = inner.arguments.as_given(inner.facts[facts.DEFAULT])
    weak = inner.weak and (own is None or own.weak)
    return replace(inner, call=call, arguments=arguments, inner_default=default, weak=weak)


def _as_written(call: Call, received: Argument) -> Argument:
    """An inner call's argument, as the outer call spells it."""
    if isinstance(received.node, ast.Constant) and type(received.value) in SCALARS:
        return received
    return next((argument for argument in _given(call) if argument.value is received.value), Argument(received.value))
