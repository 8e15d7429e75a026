"""Load a target that is Python source.

The interpreter runs it while the libraries watch for declarations. `collect` finds the candidates, `select` decides
which are options, and `describe` turns those into records. A target that meets a secret is run again without it.
"""

import ast
from collections.abc import Sequence, Set
from dataclasses import replace

from sphinx_configdoc.model.entry import TargetInfo, Text, Verdict
from sphinx_configdoc.model.hints import fitting
from sphinx_configdoc.model.problems import Code, ConfigDocError, refuse

from ..records import Loaded, Record, Request, assemble
from ..targets import Target, find_target
from .candidate import Candidate, Trait
from .collect import chosen_by_condition, collect
from .context import Context
from .describe.records import group_prose, notes_of, record_of
from .library import Library
from .secrets import SecretFinder, joined
from .select import select
from .watcher import Inferred, Watcher

#: What these rules skip may still be marked as secret, and feed an option that is listed.
_ON_PURPOSE = ("exclude", "ignore", "not-settable")


def load_python(request: Request, libraries: Sequence[type[Library]]) -> Loaded:
    """Return the options of a module, class, dict or function."""
    target = find_target(request.sources, request.text, request.module)
    try:
        return _without_secrets(request, target, (*libraries, Inferred))
    except RecursionError:
        raise refuse(Code.SOURCE, "the file is nested too deeply to read", target.location.file) from None


# CPython maps memory when calls outgrow a 16 KiB block of frames. One large frame gets a block that they all fit in.
load_python.__code__ = load_python.__code__.replace(co_stacksize=70_000)


def _without_secrets(request: Request, target: Target, libraries: Sequence[type[Library]]) -> Loaded:
    context = Context(request, target, libraries, Watcher)
    reading, plain = _run(context, set())
    finder = SecretFinder(context, plain)
    problems = (*reading.problems, *finder.problems)
    second, public = reading, plain
    # A run that evaluates no hidden expression would be the same again.
    if any(part in context.machine.results for node in finder.nodes for part in ast.walk(node)):
        try:
            second, public = _run(Context(request, target, libraries, Watcher), finder.nodes)
        except ConfigDocError as error:  # the target itself is a hidden value
            second, public = replace(reading, verdicts=(), problems=(error.problem,)), {}
    records = joined(plain.values(), public.values(), finder) if finder.nodes or finder.hidden else [*plain.values()]
    if len(records) < len(plain):
        problems += second.problems
    reading = replace(reading, entries=assemble(records), verdicts=second.verdicts, problems=problems)
    return replace(reading, hidden_by=frozenset(finder.matched)), finder.secrets


def _run(context: Context, concealed: Set[ast.expr]) -> tuple[TargetInfo, dict[Candidate, Record]]:
    """Run the target with some expressions unknown. Return all but its entries, and the records for those."""
    context.machine.concealed.update(concealed)
    module = context.machine.modules.load(context.target.location)
    assert module.source
    (candidates, introduction), *other_copies = collect(context, module)
    records, verdicts, prose = _selected(context, candidates)
    for other_candidates, _ in other_copies:
        if list(_selected(context, other_candidates)[0].values()) != list(records.values()):
            raise chosen_by_condition(module, context.target.inner)
    reading = TargetInfo(
        target=context.target.name,
        module=module.name,
        path=str(module.source.path),
        entries=(),
        verdicts=tuple(verdicts),
        introduction=_with_override_note(context, introduction),
        group_prose=prose,
        problems=tuple(dict.fromkeys(context.machine.problems)),
    )
    return reading, records


def _selected(
    context: Context, collected: list[Candidate]
) -> tuple[dict[Candidate, Record], list[Verdict], dict[str, Text]]:
    """Return the records of the options, the verdict on every candidate, and the prose of the groups."""
    names = {candidate.name for candidate in collected}
    aside = {candidate.name: candidate for candidate in context.set_aside if candidate.name not in names}
    candidates = [*collected, *aside.values()]
    commented = [
        item for item in candidates if item.trait is not Trait.MACHINERY or context.is_hinted("include", item.name)
    ]
    notes = notes_of(commented, context.machine.problems)
    verdicts = select(context, candidates, notes)
    records = {}
    for candidate, verdict in zip(candidates, verdicts, strict=True):
        if verdict.listed or (verdict.rule in _ON_PURPOSE and candidate.span in notes):
            is_public = any("._" in f".{name}" for name in fitting(candidate.name, context.hints.include))
            record = record_of(context, candidate, notes)
            records[candidate] = record._replace(listed=verdict.listed, is_public=is_public)
    return records, sorted(verdicts, key=lambda verdict: not verdict.listed), group_prose(context, names, notes)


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
