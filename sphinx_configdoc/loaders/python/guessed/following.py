"""Run a call, and see whether it, or a call within it, declares an option."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from ....evaluate import SCALARS, UNBOUND, Argument, Call, Failure, GaveUpError, Instance, Thing, Unknown, Value, leaves
from .. import facts
from ..arguments import Arguments
from ..context import Context
from ..declarations import Declaration
from ..drafts import text_before
from .parameters import guess_declaration


def follow(context: Context, call: Call, proceed: Callable[[], Value]) -> Value:
    """The call's result, or a value that stands for the option which it declares."""
    own = guess_declaration(context, call) if call.args or call.kwargs else None
    with context.ledger.collecting() as inner:
        try:
            result = proceed()
        except GaveUpError:
            if own is None:
                raise
            result = Unknown()
    if _wraps_one(call, own, inner):
        return _note(context, _wrapped(call, own, inner[0]), result, wraps=True)
    for declaration in inner:
        context.ledger.hand_up(declaration, call)
    if inner or own is None:
        return result
    return _note(context, own, result, wraps=False)


def _note(context: Context, declaration: Declaration, result: Value, wraps: bool) -> Value:
    ledger = context.ledger
    outcomes = [leaf for leaf in leaves(result) if not isinstance(leaf, Failure)]
    is_bare = not declaration.describable and not wraps
    if _returns_value(context, declaration, outcomes, is_bare):
        ledger.record_read(declaration)
        return result
    if outcomes == [None] and is_bare and not _is_statement(declaration.call):
        return result
    declaration.instance = _first_instance(outcomes)
    record = ledger.record_again if wraps else ledger.record
    return record(declaration, declaration.instance or Unknown())


def _first_instance(outcomes: list[Value]) -> Instance | None:
    return next((leaf for leaf in outcomes if isinstance(leaf, Instance)), None)


def _returns_value(context: Context, declaration: Declaration, outcomes: list[Value], is_bare: bool) -> bool:
    """Whether the call looks a value up, rather than making or registering an option."""
    if all(isinstance(leaf, Instance) or context.ledger.is_result(leaf) for leaf in outcomes):
        return False
    if outcomes == [None]:
        return bool(declaration.call.frame.function) and not declaration.name
    is_opaque = all(leaf is None or isinstance(leaf, Unknown | Thing) for leaf in outcomes)
    return is_bare or not is_opaque


def _is_statement(call: Call) -> bool:
    """Whether nothing but the call stands at the start of its line, so that its result is not used."""
    return call.node is not None and not text_before(call.frame, call.node).strip()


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
    )
    arguments = passed.updated(own.arguments) if own else passed
    if facts.NAME in passed.facts:
        arguments.facts[facts.NAME] = passed.facts[facts.NAME]
    default = inner.inner_default
    if default is UNBOUND and facts.DEFAULT in inner.facts:
        default = inner.facts[facts.DEFAULT].value
    return replace(inner, call=call, arguments=arguments, inner_default=default)


def _as_written(call: Call, received: Argument) -> Argument:
    """An inner call's argument, as the outer call spells it."""
    if isinstance(received.node, ast.Constant) and type(received.value) in SCALARS:
        return received
    return next((argument for argument in _given(call) if argument.value is received.value), Argument(received.value))
