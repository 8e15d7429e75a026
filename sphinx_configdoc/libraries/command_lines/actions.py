"""What argparse makes of the arguments of `add_argument`."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from sphinx_configdoc.interpreter import UNBOUND, Choice, Class, External, Function, Unknown, Value, literal, summarise
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import last_part

from ..shared.entries import spelled_as, with_bounds, with_facts, with_valued_flag
from ..shared.variable_readers import builtin_name
from .switches import NO_DEFAULT, Meaning, Switch, type_name, with_arguments

_EITHER_WAY = "BooleanOptionalAction"
_IMPLIED_DEFAULTS = {"store_true": False, "store_false": True, "help": NO_DEFAULT, "version": NO_DEFAULT}
_TYPES = {
    **dict.fromkeys(("store_true", "store_false", _EITHER_WAY), "bool"),
    **dict.fromkeys(("append", "append_const", "extend"), "list"),
    "count": "int",
}
_PLAIN_TYPES: dict[str | None, type] = {"str": str, "int": int, "float": float}
_PLACEHOLDER = re.compile(r"%%|%\((\w+)\)([-+ #0]*\d{0,2}(?:\.\d{1,2})?[a-zA-Z])")


def is_suppressed(value: Value) -> bool:
    """Whether the value is the marker that keeps a help text or a default out."""
    if isinstance(value, External):
        return value.name in ("argparse.SUPPRESS", "optparse.SUPPRESS_HELP")
    return value in ("==SUPPRESS==", "SUPPRESSHELP")


def action_of(switch: Switch) -> str | None:
    """The name of a standard action; None for any other."""
    action = switch.usual("action") or "store"
    if isinstance(action, External) and action.name.startswith("argparse."):
        return last_part(action.name)
    return action if isinstance(action, str) else None


def declared_default(switch: Switch) -> Value:
    """The default before it is converted."""
    action = switch.usual("action")
    sets_itself_up = isinstance(action, Class) and isinstance(action.find("__init__"), Function)
    is_unread = action_of(switch) is None and not isinstance(action, Class)
    implied = NO_DEFAULT if sets_itself_up or is_unread else _IMPLIED_DEFAULTS.get(action_of(switch) or "")
    default = switch.given("default", implied)
    return NO_DEFAULT if is_suppressed(default) else default


def meaning_of(switch: Switch, default: Value) -> Meaning:
    """The meaning of a switch that starts from this default."""
    if switch.usual("required") is True:
        meaning = Meaning(UNBOUND, _type_of(switch, None))
    else:
        meaning = Meaning(_converted(switch, default), _type_of(switch, default))
    allowed = switch.usual("choices")
    if isinstance(allowed, range) and allowed and allowed.step == 1:
        meaning.amendments += (partial(with_bounds, bounds={"minimum": allowed[0], "maximum": allowed[-1]}),)
    meaning.amendments += (partial(_with_copied_flag, switch),)
    return meaning


def _converted(switch: Switch, default: Value) -> Value:
    """A default that is a text is read as one on the command line would be."""
    converter = switch.given("type")
    if converter is None or default is NO_DEFAULT:
        return default
    if isinstance(default, Choice):
        return replace(default, then=_converted(switch, default.then), otherwise=_converted(switch, default.otherwise))
    machine = switch.site.frame.machine
    is_text = machine.attempt(switch.called, External("builtins.isinstance"), default, External("builtins.str"))
    if is_text is False or isinstance(default, External | Class | Function):
        return default
    result = switch.called(converter, default)
    return result if is_text is True else Choice(is_text, result, default)


def _takes_several(switch: Switch) -> bool:
    return switch.usual("nargs") not in (None, "?", 0)


def _type_of(switch: Switch, default: Value) -> str | None:
    action = action_of(switch)
    if action != "store" or not switch.is_complete:
        return _TYPES.get(action or "")
    if _takes_several(switch):
        return "list"
    if switch.given("type") is None:
        return "str" if default is None else None
    return type_name(switch.usual("type"))


def _with_copied_flag(switch: Switch, entry: Entry) -> Entry:
    action = action_of(switch)
    if action == _EITHER_WAY:
        return _with_both_ways(switch, entry)
    if action not in ("store", "append", "extend"):
        result = _result_of_bare(switch, action, entry)
        return with_arguments({result: switch.name}, entry) if result else entry
    if switch.usual("nargs") not in (None, "?", "*", "+", 1):
        return replace(entry, flag=f"{switch.name} ")
    converter = switch.usual("type")
    kind = str if converter is None else _PLAIN_TYPES.get(builtin_name(converter))
    if action != "store" or _takes_several(switch) or kind is None:
        return replace(entry, flag=switch.before_value)
    return with_valued_flag(entry, switch.before_value, spelled_as(kind))


def _with_both_ways(switch: Switch, entry: Entry) -> Entry:
    opposites = [f"--no-{flag[2:]}" for flag in switch.flags if flag.startswith("--")]
    entry = with_facts(entry, flags=(*switch.flags, *opposites))
    return with_arguments(dict(zip(("True", "False"), (switch.name, *opposites), strict=False)), entry)


def _result_of_bare(switch: Switch, action: str | None, entry: Entry) -> str | None:
    """The literal that a flag without a value gives."""
    if action == "count":
        return "1" if entry.option.default in ("None", "0") else None
    if action == "store_const":
        return summarise(switch.given("const")).default
    return {"store_true": "True", "store_false": "False"}.get(action or "")


def filled_in(switch: Switch, program: Value, text: str) -> str:
    """The help text with its `%(default)s` and the like. An ellipsis stands for what is not known."""

    def part(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        value = _parameter(switch, program, match[1])
        try:
            return f"%{match[2]}" % (value,) if literal(value) else "…"
        except (TypeError, ValueError):
            return "…"

    return _PLACEHOLDER.sub(part, text) if "help" in switch.keywords else text


def _parameter(switch: Switch, program: Value, name: str) -> Value:
    value = switch.usual(name)
    if name == "default":
        return switch.site.frame.machine.settle(declared_default(switch))
    if name == "choices" and isinstance(value, list | tuple | dict) and all(map(literal, value)):
        return ", ".join(map(str, value))
    if name == "type":
        return type_name(value) or Unknown()
    return {"prog": program or Unknown(), "dest": switch.destination}.get(name, value)
