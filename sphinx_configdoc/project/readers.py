"""Find which components read each option.

Cheap tests on a file's text find the places that might read one. Only the code around those is parsed.
"""

import ast
import contextlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from ..model.problems import Code, ConfigDocError, Problem
from ..source.code_text import STRING, without_comments
from ..source.files import absolute_module, parse, read_text, stamp
from ..source.locate import Location, Locator, modules_in
from ..source.syntax import last_part, string_of

#: A name that may be read from an unknown object: `"size"`, or `options.size`.
_LOOSE_NAME = re.compile(rf"""["'](\w+)["']|{STRING}|#.*|\.(\w+)\b(?!\s*=[^=])""")
#: An attribute in the field of an f-string.
_IN_BRACES = re.compile(r"\.(\w++)(?=[^{}\n]{0,200}+\})")
#: A plain import, a star import, or a shorthand such as `b = a.c`: these can bind a name without naming a holder.
_ANY_BINDING = r"import(?<![\w.] import)|import \*|= (?!(?:None|True|False|self)\b)[\w.]++ *+(?:\n|$)"
_FIRST_INDENT = re.compile(r"\n([ \t]*+)\S")
#: Stands before each place that might read an option.
_MARK = "\0"
#: What follows a holder in `a.b`, `a["b"]`, `getattr(a, "b")` or `a.get("b")`.
_ACCESS = r"""(?=[\s)\]"'\\]*(?:(?:\.\s*get\(|[\[,])\s*["']|\.\s*)((?<=["'])[\w-]+|\w+))"""
_ASSIGNED = re.compile(r"(?<![\w.])(\w+) *= *(?=[\w.( ]*$)")
_FROM_IMPORT = re.compile(r"from[\s\\]*+([\w.]+)[\s\\]*\bimport\b([ \t]*+\((?:[^)#]++|#.*+)*+\)|(?:.*\\\n)*+.*)")
_DEFINITIONS = ("def ", "async def ", "class ")
_SCOPES = frozenset(
    {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef}
    | {ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp}
)
#: Nodes, and the other contents of fields, that hold nothing of interest.
_LEAVES = frozenset({ast.Name, ast.Constant, ast.Load, ast.Store, ast.alias, str, int, bool, type(None)})
#: Among the names of a scope, this one stands for all the modules of its star imports.
_STAR = "*"
#: The nodes of one scope, by their class.
_Nodes = dict[type, list[Any]]
_Progress = Callable[[Sequence[Location]], Iterable[Location]]


@dataclass(frozen=True)
class Scanned:
    """What one file reads, as far as it has been asked."""

    stamp: tuple[int, int] | None
    #: The names that it was searched for.
    asked: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    problem: Problem | None = None


@dataclass
class Usage:
    """Which components read which options."""

    components: Mapping[str, Sequence[str]]
    locator: Locator
    #: By path. A Sphinx build keeps this for the next one.
    cache: dict[str, Scanned] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    #: The names for which every file's entry in the cache is known to be current.
    _searched: frozenset[str] = frozenset()

    @property
    def is_active(self) -> bool:
        """Whether there are components to tell apart."""
        return len(self.components) > 1

    def component_of(self, module: str) -> str | None:
        """Return the component with the most specific package that holds the module."""
        packages = [(package, name) for name, packages in self.components.items() for package in packages]
        holders = [pair for pair in packages if f"{module}.".startswith(f"{pair[0]}.")]
        return max(holders)[1] if holders else None

    @cached_property
    def _files(self) -> dict[Location, str]:
        """Every module of the components, with the component that it belongs to."""
        files: dict[Location, str] = {}
        for package in (package for packages in self.components.values() for package in packages):
            if found := self.locator.find(package):
                files |= {module: self.component_of(module.name) or "" for module in modules_in(found)}
            else:
                message = f"cannot find the component package {package!r}{self.locator.suggestion(package)}"
                self.problems.append(Problem(Code.SETTING, message))
        return files

    def readers(self, names: Iterable[str], progress: _Progress = iter) -> dict[str, frozenset[str]]:
        """Return the components that read each of the dotted names, for those that any reads."""
        wanted = frozenset(names)
        if not self.is_active or not wanted:
            return {}
        if not wanted <= self._searched:
            self._scan(wanted, progress)
        found: dict[str, frozenset[str]] = {}
        for file, component in self._files.items():
            scanned = self.cache[str(file.file)]
            found |= {name: found.get(name, frozenset()) | {component} for name in scanned.reads & wanted}
            if scanned.problem and scanned.problem not in self.problems:
                self.problems.append(scanned.problem)
        return found

    def might_read(self, names: set[str]) -> set[str]:
        """Return those of the short names that some component might read in a way that the scan cannot follow."""
        found: set[str] = set()
        for file in self._files:
            with contextlib.suppress(ConfigDocError):  # the scan has reported it
                text = read_text(file.file) if file.file else ""
                if any(name in text for name in names - found):
                    found |= names.intersection(map("".join, _LOOSE_NAME.findall(text) + _IN_BRACES.findall(text)))
        return found

    def _scan(self, wanted: frozenset[str], progress: _Progress) -> None:
        """Search each file for those of the wanted names that it was not yet searched for."""
        for path in (str(file.file) for file in self._files):
            if path not in self.cache or self.cache[path].stamp != stamp(path):
                self.cache[path] = Scanned(stamp(path))
        stale = [file for file in self._files if not wanted <= self.cache[str(file.file)].asked]
        search_after = cache(lambda asked: _Search(wanted - asked, wanted | asked))
        for file in progress(stale) if stale else ():
            known = self.cache[str(file.file)]
            self.cache[str(file.file)] = search_after(known.asked).scan(file, known)
        self._searched = wanted


