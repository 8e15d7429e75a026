"""The `__init__` that a decorator generates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.collect.bindings import Binding
from sphinx_configdoc.loaders.python.collect.nested import Nesting
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import defaults, facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.source.syntax import last_part

from .decorators import Decorators
from .reader import ModelReader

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
    """Whether the value is a library's mark for a required field."""
    return isinstance(value, External) and last_part(value.name) in _NO_DEFAULT


@dataclass
class Parameter:
    """How a generated constructor treats one field."""

    #: Gives the default. It is never listed.
    candidate: Candidate
    #: None where the constructor does not take the field.
    keyword: str | None
    keyword_only: bool = False
    #: It is passed to the hooks, and not stored.
    is_passed: bool = False


class DecoratedReader(ModelReader):
    """Reads a class to which a decorator gives fields and a constructor."""

    def __init__(self, context: Context, cls: Class, decorators: Decorators) -> None:
        super().__init__(context, cls)
        self.decorators = decorators
        #: What each instance held when it had just been made.
        self._initial: dict[Instance, dict[str, Value]] = {}

    def parameter(self, owner: Class, candidate: Candidate) -> Parameter:
        """How the constructor treats a field that `owner` declares."""
        raise NotImplementedError

    def stored(self, candidate: Candidate, value: Value) -> Value:
        """What an instance holds of a value that the constructor is given."""
        return value

    def is_modelled(self) -> bool:
        """Whether the generated constructor does no more than its parameters tell."""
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
        return [parameter.candidate.name for parameter in self._parameters if parameter.is_passed]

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
        ordered = sorted(self._parameters, key=lambda parameter: parameter.keyword_only)
        return [parameter.keyword for parameter in ordered if parameter.keyword]

    def initialise(self, instance: Instance, call: Call) -> bool:
        if not self._generates_init:
            return False
        instance.keywords = self._bound(call)
        passed = []
        for parameter in self._parameters:
            value = self._initial_value(parameter, instance.keywords)
            if parameter.is_passed:
                passed.append(value)
            elif value is not UNBOUND:
                instance.scope.names[parameter.candidate.name] = value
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
    def _parameters(self) -> list[Parameter]:
        members = self.members().items()
        return [self.parameter(owner, self._bare_candidate(owner, name, binding)) for name, (owner, binding) in members]

    def _bare_candidate(self, owner: Class, name: str, binding: Binding) -> Candidate:
        value = self.value_of(owner, name)
        declaration = self.field_call(value)
        span = binding.chosen.span
        return Candidate(name, span, owner.frame, value, annotation=binding.annotation, declaration=declaration)

    def field_call(self, value: Value) -> Declaration | None:
        """The call of a library's `field` that a class attribute holds."""
        declaration = self.context.registry.declaration_of(value)
        return declaration if declaration and isinstance(declaration.factory, FieldCall) else None

    def _bound(self, call: Call) -> dict[str, Argument] | None:
        """The call's arguments by keyword; None if they do not fit."""
        taken = [parameter for parameter in self._parameters if parameter.keyword]
        positional = [str(parameter.keyword) for parameter in taken if not parameter.keyword_only]
        if len(call.args) > len(positional) or not call.kwargs.keys() <= {parameter.keyword for parameter in taken}:
            return None
        if call.args and not self.is_modelled():
            return None
        return dict(zip(positional, call.args, strict=False)) | call.kwargs

    def _initial_value(self, parameter: Parameter, given: dict[str, Argument] | None) -> Value:
        machine = self.context.machine
        if given is None or not self.is_modelled():
            return machine.unknown(*(argument.value for argument in (given or {}).values()))
        if parameter.keyword in given:
            return self.stored(parameter.candidate, given[parameter.keyword].value)
        default = defaults.value_of(parameter.candidate)
        return machine.unknown() if default is UNBOUND and parameter.keyword else default
