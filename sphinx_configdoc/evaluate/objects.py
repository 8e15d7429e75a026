"""The interpreter's functions, classes, modules and frames."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..source.files import SourceFile
from ..source.locate import Location
from ..source.syntax import FunctionNode
from .terms import UNBOUND, Symbol, Thing, Unknown, Value

if TYPE_CHECKING:
    from .machine import Machine

clock = itertools.count()


@dataclass(eq=False, slots=True)
class Scope:
    names: dict[str, Value] = field(default_factory=dict)
    #: A branch need not undo what it writes to a scope that was made inside it.
    born: int = field(default_factory=clock.__next__)


@dataclass(eq=False)
class Module(Thing):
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
        return self.location.name


@dataclass(eq=False, slots=True)
class Import(Symbol):
    """An imported name. Its module is read only once the value is needed."""

    module: str
    attribute: str | None = None

    @property
    def name(self) -> str:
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
class Namespace(Thing):
    """What `globals()` returns."""

    module: Module


@dataclass(eq=False)
class Function(Thing):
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
        return self.frame.scope

    @property
    def readable_lineage(self) -> list[Class]:
        return [ancestor for ancestor in self.lineage if isinstance(ancestor, Class)]

    @property
    def external_bases(self) -> list[str]:
        return [ancestor.name for ancestor in self.lineage if isinstance(ancestor, External)]

    @property
    def is_enum(self) -> bool:
        return any(name.startswith("enum.") for name in self.external_bases)

    def annotated_fields(self) -> Iterator[tuple[str, ast.AnnAssign]]:
        for statement in self.node.body:
            if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
                yield statement.target.id, statement

    def find(self, name: str, after: Class | None = None) -> Value:
        """The attribute as the readable ancestors define it."""
        lineage = self.readable_lineage
        for ancestor in lineage[lineage.index(after) + 1 if after in lineage else 0 :]:
            if (value := ancestor.scope.names.get(name, UNBOUND)) is not UNBOUND:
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
    of: Class
    scope: Scope = field(default_factory=Scope)
    #: The keywords that it was made with; None if there were other arguments too.
    keywords: dict[str, Argument] | None = None


@dataclass(eq=False, slots=True)
class Super(Thing):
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


@dataclass(eq=False, slots=True)
class Frame:
    machine: Machine
    module: Module
    scope: Scope
    #: The frame whose names this one also sees; None for a module's.
    outer: Frame | None = None
    #: Prefix of the names that are defined here.
    name: str = ""
    function: Function | None = None
    is_class: bool = False
    #: Names declared `global` or `nonlocal`, and the scope that each means.
    borrowed: dict[str, Scope] = field(default_factory=dict)
    #: For a documented function: what it stores into other objects, by the text of the target.
    stores: Scope | None = None

    @property
    def source(self) -> SourceFile:
        assert self.module.source
        return self.module.source


@dataclass(frozen=True, slots=True)
class Argument:
    value: Value
    #: Where it is written, if that is one place.
    node: ast.expr | None = None
    frame: Frame | None = None

    @property
    def text(self) -> str | None:
        return self.frame.source.segment(self.node) if self.frame and self.node else None


@dataclass(eq=False, slots=True)
class Call:
    frame: Frame
    node: ast.Call | None
    callee: Value
    args: list[Argument]
    kwargs: dict[str, Argument] = field(default_factory=dict)
    #: The callee's dotted name as written, with imports spelled out.
    written: str = ""
    #: False if `*` or `**` supplied arguments that are unknown.
    complete: bool = True

    @property
    def values(self) -> list[Value]:
        return [argument.value for argument in self.args]

    @property
    def keywords(self) -> dict[str, Value]:
        return {name: argument.value for name, argument in self.kwargs.items()}


class Observer:
    """How the declaration styles take part in a run. This one just lets it proceed."""

    def knows(self, name: str) -> bool:
        """Whether the dotted name is understood without reading its source."""
        return False

    def call(self, call: Call, proceed: Callable[[], Value]) -> Value:
        return proceed()

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """A function of a module that runs whole has a decorator which is not understood."""

    def keeps_function(self, decorator: str) -> bool:
        """Whether a function under the decorator of this dotted name still returns what its body says."""
        return False

    def initialise(self, instance: Instance, call: Call) -> bool:
        """Set up an instance whose `__init__` a library generates, or return False to decline."""
        return False

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        """Run the body of `with call:` and return its outcome, or return None to decline."""
        return None
