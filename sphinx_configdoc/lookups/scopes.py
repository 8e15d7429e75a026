"""Work out names and constants from syntax alone, for code that the interpreter does not run.

A look-up may stand in any function of a large package. So nothing runs here: a name has the values that are assigned
to it, and whatever needs more than that is `UNKNOWN`.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Mapping, ValuesView
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..model import limits
from ..source.files import absolute_module
from ..source.locate import Location
from ..source.syntax import FunctionNode, default_nodes, dotted, flatten, names_bound, names_in, targets_of

UNKNOWN: Any = object()
_TEXT_METHODS = ("upper", "lower", "strip", "replace", "format", "split", "join", "removeprefix")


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

    @property
    def name(self) -> str:
        """The name by which it is called. A constructor goes by that of its class."""
        name = getattr(self.node, "name", "")
        return self.outer.name if name == "__init__" and self.outer else name

    @cached_property
    def parameters(self) -> list[str]:
        """The names of a function's parameters by position, without `self` and `cls`."""
        if not isinstance(self.node, FunctionNode):
            return []
        listed = (*self.node.args.posonlyargs, *self.node.args.args, *self.node.args.kwonlyargs)
        return [parameter.arg for parameter in listed if parameter.arg not in ("self", "cls")]

    @cached_property
    def bindings(self) -> dict[str, list[Meaning]]:
        """All that is assigned to each name, and to each attribute such as `self.name`."""
        found: dict[str, list[Meaning]] = {}
        for statement in flatten(self.node.body):
            for name, bound in self._bound_by(statement):
                found.setdefault(name, []).append(bound)
        return found

    def _bound_by(self, statement: ast.stmt) -> Iterator[tuple[str, Meaning]]:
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
                whole = list(filter(None, map(dotted, targets_of(statement))))
                yield from ((name, Expression(value, self)) for name in whole)
                yield from ((name, None) for name in names_bound(statement) if name not in whole)
            case ast.AugAssign() | ast.With() | ast.For():
                yield from ((name, None) for name in names_bound(statement))

    @cached_property
    def loops(self) -> list[tuple[ast.For | ast.comprehension, range]]:
        """Each loop and comprehension with the lines in which its names hold, the inner ones first."""
        found: list[tuple[ast.For | ast.comprehension, range]] = []
        for node in ast.walk(self.node):
            for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", ()):
                found.append((loop, range(node.lineno, (node.end_lineno or 0) + 1)))  # type: ignore[attr-defined]
        return found[::-1]

    def owner_of(self, name: str) -> Scope | None:
        """Return the scope that binds a name which is used in this one."""
        scope: Scope | None = self
        while scope and name not in scope.bindings and name not in scope.parameters:
            scope = scope.outer
            while scope and isinstance(scope.node, ast.ClassDef):
                scope = scope.outer
        return scope


#: What a name stands for: a value, a definition, a dotted name outside the package, or None for what is not followed.
Meaning = Expression | Scope | str | None


@dataclass(eq=False)
class NeedsChoiceError(Exception):
    """A value is one of several, as in a loop. `key` is to be chosen from `options`."""

    key: object
    options: list[Any]


@dataclass(eq=False)
class NeedsCallError(Exception):
    """A value depends on an argument of a function, so it is known only where that is called."""

    function: Scope
    parameter: str


