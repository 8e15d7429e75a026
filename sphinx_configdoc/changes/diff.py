"""Find the differences between the options of two releases, and in what environment variables do to them."""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Literal

from ..content.entry import limits
from ..content.env_effects import effect
from ..content.phrases import InlineCode, OptionName, Phrase, Translate, VariableName, fill, join, join_code, with_code
from ..model.dump import Dump
from ..model.entry import Config, EnvVar, Option, without_values
from ..model.option import UNKNOWN_PART
from ..source.files import one_line, parse_expression
from ..source.literals import same_value
from ..source.syntax import dotted
from ..source.type_text import is_wider, parse_type, type_names, without_bounds
from .change import Change
from .normalize import normalized, takes_empty_for_unset, worked_out

_LONGEST_SHOWN_DEFAULT = 60
#: Two collections whose texts are together this long are compared item by item.
_ITEMISED_FROM = 100
#: How far up a bound lies, and whether it shuts its own value out. Of two, the greater is the stricter.
_Bound = tuple[Fraction | float, bool]
_UNBOUNDED: _Bound = (-math.inf, False)
#: Stands for every text that neither release singles out.
_OTHER = "any other text"
_ERROR = "<error>"
_PARSED = ("<integer>", "<number>", "<list>", "<json>")
#: What has become of the effect of a text. A widened one was an error, or is now parsed more widely. A doubtful one
#: is known to only one of the dumps.
_Difference = Literal["none", "widened", "doubtful", "changed"]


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
    yield from _variables(old, new, bool(of_default), has_same_keys, _)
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


@dataclass(frozen=True)
class _Behaviour:
    """All that one dump tells of what a variable does to an option."""

    option: Option
    variable: EnvVar

    @property
    def is_complete(self) -> bool:
        """Return whether the value is known for every non-empty text. "An integer" is not enough."""
        return self.variable.otherwise is not None or self.variable.other_text in ("text", "error")

    @property
    def code(self) -> str | None:
        """Return the expression, as far as it matters once the variable is set."""
        return self.option.expression and normalized(self.option.expression, self.variable.name, self.option.default)

    def outcome(self, text: str) -> str | None:
        """Return the literal that a text gives, else what is done with it, if that is known."""
        variable = self.variable
        if variable.text_trimmed:
            text = text.strip()
        key = text.lower() if variable.text_any_case else text
        if known := variable.values.get(key, variable.otherwise):
            return known
        if variable.other_text == "text":
            return repr(text)
        return variable.other_text and f"<{variable.other_text}>"

    def outcome_of_empty_text(self) -> str | None:
        """Return the outcome of an empty text, which the dump leaves out and the expression shows."""
        if takes_empty_for_unset(self.option.expression or "", self.variable.name):
            return self.option.default
        return self.outcome("")


def _is_named(text: str) -> bool:
    """Return whether a text that shows a difference is one that a user might set."""
    return text.strip().lower() != _OTHER and text == text.strip()


def _difference(old: _Behaviour, new: _Behaviour, text: str) -> _Difference:
    was, now = old.outcome(text), new.outcome(text)
    if was is None or now is None:
        return "none" if was == now else "doubtful"
    if _is_same_outcome(was, now, old, new):
        return "none"
    if was == _ERROR or (was, now) == ("<integer>", "<number>"):
        return "widened"
    if text != _OTHER and now != _ERROR and not {was, now}.isdisjoint(_PARSED):
        return "doubtful" if _is_named(text) else "none"  # parsing may give just the value that the other dump lists
    return "changed"


def _is_same_outcome(was: str, now: str, old: _Behaviour, new: _Behaviour) -> bool:
    """Return whether two outcomes are equal, or each is its release's default."""
    return same_value(was, now) or (was, now) == (old.option.default, new.option.default)


def _is_proven_same(old: _Behaviour, new: _Behaviour) -> bool:
    """Return whether, with no text known to differ, the facts leave no room for a difference."""
    shared = {variable.name for variable in old.option.env} & {variable.name for variable in new.option.env}
    if not all(side.is_complete and _are_ranked(side.option, shared) for side in (old, new)):
        return False
    was, now = old.outcome_of_empty_text(), new.outcome_of_empty_text()
    return was == _ERROR or _is_same_outcome(was or "", now or "", old, new)


def _are_ranked(option: Option, names: set[str]) -> bool:
    """Return whether, of any two of the variables, one is known to win. Only then is their joint effect known."""
    beaten = {variable.name: variable.wins_over for variable in option.env}
    return all(one in beaten[other] or other in beaten[one] for one, other in itertools.combinations(names, 2))


def _is_rewritten(old: _Behaviour, new: _Behaviour) -> bool:
    """Return whether the code that turns the variable's text into the value has changed."""
    was, now = old.code, new.code
    if was is None or now is None or was == now:
        return False
    name = repr(old.variable.name)
    if name in was or name in now:
        return True
    # Constants, or one and a name, give only a default, while other code reads the variable.
    trees = map(parse_expression, (was, now))
    computed = [tree for tree in trees if not tree or any(isinstance(node, ast.Name) for node in ast.walk(tree))]
    return len(computed) > 1 or not all(tree and dotted(tree) for tree in computed)


