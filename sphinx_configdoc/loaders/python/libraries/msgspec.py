"""msgspec."""

from __future__ import annotations

from ....evaluate import Class
from .. import facts
from ..declarations import Factory
from ..library import Library
from ..shapes.models import ModelReader


class Msgspec(Library):
    """The fields of a `Struct`."""

    packages = ("msgspec",)
    factories = {"msgspec.field": Factory({facts.DEFAULT: 0})}

    def reader_of(self, cls: Class) -> ModelReader | None:
        if "msgspec.Struct" in cls.external_bases:
            return ModelReader(self.context, cls)
        return None
