"""Work out names and constants from syntax alone, for code that the interpreter does not run.

A look-up may stand in any function of a large package. So nothing runs here: a name has the values that are assigned
to it, and whatever needs more than that is `UNKNOWN`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..model import limits
from ..source.files import absolute_module
from ..source.locate import Location
from ..source.syntax import FunctionNode, default_nodes, flatten, names_bound, names_in, targets_of

UNKNOWN: Any = object()
_TEXT_METHODS = ("upper", "lower", "strip", "replace", "format", "split", "join", "removeprefix")
_COLLECTING = {"list": list, "tuple": tuple, "set": list, "frozenset": list, "sorted": list, "str": str}
_Loop = ast.For | ast.comprehension


@dataclass(eq=False)
class Module:
    """A file of the package, parsed without the functions that are of no interest."""

    location: Location
    text: str
    tree: ast.Module
    #: Gives another module of the package by its name.
    load: Callable[[str], Module | None]

    @cached_property
    def scope(self) -> Scope:
        """The scope of its top level."""
        return Scope(self, self.tree, None)

    @cached_property
    def lines(self) -> list[str]:
        """Its lines, without their ends."""
        return self.text.split("\n")

    @cached_property
    def changed_globals(self) -> set[str]:
        """The names that a function assigns through `global`."""
        return set(re.findall(r"\w+", " ".join(re.findall(r" global ([\w, ]+)", self.text))))


@dataclass(frozen=True)
class Expression:
    """An expression, and the scope in which its names are looked up."""

    node: ast.expr
    scope: Scope


@dataclass(eq=False)
class Scope:
    """A module, a class or a function."""

    module: Module
    node: ast.Module | ast.ClassDef | FunctionNode
    outer: Scope | None
    _inner: dict[ast.AST, Scope] = field(default_factory=dict)

    def inner(self, node: ast.ClassDef | FunctionNode) -> Scope:
        """Return the scope of a definition in this one."""
        return self._inner.setdefault(node, Scope(self.module, node, self))

    @cached_property
    def parameters(self) -> list[str]:
        """The names of a function's parameters, by position."""
        if not isinstance(self.node, FunctionNode):
            return []
        spec = self.node.args
        return [parameter.arg for parameter in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)]

    @cached_property
    def bindings(self) -> dict[str, list[Expression | Scope | str | None]]:
        """What each name is bound to: a value, a definition, an imported name, or None for what is not followed."""
        found: dict[str, list[Expression | Scope | str | None]] = {}
        for statement in flatten(self.node.body):
            for name, bound in self._bound_by(statement):
                found.setdefault(name, []).append(bound)
        return found

    def _bound_by(self, statement: ast.stmt) -> Iterator[tuple[str, Expression | Scope | str | None]]:
        match statement:
            case ast.Import(names=aliases):
                for alias, name in zip(aliases, names_bound(statement), strict=True):
                    yield name, alias.name if alias.asname else name
            case ast.ImportFrom(names=aliases):
                origin = absolute_module(self.module.location, statement)
                yield from ((alias.asname or alias.name, f"{origin}.{alias.name}") for alias in aliases)
            case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
                yield statement.name, self.inner(statement)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                for target in targets_of(statement):
                    if isinstance(target, ast.Name | ast.Attribute):
                        yield (
                            ast.unparse(target) if isinstance(target, ast.Attribute) else target.id,
                            Expression(value, self),
                        )
                    yield from ((name, None) for name in names_in(target) if not isinstance(target, ast.Name))
            case ast.AugAssign() | ast.With() | ast.For():
                yield from ((name, None) for name in names_bound(statement))

    @cached_property
    def loops(self) -> list[tuple[_Loop, range]]:
        """Each loop and comprehension, with the lines in which its names hold."""
        found: list[tuple[_Loop, range]] = []
        for node in ast.walk(self.node):
            for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", ()):
                found.append((loop, range(node.lineno, (node.end_lineno or 0) + 1)))  # type: ignore[attr-defined]
        return found

    def owner_of(self, name: str) -> Scope | None:
        """Return the scope that binds a name which is used in this one."""
        scope: Scope | None = self
        while scope and name not in scope.bindings and name not in scope.parameters:
            scope = scope.outer
            while scope and isinstance(scope.node, ast.ClassDef):
                scope = scope.outer
        return scope


