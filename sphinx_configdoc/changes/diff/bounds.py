"""Whether an option's constraints let fewer values through than they did, or more."""

from __future__ import annotations

import math
from fractions import Fraction

from sphinx_configdoc.model.entry import Option
from sphinx_configdoc.source.types import type_names

#: How far up a bound lies, and whether it shuts its own value out. Of two, the greater is the stricter.
_Bound = tuple[Fraction | float, bool]
_UNBOUNDED: _Bound = (-math.inf, False)


def rejects_more(option: Option, than: Option) -> bool:
    """Whether `option` may refuse a value that `than` allows."""
    if option.constraints.items() <= than.constraints.items():
        return False
    if option.constraints.get("pattern") not in (None, than.constraints.get("pattern")):
        return True  # whether one pattern includes another cannot be told
    try:
        is_stricter = any(own > other for own, other in zip(_bounds(option), _bounds(than), strict=True))
        return is_stricter or _has_coarser_steps(option, than)
    except (ValueError, ZeroDivisionError):
        return True  # a bound that is no number


def _bounds(option: Option) -> list[_Bound]:
    """The four bounds, with the upper ones negated."""
    is_whole = type_names(option.type) == {"int"}
    shortest = max(_bound(option, "min_length", 1, is_whole=True), (0, False))
    longest = _bound(option, "max_length", -1, is_whole=True)
    return [_bound(option, "minimum", 1, is_whole), _bound(option, "maximum", -1, is_whole), shortest, longest]


def _bound(option: Option, key: str, sign: int, is_whole: bool) -> _Bound:
    bounds = [_UNBOUNDED]
    for name, is_exclusive in ((key, False), (f"exclusive_{key}", True)):
        if name not in option.constraints:
            continue
        number = sign * _number(option, name)
        if is_whole and is_exclusive:  # "more than 0" is "at least 1"
            bounds.append((math.floor(number) + 1, False))
        else:
            bounds.append((number, is_exclusive))
    return max(bounds)


def _has_coarser_steps(option: Option, than: Option) -> bool:
    if "multiple_of" not in option.constraints:
        return False
    if "multiple_of" not in than.constraints:
        return True
    return _number(than, "multiple_of") % _number(option, "multiple_of") != 0


def _number(option: Option, key: str) -> Fraction:
    return Fraction(str(option.constraints[key]))  # as written: 0.3 is a multiple of 0.1
