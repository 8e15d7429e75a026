"""Write an expression in one way, so that another spelling of it is no change."""

from __future__ import annotations

import ast
import operator
from contextlib import suppress
from datetime import date, time, timedelta
from pathlib import PurePosixPath
from typing import Any

from sphinx_configdoc.source.files import parse_expression
from sphinx_configdoc.source.literals import same_value
from sphinx_configdoc.source.syntax import dotted, string_of

_READ = "os.getenv"
#: The classes whose values are worked out, as they have many spellings.
_CLASSES: dict[str, Any] = {"timedelta": timedelta, "date": date, "time": time, "Path": PurePosixPath}
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def normalized(expression: str) -> str:
    """Return the expression with one layout, one kind of quotes and one way to read a variable."""
    return _written(expression, _Normalizer())


def worked_out(expression: str) -> str:
    """Return the expression with one spelling of each duration, path and dict: `Path('a/b')` for `Path('a') / 'b'`."""
    return _written(normalized(expression), _Values())


def once_set(expression: str, variable: str, default: str | None) -> str:
    """Return the normalized expression, without the fallbacks that do not matter once the variable is set."""
    return _written(expression, _Normalizer(variable, default))


def is_constant(expression: str) -> bool:
    """Return whether the expression names nothing, and so cannot read a variable."""
    tree = parse_expression(expression)
    return tree is not None and not any(isinstance(node, ast.Name) for node in ast.walk(tree))


def takes_empty_for_unset(expression: str, variable: str) -> bool:
    """Return whether the expression tests the truth of the variable's text."""
    tree = parse_expression(once_set(expression, variable, None))
    read = f"{_READ}({variable!r})"
    tested = [operand for node in ast.walk(tree) for operand in _truth_tested(node)] if tree else []
    return any(ast.unparse(operand) == read for operand in tested)


def _truth_tested(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BoolOp(values=operands):
            return operands[:-1]
        case ast.IfExp(test=operand) | ast.UnaryOp(op=ast.Not(), operand=operand):
            return [operand]
        case ast.Call(func=ast.Name(id="bool"), args=operands):
            return operands
    return []


def _written(expression: str, normalizer: ast.NodeTransformer) -> str:
    tree = parse_expression(expression)
    try:
        return expression if tree is None else ast.unparse(normalizer.visit(tree))
    except RecursionError:
        return expression


class _Values(ast.NodeTransformer):
    def __init__(self) -> None:
        self._values: dict[ast.expr, Any] = {}

    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Attribute(value=ast.Name(id="datetime" | "decimal" | "fractions" | "pathlib"), attr=name):
                return ast.Name(name)
            case ast.Dict(keys=keys, values=values) as table if keys and None not in keys:
                pairs = sorted(zip(keys, values, strict=True), key=lambda pair: ast.unparse(pair[0] or table))
                return ast.Dict([key for key, _ in pairs], [value for _, value in pairs])
            case ast.Call(func=ast.Name(id="set" | "frozenset"), args=[ast.List(elts=items)]):
                items.sort(key=ast.unparse)
            case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords) if name in _CLASSES:
                return self._result(_CLASSES[name], args, keywords) or node
            case ast.BinOp(left=left, op=op, right=right) if left in self._values or right in self._values:
                return self._result(_OPERATORS.get(type(op)), [left, right], []) or node
        return node

    def _result(self, function: Any, args: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr | None:
        with suppress(ArithmeticError, TypeError, ValueError):
            value = function(*map(self._value, args), **{str(word.arg): self._value(word.value) for word in keywords})
            node = ast.Name(repr(value).removeprefix("PurePosix").removeprefix("datetime."))
            self._values[node] = value
            return node
        return None

    def _value(self, node: ast.expr) -> Any:
        return self._values[node] if node in self._values else ast.literal_eval(node)


class _Normalizer(ast.NodeTransformer):
    def __init__(self, variable: str | None = None, default: str | None = None) -> None:
        self._variable = variable
        self._default = default

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Constant(node.value)  # without the prefix u

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Name(f"os.{node.id}") if node.id in ("environ", "getenv") else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.attr in ("environ", "getenv") and "os" in node.value.id:
            return ast.Name(f"os.{node.attr}")
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if dotted(node.value) == "os.environ" and self._is_the_variable(node.slice):
            return ast.Call(ast.Name(_READ), [node.slice], [])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if dotted(node.func) in (_READ, "os.environ.get"):
            return self._read(node)
        node.keywords.sort(key=lambda keyword: keyword.arg or "")
        if any(map(self._is_the_variable, [*node.args, *(keyword.value for keyword in node.keywords)])):
            self._drop_default(node)
        return node

    def _read(self, call: ast.Call) -> ast.expr:
        keywords = sorted(call.keywords, key=lambda keyword: keyword.arg != "key")
        arguments = [*call.args, *(keyword.value for keyword in keywords)]
        if len(arguments) == 2 and (self._is_the_variable(arguments[0]) or ast.unparse(arguments[1]) == "None"):
            arguments.pop()
        return ast.Call(ast.Name(_READ), arguments, [])

    def _drop_default(self, call: ast.Call) -> None:
        """Remove the fallback from a call such as `env.int("PORT", 80)`, if it is the option's default."""
        call.keywords = [keyword for keyword in call.keywords if keyword.arg != "default"]
        if self._default and len(call.args) > 1 and same_value(ast.unparse(call.args[1]), self._default):
            del call.args[1]

    def _is_the_variable(self, node: ast.expr) -> bool:
        return self._variable is not None and string_of(node) == self._variable
