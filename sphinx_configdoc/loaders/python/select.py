"""Decide which candidates are options. This is the only place that does.

The first of the `RULES` that applies to a candidate decides. A rule asks whether, never how many.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sphinx_configdoc.interpreter import Class, Function, literal, variables_in
from sphinx_configdoc.model.entry import Verdict
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import last_part, names_loaded

from ..records import Remark
from .candidate import Candidate, Origin, Trait
from .context import Context
from .declarations import facts
from .declarations.declaration import Declaration


class _Target:
    """What the rules need to know of a target as a whole."""

    def __init__(self, context: Context, candidates: Sequence[Candidate], remarks: Mapping[SourceSpan, Remark]) -> None:
        self.context = context
        self.remarks = remarks
        self._candidates = [item for item in candidates if item.trait is None and not item.is_private]
        self._declarations = [item.declaration for item in candidates if item.is_declared and item.declaration]

    @cached_property
    def primary(self) -> dict[tuple[SourceSpan, ...], Origin]:
        """The first origin that each owner has. The owner of a candidate is its innermost container."""
        found: dict[tuple[SourceSpan, ...], Origin] = {}
        for item in self._candidates:
            owner = item.containers[:1]
            found[owner] = min(_displacing_origin(item), found.get(owner, Origin.LOCAL))
        return found

    @property
    def has_options(self) -> bool:
        return bool(self._candidates)

    @cached_property
    def has_known_declarations(self) -> bool:
        """Whether a known library declares options, which then are primary for nested classes too."""
        return any(
            item.origin is Origin.DECLARATION and not _is_inferred(item.declaration) for item in self._candidates
        )

    @cached_property
    def has_registry(self) -> bool:
        """Whether a library, or a factory that the user has named, keeps the options by their names."""
        registered = {item.arguments for item in self.context.registry.declared if not item.inferred}
        declared = [item.declaration for item in self._candidates if item.origin is Origin.DECLARATION]
        return any(item and item.arguments in registered for item in declared)

    @cached_property
    def declaring_names(self) -> set[str]:
        """The names of the texts that declarations take as their help, and of the classes that make them."""
        helps = [item.facts[facts.DESCRIPTION].node for item in self._declarations if facts.DESCRIPTION in item.facts]
        classes = {callee for item in self._declarations if isinstance(callee := item.call.callee, Class)}
        names = {ancestor.node.name for cls in classes for ancestor in cls.readable_lineage}
        return names | names_loaded(node for node in helps if isinstance(node, ast.Name | ast.Call))

    @cached_property
    def feeding_names(self) -> set[str]:
        """The names that the declaring calls mention, and the factories that they call."""
        calls = [
            item.declaration.call for item in self._candidates if item.origin is Origin.DECLARATION and item.declaration
        ]
        factories = {call.callee.node for call in calls if isinstance(call.callee, Class | Function)}
        return names_loaded([*(call.node for call in calls), *factories])

    @cached_property
    def read_names(self) -> set[str]:
        """The names that the files of the candidates read."""
        return names_loaded({item.span.source.tree for item in self._candidates})


def _is_inferred(declaration: Declaration | None) -> bool:
    return declaration is not None and declaration.inferred


def _displacing_origin(item: Candidate) -> Origin:
    """Return the origin by which a candidate puts others aside, which may be weaker than its own."""
    if item.origin is Origin.DECLARATION and (item.kind == "named" or not _is_inferred(item.declaration)):
        return item.origin
    if item.origin is Origin.ATTRIBUTE and last_part(item.name).isupper():
        return Origin.PROPERTY  # it may be a constant of a class whose constructor takes the options
    return max(item.origin, Origin.ATTRIBUTE)


@dataclass(frozen=True)
class _Case:
    """One candidate, with the questions that the rules ask about it."""

    item: Candidate
    target: _Target

    def is_hinted(self, hint: str) -> bool:
        return self.target.context.is_hinted(hint, self.item.name)

    def is_ignored(self) -> bool:
        return any(remark.marker.ignore for remark in self._remarks(self.item.spans))

    def is_declared(self) -> bool:
        declaration = self.item.declaration
        if self.item.origin <= Origin.FIELD or self.item.is_declared:
            return True
        return declaration is not None and (declaration.factory.among_plain or facts.DESCRIPTION in declaration.facts)

    def is_working(self) -> bool:
        if self.item.conditional and self.item.name.islower():
            is_documented = any(remark.text.is_doc for remark in self._remarks(self.item.spans))
            return not is_documented and (self.item.trait is Trait.AUXILIARY or self._feeds_declaration())
        return self.item.name.partition(".")[0] in self.target.declaring_names

    def reads_variable(self) -> bool:
        machine = self.item.frame.machine
        return bool(variables_in(machine.attempt(machine.freeze, self.item.value)))

    def is_described(self) -> bool:
        if self.item.is_state and not self.is_primary():
            return False  # a comment on an object's state does not make it an option
        remarks = self._remarks((self.item.span, *self.item.other_spans))
        return bool(self.item.documented) or any(remark.text.text for remark in remarks)

    def is_helper(self) -> bool:
        if self.item.trait is Trait.AUXILIARY or self._feeds_declaration():
            return True
        return bool(self.target.feeding_names) and not last_part(self.item.name).isupper() and not self._is_data()

    def is_exported(self) -> bool:
        if self.item.origin is not Origin.ATTRIBUTE or not self.item.name.isupper():
            return False
        return self._is_data() and self.item.name not in self.target.read_names

    def is_primary(self) -> bool:
        if self.target.has_known_declarations:
            return False
        return self.item.origin <= self.target.primary.get(self.item.containers[:1], Origin.LOCAL)

    def _feeds_declaration(self) -> bool:
        return self.item.name in self.target.feeding_names

    def _is_data(self) -> bool:
        return literal(self.item.frame.machine.settle(self.item.value)) is not None

    def _remarks(self, spans: Iterable[SourceSpan]) -> list[Remark]:
        return [self.target.remarks[span] for span in spans if span in self.target.remarks]


@dataclass(frozen=True)
class Rule:
    """A reason to list a candidate or to skip it."""

    name: str
    lists: bool
    #: As `dump --explain` and the manual say it.
    reason: str
    applies: Callable[[_Case], bool]


RULES = (
    Rule("exclude", False, "the hint exclude names it", lambda case: case.is_hinted("exclude")),
    Rule("include", True, "the hint include names it", lambda case: case.is_hinted("include")),
    Rule("ignore", False, "a marker says to ignore it", _Case.is_ignored),
    Rule(
        "not-settable",
        False,
        "its library does not offer it to users",
        lambda case: case.item.trait is Trait.NOT_SETTABLE,
    ),
    Rule(
        "machinery",
        False,
        "it is an import, function, logger, type, class with behaviour or its table",
        lambda case: case.item.trait is Trait.MACHINERY,
    ),
    Rule(
        "record",
        False,
        "its class needs arguments, and stands beside other options",
        lambda case: case.item.trait is Trait.RECORD and case.target.has_options,
    ),
    Rule("declared", True, "a library or a factory declares it", _Case.is_declared),
    Rule(
        "working",
        False,
        "it is a branch's working name, or the help text or class of a declaration",
        _Case.is_working,
    ),
    Rule(
        "variable",
        True,
        "it is read from an environment variable",
        lambda case: case.item.trait is None and case.reads_variable(),
    ),
    Rule(
        "unregistered",
        False,
        "a registry holds the options, and it is not in there",
        lambda case: case.target.has_registry,
    ),
    Rule("described", True, "a comment or a docstring describes it", _Case.is_described),
    Rule("helper", False, "it is not described, and only serves other names", _Case.is_helper),
    Rule("stored", True, "the object keeps it as it is given", lambda case: case.item.stored),
    Rule("primary", True, "it is written in the way that its owner's options are", _Case.is_primary),
    Rule("exported", True, "it is upper-case data that its own module does not use", _Case.is_exported),
    Rule(
        "secondary", False, "it is not described, and its owner's options are written in another way", lambda case: True
    ),
)


def select(context: Context, candidates: Sequence[Candidate], remarks: Mapping[SourceSpan, Remark]) -> list[Verdict]:
    """Return the verdict on each candidate."""
    target = _Target(context, candidates, remarks)
    verdicts = []
    for item in candidates:
        case = _Case(item, target)
        rule = next(rule for rule in RULES if rule.applies(case))
        file = item.span.source.location.relative
        verdicts.append(Verdict(item.name, rule.lists, rule.name, rule.reason, file, item.span.first))
    return verdicts
