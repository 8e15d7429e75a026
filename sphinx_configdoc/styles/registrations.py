"""Options that are declared by a call, whether or not its result is assigned."""

from __future__ import annotations

import ast

from ..evaluate import Choice, Function, Module, Unknown, call_value, variables_in
from . import values
from .declarations import Declaration
from .drafts import Context, Draft, spot_of

#: A lone call that merely looks like a declaration does not turn this many assignments into helpers.
_PLAIN_PER_GUESS = 8


def run_listing(context: Context, module: Module) -> None:
    """By oslo.config's convention, `list_opts()` or `register_opts(conf)` tells each option's section."""
    machine, frame = context.machine, context.machine.modules.frame(module)
    if not any(declaration.factory.variable for declaration in context.recorder.declared):
        return
    if isinstance(register := module.scope.names.get("register_opts"), Function):
        machine.attempt(lambda: call_value(frame, register, Unknown()))
    if isinstance(listing := module.scope.names.get("list_opts"), Function):
        result = machine.attempt(lambda: call_value(frame, listing))
        for pair in result.items() if isinstance(result, dict) else result if isinstance(result, list) else ():
            if isinstance(pair, tuple) and len(pair) == 2:
                context.recorder.assign_group(pair[1], pair[0])


def with_registered(
    context: Context, drafts: list[Draft], registered: list[Declaration], floor: int = 0
) -> list[Draft]:
    """Add the declarations that no draft holds, and drop the helper constants beside them."""
    held = {id(draft.declaration.facts): draft for draft in drafts if draft.declaration}
    declared: list[Draft] = []
    for declaration in registered:
        if draft := held.pop(id(declaration.facts), None):
            declared.append(_named(draft, declaration))
        elif draft := _unassigned(context, declaration, floor):
            declared.append(draft)
    declared += [_named(draft, draft.declaration) for draft in held.values() if draft.declaration]
    objects = [draft for draft in declared if _displaces_plain(draft)]
    plain = [draft for draft in drafts if not _displaces_plain(draft)]
    is_guess = all(draft.declaration and draft.declaration.inferred for draft in objects)
    if not objects or (is_guess and len(plain) > _PLAIN_PER_GUESS * len(objects) + _used_by(objects, plain)):
        return _merged([*drafts, *(draft for draft in objects if draft not in drafts)])
    return _merged([*objects, *(draft for draft in plain if draft.kind == "field" or _is_described_read(draft))])


def _displaces_plain(draft: Draft) -> bool:
    declaration = draft.declaration
    return bool(
        declaration and not declaration.returns_value and not declaration.factory.among_plain and draft.kind != "field"
    )


def _is_described_read(draft: Draft) -> bool:
    """A described value that a call reads from the environment is no helper constant."""
    return bool(draft.declaration and draft.declaration.returns_value and "description" in draft.declaration.facts)


def _used_by(objects: list[Draft], plain: list[Draft]) -> int:
    nodes = [draft.declaration.call.node for draft in objects if draft.declaration and draft.declaration.call.node]
    mentioned = {inner.id for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Name)}
    return sum(draft.name in mentioned for draft in plain)


def _named(draft: Draft, declaration: Declaration) -> Draft:
    """Users set an option object by its registered name, unless that is just its environment variable."""
    if _displaces_plain(draft):
        draft.setter = None
        name = declaration.name
        is_variable = name in variables_in(draft.frame.machine.state.freeze(values.from_getter(declaration)))
        if name and not is_variable and "." not in draft.name:
            draft.name, draft.kind = name, "named"
    return draft


def _unassigned(context: Context, declaration: Declaration, floor: int) -> Draft | None:
    call = declaration.call
    if "name" not in declaration.facts or call.node is None or (call.frame.is_class and not declaration.name):
        return None
    if declaration.name is None:
        context.incomplete(call.frame, call.node, "the name of this option cannot be known without running the code")
        return None
    line = call.frame.source.lines[(call.node.end_lineno or 1) - 1].encode()
    if line[call.node.end_col_offset :].startswith(b".") and declaration.instance:
        return None  # made only to be asked for its value
    spot = spot_of(call.frame, declaration.name, call.node, call.node, floor)
    return context.counted(Draft(declaration.name, spot, call.frame, declaration=declaration, kind="named"))


def _merged(drafts: list[Draft]) -> list[Draft]:
    """One draft per name. A name that two branches or two sections declare needs care."""
    by_name: dict[str, Draft] = {}
    for draft in drafts:
        first = by_name.setdefault(draft.name, draft)
        if first is draft or not (first.declaration and draft.declaration):
            continue
        if draft.declaration.group and draft.declaration.group != first.declaration.group:
            draft.name = f"{draft.declaration.group}.{draft.name}"
            by_name[draft.name] = draft
        else:
            first.value = Choice(Unknown(), values.value_of(first), values.value_of(draft))
            first.settled_elsewhere = True
    return list(by_name.values())
