"""Put the members of a nested class, object, model or dict under the name that holds it."""

from collections.abc import Callable
from dataclasses import replace

from sphinx_configdoc.interpreter import Class
from sphinx_configdoc.model import limits

from ..candidate import Candidate
from ..context import Context
from .class_queries import introduction


def members_of(
    context: Context,
    holder: Candidate,
    collect: Callable[[], list[Candidate]],
    cls: Class | None = None,
    brackets: str = "",
    title: str = "",
) -> list[Candidate]:
    """Collect what a candidate holds, and return it as a group under that name. A class inside itself gives nothing.

    `brackets` has a `[]` for each list or dict around the members. `title` tells the group from others of its name.
    """
    outer_prefix, enclosing = context.prefix, context.enclosing
    if cls in enclosing:
        return []
    if cls and len(enclosing) > limits.CLASS_NESTING:
        context.incomplete(cls.frame, cls.node, f"classes nest deeper than the limit of {limits.CLASS_NESTING}")
        return []
    path, count = holder.name + brackets, len(context.set_aside)
    context.prefix, context.enclosing = f"{outer_prefix}{path}.", (*enclosing, cls) if cls else enclosing
    try:
        members = collect()
    finally:
        context.prefix, context.enclosing = outer_prefix, enclosing
    if cls:
        context.group_prose[outer_prefix + path + title] = introduction(cls)
    if holder.value is not cls and not brackets + title:
        context.holders[outer_prefix + path] = holder

    def inside(member: Candidate) -> Candidate:
        return replace(
            member,
            name=f"{path}.{member.name}",
            group=f"{path}.{member.group}" if member.group else path + title,
            holders=(*member.holders, holder, *holder.holders),
            secret=member.secret or holder.is_hidden,
        )

    context.set_aside[count:] = map(inside, context.set_aside[count:])
    return list(map(inside, members))
