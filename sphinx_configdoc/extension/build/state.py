"""What lasts for one build only."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sphinx.config import Config

from ...settings import NAMES, PREFIX, Settings, objection

if TYPE_CHECKING:
    from ...project import Project
    from ..compat import RstParser


class BuildState:
    """The project as this build sees it, and how far the build has to go."""

    def __init__(self, config: Config, conf_folder: Path, scanned: dict[str, Any]) -> None:
        self._config = config
        self._scanned = scanned
        self.conf_folder = conf_folder
        #: The pages that this build reads.
        self.being_read: set[str] = set()
        #: Whether any page came, changed or went.
        self.has_changes = False
        self.scan_changed = False
        #: Making a parser costs five times as much as using it. One that is in use is not in the list.
        self.idle_parsers: list[RstParser] = []

    @cached_property
    def project(self) -> Project:
        """The documented project, under those of the settings that are valid."""
        from ...project import Project

        values = {name: self._config[PREFIX + name] for name in NAMES}
        usable = {name: value for name, value in values.items() if not objection(name, value)}
        return Project(Settings.from_values(usable, self.conf_folder), self._scanned)
