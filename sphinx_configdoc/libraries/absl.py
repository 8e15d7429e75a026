"""absl's flags."""

import ast
import csv
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ..interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    Function,
    GaveUpError,
    Instance,
    Member,
    Module,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
)
from ..loaders.python.candidate import Candidate
from ..loaders.python.context import Context
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.arguments import Position, argument_at
from ..loaders.python.declarations.declaration import Declaration, Factory
from ..loaders.python.declarations.facts import CHOICES, DEFAULT, DESCRIPTION, NAME
from ..loaders.python.describe.records import with_facts
from ..loaders.python.library import NOT_MINE, Library
from ..model.entry import Entry
from ..model.option import Fact
from ..source.syntax import dotted, last_part, on_import
from .shared import entries
from .shared.conversions import SCALAR_TYPES, Scalars, as_list
from .shared.later import LaterDefaults

_REQUIRING = ("mark_flag_as_required", "mark_flags_as_required")
_PARSER, _LOWER_BOUND, _UPPER_BOUND = (Fact(name, ()) for name in ("parser", "lower_bound", "upper_bound"))
_PARSER_KINDS = {"ArgumentParser": "str", "BooleanParser": "bool", "IntegerParser": "int", "FloatParser": "float"}
_SEPARATORS: dict[str | None, str] = {"list": ",", "words": " "}
_SCALARS = Scalars("true t 1", "false f 0")


@dataclass(frozen=True, eq=False, repr=False)
class _Flag(Factory):
    """A flag, whose default is parsed as a text on the command line would be."""

    #: What one text is parsed as: a builtin type, "words", "member", or None for a parser that the call gives.
    kind: str | None = None
    is_repeated: bool = False

    def value(self, declaration: Declaration, default: Value) -> Value:
        machine = declaration.call.frame.machine
        if default is UNBOUND or default is None:
            return default
        if self.kind == "member":
            return Unknown((default,)) if self.is_repeated else _member(declaration, default)
        choices = declaration.value_of(CHOICES)
        if declaration.keyword("case_sensitive") is False and not (isinstance(choices, list) and default in choices):
            return Unknown((default,))  # it takes the spelling of its choice
        if kind := self.kind or _kind_of_parser(declaration):
            return machine.apply(_parsed, default, kind, self.is_repeated)
        parser = declaration.value_of(_PARSER)
        if isinstance(parser, Instance) and not self.is_repeated and (parse := parser.of.method("parse")):
            return call_value(declaration.call.frame, Bound(parser, parse), default)
        return Unknown((default,))

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        kind = self.kind or _kind_of_parser(declaration)
        name = declaration.name
        flags = entries.flags_of(name, kind == "bool", declaration.keyword("short_name")) if name else ()
        entry = with_facts(entry, flags=flags, setter=self._setter(declaration))
        if kind == "member":
            spell = str if declaration.keyword("case_sensitive") is True else str.lower
            named = [replace(member, name=name) for name, member in _members(declaration).items()]
            entry = entries.with_typed_members(entry, named, lambda member: spell(member.name))
        if kind == "bool" and not self.is_repeated:
            return entries.with_type(replace(entry, flag_texts={"True": f"--{name}", "False": f"--no{name}"}), kind)
        entry = entries.with_valued_flag(entry, f"--{name}=", partial(self._text_for, kind))
        if self.is_repeated or kind in _SEPARATORS:
            return entries.with_type(entry, "list")
        bounds = {"minimum": declaration.value_of(_LOWER_BOUND), "maximum": declaration.value_of(_UPPER_BOUND)}
        return entries.with_type(entries.with_constraints(bounds, entry), kind if kind in SCALAR_TYPES else None)

    def _setter(self, declaration: Declaration) -> tuple[str, str] | None:
        own = declaration.arguments.others.get("flag_values")
        registry = dotted(own.node) if own and own.node else None
        flag = f"{registry or 'FLAGS'}[{declaration.name!r}]"
        if self.kind != "member":
            return f"{flag}.value = ", ""
        return None if self.is_repeated else (f"{flag}.parse(", ")")

    def _text_for(self, kind: str | None, value: Value) -> str | None:
        """Return the one text that gives the value, where there is one."""
        text = _SEPARATORS.get(kind, ",").join(map(str, as_list(value)))
        with suppress(ValueError, KeyError, csv.Error, GaveUpError):
            if kind and _parsed(text, kind, self.is_repeated) == value:
                return text
        return None


class _Alias(Factory):
    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        original = declaration.text_of(facts.ALIAS_OF)
        owner = entry.full_name.removesuffix(entry.option.name)
        return with_facts(entry, alias_of=original and owner + original, flags=(f"--{declaration.name}",))


def _flag(kind: str | None, *carried: Fact | None, is_repeated: bool = False) -> _Flag:
    positions: dict[Fact, Position] = {fact: (place, fact.key) for place, fact in enumerate(carried) if fact}
    return _Flag(positions, kind=kind, is_repeated=is_repeated)


