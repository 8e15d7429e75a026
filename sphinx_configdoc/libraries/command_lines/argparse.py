"""argparse: parsers that are told their options by calls, and their actions. optparse and pytest work alike."""

import re
from collections import defaultdict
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

from ..shared.conversions import SCALAR_TYPES, as_list, builtin_name, each_leaf
from ..shared.entries import of_range, spelled_as, with_constraints, with_typed_members, with_valued_flag
from ..shared.later import LaterDefaults
from . import commands
from .commands import NO_DEFAULT, UNNAMED, Command, CommandLine, Switch, Way, is_suppressed, type_name

_EITHER_WAY = "BooleanOptionalAction"
_IMPLIED_DEFAULTS = {"store_true": False, "store_false": True, "help": NO_DEFAULT, "version": NO_DEFAULT}
_TYPES = {
    **dict.fromkeys(("store_true", "store_false", _EITHER_WAY), "bool"),
    **dict.fromkeys(("append", "append_const", "extend"), "list"),
    "count": "int",
}
_FLAG_STARTS = ("-", "+")
#: A loop that goes behind the parser's back, and so may change any default.
_EDITS_ACTIONS = re.compile(r"\._actions:\n(?:.*\n){0,8}?.*\.default *=[^=]")
_PLACEHOLDER = re.compile(r"%%|%\((\w+)\)([-+ #0]*\d{0,2}(?:\.\d{1,2})?[a-zA-Z])")


def action_of(switch: Switch) -> str | None:
    """Return the name of a standard action; None for any other."""
    action = switch.usual("action") or "store"
    if isinstance(action, External) and action.name.startswith("argparse."):
        return last_part(action.name)
    return action if isinstance(action, str) else None


def declared_default(switch: Switch) -> Value:
    """Return the default before it is converted."""
    action = switch.usual("action")
    may_have_own = action.method("__init__") if isinstance(action, Class) else action_of(switch) is None
    implied = NO_DEFAULT if may_have_own else _IMPLIED_DEFAULTS.get(action_of(switch) or "")
    default = switch.given("default", implied)
    return NO_DEFAULT if is_suppressed(default) else default


def by_action(switch: Switch, default: Value, fill_in: Callable[[str], str]) -> Candidate:
    """Return the candidate of a switch that starts from this default. `fill_in` completes its help text."""
    is_required = switch.usual("required") is True
    value = UNBOUND if is_required else each_leaf(default, partial(_converted, switch))
    steps = partial(_with_choices, switch), partial(_with_flag, switch), partial(commands.with_description, fill_in)
    return switch.candidate(value, _type_of(switch), *steps)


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
    return with_constraints(of_range(choices), entry)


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


