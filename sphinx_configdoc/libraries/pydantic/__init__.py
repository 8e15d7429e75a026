"""pydantic 1 and 2, pydantic-settings and annotated-types."""

import re
from collections.abc import Callable

from sphinx_configdoc.interpreter import Bound, Call, Class, Instance, OpaqueCall, Unknown, Value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.describe.annotations import with_annotation
from sphinx_configdoc.loaders.python.library import NOT_MINE, first_match
from sphinx_configdoc.source.syntax import last_part

from ..shared.decorated import DecoratingLibrary
from ..shared.models import ModelReader
from .types import PydanticField, with_bounds

#: The decorators that make a function a validator.
DECORATORS = tuple(f"pydantic*.{verb}validator" for verb in ("", "field_", "model_", "root_"))
_SETTINGS = ("pydantic.*BaseSettings", "pydantic_settings.*BaseSettings")
_MODELS = ("pydantic.*BaseModel", "pydantic.*GenericModel")
_INITIALISERS = tuple(f"{base}.__init__" for base in (*_SETTINGS, *_MODELS))
_CONFIGURATIONS = ("pydantic.*ConfigDict", "pydantic_settings.*ConfigDict")
#: Objects that only hold their arguments.
_RECORDS = (
    *("annotated_types.*", "pydantic.con*", "pydantic.types.con*", "pydantic.v1.con*", "pydantic.*StringConstraints"),
    *("pydantic.*Validator", "pydantic.*Alias[CGP]*", "pydantic_settings.*SettingsSource"),
)
_WORDS = re.compile(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[a-z])(?=[0-9])|(?<=[A-Z])(?=[A-Z][a-z])")


def _pascal(name: str) -> str | None:
    return name.title().replace("_", "") if _WORDS.fullmatch(name) else None


def _camel(name: str) -> str | None:
    if name.isascii() and name.isalnum() and name[0].islower() and not re.search("[0-9][a-z]", name):
        return name
    pascal = _pascal(name)
    return pascal and pascal[0].lower() + pascal[1:]


def _snake(name: str) -> str | None:
    return _WORD_BOUNDARY.sub("_", name).lower() if _WORDS.fullmatch(name) else None


#: pydantic's own alias generators, for names made of plain words. Each gives None for any other.
GENERATORS: dict[str, Callable[[str], str | None]] = {"to_pascal": _pascal, "to_camel": _camel, "to_snake": _snake}


class Pydantic(DecoratingLibrary):
    """The fields of models, and the variables that a settings class reads them from."""

    packages = ("annotated_types", "pydantic", "pydantic_core", "pydantic_settings")
    exports = {
        "pydantic_settings": ("*Settings*", "Cli*", "NoDecode", "ForceDecode"),
        "annotated_types": ("[GL][te]", "Interval", "MultipleOf", "*Len", "Predicate", "Doc"),
    }
    decorators = ("pydantic.*dataclasses.dataclass", "dataclasses.dataclass")
    factories = {"pydantic.*Field": PydanticField({facts.DEFAULT: 0})}
    transparent = DECORATORS
    secret_types = ("SecretStr", "SecretBytes", "Secret")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: `pydantic` itself is version 1, as some class takes `BaseSettings` from it.
        self.is_version_1 = False
        #: The calls of pydantic's own `__init__` that an instance's `__init__` made.
        self.initialisers: dict[Instance, list[Call]] = {}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        decorated = super().call(call, name, proceed)  # a plain dataclass may be the base of one of pydantic's
        if not name.startswith(("pydantic", "annotated_types.")):
            return NOT_MINE
        if first_match(name, _CONFIGURATIONS) and call.complete and not call.args:
            return call.keywords
        if name.startswith("pydantic.alias_generators."):
            text = self.context.machine.settle(call.values[0]) if call.args else None
            generate = GENERATORS.get(last_part(name))
            return (generate and isinstance(text, str) and generate(text)) or Unknown()
        if first_match(name, _INITIALISERS):
            receiver = call.callee.receiver if isinstance(call.callee, Bound) else next(iter(call.values), None)
            if isinstance(receiver, Instance):
                self.initialisers.setdefault(receiver, []).append(call)
            return None
        return OpaqueCall((), name, tuple(call.values), call.keywords) if first_match(name, _RECORDS) else decorated

    def reader_of(self, cls: Class) -> ModelReader | None:
        # Imported here, so that a target without classes does not wait for the largest of the readers.
        from .models import ModelClassReader, ValidatedDataclassReader
        from .settings import SettingsReader

        if bases := [base for base in cls.external_bases if first_match(base, _SETTINGS)]:
            self.is_version_1 |= any(not base.startswith(("pydantic_settings.", "pydantic.v1.")) for base in bases)
            return SettingsReader(self, cls)
        if any(first_match(base, _MODELS) for base in cls.external_bases):
            return ModelClassReader(self, cls)
        if any(decorator.name.startswith("pydantic.") for decorator in self.decorators_of(cls)):
            return ValidatedDataclassReader(self, cls)
        return None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        """Add the constraints that pydantic's types state outside of its models, too."""
        return [with_bounds(self.context, with_annotation(self.context, candidate), {}) for candidate in candidates]
