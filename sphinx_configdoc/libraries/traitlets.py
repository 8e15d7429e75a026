"""traitlets: only traits tagged `config=True` are options, and a method may supply the default."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ..interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Function,
    Instance,
    Object,
    Unknown,
    Value,
    prepare,
    terms_in,
    written_name,
)
from ..loaders.python.candidate import Candidate, Origin, Trait
from ..loaders.python.collect.classes import ClassReader, Nesting
from ..loaders.python.context import Context
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.arguments import Arguments, Signature, argument_at, sort_arguments
from ..loaders.python.declarations.declaration import Declaration, Factory
from ..loaders.python.library import NOT_MINE, Library, first_match
from ..model.entry import Entry
from ..source.syntax import last_part, string_of
from .shared.conversions import (
    Converter,
    converted_term,
    same,
    to_collection,
    to_dict,
    to_record,
    unknown,
)
from .shared.entries import constraints_in, with_constraints
from .shared.hooks import Reach, aside, call_hook


def unless_none(convert: Converter, value: Value) -> Value:
    """Convert any value but None, which passes every trait that allows it."""
    return None if value is None else convert(value)


def agreed(converters: list[Converter], value: Value) -> Value:
    """Return the value, if some trait takes it and none would change it."""
    results = [result for convert in converters if not isinstance(result := convert(value), Unknown)]
    return value if results and all(repr(result) == repr(value) for result in results) else Unknown()


def mapping(key: Converter, element: Converter, value: Value) -> Value:
    """Return a dict of converted keys and values. An empty list counts as an empty dict."""
    return {} if isinstance(value, list | tuple) and not value else to_dict(key, element, value)


def cast(kind: type, taken: tuple[type, ...], value: Value) -> Value:
    """Return the value as `kind`, if it is of a type that the trait takes."""
    try:
        if isinstance(value, kind):
            return value  # so `CInt(True)` holds True
        return kind(value) if isinstance(value, taken) else Unknown()
    except (ValueError, OverflowError):
        return Unknown()


def integer(value: Value) -> Value:
    """Return an integer, also from a whole float."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int) else Unknown()


def boolean(value: Value) -> Value:
    """Return a boolean, also from 0 and 1."""
    return bool(value) if isinstance(value, int) and value in (0, 1) else Unknown()


def instance(value: Value) -> Value:
    """Return an object as it is. Plain data is turned into an object, and so is unknown."""
    return value if isinstance(value, Object) else Unknown()


_BOUNDS = {"min": "minimum", "max": "maximum", "minlen": "min_length", "maxlen": "max_length"}
#: A subclass that defines one of these makes its default itself, or converts its values itself.
_OWN_DEFAULT = ("default", "default_value", "make_dynamic_default", "get", "__get__")
_OWN_RULES = ("validate", "validate_elements", *_OWN_DEFAULT)


@dataclass(frozen=True)
class TraitType(Factory):
    """A trait that takes its default first."""

    convert: Converter = same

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
        """Return the default as the call gives it."""
        if declaration.inner_default is not UNBOUND:
            return declaration.inner_default
        argument = declaration.facts.get(facts.DEFAULT)
        return argument.value if argument else self.fallback

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        """Return what this one trait makes of a value other than None."""
        return self.convert

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        given = {name: argument.value for name, argument in declaration.arguments.others.items()}
        return with_constraints(constraints_in(declaration.call.frame.machine, given, _BOUNDS), entry)


def held(context: Context, declaration: Declaration, default: Value, trait: Value) -> Value:
    """Return what an object holds for the trait, given its default."""
    default = context.machine.freeze(default)
    if isinstance(default, Unknown) or (default is None and declaration.keyword("allow_none") is True):
        return default
    convert = converter_of(context, declaration, trait)
    if convert is same or not any(terms_in(default)):
        return convert(default)
    return converted_term(partial(unless_none, convert), default)


