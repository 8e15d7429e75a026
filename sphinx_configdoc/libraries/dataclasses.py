"""dataclasses, and the decorators of other libraries that build on it."""

from ..interpreter import Class
from ..loaders.python.declarations import facts
from .shared.decorated import DataclassReader, DecoratingLibrary, FieldCall


class Dataclasses(DecoratingLibrary):
    """The annotated attributes of decorated classes, and `field(...)`."""

    decorators = ("dataclasses.dataclass", "flax.struct.dataclass", "chex.dataclass", "marshmallow_dataclass.dataclass")
    known = decorators
    factories = {"dataclasses.field": FieldCall({facts.DEFAULT: 0})}

    def reader_of(self, cls: Class) -> DataclassReader | None:
        return DataclassReader(self, cls) if self.decorators_of(cls) else None
