"""The environment variables from which a settings class reads a field."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from sphinx_configdoc.interpreter import UNBOUND, Apply, Choice, Value, from_variable, missing_variable
from sphinx_configdoc.loaders.python.candidate import Candidate

from ..shared.models import Field, ModelReader
from .configuration import Configuration
from .texts import TextReader


@dataclass(frozen=True)
class Source:
    """The way in which one settings class reads variables."""

    config: Configuration
    is_version_1: bool
    #: The project has its own way to parse a variable's text.
    parses: bool

    @property
    def prefix(self) -> str:
        """What stands before the names of fields."""
        return str(self.config.get("env_prefix", ""))

    @property
    def is_case_sensitive(self) -> bool:
        """Whether a variable counts only in the spelling of its field."""
        return self.config.get("case_sensitive") is True


@dataclass(frozen=True)
class Route:
    """One variable: that of a field of the settings class, and the keys that lead down from it."""

    source: Source
    head: str
    keys: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The variable, as users usually spell it."""
        name = self._delimiter.join((self.head, *self.keys))
        return name if self.source.is_case_sensitive else name.upper()

    @property
    def _delimiter(self) -> str:
        return str(self.source.config.get("env_nested_delimiter") or "")

    def arrives(self, is_exact: bool) -> bool:
        """Whether the name splits into these keys again. With `is_exact`, nothing restores their capitals."""
        source, delimiter = self.source, self._delimiter
        if not delimiter:
            return False
        name = self.name if source.is_case_sensitive else self.name.lower()
        if source.is_version_1:
            return tuple(name[len(source.prefix) :].split(delimiter)[1:]) == self.keys
        parts = name[len(self.head) + len(delimiter) :].split(
            delimiter, (source.config.get("env_nested_max_split") or 0) - 1
        )
        if is_exact or source.is_case_sensitive:
            return tuple(parts) == self.keys
        return parts == [key.lower() for key in self.keys]


@dataclass(frozen=True)
class FieldVariables:
    """The variables of a field, of which the first that is set counts."""

    routes: tuple[Route, ...]
    merges: bool = False
    #: A text is parsed as the field's own type says.
    is_certain: bool = True

    def below(self, keys: list[str]) -> FieldVariables | None:
        """The variables of the inner field that has these names."""
        routes = [replace(route, keys=(*route.keys, key)) for route in self.routes for key in keys]
        arriving = tuple(route for route in routes if route.arrives(is_exact=not self.is_certain))
        return replace(self, routes=arriving) if arriving else None

    def uncertain(self) -> FieldVariables:
        """These variables, with no claim about what their texts give."""
        return replace(self, is_certain=False)

    def fed(self, reader: ModelReader, field: Field) -> Candidate:
        """Return the field's candidate with its value in every environment."""
        readers: dict[str, TextReader] = {}
        for route in self.routes:
            readers.setdefault(route.name, self._text_reader(reader, field, route))
        value = reader.context.machine.attempt(_with_variables, field.default, readers)
        candidate = replace(field.candidate, value=value)
        texts = {name: text for name in reversed(readers) if (text := readers[name].default_text()) is not None}
        return candidate.stating(default_texts=texts) if texts else candidate

    def _text_reader(self, reader: ModelReader, field: Field, route: Route) -> TextReader:
        source = route.source
        is_certain = self.is_certain and not source.parses and not field.hooked
        decodes = source.config.get("enable_decoding") is not False and not (source.is_version_1 and route.keys)
        return TextReader(reader, field, source.config, is_certain, decodes)


def _with_variables(default: Value, readers: dict[str, TextReader]) -> Value:
    value = missing_variable(next(iter(readers))) if default is UNBOUND else default
    for name, texts in reversed(readers.items()):
        value = from_variable(name, partial(_read, texts, value), value)
    return value


def _read(texts: TextReader, fallback: Value, text: Value) -> Value:
    if texts.config.get("env_ignore_empty") is True:
        return Choice(Apply(bool, (text,)), texts.read(text), fallback)
    return texts.read(text)
