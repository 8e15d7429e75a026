"""optparse."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .....evaluate import Argument, Call, External, Value
from ...arguments import argument_at
from . import actions
from .commands import Command
from .parsers import Parsers
from .switches import NO_DEFAULT, Meaning, Switch, with_description

_PARSER = "optparse.OptionParser"
_CONVERTERS = {"int": "int", "long": "int", "float": "float", "string": "str", "str": "str", "choice": "str"}


class Optparse(Parsers):
    """Its options are argparse's, but that a type has a name, a switch starts from None, and the last default wins."""

    maker = _PARSER
    machinery = ("optparse.OptionParser*",)
    declaring = ("add_option",)
    dividing = ("add_option_group",)

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name == _PARSER:
            if "option_list" in call.kwargs:
                self._warn_of_objects(call)
            return self.part_of(self.new_command({}))
        if name == "optparse.OptionGroup" and call.args:
            title = argument_at(call, (1, "title"))
            return self.part_of(self.parser_of(call.values[0]), title.value if title else None)
        return super().call(call, name, proceed)

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        if name == "add_options":
            self._warn_of_objects(call)
        if name == "set_default" and len(call.args) == 2 and isinstance(call.values[0], str):
            return super().method(replace(call, kwargs={call.values[0]: call.args[1]}), "set_defaults", receiver)
        if name != "add_option_group" or not call.args:
            return super().method(call, name, receiver)
        if self.command_of(call.values[0]):
            return call.values[0]
        return self.part_of(self.parser_of(receiver), call.values[0])

    def meaning_of(self, switch: Switch, command: Command) -> Meaning | None:
        if actions.is_suppressed(switch.usual("help")):
            return None
        sharing = [self.with_later_default(other) for other in command.switches if _shares(other, switch)]
        defaults = [other.keywords["default"] for other in sharing if "default" in other.keywords]
        switch.keywords["default"] = defaults[-1] if defaults else Argument(switch.given("default"))
        kind = switch.usual("type")
        if isinstance(kind, str) and kind in _CONVERTERS:
            switch.keywords["type"] = Argument(External(f"builtins.{_CONVERTERS[kind]}"))
        default = NO_DEFAULT if switch.usual("action") in ("help", "version") else switch.given("default")
        meaning = actions.meaning_of(switch, default)
        usual = self.context.machine.settle(default)
        meaning.amendments.append(partial(with_description, lambda text: text.replace("%default", _shown(usual))))
        return meaning

    def _warn_of_objects(self, call: Call) -> None:
        message = "options that are added as objects are not read; add them with add_option, or write a dump file"
        self.context.incomplete(call.frame, call.node, message)


def _shares(one: Switch, other: Switch) -> bool:
    return one.destination == other.destination


def _shown(default: Value) -> str:
    if default is None:
        return "none"
    return str(default) if isinstance(default, str | int | float) else "…"
