"""Decide which candidates are options. This is the only place that does.

The first of the `RULES` that applies to a candidate decides. A rule asks whether, never how many.
"""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sphinx_configdoc.interpreter import Class, Function, literal, variables_in
from sphinx_configdoc.model.entry import Verdict
from sphinx_configdoc.source.comments.attach import Note, SourceSpan
from sphinx_configdoc.source.syntax import last_part, names_loaded

from .candidate import Candidate, Origin, Trait
from .context import Context
from .declarations import facts


class _Target:
    """The questions that the rules ask about a candidate, among the others of its target."""

    def __init__(self, context: Context, candidates: Sequence[Candidate], notes: Mapping[SourceSpan, Note]) -> None:
        self.context = context
        self._notes = notes
        self._plain = [item for item in candidates if item.trait is None and not item.is_private]
        #: The declarations that put other names aside. `_declarations` also has those of fields and private names.
        self._leading = [
            item.declaration for item in self._plain if item.origin is Origin.DECLARATION and item.declaration
        ]
        self._declarations = [item.declaration for item in candidates if item.is_declared and item.declaration]
        #: The first origin that each owner has. The owner of a candidate is its innermost holder.
        self._primary: dict[tuple[Candidate, ...], Origin] = {}
        for item in sorted(self._plain, key=_displacing_origin):
            self._primary.setdefault(item.holders[:1], _displacing_origin(item))
        #: A known library declares options, which then are primary for nested classes too.
        self._has_library = any(item.origin is Origin.DECLARATION and not _is_inferred(item) for item in self._plain)
        registered = {item.arguments for item in context.registry.declared if not item.inferred}
        #: A library, or a factory that the user has named, keeps the options by their names.
        self.has_registry = any(item.arguments in registered for item in self._leading)

    @cached_property
    def _declaring_names(self) -> set[str]:
        """The names of the texts that declarations take as their help, and of the classes that make them."""
        helps = [item.facts[facts.DESCRIPTION].node for item in self._declarations if facts.DESCRIPTION in item.facts]
        classes = {callee for item in self._declarations if isinstance(callee := item.call.callee, Class)}
        names = {ancestor.node.name for cls in classes for ancestor in cls.readable_lineage}
        return names | names_loaded(node for node in helps if isinstance(node, ast.Name | ast.Call))

    @cached_property
    def _feeding_names(self) -> set[str]:
        """The names that the declaring calls mention, and the factories that they call."""
        calls = [declaration.call for declaration in self._leading]
        factories = {call.callee.node for call in calls if isinstance(call.callee, Class | Function)}
        return names_loaded([*(call.node for call in calls), *factories])

    @cached_property
    def _read_names(self) -> set[str]:
        return names_loaded({item.span.source.tree for item in self._plain})

    def is_ignored(self, item: Candidate) -> bool:
        return any(note.labels.marker.ignore for note in self._notes_at(item.spans))

    def is_machinery(self, item: Candidate) -> bool:
        return item.trait is Trait.MACHINERY

    def is_record(self, item: Candidate) -> bool:
        return item.trait is Trait.RECORD and bool(self._plain)

    def is_declared(self, item: Candidate) -> bool:
        declaration = item.declaration
        if item.origin <= Origin.FIELD or item.is_declared:
            return True
        return declaration is not None and (declaration.factory.among_plain or facts.DESCRIPTION in declaration.facts)

    def is_working(self, item: Candidate) -> bool:
        if item.conditional and item.name.islower():
            is_documented = any(note.text.is_doc for note in self._notes_at(item.spans))
            return not is_documented and (item.trait is Trait.AUXILIARY or item.name in self._feeding_names)
        return item.name.partition(".")[0] in self._declaring_names

    def reads_variable(self, item: Candidate) -> bool:
        machine = self.context.machine
        return item.trait is None and bool(variables_in(machine.attempt(machine.freeze, item.value)))

    def is_described(self, item: Candidate) -> bool:
        if item.is_state and not self.is_primary(item):
            return False  # a comment on an object's state does not make it an option
        return bool(item.documented) or any(note.text.text for note in self._notes_at((item.span, *item.other_spans)))

    def is_helper(self, item: Candidate) -> bool:
        if item.trait is Trait.AUXILIARY or item.name in self._feeding_names:
            return True
        return bool(self._feeding_names) and not last_part(item.name).isupper() and not self._is_data(item)

    def is_primary(self, item: Candidate) -> bool:
        return not self._has_library and item.origin <= self._primary.get(item.holders[:1], Origin.LOCAL)

    def is_exported(self, item: Candidate) -> bool:
        is_constant = item.origin is Origin.ATTRIBUTE and item.name.isupper()
        return is_constant and self._is_data(item) and item.name not in self._read_names

    def _is_data(self, item: Candidate) -> bool:
        return literal(self.context.machine.settle(item.value)) is not None

    def _notes_at(self, spans: Iterable[SourceSpan]) -> list[Note]:
        return [self._notes[span] for span in spans if span in self._notes]


