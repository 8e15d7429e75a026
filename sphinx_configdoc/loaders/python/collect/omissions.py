"""Warn of options that a target has, but that no candidate stands for."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from sphinx_configdoc.interpreter import Class, Function, Value
from sphinx_configdoc.source.syntax import FunctionNode, dotted, flatten, last_part, targets_of

from ..candidate import Candidate
from ..context import Context
from .classes import NAMED_FOR_OPTIONS
from .tables import declarations_in


def warn_of_held_options(context: Context, candidates: list[Candidate]) -> None:
    """Name each candidate that is a whole table of options."""
    listed = {candidate.declaration.arguments for candidate in candidates if candidate.declaration}
    for candidate in candidates:
        if candidate.declaration or candidate.name.startswith("_"):
            continue
        held = declarations_in(context, candidate.frame, candidate.value)
        if count := len([declaration for declaration in held if declaration.arguments not in listed]):
            target = f"{context.target.name}{'.' if context.target.inner else ':'}{candidate.name}"
            what = f"{count} options that are" if count > 1 else "an option that is"
            message = f"{candidate.name} holds {what} not listed; document {target} for those"
            context.incomplete(candidate.frame, ast.Pass(lineno=candidate.span.first), message)


def warn_of_additions(context: Context, cls: Class, candidates: list[Candidate]) -> None:
    """Name each statement after the class that may give it attributes."""
    listed = {candidate.name.partition(".")[0] for candidate in candidates}
    for statement in flatten(cls.frame.source.tree.body):
        added = [name for name in _attributes_set(statement, cls) if name not in listed and not name.startswith("_")]
        if added or _calls_to_extend(statement, cls):
            message = (
                f"this statement adds to {cls.node.name}, and what it adds is not listed; "
                "document that as a target of its own, or with configdoc-option and :undeclared:"
            )
            context.incomplete(cls.frame, statement, message)


def warn_of_setters(context: Context, cls: Class, candidates: list[Candidate]) -> None:
    """Warn of a method such as `set_width` that only stores its argument, or whose class is named for options."""
    public = {item.name.lower() for item in candidates if not item.is_private}
    missing = []
    for method in cls.node.body:
        if isinstance(method, FunctionNode) and method.name.startswith("set_") and len(method.args.args) == 2:
            only_stores = not any(isinstance(node, ast.Call) for node in ast.walk(method))
            is_for_options = only_stores or not public or NAMED_FOR_OPTIONS.search(cls.node.name)
            if is_for_options and method.name.removeprefix("set_").lower() not in public:
                missing.append(method)
    if missing:
        message = (
            f"methods such as {missing[0].name} seem to set options that are not listed; a dump file can list them"
        )
        context.incomplete(cls.frame, missing[0], message)


def _attributes_set(statement: ast.stmt, cls: Class) -> Iterator[str]:
    for target in targets_of(statement):
        if isinstance(target, ast.Attribute) and dotted(target.value) == cls.node.name:
            yield target.attr


def _calls_to_extend(statement: ast.stmt, cls: Class) -> bool:
    """Return whether it is `setattr(Main, ...)`, or `Main.include(...)` with a class or by a method that does so."""
    if not isinstance(statement, ast.Expr) or not isinstance(call := statement.value, ast.Call):
        return False
    callee = dotted(call.func) or ""
    if callee == "setattr":
        return bool(call.args) and dotted(call.args[0]) == cls.node.name
    if callee.rpartition(".")[0] != cls.node.name or not call.args:
        return False
    takes_class = any(last_part(dotted(part)).istitle() for part in call.args)
    return takes_class or _sets_attributes(cls.find(last_part(callee)))


def _sets_attributes(method: Value) -> bool:
    return isinstance(method, Function) and any(dotted(node) == "setattr" for node in ast.walk(method.node))
