"""Each type of trait: where it takes its default, and what it makes of one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Class,
    External,
    Instance,
    Unknown,
    Value,
    terms_in,
)
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature, argument_at, sort_arguments
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import last_part

from ..shared.constraints import constraints_in, with_constraints
from . import casts
from .casts import Converter

_BOUNDS = {"min": "minimum", "max": "maximum", "minlen": "min_length", "maxlen": "max_length"}
#: A subclass that defines one of these decides its values itself.
_OWN_RULES = ("validate", "validate_elements", "default", "default_value", "make_dynamic_default", "get", "__get__")


@dataclass(frozen=True)
class Trait(Factory):
    """A trait that takes its default first."""

    convert: Converter = casts.same

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        arguments.facts.pop(facts.ENV, None)  # any other keyword is only metadata
        given = arguments.facts.get(facts.DEFAULT)
        if given and _name_of(call.frame.machine.resolved(given.value)).endswith(".Undefined"):
            del arguments.facts[facts.DEFAULT]
        if "default" in call.kwargs and arguments.facts.get(facts.DEFAULT) is call.kwargs["default"]:
            del arguments.facts[facts.DEFAULT]  # the keyword is `default_value`
        return arguments

    def given(self, declaration: Declaration) -> Value:
        """The default as the call gives it."""
        if declaration.inner_default is not UNBOUND:
            return declaration.inner_default
        argument = declaration.facts.get(facts.DEFAULT)
        return argument.value if argument else self.fallback

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        """What this one trait makes of a value other than None."""
        return self.convert

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        given = {name: argument.value for name, argument in declaration.arguments.others.items()}
        return with_constraints(constraints_in(declaration.call.frame.machine, given, _BOUNDS), entry)


def held(context: Context, declaration: Declaration, default: Value, trait: Value) -> Value:
    """What an object holds for the trait, given its default."""
    default = context.machine.freeze(default)
    if isinstance(default, Unknown) or (default is None and declaration.keyword("allow_none") is True):
        return default
    convert = converter_of(context, declaration, trait)
    terms = list(terms_in(default))
    if not terms:
        return convert(default)
    if convert is casts.same or all(isinstance(term, Unknown) for term in terms):
        return default
    return Apply(partial(casts.unless_none, convert), (default,))


def converter_of(context: Context, declaration: Declaration | None, trait: Value) -> Converter:
    """The converter of a trait of any class."""
    if declaration is None or not isinstance(declaration.factory, Trait) or has_own_rules(declaration, trait):
        return casts.unknown
    return declaration.factory.converter(context, declaration)


def has_own_rules(declaration: Declaration, trait: Value) -> bool:
    """Whether the trait is of a project's subclass that validates, or makes its default, in its own way."""
    cls = trait.of if isinstance(trait, Instance) else declaration.call.callee
    return isinstance(cls, Class) and any(cls.find(name) is not UNBOUND for name in _OWN_RULES)


def _name_of(value: Value) -> str:
    return value.name if isinstance(value, External | Class) else ""


def _of_element(context: Context, argument: Argument | None) -> Converter:
    trait = context.machine.resolved(argument.value) if argument else None
    if trait is None:
        return casts.same
    if isinstance(trait, External) and last_part(trait.name) in TRAITS:
        return partial(casts.unless_none, TRAITS[last_part(trait.name)].convert)
    return partial(casts.unless_none, converter_of(context, context.registry.declaration_of(trait), trait))


def _is_data(argument: Argument) -> bool:
    """Whether the first argument of a container is its default, rather than the trait of its elements."""
    if argument.frame is None:
        return isinstance(argument.value, list | tuple | set | dict)
    value = argument.frame.machine.resolved(argument.value)
    if value is None or isinstance(value, Instance) or (type(value) is Unknown and not value.inputs):
        return False
    return not isinstance(value, External | Class) or not last_part(value.name)[:1].isupper() or value.name.isupper()


@dataclass(frozen=True)
class _Container(Trait):
    """Its first argument is its default, or the trait of its elements."""

    kind: Callable[..., Value] = list

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        first = argument_at(call, (0, "trait")) or call.kwargs.get("value_trait")
        if first and facts.DEFAULT not in arguments.facts and _is_data(first):
            arguments.facts[facts.DEFAULT] = sort_arguments(call, {facts.DEFAULT: (0, "trait")}).facts[facts.DEFAULT]
        elif first:
            arguments.others["trait"] = first
        if self.kind in (list, set):
            arguments.others |= {
                name: call.args[at] for at, name in ((2, "minlen"), (3, "maxlen")) if at < len(call.args)
            }
        return arguments

    def given(self, declaration: Declaration) -> Value:
        given = super().given(declaration)
        if given is None and (self.kind is dict or declaration.keyword("allow_none") is not True):
            return None if declaration.keyword("allow_none") is True else self.fallback
        return given

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        others = declaration.arguments.others
        element = _of_element(context, others.get("trait"))
        if self.kind is not dict:
            return partial(casts.collection, self.kind, element)
        has_more = len(declaration.call.args) > 1 or others.keys() & {"per_key_traits", "traits"}
        return partial(
            casts.mapping, _of_element(context, others.get("key_trait")), casts.unknown if has_more else element
        )


