"""Find every look-up in a package, also through the package's own helper functions.

Most of a large package is never parsed: only the functions whose text has a word of the store, or the name of a helper.
"""

import ast
import gc
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, ValuesView
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, pairwise

from ..model import limits
from ..model.option import ARGUMENT_FACTS
from ..model.problems import ConfigDocError, Problem
from ..model.settings import Settings
from ..source.files import parse, read_text
from ..source.locate import Location
from ..source.syntax import FunctionNode, default_nodes, dotted
from .reads import Lookup, Read, Site, Store, read_of
from .scopes import UNKNOWN, Evaluator, Expression, Module, NeedsCallError, NeedsChoiceError, Scope, meanings

_FUNCTION = re.compile(r"^([ \t]*)(?:async )?def (\w+).*\n(?:(?:\1[ \t)].*|[ \t]*(?:#.*)?)\n)*+", re.MULTILINE)
_HOLDS_NAME = re.compile(r"(?i)name|var|env|setting|flag|option|prefix|suffix|^_?(?:config_)?k(?:eys?)?$")
_HOLDS_FALLBACK = (*ARGUMENT_FACTS["default"].parameters, "fallback")
#: A function whose argument is the name, and the look-up in it.
_Helper = tuple[Scope, Lookup]


class Scan:
    """The reads of one store in some modules. The `others` of their package only lend their constants."""

    def __init__(self, modules: list[Location], others: list[Location], store: Store, settings: Settings) -> None:
        self._locations = {location.name: location for location in (*others, *modules)}
        self._store = store
        self._settings = settings
        self._load = lru_cache(maxsize=limits.MODULES_KEPT)(self._constants_of)
        #: By the function's place, and the way in which it makes the name.
        self._helpers: dict[tuple[Location, int, str], _Helper] = {}
        self._called: set[Scope] = set()
        self.reads: list[Read] = []
        #: The place of each read whose name cannot be known.
        self.unknown: set[tuple[Location, int]] = set()
        self.problems: dict[Problem, None] = {}
        #: As UTF-8, since one emoji would make a text four times as large.
        self._contents = {location: self._text_of(location).encode(errors="replace") for location in modules}

    def run(self) -> None:
        """Find the direct reads, then the calls of each helper that turns up, until none is new."""
        self._find_direct_reads(self._store.words)
        done = 0
        for _ in range(limits.HELPER_DEPTH):
            helpers = list(self._helpers.values())[done:]
            done += len(helpers)
            self._find_calls(helpers)
        self.unknown |= {lookup.place for function, lookup in self._helpers.values() if function not in self._called}

    def texts_with(self, words: Collection[str]) -> Iterator[tuple[Location, str]]:
        """Yield each scanned file that has one of the words, with its text."""
        shortest = [word.encode() for word in words if not any(other in word for other in words if other != word)]
        for location, content in self._contents.items():
            if any(word in content for word in shortest):
                yield location, content.decode()

    def _find_direct_reads(self, own: Sequence[str]) -> None:
        shared = {alias for _, text in self.texts_with(own) for alias in _aliases(text, own, r"^")}
        for location, text in self.texts_with([*own, *shared]):
            imports = " ".join(re.findall(r"import (?:\([^)]*|.*)", text)) if shared else ""
            words = {*own, *shared.intersection(re.findall(r"\w+", imports))}
            self._visit(location, text, words | _aliases(text, words), self._note_direct)

    def _find_calls(self, helpers: list[_Helper]) -> None:
        names = {function.name for function, _ in helpers}
        for location, text in self.texts_with(names):
            words = {name for name in names if name in text and re.search(rf"{name}\b(?<!\w{name})", text)}
            words |= _aliases(text, words)
            self._visit(location, text, words, partial(self._follow_call, helpers, {*words, "__init__"}))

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

    def _visit(self, location: Location, text: str, words: Iterable[str], act: Callable[[Site], None]) -> None:
        """Act on each expression of a file that shares a line with one of the words."""
        offsets = sorted(match.start() for word in words for match in re.finditer(rf"{re.escape(word)}b?\b", text))
        gc.collect(0)  # the last file's tree is cheap to free now, and dear once it has aged
        if offsets and (module := self._parsed(location, text, offsets)):
            breaks = accumulate(text.count("\n", start, end) for start, end in pairwise([0, *offsets]))
            for site in _sites(module.tree, module.scope, (), [count + 1 for count in breaks]):
                act(site)

    def _note_direct(self, site: Site) -> None:
        if lookup := self._store.lookup_at(site):
            self._resolve(lookup)

    def _follow_call(self, helpers: list[_Helper], words: set[str], site: Site) -> None:
        call = site.node
        if not isinstance(call, ast.Call) or _last_word(call.func) not in words:
            return
        for callee in _callees(call, site.scope):
            for function, lookup in helpers:
                is_meant = callee == function.name if isinstance(callee, str) else _is_same(function, callee)
                if is_meant and not any(_is_same(function, outer.scope) for outer in (site, *lookup.sites[:-1])):
                    self._called.add(function)
                    self._resolve(_called_at(site, call, function, lookup))

    def _resolve(self, first: Lookup) -> None:
        """Note a read for each name that the look-up may have, or else its function as a helper."""
        waiting = [first]
        for _ in range(limits.NAMES_PER_LOOKUP):
            if not waiting:
                return
            lookup = waiting.pop()
            try:
                self._note(lookup, Evaluator(lookup.choices).value(lookup.name))
            except NeedsChoiceError as need:
                waiting += [replace(lookup, choices={**lookup.choices, need.key: option}) for option in need.options]
            except NeedsCallError as need:
                self._add_helper(need.function, need.parameter, lookup)
        self.unknown.add(first.place)

    def _add_helper(self, function: Scope, parameter: str, lookup: Lookup) -> None:
        """Note a function that makes a name from its argument, once for each way in which it does."""
        is_wrapper = len(lookup.sites) > 1
        if not _HOLDS_NAME.search(parameter) and (is_wrapper or function.parameters[0] != parameter):
            self.unknown.add(lookup.place)  # the argument is data, which may name a variable at run time
            return
        stand_ins = {name: Expression(ast.Constant(f"<{name}>"), function) for name in function.parameters}
        shape = Evaluator({**lookup.choices, function: stand_ins}).settled(lookup.name)
        way = str(lookup.sites[0].node.lineno if shape is UNKNOWN else shape)
        key = function.module.location, getattr(function.node, "lineno", 0), way
        self._helpers.setdefault(key, (function, lookup))

    def _note(self, lookup: Lookup, name: object) -> None:
        if isinstance(name, list | tuple | ValuesView):  # as in `envvar=["A", "B"]`
            for each in name:
                self._note(lookup, each)
        if isinstance(name, bytes):
            name = name.decode(errors="replace")
        if isinstance(name, str) and name:
            self.reads.append(read_of(name, lookup, self._settings))
        elif name is UNKNOWN:
            self.unknown.add(lookup.place)


