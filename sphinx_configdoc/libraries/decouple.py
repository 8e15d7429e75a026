"""python-decouple."""

import operator
import shlex

from ..interpreter import Apply, Choice, External, OpaqueCall, Unknown, Value, call_value
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.declaration import in_order
from .shared.conversions import Scalars, builtin_name
from .shared.variable_readers import Request, VariableReader

_POSITIONS = in_order(facts.NAME, facts.DEFAULT, facts.TYPE)


class Decouple(VariableReader):
    """`config("PORT", default=80, cast=int)`, which casts the default as it does a text."""

    packages = ("decouple",)
    exports = {"decouple": ("config", "Config", "AutoConfig", "Csv", "Choices", "Repository*", "undefined")}
    machinery = ("decouple.*Config",)
    readers = dict.fromkeys(("decouple.config", "decouple.*Config.__call__", "decouple.*Config.get"), _POSITIONS)
    scalars = Scalars("1 true yes on t y", "0 false no off f n")

    def prepare(self, request: Request) -> bool:
        cast = request.cast
        if isinstance(cast, OpaqueCall) and cast.maker == "decouple.Choices":
            given = dict(zip(("flat", "cast", "choices"), cast.args, strict=False)) | cast.kwargs
            flat, pairs = (self.context.machine.settle(given.get(name)) for name in ("flat", "choices"))
            inner = self.context.machine.resolved(given.get("cast", External("builtins.str")))
            if "**" not in given and not (flat and pairs) and builtin_name(inner) in ("str", "int", "float"):
                request.cast, request.choices = inner, flat or pairs
        return True

    def when_set(self, request: Request, text: Value) -> Value:
        if builtin_name(request.cast) == "bool":
            return Choice(Apply(operator.not_, (text,)), False, self.scalars.of_variable(text, "bool"))
        if isinstance(request.cast, OpaqueCall) and request.cast.maker == "decouple.Csv":
            is_plain = not request.cast.args and not request.cast.kwargs
            return Apply(_comma_separated, (text,)) if is_plain else Unknown((text,))
        return super().when_set(request, text)

    def when_unset(self, request: Request) -> Value:
        if request.cast is None:
            return request.default
        default = self.context.machine.freeze(request.default)
        if builtin_name(request.cast) == "bool":
            return self.when_set(request, Apply(str, (default,)))
        if isinstance(request.cast, OpaqueCall):
            return self.when_set(request, default)
        return call_value(request.call.frame, request.cast, request.default)


def _comma_separated(text: str | None) -> list[str]:
    lexer = shlex.shlex("" if text is None else text, posix=True)
    lexer.whitespace = ","
    lexer.whitespace_split = True
    return [part.strip() for part in lexer]
