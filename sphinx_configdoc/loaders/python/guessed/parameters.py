"""Take a call for a declaration if its parameters are named like one's."""

from __future__ import annotations

from ....evaluate import UNBOUND, Call, Class, Value
from ....options import Fact
from ....source.syntax import last_part
from .. import facts
from ..arguments import Position, Signature, signature_of
from ..context import Context
from ..declarations import Declaration, Factory

_REGISTERING_VERBS = ("addargument", "addoption", "addini", "addsetting", "registeroption", "define", "defineoption")
_OPTION_CLASS_ENDINGS = ("Option", "Setting", "Flag", "Opt")
#: Beside a description, a parameter with one of these names holds the default.
_HOLDS_VALUE = ("value", "initial")


def guess_declaration(context: Context, call: Call) -> Declaration | None:
    """The declaration that the call seems to make."""
    signature = signature_of(context, call)
    parameters = [*signature.parameters, *call.kwargs] if signature else list(call.kwargs)
    carried = {facts.BY_PARAMETER[name] for name in parameters if name in facts.BY_PARAMETER}
    positions: dict[Fact, Position] = {}
    if holder := _value_parameter(parameters, carried):
        positions[facts.DEFAULT] = holder
    elif not _looks_declaring(call, signature, carried):
        return None
    if facts.NAME not in carried and _starts_with_name(call, signature):
        positions[facts.NAME] = _longest_spelling(call)
    factory = Factory(positions, fallback=_fallback(call, signature, holder))
    arguments = factory.read(call, signature)
    return Declaration(call, factory, arguments, guessed=True, describable=facts.DESCRIPTION in carried)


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
    return _is_option_class(call.callee)


def _fallback(call: Call, signature: Signature | None, holder: str | None) -> Value:
    """The callee's own default for the default."""
    if signature is None:
        return call.frame.machine.unknown()
    for parameter in signature.parameters:
        if facts.BY_PARAMETER.get(parameter) is facts.DEFAULT:
            return signature.defaults.get(parameter, UNBOUND)
    if holder and holder in signature.defaults:
        return signature.defaults[holder]
    return call.frame.machine.unknown()


def _is_option_class(callee: Value) -> bool:
    if not isinstance(callee, Class):
        return False
    return any(ancestor.node.name.endswith(_OPTION_CLASS_ENDINGS) for ancestor in callee.readable_lineage)


def _is_registrar(call: Call) -> bool:
    """`parser.add_argument("--x", help=...)` declares an option even where it gives no default."""
    return last_part(call.written).lower().replace("_", "") in _REGISTERING_VERBS


def _starts_with_name(call: Call, signature: Signature | None) -> bool:
    if not call.args or not isinstance(call.values[0], str):
        return False
    return signature is None or _is_registrar(call)


def _longest_spelling(call: Call) -> int:
    for position, value in enumerate(call.values):
        if isinstance(value, str) and value.startswith("--"):
            return position
    return 0
