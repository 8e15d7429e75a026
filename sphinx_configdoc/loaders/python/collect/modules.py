"""Collect the candidates of a module: its names, its classes, the objects that it fills and what it registers."""

import ast
import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Frame,
    Import,
    Instance,
    Module,
    Unknown,
    Value,
    evaluate,
    leaves,
    variables_in,
    written_name,
)
from sphinx_configdoc.source.syntax import (
    FunctionNode,
    dotted,
    flatten,
    last_part,
    names_bound,
    names_loaded,
    targets_of,
)

from ..candidate import NOT_COMPUTED, Candidate, Trait, span_at, span_of_definition
from ..context import Context
from ..declarations import defaults
from ..declarations.inferred import declaration_for
from .bindings import Binding, ModuleBindings, Site, all_sites
from .class_queries import NAMED_FOR_OPTIONS, is_for_settings, set_on_instances
from .classes import Body
from .names import candidate_for, unwritten_candidates, with_declared
from .tables import is_mapping_name

_NAMESPACES = ("SimpleNamespace", "Namespace")


def module_candidates(context: Context, module: Module) -> list[Candidate]:
    """Run the module, and return its candidates."""
    context.machine.modules.run_whole(module)
    for library in context.libraries:
        library.after_run(module)
    registered = list(context.registry.declared)
    frame = context.machine.modules.frame(module)
    bindings = ModuleBindings(context, module).options(module.name == context.settings.namespace)
    held = {name: (binding, module.scope.names.get(name, UNBOUND)) for name, binding in bindings.items()}
    instances = {value.of.node.name: name for name, (_, value) in held.items() if _is_model(context, module, value)}
    body = Body(context, held, has_groups=True)
    candidates: list[Candidate] = []
    for name, (binding, value) in held.items():
        if binding.definition:
            fields = body.of_class(name)
            candidates += fields if name in instances else _unless_record(context, value, fields)
        elif _is_model(context, module, value):
            context.set_aside.append(Candidate(name, binding.chosen.span, frame, value, trait=Trait.MACHINERY))
        else:
            candidates += _of_assignment(context, body, name, binding, value)
    candidates += _unwritten(context, frame, bindings)
    candidates = list(heapq.merge(candidates, _definitions(context, frame, bindings), key=lambda item: item.span.first))
    return with_declared(context, [_as_reached(module, item, instances) for item in candidates], registered)


def _is_model(context: Context, module: Module, value: Value) -> bool:
    """Return whether the value only stands for its class, as in `settings = Settings()`."""
    if not isinstance(value, Instance) or value.keywords != {} or value.of.frame.module is not module:
        return False
    return context.reader_of(value.of).is_model and declaration_for(context, value) is None


def _of_assignment(context: Context, body: Body, name: str, binding: Binding, value: Value) -> list[Candidate]:
    candidate = candidate_for(context, name, binding, value)
    if candidate.trait is Trait.MACHINERY:
        context.set_aside.append(candidate)
        return []
    index = context.machine.modules.index(candidate.frame.module)
    if candidate.value is UNBOUND and ("__getattr__" in index.binding or name in index.rebound):  # code may fill it in
        candidate = replace(candidate, value=Unknown(), facts=NOT_COMPUTED)
    if _is_working_name(candidate, binding):
        candidate = replace(candidate, trait=Trait.AUXILIARY)
    return body.of_group(candidate) or _of_filled_object(context, candidate, binding) or [candidate]


def _is_working_name(candidate: Candidate, binding: Binding) -> bool:
    """Return whether only branches assign a lower-case name, on the way to upper-case ones."""
    if binding.annotation or not candidate.name.islower() or any(site.always for site in binding.sites):
        return False
    later = [item for item in candidate.frame.source.tree.body if (item.end_lineno or 0) >= candidate.span.first]
    reading = [statement for statement in later if candidate.name in names_loaded([statement])]
    parts = [part for inner in flatten(reading) for target in targets_of(inner) for part in ast.walk(target)]
    return any(isinstance(part, ast.Name) and part.id.isupper() for part in parts)


def _unless_record(context: Context, cls: Value, fields: list[Candidate]) -> list[Candidate]:
    """Return the fields, marked if their class cannot be made without arguments and so only carries data around."""
    if not isinstance(cls, Class) or not context.reader_of(cls).is_model or NAMED_FOR_OPTIONS.search(cls.node.name):
        return fields
    held = [context.machine.attempt(defaults.value_of, field) for field in fields if not field.trait]
    if all(value is not UNBOUND for value in held) or any(map(variables_in, held)):
        return fields
    return [replace(field, trait=field.trait or Trait.RECORD) for field in fields]


def _unwritten(context: Context, frame: Frame, bindings: Mapping[str, Binding]) -> list[Candidate]:
    """Return the names that code such as `globals().update(...)` has set, here or in a star-imported module."""
    modules = context.machine.modules
    layers = {module.name: module for module in modules.loaded() if module.whole}
    written = {name for layer in layers.values() for node in flatten(layer.body) for name in names_bound(node)}
    values = {}
    for name, value in frame.scope.names.items():
        if name in written or name in bindings or name.startswith("_"):
            continue
        is_state = not name.isupper() and any(name in modules.index(layer).rebound for layer in layers.values())
        if not is_state and all(case.module in layers for case in leaves(value) if isinstance(case, Import)):
            values[name] = context.machine.resolved(value)
    return unwritten_candidates(context, frame, values, 1)


