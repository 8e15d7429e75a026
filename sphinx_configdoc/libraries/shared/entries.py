"""Facts that several libraries state in the same way: types, constraints, and the arguments of a flag."""

import ast
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sphinx_configdoc.interpreter import Machine, Member, OpaqueCall, Value, literal
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.loaders.python.describe.choices import member_meanings
from sphinx_configdoc.loaders.python.describe.records import with_facts
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.option import CONSTRAINTS

#: The text that gives a value on the command line, or None if there is none.
Spelling = Callable[[Value], str | None]
#: Adds what needs the finished entry, such as the argument that gives its default.
Step = Callable[[Entry], Entry]
Constraints = dict[str, int | float | str]

#: The keywords for constraints that pydantic, msgspec and annotated-types have in common.
KEYWORDS = {
    "ge": "minimum",
    "le": "maximum",
    "gt": "exclusive_minimum",
    "lt": "exclusive_maximum",
    "multiple_of": "multiple_of",
    "min_length": "min_length",
    "max_length": "max_length",
    "pattern": "pattern",
}
_DECIMAL = re.compile(r"[-+]?([0-9]{1,15}|(?=.{2,16}$)[0-9]*\.[0-9]+)")  # as many digits as a float keeps


@dataclass(frozen=True, eq=False, repr=False)
class Amending(Factory):
    """A call whose library completes the entry in steps."""

    steps: tuple[Step, ...] = ()

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        for step in self.steps:
            entry = step(entry)
        return entry


def with_type(entry: Entry, type_name: str | None) -> Entry:
    """Return the entry with the type that its library declares, if there is one."""
    return entry if type_name is None else with_facts(entry, type=type_name, type_declared=True)


def with_typed_members(entry: Entry, choices: Sequence[Value], spell: Callable[[Member], str | None]) -> Entry:
    """Return the entry with its choices as users type them; with none if that is not known of some member."""
    typed = tuple(spell(item) if isinstance(item, Member) else item for item in choices)
    if not all(isinstance(text, str | int) for text in typed):
        return with_facts(entry, choices=(), choice_descriptions=())
    texts = [member_meanings(item.owner).get(item.name, "") if isinstance(item, Member) else "" for item in choices]
    return with_facts(entry, choices=typed, choice_descriptions=tuple(texts) if any(texts) else ())


def flags_of(name: str, is_boolean: bool, short: Value, start: str = "--") -> tuple[str, ...]:
    """Return `--name`, then `--noname` for a boolean, then the short flag if it has one."""
    opposite = [f"{start}no{name}"] if is_boolean else []
    return (f"{start}{name}", *opposite, *([f"-{short}"] if isinstance(short, str) else []))


def with_valued_flag(entry: Entry, start: str, spell: Spelling) -> Entry:
    """Return the entry of a flag that takes a value, with the arguments for its choices or its default."""
    default, values = entry.option.default, entry.option.choices
    if default and (not values or default.startswith("[")):  # the choices of a list are those of its items
        values = (ast.literal_eval(default),)
    texts = {}
    for value in values:
        text, value_literal = spell(value), literal(value)
        if text and value_literal:
            texts[value_literal] = start + text
    return replace(entry, flag=start, flag_texts=texts)


def spelled_as(kind: type) -> Spelling:
    """Return the spelling for a flag that reads a value of this type from its usual text."""
    return lambda value: str(value) if type(value) is kind else None


def constraints_in(machine: Machine, given: Mapping[str, Value], keywords: Mapping[str, str]) -> Constraints:
    """Return the constraints among the arguments whose values are known. `keywords` gives the key of each."""
    values = {key: machine.resolved(given[keyword]) for keyword, key in keywords.items() if keyword in given}
    settled = {key: machine.settle(_as_plain(value)) for key, value in values.items()}
    return {key: value for key, value in settled.items() if _is_stated(key, value)}


def of_range(allowed: Value) -> Constraints:
    """Return the bounds of a range without gaps, and none for any other value."""
    is_whole = isinstance(allowed, range) and allowed and allowed.step == 1
    return {"minimum": allowed[0], "maximum": allowed[-1]} if is_whole else {}


def with_constraints(constraints: Mapping[str, Value], entry: Entry) -> Entry:
    """Return the entry with those of the constraints that are known over its own."""
    known = {key: value for key, value in constraints.items() if _is_stated(key, value)}
    return with_facts(entry, constraints=ordered({**entry.option.constraints, **known})) if known else entry


def ordered(constraints: Constraints) -> Constraints:
    """Return the constraints in the order in which a dump has them."""
    return {key: constraints[key] for key in CONSTRAINTS if key in constraints}


def _as_plain(value: Value) -> Value:
    """Return the number of a `Decimal`, or the text of a compiled pattern unless flags would make that mislead."""
    match value:
        case OpaqueCall(maker="re.compile", args=[pattern]) if not value.kwargs:
            return pattern
        case OpaqueCall(maker="decimal.Decimal", args=[str() | int() | float() as number]):
            if _DECIMAL.fullmatch(str(number)):
                return float(number) if "." in str(number) else int(number)
    return value


def _is_stated(key: str, value: Value) -> bool:
    if key == "pattern":
        return isinstance(value, str)
    if key == "min_length" and value == 0:
        return False
    return type(value) is int or (type(value) is float and math.isfinite(value))
