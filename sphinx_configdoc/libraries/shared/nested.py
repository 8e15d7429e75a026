"""The options of a field that holds models, and the lines that set one field and leave the others as they are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Generic,
    Instance,
    Machine,
    Member,
    OpaqueCall,
    Unknown,
    Value,
    literal,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Trait
from sphinx_configdoc.loaders.python.collect.groups import members_of
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, annotation_of, elements_of
from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import ANY_KEY
from sphinx_configdoc.source.syntax import last_part

if TYPE_CHECKING:
    from .models import Field, ModelReader, Place, Variables

VALUE = "{value}"
#: How each kind of collection is written around one element.
_COLLECTIONS = {
    **dict.fromkeys(("list", "sequence", "mutablesequence"), f"[{VALUE}]"),
    **dict.fromkeys(("set", "frozenset"), f"{{{VALUE}}}"),
    **dict.fromkeys(("dict", "mapping", "mutablemapping", "ordereddict"), f"{{<key>: {VALUE}}}"),
    "tuple": f"({VALUE},)",
}
_SPELLED_BY_CALL = ("pathlib.Path", "datetime.timedelta", "decimal.Decimal")


class _Held(NamedTuple):
    """A model that a field can hold."""

    cls: Class
    #: As in `Entry.keys`, one for each collection around it.
    steps: tuple[Any, ...]
    #: The text around an instance.
    around: str

    @property
    def brackets(self) -> str:
        return "[]" * len(self.steps)


def settable(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the candidates that their constructors take."""
    return [candidate for candidate in candidates if candidate.trait is not Trait.NOT_SETTABLE]


def options_of(reader: ModelReader, field: Field, place: Place, variables: Variables | None) -> list[Candidate]:
    """Return the field itself, the fields of the models that it holds, or both."""
    found = {(held.cls, held.brackets): held for held in _models_in(reader, field, field.annotation, (), VALUE)}
    models = [held for held in found.values() if held.cls not in reader.context.enclosing]
    if not models:
        return [field.candidate]
    is_one = field.annotation.only_member is models[0].cls
    if variables and (field.hooked or not is_one):
        variables = replace(variables, is_certain=False)
    by_model = {held: _fields_of(reader, field, held, models, place, variables) for held in models}
    inner = _merged(field, by_model)
    # Where an inner field has no variable, the outermost field's, which takes JSON, is the way to set it.
    is_outermost = variables is not None and place.variables is None
    is_needed = is_outermost and not all(variables_in(each.value) for each in settable(inner))
    if is_one and not is_needed and _tell_all(reader.context.machine, field, settable(inner)):
        return inner
    is_bare = _is_empty(field) or (isinstance(field.default, Instance) and field.default.keywords == {})
    may_show_secret = not is_bare and any(map(_is_secret, inner))
    return [replace(field.candidate, secret=field.candidate.secret or may_show_secret), *inner]


def _models_in(
    reader: ModelReader, field: Field, annotation: Annotation, steps: tuple[Any, ...], around: str
) -> Iterator[_Held]:
    """Yield the models among the types of an annotation, and inside its collections of any size."""
    for member in annotation.members if reader.parses_data else [annotation.only_member]:
        if isinstance(member, Class) and reader.context.reader_of(member).is_model:
            yield _Held(member, steps, around)
        kind = last_part(member.origin).lower() if isinstance(member, Generic) and reader.parses_data else ""
        if kind not in _COLLECTIONS or len(steps) >= limits.COLLECTION_NESTING or not field.candidate.annotation:
            continue
        elements = elements_of(field.candidate.annotation[0], member)
        if elements and (kind != "tuple" or elements.pop().only_member is ...):
            step = ANY_KEY if "<key>" in _COLLECTIONS[kind] else ...
            for element in elements[-1:]:
                yield from _models_in(reader, field, element, (*steps, step), around.replace(VALUE, _COLLECTIONS[kind]))


