"""Commands with their switches and subcommands, from the calls that declare them to a target's candidates."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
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
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration
from sphinx_configdoc.loaders.python.describe.records import with_facts
from sphinx_configdoc.loaders.python.library import Library
from sphinx_configdoc.model.entry import Entry, Text
from sphinx_configdoc.source.syntax import dotted, last_part

from ..shared.conversions import builtin_name
from ..shared.entries import Amending, Step, with_type

#: The value of an option that has no default to speak of, which is not the same as one that is computed.
NO_DEFAULT = Unknown()
#: Stands for a command's name that cannot be known.
UNNAMED = "subcommand"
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
    #: What the code goes on to assign to the attributes of the option's object.
    assigned: dict[str, Value] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Return its first long flag, else its first flag. A setting that has none goes by its destination."""
        long_flags = [flag for flag in self.flags if flag.startswith("--")]
        return next(iter((*long_flags, *self.flags)), self.destination)

    @property
    def before_value(self) -> str:
        """Return the argument up to its value."""
        return self.name if len(self.name) == 2 else f"{self.name}="

    @property
    def is_hidden(self) -> bool:
        """Return whether `--help` leaves it out."""
        text = self.site.frame.machine.settle(self.assigned["help"]) if "help" in self.assigned else self.usual("help")
        return self.usual("hidden") is True or (bool(self.flags) and is_suppressed(text))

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
        return self.site.frame.machine.undone(call_value, self.site.frame, function, *arguments)

    def candidate(self, value: Value, type_name: str | None, *steps: Step) -> Candidate:
        """Return its candidate. `value` holds in every environment, and is `UNBOUND` if the option is required."""
        site = self.site
        assert site.node
        first = partial(with_facts, flags=self.flags), partial(with_type, type_name=type_name)
        factory = Amending(fallback=NO_DEFAULT, steps=(*first, *steps))
        variables = variables_in(self.given("default")) if value is UNBOUND else []
        declaration = Declaration(site, factory, self._arguments(value), variables=variables)
        span = span_of(site.frame, self.name, site.node, site.node, _floor(site))
        candidate = Candidate(self.name, span, site.frame, value, origin=Origin.DECLARATION, declaration=declaration)
        return replace(candidate, kind="named", group=self.group, is_evaluated=True)

    def _arguments(self, value: Value) -> Arguments:
        # `hidden` keeps the flag out of `--help`, and says nothing of its value.
        unwanted = ("hidden", "default") if value is NO_DEFAULT or value is UNBOUND else ("hidden",)
        keywords = {name: given for name, given in self.keywords.items() if name not in unwanted}
        stated = sort_arguments(replace(self.site, args=[], kwargs=keywords), {}).facts
        return Arguments({fact: stated[fact] for fact in _KEPT_FACTS if fact in stated})


def _floor(site: Call) -> int:
    """Return the line of the function or the decorator, as headings above it are about something else."""
    if site.frame.function:
        return site.frame.function.node.lineno
    assert site.node
    is_decorator = site.frame.source.lines[site.node.lineno - 1].lstrip().startswith("@")
    return site.node.lineno if is_decorator else 0


def _as_written(site: Call, call: Call, name: str, given: Argument) -> Argument:
    machine = call.frame.machine
    if site is not call and not isinstance(given.node, ast.Constant):
        possible = [site.kwargs[name]] if name in site.kwargs else [*site.kwargs.values(), *site.args]
        passed = [outer for outer in possible if outer.value is given.value]
        # Two arguments with the same value cannot be told apart.
        given = passed[0] if len(passed) == 1 else Argument(given.value)
    return replace(given, value=machine.freeze(given.value))


