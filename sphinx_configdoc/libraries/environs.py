"""environs."""

from __future__ import annotations

from collections.abc import Callable

from ..interpreter import (
    UNBOUND,
    Bound,
    Call,
    External,
    OpaqueCall,
    Unknown,
    Value,
    is_unset,
    unknown_call,
    variable_text,
)
from ..loaders.python.declarations import facts
from ..loaders.python.library import first_match
from ..source.syntax import last_part
from .shared.conversions import Scalars, builtin_name
from .shared.entries import constraints_in
from .shared.variable_readers import Request, VariableReader

_READERS = ("environs.Env.*", "environs.FileAwareEnv.*", "environs.env.*", "environs.env")
_SETUP_METHODS = ("read_env", "seal", "dump", "add_parser", "parser_for", "add_parser_from_field", "prefixed")
_PLAIN_KEYWORDS = {"name", "default", "validate"}
_VALIDATORS = ("environs.validate.*", "marshmallow.validate.*")
#: The constraint that each parameter of a validator states, in the order of the parameters.
_CONSTRAINTS = {
    "Range": {"min": "minimum", "max": "maximum"},
    "Length": {"min": "min_length", "max": "max_length"},
}


class Environs(VariableReader):
    """`env.int("PORT", 80)`, with a prefix from `Env(prefix=...)` or `with env.prefixed(...)`."""

    packages = ("environs",)
    known = ("marshmallow.validate", *_VALIDATORS)
    checks_default = False
    exports = {"environs": ("env", "Env*", "FileAwareEnv", "validate", "ValidationError")}
    machinery = ("environs.Env", "environs.FileAwareEnv")
    readers = {pattern: {facts.NAME: 0, facts.DEFAULT: 1} for pattern in _READERS}
    scalars = Scalars(
        "1 true yes on t y True TRUE Yes YES On ON T Y", "0 false no off f n False FALSE No NO Off OFF F N", False
    )
    #: That of `environs.env`, the reader that comes ready made.
    _shared_prefix: Value = None

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if last_part(name) in _SETUP_METHODS and first_match(name, _READERS):
            return unknown_call(call, may_change=False)
        if first_match(name, _VALIDATORS) and isinstance(call.callee, External):
            return unknown_call(call, name, may_change=False)
        return super().call(call, name, proceed)

    def prepare(self, request: Request) -> bool:
        if isinstance(request.call.callee, External):
            request.settings = {"prefix": self._shared_prefix}
        if request.method not in ("__call__", "env"):
            request.cast = External(f"builtins.{request.method}")
        if request.default is ...:
            request.default = UNBOUND
        given = self.context.machine.resolved(request.call.keywords.get("validate"))
        for validator in map(self.context.machine.resolved, given if isinstance(given, list | tuple) else [given]):
            if isinstance(validator, OpaqueCall) and first_match(validator.maker, _VALIDATORS):
                self._add_validator(request, validator)
        return self.add_prefix(request, "prefix")

    def _add_validator(self, request: Request, validator: OpaqueCall) -> None:
        name = last_part(validator.maker)
        if name == "OneOf":
            request.choices = next(iter(validator.args), validator.kwargs.get("choices"))
        keys = dict(_CONSTRAINTS.get(name, {}))
        given = dict(zip(keys, validator.args, strict=False)) | validator.kwargs
        for end in keys:
            if given.get(f"{end}_inclusive", True) is not True:
                keys[end] = f"exclusive_{keys[end]}"
            if name == "Length" and given.get("equal") is not None:
                given[end] = given["equal"]
        request.constraints |= constraints_in(self.context.machine, given, keys)

    def read(self, request: Request) -> Value:
        source = _reader_of(request.call)
        if source is None or source.maker != "environs.FileAwareEnv":
            return super().read(request)
        suffix = request.settings.get("file_suffix", "_FILE")
        if not isinstance(suffix, str):
            return Unknown()
        path = variable_text(request.call.frame, request.variable + suffix)
        direct = super().read(request)
        return self.context.machine.branch(is_unset(path), lambda: direct, lambda: Unknown((path,)))

    def when_set(self, request: Request, text: Value) -> Value:
        is_simple = request.cast is None or builtin_name(request.cast) in ("bool", "int", "float", "str")
        if is_simple and request.call.kwargs.keys() <= _PLAIN_KEYWORDS:
            return super().when_set(request, text)
        return Unknown((text,))

    def when_unset(self, request: Request) -> Value:
        """Return the default where all versions agree on it. Some parse it like a variable's text."""
        machine = self.context.machine
        usual = machine.settle(request.default)
        type_name = builtin_name(request.cast)
        if usual is None or request.cast is None or type_name == "str":
            return request.default
        if type_name and not isinstance(usual, str):
            return request.default
        return machine.unknown(request.default)

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        if last_part(name) != "prefixed" or not first_match(name, _READERS):
            return None
        source = _reader_of(call)
        outer = source.kwargs.get("prefix") if source else self._shared_prefix
        self._set_prefix(source, self._longer(outer, call))
        try:
            return body()
        finally:
            self._set_prefix(source, outer)

    def _longer(self, outer: Value, call: Call) -> Value:
        given = [*call.values, *call.keywords.values()]
        parts = [self.context.machine.resolved(part) for part in (outer or "", *given)]
        return "".join(parts) if all(isinstance(part, str) for part in parts) else Unknown()

    def _set_prefix(self, source: OpaqueCall | None, prefix: Value) -> None:
        if source:
            source.kwargs["prefix"] = prefix
        else:
            self._shared_prefix = prefix


def _reader_of(call: Call) -> OpaqueCall | None:
    source = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
    return source if isinstance(source, OpaqueCall) else None
