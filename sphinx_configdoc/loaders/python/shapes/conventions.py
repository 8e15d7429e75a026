"""What the other options of a module say about a name: a function may be one, and a record or a scratch name not."""

from __future__ import annotations

import heapq
import re

from ....evaluate import UNBOUND, Class, Module, Unknown, variables_in
from ....source.comments import Spot
from ....source.syntax import FunctionNode, docstring_node
from .. import values
from ..context import Context
from ..drafts import Draft, not_computed
from .bindings import Binding
from .helpers import names_loaded

#: A class with such a name is taken to be there for its options.
NAMED_FOR_OPTIONS = re.compile("(?i)conf|cfg|settings|options|prefs|preferences|defaults|flags|knobs|params|arguments")


def _is_upper_case_module(drafts: list[Draft]) -> bool:
    upper = [draft for draft in drafts if draft.name.isupper()]
    return len(upper) * 2 > len(list(filter(_is_shown, drafts)))


def without_scratch_names(drafts: list[Draft], bindings: dict[str, Binding]) -> list[Draft]:
    """Among upper-case options, a lower-case name that only some branch assigns and reads is a working name."""
    suspects = {draft for draft in drafts if _may_be_scratch(draft, bindings.get(draft.name))}
    if not _is_upper_case_module([draft for draft in drafts if draft not in suspects]):
        return drafts
    read = names_loaded({draft.spot.source.tree for draft in suspects})
    return [draft for draft in drafts if draft not in suspects or draft.name not in read]


def _may_be_scratch(draft: Draft, binding: Binding | None) -> bool:
    if binding is None or binding.annotation or not draft.name.islower():
        return False
    return not any(site.always for site in binding.sites)


def with_functions(context: Context, module: Module, drafts: list[Draft]) -> list[Draft]:
    """Among upper-case options, `def ON_DONE(...)` is one whose default is a function."""
    if not _is_upper_case_module(drafts):
        return drafts
    frame = context.machine.modules.frame(module)
    listed = {draft.name for draft in drafts}
    functions = {}
    for node in frame.source.tree.body:
        if isinstance(node, FunctionNode) and node.name.isupper() and node.name not in listed:
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            spot = Spot(frame.source, node.name, first, node.lineno, docstring=docstring_node(node.body[0]))
            draft = Draft(node.name, spot, frame, Unknown(), doubtful=True, amendments=[not_computed])
            functions[node.name] = context.counted(draft)
    return list(heapq.merge(drafts, functions.values(), key=lambda draft: draft.spot.first))


def without_records(context: Context, module: Module, drafts: list[Draft], instantiated: set[str]) -> list[Draft]:
    """Beside other options, a dataclass that cannot be made without arguments only carries data around."""
    by_class = _fields_by_model(context, module, drafts)
    records = {name for name, fields in by_class.items() if name not in instantiated and _is_record(name, fields)}
    kept = [draft for draft in drafts if draft.name.partition(".")[0] not in records]
    return kept if any(map(_is_shown, kept)) else drafts


def _is_shown(draft: Draft) -> bool:
    return not draft.doubtful and not draft.name.startswith("_")


def _fields_by_model(context: Context, module: Module, drafts: list[Draft]) -> dict[str, list[Draft]]:
    by_class: dict[str, list[Draft]] = {}
    for draft in drafts:
        head, dot, _ = draft.name.partition(".")
        cls = module.scope.names.get(head)
        if dot and isinstance(cls, Class) and context.reader_of(cls).is_model:
            by_class.setdefault(head, []).append(draft)
    return by_class


def _is_record(name: str, fields: list[Draft]) -> bool:
    if NAMED_FOR_OPTIONS.search(name):
        return False
    held = [field.frame.machine.attempt(values.final_value, field) for field in fields]
    return any(value is UNBOUND for value in held) and not any(map(variables_in, held))
