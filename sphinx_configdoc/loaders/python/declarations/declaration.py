"""A kind of call that declares options, and one call of that kind."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sphinx_configdoc.interpreter import UNBOUND, Argument, Call, Class, Instance, Unknown, Value, literal
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.option import ARGUMENT_FACTS, Fact
from sphinx_configdoc.source.literals import NO_LITERAL, value_of
from sphinx_configdoc.source.syntax import dotted

from . import facts
from .arguments import Arguments, Position, Signature, is_flag, sort_arguments


@dataclass(frozen=True)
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
    #: A row of `configdoc_factories`. Its callee is the project's own code, which runs like any other.
    from_user: bool = False

    @classmethod
    def from_row(cls, row: Mapping[str, int | str]) -> Factory:
        """Return a row of `configdoc_factories`."""
        positions = {ARGUMENT_FACTS[key]: position for key, position in row.items()}
        return cls(positions, fallback=Unknown(), among_plain=facts.ALIAS_OF in positions, from_user=True)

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


_SCALAR_TYPES = ("bool", "int", "float", "str")
_DATA_TYPES = (*_SCALAR_TYPES, "list", "tuple", "dict", "set")


class OwnFactory(Factory):
    """No library says what its arguments mean, so each claim needs evidence of its own."""

    def value(self, declaration: Declaration, default: Value) -> Value:
        if default is None and declaration.instance is None and declaration.keyword("multiple") is True:
            return Unknown()  # the factory may well put an empty list in its place
        # These are argparse's words. With `dest`, another flag may give the default.
        is_switch = declaration.keyword("action") == "store_true" and declaration.keyword("dest") is UNBOUND
        return False if is_switch and declaration.flags and facts.DEFAULT not in declaration.facts else default

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        if declaration.flags and "%(default)s" in entry.prose.text:
            text = entry.prose.text.replace("%(default)s", entry.option.default or "…")
            entry = replace(
                entry, option=replace(entry.option, description=text), prose=replace(entry.prose, text=text)
            )
        if declaration.inferred:
            entry = _without_refuted_type(declaration, entry)
        return _with_command_line(declaration, entry)


def _without_refuted_type(declaration: Declaration, entry: Entry) -> Entry:
    """Return a `type` that the default does not have is a converter, or only the factory's own default for it."""
    option = entry.option
    actual = _type_of_literal(option.default)
    is_refuted = actual not in (None, option.type) and not _are_akin(option.type, actual)
    is_of_elements = option.type in _SCALAR_TYPES and _takes_many(declaration)
    if option.type not in _DATA_TYPES or not (is_refuted or is_of_elements):
        return entry
    return replace(entry, option=replace(option, type=None), type_declared=False)


def _takes_many(declaration: Declaration) -> bool:
    if any(declaration.keyword(name) is True for name in ("multiple", "many", "multi")):
        return True
    if declaration.keyword("action") in ("append", "extend") or declaration.keyword("nargs") in ("+", "*"):
        return True
    default = declaration.facts.get(facts.DEFAULT)
    node = default.node if default else None
    if isinstance(node, ast.Call):
        return dotted(node.func) in ("list", "tuple", "set", "sorted")
    return isinstance(node, ast.List | ast.ListComp | ast.Tuple | ast.Set)


def _type_of_literal(text: str | None) -> str | None:
    value = value_of(text)
    return None if value is None or value is NO_LITERAL else type(value).__name__


def _are_akin(declared: str | None, actual: str | None) -> bool:
    return (declared, actual) == ("float", "int") or {declared, actual} <= {"list", "tuple", "set"}


def _takes_value(declaration: Declaration, entry: Entry) -> bool:
    if entry.option.type in ("int", "float", "str") or declaration.keyword("action") == "store":
        return True
    if declaration.keyword("action") is None and entry.option.type != "bool":  # a switch would name its action
        return True
    return any(isinstance(declaration.keyword(name), str) for name in ("meta", "metavar"))


def _default_argument(declaration: Declaration, entry: Entry, flag: str) -> dict[str, str]:
    """Return the argument that gives the default, by its literal. A converter of the project's may want other text."""
    default = value_of(entry.option.default)
    converter = declaration.value_of(facts.TYPE)
    is_plain = converter in (UNBOUND, None) or getattr(converter, "name", "") == f"builtins.{type(default).__name__}"
    if not is_plain or type(default) not in (int, float, str) or default == "" or _takes_many(declaration):
        return {}
    return {entry.option.default or "": f"{flag}={default}"}


def _with_command_line(declaration: Declaration, entry: Entry) -> Entry:
    """Return the entry with the argument that sets it, where argparse's keywords say what its flag does."""
    flag = declaration.long_flag
    action = declaration.keyword("action")
    if flag is None or declaration.keyword("nargs") not in (UNBOUND, None, "?"):
        return entry
    if action == "append" or (action in (UNBOUND, None, "store") and _takes_value(declaration, entry)):
        if not flag.startswith("--"):
            return replace(entry, flag=f"{flag} ")
        return replace(entry, flag=f"{flag}=", flag_texts=_default_argument(declaration, entry, flag))
    constants = {"store_true": True, "store_false": False, "store_const": declaration.keyword("const")}
    text = literal(constants[action]) if isinstance(action, str) and action in constants else None
    return replace(entry, flag_texts={text: flag}) if text else entry
