"""What lasts for one build only."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sphinx.config import Config
from sphinx.errors import ConfigError

from sphinx_configdoc.model.problems import ConfigDocError
from sphinx_configdoc.model.settings import HIDE_VALUES, NAMES, PREFIX, Settings, objection
from sphinx_configdoc.settings.merge import check_hiding, merged_settings

from .. import compat

if TYPE_CHECKING:
    from sphinx_configdoc.project import Project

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
    def settings(self) -> Settings:
        """Merge the valid settings. A fault that may have cost a list of values to hide stops the build."""
        written = compat.values_in_conf_file(self._config)
        given = self._given(written)
        usable = {name: value for name, value in given.items() if not objection(name, value)}
        try:
            check_hiding(written, self.conf_folder / "conf.py")
            check_hiding(dict.fromkeys(self._config.overrides, ()), None)
            check_hiding({HIDE_VALUES: self._config[HIDE_VALUES]}, None)
            # `-D` replaces conf.py's list in the config, and is to add to it.
            return merged_settings(self.conf_folder, {"hide_values": written.get(HIDE_VALUES, ())}, usable)
        except ConfigDocError as error:
            raise ConfigError(f"{error}. Nothing is built, so that no value is published by mistake") from None

    def _given(self, written: dict[str, Any]) -> dict[str, Any]:
        """Return what conf.py, `-D` or another extension has set. pyproject.toml may give the rest."""
        named = {*written, *self._config.overrides}
        values = {name: self._config[PREFIX + name] for name in NAMES}
        usual = vars(Settings())
        return {name: value for name, value in values.items() if PREFIX + name in named or value != usual[name]}

    @cached_property
    def project(self) -> Project:
        """The documented project."""
        from sphinx_configdoc.project import Project

        return Project(self.settings, self._scanned)
