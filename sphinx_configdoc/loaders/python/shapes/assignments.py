"""An assigned name as a draft, unless it is plainly something other than an option."""

from __future__ import annotations

import ast
import re

from ....evaluate import (
    UNBOUND,
    Bound,
    Class,
    Environ,
    External,
    Function,
    Generic,
    Import,
    Made,
    Module,
    Partial,
    Unknown,
    Value,
    leaves,
)
from ....source.syntax import dotted, last_part
from ..context import Context
from ..drafts import Draft
from ..library import first_match
from .bindings import Binding

_MACHINERY = (
    *("typing*.TypeVar", "typing*.NewType", "typing*.ParamSpec", "typing*.TypeVarTuple", "typing*.TypeAliasType"),
    *("typing*.NamedTuple", "typing*.TypedDict", "collections.namedtuple", "enum.*Enum", "enum.*Flag"),
    *("builtins.object", "builtins.property", "threading.*Lock", "threading.local", "argparse.ArgumentParser"),
)
_MAKES_LOGGER = re.compile(r"(?i)(?:get|init|setup|make|create)_?\w*logger|getChild|Logger(?:Adapter)?")


def draft_for(context: Context, name: str, binding: Binding, value: Value) -> Draft | None:
    """The draft of a name that holds `value` when its body has run."""
    if not _may_be_option(context, name, binding, value):
        return None
    site = binding.chosen
    draft = Draft(name, site.spot, site.frame, value, other_spots=binding.other_spots, annotation=binding.annotation)
    if site.value:
        draft.expression = site.frame.source.segment(site.value)
    draft.declaration = context.ledger.declaration_of(context.machine.state.resolved(value), site.value)
    draft.conditional = not site.always
    is_renaming = isinstance(value, Function | Bound | Partial) and not isinstance(site.value, ast.Lambda)
    draft.doubtful = is_renaming and name.islower() and not binding.annotation
    if value is UNBOUND and site.assigns:  # assigned only in a branch that is not taken
        draft.value = context.machine.unknown()
    return context.counted(draft)


def _may_be_option(context: Context, name: str, binding: Binding, value: Value) -> bool:
    if name.startswith("__") and name.endswith("__"):
        return False
    if _is_type_alias(context, name, binding, value) or _makes_logger(binding.chosen.value):
        return False
    return not _is_machinery(context, value) and not any(map(_is_module_like, leaves(value)))


def _is_type_alias(context: Context, name: str, binding: Binding, value: Value) -> bool:
    if binding.annotation:
        return last_part(dotted(binding.annotation[1])) == "TypeAlias"
    if any(isinstance(leaf, Generic) for leaf in leaves(value)):
        return True
    could_be_type = isinstance(binding.chosen.value, ast.Subscript | ast.BinOp | ast.Name | ast.Attribute)
    if could_be_type and _is_camel_case(name):
        return isinstance(context.machine.settle(value), Class | External | Unknown)
    return False


def _makes_logger(node: ast.expr | None) -> bool:
    if not isinstance(node, ast.Call):
        return False
    verb = node.func.attr if isinstance(node.func, ast.Attribute) else dotted(node.func)
    return bool(_MAKES_LOGGER.fullmatch(verb or ""))


def _is_machinery(context: Context, value: Value) -> bool:
    if not isinstance(value, Made):
        return False
    tables = (_MACHINERY, *(library.machinery for library in context.libraries))
    return any(first_match(value.maker, patterns) for patterns in tables)


def _is_module_like(value: Value) -> bool:
    if isinstance(value, Import):
        return value.attribute is None
    return isinstance(value, Module | Environ)


def _is_camel_case(name: str) -> bool:
    bare = name.lstrip("_")
    return bare[:1].isupper() and not bare.isupper() and "_" not in bare
