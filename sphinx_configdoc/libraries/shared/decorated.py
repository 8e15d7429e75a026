"""Classes to which a decorator gives fields and a constructor, such as dataclasses."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Function,
    Instance,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    operand,
    parameters_of,
    written_name,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.collect.instances import as_property
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import defaults, facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.loaders.python.describe.annotations import outermost_name
from sphinx_configdoc.loaders.python.library import NOT_MINE, Library, first_match
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from .hooks import aside, call_hook, weigh
from .models import Field, ModelReader, Place

#: What each library has for "no default".
_NO_DEFAULT = ("MISSING", "NOTHING", "NODEFAULT", "PydanticUndefined", "Undefined", "Required")


class FieldCall(Factory):
    """A library's own call for a field, such as `field(default=1)`."""

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        for fact in (facts.DEFAULT, facts.DEFAULT_FACTORY):
            if fact in arguments.facts and is_no_default(call.frame.machine.resolved(arguments.facts[fact].value)):
                del arguments.facts[fact]
        if not call.complete and not {facts.DEFAULT, facts.DEFAULT_FACTORY} & arguments.facts.keys():
            arguments.facts[facts.DEFAULT] = Argument(Unknown())
        return arguments


def is_no_default(value: Value) -> bool:
    """Return whether the value is a library's mark for a required field."""
    return isinstance(value, External) and last_part(value.name) in _NO_DEFAULT


class Decorator(NamedTuple):
    """One use of a library's decorator."""

    name: str
    #: With no variable set. The key `**` stands for those that are unknown.
    keywords: dict[str, Value]
    #: It stands above the class, and is not applied by a function of the project's, which may do more.
    is_direct: bool


class DecoratingLibrary(Library):
    """Notes each class that its decorators are applied to, also by a subclass hook, a metaclass or a later call."""

    #: They have to be `known` too, or of the library's `packages`.
    decorators: tuple[str, ...]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._found: dict[Class, Decorator | None] = {}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        name = name.removesuffix(".__call__")
        if not first_match(name, self.decorators):
            return NOT_MINE
        machine = self.context.machine
        keywords = getattr(call.callee, "kwargs", {}) | call.keywords
        if not call.args or (cls := machine.resolved(call.values[0])) is None:
            return OpaqueCall((), name, (), keywords)
        if not isinstance(cls, Class):
            return NOT_MINE
        settled = {key: machine.settle(value) for key, value in keywords.items()}
        if not (earlier := self._found.get(cls)) or not earlier.is_direct:
            self._found[cls] = Decorator(name, settled, is_direct=call.node is None and "**" not in settled)
        return cls

    def decorator_of(self, cls: Class) -> Decorator | None:
        """Return the decorator of the class itself. Of one that was not seen to run, only the name is known."""
        if cls not in self._found:
            self._found[cls] = None  # looking may meet the class again
            if name := next((name for name in _names_above(cls) if first_match(name, self.decorators)), None):
                self._found[cls] = Decorator(name, {"**": Unknown()}, is_direct=False)
        return self._found[cls]

    def decorators_of(self, cls: Class) -> list[Decorator]:
        """Return the decorators of the class and of its ancestors."""
        return list(filter(None, map(self.decorator_of, cls.readable_lineage)))


def _names_above(cls: Class) -> Iterator[str]:
    """Yield the dotted name of each decorator of the class, and the names that its code mentions."""
    frame = cls.frame.outer or cls.frame
    for node in (getattr(decorator, "func", decorator) for decorator in cls.node.decorator_list):
        yield written_name(frame, node)[0]
        if isinstance(function := frame.machine.attempt(operand, frame, node), Function):
            parts = (part for part in ast.walk(function.node) if isinstance(part, ast.Name | ast.Attribute))
            yield from (written_name(function.frame, part)[0] for part in parts)


