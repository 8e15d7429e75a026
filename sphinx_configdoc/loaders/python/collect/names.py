"""Make the candidate of each name that is assigned or declared, and tell whether it holds a part of the program."""

import ast
import heapq
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Bound,
    Choice,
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
    variables_in,
)
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import Candidate, Origin, Trait, is_statement, span_at, span_of, text_after
from ..context import Context
from ..declarations import defaults, facts
from ..declarations.declaration import Declaration
from ..declarations.inferred import declaration_for, is_credible
from ..library import first_match
from .bindings import Binding, Site

_MACHINERY = (
    *("typing*.TypeVar", "typing*.NewType", "typing*.ParamSpec", "typing*.TypeVarTuple", "typing*.TypeAliasType"),
    *("typing*.NamedTuple", "typing*.TypedDict", "collections.namedtuple", "enum.*Enum", "enum.*Flag"),
    *("builtins.object", "builtins.property", "threading.*Lock", "threading.local", "argparse.ArgumentParser"),
)
_MAKES_LOGGER = re.compile(r"(?i)(?:get|init|setup|make|create)_?\w*logger|getChild|Logger(?:Adapter)?")


def candidate_for(context: Context, name: str, binding: Binding, value: Value) -> Candidate:
    """Return the candidate of a name that holds `value` when its body has run."""
    site = binding.chosen
    expression = site.frame.source.segment(site.value) if site.value else None
    if _is_machinery(context, name, binding, value):
        return Candidate(name, site.span, site.frame, value, expression, trait=Trait.MACHINERY)
    declaration = declaration_for(context, value, site.value)
    never_applies = site.by_default is False and not site.tried and site.frame.module.whole
    is_second_name = isinstance(value, Function | Bound | Partial) and not isinstance(site.value, ast.Lambda)
    candidate = Candidate(
        name,
        site.span,
        site.frame,
        context.machine.unknown() if value is UNBOUND and site.assigns else value,  # its branch is not taken
        None if never_applies else expression,
        trait=Trait.AUXILIARY if is_second_name and name.islower() and not binding.annotation else None,
        other_spans=binding.other_spans,
        annotation=_annotation_of_value(binding, declaration),
        declaration=declaration,
        conditional=binding.is_conditional,
    )
    return context.counted(candidate)


def unwritten_candidates(context: Context, frame: Frame, values: Mapping[str, Value], line: int) -> list[Candidate]:
    """Return the candidates of names that the run has set although no statement spells them out."""
    candidates = []
    for name, value in values.items():
        binding = Binding([Site(frame, span_at(frame, name, line))])
        is_definition = isinstance(value, Function | Class | Import | External | Module)
        if value is not UNBOUND and not is_definition and not name.startswith("_") and name.isidentifier():
            candidates.append(candidate_for(context, name, binding, value))
    return candidates


def _annotation_of_value(binding: Binding, declaration: Declaration | None) -> tuple[Frame, ast.expr] | None:
    """Return the annotation. In `port: Setting[int] = Setting(80)`, only its argument is the value's."""
    instance = declaration.instance if declaration else None
    if instance is None or binding.annotation is None:
        return binding.annotation
    frame, node = binding.annotation
    outer = node.value if isinstance(node, ast.Subscript) else node
    if last_part(dotted(outer)) not in [ancestor.node.name for ancestor in instance.of.readable_lineage]:
        return binding.annotation
    generic_bases = [base for base in instance.of.node.bases if isinstance(base, ast.Subscript)]
    if not isinstance(node, ast.Subscript) or isinstance(node.slice, ast.Tuple):
        return None
    return (frame, node.slice) if all(isinstance(base.slice, ast.Name) for base in generic_bases) else None


def _is_machinery(context: Context, name: str, binding: Binding, value: Value) -> bool:
    site, is_special = binding.chosen, name.startswith("__") and name.endswith("__")
    if is_special or _is_type_alias(context, name, binding, value) or _makes_logger(site.value):
        return True
    if is_unread_app(site.frame, name, value):
        return True
    if isinstance(value, OpaqueCall):
        tables = (_MACHINERY, *(library.machinery for library in context.libraries))
        return any(first_match(value.maker, patterns) for patterns in tables)
    is_module = any(isinstance(case, Import) and not case.attribute for case in leaves(value))
    return is_module or any(isinstance(case, Module | Environ) for case in leaves(value))


def is_unread_app(frame: Frame, name: str, value: Value) -> bool:
    """Return whether a module's object of an unknown class takes functions, as in `@app.command()`."""
    return isinstance(value, Unknown) and not frame.is_class and name in _decorating_names(frame.source.tree)


@lru_cache(maxsize=4)
def _decorating_names(tree: ast.Module) -> set[str]:
    decorators = [node for statement in tree.body for node in getattr(statement, "decorator_list", ())]
    return {(dotted(getattr(node, "func", node)) or "").rpartition(".")[0] for node in decorators}


