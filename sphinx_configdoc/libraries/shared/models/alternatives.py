"""One option for a name that several models of a union have."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from sphinx_configdoc.interpreter import Unknown, literal
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, annotation_of
from sphinx_configdoc.loaders.python.describe.choices import with_meanings
from sphinx_configdoc.model.entry import Entry

from .fields import not_computed, value_of
from .lines import is_secret


def merged(context: Context, lists: list[list[Candidate]], chosen: list[bool]) -> list[Candidate]:
    """The fields of all the models. `chosen` tells for each whether the default is an instance of it."""
    by_name: dict[str, list[Candidate]] = {}
    preferred: dict[str, Candidate] = {}
    for candidates, is_chosen in zip(lists, chosen, strict=True):
        for candidate in candidates:
            by_name.setdefault(candidate.name, []).append(candidate)
            if is_chosen:
                preferred[candidate.name] = candidate
    shared = [
        _one_of(context, candidates, preferred.get(name)) for name, candidates in by_name.items() if len(candidates) > 1
    ]
    return [*shared, *(candidates[0] for candidates in by_name.values() if len(candidates) == 1)]


def _one_of(context: Context, candidates: list[Candidate], preferred: Candidate | None) -> Candidate:
    candidate = preferred or candidates[0]
    candidate.group = candidate.name.rpartition(".")[0]
    candidate.secret = any(map(is_secret, candidates))
    if preferred is None and len({_default_of(context, other) for other in candidates}) > 1:
        _unsettle(candidate)
    if len({(other.span.source, other.span.first) for other in candidates}) > 1:
        candidate.amendments += (partial(_widened, [annotation_of(context, other) for other in candidates]),)
    return candidate


def _default_of(context: Context, candidate: Candidate) -> str | None:
    return literal(context.machine.settle(value_of(candidate)))


def _unsettle(candidate: Candidate) -> None:
    """The default depends on the model that a user takes."""
    value = Unknown((value_of(candidate),))
    candidate.with_variables = lambda _: value
    candidate.amendments += (not_computed,)
    candidate.amendments += (lambda entry: replace(entry, option=replace(entry.option, expression=None)),)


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