class DecoratedReader(ModelReader):
    """Reads a class to which a decorator gives fields and a constructor."""

    def __init__(self, library: DecoratingLibrary, cls: Class) -> None:
        super().__init__(library.context, cls)
        self.library = library
        #: What each instance held when it had just been made.
        self._initial: dict[Instance, dict[str, Value]] = {}

    def decorator_option(self, cls: Class, name: str) -> Value:
        """Return what the decorator of a class is given for this keyword, or None."""
        decorator = self.library.decorator_of(cls)
        return decorator.keywords.get(name) if decorator else None

    def field_call(self, value: Value) -> Declaration | None:
        """Return the call of a library's `field` that a class attribute holds."""
        declaration = self.context.registry.declaration_of(value)
        return declaration if declaration and isinstance(declaration.factory, FieldCall) else None

    def is_modelled(self) -> bool:
        """Return whether the generated constructor does no more than its parameters tell."""
        return all(decorator.is_direct for decorator in self.library.decorators_of(self.cls))

    def adds_fields(self, ancestor: Class) -> bool:
        return self.library.decorator_of(ancestor) is not None

    def candidates_at(self, place: Place) -> list[Candidate]:
        for ancestor in filter(self._may_be_decorated_unseen, self.cls.readable_lineage):
            if names := ", ".join(self.own_fields(ancestor)):
                message = (
                    f"other code may make fields of what {ancestor.node.name} declares ({names}), which is left out; "
                    "if it does, put the decorator of its base on this class too"
                )
                self.context.incomplete(ancestor.frame, ancestor.node, message)
        return super().candidates_at(place)

    def _may_be_decorated_unseen(self, ancestor: Class) -> bool:
        if self.adds_fields(ancestor) or not self.library.decorators_of(ancestor):
            return False
        has_hook = ancestor.find("__init_subclass__", after=ancestor) is not UNBOUND
        return ancestor.is_exposed or has_hook or isinstance(ancestor.metaclass, Class)

    def hooks(self) -> list[Function]:
        own = None if self._generates_init else self.cls.method("__init__")
        return [own, *super().hooks()] if own else super().hooks()

    def prepare_defaults(self, fields: list[Field]) -> None:
        if not self._generates_init and (own := self.cls.method("__init__")):
            required = {parameter.arg for parameter in parameters_of(own)} - own.defaults.keys()
            for field in fields:
                if field.default is UNBOUND and field.name not in required:  # its own constructor may supply it
                    field.default = Unknown()
        super().prepare_defaults(fields)

    def takes_keyword(self, keyword: str) -> bool:
        return self._generates_init or (self.cls.find("__init__") is not UNBOUND and super().takes_keyword(keyword))

    def arguments_of(self, instance: Instance) -> dict[str, Argument] | None:
        if instance not in self._initial or instance.keywords is None:
            return {} if instance.keywords == {} else None
        before, now = self._initial[instance], instance.scope.names.items()
        changed = {name: Argument(value) for name, value in now if value is not before.get(name, UNBOUND)}
        return instance.keywords | changed

    def constructor_fields(self) -> list[str] | None:
        return sorted(self._keywords, key=self._keywords.__getitem__) if self._generates_init else None

    def initialise(self, instance: Instance, call: Call) -> bool:
        if not self._generates_init:
            return False
        instance.keywords = self._bound(call)
        passed = []
        for field in self._fields:
            value = self._initial_value(field, instance.keywords)
            if field.is_only_passed:
                passed.append(value)
            elif value is not UNBOUND:
                instance.scope.names[field.name] = value
        for hook in self.hooks():
            call_value(call.frame, Bound(instance, hook), *passed)
        self._initial[instance] = dict(instance.scope.names)
        return True

    @cached_property
    def _generates_init(self) -> bool:
        for ancestor in self.cls.readable_lineage:
            if "__init__" in ancestor.scope.names:
                return False
            if self.adds_fields(ancestor) and self.decorator_option(ancestor, "init") is not False:
                return True
        return False

    @cached_property
    def _fields(self) -> dict[Field, Class]:
        """Return each field as the constructor sees it, with the class that declares it."""
        fields = {}
        for name, (owner, binding) in self.members().items():
            value = self.value_of(owner, name)
            candidate = Candidate(name, binding.chosen.span, owner.frame, value, declaration=self.field_call(value))
            candidate = replace(candidate, annotation=binding.annotation)
            fields[self.field_of(name, self.as_field(owner, name, candidate))] = owner
        return fields

    @cached_property
    def _keywords(self) -> dict[str, bool]:
        """Return the parameters of the constructor, and whether each is keyword-only."""
        taken = [field for field in self._fields if self.is_settable(field.candidate)]
        return {field.keywords[0]: self._is_keyword_only(field) for field in taken}

    def _is_keyword_only(self, field: Field) -> bool:
        if isinstance(stated := self.context.machine.settle(field.argument("kw_only")), bool):
            return stated
        owner = self._fields[field]
        earlier = takewhile(lambda other: other[0] != field.name, owner.annotated_fields())
        is_marked = any(outermost_name(owner.frame, statement.annotation) == "KW_ONLY" for _, statement in earlier)
        return is_marked or bool(self.decorator_option(owner, "kw_only"))

    def _bound(self, call: Call) -> dict[str, Argument] | None:
        """Return the call's arguments by keyword; None if they do not fit."""
        positional = [keyword for keyword, is_keyword_only in self._keywords.items() if not is_keyword_only]
        fits = len(call.args) <= len(positional) and call.kwargs.keys() <= self._keywords.keys()
        if not fits or (call.args and not self.is_modelled()):
            return None
        return dict(zip(positional, call.args, strict=False)) | call.kwargs

    def _initial_value(self, field: Field, given: dict[str, Argument] | None) -> Value:
        machine = self.context.machine
        if given is None or not self.is_modelled():
            return machine.unknown(*(argument.value for argument in (given or {}).values()))
        if argument := given.get(field.keywords[0]):
            return self.accepted(replace(field, given=argument), argument.value)
        default = defaults.value_of(field.candidate)
        return machine.unknown() if default is UNBOUND and self.is_settable(field.candidate) else default


