"""The description, type, section and deprecation that an option's code states."""

from __future__ import annotations

import ast
import inspect
import re

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Class,
    External,
    Frame,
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
from sphinx_configdoc.source.syntax import last_part

from ..candidate import Candidate
from ..declarations import facts
from ..declarations.declaration import Declaration
from .annotations import Annotation

_TYPE_LINE = re.compile(r": (\S[^\n`]{0,60})\n")
#: The functions and methods that keep the words of their operands.
_WORDING = ("add", "concatenate", "remainder", "format", "format_value", "join", "strip", "dedent", "cleandoc")
_SPELLED_TYPES = {
    **{name: name for name in ("bool", "int", "float", "str", "list", "tuple", "dict", "set")},
    "boolean": "bool",
    "integer": "int",
    "string": "str",
}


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
    if argument is None:
        return None
    text = _with_gaps(declaration.call.frame.machine, argument.value)
    if not isinstance(text, str):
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
    if isinstance(value, Apply) and _operation(value) in _WORDING:
        args, kwargs = _with_gaps(machine, value.args), _with_gaps(machine, value.kwargs)
        if isinstance(text := machine.settle(Apply(value.function, args, kwargs)), str):
            return text
    return "…"


def _operation(term: Apply) -> Value:
    name = getattr(term.function, "__name__", "")
    return term.args[1] if name == "call_method" else name


def section(declaration: Declaration) -> str | None:
    """Return the group under which the call registers its option."""
    if declaration.returns_value:
        return None
    return declaration.group or declaration.text_of(facts.GROUP) or declaration.prefix.rstrip("._-") or None


def type_of(declaration: Declaration) -> str | None:
    """Return the type that the factory has, or that the call names."""
    if declaration.factory.type:
        return declaration.factory.type
    given = declaration.value_of(facts.TYPE)
    if declaration.inferred and isinstance(given, str):
        return _SPELLED_TYPES.get(given)
    if isinstance(given, Generic) and isinstance(declaration.facts[facts.TYPE].node, ast.Subscript):
        return declaration.facts[facts.TYPE].text
    kinds = given if isinstance(given, list | tuple) else [given]
    if kinds and all(map(_is_type, kinds)):
        return " | ".join(last_part(kind.name) for kind in kinds)
    return None


def flags(declaration: Declaration) -> tuple[str, ...]:
    """Return the option's spellings on the command line."""
    return declaration.flags


def examples(declaration: Declaration) -> tuple[str, ...]:
    """Return the examples that have a literal."""
    given = declaration.value_of(facts.EXAMPLES)
    if not isinstance(given, list | tuple):
        return ()
    return tuple(filter(None, map(literal, given)))


def _is_type(value: Value) -> bool:
    if isinstance(value, External):
        return value.name.startswith("builtins.") or last_part(value.name).istitle()
    return isinstance(value, Class)


def deprecation(declaration: Declaration) -> str | None:
    """Return the message of a call that deprecates its option; empty if it has none."""
    flag = declaration.value_of(facts.DEPRECATED)
    if flag is UNBOUND or _names_something_else(declaration, flag):
        return None
    if isinstance(flag, str) and flag:
        return prose.printable(flag)
    given = declaration.facts[facts.DEPRECATED].value
    if isinstance(given, OpaqueCall) and last_part(given.maker) == "deprecated":
        return _first_text(given.args)
    if isinstance(flag, Unknown) or not flag:
        return None
    message = declaration.text_of(facts.DEPRECATION_MESSAGE) or ""
    return prose.printable(" ".join(message.split()))


def _names_something_else(declaration: Declaration, flag: Value) -> bool:
    """Return whether `deprecated=` may list former names, as in `deprecated=["old_name"]`."""
    if not declaration.inferred:
        return False
    return isinstance(flag, list | tuple | set | dict) or (isinstance(flag, str) and flag.isidentifier())


def _first_text(values: tuple[Value, ...]) -> str:
    return next((value for value in values if isinstance(value, str)), "")
