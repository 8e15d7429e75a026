"""Watch a run for calls that declare options."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..evaluate import (
    SCALARS,
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Failure,
    Function,
    GaveUpError,
    Instance,
    Made,
    Observer,
    Thing,
    Unknown,
    Value,
    call_value,
    evaluate,
    leaves,
    written_name,
)
from ..source.syntax import last_part
from . import factories
from .declarations import Declaration, dataclass_fields, infer, is_dataclass, pick, signature_of
from .factories import Factory, first_match
from .readers import read_variable

_FACTORIES = tuple(factories.FACTORIES)
_READERS = tuple(factories.READERS)
_KNOWN = (*(name for name in _FACTORIES if name[0] != "*"), *factories.INERT, *factories.REGISTRARS)
_NAMES_A_PREFIX = re.compile("prefix|namespace|section", re.IGNORECASE)


class Recorder(Observer):
    def __init__(self, own_rows: Mapping[str, Mapping[str, int | str]], package: str) -> None:
        self._own = {
            name: Factory(places, fallback=Unknown(), among_plain="alias_of" in places)
            for name, places in own_rows.items()
        }
        self._package = package
        #: The declarations made by the target itself, in order.
        self.declared: list[Declaration] = []
        self._by_result: dict[int, tuple[Value, Declaration]] = {}
        self._by_node: dict[ast.AST, Declaration] = {}
        self._name_prefix = self._variable_prefix = ""
        #: The declarations made within each call that is running.
        self._nested: list[list[Declaration]] = []

    def declaration_of(self, value: Value, node: ast.AST | None = None) -> Declaration | None:
        found = [self._by_result[id(leaf)][1] for leaf in leaves(value) if id(leaf) in self._by_result]
        if len(found) > 1 or (found and len(leaves(value)) > 1):  # which one applies is open
            return replace(found[0], inner_default=Unknown((value,)))
        by_node = self._by_node.get(node) if node else None
        return found[0] if found else by_node if by_node and by_node.returns_value else None

    def knows(self, name: str) -> bool:
        top = name.partition(".")[0]
        return (top in factories.UNREAD_PACKAGES and top != self._package) or bool(first_match(name, _KNOWN))

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """`@option("name")` on a function that computes the default, if other options come from the same factory."""
        frame, node = function.frame, function.node
        written = written_name(frame, decorator.func)[0]
        if isinstance(node, ast.Lambda) or all(known.call.written != written for known in self.declared):
            return
        if declaration := self.declaration_of(evaluate(frame, decorator)):
            if docstring := ast.get_docstring(node):
                declaration.facts.setdefault("description", Argument(docstring))
            declaration.facts.pop("default", None)
            declaration.facts["default_factory"] = Argument(replace(function, wrapped=False))
            declaration.inner_default = UNBOUND

    def keeps_function(self, decorator: str) -> bool:
        return last_part(decorator) == "default"

    def initialise(self, instance: Instance, call: Call) -> bool:
        cls = instance.of
        if not is_dataclass(cls) or "__init__" in cls.scope.names:
            return False
        instance.scope.names.update({**dict(zip(dataclass_fields(cls), call.values, strict=False)), **call.keywords})
        if isinstance(hook := cls.find("__post_init__"), Function):
            call_value(call.frame, Bound(instance, hook))
        return True

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        prefix = call.frame.machine.settle(call.values[0]) if call.args else None
        if not isinstance(prefix, str) or not _NAMES_A_PREFIX.search(last_part(call.written)):
            return None
        outer = self._name_prefix, self._variable_prefix
        if first_match(_callee_name(call), _READERS):
            self._variable_prefix += prefix
        else:
            self._name_prefix += prefix if prefix.endswith((".", "_", "-")) else f"{prefix}."
        try:
            return body()
        finally:
            self._name_prefix, self._variable_prefix = outer

    def call(self, call: Call, proceed: Callable[[], Value]) -> Value:
        name = _callee_name(call)
        verb = last_part(call.written) or last_part(name)
        if verb in factories.TRANSLATORS and len(call.args) == 1 and isinstance(call.values[0], str):
            return call.values[0]
        if factory := self._row_for(call, name):
            return self._record(Declaration(call, factory, pick(call, factory.places)), Unknown())
        if first_match(name, factories.READER_OBJECTS):
            return Made((), name, tuple(call.values), call.keywords)
        if pattern := first_match(name, _READERS):
            return self._read(call, name, factories.READERS[pattern])
        if first_match(name, factories.INERT):
            return None
        if first_match(name, factories.REGISTRARS) and call.args:
            return call.values[0]
        if (amended := self._amend(call, verb)) is not UNBOUND:
            return amended
        if isinstance(call.callee, External) and call.frame.machine.modules.sources.is_standard(name):
            if not name.startswith(("argparse.", "optparse.")):
                return proceed()
        return self._follow(call, proceed)

    def _row_for(self, call: Call, name: str) -> Factory | None:
        spellings = [name.removesuffix(".__init__"), call.written]
        if isinstance(call.callee, Class) and call.callee.find("__init__") is UNBOUND:
            spellings += call.callee.external_bases
        for candidate in filter(None, spellings):
            if self._own and (pattern := first_match(candidate, tuple(self._own))):
                return _with_signature(self._own[pattern], call)
            if pattern := first_match(candidate, _FACTORIES):
                return factories.FACTORIES[pattern]
        return None

    def _read(self, call: Call, name: str, reader: factories.Reader) -> Value:
        if last_part(name) in factories.READER_SETUP:
            return None
        source = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
        value, type_name = read_variable(call, reader, last_part(name), source, self._variable_prefix)
        if call.node:
            self._by_node[call.node] = Declaration(call, Factory(type=type_name), {}, returns_value=True)
        return value

    def _amend(self, call: Call, verb: str) -> Value:
        """Calls that add to a declaration which was made before."""
        receiver = call.callee.receiver if isinstance(call.callee, Bound) else None
        if verb == "tag" and (declaration := self.declaration_of(receiver)):
            declaration.facts.update(pick(call, {}))
            return receiver
        if verb.startswith("register_") and verb.endswith(("_opt", "_opts")) and call.args:
            group = call.values[1] if len(call.args) > 1 else call.keywords.get("group")
            self.assign_group(call.values[0], group)
            return None
        fact = "deprecated" if "deprecat" in verb.lower() else "required" if verb.endswith("_as_required") else None
        given = call.values[0] if fact and call.args else None
        named = [
            self._name_prefix + name
            for name in (given if isinstance(given, list) else [given])
            if isinstance(name, str)
        ]
        if fact and named and (known := [declaration for declaration in self.declared if declaration.name in named]):
            for declaration in known:
                declaration.facts[fact] = Argument(True)
                if message := call.kwargs.get("msg") or call.kwargs.get("message"):
                    declaration.facts["deprecation_message"] = message
            return None
        return UNBOUND

    def assign_group(self, options: Value, group: Value) -> None:
        """Note the section under which option objects are registered."""
        if isinstance(group, Made):
            group = [*group.args, group.kwargs.get("name")][0] or Unknown()
        for option in options if isinstance(options, list | tuple) else [options]:
            if (declaration := self.declaration_of(option)) and isinstance(group, str | None):
                declaration.group = None if group == "DEFAULT" else group
                if template := declaration.factory.variable:
                    name = declaration.text_of("dest") or (declaration.name or "").replace("-", "_")
                    declaration.variables = [template.format(group=group or "DEFAULT", name=name).upper()]

    def _follow(self, call: Call, proceed: Callable[[], Value]) -> Value:
        """Run a call, and see whether it, or a call within it, declares an option."""
        own = infer(call) if call.args or call.kwargs else None
        inner: list[Declaration] = []
        self._nested.append(inner)
        try:
            result = proceed()
        except GaveUpError:
            if own is None:
                raise
            result = Unknown()
        finally:
            self._nested.pop()
        outcomes = [leaf for leaf in leaves(result) if not isinstance(leaf, Failure)]
        is_object = all(isinstance(leaf, Instance) or id(leaf) in self._by_result for leaf in outcomes)
        is_opaque = is_object or all(leaf is None or isinstance(leaf, Unknown | Thing) for leaf in outcomes)
        if len({declaration.name for declaration in inner}) == 1 and (own or _passes_on(call, inner[0])):
            own = _wrapped(call, own, inner[0])
        elif inner:
            for declaration in inner:
                self._keep(declaration, call)
            return result
        if own is None:
            return result
        is_lookup = not is_object and not own.describable and not inner and outcomes != [None]
        if not is_opaque or is_lookup or (outcomes == [None] and call.frame.function and not own.name):
            own.returns_value = True
            if call.node:
                self._by_node[call.node] = own
            return result
        own.instance = next((leaf for leaf in outcomes if isinstance(leaf, Instance)), None)
        if outcomes == [None] and not own.describable and not inner and not _is_statement(call):
            return result
        return self._record(own, own.instance or Unknown(), prefixed=bool(inner))

    def _record(self, declaration: Declaration, result: Value, prefixed: bool = False) -> Value:
        if not prefixed:
            declaration.guards = tuple(declaration.call.frame.machine.guards)
            declaration.prefix = self._name_prefix
        self._by_result[id(result)] = result, declaration
        self._keep(declaration, declaration.call)
        return result

    def _keep(self, declaration: Declaration, call: Call) -> None:
        if call.frame.function and self._nested:
            self._nested[-1].append(declaration)
        elif call.frame.module.whole or call.frame.function:
            self.declared.append(declaration)


def _with_signature(row: Factory, call: Call) -> Factory:
    """A user's row, with the default that the callee's own signature gives."""
    signature, place = signature_of(call), row.places.get("default")
    if signature is None or place is None:
        return row
    parameter = "".join(signature.parameters[place : place + 1]) if isinstance(place, int) else str(place)
    return replace(row, fallback=signature.defaults.get(parameter, row.fallback))


def _callee_name(call: Call) -> str:
    callee = call.callee
    if isinstance(callee, Made):
        return f"{callee.maker}.__call__"
    if isinstance(callee, Bound):
        callee = callee.method
    return callee.name if isinstance(callee, External | Function | Class) else ""


def _is_statement(call: Call) -> bool:
    """Whether nothing but the call stands at the start of its line, so that its result is not used."""
    return (
        call.node is not None
        and not call.frame.source.lines[call.node.lineno - 1].encode()[: call.node.col_offset].strip()
    )


def _arguments(call: Call) -> list[Argument]:
    return [*call.args, *call.kwargs.values()]


def _passes_on(call: Call, inner: Declaration) -> bool:
    """Whether the inner declaration is made from this call's arguments."""
    facts = [argument.value for argument in inner.facts.values()]
    name = inner.text_of("name") or ""
    return any(
        any(argument.value is fact for fact in facts) or (isinstance(argument.value, str) and argument.value in name)
        for argument in _arguments(call)
    )


def _wrapped(call: Call, own: Declaration | None, inner: Declaration) -> Declaration:
    """The inner call knows the true name and default. The outer one is where the writer declared the option."""

    def as_written(fact: Argument) -> Argument:
        given = (argument for argument in _arguments(call) if argument.value is fact.value)
        is_constant = isinstance(fact.node, ast.Constant) and type(fact.value) in SCALARS
        return fact if is_constant else next(given, Argument(fact.value))

    facts = {key: as_written(fact) for key, fact in inner.facts.items()}
    outer_facts = {key: fact for key, fact in (own.facts if own else {}).items() if key != "name" or key not in facts}
    default = inner.inner_default
    if default is UNBOUND and "default" in inner.facts:
        default = inner.facts["default"].value
    return replace(inner, call=call, facts={**facts, **outer_facts}, inner_default=default)
