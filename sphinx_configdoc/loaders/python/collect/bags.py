"""An object that a module fills attribute by attribute: `cfg = Node()`, then `cfg.model.depth = 50`."""

from __future__ import annotations

import ast
from collections import Counter
from functools import lru_cache

from sphinx_configdoc.interpreter import UNBOUND, Frame, Instance, Unknown, Value, evaluate
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import docstring_node, dotted, flatten, last_part, names_bound, targets_of

from ..candidate import Candidate, span_of
from ..context import Context
from .assignments import candidate_for
from .bindings import Binding, Site

_NAMESPACES = ("SimpleNamespace", "Namespace")
#: Any object may have an attribute or two set, as in `app.debug = True`.
_FEWEST_ATTRIBUTES = 3


def bag_candidates(context: Context, frame: Frame, name: str, maker: ast.expr | None) -> list[Candidate]:
    """The options of the object that `maker` made under the name, if it is such a bag."""
    if not isinstance(maker, ast.Call) or maker.args:
        return []
    is_namespace = last_part(dotted(maker.func)) in _NAMESPACES
    if maker.keywords and not is_namespace:
        return []
    candidates = []
    for path, binding in _leaves(frame, name, maker).items():
        if candidate := candidate_for(context, path, binding, _value(frame, name, path, binding)):
            candidate.group = path.rpartition(".")[0] or None
            candidate.setter = f"{frame.module.name}.{name}.{path} = {{value}}"
            candidates.append(candidate)
    return candidates if is_namespace or len(candidates) >= _FEWEST_ATTRIBUTES else []


def _leaves(frame: Frame, name: str, maker: ast.Call) -> dict[str, Binding]:
    """The attributes that hold no further ones, by their dotted path."""
    bindings = _keywords(frame, maker)
    if f"{name}." in frame.source.text:
        for path, site in _assignments(frame, name):
            bindings.setdefault(path, Binding()).sites.append(site)
    branches = {path.rpartition(".")[0] for path in bindings}
    return {path: binding for path, binding in bindings.items() if path not in branches}


def maker_of(frame: Frame, name: str) -> ast.expr | None:
    """The expression that a module assigns to the name, if it does so just once."""
    statements = [statement for statement in frame.source.tree.body if name in names_bound(statement)]
    return getattr(statements[0], "value", None) if len(statements) == 1 else None


def _keywords(frame: Frame, maker: ast.Call) -> dict[str, Binding]:
    bindings = {}
    for keyword in maker.keywords:
        if keyword.arg:
            span = span_of(frame, keyword.arg, keyword, keyword.value, maker.lineno)
            bindings[keyword.arg] = Binding([Site(frame, span, keyword.value, always=True)])
    return bindings


def _assignments(frame: Frame, name: str) -> list[tuple[str, Site]]:
    body = frame.source.tree.body
    ordered = list(flatten(body))
    found = []
    for statement, following in zip(ordered, [*ordered[1:], None], strict=True):
        for target in targets_of(statement):
            head, _, path = (dotted(target) or "").partition(".")
            if head == name and path:
                node = None if isinstance(statement, ast.AugAssign) else getattr(statement, "value", None)
                lines = statement.lineno, statement.end_lineno or 0
                span = SourceSpan(frame.source, last_part(path), *lines, node, docstring_node(following))
                found.append((path, Site(frame, span, node, statement in body)))
    return found


def _value(frame: Frame, name: str, path: str, binding: Binding) -> Value:
    """What the run left there. Of an object that is not followed, only a constant that is written once is known."""
    value = frame.scope.names.get(name, UNBOUND)
    if isinstance(value, Instance):
        for part in path.split("."):
            value = value.scope.names.get(part, Unknown()) if isinstance(value, Instance) else Unknown()
        return value
    site = binding.sites[0]
    if len(binding.sites) > 1 or not site.always or site.value is None or _is_changed(frame, f"{name}.{path}", site):
        return Unknown()
    if any(isinstance(node, ast.Name) for node in ast.walk(site.value)):
        return Unknown()
    return frame.machine.attempt(evaluate, frame, site.value)


def _is_changed(frame: Frame, full_name: str, site: Site) -> bool:
    """Whether any code names it, but for the assignment that gives it its value."""
    own = 0 if site.span.floor else 1  # a keyword of the constructor is no mention
    return _mentions(frame.source.tree)[full_name] > own


@lru_cache(maxsize=1)
def _mentions(tree: ast.Module) -> Counter[str | None]:
    return Counter(dotted(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute))
