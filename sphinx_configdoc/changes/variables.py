"""Find the differences in what environment variables do to an option in two releases."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Literal

from ..content.env_effects import effect
from ..content.phrases import InlineCode, Phrase, Translate, VariableName, fill
from ..model.entry import EnvVar, Option, without_values
from ..source.files import one_line, parse_expression
from ..source.literals import same_value
from ..source.syntax import dotted
from .change import Change
from .normalize import normalized, takes_empty_for_unset

#: Stands for every text that neither release singles out.
_OTHER = "any other text"
_ERROR = "<error>"
_PARSED = ("<integer>", "<number>", "<list>", "<json>")
#: What has become of the effect of a text. A widened one was an error, or is now parsed more widely. A doubtful one
#: is known to only one of the dumps.
_Difference = Literal["none", "widened", "doubtful", "changed"]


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


def env_changes(was: Option, now: Option, default_changed: bool, has_same_keys: bool, _: Translate) -> Iterator[Change]:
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