class NeedsChoiceError(Exception):
    """A value is one of several, as in a loop. `key` is to be chosen from `options`."""

    def __init__(self, key: object, options: list[Any]) -> None:
        self.key = key
        self.options = options


class NeedsCallError(Exception):
    """A value depends on an argument of a function, so it is known only where that is called."""

    def __init__(self, function: Scope, parameter: str) -> None:
        self.function = function
        self.parameter = parameter


class Evaluator:
    """Gives the values of expressions, once the `choices` are made."""

    def __init__(self, choices: Mapping[object, Any]) -> None:
        #: An option for each key of a `NeedsChoiceError`, and for a function its arguments by name.
        self._choices = choices
        #: Each name that was followed, with the expression that it stands for.
        self.followed: list[tuple[str, Expression]] = []
        self._depth = 0

    def value(self, expression: Expression) -> Any:
        """Return plain data, which may be or hold `UNKNOWN`."""
        self._depth += 1
        try:
            return self._value(expression.node, expression.scope) if self._depth < limits.CALL_DEPTH else UNKNOWN
        except (TypeError, ValueError, LookupError, AttributeError):
            return UNKNOWN
        finally:
            self._depth -= 1

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        def of(part: ast.expr) -> Any:
            return self.value(Expression(part, scope))

        match node:
            case ast.Constant(value=value):
                return value
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -of(operand)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                values = [
                    value
                    for item in items
                    for value in (of(item.value) if isinstance(item, ast.Starred) else [of(item)])
                ]
                return tuple(values) if isinstance(node, ast.Tuple) else values
            case ast.Dict(keys=keys, values=items):
                return {
                    of(key) if key else UNKNOWN: self._or_unknown(item, scope)
                    for key, item in zip(keys, items, strict=True)
                }
            case ast.JoinedStr(values=parts):
                return "".join(map(of, parts))
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                return str(value) if isinstance(value := of(inner), str | int) else UNKNOWN
            case ast.BinOp(left=left, op=ast.Add() | ast.Mod() | ast.Mult(), right=right):
                return _combined(node.op, of(left), of(right))
            case ast.IfExp(body=body, orelse=orelse):
                return of(self._chosen(node, [body, orelse]))
            case ast.Subscript(value=holder, slice=key):
                return of(holder)[of(key)]
            case ast.Call():
                return self._call(node, of)
            case ast.Name() | ast.Attribute():
                return self._named(node, scope)
        return UNKNOWN

    def _or_unknown(self, node: ast.expr, scope: Scope) -> Any:
        try:
            return self.value(Expression(node, scope))
        except (NeedsChoiceError, NeedsCallError):
            return UNKNOWN

    def _call(self, call: ast.Call, of: Callable[[ast.expr], Any]) -> Any:
        match call:
            case ast.Call(func=ast.Name(id=name), args=[given]) if name in _COLLECTING:
                return UNKNOWN if (value := of(given)) is UNKNOWN else _COLLECTING[name](value)
            case ast.Call(func=ast.Attribute(value=holder, attr="items" | "keys" | "values" as method)):
                return list(getattr(of(holder), method)())
            case ast.Call(func=ast.Attribute(value=holder, attr=method)) if method in _TEXT_METHODS:
                text, texts = of(holder), list(map(of, call.args))
                named = {keyword.arg or "": of(keyword.value) for keyword in call.keywords}
                if isinstance(text, str) and is_known([texts, named]):
                    return getattr(text, method)(*texts, **named)
        return UNKNOWN

    def _chosen(self, key: object, options: list[Any]) -> Any:
        if key not in self._choices and len(options) != 1:
            raise NeedsChoiceError(key, options)
        return self._choices[key] if key in self._choices else options[0]

    def _named(self, node: ast.Name | ast.Attribute, scope: Scope) -> Any:
        if isinstance(node, ast.Attribute) and node.attr == "value":  # of a member of an enum
            return self.value(Expression(node.value, scope))
        owner = scope.owner_of(node.id) if isinstance(node, ast.Name) else None
        if isinstance(node, ast.Name) and (owner is None or None in owner.bindings.get(node.id, ())):
            return self._of_loop(node, scope)
        if isinstance(node, ast.Name) and owner and node.id in owner.parameters:
            return self._argument(node.id, owner)
        found = meanings(node, scope)
        bound = self._chosen((scope.node, ast.unparse(node)), found) if found else None
        if not isinstance(bound, Expression):
            return UNKNOWN
        self.followed.append((getattr(node, "id", None) or getattr(node, "attr", ""), bound))
        return self.value(bound)

    def _argument(self, name: str, function: Scope) -> Any:
        if function not in self._choices:
            raise NeedsCallError(function, name)
        given = self._choices[function].get(name)
        # As in `name = name.upper()`, which is taken to come first.
        again = [bound for bound in function.bindings.get(name, ()) if isinstance(bound, Expression)]
        if (
            len(again) == 1
            and (name, again[0]) not in self.followed
            and isinstance(again[0].node, ast.Call | ast.JoinedStr | ast.BinOp)
        ):
            self.followed.append((name, again[0]))
            changed = self.value(again[0])
            self.followed.remove((name, again[0]))
            return changed if _is_unconditional(again[0]) else self.value(given) if given else UNKNOWN
        return self.value(given) if given else UNKNOWN

    def _of_loop(self, node: ast.Name, scope: Scope) -> Any:
        for loop, lines in reversed(scope.loops):
            names = list(names_in(loop.target))
            if node.id in names and node.lineno in lines:
                items = self.value(Expression(loop.iter, scope))
                if isinstance(items, list | tuple | dict):
                    item = self._chosen(loop, list(items))
                    return item if isinstance(loop.target, ast.Name) else item[names.index(node.id)]
        return UNKNOWN


