"""optparse."""

import re
from collections.abc import Callable
from dataclasses import replace

from sphinx_configdoc.interpreter import Argument, Call, External, OpaqueCall, Unknown, Value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at

from ..shared.conversions import as_list
from .argparse import Parsers, by_action
from .commands import NO_DEFAULT, Command, Switch, Way, type_name

_CONVERTERS = {"int": "int", "long": "int", "float": "float", "string": "str", "str": "str", "choice": "str"}


class Optparse(Parsers):
    """Its options are argparse's, but that a type has a name, a switch starts from None, and the last default wins."""

    maker = "optparse.OptionParser"
    machinery = ("optparse.Option*",)
    declaring = ("add_option",)
    dividing = ("add_option_group",)

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name in ("optparse.make_option", "optparse.Option"):
            self.context.registry.claim()
            option = OpaqueCall((), "optparse.Option")
            self.call_by_object[option] = call
            return option
        if name == "optparse.OptionGroup" and call.args:
            return self.part_of(self.parser_of(call.values[0]), argument_at(call, (1, "title")))
        return super().call(call, name, proceed)

    def new_command(self, call: Call, made: Value) -> Command:
        command = super().new_command(call, made)
        self._add_objects(call, command.settings.get("option_list") or [], made)
        return command

    def declare(self, call: Call, receiver: Value) -> Switch | None:
        first = self.context.machine.resolved(next(iter(call.values), None))
        declaring = self.call_by_object.get(first, call) if isinstance(first, OpaqueCall) else call
        return super().declare(declaring, receiver)

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        if name == "add_options" and call.args:
            self._add_objects(call, self.context.machine.resolved(call.values[0]), receiver)
        if name == "set_default" and len(call.args) == 2 and isinstance(call.values[0], str):
            return super().method(replace(call, kwargs={call.values[0]: call.args[1]}), "set_defaults", receiver)
        if name != "add_option_group" or not call.args:
            return super().method(call, name, receiver)
        group = call.args[0]
        return group.value if self.command_of(group.value) else self.part_of(self.parser_of(receiver), group)

    def candidate_of(self, switch: Switch, way: Way) -> Candidate:
        sharing = map(self.with_later_default, way[-1].sharing(switch))
        defaults = [other.keywords["default"] for other in sharing if "default" in other.keywords]
        switch.keywords["default"] = defaults[-1] if defaults else Argument(switch.given("default"))
        kind = switch.usual("type")
        if isinstance(kind, str) and kind in _CONVERTERS:
            switch.keywords["type"] = Argument(External(f"builtins.{_CONVERTERS[kind]}"))
        default = NO_DEFAULT if switch.usual("action") in ("help", "version") else switch.given("default")
        if type_name(switch.usual("type")) == "int" and re.match(r"0.", str(switch.usual("default"))):
            default = Unknown()  # optparse reads such a text in another base
        shown = _shown(self.context.machine.settle(default))
        return by_action(switch, default, lambda text: text.replace("%default", shown))

    def _add_objects(self, call: Call, options: Value, receiver: Value) -> None:
        for option in as_list(options):
            self.declare(replace(call, args=[Argument(option)], kwargs={}), receiver)


def _shown(default: Value) -> str:
    if default is None:
        return "none"
    return str(default) if isinstance(default, str | int | float) else "…"
