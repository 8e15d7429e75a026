"""A kind of call that declares options, and one call of that kind."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sphinx_configdoc.interpreter import UNBOUND, Argument, Call, Class, Instance, Value
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.option import Fact

from . import facts
from .arguments import Arguments, Position, Signature, is_flag, sort_arguments


@dataclass(frozen=True, eq=False, repr=False)
class Factory:
    """How a call declares an option. A library overrides the methods for what the fields cannot say."""

    #: Where the call takes each fact. Keywords with a usual name need no mention.
    positions: Mapping[Fact, Position] = field(default_factory=dict)
    type: str | None = None
    #: The default where the call gives none. `UNBOUND` makes the option required.
    fallback: Value = UNBOUND
    #: The Python line and the flag that set the option, with `{name}` and `{value}`.
    setter: str | None = None
    flag: str | None = None
    #: Plain assignments beside it are options too.
    among_plain: bool = False
    #: A callable default is called, with arguments that only the library has.
    calls_default: bool = False

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        """Return the call's arguments, by the fact that each carries."""
        return sort_arguments(call, self.positions, signature)

    def value(self, declaration: Declaration, default: Value) -> Value:
        """Return the option's value in every environment, given its default."""
        return default

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        """Return the finished entry, with whatever else the call states."""
        return entry


def in_order(*carried: Fact | None) -> dict[Fact, Position]:
    """Return the positions of facts that a call takes in this order. None skips an argument."""
    return {fact: position for position, fact in enumerate(carried) if fact}


@dataclass(eq=False)
class Declaration:
    """One call that declares an option."""

    call: Call
    factory: Factory
    #: Copies of a declaration share this object, so it also tells which call they came from.
    arguments: Arguments = field(default_factory=Arguments)
    #: The default as an inner call received it, which may have come through the environment.
    inner_default: Value = UNBOUND
    #: What the call returned, if that is an object of the project's.
    instance: Instance | None = None
    #: The scalar attributes of that object when the call returned.
    first_state: Mapping[str, Value] = field(default_factory=dict)
    #: The class that holds that object as an attribute.
    owner: Class | None = None
    #: The call returns the option's value, so it stays whole as the expression.
    returns_value: bool = False
    #: Recognised by its parameter names rather than by a row.
    inferred: bool = False
    #: The callee takes a description, which a mere look-up of a value would not.
    describable: bool = True
    #: The callee has no help, env or choices parameter. `Column("id", default=0)` looks the same.
    weak: bool = False
    #: The checks that the code had passed when it made the call.
    guards: tuple[Value, ...] = ()
    prefix: str = ""
    group: str | None = None
    #: Variables that set the option in a way that is not modelled.
    variables: list[str] = field(default_factory=list)

    @property
    def facts(self) -> dict[Fact, Argument]:
        """The argument that carries each fact."""
        return self.arguments.facts

    @property
    def name(self) -> str | None:
        """The option's name as the call gives it."""
        name = next(iter(self.texts_of(facts.NAME)), None)  # any others are its aliases
        if name and not name.startswith("-"):
            return self.prefix + name
        return self.long_flag or name

    @property
    def flags(self) -> tuple[str, ...]:
        """The option's spellings on the command line."""
        texts = self.texts_of(facts.FLAGS) or self.texts_of(facts.NAME)
        return tuple(filter(is_flag, texts))

    @property
    def long_flag(self) -> str | None:
        """The first flag with two dashes, else the first."""
        long = [flag for flag in self.flags if flag.startswith("--")]
        return next(iter(long or self.flags), None)

    @property
    def section(self) -> str | None:
        """The group under which the call registers its option."""
        group = self.group or self.text_of(facts.GROUP) or self.prefix.rstrip("._-")
        return group if group and not self.returns_value else None

    def value_of(self, fact: Fact) -> Value:
        """Return a fact's value with no variable set, or `UNBOUND`."""
        return self._settled(self.facts.get(fact))

    def text_of(self, fact: Fact) -> str | None:
        """Return a fact's value, if that is a text."""
        value = self.value_of(fact)
        return value if isinstance(value, str) else None

    def texts_of(self, fact: Fact) -> list[str]:
        """Return the texts of a fact that may be one text or several."""
        value = self.value_of(fact)
        items = value if isinstance(value, list | tuple) else [value]
        return [item for item in items if isinstance(item, str) and item]

    def keyword(self, name: str) -> Value:
        """Return the value of an argument that carries no fact, with no variable set, or `UNBOUND`."""
        return self._settled(self.arguments.others.get(name))

    def _settled(self, argument: Argument | None) -> Value:
        return self.call.frame.machine.settle(self.arguments.as_given(argument)) if argument else UNBOUND
