"""Load a target that is Python source.

The interpreter runs it while the `libraries` watch for declarations. One of the `shapes` then finds its options as
drafts, and `finishing` turns those into records. A target that meets a hidden value is run again without it.
"""

from __future__ import annotations

import ast
from collections.abc import Set
from dataclasses import dataclass, replace

from ...problems import ConfigDocError
from ...records import Loaded
from ...settings import Settings
from ...source.files import SourceFile
from ...source.sources import Sources
from ..targets import Target
from .concealment import Concealment
from .context import Context
from .drafts import Draft
from .finishing import records_for
from .guessed import Guessed
from .libraries import LIBRARIES
from .overrides import with_override_note
from .shapes import read_shape
from .shapes.finding import chosen_by_condition
from .two_runs import joined
from .watcher import Watcher


@dataclass
class _Run:
    context: Context
    files: list[SourceFile]
    drafts: list[Draft]
    loaded: Loaded


def load_python(sources: Sources, target: Target, settings: Settings) -> Loaded:
    """The records of a module, class, dict or function."""
    plain = _run(sources, target, settings, frozenset())
    found = list(zip(plain.drafts, plain.loaded.records, strict=True))
    concealment = Concealment(plain.context, plain.files, found)
    problems = (*plain.loaded.problems, *concealment.problems)
    loaded = replace(plain.loaded, problems=problems, hidden_by=frozenset(concealment.matched))
    loaded = replace(loaded, secrets=concealment.secrets)
    if not concealment.nodes and not concealment.hidden:
        return loaded
    try:
        blind = _run(sources, target, settings, concealment.nodes).loaded
    except ConfigDocError as error:  # the target itself is a hidden value
        blind = replace(loaded, records=(), problems=(error.problem,))
    records = joined(loaded.records, blind.records, concealment, plain.files)
    if len(records) < len(loaded.records):
        problems += blind.problems
    return replace(loaded, records=tuple(records), problems=problems)


def _run(sources: Sources, target: Target, settings: Settings, concealed: Set[ast.expr]) -> _Run:
    files: list[SourceFile] = []

    def hidden_in(source: SourceFile) -> Set[ast.expr]:
        files.append(source)
        return concealed

    context = Context(sources, target, settings, hidden_in, (*LIBRARIES, Guessed), Watcher)
    module = context.machine.modules.load(target.location)
    assert module.source
    (drafts, introduction), *other_copies = read_shape(context, module, target.inner)
    drafts = _completed(context, drafts)
    records = records_for(context, drafts)
    for other_drafts, _ in other_copies:
        if records_for(context, _completed(context, other_drafts)) != records:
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
    return _Run(context, files, drafts, loaded)


def _completed(context: Context, drafts: list[Draft]) -> list[Draft]:
    for library in context.libraries:
        drafts = library.after_listing(drafts)
    return drafts
