"""Recognise a library's class decorator by what it resolves to, through renaming, `partial` and wrappers."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from sphinx_configdoc.interpreter import (
    Call,
    Class,
    External,
    Frame,
    Function,
    OpaqueCall,
    Partial,
    Value,
    evaluate,
    operand,
    written_name,
)
from sphinx_configdoc.loaders.python.library import first_match
from sphinx_configdoc.source.syntax import dotted


@dataclass(frozen=True)
class Decorator:
    """One use of a library's decorator."""

    name: str
    #: With no variable set.
    keywords: dict[str, Value] = field(default_factory=dict)
    #: It is applied by a function of the project's, which may do more.
    is_wrapped: bool = False
    has_all_keywords: bool = True


class Decorators:
    """Finds the decorators that have one of some dotted names."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns
        self._found: dict[Class, Decorator | None] = {}
        self._called: dict[Class, Decorator] = {}

    def notice(self, call: Call) -> Class | None:
        """The class that the call applies one of these to, as a subclass hook or a metaclass may."""
        name, keywords = _name_and_keywords(call.frame, call.callee)
        if len(call.args) != 1 or not first_match(name, self._patterns):
            return None
        machine = call.frame.machine
        cls = machine.resolved(call.values[0])
        if not isinstance(cls, Class):
            return None
        settled = {key: machine.settle(value) for key, value in (keywords | call.keywords).items()}
        self._called[cls] = Decorator(name, settled, is_wrapped=True, has_all_keywords="**" not in settled)
        return cls

    def of(self, cls: Class) -> Decorator | None:
        """The decorator of the class itself, if it has one of these."""
        if cls not in self._found:
            self._found[cls] = None  # looking may meet the class again
            frame = cls.frame.outer or cls.frame
            found = (self._read(frame, node) for node in cls.node.decorator_list)
            self._found[cls] = next(filter(None, found), None)
        return self._found[cls] or self._called.get(cls)

    def _read(self, frame: Frame, node: ast.expr) -> Decorator | None:
        machine = frame.machine
        named = node.func if isinstance(node, ast.Call) else node
        written = written_name(frame, named)[0]
        keywords: dict[str, Value]
        if first_match(written, self._patterns):
            name, keywords = written, {}
        else:
            callee = machine.attempt(operand, frame, named)
            if isinstance(callee, Function):
                return self._inside(callee)
            name, keywords = _name_and_keywords(frame, callee)
        if not first_match(name, self._patterns):
            return None
        for keyword in getattr(node, "keywords", ()):
            value = machine.attempt(evaluate, frame, keyword.value)
            keywords |= {keyword.arg: value} if keyword.arg else _spread(machine.settle(value))
        settled = {key: machine.settle(value) for key, value in keywords.items()}
        return Decorator(name, settled, is_wrapped="**" in settled, has_all_keywords="**" not in settled)

    def _inside(self, function: Function) -> Decorator | None:
        for node in ast.walk(function.node):
            if isinstance(node, ast.Name | ast.Attribute) and dotted(node):
                name = written_name(function.frame, node)[0]
                if first_match(name, self._patterns):
                    return Decorator(name, is_wrapped=True, has_all_keywords=False)
        return None


def _name_and_keywords(frame: Frame, callee: Value) -> tuple[str, dict[str, Value]]:
    if isinstance(callee, Partial):
        name, keywords = _name_and_keywords(frame, frame.machine.resolved(callee.callee))
        return name, keywords | {key: argument.value for key, argument in callee.kwargs.items()}
    if isinstance(callee, OpaqueCall):
        return callee.maker, dict(callee.kwargs)
    return (callee.name if isinstance(callee, External) else ""), {}


def _spread(keywords: Value) -> dict[str, Value]:
    return keywords if isinstance(keywords, dict) else {"**": keywords}