_USUAL = (NAME, DEFAULT, DESCRIPTION)
_NUMERIC = (*_USUAL, _LOWER_BOUND, _UPPER_BOUND)
_CHOSEN = (NAME, DEFAULT, CHOICES, DESCRIPTION)
_FACTORIES = {
    "DEFINE_string": _flag("str", *_USUAL),
    "DEFINE_bool*": _flag("bool", *_USUAL),
    "DEFINE_integer": _flag("int", *_NUMERIC),
    "DEFINE_float": _flag("float", *_NUMERIC),
    "DEFINE_list": _flag("list", *_USUAL),
    "DEFINE_spaceseplist": _flag("words", *_USUAL),
    "DEFINE_enum": _flag("str", *_CHOSEN),
    "DEFINE_enum_class": _flag("member", *_CHOSEN),
    "DEFINE_multi_string": _flag("str", *_USUAL, is_repeated=True),
    "DEFINE_multi_integer": _flag("int", *_USUAL, is_repeated=True),
    "DEFINE_multi_float": _flag("float", *_USUAL, is_repeated=True),
    "DEFINE_multi_enum": _flag("str", *_CHOSEN, is_repeated=True),
    "DEFINE_multi_enum_class": _flag("member", *_CHOSEN, is_repeated=True),
    "DEFINE": _flag(None, _PARSER, *_USUAL),
    "DEFINE_multi": _flag(None, _PARSER, None, *_USUAL, is_repeated=True),
    "DEFINE_alias": _Alias({NAME: 0, facts.ALIAS_OF: (1, "original_name")}, fallback=Unknown()),
    "Flag": _flag(None, _PARSER, None, *_USUAL),
    "BooleanFlag": _flag("bool", *_USUAL),
    "EnumFlag": _flag("str", *_USUAL, CHOICES),
    "EnumClassFlag": _flag("member", *_USUAL, CHOICES),
}


class Absl(Library):
    """The `DEFINE_` functions, and the calls that require a flag or give it another default."""

    packages = ("absl",)
    known = ("absl.flags", "absl.flags.*")
    factories = {f"absl.flags*.{name}": factory for name, factory in _FACTORIES.items()}

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._later = LaterDefaults()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        subject = next(iter([*call.values, *call.keywords.values()]), None)
        verb = last_part(name) if name.startswith("absl.flags") else ""
        if verb == "DEFINE_flag":  # it registers a flag object, and returns something that stands for it
            if required := argument_at(call, (3, "required")):
                self._give(facts.REQUIRED, subject, required)
            return subject
        if verb in _REQUIRING:
            return self._give(facts.REQUIRED, subject, Argument(True))
        if verb == "set_default" and (default := argument_at(call, (1, "value"))):
            return self._give(DEFAULT, subject, default)
        return None if name == "absl.app.run" else NOT_MINE

    def after_run(self, module: Module) -> None:
        """Run what a script does to its flags under `if __name__ == "__main__"`."""
        if not module.source or "absl" not in module.source.text:
            return
        machine = self.context.machine
        index = machine.modules.index(module)
        words = {*_REQUIRING, "set_default", *re.findall(r"\bDEFINE_\w+", module.source.text)}
        for position in sorted({position for word in words for position in index.mentioning(word)}):
            top = module.source.tree.body[position]
            if isinstance(top, ast.If) and isinstance(top.test, ast.Compare) and on_import(top.test) is False:
                node = ast.copy_location(ast.parse("def start(): pass").body[0], top)
                assert isinstance(node, ast.FunctionDef)
                node.body = top.body
                frame = machine.modules.frame(module)
                machine.attempt(call_value, frame, Function(f"{module.name}.start", node, frame, {}))

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        for flag in (candidate.declaration for candidate in candidates):
            if flag and isinstance(flag.factory, _Flag):
                self._later.apply((DEFAULT, flag.name), flag)
                declared = flag.facts.pop(facts.REQUIRED, None)
                required = self._later.instead_of((facts.REQUIRED, flag.name), declared, False)
                if required and flag.value_of(DEFAULT) is None:  # absl asks for no more than a value other than None
                    flag.facts[facts.REQUIRED] = required
        return candidates

    def _give(self, fact: Fact, subject: Value, argument: Argument) -> Value:
        """Note a later fact of the flags that a name, a flag's holder, or several of those stand for."""
        machine, registry = self.context.machine, self.context.registry
        for item in map(machine.resolved, as_list(machine.resolved(subject))):
            is_attribute = type(item) is Unknown and len(item.inputs) == 1  # as in `HOLDER.name`
            held = registry.declaration_of(item.inputs[0] if is_attribute else item)
            for flag in [held] if held else registry.named(item):
                self._later.give(machine, (fact, flag.name), argument)
        return None


def _kind_of_parser(declaration: Declaration) -> str | None:
    given = declaration.facts.get(_PARSER)
    if given and isinstance(given.value, OpaqueCall) and given.value.maker.startswith("absl."):
        return _PARSER_KINDS.get(last_part(given.value.maker))
    return None


def _members(declaration: Declaration) -> dict[str, Member]:
    """Return the members of the flag's enum, also under their second names."""
    enum = declaration.value_of(CHOICES)
    names = enum.scope.names if isinstance(enum, Class) else {}
    return {name: member for name, member in names.items() if isinstance(member, Member)}


def _member(declaration: Declaration, default: Value) -> Value:
    if isinstance(default, Member):
        return default
    named = [member for name, member in _members(declaration).items() if name.lower() == str(default).lower()]
    return named[0] if len(named) == 1 else Unknown((default,))


def _parsed(given: Value, kind: str, is_repeated: bool = False) -> Value:
    if given is None:
        return None
    if is_repeated:
        items = given if isinstance(given, list | tuple | range) else [given]
        return [_parsed(item, kind) for item in items]
    if kind in _SEPARATORS:
        return given if isinstance(given, list) else _split(given or "", kind)
    if kind == "int" and isinstance(given, str) and given.startswith(("0o", "0x")):
        return int(given, 0)
    return given if kind in ("str", "member") else _SCALARS.of_default(given, kind)


def _split(text: str, kind: str) -> list[str]:
    if kind == "list":
        return [item.strip() for item in next(csv.reader([text], strict=True))]
    if "," in text:  # whether a comma separates depends on another argument
        raise GaveUpError
    return text.split()