def _definitions(context: Context, frame: Frame, bindings: Mapping[str, Binding]) -> Iterator[Candidate]:
    """Yield each upper-case function, whose default is that function. Other functions and imports are machinery."""
    for node in flatten(frame.source.tree.body):
        names = names_bound(node) if isinstance(node, FunctionNode | ast.Import | ast.ImportFrom) else ()
        for name in (name for name in names if name not in bindings and name != "*"):
            if isinstance(node, FunctionNode) and name.isupper():
                span = span_of_definition(frame, node)
                yield Candidate(name, span, frame, Unknown(), trait=Trait.AUXILIARY, facts=NOT_COMPUTED)
            else:
                span, value = span_at(frame, name, node.lineno), frame.scope.names.get(name, Unknown())
                context.set_aside.append(Candidate(name, span, frame, value, trait=Trait.MACHINERY))


def _as_reached(module: Module, item: Candidate, instances: Mapping[str, str]) -> Candidate:
    """Return the candidate with the names through which code reads it, and the line that sets it."""
    head, _, rest = item.name.partition(".")
    names = [item.name, f"{instances[head]}.{rest}"] if head in instances else [item.name]
    read_as = tuple(f"{module.name}.{name}" for name in names)
    setter = item.setter
    if item.kind == "attribute" or item.assignable:
        # A framework reads the user's own module of the same names.
        is_overridden = "settings" in module.name and item.name.isupper() and not rest
        setter = f"{item.name if is_overridden else read_as[0]} = {{value}}"
    return replace(item, read_as=read_as, setter=setter)


# --- An object that the module fills line by line: `cfg = Node()`, then `cfg.model.depth = 50` ---


def _of_filled_object(context: Context, holder: Candidate, binding: Binding) -> list[Candidate]:
    """Return the attributes of an object that is there to hold them. Under an upper-case name it is one option."""
    maker = binding.chosen.value
    if holder.declaration or len(binding.sites) > 1 or holder.name[0].isupper() or not isinstance(maker, ast.Call):
        return []
    class_name = last_part(written_name(holder.frame, maker.func)[0])
    is_named = bool(NAMED_FOR_OPTIONS.search(holder.name + class_name))
    is_holder = is_named or class_name in _NAMESPACES or is_mapping_name(class_name)
    if isinstance(holder.value, Instance):  # its class must bring no options of its own
        cls = holder.value.of
        is_empty = not context.reader_of(cls).is_managed and all(name[0] == "_" for name in set_on_instances(cls))
        is_holder = is_empty and (is_holder or is_for_settings(cls) or "builtins.dict" in cls.external_bases)
    prefix = "" if is_named and holder.name.startswith("_") else f"{holder.name}."  # as for `_C = CfgNode()`
    attributes = attributes_set(context, holder.frame, holder.name, maker) if is_holder else []
    return [replace(item, name=prefix + item.name, holders=(holder,), kind="field") for item in attributes]


def attributes_set(context: Context, frame: Frame, name: str, maker: ast.Call) -> list[Candidate]:
    """Return the attributes that the module gives the object which `maker` made under the name."""
    if maker.args or (maker.keywords and last_part(dotted(maker.func)) not in _NAMESPACES):
        return []
    bindings: dict[str, Binding] = {}
    for path, site in _sites_of_attributes(frame, name, maker):
        bindings.setdefault(path, Binding()).sites.append(site)
    branches = {path.rpartition(".")[0] for path in bindings}
    candidates = []
    for path in (path for path in bindings if path not in branches):
        candidate = candidate_for(context, path, bindings[path], _attribute_value(frame, name, path, bindings))
        setter = f"{frame.module.name}.{name}.{path} = {{value}}"
        candidates.append(replace(candidate, group=path.rpartition(".")[0] or None, setter=setter))
    return candidates


def _sites_of_attributes(frame: Frame, name: str, maker: ast.Call) -> Iterator[tuple[str, Site]]:
    for keyword in maker.keywords:
        if keyword.arg:
            yield keyword.arg, Site.of_item(frame, keyword.arg, keyword, keyword.value, maker.lineno)
    for statement, site in all_sites(frame, frame.source.tree.body if f"{name}." in frame.source.text else [], 0, True):
        for target in targets_of(statement):
            head, _, path = (dotted(target) or "").partition(".")
            if head == name and path:
                yield path, site.naming(last_part(path), None if isinstance(statement, ast.AugAssign) else site.value)


def _attribute_value(frame: Frame, name: str, path: str, bindings: Mapping[str, Binding]) -> Value:
    """Return what the run left there. Of an unknown object, only a constant that is written once is known."""
    value = frame.scope.names.get(name, UNBOUND)
    if isinstance(value, Instance):
        for part in path.split("."):
            value = value.scope.names.get(part, Unknown()) if isinstance(value, Instance) else Unknown()
        return value
    site, *others = bindings[path].sites
    holders = [bindings[path[:end]] for end, mark in enumerate(path) if mark == "." and path[:end] in bindings]
    others += [holder.sites[-1] for holder in holders if holder.sites[-1].span.first > site.span.first]
    own_mentions = 0 if site.span.floor else 1  # a keyword of the constructor is no mention
    is_changed = _mentions(frame.source.tree)[f"{name}.{path}"] > own_mentions
    if others or is_changed or not site.always or site.value is None or names_loaded([site.value]):
        return Unknown()
    return frame.machine.attempt(evaluate, frame, site.value)


@lru_cache(maxsize=1)
def _mentions(tree: ast.Module) -> Counter[str | None]:
    return Counter(dotted(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute))
