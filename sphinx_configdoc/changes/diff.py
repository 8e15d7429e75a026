"""Find the differences between the options of two releases."""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from ..content.entry import limits
from ..content.phrases import InlineCode, OptionName, Phrase, Translate, fill, join, join_code, with_code
from ..model.dump import Dump
from ..model.entry import Config, Option
from ..model.option import UNKNOWN_PART
from ..source.files import one_line, parse_expression
from ..source.literals import same_value
from ..source.type_text import is_wider, parse_type, type_names, without_bounds
from .change import Change
from .normalize import normalized, worked_out
from .variables import env_changes

_LONGEST_SHOWN_DEFAULT = 60
#: Two collections whose texts are together this long are compared item by item.
_ITEMISED_FROM = 100
#: How far up a bound lies, and whether it shuts its own value out. Of two, the greater is the stricter.
_Bound = tuple[Fraction | float, bool]
_UNBOUNDED: _Bound = (-math.inf, False)


def compare(old: Config, new: Config, _: Translate = str) -> list[Change]:
    """Return the changes to the old release's options in their order, then the options that are new."""
    before = {option.name: option for option in old.options}
    after = {option.name: option for option in new.options}
    prefix = new.target.replace(":", ".") + "."
    changes = []
    for name, option in before.items():
        now = after.get(name)
        if now is None:
            changes.append(Change("removed", name, True, [_("removed")]))
            continue
        was, now = _completed(option, old, now), _completed(now, new, option)
        changes += _naming(was, now, prefix, _)
        stays_alias = now.alias_of == was.alias_of and (now.alias_of or "").removeprefix(prefix) in before
        if not stays_alias:  # else they are told for its option
            changes += _differences(was, now, _missing_keys(old, name) == _missing_keys(new, name), _)
    known = {*before, *(change.new for change in changes if change.kind == "renamed")}
    return changes + [_addition(option, _) for name, option in after.items() if name not in known]


def not_compared(old: Config, new: Config, _: Translate = str) -> list[Phrase]:
    """Return a sentence for each reason why a default may have changed unseen, with the options that it holds for."""
    before = {option.name: option for option in old.options}
    names: dict[str, list[str]] = {}
    for now in new.options:
        was = before.get(now.name)
        if was is None or (_is_known(was) and _is_known(now)) or any(_default(was, now, _)):
            continue
        if was.hidden or now.hidden:
            template = _("Not compared, as the default is hidden: {names}.")
        elif not _is_known(was) and "made_from" in _missing_keys(old, now.name):
            template = _("Not compared, as the old dump has only the default's expression: {names}.")
        else:
            template = _("Not compared in full, as the default cannot be worked out: {names}.")
        names.setdefault(template, []).append(now.name)
    return [fill(template, names=join_code(members)) for template, members in names.items()]


def _missing_keys(config: Config, name: str) -> set[str]:
    return config.stored[name].missing_keys if isinstance(config, Dump) else set()


def _completed(option: Option, config: Config, other: Option) -> Option:
    """Return the option with the other release's facts for the keys that its dump lacks, so those are no change."""
    if not isinstance(config, Dump):
        return option
    stored = config.stored[option.name]
    counterparts = {variable.name: variable for variable in other.env}
    env = []
    for variable in option.env:
        missing = stored.missing_of_variables.get(variable.name, set())
        counterpart = counterparts.get(variable.name, variable)
        env.append(replace(variable, **{key: getattr(counterpart, key) for key in missing}))
    keys = stored.missing_keys - {"default", "expression", "made_from"}  # for these, null already says "not known"
    if option.default:
        keys -= {"required"}
    return replace(replace(option, env=tuple(env)), **{key: getattr(other, key) for key in keys})


def _from_to(kind: str, option: Option, template: str, old: str, new: str, *, breaking: bool) -> Change:
    """Return a change from one piece of code to another."""
    what = fill(template, old=InlineCode(one_line(old)), new=InlineCode(one_line(new)))
    return Change(kind, option.name, breaking, what, old, new)


