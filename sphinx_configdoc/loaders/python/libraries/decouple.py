"""python-decouple."""

from __future__ import annotations

from ....evaluate import Apply, Value
from .. import facts
from ..declarations import in_order
from ..readers import Booleans, VariableReader, converted

_POSITIONS = in_order(facts.NAME, facts.DEFAULT, facts.TYPE)


class Decouple(VariableReader):
    """`config("PORT", default=80, cast=int)`, which casts the default as it does a text."""

    packages = ("decouple",)
    machinery = ("decouple.*Config",)
    readers = dict.fromkeys(("decouple.config", "decouple.*Config.__call__", "decouple.*Config.get"), _POSITIONS)
    booleans = Booleans("1 true yes on t y", "0 false no off f n")
    casting_methods = ("__call__", "config", "get")

    def when_unset(self, default: Value, type_name: str) -> Value:
        text = Apply(str, (default,)) if type_name == "bool" else self.context.machine.state.freeze(default)
        return converted(text, type_name, self.booleans)
