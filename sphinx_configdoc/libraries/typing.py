"""`NamedTuple` and `TypedDict`."""

import ast
import re
from dataclasses import replace

from ..interpreter import Class, External, Unknown
from ..loaders.python.candidate import Candidate
from ..loaders.python.library import Library
from .shared.models import ModelReader

_TUPLES = ("typing.NamedTuple", "typing_extensions.NamedTuple")
_DICTS = ("typing.TypedDict", "typing_extensions.TypedDict")


class _Reader(ModelReader):
    def is_namespace(self) -> bool:
        return False  # beside options, it only describes the shape of a value


class _TupleReader(_Reader):
    def adds_fields(self, ancestor: Class) -> bool:
        return any(isinstance(base, External) and base.name in _TUPLES for base in ancestor.bases)


class _DictReader(_Reader):
    def as_field(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        words = re.findall(r"(\w+)\[", ast.unparse(candidate.annotation[1])) if candidate.annotation else []
        is_total = self.context.machine.settle(owner.keywords.get("total", True)) is True
        if "NotRequired" in words or not (is_total or "Required" in words):
            # The key may be left out, and then has no value.
            return replace(candidate, value=Unknown()).stating(computed=False)
        return candidate


class Typing(Library):
    """Their fields are options where the class is the target, or the type of a field."""

    packages = ("typing_extensions",)

    def reader_of(self, cls: Class) -> ModelReader | None:
        if any(base in _TUPLES for base in cls.external_bases):
            return _TupleReader(self.context, cls)
        if any(base in _DICTS for base in cls.external_bases):
            return _DictReader(self.context, cls)
        return None
