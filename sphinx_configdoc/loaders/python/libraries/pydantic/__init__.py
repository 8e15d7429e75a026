"""pydantic and pydantic-settings."""

from __future__ import annotations

from .....evaluate import Call, Class
from ... import facts
from ...arguments import Arguments, Signature
from ...declarations import Factory
from ...library import Library, first_match
from .fields import PydanticReader

_BASES = ("pydantic*.BaseModel", "pydantic*.BaseSettings")


class _Field(Factory):
    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        arguments.add_metadata("json_schema_extra")
        return arguments


class Pydantic(Library):
    """The fields of models, and the variables that a settings class reads them from."""

    packages = ("annotated_types", "pydantic", "pydantic_core", "pydantic_settings")
    factories = {"pydantic.*Field": _Field({facts.DEFAULT: 0})}
    secret_types = ("SecretStr", "SecretBytes", "Secret")

    def reader_of(self, cls: Class) -> PydanticReader | None:
        if any(first_match(base, _BASES) for base in cls.external_bases):
            return PydanticReader(self.context, cls)
        return None
