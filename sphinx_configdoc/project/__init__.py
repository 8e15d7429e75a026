"""Read targets with all that reaches across modules: aliases, hidden values, readers and scopes."""

import ast
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_

from ..loaders.records import Request
from ..loaders.targets import find_target, is_glob, targets_fitting
from ..model.entry import Entry, Inputs, TargetError, TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..model.problems import Code, ConfigDocError, Problem, refuse
from ..model.settings import Settings
from ..secrets.names import unmatched
from ..source.sources import SourceCache, Sources
from .aliases import with_aliases
from .loading import read_target
from .readers import Scanned, Usage
from .scopes import with_scopes


class Project:
    """Lives for one build or one command, and reads each target once."""

    def __init__(self, settings: Settings, scanned: dict[str, Scanned] | None = None) -> None:
        self.settings = settings
        self.source_cache = SourceCache(settings.search_paths)
        self.usage = Usage(settings.components, self.source_cache.locator, {} if scanned is None else scanned)
        self._alone: dict[tuple[str, str | None, bool], TargetInfo | TargetError] = {}
        self._complete: dict[tuple[str, str | None, str | None], TargetInfo] = {}
        self._globs: dict[str, list[str]] = {}
        #: The files and folders that were searched for the targets of globs.
        self.searched = Inputs()

    def expand(self, targets: Iterable[str]) -> list[str]:
        """Return the targets, each once. One with `*` in its module's name stands for all that fit and have options."""
        found = []
        for target in targets:
            if is_glob(target) and target not in self._globs:
                self._globs[target] = self._fitting(target)
            found += self._globs.get(target, [target])
        return list(dict.fromkeys(found))

    def _fitting(self, pattern: str) -> list[str]:
        sources = Sources(self.source_cache)
        try:
            tried = {target: self._try(target) for target in targets_fitting(sources, pattern)}
        finally:
            self.searched |= sources.inputs
        # An error is reported where the target is used.
        fitting = [name for name, it in tried.items() if isinstance(it, TargetError) or it.entries or it.problems]
        if not fitting:
            raise refuse(Code.TARGET, f"no module with options fits {pattern!r}")
        return fitting

    def hinted_targets(self) -> list[str]:
        """Return the targets of `configdoc_targets`. A key such as `*` only gives hints to those that are named."""
        keys = self.settings.targets
        return self.expand(key for key in keys if is_glob(key) or not {"*", "?"} & set(key))

    def read(self, target: str, module: str | None = None, namespace: str | None = None) -> TargetInfo:
        """Return the target with its aliases, readers, scopes and history. `module` renames a file."""
        key = target, module, namespace
        if key not in self._complete:
            reading, shared = self._linked(target, module, namespace)
            entries = with_scopes(reading.entries, shared, self.usage.readers(reading.names_read_as))
            problems = list(reading.problems)
            if not entries:  # not even private ones, which the caller may want
                problems.append(Problem(Code.EMPTY, f"{reading.target} has no options{reading.hint}", reading.path))
            reading = replace(reading, entries=tuple(entries), problems=(*problems, *self.usage.problems))
            if self.settings.history:
                from .history import with_history  # most projects start faster without it

                reading = with_history(reading, self.settings)
            self._complete[key] = reading
        return self._complete[key]

    def forget_sources(self) -> None:
        """Free the syntax trees, also those in the caches of functions, before pages are written."""
        self.source_cache = SourceCache(self.settings.search_paths)
        ours = [module for name, module in list(sys.modules.items()) if name.startswith("sphinx_configdoc.")]
        for value in (value for module in ours for value in vars(module).values()):
            if hasattr(type(value), "cache_clear"):
                value.cache_clear()

    def names_to_scan(self, targets: Iterable[str]) -> set[str]:
        """Return what `read` will ask the scan for, so that one pass can answer for several targets."""
        readable = [target for target in targets if isinstance(self._try(target), TargetInfo)]
        return {name for target in readable for name in self._linked(target, None, None)[0].names_read_as}

    def unmatched_hide_values(
        self, targets: Iterable[str], hidden_by: Iterable[str] = (), other_names: Iterable[str] = ()
    ) -> list[Problem]:
        """Return the names in `configdoc_hide_values` that hide nothing in the targets, and are not in `hidden_by`."""
        try:
            readings = list(map(self.read_alone, self.expand(targets))) if self.settings.hide_values else []
        except ConfigDocError:
            return []  # the name may well be in there
        matched = {pattern for reading in readings for pattern in reading.hidden_by}
        names = [entry.option.name for reading in readings for entry in reading.entries]
        return unmatched(self.settings.hide_values, matched.union(hidden_by), [*names, *other_names])

    def names_used_in(self, reading: TargetInfo) -> set[str]:
        """Return the names that the target's own module reads, say to work out another option."""
        if file_kind(reading.path) != PYTHON:
            return set()
        sources = Sources(self.source_cache)
        tree = sources.open(find_target(sources, reading.path).location).tree
        loads = (node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), ast.Load))
        return {getattr(node, "id", None) or getattr(node, "attr", "") for node in loads}

    def read_alone(self, target: str, module: str | None = None) -> TargetInfo:
        """Return the target as its own source describes it."""
        result = self._try(target, module)
        if isinstance(result, TargetError):
            raise result
        return result

    def _try(self, target: str, module: str | None = None, is_namespace: bool = False) -> TargetInfo | TargetError:
        key = target, module, is_namespace
        if key not in self._alone:
            sources = Sources(self.source_cache)
            settings = replace(self.settings, namespace=target if is_namespace else None)
            try:
                reading = read_target(Request(sources, target, module, settings))
                self._alone[key] = replace(reading, inputs=sources.inputs)
            except ConfigDocError as error:
                self._alone[key] = failure = TargetError(error.problem)
                failure.inputs = sources.inputs
        return self._alone[key]

    def _linked(self, target: str, module: str | None, namespace: str | None) -> tuple[TargetInfo, Sequence[Entry]]:
        """Return the target with its aliases resolved, and the entries of the namespace module."""
        reading = self.read_alone(target, module)
        used = [reading.inputs]
        shared: Sequence[Entry] = ()
        if namespace := namespace or self.settings.namespace:
            found = self._try(namespace, is_namespace=True)
            used.append(found.inputs)
            if isinstance(found, TargetError):
                message = f"the namespace module cannot be read: {found.problem.message}"
                reading = replace(reading, problems=(*reading.problems, replace(found.problem, message=message)))
            else:
                shared = found.entries
        reading = with_aliases(reading, shared, partial(self._entries_near, reading.target, used))
        return replace(reading, inputs=reduce(or_, used)), shared

    def _entries_near(self, target: str, used: list[Inputs], name: str) -> Sequence[Entry]:
        """Return the entries of the longest part of `name` that is a module, unless that is the target itself."""
        while (name := name.rpartition(".")[0]) and name != target:
            sources = Sources(self.source_cache)
            found = self._try(name) if sources.find(name) else sources
            used.append(found.inputs)
            if isinstance(found, TargetInfo):
                return found.entries
        return ()
