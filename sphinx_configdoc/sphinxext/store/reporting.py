"""Warnings, and the lines that they point at."""

from __future__ import annotations

import re
from typing import NamedTuple

from sphinx.util import logging

from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.model.settings import PREFIX
from sphinx_configdoc.settings.merge import place_of_setting
from sphinx_configdoc.source.pages import text_of

from . import Store

logger = logging.getLogger(__name__)

#: How many lines below a directive are searched for one of its options.
_OPTION_LINES = 8


class FileLine(NamedTuple):
    """A line of a page or of conf.py."""

    path: str
    line: int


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


def line_of_option(directive: FileLine, option: str) -> FileLine:
    """Return the line of one of a directive's options, or of any of `a|b`. The parsers keep only the directive's."""
    lines = text_of(directive.path).split("\n")
    below = lines[directive.line : directive.line + _OPTION_LINES]
    for number, written in enumerate(below, directive.line + 1):
        if re.match(rf"\s*:?({option}):", written):
            return FileLine(directive.path, number)
    return directive
