"""The options that say what a directive's entries are, and what they are called."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.model.settings import PREFIX

from ..object_types import PYTHON_DATA, ObjectType, object_type_named
from ..store.reporting import line_of_setting
from .base import Directive, text

NAMING_OPTIONS: dict[str, Any] = {"object-type": text, "prefix": text, "separator": text}


def object_type_of(directive: Directive, outer: ObjectType | None = None) -> ObjectType:
    """The directive's type and prefix. What it does not give comes from the reference around it, or from conf.py."""
    object_type = _written_type(directive) or outer or _usual_type(directive)
    outer_prefix = outer.prefix if outer else None
    return replace(object_type, prefix=directive.options.get("prefix", outer_prefix))


def _written_type(directive: Directive) -> ObjectType | None:
    if "object-type" not in directive.options:
        return None
    try:
        return object_type_named(directive.env, directive.options["object-type"])
    except ConfigDocError as error:
        directive.complain_of_option("object-type", Code.DIRECTIVE, error.problem.message)
        return None


def _usual_type(directive: Directive) -> ObjectType:
    store = directive.store
    try:
        return object_type_named(directive.env, store.project.settings.object_type)
    except ConfigDocError as error:
        where = line_of_setting(store, f"{PREFIX}object_type")
        store.page.problems.append(Problem(Code.SETTING, error.problem.message, *where))
        return PYTHON_DATA
