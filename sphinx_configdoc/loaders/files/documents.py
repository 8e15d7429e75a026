"""Read a TOML, YAML, INI or JSON file: its values, the line of each key, and its comments.

No error quotes the file, since the faulty line may hold a secret.
"""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import yaml
from pygments.lexers import get_lexer_by_name
from pygments.token import Token

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.file_kinds import file_kind
from sphinx_configdoc.model.problems import Code, ConfigDocError, refuse
from sphinx_configdoc.source.files import Comment, SourceFile, read_text
from sphinx_configdoc.source.locate import Location

#: The keys and the positions in lists that lead to a value.
Keys = tuple[Any, ...]
#: Stands for a value whose YAML tag cannot be loaded.
UNKNOWN = object()
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+")')


class Place(NamedTuple):
    """Where a key stands."""

    line: int
    #: The key as it is written, if that is not its value: YAML reads `on` as true.
    name: str | None = None
    #: The same for a YAML anchor and for its aliases.
    origin: int | None = None


class Document(SourceFile):
    """A data file, as a source file that has comments and no statements."""

    def __init__(self, location: Location) -> None:
        assert location.file
        self.location, self.path, self.tree = location, location.file, ast.Module([], [])
        self.syntax = file_kind(self.path) or ""
        self.text = read_text(self.path, is_python=False)
        self.lines = self.text.split("\n")
        self.places: dict[Keys, Place] = {}
        #: The text, with "_" for each character of a value or a key in which "#" opens no comment.
        self.masked = list(self.text)
        try:
            self.value = {"toml": _toml, "yaml": _yaml, "ini": _ini, "json": _json}[self.syntax](self)
        except RecursionError:
            raise self.too_deep() from None
        if not isinstance(self.value, dict):
            raise self.error("the file must hold a table of options at its top")
        for keys, value in walk(self.value):
            if len(keys) > limits.VALUE_DEPTH:
                raise self.too_deep(self.line_of(keys))
            if isinstance(value, int) and value.bit_length() > limits.INTEGER_BITS:
                raise self.error(f"a number has more than the limit of {limits.INTEGER_BITS} bits", self.line_of(keys))

    def error(self, message: str, line: int | None = None) -> ConfigDocError:
        """Return the error to raise for this file."""
        return refuse(Code.SOURCE, message, self.path, line)

    def invalid(self, reason: str, line: int | None) -> ConfigDocError:
        """Return the error for a parser's complaint, without the words that it quotes."""
        reason = re.sub(r"'[^'<]{2,}'(?=$|[ ,;)])", "'…'", reason)
        return self.error(f"the file is not valid {self.syntax.upper()}: {reason}", line)

    def too_deep(self, line: int | None = None) -> ConfigDocError:
        """Return the error for a file that is nested past the limit."""
        return self.error(f"the file is nested deeper than the limit of {limits.VALUE_DEPTH} levels", line)

    def mask(self, start: int, end: int) -> None:
        """Note that no comment begins between two offsets."""
        self.masked[start:end] = re.sub(".", "_", self.text[start:end])

    def line_of(self, keys: Keys) -> int:
        """Return the line of a key, or else that of the nearest key around it."""
        while keys and keys not in self.places:
            keys = keys[:-1]
        return self.places[keys].line if keys else 1

    @property
    def first_code_line(self) -> int:
        """Return the line of the first key."""
        return min((place.line for place in self.places.values()), default=0)

    @cached_property
    def _tokens(self) -> tuple[dict[int, Comment], set[int]]:
        comments = {}
        opening = re.compile(r"(?<!\S)[#;]" if self.syntax == "ini" else "#")
        for line, masked in enumerate("".join(self.masked).split("\n") if self.syntax != "json" else (), 1):
            found = opening.search(masked)
            is_alone = bool(found and not masked[: found.start()].strip())
            if found and (is_alone or self.syntax != "ini"):  # configparser keeps any other in the value
                text = "#" + masked[found.end() :].lstrip(";").replace("\xa0", " ")
                comments[line] = Comment(line, found.start(), text, is_alone)
        return comments, set()


