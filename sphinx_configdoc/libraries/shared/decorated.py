"""Classes to which a decorator gives fields and a constructor, such as dataclasses."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Frame,
    Function,
    Instance,
    OpaqueCall,
    Partial,
    Unknown,
    Value,
    call_value,
    evaluate,
    operand,
    written_name,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.collect.bindings import Binding
from sphinx_configdoc.loaders.python.collect.classes import Nesting
from sphinx_configdoc.loaders.python.collect.instances import as_property
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import defaults, facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.loaders.python.describe.annotations import outermost_name
from sphinx_configdoc.loaders.python.library import first_match
from sphinx_configdoc.source.syntax import dotted, last_part

from .fields import Field
from .models import ModelReader, wrapper_of


@dataclass(frozen=True)
class Decorator:
    """One use of a library's decorator."""

    name: str
    #: With no variable set.
    keywords: dict[str, Value]
    #: It is applied by a function of the project's, which may do more.
    is_wrapped: bool = False
    has_all_keywords: bool = True


class Decorators:
    """Finds the decorators that have one of some dotted names."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns
        self._found: dict[Class, Decorator | None] = {}
        self._called: dict[Class, Decorator] = {}

    def notice(self, call: Call) -> Class | None:
        """Return the class that the call applies one of these to, as a subclass hook or a metaclass may."""
        name, keywords = _name_and_keywords(call.frame, call.callee)
        if len(call.args) != 1 or not first_match(name, self._patterns):
            return None
        machine = call.frame.machine
        cls = machine.resolved(call.values[0])
        if not isinstance(cls, Class):
            return None
        settled = {key: machine.settle(value) for key, value in (keywords | call.keywords).items()}
        self._called[cls] = Decorator(name, settled, is_wrapped=True, has_all_keywords="**" not in settled)
        return cls

    def of(self, cls: Class) -> Decorator | None:
        """Return the decorator of the class itself, if it has one of these."""
        if cls not in self._found:
            self._found[cls] = None  # looking may meet the class again
            frame = cls.frame.outer or cls.frame
            found = (self._read(frame, node) for node in cls.node.decorator_list)
            self._found[cls] = next(filter(None, found), None)
        return self._found[cls] or self._called.get(cls)

    def _read(self, frame: Frame, node: ast.expr) -> Decorator | None:
        machine = frame.machine
        named = node.func if isinstance(node, ast.Call) else node
        written = written_name(frame, named)[0]
        keywords: dict[str, Value]
        if first_match(written, self._patterns):
            name, keywords = written, {}
        else:
            callee = machine.attempt(operand, frame, named)
            if isinstance(callee, Function):
                return self._inside(callee)
            name, keywords = _name_and_keywords(frame, callee)
        if not first_match(name, self._patterns):
            return None
        for keyword in getattr(node, "keywords", ()):
            value = machine.attempt(evaluate, frame, keyword.value)
            keywords |= {keyword.arg: value} if keyword.arg else _spread(machine.settle(value))
        settled = {key: machine.settle(value) for key, value in keywords.items()}
        return Decorator(name, settled, is_wrapped="**" in settled, has_all_keywords="**" not in settled)

    def _inside(self, function: Function) -> Decorator | None:
        for node in ast.walk(function.node):
            if isinstance(node, ast.Name | ast.Attribute) and dotted(node):
                name = written_name(function.frame, node)[0]
                if first_match(name, self._patterns):
                    return Decorator(name, {}, is_wrapped=True, has_all_keywords=False)
        return None


def _name_and_keywords(frame: Frame, callee: Value) -> tuple[str, dict[str, Value]]:
    if isinstance(callee, Partial):
        name, keywords = _name_and_keywords(frame, frame.machine.resolved(callee.callee))
        return name, keywords | {key: argument.value for key, argument in callee.kwargs.items()}
    if isinstance(callee, OpaqueCall):
        return callee.maker, dict(callee.kwargs)
    return (callee.name if isinstance(callee, External) else ""), {}


def _spread(keywords: Value) -> dict[str, Value]:
    return keywords if isinstance(keywords, dict) else {"**": keywords}


#: What each library has for "no default".
_NO_DEFAULT = ("MISSING", "NOTHING", "NODEFAULT", "PydanticUndefined", "Undefined", "Required")


@dataclass(frozen=True)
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


class DecoratedReader(ModelReader):
    """Reads a class to which a decorator gives fields and a constructor."""

    def __init__(self, context: Context, cls: Class, decorators: Decorators) -> None:
        super().__init__(context, cls)
        self.decorators = decorators
        #: What each instance held when it had just been made.
        self._initial: dict[Instance, dict[str, Value]] = {}

    def decorator_option(self, cls: Class, name: str) -> Value:
        """Return what the decorator of a class is given for this keyword, or None."""
        decorator = self.decorators.of(cls)
        return decorator.keywords.get(name) if decorator else None

    def is_keyword_only(self, owner: Class, name: str) -> bool:
        """Return whether the class makes a field keyword-only, if the field's own call does not say."""
        return bool(self.decorator_option(owner, "kw_only"))

    def stored(self, candidate: Candidate, value: Value) -> Value:
        """Return what an instance holds of a value that the constructor is given."""
        return value

    def is_modelled(self) -> bool:
        """Return whether the generated constructor does no more than its parameters tell."""
        decorators = filter(None, map(self.decorators.of, self.cls.readable_lineage))
        return not any(decorator.is_wrapped for decorator in decorators)

    def adds_fields(self, ancestor: Class) -> bool:
        return self.decorators.of(ancestor) is not None

    def candidates(self, nesting: Nesting) -> list[Candidate]:
        for ancestor in self.cls.readable_lineage:
            if self._may_be_decorated_unseen(ancestor):
                self._warn_of_fields(ancestor)
        return super().candidates(nesting)

    def _may_be_decorated_unseen(self, ancestor: Class) -> bool:
        if self.adds_fields(ancestor) or not any(map(self.adds_fields, ancestor.readable_lineage)):
            return False
        has_hook = ancestor.find("__init_subclass__", after=ancestor) is not UNBOUND
        return ancestor.is_exposed or has_hook or isinstance(ancestor.metaclass, Class)

    def _warn_of_fields(self, ancestor: Class) -> None:
        if names := ", ".join(self.own_fields(ancestor)):
            message = (
                f"other code may make fields of what {ancestor.node.name} declares ({names}), which is left out; "
                "if it does, put the decorator of its base on this class too"
            )
            self.context.incomplete(ancestor.frame, ancestor.node, message)

    def hooks(self) -> list[Function]:
        own = self.cls.find("__init__")
        if self._generates_init or not isinstance(own, Function):
            return super().hooks()
        return [own, *super().hooks()]

    def hook_arguments(self) -> list[str]:
        return [field.name for field in self._parameters if field.is_only_passed]

    def takes_keyword(self, keyword: str) -> bool:
        if self._generates_init:
            return True
        return self.cls.find("__init__") is not UNBOUND and super().takes_keyword(keyword)

    def arguments_of(self, instance: Instance) -> dict[str, Argument] | None:
        if instance not in self._initial or instance.keywords is None:
            return {} if instance.keywords == {} else None
        initial = self._initial[instance]
        changed = {name: value for name, value in instance.scope.names.items() if value is not initial.get(name)}
        return instance.keywords | {name: Argument(value) for name, value in changed.items()}

    def constructor_fields(self) -> list[str] | None:
        if not self._generates_init:
            return None
        ordered = sorted(self._parameters, key=lambda field: field.is_keyword_only)
        return [keyword for field in ordered for keyword in field.keywords]

    def initialise(self, instance: Instance, call: Call) -> bool:
        if not self._generates_init:
            return False
        instance.keywords = self._bound(call)
        passed = []
        for field in self._parameters:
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
            decorator = self.decorators.of(ancestor)
            if decorator and decorator.keywords.get("init") is not False:
                return True
        return False

    @cached_property
    def _parameters(self) -> list[Field]:
        """Return the fields as the constructor sees them. One that it does not take has no keywords."""
        return [self._parameter(owner, name, binding) for name, (owner, binding) in self.members().items()]

    def _parameter(self, owner: Class, name: str, binding: Binding) -> Field:
        value = self.value_of(owner, name)
        call = self.field_call(value)
        candidate = Candidate(name, binding.chosen.span, owner.frame, value, declaration=call)
        field = Field(name, self.as_field(owner, name, candidate), is_only_passed=wrapper_of(binding) == "InitVar")
        field.keywords = [self.keyword_of(name, candidate)] if self.is_settable(candidate) else []
        stated = call.keyword("kw_only") if call else None
        field.is_keyword_only = stated if isinstance(stated, bool) else self.is_keyword_only(owner, name)
        return field

    def field_call(self, value: Value) -> Declaration | None:
        """Return the call of a library's `field` that a class attribute holds."""
        declaration = self.context.registry.declaration_of(value)
        return declaration if declaration and isinstance(declaration.factory, FieldCall) else None

    def _bound(self, call: Call) -> dict[str, Argument] | None:
        """Return the call's arguments by keyword; None if they do not fit."""
        keywords = {keyword: field for field in self._parameters for keyword in field.keywords}
        positional = [keyword for keyword, field in keywords.items() if not field.is_keyword_only]
        if len(call.args) > len(positional) or not call.kwargs.keys() <= keywords.keys():
            return None
        if call.args and not self.is_modelled():
            return None
        return dict(zip(positional, call.args, strict=False)) | call.kwargs

    def _initial_value(self, field: Field, given: dict[str, Argument] | None) -> Value:
        machine = self.context.machine
        if given is None or not self.is_modelled():
            return machine.unknown(*(argument.value for argument in (given or {}).values()))
        if field.keywords and field.keywords[0] in given:
            return self.stored(field.candidate, given[field.keywords[0]].value)
        default = defaults.value_of(field.candidate)
        return machine.unknown() if default is UNBOUND and field.keywords else default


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

    def candidates(self, nesting: Nesting) -> list[Candidate]:
        return [as_property(self.cls, nesting.prefix, item) for item in super().candidates(nesting)]

    def is_keyword_only(self, owner: Class, name: str) -> bool:
        earlier = takewhile(lambda field: field[0] != name, owner.annotated_fields())
        is_marked = any(outermost_name(owner.frame, statement.annotation) == "KW_ONLY" for _, statement in earlier)
        return is_marked or super().is_keyword_only(owner, name)
