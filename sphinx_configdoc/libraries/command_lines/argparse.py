"""argparse."""

from __future__ import annotations

from sphinx_configdoc.interpreter import Bound, Call, Class, Function, Instance, Value, call_value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at

from .commands import Command
from .parsers import Parsers

_PARSER = "argparse.ArgumentParser"


class Argparse(Parsers):
    """Parsers and their subclasses, with groups, parents and subcommands."""

    maker = _PARSER
    machinery = ("argparse.ArgumentParser*",)
    declaring = ("add_argument",)
    dividing = ("add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")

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

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        """Give a command of Django's a parser, and take that as the target."""
        method = target.find("add_arguments") if isinstance(target, Class) else None
        if not isinstance(method, Function) or not isinstance(target.find("handle"), Function):
            return super().candidates_of(target)
        parser = self.part_of(self.new_command({}))
        self.context.machine.attempt(call_value, target.frame, Bound(Instance(target), method), parser)
        return super().candidates_of(parser)

    def new_parser(self, call: Call) -> Command:
        command = super().new_parser(call)
        parents = command.settings.get("parents") or []
        for parent in map(self.command_of, parents if isinstance(parents, list | tuple) else [parents]):
            if parent is None:
                message = "a parent of this parser cannot be read, so its options are missing; document it by itself"
                self.context.incomplete(call.frame, call.node, message)
            else:
                self.inherit(command, parent)
        return command

    def _new_subcommand(self, call: Call, parent: Command) -> Command:
        given = argument_at(call, (0, "name"))
        name = self.context.machine.settle(given.value) if given else None
        command = self.new_parser(call)
        command.name = name if isinstance(name, str) else "subcommand"
        parent.adopt(command)
        return command
