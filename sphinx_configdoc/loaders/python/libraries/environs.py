"""environs."""

from __future__ import annotations

from collections.abc import Callable

from ....evaluate import Call, Value
from ....source.syntax import last_part
from .. import facts
from ..library import first_match
from ..readers import Booleans, Request, VariableReader


class Environs(VariableReader):
    """`env.int("PORT", 80)`, with a prefix from `Env(prefix=...)` or `with env.prefixed(...)`."""

    packages = ("environs",)
    machinery = ("environs.Env", "environs.FileAwareEnv")
    readers = {"environs.[Ee]nv*": {facts.NAME: 0, facts.DEFAULT: 1}}
    booleans = Booleans(
        "1 true yes on t y True TRUE Yes YES On ON T Y", "0 false no off f n False FALSE No NO Off OFF F N", False
    )
    casting_methods = ("__call__", "env")
    setup_methods = ("read_env", "seal", "dump", "add_parser", "parser_for", "add_parser_from_field", "prefixed")
    _prefix = ""

    def prepare(self, request: Request) -> bool:
        own = self.context.machine.settle(request.settings.get("prefix") or "")
        if not isinstance(own, str):
            return False
        request.variable = own + self._prefix + request.variable
        return True

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        if last_part(name) != "prefixed" or not first_match(name, tuple(self.readers)) or not call.args:
            return None
        prefix = self.context.machine.settle(call.values[0])
        if not isinstance(prefix, str):
            return None
        outer = self._prefix
        self._prefix += prefix
        try:
            return body()
        finally:
            self._prefix = outer
