"""Collect the options of an object: the attributes of its class, its properties, and what its constructor sets."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeGuard

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Bound,
    Class,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    evaluate,
    is_sentinel,
    literal,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import (
    FunctionNode,
    default_nodes,
    dotted,
    flatten,
    last_part,
    names_bound,
    names_loaded,
    string_of,
    targets_of,
)

from ..candidate import NOT_COMPUTED, Candidate, Origin, Trait, span_of, span_of_definition
from ..context import Context
from ..declarations.registry import outcomes_of
from .class_queries import (
    NAMED_FOR_OPTIONS,
    constructor_of,
    documented_fields,
    is_changed_later,
    is_for_settings,
    set_on_instances,
)
from .classes import as_set_on
from .functions import stored_by
from .groups import members_of
from .names import unwritten_candidates

_GETTERS = ("property", "cached_property")
_EMPTY = ("None", "[]", "{}", "set()")
#: The class that defines a property, its getter, and whether it has a setter.
_Property = tuple[Class, FunctionNode, bool]


def instance_candidates(context: Context, cls: Class) -> list[Candidate]:
    """Return the candidates of a class that is the target, or whose instance a target holds."""
    reader = context.reader_of(cls)
    instances = _module_instances(context, cls, run=reader.is_model)
    attributes = reader.candidates()
    attributes = [_as_reached(cls, instances, candidate) for candidate in attributes]
    documented = documented_fields(cls)
    if reader.is_managed:  # a model's own `__init__` may take more than its fields
        constructor = constructor_of(cls) if reader.is_model and reader.constructor_fields() is None else None
        fields = {item.name.partition(".")[0] for item in attributes}
        others = [item for item in _parameters(context, cls, constructor) if item.name not in fields]
        return attributes + [replace(item, documented=documented.get(item.name)) for item in others]
    candidates = _with_constructor(context, cls, [*attributes, *_properties(context, cls, attributes)])
    _warn_of_additions(context, cls, candidates)
    _warn_of_setters(context, cls, candidates)
    return [replace(item, documented=item.documented or documented.get(item.name)) for item in candidates]


def _as_reached(cls: Class, instances: Iterable[str], candidate: Candidate) -> Candidate:
    """Return the candidate with the names through which code reads it, and the line that sets it on the class."""
    owners = [cls.name, *(f"{cls.frame.module.name}.{name}" for name in instances)]
    candidate = replace(candidate, read_as=tuple(f"{owner}.{candidate.name}" for owner in owners))
    if candidate.kind != "attribute" or candidate.declaration or "[]" in candidate.name or cls.is_enum:
        return candidate
    return replace(candidate, setter=f"{cls.name}.{candidate.name} = {{value}}")


def with_inner_objects(context: Context, candidates: list[Candidate]) -> list[Candidate]:
    """Return the candidates, with each object such as `self.cache = CacheConfig()` replaced by its own."""
    result: list[Candidate] = []
    opened: set[str] = set()
    is_secondary = any(item.origin in (Origin.PARAMETER, Origin.DECLARATION) for item in candidates)
    for candidate in candidates:
        fields = []
        if (candidate.stored or not is_secondary) and _holds_options(context, candidate):
            fields = members_of(context, candidate, partial(_fields_of, context, candidate.value), candidate.value.of)
        if any("._" not in field.name for field in fields):
            result += fields
            opened.update(field.name for field in fields)
        elif candidate.name not in opened:  # as `self.cache.size = 6` is
            result.append(candidate)
    return result


def _holds_options(context: Context, holder: Candidate) -> bool:
    """Return whether an object is a group. Under an upper-case name it is the value of one option."""
    value = holder.value
    if not isinstance(value, Instance) or value.keywords != {}:
        return False
    if holder.declaration or holder.trait or holder.name.isupper():
        return False
    return value.of.name.partition(".")[0] == context.package and is_for_settings(value.of)


def _fields_of(context: Context, instance: Instance) -> list[Candidate]:
    fields = []
    for item in instance_candidates(context, instance.of):
        item = replace(as_set_on(instance, item, item.name), setter=None)
        own = instance.scope.names.get(item.name)
        is_object = isinstance(own, Instance) and isinstance(item.value, Instance)  # later code may have changed it
        fields.append(replace(item, value=own) if is_object else item)
    return with_inner_objects(context, fields)


# --- The constructor ---


def _with_constructor(context: Context, cls: Class, members: list[Candidate]) -> list[Candidate]:
    """Return one candidate for each name: of the class body, else of the parameters, else of what is assigned."""
    constructor = constructor_of(cls)
    by_name = {member.name: member for member in members}
    if constructor is None:
        return list(by_name.values())
    problems = context.machine.problems
    before = len(problems)
    assigned = [_judged(cls, constructor, item, by_name) for item in stored_by(context, constructor, cls)]
    parameters = _parameters(context, cls, constructor)
    if (parameters or by_name) and not any(item.is_declared for item in assigned):
        del problems[before:]  # they are about code that declares nothing
    public = [member for member in members if not member.is_private]
    if (parameters or assigned) and all(map(_is_constant_table, public)):
        used = {node.attr for node in ast.walk(cls.node) if isinstance(node, ast.Attribute)}
        for table in public:
            by_name[table.name] = replace(table, trait=Trait.MACHINERY if table.name in used else Trait.AUXILIARY)
    for item in (*parameters, *assigned, *_set_by_loop(context, cls, constructor, assigned)):
        earlier = by_name.pop(item.name) if _gives_way(by_name.get(item.name), item) else by_name.get(item.name)
        by_name[item.name] = _joined(earlier, item) if earlier else item
    return list(by_name.values())


def _is_constant_table(member: Candidate) -> bool:
    return member.name.isupper() and isinstance(member.value, list | tuple | set | frozenset | dict)


def _gives_way(earlier: Candidate | None, later: Candidate) -> bool:
    """Return whether the earlier one only annotates the later, or is a property for it."""
    if earlier is None or earlier.origin < Origin.PROPERTY:
        return False
    return later.origin is Origin.PARAMETER or earlier.origin is later.origin is Origin.INSTANCE_ATTRIBUTE


def _joined(earlier: Candidate, later: Candidate) -> Candidate:
    """Return the one candidate of a name. Where `__init__` assigns an attribute, that value holds."""
    if _gives_way(earlier, later):
        spans = (*later.other_spans, earlier.span, *earlier.other_spans)
        spans = spans if earlier.kind == "attribute" else later.other_spans
        return replace(later, annotation=later.annotation or earlier.annotation, other_spans=spans)
    if later.kind != "named" or earlier.kind != "attribute" or earlier.declaration or later.value is earlier.value:
        return earlier
    if re.search(rf"\.{re.escape(earlier.name)}\b", later.expression or "") and isinstance(later.value, Unknown):
        return earlier  # the class's value is its fallback
    if later.is_override or (later.expression or "").isidentifier():  # a working name would tell a reader nothing
        setter = earlier.setter if later.is_override else None
        return replace(earlier, value=later.value, conditional=True, setter=setter)
    return replace(earlier, value=later.value, expression=later.expression, setter=None)


def _judged(cls: Class, constructor: Function, item: Candidate, members: Mapping[str, Candidate]) -> Candidate:
    """Return an assigned attribute as a setting if it is plain data that no other code of the class changes."""
    if item.trait or item.origin is not Origin.INSTANCE_ATTRIBUTE:
        return item
    keywords = constructor.node.args.kwarg
    if keywords and re.match(rf"{keywords.arg}\.(pop|get)\(\s*.{re.escape(item.name)}['\"]", item.expression or ""):
        return replace(item, is_state=False, stored=True)  # a parameter in all but its spelling
    if item.expression in _EMPTY:  # it is auxiliary if items are stored into it, as in `self.seen[key] = 1`
        subscripts = [node for node in ast.walk(constructor.node) if isinstance(node, ast.Subscript)]
        filled = [getattr(node.value, "attr", "") for node in subscripts if isinstance(node.ctx, ast.Store)]
        return replace(item, trait=Trait.AUXILIARY) if item.name in filled else item
    value = item.frame.machine.settle(item.value)
    is_data = literal(value) is not None or (isinstance(value, Instance) and is_for_settings(value.of))
    if not is_data or is_changed_later(cls, item.name) or names_loaded([item.span.value]) & _given(constructor):
        return item
    is_unlike_others = item.name.islower() and any(name.isupper() for name in members if name[0] != "_")
    return replace(item, is_state=False, stored=item.name in members or (is_for_settings(cls) and not is_unlike_others))


def _given(constructor: Function) -> set[str]:
    return {part.arg for part in ast.walk(constructor.node.args) if isinstance(part, ast.arg)}


def _set_by_loop(context: Context, cls: Class, constructor: Function, assigned: list[Candidate]) -> list[Candidate]:
    """Return the fields that the docstring describes, if a loop calls `setattr` with names that are not known."""
    given = _given(constructor) - {"self"}
    loops = [node for node in ast.walk(constructor.node) if isinstance(node, ast.For)]
    loops = [loop for loop in loops if "setattr" in names_loaded(loop.body) and not given & names_loaded([loop.iter])]
    if not loops or any(item.span.value is None for item in assigned):
        return []
    message = "this loop sets attributes that may be missing or lack defaults; document the table that it reads"
    context.incomplete(constructor.frame, loops[0], message)
    values = {name: Unknown() for name in documented_fields(cls) if all(name != item.name for item in assigned)}
    fields = unwritten_candidates(context, constructor.frame, values, loops[0].lineno)
    return [replace(item, origin=Origin.PARAMETER, kind="field", facts=NOT_COMPUTED) for item in fields]


def _parameters(context: Context, cls: Class, constructor: Function | None) -> list[Candidate]:
    """Return the parameters, if one of them has a default."""
    if constructor is None:
        return []
    frame, floor = constructor.frame, constructor.node.lineno
    nodes = default_nodes(constructor.node)
    stored = set_on_instances(cls)
    candidates = []
    for parameter in parameters_of(constructor)[1:] if nodes else ():
        name, default = parameter.arg, nodes.get(parameter.arg)
        last = default or parameter.annotation or ast.copy_location(ast.Name(name, ast.Load()), parameter)
        value = constructor.defaults.get(name, UNBOUND)
        lines = [(stored[name].lineno, stored[name].end_lineno or 0)] if name in stored else []
        candidate = Candidate(
            name,
            span_of(frame, name, parameter, last, floor),
            frame,
            Unknown() if is_sentinel(context.machine.resolved(value)) else value,
            frame.source.segment(default) if default else None,
            origin=Origin.PARAMETER,
            stored=bool(default and lines),
            other_spans=tuple(SourceSpan(frame.source, name, *pair, floor=floor) for pair in lines),
            annotation=(frame, parameter.annotation) if parameter.annotation else None,
            kind="field",
            setter=_call_with(cls, constructor, name),
        )
        candidates.append(context.counted(candidate))
    return candidates


def _call_with(cls: Class, constructor: Function, name: str) -> str | None:
    """Return a call with the one keyword, and a placeholder for each argument that is required."""
    by_position = [parameter.arg for parameter in constructor.node.args.posonlyargs]
    required = [item.arg for item in parameters_of(constructor)[1:] if item.arg not in (name, *constructor.defaults)]
    arguments = "".join(f"<{other}>, " if other in by_position else f"{other}=<{other}>, " for other in required)
    return None if name in by_position else f"{cls.node.name}({arguments}{name}={{value}})"


# --- Properties ---


def _properties(context: Context, cls: Class, attributes: list[Candidate]) -> list[Candidate]:
    """Return the properties. One that is upper-case, or has a default or a variable, counts as an attribute."""
    getters = _getters(cls)
    instance = context.machine.attempt(_instance_of, context, cls) if getters else None
    by_name = {candidate.name: candidate for candidate in attributes}
    candidates: list[Candidate] = []
    for name, (owner, node, has_setter) in getters.items():
        mentioned = {getattr(part, "attr", None) for part in ast.walk(node)} | _keys_used(node)
        private = by_name.get(f"_{name}") if f"_{name}" in mentioned else None
        # A private None is more often an empty cache than a default.
        is_setting = name.isupper() or bool(private and private.value is not None and private.expression)
        is_asked = is_setting or has_setter or bool(_keys_used(node))
        value = _value_of_getter(instance, owner, node) if is_asked else Unknown()
        # The text counts too, as the getter may have been stopped.
        names_variable = bool(_keys_used(node)) and not mentioned.isdisjoint(("environ", "getenv"))
        is_setting = is_setting or names_variable or bool(variables_in(value))
        candidate = Candidate(
            name,
            span_of_definition(owner.frame, node, owner.node.lineno),
            owner.frame,
            value,
            origin=Origin.ATTRIBUTE if is_setting else Origin.PROPERTY,
            trait=None if is_setting or has_setter else Trait.MACHINERY,
            stored=not mentioned.isdisjoint((name, f"_{name}")),
            other_spans=(private.span,) if private else (),
            annotation=(owner.frame, node.returns) if node.returns else None,
            kind="field",
        )
        (context.set_aside if candidate.trait else candidates).append(context.counted(candidate))
    return candidates


def as_property(cls: Class, field: Candidate) -> Candidate:
    """Return a private field as the property through which users set it, if there is one, and else as it is."""
    name = field.name.removeprefix("_")
    if name == field.name or name not in (getters := _getters(cls)):
        return field
    owner, node, has_setter = getters[name]
    if not has_setter or any(other == name for other, _ in owner.annotated_fields()):
        return field
    span = span_of_definition(owner.frame, node, owner.node.lineno)
    option = replace(field, name=name, span=span, other_spans=(field.span,), setter=None).stating(key=None)
    if node.returns:
        option = replace(option, annotation=(owner.frame, node.returns), annotated=None)
    results = [part.value or part for part in ast.walk(node) if isinstance(part, ast.Return)]
    if set(map(dotted, results)) == {f"self._{name}"}:
        return option
    return replace(option, value=Unknown(), expression=None, declaration=None)


def _getters(cls: Class) -> dict[str, _Property]:
    """Return the properties by their source, which still shows those that other decorators have wrapped."""
    getters: dict[str, tuple[Class, FunctionNode]] = {}
    seen: set[str | None] = set()
    for ancestor in reversed(cls.readable_lineage):
        for node in ancestor.node.body:
            decorators = list(map(dotted, getattr(node, "decorator_list", ())))
            seen.update(decorators)
            if isinstance(node, FunctionNode) and any(last_part(name) in _GETTERS for name in decorators):
                getters[node.name] = ancestor, node
            elif isinstance(node, ast.Assign):  # a subclass puts a value in its place
                getters = {name: getter for name, getter in getters.items() if name not in names_bound(node)}
    return {name: (*getter, f"{name}.setter" in seen) for name, getter in getters.items()}


def _keys_used(getter: FunctionNode) -> set[str | None]:
    """Return the texts that a getter hands to a call or a subscript. One that has none is derived from options."""
    keys: list[ast.AST | None] = []
    for part in ast.walk(getter):
        keys += part.args if isinstance(part, ast.Call) else [getattr(part, "slice", None)]
    return set(map(string_of, keys)) - {None}


def _value_of_getter(instance: Value, owner: Class, node: FunctionNode) -> Value:
    if not isinstance(instance, Instance):
        return Unknown()
    getter = Bound(instance, Function(f"{owner.name}.{node.name}", node, owner.frame, {}, owner=owner))
    return owner.frame.machine.undone(call_value, instance.of.frame, getter)


def _instance_of(context: Context, cls: Class) -> Value:
    """Return a new instance. If that takes arguments, return the one that the module, or a function in it, makes."""
    constructor = constructor_of(cls)
    if constructor is None or len(parameters_of(constructor)) <= len(constructor.defaults) + 1:
        made = outcomes_of(call_value(cls.frame, cls))
    elif len(made := list(_module_instances(context, cls).values())) != 1:
        calls = [node for node in ast.walk(cls.frame.source.tree) if _is_call_of(node, cls)]
        if len(calls) == 1 and not calls[0].keywords and all(isinstance(node, ast.Constant) for node in calls[0].args):
            made = outcomes_of(evaluate(context.machine.modules.frame(cls.frame.module), calls[0]))
    return made[0] if len(made) == 1 else Unknown()


def _is_call_of(node: ast.AST | None, cls: Class) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and dotted(node.func) == cls.node.name


def _module_instances(context: Context, cls: Class, run: bool = True) -> dict[str, Value]:
    """Return the instances that the module holds. `run` first makes those such as `settings = Settings()`."""
    module = cls.frame.module
    for statement in cls.frame.source.tree.body if run else ():
        for name in names_bound(statement) if _is_call_of(getattr(statement, "value", None), cls) else ():
            context.machine.modules.lookup(module, name)
    return {name: held for name, held in module.scope.names.items() if isinstance(held, Instance) and held.of is cls}


# --- Options that no candidate stands for ---


def _warn_of_additions(context: Context, cls: Class, candidates: list[Candidate]) -> None:
    """Name each statement after the class that may give it attributes."""
    listed = {candidate.name.partition(".")[0] for candidate in candidates}
    for statement in flatten(cls.frame.source.tree.body):
        paths = [(dotted(target) or "").rpartition(".") for target in targets_of(statement)]
        added = [name for owner, _, name in paths if owner == cls.node.name and name not in listed and name[0] != "_"]
        if added or _calls_to_extend(statement, cls):
            remedy = "document that as a target of its own, or with configdoc-option and :undeclared:"
            message = f"this statement adds to {cls.node.name}, and what it adds is not listed; {remedy}"
            context.incomplete(cls.frame, statement, message)


def _calls_to_extend(statement: ast.stmt, cls: Class) -> bool:
    """Return whether it is `setattr(Main, ...)`, or `Main.include(...)` with a class or by a method that does so."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("setattr"), [ast.Name(owner), *_])):
            return owner == cls.node.name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), name), [_, *_] as args)) if owner == cls.node.name:
            method = cls.method(name)
            takes_class = any(last_part(dotted(part)).istitle() for part in args)
            return takes_class or "setattr" in names_loaded([method.node] if method else [])
    return False


def _warn_of_setters(context: Context, cls: Class, candidates: list[Candidate]) -> None:
    """Warn of a method such as `set_width` that only stores its argument, or whose class is named for options."""
    public = {item.name.lower() for item in candidates if not item.is_private}
    for method in cls.node.body:
        if isinstance(method, FunctionNode) and method.name.startswith("set_") and len(method.args.args) == 2:
            only_stores = not any(isinstance(node, ast.Call) for node in ast.walk(method))
            is_for_options = only_stores or not public or NAMED_FOR_OPTIONS.search(cls.node.name)
            if is_for_options and method.name.removeprefix("set_").lower() not in public:
                message = f"methods such as {method.name} seem to set options that are not listed"
                context.incomplete(cls.frame, method, f"{message}; a dump file can list them")
                return
