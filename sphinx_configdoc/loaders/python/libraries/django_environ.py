"""django-environ."""

from __future__ import annotations

from ....evaluate import UNBOUND
from ....options import Fact
from .. import facts
from ..arguments import Position
from ..readers import Booleans, Request, VariableReader

_WITH_CAST: dict[Fact, Position] = {facts.NAME: (0, "var"), facts.TYPE: 1, facts.DEFAULT: 2}


class DjangoEnviron(VariableReader):
    """`env("DEBUG")`, with casts and defaults from the call or from the scheme in `Env(DEBUG=(bool, False))`."""

    packages = ("environ",)
    machinery = ("environ.*Env",)
    readers = {
        "environ.*Env.__call__": _WITH_CAST,
        "environ.*Env.list": _WITH_CAST,
        "environ.*Env.tuple": _WITH_CAST,
        "environ.*Env.dict": _WITH_CAST,
        "environ.*Env.*": {facts.NAME: (0, "var"), facts.DEFAULT: 1},
    }
    booleans = Booleans("1 true yes on y ok", "0 false no off n", strict=False)
    casting_methods = ("__call__", "get_value")
    setup_methods = ("read_env",)

    def prepare(self, request: Request) -> bool:
        prefix = self.context.machine.settle(request.settings.get("prefix") or "")
        if not isinstance(prefix, str):
            return False
        request.variable = prefix + request.variable
        scheme = request.settings.get(request.variable)
        if scheme is None:
            return True
        cast, default = scheme if isinstance(scheme, tuple) and len(scheme) == 2 else (scheme, UNBOUND)
        request.cast = request.cast or cast
        if request.default is UNBOUND:
            request.default = default
        return True

    def type_name(self, request: Request) -> str | None:
        has_default = request.default is not None and request.default is not UNBOUND
        if request.method == "__call__" and request.cast is None and has_default:
            return type(request.default).__name__
        return super().type_name(request)
