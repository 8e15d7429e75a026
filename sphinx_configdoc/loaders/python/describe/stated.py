"""The description, type, expression and deprecation that an option's code states."""

from __future__ import annotations

import ast
import inspect
import re
from copy import copy

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Class,
    External,
    Frame,
    Function,
    Generic,
    Machine,
    OpaqueCall,
    Unknown,
    Value,
    evaluate,
    literal,
)
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.source.comments import prose
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import Candidate
from ..declarations import facts
from ..declarations.declaration import Declaration
from .annotations import Annotation

_TYPE_LINE = re.compile(r": (\S[^\n`]{0,60})\n")
#: The functions and methods that keep the words of their operands.
_WORDING = ("add", "concatenate", "remainder", "format", "format_value", "join", "strip", "dedent", "cleandoc")
SCALAR_TYPES = ("str", "int", "float", "bool")
CONTAINER_TYPES = ("list", "tuple", "dict", "set")
_SPELLED_OUT = {"boolean": "bool", "integer": "int", "string": "str"}


def description(candidate: Candidate, annotation: Annotation) -> tuple[Text, str | None]:
    """Return the help text of a call or an annotation, and the type with which a NumPy-style one opens."""
    given = _help_of(candidate.declaration) if candidate.declaration else None
    text = inspect.cleandoc(given or annotation.doc or "")
    if not text.strip():
        return Text(), None
    type_name = None
    if opening := _TYPE_LINE.match(text):
        if opening[1][0].isalpha():  # others list the values
            type_name = opening[1].strip(" .")
        text = text[opening.end() :]
    return Text(prose.tidy(text.split("\n")), False, str(candidate.span.source.path), candidate.span.first), type_name


def _help_of(declaration: Declaration) -> str | None:
    """Return the help text of a call, with an ellipsis for each part that is not known."""
    argument = declaration.facts.get(facts.DESCRIPTION)
    text = _with_gaps(declaration.call.frame.machine, argument.value) if argument else None
    if argument is None or not isinstance(text, str):
        return None
    if not text.strip("… ") and argument.frame and argument.node:
        text = _template_with_gaps(argument.frame, argument.node)
    return text if text.strip("… ") else None


def _template_with_gaps(frame: Frame, node: ast.expr) -> str:
    """Return the template of `"...".format(...)` or `"..." % x`, with an ellipsis for each field."""
    match node:
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            fields = r"(?<!\{)\{[^{}]*\}"
        case ast.BinOp(left=template, op=ast.Mod()):
            fields = r"(?<!%)%(?:\(\w+\))?[-\d.]*[sdrfi]"
        case _:
            return ""
    text = frame.machine.settle(frame.machine.attempt(evaluate, frame, template))
    return re.sub(fields, "…", text) if isinstance(text, str) else ""


def _with_gaps(machine: Machine, value: Value) -> Value:
    """Return the value with an ellipsis in place of each unknown part of a text."""
    usual = machine.settle(value)
    if isinstance(usual, str) or literal(usual):
        return usual
    if isinstance(value, list | tuple):
        return type(value)(_with_gaps(machine, item) for item in value)
    if isinstance(value, dict):
        return {key: _with_gaps(machine, item) for key, item in value.items()}
    operation = getattr(value.function, "__name__", "") if isinstance(value, Apply) else ""
    if (value.args[1] if operation == "call_method" else operation) in _WORDING:
        args, kwargs = _with_gaps(machine, value.args), _with_gaps(machine, value.kwargs)
        if isinstance(text := machine.settle(Apply(value.function, args, kwargs)), str):
            return text
    return "…"


def type_of(declaration: Declaration) -> str | None:
    """Return the type that the factory has, or that the call names."""
    if declaration.factory.type:
        return declaration.factory.type
    given = declaration.value_of(facts.TYPE)
    if declaration.inferred and isinstance(given, str):
        return given if given in (*SCALAR_TYPES, *CONTAINER_TYPES) else _SPELLED_OUT.get(given)
    if isinstance(given, Generic) and isinstance(declaration.facts[facts.TYPE].node, ast.Subscript):
        return declaration.facts[facts.TYPE].text
    kinds = given if isinstance(given, list | tuple) else [given]
    if kinds and all(map(_is_type, kinds)):
        return " | ".join(last_part(kind.name) for kind in kinds)
    return None


def examples(declaration: Declaration) -> tuple[str, ...]:
    """Return the examples that have a literal."""
    given = declaration.value_of(facts.EXAMPLES)
    return tuple(filter(None, map(literal, given))) if isinstance(given, list | tuple) else ()


def _is_type(value: Value) -> bool:
    if isinstance(value, External):
        return value.name.startswith("builtins.") or last_part(value.name).istitle()
    return isinstance(value, Class)


def deprecation(declaration: Declaration) -> str | None:
    """Return the message of a call that deprecates its option; empty if it has none."""
    flag = declaration.value_of(facts.DEPRECATED)
    # A project's own `deprecated=` may list former names, as in `deprecated=["old_name"]`.
    has_names = isinstance(flag, list | tuple | set | dict) or (isinstance(flag, str) and flag.isidentifier())
    if flag is UNBOUND or (declaration.inferred and has_names):
        return None
    if isinstance(flag, str) and flag:
        return prose.printable(flag)
    given = declaration.facts[facts.DEPRECATED].value
    if isinstance(given, OpaqueCall) and last_part(given.maker) == "deprecated":
        return next((text for text in given.args if isinstance(text, str)), "")
    if isinstance(flag, Unknown) or not flag:
        return None
    message = declaration.text_of(facts.DEPRECATION_MESSAGE) or ""
    return prose.printable(" ".join(message.split()))


def expression_of(candidate: Candidate) -> str | None:
    """Return the source text that gives the default."""
    declaration = candidate.declaration
    if declaration is None or declaration.returns_value:
        return candidate.expression
    if default := declaration.facts.get(facts.DEFAULT):
        return None if default.value is ... else default.text
    factory = declaration.facts.get(facts.DEFAULT_FACTORY)
    if not (factory and factory.node and factory.frame) or factory.value is None:
        return None
    if isinstance(factory.node, ast.Lambda):
        return factory.frame.source.segment(factory.node.body)
    return f"{factory.text}()" if dotted(factory.node) else f"({factory.text})()"


def signature_of(candidate: Candidate) -> str | None:
    """Return `def name(parameters)` if the default is that function itself. Their defaults may be secret."""
    function = candidate.value
    if isinstance(function, OpaqueCall) and function.maker == "builtins.staticmethod" and function.args:
        function = function.args[0]
    if not isinstance(function, Function) or isinstance(function.node, ast.Lambda):
        return None
    parameters = copy(function.node.args)
    parameters.defaults = [ast.Constant(...) for _ in parameters.defaults]
    parameters.kw_defaults = [default and ast.Constant(...) for default in parameters.kw_defaults]
    keyword = "async def" if isinstance(function.node, ast.AsyncFunctionDef) else "def"
    return f"{keyword} {function.node.name}({ast.unparse(parameters)})"
