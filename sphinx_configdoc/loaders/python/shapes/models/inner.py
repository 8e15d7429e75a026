"""The options of a field that holds models: one, one of several, or a collection of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from .....evaluate import UNBOUND, Argument, Class, Frame, Generic, Instance, Value, summarise
from .....model import Text
from .....source.comments import read_notes
from .....source.syntax import last_part
from ... import facts, stated
from ...annotations import Annotation, elements_of, with_deprecation
from ...drafts import Draft
from ..docstrings import introduction
from .alternatives import merged
from .fields import Field, Place, Variables, value_of
from .lines import VALUE, is_secret, name_in_module

if TYPE_CHECKING:
    from .reader import ModelReader

#: How each kind of collection is written around one element.
_COLLECTIONS = {
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence"), f"[{VALUE}]"),
    **dict.fromkeys(("tuple", "Tuple"), f"({VALUE},)"),
    **dict.fromkeys(("set", "Set", "frozenset", "FrozenSet"), f"{{{VALUE}}}"),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict"), f"{{<key>: {VALUE}}}"),
}
_DEEPEST = 3


@dataclass(frozen=True)
class _Held:
    """A model that a field can hold."""

    reader: ModelReader
    #: `[]` for each collection around it.
    brackets: str = ""
    #: The text around an instance.
    around: str = VALUE


def options_of(reader: ModelReader, field: Field, place: Place, variables: Variables | None) -> list[Draft]:
    """The field itself, the fields of the models that it holds, or both."""
    models = [held for held in _models_in(reader, field) if held.reader.cls not in place.enclosing]
    if not models:
        return [field.draft]
    is_one = field.annotation.only_member is models[0].reader.cls
    if variables and (field.hooked or not is_one):
        variables = variables.uncertain()
    inner_drafts = _fields_of(reader, field, models, place, variables)
    _hand_down(field, inner_drafts)
    if is_one and _tell_all(reader, field, inner_drafts):
        _describe_group(reader, field, models[0].reader.cls)
        return inner_drafts
    field.draft.secret |= _may_show_secret(reader, field, inner_drafts)
    return [field.draft, *inner_drafts]


def _models_in(reader: ModelReader, field: Field) -> list[_Held]:
    if not reader.parses_data or field.draft.annotation is None:
        return list(_held(reader, field.annotation.only_member))
    found = _among(reader, field.draft.annotation[0], field.annotation, 0)
    return list({(held.reader.cls, held.brackets): held for held in found}.values())


def _held(reader: ModelReader, member: Value) -> Iterator[_Held]:
    if isinstance(member, Class) and (inner := reader.reader_of_model(member)):
        yield _Held(inner)


def _among(reader: ModelReader, frame: Frame, annotation: Annotation, depth: int) -> Iterator[_Held]:
    for member in annotation.members:
        yield from _held(reader, member)
        element = _element_of(frame, member) if depth < _DEEPEST else None
        if element is None:
            continue
        around = _COLLECTIONS[last_part(member.origin)]
        for held in _among(reader, frame, element, depth + 1):
            yield _Held(held.reader, f"[]{held.brackets}", around.replace(VALUE, held.around))


def _element_of(frame: Frame, member: Value) -> Annotation | None:
    """The type of the elements of a collection of any size."""
    if not isinstance(member, Generic) or last_part(member.origin) not in _COLLECTIONS:
        return None
    elements = elements_of(frame, member)
    if not elements:
        return None
    if last_part(member.origin).lower() == "tuple":
        return elements[0] if elements[-1].only_member is ... else None
    return elements[-1]


def _inner_place(reader: ModelReader, field: Field, held: _Held, place: Place, variables: Variables | None) -> Place:
    model, default = held.reader.cls, field.default
    is_default = not held.brackets and _may_be_instance(field, model)
    call = held.around.replace(VALUE, f"{name_in_module(model)}({VALUE})")
    loses_elements = held.brackets and not _is_empty(reader, default)
    return Place(
        prefix=f"{field.draft.name}{held.brackets}.",
        key_prefix=f"{place.key_prefix}{field.key or field.name}{held.brackets}.",
        enclosing=place.enclosing,
        overrides=_overrides(held.reader, default) if is_default else {},
        variables=None if held.brackets else variables,
        setter="" if loses_elements else (field.draft.setter or "").replace(VALUE, call),
        is_default=is_default and place.is_default,
        written=frozenset(field.written_inside),
        is_optional=default is not UNBOUND,
    )


def _may_be_instance(field: Field, model: Class) -> bool:
    """Whether the field's default is, or may be, an instance of the model."""
    default = field.default
    if isinstance(default, Instance):
        return default.of is model or (model in default.of.lineage and default.of not in field.annotation.members)
    if field.annotation.only_member is None:
        return False
    return default is not UNBOUND and default is not None


