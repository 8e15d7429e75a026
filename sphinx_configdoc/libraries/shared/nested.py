"""The options of a field that holds models: one, one of several, or a collection of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Class,
    Frame,
    Generic,
    Instance,
    Unknown,
    Value,
    literal,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.collect.classes import introduction
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.describe import stated
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, annotation_of, elements_of
from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import ANY_KEY, Text
from sphinx_configdoc.source.comments.attach import read_notes
from sphinx_configdoc.source.syntax import last_part

from .fields import Field, Place, Variables, settable
from .setters import VALUE, is_secret, name_in_module

if TYPE_CHECKING:
    from .models import ModelReader

#: How each kind of collection is written around one element.
_COLLECTIONS = {
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence"), f"[{VALUE}]"),
    **dict.fromkeys(("tuple", "Tuple"), f"({VALUE},)"),
    **dict.fromkeys(("set", "Set", "frozenset", "FrozenSet"), f"{{{VALUE}}}"),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict"), f"{{<key>: {VALUE}}}"),
}


@dataclass(frozen=True)
class _Held:
    """A model that a field can hold."""

    reader: ModelReader
    #: As in `Entry.keys`, one for each collection around it.
    steps: tuple[Any, ...] = ()
    #: The text around an instance.
    around: str = VALUE

    @property
    def brackets(self) -> str:
        return "[]" * len(self.steps)


def options_of(reader: ModelReader, field: Field, place: Place, variables: Variables | None) -> list[Candidate]:
    """Return the field itself, the fields of the models that it holds, or both."""
    models = [held for held in _models_in(reader, field) if held.reader.cls not in place.enclosing]
    if not models:
        return [field.candidate]
    is_one = field.annotation.only_member is models[0].reader.cls
    if variables and (field.hooked or not is_one):
        variables = variables.uncertain()
    inner_candidates = [_inside(field, inner) for inner in _fields_of(reader, field, models, place, variables)]
    # Where an inner field has no variable, the outermost field's, which takes JSON, is the way to set it.
    is_outermost = variables is not None and place.variables is None
    is_needed = is_outermost and not all(variables_in(inner.value) for inner in settable(inner_candidates))
    if is_one and not is_needed and _tell_all(reader, field, settable(inner_candidates)):
        _describe_group(reader, field, models[0].reader.cls)
        return inner_candidates
    is_hidden = field.candidate.secret or _may_show_secret(reader, field, inner_candidates)
    return [replace(field.candidate, secret=is_hidden), *inner_candidates]


def _models_in(reader: ModelReader, field: Field) -> list[_Held]:
    if not reader.parses_data or field.candidate.annotation is None:
        return list(_held(reader, field.annotation.only_member))
    found = _among(reader, field.candidate.annotation[0], field.annotation, 0)
    return list({(held.reader.cls, held.brackets): held for held in found}.values())


def _held(reader: ModelReader, member: Value) -> Iterator[_Held]:
    if isinstance(member, Class) and (inner := reader.reader_of_model(member)):
        yield _Held(inner)


def _among(reader: ModelReader, frame: Frame, annotation: Annotation, depth: int) -> Iterator[_Held]:
    for member in annotation.members:
        yield from _held(reader, member)
        element = _element_of(frame, member) if depth < limits.COLLECTION_NESTING else None
        if element is None:
            continue
        around = _COLLECTIONS[last_part(member.origin)]
        for held in _among(reader, frame, element, depth + 1):
            step = ANY_KEY if "<key>" in around else ...
            yield _Held(held.reader, (step, *held.steps), around.replace(VALUE, held.around))


def _element_of(frame: Frame, member: Value) -> Annotation | None:
    """Return the type of the elements of a collection of any size."""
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
        prefix=f"{field.candidate.name}{held.brackets}.",
        keys=(*place.keys, field.key or field.name, *held.steps),
        enclosing=place.enclosing,
        overrides=_overrides(held.reader, default) if is_default else {},
        variables=None if held.brackets else variables,
        setter="" if loses_elements else (field.candidate.setter or "").replace(VALUE, call),
        is_default=is_default and place.is_default,
        written=frozenset(field.written_inside),
        is_optional=default is not UNBOUND,
    )


def _may_be_instance(field: Field, model: Class) -> bool:
    """Return whether the field's default is, or may be, an instance of the model."""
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
) -> list[Candidate]:
    """Return each model's fields. Those of one of several models are in a group that names it."""
    lists = []
    for held in models:
        inner = _inner_place(reader, field, held, place, variables)
        candidates = held.reader.candidates(inner)
        group = inner.prefix.rstrip(".")
        if [other.brackets for other in models].count(held.brackets) > 1:
            named = f"{group} ({held.reader.cls.node.name})"
            candidates = [replace(each, group=named) if each.group == group else each for each in candidates]
            group = named
        reader.context.group_prose[group] = introduction(held.reader.cls)
        lists.append(candidates)
    chosen = [_may_be_instance(field, held.reader.cls) and not held.brackets for held in models]
    return merged(reader.context, lists, chosen)


