"""Find the differences between the options of two releases."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...evaluate import literal
from ...model import Config, EnvVar, Option
from ...source.files import one_line
from ..literals import same_value, value_of
from ..phrases import InlineCode, OptionName, Phrase, Translate, VariableName, fill, join, join_code
from .change import Change
from .unions import is_wider, members_of

_LONGEST_SHOWN_DEFAULT = 60
#: Two collections whose texts are together this long are compared item by item.
_ITEMISED_FROM = 100


def compare(old: Config, new: Config, translate: Translate = str) -> list[Change]:
    """The changes to the old release's options in their order, then the options that are new."""
    _ = translate
    before = {option.name: option for option in old.options}
    after = {option.name: option for option in new.options}
    prefix = new.target.replace(":", ".") + "."
    changes = []
    for name, option in before.items():
        now = after.get(name)
        if now is None:
            changes.append(Change("removed", name, True, [_("removed")]))
            continue
        changes += _renaming(option, now, prefix, _)
        changes += _deprecation(option, now, _)
        if not _repeats_another(option, now, before, prefix):
            changes += _differences(option, now, _)
    return changes + _additions(before, after, changes, _)


def _repeats_another(old: Option, new: Option, before: dict[str, Option], prefix: str) -> bool:
    """An alias repeats its option's facts, so their changes are told once, for the option."""
    if not new.alias_of or new.alias_of != old.alias_of:
        return False
    return new.alias_of.removeprefix(prefix) in before


def _renaming(old: Option, new: Option, prefix: str, _: Translate) -> Iterator[Change]:
    if new.alias_of and not old.alias_of:
        what = fill(_("renamed to {name}; the old name still works"), name=OptionName(new.alias_of))
        yield Change("renamed", new.name, False, what, new.name, new.alias_of.removeprefix(prefix))


def _deprecation(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    if new.deprecated is not None and old.deprecated is None:
        template = _("deprecated: {message}") if new.deprecated else _("deprecated")
        yield Change("deprecated", new.name, False, fill(template, message=new.deprecated), None, new.deprecated)


def _additions(before: dict[str, Option], after: dict[str, Option], told: list[Change], _: Translate) -> list[Change]:
    """The new options, but for those that are an old one's new name."""
    successors = {change.new for change in told if change.kind == "renamed"}
    return [_addition(option, _) for name, option in after.items() if name not in before and name not in successors]


def _addition(option: Option, _: Translate) -> Change:
    if option.default and len(option.default) <= _LONGEST_SHOWN_DEFAULT:
        what = fill(_("added, with the default {value}"), value=InlineCode(option.default))
    elif option.required:
        what = fill(_("added, and must be given"))
    else:
        what = fill(_("added"))
    return Change("added", option.name, option.required, what, None, option.default)


def _differences(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    for compare_fact in (_default, _type, _choices, _variables, _scope):
        yield from compare_fact(old, new, _)


def _from_to(kind: str, option: Option, template: str, old: str, new: str, *, breaking: bool) -> Change:
    what = fill(template, old=InlineCode(one_line(old)), new=InlineCode(one_line(new)))
    return Change(kind, option.name, breaking, what, old, new)


def _default(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    if new.required != old.required:
        what = _("now has no default and must be given") if new.required else _("now has a default")
        yield Change("default", new.name, new.required, [what], old.default, new.default)
    elif not old.default or not new.default:
        yield from _written_default(old, new, _)
    elif not same_value(old.default, new.default):
        template = _("default changed from {old} to {new}")
        change = _from_to("default", new, template, old.default, new.default, breaking=True)
        yield replace(change, what=_by_items(old.default, new.default, _) or change.what)


def _written_default(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    """Where a value is not known, a change in the source's text is all there is to go by."""
    was = old.expression or old.default
    now = new.expression or new.default
    if was and now and not same_value(was, now):
        yield _from_to("default", new, _("default was written {old} and is now {new}"), was, now, breaking=True)


def _by_items(old: str, new: str, _: Translate) -> Phrase:
    """What a long collection gained and lost, which is easier to see than in two copies of it."""
    if len(old) + len(new) < _ITEMISED_FROM:
        return []
    was, now = value_of(old), value_of(new)
    if type(was) is not type(now) or not isinstance(was, list | tuple | set | dict):
        return []
    before, after = _item_texts(was), _item_texts(now)
    parts = []
    if gained := _without(after, before):
        parts.append(fill(_("default gains {items}"), items=join_code(gained)))
    if lost := _without(before, after):
        parts.append(fill(_("default loses {items}"), items=join_code(lost)))
    return join(parts, "; ")


def _item_texts(collection: Any) -> list[str]:
    if isinstance(collection, dict):
        return [f"{key!r}: {literal(item)}" for key, item in collection.items()]
    return sorted(str(literal(item)) for item in collection)


def _without(texts: list[str], others: list[str]) -> list[str]:
    return [text for text in texts if text not in others]


def _type(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    if not old.type or not new.type:
        return
    if old.choices and new.choices:  # the choices tell it better
        return
    before, after = members_of(old.type), members_of(new.type)
    if before != after:
        template = _("type changed from {old} to {new}")
        yield _from_to("type", new, template, old.type, new.type, breaking=not is_wider(after, than=before))


def _choices(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    def change(template: str, values: list[str], breaking: bool) -> Change:
        what = fill(template, values=join_code(values))
        return Change("choices", new.name, breaking, what, old.choices, new.choices)

    before = [repr(choice) for choice in old.choices]
    after = [repr(choice) for choice in new.choices]
    if before and after:
        if lost := _without(before, after):
            yield change(_("no longer accepts {values}"), lost, breaking=True)
        if gained := _without(after, before):
            yield change(_("now also accepts {values}"), gained, breaking=False)
    elif after:
        yield change(_("now accepts only {values}"), after, breaking=True)
    elif before:
        yield change(_("is no longer limited to {values}"), before, breaking=False)


def _scope(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    if old.scope != new.scope:
        yield _from_to("scope", new, _("scope changed from {old} to {new}"), old.scope, new.scope, breaking=False)


def _variables(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    before = {variable.name: variable for variable in old.env}
    after = {variable.name: variable for variable in new.env}
    for name in before | after:
        if name not in after:
            what = fill(_("is no longer set by {name}"), name=InlineCode(name))
            yield Change("variable", new.name, True, what, name, None)
        elif name not in before:
            what = fill(_("is now set by {name}"), name=VariableName(name))
            yield Change("variable", new.name, False, what, None, name)
        elif before[name].forces != after[name].forces:
            template = _("{name} now overrides code") if after[name].forces else _("{name} no longer overrides code")
            yield Change("variable", new.name, True, fill(template, name=VariableName(name)), name, name)
        elif text := _reinterpreted(before[name], after[name], (old.default, new.default)):
            what = fill(_("{name} set to {text} gives another value"), name=VariableName(name), text=InlineCode(text))
            yield Change("variable", new.name, True, what, name, name)


def _reinterpreted(old: EnvVar, new: EnvVar, defaults: tuple[str | None, str | None]) -> str | None:
    """A text whose effect is known in both releases and differs, other than by following the default."""
    for text in (*old.values, *new.values, "other"):
        was, now = _value_for(old, text), _value_for(new, text)
        if not was:
            continue
        if now and not same_value(was, now) and (was, now) != defaults:
            return text
        is_refused = now is None and new.other_text == "error"
        if is_refused and text in old.values:
            return text
    return None


def _value_for(variable: EnvVar, text: str) -> str | None:
    if variable.text_any_case:
        text = text.lower()
    return variable.values.get(text, variable.otherwise)
