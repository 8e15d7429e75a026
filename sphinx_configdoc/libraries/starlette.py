"""Starlette's `Config`."""

from ..interpreter import Call, Choice, Value, call_value, is_unset
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.declaration import in_order
from .shared.conversions import Scalars, builtin_name
from .shared.variable_readers import Request, VariableReader

_POSITIONS = in_order(facts.NAME, facts.TYPE, facts.DEFAULT)


class Starlette(VariableReader):
    """`config("PORT", cast=int, default=80)`, which casts any default but None."""

    packages = ("starlette",)
    machinery = ("starlette.config.Config",)
    secret_types = ("Secret",)
    readers = dict.fromkeys(("starlette.config.Config.__call__", "starlette.config.Config.get"), _POSITIONS)
    scalars = Scalars("1 true", "0 false")
    prefix_setting = "env_prefix"

    def settings_of(self, call: Call) -> dict[str, Value]:
        return dict(zip(("env_file", "environ", "env_prefix"), call.values, strict=False)) | call.keywords

    def prepare(self, request: Request) -> bool:
        machine = self.context.machine
        return machine.resolved(request.reader.kwargs.get("environ", machine.environ)) is machine.environ

    def when_unset(self, request: Request) -> Value:
        default = request.default
        if request.cast is None or default is None:
            return default
        frozen = self.context.machine.freeze(default)
        if builtin_name(request.cast) == "bool":
            return self.context.machine.apply(self.scalars.of_default, frozen, "bool")
        cast = call_value(request.call.frame, request.cast, default)
        is_none = is_unset(frozen)
        return cast if is_none is False else Choice(is_none, None, cast)
