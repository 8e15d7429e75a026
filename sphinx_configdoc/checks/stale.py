"""Hold the default that a page states against the true one. When in doubt, the page is right."""

from __future__ import annotations

import ast
import math
import operator
import re
import types
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from ..model.entry import Entry
from ..source.files import parse_expression
from ..source.literals import NO_LITERAL, are_equal, is_literal, value_of
from ..source.syntax import last_part

_SECONDS = {
    **dict.fromkeys(("ms", "millisecond"), 0.001),
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("min", "minute"), 60),
    "hour": 3600,
    "day": 86_400,
    "week": 604_800,
}
_BYTES = {"byte": 0, "kb": 1, "kib": 1, "mb": 2, "mib": 2, "gb": 3, "gib": 3}
_BARE_VALUE = re.compile(
    r"""-?\d(?:[\w.]|,(?=\d{3}\b))*(?<!\.)(?:(?<=e)[-+]\d+)?|\b(?i:true|false|null)\b|\bNone\b"""
    r"""|"[^"]*"|'[^']*'|\[.*\]|\{.*\}|^\([^()]*\)"""
)
_UNIT = re.compile(rf"\s+({'|'.join([*_SECONDS, *_BYTES])})s?\b", re.IGNORECASE)
#: What may follow a value without limiting it: the end of the sentence, an aside or an explanation.
_PLAIN_ENDING = re.compile(r"\s*(\(.*\)\s*)?($|\.(\s|$)|[-–—]+\s|[,;]\s*(which|meaning|i\.e\.))")
_PLACEHOLDER = re.compile(r"<[^<>]+>|\{[^{}]+\}|\$\(?\w+|%\w+%|~/|\.\.\.|…")
_WORD = re.compile(r"[a-z][a-z\d_-]*")
_DOTTED = re.compile(r"\w+([.:]\w+){2,}")
_IP_ADDRESS = re.compile(r"\d{1,3}(\.\d{1,3}){3}(:\d+)?")
_URL = re.compile(r"(?P<host>[a-z+]+://[a-z\d.-]+)(:\d+)?(/[a-z\d_-]+(\.[a-z]+)?)*/?")
_MARKUP = re.compile(r"[\\*_`'\"]")
#: A longer value is not quoted whole.
_SHOWN_LENGTH = 70
_SHOWN_DIFFERENCES = 5
_TYPED_DECIMALS = 10
COLLECTIONS = (list, tuple, set, frozenset)
#: Python's constants, with their spellings in JSON, TOML and YAML.
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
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
    **{kind.__name__: kind for kind in (*COLLECTIONS, dict, float, timedelta)},
    "Path": str,
    "PosixPath": str,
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


def stale_default(entry: Entry, statement: list[StatementPart]) -> str | None:
    """Return what follows the option's name in a warning, if the stated default plainly is not the source's."""
    option = entry.option
    true_text = option.default or ""  # a hidden or computed option has none
    default = loose_value(true_text)
    claim = _stated_value(statement, entry)
    if default is NO_LITERAL or claim is None:
        return None
    if _has_true_value(statement, entry, default):
        return None
    claimed = _claimed_value(claim, default)
    if claimed is NO_LITERAL or _means(claim, claimed, default) or _is_rounded(claimed, default):
        return None
    written = repr(claimed) if claim.span.kind == "block" else f"{claim.span.text} {claim.unit}".strip()
    contrast = _contrast(written, claimed, true_text, default)
    hint = "; if None leads to that value, state both" if default is None else ""
    return f"is documented with {contrast} ({entry.place}){hint}"


def _stated_value(statement: list[StatementPart], entry: Entry) -> _StatedValue | None:
    """Return the value with which a statement opens, or None for prose."""
    if not statement:
        return None
    first = statement[0]
    rest = "".join(span.text for span in statement[1:])
    if first.kind == "text":
        value = _BARE_VALUE.match(first.text)
        if value is None:
            return None
        rest = first.text[value.end() :] + rest
        first = StatementPart("text", value[0])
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
    if claimed is NO_LITERAL:
        return text if _is_unquoted_text(claim.span, default) else NO_LITERAL
    if _has_placeholder(claimed, repr(default)) or _is_other_notation(claimed, default):
        return NO_LITERAL
    if claim.unit and not (is_number(default) or isinstance(default, timedelta)):
        return NO_LITERAL
    return claimed


def _is_unquoted_text(span: StatementPart, default: Any) -> bool:
    """Return whether code without quotes is another text of the default's kind, and not the name of something."""
    if not isinstance(default, str):
        return False
    if _IP_ADDRESS.fullmatch(span.text) or _URL.fullmatch(span.text):
        return _is_other_address(span.text, default)
    if _DOTTED.fullmatch(span.text) and _DOTTED.fullmatch(default):
        stated, true = re.split("[.:]", span.text), re.split("[.:]", default)
        return stated[0] == true[0] and stated[-1] != true[-1]  # a class may have several paths
    return span.kind == "code" and _is_other_word(span.text, default)


def _is_other_word(text: str, default: str) -> bool:
    if "_" in text or not (_WORD.fullmatch(text) and _WORD.fullmatch(default)):
        return False
    return text.replace("-", "") != re.sub("[-_]", "", default)


