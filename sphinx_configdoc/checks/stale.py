"""Hold the default that a page states against the true one. When in doubt, the page is right."""

from __future__ import annotations

import ast
import logging
import math
import operator
import re
import types
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from ..content.file_syntax import untyped
from ..model.entry import Entry
from ..source.files import parse_expression
from ..source.literals import NO_LITERAL, are_equal, is_literal, value_of
from ..source.syntax import last_part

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
_COLLECTIONS = (list, tuple, set, frozenset)
#: Python's constants, with their spellings in JSON, TOML and YAML.
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SWITCHES |= {"enabled": True, "disabled": False}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
    ast.LShift: lambda number, bits: number * math.pow(2, bits),
}
_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (*_COLLECTIONS, dict, float, timedelta)},
    **dict.fromkeys(("Path", "PosixPath", "_"), str),
}
_GROUPED_DIGITS = re.compile(r"-?\d{1,3}(,\d{3})+")


@dataclass(frozen=True)
class StatementPart:
    """A stretch of a statement: plain text, inline code, the code of a link, or a code block."""

    kind: Literal["text", "code", "link", "block"]
    text: str


@dataclass(frozen=True)
class _StatedValue:
    """The value with which a statement opens."""

    span: StatementPart
    unit: str = ""


@dataclass(frozen=True)
class Comparison:
    """How a stated default fares. With neither text, it is the true one."""

    #: What follows the option's name in a warning.
    objection: str = ""
    #: Why the two were not compared. It never holds a value.
    doubt: str = ""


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
    if claim and _means(claim, loose_value(claim.span.text), default):
        return Comparison()
    if default is None:
        return Comparison(doubt="the source says None, and the page may tell what that leads to")
    claimed = _claimed_value(claim, default) if claim else NO_LITERAL
    if isinstance(claimed, str) and is_number(default) and option.type not in ("int", "float"):
        claimed = NO_LITERAL  # the option may take a word for the number
    if claim is None or claimed is NO_LITERAL:
        return Comparison(doubt="the page gives prose, a name or a placeholder, and no plain value")
    written = repr(claimed) if claim.span.kind == "block" else f"{claim.span.text} {claim.unit}".strip()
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
    if entry.option.hidden or entry.from_hidden:
        return "the default is hidden"
    if entry.option.required:
        return "the option is required"
    return "the default is no plain value" if entry.option.default else "the default cannot be known from the source"


def _stated_value(statement: list[StatementPart], entry: Entry) -> _StatedValue | None:
    """Return the value with which a statement opens, or None for prose."""
    if not statement:
        return None
    first = statement[0]
    rest = "".join(span.text for span in statement[1:])
    if first.kind == "text":
        value = _BARE_VALUE.match(first.text) or _BARE_WORD.match(first.text)
        if value is None:
            return None
        rest = first.text[value.end() :] + rest
        first = StatementPart("text", value[0])
    if amount := _AMOUNT.fullmatch(first.text):  # "30s"
        first, rest = StatementPart(first.kind, amount[1]), amount[2] + rest
    unit = _UNIT.match(rest)
    if not _PLAIN_ENDING.match(rest, unit.end() if unit else 0):
        return None
    return _StatedValue(_without_assignment(first, entry), unit[0].strip() if unit else "")


def _without_assignment(span: StatementPart, entry: Entry) -> StatementPart:
    """Return the span without the option's name: `5` for `NAME = 5`."""
    name = re.escape(last_part(entry.shown_name))
    return StatementPart(span.kind, re.sub(rf"\A\s*{name}\s*=\s*", "", span.text))


def _has_true_value(statement: list[StatementPart], entry: Entry, default: Any) -> bool:
    truths = [default]
    if is_literal(entry.option.expression):  # a library may convert it
        truths.append(value_of(entry.option.expression))
    texts = [text for span in statement for text in _value_texts(span) if not _is_version(span, text, default)]
    unquoted = [text.strip("'\"") for text in texts]  # writers do not double the backslashes of a path or a pattern
    readings = [*texts, *unquoted, *map(loose_value, texts)]
    return any(are_alike(reading, truth) for reading in readings for truth in truths)


def _value_texts(span: StatementPart) -> list[str]:
    return _BARE_VALUE.findall(span.text) if span.kind == "text" else [span.text]


