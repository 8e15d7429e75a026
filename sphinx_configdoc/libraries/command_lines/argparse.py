"""argparse."""

from __future__ import annotations

from sphinx_configdoc.interpreter import Argument, Bound, Call, Class, Instance, OpaqueCall, Value, call_value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at

from ..shared.conversions import as_list
from .commands import UNNAMED, Command
from .parsers import Parsers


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
