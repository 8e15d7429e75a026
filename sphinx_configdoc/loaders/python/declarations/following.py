"""Run a call, infer from its parameters whether it declares an option, and warn where that stays open."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    SCALARS,
    UNBOUND,
    Argument,
    Bound,
    Call,
    External,
    Failure,
    Function,
    GaveUpError,
    Instance,
    Object,
    Scope,
    Unknown,
    Value,
    leaves,
    unknown_call,
)
from sphinx_configdoc.model.option import Fact
from sphinx_configdoc.source.syntax import FunctionNode, dotted, last_part

from ..candidate import Candidate, is_statement, text_before
from ..context import Context
from . import defaults, facts
from .arguments import Arguments, Position, Signature, is_flag, signature_of, spellings_from
from .declaration import Declaration, OwnFactory
from .option_objects import from_object, is_option_class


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
    """Return the object that the call made. One that was there before, such as a registry, stands for no option."""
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
    """Return whether the call looks a value up, rather than making or registering an option."""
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
    """Return whether the inner declaration is made from this call's arguments."""
    received = [argument.value for argument in (*inner.facts.values(), *inner.arguments.others.values())]
    name = inner.text_of(facts.NAME) or ""
    for argument in _given(call):
        if any(argument.value is value for value in received):
            return True
        if isinstance(argument.value, str) and argument.value in name:
            return True
    return False


def _wrapped(call: Call, own: Declaration | None, inner: Declaration) -> Declaration:
    """Return one declaration with the inner call's name and default, at the place of the outer call."""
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
    """Return an inner call's argument, as the outer call spells it."""
    if isinstance(received.node, ast.Constant) and type(received.value) in SCALARS:
        return received
    return next((argument for argument in _given(call) if argument.value is received.value), Argument(received.value))


_REGISTERING_VERBS = ("addoption", "addsetting", "registeroption", "define", "defineoption")
_TELLING = (facts.DESCRIPTION, facts.ENV, facts.CHOICES)
#: Beside a description, a parameter with one of these names holds the default.
_HOLDS_VALUE = ("value", "initial")


def guess_declaration(context: Context, call: Call) -> Declaration | None:
    """Return the declaration that the call seems to make."""
    if not call.args and not call.kwargs:
        return None
    signature = _signature(context, call)
    parameters = _parameter_names(call, signature)
    carried = {facts.BY_PARAMETER[name] for name in parameters if name in facts.BY_PARAMETER}
    holder = _value_parameter(parameters, carried)
    wrapper = _wrapper_among(context, call, carried)
    if not holder and not wrapper and not _looks_declaring(call, signature, carried):
        return None
    factory = OwnFactory(_positions(call, signature, carried, holder), fallback=_fallback(signature, holder))
    declaration = Declaration(call, factory, factory.read(call, signature), inferred=True)
    declaration.describable = facts.DESCRIPTION in carried
    declaration.weak = carried.isdisjoint(_TELLING) and not is_option_class(call.callee)
    _remember_callee(context, call)
    if wrapper:
        declaration.arguments = wrapper.arguments.updated(declaration.arguments)
        declaration.inner_default = defaults.declared_default(wrapper)
    return declaration


def _remember_callee(context: Context, call: Call) -> None:
    if not _is_forgotten(call.callee):
        context.registry.callees[call.frame.module.name, call.written] = call.callee


def _is_forgotten(callee: Value) -> bool:
    return isinstance(callee, Unknown) or (isinstance(callee, Bound) and isinstance(callee.method, str))


def _signature(context: Context, call: Call) -> Signature | None:
    """Return the callee's signature. If the callee has become unknown, reuse the one last seen by its name."""
    callee = context.registry.callees.get((call.frame.module.name, call.written))
    if callee is None or not call.written or not _is_forgotten(call.callee):
        return signature_of(context, call)
    return signature_of(context, replace(call, callee=callee))


