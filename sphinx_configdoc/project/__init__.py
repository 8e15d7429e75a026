"""Read targets with all that reaches across modules: aliases, hidden values, readers and scopes."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import replace

from ..loaders.records import Request
from ..loaders.targets import find_target, is_glob, targets_fitting
from ..model.entry import Inputs, TargetError, TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..model.problems import Code, ConfigDocError, Problem, refuse
from ..model.settings import Settings
from ..secrets.names import unmatched
from ..source.sources import SourceCache, Sources
from .aliases import Aliases
from .history import with_history
from .loading import read_target
from .readers.usage import Scanned, Usage
from .scopes import Namespace, scoped, with_alias_scopes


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
            fitting = list(filter(self._may_have_options, targets_fitting(sources, pattern)))
        finally:
            self.searched |= sources.inputs
        if not fitting:
            raise refuse(Code.TARGET, f"no module with options fits {pattern!r}")
        return fitting

    def _may_have_options(self, target: str) -> bool:
        try:
            reading = self.read_alone(target)
        except ConfigDocError:
            return True  # reported where the target is used
        return bool(reading.entries or reading.problems)

    def hinted_targets(self) -> list[str]:
        """Return the targets of `configdoc_targets`. A key such as `*` only gives hints to those that are named."""
        keys = self.settings.targets
        return self.expand(key for key in keys if is_glob(key) or not {"*", "?"} & set(key))

    def read(self, target: str, module: str | None = None, namespace: str | None = None) -> TargetInfo:
        """Return the target with its aliases, readers and scopes. `module` renames a file."""
        key = target, module, namespace
        if key not in self._complete:
            reading, shared = self._linked(target, module, namespace)
            if not reading.listed():
                reading = self._with_warning_if_empty(reading)
            self._complete[key] = with_history(self._with_scopes(reading, shared), self.settings)
        return self._complete[key]

    def _with_scopes(self, reading: TargetInfo, namespace: Namespace) -> TargetInfo:
        readers = self.usage.readers(reading.names_read_as)
        entries = []
        for entry in reading.entries:
            read_by = sorted({component for name in entry.read_as for component in readers.get(name, ())})
            option = scoped(entry, namespace, tuple(read_by))
            entries.append(entry if option is entry.option else replace(entry, option=option))
        entries = with_alias_scopes(entries, namespace)
        return replace(reading, entries=tuple(entries), problems=(*reading.problems, *self.usage.problems))

    def _with_warning_if_empty(self, reading: TargetInfo) -> TargetInfo:
        if reading.entries:  # private ones, which the caller may want
            return reading
        problem = Problem(Code.EMPTY, f"{reading.target} has no options{reading.hint}", reading.path)
        return replace(reading, problems=(*reading.problems, problem))

    def forget_sources(self) -> None:
        """Free the syntax trees, which would otherwise stay in memory while pages are written."""
        self.source_cache = SourceCache(self.settings.search_paths)

    def names_to_scan(self, targets: Iterable[str]) -> set[str]:
        """Return what `read` will ask the scan for, so that one pass can answer for several targets."""
        names: set[str] = set()
        for target in targets:
            try:
                names |= self._linked(target, None, None)[0].names_read_as
            except ConfigDocError:
                continue  # reported where the target is used
        return names

    def unmatched_hide_values(self, targets: Iterable[str]) -> list[Problem]:
        """Return the names in `configdoc_hide_values` that hide nothing in any of the targets."""
        try:
            readings = list(map(self.read_alone, self.expand(targets))) if self.settings.hide_values else []
        except ConfigDocError:
            return []  # the name may well be in there
        matched = {pattern for reading in readings for pattern in reading.hidden_by}
        names = [entry.option.name for reading in readings for entry in reading.entries]
        return unmatched(self.settings.hide_values, matched, names)

    def names_used_in(self, reading: TargetInfo) -> set[str]:
        """Return the names that the target's own module reads, say to work out another option."""
        if file_kind(reading.path) != PYTHON:
            return set()
        sources = Sources(self.source_cache)
        tree = sources.open(find_target(sources, reading.path).location).tree
        loads = (node for node in ast.walk(tree) if isinstance(getattr(node, "ctx", None), ast.Load))
        return {getattr(node, "id", None) or getattr(node, "attr", "") for node in loads}

    def read_alone(self, target: str, module: str | None = None, is_namespace: bool = False) -> TargetInfo:
        """Return the target as its own source describes it."""
        key = target, module, is_namespace
        if key not in self._alone:
            sources = Sources(self.source_cache)
            settings = replace(self.settings, namespace=target if is_namespace else None)
            try:
                self._alone[key] = replace(
                    read_target(Request(sources, target, module, settings)), inputs=sources.inputs
                )
            except ConfigDocError as error:
                self._alone[key] = failure = TargetError(error.problem)
                failure.inputs = sources.inputs
        result = self._alone[key]
        if isinstance(result, TargetError):
            raise result
        return result

    def _linked(self, target: str, module: str | None, namespace: str | None) -> tuple[TargetInfo, Namespace]:
        namespace = namespace or self.settings.namespace
        reading = self.read_alone(target, module)
        shared = None
        if namespace:
            try:
                shared = self.read_alone(namespace, is_namespace=True)
                reading = replace(reading, inputs=reading.inputs | shared.inputs)
            except TargetError as error:
                problem = replace(
                    error.problem, message=f"the namespace module cannot be read: {error.problem.message}"
                )
                reading = replace(reading, problems=(*reading.problems, problem), inputs=reading.inputs | error.inputs)
        return Aliases(self._try_read).resolve(reading, shared), Namespace(shared)

    def _try_read(self, target: str) -> tuple[TargetInfo | None, Inputs]:
        sources = Sources(self.source_cache)
        if not sources.find(target):
            return None, sources.inputs
        try:
            reading = self.read_alone(target)
        except TargetError as error:
            return None, error.inputs
        return reading, reading.inputs
