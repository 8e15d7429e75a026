"""absl's flags."""

from __future__ import annotations

from collections.abc import Callable

from ....evaluate import Argument, Call, Value
from ....options import Fact
from ....source.syntax import last_part
from .. import facts
from ..declarations import Factory, in_order
from ..facts import CHOICES, DEFAULT, DESCRIPTION, NAME
from ..library import NOT_MINE, Library, first_match

_TYPES = {
    "string": "str",
    "boolean": "bool",
    "bool": "bool",
    "integer": "int",
    "float": "float",
    "list": "list",
    "spaceseplist": "list",
    "multi_string": "list",
    "multi_integer": "list",
    "multi_float": "list",
}
#: It registers the flag object in its first argument, and returns something that stands for it.
_REGISTRAR = ("absl.flags*.DEFINE_flag",)


def _flag(type_name: str | None, *carried: Fact | None) -> Factory:
    return Factory(in_order(*carried), type_name, setter="FLAGS[{name!r}].value = {value}", flag="--{name}={value}")


class Absl(Library):
    """The `DEFINE_` functions, and the calls that mark a flag as required."""

    known = _REGISTRAR
    factories = {
        **{f"absl.flags*.DEFINE_{name}": _flag(kind, NAME, DEFAULT, DESCRIPTION) for name, kind in _TYPES.items()},
        "absl.flags*.DEFINE_enum": _flag("str", NAME, DEFAULT, CHOICES, DESCRIPTION),
        "absl.flags*.DEFINE_enum_class": _flag(None, NAME, DEFAULT, CHOICES, DESCRIPTION),
        "absl.flags*.DEFINE_multi_enum*": _flag("list", NAME, DEFAULT, None, DESCRIPTION),
        "absl.flags*.DEFINE": _flag(None, None, NAME, DEFAULT, DESCRIPTION),
        "absl.flags*.DEFINE_multi": _flag(None, None, None, NAME, DEFAULT, DESCRIPTION),
        "absl.flags*.Flag": _flag(None, None, None, NAME, DEFAULT, DESCRIPTION),
    }

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if not call.args:
            return NOT_MINE
        if first_match(name, _REGISTRAR):
            return call.values[0]
        if last_part(call.written).endswith("_as_required"):
            return self._require(call.values[0])
        return NOT_MINE

    def _require(self, names: Value) -> Value:
        declarations = self.context.ledger.named(names)
        for declaration in declarations:
            declaration.facts[facts.REQUIRED] = Argument(True)
        return None if declarations else NOT_MINE
