"""What a method that runs on each new instance, such as `__post_init__`, does to the defaults.

A default that the method leaves alone stands. One that it changes is shown as computed, since the declared value is
what a user would pass and the changed one is what the program sees. The method is run. Where it gives no value or
takes too many steps, `Reach` tells from its syntax which fields it leaves alone.
"""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter import (
    SCALARS,
    UNBOUND,
    Bound,
    Class,
    External,
    Failure,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    evaluate,
    function_frame,
    leaves,
    literal,
    operand,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import dotted, last_part, names_in, string_of

from .fields import Field, paths_inside

if TYPE_CHECKING:
    from .models import ModelReader

#: The node around each node of a function.
Parents = dict[ast.AST, ast.AST]


def aside(context: Context, work: Callable[[], Value]) -> Value:
    """Return the frozen result of work whose effects are undone."""
    machine = context.machine
    guards = list(machine.guards)
    with context.registry.collecting(), machine.trial():
        result = machine.attempt(lambda: machine.freeze(work()))
    machine.guards[:] = guards
    return result


def outcomes_of(context: Context, work: Callable[[], Value], *kinds: type) -> list[Value]:
    """Return what the work may give without raising; nothing unless each is of one of these types."""
    outcomes = [leaf for leaf in leaves(aside(context, work)) if not isinstance(leaf, Failure)]
    return outcomes if all(isinstance(outcome, kinds) for outcome in outcomes) else []


def call_hook(function: Function, receiver: Value, *args: Value) -> Value:
    """Call a function that a library calls, with unknown values for its further parameters."""
    plain = replace(function, wrapped=False)
    callee = plain if receiver is None else Bound(receiver, plain)
    taken = len(args) if receiver is None else len(args) + 1
    further = [parameter for parameter in parameters_of(function)[taken:] if parameter.arg not in function.defaults]
    return call_value(function.frame, callee, *args, *(Unknown() for _ in further))


def apply_hooks(reader: ModelReader, fields: list[Field]) -> None:
    """Unsettle each default that a hook of the class changes, or may change."""
    hooks = reader.hooks()
    reach = _reach_of(reader, hooks, {})
    touched = [field for field in fields if reach.may_see(field.name)]
    if not touched:
        return
    by_default = _reach_by_default(reader, hooks, fields)
    results = _results(reader, hooks, fields)
    lost = [field for field in touched if not _take(reader, field, results.get(field.name, Unknown()), by_default)]
    if any(field.name not in reach.written for field in lost):
        warn_of_hook(reader, hooks[0])


def _reach_of(reader: ModelReader, hooks: list[Function], known: dict[str, Value]) -> Reach:
    reach = Reach(reader.cls, known)
    for hook in hooks:
        reach.add(hook)
    return reach


def _reach_by_default(reader: ModelReader, hooks: list[Function], fields: list[Field]) -> Reach:
    """Return what the hooks reach while no field is given. Each write makes one more value unknown."""
    known = {field.name: field.default for field in fields if type(field.default) in SCALARS}
    while True:
        reach = _reach_of(reader, hooks, known)
        kept = {name: value for name, value in known.items() if not reach.may_write(name)}
        if len(kept) == len(known):
            return reach
        known = kept


def _take(reader: ModelReader, field: Field, result: Value, reach: Reach) -> bool:
    if isinstance(field.default, Instance) and not reach.is_open and field.name not in reach.paths:
        field.written_inside |= paths_inside(field.name, reach.paths)
        return True
    field.hooked = True
    model = field.annotation.only_member
    is_plain_model = isinstance(field.default, Instance) and field.default.of is model
    if is_plain_model and reach.may_write(field.name) and (inner := reader.reader_of_model(model)):
        field.written_inside |= inner.members().keys()  # so they are shown as declared
        return True
    return weigh(reader.context, field, result, reach.may_write(field.name))


def _results(reader: ModelReader, hooks: list[Function], fields: list[Field]) -> dict[str, Value]:
    results = aside(reader.context, lambda: _values_after(reader, hooks, fields))
    return results if isinstance(results, dict) else {}


def _values_after(reader: ModelReader, hooks: list[Function], fields: list[Field]) -> Value:
    machine = reader.context.machine
    instance = Instance(reader.cls)
    for field in fields:
        instance.scope.names[field.name] = Unknown() if field.default is UNBOUND else machine.freeze(field.default)
    passed = [instance.scope.names[name] for name in reader.hook_arguments() if name in instance.scope.names]
    for hook in hooks:
        # An `__init__` starts from a user's arguments, which the defaults are not.
        arguments = [] if hook.name.endswith(".__init__") else passed
        with machine.allowance(limits.STEPS_PER_HOOK):
            call_hook(hook, instance, *arguments)
    return {field.name: instance.scope.names.get(field.name, Unknown()) for field in fields}


def weigh(context: Context, field: Field, result: Value, may_write: bool) -> bool:
    """Give the field the default that follows from a hook's result. False if that could not be worked out."""
    machine = context.machine
    if field.default is UNBOUND:
        return True
    before, after = literal(machine.settle(field.default)), machine.settle(result)
    if before is not None and before == literal(after):
        field.default = result if variables_in(result) else field.default
        return True
    is_followed = before is None or not isinstance(after, Unknown)
    has_changed = before is not None and is_followed
    if has_changed or may_write:
        field.default = Unknown((machine.freeze(field.default), result))
    return is_followed or not may_write


def warn_of_hook(reader: ModelReader, hook: Function) -> None:
    """Say that a hook hides the defaults."""
    name = hook.name.removeprefix(f"{hook.frame.module.name}.")
    message = (
        f"{name} may change any field of {reader.cls.node.name}, so their defaults cannot be known without running it;"
        " to state them, use a dump file as the target"
    )
    reader.context.incomplete(hook.frame, hook.node, message)


_MUTATORS = frozenset(
    name
    for mutable, frozen in ((list, tuple), (set, frozenset), (dict, MappingProxyType))
    for name in set(dir(mutable)) - set(dir(frozen)) - {"copy", "fromkeys"}
)
_SETTERS = ("setattr", "__setattr__", "delattr", "__delattr__")
_COLLECTIONS = (list, tuple, set, frozenset, dict)
_HARMLESS_NAMES = ("isinstance", "len", "bool", "int", "float", "str", "list", "tuple", "dict", "set")
_LOGGING = ("trace", "debug", "info", "success", "warn", "warning", "error", "exception", "critical", "log")


def only_reads(function: Function, name: str) -> bool:
    """Return whether the function neither rebinds nor changes the data in a parameter, nor hands it to other code.

    What it returns is not looked at.
    """
    parents = _parents_in(function.node)
    uses = [node for node in parents if isinstance(node, ast.Name) and node.id == name]
    uses = [node for node in uses if not any(isinstance(outer, ast.Return) for outer in _around(node, parents))]
    return all(isinstance(node.ctx, ast.Load) and _is_only_read(function, node, parents) for node in uses)


def _is_only_read(function: Function, node: ast.AST, parents: Parents) -> bool:
    """Return whether this use of a container leaves it as it is."""
    match outer := parents[node]:
        case ast.Attribute() | ast.Subscript():
            return not _is_changed(outer, parents) and getattr(outer, "attr", None) not in _MUTATORS
        case ast.Call():
            return _is_harmless(function, outer) or isinstance(parents[outer], ast.Raise)
    return isinstance(outer, ast.Compare | ast.For | ast.comprehension | ast.FormattedValue | ast.If)


@dataclass
class Reach:
    """What the methods that were added may do to an instance of `cls`, as their syntax shows."""

    cls: Class
    #: Attributes whose values are taken as known, to leave out the branches that they rule out.
    known: Mapping[str, Value] = dataclasses.field(default_factory=dict)
    read: set[str] = dataclasses.field(default_factory=set)
    written: set[str] = dataclasses.field(default_factory=set)
    #: The dotted paths of the writes, such as `db.port`, as far as they run through attributes.
    paths: set[str] = dataclasses.field(default_factory=set)
    #: They may write any attribute.
    is_open: bool = False
    #: In some branch, they hand the instance to code that cannot be seen.
    may_hand_over: bool = False
    _seen: set[tuple[ast.AST, str]] = dataclasses.field(default_factory=set)

    def may_see(self, name: str) -> bool:
        """Return whether the attribute may be read or written."""
        return self.may_hand_over or name in self.read or self.may_write(name)

    def may_write(self, name: str) -> bool:
        """Return whether the attribute may be assigned, or changed in place."""
        return self.is_open or name in self.written

    def add(self, function: Function, position: int = 0) -> None:
        """Add a function that gets the instance as its parameter at `position`."""
        parameters = parameters_of(function)
        if position >= len(parameters):
            self.is_open = True
            return
        subject = parameters[position].arg
        if (function.node, subject) in self._seen:
            return
        self._seen.add((function.node, subject))
        parents = _parents_in(function.node)
        for node in self._live_nodes(function, subject):
            if isinstance(node, ast.Name) and node.id == subject:
                self._add_use(function, node, parents)
            elif isinstance(node, ast.Call) and dotted(node.func) == "super":
                self._add_inherited(function, parents[node], parents)

    def _live_nodes(self, function: Function, subject: str) -> Iterator[ast.AST]:
        """Yield all that may run of the function, in which `subject` names the instance."""
        pending = list(ast.iter_child_nodes(function.node))
        while pending:
            node = pending.pop()
            yield node
            outcome = self._outcome(function, subject, node.test) if isinstance(node, ast.If) and self.known else None
            if isinstance(node, ast.If) and outcome is not None:
                pending += [node.test, *(node.body if outcome else node.orelse)]
            else:
                pending += ast.iter_child_nodes(node)

    def _outcome(self, function: Function, subject: str, test: ast.expr) -> bool | None:
        if isinstance(test, ast.BoolOp):
            outcomes = [self._outcome(function, subject, part) for part in test.values]
            deciding = isinstance(test.op, ast.Or)
            if deciding in outcomes:
                return deciding
            return None if None in outcomes else not deciding
        if not self._reads_only_known(subject, test):
            return None
        frame = function_frame(function)
        instance = Instance(self.cls)
        instance.scope.names.update(self.known)
        frame.scope.names[subject] = instance
        outcome = frame.machine.attempt(lambda: frame.machine.truth(evaluate(frame, test)))
        return outcome if isinstance(outcome, bool) else None

    def _reads_only_known(self, subject: str, test: ast.expr) -> bool:
        nodes = list(ast.walk(test))
        owners = [node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr in self.known]
        others = [node for node in nodes if isinstance(node, ast.Name) and node.id not in _HARMLESS_NAMES]
        return all(node.id == subject and node in owners for node in others)

    def _add_use(self, function: Function, node: ast.Name, parents: Parents) -> None:
        match parents[node]:
            case ast.Attribute(attr="__dict__") | ast.Call(func=ast.Name(id="vars")) as table:
                self.may_hand_over = True  # any attribute may be read
                self.is_open |= not _is_only_read(function, table, parents)
            case ast.Attribute() as attribute:
                self._add_attribute(attribute, parents)
            case ast.keyword(arg=str(keyword)) as given if isinstance(call := parents[given], ast.Call):
                self._add_call(function, call, keyword, parents)
            case ast.Call() as call:
                self._add_call(function, call, call.args.index(node) if node in call.args else None, parents)
            case ast.Assign() | ast.AnnAssign() | ast.NamedExpr() | ast.List() | ast.Tuple():
                self._hand_over(node, parents)

    def _note_written(self, paths: list[str]) -> None:
        self.paths.update(paths)
        self.written.update(path.partition(".")[0] for path in paths)

    def _hand_over(self, node: ast.AST, parents: Parents) -> None:
        if any(isinstance(outer, ast.If) for outer in _around(node, parents)):
            self.may_hand_over = True
        else:
            self.is_open = True

    def _add_attribute(self, attribute: ast.Attribute, parents: Parents) -> None:
        self.read.add(attribute.attr)
        if attribute.attr in _SETTERS:
            self.is_open = True
        elif _is_changed(attribute, parents):
            self._note_written([_path_from(attribute, parents)])
        self._add_method(self.cls.find(attribute.attr))

    def _add_inherited(self, function: Function, attribute: ast.AST, parents: Parents) -> None:
        if not isinstance(attribute, ast.Attribute):
            return
        self._add_method(self.cls.find(attribute.attr, function.owner))
        call = parents[attribute]
        if attribute.attr in _SETTERS:
            self.is_open = True
        elif attribute.attr == "__init__" and isinstance(call, ast.Call):
            self._note_written([keyword.arg for keyword in call.keywords if keyword.arg])
            self.is_open |= bool(call.args) and not isinstance(call.args[0], ast.Starred)

    def _add_method(self, method: Value) -> None:
        if isinstance(method, Function) and method.binding not in ("staticmethod", "classmethod"):
            self.add(method)

    def _add_call(self, function: Function, call: ast.Call, at: int | str | None, parents: Parents) -> None:
        """Add a call that gets the instance at this position or by this keyword."""
        if last_part(dotted(call.func)) in _SETTERS:
            names = self._names(function, call.args[1], parents) if len(call.args) > 1 else None
            self._note_written(names or [])
            self.is_open |= names is None
            return
        callee = _callee(function, call)
        names = [parameter.arg for parameter in parameters_of(callee)] if isinstance(callee, Function) else []
        if names and (isinstance(at, int) or at in names):
            self.add(callee, at if isinstance(at, int) else names.index(at))
        elif not _is_harmless(function, call):
            self._hand_over(call, parents)

    def _names(self, function: Function, name: ast.expr, parents: Parents) -> list[str] | None:
        """Return what the name of an attribute may be, where it is spelled out or a loop takes it from a fixed list."""
        if text := string_of(name):
            return [text]
        for outer in _around(name, parents):
            if isinstance(outer, ast.For) and dotted(name) in list(names_in(outer.target)):
                listed = self._fixed_value(function, outer.iter)
                return list(_texts_in(listed)) if isinstance(listed, _COLLECTIONS) else None
        return None

    def _fixed_value(self, function: Function, node: ast.expr) -> Value:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "items":
            node = node.func.value
        machine = function.frame.machine
        if isinstance(node, ast.Attribute) and dotted(node.value) in ("self", "cls"):
            return machine.settle(self.cls.find(node.attr))
        return machine.settle(machine.attempt(operand, function.frame, node))


@lru_cache(maxsize=32)
def _parents_in(tree: ast.AST) -> Parents:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def _texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, _COLLECTIONS):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _around(node: ast.AST, parents: Parents) -> Iterator[ast.AST]:
    while node in parents:
        node = parents[node]
        yield node


