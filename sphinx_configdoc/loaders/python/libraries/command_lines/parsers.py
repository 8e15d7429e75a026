"""What argparse, optparse and pytest share: a parser object that is told its options by calls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .....evaluate import Argument, Bound, Call, External, Function, Instance, Made, Unknown, Value, summarise
from .....source.syntax import last_part
from ...context import Context
from ...library import NOT_MINE
from ..later import LaterDefaults
from . import actions
from .commands import Command, CommandLine, receiver_of
from .switches import NO_DEFAULT, Meaning, Switch, with_description

_FLAG_STARTS = ("-", "+")


class Parsers(CommandLine):
    """A function seldom says what its `parser` is, so the declaring methods count on any object that is not read."""

    #: The maker of the objects that stand for parsers and their parts.
    maker: str
    #: The methods that declare a flag.
    declaring: tuple[str, ...]
    #: The methods that make a part of a parser, which is then taken for one of this library's.
    dividing: tuple[str, ...]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._later = LaterDefaults()
        self._titles: dict[Value, str | None] = {}
        #: Stands for every parser that was made somewhere else.
        self._given = self.new_command({})

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        """The result of a method of a parser, other than those that declare a flag."""
        if name == "set_defaults":
            self._set_defaults(call, self.parser_of(receiver))
            return None
        return Made((), f"{self.maker}.{name}")

    def is_own(self, function: Function) -> bool:
        """Whether a method that could be read is the library's."""
        return False

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        self.sites.note(call)
        method = _method_name(call, name)
        is_offered = method in (*self.declaring, *self.dividing)
        if not is_offered and not self.command_by_object and not self._given.switches:
            return NOT_MINE
        receiver = receiver_of(call) if self._is_unread(call) else None
        if self.command_of(receiver) is None and not self._is_given_parser(call, method, receiver):
            self._warn_if_handed_on(call, name)
            return NOT_MINE
        if method in self.declaring:
            self._declare(call, receiver)
            return Made((), f"{self.maker}.{method}")
        return self.method(call, method, receiver)

    def new_command(self, settings: dict[str, Value]) -> Command:
        """A parser with no options yet."""
        self.commands.append(Command(settings=settings))
        return self.commands[-1]

    def parser_of(self, receiver: Value) -> Command:
        """The parser whose method is called."""
        return self.command_of(receiver) or self._given

    def part_of(self, command: Command, title: Value = None) -> Made:
        """An object through which options are added to the parser, under a title if it has one."""
        part = Made((), self.maker)
        self.stands_for(part, command, title)
        return part

    def stands_for(self, part: Value, command: Command, title: Value = None) -> None:
        """Note that options which are added to the object belong to the parser."""
        usual = self.context.machine.settle(title)
        self.command_by_object[part] = command
        self._titles[part] = usual.strip().rstrip(":") if isinstance(usual, str) else None

    def title_of(self, receiver: Value) -> str | None:
        """The title of the part whose method is called."""
        return self._titles.get(receiver)

    def meaning_of(self, switch: Switch, command: Command) -> Meaning | None:
        if actions.is_suppressed(switch.usual("help")):
            return None
        switch.keywords = self.with_later_default(switch).keywords
        default = actions.declared_default(switch)
        if self.is_overruled(switch, command, default):
            default = NO_DEFAULT
        meaning = actions.meaning_of(switch, default)
        fill_in = partial(actions.filled_in, switch, command.settings.get("prog"))
        meaning.amendments.append(partial(with_description, fill_in))
        return meaning

    def is_overruled(self, switch: Switch, command: Command, default: Value) -> bool:
        """Of the flags that share a destination, the first one's default counts."""
        first = next(other for other in command.switches if other.flags and other.destination == switch.destination)
        if first is switch:
            return False
        return summarise(actions.declared_default(self.with_later_default(first))) != summarise(default)

    def with_later_default(self, switch: Switch) -> Switch:
        """The switch with the default that `set_defaults` has given it."""
        later = self._later.instead_of(switch, switch.keywords.get("default"), actions.declared_default(switch))
        return replace(switch, keywords=switch.keywords | {"default": later}) if later else switch

    def _is_unread(self, call: Call) -> bool:
        callee = call.callee
        if isinstance(callee, Bound) and isinstance(callee.method, Function):
            return self.is_own(callee.method)
        return isinstance(callee, Bound | Unknown)

    def _is_given_parser(self, call: Call, method: str, receiver: Value) -> bool:
        if not isinstance(receiver, Unknown | Instance):
            return False
        if method in self.declaring:
            # A web framework's `add_argument("page")` and a browser's `add_argument("--headless")` declare nothing.
            is_described = bool(call.kwargs) or len(call.args) > 1 or not isinstance(receiver, Made)
            texts = [value for value in call.values if isinstance(value, str)]
            return is_described and (not texts or texts[0].startswith(_FLAG_STARTS) or "help" in call.kwargs)
        return method in self.dividing or (method == "set_defaults" and bool(self._given.switches))

    def _declare(self, call: Call, receiver: Value) -> None:
        self.context.ledger.claim()
        texts = [self.context.machine.settle(value) for value in call.values]
        if not texts or not all(isinstance(text, str) for text in texts):
            message = "the flags of this option cannot be known without running the code; write them out as texts"
            self.context.incomplete(call.frame, call.node, message)
            return
        if not texts[0].startswith(_FLAG_STARTS):
            return  # a positional argument is no option
        command = self.parser_of(receiver)
        switch = self.sites.switch(call, texts, texts, "")
        named = switch.usual("dest")
        switch.destination = named if isinstance(named, str) else switch.name.lstrip("-+").replace("-", "_")
        switch.group = self.title_of(receiver)
        if "default" not in switch.keywords and (preset := self._preset(command, switch)):
            switch.keywords["default"] = preset
        self.add(command, switch)

    def _preset(self, command: Command, switch: Switch) -> Argument | None:
        """The default that the parser held for the switch before it was declared."""
        general = command.settings.get("argument_default")
        declared = self._later.instead_of(command, None if general is None else Argument(general))
        fallback = actions.declared_default(switch)
        return self._later.instead_of((command, switch.destination), declared, fallback)

    def _set_defaults(self, call: Call, command: Command) -> None:
        machine = self.context.machine
        if not call.complete:
            for key in (command, *command.switches):
                self._later.give(machine, key, Argument(Unknown()))
        for destination, default in call.kwargs.items():
            self._later.give(machine, (command, destination), default)
            for switch in command.switches:
                if switch.destination == destination:
                    self._later.give(machine, switch, default)

    def _warn_if_handed_on(self, call: Call, name: str) -> None:
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if isinstance(callee, External) and (self.context.is_understood(name) or name.startswith("argcomplete.")):
            return
        is_data_method = isinstance(call.callee, Bound) and isinstance(call.callee.receiver, list | dict | set)
        if is_data_method or not isinstance(callee, External | Unknown | str):
            return
        if any(value in self.command_by_object for value in _objects_among(call)):
            what = f"install {name.partition('.')[0]}" if name else "document the function that it stands for"
            message = f"this call cannot be followed, so options that it adds to the parser are missing; {what}"
            self.context.incomplete(call.frame, call.node, message)


def _objects_among(call: Call) -> list[Value]:
    return [value for value in (*call.values, *call.keywords.values()) if isinstance(value, Unknown | Instance)]


def _method_name(call: Call, name: str) -> str:
    if isinstance(call.callee, Bound) and isinstance(call.callee.method, str):
        return call.callee.method
    return last_part(name if isinstance(call.callee, Bound) else call.written)