def _variables(was: Option, now: Option, default_changed: bool, has_same_keys: bool, _: Translate) -> Iterator[Change]:
    """Yield a change for each variable that is gone, is new, or no longer means the same.

    With `has_same_keys`, a fact that only one dump states is due to the source, and not to a newer reader of it.
    """
    is_hidden = was.hidden or now.hidden
    before, after = _behaviours(was, is_hidden), _behaviours(now, is_hidden)
    reversals = list(_reversals(before, after, _))
    for name in before | after:
        if name not in after:
            what = fill(_("is no longer set by {name}"), name=InlineCode(name))
            yield Change("variable", now.name, True, what, name, None)
        elif name not in before:
            what = fill(_("is now set by {name}"), name=VariableName(name))
            yield Change("variable", now.name, False, what, None, name)
        else:
            old, new = before[name], after[name]
            # One rewritten expression is one change, unless a variable is known to be affected too.
            is_read_here = repr(name) in f"{old.code} {new.code}"
            is_told = bool(reversals) or (default_changed and not is_read_here)
            is_unproven = not is_told and _is_rewritten(old, new) and not _is_proven_same(old, new)
            yield from _force(old, new, _)
            yield from _reinterpretation(old, new, is_unproven, has_same_keys, _)
    yield from reversals


def _behaviours(option: Option, is_hidden: bool) -> dict[str, _Behaviour]:
    """Return each variable's behaviour by name, without values if either release hides them."""
    if is_hidden:
        option = replace(option, expression=None, default=None, env=tuple(map(without_values, option.env)))
    return {variable.name: _Behaviour(option, variable) for variable in option.env}


def _of_variable(new: _Behaviour, what: Phrase, detail: object, breaking: bool = True) -> Change:
    name = new.variable.name
    return Change("variable", new.option.name, breaking, what, name, name, {name: detail})


def _force(old: _Behaviour, new: _Behaviour, _: Translate) -> Iterator[Change]:
    if old.variable.forces != new.variable.forces:
        template = _("{name} now overrides code") if new.variable.forces else _("{name} no longer overrides code")
        what = fill(template, name=VariableName(new.variable.name))
        yield _of_variable(new, what, {"forces": new.variable.forces})


def _reversals(before: dict[str, _Behaviour], after: dict[str, _Behaviour], _: Translate) -> Iterator[Change]:
    for name, rival in itertools.permutations([name for name in before if name in after], 2):
        old, new = before[name], after[name]
        won = rival in old.variable.wins_over and name not in before[rival].variable.wins_over
        if not won or rival in new.variable.wins_over:
            continue
        if name in after[rival].variable.wins_over:
            template = _("{name} won over {rival}, and now {rival} wins over {name}")
        elif old.code != new.code:
            template = _("{name} won over {rival}, and may no longer")
        else:
            continue
        what = fill(template, name=VariableName(name), rival=VariableName(rival))
        yield _of_variable(new, what, {"no longer wins over": rival, "now": _identity(new)})


def _reinterpretation(
    old: _Behaviour, new: _Behaviour, is_unproven: bool, has_same_keys: bool, _: Translate
) -> Iterator[Change]:
    listed = [*old.variable.values, *new.variable.values, _OTHER]
    texts = [*listed, *(text.upper() for text in listed), *(f" {text} " for text in listed)]
    found = {_difference(old, new, text): text for text in reversed(texts)}
    detail = [_identity(old), _identity(new)]
    if "changed" in found:
        template = _("{name} means something else. Before: {old}. Now: {new}")
        if _is_named(found["changed"]):
            template = _("{name} set to {text} gives another value. Before: {old}. Now: {new}")
        yield _of_variable(new, _both(template, old, new, _, text=found["changed"]), detail)
    elif is_unproven or ("doubtful" in found and has_same_keys):
        template = _("{name} may mean something else. Before: {old}. Now: {new}")
        yield _of_variable(new, _both(template, old, new, _, as_code=_is_rewritten(old, new)), detail)
    elif "widened" in found and old.option.choices == new.option.choices:
        template = _("{name} accepts more. Before: {old}. Now: {new}")
        yield _of_variable(new, _both(template, old, new, _), detail, breaking=False)


def _identity(behaviour: _Behaviour) -> dict[str, object]:
    """Return the facts by which a baseline recognises the behaviour."""
    facts = {key: value for key, value in asdict(behaviour.variable).items() if value and key != "name"}
    if not behaviour.is_complete or len(behaviour.option.env) > 1:
        facts["expression"] = behaviour.code
    return facts


def _both(
    template: str, old: _Behaviour, new: _Behaviour, _: Translate, as_code: bool = False, text: str = ""
) -> Phrase:
    """Tell both behaviours: in words if those differ, else by their code."""
    was, now = _in_words(old, _), _in_words(new, _)
    written = old.option.expression, new.option.expression
    if written[0] and written[1] and written[0] != written[1] and (as_code or was == now):
        was, now = [InlineCode(one_line(written[0]))], [InlineCode(one_line(written[1]))]
    return fill(template, name=VariableName(new.variable.name), text=InlineCode(text), old=was, new=now)


def _in_words(behaviour: _Behaviour, _: Translate) -> Phrase:
    variable = replace(behaviour.variable, forces=False, wins_over=())
    words = effect(behaviour.option, variable, _) or [_("not known")]
    if variable.text_trimmed:
        return fill(_("{clause}; white space around it is ignored"), clause=words)
    return words
