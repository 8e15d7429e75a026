"""Load a target that is Python source.

The interpreter runs it while the libraries watch for declarations. `collect` finds the candidates, `select` decides
which are options, and `describe` turns those into records. A target that meets a secret is run again without it.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from sphinx_configdoc.model.entry import Text, Verdict
from sphinx_configdoc.model.problems import Code, ConfigDocError, refuse
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.source.files import SourceFile
from sphinx_configdoc.source.sources import Sources

from ..records import Loaded, Record, Request
from ..targets import Target, find_target
from .candidate import Candidate, Trait
from .collect import chosen_by_condition, collect
from .context import Context
from .declarations.inferred import Inferred
from .describe.records import read_remarks, record_of
from .library import Library
from .secrets import joined
from .secrets.find import SecretFinder
from .select import select
from .watcher import Watcher

#: What these rules skip may still be marked as secret, and feed an option that is listed.
_ON_PURPOSE = ("exclude", "ignore", "not-settable")


@dataclass
class _Run:
    context: Context
    files: list[SourceFile]
    candidates: list[Candidate]
    loaded: Loaded


def load_python(request: Request, libraries: Sequence[type[Library]]) -> Loaded:
    """Return the records of a module, class, dict or function."""
    target = find_target(request.sources, request.text, request.module)
    try:
        return _without_secrets(request.sources, target, request.settings, libraries)
    except RecursionError:
        raise refuse(Code.SOURCE, "the file is nested too deeply to read", target.location.file) from None


def _without_secrets(
    sources: Sources, target: Target, settings: Settings, libraries: Sequence[type[Library]]
) -> Loaded:
    plain = _run(sources, target, settings, libraries, frozenset())
    found = list(zip(plain.candidates, plain.loaded.records, strict=True))
    finder = SecretFinder(plain.context, plain.files, found)
    problems = (*plain.loaded.problems, *finder.problems)
    loaded = replace(plain.loaded, problems=problems, hidden_by=frozenset(finder.matched))
    loaded = replace(loaded, secrets=finder.secrets)
    if not finder.nodes and not finder.hidden:
        return loaded
    # A run that evaluates no hidden expression would be the same again.
    is_met = any(part in plain.context.machine.results for node in finder.nodes for part in ast.walk(node))
    try:
        public = _run(sources, target, settings, libraries, finder.nodes).loaded if is_met else plain.loaded
    except ConfigDocError as error:  # the target itself is a hidden value
        public = replace(loaded, records=(), verdicts=(), problems=(error.problem,))
    records = joined(loaded.records, public.records, finder, plain.files)
    if len(records) < len(loaded.records):
        problems += public.problems
    return replace(loaded, records=tuple(records), verdicts=public.verdicts, problems=problems)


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
    (candidates, introduction), *other_copies = collect(context, module)
    described, verdicts = _selected(context, candidates)
    for other_candidates, _ in other_copies:
        if list(_selected(context, other_candidates)[0].values()) != list(described.values()):
            raise chosen_by_condition(module, target.inner)
    loaded = Loaded(
        target=target.name,
        module=module.name,
        path=str(module.source.path),
        records=tuple(described.values()),
        verdicts=tuple(verdicts),
        introduction=_with_override_note(context, introduction),
        group_prose={group: text for group, text in context.group_prose.items() if text.text},
        problems=tuple(dict.fromkeys(context.machine.problems)),
    )
    return _Run(context, files, list(described), loaded)


def _selected(context: Context, collected: list[Candidate]) -> tuple[dict[Candidate, Record], list[Verdict]]:
    """Return the records of the options, and the verdict on every candidate."""
    names = {candidate.name for candidate in collected}
    aside = {candidate.name: candidate for candidate in context.set_aside if candidate.name not in names}
    candidates = [*collected, *aside.values()]
    commented = [
        item for item in candidates if item.trait is not Trait.MACHINERY or context.is_hinted("include", item.name)
    ]
    remarks = read_remarks(commented, context.machine.problems)
    verdicts = select(context, candidates, remarks)
    records = {}
    for candidate, verdict in zip(candidates, verdicts, strict=True):
        if verdict.listed or (verdict.rule in _ON_PURPOSE and candidate.span in remarks):
            records[candidate] = replace(record_of(context, candidate, remarks), listed=verdict.listed)
    return records, sorted(verdicts, key=lambda verdict: not verdict.listed)


def _with_override_note(context: Context, introduction: Text) -> Text:
    """Return the introduction, with a last paragraph on the files that may override the defaults."""
    overrides = context.machine.overrides
    if not overrides:
        return introduction
    places = [f"the one that ``{name}`` names" for override in overrides for name in override.variables]
    places += [f"a module ``{name}``" for override in overrides for name in override.modules]
    note = "A file of your own can override these options"
    if places:
        note += ": " + ", or ".join(dict.fromkeys(places))
    return replace(introduction, text=f"{introduction.text}\n\n{note}.".lstrip("\n"))
