"""The rules of Python's own dataclasses, on which several libraries build."""

from __future__ import annotations

from sphinx_configdoc.interpreter import Class, Value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.describe.annotations import outermost_name

from .constructors import DecoratedReader, Parameter


class DataclassReader(DecoratedReader):
    """Reads a dataclass."""

    hook_names: tuple[str, ...] = ("__post_init__",)

    def value_of(self, owner: Class, name: str) -> Value:
        return owner.find(name)  # a bare annotation keeps the default of a base class

    def parameter(self, owner: Class, candidate: Candidate) -> Parameter:
        declaration = candidate.declaration
        is_taken = declaration is None or declaration.keyword("init") is not False
        keyword_only = declaration.keyword("kw_only") if declaration else None
        if not isinstance(keyword_only, bool):
            keyword_only = self._is_keyword_only(owner, candidate.name)
        is_passed = candidate.annotation is not None and outermost_name(*candidate.annotation) == "InitVar"
        return Parameter(candidate, candidate.name if is_taken else None, keyword_only, is_passed)

    def _is_keyword_only(self, owner: Class, wanted: str) -> bool:
        for name, statement in owner.annotated_fields():
            if name == wanted:
                break
            if outermost_name(owner.frame, statement.annotation) == "KW_ONLY":
                return True
        decorator = self.decorators.of(owner)
        return bool(decorator and decorator.keywords.get("kw_only"))
