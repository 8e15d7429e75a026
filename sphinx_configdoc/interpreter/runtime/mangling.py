"""Private names such as `__size`. Python keeps one for each class, and the interpreter one for all."""

from __future__ import annotations

import ast
import re
from functools import lru_cache

from ..values.objects import Class, Instance
from ..values.terms import Value


def is_ambiguous(owner: Class | Instance, name: str) -> bool:
    """Whether the name is private, and more than one of the owner's classes uses it."""
    if not name.startswith("__") or name.endswith("__"):
        return False
    users = [ancestor for ancestor in _lineage(owner) if name in _words_in(ancestor.node)]
    return len(users) > 1


def candidates(owner: Class | Instance, name: str) -> list[Value]:
    """What the owner and its classes hold under the name."""
    return [holder.scope.names.get(name) for holder in (owner, *_lineage(owner))]


def _lineage(owner: Class | Instance) -> list[Class]:
    cls = owner.of if isinstance(owner, Instance) else owner
    return cls.readable_lineage


@lru_cache(maxsize=64)
def _words_in(node: ast.ClassDef) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", ast.unparse(node)))
