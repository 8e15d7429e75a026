"""Find the likely targets of a package, for `configdoc find`.

The text of each file gives a first guess, and only the best guesses are read as targets.
"""

import ast
import contextlib
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..loaders.targets import find_module
from ..model import limits
from ..model.file_kinds import SYNTAXES, file_kind
from ..model.problems import ConfigDocError
from ..source.locate import Location, own_modules
from ..source.sources import Sources
from ..source.syntax import FunctionNode, default_nodes, flatten, names_bound, names_loaded, string_of
from . import Project

_SETTINGS = re.compile(r"(?i)settings|config|conf$|defaults|prefs|knobs|env(?:s|ironment\w*|_?vars)$")
_MAYBE_SETTINGS = re.compile(r"(?i)options|flags|args|arguments|const|params|schema|^_*(?:cli|app|main|init)_*$")
_DECLARING_CALLS = ("add_argument(", "option(", "Option(", "Opt(", "DEFINE_", "add_config_value(", "addini(", "Field(")
_DECLARING = (*_DECLARING_CALLS, "getenv(", "environ.get(", "help=", "config=True", '"default":', '"help":')
_TABLES_OF_DEFAULTS = ("default_config = ", "DEFAULT_CONFIG = ", "DEFAULTS = ", "default_settings = ")
_ASSIGNING = re.compile(r"""\n {0,8}(?:self\.)?["']?\w+["']?(?:: [^\n]+| = )""")
_NOT_A_PACKAGE = re.compile(r"tests?|testing|docs?|examples?|tools|scripts|setup|noxfile|conftest|manage|test_\w+")
#: The words that a package has if it may use the store of a look-up target.
_LOOKUPS = {"flask": "@flask", "django.conf": "@django"}
_LOOKUPS |= dict.fromkeys(("environ", "getenv", "envvar", "BaseSettings", "decouple"), "@env")


class Found(NamedTuple):
    """A target that has options."""

    target: str
    options: int
    #: Higher for a target that a maintainer is likelier to name.
    rank: float


def packages_in(folder: Path) -> list[str]:
    """Return the packages of a project's folder or of its `src`, else its modules."""
    for pattern in ("*/__init__.py", "*.py"):
        paths = [path.relative_to(home) for home in (folder, folder / "src") for path in sorted(home.glob(pattern))]
        names = [path.parts[0].removesuffix(".py") for path in paths]
        if packages := [name for name in names if name.isidentifier() and not _NOT_A_PACKAGE.fullmatch(name)]:
            return packages
    return []


def find_targets(project: Project, package: str, progress: Callable[[str], None]) -> list[Found]:
    """Return the targets of a package that have options, best first."""
    sources = Sources(project.source_cache)
    groups = list(_groups(sources, find_module(sources, package)))
    found: list[Found] = []
    for number, (weight, targets) in enumerate(groups, 1):
        progress(f"reading {package} ({number} of {len(groups)})")
        if all(item.target not in targets for item in found):
            found += islice(filter(None, (_read(project, target, weight) for target in targets)), 1)
        project.forget_sources()
    return sorted(found, key=lambda item: (-item.rank, item.target))


def _groups(sources: Sources, root: Location) -> Iterator[tuple[float, list[str]]]:
    """Yield lists of targets to try until one has options, each with how much speaks for it."""
    guesses: dict[Location, float] = {}
    lookups = set()
    for module in own_modules(root):
        text = sources.text(module)
        guesses[module] = 0 if ".migrations." in module.name else _guess(module, root, text)
        lookups |= {kind for word, kind in _LOOKUPS.items() if kind not in lookups and word in text}
    best_guess = max(guesses.values(), default=0)
    likely = [module for module, guess in guesses.items() if 3 * guess > best_guess]
    for module in sorted(likely, key=lambda module: -guesses[module])[: limits.MODULES_TRIED]:
        with contextlib.suppress(ConfigDocError):
            body, weight = sources.open(module).tree.body, _weight(module, root)
            yield weight, [f"{module.name}:{name}".rstrip(":") for name in _likeliest(body)]
            if guesses[module] == best_guess:  # reading those of every module would take long
                yield from ((weight / 2, [f"{module.name}:{name}"]) for name in _models(body))
    yield from ((2.0, [f"{root.name}:{kind}"]) for kind in sorted(lookups))
    yield from ((3.0, [path]) for path in _data_files(root)[: limits.MODULES_TRIED])


