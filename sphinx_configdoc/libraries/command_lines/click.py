"""click's commands, groups and decorators."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import repeat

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
    Scope,
    Unknown,
    Value,
    operand,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at
from sphinx_configdoc.loaders.python.library import NOT_MINE
from sphinx_configdoc.source.files import SourceFile, absolute_module
from sphinx_configdoc.source.locate import own_modules
from sphinx_configdoc.source.syntax import FunctionNode, dotted, last_part

from ..shared.conversions import as_list
from .click_options import ClickOption
from .commands import UNNAMED, Command, CommandLine, Switch, Way, receiver_of, with_methods

_PLAIN_FLAG = {"is_flag": True, "expose_value": False}
#: The decorators that add an option of click's own, with its flag and its keywords.
_READY_MADE: dict[str, tuple[str, dict[str, Value]]] = {
    "version_option": ("--version", _PLAIN_FLAG | {"help": "Prints the version."}),
    "help_option": ("--help", _PLAIN_FLAG | {"help": "Prints the help."}),
    "confirmation_option": ("--yes", _PLAIN_FLAG | {"help": "Goes ahead without asking."}),
    "password_option": ("--password", {"prompt": True, "hide_input": True}),
}
#: The settings that bear on options, and that a call of the command can give too.
_AT_START = ("auto_envvar_prefix", "default_map")
#: A call with one of those: where it stands, the call, and the command that it starts if that is known.
_Start = tuple[Frame, ast.Call, Command | None]


class Click(CommandLine):
    """Decorators are applied from the bottom up, so options wait until the command is made."""

    packages: tuple[str, ...] = ("click", "rich_click", "asyncclick")
    machinery = ("click.*",)
    reader = ClickOption
    #: The classes of commands, and those of their methods that add to one.
    classes: tuple[str, ...] = ("click.Group", "click.Command", "click.core.Command", "click.core.Group")
    methods = ("command", "group", "add_command")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: What applying each decorator does to a function.
        self._decorators: dict[Value, Callable[[Value], Value]] = {}
        self._waiting: list[Switch] = []
        self._objects: dict[Value, Switch | None] = {}
        #: The `def` that each command is made of.
        self._definitions: dict[Command, FunctionNode | None] = {}
        #: The names that the target mentions, if it is a function, and the commands that it has started.
        self._mentioned: set[str] = set()
        self._started: set[Command | None] = set()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        self.passing(call)
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if isinstance(callee, OpaqueCall | Instance):
            self._started.add(self.command_by_object.get(callee))
            if callee in self._decorators and call.args:
                self.context.registry.claim()
                return self._decorators[callee](call.values[0])
        if isinstance(callee, Class) and set(self.classes) & set(callee.external_bases):
            return NOT_MINE if callee.method("__init__") else self._made_by_class(call, Instance(callee))
        if name.partition(".")[0] not in self.packages or not isinstance(callee, External):
            return NOT_MINE
        if name.removesuffix(".__init__") in self.classes and isinstance(instance := receiver_of(call), Instance):
            self._made_by_class(call, instance)
            return None
        return self.own_call(call, name, last_part(name))

    def own_call(self, call: Call, name: str, verb: str) -> Value:
        """Return the result of a call into the library. `verb` is the last part of its name."""
        if verb in ("command", "group"):
            group = self.command_of(receiver_of(call))
            if call.args and isinstance(call.values[0], Function):  # it is used without parentheses
                return self._decorated(replace(call, args=[]), group, call.values[0])
            return self.decorator(partial(self._decorated, call, group))
        if verb == "option" or verb in _READY_MADE:
            switch = self.switch_of(call, call.values) if verb == "option" else self._ready_made(call, verb)
            return self.decorator(partial(self._attach, switch))
        if verb == "argument":
            return self.decorator(partial(self._attach, None))
        if verb in ("pass_context", "pass_obj") and call.args:
            return call.values[0]
        return self._other(call, name, verb)

    def _other(self, call: Call, name: str, verb: str) -> Value:
        result = OpaqueCall((), name, tuple(map(self.context.machine.freeze, call.values)), self.settings_of(call))
        if verb == "Option":
            declared = argument_at(call, (0, "param_decls"))
            texts = declared and self.context.machine.settle(declared.value)
            self._objects[result] = self.switch_of(call, as_list(texts))
        elif verb in ("Command", "Group"):
            result = OpaqueCall((), "click.Command")
            self.new_command(call, result)
        elif verb == "add_command" and (group := self.command_of(receiver_of(call))):
            given, own = argument_at(call, (0, "cmd")), argument_at(call, (1, "name"))
            self._add_command(call, group, given and given.value, own and own.value)
        return result

    def decorator(self, apply: Callable[[Value], Value]) -> OpaqueCall:
        """Return a decorator that does this to a function."""
        decorator = OpaqueCall((), "click.decorator")
        self._decorators[decorator] = apply
        return decorator

    def _ready_made(self, call: Call, verb: str) -> Switch | None:
        flag, keywords = _READY_MADE[verb]
        flags = call.values[1:] if verb == "version_option" else call.values
        arguments = {name: Argument(value) for name, value in keywords.items()}
        return self.switch_of(replace(call, kwargs=arguments | call.kwargs), flags or [flag])

    def switch_of(self, call: Call, declared: Sequence[Value]) -> Switch | None:
        """Return the switch with these flags, such as `--on/--off`, and maybe with the name of its destination."""
        texts = self.texts_of(call, declared)
        if not texts:
            return None
        pairs = [text.partition("/") for text in texts if not text.isidentifier()]
        on, off = ([pair[side].strip() for pair in pairs if pair[side].strip()] for side in (0, 2))
        switch = self.new_switch(call, texts, [*on, *off])
        panel = switch.usual("rich_help_panel")
        switch.group = panel if isinstance(panel, str) else None
        switch.destination = next(filter(str.isidentifier, texts), switch.name.lstrip("-").replace("-", "_").lower())
        if off:
            switch.keywords["opposite"] = Argument(off[0])
        return switch

    def _attach(self, switch: Switch | None, decorated: Value) -> Value:
        if switch and (command := self.command_of(decorated)):
            command.switches.append(switch)
        elif switch:
            self._waiting.insert(0, switch)
        return decorated

    def new_command(self, call: Call, made: Value) -> Command:
        command = super().new_command(call, made)
        command.name = self.name_of(next(iter(call.values), command.settings.get("name")))
        members = command.settings.get("commands") or {}
        for name, member in members.items() if isinstance(members, dict) else zip(repeat(None), as_list(members)):
            self._add_command(call, command, member, name)
        for item in as_list(command.settings.get("params") or []):
            if not isinstance(item, OpaqueCall) or "click." not in item.maker:
                message = "some of these parameters cannot be read, so they are missing; declare them with click.option"
                self.warn(call, message)
            elif switch := self._objects.get(item):
                command.switches.append(switch)
        return command

    def name_of(self, given: Value) -> str:
        """Return the name that a command is given; empty if it is given none."""
        name = self.context.machine.settle(given) or ""
        return name if isinstance(name, str) else UNNAMED

    def _decorated(self, call: Call, group: Command | None, function: Value) -> OpaqueCall:
        made = OpaqueCall((), "click.Command")
        command = self.new_command(call, made)
        definition = self._definitions[command] = _definition_under(call, function)
        command.name = command.name or (_name_after(definition) if definition else UNNAMED)
        if definition:
            docstring = ast.get_docstring(definition) or ""
            command.settings.setdefault("help", docstring.partition("\f")[0].replace("\b", ""))
        command.switches += self._waiting
        self._waiting = []
        if group:
            group.adopt(command)
        return made

    def _made_by_class(self, call: Call, instance: Instance) -> Instance:
        self.new_command(call, instance).settings.setdefault("cls", instance.of)
        return with_methods(instance, self.classes[0], self.methods)

    def _add_command(self, call: Call, group: Command, given: Value, name: Value) -> None:
        if command := self.command_of(given):
            if not command.parent:
                command.name = self.name_of(name) or command.name
            group.adopt(command)
        else:
            self.warn(call, "this subcommand cannot be read, so its options are missing; document it by itself")

    def after_run(self, module: Module) -> None:
        """Take a command that the module starts with settings, as a `__main__.py` may, for one of its own."""
        for _, _, command in self._starts_in(module):
            if command:
                self.run_importers(command)

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        if isinstance(target, Function):
            self._mentioned = {last_part(dotted(node)) for node in ast.walk(target.node)} - {""}
        candidates = super().candidates_of(target)
        if self.chosen:
            self.run_importers(self.chosen)
        return candidates

    def run_importers(self, group: Command) -> None:
        """Run the command's module, and those that it imports only so that their `@group.command()` runs."""
        assert group.call
        modules = self.context.machine.modules
        modules.run_whole(group.call.frame.module)
        uses = [f"@{name}." for name in self.names_of(group)]
        for value in list(group.call.frame.module.scope.names.values()):
            if isinstance(value, Import) and value.name.partition(".")[0] == self.context.package:
                module = modules.get(value.name)
                if isinstance(module, Module) and module.source and any(use in module.source.text for use in uses):
                    modules.run_whole(module)

    def function_of(self, command: Command) -> FunctionNode | None:
        """Return the definition of the function that a command runs."""
        callback = command.settings.get("callback")
        if isinstance(callback, Function) and isinstance(callback.node, FunctionNode):
            return callback.node
        return self._definitions.get(command)

    def names_of(self, command: Command) -> list[str]:
        """Return the names by which the code of its module knows a command."""
        held = command.call.frame.module.scope.names.items() if command.call else ()
        objects = {name: value for name, value in held if isinstance(value, OpaqueCall | Instance)}
        names = [name for name, value in objects.items() if self.command_by_object.get(value) is command]
        function = self.function_of(command)
        return [*names, function.name] if function else names

    def roots(self) -> list[Command]:
        """Treat several commands of one module as the subcommands of a group, so that they are told apart."""
        own = list(filter(self._is_the_targets, super().roots()))
        shown = [command for command in own if not self.is_way_hidden((command,))]
        return [Command(subcommands=own)] if shown[1:] else own

    def _is_the_targets(self, command: Command) -> bool:
        """Return whether the target's modules have the command, or its function makes it, starts it or names it."""
        assert command.call
        if not self.only_declares:
            return command.call.frame.module.whole
        is_made = command.call.frame.function is not None
        return is_made or command in self._started or not self._mentioned.isdisjoint(self.names_of(command))

    def finish(self, way: Way) -> None:
        """Warn of the options that a command gets from code that cannot be read."""
        command = way[-1]
        if command.call is None or self.is_way_hidden(way):
            return
        cls = command.settings.get("cls")
        if isinstance(cls, Class) and any(map(cls.method, ["list_commands", "get_params"])) and not command.subcommands:
            message = f"{cls.node.name} finds its subcommands or options as it runs; document each by itself"
            self.warn(command.call, message)
        for decorator in getattr(self._definitions.get(command), "decorator_list", ()):
            self._warn_if_unread(command.call.frame, decorator)

    def _warn_if_unread(self, frame: Frame, decorator: ast.expr) -> None:
        named = decorator.func if isinstance(decorator, ast.Call) else decorator
        found = self.context.machine.attempt(operand, frame, named) if dotted(named) else None
        if isinstance(found, External) and not self.context.is_understood(found.name):
            package = found.name.partition(".")[0]
            message = f"{found.name} cannot be read, so options that it adds are missing; install {package}"
            self.context.incomplete(frame, decorator, message)

    def candidate_of(self, switch: Switch, way: Way) -> Candidate:
        way = (*way[0].lineage(), *way[1:])
        variables = [name for name in as_list(switch.usual("envvar")) if isinstance(name, str)]
        prefix = self._prefix_of(way)
        if prefix and switch.usual("allow_from_autoenv", True) is True and switch.usual("expose_value") is not False:
            variables.append(f"{prefix}_{switch.destination.upper()}")
        options = {other: self.reader(self._with_mapped_default(other, way)) for other in way[-1].sharing(switch)}
        return options.pop(switch).candidate(variables, list(options.values()))

    def _prefix_of(self, way: Way) -> str | None:
        """Return the start of the last command's variables: its own, or that of the command above with its name."""
        prefix = self.context.machine.settle(self._context_setting(way[-1], "auto_envvar_prefix"))
        if isinstance(prefix, Unknown) and (call := way[-1].call):
            message = "auto_envvar_prefix cannot be known, so its variables are missing; give the hint env_prefix"
            self.warn(call, message)
        if prefix is None and way[1:] and way[-1].name != UNNAMED and (outer := self._prefix_of(way[:-1])):
            prefix = f"{outer}_{way[-1].name}" if way[-1].name else outer
        return prefix.upper().replace("-", "_") if isinstance(prefix, str) else None

    def _with_mapped_default(self, switch: Switch, way: Way) -> Switch:
        """Return the switch with the default that a `default_map` gives it, which is unknown if the map is."""
        found: Value = None
        for outer, key in zip(way, [*(inner.name for inner in way[1:]), switch.destination], strict=True):
            if self._assigns_map(outer, switch, is_group=outer is not way[-1]):
                found = Unknown()
            elif (own := self._context_setting(outer, "default_map")) is not None:
                found = own
            if found is not None and key:
                found = found.get(key) if isinstance(found, dict) and key != UNNAMED else Unknown()
        return switch if found is None else replace(switch, keywords=switch.keywords | {"mapped": Argument(found)})

    def _assigns_map(self, command: Command, switch: Switch, is_group: bool) -> bool:
        """Return whether code sets a `ctx.default_map` that may hold the switch's default.

        One that cannot be read counts only in a group's function: an option's callback loads the user's own file.
        """
        if command.call is None:
            return False
        machine, frame, function = self.context.machine, command.call.frame, self.function_of(command)
        for node in _nodes_about_settings(frame.source):
            if isinstance(node, ast.Assign) and any(last_part(dotted(name)) == "default_map" for name in node.targets):
                table = machine.settle(machine.attempt(operand, frame, node.value))
                is_in_group = is_group and function is not None and node in ast.walk(function)
                if repr(switch.destination) in repr(table) if isinstance(table, dict) else is_in_group:
                    return True
        return False

    def _context_setting(self, command: Command, name: str) -> Value:
        """Return a setting from `cli(name=...)`, which stands in code that does not run here, or from the command."""
        machine = self.context.machine
        for frame, node, started in self._starts:
            # A command that a function makes can only be told by its name.
            is_beside = started is None and command.call and command.call.frame.module is frame.module
            names = self.names_of(command) if is_beside else []
            given = [keyword.value for keyword in node.keywords if keyword.arg == name]
            if given and (started is command or (dotted(node.func) or "").removesuffix(".main") in names):
                return machine.attempt(machine.freeze, machine.attempt(operand, frame, given[0]))
        table = command.settings.get("context_settings")
        table = table if isinstance(table, dict) else machine.settle(table)  # a dict's other items need not be known
        return table.get(name) if isinstance(table, dict) else None

    @cached_property
    def _starts(self) -> list[_Start]:
        """The calls with settings in the target's package, such as that in its `__main__.py`."""
        modules = self.context.machine.modules
        package = modules.sources.find(self.context.package) or self.context.target.location
        texts = ((module.name, modules.sources.text(module)) for module in own_modules(package))
        names = [name for name, text in texts if any(word in text for word in _AT_START)]
        own = [command.call.frame.module.name for command in self.commands if command.call]
        return [start for name in dict.fromkeys([*own, *names]) for start in self._starts_in(modules.get(name))]

    def _starts_in(self, module: Value) -> Iterator[_Start]:
        machine = self.context.machine
        for node in _nodes_about_settings(module.source) if isinstance(module, Module) and module.source else ():
            if isinstance(node, ast.Call) and any(keyword.arg in _AT_START for keyword in node.keywords):
                frame = _with_all_imports(machine.modules.frame(module))
                owner = [node.func.value] if isinstance(node.func, ast.Attribute) and node.func.attr == "main" else []
                callees = filter(dotted, [node.func, *owner])
                found = (self.command_of(machine.attempt(operand, frame, callee)) for callee in callees)
                yield frame, node, next(filter(None, found), None)


