"""Load a target that is Python source.

The interpreter runs it while the `libraries` watch for declarations. One of the `shapes` then finds its options as
candidates, and `finishing` turns those into records. A target that meets a hidden value is run again without it.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from sphinx_configdoc.model.problems import ConfigDocError
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.source.files import SourceFile
from sphinx_configdoc.source.sources import Sources

from ..records import Loaded
from ..targets import Target
from .candidate import Candidate, Trait
from .collect import read_shape
from .collect.finding import chosen_by_condition
from .context import Context
from .declarations.inferred import Inferred
from .describe.records import records_for
from .library import Library
from .overrides import with_override_note
from .secrets.find import Concealment
from .secrets.merge_runs import joined
from .watcher import Watcher


@dataclass
class _Run:
    context: Context
    files: list[SourceFile]
    candidates: list[Candidate]
    loaded: Loaded


def load_python(sources: Sources, target: Target, settings: Settings, libraries: Sequence[type[Library]]) -> Loaded:
    """The records of a module, class, dict or function."""
    plain = _run(sources, target, settings, libraries, frozenset())
    found = list(zip(plain.candidates, plain.loaded.records, strict=True))
    concealment = Concealment(plain.context, plain.files, found)
    problems = (*plain.loaded.problems, *concealment.problems)
    loaded = replace(plain.loaded, problems=problems, hidden_by=frozenset(concealment.matched))
    loaded = replace(loaded, secrets=concealment.secrets)
    if not concealment.nodes and not concealment.hidden:
        return loaded
    try:
        blind = _run(sources, target, settings, libraries, concealment.nodes).loaded
    except ConfigDocError as error:  # the target itself is a hidden value
        blind = replace(loaded, records=(), problems=(error.problem,))
    records = joined(loaded.records, blind.records, concealment, plain.files)
    if len(records) < len(loaded.records):
        problems += blind.problems
    return replace(loaded, records=tuple(records), problems=problems)


def _run(
    sources: Sources, target: Target, settings: Settings, libraries: Sequence[type[Library]], concealed: Set[ast.expr]
) -> _Run:
    files: list[SourceFile] = []

    def hidden_in(source: SourceFile) -> Set[ast.expr]:
        files.append(source)
        return concealed

    context = Context(sources, target, settings, hidden_in, (*libraries, Inferred), Watcher)
    module = context.machine.modules.load(target.location)
    assert module.source
    (candidates, introduction), *other_copies = read_shape(context, module, target.inner)
    candidates = _completed(context, candidates)
    records = records_for(context, candidates)
    for other_candidates, _ in other_copies:
        if records_for(context, _completed(context, other_candidates)) != records:
            raise chosen_by_condition(module, target.inner)
    loaded = Loaded(
        target=target.name,
        module=module.name,
        path=str(module.source.path),
        records=tuple(records),
        introduction=with_override_note(context, introduction),
        group_prose={group: text for group, text in context.group_prose.items() if text.text},
        problems=tuple(dict.fromkeys(context.machine.problems)),
    )
    return _Run(context, files, candidates, loaded)


def _completed(context: Context, candidates: list[Candidate]) -> list[Candidate]:
    for library in context.libraries:
        candidates = library.after_listing(candidates)
    return [candidate for candidate in candidates if candidate.trait is not Trait.NOT_SETTABLE]
