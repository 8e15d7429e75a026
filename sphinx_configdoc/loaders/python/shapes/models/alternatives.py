"""One option for a name that several models of a union have."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from .....evaluate import Unknown, literal
from .....model import Entry
from ...annotations import Annotation, annotation_of
from ...context import Context
from ...drafts import Draft
from ...meanings import with_meanings
from .fields import not_computed, value_of
from .lines import is_secret


def merged(context: Context, lists: list[list[Draft]], chosen: list[bool]) -> list[Draft]:
    """The fields of all the models. `chosen` tells for each whether the default is an instance of it."""
    by_name: dict[str, list[Draft]] = {}
    preferred: dict[str, Draft] = {}
    for drafts, is_chosen in zip(lists, chosen, strict=True):
        for draft in drafts:
            by_name.setdefault(draft.name, []).append(draft)
            if is_chosen:
                preferred[draft.name] = draft
    shared = [_one_of(context, drafts, preferred.get(name)) for name, drafts in by_name.items() if len(drafts) > 1]
    return [*shared, *(drafts[0] for drafts in by_name.values() if len(drafts) == 1)]


def _one_of(context: Context, drafts: list[Draft], preferred: Draft | None) -> Draft:
    draft = preferred or drafts[0]
    draft.group = draft.name.rpartition(".")[0]
    draft.secret = any(map(is_secret, drafts))
    if preferred is None and len({_default_of(context, other) for other in drafts}) > 1:
        _unsettle(draft)
    if len({(other.spot.source, other.spot.first) for other in drafts}) > 1:
        draft.amendments.append(partial(_widened, [annotation_of(context, other) for other in drafts]))
    return draft


def _default_of(context: Context, draft: Draft) -> str | None:
    return literal(context.machine.settle(value_of(draft)))


def _unsettle(draft: Draft) -> None:
    """The default depends on the model that a user takes."""
    value = Unknown((value_of(draft),))
    draft.with_variables = lambda _: value
    draft.amendments.append(not_computed)
    draft.amendments.append(lambda entry: replace(entry, option=replace(entry.option, expression=None)))


def _widened(annotations: list[Annotation], entry: Entry) -> Entry:
    """The entry with the types and the choices of all, and the bounds of none."""
    whole = Annotation(parts=[part for annotation in annotations for part in annotation.parts])
    texts = dict.fromkeys(annotation.text for annotation in annotations if annotation.text)
    option = replace(
        entry.option,
        type=" | ".join(texts) or None,
        choices=tuple(whole.choices),
        choice_descriptions=(),
        constraints={},
    )
    return with_meanings(whole.members, replace(entry, option=option))
