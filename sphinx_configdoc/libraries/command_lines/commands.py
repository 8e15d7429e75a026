"""Commands with their switches and subcommands, from the calls that declare them to a target's candidates."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Frame,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    evaluate,
    leaves,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, Trait, span_of
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, sort_arguments
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.loaders.python.describe.records import with_facts
from sphinx_configdoc.loaders.python.library import Library
from sphinx_configdoc.model.entry import Entry, Text
from sphinx_configdoc.source.syntax import dotted, flatten, last_part, names_bound

from ..shared.conversions import (
    builtin_name,
)
from ..shared.entries import with_type

#: The value of an option that has no default to speak of, which is not the same as one that is computed.
NO_DEFAULT = Unknown()
#: Adds what needs the finished entry, such as the argument that gives its default.
Step = Callable[[Entry], Entry]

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
        """Return its first long flag, else its first flag. A setting that has none goes by its destination."""
        long_flags = [flag for flag in self.flags if flag.startswith("--")]
        return next(iter((*long_flags, *self.flags)), self.destination)

    @property
    def before_value(self) -> str:
        """Return the argument up to its value."""
        return self.name if len(self.name) == 2 else f"{self.name}="

    def given(self, keyword: str, fallback: Value = None) -> Value:
        """Return a keyword's value in every environment."""
        if keyword in self.keywords:
            return self.keywords[keyword].value
        return fallback if self.is_complete else Unknown()

    def usual(self, keyword: str, fallback: Value = None) -> Value:
        """Return a keyword's value with no variable set."""
        given = self.given(keyword, fallback)
        return given if isinstance(given, Unknown) else self.site.frame.machine.settle(given)

    def called(self, function: Value, *arguments: Value) -> Value:
        """Return the result of a function that the library would call, without its effects."""
        machine = self.site.frame.machine
        with machine.trial():
            result = machine.attempt(call_value, self.site.frame, function, *arguments)
            return machine.attempt(machine.freeze, result)

    def candidate(self, value: Value, type_name: str | None, *steps: Step) -> Candidate:
        """Return its candidate. `value` holds in every environment, and is `UNBOUND` if the option is required."""
        site = self.site
        assert site.node
        factory = _SwitchFactory(fallback=NO_DEFAULT, flags=self.flags, type_name=type_name, steps=steps)
        variables = variables_in(self.given("default")) if value is UNBOUND else []
        declaration = Declaration(site, factory, self._arguments(value), variables=variables)
        span = span_of(site.frame, self.name, site.node, site.node, _floor(site))
        candidate = Candidate(self.name, span, site.frame, value, origin=Origin.DECLARATION, declaration=declaration)
        return replace(candidate, kind="named", group=self.group, is_evaluated=True)

    def _arguments(self, value: Value) -> Arguments:
        # `hidden` keeps the flag out of `--help`, and says nothing of its value.
        keywords = {name: given for name, given in self.keywords.items() if name != "hidden"}
        stated = sort_arguments(replace(self.site, args=[], kwargs=keywords), {}).facts
        arguments = Arguments({fact: stated[fact] for fact in _KEPT_FACTS if fact in stated})
        if value is NO_DEFAULT or value is UNBOUND:
            arguments.facts.pop(facts.DEFAULT, None)
        return arguments


@dataclass(frozen=True)
class _SwitchFactory(Factory):
    flags: tuple[str, ...] = ()
    type_name: str | None = None
    steps: tuple[Step, ...] = ()

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        entry = with_type(with_facts(entry, flags=self.flags), self.type_name)
        for step in self.steps:
            entry = step(entry)
        return entry


def _floor(site: Call) -> int:
    """Return the line of the function or the decorator, as headings above it are about something else."""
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
        """Return the switch that a call declares. `texts` are its positional arguments."""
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
    """Return the type that a converter gives, if it is a class."""
    if isinstance(converter, Class):
        return converter.node.name
    if isinstance(converter, External) and last_part(converter.name).istitle():
        return last_part(converter.name)
    return builtin_name(converter)


def with_description(rewrite: Callable[[str], str], entry: Entry) -> Entry:
    """Return the entry with its help text rewritten."""
    text = rewrite(entry.option.description)
    return with_facts(entry, description=text, prose=replace(entry.prose, text=text))