def _fields_of(
    reader: ModelReader, field: Field, held: _Held, models: list[_Held], place: Place, variables: Variables | None
) -> list[Candidate]:
    """Return the fields of one of the models. If it is one of several, they are in a group that names it."""
    model = cast("ModelReader", reader.context.reader_of(held.cls))
    has_rivals = any(other is not held and other.brackets == held.brackets for other in models)
    title = f" ({held.cls.node.name})" if has_rivals else ""
    collect = partial(model.candidates_at, _inner_place(model, field, held, place, variables))
    return members_of(reader.context, field.candidate, collect, held.cls, held.brackets, title)


def _inner_place(model: ModelReader, field: Field, held: _Held, place: Place, variables: Variables | None) -> Place:
    default, is_default = field.default, _may_be_default(field, held)
    arguments = model.arguments_of(default) if isinstance(default, Instance) and default.of is held.cls else None
    call = held.around.replace(VALUE, f"{_name_in_module(held.cls)}({VALUE})")
    loses_elements = held.steps and not _is_empty(field)
    return replace(
        place,
        keys=(*place.keys, field.key or field.name, *held.steps),
        overrides=arguments if is_default else {},
        variables=None if held.steps else variables,
        setter="" if loses_elements else (field.candidate.setter or "").replace(VALUE, call),
        is_default=is_default and place.is_default,
        written=field.written_inside,
        is_optional=default is not UNBOUND,
    )


def _may_be_default(field: Field, held: _Held) -> bool:
    """Return whether the field's default is, or may be, an instance of the model."""
    default = field.default
    if held.steps or default is UNBOUND or default is None:
        return False
    if not isinstance(default, Instance):
        return field.annotation.only_member is not None
    return default.of is held.cls or (held.cls in default.of.lineage and default.of not in field.annotation.members)


def _is_empty(field: Field) -> bool:
    return field.default is UNBOUND or field.candidate.frame.machine.settle(field.default) in (None, [], {}, (), set())


def _merged(field: Field, by_model: dict[_Held, list[Candidate]]) -> list[Candidate]:
    """Return the fields of all the models: first those that several have, each as one."""
    by_name: dict[str, list[Candidate]] = {}
    usual: list[Candidate] = []
    for held, candidates in by_model.items():
        usual += settable(candidates) if _may_be_default(field, held) else []
        for candidate in candidates:
            by_name.setdefault(candidate.name, []).append(candidate)
    namesakes = [settable(candidates) or candidates for candidates in by_name.values()]
    shared = [_one_of(candidates, usual) for candidates in namesakes if len(candidates) > 1]
    return [*shared, *(candidates[0] for candidates in namesakes if len(candidates) == 1)]


def _one_of(candidates: list[Candidate], usual: list[Candidate]) -> Candidate:
    """Return one candidate for several of a name. `usual` are those of the model that the default is of."""
    first = next((each for each in candidates if each in usual), candidates[0])
    one = replace(first, group=first.name.rpartition(".")[0], secret=any(map(_is_secret, candidates)))
    if first not in usual and len({literal(one.frame.machine.settle(each.value)) for each in candidates}) > 1:
        # The default depends on the model that a user takes.
        one = replace(one, value=Unknown((one.value,))).stating(computed=False, expression=None, default_texts={})
    if len({(each.span.source, each.span.first) for each in candidates}) == 1:
        return one
    # It has the types and the choices of all, and the bounds of none.
    annotations = list(map(annotation_of, candidates))
    text = " | ".join(dict.fromkeys(each.text for each in annotations if each.text)) or None
    whole = Annotation(text, [part for each in annotations for part in each.parts], annotation_of(one).metadata)
    one = one.stating(type=text, choices=tuple(whole.choices), choice_descriptions=(), constraints={})
    return replace(one, annotated=whole)


def _is_secret(candidate: Candidate) -> bool:
    return candidate.secret or annotation_of(candidate).secret or candidate.is_hidden


def _tell_all(machine: Machine, field: Field, inner: list[Candidate]) -> bool:
    """Return whether the inner fields show the field's default, or that it has to be given."""
    if field.default is not UNBOUND:
        return bool(inner) and field.default is not None
    return any(summarise(machine.attempt(machine.freeze, each.value)).required for each in inner)


