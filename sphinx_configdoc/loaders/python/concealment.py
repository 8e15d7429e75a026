"""Work out from a first, plain run which expressions a second run must not see."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from ...model import Entry
from ...problems import Problem
from ...records import Record
from ...source.files import SourceFile
from ...source.hide_marks import find_marks
from ...source.labels import HIDE_VALUE
from ...source.slots import Slot, path_of, slots_in
from ...source.syntax import dotted, last_part, string_of
from ...source.telling import telling_texts
from . import facts
from .context import Context
from .drafts import Draft


class Concealment:
    """The hidden expressions in all the files that a run opened, and the options that they make hidden."""

    def __init__(self, context: Context, files: Sequence[SourceFile], found: Sequence[tuple[Draft, Record]]) -> None:
        self._context = context
        self._files = files
        self._patterns = context.settings.hide_values
        self.nodes: set[ast.expr] = set()
        #: The full names of the options whose whole value is hidden.
        self.hidden: set[str] = set()
        #: The full names of those that spell out a hidden value within their own.
        self.holding: set[str] = set()
        #: The entries of `configdoc_hide_values` that matched something.
        self.matched: set[str] = set()
        self.problems: list[Problem] = []
        self._marked_statements: set[ast.AST] = set()
        self._marked_paths: set[str] = set()
        if self._patterns or any(record.is_marked for _, record in found) or any(map(self._may_mark, files)):
            self._mark_files()
            self._mark_options(found)
            self._spare_declarations(draft for draft, _ in found)
            self._mark_origins()
            self._find_holders(found)

    @cached_property
    def _slots(self) -> dict[SourceFile, list[Slot]]:
        return {source: list(slots_in(source.tree.body)) for source in self._files}

    @cached_property
    def _all_slots(self) -> list[Slot]:
        return [slot for slots in self._slots.values() for slot in slots]

    def _may_mark(self, source: SourceFile) -> bool:
        words = (word for library in self._context.libraries for word in library.secret_types)
        return bool(HIDE_VALUE.search(source.text)) or any(f"{word}(" in source.text for word in words)

    def _mark_files(self) -> None:
        for source, slots in self._slots.items():
            marks = find_marks(source, slots)
            self.problems += marks.problems
            self._marked_statements.update(node for statement in marks.statements for node in ast.walk(statement))
            self._marked_paths.update(slot.path for slot in marks.slots)
            self.nodes.update(slot.value for slot in marks.slots)
            self._marked_paths.update(slot.path for slot in slots if self._is_secret(slot))
            self.nodes.update(slot.value for slot in slots if self._is_named(source, slot))
            self.nodes.update(self._wrapped_secrets(source))
        # A later assignment, a settings layer or a keyword of the constructor gives the same name another value.
        self.nodes.update(slot.value for slot in self._all_slots if slot.path in self._marked_paths)

    def _is_named(self, source: SourceFile, slot: Slot) -> bool:
        if not self._patterns:
            return False
        names = [slot.path, f"{source.location.name}.{slot.path}"]
        if not isinstance(slot.start, ast.keyword) or slot.name not in facts.BY_PARAMETER:
            names.append(slot.name)
        matching = [pattern for pattern in self._patterns if any(_fits(name, pattern) for name in names)]
        self.matched.update(matching)
        return bool(matching) and not _describes(slot)

    def _is_secret(self, slot: Slot) -> bool:
        if not isinstance(slot.start, ast.AnnAssign):
            return False
        return any(self._context.is_secret_type(dotted(part)) for part in ast.walk(slot.start.annotation))

    def _wrapped_secrets(self, source: SourceFile) -> Iterator[ast.expr]:
        """The argument of each `SecretStr(...)` and the like."""
        if not self._may_mark(source):
            return
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Call) and self._context.is_secret_type(dotted(node.func)):
                yield from node.args

    def _mark_options(self, found: Sequence[tuple[Draft, Record]]) -> None:
        inside_marks = {part for node in self.nodes for part in ast.walk(node)} | self._marked_statements
        for draft, record in found:
            entry = record.entry
            is_inside = not inside_marks.isdisjoint(_written_values(draft))
            if self._is_asked_for(entry) or record.is_marked or is_inside:
                self.hidden.add(entry.full_name)
                self.nodes.update(_written_values(draft))
                self.nodes.update(self._given_by_parents(draft))

    def _is_asked_for(self, entry: Entry) -> bool:
        """Whether `configdoc_hide_values` names the option, or the class or field that holds it."""
        names = {entry.option.name, entry.shown_name, entry.full_name}
        for separator in re.finditer(r"\.|\[", entry.option.name):
            holder = entry.option.name[: separator.start()]
            names |= {holder, entry.full_name.removesuffix(entry.option.name) + holder}
        matching = [pattern for pattern in self._patterns if any(_fits(name, pattern) for name in names)]
        self.matched.update(matching)
        return bool(matching)

    def _given_by_parents(self, draft: Draft) -> Iterator[ast.expr]:
        """For the field `db.password`, its keyword or key in the default of `db`."""
        name = last_part(draft.name)
        defaults = {part for spot in draft.containers if spot.value for part in ast.walk(spot.value)}
        for slot in self._all_slots if defaults else ():
            if slot.name == name and slot.value in defaults:
                yield slot.value

    def _spare_declarations(self, drafts: Iterable[Draft]) -> None:
        """Of a declaring call only the default is hidden. Its name, help and variables stay public."""
        calls: set[ast.expr | None] = set()
        for draft in drafts:
            if draft.declaration and not draft.declaration.returns_value:
                calls.update((draft.declaration.call.node, draft.spot.value))
                calls.difference_update(_default_arguments(draft))
        self.nodes = {node for node in self.nodes if calls.isdisjoint(ast.walk(node))}

    def _mark_origins(self) -> None:
        """A hidden value that is only taken from another name is that name's too."""
        pending = list(self.nodes)
        while pending:
            node = pending.pop()
            origins = {node.body} if isinstance(node, ast.Lambda) else self._assigned_to(path_of(node))
            pending += origins - self.nodes
            self.nodes |= origins

    def _assigned_to(self, path: str) -> set[ast.expr]:
        """The values of a name. It may start with the name of their module, so its end is enough."""
        if not path:
            return set()
        return {slot.value for slot in self._all_slots if f".{path}".endswith(f".{slot.path}")}

    def _find_holders(self, found: Sequence[tuple[Draft, Record]]) -> None:
        secrets = self.secrets(found)
        for slot in self._all_slots:
            text = string_of(slot.value)
            if text and not isinstance(slot.start, ast.keyword) and any(secret in text for secret in secrets):
                self.nodes.add(slot.value)
        for draft, record in found:
            written = _default_arguments(draft) if draft.declaration else []
            parts = (part for node in written or _written_values(draft) for part in ast.walk(node))
            if not self.nodes.isdisjoint(parts):
                self.holding.add(record.entry.full_name)
        self.holding -= self.hidden

    def secrets(self, found: Sequence[tuple[Draft, Record]]) -> set[str]:
        """The texts in the hidden expressions, and in the values that the hidden options had in the plain run."""
        entries = [record.entry for _, record in found if record.entry.full_name in self.hidden]
        texts = telling_texts([*self.nodes, *(text for entry in entries for text in entry.value_texts)])
        helps = [entry.prose.text.split() for entry in entries]
        return {text for text in texts if text.split() not in helps}


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _describes(slot: Slot) -> bool:
    """Whether it is an argument such as `help=`, which a wide glob matches though it holds no value."""
    fact = facts.BY_PARAMETER.get(slot.name)
    return isinstance(slot.start, ast.keyword) and fact not in (None, facts.DEFAULT, facts.NAME)


def _written_values(draft: Draft) -> list[ast.expr]:
    """Every expression that is assigned to the option."""
    spots = (draft.spot, *draft.other_spots)
    return [*(spot.value for spot in spots if spot.value), *_default_arguments(draft)]


def _default_arguments(draft: Draft) -> list[ast.expr]:
    given = draft.declaration.facts if draft.declaration else {}
    arguments = (given.get(facts.DEFAULT), given.get(facts.DEFAULT_FACTORY))
    return [argument.node for argument in arguments if argument and argument.node]
