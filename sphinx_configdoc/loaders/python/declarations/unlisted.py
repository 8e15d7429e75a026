"""Calls that seem to declare options, but whose arguments are not understood."""

from __future__ import annotations

import ast
import re

from sphinx_configdoc.interpreter import Call, External, Function
from sphinx_configdoc.source.syntax import FunctionNode, dotted, last_part

from ..candidate import Candidate, is_statement, text_before
from ..context import Context
from . import facts
from .arguments import is_flag

_NAMES_OPTIONS = re.compile(r"(?i)option|opts?\b|flag|setting|conf|knob|param|argument|\bdefine|pref")
_DECLARES = re.compile(r"(?i)_*(?:add|register|define|declare|create|new|make|opt|flag|setting|knob|param|argument)")
_MAKES_A_GROUP = re.compile(r"(?i)section|group|parser|command|alias|callback|handler|hook|listener|line|file|path")
_OPTION_NAME = re.compile(r"[^\W\d][\w.-]*")
_SENTENCE = re.compile(r"[A-Z]\w* .*\w.*", re.DOTALL)


def note_if_suspect(context: Context, call: Call) -> None:
    """Remember a call such as `knobs.add("port", 80)`, whose result is not used."""
    frame = call.frame
    if call.node is None or not call.args or not (frame.module.whole or frame.stores):
        return
    if _is_inside_helper(call) or not (_sounds_declaring(call) or _is_shaped_like_declaration(call)):
        return
    if text_before(frame, call.node).strip() == b"@" or is_statement(frame, call.node):
        context.registry.suspects.setdefault(call.written, []).append(call)


def _is_inside_helper(call: Call) -> bool:
    """Whether the call only passes on a name that its own function was given."""
    return bool(call.frame.function) and not call.frame.stores and not isinstance(call.args[0].node, ast.Constant)


def _sounds_declaring(call: Call) -> bool:
    name = call.values[0]
    if is_flag(name) and _is_described(call):
        return True
    if not isinstance(name, str) or not _OPTION_NAME.fullmatch(name.lstrip("-")):
        return False
    count = len(call.args) + len(call.kwargs)
    callee = dotted(call.node.func) if call.node else None
    if last_part(callee) == "setdefault":  # of a config parser, which takes a section too
        return count == 3
    return (count > 1 or is_flag(name)) and _is_declaring_verb(callee or "")


def _is_shaped_like_declaration(call: Call) -> bool:
    """Whatever it is called, `put("port", 80, "The port.")` gives a name, a value and a sentence."""
    name, *rest = [*call.values, *call.keywords.values()]
    if not isinstance(name, str) or not _OPTION_NAME.fullmatch(name) or len(rest) < 2:
        return False
    return any(isinstance(value, str) and _SENTENCE.fullmatch(value.strip()) for value in rest)


def _is_declaring_verb(callee: str) -> bool:
    verb = last_part(callee)
    return bool(_DECLARES.match(verb) and _NAMES_OPTIONS.search(callee) and not _MAKES_A_GROUP.search(verb))


def _is_described(call: Call) -> bool:
    return any(name in call.kwargs for name in facts.DESCRIPTION.parameters)


def warn_of_suspects(context: Context, candidates: list[Candidate]) -> None:
    """Say of each such callee that its options are missing, and how to have them read."""
    listed = {candidate.name for candidate in candidates}
    for written, calls in context.registry.suspects.items():
        missing = [call for call in calls if call.values[0] not in listed]
        is_repeated = len({call.values[0] for call in missing}) > 1
        if not is_repeated and not any(map(_sounds_declaring, missing)):  # a shape alone may be chance
            continue
        first = missing[0]
        remedy = "give it a row in configdoc_factories"
        if isinstance(first.callee, External):
            remedy = f"install {first.callee.name.partition('.')[0]}, or {remedy}"
        message = f"{written} seems to declare options, such as {first.values[0]!r}, that are not listed; {remedy}"
        context.incomplete(first.frame, first.node, message)


def warn_of_decorator(context: Context, function: Function, decorator: ast.Call) -> None:
    """`@setting(default=3)` seems to make an option of a function."""
    callee = last_part(dotted(decorator.func))
    has_default = any(keyword.arg in facts.DEFAULT.parameters for keyword in decorator.keywords)
    if has_default and not decorator.args and _NAMES_OPTIONS.search(callee):
        message = f"@{callee} seems to make an option of {last_part(function.name)}; a dump file can list it"
        context.incomplete(function.frame, decorator, message)


def warn_of_parameters(context: Context, candidates: list[Candidate]) -> None:
    """`def main(port: int = Option(80, help="..."))` declares options in its signature."""
    modules = context.machine.modules
    frame = modules.frame(modules.load(context.target.location))
    listed = {candidate.span.first for candidate in candidates if candidate.span.source is frame.source}
    for function in frame.source.tree.body:
        if not isinstance(function, FunctionNode) or context.target.inner not in ("", function.name):
            continue
        missing = [call for call in _calls_with_help(function.args) if call.lineno not in listed]
        if missing:
            message = (
                f"the parameters of {function.name} declare options that are not listed; a dump file can list them"
            )
            context.incomplete(frame, missing[0], message)


def _calls_with_help(signature: ast.arguments) -> list[ast.Call]:
    calls = [node for node in ast.walk(signature) if isinstance(node, ast.Call)]
    return [call for call in calls if any(keyword.arg == "help" for keyword in call.keywords)]
