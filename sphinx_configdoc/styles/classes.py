"""The options of a class: plain attributes, the fields of a model, or configurable traits."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace

from .. import limits
from ..evaluate import UNBOUND, Argument, Call, Class, External, Function, Instance, Unknown, Value
from ..model import Text
from ..source.comments import Spot, docstring_text
from ..source.docstrings import split_docstring
from ..source.syntax import docstring_node, last_part
from . import pydantic, traits, values
from .assignments import draft_for
from .bindings import Binding, Bindings
from .declarations import Declaration, dataclass_fields
from .drafts import Context, Draft
from .factories import KEY_OF_PARAMETER, Factory
from .members import has_model_base, is_attrs, is_model, members_of
from .objects import set_on_instances

_NEUTRAL_BASES = ("builtins.object", "typing.Generic", "abc.ABC")


@dataclass(frozen=True)
class _Nesting:
    """Where a class's fields stand within the target."""

    prefix: str = ""
    enclosing: tuple[Class, ...] = ()
    #: Defaults that the enclosing field gives, as in `db: Db = Db(host="x")`; None if they are unknown.
    overrides: dict[str, Argument] | None = field(default_factory=dict)
    variables: pydantic.Parent | None = None
    #: The line that sets a field of this class, with `{value}` for the keyword and its value.
    setter: str = "{value}"


def introduction(cls: Class) -> Text:
    text = docstring_text(cls.frame.source, docstring_node(cls.node.body[0]))
    return replace(text, text=split_docstring(text.text)[0])


def class_drafts(context: Context, cls: Class) -> list[Draft]:
    drafts = _drafts(context, cls, _Nesting(setter=f"{cls.node.name}({{value}})"))
    module = cls.frame.module
    instances = [name for name, value in module.scope.names.items() if isinstance(value, Instance) and value.of is cls]
    for draft in drafts:
        draft.read_as = [
            f"{owner}.{draft.name}" for owner in (cls.name, *(f"{module.name}.{name}" for name in instances))
        ]
        if draft.kind == "attribute" and not draft.declaration:
            draft.setter = f"{cls.name}.{draft.name} = {{value}}"
    return drafts


def nested_drafts(context: Context, cls: Class, name: str, spot: Spot, outer: _Nesting | None = None) -> list[Draft]:
    """The options of a class that is defined inside the target, if it is a namespace of options at all."""
    outer = outer or _Nesting()
    if option := _as_one_option(context, cls, spot):
        return [option]
    if not _is_namespace(context, cls) or cls in outer.enclosing:
        return []
    path = outer.prefix + name
    drafts = _drafts(context, cls, _Nesting(f"{path}.", outer.enclosing, setter=f"{name}({{value}})"))
    context.group_prose[path] = introduction(cls)
    for draft in drafts:
        draft.containers.append(spot)
    return drafts


def _as_one_option(context: Context, cls: Class, spot: Spot) -> Draft | None:
    """`class Workers(Setting): name = "workers"; default = 1; desc = "..."`."""
    keys = {KEY_OF_PARAMETER.get(name): name for name in cls.scope.names}
    if not cls.bases or is_model(cls) or not {"name", "description"} <= keys.keys() or cls.find("default") is UNBOUND:
        return None
    facts = {"default": Argument(cls.find("default"))}
    for name, binding in Bindings(cls.frame).read(cls.node.body).items():
        if name in KEY_OF_PARAMETER and binding.sites:
            facts[KEY_OF_PARAMETER[name]] = Argument(cls.find(name), binding.chosen.value, cls.frame)
    declaration = Declaration(Call(cls.frame, None, cls, []), Factory(), facts)
    if not declaration.name:
        return None
    return context.counted(Draft(declaration.name, spot, cls.frame, declaration=declaration, kind="named"))


def _is_namespace(context: Context, cls: Class) -> bool:
    if cls.is_enum or any(last_part(base) in ("TypedDict", "NamedTuple") for base in cls.external_bases):
        return False
    if is_model(cls) or traits.has_traits(cls):
        return True
    sources = context.machine.modules.sources
    if any(sources.is_standard(base) and base not in _NEUTRAL_BASES for base in cls.external_bases):
        return False
    # A class that sets up instances, or extends one that cannot be read, keeps state in its attributes.
    scopes = [ancestor.scope.names for ancestor in cls.readable_lineage]
    methods = [name for scope in scopes for name, value in scope.items() if isinstance(value, Function)]
    is_open = any(
        not isinstance(base, Class) and getattr(base, "name", "") not in _NEUTRAL_BASES for base in cls.lineage
    )
    return not any(is_open or name.startswith("__") for name in methods)


def _warn_of_unread_bases(context: Context, cls: Class) -> None:
    modules = context.machine.modules
    for ancestor in cls.readable_lineage:
        for base, node in zip(ancestor.bases, ancestor.node.bases, strict=True):
            name = base.name if isinstance(base, External) else ""
            if not isinstance(base, Class) and not (
                name and (modules.sources.is_standard(name) or context.recorder.knows(name))
            ):
                reason = next(
                    (f" ({error})" for module, error in modules.unreadable.items() if name.startswith(module)), ""
                )
                message = (
                    f"the base class {name or ast.unparse(node)} cannot be read{reason}, so its options are missing"
                )
                context.incomplete(ancestor.frame, node, message)


