"""The section, type, choices and deprecation that a declaring call states."""

from __future__ import annotations

import ast
import re
from typing import Any

from ..evaluate import UNBOUND, Class, External, Made, Unknown, Value, evaluate
from ..source import prose
from ..source.syntax import dotted, last_part
from .annotations import choices_in
from .declarations import Declaration

_LISTS_CHOICES = re.compile(r"(?i)one_?of|^in_$|^enum$|choice")


def section(declaration: Declaration | None) -> str | None:
    if declaration is None or declaration.returns_value:
        return None
    return declaration.group or declaration.prefix.rstrip("._-") or None


def type_of(declaration: Declaration) -> str | None:
    if declaration.factory.type:
        return declaration.factory.type
    given = declaration.value_of("type")
    kinds = given if isinstance(given, list | tuple) else [given]
    if kinds and all(isinstance(kind, Class) or _is_type_name(kind) for kind in kinds):
        return " | ".join(last_part(kind.name) for kind in kinds)
    return None


def _is_type_name(value: Value) -> bool:
    return isinstance(value, External) and (value.name.startswith("builtins.") or last_part(value.name).istitle())


def choices_of(declaration: Declaration) -> list[Any] | None:
    for key in ("choices", "type"):
        value = declaration.value_of(key)
        if (key == "choices" or isinstance(value, Class)) and (found := choices_in(value)):
            return found
    for key in ("validator", "type"):  # validator=one_of(["a", "b"])
        argument = declaration.facts.get(key)
        if argument and (frame := argument.frame) and isinstance(call := argument.node, ast.Call):
            if _LISTS_CHOICES.search(last_part(dotted(call.func))) and call.args:
                listed = call.args[0] if len(call.args) == 1 else ast.Tuple(call.args, ast.Load())
                return choices_in(frame.machine.settle(frame.machine.attempt(evaluate, frame, listed)))
    return None


def deprecation(declaration: Declaration | None, description: str, name: str) -> str | None:
    if declaration:
        flag = declaration.value_of("deprecated")
        if isinstance(flag, str) and flag:
            return prose.printable(flag)
        given = declaration.facts.get("deprecated")
        if given and isinstance(given.value, Made) and last_part(given.value.maker) == "deprecated":
            return next((text for text in given.value.args if isinstance(text, str)), "")
        if flag is not UNBOUND and not isinstance(flag, Unknown) and flag:
            return prose.printable(" ".join((declaration.text_of("deprecation_message") or "").split()))
    return prose.deprecation(description, last_part(name))
