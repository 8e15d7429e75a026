"""Load a target that is Python source.

The interpreter runs it while the `libraries` watch for declarations. One of the `shapes` then finds its options as
drafts, and `finishing` turns those into records.
"""

from __future__ import annotations

from collections.abc import Set

from ...records import Loaded
from ...settings import Settings
from ...source.sources import Sources
from ..targets import Target
from .context import Context
from .finishing import records_for
from .guessed import Guessed
from .libraries import LIBRARIES
from .shapes import read_shape
from .watcher import Watcher


def load_python(sources: Sources, target: Target, settings: Settings, concealed: Set[tuple[str, str]]) -> Loaded:
    """The records of a module, class, dict or function."""
    context = Context(sources, target, settings, concealed, (*LIBRARIES, Guessed), Watcher)
    module = context.machine.modules.load(target.location)
    assert module.source
    drafts, introduction = read_shape(context, module, target.inner)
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