def is_suppressed(value: Value) -> bool:
    """Return whether the value is the marker that keeps a help text or a default out."""
    if isinstance(value, External):
        return last_part(value.name) in ("SUPPRESS", "SUPPRESS_HELP")  # packages that extend a parser export it too
    return value in ("==SUPPRESS==", "SUPPRESSHELP")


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

    #: Empty for one that only lends its subcommands to the command above it.
    name: str = ""
    #: The keywords that it was made with.
    settings: MutableMapping[str, Value] = field(default_factory=dict)
    #: The call that made it.
    call: Call | None = None
    switches: list[Switch] = field(default_factory=list)
    subcommands: list[Command] = field(default_factory=list)
    parent: Command | None = None

    def sharing(self, switch: Switch) -> list[Switch]:
        """Return its switches that have the destination of this one."""
        flags = [other for other in self.switches if other.flags or other is switch]
        return [other for other in flags if other.destination == switch.destination]

    def adopt(self, subcommand: Command) -> None:
        """Add a subcommand, unless that would make a circle."""
        if subcommand not in self.lineage() and subcommand not in self.subcommands:
            subcommand.parent = subcommand.parent or self
            self.subcommands.append(subcommand)

    def lineage(self) -> list[Command]:
        """Return the commands above it, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def walk(self, above: Way = ()) -> Iterator[Way]:
        """Yield the way to it, and to each command under it."""
        yield (*above, self)
        for subcommand in self.subcommands:
            if subcommand not in above:
                yield from subcommand.walk((*above, self))


#: A command, after those that lead to it. A command may stand in several groups.
Way = tuple[Command, ...]


class CommandLine(Library):
    """A library that lists the switches of its commands, and nothing of the code that builds them."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.commands: list[Command] = []
        #: The command that each of the interpreter's objects stands for, or is a part of.
        self.command_by_object: dict[Value, Command] = {}
        #: The call that made each object that describes an option, such as optparse's `Option`.
        self.call_by_object: dict[Value, Call] = {}
        #: The command that is the target itself.
        self.chosen: Command | None = None
        #: The code that has run is there only to build commands, so that its own names are no options.
        self.only_declares = False
        #: The call in which each flag is written, since a helper may pass it on.
        self._sites: dict[str, Call] = {}

    def candidate_of(self, switch: Switch, way: Way) -> Candidate:
        """Return the switch's candidate, with the value and the type that the library gives it."""
        raise NotImplementedError

    def finish(self, way: Way) -> None:
        """Complete the last command, which is about to be listed."""

    def roots(self) -> list[Command]:
        """Return the commands to list if the target is none of them."""
        return [command for command in self.commands if not command.parent]

    def passing(self, call: Call) -> None:
        if call.node and call.args and isinstance(call.args[0].node, ast.Constant):
            self._sites[str(call.args[0].value)] = call

    def new_command(self, call: Call, made: Value) -> Command:
        """Return the command that a call makes, for which the object `made` then stands."""
        self.context.registry.claim()
        command = self.command_by_object[made] = Command(settings=self.settings_of(call), call=call)
        self.commands.append(command)
        return command

    def settings_of(self, call: Call) -> dict[str, Value]:
        """Return the keywords of a call as they are now."""
        return {keyword: self.context.machine.freeze(value) for keyword, value in call.keywords.items()}

    def new_switch(self, call: Call, texts: Sequence[str], flags: Sequence[str], destination: str = "") -> Switch:
        """Return the switch that a call declares. `texts` are its positional arguments."""
        site = self._sites.get(texts[0], call)
        keywords = {name: _as_written(site, call, name, given) for name, given in call.kwargs.items()}
        return Switch(site, tuple(flags), destination, keywords, call.complete)

    def warn(self, call: Call, message: str) -> None:
        """Warn that options may be missing because of a call."""
        self.context.incomplete(call.frame, call.node, message)

    def command_of(self, value: Value) -> Command | None:
        """Return the command that a value stands for."""
        cases = leaves(self.context.machine.resolved(value))
        known = (self.command_by_object.get(case) for case in cases if isinstance(case, Unknown | Instance))
        return next(filter(None, known), None)

    def texts_of(self, call: Call, values: Sequence[Value]) -> list[str]:
        """Return the flags that a declaring call is given; none, with a warning, if they are not known."""
        self.context.registry.claim()
        texts = [self.context.machine.settle(value) for value in values]
        if all(isinstance(text, str) for text in texts):
            return texts
        self.warn(call, "the flags of this option cannot be known without running the code; write them out as texts")
        return []

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        self.only_declares = isinstance(target, Function)
        self.chosen = self.command_of(target)
        if self.chosen is None:
            return None
        modules = self.context.machine.modules
        modules.run_whole(modules.load(self.context.target.location))
        return []

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        if not self.chosen and any(isinstance(other, CommandLine) and other.chosen for other in self.context.libraries):
            return candidates  # the target is one command of another library, which only shares a module with ours
        own = self._candidates([self.chosen] if self.chosen else self.roots())
        others = [replace(item, trait=Trait.MACHINERY) if self.command_of(item.value) else item for item in candidates]
        return [*others, *own]

    def _candidates(self, roots: list[Command]) -> list[Candidate]:
        """Return the switches of all commands. The hidden ones come last, so that they take no name from another."""
        by_place: dict[tuple[bool, str, str], Candidate] = {}
        for way in (way for root in roots for way in root.walk()):
            self.finish(way)
            title = " ".join(command.name for command in way[1:] if command.name)
            self._describe(title, way[-1])
            for switch in (switch for switch in way[-1].switches if switch.site.node):
                place = self.is_way_hidden(way) or switch.is_hidden, title, switch.name
                by_place[place] = _merged(by_place.get(place), self.candidate_of(switch, way))
        candidates: dict[str, Candidate] = {}
        for (is_hidden, title, name), candidate in sorted(by_place.items(), key=lambda item: item[0][0]):
            group = ": ".join(filter(None, (title, candidate.group))) or None
            candidate = replace(candidate, group=group, trait=Trait.NOT_SETTABLE if is_hidden else None)
            if name in candidates:
                candidate = replace(candidate, name=".".join((*title.split(), name))).stating(key=name)
            candidates.setdefault(candidate.name, self.context.counted(candidate))
        return list(candidates.values())

    def is_way_hidden(self, way: Way) -> bool:
        """Return whether `--help` leaves out a command on the way, other than the target itself."""
        return any(command.settings.get("hidden") is True for command in way if command is not self.chosen)

    def _describe(self, title: str, command: Command) -> None:
        text = self.context.machine.settle(command.settings.get("help") or command.settings.get("description"))
        if title and command.name and isinstance(text, str):
            self.context.group_prose[title] = Text(" ".join(text.strip().partition("\n\n")[0].split()))


def _merged(earlier: Candidate | None, later: Candidate) -> Candidate:
    """Return the later of two declarations of a flag, with an unknown value if they disagree."""
    if earlier is None or summarise(earlier.value) == summarise(later.value):
        return later
    return replace(later, value=Unknown())


def method_name(call: Call) -> str:
    """Return the name of the method that is called, also through `add = parser.add_argument`."""
    match call.callee:
        case Bound(_, method) | Unknown(origin=Bound(_, method)):
            return method if isinstance(method, str) else last_part(method.name)
    return getattr(call.node and call.node.func, "attr", "")


def receiver_of(call: Call) -> Value:
    """Return the object whose method is called; None for any other call."""
    match call.callee, call.node:
        case Bound(receiver) | Unknown(origin=Bound(receiver)), _:
            return receiver
        case Unknown(), ast.Call(func=ast.Attribute(owner)) if dotted(owner):
            return call.frame.machine.resolved(evaluate(call.frame, owner))
    return None


def with_methods(instance: Instance, base: str, methods: Sequence[str]) -> Instance:
    """Return the instance with those methods of the library's class that its own does not override."""
    for method in methods:
        if not instance.of.method(method):
            instance.scope.names[method] = Bound(instance, External(f"{base}.{method}"))
    return instance
