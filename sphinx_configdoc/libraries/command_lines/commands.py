"""Commands with their switches and subcommands, and how they join a target's candidates."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sphinx_configdoc.interpreter import (
    Bound,
    Call,
    Frame,
    Function,
    Instance,
    Unknown,
    Value,
    evaluate,
    leaves,
    summarise,
    variables_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Trait
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.library import Library
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.source.syntax import dotted, flatten, last_part, names_bound

from .switches import Meaning, Sites, Switch, candidate_of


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
        """The commands above it, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def walk(self, above: tuple[Command, ...] = ()) -> Iterator[tuple[Command, ...]]:
        """The way to it, and to each command under it."""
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

    def meaning_of(self, switch: Switch, command: Command) -> Meaning:
        """Return what the switch does."""
        raise NotImplementedError

    def is_hidden(self, switch: Switch) -> bool:
        """Return whether `--help` leaves the switch out."""
        raise NotImplementedError

    def passing(self, call: Call) -> None:
        self.sites.note(call)

    def command_of(self, value: Value) -> Command | None:
        """The command that a value stands for."""
        cases = leaves(self.context.machine.resolved(value))
        known = (self.command_by_object.get(case) for case in cases if isinstance(case, Unknown | Instance))
        return next(filter(None, known), None)

    def add(self, command: Command, switch: Switch) -> None:
        """Give a command a switch."""
        self.context.registry.claim()
        if switch.site.node:
            command.switches.append(switch)

    def texts_of(self, call: Call, values: Sequence[Value]) -> list[str]:
        """The flags that a declaring call is given; none, with a warning, if they are not known."""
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
        shown = [candidate for candidate in own if candidate.trait is None]
        return [*(self._beside(candidates, shown) if shown else candidates), *own]

    def _is_anothers_target(self) -> bool:
        """Whether the target is one command of another library, which only shares a module with ours."""
        others = [library for library in self.context.libraries if library is not self]
        return any(isinstance(library, CommandLine) and library.has_target for library in others)

    def _beside(self, candidates: list[Candidate], own: list[Candidate]) -> list[Candidate]:
        """The other candidates that are options too. A module of settings may have a small parser among them."""
        if self.only_declares:
            return list(filter(_is_known_declaration, candidates))
        mentioned = {name for candidate in own for name in _names_in_call(candidate)}
        kept = [
            candidate
            for candidate in candidates
            if candidate.name not in mentioned and not self.command_of(candidate.value)
        ]
        if len(kept) > len(own):
            return kept
        return list(filter(_is_surely_an_option, kept))

    def _candidates(self, roots: list[Command]) -> list[Candidate]:
        """Return the switches of all commands. The hidden ones come last, so that they take no name from another."""
        by_place: dict[tuple[bool, str, str], tuple[Switch, Meaning]] = {}
        for root in roots:
            for way in root.walk():
                title = " ".join(command.name for command in way[1:])
                self._describe(title, way[-1])
                is_hidden = any(command.is_hidden for command in way if command is not self.chosen)
                for switch in way[-1].switches:
                    meaning = self.meaning_of(switch, way[-1])
                    place = is_hidden or self.is_hidden(switch), title, switch.name
                    by_place[place] = switch, _merged(by_place.get(place), meaning)
        candidates: dict[str, Candidate] = {}
        for (is_hidden, title, name), (switch, meaning) in sorted(by_place.items(), key=lambda item: item[0][0]):
            candidate = self.context.counted(candidate_of(switch, meaning))
            group = ": ".join(filter(None, (title, switch.group))) or None
            candidate = replace(candidate, group=group, trait=Trait.NOT_SETTABLE if is_hidden else None)
            if name in candidates:
                candidate = replace(candidate, name=".".join((*title.split(), name))).stating(key=name)
            candidates.setdefault(candidate.name, candidate)
        return list(candidates.values())

    def _describe(self, title: str, command: Command) -> None:
        text = self.context.machine.settle(command.settings.get("help") or command.settings.get("description"))
        if title and isinstance(text, str):
            self.context.group_prose[title] = Text(" ".join(text.strip().partition("\n\n")[0].split()))


def _is_declared(candidate: Candidate) -> bool:
    return candidate.declaration is not None and not candidate.declaration.returns_value


def _is_known_declaration(candidate: Candidate) -> bool:
    return _is_declared(candidate) and candidate.declaration is not None and not candidate.declaration.inferred


def _is_surely_an_option(candidate: Candidate) -> bool:
    return _is_declared(candidate) or bool(variables_in(candidate.value))


def _names_in_call(candidate: Candidate) -> list[str]:
    call = candidate.declaration.call.node if candidate.declaration else None
    return [node.id for node in ast.walk(call) if isinstance(node, ast.Name)] if call else []


def _merged(earlier: tuple[Switch, Meaning] | None, later: Meaning) -> Meaning:
    """Two branches may declare the same flag, and which of them runs is open."""
    if earlier is None or summarise(earlier[1].value) == summarise(later.value):
        return later
    return replace(later, value=Unknown())


def receiver_of(call: Call) -> Value:
    """The object whose method is called; None for any other call."""
    if isinstance(call.callee, Bound):
        return call.callee.receiver
    method = written_method(call)
    if method and dotted(method.value):
        return call.frame.machine.resolved(evaluate(call.frame, method.value))
    return None


def written_method(call: Call) -> ast.Attribute | None:
    """Where a method that is not known is taken from its object, also as in `add = parser.add_argument`."""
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
