"""Find every look-up in a package, also through the package's own helper functions.

Most of a large package is never parsed: only the functions whose text has a word of the store, or the name of a helper.
"""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..model import limits
from ..model.option import ARGUMENT_FACTS
from ..model.problems import ConfigDocError, Problem
from ..model.settings import Settings
from ..source.files import parse, read_text
from ..source.locate import Location
from ..source.syntax import FunctionNode, default_nodes, dotted, last_part
from .reads import Read, Site, read_at
from .scopes import UNKNOWN, Evaluator, Expression, Module, NeedsCallError, NeedsChoiceError, Scope, meanings
from .stores import Store

_FUNCTION = re.compile(r"^([ \t]*)(?:async )?def (\w+).*\n(?:(?:\1[ \t)].*|[ \t]*(?:#.*)?)\n)*+", re.MULTILINE)
_HOLDS_NAME = re.compile(r"(?i)name|var|env|setting|flag|option|prefix|suffix|^_?(?:config_)?k(?:eys?)?$")
_HOLDS_FALLBACK = (*ARGUMENT_FACTS["default"].parameters, "fallback")


@dataclass(frozen=True)
class _Pending:
    """A look-up whose name is still to be worked out."""

    name: Expression
    fallback: Expression | None
    if_missing: str
    #: The look-up itself, then each call of a helper around it.
    sites: tuple[Site, ...]
    choices: Mapping[object, Any]