def _is_type_alias(context: Context, name: str, binding: Binding, value: Value) -> bool:
    if binding.annotation:
        return last_part(dotted(binding.annotation[1])) == "TypeAlias"
    if any(isinstance(leaf, Generic) for leaf in leaves(value)):
        return True
    node = binding.chosen.value
    is_union = isinstance(getattr(node, "op", None), ast.BitOr)
    could_be_type = is_union or isinstance(node, ast.Subscript | ast.Name | ast.Attribute)
    bare = name.lstrip("_")
    is_camel_case = bare[:1].isupper() and not bare.isupper() and "_" not in bare
    return could_be_type and is_camel_case and isinstance(context.machine.settle(value), Class | External | Unknown)


def _makes_logger(node: ast.expr | None) -> bool:
    callee = node.func if isinstance(node, ast.Call) else None
    return bool(_MAKES_LOGGER.fullmatch(getattr(callee, "attr", None) or getattr(callee, "id", "")))


# --- Declarations, whether or not a name holds their result ---


def with_declared(
    context: Context, candidates: list[Candidate], registered: list[Declaration], floor: int = 0
) -> list[Candidate]:
    """Return the candidates with the declarations that none of them holds. Those stand in the order of their calls."""
    held = {item.declaration.arguments: item for item in candidates if item.declaration and _is_registered(item)}
    taken = {item.declaration.arguments for item in candidates if item.declaration}
    declared: list[Candidate] = []
    for declaration in registered:
        if candidate := held.pop(declaration.arguments, None):
            declared.append(_by_registered_name(candidate))
        elif declaration.arguments not in taken and (candidate := _unassigned(context, declaration, floor)):
            declared.append(candidate)
    declared += map(_by_registered_name, held.values())
    # After `config.add("port", 80)`, the registry may have an attribute `config.port`, which is the same option.
    called = [(dotted(item.call.node.func) or "", item.name) for item in registered if item.call.node]
    repeated = {f"{callee.rpartition('.')[0]}.{name}" for callee, name in called}
    plain = [candidate for candidate in candidates if not _is_registered(candidate) and candidate.name not in repeated]
    return list(heapq.merge(_one_for_each_name(declared), plain, key=lambda candidate: candidate.span.first))


def _is_registered(candidate: Candidate) -> bool:
    return candidate.is_declared and candidate.kind != "field"


def _by_registered_name(candidate: Candidate) -> Candidate:
    """Return an option object under its registered name, by which users set it, unless that is just its variable."""
    declaration = candidate.declaration
    assert declaration
    candidate = replace(candidate, setter=None, origin=Origin.DECLARATION)
    name = declaration.name if facts.NAME in declaration.facts else None
    variables = variables_in(candidate.frame.machine.freeze(defaults.from_getter(declaration)))
    if not name or name in variables or "." in candidate.name:
        return candidate
    return replace(candidate, name=name, kind="named")


def _unassigned(context: Context, declaration: Declaration, floor: int) -> Candidate | None:
    call, name = declaration.call, declaration.name
    if call.node is None or not is_credible(context, declaration):
        return None
    if facts.NAME not in declaration.facts and not declaration.flags:
        if declaration.describable and facts.DEFAULT in declaration.facts and is_statement(call.frame, call.node):
            message = "this call seems to declare an option, but not which; give it a row in configdoc_factories"
            context.incomplete(call.frame, call.node, message)
        return None
    if name is None:
        if not call.frame.is_class:
            message = "the name of this option cannot be known without running the code; a dump file can list it"
            context.incomplete(call.frame, call.node, message)
        return None
    if declaration.instance and text_after(call.frame, call.node).startswith(b"."):
        return None  # made only to be asked for its value
    span = span_of(call.frame, name, call.node, call.node, floor)
    candidate = Candidate(name, span, call.frame, origin=Origin.DECLARATION, declaration=declaration, kind="named")
    return context.counted(candidate)


def _one_for_each_name(declared: list[Candidate]) -> list[Candidate]:
    """Return the declarations without repeats. Two sections give two options, and two branches an unknown default."""
    by_name: dict[str, Candidate] = {}
    for candidate in declared:
        first = by_name.setdefault(candidate.name, candidate)
        if first is candidate or not first.declaration or not candidate.declaration:
            continue
        group = candidate.declaration.section
        if group and group != first.declaration.section:
            by_name[f"{group}.{candidate.name}"] = replace(candidate, name=f"{group}.{candidate.name}")
        else:
            value = Choice(Unknown(), defaults.value_of(first), defaults.value_of(candidate))
            by_name[first.name] = replace(first, value=value, settled_elsewhere=True)
    return list(by_name.values())
