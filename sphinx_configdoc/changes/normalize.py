"""Write an expression in one way, so that another spelling of it is no change."""

import ast
import operator
from contextlib import suppress
from datetime import date, time, timedelta
from pathlib import PurePosixPath
from typing import Any

from ..source.files import parse_expression
from ..source.literals import same_value
from ..source.syntax import dotted, string_of

_READ = "os.getenv"
#: The classes whose values are worked out, as they have many spellings.
_CLASSES: dict[str, Any] = {"timedelta": timedelta, "date": date, "time": time, "Path": PurePosixPath}
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def normalized(expression: str, variable: str | None = None, default: str | None = None) -> str:
    """Return the expression with one layout, one kind of quotes and one way to read a variable.

    With a variable, the fallbacks are left out that do not matter once it is set.
    """
    return _written(expression, _Normalizer(variable, default))


def worked_out(expression: str) -> str:
    """Return the expression with one spelling of each duration, path and dict: `Path('a/b')` for `Path('a') / 'b'`."""
    return _written(normalized(expression), _Values())


def takes_empty_for_unset(expression: str, variable: str) -> bool:
    """Return whether the expression tests the truth of the variable's text."""
    tree = parse_expression(normalized(expression, variable))
    tested = [operand for node in ast.walk(tree) for operand in _truth_tested(node)] if tree else []
    return f"{_READ}({variable!r})" in map(ast.unparse, tested)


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
    def __init__(self, variable: str | None, default: str | None) -> None:
        self._variable = variable
        self._default = default

    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Attribute(value=ast.Name(id=module), attr="environ" | "getenv" as name) if "os" in module:
                return ast.Name(f"os.{name}")
            case ast.Constant(value=value):
                return ast.Constant(value)  # without the prefix u
            case ast.Name(id="environ" | "getenv" as name):
                return ast.Name(f"os.{name}")
            case ast.Subscript(value=ast.Name(id="os.environ"), slice=key) if self._is_the_variable(key):
                return ast.Call(ast.Name(_READ), [key], [])
            case ast.Call(func=function) as call if dotted(function) in (_READ, "os.environ.get"):
                return self._read(call)
            case ast.Call() as call:
                call.keywords.sort(key=lambda keyword: keyword.arg or "")
                if any(map(self._is_the_variable, [*call.args, *(keyword.value for keyword in call.keywords)])):
                    self._drop_default(call)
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