def converter_of(context: Context, declaration: Declaration | None, trait: Value) -> Converter:
    """Return the converter of a trait of any class."""
    if (
        declaration is None
        or not isinstance(declaration.factory, TraitType)
        or _defines(declaration, trait, _OWN_RULES)
    ):
        return unknown
    return declaration.factory.converter(context, declaration)


def _defines(declaration: Declaration, trait: Value, names: tuple[str, ...]) -> bool:
    """Return whether the trait is of a project's subclass that defines one of the names."""
    cls = trait.of if isinstance(trait, Instance) else declaration.call.callee
    return isinstance(cls, Class) and any(cls.find(name) is not UNBOUND for name in names)


def _name_of(value: Value) -> str:
    return value.name if isinstance(value, External | Class) else ""


def _of_element(context: Context, argument: Argument | None) -> Converter:
    trait = context.machine.resolved(argument.value) if argument else None
    if trait is None:
        return same
    if isinstance(trait, External) and last_part(trait.name) in TRAITS:
        return partial(unless_none, TRAITS[last_part(trait.name)].convert)
    return partial(unless_none, converter_of(context, context.registry.declaration_of(trait), trait))


def _is_data(argument: Argument) -> bool:
    """Return whether the first argument of a container is its default, rather than the trait of its elements."""
    if argument.frame is None:
        return isinstance(argument.value, list | tuple | set | dict)
    value = argument.frame.machine.resolved(argument.value)
    if value is None or isinstance(value, Instance) or (type(value) is Unknown and not value.inputs):
        return False
    return not isinstance(value, External | Class) or not last_part(value.name)[:1].isupper() or value.name.isupper()


@dataclass(frozen=True)
class _Container(TraitType):
    """Its first argument is its default, or the trait of its elements."""

    kind: builtins.type = list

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
            return partial(to_collection, self.kind, element)
        has_more = len(declaration.call.args) > 1 or others.keys() & {"per_key_traits", "traits"}
        return partial(mapping, _of_element(context, others.get("key_trait")), unknown if has_more else element)


@dataclass(frozen=True)
class _Tuple(_Container):
    """Its arguments are its default, or a trait for each element."""

    def given(self, declaration: Declaration) -> Value:
        if "trait" in declaration.arguments.others and facts.DEFAULT not in declaration.facts:
            return None if declaration.keyword("allow_none") is True else Unknown()
        return super().given(declaration)

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        if "trait" not in declaration.arguments.others:
            return partial(to_collection, tuple, same)
        return partial(to_record, [_of_element(context, argument) for argument in declaration.call.args])


@dataclass(frozen=True)
class _Optional(TraitType):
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
class _Union(TraitType):
    """The first of its traits that takes a value converts it."""

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        listed = argument_at(declaration.call, (0, "trait_types"))
        if listed is None or not isinstance(listed.value, list | tuple):
            return unknown
        return partial(agreed, [_of_element(context, Argument(trait)) for trait in listed.value])


def _simple(type_name: str | None, fallback: Value, convert: Converter) -> TraitType:
    return TraitType({facts.DEFAULT: (0, "default_value")}, type_name, fallback, convert=convert)


