"""What the libraries with annotated fields share: inherited fields, models in fields, hooks and constructors."""

from .constructors import DecoratedReader, FieldCall, Parameter, is_no_default
from .dataclass import DataclassReader
from .decorators import Decorators
from .fields import Field, Place, Variables
from .hooks import aside, call_hook, warn_of_hook, weigh
from .reach import Reach
from .reader import ModelReader, pinned, wrapper_of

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
    "pinned",
    "warn_of_hook",
    "weigh",
    "wrapper_of",
]
