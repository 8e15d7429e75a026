"""What all the directives share, and those that adjust a `configdoc` from inside."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import nested_parse_with_titles

from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, did_you_mean
from sphinx_configdoc.source.pages import FileLine, line_of_option, split_targets

from ..nodes import new_holder
from ..object_types import PYTHON_DATA, ObjectType, object_type_named
from ..render.prose import flatten_sections, notice
from ..store import Store, warn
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
    #: The directives inside the `configdoc` that this is or is in, each before any that surrounds it.
    nested: list[NestedDirective] | None = None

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
        return cast(str | None, self.env.ref_context.get("py:module"))

    @property
    def surrounding(self) -> Directive | None:
        """Return the directive that this one stands in while it runs, if that is a `configdoc` or is in one."""
        return next((outer for outer in self.store.build.open_directives[-1:] if outer.nested is not None), None)

    def complain(self, code: Code, message: str, option: str | None = None) -> None:
        """Warn at the directive, or at one of its options."""
        warn(Problem(code, message, *(line_of_option(self.where, option) if option else self.where)))

    def choice(self, what: str, given: str | None, allowed: Sequence[str]) -> str | None:
        """Return the value if it is allowed, and else warn. A check by docutils would drop the whole directive."""
        if given is None or given in allowed:
            return given
        hint = did_you_mean(given, allowed) or f"; use {' or '.join(map(repr, allowed))}"
        self.complain(Code.DIRECTIVE, f"{what} cannot be {given!r}{hint}")
        return None

    def body(self, with_headings: bool = False) -> list[nodes.Node]:
        """Parse the content in the markup of the page. The list follows any change to its nodes' parent."""
        holder = new_holder(self.state.document)
        self.store.build.open_directives.append(self)
        if self.content and with_headings and isinstance(self.state, RSTState):  # MyST makes rubrics by itself
            nested_parse_with_titles(self.state, self.content, holder, self.content_offset)
            holder[:] = flatten_sections(holder)
        elif self.content:
            self.state.nested_parse(self.content, self.content_offset, holder)
        self.store.build.open_directives.pop()
        return holder.children

    def readings(self) -> list[TargetInfo]:
        """Return the targets in the argument, or else the current module."""
        targets = split_targets(self.arguments[0] if self.arguments else self.current_module or "")
        if not targets:
            self.complain(Code.DIRECTIVE, f"{self.name} needs a target: a module, a .py file or module:Object")
        module, namespace = self.options.get("module"), self.options.get("namespace")
        found = []
        for target in expanded(self.store, targets, self.where):
            try:
                reading = read_target(self.store, self._absolute(target), self.where, module, namespace)
            except ConfigDocError as error:
                self.note_failure(target, error)
            else:
                found.append(replace(reading, entries=tuple(map(self.separated, reading.entries))))
                self.store.page.note_options(found[-1])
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

    def object_type(self, outer: ObjectType | None = None) -> ObjectType:
        """Return the directive's type and prefix, or else those of the reference around it, or of conf.py."""
        found = outer
        try:
            if "object-type" in self.options:
                found = object_type_named(self.env, self.options["object-type"])
        except ConfigDocError as error:
            self.complain(Code.DIRECTIVE, error.problem.message, "object-type")
        try:
            found = found or object_type_named(self.env, self.store.project.settings.object_type)
        except ConfigDocError as error:
            self.store.page.problems.append(self.store.setting_problem("object_type", error.problem.message))
        return (found or PYTHON_DATA)._replace(prefix=self.options.get("prefix", outer and outer.prefix))


class NestedDirective(Directive):
    """A directive whose text the `configdoc` around it may take. Text that is not taken stays where it is written."""

    has_content = True
    optional_arguments = 1
    #: Whether it may also stand inside another nested directive.
    may_stand_deeper = False

    @property
    def argument(self) -> str:
        """Return the argument on one line."""
        return " ".join("".join(self.arguments).split())

    @property
    def title(self) -> str:
        """Return the title of the text."""
        return self.options.get("title") or self.argument

    def run(self) -> list[nodes.Node]:
        """Join the surrounding `configdoc`, and leave a place for the text."""
        self.outer = self.surrounding
        self.nested = self.outer.nested if self.outer else None
        if not self.argument:
            self.complain(Code.DIRECTIVE, f"{self.name} needs an argument")
            return self.body()
        if self.nested is None:
            return self.run_alone()
        self.parse_text()
        if isinstance(self.outer, NestedDirective) and not self.may_stand_deeper:
            place = f"directly inside configdoc, not inside {self.outer.name}"
            self.complain(Code.DIRECTIVE, f"{self.name} belongs {place}")
            return self.as_written()
        self.nested.append(self)
        self._place = nodes.Element()
        return [self._place]

    def run_alone(self) -> list[nodes.Node]:
        """Return the nodes of the directive where no `configdoc` surrounds it."""
        self.complain(Code.DIRECTIVE, f"{self.name} works only inside a configdoc directive")
        self.parse_text()
        return self.as_written()

    def parse_text(self) -> None:
        """Read the directive's text and its `:name:`."""
        self._labels = [nodes.target(label=name) for name in filter(None, [self.options.get("name")])]
        for label in self._labels:
            self.set_source_info(label)
        self.prose = self.body(with_headings=True)

    def adopt_labels(self) -> None:
        """Add the labels that are written right before the directive to its own, so that they follow its text."""
        while isinstance(before := self._place.previous_sibling(), nodes.target) and before["names"]:
            if any(before.get(key) for key in ("refuri", "refname", "refid")):
                return
            self._place.parent.remove(before)
            self._labels.insert(0, before)

    def take(self, title: str) -> tuple[list[nodes.target], list[nodes.Node]]:
        """Return the labels and the text, the first time that they are asked for. A `ref` will show the title."""
        taken = self._labels, self.prose
        self._labels, self.prose = [], []
        for label in taken[0]:
            label["link_title"] = title
        return taken

    def as_written(self) -> list[nodes.Node]:
        """Return whatever has not been taken: the labels, and the text under its title."""
        labels, prose = self.take(self.title)
        return [*labels, nodes.rubric(self.title, self.title), *prose] if prose else [*labels]

    def settle(self) -> None:
        """Fill the directive's place with whatever has not been taken, unless that is done."""
        if self._place in self._place.parent.children:
            self._place.parent.replace(self._place, self.as_written())


class ScopeDirective(NestedDirective):
    """`configdoc-scope`: the title and the opening of a scope's section."""

    option_spec = {"title": text, "name": text}


class GroupDirective(NestedDirective):
    """`configdoc-group`: a heading, and the options under it."""

    option_spec = {"members": name_list, "scope": text, "name": text}