@dataclass
class Evaluator:
    """Gives the values of expressions, once the `choices` are made."""

    #: An option for each key of a `NeedsChoiceError`, and for a function its arguments by name.
    choices: Mapping[object, Any]
    #: Each name that was followed, with the expression that it stands for.
    followed: list[tuple[str, Expression]] = field(default_factory=list)
    _depth: int = 0

    def value(self, expression: Expression) -> Any:
        """Return plain data, which may be or hold `UNKNOWN`."""
        self._depth += 1
        try:
            return self._value(expression.node, expression.scope) if self._depth < limits.CALL_DEPTH else UNKNOWN
        except (TypeError, ValueError, LookupError, AttributeError):
            return UNKNOWN
        finally:
            self._depth -= 1

    def settled(self, expression: Expression) -> Any:
        """Return the value, or `UNKNOWN` if that needs a further choice or call."""
        try:
            return self.value(expression)
        except (NeedsChoiceError, NeedsCallError):
            return UNKNOWN

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        def of(part: ast.expr) -> Any:
            return self.value(Expression(part, scope))

        match node:
            case ast.Constant(value=value):
                return value
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -of(operand)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                runs = [of(item.value) if isinstance(item, ast.Starred) else [of(item)] for item in items]
                return _collected(type(node).__name__.lower(), runs)
            case ast.Dict(keys=keys, values=items):
                values = [self.settled(Expression(item, scope)) for item in items]
                return {of(key) if key else UNKNOWN: value for key, value in zip(keys, values, strict=True)}
            case ast.JoinedStr(values=parts):
                return "".join(map(of, parts))
            case ast.FormattedValue(inner, -1, None) | ast.Call(ast.Name("str"), [inner]):
                return str(value) if isinstance(value := of(inner), str | int | float) else UNKNOWN
            case ast.BinOp(left=left, op=ast.Add() | ast.Mod() | ast.Mult(), right=right):
                return _combined(node.op, of(left), of(right))
            case ast.IfExp(body=body, orelse=orelse):
                return of(self._chosen(node, [body, orelse]))
            case ast.Subscript(value=holder, slice=key):
                return of(holder)[of(key)]
            case ast.Call():
                return self._call(node, of)
            case ast.Attribute(value=member, attr="value"):  # of an enum
                return of(member)
            case ast.Attribute():
                return self._assigned(node, node.attr, scope)
            case ast.Name():
                return self._named(node, scope)
        return UNKNOWN

    def _call(self, call: ast.Call, of: Callable[[ast.expr], Any]) -> Any:
        match call:
            case ast.Call(func=ast.Name("list" | "tuple" | "set" | "frozenset" | "sorted" as name), args=[given]):
                return _collected(name, [of(given)])
            case ast.Call(func=ast.Attribute(value=holder, attr="items" | "keys" | "values" as method)):
                return list(getattr(of(holder), method)())
            case ast.Call(func=ast.Attribute(value=holder, attr=method)) if method in _TEXT_METHODS:
                text, texts = of(holder), list(map(of, call.args))
                named = {keyword.arg or "": of(keyword.value) for keyword in call.keywords}
                if isinstance(text, str) and is_known([texts, named]):
                    return getattr(text, method)(*texts, **named)
        return UNKNOWN

    def _chosen(self, key: object, options: list[Any]) -> Any:
        if key not in self.choices and len(options) != 1:
            raise NeedsChoiceError(key, options)
        return self.choices[key] if key in self.choices else options[0]

    def _named(self, node: ast.Name, scope: Scope) -> Any:
        for loop, lines in scope.loops:
            names = list(names_in(loop.target))
            if node.id in names and node.lineno in lines:
                item = self._chosen(loop, list(self.value(Expression(loop.iter, scope))))
                return item if isinstance(loop.target, ast.Name) else item[names.index(node.id)]
        owner = scope.owner_of(node.id)
        if owner is None or None in owner.bindings.get(node.id, ()):
            return UNKNOWN
        return self._argument(node.id, owner) if node.id in owner.parameters else self._assigned(node, node.id, scope)

    def _assigned(self, node: ast.expr, name: str, scope: Scope) -> Any:
        bound = self._chosen((scope.node, ast.unparse(node)), meanings(node, scope))
        if not isinstance(bound, Expression):
            return UNKNOWN
        self.followed.append((name, bound))
        return self.value(bound)

    def _argument(self, name: str, function: Scope) -> Any:
        if function not in self.choices:
            raise NeedsCallError(function, name)
        match function.bindings.get(name):
            # As in `name = name.upper()`, which is taken to come first unless it stands under a condition.
            case [Expression(ast.Call() | ast.JoinedStr() | ast.BinOp()) as again]:
                is_sure = any(getattr(statement, "value", None) is again.node for statement in function.node.body)
                if is_sure and (name, again) not in self.followed:
                    self.followed.append((name, again))
                    changed = self.value(again)
                    self.followed.remove((name, again))
                    return changed
        given = self.choices[function].get(name)
        return self.value(given) if given else UNKNOWN