class DataclassReader(DecoratedReader):
    """Reads a dataclass."""

    hook_names: tuple[str, ...] = ("__post_init__",)

    def value_of(self, owner: Class, name: str) -> Value:
        if name in owner.scope.names:
            return owner.scope.names[name]
        # A bare annotation takes the class attribute of a base. Of a field, that holds only a plain default.
        for base in owner.readable_lineage[1:]:
            value = base.scope.names.get(name, UNBOUND)
            owners = [cls for cls in base.readable_lineage if self.adds_fields(cls) and name in self.own_fields(cls)]
            if owners and self.decorator_option(base, "slots") is True:
                break
            if base in owners and (call := self.field_call(value)):
                value = call.facts[facts.DEFAULT].value if facts.DEFAULT in call.facts else UNBOUND
            if value is not UNBOUND:
                return value
        return UNBOUND

    def prepare_defaults(self, fields: list[Field]) -> None:
        if setter := self.cls.method("__setattr__"):  # the constructor assigns each field through it
            for field in (field for field in fields if not isinstance(field.default, Unknown)):
                weigh(field, aside(self.context, partial(self._assigned, setter, field)), may_write=False)
        super().prepare_defaults(fields)

    def _assigned(self, setter: Function, field: Field) -> Value:
        instance = Instance(self.cls)
        with self.context.machine.allowance(limits.STEPS_PER_HOOK):
            call_hook(setter, instance, field.name, field.default)
        return instance.scope.names.get(field.name, Unknown())

    def candidates_at(self, place: Place) -> list[Candidate]:
        return [as_property(self.cls, item) for item in super().candidates_at(place)]
