"""Turn the names in the body of an enum into its members."""

from __future__ import annotations

from ..runtime import rehearsal
from ..values.objects import Class, Member, OpaqueCall
from ..values.queries import is_data
from ..values.terms import SCALARS, UNBOUND, Object, Unknown, Value

#: The type to which each base converts the values.
_MIXED_IN = {
    "builtins.str": str,
    "builtins.int": int,
    "builtins.float": float,
    "builtins.bytes": bytes,
    "builtins.tuple": tuple,
    "enum.StrEnum": str,
    "enum.IntEnum": int,
    "enum.IntFlag": int,
}


def make_members(enum: Class) -> None:
    """Put a member in the place of each value. Names with equal values share one."""
    members: list[Member] = []
    for name, given in list(enum.scope.names.items()):
        if _is_no_member(name, given):
            continue
        value = _value_of(enum, name, given, [member.value for member in members])
        member = next((earlier for earlier in members if earlier.value == value), None)
        if member is None:
            is_doubtful = any(isinstance(item, Unknown) for item in (value, *(other.value for other in members)))
            member = Member(enum, name, value, is_doubtful)
            members.append(member)
        enum.scope.names[name] = member
    if members:
        rehearsal.rehearse(enum.frame.machine, enum, ())


def _is_no_member(name: str, value: Value) -> bool:
    is_reserved = name.startswith("__") or (name.startswith("_") and name.endswith("_"))
    return is_reserved or value is UNBOUND or (isinstance(value, Object) and not isinstance(value, Member))


def _value_of(enum: Class, name: str, given: Value, earlier: list[Value]) -> Value:
    if any(enum.find(hook) is not UNBOUND for hook in ("__new__", "_generate_next_value_", "_ignore_")):
        return Unknown()
    if isinstance(given, OpaqueCall) and given.maker == "enum.auto":
        given = _automatic_value(enum, name, earlier)
    if not _is_constant(given):
        return Unknown()
    kinds = [_MIXED_IN[base] for base in enum.external_bases if base in _MIXED_IN]
    return given if all(type(given) is kind for kind in kinds) else Unknown()


def _is_constant(value: Value) -> bool:
    return type(value) in SCALARS or (type(value) is tuple and is_data(value))


def _automatic_value(enum: Class, name: str, earlier: list[Value]) -> Value:
    if "enum.StrEnum" in enum.external_bases:
        return name.lower()
    if any(type(value) is not int for value in earlier):
        return Unknown()
    highest: int = max(earlier, default=0)
    is_flag = any("Flag" in base for base in enum.external_bases)
    return 1 << highest.bit_length() if is_flag else highest + 1