def setter_of(reader: ModelReader, field: Field, fields: list[Field], place: Place) -> str | None:
    """Return the call that sets the field, with what the enclosing default passes and what is required."""
    texts: dict[str, str | None] = {}
    for other in (other for other in fields if other is field or _is_passed(other)):
        keyword = max(other.keywords, key=_is_plain, default=None)
        if keyword is None or not reader.takes_keyword(keyword):
            return None
        beside = _spelled(reader.context.machine, other.given.value, 0) if other.given else f"<{other.name}>"
        texts[keyword] = VALUE if other is field else beside
    arguments = _joined(texts)
    if arguments is None or arguments.count(VALUE) != 1:
        return None
    return place.setter.replace(VALUE, arguments) or None


def _is_passed(field: Field) -> bool:
    """Return whether a call of the model that leaves the field as it is has to name it."""
    return field.given is not None or field.default is UNBOUND or field.is_rejected


def _is_plain(keyword: str) -> bool:
    return keyword.isidentifier() and not iskeyword(keyword)


def _joined(texts: dict[str, str | None], *positional: str | None) -> str | None:
    """Return the arguments of a call; None if one of them has no text."""
    if None in (*texts.values(), *positional):
        return None
    plain = [f"{keyword}={text}" for keyword, text in texts.items() if _is_plain(keyword)]
    quoted = [f"**{{{keyword!r}: {text}}}" for keyword, text in texts.items() if not _is_plain(keyword)]
    return ", ".join([*map(str, positional), *plain, *quoted])


def _name_in_module(cls: Class) -> str:
    outer = cls.frame.outer
    return cls.name.removeprefix(f"{outer.module.name}.") if outer and outer.is_class else cls.node.name


def _spelled(machine: Machine, value: Value, depth: int) -> str | None:
    """Return Python text for a value that is the same in every environment."""
    match value := machine.attempt(machine.freeze, value):
        case Member():
            return f"{_name_in_module(value.owner)}.{value.name}"
        case OpaqueCall() if value.maker in _SPELLED_BY_CALL:
            name, args, keywords = last_part(value.maker), value.args, value.kwargs
        case Instance(keywords=dict(given)) if depth <= limits.CLASS_NESTING:
            name, args, keywords = _name_in_module(value.of), (), {key: each.value for key, each in given.items()}
        case _:
            return literal(value)
    texts = {keyword: _spelled(machine, item, depth + 1) for keyword, item in keywords.items()}
    arguments = _joined(texts, *(_spelled(machine, item, depth + 1) for item in args))
    return None if arguments is None else f"{name}({arguments})"


def link_siblings(options: dict[Field, list[Candidate]], place: Place, prefix: str) -> None:
    """Note on the options of each field which others their lines repeat, or have to set too."""
    given = [field for field in options if field.given]
    needed = list(filter(_is_passed, options)) if _variable_resets(place, options) else []

    def beside(field: Field, others: list[Field]) -> list[Candidate]:
        return [candidate for other in others if other is not field for candidate in settable(options[other])]

    for field, own in options.items():
        along = beside(field, needed) if place.variables and place.variables.below(field.keywords) else []
        repeated = beside(field, given)
        own[:] = [_linked(candidate, repeated, along, prefix) for candidate in own]


def _variable_resets(place: Place, fields: Iterable[Field]) -> bool:
    """Return whether the variable of one field makes the model anew, without the enclosing field's default."""
    if place.variables is None or not place.is_optional:
        return False
    return not (place.is_default and place.variables.merges) or any(field.key for field in fields)


def _linked(candidate: Candidate, repeated: list[Candidate], needed: list[Candidate], prefix: str) -> Candidate:
    """Return the candidate with the names of those siblings, and with no line if that would repeat a secret."""

    def extended(fact: str, others: list[Candidate]) -> Candidate:
        return candidate.stating(**{fact: (*candidate.facts.get(fact, ()), *(prefix + other.name for other in others))})

    if any(map(_is_secret, repeated)):
        candidate = replace(candidate, setter=None).stating(repeats=())
    elif repeated and candidate.setter:
        candidate = extended("repeats", repeated)
    return extended("set_with", needed) if needed and variables_in(candidate.value) else candidate