def _inside(field: Field, inner: Candidate) -> Candidate:
    """Return an inner field with the markers, the secrecy and the deprecation of the field that holds it."""
    outer = field.candidate
    is_hidden = outer.declaration is not None and outer.declaration.value_of(facts.HIDDEN) is True
    deprecation = _deprecation(outer)
    if deprecation is not None and not _deprecation(inner):
        inner = inner.stating(deprecated=deprecation)
    return replace(inner, containers=(*inner.containers, outer.span), secret=inner.secret or is_hidden)


def _deprecation(candidate: Candidate) -> str | None:
    message = candidate.facts.get("deprecated", annotation_of(candidate).deprecation)
    return stated.deprecation(candidate.declaration) if message is None and candidate.declaration else message


def _tell_all(reader: ModelReader, field: Field, inner_candidates: list[Candidate]) -> bool:
    """Return whether the inner fields show the field's default, or that it has to be given."""
    if field.default is not UNBOUND:
        return bool(inner_candidates) and field.default is not None
    machine = reader.context.machine
    values = [machine.attempt(machine.freeze, candidate.value) for candidate in inner_candidates]
    return any(summarise(value).required for value in values)


def _describe_group(reader: ModelReader, field: Field, model: Class) -> None:
    own, general = _description(field), introduction(model)
    if own.text and general.text and own.text != general.text:
        own = replace(own, text=f"{own.text}\n\n{general.text}")
    reader.context.group_prose[field.candidate.name] = own if own.text else general


def _description(field: Field) -> Text:
    candidate = field.candidate
    given = stated.description(candidate, field.annotation)[0]
    if given.text:
        return given
    note = read_notes(candidate.span.source, [candidate.span], []).get(candidate.span)
    comment = note.text if note else Text()
    return candidate.documented if candidate.documented and not comment.is_doc else comment


def _may_show_secret(reader: ModelReader, field: Field, inner_candidates: list[Candidate]) -> bool:
    """Return whether the field's default may spell out the value of a hidden field inside it."""
    if _is_empty(reader, field.default):
        return False
    if isinstance(field.default, Instance) and field.default.keywords == {}:
        return False
    return any(map(is_secret, inner_candidates))


def merged(context: Context, lists: list[list[Candidate]], chosen: list[bool]) -> list[Candidate]:
    """Return the fields of all the models. `chosen` tells for each whether the default is an instance of it."""
    by_name: dict[str, list[Candidate]] = {}
    preferred: dict[str, Candidate] = {}
    for candidates, is_chosen in zip(lists, chosen, strict=True):
        for candidate in candidates:
            by_name.setdefault(candidate.name, []).append(candidate)
            if is_chosen and candidate.trait is None:
                preferred[candidate.name] = candidate
    by_name = {name: settable(candidates) or candidates for name, candidates in by_name.items()}
    shared = [
        _one_of(context, candidates, preferred.get(name)) for name, candidates in by_name.items() if len(candidates) > 1
    ]
    return [*shared, *(candidates[0] for candidates in by_name.values() if len(candidates) == 1)]


def _one_of(context: Context, candidates: list[Candidate], preferred: Candidate | None) -> Candidate:
    candidate = preferred or candidates[0]
    candidate = replace(candidate, group=candidate.name.rpartition(".")[0], secret=any(map(is_secret, candidates)))
    if preferred is None and len({literal(context.machine.settle(other.value)) for other in candidates}) > 1:
        # The default depends on the model that a user takes.
        candidate = replace(candidate, value=Unknown((candidate.value,)))
        candidate = candidate.stating(computed=False, expression=None, default_texts={})
    if len({(other.span.source, other.span.first) for other in candidates}) > 1:
        return _widened(candidate, list(map(annotation_of, candidates)))
    return candidate


def _widened(candidate: Candidate, annotations: list[Annotation]) -> Candidate:
    """Return the candidate with the types and the choices of all the annotations, and the bounds of none."""
    texts = dict.fromkeys(annotation.text for annotation in annotations if annotation.text)
    parts = [part for annotation in annotations for part in annotation.parts]
    whole = Annotation(" | ".join(texts) or None, parts, annotation_of(candidate).metadata)
    stated = candidate.stating(type=whole.text, choices=tuple(whole.choices), choice_descriptions=(), constraints={})
    return replace(stated, annotated=whole)