_CAST_TYPES = (str, int, float)
_CHOICES = {facts.CHOICES: (0, "values"), facts.DEFAULT: (1, "default_value")}
TRAITS: dict[str, TraitType] = {
    **dict.fromkeys(("Int", "Integer", "Long"), _simple("int", 0, integer)),
    **dict.fromkeys(("CInt", "CLong"), _simple("int", 0, partial(cast, int, _CAST_TYPES))),
    **dict.fromkeys(("Bytes", "CBytes"), _simple("bytes", b"", partial(cast, bytes, (bytes,)))),
    **dict.fromkeys(("ObjectName", "DottedObjectName"), _simple(None, Unknown(), same)),
    **dict.fromkeys(("Callable", "CRegExp", "Path"), _simple(None, Unknown(), instance)),
    **dict.fromkeys(("CaselessStrEnum", "FuzzyEnum"), _Caseless(_CHOICES, fallback=Unknown())),
    "Unicode": _simple("str", "", partial(cast, str, (str,))),
    "CUnicode": _simple("str", "", partial(cast, str, _CAST_TYPES)),
    "Bool": _simple("bool", False, boolean),
    "CBool": _simple("bool", False, partial(cast, bool, _CAST_TYPES)),
    "Float": _simple("float", 0.0, partial(cast, float, (int, float))),
    "CFloat": _simple("float", 0.0, partial(cast, float, _CAST_TYPES)),
    "TCPAddress": _simple("tuple", ("127.0.0.1", 0), same),
    "TraitType": _simple(None, Unknown(), same),
    "Complex": _simple("complex", 0j, partial(cast, complex, (int, float, complex))),
    "Any": _simple(None, None, same),
    "Type": _simple("type", Unknown(), instance),
    "List": _Container({facts.DEFAULT: 1}, "list", [], kind=list),
    "Set": _Container({facts.DEFAULT: 1}, "set", set(), kind=set),
    "Dict": _Container({facts.DEFAULT: 3}, "dict", {}, kind=dict),
    "Tuple": _Tuple({}, "tuple", (), kind=tuple),
    "Enum": _Optional(_CHOICES, fallback=Unknown()),
    "UseEnum": _Optional({**_CHOICES, facts.CHOICES: (0, "enum_class")}, fallback=Unknown(), convert=instance),
    **dict.fromkeys(("Instance", "ForwardDeclaredInstance"), _Optional(fallback=Unknown(), convert=instance)),
    "Union": _Union(fallback=Unknown()),
}


DEFAULT_DECORATORS = ("traitlets.default", "traitlets.traitlets.default")


