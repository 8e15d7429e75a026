"""pytest's `pytest_addoption` hook."""

from dataclasses import replace

from sphinx_configdoc.interpreter import Bound, Call, Function, Module, Value, call_value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at

from .argparse import Parsers
from .commands import NO_DEFAULT, Command, Switch, Way, type_name

#: Each type of a configuration key, with the value that the key has unless it is given one.
_KEY_TYPES: dict[str | None, Value] = {
    **{kind: [] for kind in ("paths", "pathlist", "args", "linelist")},
    **dict.fromkeys((None, "string", "str"), ""),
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

    def is_unread(self, callee: Value) -> bool:
        """Also count the methods whose source is read, because pytest itself is the target."""
        name = getattr(callee.method, "name", "") if isinstance(callee, Bound) else ""
        return name.startswith("_pytest.config.argparsing.") or super().is_unread(callee)

    def method(self, call: Call, name: str, receiver: Value) -> Value:
        if name == "getgroup":
            return self.part_of(self.parser_of(receiver), argument_at(call, (0, "name")))
        if name == "addini":
            self._add_key(call, self.parser_of(receiver))
            return None
        return super().method(call, name, receiver)

    def after_run(self, module: Module) -> None:
        """Call the `pytest_addoption` of a plugin's module."""
        hook = module.scope.names.get("pytest_addoption")
        if isinstance(hook, Function):
            self.only_declares = True
            arguments = [self.part_of(self.given) for _ in hook.node.args.args]
            self.context.machine.attempt(call_value, hook.frame, hook, *arguments)

    def candidate_of(self, switch: Switch, way: Way) -> Candidate:
        if switch.flags:
            return super().candidate_of(switch, way)
        given = switch.usual("type")
        implied = _KEY_TYPES.get(given if isinstance(given, str | None) else type_name(given) or "?", NO_DEFAULT)
        kind = None if implied is NO_DEFAULT else type(implied).__name__
        return switch.candidate(switch.given("default", implied), kind)

    def _add_key(self, call: Call, command: Command) -> None:
        named = dict(zip(("name", "help", "type", "default"), call.args, strict=False)) | call.kwargs
        name = self.context.machine.settle(named["name"].value) if "name" in named else None
        if isinstance(name, str):
            command.switches.append(self.new_switch(replace(call, kwargs=named), [name], [], name))
        else:
            self.warn(call, "the name of this option cannot be known without running the code; write it out as a text")
