"""The interpreter's modules, functions, classes and other objects."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...source.files import SourceFile
from ...source.locate import Location
from ...source.syntax import FunctionNode
from .terms import UNBOUND, Symbol, Thing, Unknown, Value

if TYPE_CHECKING:
    from .frames import Argument, Frame

#: Orders the making of scopes and the starting of branches.
clock = itertools.count()


@dataclass(eq=False, slots=True)
class Scope:
    """The names of a module, a class body, a call or an instance."""

    names: dict[str, Value] = field(default_factory=dict)
    #: A branch need not undo what it writes to a scope that was made inside it.
    born: int = field(default_factory=clock.__next__)


@dataclass(eq=False)
class Module(Thing):
    """A module whose source can be read, and how far it has run."""

    location: Location
    source: SourceFile | None
    scope: Scope = field(default_factory=lambda: Scope(born=-1))
    #: Run from top to bottom. Any other module runs only the statements that a wanted name needs.
    whole: bool = False
    started: set[int] = field(default_factory=set)
    #: The top-level statements that are running now, outermost first.
    running: list[int] = field(default_factory=list)
    #: The environment as it was at the import, for statements that run only later.
    environ: Environ | None = None

    @property
    def name(self) -> str:
        """The module's dotted name."""
        return self.location.name


@dataclass(eq=False, slots=True)
class Import(Symbol):
    """An imported name. Its module is read only once the value is needed."""

    module: str
    attribute: str | None = None

    @property
    def name(self) -> str:
        """The dotted name of what is imported."""
        return f"{self.module}.{self.attribute}" if self.attribute else self.module


@dataclass(frozen=True, slots=True)
class External(Thing):
    """Something from a module that is not read, known by its dotted name."""

    name: str


@dataclass(eq=False, slots=True)
class Made(Unknown):
    """The result of calling something external."""

    maker: str = ""
    args: tuple[Value, ...] = ()
    kwargs: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Generic(Thing):
    """A subscripted type or a union."""

    origin: str
    args: tuple[Value, ...]


@dataclass(eq=False, slots=True)
class Stream(Thing):
    """The items of an iterator. It lives only as an operand, so it is never consumed twice."""

    items: list[Value]


@dataclass(eq=False, slots=True)
class Environ(Thing):
    """`os.environ` or a copy, with whatever the code itself has put there."""

    scope: Scope


@dataclass(eq=False, slots=True)
class Globals(Thing):
    """What `globals()` returns."""

    module: Module


@dataclass(eq=False)
class Function(Thing):
    """A `def` or a `lambda`, with the frame in which it was made."""

    name: str
    node: FunctionNode | ast.Lambda
    frame: Frame
    defaults: dict[str, Value]
    #: "staticmethod", "classmethod" or "property", if it is one.
    binding: str | None = None
    #: It has a decorator whose effect is unknown.
    wrapped: bool = False
    owner: Class | None = None


@dataclass(eq=False)
class Class(Thing):
    """A class whose source can be read, with the frame in which its body ran."""

    name: str
    node: ast.ClassDef
    frame: Frame
    bases: list[Value]
    keywords: dict[str, Value]
    decorators: list[str]
    #: This class, then its ancestors in Python's order. Those that could not be read are not `Class`es.
    lineage: list[Value] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        """The names that the class's own body binds."""
        return self.frame.scope

    @property
    def readable_lineage(self) -> list[Class]:
        """This class, then those of its ancestors whose source was read."""
        return [ancestor for ancestor in self.lineage if isinstance(ancestor, Class)]

    @property
    def external_bases(self) -> list[str]:
        """The dotted names of the ancestors whose source was not read."""
        return [ancestor.name for ancestor in self.lineage if isinstance(ancestor, External)]

    @property
    def is_enum(self) -> bool:
        """Whether the class descends from one of the `enum` module."""
        return any(name.startswith("enum.") for name in self.external_bases)

    @property
    def members(self) -> list[Member]:
        """The members of an enum, in the order of its body."""
        return [value for value in self.scope.names.values() if isinstance(value, Member)]

    def annotated_fields(self) -> Iterator[tuple[str, ast.AnnAssign]]:
        """Each name that the class's own body annotates, with its statement."""
        for statement in self.node.body:
            if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
                yield statement.target.id, statement

    def find(self, name: str, after: Class | None = None) -> Value:
        """The attribute as the readable ancestors define it."""
        lineage = self.readable_lineage
        if after in lineage:
            lineage = lineage[lineage.index(after) + 1 :]
        for ancestor in lineage:
            value = ancestor.scope.names.get(name, UNBOUND)
            if value is not UNBOUND:
                return value
        return UNBOUND


@dataclass(eq=False, slots=True)
class Member(Thing):
    """A member of an enum."""

    owner: Class
    name: str
    value: Value


@dataclass(eq=False, slots=True)
class Instance(Thing):
    """An instance of a class whose source can be read."""

    of: Class
    scope: Scope = field(default_factory=Scope)
    #: The keywords that it was made with; None if there were other arguments too.
    keywords: dict[str, Argument] | None = None


@dataclass(eq=False, slots=True)
class Super(Thing):
    """What `super()` returns."""

    instance: Instance
    after: Class


@dataclass(eq=False, slots=True)
class Bound(Thing):
    """A method with its receiver. The method is a name where the receiver is data or unknown."""

    receiver: Value
    method: Function | External | str


@dataclass(eq=False, slots=True)
class Partial(Thing):
    """What `functools.partial` returns."""

    callee: Value
    args: list[Argument]
    kwargs: dict[str, Argument]
