"""The `configdoc-changes` directive."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from docutils import nodes

from ...model import Config, Inputs, Reading
from ...problems import Code, ConfigDocError
from ...reports import changes
from ...reports.dump import read_dump
from ...source.files import stamp
from ..render.links import to_option
from ..render.phrasing import notice, phrase_nodes
from ..words import _
from .base import Directive, text


class ChangesDirective(Directive):
    """`configdoc-changes`: how a target differs from an earlier dump of it."""

    optional_arguments = 1
    option_spec = {"since": text}

    def run(self) -> list[nodes.Node]:
        """Compare the target with the dump, and list the changes."""
        readings = self.readings()
        since = self.options.get("since")
        if not since or len(readings) > 1:
            self.complain(Code.DIRECTIVE, "configdoc-changes takes one target, and the path of its dump in :since:")
            return []
        path = Path(self.env.relfn2path(since)[1])
        self.store.page.inputs |= Inputs(files={str(path): stamp(path)})
        try:
            old = read_dump(path)
        except ConfigDocError as error:
            self.complain_of_option("since", Code.DUMP, f"{since}: {error.problem.message}")
            return [notice(_("The changes could not be listed."))]
        if not readings:
            return self.gaps()
        reading = readings[0]
        found = changes.compare(old, _comparable(reading, old), _)
        return _sections(found, reading.target.replace(":", "."))


def _comparable(reading: Reading, old: Config) -> Config:
    """The target's options, with the private ones if the dump has any."""
    private = {entry.option.name for entry in reading.entries if entry.private}
    has_private = any(option.name in private for option in old.options)
    return reading.config(has_private)


def _sections(found: Sequence[changes.Change], owner: str) -> list[nodes.Node]:
    result: list[nodes.Node] = []
    for title, members in changes.sections(found, _):
        items = [_item(change, owner) for change in members]
        result.append(nodes.rubric(title, title))
        result.append(nodes.bullet_list("", *items, bullet="-", support_smartquotes=False))
    return result or [nodes.paragraph("", _("No configuration changes."), translatable=False)]


def _item(change: changes.Change, owner: str) -> nodes.list_item:
    name: nodes.Element
    if change.kind == "removed":
        name = nodes.literal("", change.name)
    else:
        name = to_option(f"{owner}.{change.name}", change.name)
    what = phrase_nodes(change.what, owner)
    return nodes.list_item("", nodes.paragraph("", "", name, nodes.Text(": "), *what, translatable=False))
