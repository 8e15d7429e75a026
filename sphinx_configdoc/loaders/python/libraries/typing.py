"""`NamedTuple` and `TypedDict`."""

from __future__ import annotations

from ....evaluate import Class
from ..library import Library, first_match
from ..shapes.models import ModelReader

_BASES = ("typing*.NamedTuple", "typing*.TypedDict")


class _Reader(ModelReader):
    def is_namespace(self) -> bool:
        return False  # beside options, it only describes the shape of a value


class Typing(Library):
    """Their fields are options where the class is the target, or the type of a field."""

    packages = ("typing_extensions",)

    def reader_of(self, cls: Class) -> ModelReader | None:
        if any(first_match(base, _BASES) for base in cls.external_bases):
            return _Reader(self.context, cls)
        return None
