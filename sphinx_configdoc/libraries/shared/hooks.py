"""What a method that runs on each new instance, such as `__post_init__`, does to the defaults.

A default that the method leaves alone stands. One that it changes is shown as computed, since the declared value is
what a user would pass and the changed one is what the program sees. The method is run. Where it gives no value or
takes too many steps, `Uses` tells from its syntax which fields it leaves alone.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter import (
    MUTATORS,
    UNBOUND,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    literal,
    operand,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import dotted, last_part, names_in, string_of

if TYPE_CHECKING:
    from .models import Field, ModelReader

#: In place of a field's name: any of them.
ANY = "*"
#: In place of a path, such as `db.port`: the instance itself, and a dict of its fields.
INSTANCE, TABLE = "", "__dict__"


def aside(context: Context, work: Callable[[], Value]) -> Value:
    """Return the frozen result of work whose effects are undone."""
    with context.registry.collecting():
        return context.machine.undone(work)


def call_hook(function: Function, receiver: Value, *args: Value) -> Value:
    """Call a function that a library calls, with unknown values for its further parameters."""
    plain = replace(function, wrapped=False)
    callee = plain if receiver is None else Bound(receiver, plain)
    taken = len(args) if receiver is None else len(args) + 1
    further = [parameter for parameter in parameters_of(function)[taken:] if parameter.arg not in function.defaults]
    return call_value(function.frame, callee, *args, *(Unknown() for _ in further))


def paths_inside(name: str, paths: Iterable[str]) -> frozenset[str]:
    """Return the paths below a name: `port` for the name `db` and the path `db.port`."""
    return frozenset(path.removeprefix(f"{name}.") for path in paths if path.startswith(f"{name}."))


def apply_hooks(reader: ModelReader, fields: list[Field]) -> None:
    """Unsettle each default that a hook of the class changes, or may change."""
    hooks = reader.hooks()
    uses = Uses(reader.cls, hooks)
    touched = [field for field in fields if uses.may_see(field.name)]
    if not touched:
        return
    results = aside(reader.context, lambda: _values_after(reader, hooks, fields))
    results = results if isinstance(results, dict) else {}
    lost = [field for field in touched if not _take(reader, field, results, uses)]
    if any(not uses.names_written(field.name) for field in lost):
        warn_of_hook(reader, hooks[0])


def _values_after(reader: ModelReader, hooks: list[Function], fields: list[Field]) -> dict[str, Value]:
    """Run the hooks. Return each field's value, and by its path each value that they change in a model inside."""
    machine = reader.context.machine
    instance = Instance(reader.cls)
    names = instance.scope.names
    for field in fields:
        names[field.name] = Unknown() if field.default is UNBOUND else machine.freeze(field.default)
    before = dict(_attributes(instance, "", {instance}))
    passed = [names[field.name] for field in fields if field.is_only_passed]
    for hook in hooks:
        # An `__init__` starts from a user's arguments, which the defaults are not.
        with machine.allowance(limits.STEPS_PER_HOOK):
            call_hook(hook, instance, *([] if hook.name.endswith(".__init__") else passed))
    is_lost = names.get(ANY, UNBOUND) is not UNBOUND  # the interpreter's mark on an instance that has escaped
    after = {} if is_lost else dict(_attributes(instance, "", {instance}))
    changed = {path: Unknown() for path, value in after.items() if "." in path and value is not before.get(path)}
    return changed | {field.name: names[field.name] for field in fields}


def _attributes(instance: Instance, prefix: str, seen: set[Instance]) -> Iterator[tuple[str, Value]]:
    for name, value in instance.scope.names.items():
        if value is not UNBOUND:
            yield prefix + name, value
        if isinstance(value, Instance) and value not in seen:
            seen.add(value)
            yield from _attributes(value, f"{prefix}{name}.", seen)


def _take(reader: ModelReader, field: Field, results: dict[str, Value], uses: Uses) -> bool:
    """Give the field what the hooks make of it. False if that could not be worked out."""
    default = field.default
    if isinstance(default, Instance) and uses.written.isdisjoint((field.name, ANY)):
        field.written_inside |= paths_inside(field.name, [*uses.written, *results])
        return True
    field.hooked = True
    is_of_its_type = isinstance(default, Instance) and default.of is field.annotation.only_member
    if is_of_its_type and reader.context.reader_of(default.of).is_model:
        field.written_inside |= {ANY}  # so its fields are shown as declared
        return True
    return weigh(field, results.get(field.name, Unknown()), uses.may_write(field.name))


