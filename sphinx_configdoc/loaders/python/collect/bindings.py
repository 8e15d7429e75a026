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

from ..context import Context


@dataclass
class Site:
    """One statement that binds a name."""

    frame: Frame
    span: SourceSpan
    value: ast.expr | None
    always: bool
    #: False for a bare annotation.
    assigns: bool = True
    #: Whether it runs when no variable is set; None if that is open.
    by_default: bool | None = None
    #: It stands directly in a `try` that always runs.
    tried: bool = False

    @property
    def reads_its_variable(self) -> bool:
        """Whether it always starts to run, and is a call such as `HOSTS = env("HOSTS")`."""
        if not isinstance(self.value, ast.Call) or not (self.always or self.tried):
            return False
        return self.span.name in map(string_of, self.value.args)

    @property
    def runs_by_default(self) -> bool | None:
        """Whether it runs with no variable set; None if that is not known."""
        return self.always or self.by_default

    def through_import(self, always: bool, by_default: bool | None) -> Site:
        """Return the site as a module has it whose star import runs always, by default, or neither."""
        in_own_module = self.runs_by_default
        in_both = False if in_own_module is False else by_default and in_own_module
        return replace(self, always=self.always and always, by_default=in_both, tried=self.tried and always)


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
        assigning = [site for site in self.sites if site.assigns] or self.sites
        return _variable_read(assigning) or _applying(assigning)

    @property
    def is_conditional(self) -> bool:
        """Whether another assignment than the chosen one may give the default."""
        later = self.sites[self.sites.index(self.chosen) + 1 :]
        return not self.chosen.always or any(site.by_default for site in later)

    @property
    def other_spans(self) -> tuple[SourceSpan, ...]:
        """The places beside the chosen one that may describe the name, the likeliest first."""
        position = self.sites.index(self.chosen)
        earlier = [site.span for site in reversed(self.sites[:position])]
        later = [site.span for site in self.sites[position + 1 :]]
        return *earlier, *self.around, *later

    def extended(self, later: Binding) -> Binding:
        """Return this binding as a subclass or a later settings layer overrides it."""
        return replace(
            later,
            sites=[*self.sites, *later.sites],
            annotation=later.annotation or self.annotation,
            around=[*later.around, *self.around],
        )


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
        padded = [None, *body, None]
        for before, statement, after in zip(padded, body, padded[2:], strict=False):
            match statement:
                case ast.Assign() | ast.AnnAssign():
                    self._assignment(statement, before, after, always)
                case ast.ClassDef():
                    self._class(statement, always)
                case ast.Import() | ast.ImportFrom():
                    self._import(statement, always)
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

    def _class(self, statement: ast.ClassDef, always: bool) -> None:
        first = min([statement.lineno, *(decorator.lineno for decorator in statement.decorator_list)])
        span = SourceSpan(self.frame.source, statement.name, first, statement.lineno, floor=self.floor)
        self.found[statement.name] = Binding([Site(self.frame, span, None, always)], definition=statement)

    def _import(self, statement: ast.Import | ast.ImportFrom, always: bool) -> None:
        for alias, name in zip(statement.names, names_bound(statement), strict=True):
            if name == "*" and isinstance(statement, ast.ImportFrom):
                self._layer(statement, always)
            elif always or name not in self.found:
                self.found.pop(name, None)
                if isinstance(statement, ast.ImportFrom):
                    self.found[name] = Binding(imported=(statement, alias.name))
                if not always:
                    self._optional.add(name)

    def _layer(self, statement: ast.ImportFrom, always: bool) -> None:
        by_default = always or self.frame.machine.conditions.runs_by_default(statement)
        if by_default is None and statement in self._fallbacks:
            by_default = True
        for name, binding in self.star_import(statement).items():
            sites = [site.through_import(always, by_default) for site in binding.sites]
            if by_default is None and binding.chosen.runs_by_default:  # whenever the layer runs, that one wins
                position = binding.sites.index(binding.chosen)
                sites[:position] = [replace(site, by_default=False) for site in sites[:position]]
            layer = replace(binding, sites=sites)
            self.found[name] = self.found[name].extended(layer) if name in self.found else layer

    def _assignment(
        self, statement: ast.Assign | ast.AnnAssign, before: ast.stmt | None, after: ast.stmt | None, always: bool
    ) -> None:
        for name, value in _pairs(statement):
            if name in self._optional and not always and not _is_literal(value):
                continue
            binding = self.found.setdefault(name, Binding())
            if binding.definition:
                binding = self.found[name] = Binding()
            span = self._span(name, statement, before, after)
            by_default = self.frame.machine.conditions.runs_by_default(statement)
            assigns = statement.value is not None
            binding.sites.append(Site(self.frame, span, value, always, assigns, by_default, statement in self._tried))
            if isinstance(statement, ast.AnnAssign):
                binding.annotation = self.frame, statement.annotation

    def _span(
        self, name: str, statement: ast.Assign | ast.AnnAssign, before: ast.stmt | None, after: ast.stmt | None
    ) -> SourceSpan:
        last = statement.end_lineno or statement.lineno
        return SourceSpan(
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

    def _note_surrounding(self, statement: ast.If | ast.Try) -> None:
        assignments = (inner for inner in flatten([statement]) if isinstance(inner, ast.Assign | ast.AnnAssign))
        assigned = {name for inner in assignments for name in names_bound(inner)}
        if len(assigned) == 1 and (name := assigned.pop()) in self.found:
            line = statement.lineno
            span = SourceSpan(self.frame.source, name, line, line, floor=self.floor, owns_beside=False)
            self.found[name].around.insert(0, span)


def _variable_read(sites: list[Site]) -> Site | None:
    """Return the last sure assignment if it is like `HOSTS = env("HOSTS")`, which says more than a fallback."""
    certain = [site for site in sites if site.always or site.tried]
    return certain[-1] if certain and certain[-1].reads_its_variable else None


def _applying(sites: list[Site]) -> Site:
    running = [site for site in sites if site.runs_by_default]
    if running:
        return running[-1]
    return next((site for site in sites if site.by_default is None), sites[0])


def _is_literal(node: ast.expr | None) -> bool:
    if isinstance(node, ast.Constant):
        return node.value is not None
    return isinstance(node, ast.List | ast.Dict)


def _pairs(statement: ast.Assign | ast.AnnAssign) -> Iterator[tuple[str, ast.expr | None]]:
    for target in targets_of(statement):
        yield from _matched(target, statement.value)


def _matched(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, ast.expr | None]]:
    """Yield each name with its own part of the value, where it has one."""
    if isinstance(target, ast.Name):
        yield target.id, value
        return
    names, parts = _plain_elements(target), _plain_elements(value)
    if names and len(names) == len(parts):
        for inner, part in zip(names, parts, strict=True):
            yield from _matched(inner, part)
    else:
        yield from ((name, None) for name in names_in(target))


