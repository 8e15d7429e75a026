"""Find the source that a target names."""

import glob
import re
from pathlib import Path
from typing import NamedTuple

from ..model.hints import fits
from ..model.problems import Code, ConfigDocError, did_you_mean, refuse
from ..source.locate import Location, locate_file, modules_in, split_file_target
from ..source.sources import Sources
from ..source.syntax import flatten, names_bound


class Target(NamedTuple):
    """A module, or an object in one."""

    location: Location
    #: The dotted path of an object within the module, if any.
    inner: str = ""

    @property
    def name(self) -> str:
        """`module`, or `module:Object`."""
        return f"{self.location.name}:{self.inner}" if self.inner else self.location.name


def find_target(sources: Sources, text: str, module_name: str | None = None) -> Target:
    """Return the target that a writer's text names. `module_name` renames a file."""
    if parts := split_file_target(text):
        file, inner = parts
        path = Path(file).absolute()
        if sources.exists(path):
            location, root = locate_file(path, module_name)
            sources.add_file(location, root)
            return Target(location, inner)
        if not sources.find(file):  # a module may be called "py"
            siblings = glob.glob("*.py", root_dir=path.parent)  # noqa: PTH207  # pathlib raises for a long name
            raise refuse(Code.TARGET, f"there is no file {file}{did_you_mean(path.name, siblings)}")
    name, colon, inner = text.partition(":")
    target = Target(_module(sources, name), inner) if colon else _after_dots(sources, text)
    if target.location.file is None:
        name = target.location.name
        raise refuse(Code.TARGET, f"{name!r} is a namespace package, which has no source; name a module inside it")
    return target


def is_glob(text: str) -> bool:
    """Tell whether a target has `*` in its module's name, below a package that it names."""
    return bool(re.fullmatch(r"\w+\.[\w.]*\*[\w.*]*(:@?[\w.]+)?", text))


def targets_fitting(sources: Sources, text: str) -> list[str]:
    """Return a target for each module that fits the glob and has the object: `_pytest.*:pytest_addoption`."""
    pattern, colon, inner = text.partition(":")
    package = _module(sources, pattern.partition("*")[0].rpartition(".")[0])
    top = "" if inner.startswith("@") else inner.partition(".")[0]
    found = []
    for module in modules_in(package):
        if module.file:
            sources.exists(module.file.parent)  # so that a later build notices a new module
        is_likely = fits(module.name, pattern) and top in sources.text(module)
        if is_likely and (not top or top in _top_names(sources, module)):
            found.append(module.name + colon + inner)
    return found


def find_module(sources: Sources, text: str, module_name: str | None = None) -> Location:
    """Return the module or package that a writer's text names. It may be a namespace package."""
    location = None if split_file_target(text) else sources.find(text)
    return location or find_target(sources, text, module_name).location


def _module(sources: Sources, name: str) -> Location:
    if location := sources.find(name):
        return location
    raise _not_found(sources, name)


def _after_dots(sources: Sources, text: str) -> Target:
    """Return the longest start of the text that is a module. The rest names an object in it."""
    name = text
    while (location := sources.find(name)) is None:
        if "." not in name:
            raise _not_found(sources, text)
        name = name.rpartition(".")[0]
    inner = text[len(name) + 1 :]
    if inner:
        bound = _top_names(sources, location)
        if bound.isdisjoint((inner.partition(".")[0], "*")):
            raise _not_found(sources, text, did_you_mean(inner, bound))
    return Target(location, inner)


def _not_found(sources: Sources, name: str, near_object: str = "") -> ConfigDocError:
    hint = sources.suggestion(name) or near_object or "; is it installed, or in configdoc_search_paths?"
    return refuse(Code.TARGET, f"cannot find the source of {name!r}{hint}")


def _top_names(sources: Sources, location: Location) -> set[str]:
    body = sources.open(location).tree.body if location.file else []
    return {name for statement in flatten(body) for name in names_bound(statement)}
