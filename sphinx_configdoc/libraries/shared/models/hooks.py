"""What a method that runs on each new instance, such as `__post_init__`, does to the defaults.

A default that the method leaves alone stands. One that it changes is shown as computed, since the declared value is
what a user would pass and the changed one is what the program sees.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter import (
    SCALARS,
    UNBOUND,
    Bound,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    literal,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.loaders.python.context import Context

from .fields import Field, paths_inside
from .reach import Reach

if TYPE_CHECKING:
    from .reader import ModelReader

#: In nodes. A hook of more than some 150 lines sets a whole program up, and running it would read most of that.
_LARGEST_TO_RUN = 1500


def aside(context: Context, work: Callable[[], Value]) -> Value:
    """The frozen result of work whose effects are undone."""
    machine = context.machine
    guards = list(machine.guards)
    with context.registry.collecting(), machine.trial():
        result = machine.attempt(lambda: machine.freeze(work()))
    machine.guards[:] = guards
    return result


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
    results = _results(reader, hooks, fields) if reach.size <= _LARGEST_TO_RUN else {}
    lost = [field for field in touched if not _take(reader, field, results.get(field.name, Unknown()), by_default)]
    if any(field.name not in reach.written for field in lost):
        warn_of_hook(reader, hooks[0])


def _reach_of(reader: ModelReader, hooks: list[Function], known: dict[str, Value]) -> Reach:
    reach = Reach(reader.cls, known)
    for hook in hooks:
        reach.add(hook)
    return reach


def _reach_by_default(reader: ModelReader, hooks: list[Function], fields: list[Field]) -> Reach:
    """What the hooks reach while no field is given. Each write that is found makes one more value unknown."""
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
        if hook.name.endswith(".__init__"):  # it starts from a user's arguments, which the defaults are not
            call_hook(hook, instance)
        else:
            call_hook(hook, instance, *passed)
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
