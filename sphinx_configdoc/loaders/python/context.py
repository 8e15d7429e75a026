"""What collectors and libraries share while one target is read."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter import Class, Machine
from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.hints import fitting
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.syntax import last_part

from ..records import Request
from ..targets import Target
from .declarations.registry import Registry

if TYPE_CHECKING:
    from .candidate import Candidate
    from .collect.classes import ClassReader
    from .library import Library
    from .watcher import Watcher


class Context:
    """The interpreter, the libraries that watch it, and what they have found so far."""

    def __init__(
        self, request: Request, target: Target, libraries: Sequence[type[Library]], watcher: type[Watcher]
    ) -> None:
        self.target = target
        self.settings = settings = request.settings
        self.hints = settings.hints_of(target.name, str(target.location.file) + (target.inner and f":{target.inner}"))
        #: The top-level package of the target.
        self.package = target.location.name.partition(".")[0]
        self.registry = Registry()
        self.libraries = [library(self) for library in libraries]
        self.machine = Machine(request.sources, watcher(self), self.package)
        #: Tells whether a dotted name is Python's own or a known library's, so that its source is not needed.
        self.is_understood = self.machine.modules.is_opaque
        self.incomplete = self.machine.incomplete
        #: The path of the group that is being collected, with its last dot, and the classes on that path.
        self.prefix = ""
        self.enclosing: tuple[Class, ...] = ()
        #: For each group: the prose that opens it, and the candidate that holds it.
        self.group_prose: dict[str, Text] = {}
        self.holders: dict[str, Candidate] = {}
        #: The parts of the program that collectors have met. They take no part in grouping, and only a hint lists one.
        self.set_aside: list[Candidate] = []
        #: The functions whose parameters a library has taken for options.
        self.read_signatures: set[ast.AST] = set()
        self._readers: dict[Class, ClassReader] = {}
        self._count = 0

    def reader_of(self, cls: Class) -> ClassReader:
        """Return the reader of the first library that takes the class for one of its own."""
        if cls not in self._readers:
            offers = (library.reader_of(cls) for library in self.libraries)
            self._readers[cls] = next(reader for reader in offers if reader)
        return self._readers[cls]

    def is_secret_type(self, name: str | None) -> bool:
        """Return whether a library hides the values of the type with this dotted name."""
        return any(last_part(name) in library.secret_types for library in self.libraries)

    def is_hinted(self, hint: str, name: str) -> bool:
        """Return whether one of the target's lists of names, such as `exclude`, has the name."""
        return bool(fitting(name, getattr(self.hints, hint)))

    def counted(self, candidate: Candidate) -> Candidate:
        """Return the candidate, or refuse the target if it is one too many."""
        self._count += 1
        if self._count > limits.OPTIONS_PER_TARGET:
            message = f"the target has more than the limit of {limits.OPTIONS_PER_TARGET} options"
            raise refuse(Code.SOURCE, message, candidate.span.source.path, candidate.span.first)
        return candidate