def _overrides(model: ModelReader, default: Value) -> dict[str, Argument] | None:
    if isinstance(default, Instance) and default.of is model.cls:
        return model.arguments_of(default)
    return None


def _is_empty(reader: ModelReader, default: Value) -> bool:
    return default is UNBOUND or reader.context.machine.settle(default) in (None, [], {}, (), set())


def _fields_of(
    reader: ModelReader, field: Field, models: list[_Held], place: Place, variables: Variables | None
) -> list[Draft]:
    """Each model's fields under its docstring. Those of one of several models are in a group that names it."""
    lists = []
    for held in models:
        inner = _inner_place(reader, field, held, place, variables)
        drafts = held.reader.drafts(inner)
        group = inner.prefix.rstrip(".")
        if [other.brackets for other in models].count(held.brackets) > 1:
            group = _regrouped(drafts, group, held.reader.cls)
        reader.context.group_prose[group] = introduction(held.reader.cls)
        lists.append(drafts)
    chosen = [_may_be_instance(field, held.reader.cls) and not held.brackets for held in models]
    return merged(reader.context, lists, chosen)


def _regrouped(drafts: list[Draft], group: str, model: Class) -> str:
    named = f"{group} ({model.node.name})"
    for draft in drafts:
        if draft.group == group:
            draft.group = named
    return named


def _hand_down(field: Field, inner_drafts: list[Draft]) -> None:
    """What is said of the field holds for the fields inside it."""
    declaration = field.draft.declaration
    deprecation = field.annotation.deprecation
    if declaration and deprecation is None:
        deprecation = stated.deprecation(declaration)
    is_hidden = declaration is not None and declaration.value_of(facts.HIDDEN) is True
    for draft in inner_drafts:
        draft.containers.append(field.draft.spot)
        draft.secret |= is_hidden
        draft.amendments.append(partial(with_deprecation, deprecation))


def _tell_all(reader: ModelReader, field: Field, inner_drafts: list[Draft]) -> bool:
    """Whether the inner fields show the field's default, or that it has to be given."""
    if field.default is not UNBOUND:
        return bool(inner_drafts) and field.default is not None
    machine = reader.context.machine
    values = [machine.attempt(machine.state.freeze, value_of(draft)) for draft in inner_drafts]
    return any(summarise(value).required for value in values)


def _describe_group(reader: ModelReader, field: Field, model: Class) -> None:
    own, general = _description(field), introduction(model)
    if own.text and general.text and own.text != general.text:
        own = replace(own, text=f"{own.text}\n\n{general.text}")
    reader.context.group_prose[field.draft.name] = own if own.text else general


def _description(field: Field) -> Text:
    draft = field.draft
    given = stated.description(draft, field.annotation)[0]
    if given.text:
        return given
    note = read_notes(draft.spot.source, [draft.spot], []).get(draft.spot)
    comment = note.text if note else Text()
    return draft.documented if draft.documented and not comment.is_doc else comment


def _may_show_secret(reader: ModelReader, field: Field, inner_drafts: list[Draft]) -> bool:
    """Whether the field's default may spell out the value of a hidden field inside it."""
    if _is_empty(reader, field.default):
        return False
    if isinstance(field.default, Instance) and field.default.keywords == {}:
        return False
    return any(map(is_secret, inner_drafts))
