"""What the other options of a module say about a name: a function may be one, and a record or a scratch name not."""

from __future__ import annotations

import heapq
import re

from sphinx_configdoc.interpreter import UNBOUND, Class, Module, Unknown, variables_in
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import FunctionNode, docstring_node

from ..candidate import Candidate, not_computed
from ..context import Context
from ..declarations import defaults
from .bindings import Binding
from .helpers import names_loaded

#: A class with such a name is taken to be there for its options.
NAMED_FOR_OPTIONS = re.compile("(?i)conf|cfg|settings|options|prefs|preferences|defaults|flags|knobs|params|arguments")


def _is_upper_case_module(candidates: list[Candidate]) -> bool:
    upper = [candidate for candidate in candidates if candidate.name.isupper()]
    return len(upper) * 2 > len(list(filter(_is_shown, candidates)))


def without_scratch_names(candidates: list[Candidate], bindings: dict[str, Binding]) -> list[Candidate]:
    """Among upper-case options, a lower-case name that only some branch assigns and reads is a working name."""
    suspects = {candidate for candidate in candidates if _may_be_scratch(candidate, bindings.get(candidate.name))}
    if not _is_upper_case_module([candidate for candidate in candidates if candidate not in suspects]):
        return candidates
    read = names_loaded({candidate.span.source.tree for candidate in suspects})
    return [candidate for candidate in candidates if candidate not in suspects or candidate.name not in read]


def _may_be_scratch(candidate: Candidate, binding: Binding | None) -> bool:
    if binding is None or binding.annotation or not candidate.name.islower():
        return False
    return not any(site.always for site in binding.sites)


def with_functions(context: Context, module: Module, candidates: list[Candidate]) -> list[Candidate]:
    """Among upper-case options, `def ON_DONE(...)` is one whose default is a function."""
    if not _is_upper_case_module(candidates):
        return candidates
    frame = context.machine.modules.frame(module)
    listed = {candidate.name for candidate in candidates}
    functions = {}
    for node in frame.source.tree.body:
        if isinstance(node, FunctionNode) and node.name.isupper() and node.name not in listed:
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            span = SourceSpan(frame.source, node.name, first, node.lineno, docstring=docstring_node(node.body[0]))
            candidate = Candidate(node.name, span, frame, Unknown(), doubtful=True, amendments=(not_computed,))
            functions[node.name] = context.counted(candidate)
    return list(heapq.merge(candidates, functions.values(), key=lambda candidate: candidate.span.first))


def without_records(
    context: Context, module: Module, candidates: list[Candidate], instantiated: set[str]
) -> list[Candidate]:
    """Beside other options, a dataclass that cannot be made without arguments only carries data around."""
    by_class = _fields_by_model(context, module, candidates)
    records = {name for name, fields in by_class.items() if name not in instantiated and _is_record(name, fields)}
    kept = [candidate for candidate in candidates if candidate.name.partition(".")[0] not in records]
    return kept if any(map(_is_shown, kept)) else candidates


def _is_shown(candidate: Candidate) -> bool:
    return not candidate.doubtful and not candidate.name.startswith("_")


def _fields_by_model(context: Context, module: Module, candidates: list[Candidate]) -> dict[str, list[Candidate]]:
    by_class: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        head, dot, _ = candidate.name.partition(".")
        cls = module.scope.names.get(head)
        if dot and isinstance(cls, Class) and context.reader_of(cls).is_model:
            by_class.setdefault(head, []).append(candidate)
    return by_class


def _is_record(name: str, fields: list[Candidate]) -> bool:
    if NAMED_FOR_OPTIONS.search(name):
        return False
    held = [field.frame.machine.attempt(defaults.final_value, field) for field in fields]
    return any(value is UNBOUND for value in held) and not any(map(variables_in, held))
