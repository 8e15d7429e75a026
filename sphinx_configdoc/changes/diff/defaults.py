"""The change to an option's default."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sphinx_configdoc.content.phrases import Phrase, Translate, fill, join, join_code
from sphinx_configdoc.interpreter import literal
from sphinx_configdoc.model.entry import Option
from sphinx_configdoc.source.literals import same_value, value_of

from .change import Change, from_to
from .spelling import respelled

#: Two collections whose texts are together this long are compared item by item.
_ITEMISED_FROM = 100


def default_change(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    """The change, if there is one."""
    if new.required != old.required:
        what = _("now has no default and must be given") if new.required else _("now has a default")
        yield Change("default", new.name, new.required, [what], old.default, new.default)
    elif not old.default or not new.default:
        yield from _written_default(old, new, _)
    elif not same_value(old.default, new.default):
        template = _("default changed from {old} to {new}")
        change = from_to("default", new, template, old.default, new.default, breaking=True)
        yield replace(change, what=_by_items(old.default, new.default, _) or change.what)


def _written_default(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    """Where a value is not known, a change in the source's text is all there is to go by."""
    was = old.expression or old.default
    now = new.expression or new.default
    if not was or not now:
        return
    plain = [respelled(was), respelled(now)]
    if not same_value(*plain):
        change = from_to("default", new, _("default was written {old} and is now {new}"), was, now, breaking=True)
        yield replace(change, detail=plain)


def _by_items(old: str, new: str, _: Translate) -> Phrase:
    """What a long collection gained and lost, which is easier to see than in two copies of it."""
    if len(old) + len(new) < _ITEMISED_FROM:
        return []
    was, now = value_of(old), value_of(new)
    if type(was) is not type(now) or not isinstance(was, list | tuple | set | dict):
        return []
    before, after = _item_texts(was), _item_texts(now)
    parts = []
    if gained := [text for text in after if text not in before]:
        parts.append(fill(_("default gains {items}"), items=join_code(gained)))
    if lost := [text for text in before if text not in after]:
        parts.append(fill(_("default loses {items}"), items=join_code(lost)))
    return join(parts, "; ")


def _item_texts(collection: Any) -> list[str]:
    if isinstance(collection, dict):
        return [f"{key!r}: {literal(item)}" for key, item in collection.items()]
    return sorted(str(literal(item)) for item in collection)
