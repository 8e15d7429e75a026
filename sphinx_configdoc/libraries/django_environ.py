"""django-environ."""

import operator
from dataclasses import replace

from ..interpreter import UNBOUND, Apply, Call, Choice, External, Unknown, Value
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.arguments import Position, argument_at
from ..model.option import Fact
from .shared.conversions import Scalars, builtin_name
from .shared.variable_readers import Request, VariableReader

_WITH_CAST: dict[Fact, Position] = {facts.NAME: (0, "var"), facts.TYPE: 1, facts.DEFAULT: 2}
_WITHOUT_CAST: dict[Fact, Position] = {facts.NAME: (0, "var"), facts.DEFAULT: 1}
_CASTING = ("__call__", "get_value")
_CONTAINERS = ("list", "tuple", "dict")
_TYPED = ("str", "bool", "int", "float", "json")
#: These parse the default too, into something that has no literal. Each has the variable that it reads unless told.
_PARSING = {
    **dict.fromkeys(("bytes", "url", "path")),
    **dict.fromkeys(("db", "db_url"), "DATABASE_URL"),
    **dict.fromkeys(("cache", "cache_url"), "CACHE_URL"),
    **dict.fromkeys(("email", "email_url"), "EMAIL_URL"),
    **dict.fromkeys(("channels", "channels_url"), "CHANNELS_URL"),
    "search_url": "SEARCH_URL",
}


class DjangoEnviron(VariableReader):
    """`env("DEBUG")`, with casts and defaults from the call or from the scheme in `Env(DEBUG=(bool, False))`."""

    packages = ("environ",)
    machinery = ("environ.*Env",)
    readers = {
        **{f"environ.*Env.{method}": _WITH_CAST for method in (*_CASTING, *_CONTAINERS)},
        **{f"environ.*Env.{method}": _WITHOUT_CAST for method in (*_TYPED, *_PARSING)},
    }
    scalars = Scalars("1 true yes on y ok", "0 false no off n", strict=False)
    default_variables = _PARSING

    def settings_of(self, call: Call) -> dict[str, Value]:
        return {"scheme": call.keywords}

    def prepare(self, request: Request) -> bool:
        scheme = self.context.machine.freeze(request.reader.kwargs.get("scheme", {}))
        if not isinstance(scheme, dict):
            return False
        request.file_suffix = "_FILE" if request.reader.maker.endswith("FileAwareEnv") else None
        if request.method not in _CASTING:
            request.cast = External(f"builtins.{request.method}")
        if request.method == "str" and (choices := argument_at(request.call, (3, "choices"))):
            request.choices = None if _is_reworked(request) else choices.value
        row = scheme.get(request.prefix + request.name)
        cast, default = row if isinstance(row, tuple | list) and len(row) == 2 else (row, UNBOUND)
        if request.default is UNBOUND:
            request.default = default
        request.cast = request.cast or cast or self._cast_like_default(request)
        return not isinstance(row, Unknown)

    def _cast_like_default(self, request: Request) -> Value:
        if request.default is UNBOUND or request.reader.kwargs.get("smart_cast") is False:
            return None
        usual = self.context.machine.settle(request.default)
        return None if usual is None else External(f"builtins.{type(usual).__name__}")

    def when_set(self, request: Request, text: Value) -> Value:
        if _is_reworked(request):
            return Unknown((text,))
        value = self._parsed(request, text)
        if request.default is None:
            return Choice(Apply(operator.not_, (text,)), None, value)
        is_text = isinstance(request.default, str) and not request.default.startswith("$")
        if is_text and builtin_name(request.cast) != "str":
            # A text that equals the default is taken for it, and so is not parsed.
            return Choice(Apply(operator.eq, (text, request.default)), request.default, value)
        return value

    def when_unset(self, request: Request) -> Value:
        usual = self.context.machine.settle(request.default)
        if isinstance(usual, str) and usual.startswith("$"):  # it names another variable, which then has to be set
            cast = request.cast if builtin_name(request.cast) == "str" else Unknown()  # the text is parsed twice
            return self.read(replace(request, name=usual.lstrip("$"), cast=cast, default=UNBOUND))
        return self.context.machine.unknown(request.default) if _is_reworked(request) else request.default

    def _parsed(self, request: Request, text: Value) -> Value:
        type_name = builtin_name(request.cast)
        has_item_cast = request.method in _CONTAINERS and argument_at(request.call, (1, "cast"))
        if type_name == "list" and not has_item_cast:
            return Apply(_comma_separated, (text,))
        is_own_syntax = isinstance(request.cast, list | tuple | dict) or request.method == "json"
        if is_own_syntax or type_name in _CONTAINERS:
            return Unknown((text,))
        return super().when_set(request, text)


def _is_reworked(request: Request) -> bool:
    """Return whether the default and the text alike are parsed or unescaped in a way that is not modelled."""
    switch = argument_at(request.call, (2, "multiline") if request.method == "str" else (3, "parse_default"))
    is_escaped = bool(request.reader.kwargs.get("escape_proxy")) and "\\$" in str(request.default)
    return request.method in _PARSING or is_escaped or (switch is not None and switch.value not in (None, False))


def _comma_separated(text: str) -> list[str]:
    return [part for part in text.split(",") if part]