class Scan:
    """The reads of one store in some modules."""

    def __init__(
        self, modules: Sequence[Location], others: Iterable[Location], store: Store, settings: Settings
    ) -> None:
        self._locations = {location.name: location for location in (*others, *modules)}
        self._store = store
        self._settings = settings
        self._load = lru_cache(maxsize=limits.MODULES_KEPT)(self._constants_of)
        #: The functions whose argument is the name, by the name under which they are called.
        self._helpers: dict[str, list[tuple[Scope, _Pending]]] = {}
        self._known_helpers: set[tuple[Location, int, str]] = set()
        self._called: set[Scope] = set()
        self.reads: list[Read] = []
        #: The file and line of each read whose name cannot be known.
        self.unknown: set[tuple[str, int]] = set()
        self.problems: dict[Problem, None] = {}
        #: As UTF-8, since one emoji would make a text four times as large.
        self._contents = {location: self._text_of(location).encode(errors="replace") for location in modules}

    def run(self) -> None:
        """Find the direct reads, then the calls of each helper that turns up, until none is new."""
        own = self._store.words
        shared = sorted({alias for _, text in self.texts_with(own) for alias in _aliases(text, own, r"^")})
        for location, text in self.texts_with([*own, *shared]):
            imports = " ".join(re.findall(r"import (?:\([^)]*|.*)", text)) if shared else ""
            words = [*own, *(alias for alias in shared if re.search(rf"\b{alias}\b", imports))]
            self._scan(location, text, [*words, *_aliases(text, words)], {})
        for _ in range(limits.HELPER_DEPTH):
            helpers, self._helpers = self._helpers, {}
            for location, text in self.texts_with(list(helpers)):
                words = [name for name in helpers if name in text]
                self._scan(location, text, [*words, *_aliases(text, words)], helpers)
            self._note_uncalled(helpers)
        self._note_uncalled(self._helpers)

    def texts_with(self, words: Sequence[str]) -> Iterator[tuple[Location, str]]:
        """Yield each scanned file that has one of the words, with its text."""
        shortest = [word.encode() for word in words if not any(other in word for other in words if other != word)]
        for location, content in self._contents.items():
            if any(word in content for word in shortest):
                yield location, content.decode()

    def _note_uncalled(self, helpers: Mapping[str, list[tuple[Scope, _Pending]]]) -> None:
        for function, pending in (pair for pairs in helpers.values() for pair in pairs):
            if function not in self._called:
                self.unknown.add(pending.sites[-1].place)

    def _text_of(self, location: Location) -> str:
        assert location.file
        try:
            return read_text(location.file)
        except ConfigDocError as error:
            self.problems[error.problem] = None
            return ""

    def _constants_of(self, name: str) -> Module | None:
        location = self._locations.get(name)
        return self._parsed(location, self._text_of(location), []) if location else None

    def _parsed(self, location: Location, text: str, offsets: Sequence[int]) -> Module | None:
        assert location.file
        for source in dict.fromkeys((_without_functions(text, offsets), text)):
            try:
                return Module(location, text, parse(source, location.file), self._load)
            except ConfigDocError as error:
                problem = error.problem
        self.problems[replace(problem, message=f"{problem.message}; what this file reads is not listed")] = None
        return None

    def _scan(
        self, location: Location, text: str, words: list[str], helpers: Mapping[str, list[tuple[Scope, _Pending]]]
    ) -> None:
        offsets = sorted(match.start() for word in set(words) if word in text for match in _whole(word).finditer(text))
        module = self._parsed(location, text, offsets) if offsets else None
        if module is None:
            return
        for site in _sites(module.tree, module.scope, (), _line_numbers(text, offsets)):
            callee = getattr(site.node, "func", None)
            if helpers:
                if (getattr(callee, "attr", None) or getattr(callee, "id", None)) in (*words, "__init__"):
                    self._through_helpers(site, helpers)
            elif isinstance(site.around[0], ast.Expr) and getattr(callee, "attr", "") == "pop":
                continue  # it only removes the name
            elif lookup := self._store.lookup_at(site.node, site.scope):
                fallback = Expression(lookup.fallback, site.scope) if lookup.fallback else None
                self._resolve(_Pending(Expression(lookup.name, site.scope), fallback, lookup.if_missing, (site,), {}))

    def _through_helpers(self, site: Site, helpers: Mapping[str, list[tuple[Scope, _Pending]]]) -> None:
        if not isinstance(site.node, ast.Call):
            return
        for name, is_sure in _callee_names(site.node, site.scope):
            for function, pending in helpers.get(name, ()):
                if any(_is_same(function, outer.scope) for outer in (site, *pending.sites[:-1])):
                    continue  # it calls itself
                if is_sure is True or (is_sure and _is_same(function, is_sure)):
                    self._called.add(function)
                    self._resolve(_called_at(site, site.node, function, pending))

    def _resolve(self, first: _Pending) -> None:
        """Note a read for each name that the look-up may have, or else its function as a helper."""
        waiting = [first]
        for _ in range(limits.NAMES_PER_LOOKUP):
            if not waiting:
                return
            pending = waiting.pop()
            try:
                self._note(pending, Evaluator(pending.choices).value(pending.name))
            except NeedsChoiceError as open_choice:
                choices = ({**pending.choices, open_choice.key: option} for option in open_choice.options)
                waiting += [replace(pending, choices=made) for made in choices]
            except NeedsCallError as need:
                self._add_helper(need, pending)
        self.unknown.add(first.sites[-1].place)

    def _add_helper(self, need: NeedsCallError, pending: _Pending) -> None:
        """Note a function that makes a name from its argument, once for each way in which it does."""
        function = need.function
        own = [name for name in function.parameters if name not in ("self", "cls")]
        is_wrapper = len(pending.sites) > 1
        if not _HOLDS_NAME.search(need.parameter) and (is_wrapper or own[:1] != [need.parameter]):
            self.unknown.add(pending.sites[-1].place)  # the argument is data, which may name a variable at run time
            return
        stand_ins = {name: Expression(ast.Constant(f"<{name}>"), function) for name in own}
        try:
            shape = repr(Evaluator({**pending.choices, function: stand_ins}).value(pending.name))
        except (NeedsChoiceError, NeedsCallError):
            shape = repr(pending.sites[0].place)
        key = function.module.location, getattr(function.node, "lineno", 0), shape
        if key not in self._known_helpers:
            self._known_helpers.add(key)
            self._helpers.setdefault(_called_as(function), []).append((function, pending))

    def _note(self, pending: _Pending, name: object) -> None:
        if isinstance(name, list | tuple):  # as in `envvar=["A", "B"]`
            for each in name:
                self._note(pending, each)
        if isinstance(name, bytes):
            name = name.decode(errors="replace")
        if isinstance(name, str) and name:
            self.reads.append(
                read_at(name, pending.sites, pending.fallback, pending.if_missing, pending.choices, self._settings)
            )
        elif name is UNKNOWN:
            self.unknown.add(pending.sites[-1].place)


@lru_cache(maxsize=1024)
def _whole(word: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(word)}b?\b")