def _weight(module: Location, root: Location) -> float:
    """Return how much a module's name and depth speak for it."""
    *folders, name = module.name.split(".")
    weight = 4.0 if _SETTINGS.search(name) else 1.5 if _MAYBE_SETTINGS.search(name) or module == root else 1.0
    if any(map(_SETTINGS.search, folders[1:])):
        return max(weight, 2.5)
    return weight / math.sqrt(max(len(folders) - root.name.count("."), 1))


def _guess(module: Location, root: Location, text: str) -> float:
    is_named = any(map(_SETTINGS.search, module.name.split(".")[1:] or [module.name]))
    is_named = is_named or any(table in text for table in _TABLES_OF_DEFAULTS)
    may_assign = is_named or "const" in module.name or not root.folders
    size = sum(map(text.count, _DECLARING)) + (len(_ASSIGNING.findall(text)) if may_assign else 0)
    return _weight(module, root) * math.log1p(size + is_named)


def _likeliest(body: list[ast.stmt]) -> list[str]:
    """Return the names of the objects that look most like a list of options. The module itself has an empty one."""
    decorators = [part for node in body for part in getattr(node, "decorator_list", ()) if isinstance(part, ast.Call)]
    calls = [node for node in flatten(body) if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)]
    members = [member for node in body if isinstance(node, ast.ClassDef) for member in node.body]
    defaults = [member for member in members if "default" in names_bound(member)]  # a class for each option
    sizes = dict(_objects(body, "")) | {"": _assignments(flatten(body)) + len([*decorators, *calls, *defaults])}
    best = sorted(filter(sizes.__getitem__, sizes), key=lambda inner: -sizes[inner])[:2]
    return list(dict.fromkeys([*best, ""]))


def _models(body: list[ast.stmt]) -> list[str]:
    """Return the public classes that are named as settings, but for those that another class holds or extends."""
    classes = [node for node in body if isinstance(node, ast.ClassDef)]
    used = {name for cls in classes for name in names_loaded([cls]) - {cls.name}}
    names = [cls.name for cls in classes if re.fullmatch(r"(?!_)\w*(Settings|Config)", cls.name)]
    return [name for name in names if name not in used][: limits.MODULES_TRIED]


def _objects(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, int]]:
    """Yield each object that may be a target, with a rough count of what looks like an option in it."""
    for statement in body:
        is_table = isinstance(getattr(statement, "value", None), ast.Dict | ast.Call | ast.List | ast.Tuple)
        names = [name for name in names_bound(statement) if not name.startswith("__")]
        if names and (is_table or isinstance(statement, ast.ClassDef | FunctionNode)):
            if size := _size(statement) * (2 if _SETTINGS.search(names[0]) else 1):
                yield prefix + names[0], size
        if isinstance(statement, ast.ClassDef):
            yield from _objects(statement.body, f"{prefix}{statement.name}.")


def _size(statement: ast.stmt) -> int:
    """Count a function's declaring calls, a table's items, or a class's assignments, parameters and constants."""
    if isinstance(statement, FunctionNode):
        return len(list(filter(_is_declaring_call, ast.walk(statement))))
    if not isinstance(statement, ast.ClassDef):
        return max(len(getattr(node, "keys", None) or getattr(node, "elts", ())) for node in ast.walk(statement))
    size = _assignments(statement.body) + sum(getattr(member, "name", "").isupper() for member in statement.body)
    for member in statement.body:
        if isinstance(member, FunctionNode) and member.name == "__init__":
            size += max(_assignments(member.body), len(default_nodes(member)))
    return size


def _assignments(body: Iterable[ast.stmt]) -> int:
    return sum(isinstance(statement, ast.Assign | ast.AnnAssign) for statement in body)


def _is_declaring_call(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr="setdefault" | "add_config_value")):
            return True
        case ast.Call(args=[first, *_], keywords=keywords) if string_of(first):
            return any(keyword.arg in ("help", "default", "doc") for keyword in keywords)
    return isinstance(node, ast.Dict) and "help" in map(string_of, node.keys)


def _data_files(root: Location) -> list[str]:
    """Return the files of defaults and the schemas near the top of the package."""
    files = [path for folder in root.folders for pattern in ("*", "*/*") for path in sorted(folder.glob(pattern))]
    named = re.compile(rf"(?i)default|config|settings|(?<!\w)schema\.|^{re.escape(root.name)}[._-]")
    return [
        os.path.relpath(path)
        for path in files
        if file_kind(path) in SYNTAXES and named.search(path.name) and "test" not in path.parent.name
    ]


def _read(project: Project, target: str, weight: float) -> Found | None:
    try:
        count = len(project.read_alone(target).listed())
    except ConfigDocError:
        return None
    return Found(target, count, weight * math.log1p(count)) if count else None
