"""Dumps from before `flags` was a key. Their reader saw some source otherwise, which is no change to the source."""

from __future__ import annotations

import ast
import builtins
import typing
from dataclasses import replace

from sphinx_configdoc.model.dump import Dump, Lacking
from sphinx_configdoc.model.entry import Config, Option
from sphinx_configdoc.source.files import parse_expression, same_expression
from sphinx_configdoc.source.syntax import dotted, last_part

from .spelling import reads_without_fallback

#: A call of one of these is a value, so to drop it is a change.
_VALUE_CLASSES = ("Path", "PurePath", "Decimal", "Fraction", "UUID")


def is_older(old: Config, than: Config) -> bool:
    """Whether `old` alone is from the older reader."""
    return _has_older_keys(old) and not _has_older_keys(than)


def _has_older_keys(config: Config) -> bool:
    if not isinstance(config, Dump) or not config.options:
        return False
    # Nobody writes the reason for a scope by hand.
    return all("flags" in lacking.keys and "scope_reason" not in lacking.keys for lacking in config.lacking.values())


def as_read_today(old: Config, new: Config) -> Config:
    """The old dump with today's names, expressions and types, wherever the new one shows them to be the same source."""
    if not isinstance(old, Dump) or not is_older(old, than=new):
        return old
    successors = _successors(old, new)
    options = []
    lacking: dict[str, Lacking] = {}
    for option in old.options:
        now = successors.get(option.name)
        updated = _updated(option, now) if now else option
        options.append(updated)
        lacking[updated.name] = old.lacking[option.name]
    return Dump(old.target, tuple(options), lacking)


def _successors(old: Config, new: Config) -> dict[str, Option]:
    """Today's options by their older names. The flag `--jobs` was called `jobs`."""
    lines = {option.name: option.line for option in old.options}
    found = {option.name: option for option in new.options}
    for option in new.options:
        for name in (flag.lstrip("-") for flag in option.flags):
            is_free = name not in found or lines.get(name) == option.line
            if is_free and option.name not in lines:
                found[name] = option
    return found


def _updated(old: Option, new: Option) -> Option:
    old = replace(old, name=new.name)
    if _is_option_object_type(old.type, new.type):
        old = replace(old, type=new.type)
    if factory := _declaring_class(old, new):
        own_type = None if old.type == factory else old.type
        return replace(old, expression=new.expression, type=own_type)
    if _is_other_branch(old, new):
        return replace(old, expression=new.expression)
    return old


def _declaring_class(old: Option, new: Option) -> str | None:
    """The class in an old `Option(3, "help")`, if today's default is one of its arguments, or is left to the class."""
    call = parse_expression(old.expression or "")
    if old.default is not None or not isinstance(call, ast.Call):
        return None
    name = last_part(dotted(call.func))
    if not name[:1].isupper() or name in _VALUE_CLASSES:
        return None
    return name if new.expression is None or _has_argument(call, new.expression) else None


def _has_argument(call: ast.Call, text: str) -> bool:
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return any(same_expression(ast.unparse(argument), text) for argument in arguments)


def _is_option_object_type(old: str | None, new: str | None) -> bool:
    """Whether `old` is `Setting[int]` and `new` is `int`."""
    wrapper = parse_expression(old or "")
    if not isinstance(wrapper, ast.Subscript) or not new:
        return False
    name = last_part(dotted(wrapper.value))
    is_standard = hasattr(typing, name) or hasattr(builtins, name) or name.islower()
    return not is_standard and same_expression(ast.unparse(wrapper.slice), new)


def _is_other_branch(old: Option, new: Option) -> bool:
    """Of the assignments in an `if`, the older reader showed the first, and today's shows the one that applies.

    The old expression then needs a variable to be set, though the option has a default without it.
    """
    if old.default != new.default or old.default == "None" or old.required or not new.expression:
        return False
    needed = [variable.name for variable in new.env if reads_without_fallback(old.expression or "", variable.name)]
    return bool(needed) and not any(name in new.expression for name in needed)
