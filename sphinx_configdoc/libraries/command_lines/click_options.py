"""What click makes of the arguments of an option."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Choice,
    Class,
    Failure,
    Function,
    Member,
    OpaqueCall,
    Stream,
    Unknown,
    Value,
    by_table,
    from_variable,
    is_same,
    missing_variable,
    summarise,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.describe.records import with_facts
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import SCALAR_TYPES, Scalars, builtin_name, name_of
from ..shared.entries import spelled_as, with_constraints, with_typed_members, with_valued_flag
from .commands import NO_DEFAULT, Switch, with_description

_SCALARS = Scalars("1 true yes on t y", "0 false no off f n", strict=False)
_KINDS = {
    "STRING": "str",
    "INT": "int",
    "FLOAT": "float",
    "BOOL": "bool",
    "IntRange": "int",
    "FloatRange": "float",
    "Choice": "str",
    "Path": "str",
}
_TYPE_PARAMETERS = {"Choice": ("choices", "case_sensitive")} | dict.fromkeys(
    ("IntRange", "FloatRange"), ("min", "max", "min_open", "max_open", "clamp")
)
#: With these, a value is not simply the text or the number that was given.
_RESHAPING = ("clamp", "resolve_path", "path_type")
_VALUE_METHODS = ("get_default", "consume_value", "type_cast_value", "process_value", "value_from_envvar")


class ClickOption:
    """A switch as click reads it."""

    def __init__(self, switch: Switch) -> None:
        self._switch = switch
        self._opposite = switch.usual("opposite")
        self._start = switch.given("mapped" if "mapped" in switch.keywords else "default")
        given = switch.given("type")
        is_own = "click." in name_of(given)
        self._type_class = last_part(name_of(given)) if is_own else None
        self._type_arguments: dict[str, Value] = {}
        if is_own and isinstance(given, OpaqueCall):
            positional = zip(_TYPE_PARAMETERS.get(self._type_class or "", ()), given.args, strict=False)
            self._type_arguments = dict(positional) | given.kwargs
        choices = self._type_argument("choices")
        self._choices: Value = choices.members if isinstance(choices, Class) and choices.is_enum else choices
        self._is_flag = bool(self._opposite) or switch.usual("is_flag", "flag_value" in switch.keywords) is True
        self._is_several = switch.usual("multiple", False) is not False or switch.usual("nargs") not in (None, 1)
        self._kind = self._find_kind()

    def candidate(self, variables: Sequence[str], sharing: Sequence[ClickOption]) -> Candidate:
        """Return the option's candidate, given its variables and the other options of its destination."""
        if isinstance(self._choices, list | tuple | set | dict):
            self._switch.keywords["choices"] = Argument(self._choices)
        value = self.default()
        rivals = [other.default() for other in sharing]
        if any(value is UNBOUND or rival is UNBOUND or summarise(value) != summarise(rival) for rival in rivals):
            value = NO_DEFAULT  # which of them wins depends on click's version
        if any((other._kind, other._is_several) != (self._kind, self._is_several) for other in sharing):
            self._kind = None  # each converts the value, whichever flag gave it
        if value is UNBOUND and variables:
            value = missing_variable(variables[0])
        for variable in reversed(variables):
            value = from_variable(variable, partial(self._from_text, value), value)
        unmarked = partial(with_description, lambda text: text.replace("\b", ""))  # a backspace only stops rewrapping
        steps = self._with_limits, self._with_flag, self._with_default_text, unmarked
        return self._switch.candidate(value, self.type_name(), *steps)

    def type_name(self) -> str | None:
        """Return the type of the value that the program gets."""
        return "tuple" if self._is_several else self._kind

    def _type_argument(self, name: str) -> Value:
        value = self._switch.site.frame.machine.settle(self._type_arguments.get(name))
        return value.items if isinstance(value, Stream) else value

    def _find_kind(self) -> str | None:
        """Return the builtin type of one value; None if it is some other."""
        switch = self._switch
        if self._type_class == "Choice":
            is_listed = isinstance(self._choices, list | tuple | set | dict)
            return "str" if is_listed and set(map(type, self._choices)) == {str} else None
        if self._type_class:
            return None if any(map(self._type_argument, _RESHAPING)) else _KINDS.get(self._type_class)
        if switch.given("type") is None:
            return self._kind_by_example()
        name = builtin_name(switch.usual("type"))
        return name if name in SCALAR_TYPES else None

    def _kind_by_example(self) -> str | None:
        switch = self._switch
        if switch.usual("count") is True:
            return "int"
        example = switch.usual("flag_value", True) if self._is_flag else switch.usual("default")
        if isinstance(example, list | tuple):
            example = example[0] if example else None
        if isinstance(example, Unknown | list | tuple):
            return None
        return type(example).__name__ if type(example) in (bool, int, float) else "str"

    def default(self) -> Value:
        """Return the value that the program gets without the flag; `UNBOUND` if the option is required."""
        switch = self._switch
        if isinstance(cls := switch.usual("cls"), Class) and any(map(cls.method, _VALUE_METHODS)):
            return Unknown()
        if self._is_flag and switch.usual("flag_value", True) is not True:
            return NO_DEFAULT  # it depends on the other flags of its name, and on click's version
        default = self._start
        if isinstance(default, Function):
            default = switch.called(default)
        if default is None:
            return self._implied_default()
        if isinstance(default, Member | OpaqueCall) and self._kind is None and not self._is_several:
            return default  # it is no text, so it needs no converting
        is_respelled = self._type_argument("case_sensitive") is False
        if self._kind is None or (is_respelled and not any(is_same(default, choice) for choice in self._choices or ())):
            return Unknown((default,))
        return Apply(_cast, (default, self._kind, self._is_several))

    def _implied_default(self) -> Value:
        switch = self._switch
        if switch.usual("required") is True:
            return UNBOUND
        if switch.usual("prompt") or switch.usual("expose_value") is False or switch.given("cls") is not None:
            return NO_DEFAULT
        if switch.usual("multiple") is True:
            return () if switch.given("callback") is None else NO_DEFAULT
        if "default" in switch.keywords:
            return None
        if switch.usual("count") is True:
            return 0
        return False if self._is_flag else None

    def _from_text(self, fallback: Value, text: Value) -> Value:
        """Return the value for a variable's text. An empty variable counts as one that is not set."""
        if self._is_several or (self._is_flag and self._kind != "bool") or self._type_class == "Path":
            value: Value = Unknown((text,))
        elif self._type_class == "Choice":
            is_exact = self._kind and self._type_argument("case_sensitive") is not False
            table = {choice: choice for choice in self._choices} if is_exact else {}
            value = by_table(text, table, Failure(ValueError)) if is_exact else Unknown((text,))
        else:
            value = _SCALARS.of_variable(text, self._kind)
        return Choice(Apply(bool, (text,)), value, fallback)

    def _with_limits(self, entry: Entry) -> Entry:
        if isinstance(self._choices, list | tuple) and any(isinstance(item, Member) for item in self._choices):
            spell = str.casefold if self._type_argument("case_sensitive") is False else str
            return with_typed_members(entry, self._choices, lambda member: spell(member.name))
        if self._type_argument("clamp"):
            return entry
        lower = "exclusive_minimum" if self._type_argument("min_open") else "minimum"
        upper = "exclusive_maximum" if self._type_argument("max_open") else "maximum"
        return with_constraints({lower: self._type_argument("min"), upper: self._type_argument("max")}, entry)

    def _with_default_text(self, entry: Entry) -> Entry:
        text = self._switch.usual("show_default")
        return with_facts(entry, default_text=" ".join(text.split()) or None) if isinstance(text, str) else entry

    def _with_flag(self, entry: Entry) -> Entry:
        switch = self._switch
        if self._is_flag:
            return replace(entry, flag_texts=self._bare_arguments(entry))
        if switch.usual("count") is True:
            return replace(entry, flag_texts={"1": switch.name} if self._kind else {})
        if switch.usual("nargs") not in (None, 1) or isinstance(switch.given("type"), tuple):
            return replace(entry, flag=f"{switch.name} ")
        if self._is_several or self._kind is None:
            return replace(entry, flag=switch.before_value)
        entry = with_valued_flag(entry, switch.before_value, spelled_as(SCALAR_TYPES[self._kind]))
        if self._kind == "bool":
            return replace(entry, flag_texts={text: switch.before_value + text for text in ("True", "False")})
        return entry

    def _bare_arguments(self, entry: Entry) -> dict[str, str]:
        name = self._switch.name
        if self._kind is None:
            return {}
        if self._opposite:
            return {"True": name, "False": self._opposite}
        result = summarise(self._switch.given("flag_value", True)).default
        # What a flag that is on by default does differs between click's versions.
        if result is None or self._is_several or entry.option.default == "True":
            return {}
        return {result: name}


def _cast(default: Value, kind: str, is_several: bool) -> Value:
    if is_several:
        return tuple(_cast(item, kind, False) for item in default or ())
    return False if kind == "bool" and default == "" else _SCALARS.of_default(default, kind)