def _is_unconditional(assigned: Expression) -> bool:
    return any(getattr(statement, "value", None) is assigned.node for statement in assigned.scope.node.body)


def _combined(operator: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(operator, ast.Add):
        return left + right
    if isinstance(operator, ast.Mod):
        return left % right if is_known(right) and not re.search(r"%\S*?[\d*]", str(left)) else UNKNOWN
    return left * right if isinstance(left, int | float) and isinstance(right, int | float) else UNKNOWN


def is_known(value: Any) -> bool:
    """Return whether the value is plain data all the way down."""
    if isinstance(value, dict):
        return is_known(list(value.items()))
    return all(map(is_known, value)) if isinstance(value, list | tuple) else value is not UNKNOWN


def meanings(node: ast.expr, scope: Scope, depth: int = 0) -> list[Expression | Scope | str | None]:
    """Return all that a name or an attribute may stand for. A text is a dotted name outside the package."""
    if depth > limits.CALL_DEPTH:
        return [None]
    if isinstance(node, ast.Name):
        owner = scope.owner_of(node.id)
        return _members(owner, node.id, depth) if owner else [node.id]
    if not isinstance(node, ast.Attribute):
        return [None]
    if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
        return _of_instance(scope, node.attr, depth)
    found: list[Expression | Scope | str | None] = []
    for holder in meanings(node.value, scope, depth + 1):
        if isinstance(holder, Scope):
            found += _members(holder, node.attr, depth)
        else:
            found += _imported(scope.module, f"{holder}.{node.attr}", depth) if isinstance(holder, str) else [None]
    return found


def _members(scope: Scope, name: str, depth: int) -> list[Expression | Scope | str | None]:
    if scope.outer is None and name in scope.module.changed_globals:
        return [None]
    found: list[Expression | Scope | str | None] = []
    for bound in scope.bindings.get(name, ()):
        found += _imported(scope.module, bound, depth) if isinstance(bound, str) else [bound]
    if isinstance(scope.node, FunctionNode) and (default := default_nodes(scope.node).get(name)) and scope.outer:
        found.append(Expression(default, scope.outer))
    return list(dict.fromkeys(found)) or [None]


def _imported(importer: Module, name: str, depth: int) -> list[Expression | Scope | str | None]:
    """Return what a dotted name stands for. A module keeps its name, and is read only when a member is wanted."""
    home, _, member = name.rpartition(".")
    module = importer.load(home) if home and depth < limits.CALL_DEPTH else None
    if module is None or name in module.scope.bindings.get(member, ()):
        return [name]
    if member in module.scope.bindings:
        return _members(module.scope, member, depth + 1)
    for star in module.scope.bindings.get("*", ()):
        found = _imported(importer, f"{str(star).removesuffix('*')}{member}", depth + 1)
        if not isinstance(found[0], str):
            return found
    return [name]


def _of_instance(method: Scope, name: str, depth: int) -> list[Expression | Scope | str | None]:
    """Return what the constructor assigns to `self.name`, else what the class or a base has."""
    cls: Scope | None = method
    while cls and not isinstance(cls.node, ast.ClassDef):
        cls = cls.outer
    if cls is None or not isinstance(cls.node, ast.ClassDef) or depth > limits.CALL_DEPTH:
        return [None]
    methods = [method, *(bound for bound in cls.bindings.get("__init__", ()) if isinstance(bound, Scope))]
    assigned = [bound for scope in dict.fromkeys(methods) for bound in scope.bindings.get(f"self.{name}", ())]
    if assigned or name in cls.bindings:
        return assigned or _members(cls, name, depth)
    bases = (base for node in cls.node.bases for base in meanings(node, cls.outer or cls, depth + 1))
    inherited = (_of_instance(base, name, depth + 1) for base in bases if isinstance(base, Scope) and base is not cls)
    return next((found for found in inherited if found != [None]), [None])


def origins(node: ast.expr, scope: Scope, depth: int = 0) -> set[str]:
    """Return the dotted names that an expression may stand for, or be a copy of: `os.environ` for `env.copy()`."""
    parts: list[Expression] = []
    found: set[str] = set()
    match node:
        case ast.BoolOp(values=values):
            parts = [Expression(value, scope) for value in values]
        case ast.IfExp(body=body, orelse=orelse):
            parts = [Expression(body, scope), Expression(orelse, scope)]
        case ast.Call(func=ast.Attribute(value=copied, attr="copy" | "_get_current_object")):
            parts = [Expression(copied, scope)]
        case ast.Call(func=ast.Name(id="dict"), args=[copied]):
            parts = [Expression(copied, scope)]
        case ast.Call(func=callee) if depth < limits.CLASS_NESTING:
            found = {f"{name}()" for name in origins(callee, scope, depth + 1)}
        case ast.Attribute(value=holder, attr=name) if depth < limits.CLASS_NESTING:
            found = {f"{origin}.{name}" for origin in origins(holder, scope, depth + 1)}
    if isinstance(node, ast.Name | ast.Attribute):
        bound = meanings(node, scope)
        parts += [item for item in bound if isinstance(item, Expression)]
        found |= {item for item in bound if isinstance(item, str)}
        found |= {node.id} if isinstance(node, ast.Name) and not any(isinstance(item, str) for item in bound) else set()
    if isinstance(node, ast.Name) and node.id == "environ" and "os.environ" in scope.module.text:
        is_parameter = (owner := scope.owner_of(node.id)) is not None and node.id in owner.parameters
        found |= {"os.environ"} if is_parameter and "wsgi" not in scope.module.text else set()
    for part in parts if depth < limits.CLASS_NESTING else ():
        found |= origins(part.node, part.scope, depth + 2)
    return found
