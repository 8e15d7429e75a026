"""Find what a target names, and read it in the style that fits."""

from __future__ import annotations

import ast
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from ..evaluate import UNBOUND, Class, Function, Instance, Machine, Module, Value
from ..model import Reading, Text
from ..problems import Code, did_you_mean, refuse
from ..settings import Settings
from ..source.comments import docstring_text
from ..source.docstrings import split_docstring
from ..source.locate import Location, locate_file, split_file_target
from ..source.sources import Sources
from ..source.syntax import docstring_node, flatten, names_bound
from . import classes, dicts, objects, traits
from .drafts import Context, Draft
from .facts import entries_for
from .functions import function_drafts
from .members import is_model
from .modules import module_drafts
from .recorder import Recorder


@dataclass(frozen=True)
class Target:
    location: Location
    #: The dotted path of an object within the module, if any.
    inner: str = ""

    @property
    def name(self) -> str:
        return f"{self.location.name}:{self.inner}" if self.inner else self.location.name


def find_target(sources: Sources, text: str, module_name: str | None = None) -> Target:
    if parts := split_file_target(text):
        path = Path(parts[0]).absolute()
        if sources.exists(path):
            location, root = locate_file(path, module_name)
            sources.add_file(location, root)
            return Target(location, parts[1])
        if not sources.find(parts[0]):  # a module may be called "py"
            siblings = (other.name for other in path.parent.glob("*.py"))
            raise refuse(Code.TARGET, f"there is no file {parts[0]}{did_you_mean(path.name, siblings)}")
    name, colon, inner = text.partition(":")
    found = sources.find(name)
    while found is None and not colon and "." in name:
        name, _, last = name.rpartition(".")
        inner = f"{last}.{inner}".rstrip(".")
        found = sources.find(name)
    if found is None or (inner and not colon and not _binds(sources, found, inner.partition(".")[0])):
        wanted = text.partition(":")[0]
        hint = (
            sources.suggestion(wanted)
            or _near_object(sources, found, inner)
            or "; is it installed, or in configdoc_search_paths?"
        )
        raise refuse(Code.TARGET, f"cannot find the source of {wanted!r}{hint}")
    if found.file is None:
        raise refuse(Code.TARGET, f"{name!r} is a namespace package, which has no source; name a module inside it")
    return Target(found, inner)


def _top_names(sources: Sources, location: Location | None) -> set[str]:
    body = sources.open(location).tree.body if location and location.file else []
    return {name for statement in flatten(body) for name in names_bound(statement)}


def _binds(sources: Sources, location: Location, name: str) -> bool:
    return not _top_names(sources, location).isdisjoint((name, "*"))


def _near_object(sources: Sources, location: Location | None, inner: str) -> str:
    return did_you_mean(inner, _top_names(sources, location))


def read_target(sources: Sources, target: Target, settings: Settings, concealed: Set[tuple[str, str]]) -> Reading:
    package = target.location.name.partition(".")[0]
    recorder = Recorder(settings.factories, package)
    machine = Machine(sources, recorder, package, concealed)
    context = Context(machine, recorder)
    module = machine.modules.load(target.location)
    assert module.source
    if target.inner:
        drafts, introduction = _object_drafts(context, module, target.inner)
    else:
        drafts = module_drafts(context, module, module.name == settings.namespace)
        introduction = docstring_text(module.source, docstring_node(next(iter(module.source.tree.body), None)))
    entries = entries_for(context, drafts, module.name, f"{target.inner}." if target.inner else "")
    return Reading(
        target=target.name,
        module=module.name,
        path=str(module.source.path),
        entries=tuple(entries),
        introduction=introduction,
        group_prose={group: text for group, text in context.group_prose.items() if text.text},
        problems=tuple(dict.fromkeys(machine.problems)),
    )


def _find_object(context: Context, module: Module, inner: str) -> tuple[Value, Class | None]:
    modules = context.machine.modules
    value: Value = module
    owner = None
    for part in inner.split("."):
        value = value.of if isinstance(value, Instance) else value
        owner = value if isinstance(value, Class) else None
        found = owner.find(part) if owner else modules.lookup(value, part) if isinstance(value, Module) else UNBOUND
        if found is UNBOUND:
            known = owner.scope.names if owner else modules.index(module).binding
            raise refuse(Code.TARGET, f"{module.name} has no {inner!r}{did_you_mean(part, known)}")
        value = context.machine.state.resolved(found)
    return value, owner


def _object_drafts(context: Context, module: Module, inner: str) -> tuple[list[Draft], Text]:
    modules = context.machine.modules
    assert module.source
    value, owner = _find_object(context, module, inner)
    if isinstance(value, Instance) and not dicts.is_mapping_name(value.of.name):
        value = _class_of(module, inner, value)
    if isinstance(value, Class):
        if not value.frame.module.whole and is_model(value):
            _find_instances(context, value)
        return _class_target_drafts(context, value), classes.introduction(value)
    if isinstance(value, Function) and not isinstance(value.node, ast.Lambda):
        text = docstring_text(value.frame.source, docstring_node(value.node.body[0]))
        return function_drafts(context, value, owner), Text(split_docstring(text.text)[0], True, text.path, text.line)
    frame, body = (owner.frame, owner.node.body) if owner else (modules.frame(module), module.source.tree.body)
    name = inner.rpartition(".")[2]
    items = dicts.items_for(frame, body, name, set())
    line = next((statement.lineno for statement in flatten(body) if name in names_bound(statement)), 1)
    value = dicts.unwrapped(frame, body, name, value)
    if not dicts.is_dict(context, value, items):
        message = f"{inner} in {module.name} cannot be read as a class, dict or function; is it one option?"
        raise refuse(Code.TARGET, message)
    return dicts.dict_drafts(context, frame, value, items, line, f"{module.name}.{inner}"), Text()


def _class_target_drafts(context: Context, cls: Class) -> list[Draft]:
    drafts = classes.class_drafts(context, cls)
    if is_model(cls) or traits.has_traits(cls):
        return drafts
    more = objects.property_drafts(context, cls)
    initialiser = cls.find("__init__")
    if isinstance(initialiser, Function) and all(draft.name.startswith("_") for draft in (*drafts, *more)):
        more += objects.parameter_drafts(context, cls, initialiser) or function_drafts(context, initialiser, cls)
    documented = classes.documented_fields(cls)
    for draft in more:
        draft.documented = documented.get(draft.name)
    return list({draft.name: draft for draft in (*drafts, *more)}.values())


def _class_of(module: Module, inner: str, instance: Instance) -> Class:
    if instance.keywords != {}:
        message = f"{module.name}:{inner} is an instance with arguments of its own; name its class, {instance.of.name}"
        raise refuse(Code.TARGET, message)
    return instance.of


def _find_instances(context: Context, cls: Class) -> None:
    """Run `settings = Settings()`, through which other code reads the fields."""
    for statement in cls.frame.source.tree.body:
        value = getattr(statement, "value", None)
        if isinstance(value, ast.Call) and getattr(value.func, "id", None) == cls.node.name:
            for name in names_bound(statement):
                context.machine.modules.lookup(cls.frame.module, name)
