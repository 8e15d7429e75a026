"""click's commands, groups and decorators."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from sphinx_configdoc.interpreter import (
    Argument,
    Bound,
    Call,
    Class,
    External,
    Frame,
    Function,
    Import,
    Instance,
    Module,
    OpaqueCall,
    Unknown,
    Value,
    operand,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at
from sphinx_configdoc.loaders.python.library import NOT_MINE
from sphinx_configdoc.source.files import SourceFile
from sphinx_configdoc.source.syntax import FunctionNode, dotted, last_part

from .click_options import ClickOption, flags_in, overrides
from .commands import Command, CommandLine, Switch, receiver_of

_COMMAND = "click.Command"
_CLASSES = ("click.Command", "click.Group", "click.core.Command", "click.core.Group")
_MAKING = ("command", "group")
_PLAIN_FLAG = {"is_flag": True, "expose_value": False}
#: The decorators that add an option of click's own, with its flag and its keywords.
_READY_MADE: dict[str, tuple[str, dict[str, Value]]] = {
    "version_option": ("--version", _PLAIN_FLAG | {"help": "Prints the version."}),
    "help_option": ("--help", _PLAIN_FLAG | {"help": "Prints the help."}),
    "confirmation_option": ("--yes", _PLAIN_FLAG | {"help": "Goes ahead without asking."}),
    "password_option": ("--password", {"prompt": True, "hide_input": True}),
}
_LISTING_METHODS = ("list_commands", "get_params")


class Click(CommandLine):
    """Decorators are applied from the bottom up, so options wait until the command is made."""

    packages: tuple[str, ...] = ("click", "rich_click", "asyncclick")
    machinery = ("click.*",)
    reader = ClickOption

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: What applying each decorator does to a function.
        self._decorators: dict[Value, Callable[[Value], Value]] = {}
        self._waiting: list[Switch] = []
        self._objects: dict[Value, Switch] = {}
        #: Where each command is defined.
        self._definitions: dict[Command, tuple[Call, FunctionNode | None]] = {}
        #: The names that the target mentions, if it is a function, and the commands that it has started.
        self._mentioned: set[str] = set()
        self._started: set[Command | None] = set()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        self.sites.note(call)
        self._note_start(call)
        if isinstance(call.callee, OpaqueCall) and call.callee in self._decorators and call.args:
            self.context.registry.claim()
            return self._decorators[call.callee](call.values[0])
        if _is_bare_subclass(call.callee):
            return self._made_by_class(call, Instance(call.callee))
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if name.partition(".")[0] not in self.packages or not isinstance(callee, External):
            return NOT_MINE
        return self._own_call(call, name, last_part(name))

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        if isinstance(target, Function):
            self._mentioned = {last_part(dotted(node)) for node in ast.walk(target.node)} - {""}
        candidates = super().candidates_of(target)
        if self.chosen:
            self._run_importers(self.chosen)
        return candidates

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        if not self.chosen:
            self._list_under_their_names()
        listed = [self.chosen] if self.chosen else [command for command in self.commands if not command.parent]
        for root in listed:
            for way in root.walk():
                if not self.is_way_hidden(way):
                    self._warn_of_unread(way[-1])
        return super().after_listing(candidates)

    def is_hidden(self, switch: Switch) -> bool:
        return switch.usual("hidden") is True

    def candidate_of(self, switch: Switch, command: Command) -> Candidate:
        named = switch.usual("envvar")
        given = named if isinstance(named, list | tuple) else [named]
        variables = [variable for variable in given if isinstance(variable, str)]
        prefix = self._prefix_of(command)
        if prefix and switch.usual("allow_from_autoenv", True) is True and switch.usual("expose_value") is not False:
            variables.append(f"{prefix}_{switch.destination.upper()}")
        option = self.reader(self._with_mapped_default(switch, command))
        sharing = [other for other in command.switches if other.destination == switch.destination]
        others = [self.reader(self._with_mapped_default(other, command)) for other in sharing if other is not switch]
        return option.candidate(variables, others)

    def _own_call(self, call: Call, name: str, verb: str) -> Value:
        if name.removesuffix(".__init__") in _CLASSES and isinstance(instance := receiver_of(call), Instance):
            self._made_by_class(call, instance)
            return None
        if verb in _MAKING:
            return self._command_decorator(call, self.command_of(receiver_of(call)))
        if verb == "option" or verb in _READY_MADE:
            switch = self._switch(call, call.values) if verb == "option" else self._ready_made(call, verb)
            return self._decorator(lambda function: self._attach(switch, function))
        if verb == "argument":
            return self._decorator(lambda function: function)
        if verb in ("pass_context", "pass_obj") and call.args:
            return call.values[0]
        return self._other(call, name, verb)

    def _other(self, call: Call, name: str, verb: str) -> Value:
        result = OpaqueCall((), name, tuple(map(self.context.machine.freeze, call.values)), self._settings(call))
        if verb == "Option":
            declared = argument_at(call, (0, "param_decls"))
            texts = self.context.machine.settle(declared.value) if declared else None
            if switch := self._switch(call, texts if isinstance(texts, list | tuple) else [texts]):
                self._objects[result] = switch
        elif verb in ("Command", "Group"):
            return self._new_command(call, None, None)
        elif verb == "add_command" and (group := self.command_of(receiver_of(call))):
            self._add_command(call, group)
        return result

    def _settings(self, call: Call) -> dict[str, Value]:
        return {keyword: self.context.machine.freeze(value) for keyword, value in call.keywords.items()}

    def _decorator(self, apply: Callable[[Value], Value]) -> OpaqueCall:
        decorator = OpaqueCall((), "click.decorator")
        self._decorators[decorator] = apply
        return decorator

    def _ready_made(self, call: Call, verb: str) -> Switch | None:
        flag, keywords = _READY_MADE[verb]
        flags = call.values[1:] if verb == "version_option" else call.values
        arguments = {name: Argument(value) for name, value in keywords.items()}
        return self._switch(replace(call, kwargs=arguments | call.kwargs), flags or [flag])

    def _switch(self, call: Call, declared: Sequence[Value]) -> Switch | None:
        texts = self.texts_of(call, declared)
        if not texts:
            return None
        on, off = flags_in(texts)
        switch = self.sites.switch(call, texts, [*on, *off], "")
        panel = switch.usual("rich_help_panel")
        switch.group = panel if isinstance(panel, str) else None
        own_name = next((text for text in texts if text.isidentifier()), None)
        switch.destination = own_name or switch.name.lstrip("-").replace("-", "_").lower()
        if off:
            switch.keywords["opposite"] = Argument(off[0])
        return switch

    def _attach(self, switch: Switch | None, decorated: Value) -> Value:
        command = self.command_of(decorated)
        if switch and command:
            self.add(command, switch)
        elif switch:
            self._waiting.insert(0, switch)
        return decorated

    def _command_decorator(self, call: Call, group: Command | None) -> Value:
        if call.args and isinstance(call.values[0], Function):  # it is used without parentheses
            return self._new_command(replace(call, args=[]), group, call.values[0])
        return self._decorator(lambda function: self._new_command(call, group, function))

    def _new_command(self, call: Call, group: Command | None, function: Value) -> OpaqueCall:
        definition = _definition_under(call, function)
        settings = self._settings(call)
        name = self.context.machine.settle(next(iter(call.values), settings.get("name")))
        command = Command(name if isinstance(name, str) else _name_after(definition), settings)
        if definition:
            settings.setdefault("help", (ast.get_docstring(definition) or "").partition("\f")[0].replace("\b", ""))
        for switch in self._switches_for(call, settings.get("params"), is_decorator=function is not None):
            self.add(command, switch)
        result = OpaqueCall((), _COMMAND)
        self.command_by_object[result] = command
        self._definitions[command] = call, definition
        self.commands.append(command)
        if group:
            group.adopt(command)
        return result

    def _made_by_class(self, call: Call, instance: Instance) -> Instance:
        command = self.command_by_object[instance] = self.command_by_object[self._new_command(call, None, None)]
        command.settings["cls"] = instance.of
        return self.with_methods(instance, "click.Group", (*_MAKING, "add_command"))

    def with_methods(self, instance: Instance, base: str, methods: Sequence[str]) -> Instance:
        """Return the instance with those methods of the library's class that its own does not override."""
        for method in methods:
            if not overrides(instance.of, [method]):
                instance.scope.names[method] = Bound(instance, External(f"{base}.{method}"))
        return instance

    def _switches_for(self, call: Call, objects: Value, is_decorator: bool) -> list[Switch]:
        listed = objects if isinstance(objects, list | tuple) else [objects]
        if objects and not all(isinstance(item, OpaqueCall) and "click." in item.maker for item in listed):
            message = "some of these parameters cannot be read, so they are missing; declare them with click.option"
            self.context.incomplete(call.frame, call.node, message)
        switches = [self._objects[item] for item in listed if isinstance(item, OpaqueCall) and item in self._objects]
        if is_decorator:
            switches += self._waiting
            self._waiting = []
        return switches

    def _add_command(self, call: Call, group: Command) -> None:
        given, name = argument_at(call, (0, "cmd")), argument_at(call, (1, "name"))
        command = self.command_of(given.value) if given else None
        if command is None:
            message = "this subcommand cannot be read, so its options are missing; document it by itself"
            self.context.incomplete(call.frame, call.node, message)
        else:
            if name and isinstance(name.value, str) and not command.parent:
                command.name = name.value
            group.adopt(command)

    def _run_importers(self, group: Command) -> None:
        """Run the modules that are imported only so that their `@group.command()` runs."""
        call = self._definitions[group][0]
        modules = self.context.machine.modules
        modules.run_whole(call.frame.module)
        uses = [f"@{name}." for name in self._names_of(group)]
        for value in list(call.frame.module.scope.names.values()):
            if isinstance(value, Import) and value.name.partition(".")[0] == self.context.package:
                module = modules.get(value.name)
                if isinstance(module, Module) and module.source and any(use in module.source.text for use in uses):
                    modules.run_whole(module)

    def _names_of(self, command: Command) -> list[str]:
        """Return the names by which the code of its module knows a command."""
        call, definition = self._definitions[command]
        held = call.frame.module.scope.names.items()
        objects = {name: value for name, value in held if isinstance(value, OpaqueCall | Instance)}
        names = [name for name, value in objects.items() if self.command_by_object.get(value) is command]
        return [definition.name, *names] if definition else names

    def _list_under_their_names(self) -> None:
        """Treat several commands of one module as the subcommands of a group, so that they are told apart."""
        roots = [command for command in self.commands if not command.parent]
        for command in roots:
            is_whole = self._definitions[command][0].frame.module.whole
            command.is_lent = not (self._is_used(command) if self.only_declares else is_whole)
        own = [command for command in roots if not command.is_lent]
        if len([command for command in own if not command.is_hidden]) > 1:
            self.chosen = Command(subcommands=own)

    def _note_start(self, call: Call) -> None:
        if isinstance(call.callee, OpaqueCall | Instance):
            self._started.add(self.command_by_object.get(call.callee))

    def _is_used(self, command: Command) -> bool:
        """Return whether the function that is the target makes the command, starts it or names it."""
        is_made = self._definitions[command][0].frame.function is not None
        return is_made or command in self._started or not self._mentioned.isdisjoint(self._names_of(command))

    def _warn_of_unread(self, command: Command) -> None:
        if command not in self._definitions:
            return
        call, definition = self._definitions[command]
        cls = command.settings.get("cls")
        if isinstance(cls, Class) and overrides(cls, _LISTING_METHODS) and not command.subcommands:
            message = f"{cls.node.name} finds its subcommands or options as it runs; document each by itself"
            self.context.incomplete(call.frame, call.node, message)
        for decorator in definition.decorator_list if definition else ():
            self._warn_if_unread(call.frame, decorator)

    def _warn_if_unread(self, frame: Frame, decorator: ast.expr) -> None:
        named = decorator.func if isinstance(decorator, ast.Call) else decorator
        found = self.context.machine.attempt(operand, frame, named) if dotted(named) else None
        if isinstance(found, External) and not self.context.is_understood(found.name):
            package = found.name.partition(".")[0]
            message = f"{found.name} cannot be read, so options that it adds are missing; install {package}"
            self.context.incomplete(frame, decorator, message)

    def _context_setting(self, command: Command, name: str) -> Value:
        """Return a setting from `cli(name=...)`, which stands in code that does not run here, or from the command."""
        machine = self.context.machine
        frame = self._definitions[command][0].frame
        for node in _nodes_naming(frame.source, name):
            if isinstance(node, ast.Call) and (given := [item.value for item in node.keywords if item.arg == name]):
                if (dotted(node.func) or "").removesuffix(".main") in self._names_of(command):
                    return machine.attempt(machine.freeze, machine.attempt(operand, frame, given[0]))
        return self._item(command.settings.get("context_settings"), name)

    def _item(self, table: Value, key: str) -> Value:
        """Return an item of a dict, whose other items need not be known."""
        table = table if isinstance(table, dict) else self.context.machine.settle(table)
        return table.get(key) if isinstance(table, dict) else None

    def _prefix_of(self, command: Command) -> str | None:
        prefix = self.context.machine.settle(self._context_setting(command, "auto_envvar_prefix"))
        if prefix is None and command.parent and (outer := self._prefix_of(command.parent)):
            prefix = f"{outer}_{command.name}" if command.name else None
        return prefix.upper().replace("-", "_") if isinstance(prefix, str) else None

    def _with_mapped_default(self, switch: Switch, command: Command) -> Switch:
        """Return the switch with the default that a `default_map` gives it, which is unknown if the map is."""
        found: Value = None
        lineage = command.lineage()
        for outer, key in zip(lineage, [*(inner.name for inner in lineage[1:]), switch.destination], strict=True):
            if self._assigns_map(outer, switch, command):
                found = Unknown()
            elif (own := self._context_setting(outer, "default_map")) is not None:
                found = own
            if found is not None:
                found = found.get(key) if isinstance(found, dict) else Unknown()
        return switch if found is None else replace(switch, keywords=switch.keywords | {"mapped": Argument(found)})

    def _assigns_map(self, outer: Command, switch: Switch, command: Command) -> bool:
        """Return whether code sets a `ctx.default_map` that may hold the switch's default.

        One that cannot be read counts only in a group's function: an option's callback loads the user's own file.
        """
        call, definition = self._definitions[outer]
        function = outer.settings.get("callback")
        body = function.node if isinstance(function, Function) else definition
        for node in _nodes_naming(call.frame.source, "default_map"):
            if isinstance(node, ast.Assign) and any(last_part(dotted(name)) == "default_map" for name in node.targets):
                table = self.context.machine.settle(self.context.machine.attempt(operand, call.frame, node.value))
                if isinstance(table, dict) and repr(switch.destination) in repr(table):
                    return True
                if not isinstance(table, dict) and outer is not command and body and node in ast.walk(body):
                    return True
        return False


