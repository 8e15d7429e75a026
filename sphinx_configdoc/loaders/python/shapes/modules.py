"""The options of a module: its assignments, nested classes, re-exports, layers and registrations."""

from __future__ import annotations

from ....evaluate import UNBOUND, Class, Instance, Module, Value
from ..context import Context
from ..drafts import Draft
from .assignments import draft_for
from .bindings import Binding
from .layers import ModuleBindings
from .nested import nested_drafts
from .registrations import with_registered


def module_drafts(context: Context, module: Module) -> list[Draft]:
    """Run the module, and find its options."""
    context.machine.modules.run_whole(module)
    for library in context.libraries:
        library.after_run(module)
    registered = list(context.ledger.declared)
    is_namespace = module.name == context.settings.namespace
    drafts: list[Draft] = []
    instances: dict[str, str] = {}
    for name, binding in ModuleBindings(context, module).options(is_namespace).items():
        value = module.scope.names.get(name, UNBOUND)
        for draft in _drafts_of(context, name, binding, value):
            if not binding.definition and _only_stands_for_its_class(context, module, draft):
                instances[value.of.node.name] = name
            else:
                drafts.append(draft)
    for draft in drafts:
        draft.read_as = _names_read_as(module, draft, instances)
        if draft.kind == "attribute":
            draft.setter = _setter(module, draft)
    return with_registered(context, drafts, registered)


def _drafts_of(context: Context, name: str, binding: Binding, value: Value) -> list[Draft]:
    if binding.definition:
        cls = context.machine.state.resolved(value)
        return nested_drafts(context, cls, name, binding.chosen.spot) if isinstance(cls, Class) else []
    draft = draft_for(context, name, binding, value)
    return [draft] if draft else []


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