def _is_version(span: StatementPart, text: str, default: Any) -> bool:
    """Return whether the text is a number in the prose about a switch, as in "since 1.0"."""
    return span.kind == "text" and isinstance(default, bool) and text[0].isdigit()


def _claimed_value(claim: _StatedValue, default: Any) -> Any:
    """Return the value of a claim, or `NO_LITERAL` if it cannot be compared with this default."""
    text = claim.span.text
    claimed = loose_value(text)
    if text.lower() in _SWITCHES and isinstance(default, int) and default in (0, 1):
        return _SWITCHES[text.lower()]
    if isinstance(default, str) and _AMOUNT.fullmatch(default) and (claim.unit or isinstance(claimed, timedelta)):
        return claimed
    if claimed is None and claim.span.kind == "text" and not default:  # "none" is also a word for an empty value
        return NO_LITERAL
    if claimed is NO_LITERAL:
        return text if _is_unquoted_text(claim.span, default) else NO_LITERAL
    if _has_placeholder(claimed, repr(default)) or _is_other_notation(claimed, default):
        return NO_LITERAL
    if claim.unit and not (is_number(default) or isinstance(default, timedelta)):
        return NO_LITERAL
    return claimed


def _is_unquoted_text(span: StatementPart, default: Any) -> bool:
    """Return whether code without quotes is another text of the default's kind, and not the name of something."""
    if not isinstance(default, str) or not default or _PLACEHOLDER.search(span.text):
        return False
    if _URL.fullmatch(span.text):
        return _is_other_address(span.text, default)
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


def _is_other_address(text: str, default: str) -> bool:
    """Return whether a URL's port or path differs. Another host may be a placeholder."""
    stated, true = _URL.fullmatch(text), _URL.fullmatch(default)
    if stated is None or true is None:
        return False
    return stated["host"] == true["host"] and text.rstrip("/") != default.rstrip("/")


def _has_placeholder(value: Any, true_text: str) -> bool:
    if isinstance(value, dict):
        return _has_placeholder(list(value.items()), true_text)
    if isinstance(value, _COLLECTIONS):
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


def _means(claim: _StatedValue, claimed: Any, default: Any) -> bool:
    """Return whether the claim gives the default in another unit or base, or has lost characters to markup."""
    if are_alike(claimed, default) or _is_rounded(claimed, default):
        return True
    if claimed is NO_LITERAL and _is_respelled(claim.span.text, default):
        return True
    if claim.span.kind == "text" and _MARKUP.sub("", claim.span.text) == _MARKUP.sub("", repr(default)):
        return True
    if is_number(claimed) and is_number(default) and not claim.unit:
        return type(default) is int and claim.span.text == f"{default:o}" and len(claim.span.text) == len("644")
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
    return _SWITCHES.get(word.lower()) is bool(default) and (not default or default == 1)


def _is_rounded(claimed: Any, default: Any) -> bool:
    """Return whether the claim is a rounded form of a float with many digits, such as `1 / 3`."""
    if not (isinstance(claimed, float) and isinstance(default, float)) or round(default, _TYPED_DECIMALS) == default:
        return False
    return claimed != 0 and any(round(default, decimals) == claimed for decimals in range(1, _TYPED_DECIMALS + 1))


def _contrast(written: str, claimed: Any, true_text: str, default: Any) -> str:
    """Return the words that set both values side by side, or say how two large ones differ."""
    if max(len(written), len(true_text)) > _SHOWN_LENGTH:
        if differences := _differences(claimed, default):
            shown = differences[:_SHOWN_DIFFERENCES]
            if len(differences) > len(shown):
                shown.append(f"differs in {len(differences) - len(shown)} more")
            return f"a default that {', and '.join(shown)}"
    return f"the default {written}, but it is {true_text}"


def _differences(claimed: Any, default: Any) -> list[str]:
    if isinstance(claimed, dict) and isinstance(default, dict):
        return _dict_differences(claimed, default)
    if not (isinstance(claimed, _COLLECTIONS) and isinstance(default, _COLLECTIONS)):
        return []
    lacking = [f"lacks {item!r}" for item in _items_beyond(default, claimed)]
    surplus = [f"has {item!r}, which the source lacks" for item in _items_beyond(claimed, default)]
    return lacking + surplus or ["has the source's items in another order or number"]