@dataclass(frozen=True)
class _Tuple(_Container):
    """Its arguments are its default, or a trait for each element."""

    def given(self, declaration: Declaration) -> Value:
        if "trait" in declaration.arguments.others and facts.DEFAULT not in declaration.facts:
            return None if declaration.keyword("allow_none") is True else Unknown()
        return super().given(declaration)

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        if "trait" not in declaration.arguments.others:
            return partial(casts.collection, tuple, casts.same)
        return partial(casts.record, [_of_element(context, argument) for argument in declaration.call.args])


@dataclass(frozen=True)
class _Optional(Trait):
    """It has no default of its own but None, where that is allowed."""

    def given(self, declaration: Declaration) -> Value:
        is_bare = len(declaration.call.args) < 2 and not declaration.call.kwargs.keys() & {
            "args",
            "kw",
            "default_value",
        }
        if is_bare and declaration.keyword("allow_none") is True:
            return None
        return super().given(declaration)


@dataclass(frozen=True)
class _Caseless(_Optional):
    """It holds the choice as its list spells it."""

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        choices = declaration.texts_of(facts.CHOICES)
        return lambda value: next((text for text in choices if text.lower() == str(value).lower()), Unknown())


@dataclass(frozen=True)
class _Union(Trait):
    """The first of its traits that takes a value converts it."""

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        listed = argument_at(declaration.call, (0, "trait_types"))
        if listed is None or not isinstance(listed.value, list | tuple):
            return casts.unknown
        return partial(casts.agreed, [_of_element(context, Argument(trait)) for trait in listed.value])


def _simple(type_name: str | None, fallback: Value, convert: Converter) -> Trait:
    return Trait({facts.DEFAULT: (0, "default_value")}, type_name, fallback, convert=convert)


_SCALARS = (str, int, float)
_CHOICES = {facts.CHOICES: (0, "values"), facts.DEFAULT: (1, "default_value")}
TRAITS: dict[str, Trait] = {
    **dict.fromkeys(("Int", "Integer", "Long"), _simple("int", 0, casts.integer)),
    **dict.fromkeys(("CInt", "CLong"), _simple("int", 0, partial(casts.cast, int, _SCALARS))),
    **dict.fromkeys(("Bytes", "CBytes"), _simple("bytes", b"", partial(casts.cast, bytes, (bytes,)))),
    **dict.fromkeys(("ObjectName", "DottedObjectName"), _simple(None, Unknown(), casts.same)),
    **dict.fromkeys(("Callable", "CRegExp", "Path"), _simple(None, Unknown(), casts.instance)),
    **dict.fromkeys(("CaselessStrEnum", "FuzzyEnum"), _Caseless(_CHOICES, fallback=Unknown())),
    "Unicode": _simple("str", "", partial(casts.cast, str, (str,))),
    "CUnicode": _simple("str", "", partial(casts.cast, str, _SCALARS)),
    "Bool": _simple("bool", False, casts.boolean),
    "CBool": _simple("bool", False, partial(casts.cast, bool, _SCALARS)),
    "Float": _simple("float", 0.0, partial(casts.cast, float, (int, float))),
    "CFloat": _simple("float", 0.0, partial(casts.cast, float, _SCALARS)),
    "TCPAddress": _simple("tuple", ("127.0.0.1", 0), casts.same),
    "Any": _simple(None, None, casts.same),
    "Type": _simple("type", Unknown(), casts.instance),
    "List": _Container({facts.DEFAULT: 1}, "list", [], kind=list),
    "Set": _Container({facts.DEFAULT: 1}, "set", set(), kind=set),
    "Dict": _Container({facts.DEFAULT: 3}, "dict", {}, kind=dict),
    "Tuple": _Tuple({}, "tuple", (), kind=tuple),
    "Enum": _Optional(_CHOICES, fallback=Unknown()),
    "UseEnum": _Optional({**_CHOICES, facts.CHOICES: (0, "enum_class")}, fallback=Unknown(), convert=casts.instance),
    "Instance": _Optional(fallback=Unknown(), convert=casts.instance),
    "Union": _Union(fallback=Unknown()),
}
