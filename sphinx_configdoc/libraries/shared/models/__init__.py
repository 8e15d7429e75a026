"""What the libraries with annotated fields share: inherited fields, models in fields, hooks and constructors."""

from .constructors import DecoratedReader, FieldCall, Parameter, is_no_default
from .dataclass import DataclassReader
from .decorators import Decorators
from .fields import Field, Place, Variables, not_computed
from .hooks import aside, call_hook, warn_of_hook, weigh
from .reach import Reach
from .reader import ModelReader, pin, wrapper_of

__all__ = [
    "DataclassReader",
    "DecoratedReader",
    "Decorators",
    "Field",
    "FieldCall",
    "ModelReader",
    "Parameter",
    "Place",
    "Reach",
    "Variables",
    "aside",
    "call_hook",
    "is_no_default",
    "not_computed",
    "pin",
    "warn_of_hook",
    "weigh",
    "wrapper_of",
]