def _aliases(text: str, words: Iterable[str], start: str = "") -> set[str]:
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


def _is_same(function: Scope, other: Scope) -> bool:
    """Return whether two scopes are of one definition, or of a class and its constructor. A file is parsed anew."""
    return function.name == other.name and function.module.location == other.module.location


def _last_word(callee: ast.expr) -> str:
    return getattr(callee, "attr", None) or getattr(callee, "id", "")


def _callees(call: ast.Call, scope: Scope) -> Iterator[Scope | str]:
    """Yield each definition that the call may call. A method of an unknown object goes by its name, if that tells."""
    callees = [call.func]
    if _last_word(call.func) == "__init__" and scope.outer and isinstance(scope.outer.node, ast.ClassDef):
        callees = scope.outer.node.bases
    for callee in callees:
        found = [meaning for meaning in meanings(callee, scope) if isinstance(meaning, Scope)]
        yield from found or re.findall(r"(?i).*(?:env|secret|setting|config).*", _last_word(callee))


def _called_at(site: Site, call: ast.Call, function: Scope, lookup: Lookup) -> Lookup:
    """Return a helper's look-up with the arguments of one call."""
    assert isinstance(function.node, FunctionNode) and function.outer
    positional = [node for node in call.args if not isinstance(node, ast.Starred) and dotted(node) != "self"]
    given = dict(zip(function.parameters, positional, strict=False))
    given |= {item.arg or "": item.value for item in call.keywords}
    arguments = {name: Expression(node, function.outer) for name, node in default_nodes(function.node).items()}
    arguments |= {name: Expression(node, site.scope) for name, node in given.items()}
    lookup = replace(lookup, sites=(*lookup.sites, site), choices={**lookup.choices, function: arguments})
    # A helper that takes a default applies it, even where that is not at the look-up itself.
    own = next((name for name in function.parameters if name in _HOLDS_FALLBACK and name in arguments), None)
    return replace(lookup, fallback=arguments[own]) if own else lookup