def _parameter_names(call: Call, signature: Signature | None) -> list[str]:
    return [*signature.parameters, *call.kwargs] if signature else list(call.kwargs)


def _positions(call: Call, signature: Signature | None, carried: set[Fact], holder: str | None) -> dict[Fact, Position]:
    positions: dict[Fact, Position] = {}
    if holder:
        positions[facts.DEFAULT] = holder
    if spellings_from(call, 0) and facts.FLAGS not in carried:
        positions[facts.FLAGS] = 0
    elif facts.NAME not in carried and _starts_with_name(call, signature):
        positions[facts.NAME] = 0
    return positions


def _wrapper_among(context: Context, call: Call, carried: set[Fact]) -> Declaration | None:
    """Return the declaration of an argument that holds the default: `add("heat", "Hot.", Whole(180))`."""
    if facts.DEFAULT in carried or not {facts.NAME, facts.DESCRIPTION} <= carried:
        return None
    for value in (*call.values, *call.keywords.values()):
        for case in leaves(value):
            if isinstance(case, Instance) and defaults.stored_default(case) is not UNBOUND:
                return context.registry.declaration_of(value) or from_object(context, case)
    return None


def _value_parameter(parameters: list[str], carried: set[Fact]) -> str | None:
    if facts.DEFAULT in carried or facts.DESCRIPTION not in carried:
        return None
    return next((name for name in _HOLDS_VALUE if name in parameters), None)


def _looks_declaring(call: Call, signature: Signature | None, carried: set[Fact]) -> bool:
    if carried.isdisjoint((facts.DEFAULT, facts.DEFAULT_FACTORY)):
        return facts.DESCRIPTION in carried and _is_registrar(call)
    if facts.DESCRIPTION in carried:
        return True
    if signature and not carried.isdisjoint((facts.NAME, facts.ENV, facts.CHOICES)):
        return True
    return is_option_class(call.callee)


def _fallback(signature: Signature | None, holder: str | None) -> Value:
    """Return the callee's own default for the default. A marker there does not show that a value is required."""
    if signature is None:
        return Unknown()
    named = (name for name in signature.parameters if facts.BY_PARAMETER.get(name) is facts.DEFAULT)
    value = signature.defaults.get(next(named, holder or ""), UNBOUND)
    return Unknown() if defaults.is_marker(value) else value


def _is_registrar(call: Call) -> bool:
    """Return whether the callee is named like `add_option`, which declares even without a default."""
    return last_part(call.written).lower().replace("_", "") in _REGISTERING_VERBS


def _starts_with_name(call: Call, signature: Signature | None) -> bool:
    if not call.args or not isinstance(call.values[0], str):
        return False
    return signature is None or _is_registrar(call)


_NAMES_OPTIONS = re.compile(r"(?i)option|opts?\b|flag|setting|conf|knob|param|argument|\bdefine|pref")
_DECLARES = re.compile(r"(?i)_*(?:add|register|define|declare|create|new|make|opt|flag|setting|knob|param|argument)")
_MAKES_A_GROUP = re.compile(r"(?i)section|group|parser|command|alias|callback|handler|hook|listener|line|file|path")
_OPTION_NAME = re.compile(r"[^\W\d][\w.-]*")
_SENTENCE = re.compile(r"[A-Z]\w* .*\w.*", re.DOTALL)


def note_if_suspect(context: Context, call: Call) -> None:
    """Remember a call such as `knobs.add("port", 80)`, whose result is not used."""
    frame = call.frame
    if call.node is None or not call.args or not (frame.module.whole or frame.stores):
        return
    if _is_inside_helper(call) or not (_sounds_declaring(call) or _is_shaped_like_declaration(call)):
        return
    if text_before(frame, call.node).strip() == b"@" or is_statement(frame, call.node):
        context.registry.suspects.setdefault(call.written, []).append(call)


