"""Load a target that is Python source.

The interpreter runs it while the `libraries` watch for declarations. One of the `shapes` then finds its options as
drafts, and `finishing` turns those into records.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Set

from ...records import Loaded
from ...settings import Settings
from ...source.files import SourceFile
from ...source.sources import Sources
from ...source.syntax import names_bound
from ..targets import Target
from .context import Context
from .finishing import records_for
from .guessed import Guessed
from .libraries import LIBRARIES
from .shapes import read_shape
from .watcher import Watcher


def load_python(sources: Sources, target: Target, settings: Settings, concealed: Set[tuple[str, str]]) -> Loaded:
    """The records of a module, class, dict or function."""

    def hidden_in(source: SourceFile) -> Iterator[ast.expr]:
        for node in ast.walk(source.tree) if concealed else ():
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                if any((str(source.path), name) in concealed for name in names_bound(node)):
                    yield node.value

    context = Context(sources, target, settings, hidden_in, (*LIBRARIES, Guessed), Watcher)
    module = context.machine.modules.load(target.location)
    assert module.source
    drafts, introduction = read_shape(context, module, target.inner)
    for library in context.libraries:
        drafts = library.after_listing(drafts)
    records = records_for(context, drafts)
    return Loaded(
        target=target.name,
        module=module.name,
        path=str(module.source.path),
        records=tuple(records),
        introduction=introduction,
        group_prose={group: text for group, text in context.group_prose.items() if text.text},
        problems=tuple(dict.fromkeys(context.machine.problems)),
    )