def _is_inferred(item: Candidate) -> bool:
    return item.declaration is not None and item.declaration.inferred


def _displacing_origin(item: Candidate) -> Origin:
    """Return the origin by which a candidate puts others aside, which may be weaker than its own."""
    if item.origin is Origin.DECLARATION and (item.kind == "named" or not _is_inferred(item)):
        return item.origin
    if item.origin is Origin.ATTRIBUTE and last_part(item.name).isupper():
        return Origin.PROPERTY  # it may be a constant of a class whose constructor takes the options
    return max(item.origin, Origin.ATTRIBUTE)


class Rule(NamedTuple):
    """A reason to list a candidate or to skip it."""

    name: str
    lists: bool
    #: As `dump --explain` and the manual say it.
    reason: str
    applies: Callable[[_Target, Candidate], bool]


RULES = (
    Rule("exclude", False, "the hint exclude names it", lambda t, it: t.context.is_hinted("exclude", it.name)),
    Rule("include", True, "the hint include names it", lambda t, it: t.context.is_hinted("include", it.name)),
    Rule("ignore", False, "a marker says to ignore it", _Target.is_ignored),
    Rule("not-settable", False, "its library does not offer it to users", lambda _, it: it.trait is Trait.NOT_SETTABLE),
    Rule("machinery", False, "it is an import, function, logger, type or other part of the code", _Target.is_machinery),
    Rule("record", False, "its class needs arguments, and stands beside other options", _Target.is_record),
    Rule("declared", True, "a library or a factory declares it", _Target.is_declared),
    Rule("working", False, "it is a branch's working name, or a declaration's help text or class", _Target.is_working),
    Rule("variable", True, "it is read from an environment variable", _Target.reads_variable),
    Rule("unregistered", False, "a registry holds the options, and it is not in there", lambda t, _: t.has_registry),
    Rule("described", True, "a comment or a docstring describes it", _Target.is_described),
    Rule("helper", False, "it is not described, and only serves other names", _Target.is_helper),
    Rule("stored", True, "the object keeps it as it is given", lambda _, it: it.stored),
    Rule("primary", True, "it is written in the way that its owner's options are", _Target.is_primary),
    Rule("exported", True, "it is upper-case data that its own module does not use", _Target.is_exported),
    Rule("secondary", False, "it is not described, and its owner's options are written another way", lambda *_: True),
)


def select(context: Context, candidates: Sequence[Candidate], notes: Mapping[SourceSpan, Note]) -> list[Verdict]:
    """Return the verdict on each candidate."""
    target = _Target(context, candidates, notes)
    verdicts = []
    for item in candidates:
        rule = next(rule for rule in RULES if rule.applies(target, item))
        file = item.span.source.location.relative
        verdicts.append(Verdict(item.name, rule.lists, rule.name, rule.reason, file, item.span.first))
    return verdicts