def _is_other_address(text: str, default: str) -> bool:
    """Return whether an IP address differs, or a URL's port or path. Another host may be a placeholder."""
    if _IP_ADDRESS.fullmatch(text) and _IP_ADDRESS.fullmatch(default):
        return text != default.partition(":")[0]
    stated, true = _URL.fullmatch(text), _URL.fullmatch(default)
    if stated is None or true is None:
        return False
    return stated["host"] == true["host"] and text.rstrip("/") != default.rstrip("/")


def _has_placeholder(value: Any, true_text: str) -> bool:
    if isinstance(value, dict):
        return _has_placeholder(list(value.items()), true_text)
    if isinstance(value, COLLECTIONS):
        return any(_has_placeholder(item, true_text) for item in value)
    return isinstance(value, str) and any(mark not in true_text for mark in _PLACEHOLDER.findall(value))


def _is_other_notation(claimed: Any, default: Any) -> bool:
    """Return whether one value is a number and the other a text that may stand for it, such as "25M"."""
    for text, amount in ((claimed, default), (default, claimed)):
        if isinstance(text, str) and text and (is_number(amount) or isinstance(amount, timedelta)):
            return not is_number(loose_value(text))
    return False


def _means(claim: _StatedValue, claimed: Any, default: Any) -> bool:
    """Return whether the claim gives the default in another unit or base, or has lost characters to markup."""
    if are_alike(claimed, default):
        return True
    if claim.span.kind == "text" and _MARKUP.sub("", claim.span.text) == _MARKUP.sub("", repr(default)):
        return True
    if isinstance(default, timedelta):
        return any(are_alike(seconds, default.total_seconds()) for seconds in _as_seconds(claimed, claim.unit))
    if type(default) is int and claim.span.text == f"{default:o}" and len(claim.span.text) == len("644"):
        return True
    return any(are_alike(amount, default) for amount in _in_any_unit(claimed, claim.unit))


def _is_rounded(claimed: Any, default: Any) -> bool:
    """Return whether the claim is a rounded form of a float with many digits, such as `1 / 3`."""
    if not (isinstance(claimed, float) and isinstance(default, float)) or round(default, _TYPED_DECIMALS) == default:
        return False
    return claimed != 0 and any(round(default, decimals) == claimed for decimals in range(1, _TYPED_DECIMALS + 1))


def _unit_key(unit: str) -> str:
    known = unit.lower() in _SECONDS
    return unit.lower() if known else unit.lower().removesuffix("s")


def _as_seconds(claimed: Any, unit: str) -> list[float]:
    """Return the durations that a claim may mean."""
    if isinstance(claimed, timedelta):
        return [claimed.total_seconds()]
    if not is_number(claimed):
        return []
    return [claimed * size for name, size in _SECONDS.items() if _unit_key(unit) in ("", name)]


def _in_any_unit(claimed: Any, unit: str) -> list[float]:
    """Return the numbers that a source could hold for a duration or a size."""
    key = _unit_key(unit)
    if key in _SECONDS or isinstance(claimed, timedelta):
        return [seconds / size for seconds in _as_seconds(claimed, unit) for size in _SECONDS.values()]
    if key in _BYTES and is_number(claimed):
        return [claimed * base ** (_BYTES[key] - power) for base in (1000, 1024) for power in _BYTES.values()]
    return []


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
    if not (isinstance(claimed, COLLECTIONS) and isinstance(default, COLLECTIONS)):
        return []
    lacking = [f"lacks {item!r}" for item in items_beyond(default, claimed)]
    surplus = [f"has {item!r}, which the source lacks" for item in items_beyond(claimed, default)]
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
    if isinstance(one, dict) and isinstance(other, dict):
        return _are_alike_dicts(one, other)
    if isinstance(one, COLLECTIONS) and isinstance(other, COLLECTIONS):
        return _are_alike_collections(one, other)
    if is_number(one) and is_number(other):
        return _are_close(one, other)
    return _spells(one, other) or _spells(other, one)


def _are_close(one: float, other: float) -> bool:
    if isinstance(one, int) and isinstance(other, int):
        return one == other
    try:
        return math.isclose(one, other)
    except OverflowError:
        return False


def _are_alike_dicts(one: dict[Any, Any], other: dict[Any, Any]) -> bool:
    # JSON and TOML have only texts for keys.
    first = {str(key): value for key, value in one.items()}
    second = {str(key): value for key, value in other.items()}
    return first.keys() == second.keys() and all(are_alike(first[key], second[key]) for key in first)


def _are_alike_collections(one: Any, other: Any) -> bool:
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(are_alike, one, other))
    return not items_beyond(one, other) and not items_beyond(other, one)


def items_beyond(collection: Any, other: Any) -> list[Any]:
    """Return the items of a collection that the other lacks, in an order that is the same in each run."""
    items = sorted(collection, key=repr) if isinstance(collection, set | frozenset) else collection
    return [item for item in items if not any(are_alike(item, candidate) for candidate in other)]


def _spells(spelling: Any, value: Any) -> bool:
    """Return whether a text, or a lone item, is a usual way to give the value."""
    if isinstance(value, COLLECTIONS):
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
