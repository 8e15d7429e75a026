"""What the libraries that read an environment variable by a call have in common."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Bound,
    Call,
    Choice,
    Class,
    External,
    Failure,
    OpaqueCall,
    Unknown,
    Value,
    by_table,
    call_value,
    is_unset,
    missing_variable,
    unknown_call,
    variable_text,
)
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Position, sort_arguments
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.loaders.python.describe.choices import choices_in
from sphinx_configdoc.loaders.python.library import NOT_MINE, Library, first_match
from sphinx_configdoc.model.option import Fact
from sphinx_configdoc.source.syntax import last_part

from .conversions import Scalars, builtin_name
from .entries import Amending, Constraints, with_constraints


@dataclass
class Request:
    """What one call asks for."""

    call: Call
    #: The object that reads. Its `kwargs` are its settings.
    reader: OpaqueCall
    #: The variable's name is these two together.
    prefix: str
    name: str
    #: The method that was called, such as `int`.
    method: str
    #: None if the text is left as it is.
    cast: Value
    default: Value
    #: The only values that the library takes, if it is given such a list.
    choices: Value = None
    constraints: Constraints = field(default_factory=dict)
    #: The variable with this ending names a file that holds the text, and wins.
    file_suffix: str | None = None


class VariableReader(Library):
    """A library whose calls return a variable's value. Its `machinery` names the objects that have those calls."""

    #: The reading calls, with the positions of the name, the default and the cast. The first match counts.
    #: Any other call into the library's packages changes nothing.
    readers: Mapping[str, Mapping[Fact, Position]] = {}
    scalars: Scalars
    #: The setting of a reading object that stands before each variable's name.
    prefix_setting = "prefix"
    #: A default that is none of the choices is rejected too.
    checks_default = True
    #: The variable that a method reads if it is given none.
    default_variables: Mapping[str, str | None] = {}

    def settings_of(self, call: Call) -> dict[str, Value]:
        """Return the settings that a reading object starts with. Assigning to its attributes adds to them."""
        return call.keywords

    @cached_property
    def ready_made(self) -> OpaqueCall:
        """Stands for the reading object that comes with the library."""
        return OpaqueCall()

    def reader_in(self, call: Call) -> Value:
        """Return the reading object that is called, or whose method is."""
        reader = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
        return self.ready_made if isinstance(reader, External) else reader

    def prepare(self, request: Request) -> bool:
        """Apply the settings of the reading object, or return False if they are unknown."""
        return True

    def when_set(self, request: Request, text: Value) -> Value:
        """Return what the call returns for the variable's text."""
        if request.cast is None:
            return Apply(str, (text,))
        if builtin_name(request.cast) == "bool":
            return self.scalars.of_variable(text, "bool")
        return call_value(request.call.frame, request.cast, text)

    def when_unset(self, request: Request) -> Value:
        """Return what a call that has a default returns while the variable is not set."""
        return request.default

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if isinstance(call.callee, Class):
            self._warn_if_subclass(call, call.callee)
        # A module of the project's own may merely have the library's name.
        callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
        if name.partition(".")[0] not in self.packages or not isinstance(callee, External | OpaqueCall):
            return NOT_MINE
        if first_match(name, self.machinery):
            reader = OpaqueCall((), name, tuple(call.values), self.settings_of(call))
            return reader if call.complete else unknown_call(call, may_change=False)
        pattern = first_match(name, tuple(self.readers))
        if pattern is None:
            return unknown_call(call, name, may_change=False)
        request = self._request(call, last_part(name), sort_arguments(call, self.readers[pattern]))
        if request is None or not self.prepare(request):
            self.context.registry.record_read(Declaration(call, Factory()))
            return unknown_call(call, may_change=False)
        value = self.read(request)
        factory = Amending(type=builtin_name(request.cast), steps=(partial(with_constraints, request.constraints),))
        stated = Arguments({facts.CHOICES: Argument(request.choices)})
        self.context.registry.record_read(Declaration(call, factory, stated))
        return value

    def read(self, request: Request) -> Value:
        """Return what the call returns in each environment."""
        machine, variable = self.context.machine, request.prefix + request.name
        text = variable_text(request.call.frame, variable)
        choices = choices_in(machine.settle(request.choices))
        if choices and builtin_name(request.cast) == "float":
            request.choices = choices = [float(choice) if type(choice) is int else choice for choice in choices]

        def chosen(value: Value) -> Value:
            return _among(machine.freeze(value), choices, value, Failure(ValueError)) if choices else value

        def unset() -> Value:
            if request.default is UNBOUND:
                return missing_variable(variable)
            default = self.when_unset(request)
            return chosen(default) if self.checks_default else default

        def given() -> Value:
            value = chosen(self.when_set(request, text))
            if choices and builtin_name(request.cast) in ("int", "float"):  # a number has more texts than its usual one
                return _among(text, map(str, choices), value, Unknown((text,)))
            return value

        direct = machine.risky(machine.branch(is_unset(text), unset, given))
        if request.file_suffix is None:
            return direct
        path = variable_text(request.call.frame, variable + request.file_suffix)
        return Choice(is_unset(path), direct, Unknown((path,)))

    def _warn_if_subclass(self, call: Call, cls: Class) -> None:
        base = next((base for base in cls.external_bases if first_match(base, self.machinery)), None)
        if base:
            message = f"{cls.node.name} customises {base}, so its variables and defaults are missing; use {base} itself"
            self.context.incomplete(call.frame, call.node, message)

    def _request(self, call: Call, method: str, arguments: Arguments) -> Request | None:
        machine, reader = self.context.machine, self.reader_in(call)
        if not call.complete or not isinstance(reader, OpaqueCall):  # the settings of a subclass are not followed
            return None
        given = {fact: machine.resolved(argument.value) for fact, argument in arguments.facts.items()}
        name = machine.settle(given.get(facts.NAME, self.default_variables.get(method)))
        prefix = machine.resolved(reader.kwargs.get(self.prefix_setting)) or ""
        if not isinstance(name, str) or not isinstance(prefix, str):
            return None
        default = given.get(facts.DEFAULT, UNBOUND)
        return Request(call, reader, prefix, name, method, given.get(facts.TYPE), default, given.get(facts.CHOICES))


def _among(tested: Value, listed: Iterable[Value], then: Value, otherwise: Value) -> Value:
    """Return `then` where the tested value is one of those listed."""
    return replace(by_table(tested, dict.fromkeys(listed), otherwise), then=then)