@lru_cache(maxsize=16)
def _nodes_about_settings(source: SourceFile) -> list[ast.Call | ast.Assign]:
    """Return the calls and assignments of a file that names one of the settings."""
    nodes = ast.walk(source.tree) if any(word in source.text for word in _AT_START) else ()
    return [node for node in nodes if isinstance(node, ast.Call | ast.Assign)]


def _with_all_imports(frame: Frame) -> Frame:
    """Return a frame that also knows the names which the module imports only in a function or as a script."""
    names: dict[str, Value] = {}
    for node in ast.walk(frame.source.tree):
        if isinstance(node, ast.ImportFrom) and node not in frame.source.tree.body:
            origin = absolute_module(frame.module.location, node)
            names |= {alias.asname or alias.name: Import(origin, alias.name) for alias in node.names}
    return replace(frame, scope=Scope(names), outer=frame)


def _definition_under(call: Call, function: Value) -> FunctionNode | None:
    """Return the `def` that the call decorates. What it is given may be another decorator's wrapper."""
    own = function.node if isinstance(function, Function) and isinstance(function.node, FunctionNode) else None
    if own and call.node in own.decorator_list:
        return own
    definitions = (node for node in ast.walk(call.frame.source.tree) if isinstance(node, FunctionNode))
    return next((node for node in definitions if call.node in node.decorator_list), own)


def _name_after(definition: FunctionNode) -> str:
    name = definition.name.lower().replace("_", "-")
    return re.sub(r"(?<=.)-(?:command|cmd|group|grp)$", "", name)
