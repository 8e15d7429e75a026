"""msgspec."""

from __future__ import annotations

from collections.abc import Callable

from ..interpreter import Call, Class, Function, OpaqueCall, Value, call_value, literal
from ..loaders.python.candidate import Candidate
from ..loaders.python.collect.classes import Members
from ..loaders.python.declarations import facts
from ..loaders.python.library import NOT_MINE, Library
from .shared.decorated import FieldCall
from .shared.entries import KEYWORDS, constraints_in, ordered
from .shared.fields import Field
from .shared.models import ModelReader

_META = "msgspec.Meta"


def _pascal(words: list[str]) -> str:
    return "".join(map(str.title, words))


#: How each style spells the words of a name.
_STYLES: dict[str, Callable[[list[str]], str]] = {
    "camel": lambda words: "".join(words[:1]) + _pascal(words[1:]),
    "pascal": _pascal,
    "kebab": "-".join,
}


def _in_style(style: Value, name: str) -> Value:
    if isinstance(style, dict):
        return style.get(name)
    if style in ("lower", "upper"):
        return name.lower() if style == "lower" else name.upper()
    if isinstance(style, str) and style in _STYLES and not name.startswith("_"):
        return _STYLES[style](list(filter(None, name.split("_"))))
    return None


class _Reader(ModelReader):
    hook_names = ("__post_init__",)
    parses_data = True

    def adds_fields(self, ancestor: Class) -> bool:
        return "msgspec.Struct" in ancestor.external_bases

    def members(self) -> Members:
        members = super().members().items()
        return dict(sorted(members, key=lambda member: member[1][0].keywords.get("kw_only") is True))

    def name_field(self, field: Field) -> None:
        super().name_field(field)
        declaration = field.candidate.declaration
        key = declaration.text_of(facts.NAME) if declaration else None
        field.key = key or self._renamed(field.name)
        for item in field.annotation.metadata:
            if isinstance(item, OpaqueCall) and item.maker == _META:
                field.candidate = self._with_meta(item, field.candidate)

    def _renamed(self, name: str) -> str | None:
        machine = self.context.machine
        styles = [
            ancestor.keywords["rename"] for ancestor in self.cls.readable_lineage if "rename" in ancestor.keywords
        ]
        style = machine.settle(styles[0]) if styles else None
        if isinstance(style, Function):
            renamed = machine.settle(machine.attempt(call_value, self.cls.frame, style, name))
        else:
            renamed = _in_style(style, name)
        return renamed if isinstance(renamed, str) else None

    def _with_meta(self, meta: OpaqueCall, candidate: Candidate) -> Candidate:
        machine = self.context.machine
        examples = machine.settle(meta.kwargs.get("examples"))
        if isinstance(examples, list):
            candidate = candidate.stating(examples=tuple(filter(None, map(literal, examples))))
        constraints = {**candidate.facts.get("constraints", {}), **constraints_in(machine, meta.kwargs, KEYWORDS)}
        return candidate.stating(constraints=ordered(constraints))


class Msgspec(Library):
    """The fields of a `Struct`."""

    packages = ("msgspec",)
    exports = {"msgspec": ("Struct", "field", "Meta", "NODEFAULT", "UNSET", "UnsetType")}
    factories = {"msgspec.field": FieldCall({facts.DEFAULT: 0})}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        return OpaqueCall((), name, (), call.keywords) if name == _META else NOT_MINE

    def reader_of(self, cls: Class) -> ModelReader | None:
        if "msgspec.Struct" in cls.external_bases:
            return _Reader(self.context, cls)
        return None
