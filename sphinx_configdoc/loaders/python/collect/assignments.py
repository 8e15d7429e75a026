"""An assigned name as a candidate, unless it is plainly something other than an option."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Literal

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Bound,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Generic,
    Import,
    Module,
    OpaqueCall,
    Partial,
    Unknown,
    Value,
    leaves,
)
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import Candidate
from ..context import Context
from ..declarations.option_objects import declaration_for
from ..library import first_match
from .bindings import Binding, Site

_MACHINERY = (
    *("typing*.TypeVar", "typing*.NewType", "typing*.ParamSpec", "typing*.TypeVarTuple", "typing*.TypeAliasType"),
    *("typing*.NamedTuple", "typing*.TypedDict", "collections.namedtuple", "enum.*Enum", "enum.*Flag"),
    *("builtins.object", "builtins.property", "threading.*Lock", "threading.local", "argparse.ArgumentParser"),
)
_MAKES_LOGGER = re.compile(r"(?i)(?:get|init|setup|make|create)_?\w*logger|getChild|Logger(?:Adapter)?")


def candidate_for(context: Context, name: str, binding: Binding, value: Value) -> Candidate | None:
    """The candidate of a name that holds `value` when its body has run."""
    if not _may_be_option(context, name, binding, value):
        return None
    site = binding.chosen
    candidate = Candidate(
        name, site.span, site.frame, value, other_spans=tuple(binding.other_spans), annotation=binding.annotation
    )
    if site.value and not _never_applies(site):
        candidate.expression = site.frame.source.segment(site.value)
    candidate.declaration = declaration_for(context, value, site.value)
    candidate.conditional = binding.is_conditional
    is_renaming = isinstance(value, Function | Bound | Partial) and not isinstance(site.value, ast.Lambda)
    candidate.doubtful = is_renaming and name.islower() and not binding.annotation
    if value is UNBOUND and site.assigns:  # assigned only in a branch that is not taken
        candidate.value = context.machine.unknown()
    _drop_wrapper_type(candidate)
    return context.counted(candidate)


def computed_candidates(
    context: Context, frame: Frame, values: Mapping[str, Value], line: int, kind: Literal["attribute", "named"]
) -> list[Candidate]:
    """The candidates of names that no statement spells out, as the run has set them."""
    candidates = []
    for name, value in values.items():
        span = SourceSpan(frame.source, name, line, line, owns_above=False, owns_beside=False)
        binding = Binding([Site(frame, span, None, always=True)])
        is_definition = isinstance(value, Function | Class | Import | External)
        if value is UNBOUND or is_definition or name.startswith("_") or not name.isidentifier():
            continue
        if candidate := candidate_for(context, name, binding, value):
            candidate.kind = kind
            candidates.append(candidate)
    return candidates


def _never_applies(site: Site) -> bool:
    return not site.always and not site.tried and site.by_default is False and site.frame.module.whole


def _drop_wrapper_type(candidate: Candidate) -> None:
    """In `port: Setting[int] = Setting(80)`, the annotation is the object's. Only its argument is the value's."""
    instance = candidate.declaration.instance if candidate.declaration else None
    if instance is None or candidate.annotation is None:
        return
    frame, node = candidate.annotation
    outer = node.value if isinstance(node, ast.Subscript) else node
    if last_part(dotted(outer)) not in [ancestor.node.name for ancestor in instance.of.readable_lineage]:
        return
    candidate.annotation = None
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Tuple) and _gives_its_parameter(instance.of):
        candidate.annotation = frame, node.slice


def _gives_its_parameter(cls: Class) -> bool:
    """Whether each of its generic bases has one plain type variable, unlike `Base[list[T]]`."""
    generic = [base for base in cls.node.bases if isinstance(base, ast.Subscript)]
    return all(isinstance(base.slice, ast.Name) for base in generic)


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
    if not isinstance(value, OpaqueCall):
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
