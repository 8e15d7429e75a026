"""Find a module's file the way `import` would, without importing anything."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import machinery
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

from ..model.file_kinds import PYTHON, file_kind
from ..model.problems import did_you_mean

_STANDARD_FINDERS: tuple[object, ...] = (machinery.BuiltinImporter, machinery.FrozenImporter, machinery.PathFinder)
_JOINS_FOLDERS = re.compile(rb"^[^#\n]*\b(?:extend_path|declare_namespace)\(", re.MULTILINE)

_NOT_OWN = re.compile(
    r"\.(?:tests?|test_\w+|\w+_test|conftest|_?vendor(?:ed)?|_?third_?party|node_modules|site-packages"
    r"|local_settings|settings_local|settings\.local)(?:\.|$)|\.\."
)


class Location(NamedTuple):
    """Where a module is."""

    name: str
    #: None for a namespace package.
    file: Path | None
    #: Where its submodules are; empty unless it is a package.
    folders: tuple[Path, ...] = ()

    @property
    def relative(self) -> str:
        """Return the file's path from its search folder."""
        stem = self.name.replace(".", "/")
        return f"{stem}/__init__.py" if self.folders else f"{stem}.py"


class Locator:
    """Finds modules in the search paths, their `src` folders and `sys.path`, in that order."""

    def __init__(self, search_paths: Sequence[str]) -> None:
        self._own = [folder for path in search_paths for folder in (Path(path), Path(path, "src"))]
        self._roots = (*self._own, *(Path(path).absolute() for path in sys.path if isinstance(path, str)))
        self._found: dict[str, Location | None] = {}
        self._shadowed: dict[str, bool] = {}

    def find(self, name: str) -> Location | None:
        """Return where the module with this dotted name is, if there is one."""
        if name not in self._found:
            folders = self._roots
            for module in packages_of(name):
                if module not in self._found:
                    self._found[module] = _search(module, folders) or _ask_import_hooks(module)
                if (found := self._found[module]) is None:
                    return self._found.setdefault(name, _ask_import_hooks(name))
                folders = found.folders
        return self._found[name]

    def candidates(self, name: str) -> list[Path]:
        """Return the files in the search paths that would be the module, if they were there."""
        stem = Path(*name.split("."))
        return [file for folder in self._own for file in (folder / f"{stem}.py", folder / stem / "__init__.py")]

    def is_standard(self, name: str) -> bool:
        """Return whether importing `name` gives the standard library rather than a project's own module."""
        top = name.partition(".")[0]
        if top not in sys.stdlib_module_names:
            return False
        if top not in self._shadowed:
            own = _search(top, self._own)
            self._shadowed[top] = own is not None and own.file is not None
        return not self._shadowed[top] or top in sys.builtin_module_names or top == "os"

    def suggestion(self, name: str) -> str:
        """Return a "did you mean" for the first part of `name` that does not exist."""
        packages = list(takewhile(self.find, packages_of(name)[:-1]))
        folders = found.folders if packages and (found := self.find(packages[-1])) else self._roots
        parts, index = name.split("."), len(packages)
        siblings = {path.stem for folder in folders for path in folder.glob("*") if path.suffix in ("", ".py")}
        similar = [sibling for sibling in siblings if did_you_mean(parts[index], [sibling])]
        return did_you_mean(name, [".".join([*parts[:index], sibling, *parts[index + 1 :]]) for sibling in similar])


def packages_of(name: str) -> list[str]:
    """Return `a`, `a.b` and `a.b.c` for `a.b.c`."""
    return list(accumulate(name.split("."), "{}.{}".format))


def split_file_target(text: str, folder: Path | str = "") -> tuple[str, str] | None:
    """Return the path and the object of a target that names a file. `shop.cfg` is a module unless `folder` has it."""
    if ".py:" in text:
        stem, _, inner = text.rpartition(".py:")
        return f"{stem}.py", inner
    kind = file_kind(text)
    is_path = kind in (PYTHON, "json") or Path(text).name != text or os.path.isfile(Path(folder, text))  # noqa: PTH113
    return (text, "") if kind and is_path else None


def locate_file(path: Path, name: str | None = None) -> tuple[Location, Path]:
    """Name a file after its package folders. Also return the folder above them."""
    is_package = path.name == "__init__.py"
    parts = [] if is_package else [path.stem]
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        parts.insert(0, root.name)
        root = root.parent
    folders = (path.parent,) if is_package else ()
    return Location(name or ".".join(parts), path, folders), root


def modules_in(package: Location) -> Iterator[Location]:
    """Yield every module of a package, or the module itself, in a fixed order."""
    if not package.folders:
        yield package
    for folder in package.folders:
        for file in sorted(folder.rglob("*.py")):
            name = ".".join((package.name, *file.relative_to(folder).with_suffix("").parts))
            yield Location(name.removesuffix(".__init__"), file, (file.parent,) if file.stem == "__init__" else ())


def own_modules(package: Location) -> Iterator[Location]:
    """Yield the modules of a package, without its tests, its vendored code and a developer's own settings."""
    return (module for module in modules_in(package) if not _NOT_OWN.search(module.name.removeprefix(package.name)))


def _search(name: str, folders: Sequence[Path]) -> Location | None:
    last = name.rpartition(".")[2]
    if not last or "/" in last or os.sep in last:
        return None
    portions = []
    for folder in folders:
        # Unlike pathlib's, these tests answer False for a folder that may not be read.
        if os.path.isfile(file := folder / last / "__init__.py"):  # noqa: PTH113
            return Location(name, file, _package_folders(file, folders))
        if os.path.isfile(file := folder / f"{last}.py"):  # noqa: PTH113
            return Location(name, file)
        if os.path.isdir(folder / last):  # noqa: PTH112
            portions.append(folder / last)
    if not portions:
        return None
    # A bare folder of the same name, such as a checkout, must not hide an editable install.
    return _ask_import_hooks(name) or Location(name, None, tuple(portions))


def _package_folders(file: Path, roots: Sequence[Path]) -> tuple[Path, ...]:
    """Return the package's folder, and those that it joins to itself by `pkgutil.extend_path`."""
    own = file.parent
    others = [root / own.name for root in roots if os.path.isdir(root / own.name)]  # noqa: PTH112
    if len(set(others)) > 1:
        with contextlib.suppress(OSError):
            if _JOINS_FOLDERS.search(file.read_bytes()):
                return tuple(dict.fromkeys([own, *others]))
    return (own,)


def _ask_import_hooks(name: str) -> Location | None:
    """Return where an editable install has the module. Unlike `find_spec`, this runs no parent package."""
    for finder in sys.meta_path:
        if finder in _STANDARD_FINDERS or "editable" not in f"{finder!r} {finder.__module__}".lower():
            continue
        spec = finder.find_spec(name, None)
        if spec and spec.origin and spec.origin.endswith(".py"):
            return Location(name, Path(spec.origin), tuple(map(Path, spec.submodule_search_locations or ())))
    return None
