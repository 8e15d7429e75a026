"""One option of a command line, from the call that declares it to its candidate."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Class,
    External,
    Machine,
    Unknown,
    Value,
    call_value,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, span_of
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, sort_arguments
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import last_part

from ..shared.entries import with_facts, with_type
from ..shared.variable_readers import builtin_name

#: The value of an option that has no default to speak of, which is not the same as one that is computed.
NO_DEFAULT = Unknown()
_KEPT_FACTS = (facts.DEFAULT, facts.DESCRIPTION, facts.CHOICES, facts.DEPRECATED, facts.ENV, facts.HIDDEN)


@dataclass(eq=False)
class Switch:
    """An option, with the arguments that it had when it was declared."""

    #: The call where its flags are written, which may be that of a helper.
    site: Call
    flags: tuple[str, ...]
    #: The name under which the program gets its value.
    destination: str
    keywords: dict[str, Argument]
    #: False if some of its arguments are unknown.
    is_complete: bool = True
    group: str | None = None

    @property
    def name(self) -> str:
        """Its first long flag, else its first flag. A setting that has none goes by its destination."""
        long_flags = [flag for flag in self.flags if flag.startswith("--")]
        return next(iter((*long_flags, *self.flags)), self.destination)

    @property
    def before_value(self) -> str:
        """The argument up to its value."""
        return self.name if len(self.name) == 2 else f"{self.name}="

    def given(self, keyword: str, fallback: Value = None) -> Value:
        """A keyword's value in every environment."""
        if keyword in self.keywords:
            return self.keywords[keyword].value
        return fallback if self.is_complete else Unknown()

    def usual(self, keyword: str, fallback: Value = None) -> Value:
        """A keyword's value with no variable set."""
        given = self.given(keyword, fallback)
        return given if isinstance(given, Unknown) else self.site.frame.machine.settle(given)

    def called(self, function: Value, *arguments: Value) -> Value:
        """The result of a function that the library would call, without its effects."""
        machine = self.site.frame.machine
        with machine.trial():
            result = machine.attempt(call_value, self.site.frame, function, *arguments)
            return machine.attempt(machine.freeze, result)


@dataclass(frozen=True)
class _WorkedOut(Factory):
    result: Value = UNBOUND
    steps: tuple[Callable[[Entry], Entry], ...] = ()

    def value(self, declaration: Declaration, default: Value) -> Value:
        return self.result

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        for step in self.steps:
            entry = step(entry)
        return entry


@dataclass
class Meaning:
    """What a library makes of a switch."""

    #: In every environment; `UNBOUND` if the option is required.
    value: Value
    type: str | None = None
    amendments: list[Callable[[Entry], Entry]] = field(default_factory=list)


def candidate_of(switch: Switch, meaning: Meaning) -> Candidate:
    """The candidate of a switch."""
    site = switch.site
    assert site.node
    # `hidden` keeps the flag out of `--help`, and says nothing of its value.
    keywords = {name: given for name, given in switch.keywords.items() if name != "hidden"}
    stated = sort_arguments(replace(site, args=[], kwargs=keywords), {}).facts
    arguments = Arguments({fact: stated[fact] for fact in _KEPT_FACTS if fact in stated})
    if meaning.value is NO_DEFAULT or meaning.value is UNBOUND:
        arguments.facts.pop(facts.DEFAULT, None)
    if isinstance(switch.usual("help"), Unknown) and isinstance(switch.given("help"), Apply):
        text = _with_gaps(site.frame.machine, switch.given("help"))
        if text.strip("… "):
            arguments.facts[facts.DESCRIPTION] = Argument(text)

    def with_flags_and_type(entry: Entry) -> Entry:
        return with_type(with_facts(entry, flags=switch.flags), meaning.type)

    factory = _WorkedOut(fallback=NO_DEFAULT, result=meaning.value, steps=(with_flags_and_type, *meaning.amendments))
    declaration = Declaration(site, factory, arguments)
    if meaning.value is UNBOUND:
        declaration.variables = variables_in(switch.given("default"))
    span = span_of(site.frame, switch.name, site.node, site.node, _floor(site))
    return Candidate(switch.name, span, site.frame, origin=Origin.DECLARATION, declaration=declaration, kind="named")


def _with_gaps(machine: Machine, value: Value) -> str:
    """A text that is joined from parts, with an ellipsis for each part that is not known."""
    usual = machine.settle(value)
    if isinstance(usual, str):
        return usual
    is_joined = isinstance(value, Apply) and (value.function is operator.add or summarise(value).type == "str")
    if not is_joined or len(value.args) < 2:
        return "…"
    return "".join(_with_gaps(machine, part) for part in value.args)


def _floor(site: Call) -> int:
    """Headings above the function, or above a decorator, are about something else."""
    if site.frame.function:
        return site.frame.function.node.lineno
    assert site.node
    is_decorator = site.frame.source.lines[site.node.lineno - 1].lstrip().startswith("@")
    return site.node.lineno if is_decorator else 0


class Sites:
    """Remembers where each flag is written, since a helper may pass it on."""

    def __init__(self) -> None:
        self._calls: dict[str, Call] = {}

    def note(self, call: Call) -> None:
        """Remember the call if its first argument is a text that is written there."""
        if call.node and call.args and isinstance(call.args[0].node, ast.Constant):
            if isinstance(text := call.args[0].value, str):
                self._calls[text] = call

    def switch(self, call: Call, texts: Sequence[str], flags: Sequence[str], destination: str) -> Switch:
        """The switch that a call declares. `texts` are its positional arguments."""
        site = self._calls.get(texts[0], call)
        keywords = {name: _as_written(site, call, name, given) for name, given in call.kwargs.items()}
        return Switch(site, tuple(flags), destination, keywords, call.complete)


def _as_written(site: Call, call: Call, name: str, given: Argument) -> Argument:
    machine = call.frame.machine
    if site is not call and not isinstance(given.node, ast.Constant):
        possible = [site.kwargs[name]] if name in site.kwargs else [*site.kwargs.values(), *site.args]
        passed = [outer for outer in possible if outer.value is given.value]
        # Two arguments with the same value cannot be told apart.
        given = passed[0] if len(passed) == 1 else Argument(given.value)
    return replace(given, value=machine.freeze(given.value))


def type_name(converter: Value) -> str | None:
    """The type that a converter gives, if it is a class."""
    if isinstance(converter, Class):
        return converter.node.name
    if isinstance(converter, External) and last_part(converter.name).istitle():
        return last_part(converter.name)
    return builtin_name(converter)


def with_description(rewrite: Callable[[str], str], entry: Entry) -> Entry:
    """The entry with its help text rewritten."""
    text = rewrite(entry.option.description)
    return replace(with_facts(entry, description=text), prose=replace(entry.prose, text=text))


def with_arguments(flag_texts: dict[str, str], entry: Entry) -> Entry:
    """The entry of a flag that takes no value."""
    return replace(entry, flag_texts=flag_texts)
