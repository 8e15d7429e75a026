"""Write a value that has no literal as one expression, with its constants and helpers worked in."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import reduce

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.option import UNKNOWN_PART

from ..values import operations
from ..values.objects import Bound, Class, External, Function, Instance, Member
from ..values.queries import literal
from ..values.terms import SCALARS, Apply, Choice, Concealed, GaveUpError, Unknown, Value
from .solver import Solver, UnsettledError

#: On one machine, these calls give equal values for equal arguments, and later code cannot change those in place.
_REPEATABLE = re.compile(r"(builtins|datetime|decimal|fractions|ipaddress|math|os|pathlib|platform|re|tempfile|uuid)\.")
#: These depend on files, or on code, that their arguments only name.
_LOOKS_UP = re.compile(r"read|open|r?glob|(iter|list|scan)dir|exists|is_?(file|dir)|eval|__import__|getattr|locals")
_BINARY = {function: kind() for kind, function in operations.BINARY.items()}
_COMPARISONS = {function: kind() for kind, (function, negated) in operations.COMPARISONS.items() if not negated}
_NAMES = {function: name for name, function in operations.FUNCTIONS.items()} | {
    function: f"operator.{function.__name__}" for function in (*operations.UNARY.values(), operator.getitem)
}


class Writer:
    """Writes values as they are with no variable set. `unknown(...)` holds what went into a part that is not known."""

    def __init__(self, freeze: Callable[[Value], Value], secret: Set[int]) -> None:
        self._freeze = freeze
        #: The ids of the terms that may not be written.
        self._secret = secret
        self._solver = Solver({})
        self._parts = 0

    def write(self, value: Value) -> ast.expr:
        """Return the expression of a frozen value. Raise GaveUpError if it is too large, or has a secret part."""
        self._parts += 1
        if self._parts > limits.MADE_FROM_PARTS or isinstance(value, Concealed) or id(value) in self._secret:
            raise GaveUpError
        match value := self._solved(value):
            case dict():
                return ast.Dict(list(map(self.write, value)), list(map(self.write, value.values())))
            case list() | tuple():
                return (ast.List if isinstance(value, list) else ast.Tuple)(list(map(self.write, value)))
            case set() | frozenset():
                items = sorted(map(self.write, value), key=ast.unparse)
                return ast.Call(ast.Name(type(value).__name__), [ast.List(items)], [])
            case Choice(test=test, then=then, otherwise=otherwise):
                return ast.IfExp(self.write(test), self.write(then), self.write(otherwise))
            case Apply():
                return self._operation(value)
            case Unknown(origin=None):
                return self._unknown(*value.inputs[:1])  # the others mostly tell why it is unknown
            case Unknown(origin=(callee, args, kwargs)):
                return self._result(callee, args, kwargs)
            case Unknown():
                return self.write(value.origin)
        return ast.Constant(value) if type(value) in SCALARS else self._object(value)

    def _solved(self, value: Value) -> Value:
        value = self._solver.decided(value)
        try:
            return self._solver.solve(value)
        except UnsettledError:
            return value

    def _object(self, value: Value) -> ast.expr:
        match value:
            case External(name=name):
                return ast.Name(name.removeprefix("builtins."))
            case Class():
                return ast.Name(value.node.name)
            case Member(name=name) if literal(value.value):
                return self._call(value.owner, (), {name: value.value})
            case Member(name=name):
                return ast.Attribute(self.write(value.owner), name)
            case Bound(method=str(name) | External(name=name)):
                return ast.Attribute(self.write(self._freeze(value.receiver)), name.rpartition(".")[2])
            case Instance():  # its class and its methods are not compared
                return self._call(External(UNKNOWN_PART), (value.of,), value.scope.names)
        return self._unknown(value.name.rpartition(".")[2]) if isinstance(value, Function) else self._unknown()

    def _operation(self, term: Apply) -> ast.expr:
        function = term.function
        match term.args:
            case [left, right] if function in _BINARY:
                return ast.BinOp(self.write(left), _BINARY[function], self.write(right))
            case [left, right] if function in _COMPARISONS:
                return ast.Compare(self.write(left), [_COMPARISONS[function]], [self.write(right)])
            case [value, "", -1] if function is operations.format_value:
                return self._call(External("str"), (value,), {})
            case pieces if function is operations.concatenate:
                return reduce(lambda left, right: ast.BinOp(left, ast.Add(), right), map(self.write, pieces))
            case [receiver, name, *args] if function in operations.METHOD_CALLS:
                return self._result(Bound(receiver, name), args, term.kwargs)
        return self._call(External(_NAMES[function]), term.args, term.kwargs) if function in _NAMES else self._unknown()

    def _result(self, callee: Value, args: Iterable[Value], kwargs: Mapping[str, Value]) -> ast.expr:
        call = self._call(callee, args, kwargs)
        is_known = isinstance(callee, Bound) or (isinstance(callee, External) and _REPEATABLE.match(callee.name))
        if is_known and not _LOOKS_UP.match(ast.unparse(call.func).rpartition(".")[2]):
            return call
        return ast.Call(ast.Name(UNKNOWN_PART), [call], [])

    def _call(self, callee: Value, args: Iterable[Value], kwargs: Mapping[str, Value]) -> ast.Call:
        names = {name: name if name.isidentifier() else None for name in sorted(kwargs)}
        keywords = [ast.keyword(word, self.write(self._freeze(kwargs[name]))) for name, word in names.items()]
        return ast.Call(self.write(callee), [self.write(self._freeze(value)) for value in args], keywords)

    def _unknown(self, *inputs: Value) -> ast.expr:
        return ast.Call(ast.Name(UNKNOWN_PART), list(map(self.write, inputs)), [])
