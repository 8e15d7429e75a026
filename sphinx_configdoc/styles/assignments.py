"""An assigned name as a draft, unless it is plainly something other than an option."""

from __future__ import annotations

import ast
import re

from ..evaluate import (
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
from ..source.syntax import dotted, last_part
from . import factories
from .bindings import Binding
from .drafts import Context, Draft

_MACHINERY = (
    *("typing*.TypeVar", "typing*.NewType", "typing*.ParamSpec", "typing*.TypeVarTuple", "typing*.TypeAliasType"),
    *("typing*.NamedTuple", "typing*.TypedDict", "collections.namedtuple", "enum.*Enum", "enum.*Flag"),
    *("builtins.object", "builtins.property", "threading.*Lock", "threading.local", "argparse.ArgumentParser"),
    *factories.READER_OBJECTS,
)
_MAKES_LOGGER = re.compile(r"(?i)(?:get|init|setup|make|create)_?\w*logger|getChild|Logger(?:Adapter)?")


def draft_for(context: Context, name: str, binding: Binding, value: Value) -> Draft | None:
    site = binding.chosen
    if name.startswith("__") and name.endswith("__"):
        return None
    if _is_machinery(context, name, binding, value):
        return None
    declaration = context.recorder.declaration_of(context.machine.state.resolved(value), site.value)
    is_renaming = isinstance(value, Function | Bound | Partial) and not isinstance(site.value, ast.Lambda)
    draft = Draft(
        name,
        site.spot,
        site.frame,
        value,
        site.frame.source.segment(site.value) if site.value else None,
        binding.other_spots,
        annotation=binding.annotation,
        declaration=declaration,
        conditional=not site.always,
        doubtful=is_renaming and name.islower() and not binding.annotation,
    )
    if value is UNBOUND and site.assigns:  # assigned only in a branch that is not taken
        draft.value = context.machine.unknown()
    return context.counted(draft)


def _is_machinery(context: Context, name: str, binding: Binding, value: Value) -> bool:
    node = binding.chosen.value
    if binding.annotation:
        if last_part(dotted(binding.annotation[1])) == "TypeAlias":
            return True
    elif _is_camel_case(name) and isinstance(node, ast.Subscript | ast.BinOp | ast.Name | ast.Attribute):
        if isinstance(context.machine.settle(value), Class | External | Unknown):
            return True
    if isinstance(node, ast.Call) and _MAKES_LOGGER.fullmatch(
        getattr(node.func, "attr", None) or dotted(node.func) or ""
    ):
        return True
    return any(
        (isinstance(leaf, Generic) and not binding.annotation)
        or isinstance(leaf, Module | Environ)
        or (isinstance(leaf, Import) and leaf.attribute is None)
        or (leaf is value and isinstance(leaf, Made) and factories.first_match(leaf.maker, _MACHINERY))
        for leaf in leaves(value)
    )


def _is_camel_case(name: str) -> bool:
    bare = name.lstrip("_")
    return bare[:1].isupper() and not bare.isupper() and "_" not in bare
