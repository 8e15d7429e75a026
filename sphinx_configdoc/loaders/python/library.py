"""The protocol behind which all knowledge of a library stands."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter import UNBOUND, Call, Class, Module, Value

from .declarations.declaration import Factory

if TYPE_CHECKING:
    from .candidate import Candidate
    from .collect.classes import ClassReader
    from .context import Context

#: What `Library.call` returns for a call that is not its own.
NOT_MINE = UNBOUND


class Library:
    """Override what applies. An instance lives for one target, and the first library to take a call wins.

    Names are dotted names, resolved through imports, or globs of them. A method of a library's object is
    `package.Class.method`, a call of the object ends in `.__call__`, and a name that the library also exports from an
    inner module needs a `*`.
    """

    #: Packages that are never read, so that results do not depend on whether, or in which version, they are installed.
    packages: tuple[str, ...] = ()
    #: Further names that are understood without their source.
    known: tuple[str, ...] = ()
    #: The names that a star import of each module binds, to tell several such imports apart.
    exports: Mapping[str, tuple[str, ...]] = {}
    #: The calls that declare an option. The first match counts.
    factories: Mapping[str, Factory] = {}
    #: Calls whose result is no option.
    machinery: tuple[str, ...] = ()
    #: Decorators under which a function still returns what its body says.
    transparent: tuple[str, ...] = ()
    #: The bare names of types whose values are hidden.
    secret_types: tuple[str, ...] = ()

    def __init__(self, context: Context) -> None:
        self.context = context

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        """Return the result of a call of `name` that no factory describes. `proceed` runs it as Python would."""
        return NOT_MINE

    def passing(self, call: Call) -> None:
        """Note a call of the project's own code by a decorator, which may hand the arguments on to this library."""

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        """Run the body of `with call:` and return its outcome, or return None to decline."""
        return None

    def reader_of(self, cls: Class) -> ClassReader | None:
        """Return how to read the class, if this library decides what its options are."""
        return None

    def after_run(self, module: Module) -> None:
        """Finish what the module declares, now that it has run and before its candidates are collected."""

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        """Return the options of the object that is the target, if this library made it."""
        return None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        """Return the target's candidates, with this library's own renamed, added or left out."""
        return candidates


@lru_cache(maxsize=16384)
def first_match(name: str, patterns: tuple[str, ...]) -> str | None:
    """Return the first of the globs that fits the dotted name."""
    possible = _for_package(name.partition(".")[0], patterns)
    return next((pattern for pattern in possible if fnmatchcase(name, pattern)), None)


@lru_cache(maxsize=1024)
def _for_package(package: str, patterns: tuple[str, ...]) -> list[str]:
    """Return the globs that could fit a name of the package. The others are never compiled."""
    return [glob for glob in patterns if (start := glob.partition(".")[0]) == package or not start.isidentifier()]