def documented_fields(cls: Class) -> dict[str, Text]:
    texts: dict[str, Text] = {}
    for ancestor in reversed(cls.readable_lineage):
        initialiser = ancestor.scope.names.get("__init__")
        bodies = [ancestor.node.body, initialiser.node.body if isinstance(initialiser, Function) else None]
        for body in (body for body in bodies if isinstance(body, list)):
            docstring = docstring_text(ancestor.frame.source, docstring_node(body[0]))
            # These forms are not reST until napoleon has rewritten them.
            for name, text in split_docstring(docstring.text)[1].items():
                texts[name] = replace(docstring, text=text, is_doc=False)
    return texts


def _drafts(context: Context, cls: Class, nesting: _Nesting) -> list[Draft]:
    if len(nesting.enclosing) > limits.CLASS_NESTING:
        context.incomplete(cls.frame, cls.node, f"classes nest deeper than the limit of {limits.CLASS_NESTING}")
        return []
    _warn_of_unread_bases(context, cls)
    nesting = replace(nesting, enclosing=(*nesting.enclosing, cls))
    documented = documented_fields(cls)
    drafts: list[Draft] = []
    for name, (owner, binding) in members_of(context, cls).items():
        value = owner.scope.names.get(name, UNBOUND) if has_model_base(cls) or is_attrs(owner) else owner.find(name)
        if value is UNBOUND and not is_model(cls) and name in set_on_instances(cls):
            continue  # the annotation of an attribute that each instance sets for itself
        if binding.definition:
            if isinstance(value, Class):
                drafts += nested_drafts(context, value, name, binding.chosen.spot, nesting)
        elif (
            draft := draft_for(context, name, binding, value)
            if value is not UNBOUND
            else _required(context, name, binding)
        ):
            draft.documented = documented.get(name)
            draft.group = nesting.prefix.rstrip(".") or None
            drafts += _refined(context, cls, owner, draft, nesting)
    return drafts


def _required(context: Context, name: str, binding: Binding) -> Draft | None:
    return draft_for(context, name, replace(binding, sites=binding.sites[-1:], around=binding.other_spots), UNBOUND)


def _refined(context: Context, cls: Class, owner: Class, draft: Draft, nesting: _Nesting) -> list[Draft]:
    name, draft.name = draft.name, nesting.prefix + draft.name
    if traits.has_traits(cls):
        return [draft] if traits.refine(context, cls, owner, name, draft) else []
    if not is_model(cls):
        if draft.declaration and not draft.declaration.returns_value and not draft.declaration.factory.among_plain:
            draft.kind = "field"
        return [draft]
    draft.kind = "field"
    annotation = context.annotation_of(draft)
    _merge_field_calls(context, owner, name, draft)
    if draft.declaration and draft.declaration.value_of("init") is False:
        return []
    if nesting.overrides is None:
        _override(draft, Argument(Unknown()))
    elif override := nesting.overrides.get(name):
        _override(draft, override)
    keyword, variables = pydantic.names_of(context, cls, name, draft, nesting.variables)
    draft.setter = nesting.setter.replace("{value}", f"{keyword}={{value}}") if keyword else None
    inner = annotation.only_member
    if not isinstance(inner, Class) or not is_model(inner) or inner in nesting.enclosing:
        draft.variables, draft.validated = variables.names if variables else [], pydantic.is_validated(cls, name)
        return [draft]
    default = context.machine.state.resolved(values.value_of(draft))
    setter = (draft.setter or "").replace("{value}", f"{inner.node.name}({{value}})")
    deeper = _Nesting(f"{draft.name}.", nesting.enclosing, _overrides(inner, default), variables, setter)
    context.group_prose[draft.name] = draft.documented or introduction(inner)
    fields = _drafts(context, inner, deeper)
    for nested in fields:
        nested.containers.append(draft.spot)
        nested.secret |= bool(draft.declaration and draft.declaration.value_of("hidden") is True)
    return [draft, *fields] if default is None or not fields else fields


def _merge_field_calls(context: Context, owner: Class, name: str, draft: Draft) -> None:
    """Follow attrs' `field(default=Factory(...))` and `@name.default`."""
    if draft.declaration is None:
        return
    facts = draft.declaration.facts
    if "default" in facts and (factory := context.recorder.declaration_of(facts["default"].value)):
        draft.declaration = replace(draft.declaration, facts={**facts, **factory.facts})
        del draft.declaration.facts["default"]
    methods = [statement for statement in owner.node.body if isinstance(statement, ast.FunctionDef)]
    if any(ast.unparse(decorator) == f"{name}.default" for method in methods for decorator in method.decorator_list):
        draft.value, draft.settled_elsewhere = Unknown(), True


def _override(draft: Draft, argument: Argument) -> None:
    draft.value, draft.expression, draft.settled_elsewhere = argument.value, argument.text, True
    if draft.declaration:
        draft.declaration = replace(draft.declaration, returns_value=True)


def _overrides(model: Class, default: Value) -> dict[str, Argument] | None:
    if default is UNBOUND or default is None:
        return {}
    if not isinstance(default, Instance) or default.of is not model:
        return None
    given = {name: Argument(value) for name, value in default.scope.names.items()} | (default.keywords or {})
    return given if given.keys() <= set(dataclass_fields(model)) else None
