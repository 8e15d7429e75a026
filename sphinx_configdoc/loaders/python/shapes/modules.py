"""The options of a module: its assignments, nested classes, re-exports, layers and registrations."""

from __future__ import annotations

import ast
from collections import Counter

from ....evaluate import UNBOUND, Class, Instance, Module, Unknown, Value, written_name
from ....source.syntax import flatten, last_part, names_bound
from ..context import Context
from ..drafts import Draft, not_computed
from .assignments import computed_drafts, draft_for
from .bags import bag_drafts
from .bindings import Binding
from .conventions import NAMED_FOR_OPTIONS, with_functions, without_records, without_scratch_names
from .groups import Group, classes_in, group_drafts, group_in
from .layers import ModuleBindings
from .nested import Nesting, defined_drafts
from .registrations import with_registered


def module_drafts(context: Context, module: Module) -> list[Draft]:
    """Run the module, and find its options."""
    context.machine.modules.run_whole(module)
    for library in context.libraries:
        library.after_run(module)
    registered = list(context.ledger.declared)
    bindings = ModuleBindings(context, module).options(module.name == context.settings.namespace)
    drafts, instances = _bound_drafts(context, module, bindings)
    drafts = without_records(context, module, drafts, set(instances))
    drafts = without_scratch_names(drafts, bindings)
    drafts = with_functions(context, module, drafts + _unwritten_drafts(context, module, bindings))
    sharing = Counter((draft.spot.source, draft.spot.first, draft.spot.name) for draft in drafts)
    for draft in drafts:
        draft.read_as = _names_read_as(module, draft, instances)
        is_inherited = sharing[draft.spot.source, draft.spot.first, draft.spot.name] > 1
        if is_inherited and _is_in_defining_class(module, draft):
            draft.setter = None  # it would change the option of each subclass too
        elif draft.kind == "attribute" or draft.assignable:
            draft.setter = _setter(module, draft)
    return with_registered(context, drafts, registered)


def _bound_drafts(context: Context, module: Module, bindings: dict[str, Binding]) -> tuple[list[Draft], dict[str, str]]:
    """The drafts of the names that the module binds, and the name of the instance of each model that has one."""
    values = {name: module.scope.names.get(name, UNBOUND) for name in bindings}
    groups = {name: group_in(context, bindings[name], value) for name, value in values.items() if name[0] != "_"}
    grouped = classes_in(groups.values())
    drafts: list[Draft] = []
    instances: dict[str, str] = {}
    for name, binding in bindings.items():
        value = values[name]
        if binding.definition:
            drafts += defined_drafts(context, value, name, binding.chosen.spot, Nesting(), grouped)
            continue
        for draft in _assigned_drafts(context, name, binding, value, groups.get(name)):
            if _only_stands_for_its_class(context, module, draft):
                instances[draft.value.of.node.name] = name
            else:
                drafts.append(draft)
    return drafts, instances


def _assigned_drafts(context: Context, name: str, binding: Binding, value: Value, group: Group | None) -> list[Draft]:
    draft = draft_for(context, name, binding, value)
    if draft is None:
        return []
    if draft.value is UNBOUND and _may_fill_in(draft):
        draft.value = Unknown()
        draft.amendments.append(not_computed)
    if group:
        return group_drafts(context, group, draft, Nesting())
    return _bag_drafts(context, draft, binding) or [draft]


def _bag_drafts(context: Context, holder: Draft, binding: Binding) -> list[Draft]:
    """Under an upper-case name such an object is one option."""
    if holder.declaration or len(binding.sites) > 1 or holder.name[0].isupper():
        return []
    if isinstance(holder.value, Instance) and context.reader_of(holder.value.of).is_managed:
        return []
    drafts = bag_drafts(context, holder.frame, holder.name, binding.chosen.value)
    for draft in drafts:
        draft.containers.append(holder.spot)
        draft.kind = "field"
        if not _is_root(holder, binding):
            draft.name = f"{holder.name}.{draft.name}"
    return drafts


def _is_root(holder: Draft, binding: Binding) -> bool:
    """The name in `_C = CfgNode()` is no part of its options' names."""
    maker = binding.chosen.value
    if not holder.name.startswith("_") or not isinstance(maker, ast.Call):
        return False
    return bool(NAMED_FOR_OPTIONS.search(holder.name + last_part(written_name(holder.frame, maker.func)[0])))


def _may_fill_in(draft: Draft) -> bool:
    """Whether code may give a value to a name that is only annotated, so that users need not."""
    if "__getattr__" in draft.frame.scope.names:
        return True
    nodes = ast.walk(draft.frame.source.tree)
    return any(isinstance(node, ast.Global) and draft.name in node.names for node in nodes)


def _unwritten_drafts(context: Context, module: Module, bindings: dict[str, Binding]) -> list[Draft]:
    """The names that `globals().update(...)` or a function's `global` has set."""
    frame = context.machine.modules.frame(module)
    known = {name: value for name, value in module.scope.names.items() if name not in bindings and name.isupper()}
    if not known:
        return []
    written = {name for statement in flatten(frame.source.tree.body) for name in names_bound(statement)}
    if "*" in written:
        return []
    unwritten = {name: value for name, value in known.items() if name not in written}
    return computed_drafts(context, frame, unwritten, 1, "attribute")


def _is_in_defining_class(module: Module, draft: Draft) -> bool:
    holder = module.scope.names.get(draft.name.partition(".")[0])
    return isinstance(holder, Class) and last_part(draft.name) in holder.scope.names and draft.kind == "attribute"


def _only_stands_for_its_class(context: Context, module: Module, draft: Draft) -> bool:
    """`settings = Settings()` is no option. The fields of `Settings` are."""
    value = draft.value
    if not isinstance(value, Instance) or draft.declaration or value.keywords != {}:
        return False
    return value.of.frame.module is module and context.reader_of(value.of).is_model


def _names_read_as(module: Module, draft: Draft, instances: dict[str, str]) -> list[str]:
    names = [f"{module.name}.{draft.name}"]
    head, _, rest = draft.name.partition(".")
    if head in instances:
        names.append(f"{module.name}.{instances[head]}.{rest}")
    return names


def _setter(module: Module, draft: Draft) -> str:
    # A framework reads the user's own module of the same names.
    is_overridden = "settings" in module.name and draft.name.isupper() and "." not in draft.name
    if is_overridden:
        return f"{draft.name} = {{value}}"
    return f"{module.name}.{draft.name} = {{value}}"
