"""Hold a page's entries, and the defaults that they state, against the options. When in doubt, the page is right."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple

from docutils import nodes

from ..content.catalogue import Declared
from ..content.file_syntax import untyped
from ..model.entry import Entry, TargetInfo
from ..model.hints import fitting
from ..model.problems import Code, Problem
from ..project import Project
from ..source.literals import NO_LITERAL, is_literal, value_of
from ..source.pages import FileLine
from ..source.syntax import last_part
from .findings import Tally
from .loose_values import COLLECTIONS, SWITCHES, are_alike, is_number, items_beyond, loose_value
from .statements import Statement, StatementPart, has_prose

#: Each unit, with what it measures and the milliseconds or bytes that it may stand for.
_UNITS = {
    **dict.fromkeys(("ms", "millisecond"), ("time", [1])),
    **dict.fromkeys(("s", "sec", "second"), ("time", [1000])),
    **dict.fromkeys(("min", "minute"), ("time", [60_000])),
    "hour": ("time", [3_600_000]),
    "day": ("time", [86_400_000]),
    "week": ("time", [604_800_000]),
    "byte": ("size", [1]),
    **dict.fromkeys(("kb", "kib"), ("size", [10**3, 2**10])),
    **dict.fromkeys(("mb", "mib"), ("size", [10**6, 2**20])),
    **dict.fromkeys(("gb", "gib"), ("size", [10**9, 2**30])),
}
_BARE_VALUE = re.compile(
    r"""-?\d(?:[\w.]|,(?=\d{3}\b))*(?<!\.)(?:(?<=e)[-+]\d+)?|\b(?i:true|false|null)\b|\bNone\b"""
    r"""|\b(?:datetime\.)?timedelta\([^()]*\)|"[^"]*"|'[^']*'|\[.*\]|\{.*\}|^\([^()]*\)"""
)
_UNIT = re.compile(rf"\s*({'|'.join(_UNITS)})s?\b", re.IGNORECASE)
#: What may follow a value without limiting it: the end of the sentence, an aside or an explanation.
_PLAIN_ENDING = re.compile(
    r"(?s)\s*(by default\s*)?(\(.*\)\s*)?($|\.(\s|$)|[-–—]+\s|[,;]\s*(which|meaning|i\.e\.)|since (version )?\d)"
)
_AMOUNT = re.compile(rf"(\d+(?:\.\d+)?)({_UNIT.pattern})", re.IGNORECASE)
_BARE_WORD = re.compile(r"[\w/][\w./:@-]*(?<![.:])")
#: Words that tell of a default without being it.
_PROSE = re.compile(
    r"(?i)varies|various|depends|dynamic|auto(matic|matically|-?detect(ed)?|-?generated)?|computed|derived|generated"
    r"|random|required|mandatory|optional|empty|blank|nothing|un(set|defined|limited)|n/?a|default|system|inherited"
    r"|(en|dis)abled|yes|no|on|off|all|any|unknown|hidden"
)
_NAME_OF_SOMETHING = re.compile(r"(?=.*[_.])[^\W\d][\w.:]*|.*[\s(].*")
_PLACEHOLDER = re.compile(r"<[^<>]+>|\{[^{}]+\}|\$\(?\w+|%\w+%|~/|\.\.\.|…")
_DOTTED = re.compile(r"[^\W\d]\w*([.:]\w+){2,}")
_URL = re.compile(r"(?P<host>[a-z+]+://[a-z\d.-]+)(:\d+)?(/[a-z\d_-]+(\.[a-z]+)?)*/?")
_MARKUP = re.compile(r"[\\*_`'\"]")
#: A longer value is not quoted whole.
_SHOWN_LENGTH = 70
_SHOWN_DIFFERENCES = 5
_TYPED_DECIMALS = 10


class Comparison(NamedTuple):
    """How a stated default fares. With neither text, it is the true one."""

    #: What follows the option's name in a warning.
    objection: str = ""
    #: Why the two were not compared. It never holds a value.
    doubt: str = ""


