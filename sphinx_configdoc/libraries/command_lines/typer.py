"""typer, which makes click's commands of functions, and click's options of their parameters."""

import ast
from collections import ChainMap
from dataclasses import replace
from functools import partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Class,
    External,
    Function,
    Generic,
    Module,
    OpaqueCall,
    Value,
    function_frame,
    operand,
    parameters_of,
    written_name,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, elements_of, read_annotation
from sphinx_configdoc.loaders.python.library import NOT_MINE
from sphinx_configdoc.source.syntax import default_nodes, last_part

from ..shared.conversions import builtin_name, name_of
from .click import Click
from .click_options import ClickOption
from .commands import NO_DEFAULT, UNNAMED, Command, Switch, Way, receiver_of


class TyperOption(ClickOption):
    """An option without a default is required, and a repeated one gives a list."""

    def type_name(self) -> str | None:
        return self._switch.usual("annotation") or super().type_name()

    def default(self) -> Value:
        if self._start is ...:
            return NO_DEFAULT if self._switch.usual("prompt") else UNBOUND
        if self._start is None:
            return None
        default = super().default()
        return Apply(list, (default,)) if self._switch.usual("multiple") and self._kind else default


class Typer(Click):
    """An app only collects functions and other apps. Their options are read once all code has run."""

    packages = ("typer",)
    machinery = ("typer.*",)
    reader = TyperOption
    classes = ("typer.Typer", "typer.main.Typer")
    methods = ("command", "callback", "add_typer")

    def own_call(self, call: Call, name: str, verb: str) -> Value:
        if name in self.classes:
            return self._new_app(call)
        if verb in ("Option", "Argument"):
            parameter = OpaqueCall((), f"typer.{verb}")
            self.call_by_object[parameter] = call
            return parameter
        if verb in self.methods and (app := self.command_of(receiver_of(call))):
            if verb == "add_typer":
                return self._add_app(call, app)
            return self.decorator(partial(self._register, call, verb, app, self.settings_of(call)))
        return call.values[0] if verb in ("get_command", "get_group") and call.args else NOT_MINE

    def _new_app(self, call: Call) -> Value:
        made = OpaqueCall((), "typer.Typer")
        self.new_command(call, made)
        return made

    def _register(self, call: Call, verb: str, app: Command, settings: dict[str, Value], function: Value) -> Value:
        if verb == "callback":
            app.settings.update(settings, callback=function)
        else:
            own = last_part(function.name) if isinstance(function, Function | Class) else UNNAMED
            name = self.name_of(next(iter(call.values), settings.get("name"))) or own.lower().replace("_", "-")
            app.adopt(Command(name, settings | {"callback": function}, app.call))
        return function

    def _add_app(self, call: Call, app: Command) -> Value:
        """Give an app a view of another, which may have several names. One without a name only lends its commands."""
        given = argument_at(call, (0, "typer_instance"))
        inner = self.command_of(given.value) if given else None
        if inner is None:
            self.warn(call, "this app cannot be read, so its options are missing; document it by itself")
        elif inner not in app.lineage():
            settings = ChainMap(self.settings_of(call), inner.settings)
            name = self.name_of(settings.get("name"))
            app.adopt(Command(name, settings if name else {}, inner.call, subcommands=inner.subcommands))
            if not inner.parent:
                inner.parent, inner.name = app, name
        return None

    def after_run(self, module: Module) -> None:
        """Make an app of each function that is given to `typer.run`, wherever that call stands."""
        super().after_run(module)
        if not module.source or "typer" not in module.source.text:
            return
        frame = self.context.machine.modules.frame(module)
        calls = [node for node in ast.walk(module.source.tree) if isinstance(node, ast.Call) and node.args]
        runs = {ast.dump(node.args[0]): node for node in calls if written_name(frame, node.func)[0] == "typer.run"}
        for node in runs.values():
            function = self.context.machine.attempt(operand, frame, node.args[0])
            self._new_app(Call(frame, node, None, [], {"callback": Argument(function)}))

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        if isinstance(target, Function) and self._is_command(target):
            target = self._new_app(Call(target.frame, None, None, [], {"callback": Argument(target)}))
        return super().candidates_of(target)

    def _is_command(self, function: Function) -> bool:
        """Return whether an app or `typer.run` is given the function, or a parameter says that one will be."""
        if isinstance(function.node, ast.Lambda) or "typer" not in function.frame.source.text:
            return False
        self.after_run(function.frame.module)
        given = [self.function_of(command) for app in self.commands for command in (app, *app.subcommands)]
        return function.node in given or any(self._declared(function, part)[1] for part in parameters_of(function))

    def finish(self, way: Way) -> None:
        """Give a command its switches. An app with nothing but a single command is that command."""
        command = way[-1]
        for app in [app for app in self.commands if app.subcommands is command.subcommands]:
            self.run_importers(app)
        if command in self.commands and not command.parent:
            # A view of another app has that app's call.
            is_single = [member.call for member in command.subcommands] == [command.call]
            if is_single and not command.settings.get("callback"):
                command.settings.update(command.subcommands.pop().settings)
            command.name = command.name or next(iter(self.names_of(command)), "app")
        self._add_switches(command)
        super().finish(way)

    def _add_switches(self, command: Command) -> None:
        given = self.context.machine.resolved(command.settings.get("callback"))
        function = given.find("__init__") if isinstance(given, Class) else given
        if isinstance(function, Function) and not function.node.args.kwarg:
            if not isinstance(function.node, ast.Lambda):
                command.settings.setdefault("help", ast.get_docstring(function.node))
            self.context.read_signatures.add(function.node)
            switches = (self._switch_for(function, parameter) for parameter in parameters_of(function))
            command.switches = list(filter(None, switches))
        elif given is not None and command.call:
            message = "a function of this app cannot be read, so its options are missing; document it by itself"
            self.warn(command.call, message)

    def _declared(self, function: Function, parameter: ast.arg) -> tuple[Annotation, Value]:
        """Return a parameter's annotation, and its `Option` or `Argument` if it has one."""
        written = parameter.annotation
        annotation = read_annotation(self.context, function.frame, written) if written else Annotation()
        possible = map(self.context.machine.resolved, (function.defaults.get(parameter.arg), *annotation.metadata))
        found = [value for value in possible if isinstance(value, OpaqueCall) and value in self.call_by_object]
        return annotation, next(iter(found), None)

    def _switch_for(self, function: Function, parameter: ast.arg) -> Switch | None:
        annotation, made = self._declared(function, parameter)
        kind = annotation.only_member
        if not made and isinstance(kind, External) and not self.context.is_understood(kind.name):
            message = f"{kind.name} cannot be read, so this option is missing; install {kind.name.partition('.')[0]}"
            self.context.incomplete(function.frame, parameter, message)
            return None
        node = default_nodes(function.node).get(parameter.arg)
        if name_of(made) == "typer.Argument" or not (made or node) or last_part(name_of(kind)) == "Context":
            return None
        default = Argument(function.defaults[parameter.arg], node, function.frame) if node else None
        site = Call(function_frame(function), _place(parameter, node), None, [])
        if made:
            option = self.call_by_object[made]
            site = replace(site, args=option.args, kwargs=option.kwargs, complete=option.complete)
        is_in_default = default and self.context.machine.resolved(default.value) is made
        call = _as_click_option(site, parameter.arg, annotation, default, is_annotated=not (made and is_in_default))
        return self.switch_of(call, call.values)


