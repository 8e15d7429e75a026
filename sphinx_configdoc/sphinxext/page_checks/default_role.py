"""The role `configdoc-default`, which shows an option's true default."""

from __future__ import annotations

from docutils import nodes
from sphinx.util.docutils import SphinxRole

from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError, refuse

from ..store.lookup import find_option
from ..store.reporting import FileLine
from ..store.store import Store
from ..store.targets import report_failure
from .declared import Declared
from .hand_written import read_listed


class DefaultRole(SphinxRole):
    """Gives the default as inline code, or else a warning and the name as it was typed."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        """Read the option's target, on which the page then depends."""
        store = Store.of(self.env)
        source, line = self.get_source_info()
        where = FileLine(str(source), line or self.lineno)
        try:
            text = _default_of(self._find(store, where))
        except ConfigDocError as error:
            report_failure(store, error, where)
            text = self.text
        return [nodes.literal(self.rawtext, text)], []

    def _find(self, store: Store, where: FileLine) -> Entry:
        """An option of `configdoc_hand_written` needs no module before its name."""
        name = self.text.strip()
        try:
            return find_option(store, name, self.env.ref_context.get("py:module"), where)[0]
        except ConfigDocError:
            targets = [target for listed in store.project.settings.hand_written.values() for target in listed]
            found = Declared(read_listed(store, list(dict.fromkeys(targets)))).named(name)
            if len(found) != 1:
                raise
            return found[0]


def _default_of(entry: Entry) -> str:
    option = entry.option
    if option.hidden or entry.from_hidden:
        raise refuse(Code.DEFAULT, f"the default of {option.name} is hidden")
    if option.required:
        raise refuse(Code.DEFAULT, f"{option.name} is required, so it has no default")
    if option.default is None:
        raise refuse(Code.DEFAULT, f"the default of {option.name} cannot be known from the source")
    return option.default
