"""The options of a module: its assignments, nested classes, re-exports, layers and registrations."""

from __future__ import annotations

import ast
from collections import Counter

from sphinx_configdoc.interpreter import UNBOUND, Class, Instance, Module, Unknown, Value, written_name
from sphinx_configdoc.source.syntax import flatten, last_part, names_bound

from ..candidate import Candidate, not_computed
from ..context import Context
from .assignments import candidate_for, computed_candidates
from .bags import bag_candidates
from .bindings import Binding
from .conventions import NAMED_FOR_OPTIONS, with_functions, without_records, without_scratch_names
from .groups import Group, classes_in, group_candidates, group_in
from .layers import ModuleBindings
from .nested import Nesting, defined_candidates
from .registrations import with_registered


def module_candidates(context: Context, module: Module) -> list[Candidate]:
    """Run the module, and find its options."""
    context.machine.modules.run_whole(module)
    for library in context.libraries:
        library.after_run(module)
    registered = list(context.registry.declared)
    bindings = ModuleBindings(context, module).options(module.name == context.settings.namespace)
    candidates, instances = _bound_candidates(context, module, bindings)
    candidates = without_records(context, module, candidates, set(instances))
    candidates = without_scratch_names(candidates, bindings)
    candidates = with_functions(context, module, candidates + _unwritten_candidates(context, module, bindings))
    sharing = Counter((candidate.span.source, candidate.span.first, candidate.span.name) for candidate in candidates)
    for candidate in candidates:
        candidate.read_as = tuple(_names_read_as(module, candidate, instances))
        is_inherited = sharing[candidate.span.source, candidate.span.first, candidate.span.name] > 1
        if is_inherited and _is_in_defining_class(module, candidate):
            candidate.setter = None  # it would change the option of each subclass too
        elif candidate.kind == "attribute" or candidate.assignable:
            candidate.setter = _setter(module, candidate)
    return with_registered(context, candidates, registered)


def _bound_candidates(
    context: Context, module: Module, bindings: dict[str, Binding]
) -> tuple[list[Candidate], dict[str, str]]:
    """The candidates of the names that the module binds, and the name of the instance of each model that has one."""
    values = {name: module.scope.names.get(name, UNBOUND) for name in bindings}
    groups = {name: group_in(context, bindings[name], value) for name, value in values.items() if name[0] != "_"}
    grouped = classes_in(groups.values())
    candidates: list[Candidate] = []
    instances: dict[str, str] = {}
    for name, binding in bindings.items():
        value = values[name]
        if binding.definition:
            candidates += defined_candidates(context, value, name, binding.chosen.span, Nesting(), grouped)
            continue
        for candidate in _assigned_candidates(context, name, binding, value, groups.get(name)):
            if _only_stands_for_its_class(context, module, candidate):
                instances[candidate.value.of.node.name] = name
            else:
                candidates.append(candidate)
    return candidates, instances


def _assigned_candidates(
    context: Context, name: str, binding: Binding, value: Value, group: Group | None
) -> list[Candidate]:
    candidate = candidate_for(context, name, binding, value)
    if candidate is None:
        return []
    if candidate.value is UNBOUND and _may_fill_in(candidate):
        candidate.value = Unknown()
        candidate.amendments += (not_computed,)
    if group:
        return group_candidates(context, group, candidate, Nesting())
    return _bag_candidates(context, candidate, binding) or [candidate]


def _bag_candidates(context: Context, holder: Candidate, binding: Binding) -> list[Candidate]:
    """Under an upper-case name such an object is one option."""
    if holder.declaration or len(binding.sites) > 1 or holder.name[0].isupper():
        return []
    if isinstance(holder.value, Instance) and context.reader_of(holder.value.of).is_managed:
        return []
    candidates = bag_candidates(context, holder.frame, holder.name, binding.chosen.value)
    for candidate in candidates:
        candidate.containers += (holder.span,)
        candidate.kind = "field"
        if not _is_root(holder, binding):
            candidate.name = f"{holder.name}.{candidate.name}"
    return candidates


def _is_root(holder: Candidate, binding: Binding) -> bool:
    """The name in `_C = CfgNode()` is no part of its options' names."""
    maker = binding.chosen.value
    if not holder.name.startswith("_") or not isinstance(maker, ast.Call):
        return False
    return bool(NAMED_FOR_OPTIONS.search(holder.name + last_part(written_name(holder.frame, maker.func)[0])))


def _may_fill_in(candidate: Candidate) -> bool:
    """Whether code may give a value to a name that is only annotated, so that users need not."""
    if "__getattr__" in candidate.frame.scope.names:
        return True
    nodes = ast.walk(candidate.frame.source.tree)
    return any(isinstance(node, ast.Global) and candidate.name in node.names for node in nodes)


def _unwritten_candidates(context: Context, module: Module, bindings: dict[str, Binding]) -> list[Candidate]:
    """The names that `globals().update(...)` or a function's `global` has set."""
    frame = context.machine.modules.frame(module)
    known = {name: value for name, value in module.scope.names.items() if name not in bindings and name.isupper()}
    if not known:
        return []
    written = {name for statement in flatten(frame.source.tree.body) for name in names_bound(statement)}
    if "*" in written:
        return []
    unwritten = {name: value for name, value in known.items() if name not in written}
    return computed_candidates(context, frame, unwritten, 1, "attribute")


def _is_in_defining_class(module: Module, candidate: Candidate) -> bool:
    holder = module.scope.names.get(candidate.name.partition(".")[0])
    return (
        isinstance(holder, Class) and last_part(candidate.name) in holder.scope.names and candidate.kind == "attribute"
    )


def _only_stands_for_its_class(context: Context, module: Module, candidate: Candidate) -> bool:
    """`settings = Settings()` is no option. The fields of `Settings` are."""
    value = candidate.value
    if not isinstance(value, Instance) or candidate.declaration or value.keywords != {}:
        return False
    return value.of.frame.module is module and context.reader_of(value.of).is_model


def _names_read_as(module: Module, candidate: Candidate, instances: dict[str, str]) -> list[str]:
    names = [f"{module.name}.{candidate.name}"]
    head, _, rest = candidate.name.partition(".")
    if head in instances:
        names.append(f"{module.name}.{instances[head]}.{rest}")
    return names


def _setter(module: Module, candidate: Candidate) -> str:
    # A framework reads the user's own module of the same names.
    is_overridden = "settings" in module.name and candidate.name.isupper() and "." not in candidate.name
    if is_overridden:
        return f"{candidate.name} = {{value}}"
    return f"{module.name}.{candidate.name} = {{value}}"