@dataclass(eq=False)
class Command:
    """A parser or a command."""

    name: str = ""
    #: The keywords that it was made with.
    settings: dict[str, Value] = field(default_factory=dict)
    switches: list[Switch] = field(default_factory=list)
    subcommands: list[Command] = field(default_factory=list)
    parent: Command | None = None
    #: It only lends its switches to other commands.
    is_lent: bool = False

    @property
    def is_hidden(self) -> bool:
        """Return whether `--help` leaves it out."""
        return self.settings.get("hidden") is True

    def adopt(self, subcommand: Command) -> None:
        """Add a subcommand, unless that would make a circle."""
        if subcommand not in self.lineage() and subcommand not in self.subcommands:
            subcommand.parent = subcommand.parent or self
            self.subcommands.append(subcommand)

    def lineage(self) -> list[Command]:
        """Return the commands above it, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def walk(self, above: tuple[Command, ...] = ()) -> Iterator[tuple[Command, ...]]:
        """Yield the way to it, and to each command under it."""
        yield (*above, self)
        for subcommand in self.subcommands:
            if subcommand not in above:
                yield from subcommand.walk((*above, self))


class CommandLine(Library):
    """A library that lists the switches of its commands, and nothing of the code that builds them."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sites = Sites()
        self.commands: list[Command] = []
        #: The command that each of the interpreter's objects stands for, or is a part of.
        self.command_by_object: dict[Value, Command] = {}
        #: The command that is the target itself.
        self.chosen: Command | None = None
        self.has_target = False
        #: The code that has run is there only to build commands, so that its own names are no options.
        self.only_declares = False

    def candidate_of(self, switch: Switch, command: Command) -> Candidate:
        """Return the switch's candidate, with the value and the type that the library gives it."""
        raise NotImplementedError

    def is_hidden(self, switch: Switch) -> bool:
        """Return whether `--help` leaves the switch out."""
        raise NotImplementedError

    def passing(self, call: Call) -> None:
        self.sites.note(call)

    def command_of(self, value: Value) -> Command | None:
        """Return the command that a value stands for."""
        cases = leaves(self.context.machine.resolved(value))
        known = (self.command_by_object.get(case) for case in cases if isinstance(case, Unknown | Instance))
        return next(filter(None, known), None)

    def add(self, command: Command, switch: Switch) -> None:
        """Give a command a switch."""
        self.context.registry.claim()
        if switch.site.node:
            command.switches.append(switch)

    def texts_of(self, call: Call, values: Sequence[Value]) -> list[str]:
        """Return the flags that a declaring call is given; none, with a warning, if they are not known."""
        self.context.registry.claim()
        texts = [self.context.machine.settle(value) for value in values]
        if all(isinstance(text, str) for text in texts):
            return texts
        message = "the flags of this option cannot be known without running the code; write them out as texts"
        self.context.incomplete(call.frame, call.node, message)
        return []

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        self.only_declares = isinstance(target, Function)
        self.chosen = self.command_of(target)
        if self.chosen is None:
            return None
        self.has_target = True
        modules = self.context.machine.modules
        modules.run_whole(modules.load(self.context.target.location))
        return []

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        if self._is_anothers_target():
            return candidates
        roots = [command for command in self.commands if not command.parent and not command.is_lent]
        own = self._candidates([self.chosen] if self.chosen else roots)
        others = [replace(item, trait=Trait.MACHINERY) if self.command_of(item.value) else item for item in candidates]
        return [*others, *own]

    def _is_anothers_target(self) -> bool:
        """Return whether the target is one command of another library, which only shares a module with ours."""
        others = [library for library in self.context.libraries if library is not self]
        return any(isinstance(library, CommandLine) and library.has_target for library in others)

    def _candidates(self, roots: list[Command]) -> list[Candidate]:
        """Return the switches of all commands. The hidden ones come last, so that they take no name from another."""
        by_place: dict[tuple[bool, str, str], Candidate] = {}
        for way in (way for root in roots for way in root.walk()):
            title = " ".join(command.name for command in way[1:])
            self._describe(title, way[-1])
            for switch in way[-1].switches:
                candidate = self.candidate_of(switch, way[-1])
                place = self.is_way_hidden(way) or self.is_hidden(switch), title, switch.name
                by_place[place] = _merged(by_place.get(place), candidate)
        candidates: dict[str, Candidate] = {}
        for (is_hidden, title, name), candidate in sorted(by_place.items(), key=lambda item: item[0][0]):
            group = ": ".join(filter(None, (title, candidate.group))) or None
            candidate = replace(candidate, group=group, trait=Trait.NOT_SETTABLE if is_hidden else None)
            if name in candidates:
                candidate = replace(candidate, name=".".join((*title.split(), name))).stating(key=name)
            candidates.setdefault(candidate.name, self.context.counted(candidate))
        return list(candidates.values())

    def is_way_hidden(self, way: tuple[Command, ...]) -> bool:
        """Return whether `--help` leaves out a command on the way, other than the target itself."""
        return any(command.is_hidden for command in way if command is not self.chosen)

    def _describe(self, title: str, command: Command) -> None:
        text = self.context.machine.settle(command.settings.get("help") or command.settings.get("description"))
        if title and isinstance(text, str):
            self.context.group_prose[title] = Text(" ".join(text.strip().partition("\n\n")[0].split()))


def _merged(earlier: Candidate | None, later: Candidate) -> Candidate:
    """Return the later of two declarations of a flag, with an unknown value if they disagree."""
    if earlier is None or summarise(earlier.value) == summarise(later.value):
        return later
    return replace(later, value=Unknown())


def receiver_of(call: Call) -> Value:
    """Return the object whose method is called; None for any other call."""
    if isinstance(call.callee, Bound):
        return call.callee.receiver
    method = written_method(call)
    if method and dotted(method.value):
        return call.frame.machine.resolved(evaluate(call.frame, method.value))
    return None


def written_method(call: Call) -> ast.Attribute | None:
    """Return the attribute that names an unknown method, also through `add = parser.add_argument`."""
    if not isinstance(call.callee, Unknown) or call.node is None:
        return None
    callee: ast.expr | None = call.node.func
    if isinstance(callee, ast.Name):
        callee = _last_assigned(call.frame, callee)
    if isinstance(callee, ast.Call) and last_part(dotted(callee.func)) == "partial" and callee.args:
        callee = callee.args[0]
    return callee if isinstance(callee, ast.Attribute) else None


def _last_assigned(frame: Frame, name: ast.Name) -> ast.expr | None:
    body = frame.function.node if frame.function else frame.source.tree
    earlier = [found for found in _assignments(body).get(name.id, ()) if found.lineno < name.lineno]
    return earlier[-1] if earlier else None


@lru_cache(maxsize=16)
def _assignments(body: ast.AST) -> dict[str, list[ast.expr]]:
    found: dict[str, list[ast.expr]] = {}
    statements = getattr(body, "body", None)
    for statement in flatten(statements if isinstance(statements, list) else []):
        if isinstance(statement, ast.Assign):
            for name in names_bound(statement):
                found.setdefault(name, []).append(statement.value)
    return found
