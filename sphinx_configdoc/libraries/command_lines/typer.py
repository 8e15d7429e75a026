"""typer, which makes click's commands of functions, and click's options of their parameters."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Class,
    External,
    Function,
    Generic,
    Instance,
    Module,
    OpaqueCall,
    Value,
    function_frame,
    operand,
    parameters_of,
    written_name,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.arguments import argument_at
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, elements_of, read_annotation
from sphinx_configdoc.loaders.python.library import NOT_MINE
from sphinx_configdoc.source.syntax import default_nodes, last_part

from ..shared.conversions import builtin_name, name_of
from .click import Click
from .click_options import ClickOption
from .commands import NO_DEFAULT, Command, Switch, receiver_of

_APP_CLASSES = ("typer.Typer", "typer.main.Typer")
_METHODS = ("command", "callback", "add_typer")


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
    """An app only collects functions and other apps. Its commands are made once all code has run."""

    packages = ("typer",)
    machinery = ("typer.*",)
    reader = TyperOption

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: What each app was given: the settings of a command, or those of a further app with that app.
        self._members: dict[Command, list[tuple[dict[str, Value], Command | None]]] = {}
        #: The call that made each `Option` and `Argument`.
        self._parameters: dict[Value, Call] = {}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if isinstance(call.callee, OpaqueCall) and call.callee in self._decorators and call.args:
            return self._decorators[call.callee](call.values[0])
        self._note_start(call)
        if isinstance(call.callee, Class) and set(_APP_CLASSES) & set(call.callee.external_bases):
            return self._new_app(call, self.with_methods(Instance(call.callee), "typer.Typer", _METHODS))
        if not name.startswith("typer.") or isinstance(call.callee, Function | Class):
            return NOT_MINE
        verb = last_part(name)
        if name in _APP_CLASSES:
            return self._new_app(call, OpaqueCall((), "typer.Typer"))
        if verb in ("Option", "Argument"):
            parameter = OpaqueCall((), f"typer.{verb}")
            self._parameters[parameter] = call
            return parameter
        if verb in _METHODS and (app := self.command_of(receiver_of(call))):
            return self._method(call, verb, app)
        return call.values[0] if verb in ("get_command", "get_group") and call.args else NOT_MINE

    def after_run(self, module: Module) -> None:
        """Make an app of each function that is given to `typer.run`, wherever that call stands."""
        if not module.source or "typer" not in module.source.text:
            return
        frame = self.context.machine.modules.frame(module)
        calls = [node for node in ast.walk(module.source.tree) if isinstance(node, ast.Call) and node.args]
        runs = {ast.dump(node.args[0]): node for node in calls if written_name(frame, node.func)[0] == "typer.run"}
        for node in runs.values():
            self._app_of(Call(frame, node, None, []), self.context.machine.attempt(operand, frame, node.args[0]))

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        if isinstance(target, Function) and self._is_command(target):
            target = self._app_of(Call(target.frame, None, None, []), target)
        return super().candidates_of(target)

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        roots = [app for app in self.commands if not app.parent]
        if self.only_declares:  # a function that makes an app is not about the others of its module
            made = [app for app in roots if self._definitions[app][0].frame.function]
            roots = made or list(filter(self._is_used, roots))
        self.commands = roots
        for app in [self.chosen] if self.chosen else roots:
            self._finish(app)
        return super().after_listing(candidates)

    def _is_used(self, command: Command) -> bool:
        """Also count an app whose function the target gives to `typer.run`."""
        given = [settings.get("callback") for settings, _ in self._members[command] if "run" in self._mentioned]
        is_run = any(isinstance(item, Function) and last_part(item.name) in self._mentioned for item in given)
        return is_run or super()._is_used(command)

    def _new_app(self, call: Call, made: Value) -> Value:
        self.context.registry.claim()
        app = self.command_by_object[made] = Command(settings=self._settings(call))
        self._definitions[app] = call, None
        self._members[app] = []
        self.commands.append(app)
        return made

    def _app_of(self, call: Call, function: Value) -> Value:
        made = self._new_app(call, OpaqueCall((), "typer.Typer"))
        self._members[self.commands[-1]].append(({"callback": function}, None))
        return made

    def _is_command(self, function: Function) -> bool:
        """Return whether an app or `typer.run` is given the function, or a parameter says that one will be."""
        if isinstance(function.node, ast.Lambda) or "typer" not in function.frame.source.text:
            return False
        self.after_run(function.frame.module)
        given = [settings.get("callback") for members in self._members.values() for settings, _ in members]
        given += [app.settings.get("callback") for app in self.commands]
        is_given = any(isinstance(other, Function) and other.node is function.node for other in given)
        return is_given or any(self._declared(function, parameter)[1] for parameter in parameters_of(function))

    def _method(self, call: Call, verb: str, app: Command) -> Value:
        settings = self._settings(call)
        if verb == "add_typer":
            self._add_app(call, app, settings)
            return None
        if call.args:
            settings["name"] = call.values[0]

        def register(function: Value) -> Value:
            if verb == "callback":
                app.settings |= settings | {"callback": function}
            else:
                self._members[app].append((settings | {"callback": function}, None))
            return function

        return self._decorator(register)

    def _add_app(self, call: Call, app: Command, settings: dict[str, Value]) -> None:
        given = argument_at(call, (0, "typer_instance"))
        inner = self.command_of(given.value) if given else None
        if inner is None:
            message = "this app cannot be read, so its options are missing; document it by itself"
            self.context.incomplete(call.frame, call.node, message)
        elif inner not in app.lineage():
            self._members[app].append((settings, inner))
            if not inner.parent:
                inner.parent, inner.name = app, self._name(inner.settings | settings)

    def _finish(self, app: Command) -> None:
        """Give an app its switches and subcommands. One with nothing but a single command is that command."""
        self._add_members(app, app, ())
        members = self._members[app]
        if len(members) == 1 and not (members[0][1] or app.parent or app.settings.get("callback")):
            app.subcommands = []
            app.settings = app.settings | members[0][0]
        app.name = app.name or next(iter(self._names_of(app)), _name_after(app.settings.get("callback")) or "app")
        self._add_switches(app, app)

    def _add_members(self, group: Command, app: Command, above: tuple[Command, ...]) -> None:
        self._run_importers(app)
        for own, inner in self._members[app]:
            settings = inner.settings | own if inner else own
            name = self._name(settings) or ("" if inner else _name_after(settings["callback"]))
            command = Command(name, settings) if name or not inner else group  # a nameless app lends its commands
            if command is not group:
                group.adopt(command)
                self._definitions[command] = self._definitions[inner or app]
                self._add_switches(command, inner or app)
            if inner and inner not in above:
                self._add_members(command, inner, (*above, app))

    def _name(self, settings: dict[str, Value]) -> str:
        name = self.context.machine.settle(settings.get("name")) or ""
        return name if isinstance(name, str) else "subcommand"

    def _add_switches(self, command: Command, app: Command) -> None:
        given = self.context.machine.resolved(command.settings.get("callback"))
        function = given.find("__init__") if isinstance(given, Class) else given
        if isinstance(function, Function) and not function.node.args.kwarg:
            if not isinstance(function.node, ast.Lambda):
                command.settings.setdefault("help", ast.get_docstring(function.node))
            self.context.read_signatures.add(function.node)
            switches = (self._switch_for(function, parameter) for parameter in parameters_of(function))
            command.switches = list(filter(None, switches))
        elif given is not None:
            call = self._definitions[app][0]
            message = "a function of this app cannot be read, so its options are missing; document it by itself"
            self.context.incomplete(call.frame, call.node, message)

    def _declared(self, function: Function, parameter: ast.arg) -> tuple[Annotation, Value]:
        """Return a parameter's annotation, and its `Option` or `Argument` if it has one."""
        written = parameter.annotation
        annotation = read_annotation(self.context, function.frame, written) if written else Annotation()
        possible = map(self.context.machine.resolved, (function.defaults.get(parameter.arg), *annotation.metadata))
        found = [value for value in possible if isinstance(value, OpaqueCall) and value in self._parameters]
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
            option = self._parameters[made]
            site = replace(site, args=option.args, kwargs=option.kwargs, complete=option.complete)
        is_in_default = default and self.context.machine.resolved(default.value) is made
        call = _as_click_option(site, parameter.arg, annotation, default, is_annotated=not (made and is_in_default))
        return self._switch(call, call.values)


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


def _name_after(function: Value) -> str:
    return last_part(function.name).lower().replace("_", "-") if isinstance(function, Function | Class) else ""


def _place(parameter: ast.arg, default: ast.expr | None) -> ast.Call:
    """Return a call that stands where the parameter does, as other options are declared by calls."""
    place = ast.copy_location(ast.Call(ast.copy_location(ast.Name(parameter.arg), parameter), [], []), parameter)
    if default:
        place.end_lineno, place.end_col_offset = default.end_lineno, default.end_col_offset
    return place
