"""What all the directives share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from sphinx_configdoc.content.catalogue import Complain
from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, did_you_mean
from sphinx_configdoc.model.settings import PREFIX
from sphinx_configdoc.source.pages import split_targets

from ..nodes import new_holder
from ..object_types import PYTHON_DATA, ObjectType, object_type_named
from ..render.rows import notice
from ..store import Store
from ..store.reporting import FileLine, line_of_option, line_of_setting, warn
from ..store.targets import as_file_target, expanded, read_target, report_failure
from ..words import _


def name_list(argument: str | None) -> list[str]:
    """Read an option that lists names, with commas or spaces between them."""
    return [name for name in re.split(r"[\s,]+", argument or "") if name]


def text(argument: str | None) -> str:
    """Read an option that takes any text, or none."""
    return (argument or "").strip()


class Directive(SphinxDirective):
    """A directive that reads targets, and warns instead of failing."""

    final_argument_whitespace = True
    #: The targets that could not be read.
    failed: Sequence[str] = ()

    @property
    def store(self) -> Store:
        """Return the records of the build."""
        return Store.of(self.env)

    @property
    def where(self) -> FileLine:
        """Return the directive's first line."""
        source, line = self.get_source_info()
        return FileLine(str(source), line or self.lineno)

    @property
    def current_module(self) -> str | None:
        """Return the module that `currentmodule` or one of its kin has set."""
        module: str | None = self.env.ref_context.get("py:module")
        return module

    def complain(self, code: Code, message: str) -> None:
        """Warn at the directive."""
        warn(Problem(code, message, *self.where))

    def complain_of_option(self, option: str, code: Code, message: str) -> None:
        """Warn at one of the directive's options."""
        warn(Problem(code, message, *line_of_option(self.where, option)))

    def choice(self, what: str, given: str | None, allowed: Sequence[str]) -> str | None:
        """Return the value if it is allowed, and else warn. A check by docutils would drop the whole directive."""
        if given is None or given in allowed:
            return given
        hint = did_you_mean(given, allowed) or f"; use {' or '.join(map(repr, allowed))}"
        self.complain(Code.DIRECTIVE, f"{what} cannot be {given!r}{hint}")
        return None

    def body(self) -> list[nodes.Node]:
        """Parse the content in the markup of the page. The list follows any change to its nodes' parent."""
        holder = new_holder(self.state.document)
        if self.content:
            self.state.nested_parse(self.content, self.content_offset, holder)
        return holder.children

    def readings(self) -> list[TargetInfo]:
        """Return the targets in the argument, or else the current module."""
        written = self.arguments[0] if self.arguments else self.current_module
        targets = split_targets(written or "")
        if not targets:
            self.complain(Code.DIRECTIVE, f"{self.name} needs a target: a module, a .py file or module:Object")
        module = self.options.get("module")
        namespace = self.options.get("namespace")
        found = []
        for target in expanded(self.store, targets, self.where):
            try:
                reading = read_target(self.store, self._absolute(target), self.where, module, namespace)
            except ConfigDocError as error:
                self.note_failure(target, error)
            else:
                reading = replace(reading, entries=tuple(map(self.separated, reading.entries)))
                found.append(reading)
                self.store.page.note_options(reading)
        return found

    def separated(self, entry: Entry) -> Entry:
        """Return the entry with the key that `:separator:` makes of a nested name."""
        if "separator" not in self.options or "." not in entry.shown_name:
            return entry
        key = entry.shown_name.replace(".", self.options["separator"])
        return replace(entry, option=replace(entry.option, key=key))

    def note_failure(self, target: str, error: ConfigDocError) -> None:
        """Warn that a target could not be read, and remember it for `gaps`."""
        report_failure(self.store, error, self.where)
        self.failed = [*self.failed, target]

    def unless_failed(self, complain: Complain) -> Complain:
        """Return `complain`, or a function that does nothing if a target failed and so all its names are missing."""
        if self.failed:
            return lambda code, message: None
        return complain

    def gaps(self) -> list[nodes.Node]:
        """Return a notice for each target that could not be read, so that readers know that options are missing."""
        return [notice(_("The options of {target} could not be read.").format(target=target)) for target in self.failed]

    def _absolute(self, target: str) -> str:
        """Return the target as an absolute path or a full dotted name, which means the same on any page."""
        if file_target := as_file_target(self.store, target):
            return file_target
        top_package = re.split("[.:]", target)[0]
        if self.store.project.source_cache.locator.find(top_package) or not self.current_module:
            return target
        within_current = f"{self.current_module}.{target}"
        try:
            self.store.project.read_alone(within_current)
        except ConfigDocError:
            return target
        return within_current


def object_type_of(directive: Directive, outer: ObjectType | None = None) -> ObjectType:
    """Return the directive's type and prefix, or else those of the reference around it, or of conf.py."""
    object_type = _written_type(directive) or outer or _usual_type(directive)
    outer_prefix = outer.prefix if outer else None
    return replace(object_type, prefix=directive.options.get("prefix", outer_prefix))


def _written_type(directive: Directive) -> ObjectType | None:
    if "object-type" not in directive.options:
        return None
    try:
        return object_type_named(directive.env, directive.options["object-type"])
    except ConfigDocError as error:
        directive.complain_of_option("object-type", Code.DIRECTIVE, error.problem.message)
        return None


def _usual_type(directive: Directive) -> ObjectType:
    store = directive.store
    try:
        return object_type_named(directive.env, store.project.settings.object_type)
    except ConfigDocError as error:
        where = line_of_setting(store, f"{PREFIX}object_type")
        store.page.problems.append(Problem(Code.SETTING, error.problem.message, *where))
        return PYTHON_DATA
