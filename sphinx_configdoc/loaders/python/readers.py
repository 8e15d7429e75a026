"""What the libraries that read an environment variable by a call have in common."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...evaluate import (
    UNBOUND,
    Apply,
    Bound,
    Call,
    Choice,
    External,
    Failure,
    Made,
    Unknown,
    Value,
    by_table,
    is_unset,
    missing_variable,
    unknown_call,
    variable_text,
)
from ...options import Fact
from ...source.syntax import last_part
from . import facts
from .arguments import Position, sort_arguments
from .declarations import Declaration, Factory
from .library import NOT_MINE, Library, first_match

_CONVERTERS: dict[str | None, type] = {"int": int, "float": float, "str": str}
_LITERAL_TYPES = ("bool", "int", "float", "str", "list", "tuple", "dict")


@dataclass(frozen=True)
class Booleans:
    """The texts that a library reads as yes and as no."""

    true: str
    false: str
    any_case: bool = True
    #: Other texts are rejected rather than read in some further way.
    strict: bool = True

    def read(self, text: Value) -> Value:
        """The value of a variable's text."""
        table = dict.fromkeys(self.true.split(), True) | dict.fromkeys(self.false.split(), False)
        otherwise = Failure(ValueError) if self.strict else Unknown((text,))
        return by_table(text, table, otherwise, self.any_case)


def converted(text: Value, type_name: str | None, booleans: Booleans) -> Value:
    """A variable's text as a value of the named builtin type; unknown for any other."""
    if type_name == "bool":
        return booleans.read(text)
    if type_name in _CONVERTERS:
        return Apply(_CONVERTERS[type_name], (text,))
    return Unknown((text,))


@dataclass
class Request:
    """What one call asks for."""

    variable: str
    #: The method that was called, such as `int`.
    method: str
    cast: Value
    default: Value
    #: The keywords with which the reading object was made.
    settings: Mapping[str, Value]


class VariableReader(Library):
    """A library whose calls return a variable's value. Its `machinery` names the objects that have those calls."""

    #: The reading calls, with the positions of the name, the default and the cast. The first match counts.
    readers: Mapping[str, Mapping[Fact, Position]] = {}
    booleans: Booleans
    #: The methods that take a cast. Any other is named after the type that it gives.
    casting_methods: tuple[str, ...] = ("__call__",)
    #: The methods that read no variable.
    setup_methods: tuple[str, ...] = ()

    def prepare(self, request: Request) -> bool:
        """Apply the settings of the reading object, or return False if they are unknown."""
        return True

    def type_name(self, request: Request) -> str | None:
        """The name of the type that the text is converted to; None if it is left as it is."""
        if request.method not in self.casting_methods:
            return request.method
        if request.cast is None:
            return None
        return last_part(request.cast.name) if isinstance(request.cast, External) else "?"

    def when_unset(self, default: Value, type_name: str) -> Value:
        """What the call returns for a variable that is not set."""
        machine = self.context.machine
        usual = machine.settle(default)
        # Whether a text is parsed like the variable's differs between libraries and their versions.
        if usual is None or type_name == "str" or (type_name in _LITERAL_TYPES and not isinstance(usual, str)):
            return default
        return machine.unknown(default)

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if first_match(name, self.machinery):
            return Made((), name, tuple(call.values), call.keywords)
        pattern = first_match(name, tuple(self.readers))
        if pattern is None:
            return NOT_MINE
        if last_part(name) in self.setup_methods:
            return None
        request = self._request(call, last_part(name), self.readers[pattern])
        if request is None or not self.prepare(request):
            self.context.ledger.record_read(Declaration(call, Factory()))
            return unknown_call(call, may_change=False)
        return self._read(call, request)

    def _request(self, call: Call, method: str, positions: Mapping[Fact, Position]) -> Request | None:
        machine = self.context.machine
        given = {fact: argument.value for fact, argument in sort_arguments(call, positions).facts.items()}
        variable = machine.settle(given.get(facts.NAME))
        if not isinstance(variable, str):
            return None
        cast = machine.state.resolved(given.get(facts.TYPE))
        default = machine.state.resolved(given.get(facts.DEFAULT, UNBOUND))
        source = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
        return Request(variable, method, cast, default, source.kwargs if isinstance(source, Made) else {})

    def _read(self, call: Call, request: Request) -> Value:
        type_name = self.type_name(request)
        fallback = request.default
        if fallback is UNBOUND:
            fallback = missing_variable(request.variable)
        elif type_name:
            fallback = self.when_unset(fallback, type_name)
        factory = Factory(type=type_name if type_name in _LITERAL_TYPES else None)
        self.context.ledger.record_read(Declaration(call, factory))
        text = variable_text(call.frame, request.variable)
        value = Choice(is_unset(text), fallback, converted(text, type_name or "str", self.booleans))
        return self.context.machine.risky(value)
