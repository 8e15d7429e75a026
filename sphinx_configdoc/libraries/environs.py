"""environs."""

from collections.abc import Callable

from ..interpreter import UNBOUND, Call, External, OpaqueCall, Unknown, Value, unknown_call
from ..loaders.python.declarations import facts
from ..loaders.python.library import first_match
from ..source.syntax import last_part
from .shared.conversions import Scalars, as_list, builtin_name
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

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if last_part(name) in _SETUP_METHODS and first_match(name, _READERS):
            return unknown_call(call, may_change=False)
        if first_match(name, _VALIDATORS) and isinstance(call.callee, External):
            return unknown_call(call, name, may_change=False)
        return super().call(call, name, proceed)

    def prepare(self, request: Request) -> bool:
        if request.reader.maker == "environs.FileAwareEnv":
            request.file_suffix = request.reader.kwargs.get("file_suffix", "_FILE")
        if request.method not in ("__call__", "env"):
            request.cast = External(f"builtins.{request.method}")
        if request.default is ...:
            request.default = UNBOUND
        given = self.context.machine.resolved(request.call.keywords.get("validate"))
        for validator in map(self.context.machine.resolved, as_list(given)):
            if isinstance(validator, OpaqueCall) and first_match(validator.maker, _VALIDATORS):
                self._add_validator(request, validator)
        return isinstance(request.file_suffix, str | None)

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
        fits = type_name == "str" or (type_name and not isinstance(usual, str))
        return request.default if usual is None or request.cast is None or fits else machine.unknown(request.default)

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        reader = self.reader_in(call)
        if last_part(name) != "prefixed" or not first_match(name, _READERS) or not isinstance(reader, OpaqueCall):
            return None
        outer = reader.kwargs.get("prefix")
        parts = [self.context.machine.resolved(part) for part in (outer or "", *call.values, *call.keywords.values())]
        reader.kwargs["prefix"] = "".join(parts) if all(isinstance(part, str) for part in parts) else Unknown()
        try:
            return body()
        finally:
            reader.kwargs["prefix"] = outer