class _Search:
    """Searches files for dotted names. `total` also holds those that the files were searched for before."""

    def __init__(self, names: frozenset[str], total: frozenset[str]) -> None:
        self._names = names
        self._total = total
        self._options = set(map(last_part, names))
        holders = {name.rpartition(".")[0] for name in names} - {""}
        inner = {holder for holder in holders if holder.rpartition(".")[0] in holders}
        self._outer_holders = set(map(last_part, holders - inner))
        #: One of these is searched for only where the text takes it from another holder, or imports it.
        self._inner_holders = set(map(last_part, inner))
        self._packages = {part for holder in holders - inner for part in holder.split(".")}

    def scan(self, file: Location, known: Scanned) -> Scanned:
        """Return what is known of the file once it has been searched."""
        try:
            return replace(known, asked=self._total, reads=known.reads | self._reads(file))
        except ConfigDocError as error:
            message = f"skipped in the search for readers: {error.problem.message}"
            return Scanned(known.stamp, self._total, problem=replace(error.problem, message=message))

    def _reads(self, file: Location) -> set[str]:
        assert file.file
        text = read_text(file.file)
        suspects, holders = self._suspects(text)
        if not suspects:
            return set()
        try:
            tree = parse(_excerpt(text, suspects, holders | self._packages), file.file)
        except ConfigDocError:  # the excerpt may be at fault, and its lines are not the file's
            tree = parse(text, file.file)
        return _reads_in(tree, file, self._options) & self._names

    def _suspects(self, text: str) -> tuple[list[int], set[str]]:
        """Return the offsets at which the text might read an option, in order, and the names that it gives holders."""
        holders = [holder for holder in self._outer_holders if holder in text]
        endings = (".", *holders, *self._inner_holders)
        statements = _FROM_IMPORT.findall(text) if holders or "from ." in text else []
        imports = " ".join(names for module, names in statements if module.endswith(endings))
        imported = set(re.findall(r"\w+", text if "*" in imports else imports))
        offsets = []
        for option in self._options & imported:
            for name in (option, *_other_names(option, imports)):
                offsets += [match.start() for match in re.finditer(rf"{name}\b(?<![\w.]{name})", text)]
        holders += self._inner_holders & imported
        for holder in holders:  # the list grows
            accesses = list(re.finditer(re.escape(holder) + _ACCESS, text))
            offsets += [match.start() for match in accesses if match[1] in self._options]
            inner = self._inner_holders.intersection(match[1] for match in accesses)
            holders += inner.union(_other_names(holder, text)).difference(holders)
        return sorted(offsets), set(holders)


def _other_names(name: str, text: str) -> Iterator[str]:
    """Yield `new` for `import name as new` and for `new = package.name`."""
    for match in re.finditer(rf"{re.escape(name)}(?:\s+as\s+(\w+)|[ \t)]*(?=$|[;#]))", text, re.MULTILINE):
        line_start = text.rfind("\n", 0, match.start()) + 1
        yield from [match[1]] if match[1] else _ASSIGNED.findall(text, line_start, match.start())


def _excerpt(text: str, suspects: list[int], holders: set[str]) -> str:
    """Return the statements that hold a suspect offset or can bind a holder's name, within those that enclose them."""
    marked = _MARK.join(text[start:end] for start, end in pairwise([0, *suspects, len(text)]))
    flat = without_comments(marked, in_strings=" ")  # now all indentation is that of code
    binding = re.compile("|".join([_ANY_BINDING, *(rf"{re.escape(name)}\b(?!\.)" for name in sorted(holders))]))
    return _pruned(f"\n{flat}", binding).replace(_MARK, "")