def _with_flag(switch: Switch, entry: Entry) -> Entry:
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
        #: What `set_defaults` has given on each parser, by destination. None stands for all.
        self._presets: dict[Command, LaterDefaults] = defaultdict(LaterDefaults)
        #: The title of each part of a parser that has one.
        self.titles: dict[Value, str | None] = {}
        #: Stands for every parser that was made somewhere else.
        self.given = Command()
        self.commands.append(self.given)
        #: How many problems there were when the arguments were parsed, after which the program itself begins.
        self._harmless_from: int | None = None
        #: The file and line of each call that was given a parser. A warning about one of these always stands.
        self._handed_to: set[tuple[str | None, int | None]] = set()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if self._is_past_parsing(call):
            return Unknown()
        self.passing(call)
        made = self._new_instance(call, name)
        if made is not NOT_MINE:
            return made
        method = commands.method_name(call)
        if not (self.command_by_object or self.given.switches or method in (*self.declaring, *self.dividing)):
            return NOT_MINE
        receiver = commands.receiver_of(call) if self.is_unread(call.callee) else None
        if self.command_of(receiver) is None and not self._is_given_parser(call, method, receiver):
            self._note_if_handed_on(call, name)
            return NOT_MINE
        if method not in self.declaring:
            return self.method(call, method, receiver)
        switch = self.declare(call, receiver)
        return OpaqueCall((), f"{self.maker}.{method}", (), switch.assigned if switch else {})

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

    def is_unread(self, callee: Value) -> bool:
        """Return whether the callee may be a method of the library's, and is none of the project's."""
        return isinstance(callee, Unknown) or (isinstance(callee, Bound) and not isinstance(callee.method, Function))

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        """Take a parser as the target. A subclass that adds its own options is read by making one."""
        self._harmless_from = None
        if self._is_subclass(target):
            initialiser = target.method("__init__")
            parameters = parameters_of(initialiser)[1:] if initialiser else []
            needed = [Unknown() for parameter in parameters if parameter.arg not in initialiser.defaults]
            target = self.context.machine.attempt(call_value, target.frame, target, *needed)
        return super().candidates_of(target)

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        problems = self.context.machine.problems
        if self.only_declares and self._harmless_from is not None:
            later = problems[self._harmless_from :]
            kept = [item for item in later if item.code != Code.INCOMPLETE or (item.path, item.line) in self._handed_to]
            problems[self._harmless_from :] = kept
        self._harmless_from = None
        return super().after_listing(candidates)

    def parser_of(self, receiver: Value) -> Command:
        """Return the parser whose method is called."""
        return self.command_of(receiver) or self.given

    def part_of(self, command: Command, title: Argument | None = None) -> OpaqueCall:
        """Return an object through which options are added to the parser, under a title if it has one."""
        part = OpaqueCall((), self.maker)
        usual = title and self.context.machine.settle(title.value)
        self.command_by_object[part] = command
        self.titles[part] = usual.strip().rstrip(":") if isinstance(usual, str) else None
        return part

    def declare(self, call: Call, receiver: Value) -> Switch | None:
        """Add the option that a call describes to the parser, or to a part of it."""
        texts = self.texts_of(call, call.values)
        if not texts or not texts[0].startswith(_FLAG_STARTS):
            return None  # a positional argument is no option
        self._harmless_from = None
        command = self.parser_of(receiver)
        switch = self.new_switch(call, texts, texts)
        named = switch.usual("dest")
        switch.destination = named if isinstance(named, str) else switch.name.lstrip("-+").replace("-", "_")
        switch.group = self.titles.get(receiver)
        if "default" not in switch.keywords and (preset := self._preset(command, switch)):
            switch.keywords["default"] = preset
        if command.settings.get("conflict_handler") == "resolve":
            command.switches = [other for other in command.switches if not set(other.flags) <= set(switch.flags)]
            for other in command.switches:
                other.flags = tuple(flag for flag in other.flags if flag not in switch.flags)
        command.switches.append(switch)
        return switch

    def candidate_of(self, switch: Switch, way: Way) -> Candidate:
        switch, first = map(self.with_later_default, (switch, way[-1].sharing(switch)[0]))
        default = declared_default(switch)
        if summarise(declared_default(first)) != summarise(default):
            default = NO_DEFAULT  # that of the first flag of the destination counts
        if _EDITS_ACTIONS.search(switch.site.frame.source.text):
            default = NO_DEFAULT
        return by_action(switch, default, partial(filled_in, switch, way[-1].settings.get("prog")))

    def with_later_default(self, switch: Switch) -> Switch:
        """Return the switch with the default that `set_defaults` has given it, and with its assigned attributes."""
        later = self._later.instead_of(switch, switch.keywords.get("default"), declared_default(switch))
        # The assignment may have stood in a branch.
        assigned = {name: Argument(value if name == "help" else Unknown()) for name, value in switch.assigned.items()}
        return replace(switch, keywords=switch.keywords | ({"default": later} if later else {}) | assigned)

    def inherit(self, command: Command, parent: Command) -> None:
        """Give a parser the switches of a parent, which is then not listed, and the defaults for later switches."""
        self.commands = [other for other in self.commands if other is not parent]
        command.switches += parent.switches
        for destination in self._presets[parent].last:
            if default := self._presets[parent].instead_of(destination, None, Unknown()):
                self._presets[command].give(self.context.machine, destination, default)

    def _preset(self, command: Command, switch: Switch) -> Argument | None:
        """Return the default that the parser held for the switch before it was declared."""
        general = command.settings.get("argument_default")
        declared = self._presets[command].instead_of(None, None if general is None else Argument(general))
        return self._presets[command].instead_of(switch.destination, declared, declared_default(switch))

    def _set_defaults(self, call: Call, command: Command) -> None:
        others = [] if call.complete else [(None, Argument(Unknown()))]
        for destination, default in (*others, *call.kwargs.items()):
            self._presets[command].give(self.context.machine, destination, default)
            for switch in command.switches:
                if destination in (None, switch.destination):
                    self._later.give(self.context.machine, switch, default)

    def _is_past_parsing(self, call: Call) -> bool:
        """Return whether the call is the program's own work, which is costly to follow and adds no option."""
        if self._harmless_from is None or not self.only_declares:
            return False
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if not isinstance(callee, Function | Class) or self._is_subclass(callee):
            return False
        text = "\n".join(callee.frame.source.lines[callee.node.lineno - 1 : callee.node.end_lineno]).lower()
        if any(word in text for word in (*self.declaring, "parse_arg", "parser(", "parser)", "parser,")):
            return False
        # It may still name a function of its module that leads to a declaration.
        index = self.context.machine.modules.index(callee.frame.module)
        leading = (index.source.tree.body[at] for method in self.declaring for at in index.mentioning(method))
        return all(node is not callee.node for node in leading)

    def _is_given_parser(self, call: Call, method: str, receiver: Value) -> bool:
        if not isinstance(receiver, Unknown | Instance):
            return False
        if method not in self.declaring:
            return method in self.dividing or (method == "set_defaults" and bool(self.given.switches))
        if isinstance(receiver, OpaqueCall) and len(call.given) < 2:
            return False  # a browser's `add_argument("--headless")` declares no flag
        first = next(iter(call.values), None)
        return not isinstance(first, str) or first.startswith(_FLAG_STARTS)

    def _note_if_handed_on(self, call: Call, name: str) -> None:
        """Note a call that is given a parser, and warn if it cannot be followed."""
        objects = (value for value in call.given if isinstance(value, Unknown | Instance))
        if not any(map(self.command_of, objects)):
            return
        self._handed_to.add((str(call.frame.source.path), getattr(call.node, "lineno", None)))
        callee = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
        is_foreign = isinstance(callee, External) and not self.context.is_understood(name)
        may_add_options = isinstance(callee, Unknown) or (is_foreign and not name.startswith("argcomplete."))
        if may_add_options and self._harmless_from is None:
            what = f"install {name.partition('.')[0]}" if name else "document the function that it stands for"
            self.warn(call, f"this call cannot be followed, so options that it adds to the parser are missing; {what}")

    def _new_instance(self, call: Call, name: str) -> Value:
        """Make a parser, if the call is that of the parser's class or of a subclass that leaves it the work."""
        if name == self.maker:
            made: Value = OpaqueCall((), self.maker)
        elif name == f"{self.maker}.__init__":
            made = call.callee.receiver if isinstance(call.callee, Bound) else next(iter(call.values), None)
        elif self._is_subclass(call.callee) and not call.callee.method("__init__"):
            made = Instance(call.callee)
        else:
            return NOT_MINE
        if isinstance(made, Instance):
            commands.with_methods(made, self.maker, self.declaring)
        if isinstance(made, Unknown | Instance):
            self.new_command(call, made)
        return None if name.endswith(".__init__") else made

    def _is_subclass(self, value: Value) -> bool:
        return isinstance(value, Class) and self.maker in value.external_bases