def _aliases(text: str, words: Sequence[str], start: str = "") -> set[str]:
    """Return the names that `import ... as` and assignments give to what ends in one of the words."""
    found: set[str] = set()
    for word in (word for word in words if word in text):
        for match in re.finditer(rf"{re.escape(word)}(?: as (\w+)|(?:\.get|\.copy\(\))?(?= *[,)\n]| if | or ))", text):
            line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
            assigned = re.findall(rf"{start}(\w+)(?:: [^=]+)? ?= ?(?:dict\(|\w+ or |.* else )?[\w.]*$", line)
            found.update([match[1]] if match[1] and not start else assigned)
    return found


def _without_functions(text: str, offsets: Sequence[int]) -> str:
    """Return the text with an empty body for each function that holds none of the offsets. Lines keep their numbers."""

    def emptied(match: re.Match[str]) -> str:
        body = match[0]
        is_wanted = match[2] == "__init__" or bisect_left(offsets, match.start()) < bisect_left(offsets, match.end())
        if is_wanted or body.count('"""') % 2 or body.count("'''") % 2:  # the match ends inside a string
            return body
        return f"{match[1]}def {match[2]}(): pass" + "\n" * body.count("\n")

    return _FUNCTION.sub(emptied, text)


def _line_numbers(text: str, offsets: Sequence[int]) -> list[int]:
    numbers, line, done = [], 1, 0
    for offset in offsets:
        line += text.count("\n", done, offset)
        done = offset
        numbers.append(line)
    return numbers


def _sites(node: ast.AST, scope: Scope, around: tuple[ast.AST, ...], lines: Sequence[int]) -> Iterator[Site]:
    """Yield each expression that has one of the lines, with the nodes around it."""
    around = (node, *around)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr | ast.stmt):
            first = min([child.lineno, *(part.lineno for part in getattr(child, "decorator_list", ()))])
            if bisect_left(lines, first) == bisect_left(lines, (child.end_lineno or first) + 1):
                continue
        if isinstance(child, ast.Call | ast.Subscript | ast.Compare | ast.Attribute):
            yield Site(child, scope, around)
        if not isinstance(child, ast.Constant | ast.Name):
            is_body = isinstance(node, ast.ClassDef | FunctionNode) and isinstance(child, ast.stmt)
            yield from _sites(child, scope.inner(node) if is_body else scope, around, lines)  # type: ignore[arg-type]


def _called_as(function: Scope) -> str:
    """Return the name by which a function is called. A constructor goes by that of its class."""
    name = getattr(function.node, "name", "")
    return _called_as(function.outer) if name == "__init__" and function.outer else name


def _is_same(function: Scope, other: Scope) -> bool:
    """Return whether two scopes are of one definition, or of a class and its constructor. A file is parsed anew."""
    return function.module.location == other.module.location and _called_as(function) == _called_as(other)


def _callee_names(call: ast.Call, scope: Scope) -> Iterator[tuple[str, Scope | bool]]:
    """Yield the names of what the call may call, each with its definition, or with whether the name alone tells."""
    callees = [call.func]
    if getattr(call.func, "attr", "") == "__init__" and scope.outer and isinstance(scope.outer.node, ast.ClassDef):
        callees = scope.outer.node.bases
    for callee in callees:
        name = getattr(callee, "attr", None) or last_part(dotted(callee))
        found = [meaning for meaning in meanings(callee, scope) if isinstance(meaning, Scope)]
        yield from ((_called_as(definition), definition) for definition in found)
        if not found:  # a method of an object that is not known, which only a telling name identifies
            yield name, bool(re.search(r"(?i)env|secret|setting|config", name))


def _called_at(site: Site, call: ast.Call, function: Scope, pending: _Pending) -> _Pending:
    """Return a helper's look-up with the arguments of one call."""
    assert isinstance(function.node, FunctionNode) and function.outer
    parameters = [name for name in function.parameters if name not in ("self", "cls")]
    positional = [node for node in call.args if not isinstance(node, ast.Starred) and dotted(node) != "self"]
    given = dict(zip(parameters, positional, strict=False)) | {item.arg or "": item.value for item in call.keywords}
    arguments = {name: Expression(node, function.outer) for name, node in default_nodes(function.node).items()}
    arguments |= {name: Expression(node, site.scope) for name, node in given.items()}
    pending = replace(pending, sites=(*pending.sites, site), choices={**pending.choices, function: arguments})
    # A helper that takes a default applies it, even where that is not at the look-up itself.
    own = next((name for name in parameters if name in _HOLDS_FALLBACK and name in arguments), None)
    return replace(pending, fallback=arguments[own]) if own else pending