def weigh(field: Field, result: Value, may_write: bool) -> bool:
    """Give the field the default that follows from a hook's result. False if that could not be worked out."""
    machine = field.candidate.frame.machine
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


_SETTERS = ("setattr", "__setattr__", "delattr", "__delattr__")
_LOGGING = ("trace", "debug", "info", "success", "warn", "warning", "error", "exception", "critical", "log")
#: What may keep a value for other code, and what only looks at it or gives it back.
_KEEPING = (ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.List, ast.Tuple)
_LOOKING = (ast.If, ast.Assert, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.FormattedValue, ast.Return, ast.Expr)


class Uses:
    """The fields that functions, and those that they call, may read or write, as their syntax shows.

    Each function's first parameter beside `cls` is what `given` says: an instance of `cls`, or a dict of its fields.
    """

    def __init__(self, cls: Class, functions: list[Function], given: str = INSTANCE) -> None:
        self.read: set[str] = set()
        #: Dotted paths, such as `db.port`, as far as they run through attributes.
        self.written: set[str] = set()
        #: The expressions that give the instance or the dict as a whole.
        self.wholes: set[ast.AST] = set()
        self._cls = cls
        self._calls: list[tuple[Function, str, str]] = []
        for function in functions:
            self._follow(function, [parameter.arg for parameter in parameters_of(function)[:1]].count("cls"), given)
        for function, parameter, path in self._calls:  # it grows on the way
            self._function = function
            #: The path that each local name stands for.
            self._aliases = {parameter: path}
            self._parents: dict[ast.AST, ast.AST] = {}
            self._walk()

    def may_see(self, name: str) -> bool:
        """Return whether the field may be read or written."""
        return not self.read.isdisjoint((name, ANY)) or self.may_write(name)

    def may_write(self, name: str) -> bool:
        """Return whether the field may be assigned, or changed in place."""
        return self.names_written(name) or self.names_written(ANY)

    def names_written(self, name: str) -> bool:
        """Return whether a write names this very field."""
        return name in self.written or bool(paths_inside(name, self.written))

    def _follow(self, function: Function, at: int | str, path: str) -> None:
        """Add a function that gets the whole at this position or by this keyword."""
        names = [parameter.arg for parameter in parameters_of(function)]
        parameter = dict(enumerate(names)).get(at) if isinstance(at, int) else at
        if parameter is None or parameter not in names:
            self.written.add(ANY)
        elif (function, parameter, path) not in self._calls:
            self._calls.append((function, parameter, path))

    def _walk(self) -> None:
        """Go through the function, in the order of its text."""
        pending: list[ast.AST] = [self._function.node]
        while pending:
            node = pending.pop()
            children = list(ast.iter_child_nodes(node))
            self._parents |= dict.fromkeys(children, node)
            pending += reversed(children)
            match node:
                case ast.Name(ctx=ast.Load()) if node.id in self._aliases:
                    self._add(node, self._aliases[node.id])
                case ast.Attribute(value=ast.Call(func=ast.Name(id="super"))):
                    self._add_attribute(node, self._function.owner)

    def _add(self, node: ast.AST, path: str) -> None:
        """Add what is done with an expression that gives the whole, or the part at a path."""
        if path in (INSTANCE, TABLE):
            self.wholes.add(node)
        else:
            self.read.add(path.partition(".")[0])
        match outer := self._parents[node]:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                self._aliases[name] = path
            case _ if node not in self.wholes:
                self._add_part(node, outer, path)
            case ast.Attribute(attr="__dict__") | ast.Call(func=ast.Name(id="vars" | "dict")):
                self._add(outer, TABLE)
            case ast.Attribute() if path == INSTANCE:
                self._add_attribute(outer, None)
            case ast.Attribute():
                self._add_method_of_table(outer)
            case ast.Subscript(slice=key) | ast.Call(func=ast.Name(id="getattr"), args=[_, key, *_]):
                for name in self._names(key):
                    self._add(outer, name)
            case ast.Call(args=args):
                self._add_call(outer, args.index(node) if node in args else ANY, path)
            case ast.keyword(arg=keyword) if isinstance(call := self._parents[outer], ast.Call):
                self._add_call(call, keyword or ANY, path)
            case ast.Dict(keys=keys) if path == TABLE and keys.count(None) == 1:
                self.written.update(string_of(key) or ANY for key in keys if key)
                self._add(outer, TABLE)
            case ast.Compare(left=key, ops=[ast.In() | ast.NotIn()]):
                self.read.update(self._names(key))
            case ast.For() | ast.comprehension():
                self.read.add(ANY)
            case _ if isinstance(outer, _KEEPING) or (path == TABLE and not isinstance(outer, _LOOKING)):
                self._hand_over(node, path)

    def _add_part(self, node: ast.AST, outer: ast.AST, path: str) -> None:
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or getattr(outer, "attr", None) in MUTATORS:
            self.written.add(path)
        elif isinstance(outer, ast.Attribute | ast.Subscript) and outer.value is node:
            self._add(outer, f"{path}.{outer.attr}" if isinstance(outer, ast.Attribute) else path)

    def _add_attribute(self, attribute: ast.Attribute, after: Class | None) -> None:
        self._add(attribute, attribute.attr)
        method = self._cls.find(attribute.attr, after)
        if isinstance(method, Function) and method.binding not in ("staticmethod", "classmethod"):
            self._follow(method, 0, INSTANCE)
        match attribute.attr, self._parents[attribute]:
            case name, _ if name in _SETTERS:
                self.written.add(ANY)
            case "__init__", ast.Call(args=args, keywords=keywords):
                self.written.update(keyword.arg for keyword in keywords if keyword.arg)
                self.written.update(ANY for first in args[:1] if not isinstance(first, ast.Starred))

    def _add_method_of_table(self, method: ast.Attribute) -> None:
        call = self._parents[method]
        if method.attr == "copy":
            self._add(call, TABLE)
            return
        first = next(iter(getattr(call, "args", ())), None)
        keys = first.keys if isinstance(first, ast.Dict) else [first] if first else []
        names = [name for key in keys for name in (self._names(key) if key else [ANY])]
        names += [keyword.arg or ANY for keyword in getattr(call, "keywords", ())]
        for name in names or [ANY]:
            self._add(call, name)
            if method.attr in MUTATORS:
                self.written.add(name)

    def _add_call(self, call: ast.Call, at: int | str, path: str) -> None:
        """Add a call that gets the whole at this position or by this keyword."""
        frame, name = self._function.frame, dotted(call.func)
        if last_part(name) in _SETTERS:
            self.written.update(self._names(call.args[1]) if call.args[1:] else [ANY])
            return
        if path == TABLE and name in [parameter.arg for parameter in parameters_of(self._function)]:
            self._add(call, INSTANCE)  # a handler that the library passes, which makes the instance
            return
        callee = frame.machine.attempt(operand, frame, call.func) if name else None
        is_standard = isinstance(callee, External) and frame.machine.modules.sources.is_standard(callee.name)
        is_error = isinstance(self._parents[call], ast.Raise)
        if isinstance(callee, Function) and (isinstance(at, int) or at in [each.arg for each in parameters_of(callee)]):
            self._follow(callee, at, path)
        elif not is_standard and not is_error and getattr(call.func, "attr", None) not in _LOGGING:
            self._hand_over(call, path)

    def _hand_over(self, node: ast.AST, path: str) -> None:
        """Note that code which cannot be seen gets the whole. In a branch, it is taken to only read an instance."""
        is_in_branch = any(isinstance(outer, ast.If) for outer in self._around(node))
        (self.read if is_in_branch and path == INSTANCE else self.written).add(ANY)

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def _names(self, key: ast.expr) -> list[str]:
        """Return the names that a key may give, where it is spelled out or a loop takes it from a fixed list."""
        if text := string_of(key):
            return [text]
        for outer in self._around(key):
            if isinstance(outer, ast.For) and dotted(key) in list(names_in(outer.target)):
                listed = literal(self._fixed_value(outer.iter))
                return re.findall(r"'(\w+)'", listed) if listed else [ANY]
        return [ANY]

    def _fixed_value(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "items":
            node = node.func.value
        frame = self._function.frame
        if isinstance(node, ast.Attribute) and dotted(node.value) in ("self", "cls"):
            return frame.machine.settle(self._cls.find(node.attr))
        return frame.machine.settle(frame.machine.attempt(operand, frame, node))
