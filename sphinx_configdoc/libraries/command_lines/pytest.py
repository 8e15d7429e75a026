"""pytest's `pytest_addoption` hook."""

from __future__ import annotations

from dataclasses import replace

from sphinx_configdoc.interpreter import Argument, Call, Function, Module, Value, call_value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at

from .commands import NO_DEFAULT, Command, Switch, type_name
from .parsers import Parsers

#: Each type of a configuration key, with the value that the key has unless it is given one.
_KEY_TYPES: dict[str | None, Value] = {
    **{kind: [] for kind in ("paths", "pathlist", "args", "linelist")},
    None: "",
    "string": "",
    "str": "",
    "bool": False,
    "int": 0,
    "float": 0.0,
}


class Pytest(Parsers):
    """`addoption` is argparse's `add_argument`, and `addini` declares a key of the configuration file."""

    packages = ("pytest", "_pytest")
    maker = "pytest.Parser"
    machinery = ("pytest.Parser*",)
    declaring = ("addoption", "_addoption")
    dividing = ("getgroup", "addini")

    def is_own(self, function: Function) -> bool:
        return function.name.startswith("_pytest.config.argparsing.")

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        command = self.parser_of(receiver)
        if name == "getgroup":
            title = argument_at(call, (0, "name"))
            return self.part_of(command, title.value if title else None)
        if name == "addini":
            self._add_key(call, command)
            return None
        return super().method(call, name, receiver)

    def after_run(self, module: Module) -> None:
        """Call the `pytest_addoption` of a plugin's module."""
        hook = module.scope.names.get("pytest_addoption")
        if isinstance(hook, Function):
            self.only_declares = True
            arguments = [self.part_of(self.new_command({})) for _ in hook.node.args.args]
            self.context.machine.attempt(call_value, hook.frame, hook, *arguments)

    def candidate_of(self, switch: Switch, command: Command) -> Candidate:
        if switch.flags:
            return super().candidate_of(switch, command)
        kind = switch.usual("type")
        if not isinstance(kind, str | None):
            kind = type_name(kind) or "?"
        implied = _KEY_TYPES.get(kind, NO_DEFAULT)
        return switch.candidate(
            switch.given("default", implied), type(implied).__name__ if kind in _KEY_TYPES else None
        )

    def _add_key(self, call: Call, command: Command) -> None:
        named: dict[str, Argument] = dict(zip(("name", "help", "type", "default"), call.args, strict=False))
        named |= call.kwargs
        name = self.context.machine.settle(named["name"].value) if "name" in named else None
        if not isinstance(name, str):
            message = "the name of this option cannot be known without running the code; write it out as a text"
            self.context.incomplete(call.frame, call.node, message)
            return
        switch = self.sites.switch(replace(call, kwargs=named), [name], [], name)
        self.add(command, switch)