class Argparse(Parsers):
    """Parsers and their subclasses, with groups, parents and subcommands."""

    maker = "argparse.ArgumentParser"
    machinery = ("argparse.ArgumentParser*",)
    declaring = ("add_argument",)
    dividing = ("add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        command = self.parser_of(receiver)
        if name == "add_argument_group":
            return self.part_of(command, argument_at(call, (0, "title")))
        if name in ("add_mutually_exclusive_group", "add_subparsers"):
            return self.part_of(command, Argument(self.titles.get(receiver)))
        if name == "add_parser":
            return self._new_subcommand(call, command)
        return super().method(call, name, receiver)

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        """Give a command of Django's a parser, and take that as the target."""
        if isinstance(target, Class) and target.method("handle") and (method := target.method("add_arguments")):
            parser = self.part_of(Command())
            self.context.machine.attempt(call_value, target.frame, Bound(Instance(target), method), parser)
            return super().candidates_of(parser)
        return super().candidates_of(target)

    def new_command(self, call: Call, made: Value) -> Command:
        command = super().new_command(call, made)
        for parent in map(self.command_of, as_list(command.settings.get("parents") or [])):
            if parent is None:
                message = "a parent of this parser cannot be read, so its options are missing; document it by itself"
                self.warn(call, message)
            else:
                self.inherit(command, parent)
        return command

    def _new_subcommand(self, call: Call, parent: Command) -> Value:
        given = argument_at(call, (0, "name"))
        name = given and self.context.machine.settle(given.value)
        made = OpaqueCall((), self.maker)
        command = self.new_command(call, made)
        command.name = name if isinstance(name, str) else UNNAMED
        parent.adopt(command)
        return made
