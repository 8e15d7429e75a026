"""The changes to the environment variables of an option."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import asdict, replace

from sphinx_configdoc.content.env_effects import effect
from sphinx_configdoc.content.phrases import InlineCode, Phrase, Translate, VariableName, fill
from sphinx_configdoc.model.entry import Option, without_values
from sphinx_configdoc.source.files import one_line

from .change import Change
from .meanings import Meaning, Shift, is_named, is_proven_same, is_rewritten, shifts


def variable_changes(
    was: Option, now: Option, default_changed: bool, has_same_keys: bool, _: Translate
) -> Iterator[Change]:
    """Yield a change for each variable that is gone, is new, or no longer means the same.

    With `has_same_keys`, a fact that only one dump states is due to the source, and not to a newer reader of it.
    """
    is_hidden = was.hidden or now.hidden
    before, after = _meanings(was, is_hidden), _meanings(now, is_hidden)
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
            is_unproven = not is_told and is_rewritten(old, new) and not is_proven_same(old, new)
            yield from _force(old, new, _)
            yield from _reinterpretation(old, new, is_unproven, has_same_keys, _)
    yield from reversals


def _meanings(option: Option, is_hidden: bool) -> dict[str, Meaning]:
    """If one release hides the values, those of the other are neither compared nor told."""
    if is_hidden:
        option = replace(option, expression=None, default=None, env=tuple(map(without_values, option.env)))
    return {variable.name: Meaning(option, variable) for variable in option.env}


def _change(new: Meaning, what: Phrase, detail: object, breaking: bool = True) -> Change:
    name = new.variable.name
    return Change("variable", new.option.name, breaking, what, name, name, {name: detail})


def _force(old: Meaning, new: Meaning, _: Translate) -> Iterator[Change]:
    if old.variable.forces != new.variable.forces:
        template = _("{name} now overrides code") if new.variable.forces else _("{name} no longer overrides code")
        what = fill(template, name=VariableName(new.variable.name))
        yield _change(new, what, {"forces": new.variable.forces})


def _reversals(before: dict[str, Meaning], after: dict[str, Meaning], _: Translate) -> Iterator[Change]:
    for name, rival in _lost_wins(before, after):
        old, new = before[name], after[name]
        if name in after[rival].variable.wins_over:
            template = _("{name} won over {rival}, and now {rival} wins over {name}")
        elif old.code != new.code:
            template = _("{name} won over {rival}, and may no longer")
        else:
            continue
        what = fill(template, name=VariableName(name), rival=VariableName(rival))
        yield _change(new, what, {"no longer wins over": rival, "now": _essence(new)})


def _lost_wins(before: dict[str, Meaning], after: dict[str, Meaning]) -> Iterator[tuple[str, str]]:
    """Each variable with one that it used to win over. Two that were each said to win over the other tell nothing."""
    kept = [name for name in before if name in after]
    for name, rival in itertools.permutations(kept, 2):
        won = rival in before[name].variable.wins_over and name not in before[rival].variable.wins_over
        if won and rival not in after[name].variable.wins_over:
            yield name, rival


def _reinterpretation(
    old: Meaning, new: Meaning, is_unproven: bool, has_same_keys: bool, _: Translate
) -> Iterator[Change]:
    found = shifts(old, new)
    detail = [_essence(old), _essence(new)]
    if Shift.CHANGED in found:
        yield _change(new, _how_it_changed(old, new, found[Shift.CHANGED], _), detail)
    elif is_unproven or (Shift.DOUBTFUL in found and has_same_keys):
        template = _("{name} may mean something else. Before: {old}. Now: {new}")
        yield _change(new, _both(template, old, new, _, as_code=is_rewritten(old, new)), detail)
    elif Shift.WIDENED in found and old.option.choices == new.option.choices:
        template = _("{name} accepts more. Before: {old}. Now: {new}")
        yield _change(new, _both(template, old, new, _), detail, breaking=False)


def _essence(meaning: Meaning) -> dict[str, object]:
    """What a baseline knows the meaning by."""
    facts = {key: value for key, value in asdict(meaning.variable).items() if value and key != "name"}
    if not meaning.is_complete or len(meaning.option.env) > 1:
        facts["expression"] = meaning.code
    return facts


def _how_it_changed(old: Meaning, new: Meaning, text: str, _: Translate) -> Phrase:
    if not is_named(text):
        return _both(_("{name} means something else. Before: {old}. Now: {new}"), old, new, _)
    template = _("{name} set to {text} gives another value. Before: {old}. Now: {new}")
    return _both(template, old, new, _, text=text)


def _both(template: str, old: Meaning, new: Meaning, _: Translate, as_code: bool = False, text: str = "") -> Phrase:
    """Tell both meanings: in words if those differ, else by their code."""
    was, now = _in_words(old, _), _in_words(new, _)
    written = old.option.expression, new.option.expression
    if written[0] and written[1] and written[0] != written[1] and (as_code or was == now):
        was, now = [InlineCode(one_line(written[0]))], [InlineCode(one_line(written[1]))]
    return fill(template, name=VariableName(new.variable.name), text=InlineCode(text), old=was, new=now)


def _in_words(meaning: Meaning, _: Translate) -> Phrase:
    variable = replace(meaning.variable, forces=False, wins_over=())
    words = effect(meaning.option, variable, _) or [_("not known")]
    if variable.text_trimmed:
        return fill(_("{clause}; white space around it is ignored"), clause=words)
    return words
