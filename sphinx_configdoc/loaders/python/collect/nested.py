"""A class that is defined inside the target: a group of options, one option, or neither."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass

from sphinx_configdoc.interpreter import UNBOUND, Argument, Call, Class, Unknown, Value, leaves
from sphinx_configdoc.source.comments.attach import SourceSpan

from ..candidate import Candidate
from ..context import Context
from ..declarations import facts
from ..declarations.arguments import Arguments
from ..declarations.declaration import Declaration
from ..declarations.own_factory import OwnFactory
from .bindings import Bindings
from .docstrings import introduction


@dataclass(frozen=True)
class Nesting:
    """Where a class's fields stand within the target."""

    prefix: str = ""
    enclosing: tuple[Class, ...] = ()
    #: The line that sets a field of this class, with `{value}` for the keyword and its value.
    setter: str = "{value}"


def defined_candidates(
    context: Context, value: Value, name: str, span: SourceSpan, outer: Nesting, listed_elsewhere: Set[Class]
) -> list[Candidate]:
    """The options of the class that a name holds. Where branches define several, no default is certain."""
    classes = [case for case in leaves(context.machine.resolved(value)) if isinstance(case, Class)]
    by_name: dict[str, Candidate] = {}
    for cls in classes:
        if cls not in listed_elsewhere:
            for candidate in nested_candidates(context, cls, name, span, outer):
                by_name.setdefault(candidate.name, candidate)
    if len(classes) > 1:
        for candidate in by_name.values():
            candidate.value = Unknown()
            candidate.settled_elsewhere = True
    return list(by_name.values())


def nested_candidates(
    context: Context, cls: Class, name: str, span: SourceSpan, outer: Nesting | None = None
) -> list[Candidate]:
    """The options of the class that is defined at `span`."""
    outer = outer or Nesting()
    if option := _as_one_option(context, cls, span):
        return [option]
    reader = context.reader_of(cls)
    if not reader.is_namespace() or cls in outer.enclosing:
        return []
    path = outer.prefix + name
    candidates = reader.candidates(Nesting(f"{path}.", outer.enclosing, setter=f"{name}({{value}})"))
    context.group_prose[path] = introduction(cls)
    for candidate in candidates:
        candidate.containers += (span,)
    return candidates


def _as_one_option(context: Context, cls: Class, span: SourceSpan) -> Candidate | None:
    """`class Workers(Setting): name = "workers"; default = 1; desc = "..."`."""
    carried = {facts.BY_PARAMETER.get(name) for name in cls.scope.names}
    if not cls.bases or not {facts.NAME, facts.DESCRIPTION} <= carried:
        return None
    if context.reader_of(cls).is_model or all(cls.find(name) is UNBOUND for name in facts.DEFAULT.parameters):
        return None
    declaration = Declaration(
        Call(cls.frame, None, cls, []), OwnFactory(), _attributes_as_arguments(cls), inferred=True
    )
    if not declaration.name:
        return None
    return context.counted(Candidate(declaration.name, span, cls.frame, declaration=declaration, kind="named"))


def _attributes_as_arguments(cls: Class) -> Arguments:
    arguments = Arguments()
    for ancestor in reversed(cls.readable_lineage):
        for name, binding in Bindings(ancestor.frame).read(ancestor.node.body).items():
            if not binding.sites or cls.find(name) is UNBOUND:
                continue
            argument = Argument(cls.find(name), binding.chosen.value, ancestor.frame)
            if name in facts.BY_PARAMETER:
                arguments.facts[facts.BY_PARAMETER[name]] = argument
            else:
                arguments.others[name] = argument
    return arguments
