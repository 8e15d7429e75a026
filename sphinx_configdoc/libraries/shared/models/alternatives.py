"""One option for a name that several models of a union have."""

from __future__ import annotations

from dataclasses import replace

from sphinx_configdoc.interpreter import Unknown, literal
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, annotation_of

from .fields import settable
from .lines import is_secret


def merged(context: Context, lists: list[list[Candidate]], chosen: list[bool]) -> list[Candidate]:
    """The fields of all the models. `chosen` tells for each whether the default is an instance of it."""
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
