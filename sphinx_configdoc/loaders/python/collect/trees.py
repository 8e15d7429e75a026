"""Option objects inside dicts and lists, to any depth."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from sphinx_configdoc.interpreter import Argument, Call, Frame, Unknown, Value
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import string_of

from ..candidate import Candidate
from ..context import Context
from ..declarations import facts
from ..declarations.arguments import Arguments
from ..declarations.declaration import Declaration
from ..declarations.option_objects import declaration_for
from ..declarations.own_factory import OwnFactory

#: A dict with a default and one of these describes an option.
_DESCRIBING = (facts.DESCRIPTION, facts.TYPE, facts.ENV, facts.CHOICES)


def declaration_at(context: Context, frame: Frame, value: Value, node: ast.expr | None) -> Declaration | None:
    """The declaration that an element is: an option object, or a dict such as `{"default": 3, "help": "..."}`."""
    return declaration_for(context, value, node) or _from_dict(frame, value, node)


def _from_dict(frame: Frame, value: Value, node: ast.expr | None) -> Declaration | None:
    if not isinstance(value, dict):
        return None
    keys = {facts.BY_PARAMETER[key]: key for key in value if key in facts.BY_PARAMETER}
    is_defaulted = facts.DEFAULT in keys and not keys.keys().isdisjoint(_DESCRIBING)
    is_explained = "help" in value and len(keys) + ("action" in value) > 1
    if not is_defaulted and not is_explained:
        return None
    nodes = {}
    if isinstance(node, ast.Dict):
        nodes = dict(zip(map(string_of, node.keys), node.values, strict=True))
    arguments = Arguments({fact: Argument(value[key], nodes.get(key), frame) for fact, key in keys.items()})
    return Declaration(Call(frame, None, None, []), OwnFactory(fallback=Unknown()), arguments, inferred=True)


def declarations_within(context: Context, candidate: Candidate) -> Iterator[Declaration]:
    """The declarations among all that a candidate's value holds."""
    return _within(context, candidate.frame, candidate.value, 0)


def _within(context: Context, frame: Frame, value: Value, depth: int) -> Iterator[Declaration]:
    if not isinstance(value, dict | list | tuple) or depth > limits.CLASS_NESTING:
        return
    for element in value.values() if isinstance(value, dict) else value:
        if declaration := declaration_at(context, frame, element, None):
            yield declaration
        else:
            yield from _within(context, frame, element, depth + 1)


def is_branch(context: Context, candidate: Candidate) -> bool:
    """Whether the candidate is a dict of further options, rather than one option whose value is a dict."""
    if (
        candidate.declaration
        or not isinstance(candidate.value, dict)
        or candidate.name.count(".") >= limits.CLASS_NESTING
    ):
        return False
    return holds_option_objects(context, candidate.frame, candidate.value)


def holds_option_objects(context: Context, frame: Frame, value: Value) -> bool:
    """Whether the value is an option object, or has one inside it."""
    return any(not declaration.returns_value for declaration in _within(context, frame, [value], 0))
