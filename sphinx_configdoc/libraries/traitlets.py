"""traitlets: only traits tagged `config=True` are options, and a method may supply the default."""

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
from ..loaders.python.collect.classes import ClassReader
from ..loaders.python.context import Context
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.arguments import Arguments, Signature, argument_at, sort_arguments
from ..loaders.python.declarations.declaration import Declaration, Factory
from ..loaders.python.library import NOT_MINE, Library, first_match
from ..model.entry import Entry
from ..source.syntax import last_part, string_of
from .shared.conversions import Converter, converted_term, name_of, same, to_collection, to_dict, to_record, unknown
from .shared.entries import constraints_in, with_constraints
from .shared.hooks import Uses, aside, call_hook

_BOUNDS = {"min": "minimum", "max": "maximum", "minlen": "min_length", "maxlen": "max_length"}
#: A subclass that defines one of these makes its default itself, or converts its values itself.
_OWN_DEFAULT = ("default", "default_value", "make_dynamic_default", "get", "__get__")
_OWN_RULES = ("validate", "validate_elements", *_OWN_DEFAULT)
_DEFAULT_DECORATORS = ("traitlets.default", "traitlets.traitlets.default")
#: Base classes that bring no option.
_BASES = ("traitlets.*HasTraits", "traitlets.config.*Configurable")


@dataclass(frozen=True, eq=False, repr=False)
class _Trait(Factory):
    """A kind of trait."""

    convert: Converter = same

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        arguments.facts.pop(facts.ENV, None)  # any other keyword is only metadata, even `default`
        if given := arguments.facts.get(facts.DEFAULT):
            is_undefined = name_of(call.frame.machine.resolved(given.value)).endswith(".Undefined")
            if is_undefined or given is call.kwargs.get("default"):
                del arguments.facts[facts.DEFAULT]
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


@dataclass(frozen=True, eq=False, repr=False)
class _Container(_Trait):
    """Its first argument is its default, or the trait of its elements. A tuple has a trait for each element."""

    kind: builtins.type = list

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        first = argument_at(call, (0, "trait")) or call.kwargs.get("value_trait")
        if first and facts.DEFAULT not in arguments.facts and _is_data(call.frame.machine.resolved(first.value)):
            arguments.facts[facts.DEFAULT] = sort_arguments(call, {facts.DEFAULT: (0, "trait")}).facts[facts.DEFAULT]
        elif first:
            arguments.others["trait"] = first
        if self.kind in (list, set):
            arguments.others.update(zip(("minlen", "maxlen"), call.args[2:], strict=False))
        return arguments

    def given(self, declaration: Declaration) -> Value:
        allows_none = declaration.keyword("allow_none") is True
        if self.kind is tuple and "trait" in declaration.arguments.others and facts.DEFAULT not in declaration.facts:
            return None if allows_none else Unknown()
        given = super().given(declaration)
        return self.fallback if given is None and not allows_none else given

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        others, args = declaration.arguments.others, declaration.call.args
        if self.kind is tuple and "trait" in others:
            return partial(to_record, [_of_element(context, argument) for argument in args])
        element = _of_element(context, others.get("trait"))
        if self.kind is not dict:
            return partial(to_collection, self.kind, element)
        has_more = len(args) > 1 or others.keys() & {"per_key_traits", "traits"}
        convert = partial(to_dict, _of_element(context, others.get("key_trait")), unknown if has_more else element)
        return lambda value: convert({} if value in ([], ()) else value)


def _is_data(value: Value) -> bool:
    """Return whether the first argument of a container is its default, rather than the trait of its elements."""
    if value is None or isinstance(value, Instance) or (type(value) is Unknown and not value.inputs):
        return False
    return not isinstance(value, External | Class) or not last_part(value.name)[:1].isupper() or value.name.isupper()


class _Optional(_Trait):
    """It has no default of its own but None, where that is allowed."""

    def given(self, declaration: Declaration) -> Value:
        is_bare = not any(argument_at(declaration.call, (1, name)) for name in ("args", "kw", "default_value"))
        return None if is_bare and declaration.keyword("allow_none") is True else super().given(declaration)


class _Caseless(_Optional):
    """It holds the choice as its list spells it."""

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        choices = declaration.texts_of(facts.CHOICES)
        return lambda value: next((text for text in choices if text.lower() == str(value).lower()), Unknown())


class _Union(_Trait):
    """It holds a value as it is, if one of its traits takes it and none would change it."""

    def converter(self, context: Context, declaration: Declaration) -> Converter:
        listed = argument_at(declaration.call, (0, "trait_types"))
        traits = listed.value if listed and isinstance(listed.value, list | tuple) else ()
        converters = [_of_element(context, Argument(trait)) for trait in traits]

        def agreed(value: Value) -> Value:
            results = [result for convert in converters if not isinstance(result := convert(value), Unknown)]
            is_kept = all(result is value or repr(result) == repr(value) for result in results)
            return value if results and is_kept else Unknown()

        return agreed