def _naming(old: Option, new: Option, prefix: str, _: Translate) -> Iterator[Change]:
    """Yield the changes in the names by which users are to set the option. An alias has its own."""
    if new.alias_of and not old.alias_of:
        what = fill(_("renamed to {name}; the old name still works"), name=OptionName(new.alias_of))
        yield Change("renamed", new.name, False, what, new.name, new.alias_of.removeprefix(prefix))
    if new.deprecated is not None and old.deprecated is None:
        message = with_code(new.deprecated)
        what = fill(_("deprecated: {message}") if message else _("deprecated"), message=message)
        yield Change("deprecated", new.name, False, what, None, new.deprecated)
    was, now = old.key or old.name, new.key or new.name
    if was != now:
        yield _from_to("key", new, _("was set as {old} and is now set as {new}"), was, now, breaking=True)
    if lost := _without(old.flags, new.flags):
        what = fill(_("is no longer set by {name}"), name=join_code(lost))
        yield Change("flags", new.name, True, what, old.flags, new.flags, sorted(lost))
    if gained := _without(new.flags, old.flags):
        what = fill(_("is now set by {name}"), name=join_code(gained))
        yield Change("flags", new.name, False, what, old.flags, new.flags)


def _addition(option: Option, _: Translate) -> Change:
    if option.default and len(option.default) <= _LONGEST_SHOWN_DEFAULT:
        what = fill(_("added, with the default {value}"), value=InlineCode(option.default))
    elif option.required:
        what = fill(_("added, and must be given"))
    else:
        what = fill(_("added"))
    return Change("added", option.name, option.required, what, None, option.default)


def _differences(old: Option, new: Option, has_same_keys: bool, _: Translate) -> Iterator[Change]:
    of_default = list(_default(old, new, _))
    yield from of_default
    yield from _type(old, new, _)
    if not old.hidden and not new.hidden:  # else its choices are withheld
        yield from _choices(old, new, _)
    yield from _constraints(old, new, _)
    yield from env_changes(old, new, bool(of_default), has_same_keys, _)
    if old.scope != new.scope:
        yield _from_to("scope", new, _("scope changed from {old} to {new}"), old.scope, new.scope, breaking=False)


