"""Which names a module or class body assigns, and where."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..evaluate import Frame
from ..source.comments import Spot
from ..source.syntax import FunctionNode, blocks_of, docstring_node, flatten, names_bound, names_in


@dataclass
class Site:
    frame: Frame
    spot: Spot
    value: ast.expr | None
    always: bool
    #: False for a bare annotation.
    assigns: bool = True


@dataclass
class Binding:
    """All that a body says of one name."""

    sites: list[Site] = field(default_factory=list)
    annotation: tuple[Frame, ast.expr] | None = None
    #: Comments above an `if` or `try` that does nothing but assign this name.
    around: list[Spot] = field(default_factory=list)
    definition: ast.ClassDef | None = None
    imported: tuple[ast.ImportFrom, str] | None = None

    @property
    def chosen(self) -> Site:
        """The last unconditional assignment, else the first."""
        assigning = [site for site in self.sites if site.assigns] or self.sites
        return next((site for site in reversed(assigning) if site.always), assigning[0])

    @property
    def other_spots(self) -> list[Spot]:
        position = self.sites.index(self.chosen)
        return [*(site.spot for site in reversed(self.sites[:position])), *self.around] + [
            site.spot for site in self.sites[position + 1 :]
        ]

    def extended(self, later: Binding) -> Binding:
        """This binding as a subclass or a later settings layer overrides it."""
        sites, around = [*self.sites, *later.sites], [*later.around, *self.around]
        return replace(later, sites=sites, annotation=later.annotation or self.annotation, around=around)


class Bindings:
    """Walks one body. A subclass may say what a star import brings."""

    def __init__(self, frame: Frame, floor: int = 0) -> None:
        self.frame = frame
        self.floor = floor
        self.found: dict[str, Binding] = {}
        #: Names that an optional import binds, whose fallback is no option.
        self._optional: set[str] = set()

    def star_import(self, node: ast.ImportFrom) -> dict[str, Binding]:
        return {}

    def read(self, body: Sequence[ast.stmt], always: bool = True) -> dict[str, Binding]:
        for index, statement in enumerate(body):
            neighbours = body[index - 1] if index else None, body[index + 1] if index + 1 < len(body) else None
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                self._assignment(statement, *neighbours, always)
            elif isinstance(statement, ast.ClassDef):
                first = min([statement.lineno, *(decorator.lineno for decorator in statement.decorator_list)])
                spot = Spot(self.frame.source, statement.name, first, statement.lineno, floor=self.floor)
                self.found[statement.name] = Binding([Site(self.frame, spot, None, always)], definition=statement)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                self._import(statement, always)
            elif isinstance(statement, ast.Delete | FunctionNode):
                for name in names_bound(statement) if always else ():
                    self.found.pop(name, None)
            elif not isinstance(statement, ast.For | ast.While):  # a loop's variables are scratch
                for block, is_certain in blocks_of(statement):
                    self.read(block, always and is_certain)
                self._note_surrounding(statement)
        return self.found

    def _import(self, statement: ast.Import | ast.ImportFrom, always: bool) -> None:
        for alias, name in zip(statement.names, names_bound(statement), strict=True):
            if name == "*" and isinstance(statement, ast.ImportFrom):
                for starred, binding in self.star_import(statement).items():
                    sites = [replace(site, always=site.always and always) for site in binding.sites]
                    layer = replace(binding, sites=sites)
                    self.found[starred] = self.found[starred].extended(layer) if starred in self.found else layer
            elif always or name not in self.found:
                self.found.pop(name, None)
                if isinstance(statement, ast.ImportFrom):
                    self.found[name] = Binding(imported=(statement, alias.name))
                if not always:
                    self._optional.add(name)

    def _assignment(
        self, statement: ast.Assign | ast.AnnAssign, before: ast.stmt | None, after: ast.stmt | None, always: bool
    ) -> None:
        last = statement.end_lineno or statement.lineno
        for name, value in _pairs(statement):
            is_literal = (
                isinstance(value, ast.Constant | ast.List | ast.Dict) and getattr(value, "value", 1) is not None
            )
            if name in self._optional and not always and not is_literal:
                continue
            spot = Spot(
                self.frame.source,
                name,
                statement.lineno,
                last,
                statement.value,
                docstring_node(after),
                self.floor,
                owns_above=before is None or before.end_lineno != statement.lineno,
                owns_beside=after is None or after.lineno != last,
            )
            binding = self.found.setdefault(name, Binding())
            if binding.definition:
                binding = self.found[name] = Binding()
            binding.sites.append(Site(self.frame, spot, value, always, statement.value is not None))
            if isinstance(statement, ast.AnnAssign):
                binding.annotation = self.frame, statement.annotation

    def _note_surrounding(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.If | ast.Try):
            assignments = (inner for inner in flatten([statement]) if isinstance(inner, ast.Assign | ast.AnnAssign))
            assigned = {name for inner in assignments for name in names_bound(inner)}
            if len(assigned) == 1 and (name := assigned.pop()) in self.found:
                spot = Spot(
                    self.frame.source, name, statement.lineno, statement.lineno, floor=self.floor, owns_beside=False
                )
                self.found[name].around.insert(0, spot)


def _pairs(statement: ast.Assign | ast.AnnAssign) -> Iterator[tuple[str, ast.expr | None]]:
    for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
        yield from _matched(target, statement.value)


def _matched(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, ast.expr | None]]:
    """Each name with its own part of the value, where it has one."""
    if isinstance(target, ast.Name):
        yield target.id, value
    elif (
        isinstance(target, ast.Tuple | ast.List)
        and isinstance(value, ast.Tuple | ast.List)
        and len(target.elts) == len(value.elts)
        and not any(isinstance(part, ast.Starred) for part in (*target.elts, *value.elts))
    ):
        for inner, part in zip(target.elts, value.elts, strict=True):
            yield from _matched(inner, part)
    else:
        yield from ((name, None) for name in names_in(target))
