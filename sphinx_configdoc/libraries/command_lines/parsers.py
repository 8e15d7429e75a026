"""What argparse, optparse and pytest share: a parser that is told its options by calls, and their actions."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Choice,
    Class,
    External,
    Function,
    Instance,
    Member,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    literal,
    parameters_of,
    summarise,
    unknown_call,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at
from sphinx_configdoc.loaders.python.describe.records import with_facts
from sphinx_configdoc.loaders.python.library import NOT_MINE
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import (
    SCALAR_TYPES,
    builtin_name,
    each_leaf,
)
from ..shared.entries import of_range, spelled_as, with_constraints, with_typed_members, with_valued_flag
from ..shared.later import LaterDefaults
from .commands import NO_DEFAULT, Command, CommandLine, Switch, receiver_of, type_name, with_description, written_method

_EITHER_WAY = "BooleanOptionalAction"
_IMPLIED_DEFAULTS = {"store_true": False, "store_false": True, "help": NO_DEFAULT, "version": NO_DEFAULT}
_TYPES = {
    **dict.fromkeys(("store_true", "store_false", _EITHER_WAY), "bool"),
    **dict.fromkeys(("append", "append_const", "extend"), "list"),
    "count": "int",
}
_PLACEHOLDER = re.compile(r"%%|%\((\w+)\)([-+ #0]*\d{0,2}(?:\.\d{1,2})?[a-zA-Z])")


def is_suppressed(value: Value) -> bool:
    """Return whether the value is the marker that keeps a help text or a default out."""
    if isinstance(value, External):
        return last_part(value.name) in ("SUPPRESS", "SUPPRESS_HELP")  # packages that extend a parser export it too
    return value in ("==SUPPRESS==", "SUPPRESSHELP")


def action_of(switch: Switch) -> str | None:
    """Return the name of a standard action; None for any other."""
    action = switch.usual("action") or "store"
    if isinstance(action, External) and action.name.startswith("argparse."):
        return last_part(action.name)
    return action if isinstance(action, str) else None


def declared_default(switch: Switch) -> Value:
    """Return the default before it is converted."""
    action = switch.usual("action")
    sets_itself_up = isinstance(action, Class) and isinstance(action.find("__init__"), Function)
    is_unread = action_of(switch) is None and not isinstance(action, Class)
    implied = NO_DEFAULT if sets_itself_up or is_unread else _IMPLIED_DEFAULTS.get(action_of(switch) or "")
    default = switch.given("default", implied)
    return NO_DEFAULT if is_suppressed(default) else default


def by_action(switch: Switch, default: Value, fill_in: Callable[[str], str]) -> Candidate:
    """Return the candidate of a switch that starts from this default. `fill_in` completes its help text."""
    bounds = partial(with_constraints, of_range(switch.usual("choices")))
    steps = (
        bounds,
        partial(_with_choices, switch),
        partial(_with_copied_flag, switch),
        partial(with_description, fill_in),
    )
    if switch.usual("required") is True:
        return switch.candidate(UNBOUND, _type_of(switch), *steps)
    return switch.candidate(each_leaf(default, partial(_converted, switch)), _type_of(switch), *steps)


def _converted(switch: Switch, default: Value) -> Value:
    """Return the default, read as a text on the command line would be if it is a text."""
    converter = switch.given("type")
    if converter is None or default is NO_DEFAULT:
        return default
    machine = switch.site.frame.machine
    is_text = machine.attempt(switch.called, External("builtins.isinstance"), default, External("builtins.str"))
    if is_text is False or isinstance(default, External | Class | Function):
        return default
    result = switch.called(converter, default)
    return result if is_text is True else Choice(is_text, result, default)


def _takes_several(switch: Switch) -> bool:
    return switch.usual("nargs") not in (None, "?", 0)


def _with_choices(switch: Switch, entry: Entry) -> Entry:
    choices = switch.usual("choices")
    listed = choices.members if isinstance(choices, Class) and choices.is_enum else choices
    if isinstance(listed, list | tuple | dict) and any(isinstance(item, Member) for item in listed):
        return with_typed_members(entry, list(listed), partial(_text_for, switch))
    return entry


def _text_for(switch: Switch, member: Member) -> Value:
    """Return the member's value or name, whichever the switch's type turns into the member."""
    for choice in (member.value, member.name, member.name.lower()):
        if isinstance(choice, str | int):
            result = switch.site.frame.machine.settle(_converted(switch, str(choice)))
            if result is member or (isinstance(result, str | int) and result == member.value):
                return choice
    return None


def _type_of(switch: Switch) -> str | None:
    action = action_of(switch)
    if action != "store" or not switch.is_complete:
        return _TYPES.get(action or "")
    if _takes_several(switch):
        return "list"
    return "str" if switch.given("type") is None else type_name(switch.usual("type"))


def _with_copied_flag(switch: Switch, entry: Entry) -> Entry:
    action = action_of(switch)
    if action == _EITHER_WAY:
        return _with_both_ways(switch, entry)
    if entry.option.type == "bool" and not entry.type_declared and not isinstance(switch.usual("const"), bool):
        entry = with_facts(entry, type=None)  # a default of False often only says that the flag was not given
    if action not in ("store", "append", "extend"):
        result = _result_of_bare(switch, action, entry)
        return replace(entry, flag_texts={result: switch.name}) if result else entry
    if switch.usual("nargs") not in (None, "?", "*", "+", 1):
        return replace(entry, flag=f"{switch.name} ")
    converter = switch.usual("type")
    kind = str if converter is None else SCALAR_TYPES.get(builtin_name(converter))
    if action != "store" or _takes_several(switch) or kind is None or kind is bool:
        return replace(entry, flag=switch.before_value)
    return with_valued_flag(entry, switch.before_value, spelled_as(kind))


def _with_both_ways(switch: Switch, entry: Entry) -> Entry:
    opposites = [f"--no-{flag[2:]}" for flag in switch.flags if flag.startswith("--")]
    entry = with_facts(entry, flags=(*switch.flags, *opposites))
    return replace(entry, flag_texts=dict(zip(("True", "False"), (switch.name, *opposites), strict=False)))


def _result_of_bare(switch: Switch, action: str | None, entry: Entry) -> str | None:
    """Return the literal that a flag without a value gives."""
    if action == "count":
        return "1" if entry.option.default in ("None", "0") else None
    if action == "store_const":
        return summarise(switch.given("const")).default
    return {"store_true": "True", "store_false": "False"}.get(action or "")


def filled_in(switch: Switch, program: Value, text: str) -> str:
    """Return the help text with `%(default)s` and the like filled in. An ellipsis stands for the unknown."""

    def part(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        value = _parameter(switch, program, match[1])
        try:
            return f"%{match[2]}" % (value,) if literal(value) else "…"
        except (TypeError, ValueError):
            return "…"

    return _PLACEHOLDER.sub(part, text) if "help" in switch.keywords else text


def _parameter(switch: Switch, program: Value, name: str) -> Value:
    value = switch.usual(name)
    if name == "default":
        return switch.site.frame.machine.settle(declared_default(switch))
    if name == "choices" and isinstance(value, list | tuple | dict) and all(map(literal, value)):
        return ", ".join(map(str, value))
    if name == "type":
        return type_name(value) or Unknown()
    return {"prog": program or Unknown(), "dest": switch.destination}.get(name, value)


_FLAG_STARTS = ("-", "+")


class Parsers(CommandLine):
    """A function seldom says what its `parser` is, so the declaring methods count on any object that is not read."""

    #: The parser's class.
    maker: str
    #: The methods that declare a flag.
    declaring: tuple[str, ...]
    #: The methods that make a part of a parser, which is then taken for one of this library's.
    dividing: tuple[str, ...]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._later = LaterDefaults()
        #: What each declaring call returned, whose attributes the code may go on to set.
        self._actions: dict[Switch, OpaqueCall] = {}
        #: The destinations that `set_defaults` has named on each parser. None stands for all.
        self._preset_names: dict[Command, list[str | None]] = {}
        self._titles: dict[Value, str | None] = {}
        #: Stands for every parser that was made somewhere else.
        self._given = self.new_command({})
        #: How many problems there were when the arguments were parsed, after which the program itself begins.
        self._harmless_from: int | None = None
        #: The file and line of each call that was given a parser. A warning about one of these always stands.
        self._handed_to: set[tuple[str | None, int | None]] = set()

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        """Return the result of a method of a parser, other than those that declare a flag."""
        if name == "set_defaults":
            self._set_defaults(call, self.parser_of(receiver))
            return None
        if name in ("parse_args", "parse_intermixed_args") and self._harmless_from is None:
            self._harmless_from = len(self.context.machine.problems)
        if name.startswith("parse_") and (namespace := argument_at(call, (1, "namespace"))):
            unknown_call(Call(call.frame, call.node, Unknown(), [namespace]))  # the parser fills it
        return OpaqueCall((), f"{self.maker}.{name}")

    def new_parser(self, call: Call) -> Command:
        """Return the parser that a call of its class makes."""
        self.context.registry.claim()
        machine = self.context.machine
        return self.new_command({name: machine.resolved(value) for name, value in call.keywords.items()})

    def is_own(self, function: Function) -> bool:
        """Return whether a method that could be read is the library's."""
        return False

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if self._is_past_parsing(call):
            return Unknown()
        self.sites.note(call)
        if call.node and self.command_by_object and any(map(self.command_of, _objects_among(call))):
            self._handed_to.add((str(call.frame.source.path), call.node.lineno))
        made = self._new_instance(call, name)
        if made is not NOT_MINE:
            return made
        return self._method_call(call, name)

    def _method_call(self, call: Call, name: str) -> Value:
        method = _method_name(call, name)
        is_offered = method in (*self.declaring, *self.dividing)
        if not is_offered and not self.command_by_object and not self._given.switches:
            return NOT_MINE
        receiver = receiver_of(call) if self._is_unread(call) else None
        if self.command_of(receiver) is None and not self._is_given_parser(call, method, receiver):
            self._warn_if_handed_on(call, name)
            return NOT_MINE
        if method in self.declaring:
            action = OpaqueCall((), f"{self.maker}.{method}")
            if switch := self.declare(call, receiver):
                self._actions[switch] = action
            return action
        return self.method(call, method, receiver)

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        """Take a parser as the target. A subclass that adds its own options is read by making one."""
        self._harmless_from = None
        return super().candidates_of(self._instance_of(target) if self._is_subclass(target) else target)

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        problems = self.context.machine.problems
        if self.only_declares and self._harmless_from is not None:
            later = problems[self._harmless_from :]
            problems[self._harmless_from :] = [
                item for item in later if item.code != Code.INCOMPLETE or (item.path, item.line) in self._handed_to
            ]
        self._harmless_from = None
        return super().after_listing(candidates)

    def new_command(self, settings: dict[str, Value]) -> Command:
        """Return a parser with no options yet."""
        self.commands.append(Command(settings=settings))
        return self.commands[-1]

    def parser_of(self, receiver: Value) -> Command:
        """Return the parser whose method is called."""
        return self.command_of(receiver) or self._given

    def part_of(self, command: Command, title: Value = None) -> OpaqueCall:
        """Return an object through which options are added to the parser, under a title if it has one."""
        part = OpaqueCall((), self.maker)
        self.stands_for(part, command, title)
        return part

    def stands_for(self, part: Value, command: Command, title: Value = None) -> None:
        """Note that options which are added to the object belong to the parser."""
        usual = self.context.machine.settle(title)
        self.command_by_object[part] = command
        self._titles[part] = usual.strip().rstrip(":") if isinstance(usual, str) else None

    def title_of(self, receiver: Value) -> str | None:
        """Return the title of the part whose method is called."""
        return self._titles.get(receiver)

    def candidate_of(self, switch: Switch, command: Command) -> Candidate:
        switch.keywords = self.with_later_default(switch).keywords
        default = declared_default(switch)
        if self.is_overruled(switch, command, default):
            default = NO_DEFAULT
        return by_action(switch, default, partial(filled_in, switch, command.settings.get("prog")))

    def is_hidden(self, switch: Switch) -> bool:
        return bool(switch.flags) and is_suppressed(switch.usual("help"))

    def is_overruled(self, switch: Switch, command: Command, default: Value) -> bool:
        """Return whether an earlier flag of the same destination has another default, which then counts."""
        first = next(other for other in command.switches if other.flags and other.destination == switch.destination)
        if first is switch:
            return False
        return summarise(declared_default(self.with_later_default(first))) != summarise(default)

    def with_later_default(self, switch: Switch) -> Switch:
        """Return the switch with the default that `set_defaults` has given it, and with its assigned attributes."""
        later = self._later.instead_of(switch, switch.keywords.get("default"), declared_default(switch))
        keywords = switch.keywords | ({"default": later} if later else {})
        assigned = self._actions[switch].kwargs if switch in self._actions else {}
        for name, value in assigned.items():
            # The assignment may have stood in a branch.
            keywords[name] = Argument(value if name == "help" else Unknown())
        return replace(switch, keywords=keywords)

    def _is_past_parsing(self, call: Call) -> bool:
        """Return whether the call is the program's own work, which is costly to follow and adds no option."""
        if self._harmless_from is None or not self.only_declares:
            return False
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if not isinstance(callee, Function | Class) or self._is_subclass(callee):
            return False
        lines = callee.frame.source.lines[callee.node.lineno - 1 : callee.node.end_lineno]
        text = "\n".join(lines).lower()
        if any(word in text for word in (*self.declaring, "parse_arg", "parser(", "parser)", "parser,")):
            return False
        return not self._leads_to_declaration(callee)

    def _leads_to_declaration(self, callee: Function | Class) -> bool:
        """Return whether it names a function of its module that declares a flag, or that leads to one."""
        index = self.context.machine.modules.index(callee.frame.module)
        positions = {position for method in self.declaring for position in index.mentioning(method)}
        return any(index.source.tree.body[position] is callee.node for position in positions)

    def _is_unread(self, call: Call) -> bool:
        callee = call.callee
        if isinstance(callee, Bound) and isinstance(callee.method, Function):
            return self.is_own(callee.method)
        return isinstance(callee, Bound | Unknown)

    def _is_given_parser(self, call: Call, method: str, receiver: Value) -> bool:
        if not isinstance(receiver, Unknown | Instance):
            return False
        if method in self.declaring:
            return _seems_to_declare(call, receiver)
        return method in self.dividing or (method == "set_defaults" and bool(self._given.switches))

    def declare(self, call: Call, receiver: Value) -> Switch | None:
        """Add the option that a call describes to the parser, or to a part of it."""
        texts = self.texts_of(call, call.values)
        if not texts or not texts[0].startswith(_FLAG_STARTS):
            return None  # a positional argument is no option
        self._harmless_from = None
        command = self.parser_of(receiver)
        switch = self.sites.switch(call, texts, texts, "")
        named = switch.usual("dest")
        switch.destination = named if isinstance(named, str) else switch.name.lstrip("-+").replace("-", "_")
        switch.group = self.title_of(receiver)
        if "default" not in switch.keywords and (preset := self._preset(command, switch)):
            switch.keywords["default"] = preset
        if command.settings.get("conflict_handler") == "resolve":
            command.switches = [other for other in command.switches if not set(other.flags) <= set(switch.flags)]
            for other in command.switches:
                other.flags = tuple(flag for flag in other.flags if flag not in switch.flags)
        self.add(command, switch)
        return switch

    def inherit(self, command: Command, parent: Command) -> None:
        """Give a parser the switches of a parent, and the defaults that the parent holds for later ones."""
        parent.is_lent = True
        command.switches += parent.switches
        for destination in self._preset_names.get(parent, ()):
            if default := self._later.instead_of((parent, destination), None, Unknown()):
                self._give_preset(command, destination, default)

    def _give_preset(self, command: Command, destination: str | None, default: Argument) -> None:
        self._preset_names.setdefault(command, []).append(destination)
        self._later.give(self.context.machine, (command, destination), default)

    def _preset(self, command: Command, switch: Switch) -> Argument | None:
        """Return the default that the parser held for the switch before it was declared."""
        general = command.settings.get("argument_default")
        declared = self._later.instead_of((command, None), None if general is None else Argument(general))
        fallback = declared_default(switch)
        return self._later.instead_of((command, switch.destination), declared, fallback)

    def _set_defaults(self, call: Call, command: Command) -> None:
        machine = self.context.machine
        if not call.complete:
            self._give_preset(command, None, Argument(Unknown()))
            for switch in command.switches:
                self._later.give(machine, switch, Argument(Unknown()))
        for destination, default in call.kwargs.items():
            self._give_preset(command, destination, default)
            for switch in command.switches:
                if switch.destination == destination:
                    self._later.give(machine, switch, default)

    def _warn_if_handed_on(self, call: Call, name: str) -> None:
        if self._harmless_from is not None or not any(map(self.command_of, _objects_among(call))):
            return
        if self._may_add_options(call, name):
            what = f"install {name.partition('.')[0]}" if name else "document the function that it stands for"
            message = f"this call cannot be followed, so options that it adds to the parser are missing; {what}"
            self.context.incomplete(call.frame, call.node, message)

    def _may_add_options(self, call: Call, name: str) -> bool:
        callee = call.callee
        if isinstance(callee, Bound):
            return isinstance(callee.receiver, Unknown)
        if isinstance(callee, External):
            return not self.context.is_understood(name) and not name.startswith("argcomplete.")
        return isinstance(callee, Unknown)

    def _new_instance(self, call: Call, name: str) -> Value:
        """Make a parser, if the call is that of the parser's class or of a subclass that leaves it the work."""
        if name == self.maker:
            return self.part_of(self.new_parser(call))
        if name == f"{self.maker}.__init__":
            instance = call.callee.receiver if isinstance(call.callee, Bound) else next(iter(call.values), None)
            if isinstance(instance, Instance):
                self.stands_for(instance, self.new_parser(call))
            return None
        if self._is_subclass(call.callee) and not isinstance(call.callee.find("__init__"), Function):
            instance = Instance(call.callee)
            self.stands_for(instance, self.new_parser(call))
            return instance
        return NOT_MINE

    def _is_subclass(self, value: Value) -> bool:
        return isinstance(value, Class) and self.maker in value.external_bases

    def _instance_of(self, cls: Class) -> Value:
        initialiser = cls.find("__init__")
        parameters = parameters_of(initialiser)[1:] if isinstance(initialiser, Function) else []
        needed = [Unknown() for parameter in parameters if parameter.arg not in initialiser.defaults]
        return self.context.machine.attempt(call_value, cls.frame, cls, *needed)


def _seems_to_declare(call: Call, receiver: Value) -> bool:
    """Return whether the call declares a flag. A browser's `add_argument("--headless")` does not."""
    if isinstance(receiver, OpaqueCall) and len(call.args) + len(call.kwargs) < 2:
        return False
    first = next(iter(call.values), None)
    return not isinstance(first, str) or first.startswith(_FLAG_STARTS)


def _objects_among(call: Call) -> list[Value]:
    return [value for value in (*call.values, *call.keywords.values()) if isinstance(value, Unknown | Instance)]


def _method_name(call: Call, name: str) -> str:
    if isinstance(call.callee, Bound) and isinstance(call.callee.method, str):
        return call.callee.method
    if isinstance(call.callee, Bound):
        return last_part(name)
    method = written_method(call)
    return method.attr if method else ""
