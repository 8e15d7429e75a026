"""The `configdoc-changes` directive."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from docutils import nodes

from sphinx_configdoc.changes import diff
from sphinx_configdoc.changes.change import Change, no_changes, sections
from sphinx_configdoc.content.phrases import join, with_code
from sphinx_configdoc.model.dump import read_dump
from sphinx_configdoc.model.entry import Entry, Inputs, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError
from sphinx_configdoc.secrets.stored import redacted_dump
from sphinx_configdoc.source.files import stamp

from ..links.references import to_option
from ..nodes import Listing
from ..render.prose import notice, paragraph, phrase_nodes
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
            return self._refused(f"{since}: {error.problem.message}")
        if not readings:
            return self.gaps()
        reading = readings[0]
        old = redacted_dump(old, reading.entries, self.store.project.settings)
        private = {entry.option.name for entry in reading.entries if entry.private}
        new = reading.config(private=any(option.name in private for option in old.options))
        if old.target and old.target != new.target:
            mismatch = f"{since} is a dump of {old.target}, not of {new.target}"
            advice = f'give a dump of {new.target}, or if the target was renamed, set "target" in the file to that'
            return self._refused(f"{mismatch}; {advice}")
        notes = diff.not_compared(old, new, _)
        lists = _sections(diff.compare(old, new, _), reading)
        if not lists:
            notes.insert(0, [no_changes(notes, _)])
        lists += [paragraph(phrase_nodes(words)) for words in notes]
        return [Listing("", *lists, classes=["configdoc-changes", "configdoc-listing"])]

    def _refused(self, reason: str) -> list[nodes.Node]:
        self.complain(Code.DUMP, reason, "since")
        return [notice(_("The changes could not be listed."))]


def _sections(found: Sequence[Change], reading: TargetInfo) -> list[nodes.Node]:
    entries = {entry.option.name: entry for entry in reading.entries}
    owner = reading.target.replace(":", ".")
    result: list[nodes.Node] = []
    for title, members in sections(found, _):
        items = [_item(change, entries.get(change.name), owner) for change in members]
        result.append(nodes.rubric(title, title))
        result.append(nodes.bullet_list("", *items, bullet="-", support_smartquotes=False))
    return result


def _item(change: Change, entry: Entry | None, owner: str) -> nodes.list_item:
    name: nodes.Element = nodes.literal("", change.name)
    if entry and change.kind != "removed":
        name = to_option(entry.full_name, entry.shown_name)
    # A part may be the source's own text, such as the message of a deprecation.
    parts = [with_code(part) if isinstance(part, str) else part for part in change.what]
    what = phrase_nodes(join(parts, ""), owner)
    return nodes.list_item("", paragraph([name, nodes.Text(": "), *what]))
