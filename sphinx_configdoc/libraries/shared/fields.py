"""A field of a model while it is read, and the place at which the model stands."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from sphinx_configdoc.interpreter import UNBOUND, Argument, Value
from sphinx_configdoc.loaders.python.candidate import Candidate, Trait
from sphinx_configdoc.loaders.python.collect.classes import Nesting
from sphinx_configdoc.loaders.python.describe.annotations import Annotation

if TYPE_CHECKING:
    from .models import ModelReader


@dataclass(eq=False)
class Field:
    """One field, with all that its siblings need to know of it."""

    name: str
    candidate: Candidate
    annotation: Annotation = field(default_factory=Annotation)
    #: The keywords that the constructor takes for it, the preferred one first. Empty if they are unknown.
    keywords: list[str] = field(default_factory=list)
    is_keyword_only: bool = False
    #: The constructor passes it to the hooks and does not store it, as with an `InitVar`.
    is_only_passed: bool = False
    #: What a user writes, if that is an alias.
    key: str | None = None
    #: Its value while none of its class's variables is set; `UNBOUND` if it is required.
    default: Value = UNBOUND
    #: Its class rejects that value, so it is required although it has one.
    is_rejected: bool = False
    #: What the default of the enclosing field passes for it.
    given: Argument | None = None
    #: A hook of the class may change or reject what a user gives.
    hooked: bool = False
    #: Its default is a constant, even if that is converted to a type that has no literal.
    is_constant: bool = False
    #: The dotted names of the fields inside it that a hook writes.
    written_inside: set[str] = field(default_factory=set)
    #: The options that it comes to: itself, the fields of the models that it holds, or both.
    options: list[Candidate] = field(default_factory=list)


class Variables(Protocol):
    """The environment variables of a field, which lead to those of its own fields."""

    @property
    def merges(self) -> bool:
        """Return whether the variable of one inner field keeps what the default passes for the others."""

    def below(self, keys: list[str]) -> Variables | None:
        """Return the variables of the inner field that has these names."""

    def fed(self, reader: ModelReader, field: Field) -> Candidate:
        """Return the field's candidate with its value in every environment."""

    def uncertain(self) -> Variables:
        """Return these variables, with no claim about what their texts give."""


@dataclass(frozen=True)
class Place(Nesting):
    """Where a model's fields stand within the target."""

    #: Defaults that the enclosing field gives, as in `db: Db = Db(host="x")`; None if they are unknown.
    overrides: dict[str, Argument] | None = field(default_factory=dict)
    #: The variables of the enclosing field.
    variables: Variables | None = None
    #: As `prefix`, in the keys that a user writes.
    keys: tuple[Any, ...] = ()
    #: The model is made when no user gives a value.
    is_default: bool = True
    #: The dotted names of its fields that the hooks of enclosing models write.
    written: frozenset[str] = frozenset()
    #: The enclosing field has a default.
    is_optional: bool = False

    @classmethod
    def at(cls, nesting: Nesting) -> Place:
        """Return the place of a model that is the target, or is defined in it."""
        if isinstance(nesting, Place):
            return nesting
        keys = tuple(nesting.prefix.split(".")[:-1])
        return cls(prefix=nesting.prefix, enclosing=nesting.enclosing, setter=nesting.setter, keys=keys)


def settable(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return the candidates that their constructors take."""
    return [candidate for candidate in candidates if candidate.trait is not Trait.NOT_SETTABLE]


def paths_inside(name: str, paths: Iterable[str]) -> set[str]:
    """Return the paths below a name: `port` for the name `db` and the path `db.port`."""
    return {path.removeprefix(f"{name}.") for path in paths if path.startswith(f"{name}.")}