def _scalar(kind: type, casts: bool = False) -> _Trait:
    """Return a trait that takes an equal value of another type, or with `casts` any text or number."""

    def convert(value: Value) -> Value:
        if isinstance(value, kind):
            return value  # so `CInt(True)` holds True
        try:
            is_taken = kind is not bytes and isinstance(value, str | int | float) and (casts or kind(value) == value)
            return kind(value) if is_taken else Unknown()
        except (ValueError, OverflowError):
            return Unknown()

    return _Trait(_FIRST, kind.__name__, kind(), convert=convert)


def _to_object(value: Value) -> Value:
    """Return an object as it is. Plain data is turned into an object, and so is unknown."""
    return value if isinstance(value, Object) else Unknown()


_FIRST = {facts.DEFAULT: (0, "default_value")}
_CHOICES = {facts.CHOICES: (0, "values"), facts.DEFAULT: (1, "default_value")}
_SCALARS = {"Int": int, "Long": int, "Float": float, "Bool": bool, "Unicode": str, "Bytes": bytes}
_TRAITS: dict[str, _Trait] = {
    **{name: _scalar(kind) for name, kind in (*_SCALARS.items(), ("Integer", int), ("Complex", complex))},
    **{f"C{name}": _scalar(kind, casts=True) for name, kind in _SCALARS.items()},
    **dict.fromkeys(("TraitType", "ObjectName", "DottedObjectName"), _Trait(_FIRST, fallback=Unknown())),
    **dict.fromkeys(("Callable", "CRegExp", "Path"), _Trait(_FIRST, fallback=Unknown(), convert=_to_object)),
    **dict.fromkeys(("CaselessStrEnum", "FuzzyEnum"), _Caseless(_CHOICES, fallback=Unknown())),
    **dict.fromkeys(("Instance", "ForwardDeclaredInstance"), _Optional(fallback=Unknown(), convert=_to_object)),
    "TCPAddress": _Trait(_FIRST, "tuple", ("127.0.0.1", 0)),
    "Any": _Trait(_FIRST, fallback=None),
    "Type": _Trait(_FIRST, "type", Unknown(), convert=_to_object),
    "List": _Container({facts.DEFAULT: 1}, "list", [], kind=list),
    "Set": _Container({facts.DEFAULT: 1}, "set", set(), kind=set),
    "Dict": _Container({facts.DEFAULT: 3}, "dict", {}, kind=dict),
    "Tuple": _Container({}, "tuple", (), kind=tuple),
    "Enum": _Optional(_CHOICES, fallback=Unknown()),
    "UseEnum": _Optional({**_CHOICES, facts.CHOICES: (0, "enum_class")}, fallback=Unknown(), convert=_to_object),
    "Union": _Union(fallback=Unknown()),
}


def _converter_of(context: Context, declaration: Declaration | None, trait: Value) -> Converter:
    """Return the converter of a trait of any class."""
    if declaration and isinstance(declaration.factory, _Trait) and not _defines(declaration, trait, _OWN_RULES):
        return declaration.factory.converter(context, declaration)
    return unknown


def _defines(declaration: Declaration, trait: Value, names: tuple[str, ...]) -> bool:
    """Return whether the trait is of a project's subclass that defines one of the names."""
    cls = trait.of if isinstance(trait, Instance) else declaration.call.callee
    return isinstance(cls, Class) and any(cls.find(name) is not UNBOUND for name in names)


def _of_element(context: Context, argument: Argument | None) -> Converter:
    trait = context.machine.resolved(argument.value) if argument else None
    if trait is None:
        return same
    row = _TRAITS.get(last_part(trait.name)) if isinstance(trait, External) else None
    return _or_none(row.convert if row else _converter_of(context, context.registry.declaration_of(trait), trait))


def _or_none(convert: Converter) -> Converter:
    return lambda value: None if value is None else convert(value)


def _held(context: Context, declaration: Declaration, default: Value, trait: Value) -> Value:
    """Return what an object holds for the trait, given its default."""
    default = context.machine.freeze(default)
    if isinstance(default, Unknown) or (default is None and declaration.keyword("allow_none") is True):
        return default
    convert = _converter_of(context, declaration, trait)
    if convert is same or not any(terms_in(default)):
        return convert(default)
    return converted_term(_or_none(convert), default)


