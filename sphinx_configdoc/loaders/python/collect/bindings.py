"""Find where a body assigns each name, and follow the names that a module takes from other modules."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sphinx_configdoc.interpreter import Frame, Module
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import (
    FunctionNode,
    blocks_of,
    docstring_node,
    flatten,
    names_bound,
    names_in,
    string_of,
    targets_of,
)

from ..candidate import span_of, span_of_definition
from ..context import Context


@dataclass
class Site:
    """One place that gives a name a value: a statement, a key of a dict or a keyword."""

    frame: Frame
    span: SourceSpan
    value: ast.expr | None = None
    always: bool = True
    #: False for a bare annotation.
    assigns: bool = True
    #: Whether it runs when no variable is set; None if that is open.
    by_default: bool | None = True
    #: It stands directly in a `try` that always runs.
    tried: bool = False
    annotation: ast.expr | None = None

    @classmethod
    def of_item(cls, frame: Frame, name: str, start: ast.AST, value: ast.expr, floor: int) -> Site:
        """Return the site of a key or a keyword. `floor` is the line where its dict or its call starts."""
        return cls(frame, span_of(frame, name, start, value, floor), value)

    def naming(self, name: str, value: ast.expr | None) -> Site:
        """Return a statement's site for one of the names that it sets."""
        return replace(self, span=replace(self.span, name=name), value=value)

    def through_import(self, always: bool, by_default: bool | None) -> Site:
        """Return the site as a module has it whose star import runs always, by default, or neither."""
        in_both = False if self.by_default is False else by_default and self.by_default
        return replace(self, always=self.always and always, by_default=in_both, tried=self.tried and always)


def sites_in(frame: Frame, block: Sequence[ast.stmt], floor: int, always: bool) -> Iterator[tuple[ast.stmt, Site]]:
    """Yield each statement of a block, with a site that has no name yet. `always` is false if it may not run."""
    padded = [None, *block, None]
    for before, statement, after in zip(padded, block, padded[2:], strict=False):
        first, last, value = statement.lineno, statement.end_lineno or 0, getattr(statement, "value", None)
        owns_above, owns_beside = not before or before.end_lineno != first, not after or after.lineno != last
        span = SourceSpan(frame.source, "", first, last, value, docstring_node(after), floor, owns_above, owns_beside)
        by_default = always or frame.machine.conditions.runs_by_default(statement)
        annotation = getattr(statement, "annotation", None)
        yield statement, Site(frame, span, value, always, value is not None, by_default, annotation=annotation)


def all_sites(frame: Frame, body: Sequence[ast.stmt], floor: int, always: bool) -> Iterator[tuple[ast.stmt, Site]]:
    """Yield the same for a body and for all the blocks in it."""
    for statement, site in sites_in(frame, body, floor, always):
        yield statement, site
        for block, is_certain in blocks_of(statement):
            yield from all_sites(frame, block, floor, always and is_certain)


