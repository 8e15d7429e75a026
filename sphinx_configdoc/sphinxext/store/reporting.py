"""Warnings, and the lines that they point at."""

from __future__ import annotations

from sphinx.util import logging

from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.model.settings import PREFIX
from sphinx_configdoc.settings.merge import place_of_setting
from sphinx_configdoc.source.pages import FileLine as FileLine
from sphinx_configdoc.source.pages import line_of_option as line_of_option

from . import Store

logger = logging.getLogger(__name__)


def warn(problem: Problem) -> None:
    """Report a problem as a warning of Sphinx, which `suppress_warnings` knows by its code."""
    location = f"{problem.path}:{problem.line}" if problem.path else None
    logger.warning("%s", problem.message, type="configdoc", subtype=problem.code.value, location=location)


def placed_at(problem: Problem, where: FileLine) -> Problem:
    """Return the same problem, pointing at another line."""
    return Problem(problem.code, problem.message, where.path, where.line)


def line_of_setting(store: Store, setting: str) -> FileLine:
    """Return the line of conf.py or pyproject.toml that sets a name, or else conf.py's first."""
    return FileLine(*place_of_setting(store.build.conf_folder, setting))


def placed_in_conf(store: Store, problem: Problem) -> Problem:
    """Return a problem with a setting, pointing at that setting's line of conf.py."""
    setting = problem.subject or f"{PREFIX}components"
    return placed_at(problem, line_of_setting(store, setting))