class _Reader(ClassReader):
    """Reads a subclass of `HasTraits`."""

    is_managed = True

    def refine(self, owner: Class, name: str, candidate: Candidate) -> list[Candidate]:
        # The annotation names the trait's class, not the value's.
        candidate = replace(candidate, kind="field", origin=Origin.FIELD, annotation=None)
        declaration, keywords = candidate.declaration, _keywords_with_tags(candidate.span.value)
        is_tagged = any(item.arg == "config" and getattr(item.value, "value", None) is True for item in keywords)
        method = self._default_method(owner, name)
        if not is_tagged and not (declaration and declaration.keyword("config") is True):
            candidate = replace(candidate, trait=Trait.NOT_SETTABLE)
            if method or self._on_creation.names_written(name):  # no method is run for what is not listed
                return [replace(candidate, value=Unknown(), settled_elsewhere=True)]
            return [self._with_default(candidate, name, None)]
        if declaration is None or declaration.returns_value:  # no row describes the trait, but the usual keywords do
            bare = ast.Call(ast.Name("trait", ast.Load()), [], keywords)
            call = replace(prepare(candidate.frame, bare), callee=None, node=None)
            declaration = Declaration(call, Factory(fallback=Unknown()), sort_arguments(call, {}))
        setter = f"c.{self.cls.node.name}.{name} = {{value}}"
        return [self._with_default(replace(candidate, declaration=declaration, setter=setter), name, method)]

    def _with_default(self, candidate: Candidate, name: str, method: Function | None) -> Candidate:
        context, declaration = self.context, candidate.declaration
        trait = context.machine.resolved(candidate.value)
        if self._on_creation.names_written(name):
            return replace(candidate, value=Unknown(), is_evaluated=True)
        if method:
            default = aside(context, lambda: call_hook(method, Instance(self.cls)))
            candidate = replace(candidate, value=default, settled_elsewhere=True)
        if declaration is None or not isinstance(factory := declaration.factory, _Trait):
            return candidate
        if not method:
            default = Unknown() if _defines(declaration, trait, _OWN_DEFAULT) else factory.given(declaration)
            if type(default) is Unknown or not any(terms_in(default)):
                candidate = candidate.stating(computed=False)
        held = context.machine.attempt(_held, context, declaration, default, trait)
        return replace(candidate, value=held, is_evaluated=True)

    @cached_property
    def _on_creation(self) -> Uses:
        """Return what the project's own `__init__` methods do."""
        own = [ancestor for ancestor in self.cls.readable_lineage if not ancestor.name.startswith("traitlets.")]
        initialisers = [ancestor.scope.names.get("__init__") for ancestor in own]
        return Uses(self.cls, [function for function in initialisers if isinstance(function, Function)])

    def _default_method(self, owner: Class, name: str) -> Function | None:
        lineage = self.cls.readable_lineage
        members = (item for ancestor in lineage[: lineage.index(owner) + 1] for item in ancestor.scope.names.items())
        return next((method for key, method in members if _gives_default(key, method, name)), None)


def _keywords_with_tags(node: ast.expr | None) -> list[ast.keyword]:
    keywords = []
    while isinstance(node, ast.Call):
        keywords += node.keywords
        node = node.func.value if isinstance(node.func, ast.Attribute) and node.func.attr == "tag" else None
    return keywords


def _gives_default(name: str, method: Value, trait: str) -> bool:
    if not isinstance(method, Function):
        return False
    calls = [node for node in getattr(method.node, "decorator_list", ()) if isinstance(node, ast.Call)]
    marks = [call for call in calls if written_name(method.frame, call.func)[0] in _DEFAULT_DECORATORS]
    return name == f"_{trait}_default" or any(trait in map(string_of, call.args) for call in marks)


class Traitlets(Library):
    """The traits of a `Configurable`."""

    transparent = _DEFAULT_DECORATORS
    #: Only `Application` is read, for the options that it brings.
    known = (*_BASES, *(f"traitlets.{name}" for name in ("traitlets.*", "[A-Z]*", "default", "observe*", "validate")))
    factories = {f"traitlets.{module}{name}": row for module in ("", "traitlets.") for name, row in _TRAITS.items()}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if first_match(name, _BASES):
            return None
        if isinstance(call.callee, Bound) and last_part(call.written) == "tag":
            return self._tag(call, call.callee.receiver)
        return NOT_MINE

    def _tag(self, call: Call, trait: Value) -> Value:
        """Add the tags to a trait's declaration. They change neither the default nor the bounds."""
        declaration = self.context.registry.declaration_of(trait)
        if declaration is None or not isinstance(declaration.factory, _Trait):
            return NOT_MINE
        tags = sort_arguments(call, {})
        for fact in tags.facts.keys() & {facts.DESCRIPTION, facts.DEPRECATED, facts.HIDDEN, facts.ADDED}:
            declaration.facts[fact] = tags.facts[fact]
        if "config" in tags.others:
            declaration.arguments.others["config"] = tags.others["config"]
        return trait

    def reader_of(self, cls: Class) -> ClassReader | None:
        is_derived = any(getattr(ancestor, "name", "").startswith("traitlets.") for ancestor in cls.lineage)
        # A base that is not installed may derive from traitlets too.
        held = cls.scope.names.values() if len(cls.readable_lineage) < len(cls.lineage) else ()
        declarations = filter(None, map(self.context.registry.declaration_of, held))
        holds_traits = any(isinstance(declaration.factory, _Trait) for declaration in declarations)
        return _Reader(self.context, cls) if is_derived or holds_traits else None