@dataclass
class Binding:
    """All that a body says of one name."""

    sites: list[Site] = field(default_factory=list)
    annotation: tuple[Frame, ast.expr] | None = None
    #: Comments above an `if` or `try` that does nothing but assign this name.
    around: list[SourceSpan] = field(default_factory=list)
    definition: ast.ClassDef | None = None
    imported: tuple[ast.ImportFrom, str] | None = None

    @property
    def chosen(self) -> Site:
        """The last assignment that runs when no variable is set, else the first that may."""
        sites = [site for site in self.sites if site.assigns] or self.sites
        certain = [site for site in sites if site.always or site.tried]
        if certain and _reads_its_variable(certain[-1]):
            return certain[-1]
        running = [site for site in sites if site.by_default]
        return running[-1] if running else next((site for site in sites if site.by_default is None), sites[0])

    @property
    def is_conditional(self) -> bool:
        """Whether another assignment than the chosen one may give the default."""
        later = self.sites[self.sites.index(self.chosen) + 1 :]
        return not self.chosen.always or any(site.by_default and site.assigns for site in later)

    @property
    def other_spans(self) -> tuple[SourceSpan, ...]:
        """The places beside the chosen one that may describe the name, the likeliest first."""
        position = self.sites.index(self.chosen)
        earlier = [site.span for site in reversed(self.sites[:position])]
        later = [site.span for site in self.sites[position + 1 :]]
        return *earlier, *self.around, *later

    def add(self, site: Site) -> None:
        """Add a later site."""
        self.sites.append(site)
        self.annotation = (site.frame, site.annotation) if site.annotation else self.annotation

    def extended(self, later: Binding) -> Binding:
        """Return this binding as a subclass or a later settings layer overrides it."""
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
        self._tried: set[ast.stmt] = set()
        #: What runs in place of a module that may be a developer's own. The page shows the options without that.
        self._fallbacks: set[ast.stmt] = set()

    def star_import(self, node: ast.ImportFrom) -> dict[str, Binding]:
        """Return the bindings that `from module import *` brings."""
        return {}

    def read(self, body: Sequence[ast.stmt], always: bool = True) -> dict[str, Binding]:
        """Add the bindings of a block. `always` is false for one that may not run."""
        for statement, site in sites_in(self.frame, body, self.floor, always):
            match statement:
                case ast.Assign() | ast.AnnAssign():
                    self._assignment(statement, replace(site, tried=True) if statement in self._tried else site)
                case ast.ClassDef(name=name):
                    site = replace(site, span=span_of_definition(self.frame, statement, self.floor), assigns=True)
                    self.found[name] = Binding([site], definition=statement)
                case ast.Import() | ast.ImportFrom():
                    self._import(statement, site)
                case ast.For() | ast.While():
                    pass  # a loop's variables are scratch
                case _ if any(override.statement is statement for override in self.frame.machine.overrides):
                    pass  # it loads a user's file, with working names of its own
                case _:
                    self._other(statement, always)
        return self.found

    def _other(self, statement: ast.stmt, always: bool) -> None:
        if always and isinstance(statement, ast.Delete | FunctionNode):
            for name in names_bound(statement):
                self.found.pop(name, None)
        if always and isinstance(statement, ast.Try):
            self._tried.update(statement.body)
            if any(map(self._imports_unread, statement.body)):
                self._fallbacks.update(inner for handler in statement.handlers for inner in handler.body)
        for block, is_certain in blocks_of(statement):
            self.read(block, always and is_certain)
        if isinstance(statement, ast.If | ast.Try):
            self._note_surrounding(statement)

    def _imports_unread(self, statement: ast.stmt) -> bool:
        origin = isinstance(statement, ast.ImportFrom) and absolute_module(self.frame.module.location, statement)
        return origin in self.frame.machine.modules.sources.withheld

    def _import(self, statement: ast.Import | ast.ImportFrom, site: Site) -> None:
        for alias, name in zip(statement.names, names_bound(statement), strict=True):
            if name == "*" and isinstance(statement, ast.ImportFrom):
                is_fallback = site.by_default is None and statement in self._fallbacks
                self._layer(statement, site.always, is_fallback or site.by_default)
            elif site.always or name not in self.found:
                self.found.pop(name, None)
                if isinstance(statement, ast.ImportFrom):
                    self.found[name] = Binding(imported=(statement, alias.name))
                if not site.always:
                    self._optional.add(name)

    def _layer(self, statement: ast.ImportFrom, always: bool, by_default: bool | None) -> None:
        for name, binding in self.star_import(statement).items():
            sites = [site.through_import(always, by_default) for site in binding.sites]
            if by_default is None and binding.chosen.by_default:  # whenever the layer runs, that one wins
                position = binding.sites.index(binding.chosen)
                sites[:position] = [replace(site, by_default=False) for site in sites[:position]]
            layer = replace(binding, sites=sites)
            self.found[name] = self.found[name].extended(layer) if name in self.found else layer

    def _assignment(self, statement: ast.Assign | ast.AnnAssign, site: Site) -> None:
        for name, value in (pair for target in targets_of(statement) for pair in _pairs(target, statement.value)):
            if name in self._optional and not site.always and not _is_literal(value):
                continue
            if name not in self.found or self.found[name].definition:
                self.found[name] = Binding()
            self.found[name].add(site.naming(name, value))

    def _note_surrounding(self, statement: ast.If | ast.Try) -> None:
        assignments = (inner for inner in flatten([statement]) if isinstance(inner, ast.Assign | ast.AnnAssign))
        assigned = {name for inner in assignments for name in names_bound(inner)}
        if len(assigned) == 1 and (name := assigned.pop()) in self.found:
            line = statement.lineno
            span = SourceSpan(self.frame.source, name, line, line, floor=self.floor, owns_beside=False)
            self.found[name].around.insert(0, span)


