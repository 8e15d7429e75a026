"""Sort the arguments of a call by the fact that each carries."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from sphinx_configdoc.interpreter import (
    Argument,
    Bound,
    Call,
    Class,
    Function,
    Instance,
    OpaqueCall,
    Stream,
    Value,
    bind_arguments,
    parameters_of,
)
from sphinx_configdoc.model.option import Fact

from . import facts

if TYPE_CHECKING:
    from ..context import Context

#: Where a call takes an argument: a position, a keyword, or either.
Position = int | str | tuple[int, str]
_FLAG = re.compile(r"--?[^\W\d][\w./-]*|-[\d?]")
_IN_METADATA = (facts.DESCRIPTION, facts.CHOICES, facts.DEPRECATED, facts.HIDDEN, facts.ENV)


@dataclass(eq=False)
class Arguments:
    """The arguments of one declaring call."""

    facts: dict[Fact, Argument] = field(default_factory=dict)
    #: Those that carry no fact, by keyword. Only the call's own library knows what they mean.
    others: dict[str, Argument] = field(default_factory=dict)
    #: Each list, dict and set among them by its id, with a copy from before the call.
    snapshots: dict[int, tuple[Value, Value]] = field(default_factory=dict)

    def updated(self, later: Arguments) -> Arguments:
        """Return a copy in which the later arguments win."""
        return Arguments(self.facts | later.facts, self.others | later.others, self.snapshots | later.snapshots)

    def add(self, keyword: str, argument: Argument) -> None:
        """Add an argument under the fact that its keyword usually carries, or else under the keyword."""
        fact = facts.BY_PARAMETER.get(keyword)
        is_object = fact is facts.NAME and fact in self.facts and not isinstance(argument.value, str)
        if fact and not is_object:  # as in `add(name, doc, option)`
            self.facts[fact] = _listed(argument)
        else:
            self.others[keyword] = _listed(argument)

    def as_given(self, argument: Argument) -> Value:
        """Return the argument's value as it was when the call was made."""
        snapshot = self.snapshots.get(id(argument.value))
        return snapshot[1] if snapshot else argument.value

    def add_metadata(self, keyword: str) -> None:
        """Take the facts that are still open from the dict under this keyword."""
        metadata = self.others.get(keyword)
        for name, value in metadata.value.items() if metadata and isinstance(metadata.value, dict) else ():
            if (fact := facts.BY_PARAMETER.get(name)) in _IN_METADATA:
                self.facts.setdefault(fact, _listed(Argument(value)))


class Signature(NamedTuple):
    """A callee's parameters, with a call's arguments bound to them."""

    parameters: list[str]
    given: dict[str, Argument]
    defaults: Mapping[str, Value]

    def parameter_at(self, position: int) -> str | None:
        """Return the name of the parameter at a position, if there is one."""
        return self.parameters[position] if 0 <= position < len(self.parameters) else None


def signature_of(context: Context, call: Call) -> Signature | None:
    """Return the signature of the callee, if its source can be read and the arguments fit."""
    callee = call.callee
    fields = context.reader_of(callee).constructor_fields() if isinstance(callee, Class) else None
    if fields is not None or (fields := _tuple_fields(callee)) is not None:
        defaults = {name: callee.find(name) for name in fields} if isinstance(callee, Class) else {}
        return Signature(fields, dict(zip(fields, call.args, strict=False)) | call.kwargs, defaults)
    function = _function_behind(callee)
    if not isinstance(function, Function):
        return None
    receiver = [] if function is callee else [Argument(None)]
    bound = bind_arguments(function, [*receiver, *call.args], call.kwargs)
    if bound is None:
        return None
    parameters = [parameter.arg for parameter in parameters_of(function)[len(receiver) :]]
    given = {name: bound[name] for name in parameters if name in bound}
    return Signature(parameters, call.kwargs | given, function.defaults)


def _tuple_fields(callee: Value) -> list[str] | None:
    """Return the fields of a named tuple."""
    if isinstance(callee, Class) and "typing.NamedTuple" in callee.external_bases:
        return [name for name, _ in callee.annotated_fields()]
    is_made = isinstance(callee, OpaqueCall) and callee.maker == "collections.namedtuple" and len(callee.args) == 2
    fields = callee.args[1] if is_made else None
    if isinstance(fields, str):
        return fields.replace(",", " ").split()
    return list(map(str, fields)) if isinstance(fields, list | tuple) else None


def _function_behind(callee: Value) -> Value:
    if isinstance(callee, Class):
        return callee.find("__init__")
    if isinstance(callee, Instance):
        return callee.of.find("__call__")
    return callee.method if isinstance(callee, Bound) else callee


def sort_arguments(call: Call, positions: Mapping[Fact, Position], signature: Signature | None = None) -> Arguments:
    """Sort by the given positions, and otherwise by the usual parameter names."""
    arguments = Arguments()
    named = signature.given if signature else call.kwargs
    for name, argument in named.items():
        arguments.add(name, argument)
    for fact, position in positions.items():
        if found := argument_at(call, position, signature):
            arguments.facts[fact] = _listed(found)
    if isinstance(first := positions.get(facts.FLAGS), int) and (spellings := spellings_from(call, first)):
        arguments.facts[facts.FLAGS] = Argument(spellings)
    arguments.add_metadata("metadata")
    machine = call.frame.machine
    for value in (argument.value for argument in (*arguments.facts.values(), *arguments.others.values())):
        if isinstance(value, list | dict | set):
            arguments.snapshots[id(value)] = value, machine.attempt(machine.freeze, value)
    return arguments


def spellings_from(call: Call, position: int) -> tuple[str, ...]:
    """Return the flags that stand in a row from a position on, as in `option("-j", "--jobs")`."""
    return tuple(takewhile(is_flag, call.values[position:]))


def is_flag(value: Value) -> bool:
    """Return whether the value is spelled like a flag of a command line."""
    return isinstance(value, str) and bool(_FLAG.fullmatch(value))


def argument_at(call: Call, position: Position, signature: Signature | None = None) -> Argument | None:
    """Return the argument that the call gives there, if it gives one."""
    named = signature.given if signature else call.kwargs
    if isinstance(position, tuple):
        index, keyword = position
        return named.get(keyword) or argument_at(call, index, signature)
    if isinstance(position, str):
        return named.get(position)
    if position < len(call.args):
        return call.args[position]
    return named.get(signature.parameter_at(position) or "") if signature else None


def _listed(argument: Argument) -> Argument:
    return replace(argument, value=argument.value.items) if isinstance(argument.value, Stream) else argument