def _collected(kind: str, runs: list[Any]) -> Any:
    """Return the items of the runs as a list or a tuple. Any other kind is a view, which only a loop can use."""
    items = [item for run in runs for item in run]
    if kind not in ("list", "tuple") or any(isinstance(run, ValuesView) for run in runs):
        return dict(enumerate(items)).values()
    return items if kind == "list" else tuple(items)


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
    if isinstance(value, list | tuple):
        return all(map(is_known, value))
    return value is not UNKNOWN and not isinstance(value, ValuesView)


def meanings(node: ast.expr, scope: Scope, depth: int = 0) -> list[Meaning]:
    """Return all that a name or an attribute may stand for."""
    if depth > limits.CALL_DEPTH:
        return [None]
    if isinstance(node, ast.Name):
        owner = scope.owner_of(node.id)
        return _members(owner, node.id, depth) if owner else [node.id]
    if not isinstance(node, ast.Attribute):
        return [None]
    if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
        return _of_instance(scope, node.attr, depth)
    found: list[Meaning] = []
    for holder in meanings(node.value, scope, depth + 1):
        if isinstance(holder, Scope):
            found += _members(holder, node.attr, depth)
        else:
            found += _imported(scope.module, f"{holder}.{node.attr}", depth) if isinstance(holder, str) else [None]
    return found


def _members(scope: Scope, name: str, depth: int) -> list[Meaning]:
    if scope.outer is None and name in scope.module.changed_globals:
        return [None]
    found: list[Meaning] = []
    for bound in scope.bindings.get(name, ()):
        found += _imported(scope.module, bound, depth) if isinstance(bound, str) else [bound]
    if isinstance(scope.node, FunctionNode) and (default := default_nodes(scope.node).get(name)) and scope.outer:
        found.append(Expression(default, scope.outer))
    return list(dict.fromkeys(found)) or [None]


def _imported(importer: Module, name: str, depth: int) -> list[Meaning]:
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


def _of_instance(method: Scope, name: str, depth: int) -> list[Meaning]:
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
    if depth > limits.CLASS_NESTING:
        return set()
    match node:
        case ast.BoolOp(values=parts):
            return {origin for part in parts for origin in origins(part, scope, depth + 1)}
        case ast.IfExp(body=body, orelse=orelse):
            return origins(body, scope, depth + 1) | origins(orelse, scope, depth + 1)
        case ast.Call(ast.Attribute(copied, "copy" | "_get_current_object")) | ast.Call(ast.Name("dict"), [copied]):
            return origins(copied, scope, depth + 1)
        case ast.Call(func=callee):
            return {f"{name}()" for name in origins(callee, scope, depth + 1)}
    bound = meanings(node, scope)
    found = {item for item in bound if isinstance(item, str)}
    if isinstance(node, ast.Attribute):
        found |= {f"{origin}.{node.attr}" for origin in origins(node.value, scope, depth + 1)}
    elif isinstance(node, ast.Name) and not found:
        found = {"os.environ" if _is_given_environment(node.id, scope) else node.id}
    return found.union(*(origins(item.node, item.scope, depth + 2) for item in bound if isinstance(item, Expression)))


def _is_given_environment(name: str, scope: Scope) -> bool:
    """Return whether the name is a parameter `environ` that stands for `os.environ`, and not for a web request."""
    owner = scope.owner_of(name) if name == "environ" else None
    text = scope.module.text
    return owner is not None and name in owner.parameters and "os.environ" in text and "wsgi" not in text