def _dict_differences(claimed: dict[Any, Any], default: dict[Any, Any]) -> list[str]:
    found = []
    for key, value in default.items():
        if key not in claimed:
            found.append(f"lacks {key!r}: {value!r}")
        elif not are_alike(claimed[key], value):
            found.append(f"has {key!r}: {claimed[key]!r} where the source has {value!r}")
    found += [f"has {key!r}: {value!r}, which the source lacks" for key, value in claimed.items() if key not in default]
    return found


def loose_value(text: str) -> Any:
    """Return the value of a literal, of plain arithmetic or of a standard constructor; else `NO_LITERAL`."""
    if _GROUPED_DIGITS.fullmatch(text):
        return int(text.replace(",", ""))
    node = parse_expression(text) if text.strip() else None
    if node is None:
        return NO_LITERAL
    try:
        return _evaluated(node)
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return NO_LITERAL


def _evaluated(node: ast.expr | None) -> Any:
    match node:
        case ast.Name(id=name) if name.lower() in _CONSTANTS:
            return _CONSTANTS[name.lower()]
        case ast.List(elts=items):
            return list(map(_evaluated, items))
        case ast.Tuple(elts=items):
            return tuple(map(_evaluated, items))
        case ast.Set(elts=items):
            return set(map(_evaluated, items))
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_evaluated, keys), map(_evaluated, values), strict=True))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](_number(left), _number(right))
        case ast.Call():
            return _constructed(node)
        case None | ast.Constant(value=types.EllipsisType()):
            raise ValueError("a part is left out")
    return ast.literal_eval(node)


def _number(node: ast.expr) -> Any:
    value = _evaluated(node)
    if not is_number(value):
        raise ValueError("not a number")
    return value


def _constructed(call: ast.Call) -> Any:
    name = last_part(ast.unparse(call.func))
    if name not in _CONSTRUCTORS:
        raise ValueError("not a standard constructor")
    keywords = {keyword.arg or "": _evaluated(keyword.value) for keyword in call.keywords}
    return _CONSTRUCTORS[name](*map(_evaluated, call.args), **keywords)


def is_number(value: object) -> bool:
    """Return whether the value is an integer or a float, and no boolean."""
    return type(value) in (int, float)


def are_alike(one: Any, other: Any) -> bool:
    """Return whether the values are equal, or one is how a writer may type the other: `1` for `True`, `"5"` for `5`."""
    if NO_LITERAL in (one, other):
        return False
    if are_equal(one, other):
        return True
    if isinstance(one, dict) and isinstance(other, dict):  # JSON and TOML have only texts for keys
        first, second = ({str(key): value for key, value in table.items()} for table in (one, other))
        return first.keys() == second.keys() and all(are_alike(first[key], second[key]) for key in first)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(are_alike, one, other))
    if isinstance(one, _COLLECTIONS) and isinstance(other, _COLLECTIONS):
        return not _items_beyond(one, other) and not _items_beyond(other, one)
    if is_number(one) and is_number(other):
        with suppress(OverflowError):
            return float in (type(one), type(other)) and math.isclose(one, other)
    return _spells(one, other) or _spells(other, one)


def _items_beyond(collection: Any, other: Any) -> list[Any]:
    """Return the items of a collection that the other lacks, in an order that is the same in each run."""
    items = sorted(collection, key=repr) if isinstance(collection, set | frozenset) else collection
    return [item for item in items if not any(are_alike(item, candidate) for candidate in other)]


def _spells(spelling: Any, value: Any) -> bool:
    """Return whether a text, or a lone item, is a usual way to give the value."""
    if isinstance(value, _COLLECTIONS):
        return _spells_collection(spelling, value)
    if not isinstance(spelling, str):
        return isinstance(value, bool) and spelling == value
    if isinstance(value, str):
        return " ".join(spelling.split()) == value  # a long text is wrapped in the page
    if isinstance(value, bytes):
        return spelling.encode(errors="replace") == value
    if isinstance(value, bool) and spelling.lower() in _SWITCHES:
        return _SWITCHES[spelling.lower()] is value
    return value is not None and bool(loose_value(spelling) == value)


def _spells_collection(spelling: Any, collection: Any) -> bool:
    if spelling == {}:
        return not collection
    if isinstance(spelling, str) and are_alike(re.findall(r"[^\s,]+", spelling), collection):
        return True
    return are_alike([spelling], collection)