def _is_inside_helper(call: Call) -> bool:
    """Return whether the call only passes on a name that its own function was given."""
    return bool(call.frame.function) and not call.frame.stores and not isinstance(call.args[0].node, ast.Constant)


def _sounds_declaring(call: Call) -> bool:
    name = call.values[0]
    if is_flag(name) and _is_described(call):
        return True
    if not isinstance(name, str) or not _OPTION_NAME.fullmatch(name.lstrip("-")):
        return False
    count = len(call.args) + len(call.kwargs)
    callee = dotted(call.node.func) if call.node else None
    if last_part(callee) == "setdefault":  # of a config parser, which takes a section too
        return count == 3
    return (count > 1 or is_flag(name)) and _is_declaring_verb(callee or "")


def _is_shaped_like_declaration(call: Call) -> bool:
    """Return whether it gives a name, a value and a sentence: `put("port", 80, "The port.")`."""
    name, *rest = [*call.values, *call.keywords.values()]
    if not isinstance(name, str) or not _OPTION_NAME.fullmatch(name) or len(rest) < 2:
        return False
    return any(isinstance(value, str) and _SENTENCE.fullmatch(value.strip()) for value in rest)


def _is_declaring_verb(callee: str) -> bool:
    verb = last_part(callee)
    return bool(_DECLARES.match(verb) and _NAMES_OPTIONS.search(callee) and not _MAKES_A_GROUP.search(verb))


def _is_described(call: Call) -> bool:
    return any(name in call.kwargs for name in facts.DESCRIPTION.parameters)


def warn_of_suspects(context: Context, candidates: list[Candidate]) -> None:
    """Say of each such callee that its options are missing, and how to have them read."""
    listed = {candidate.name for candidate in candidates}
    for written, calls in context.registry.suspects.items():
        missing = [call for call in calls if call.values[0] not in listed]
        is_repeated = len({call.values[0] for call in missing}) > 1
        if not is_repeated and not any(map(_sounds_declaring, missing)):  # a shape alone may be chance
            continue
        first = missing[0]
        remedy = "give it a row in configdoc_factories"
        if isinstance(first.callee, External):
            remedy = f"install {first.callee.name.partition('.')[0]}, or {remedy}"
        message = f"{written} seems to declare options, such as {first.values[0]!r}, that are not listed; {remedy}"
        context.incomplete(first.frame, first.node, message)


def warn_of_decorator(context: Context, function: Function, decorator: ast.Call) -> None:
    """Warn of a decorator such as `@setting(default=3)`, which seems to make an option of a function."""
    callee = last_part(dotted(decorator.func))
    has_default = any(keyword.arg in facts.DEFAULT.parameters for keyword in decorator.keywords)
    if has_default and not decorator.args and _NAMES_OPTIONS.search(callee):
        message = f"@{callee} seems to make an option of {last_part(function.name)}; a dump file can list it"
        context.incomplete(function.frame, decorator, message)


def warn_of_parameters(context: Context, candidates: list[Candidate]) -> None:
    """Warn of options in a signature that no library reads: `def main(n=Option(1, help="..."))`."""
    modules = context.machine.modules
    frame = modules.frame(modules.load(context.target.location))
    listed = {candidate.span.first for candidate in candidates if candidate.span.source is frame.source}
    for function in frame.source.tree.body:
        if not isinstance(function, FunctionNode) or context.target.inner not in ("", function.name):
            continue
        missing = [call for call in _calls_with_help(function.args) if call.lineno not in listed]
        if missing and function not in context.read_signatures:
            message = (
                f"the parameters of {function.name} declare options that are not listed; a dump file can list them"
            )
            context.incomplete(frame, missing[0], message)


def _calls_with_help(signature: ast.arguments) -> list[ast.Call]:
    calls = [node for node in ast.walk(signature) if isinstance(node, ast.Call)]
    return [call for call in calls if any(keyword.arg == "help" for keyword in call.keywords)]
