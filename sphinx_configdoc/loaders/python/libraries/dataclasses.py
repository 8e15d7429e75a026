"""dataclasses, and the decorators of other libraries that bear the same name."""

from __future__ import annotations

from ....evaluate import Bound, Call, Class, Function, Instance, Value, call_value
from ....source.syntax import last_part
from .. import facts
from ..declarations import Factory
from ..library import Library
from ..shapes.models import DecoratedReader, ModelReader


def _is_dataclass(cls: Class) -> bool:
    return "dataclass" in map(last_part, cls.decorators)


class _Reader(DecoratedReader):
    def is_decorated(self, cls: Class) -> bool:
        return _is_dataclass(cls)

    def value_of(self, owner: Class, name: str) -> Value:
        return owner.find(name)  # a bare annotation keeps the default of a base class

    def initialise(self, instance: Instance, call: Call) -> bool:
        if not super().initialise(instance, call):
            return False
        hook = self.cls.find("__post_init__")
        if isinstance(hook, Function):
            call_value(call.frame, Bound(instance, hook))
        return True


class Dataclasses(Library):
    """The annotated attributes of decorated classes, and `field(...)`."""

    factories = {"dataclasses.field": Factory({facts.DEFAULT: 0})}

    def reader_of(self, cls: Class) -> ModelReader | None:
        if any(map(_is_dataclass, cls.readable_lineage)):
            return _Reader(self.context, cls)
        return None