class TraitsReader(ClassReader):
    """Reads a subclass of `HasTraits`."""

    is_managed = True

    def refine(self, owner: Class, name: str, candidate: Candidate, nesting: Nesting) -> list[Candidate]:
        keywords = _keywords_with_tags(candidate.span.value)
        if not _is_configurable(candidate, keywords):
            return [self._not_settable(owner, name, candidate)]
        trait = self.context.machine.resolved(candidate.value)
        declaration = candidate.declaration
        if declaration is None or declaration.returns_value:
            declaration = _of_unknown_trait(candidate, keywords)
        setter = f"c.{self.cls.node.name}.{name} = {{value}}"
        # The annotation names the trait's class, not the value's.
        candidate = replace(
            candidate, declaration=declaration, kind="field", origin=Origin.FIELD, setter=setter, annotation=None
        )
        return [self._with_default(owner, name, candidate, declaration, trait)]

    def _not_settable(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        """Return an attribute without `config=True`. No method is run for its default."""
        candidate = replace(candidate, kind="field", origin=Origin.FIELD, trait=Trait.NOT_SETTABLE, annotation=None)
        if name in self._set_on_creation or self._default_method(owner, name):
            return replace(candidate, value=Unknown(), settled_elsewhere=True)
        declaration = candidate.declaration
        if declaration is None or not isinstance(declaration.factory, TraitType):
            return candidate
        return self._with_default(owner, name, candidate, declaration, self.context.machine.resolved(candidate.value))

    def _with_default(
        self, owner: Class, name: str, candidate: Candidate, declaration: Declaration, trait: Value
    ) -> Candidate:
        context, factory = self.context, declaration.factory
        if name in self._set_on_creation:
            default: Value = Unknown()
        elif method := self._default_method(owner, name):
            default = aside(context, lambda: call_hook(method, Instance(self.cls)))
            candidate = replace(candidate, settled_elsewhere=True)
        elif isinstance(factory, TraitType):
            default = Unknown() if _defines(declaration, trait, _OWN_DEFAULT) else factory.given(declaration)
            if default is factory.fallback or type(default) is Unknown or not any(terms_in(default)):
                candidate = candidate.stating(computed=False)
        else:
            return candidate
        if isinstance(factory, TraitType):
            default = context.machine.attempt(held, context, declaration, default, trait)
        return replace(candidate, value=default, is_evaluated=True)

    @cached_property
    def _set_on_creation(self) -> set[str]:
        """Return the traits that the project's own `__init__` assigns by name."""
        reach = Reach(self.cls)
        for ancestor in self.cls.readable_lineage:
            initialiser = ancestor.scope.names.get("__init__")
            if isinstance(initialiser, Function) and not ancestor.name.startswith("traitlets."):
                reach.add(initialiser)
        return reach.written

    def _default_method(self, owner: Class, name: str) -> Function | None:
        lineage = self.cls.readable_lineage
        for ancestor in lineage[: lineage.index(owner) + 1]:
            for method_name, method in ancestor.scope.names.items():
                if isinstance(method, Function) and _gives_default(method_name, method, name):
                    return method
        return None


def _keywords_with_tags(node: ast.expr | None) -> list[ast.keyword]:
    keywords = []
    while isinstance(node, ast.Call):
        keywords += node.keywords
        if not isinstance(node.func, ast.Attribute) or node.func.attr != "tag":
            break
        node = node.func.value
    return keywords


def _is_configurable(candidate: Candidate, keywords: list[ast.keyword]) -> bool:
    if any(item.arg == "config" and getattr(item.value, "value", None) is True for item in keywords):
        return True
    return candidate.declaration is not None and candidate.declaration.keyword("config") is True


def _of_unknown_trait(candidate: Candidate, keywords: list[ast.keyword]) -> Declaration:
    """Return the declaration of a trait that no row describes, from the usual keywords."""
    bare = ast.Call(ast.Name("trait", ast.Load()), [], keywords)
    call = replace(prepare(candidate.frame, bare), callee=None, node=None)
    return Declaration(call, Factory(fallback=Unknown()), sort_arguments(call, {}))


def _gives_default(method_name: str, method: Function, trait: str) -> bool:
    for decorator in getattr(method.node, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and written_name(method.frame, decorator.func)[0] in DEFAULT_DECORATORS:
            if trait in map(string_of, decorator.args):
                return True
    return method_name == f"_{trait}_default"


#: Base classes that bring no option.
_BASES = ("traitlets.*HasTraits", "traitlets.config.*Configurable")
_MODULES = ("traitlets", "traitlets.traitlets")


class Traitlets(Library):
    """The traits of a `Configurable`."""

    #: Only `Application` is read, for the options that it brings.
    known = (
        *_BASES,
        "traitlets.traitlets.*",
        "traitlets.[A-Z]*",
        "traitlets.default",
        "traitlets.observe*",
        "traitlets.validate",
    )
    factories = {f"{module}.{name}": trait for module in _MODULES for name, trait in TRAITS.items()}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if first_match(name, _BASES):
            return None
        if isinstance(call.callee, Bound) and last_part(call.written) == "tag":
            return self._tag(call, call.callee.receiver)
        return NOT_MINE

    def _tag(self, call: Call, trait: Value) -> Value:
        """Add the tags to a trait's declaration. They change neither the default nor the bounds."""
        declaration = self.context.registry.declaration_of(trait)
        if declaration is None or not isinstance(declaration.factory, TraitType):
            return NOT_MINE
        tags = sort_arguments(call, {})
        for fact in (facts.DESCRIPTION, facts.DEPRECATED, facts.HIDDEN, facts.ADDED):
            if fact in tags.facts:
                declaration.facts[fact] = tags.facts[fact]
        if "config" in tags.others:
            declaration.arguments.others["config"] = tags.others["config"]
        return trait

    def keeps_function(self, decorator: str) -> bool:
        return decorator in DEFAULT_DECORATORS

    def reader_of(self, cls: Class) -> ClassReader | None:
        if any(getattr(ancestor, "name", "").startswith("traitlets.") for ancestor in cls.lineage):
            return TraitsReader(self.context, cls)
        if len(cls.readable_lineage) < len(cls.lineage) and self._holds_traits(cls):  # its base is not installed
            return TraitsReader(self.context, cls)
        return None

    def _holds_traits(self, cls: Class) -> bool:
        declarations = filter(None, map(self.context.registry.declaration_of, cls.scope.names.values()))
        return any(isinstance(declaration.factory, TraitType) for declaration in declarations)