@lru_cache(maxsize=16)
def _nodes_naming(source: SourceFile, word: str) -> list[ast.Call | ast.Assign]:
    """Return the calls and assignments of a file that has the word."""
    nodes = ast.walk(source.tree) if word in source.text else ()
    return [node for node in nodes if isinstance(node, ast.Call | ast.Assign)]


def _definition_under(call: Call, function: Value) -> FunctionNode | None:
    """Return the `def` that the call decorates. What it is given may be another decorator's wrapper."""
    own = function.node if isinstance(function, Function) and isinstance(function.node, FunctionNode) else None
    if function is None or (own and call.node in own.decorator_list):
        return own
    definitions = (node for node in ast.walk(call.frame.source.tree) if isinstance(node, FunctionNode))
    return next((node for node in definitions if call.node in node.decorator_list), own)


def _is_bare_subclass(callee: Value) -> bool:
    """Return whether the value is a command's class of the project's own that leaves making it to click."""
    is_command = isinstance(callee, Class) and any(base in _CLASSES for base in callee.external_bases)
    return is_command and not overrides(callee, ["__init__"])


def _name_after(definition: FunctionNode | None) -> str:
    name = definition.name.lower().replace("_", "-") if definition else ""
    start, _, ending = name.rpartition("-")
    return start if start and ending in ("command", "cmd", "group", "grp") else name