class EntryChecker:
    """Notes in a tally what is right and wrong with entries."""

    def __init__(self, project: Project, readings: Sequence[TargetInfo], tally: Tally) -> None:
        self.declared = Declared(readings)
        self.tally = tally
        codes = {problem.code for reading in readings for problem in reading.problems}
        self.knows_all = codes.isdisjoint((Code.INCOMPLETE, Code.EMPTY))
        hints = [project.settings.hints_of(reading.target, reading.located) for reading in readings]
        self._on_purpose = [pattern for hint in hints for pattern in (*hint.undeclared, *hint.exclude)]

    def note_match(self, options: Iterable[Entry], path: str, blocks: Iterable[nodes.Node], kind: str = "") -> None:
        """Note that the options have an entry with this text."""
        names = {entry.full_name for entry in options}
        self.tally.matched |= {(kind, path, name) for name in names}
        if has_prose(blocks):
            self.tally.described |= names

    def note_undeclared(self, name: str, where: FileLine) -> None:
        """Note an entry that is no option's, unless it may well be one, or is meant to be none."""
        if self.knows_all and name not in self.declared.sections and not self.is_on_purpose(name):
            message = f"{name} has an entry, but no target declares it{self.declared.suggestion(name)}"
            self.tally.undeclared.append(Problem(Code.DECLARATION, message, *where, name))

    def is_on_purpose(self, name: str) -> bool:
        """Tell whether a hint says that the name needs no declaration."""
        return bool(fitting(name, self._on_purpose) or fitting(last_part(name), self._on_purpose))


def check_defaults(tally: Tally, name: str, options: Sequence[Entry], statements: Sequence[Statement]) -> None:
    """Compare each default that an entry states. One that several options share must fit one of them."""
    for group in _groups(statements, options):
        results = [result for entry in options for statement in group for result in _compared(name, entry, statement)]
        doubt = next((result.doubt for result in results if result.doubt), "")
        where, subject = group[0].where, options[0].full_name
        if Comparison() in results:
            tally.compared += 1
        elif doubt:
            tally.not_compared.append(Problem(Code.STALE, f"{name}: {doubt}", *where, subject))
        else:
            tally.compared += 1
            tally.problems.append(Problem(Code.STALE, f"{name} {results[0].objection}", *where, subject))


def _groups(statements: Sequence[Statement], options: Sequence[Entry]) -> list[list[Statement]]:
    """Return the statements in groups, of which one member must be right: each field alone, and all lines together."""
    groups = [[statement] for statement in statements if statement.is_field]
    lines = [statement for statement in statements if not statement.is_field]
    has_keys = any((entry.option.default or "").startswith("{") for entry in options)
    if len(lines) > 1 and has_keys:  # each is about a key, so none gives a value to compare
        lines = [lines[0]._replace(spans=[])]
    return [*groups, lines] if lines else groups


def _compared(name: str, entry: Entry, statement: Statement) -> list[Comparison]:
    """Compare a statement with each default that it may mean. That of a variable or a flag may be converted."""
    option = entry.option
    default = loose_value(option.default or "")
    result = compare(entry, statement.spans)
    if name in option.flags and isinstance(default, bool):  # `--no-color` is off while `color` is on
        return [Comparison(doubt="the flag is a switch")]
    text = entry.default_texts.get(name)
    if text is not None and option.default is None and result.doubt:  # an enum's member or a path has no literal
        names_it = any(last_part(span.text) in re.findall(r"\w+", option.expression or "") for span in statement.spans)
        return [_with_text(entry, text, statement), *([result] if names_it else [])]
    if not result.objection or name == entry.shown_name or all(variable.name != name for variable in option.env):
        return [result]
    if text is None:
        may_be_converted = is_number(default) and name in (option.expression or "")
        return [Comparison(doubt="the variable's text may be converted") if may_be_converted else result]
    if are_alike(text, default):
        return [result]
    return [_with_text(entry, text, statement), result]


def _with_text(entry: Entry, text: str, statement: Statement) -> Comparison:
    """Compare a statement with the text of a variable that gives the default."""
    return compare(replace(entry, option=replace(entry.option, default=repr(text))), statement.spans)


def compare(entry: Entry, statement: list[StatementPart]) -> Comparison:
    """Return whether the stated default is the source's, plainly is not, or cannot be compared with it."""
    option = entry.option
    true_text = option.default or _duration(entry)  # a hidden or computed option has no default
    default = loose_value(true_text)
    if default is NO_LITERAL:
        return Comparison(doubt=_why_unknown(entry))
    statement = [_as_python(span, entry) for span in statement]
    if _has_true_value(statement, entry, default):
        return Comparison()
    claim = _stated_value(statement, entry)
    if claim and _means(claim, loose_value(claim.text), default):
        return Comparison()
    if default is None:
        return Comparison(doubt="the source says None, and the page may tell what that leads to")
    claimed = _claimed_value(claim, default) if claim else NO_LITERAL
    if isinstance(claimed, str) and is_number(default) and option.type not in ("int", "float"):
        claimed = NO_LITERAL  # the option may take a word for the number
    if claim is None or claimed is NO_LITERAL:
        return Comparison(doubt="the page gives prose, a name or a placeholder, and no plain value")
    written = repr(claimed) if claim.kind == "block" else f"{claim.text} {claim.unit}".strip()
    return Comparison(f"is documented with {_contrast(written, claimed, true_text, default)} ({entry.place})")


