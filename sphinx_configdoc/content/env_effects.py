"""The wording of what an environment variable does to an option."""

from collections.abc import Iterable

from ..model.entry import Entry, EnvVar, Option
from ..source.files import one_line
from ..source.literals import value_of
from ..source.type_text import all_type_names
from .phrases import InlineCode, Phrase, Translate, VariableName, fill, join

_USUAL_SWITCH = {"1": "True", "true": "True", "0": "False", "false": "False"}
#: With more yes-or-no words than this, the usual ones stand for all.
_MOST_SWITCH_WORDS = 6
#: For each value, the texts that a user would expect to give its opposite.
_MISLEADING_TEXTS = {"True": ("0", "false"), "False": ("true", "1")}
_LONGEST_SHOWN_VALUE = 80


def effect(option: Option, variable: EnvVar, _: Translate) -> Phrase:
    """Return what to set the variable to, and what it overrides."""
    if _is_switch(variable):
        clauses = [fill(_("a yes-or-no word, such as {texts}"), texts=_either(_USUAL_SWITCH, _))]
    elif set(variable.values.values()) == {variable.otherwise}:  # the listed texts give what all others give
        clauses = [_one_outcome(option, variable, _)]
    else:
        clauses = _listed_texts(option, variable, _)
        if clauses and variable.text_any_case:
            clauses[-1] = fill(_("{clause} (letter case is ignored)"), clause=clauses[-1])
        clauses.append(_other_texts(option, variable, _))
    if variable.forces:
        clauses.append([_("overrides a value set in code")])
    if variable.wins_over:
        clauses.append(fill(_("wins over {names}"), names=join(map(VariableName, variable.wins_over))))
    return join(clauses, "; ")


def effect_on(entry: Entry, variable: EnvVar, _: Translate) -> Phrase:
    """Return the variable's effect, opening with any change that the code makes to its text."""
    calls = entry.text_changes.get(variable.name)
    change = fill(_("text, changed by {calls}"), calls=InlineCode(calls)) if calls else []
    return join([change, effect(entry.option, variable, _)], "; ")


def what_to_set(entry: Entry, variable: EnvVar, _: Translate) -> Phrase:
    """Return whether the variable is needed, then its effect, or else the code that reads it. It is never empty."""
    option = entry.option
    phrase = effect_on(entry, variable, _) or _reading_code(entry, variable, _)
    if not option.required:
        return phrase
    is_only_way = entry.kind == "attribute" and len(option.env) == 1
    need = _("required") if is_only_way else _("required, unless the option is set in another way")
    return join([need, phrase], "; ")


def _reading_code(entry: Entry, variable: EnvVar, _: Translate) -> Phrase:
    expression = one_line(entry.option.expression or "")
    if variable.name in expression and len(expression) <= _LONGEST_SHOWN_VALUE:
        return fill(_("read as {expression}"), expression=InlineCode(expression))
    if variable.name in entry.depends_on:
        return [_("it affects the default, and does not replace it")]
    return [_("its effect could not be worked out; see the option")]


def _one_outcome(option: Option, variable: EnvVar, _: Translate) -> Phrase:
    if variable.otherwise == option.default:
        return [_("on its own, no text changes the default")]
    return _gives(option, [_("any non-empty text")], variable.otherwise or "", _)


def _is_switch(variable: EnvVar) -> bool:
    if len(variable.values) <= _MOST_SWITCH_WORDS or variable.otherwise is not None:
        return False
    has_two_values = len(set(variable.values.values())) == 2
    return has_two_values and _USUAL_SWITCH.items() <= variable.values.items()


def _texts_by_value(variable: EnvVar) -> dict[str, list[str]]:
    """Return the texts that give each value. Of those that differ only in case, the first is kept."""
    by_value: dict[str, list[str]] = {}
    for text, value in variable.values.items():
        texts = by_value.setdefault(value, [])
        if text.lower() not in map(str.lower, texts):
            texts.append(text)
    return by_value


def _listed_texts(option: Option, variable: EnvVar, _: Translate) -> list[Phrase]:
    by_value = _texts_by_value(variable)
    each_gives_itself = all(texts == [value_of(value)] for value, texts in by_value.items())
    if by_value and each_gives_itself:
        return [_either(variable.values, _)]
    by_value.pop(variable.otherwise or "", None)  # said of all other texts
    return [_gives(option, _either(texts, _), value, _) for value, texts in by_value.items()]


def _other_texts(option: Option, variable: EnvVar, _: Translate) -> Phrase:
    if variable.otherwise is not None:
        return _fixed_value(option, variable, variable.otherwise, _)
    alone, after_listed = {
        "text": (_("text, used as it is"), _("any other text is used as it is")),
        "integer": (_("an integer"), _("any other text must be an integer")),
        "number": (_("a number"), _("any other text must be a number")),
        "list": (_("a comma-separated list"), _("any other text is a comma-separated list")),
        "json": (_("JSON"), _("any other text must be JSON")),
        "error": ("", _("anything else is an error")),
    }.get(variable.other_text or "", ("", ""))
    return fill(after_listed if variable.values else alone)


def _fixed_value(option: Option, variable: EnvVar, value: str, _: Translate) -> Phrase:
    """Say that every text that is not listed gives `value`, and name one for which that is a surprise."""
    subject = _("anything else") if variable.values else _("any non-empty text")
    clause = _gives(option, [subject], value, _)
    surprises = [text for text in _MISLEADING_TEXTS.get(value, ()) if text not in variable.values]
    if surprises and value != option.default:
        return fill(_("{clause}, even {text}"), clause=clause, text=InlineCode(surprises[0]))
    return clause


def _gives(option: Option, subject: Phrase, value: str, _: Translate) -> Phrase:
    is_default = value == option.default
    names = all_type_names(option.type)
    holds_text = "str" in names and "bool" not in names
    if len(value) > _LONGEST_SHOWN_VALUE:
        template = _("{text} keeps the default") if is_default else _("{text} changes it")
    elif holds_text or value not in ("True", "False"):
        template = _("{text} gives {value}")
    elif value == "True":
        template = _("{text} leaves it on") if is_default else _("{text} turns it on")
    else:
        template = _("{text} leaves it off") if is_default else _("{text} turns it off")
    return fill(template, text=subject, value=InlineCode(one_line(value)))


def _either(texts: Iterable[str], _: Translate) -> Phrase:
    *some, last = (InlineCode(text) if text else _("an empty text") for text in texts)
    return fill(_("{some} or {last}"), some=join(some), last=last) if some else [last]
