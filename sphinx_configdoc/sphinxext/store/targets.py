"""Read a target on behalf of the current page, which from then on depends on it."""

from __future__ import annotations

from sphinx_configdoc.model.entry import TargetError, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem

from .reporting import FileLine, placed_at, placed_in_conf
from .store import Store


def read_target(
    store: Store, target: str, where: FileLine, module: str | None = None, namespace: str | None = None
) -> TargetInfo:
    """Read a target, and record its files, readers and problems with the page."""
    page = store.page
    try:
        reading = store.project.read(target, module, namespace)
    except TargetError as error:
        page.inputs |= error.inputs
        raise
    page.inputs |= reading.inputs
    page.targets.add(target)
    page.hidden_by |= reading.hidden_by
    _note_readers(store, reading)
    page.problems += [_placed(store, problem, where) for problem in reading.problems]
    return reading


def report_failure(store: Store, error: ConfigDocError, where: FileLine) -> None:
    """Warn at the faulty file if there is one, else at the directive."""
    problem = error.problem
    if not problem.path:
        problem = placed_at(problem, where)
    store.page.problems.append(problem)


def _note_readers(store: Store, reading: TargetInfo) -> None:
    usage = store.project.usage
    if not usage.is_active:
        return
    page = store.page
    names = reading.names_read_as
    if not names <= page.asked:
        page.asked |= names
        page.readers |= usage.readers(names)


def _placed(store: Store, problem: Problem, where: FileLine) -> Problem:
    if problem.code == Code.SETTING:
        return placed_in_conf(store, problem)
    if not problem.path or problem.code == Code.EMPTY:
        return placed_at(problem, where)
    return problem