def _constraints(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    is_tighter = _rejects_more(new, than=old)
    if is_tighter or _rejects_more(old, than=new):
        was, now = (limits(option, _) or [_("No limits")] for option in (old, new))
        what = fill(_("limits changed. Before: {old}. Now: {new}"), old=was, new=now)
        yield Change("constraints", new.name, is_tighter, what, old.constraints, new.constraints)


def _without(texts: Sequence[str], others: Sequence[str]) -> list[str]:
    return [text for text in texts if text not in others]


def _type(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    if not old.type or not new.type or (old.choices and new.choices):  # the choices tell it better
        return
    before, after = parse_type(old.type), parse_type(new.type)
    if old.constraints != new.constraints and without_bounds(before) == without_bounds(after):
        return  # the limits tell it better
    if before != after:
        template = _("type changed from {old} to {new}")
        yield _from_to("type", new, template, old.type, new.type, breaking=not is_wider(after, than=before))


def _choices(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    before, after = ([repr(choice) for choice in option.choices] for option in (old, new))
    lost, gained = _without(before, after), _without(after, before)
    if before and after:
        cases = [(_("no longer accepts {values}"), lost, True), (_("now also accepts {values}"), gained, False)]
    else:
        cases = [(_("now accepts only {values}"), gained, True), (_("is no longer limited to {values}"), lost, False)]
    for template, values, is_breaking in cases:
        if values:
            what = fill(template, values=join_code(values))
            yield Change("choices", new.name, is_breaking, what, old.choices, new.choices, sorted(values))


def _default(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    was, now = old.default or old.made_from, new.default or new.made_from
    is_known = _is_known(old) and _is_known(new)
    if new.required != old.required:
        what = _("now has no default and must be given") if new.required else _("now has a default")
        yield Change("default", new.name, new.required, [what], old.default, new.default)
    elif was and now and not _is_same(was, now):
        if not old.default or not new.default:
            was, now = worked_out(was), worked_out(now)
        surely, maybe = _("default changed from {old} to {new}"), _("default may have changed from {old} to {new}")
        change = _from_to("default", new, surely if is_known else maybe, was, now, breaking=True)
        yield replace(change, what=_by_items(was, now, _) or change.what)
    elif not is_known:
        yield from _written_default(old, new, _)


def _is_same(one: str, other: str) -> bool:
    return same_value(one, other) or same_value(worked_out(one), worked_out(other))


def _is_known(option: Option) -> bool:
    """Return whether the dump has all that the default is made from."""
    if option.default or option.required:
        return True
    return option.made_from is not None and f"{UNKNOWN_PART}(" not in option.made_from


def _written_default(old: Option, new: Option, _: Translate) -> Iterator[Change]:
    """Yield a change in the default's source text, for an option whose value is not wholly known."""
    was = old.expression or old.default
    now = new.expression or new.default
    if not was or not now or _is_same(was, now):
        return
    if not old.made_from and not old.default and _is_same(was, new.made_from or new.default or now):
        return  # a part of the expression has only been given a name
    change = _from_to("default", new, _("default was written {old} and is now {new}"), was, now, breaking=True)
    yield replace(change, detail=[normalized(was), normalized(now)])


def _by_items(old: str, new: str, _: Translate) -> Phrase:
    """Return what a long collection gained and lost; nothing for any other default."""
    was, now = parse_expression(old), parse_expression(new)
    if len(old) + len(new) < _ITEMISED_FROM or type(was) is not type(now):
        return []
    before, after = _item_texts(was), _item_texts(now)
    parts = []
    if gained := _without(after, before):
        parts.append(fill(_("default gains {items}"), items=join_code(gained)))
    if lost := _without(before, after):
        parts.append(fill(_("default loses {items}"), items=join_code(lost)))
    return join(parts, "; ")


def _item_texts(collection: ast.expr | None) -> list[str]:
    if isinstance(collection, ast.Dict):
        pairs = zip(collection.keys, collection.values, strict=True)
        return [ast.unparse(ast.Dict([key], [value]))[1:-1] for key, value in pairs]
    return sorted(map(ast.unparse, getattr(collection, "elts", ())))


def _rejects_more(option: Option, than: Option) -> bool:
    """Return whether `option` may refuse a value that `than` allows."""
    if option.constraints.items() <= than.constraints.items():
        return False
    if option.constraints.get("pattern") not in (None, than.constraints.get("pattern")):
        return True  # whether one pattern includes another cannot be told
    step, other_step = (side.constraints.get("multiple_of") for side in (option, than))
    try:
        has_coarser_steps = step is not None and (other_step is None or _exact(other_step) % _exact(step) != 0)
        return has_coarser_steps or any(own > other for own, other in zip(_bounds(option), _bounds(than), strict=True))
    except (ValueError, ZeroDivisionError):
        return True  # a bound that is no number


def _bounds(option: Option) -> list[_Bound]:
    """Return the four bounds, with the upper ones negated."""
    bounds = {"minimum": _UNBOUNDED, "maximum": _UNBOUNDED, "min_length": (0, False), "max_length": _UNBOUNDED}
    for name, written in option.constraints.items():
        key = name.removeprefix("exclusive_")
        if key in bounds:
            number = _exact(written) * (1 if key.startswith("min") else -1)
            is_exclusive = key != name
            if is_exclusive and type_names(option.type) == {"int"}:  # "more than 0" is "at least 1"
                number, is_exclusive = Fraction(math.floor(number) + 1), False
            bounds[key] = max(bounds[key], (number, is_exclusive))
    return list(bounds.values())


def _exact(number: object) -> Fraction:
    return Fraction(str(number))  # as written: 0.3 is a multiple of 0.1