def walk(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Yield the value and all that it holds, each with its keys."""
    yield keys, value
    for key, item in parts_of(value):
        yield from walk(item, (*keys, key))


def parts_of(value: Any) -> list[tuple[Any, Any]]:
    """Return the keys or positions in a table or a list, with their values."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list | tuple) else []


def _json(document: Document) -> Any:
    try:
        value = json.loads(document.text)
    except ValueError as error:
        raise document.invalid(getattr(error, "msg", str(error)), getattr(error, "lineno", None)) from None
    # json keeps no lines, so it reads the file again with the number of its line at the start of each string.
    numbered = (_JSON_STRING.sub(rf'"{number} \1', line) for number, line in enumerate(document.lines, 1))
    for keys, _ in walk(json.loads("".join(numbered))):
        if keys and isinstance(keys[-1], str):
            plain = tuple(key.partition(" ")[2] if isinstance(key, str) else key for key in keys)
            document.places[plain] = Place(int(keys[-1].partition(" ")[0]))
    return value


def _toml(document: Document) -> Any:
    try:
        value = tomllib.loads(document.text)
    except ValueError as error:
        reason, _, where = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", where)
        raise document.invalid(reason, int(line[1]) if line else len(document.text.rstrip().split("\n"))) from None
    for start, kind, text in get_lexer_by_name("toml").get_tokens_unprocessed(document.text):
        if Token.String in kind.split():
            document.mask(start, start + len(text))
    table: Keys = ()
    depth = 0
    # tomllib keeps no lines, so it is asked again for the key with which each statement begins.
    for number, (text, masked) in enumerate(zip(document.lines, "".join(document.masked).split("\n"), strict=True), 1):
        code = masked.partition("#")[0]
        keys: Keys = ()
        if not depth and code.lstrip().startswith("["):
            keys = table = _only_keys(tomllib.loads(text))
        elif not depth and "=" in code:
            keys = table + _only_keys(tomllib.loads(text[: code.index("=")] + "= 0"))
        for size in range(1, len(keys) + 1):
            document.places.setdefault(keys[:size], Place(number))
        depth += len(re.findall(r"[\[{]", code)) - len(re.findall(r"[\]}]", code))
    return value


def _only_keys(table: dict[str, Any]) -> Keys:
    """Return `("a", "b")` for `{"a": {"b": 0}}`."""
    return tuple(keys[-1] for keys, _ in walk(table) if keys and isinstance(keys[-1], str))


def _ini(document: Document) -> Any:
    # No section is special, so that a key of [DEFAULT] is listed once.
    parser = configparser.ConfigParser(interpolation=None, default_section="\n")
    starts: list[int] = []
    line = 0

    def fed_lines() -> Iterator[str]:
        nonlocal line
        for line, text in enumerate(document.lines, 1):
            count = len(parser)
            yield text
            if len(parser) > count:
                starts.append(line)

    def note_key(optionstr: str) -> str:
        starts.append(line)
        return optionstr

    parser.optionxform = note_key  # type: ignore[method-assign]
    try:
        parser.read_file(fed_lines())
    except configparser.MissingSectionHeaderError:
        raise document.invalid("a key stands above the first [section]", line) from None
    except configparser.ParsingError as error:
        raise document.invalid("this is no [section], key = value or comment", error.errors[0][0]) from None
    except configparser.Error:
        raise document.invalid("this key or section is repeated", line) from None
    value = {section: dict(parser.items(section)) for section in parser.sections()}
    document.places = {keys: Place(start) for (keys, _), start in zip(list(walk(value))[1:], starts, strict=False)}
    return value


def _yaml(document: Document) -> Any:
    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
            try:
                return super().construct_object(node, deep)
            except (yaml.YAMLError, ValueError, LookupError, AttributeError):
                return UNKNOWN

    def place(node: Any, keys: Keys) -> None:
        for position, item in enumerate(() if isinstance(node, yaml.ScalarNode) else node.value):
            key, part = item if isinstance(item, tuple) else (None, item)
            if key is None or isinstance(key, yaml.ScalarNode):
                inner = (*keys, loader.construct_object(key) if key else position)
                document.places[inner] = Place((key or part).start_mark.line + 1, getattr(key, "value", None), id(part))
                place(part, inner)

    try:
        _read_events(document, yaml.parse(document.text, Loader))
        loader = Loader(document.text)
        root = loader.get_single_node()
        if root is None:
            return {}
        value = loader.construct_document(root)
        place(root, ())  # only now are the keys of each `<<` in their tables
    except yaml.MarkedYAMLError as error:
        reason = ", ".join(filter(None, (error.context, error.problem)))
        raise document.invalid(reason, error.problem_mark.line + 1 if error.problem_mark else None) from None
    except yaml.reader.ReaderError as error:
        line = document.text.partition(chr(error.character))[0].count("\n") + 1
        raise document.invalid("it has a control character", line) from None
    return value


def _read_events(document: Document, events: Iterator[Any]) -> None:
    """Mask the scalars, and refuse nesting and aliases past the limits before any value is built."""
    sizes: dict[str, float] = {}
    opened: list[tuple[str, float]] = []
    written, repeated = 0, 0.0
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        written += 1 + end - start
        if isinstance(event, yaml.AliasEvent):
            repeated += sizes.get(str(event.anchor), 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor or ""] = 1 + end - start
            # The line of a `|` or a `>` may have a comment.
            document.mask(document.text.find("\n", start) if event.style in ("|", ">") else start, end)
        elif isinstance(event, yaml.CollectionStartEvent):
            sizes[event.anchor or ""] = float("inf")  # an alias inside it would never end
            opened.append((event.anchor or "", written + repeated))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = written + repeated - before
        if len(opened) > limits.VALUE_DEPTH:
            raise document.too_deep(event.start_mark.line + 1)
        if repeated > limits.VALUE_SIZE:
            message = f"its aliases repeat more than the limit of {limits.VALUE_SIZE} characters"
            raise document.error(message, event.start_mark.line + 1)