def _reads_its_variable(site: Site) -> bool:
    """Return whether it is like `HOSTS = env("HOSTS")`, which says more than a later fallback."""
    return isinstance(site.value, ast.Call) and site.span.name in map(string_of, site.value.args)


def _is_literal(node: ast.expr | None) -> bool:
    if isinstance(node, ast.Constant):
        return node.value is not None
    return isinstance(node, ast.List | ast.Dict)


def _pairs(target: ast.expr, value: ast.expr | None) -> list[tuple[str, ast.expr | None]]:
    """Return each name of a target with its own part of the value, where it has one."""
    if isinstance(target, ast.Name):
        return [(target.id, value)]
    names, parts = getattr(target, "elts", []), value.elts if isinstance(value, ast.Tuple | ast.List) else []
    if len(names) != len(parts) or any(isinstance(part, ast.Starred) for part in (*names, *parts)):
        return [(name, None) for name in names_in(target)]
    return [pair for inner, part in zip(names, parts, strict=True) for pair in _pairs(inner, part)]


class ModuleBindings(Bindings):
    """Follows star imports, as layered settings use them, and re-exports."""

    def __init__(self, context: Context, module: Module, importer: ModuleBindings | None = None) -> None:
        self._modules = context.machine.modules
        super().__init__(self._modules.frame(module))
        self._context = context
        self._chain: tuple[Module, ...] = (*importer._chain, module) if importer else (module,)
        self._cache: dict[str, ModuleBindings] = importer._cache if importer else {}
        self.read(self.frame.source.tree.body)

    def star_import(self, node: ast.ImportFrom) -> dict[str, Binding]:
        layer = self._origin(node)
        if layer is None:
            return {}
        exported = set(self._modules.exports(layer.frame.module) or ())
        return {name: binding for name, binding in layer.options().items() if name in exported}

    def options(self, unused_imports: bool = False) -> dict[str, Binding]:
        """Return the assigned names, and the imported ones that the module passes on."""
        listed = (self._modules.exports(self.frame.module) or []) if "__all__" in self.found else None
        result = {}
        for name, binding in self.found.items():
            if binding.imported:
                is_passed_on = self._passes_on(name, binding.imported[0], listed, unused_imports)
                if (is_passed_on or binding.sites) and (origin := self._follow(*binding.imported, is_passed_on)):
                    binding = origin.extended(binding) if binding.sites else origin
            if binding.sites:
                result[name] = binding
        return result

    def _passes_on(self, name: str, node: ast.ImportFrom, listed: list[str] | None, unused_imports: bool) -> bool:
        if any(alias.asname == alias.name == name for alias in node.names):
            return True
        if listed is not None:
            return name in listed
        return unused_imports and len(re.findall(rf"\b{re.escape(name)}\b", self.frame.source.text)) == 1

    def _origin(self, node: ast.ImportFrom) -> ModuleBindings | None:
        module = self._modules.get(absolute_module(self.frame.module.location, node))
        if not isinstance(module, Module) or not module.source or module in self._chain:
            return None
        if module.name not in self._cache:
            self._cache[module.name] = ModuleBindings(self._context, module, self)
        return self._cache[module.name]

    def _follow(self, node: ast.ImportFrom, name: str, must_exist: bool) -> Binding | None:
        origin = self._origin(node)
        if origin is None and must_exist:
            self._warn_if_lost(node, name)
        binding = origin.found.get(name) if origin else None
        if origin and binding and binding.imported and not binding.sites:
            return origin._follow(*binding.imported, must_exist)
        return binding

    def _warn_if_lost(self, node: ast.ImportFrom, name: str) -> None:
        wanted = absolute_module(self.frame.module.location, node)
        if isinstance(self._modules.get(wanted), Module) or self._context.is_understood(f"{wanted}.{name}"):
            return
        reason = self._modules.unreadable.get(wanted, "it was not found")
        message = f"{name} is re-exported from {wanted}, which cannot be read: {reason}"
        self._context.incomplete(self.frame, node, message)
