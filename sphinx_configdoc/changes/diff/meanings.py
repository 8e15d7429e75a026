"""Whether a variable means the same to an option in two releases."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from enum import Enum

from sphinx_configdoc.model.entry import EnvVar, Option
from sphinx_configdoc.source.files import parse_expression
from sphinx_configdoc.source.literals import same_value
from sphinx_configdoc.source.syntax import dotted

from . import spelling

#: Stands for every text that neither release singles out.
_OTHER = "any other text"
_ERROR = "<error>"
_PARSED = {kind: f"<{kind}>" for kind in ("integer", "number", "list", "json")}


class Shift(Enum):
    """What has become of the effect of a text."""

    NONE = "none"
    #: It was an error, or is now parsed more widely.
    WIDENED = "widened"
    #: One dump knows it, and the other does not.
    DOUBTFUL = "doubtful"
    CHANGED = "changed"


@dataclass(frozen=True)
class Meaning:
    """All that one dump tells of what a variable does to an option."""

    option: Option
    variable: EnvVar

    @property
    def is_complete(self) -> bool:
        """Whether the value is known for every non-empty text. "An integer" leaves open what is done with it."""
        return self.variable.otherwise is not None or self.variable.other_text in ("text", "error")

    @property
    def code(self) -> str | None:
        """The expression, as far as it matters once the variable is set."""
        if self.option.expression is None:
            return None
        return spelling.once_set(self.option.expression, self.variable.name, self.option.default)

    def outcome(self, text: str) -> str | None:
        """The literal that a text gives, else what is done with it, if that is known."""
        variable = self.variable
        if variable.text_trimmed:
            text = text.strip()
        key = text.lower() if variable.text_any_case else text
        if known := variable.values.get(key, variable.otherwise):
            return known
        if variable.other_text == "text":
            return repr(text)
        if variable.other_text == "error":
            return _ERROR
        return _PARSED.get(variable.other_text or "")

    def outcome_of_empty_text(self) -> str | None:
        """The dump leaves the empty text out, so this goes by the expression."""
        if spelling.takes_empty_for_unset(self.option.expression or "", self.variable.name):
            return self.option.default
        return self.outcome("")


def shifts(old: Meaning, new: Meaning) -> dict[Shift, str]:
    """Each kind of shift that occurs, with the first text that shows it."""
    listed = [*old.variable.values, *new.variable.values, _OTHER]
    texts = [*listed, *(text.upper() for text in listed), *(f" {text} " for text in listed)]
    found: dict[Shift, str] = {}
    for text in texts:
        found.setdefault(_shift(old, new, text), text)
    return found


def is_named(text: str) -> bool:
    """Whether a text from `shifts` is one that a user might set."""
    return text.strip().lower() != _OTHER and text == text.strip()


def _shift(old: Meaning, new: Meaning, text: str) -> Shift:
    was, now = old.outcome(text), new.outcome(text)
    if was is None or now is None:
        return Shift.NONE if was == now else Shift.DOUBTFUL
    if _is_same(was, now, old, new):
        return Shift.NONE
    return _difference(was, now, text)


def _difference(was: str, now: str, text: str) -> Shift:
    if was == _ERROR or (was, now) == (_PARSED["integer"], _PARSED["number"]):
        return Shift.WIDENED
    is_parsed = not {was, now}.isdisjoint(_PARSED.values())
    if is_parsed and text != _OTHER and now != _ERROR:
        # Parsing may give just the value that the other dump lists.
        return Shift.DOUBTFUL if is_named(text) else Shift.NONE
    return Shift.CHANGED


def _is_same(was: str, now: str, old: Meaning, new: Meaning) -> bool:
    """A text that follows the default has not changed; the default has."""
    return same_value(was, now) or (was, now) == (old.option.default, new.option.default)


def is_proven_same(old: Meaning, new: Meaning) -> bool:
    """Whether, with no text known to differ, the facts leave no room for a difference."""
    if not old.is_complete or not new.is_complete:
        return False
    shared = {variable.name for variable in old.option.env} & {variable.name for variable in new.option.env}
    if not _are_ranked(old.option, shared) or not _are_ranked(new.option, shared):
        return False
    was, now = old.outcome_of_empty_text(), new.outcome_of_empty_text()
    return was == _ERROR or _is_same(was or "", now or "", old, new)


def _are_ranked(option: Option, names: set[str]) -> bool:
    """Facts hold for one variable at a time. They tell what two do together only if one of them wins."""
    beaten = {variable.name: variable.wins_over for variable in option.env}
    return all(one in beaten[other] or other in beaten[one] for one, other in itertools.combinations(names, 2))


def is_rewritten(old: Meaning, new: Meaning) -> bool:
    """Whether the code that turns the variable's text into the value has changed."""
    was, now = old.code, new.code
    if was is None or now is None or was == now:
        return False
    name = repr(old.variable.name)
    if name in was or name in now:
        return True
    return not _are_only_defaults(was, now)


def _are_only_defaults(one: str, other: str) -> bool:
    """As with a field of a settings class, an expression may give the default, while other code reads the variable."""
    if spelling.is_constant(one):
        return spelling.is_constant(other) or _is_name(other)
    return spelling.is_constant(other) and _is_name(one)


def _is_name(code: str) -> bool:
    tree = parse_expression(code)
    return tree is not None and dotted(tree) is not None
