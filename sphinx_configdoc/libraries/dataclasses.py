"""dataclasses, and the decorators of other libraries that build on it."""

from __future__ import annotations

from collections.abc import Callable

from ..interpreter import Call, Class, Value
from ..loaders.python.context import Context
from ..loaders.python.declarations import facts
from ..loaders.python.library import NOT_MINE, Library
from .shared.decorated import DataclassReader, Decorators, FieldCall
from .shared.models import ModelReader

_DECORATORS = ("dataclasses.dataclass", "flax.struct.dataclass", "chex.dataclass", "marshmallow_dataclass.dataclass")


class Dataclasses(Library):
    """The annotated attributes of decorated classes, and `field(...)`."""

    factories = {"dataclasses.field": FieldCall({facts.DEFAULT: 0})}

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._decorators = Decorators(*_DECORATORS)

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        return self._decorators.notice(call) or NOT_MINE

    def passing(self, call: Call) -> None:
        self._decorators.notice(call)

    def reader_of(self, cls: Class) -> ModelReader | None:
        if any(map(self._decorators.of, cls.readable_lineage)):
            return DataclassReader(self.context, cls, self._decorators)
        return None
