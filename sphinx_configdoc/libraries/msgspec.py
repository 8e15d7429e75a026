"""msgspec."""

from collections.abc import Callable

from ..interpreter import Call, Class, Function, OpaqueCall, Value, call_value, literal
from ..loaders.python.collect.classes import Members
from ..loaders.python.declarations import facts
from ..loaders.python.library import NOT_MINE, Library
from .shared.decorated import FieldCall
from .shared.entries import KEYWORDS, constraints_in, ordered
from .shared.models import Field, ModelReader

_META = "msgspec.Meta"


def _in_style(style: Value, name: str) -> Value:
    """Return the name as a value of `rename` other than a function spells it; None if that is unknown."""
    if not isinstance(style, str):
        return style.get(name) if isinstance(style, dict) else None
    spellings = {"lower": name.lower(), "upper": name.upper()}
    if not name.startswith("_"):
        first, *others = filter(None, name.split("_"))
        rest = "".join(map(str.title, others))
        spellings |= {"camel": first + rest, "pascal": first.title() + rest, "kebab": "-".join([first, *others])}
    return spellings.get(style)


class _Reader(ModelReader):
    hook_names = ("__post_init__",)
    parses_data = True

    def adds_fields(self, ancestor: Class) -> bool:
        return "msgspec.Struct" in ancestor.external_bases

    def members(self) -> Members:
        members = super().members().items()
        return dict(sorted(members, key=lambda member: member[1][0].keywords.get("kw_only") is True))

    def describe(self, field: Field) -> None:
        machine, declaration = self.context.machine, field.candidate.declaration
        field.key = (declaration.text_of(facts.NAME) if declaration else None) or self._renamed(field.name)
        metas = [item for item in field.annotation.metadata if isinstance(item, OpaqueCall) and item.maker == _META]
        given = {keyword: value for meta in metas for keyword, value in meta.kwargs.items()}
        if isinstance(examples := machine.settle(given.get("examples")), list):
            field.candidate = field.candidate.stating(examples=tuple(filter(None, map(literal, examples))))
        if given:
            field.candidate = field.candidate.stating(constraints=ordered(constraints_in(machine, given, KEYWORDS)))

    def _renamed(self, name: str) -> str | None:
        machine = self.context.machine
        styles = (cls.keywords["rename"] for cls in self.cls.readable_lineage if "rename" in cls.keywords)
        style = machine.settle(next(styles, None))
        if isinstance(style, Function):
            renamed = machine.settle(machine.attempt(call_value, self.cls.frame, style, name))
        else:
            renamed = _in_style(style, name)
        return renamed if isinstance(renamed, str) else None


class Msgspec(Library):
    """The fields of a `Struct`."""

    packages = ("msgspec",)
    exports = {"msgspec": ("Struct", "field", "Meta", "NODEFAULT", "UNSET", "UnsetType")}
    factories = {"msgspec.field": FieldCall({facts.DEFAULT: 0})}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        return OpaqueCall((), name, (), call.keywords) if name == _META else NOT_MINE

    def reader_of(self, cls: Class) -> ModelReader | None:
        return _Reader(self.context, cls) if "msgspec.Struct" in cls.external_bases else None
