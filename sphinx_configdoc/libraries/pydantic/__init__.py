"""pydantic 1 and 2, pydantic-settings and annotated-types."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sphinx_configdoc.interpreter import Bound, Call, Class, Instance, OpaqueCall, Unknown, Value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration
from sphinx_configdoc.loaders.python.describe.annotations import with_annotation
from sphinx_configdoc.loaders.python.library import NOT_MINE, Library, first_match
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import last_part

from ..shared.decorated import Decorators, FieldCall
from ..shared.entries import with_constraints
from ..shared.models import ModelReader
from .configuration import DECORATORS, GENERATORS, Findings
from .types import of_field, with_bounds

_SETTINGS = ("pydantic.*BaseSettings", "pydantic_settings.*BaseSettings")
_MODELS = ("pydantic.*BaseModel", "pydantic.*GenericModel")
_INITIALISERS = tuple(f"{base}.__init__" for base in (*_SETTINGS, *_MODELS))
_CONFIGURATIONS = ("pydantic.*ConfigDict", "pydantic_settings.*ConfigDict")
#: Objects that only hold their arguments.
_RECORDS = (
    *("annotated_types.*", "pydantic.con*", "pydantic.types.con*", "pydantic.v1.con*", "pydantic.*StringConstraints"),
    *("pydantic.*Validator", "pydantic.*Alias[CGP]*", "pydantic_settings.*SettingsSource"),
)


@dataclass(frozen=True)
class _Field(FieldCall):
    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        arguments.add_metadata("json_schema_extra")
        # pydantic reads no variable by these words. Version 1 does by `env`, which its settings look up themselves.
        arguments.facts.pop(facts.ENV, None)
        if "env" in call.kwargs:
            arguments.others["env"] = call.kwargs["env"]
        if "alias" in arguments.others:  # so it also takes the place of what an earlier `Field` gave for that
            arguments.others.setdefault("validation_alias", arguments.others["alias"])
        return arguments

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        return with_constraints(of_field(declaration), entry)


class Pydantic(Library):
    """The fields of models, and the variables that a settings class reads them from."""

    packages = ("annotated_types", "pydantic", "pydantic_core", "pydantic_settings")
    exports = {
        "pydantic_settings": ("*Settings*", "Cli*", "NoDecode", "ForceDecode"),
        "annotated_types": ("[GL][te]", "Interval", "MultipleOf", "*Len", "Predicate", "Doc"),
    }
    factories = {"pydantic.*Field": _Field({facts.DEFAULT: 0})}
    secret_types = ("SecretStr", "SecretBytes", "Secret")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._findings = Findings()
        self._decorators = Decorators("pydantic.*dataclasses.dataclass", "dataclasses.dataclass")

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if decorated := self._decorators.notice(call):
            return decorated if name.startswith("pydantic") else NOT_MINE
        if not name.startswith(("pydantic", "annotated_types.")):
            return NOT_MINE
        if first_match(name, _CONFIGURATIONS) and call.complete and not call.args:
            return call.keywords
        if name.startswith("pydantic.alias_generators."):
            return self._generated_alias(call, last_part(name))
        if first_match(name, _INITIALISERS):
            self._note_initialiser(call)
            return None
        if first_match(name, _RECORDS):
            return OpaqueCall((), name, tuple(call.values), call.keywords)
        return NOT_MINE

    def _generated_alias(self, call: Call, generator: str) -> Value:
        text = self.context.machine.settle(call.values[0]) if call.args else None
        if generator not in GENERATORS or not isinstance(text, str):
            return Unknown()
        return GENERATORS[generator](text) or Unknown()

    def _note_initialiser(self, call: Call) -> None:
        receivers = [call.callee.receiver] if isinstance(call.callee, Bound) else call.values[:1]
        for receiver in receivers:
            if isinstance(receiver, Instance):
                self._findings.initialisers.setdefault(receiver, []).append(call)

    def keeps_function(self, decorator: str) -> bool:
        return bool(first_match(decorator, DECORATORS))

    def reader_of(self, cls: Class) -> ModelReader | None:
        # Imported here, so that a target without classes does not wait for the largest of the readers.
        from .models import ModelClassReader, ValidatedDataclassReader
        from .settings import SettingsReader

        bases = cls.external_bases
        if any(first_match(base, _SETTINGS) for base in bases):
            self._findings.is_version_1 |= any(base.endswith("BaseSettings") and _is_bare(base) for base in bases)
            return SettingsReader(self.context, cls, self._findings)
        if any(first_match(base, _MODELS) for base in bases):
            return ModelClassReader(self.context, cls, self._findings)
        decorators = filter(None, map(self._decorators.of, cls.readable_lineage))
        if any(decorator.name.startswith("pydantic.") for decorator in decorators):
            return ValidatedDataclassReader(self.context, cls, self._decorators, self._findings)
        return None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        """Add the constraints that pydantic's types state outside of its models, too."""
        return [with_bounds(self.context, with_annotation(self.context, candidate), {}) for candidate in candidates]


def _is_bare(name: str) -> bool:
    """Return whether the name is one of the installed pydantic itself, and not of the copy of version 1 inside it."""
    return name.startswith("pydantic.") and not name.startswith("pydantic.v1.")
