"""Find the likely targets of a package, for `configdoc find`.

The text of each file gives a first guess, and only the best guesses are read as targets.
"""

from __future__ import annotations

import ast
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..loaders.targets import find_module
from ..model import limits
from ..model.file_kinds import SYNTAXES, file_kind
from ..model.problems import ConfigDocError
from ..source.locate import Location, own_modules
from ..source.sources import Sources
from ..source.syntax import FunctionNode, default_nodes, flatten, names_bound, names_loaded, string_of
from . import Project

_SETTINGS = re.compile(r"(?i)settings|config|conf$|defaults|prefs|knobs|env(?:s|ironment\w*|_?vars)$")
_MAYBE_SETTINGS = re.compile(
    r"(?i)options|flags|args|arguments|const|params|^_?(?:cli|app|main|__main__|__init__)$|schema"
)
_DECLARING = (
    "add_argument(",
    "addoption(",
    "option(",
    "Option(",
    "Opt(",
    "help=",
    "config=True",
    "DEFINE_",
    '"default":',
    '"help":',
    "add_config_value(",
    "addini(",
    "Field(",
    "getenv(",
    "environ.get(",
)
_ASSIGNING = re.compile(r"""\n {0,8}(?:self\.)?["']?\w+["']?(?:: [^\n]+| = )""")
#: Each look-up target, with a word that a package has if it may use the target's store.
_LOOKUPS = {"@env": "environ", "@flask": "flask", "@django": "django.conf"}


@dataclass(frozen=True)
class Found:
    """A target that has options."""

    target: str
    options: int
    #: Higher for a target that a maintainer is likelier to name.
    rank: float


def packages_in(folder: Path) -> list[str]:
    """Return the packages of a project's folder or of its `src`, else its modules."""
    folders = [folder, folder / "src"]
    packages = [path.parent.name for home in folders for path in sorted(home.glob("*/__init__.py"))]
    modules = [path.stem for home in folders for path in sorted(home.glob("*.py"))]
    left_out = re.compile(r"tests?|testing|docs?|examples?|tools|scripts|setup|noxfile|conftest|manage|test_\w+")
    named = [
        [name for name in names if name.isidentifier() and not left_out.fullmatch(name)]
        for names in (packages, modules)
    ]
    return named[0] or named[1]


def find_targets(project: Project, package: str, progress: Callable[[str], None]) -> list[Found]:
    """Return the targets of a package that have options, best first."""
    sources = Sources(project.source_cache)
    root = find_module(sources, package)
    guesses: dict[Location, float] = {}
    lookups = set()
    for module in own_modules(root):
        text = sources.text(module)
        guesses[module] = 0 if ".migrations." in module.name else _guess(module, root, text)
        lookups |= {
            kind for kind, word in _LOOKUPS.items() if word in text or (kind == "@env" and _has_variables(text))
        }
    best_guess = max(guesses.values(), default=0)
    likely = [module for module, guess in guesses.items() if 3 * guess > best_guess]
    likeliest = sorted(likely, key=lambda module: -guesses[module])[: limits.MODULES_TRIED]
    groups = [(_weight(module, root), _targets_in(sources, module)) for module in likeliest]
    groups += [(_weight(module, root) / 2, [target]) for module in likeliest for target in _models_in(sources, module)]
    groups += [(2.0, [f"{root.name}:{kind}"]) for kind in sorted(lookups)]
    groups += [(3.0, [path]) for path in _data_files(root)[: limits.MODULES_TRIED]]
    found: list[Found] = []
    for number, (weight, targets) in enumerate(groups, 1):
        progress(f"reading {package} ({number} of {len(groups)})")
        if all(item.target not in targets for item in found):
            found += islice(filter(None, (_read(project, target, weight) for target in targets)), 1)
        project.forget_sources()
    return sorted(found, key=lambda item: (-item.rank, item.target))


def _has_variables(text: str) -> bool:
    return any(word in text for word in ("getenv", "envvar", "BaseSettings", "decouple"))


def _weight(module: Location, root: Location) -> float:
    """Return how much a module's name and depth speak for it."""
    *folders, name = module.name.split(".")
    weight = 4.0 if _SETTINGS.search(name) else 1.5 if _MAYBE_SETTINGS.search(name) or module == root else 1.0
    if any(map(_SETTINGS.search, folders[1:])):
        return max(weight, 2.5)
    return weight / math.sqrt(max(len(folders) - root.name.count("."), 1))


def _guess(module: Location, root: Location, text: str) -> float:
    weight = _weight(module, root)
    is_named = any(map(_SETTINGS.search, module.name.split(".")[1:] or [module.name])) or _has_table_of_defaults(text)
    may_assign = is_named or "const" in module.name or not root.folders
    size = sum(map(text.count, _DECLARING)) + (len(_ASSIGNING.findall(text)) if may_assign else 0)
    return weight * math.log1p(size + is_named)


def _has_table_of_defaults(text: str) -> bool:
    return any(f"{name} = " in text for name in ("default_config", "DEFAULT_CONFIG", "DEFAULTS", "default_settings"))


def _targets_in(sources: Sources, module: Location) -> list[str]:
    """Return the module and its object that looks most like a list of options, the likelier one first."""
    try:
        body = sources.open(module).tree.body
    except ConfigDocError:
        return []
    sizes = dict(_objects(body, ""))
    decorators = [part for node in body for part in getattr(node, "decorator_list", ()) if isinstance(part, ast.Call)]
    own = [
        node
        for node in flatten(body)
        if isinstance(node, ast.Assign | ast.AnnAssign) or isinstance(getattr(node, "value", None), ast.Call)
    ]
    classes = [node for node in body if isinstance(node, ast.ClassDef) and "default" in _names_in_class(node)]
    sizes[""] = len(own) + len(decorators) + len(classes)
    best = sorted(filter(sizes.__getitem__, sizes), key=lambda inner: -sizes[inner])[:2]
    return [f"{module.name}:{inner}".rstrip(":") for inner in dict.fromkeys([*best, ""])]


def _models_in(sources: Sources, module: Location) -> list[str]:
    """Return the public classes that are named as settings, but for those that another class holds or extends."""
    try:
        classes = [node for node in sources.open(module).tree.body if isinstance(node, ast.ClassDef)]
    except ConfigDocError:
        return []
    used = {name for cls in classes for name in names_loaded([cls]) - {cls.name}}
    names = [cls.name for cls in classes if re.fullmatch(r"(?!_)\w*(Settings|Config)", cls.name)]
    return [f"{module.name}:{name}" for name in names if name not in used][: limits.MODULES_TRIED]


def _names_in_class(cls: ast.ClassDef) -> set[str]:
    return {name for statement in cls.body for name in names_bound(statement)}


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
    if isinstance(statement, FunctionNode):
        return len(list(filter(_is_declaring_call, ast.walk(statement))))
    if isinstance(statement, ast.ClassDef):
        return _class_size(statement)
    return max(
        (len(getattr(node, "keys", None) or getattr(node, "elts", ())) for node in ast.walk(statement)), default=0
    )


def _class_size(cls: ast.ClassDef) -> int:
    """Count the assignments of the body and the constructor, the parameters with defaults, and upper-case methods."""
    size = 0
    for member in cls.body:
        if isinstance(member, FunctionNode) and member.name == "__init__":
            assignments = [node for node in member.body if isinstance(node, ast.Assign | ast.AnnAssign)]
            size += max(len(assignments), len(default_nodes(member)))
        else:
            size += isinstance(member, ast.Assign | ast.AnnAssign) or getattr(member, "name", "").isupper()
    return size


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