def _as_click_option(
    call: Call, name: str, annotation: Annotation, default: Argument | None, is_annotated: bool
) -> Call:
    """Return the call of `click.option` that stands for a parameter. `call` has the arguments of its `Option`."""
    flags, keywords = list(call.args), dict(call.kwargs)
    if not is_annotated:
        default = flags.pop(0) if flags else keywords.get("default")
    keywords["default"] = keywords.get("default_factory") or default or Argument(...)
    kind = annotation.only_member
    is_flag = builtin_name(kind) == "bool" if annotation.parts else isinstance(keywords["default"].value, bool)
    stated = {"is_flag": is_flag, "annotation": annotation.text, **_type_keywords(call, kind)}
    if annotation.parts and kind is None:
        stated["type"] = NO_DEFAULT
    keywords |= {keyword: Argument(value) for keyword, value in stated.items()}
    keywords.pop("flag_value", None)  # typer takes it and ignores it
    word = name.replace("_", "-")
    own = Argument(f"--{word}/--no-{word}" if is_flag else f"--{word}")
    return replace(call, args=[Argument(name), *(flags or [own])], kwargs=keywords)


def _type_keywords(call: Call, kind: Value) -> dict[str, Value]:
    """Return the keywords by which click is told the type."""
    given = call.keywords
    outer = last_part(name_of(kind)).lower()
    if isinstance(kind, Generic) and outer == "list":
        return _type_keywords(call, elements_of(call.frame, kind)[0].only_member) | {"multiple": True}
    if custom := given.get("parser") or given.get("click_type"):
        return {"type": custom if isinstance(custom, OpaqueCall) else NO_DEFAULT}
    if outer == "tuple":
        return {"type": (), "nargs": 2}
    if outer == "literal":
        return {"type": OpaqueCall((), "click.Choice", (kind.args, given.get("case_sensitive")))}
    if isinstance(kind, Class) and kind.is_enum:
        return {"type": kind, "choices": kind}
    if kind in (External("builtins.int"), External("builtins.float")):
        bounds = {name: given.get(name) for name in ("min", "max", "clamp")}
        return {"type": OpaqueCall((), f"click.{outer.title()}Range", (), bounds)}
    return {"type": kind}


def _place(parameter: ast.arg, default: ast.expr | None) -> ast.Call:
    """Return a call that stands where the parameter does, as other options are declared by calls."""
    place = ast.copy_location(ast.Call(ast.copy_location(ast.Name(parameter.arg), parameter), [], []), parameter)
    if default:
        place.end_lineno, place.end_col_offset = default.end_lineno, default.end_col_offset
    return place