def _pruned(block: str, binding: re.Pattern[str]) -> str:
    """Return the statements of a block that hold a mark or a binding, and likewise of the blocks in them."""
    indent = first[1] if (first := _FIRST_INDENT.search(block)) else ""
    # What separates the statements at this indentation. A decorator counts as a statement.
    between = re.compile(rf"\n{indent}(?!(?:else|elif|except|finally)\b)(?=[^\s)\]}}])@?")
    inner_block = re.compile(rf":((?:\s*\n{indent}[ \t]++\S.*+)++)")
    kept = [
        inner_block.sub(lambda match: ":" + _pruned(match[1], binding), statement)
        for statement in between.split(block)
        if _MARK in statement or (not statement.startswith(_DEFINITIONS) and binding.search(statement))
    ]
    return "".join(f"\n{indent}{statement}" for statement in kept or ["pass"])


def _reads_in(tree: ast.Module, location: Location, options: Set[str]) -> set[str]:
    """Return the dotted names that the file reads through an import, at least those that end in `options`."""
    found: set[str] = set()
    pending: list[tuple[ast.AST, dict[str, str]]] = [(tree, {})]
    while pending:
        scope, outer = pending.pop()
        nodes = _own_nodes(scope)
        names = _bindings(nodes, outer, location)
        # Methods do not see the names of their class.
        passed_on = outer if isinstance(scope, ast.ClassDef) else names
        pending += [(inner, passed_on) for kind in _SCOPES & nodes.keys() for inner in nodes[kind]]
        for node in _candidates(nodes, names, options):
            found.update(_resolved(node, names))
    return found


def _own_nodes(scope: ast.AST) -> _Nodes:
    """Return the nodes of a scope, without those of the scopes in it. `ast.iter_child_nodes` is much slower."""
    nodes: _Nodes = defaultdict(list)
    pending = list(vars(scope).values())
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is list:
            pending += node
            continue
        nodes[kind].append(node)
        if kind not in _LEAVES and kind not in _SCOPES:
            for name in node._fields:
                pending.append(getattr(node, name))
    return nodes


def _candidates(nodes: _Nodes, names: dict[str, str], options: Set[str]) -> list[ast.expr]:
    """Return the expressions that are read, and that may end in the name of an option."""
    found = [node for node in nodes[ast.Attribute] if node.attr in options]
    found += [node for node in nodes[ast.Name] if names.get(node.id, node.id).rpartition(".")[2] in options]
    found += [node for node in nodes[ast.Subscript] if type(node.slice) is ast.Constant]
    found = [node for node in found if type(node.ctx) is ast.Load]
    found += [node for node in nodes[ast.Call] if not options.isdisjoint(map(string_of, node.args[:2]))]
    return found + [statement.target for statement in nodes[ast.AugAssign]]


def _bindings(nodes: _Nodes, outer: dict[str, str], location: Location) -> dict[str, str]:
    """Return what each name that is visible in a scope stands for: a dotted name, or nothing if it is a local value."""
    stores = [node.id for node in nodes[ast.Name] if not isinstance(node.ctx, ast.Load)]
    stores += [node.arg for node in nodes[ast.arg]]
    imported: dict[str, str] = {}
    for alias in (alias for node in nodes[ast.Import] for alias in node.names):
        module = alias.name if alias.asname else alias.name.partition(".")[0]
        imported[alias.asname or module] = module
    for node in nodes[ast.ImportFrom]:
        module = absolute_module(location, node)
        if node.names[0].name == _STAR:
            imported[_STAR] = f"{imported.get(_STAR, '')} {module}"
        else:
            imported |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
    names = outer | dict.fromkeys(stores, "") | imported
    stored_once = {name for name, count in Counter(stores).items() if count == 1} - imported.keys()
    for node in reversed(nodes[ast.Assign]):  # shorthands such as `cfg = package.config`
        if getattr(node.targets[0], "id", "") in stored_once and isinstance(node.value, ast.Name | ast.Attribute):
            names[node.targets[0].id] = next(iter(_resolved(node.value, names)), "")
    return names


def _resolved(node: ast.AST, names: dict[str, str]) -> list[str]:
    """Return the dotted names that an expression may read. Only star imports make it more than one."""
    path = ""
    while not isinstance(node, ast.Name):
        match node:
            case (
                ast.Attribute(value=holder, attr=key)
                | ast.Subscript(value=holder, slice=ast.Constant(value=str(key)))
                | ast.Call(func=ast.Name(id="getattr"), args=[holder, ast.Constant(value=str(key)), *_])
                | ast.Call(func=ast.Attribute(value=holder, attr="get"), args=[ast.Constant(value=str(key)), *_])
            ):
                node, path = holder, f".{key}{path}"
            case _:
                return []
    if node.id not in names:
        return [f"{module}.{node.id}{path}" for module in names.get(_STAR, "").split()]
    return [names[node.id] + path] if names[node.id] else []
