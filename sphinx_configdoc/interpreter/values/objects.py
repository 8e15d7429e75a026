"""The interpreter's modules, functions, classes and other objects, with the frames and calls that run them."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from sphinx_configdoc.source.files import SourceFile
from sphinx_configdoc.source.locate import Location
from sphinx_configdoc.source.syntax import FunctionNode

from .terms import UNBOUND, Object, Symbol, Unknown, Value

if TYPE_CHECKING:
    from ..execution.machine import Machine

#: As a name in the scope of an instance or an environment: what became of all the names that it does not list.
ANY_NAME = "*"
#: Bases that add nothing which could change an attribute's value.
_NEUTRAL_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")
#: Orders the making of scopes and the starting of branches.
clock = itertools.count()


@dataclass(eq=False, repr=False, slots=True)
class Scope:
    """The names of a module, a class body, a call or an instance."""

    names: dict[str, Value] = field(default_factory=dict)
    #: A branch need not undo what it writes to a scope that was made inside it.
    born: int = field(default_factory=clock.__next__)
    #: For some names, another scope and name that are written along with them.
    mirrors: dict[str, tuple[Scope, str]] | None = None
    is_global: bool = False


class Memo(Scope):
    """The results of a cached function, or the modules that have been imported."""


@dataclass(eq=False, repr=False)
class Module(Object):
    """A module whose source can be read, and how far it has run."""

    location: Location
    source: SourceFile | None
    scope: Scope = field(default_factory=lambda: Scope(born=-1, is_global=True))
    #: What it declares counts as the target's.
    whole: bool = False
    #: Run from top to bottom. Any other module runs only the statements that a wanted name needs.
    in_order: bool = False
    #: What names held when the import ended, for those that were rebound later.
    initial: dict[str, Value] = field(default_factory=dict)
    #: Code that was not followed may have added names.
    has_unknown_names: bool = False
    #: Libraries that are not read, and from which a star import may have brought any name that nothing else binds.
    starred_libraries: list[str] = field(default_factory=list)
    #: The position of the class that is the target, if it is here.
    wanted: int | None = None
    started: set[int] = field(default_factory=set)
    #: The statements that passed a limit.
    stopped: set[ast.AST] = field(default_factory=set)
    #: The top-level statements that are running now, outermost first.
    running: list[int] = field(default_factory=list)
    #: The environment as it was at the import, for statements that run only later.
    environ: Environ | None = None

    @property
    def name(self) -> str:
        """Return the module's dotted name."""
        return self.location.name

    @property
    def body(self) -> list[ast.stmt]:
        """Return the module's top-level statements."""
        return self.source.tree.body if self.source else []


@dataclass(eq=False, repr=False, slots=True)
class Import(Symbol):
    """An imported name. Its module is read only once the value is needed."""

    module: str
    attribute: str | None = None
    #: What the name held at the import, if its module had run by then.
    value: Value = UNBOUND

    @property
    def name(self) -> str:
        """Return the dotted name of what is imported."""
        return f"{self.module}.{self.attribute}" if self.attribute else self.module


@dataclass(frozen=True, slots=True)
class External(Object):
    """Something from a module that is not read, known by its dotted name."""

    name: str


@dataclass(eq=False, repr=False, slots=True)
class Generic(Object):
    """A subscripted type or a union."""

    origin: str
    args: tuple[Value, ...]
    #: Where the arguments of a container type stand. They are left unevaluated until someone asks.
    written: tuple[Frame, ast.expr] | None = None


@dataclass(eq=False, repr=False, slots=True)
class Stream(Object):
    """The items of an iterator. It lives only as an operand, so it is never consumed twice."""

    items: list[Value]


@dataclass(eq=False, repr=False, slots=True)
class Environ(Object):
    """`os.environ` or a copy, with whatever the code itself has put there."""

    scope: Scope


@dataclass(eq=False, repr=False, slots=True)
class Namespace(Object):
    """What `globals()`, `vars()` and `__dict__` give."""

    owner: Module | Class | Instance


@dataclass(eq=False, repr=False)
class Function(Object):
    """A `def` or a `lambda`, with the frame in which it was made."""

    name: str
    node: FunctionNode | ast.Lambda
    frame: Frame
    defaults: dict[str, Value]
    #: "staticmethod", "classmethod" or "property", if it is one.
    binding: str | None = None
    #: A decorator has put `replacement` in its place.
    wrapped: bool = False
    owner: Class | None = None
    replacement: Value = field(default_factory=Unknown)
    #: The results so far, if it is cached.
    memo: Memo | None = None
    #: It is under `contextmanager`.
    is_manager: bool = False
    #: The setter and the deleter of a property.
    accessors: dict[str, Function] = field(default_factory=dict)
    scope: Scope = field(default_factory=Scope)


@dataclass(eq=False, repr=False, slots=True)
class Generator(Object):
    """The work of a generator, of which any part may be done whenever the generator is used."""

    #: Does the work. It takes what to do with each yielded value.
    run: Callable[[Callable[[Value], Value] | None], Value]
    node: ast.AST
    frame: Frame
    is_manager: bool = False


