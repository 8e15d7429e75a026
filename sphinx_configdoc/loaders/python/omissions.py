"""Warn of calls, decorators and parameters that seem to declare options which are not listed."""

import ast
import json
import re

from sphinx_configdoc.interpreter import Call, External, Function, Value
from sphinx_configdoc.source.syntax import FunctionNode, dotted, last_part

from .candidate import Candidate, is_statement, text_before
from .context import Context
from .declarations import facts
from .declarations.arguments import is_flag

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
    if frame.function and not frame.stores and not isinstance(call.args[0].node, ast.Constant):
        return  # a helper only passes on the name that it was given
    if _sounds_declaring(call) or _is_shaped_like_declaration(call):
        if text_before(frame, call.node).strip() == b"@" or is_statement(frame, call.node):
            context.registry.suspects.setdefault(call.written, []).append(call)


def _sounds_declaring(call: Call) -> bool:
    name = call.values[0]
    if is_flag(name) and any(keyword in call.kwargs for keyword in facts.DESCRIPTION.parameters):
        return True
    if not isinstance(name, str) or not _OPTION_NAME.fullmatch(name.lstrip("-")):
        return False
    count = len(call.args) + len(call.kwargs)
    callee = (call.node and dotted(call.node.func)) or ""
    verb = last_part(callee)
    if verb == "setdefault":  # of a config parser, which takes a section too
        return count == 3
    is_declaring = _DECLARES.match(verb) and _NAMES_OPTIONS.search(callee) and not _MAKES_A_GROUP.search(verb)
    return bool(is_declaring) and (count > 1 or is_flag(name))


def _is_shaped_like_declaration(call: Call) -> bool:
    """Return whether it gives a name, a value and a sentence: `put("port", 80, "The port.")`."""
    name, *rest = call.given
    is_named = isinstance(name, str) and bool(_OPTION_NAME.fullmatch(name))
    return is_named and len(rest) > 1 and any(map(_is_sentence, rest))


def _is_sentence(value: Value) -> bool:
    return isinstance(value, str) and bool(_SENTENCE.fullmatch(value.strip()))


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
        if written and (row := _likely_row(first)):
            remedy = f"add configdoc_factories = {json.dumps({written: row})}"
        if isinstance(first.callee, External):
            remedy = f"install {first.callee.name.partition('.')[0]}, or {remedy}"
        message = f"{written} seems to declare options, such as {first.values[0]!r}, that are not listed; {remedy}"
        context.incomplete(first.frame, first.node, message)


def _likely_row(call: Call) -> dict[str, int] | None:
    """Return the row for a call such as `define("port", 80, "The port.")`, if its order leaves no doubt."""
    is_clear = len(call.args) > 2 and not _is_sentence(call.values[1]) and _is_sentence(call.values[2])
    return {"name": 0, "default": 1, "description": 2} if is_clear and not is_flag(call.values[0]) else None


def warn_of_decorator(context: Context, function: Function, decorator: ast.Call) -> None:
    """Warn of a decorator such as `@setting(default=3)`, which seems to make an option of a function."""
    callee = last_part(dotted(decorator.func))
    has_default = any(keyword.arg in facts.DEFAULT.parameters for keyword in decorator.keywords)
    if has_default and not decorator.args and _NAMES_OPTIONS.search(callee):
        message = f"@{callee} seems to make an option of {last_part(function.name)}; a dump file can list it"
        context.incomplete(function.frame, decorator, message)


def warn_of_parameters(context: Context, candidates: list[Candidate]) -> None:
    """Warn of options in a signature that no library reads: `def main(n=Option(1, help="..."))`."""
    modules = context.machine.modules
    frame = modules.frame(modules.load(context.target.location))
    listed = {candidate.span.first for candidate in candidates if candidate.span.source is frame.source}
    for function in frame.source.tree.body:
        if not isinstance(function, FunctionNode) or context.target.inner not in ("", function.name):
            continue
        calls = [node for node in ast.walk(function.args) if isinstance(node, ast.Call) and node.lineno not in listed]
        missing = [call for call in calls if any(keyword.arg == "help" for keyword in call.keywords)]
        if missing and function not in context.read_signatures:
            message = f"the parameters of {function.name} declare options that are not listed"
            context.incomplete(frame, missing[0], f"{message}; a dump file can list them")