def _as_python(span: StatementPart, entry: Entry) -> StatementPart:
    """Return code that is in the syntax of the option's file as a literal. A bare word stays as it is."""
    is_foreign = entry.syntax and span.kind in ("code", "block") and loose_value(span.text) is NO_LITERAL
    value = untyped(entry, span.text) if is_foreign else NO_LITERAL
    if value in (NO_LITERAL, span.text) or repr(span.text) == entry.option.default:
        return span
    return StatementPart(span.kind, repr(value))


def _duration(entry: Entry) -> str:
    """Return the option's expression if it is a plain `timedelta`, which has no literal."""
    expression = entry.option.expression or ""
    is_settled = not (entry.option.hidden or entry.conditional or entry.branches or entry.only_declared)
    return expression if is_settled and isinstance(loose_value(expression), timedelta) else ""


def _why_unknown(entry: Entry) -> str:
    if entry.is_secret:
        return "the default is hidden"
    if entry.option.required:
        return "the option is required"
    return "the default is no plain value" if entry.option.default else "the default cannot be known from the source"


def _stated_value(statement: list[StatementPart], entry: Entry) -> StatementPart | None:
    """Return the value with which a statement opens, or None for prose."""
    if not statement:
        return None
    kind, text = statement[0].kind, statement[0].text
    rest = "".join(span.text for span in statement[1:])
    if kind == "text":
        value = _BARE_VALUE.match(text) or _BARE_WORD.match(text)
        if value is None:
            return None
        text, rest = value[0], text[value.end() :] + rest
    if amount := _AMOUNT.fullmatch(text):  # "30s"
        text, rest = amount[1], amount[2] + rest
    unit = _UNIT.match(rest)
    if not _PLAIN_ENDING.match(rest, unit.end() if unit else 0):
        return None
    assignment = rf"\A\s*{re.escape(last_part(entry.shown_name))}\s*=\s*"  # `NAME = 5`
    return StatementPart(kind, re.sub(assignment, "", text), unit[0].strip() if unit else "")


def _has_true_value(statement: list[StatementPart], entry: Entry, default: Any) -> bool:
    truths = [default]
    if is_literal(entry.option.expression):  # a library may convert it
        truths.append(value_of(entry.option.expression))
    texts = [text for span in statement for text in _value_texts(span, default)]
    unquoted = [text.strip("'\"") for text in texts]  # writers do not double the backslashes of a path or a pattern
    readings = [*texts, *unquoted, *map(loose_value, texts)]
    return any(are_alike(reading, truth) for reading in readings for truth in truths)


def _value_texts(span: StatementPart, default: Any) -> list[str]:
    """Return each value in a span. A number in the prose about a switch is none, as in "since 1.0"."""
    if span.kind != "text":
        return [span.text]
    return [text for text in _BARE_VALUE.findall(span.text) if not (isinstance(default, bool) and text[0].isdigit())]


def _claimed_value(claim: StatementPart, default: Any) -> Any:
    """Return the value of a claim, or `NO_LITERAL` if it cannot be compared with this default."""
    text = claim.text
    claimed = loose_value(text)
    if text.lower() in SWITCHES and isinstance(default, int) and default in (0, 1):
        return SWITCHES[text.lower()]
    if isinstance(default, str) and _AMOUNT.fullmatch(default) and (claim.unit or isinstance(claimed, timedelta)):
        return claimed
    if claimed is None and claim.kind == "text" and not default:  # "none" is also a word for an empty value
        return NO_LITERAL
    if claimed is NO_LITERAL:
        return text if _is_unquoted_text(claim, default) else NO_LITERAL
    if _has_placeholder(claimed, repr(default)) or _is_other_notation(claimed, default):
        return NO_LITERAL
    if claim.unit and not (is_number(default) or isinstance(default, timedelta)):
        return NO_LITERAL
    return claimed


def _is_unquoted_text(span: StatementPart, default: Any) -> bool:
    """Return whether code without quotes is another text of the default's kind, and not the name of something."""
    if not isinstance(default, str) or not default or _PLACEHOLDER.search(span.text):
        return False
    if url := _URL.fullmatch(span.text):  # another host may be a placeholder, but not another port or path
        true_url = _URL.fullmatch(default)
        return true_url is not None and url["host"] == true_url["host"]
    if _DOTTED.fullmatch(span.text) and _DOTTED.fullmatch(default):
        stated, true = re.split("[.:]", span.text), re.split("[.:]", default)
        return stated[0] == true[0] and stated[-1] != true[-1]  # a class may have several paths
    if span.kind == "text" and (_PROSE.fullmatch(span.text) or span.text.istitle() != default.istitle()):
        return False
    if _NAME_OF_SOMETHING.fullmatch(span.text) and not _is_of_one_shape(span.text, default):
        return False
    is_part = default.endswith(f"/{span.text.lstrip('./')}") or default.startswith(f"{span.text}:")
    return span.kind in ("text", "code") and not is_part and not span.text.endswith(f"/{default.lstrip('./')}")