@dataclass(eq=False, repr=False)
class Class(Object):
    """A class whose source can be read, with the frame in which its body ran."""

    name: str
    node: ast.ClassDef
    frame: Frame
    bases: list[Value]
    keywords: dict[str, Value]
    decorators: list[str]
    #: This class, then its ancestors in Python's order. Those that could not be read are not `Class`es.
    lineage: list[Value] = field(default_factory=list)
    #: Code that was not followed has had the class, so its attributes may differ from those of its body.
    is_exposed: bool = False
    #: The object that a decorator has put in its place, if any.
    replacement: Object | None = None

    @property
    def scope(self) -> Scope:
        """Return the names that the class's own body binds."""
        return self.frame.scope

    @cached_property
    def readable_lineage(self) -> list[Class]:
        """Return this class, then those of its ancestors whose source was read."""
        return [ancestor for ancestor in self.lineage if isinstance(ancestor, Class)]

    @cached_property
    def external_bases(self) -> list[str]:
        """Return the dotted names of the ancestors whose source was not read."""
        return [ancestor.name for ancestor in self.lineage if isinstance(ancestor, External)]

    @cached_property
    def active_bases(self) -> list[str]:
        """Return the dotted names of the ancestors that were not read, and may have a say in the attributes."""
        return [name for name in self.external_bases if name not in _NEUTRAL_BASES]

    @cached_property
    def is_fully_read(self) -> bool:
        """Tell whether each ancestor that matters is known, and was read."""
        return not self.active_bases and all(isinstance(ancestor, Class | External) for ancestor in self.lineage)

    @property
    def is_enum(self) -> bool:
        """Tell whether the class descends from one of the `enum` module."""
        return any(name.startswith("enum.") for name in self.external_bases)

    @property
    def members(self) -> list[Member]:
        """Return the members of an enum, in the order of its body."""
        return list(dict.fromkeys(value for value in self.scope.names.values() if isinstance(value, Member)))

    @property
    def metaclass(self) -> Value:
        """Return the metaclass that this class or its nearest ancestor names, or None."""
        for ancestor in self.readable_lineage:
            if "metaclass" in ancestor.keywords:
                return ancestor.frame.machine.resolved(ancestor.keywords["metaclass"])
        return None

    def method(self, name: str) -> Function | None:
        """Return the attribute, if it is a function."""
        found = self.find(name)
        return found if isinstance(found, Function) else None

    def annotated_fields(self) -> Iterator[tuple[str, ast.AnnAssign]]:
        """Yield each name that the class's own body annotates, with its statement."""
        for statement in self.node.body:
            if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
                yield statement.target.id, statement

    def find(self, name: str, after: Class | None = None) -> Value:
        """Return the attribute as the readable ancestors define it."""
        lineage = self.readable_lineage
        for ancestor in lineage[lineage.index(after) + 1 :] if after and after in lineage else lineage:
            value = ancestor.frame.scope.names.get(name, UNBOUND)
            if value is not UNBOUND:
                return value
        return UNBOUND


@dataclass(eq=False, repr=False, slots=True)
class Member(Object):
    """A member of an enum."""

    owner: Class
    name: str
    value: Value
    #: It may be only a second name of an earlier member.
    is_doubtful: bool = False


@dataclass(eq=False, repr=False, slots=True)
class Instance(Object):
    """An instance of a class whose source can be read."""

    of: Class
    scope: Scope = field(default_factory=Scope)
    #: The keywords that it was made with; None if there were other arguments too.
    keywords: dict[str, Argument] | None = None


@dataclass(eq=False, repr=False, slots=True)
class Super(Object):
    """What `super()` returns."""

    instance: Instance | Class
    after: Class


@dataclass(eq=False, repr=False, slots=True)
class Bound(Object):
    """A method with its receiver. The method is a name where the receiver is data or unknown."""

    receiver: Value
    method: Function | External | str


@dataclass(eq=False, repr=False, slots=True)
class Partial(Object):
    """What `functools.partial` returns."""

    callee: Value
    args: list[Argument]
    kwargs: dict[str, Argument]


@dataclass(eq=False, repr=False, slots=True)
class Frame:
    """A running module, class body, function or comprehension."""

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
    #: For a class body: its class.
    owner: Class | None = None
    #: For a generator: what to do with each yielded value.
    on_yield: Callable[[Value], Value] | None = None

    @property
    def source(self) -> SourceFile:
        """Return the file that holds the running code."""
        assert self.module.source
        return self.module.source


@dataclass(unsafe_hash=True, slots=True)  # never changed, but a frozen one is slow to make
class Argument:
    """A value that is passed in a call."""

    value: Value
    #: Where it is written, if that is one place.
    node: ast.expr | None = None
    frame: Frame | None = None

    @property
    def text(self) -> str | None:
        """Return the argument as it is written."""
        return self.frame.source.segment(self.node) if self.frame and self.node else None


@dataclass(eq=False, repr=False, slots=True)
class Call:
    """A call whose callee and arguments have been evaluated."""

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
        """Return the values of the positional arguments."""
        return [argument.value for argument in self.args]

    @property
    def keywords(self) -> dict[str, Value]:
        """Return the values of the keyword arguments."""
        return {name: argument.value for name, argument in self.kwargs.items()}

    @property
    def given(self) -> list[Value]:
        """Return the values of all the arguments."""
        return [argument.value for argument in (*self.args, *self.kwargs.values())]