def _plain_elements(node: ast.expr | None) -> list[ast.expr]:
    if isinstance(node, ast.Tuple | ast.List) and not any(isinstance(part, ast.Starred) for part in node.elts):
        return node.elts
    return []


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
        listed = None
        if "__all__" in self.found:
            listed = self._modules.exports(self.frame.module) or []
        result = {}
        for name, binding in self.found.items():
            if binding.imported:
                is_passed_on = self._passes_on(name, binding.imported[0], listed, unused_imports)
                binding = self._with_origin(binding, is_passed_on)
            if binding.sites:
                result[name] = binding
        return result

    def _passes_on(self, name: str, node: ast.ImportFrom, listed: list[str] | None, unused_imports: bool) -> bool:
        if any(alias.asname == alias.name == name for alias in node.names):
            return True
        if listed is not None:
            return name in listed
        return unused_imports and len(re.findall(rf"\b{re.escape(name)}\b", self.frame.source.text)) == 1

    def _with_origin(self, binding: Binding, is_passed_on: bool) -> Binding:
        assert binding.imported
        if not is_passed_on and not binding.sites:
            return binding
        origin = self._follow(*binding.imported, is_passed_on)
        if origin is None:
            return binding
        return origin.extended(binding) if binding.sites else origin

    def _origin(self, node: ast.ImportFrom) -> ModuleBindings | None:
        module = self._modules.get(absolute_module(self.frame.module.location, node))
        if not isinstance(module, Module) or not module.source or module in self._chain:
            return None
        if module.name not in self._cache:
            self._cache[module.name] = ModuleBindings(self._context, module, self)
        return self._cache[module.name]

    def _follow(self, node: ast.ImportFrom, name: str, must_exist: bool) -> Binding | None:
        origin = self._origin(node)
        if origin is None:
            if must_exist:
                self._warn_if_lost(node, name)
            return None
        binding = origin.found.get(name)
        if binding is None or binding.sites:
            return binding
        if binding.imported:
            return origin._follow(*binding.imported, must_exist)
        return None

    def _warn_if_lost(self, node: ast.ImportFrom, name: str) -> None:
        wanted = absolute_module(self.frame.module.location, node)
        if isinstance(self._modules.get(wanted), Module) or self._context.is_understood(f"{wanted}.{name}"):
            return
        reason = self._modules.unreadable.get(wanted, "it was not found")
        message = f"{name} is re-exported from {wanted}, which cannot be read: {reason}"
        self._context.incomplete(self.frame, node, message)
