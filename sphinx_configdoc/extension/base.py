"""What all the directives share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from ..model import Reading
from ..problems import Code, ConfigDocError, Problem, did_you_mean
from ..source.locate import split_file_target
from ..source.pages import split_targets, text_of
from .store import Store, warn
from .words import _


def name_list(argument: str | None) -> list[str]:
    return [name for name in re.split(r"[\s,]+", argument or "") if name]


def text(argument: str | None) -> str:
    return (argument or "").strip()


def line_of_option(path: str, line: int, option: str) -> int:
    """The line of an option of the directive that starts at `line`. The parsers keep only the directive's."""
    lines = text_of(path).split("\n")
    for number, written in enumerate(lines[line : line + 8], line + 1):
        if written.strip().lstrip(":").startswith(f"{option}:"):
            return number
    return line


class Directive(SphinxDirective):
    final_argument_whitespace = True
    #: The targets that could not be read.
    failed: Sequence[str] = ()

    @property
    def store(self) -> Store:
        return Store.of(self.env)

    @property
    def where(self) -> tuple[str, int]:
        source, line = self.get_source_info()
        return str(source), line or self.lineno

    def complain(self, code: Code, message: str) -> None:
        warn(Problem(code, message, *self.where))

    def complain_of_option(self, option: str, code: Code, message: str) -> None:
        path, line = self.where
        warn(Problem(code, message, path, line_of_option(path, line, option)))

    def choice(self, what: str, given: str | None, allowed: Sequence[str]) -> str | None:
        """The value if it is allowed. Checked here because docutils would drop the whole directive."""
        if given is None or given in allowed:
            return given
        hint = did_you_mean(given, allowed) or f"; use {' or '.join(map(repr, allowed))}"
        self.complain(Code.DIRECTIVE, f"{what} cannot be {given!r}{hint}")
        return None

    def body(self) -> list[nodes.Node]:
        """The directive's content, in the markup of the page."""
        holder = nodes.Element()
        holder.document = self.state.document
        if self.content:
            self.state.nested_parse(self.content, self.content_offset, holder)
        return holder.children

    def absolute(self, target: str) -> str:
        if (parts := split_file_target(target)) and (
            "/" in target or not self.store.project.source_cache.locator.find(target)
        ):
            path = Path(self.env.relfn2path(parts[0])[1])
            return f"{path}:{parts[1]}" if parts[1] else str(path)
        current = self.env.ref_context.get("py:module")
        is_known = self.store.project.source_cache.locator.find(re.split("[.:]", target)[0])
        return f"{current}.{target}" if current and not is_known and self._exists(f"{current}.{target}") else target

    def _exists(self, target: str) -> bool:
        try:
            self.store.project.read_alone(target)
        except ConfigDocError:
            return False
        return True

    def readings(self) -> list[Reading]:
        """The targets in the argument, or else the current module."""
        targets = split_targets(self.arguments[0] if self.arguments else self.env.ref_context.get("py:module") or "")
        if not targets:
            self.complain(Code.DIRECTIVE, f"{self.name} needs a target: a module, a .py file or module:Object")
        found = []
        for target in targets:
            try:
                reading = self.store.read(
                    self.absolute(target), self.where, self.options.get("module"), self.options.get("namespace")
                )
            except ConfigDocError as error:
                self.store.report(error, self.where)
                self.failed = [*self.failed, target]
            else:
                found.append(reading)
                self.store.page.note_options(reading)
        return found

    def gaps(self) -> list[nodes.Node]:
        """Tell readers too, so that a reference with a hole does not pass for a whole one."""
        return [notice(_("The options of {target} could not be read.").format(target=target)) for target in self.failed]


def notice(message: str) -> nodes.Node:
    return nodes.paragraph("", "", nodes.emphasis(message, message), classes=["configdoc-notice"], translatable=False)
