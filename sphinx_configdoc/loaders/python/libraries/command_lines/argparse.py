"""argparse."""

from __future__ import annotations

from collections.abc import Callable

from .....evaluate import Bound, Call, Class, Function, Instance, Unknown, Value, call_value, parameters_of
from ...arguments import argument_at
from ...drafts import Draft
from .commands import Command
from .parsers import Parsers

_PARSER = "argparse.ArgumentParser"


class Argparse(Parsers):
    """Parsers and their subclasses, with groups, parents and subcommands."""

    maker = _PARSER
    machinery = ("argparse.ArgumentParser*",)
    declaring = ("add_argument",)
    dividing = ("add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name == _PARSER:
            return self.part_of(self._new_parser(call))
        if name == f"{_PARSER}.__init__":
            instance = call.callee.receiver if isinstance(call.callee, Bound) else next(iter(call.values), None)
            if isinstance(instance, Instance):
                self.stands_for(instance, self._new_parser(call))
            return None
        if _is_parser_class(call.callee) and not isinstance(call.callee.find("__init__"), Function):
            instance = Instance(call.callee)
            self.stands_for(instance, self._new_parser(call))
            return instance
        return super().call(call, name, proceed)

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        command = self.parser_of(receiver)
        if name == "add_argument_group":
            title = argument_at(call, (0, "title"))
            return self.part_of(command, title.value if title else None)
        if name in ("add_mutually_exclusive_group", "add_subparsers"):
            return self.part_of(command, self.title_of(receiver))
        if name == "add_parser":
            return self.part_of(self._new_subcommand(call, command))
        return super().method(call, name, receiver)

    def drafts_of(self, target: Value) -> list[Draft] | None:
        """A subclass that adds its own options, or a command of Django's, is read by making one."""
        if _is_parser_class(target):
            target = self._called(target, target.find("__init__"))
        elif isinstance(target, Class) and all(map(_is_method, map(target.find, ("add_arguments", "handle")))):
            parser = self.part_of(self.new_command({}))
            method = Bound(Instance(target), target.find("add_arguments"))
            self.context.machine.attempt(call_value, target.frame, method, parser)
            target = parser
        return super().drafts_of(target)

    def _called(self, cls: Class, initialiser: Value) -> Value:
        parameters = parameters_of(initialiser)[1:] if isinstance(initialiser, Function) else []
        needed = [Unknown() for parameter in parameters if parameter.arg not in initialiser.defaults]
        return self.context.machine.attempt(call_value, cls.frame, cls, *needed)

    def _new_parser(self, call: Call) -> Command:
        self.context.ledger.claim()
        state = self.context.machine.state
        command = self.new_command({name: state.resolved(value) for name, value in call.keywords.items()})
        parents = command.settings.get("parents") or []
        for parent in map(self.command_of, parents if isinstance(parents, list | tuple) else [parents]):
            if parent is None:
                message = "a parent of this parser cannot be read, so its options are missing; document it by itself"
                self.context.incomplete(call.frame, call.node, message)
            else:
                parent.is_lent = True
                command.switches += parent.switches
        return command

    def _new_subcommand(self, call: Call, parent: Command) -> Command:
        given = argument_at(call, (0, "name"))
        name = self.context.machine.settle(given.value) if given else None
        command = self._new_parser(call)
        command.name = name if isinstance(name, str) else "subcommand"
        parent.adopt(command)
        return command


def _is_parser_class(value: Value) -> bool:
    return isinstance(value, Class) and _PARSER in value.external_bases


def _is_method(value: Value) -> bool:
    return isinstance(value, Function)
