"""A project's own kind of declaration, whether it is guessed or a row of `configdoc_factories`."""

from __future__ import annotations

import ast
from dataclasses import replace

from sphinx_configdoc.interpreter import UNBOUND, literal
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import dotted

from . import facts
from .declaration import Declaration, Factory

_SCALAR_TYPES = ("bool", "int", "float", "str")
_DATA_TYPES = (*_SCALAR_TYPES, "list", "tuple", "dict", "set")


class OwnFactory(Factory):
    """No library says what its arguments mean, so each claim needs evidence of its own."""

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        if declaration.inferred:
            entry = _without_refuted_type(declaration, entry)
        return _with_command_line(declaration, entry)


def _without_refuted_type(declaration: Declaration, entry: Entry) -> Entry:
    """A `type` that the default does not have is a converter, or only the factory's own default for it."""
    option = entry.option
    actual = _type_of_literal(option.default)
    is_refuted = actual not in (None, option.type) and not _are_akin(option.type, actual)
    is_of_elements = option.type in _SCALAR_TYPES and _takes_many(declaration)
    if option.type not in _DATA_TYPES or not (is_refuted or is_of_elements):
        return entry
    return replace(entry, option=replace(option, type=None), type_declared=False)


def _takes_many(declaration: Declaration) -> bool:
    if any(declaration.keyword(name) is True for name in ("multiple", "many", "multi")):
        return True
    if declaration.keyword("action") in ("append", "extend") or declaration.keyword("nargs") in ("+", "*"):
        return True
    default = declaration.facts.get(facts.DEFAULT)
    node = default.node if default else None
    if isinstance(node, ast.Call):
        return dotted(node.func) in ("list", "tuple", "set", "sorted")
    return isinstance(node, ast.List | ast.ListComp | ast.Tuple | ast.Set)


def _type_of_literal(text: str | None) -> str | None:
    try:
        value = ast.literal_eval(text or "None")
    except (ValueError, SyntaxError):
        return None
    return None if value is None else type(value).__name__


def _are_akin(declared: str | None, actual: str | None) -> bool:
    return (declared, actual) == ("float", "int") or {declared, actual} <= {"list", "tuple", "set"}


def _takes_value(declaration: Declaration, entry: Entry) -> bool:
    if entry.option.type in ("int", "float", "str") or declaration.keyword("action") == "store":
        return True
    return any(isinstance(declaration.keyword(name), str) for name in ("meta", "metavar"))


def _with_command_line(declaration: Declaration, entry: Entry) -> Entry:
    """Argparse's words say what a flag does. Without them, a switch may or may not take a value."""
    flag = declaration.long_flag
    action = declaration.keyword("action")
    if flag is None or declaration.keyword("nargs") not in (UNBOUND, None):
        return entry
    if action in (UNBOUND, None, "store"):
        takes_value = _takes_value(declaration, entry)
        return replace(entry, flag=f"{flag}=" if flag.startswith("--") else f"{flag} ") if takes_value else entry
    constants = {"store_true": True, "store_false": False, "store_const": declaration.keyword("const")}
    text = literal(constants[action]) if isinstance(action, str) and action in constants else None
    return replace(entry, flag_texts={text: flag}) if text else entry
