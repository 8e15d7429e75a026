"""Take a call for a declaration if its parameters are named like one's."""

from __future__ import annotations

from dataclasses import replace

from sphinx_configdoc.interpreter import UNBOUND, Bound, Call, Instance, Unknown, Value, leaves
from sphinx_configdoc.model.option import Fact
from sphinx_configdoc.source.syntax import last_part

from ..context import Context
from . import defaults, facts
from .arguments import Position, Signature, signature_of, spellings_from
from .declaration import Declaration
from .option_objects import from_object, is_option_class
from .own_factory import OwnFactory

_REGISTERING_VERBS = ("addoption", "addsetting", "registeroption", "define", "defineoption")
_TELLING = (facts.DESCRIPTION, facts.ENV, facts.CHOICES)
#: Beside a description, a parameter with one of these names holds the default.
_HOLDS_VALUE = ("value", "initial")


def guess_declaration(context: Context, call: Call) -> Declaration | None:
    """The declaration that the call seems to make."""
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
    """A registry that was lost sight of still takes the arguments that it took before."""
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
    """In `add("heat", "Degrees.", Whole(180))`, an object among the arguments holds the default."""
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
    """The callee's own default for the default. A marker there does not show that a value is required."""
    if signature is None:
        return Unknown()
    named = (name for name in signature.parameters if facts.BY_PARAMETER.get(name) is facts.DEFAULT)
    value = signature.defaults.get(next(named, holder or ""), UNBOUND)
    return Unknown() if defaults.is_marker(value) else value


def _is_registrar(call: Call) -> bool:
    """`registry.add_option("x", help=...)` declares an option even where it gives no default."""
    return last_part(call.written).lower().replace("_", "") in _REGISTERING_VERBS


def _starts_with_name(call: Call, signature: Signature | None) -> bool:
    if not call.args or not isinstance(call.values[0], str):
        return False
    return signature is None or _is_registrar(call)