def _callee(function: Function, call: ast.Call) -> Value:
    if dotted(call.func) is None:
        return None
    machine = function.frame.machine
    return machine.attempt(operand, function.frame, call.func)


def _is_harmless(function: Function, call: ast.Call) -> bool:
    """Return whether the call logs, or is one of the standard library's."""
    if isinstance(call.func, ast.Attribute) and call.func.attr in _LOGGING:
        return True
    callee = _callee(function, call)
    return isinstance(callee, External) and function.frame.machine.modules.sources.is_standard(callee.name)


def _path_from(attribute: ast.Attribute, parents: Parents) -> str:
    outer = parents[attribute]
    if isinstance(outer, ast.Attribute) and outer.attr not in _MUTATORS:
        return f"{attribute.attr}.{_path_from(outer, parents)}"
    return attribute.attr


def _is_changed(attribute: ast.Attribute | ast.Subscript, parents: Parents) -> bool:
    """Return whether the attribute, or something inside it, is assigned or has a mutating method called."""
    node: ast.AST = attribute
    while isinstance(node, ast.Attribute | ast.Subscript):
        if not isinstance(node.ctx, ast.Load):
            return True
        if node is not attribute and getattr(node, "attr", None) in _MUTATORS:
            return True
        if getattr(parents[node], "value", None) is not node:
            return False
        node = parents[node]
    return False