def _is_of_one_shape(text: str, default: str) -> bool:
    """Return whether both are, say, a file's name, or words in lower case with underscores between them."""
    shapes = [(set(re.findall(r"[\W_]", word)), word.islower()) for word in (text, default)]
    return shapes[0] == shapes[1] and not re.search(r"[\s(]", text)


def _has_placeholder(value: Any, true_text: str) -> bool:
    if isinstance(value, dict):
        return _has_placeholder(list(value.items()), true_text)
    if isinstance(value, COLLECTIONS):
        return any(_has_placeholder(item, true_text) for item in value)
    return isinstance(value, str) and any(mark not in true_text for mark in _PLACEHOLDER.findall(value))


def _is_other_notation(claimed: Any, default: Any) -> bool:
    """Return whether one value is a number and the other a text that may stand for it, such as "25M" or "INFO"."""
    for text, amount in ((claimed, default), (default, claimed)):
        if isinstance(text, str) and text and (is_number(amount) or isinstance(amount, timedelta)):
            is_level = text.upper() in logging.getLevelNamesMapping()
            has_digits = bool(re.search(r"\d", text)) and not is_number(loose_value(text))
            return is_level or has_digits or bool(_PROSE.fullmatch(text))
    return False


def _means(claim: StatementPart, claimed: Any, default: Any) -> bool:
    """Return whether the claim gives the default in another unit or base, or has lost characters to markup."""
    if are_alike(claimed, default) or _is_rounded(claimed, default):
        return True
    if claimed is NO_LITERAL and _is_respelled(claim.text, default):
        return True
    if claim.kind == "text" and _MARKUP.sub("", claim.text) == _MARKUP.sub("", repr(default)):
        return True
    if is_number(claimed) and is_number(default) and not claim.unit:
        return type(default) is int and claim.text == f"{default:o}" and len(claim.text) == len("644")
    return any(are_alike(stated, true) for stated in _amounts(claimed, claim.unit) for true in _amounts(default))


def _amounts(value: Any, unit: str = "") -> list[tuple[str, float]]:
    """Return the durations and sizes that a value may mean. A number without a unit may have any."""
    if isinstance(value, timedelta):
        return [("time", value / timedelta(milliseconds=1))]
    if isinstance(value, str) and (amount := _AMOUNT.fullmatch(value)):
        value, unit = float(amount[1]), amount[2].strip()
    units = [meaning for name, meaning in _UNITS.items() if unit.lower() in ("", name, f"{name}s")]
    return [(kind, value * size) for kind, sizes in units for size in sizes] if is_number(value) else []


def _is_respelled(word: str, default: Any) -> bool:
    """Return whether a word without quotes gives the default: `utf8` for "UTF-8", or "Disabled" for an empty value."""
    if isinstance(default, str) and re.sub("[-_]|/$", "", word.lower()) == re.sub("[-_]|/$", "", default.lower()):
        return True
    return SWITCHES.get(word.lower()) is bool(default) and (not default or default == 1)


def _is_rounded(claimed: Any, default: Any) -> bool:
    """Return whether the claim is a rounded form of a float with many digits, such as `1 / 3`."""
    if not (isinstance(claimed, float) and isinstance(default, float)) or round(default, _TYPED_DECIMALS) == default:
        return False
    return claimed != 0 and any(round(default, decimals) == claimed for decimals in range(1, _TYPED_DECIMALS + 1))


def _contrast(written: str, claimed: Any, true_text: str, default: Any) -> str:
    """Return the words that set both values side by side, or say how two large ones differ."""
    are_of_a_kind = any(isinstance(claimed, kind) and isinstance(default, kind) for kind in (dict, COLLECTIONS))
    if not are_of_a_kind or max(len(written), len(true_text)) <= _SHOWN_LENGTH:
        return f"the default {written}, but it is {true_text}"
    lacking, surplus = _listed_beyond(default, claimed), _listed_beyond(claimed, default)
    clauses = filter(None, [lacking and f"lacks {lacking}", surplus and f"has {surplus}, which the source lacks"])
    return "a default that " + (", and ".join(clauses) or "has the source's items in another order or number")


def _listed_beyond(one: Any, other: Any) -> str:
    """Return the first few items of a dict or a collection that the other lacks."""
    if isinstance(one, dict):
        items = [f"{key!r}: {value!r}" for key, value in items_beyond(one.items(), other.items())]
    else:
        items = [repr(item) for item in items_beyond(one, other)]
    more = len(items) - _SHOWN_DIFFERENCES
    return ", ".join(items[:_SHOWN_DIFFERENCES]) + (f" and {more} more" if more > 0 else "")
