"""oslo.config: what its option objects state, and the calls that register them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Bound,
    Call,
    Failure,
    Function,
    GaveUpError,
    Module,
    OpaqueCall,
    Stream,
    Unknown,
    Value,
    by_table,
    call_value,
    from_variable,
    leaves,
)
from ..loaders.python.candidate import Candidate, Origin, span_of
from ..loaders.python.context import Context
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.arguments import Arguments, Signature, argument_at, sort_arguments
from ..loaders.python.declarations.declaration import Declaration, Factory
from ..loaders.python.describe.choices import choices_in, with_declared_meanings
from ..loaders.python.library import NOT_MINE, Library
from ..model.entry import Entry
from ..source.syntax import last_part
from .shared.conversions import (
    Scalars,
)
from .shared.entries import flags_of, with_constraints, with_type
from .shared.later import LaterDefaults

_SCALARS = Scalars("true 1 on yes", "false 0 off no")
_PORTS = {"minimum": 0, "maximum": 65535}
_NUMBERS = ("min", "max")
#: Each class of `oslo_config.types`, with the builtin type that it gives and the parameters that it starts with.
_TYPES: dict[str, tuple[str, tuple[str, ...]]] = {
    "String": ("str", ("choices", "quotes", "regex", "ignore_case", "max_length")),
    "MultiString": ("str", ()),
    "Boolean": ("bool", ()),
    "Integer": ("int", _NUMBERS),
    "Port": ("int", _NUMBERS),
    "Float": ("float", _NUMBERS),
    "List": ("list", ("item_type", "bounds")),
    "Dict": ("dict", ()),
    "URI": ("str", ("max_length", "schemes")),
    **dict.fromkeys(("IPAddress", "Hostname", "HostAddress", "HostDomain"), ("str", ())),
}


@dataclass(frozen=True)
class Opt(Factory):
    """An option object. Its variable is known once its group is."""

    #: The name of its class in `oslo_config.types`; None if the call gives that.
    value_class: str | None = None
    is_repeated: bool = False

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        """Return the arguments of the option and of its type, all by keyword."""
        own = _TYPES[self.value_class][1] if self.value_class else ("type", "dest", "short", "default")
        named = dict(zip(("name", *own), call.args, strict=False)) | call.kwargs
        if self.is_repeated and "item_type" in named:
            named["type"] = named.pop("item_type")
        given = named["type"].value if "type" in named else None
        if isinstance(given, OpaqueCall) and _class_of(given):
            inner = dict(zip(_TYPES[_class_of(given) or ""][1], given.args, strict=False)) | given.kwargs
            named |= {keyword: Argument(value) for keyword, value in inner.items()}
        if not call.complete:
            named.setdefault("default", Argument(Unknown()))
        return sort_arguments(replace(call, args=[], kwargs=named), {})

    def value(self, declaration: Declaration, default: Value) -> Value:
        if default is UNBOUND:
            return default
        kind = self._kind(declaration)
        machine = declaration.call.frame.machine
        item_kind = _item_kind(declaration) if kind == "list" else "str"
        if default is not None:
            is_quoted = declaration.keyword("quotes") not in (UNBOUND, False, None)
            is_understood = kind and item_kind and not is_quoted
            arguments = default, kind, item_kind, self.is_repeated
            default = machine.apply(_converted, *arguments) if is_understood else machine.unknown(default)
        for variable in declaration.variables:
            default = from_variable(variable, lambda text: self._from_text(declaration, text), default)
        return default

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        entry = with_type(entry, "list" if self.is_repeated else self._kind(declaration))
        if self.is_repeated or entry.option.choices:
            return with_declared_meanings(declaration, entry)
        if self._class_name(declaration) == "Port":
            entry = with_constraints({key: _PORTS[key] for key in _PORTS if _is_left_out(declaration, key[:3])}, entry)
        constraints = {
            "minimum": declaration.keyword("min"),
            "maximum": declaration.keyword("max"),
            "max_length": declaration.keyword("max_length") or None,
            "pattern": declaration.keyword("regex") if _is_left_out(declaration, "ignore_case") else None,
        }
        return with_constraints(constraints, entry)

    def _class_name(self, declaration: Declaration) -> str | None:
        given = declaration.facts.get(facts.TYPE)
        if self.value_class or given is None or given.value is None:
            return self.value_class or "String"
        return _class_of(given.value)

    def _kind(self, declaration: Declaration) -> str | None:
        class_name = self._class_name(declaration)
        return _TYPES[class_name][0] if class_name else None

    def _from_text(self, declaration: Declaration, text: Value) -> Value:
        kind = self._kind(declaration)
        if self.is_repeated or declaration.keyword("bounds") is not UNBOUND:
            return Unknown((text,))
        if kind == "list" and _item_kind(declaration) == "str":
            return Apply(_converted, (text, kind, "str", False))
        if kind != "str":
            return _SCALARS.of_variable(text, kind)
        return self._as_text(declaration, text)

    def _as_text(self, declaration: Declaration, text: Value) -> Value:
        choices = declaration.value_of(facts.CHOICES)
        if isinstance(choices, list | tuple) and _is_left_out(declaration, "ignore_case"):
            table = {item: item for item in choices_in(choices) or () if isinstance(item, str)}
            return by_table(text, table, Failure(ValueError) if table else Unknown((text,)))
        if _is_any_text(declaration) and self._class_name(declaration) == "String":
            return Apply(str, (text,))
        return Unknown((text,))


def destination(declaration: Declaration) -> str:
    """Return the name by which a configuration file and the code know the option."""
    name = declaration.keyword("dest")
    return name if isinstance(name, str) else (declaration.name or "").replace("-", "_")


def _is_left_out(declaration: Declaration, keyword: str) -> bool:
    given = declaration.keyword(keyword)
    return given is UNBOUND or given is None or given is False


def _is_any_text(declaration: Declaration) -> bool:
    is_unlimited = all(_is_left_out(declaration, keyword) for keyword in _TYPES["String"][1])
    return is_unlimited and facts.CHOICES not in declaration.facts


def _class_of(value: Value) -> str | None:
    if isinstance(value, OpaqueCall) and value.maker.startswith("oslo_config.") and last_part(value.maker) in _TYPES:
        return last_part(value.maker)
    return None


def _item_kind(declaration: Declaration) -> str | None:
    given = declaration.arguments.others.get("item_type")
    if given is None or given.value is None:
        return "str"
    class_name = _class_of(given.value)
    return _TYPES[class_name][0] if class_name else None


def _converted(given: Value, kind: str, item_kind: str, is_repeated: bool) -> Value:
    """Return the value as its type. Give up on what is not modelled, such as `$name` for another option."""
    if given is None:
        return None
    if "$" in repr(given):
        raise GaveUpError
    if is_repeated:
        return [_converted(item, kind, item_kind, False) for item in given]
    if kind == "list":
        return [_converted(item, item_kind, "str", False) for item in _items(given)]
    if kind == "dict" and not isinstance(given, dict):
        raise GaveUpError
    if kind in ("int", "float") and not str(given).strip():
        return None
    return given if kind == "dict" else _SCALARS.of_default(given, kind)


def _items(given: Value) -> Value:
    if not isinstance(given, str):
        return given
    text = given.strip().rstrip(",")
    if text.startswith("["):
        raise GaveUpError
    return [item.strip() for item in text.split(",")] if text else []


_VALUE_CLASSES = {
    "StrOpt": "String",
    "BoolOpt": "Boolean",
    "IntOpt": "Integer",
    "PortOpt": "Port",
    "FloatOpt": "Float",
    "ListOpt": "List",
    "DictOpt": "Dict",
    "IPOpt": "IPAddress",
    "HostnameOpt": "Hostname",
    "URIOpt": "URI",
    "HostAddressOpt": "HostAddress",
    "HostDomainOpt": "HostDomain",
    "MultiStrOpt": "MultiString",
    "Opt": None,
    "MultiOpt": None,
}
_REGISTERING = ("register_opt", "register_opts", "register_cli_opt", "register_cli_opts")
#: Calls whose result holds the options that they were given.
_PASSING_ON = ("copy.copy", "copy.deepcopy", "itertools.chain", "builtins.list", "builtins.tuple")


@dataclass
class _Registration:
    declaration: Declaration
    #: None for the section `DEFAULT`.
    group: str | None
    on_command_line: bool = False


class Oslo(Library):
    """Option objects, and the calls that register them under a group or give them another default."""

    packages = ("oslo_config",)
    factories = {
        f"oslo_config.cfg.{name}": Opt(fallback=None, value_class=value_class, is_repeated=name.startswith("Multi"))
        for name, value_class in _VALUE_CLASSES.items()
    }

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: For the arguments of each option, its registrations by group.
        self._registered: dict[Arguments, dict[str | None, _Registration]] = {}
        self._later = LaterDefaults()
        self._overridden: set[tuple[str | None, str]] = set()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name in _PASSING_ON[:3] and self._options_in(call.values):
            return OpaqueCall((), name, tuple(call.values))
        is_own = name.startswith("oslo_config.")
        method = last_part(name) if is_own else _method_of_unknown(call)
        if method in _REGISTERING:
            return self._register_by(call, method, is_own)
        if method in ("set_default", "set_override") and (is_own or self._registered):
            self._set_default(call, method)
            return None
        if name == "oslo_config.cfg.set_defaults":
            self._set_defaults(call)
            return None
        return OpaqueCall((), name, tuple(call.values), call.keywords) if is_own else NOT_MINE

    def after_run(self, module: Module) -> None:
        """Call `register_opts(conf)` and `list_opts()`, which by convention tell each option's group."""
        if not module.source or "oslo" not in module.source.text:
            return
        register = module.scope.names.get("register_opts")
        if isinstance(register, Function):
            self.context.machine.attempt(
                call_value, register.frame, register, OpaqueCall((), "oslo_config.cfg.ConfigOpts")
            )
        self._register_listing(module.scope.names.get("list_opts"))

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        if isinstance(target, Function) and target.name.endswith("_opts"):
            self._register_listing(target)
        return [] if self._registered else None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        listed = {candidate.declaration.arguments for candidate in candidates if candidate.declaration}
        elsewhere = [
            self._candidate_of(found) for arguments, found in self._registered.items() if arguments not in listed
        ]
        names = {candidate.name for candidate in candidates}
        result = []
        for candidate in (*candidates, *filter(None, elsewhere)):
            if candidate.declaration and isinstance(candidate.declaration.factory, Opt):
                result += self._in_each_group(
                    candidate, candidate.declaration, names, candidate.declaration.arguments in listed
                )
            else:
                result.append(candidate)
        return result

    def _in_each_group(
        self, candidate: Candidate, declared: Declaration, names: set[str], has_name: bool
    ) -> list[Candidate]:
        self._later.apply(declared.arguments, declared)
        copies: list[Candidate] = []
        for registration in self._registered.get(declared.arguments, {}).values():
            copy = replace(candidate, declaration=self._as_registered(declared, registration.group))
            if copies or (not has_name and candidate.name in names):
                copy = replace(copy, name=f"{registration.group or 'DEFAULT'}.{declared.name}")
            names.add(copy.name)
            copies.append(_with_registration(copy, registration))
        return copies or [candidate]

    def _as_registered(self, declared: Declaration, group: str | None) -> Declaration:
        place = group, destination(declared)
        variables = [] if place in self._overridden else [f"OS_{group or 'DEFAULT'}__{place[1]}".upper()]
        declaration = replace(declared, arguments=declared.arguments.updated(Arguments()), variables=variables)
        declaration.group = group
        self._later.apply(place, declaration)
        return declaration

    def _candidate_of(self, registrations: dict[str | None, _Registration]) -> Candidate | None:
        """Return an option that the target registers, though it is made somewhere else."""
        declaration = next(iter(registrations.values())).declaration
        call, name = declaration.call, declaration.name
        if name is None or call.node is None:
            return None
        span = span_of(call.frame, name, call.node, call.node)
        candidate = Candidate(name, span, call.frame, origin=Origin.DECLARATION, declaration=declaration, kind="named")
        return self.context.counted(candidate)

    def _register_listing(self, function: Value) -> None:
        if not isinstance(function, Function):
            return
        listing = self.context.machine.attempt(call_value, function.frame, function)
        pairs = listing.items() if isinstance(listing, dict) else listing
        for pair in pairs if isinstance(listing, dict | list | tuple) else ():
            if isinstance(pair, tuple | list) and len(pair) == 2:
                self._register(pair[1], pair[0], on_command_line=False)

    def _register_by(self, call: Call, method: str, is_own: bool) -> Value:
        options = argument_at(call, (0, "opts" if method.endswith("s") else "opt"))
        group = argument_at(call, (1, "group"))
        if options is None or not (is_own or self._options_in(options.value)):
            return NOT_MINE
        self._register(options.value, group.value if group else None, on_command_line="_cli_" in method)
        if call.frame.module.name.partition(".")[0] == self.context.package and not self._is_known(options.value):
            message = "these options cannot be known without running the code; document the module that declares them"
            self.context.incomplete(call.frame, call.node, message)
        return Unknown()

    def _register(self, options: Value, given_group: Value, on_command_line: bool) -> None:
        group = self._group_name(given_group)
        if isinstance(group, Unknown):
            return
        for declaration in self._options_in(options):
            by_group = self._registered.setdefault(declaration.arguments, {})
            if not by_group:
                declaration.group = group
            by_group.setdefault(group, _Registration(declaration, group)).on_command_line |= on_command_line

    def _group_name(self, group: Value) -> str | Unknown | None:
        group = self.context.machine.resolved(group)
        if isinstance(group, OpaqueCall) and group.maker == "oslo_config.cfg.OptGroup":
            group = self.context.machine.resolved(next(iter(group.args), group.kwargs.get("name")))
        if group is None or group == "DEFAULT":
            return None
        return group if isinstance(group, str) else Unknown()

    def _parts_of(self, value: Value) -> list[Value]:
        """Return the single objects in a value that holds options."""
        parts = []
        for case in leaves(self.context.machine.resolved(value)):
            if isinstance(case, OpaqueCall) and case.maker in _PASSING_ON:
                case = case.args
            if isinstance(case, Stream):
                case = case.items
            if isinstance(case, list | tuple):
                parts += [part for item in case for part in self._parts_of(item)]
            else:
                parts.append(case)
        return parts

    def _options_in(self, value: Value) -> list[Declaration]:
        found = map(self.context.registry.declaration_of, self._parts_of(value))
        return [declaration for declaration in found if declaration and isinstance(declaration.factory, Opt)]

    def _is_known(self, options: Value) -> bool:
        return len(self._options_in(options)) == len(self._parts_of(options))

    def _set_default(self, call: Call, method: str) -> None:
        name, group = argument_at(call, (0, "name")), argument_at(call, (2, "group"))
        value = argument_at(call, (1, method.removeprefix("set_")))
        group_name = self._group_name(group.value if group else None)
        if name is None or value is None:
            return
        if isinstance(name.value, str) and not isinstance(group_name, Unknown):
            self._later.give(self.context.machine, (group_name, name.value), value)
            if method == "set_override":
                self._overridden.add((group_name, name.value))
        else:
            self._forget_defaults(name.value)

    def _forget_defaults(self, name: Value) -> None:
        """Make the default unknown for each option that a new default of unknown name or group may be for."""
        for by_group in self._registered.values():
            for registration in by_group.values():
                own = destination(registration.declaration)
                if own == name or not isinstance(name, str):
                    self._later.give(self.context.machine, (registration.group, own), Argument(Unknown()))

    def _set_defaults(self, call: Call) -> None:
        for declaration in self._options_in(call.values):
            default = call.kwargs.get(destination(declaration))
            if default or not call.complete:
                self._later.give(self.context.machine, declaration.arguments, default or Argument(Unknown()))


def _method_of_unknown(call: Call) -> str | None:
    """Return the method that is called on an unknown object, as the `conf` of a function usually is."""
    callee = call.callee
    if isinstance(callee, Bound) and isinstance(callee.receiver, Unknown) and isinstance(callee.method, str):
        return callee.method
    return None


def _with_registration(candidate: Candidate, registration: _Registration) -> Candidate:
    declaration, group = registration.declaration, registration.group
    own = destination(declaration)
    if own != declaration.name:
        candidate = candidate.stating(key=candidate.name.removesuffix(declaration.name or "") + own)
    if registration.on_command_line and declaration.keyword("positional") is not True:
        is_boolean = isinstance(declaration.factory, Opt) and declaration.factory.value_class == "Boolean"
        start = f"--{group}-" if group else "--"
        candidate = candidate.stating(
            flags=flags_of(str(declaration.name), is_boolean, declaration.keyword("short"), start)
        )
    return candidate.stating(setter=(f"CONF.set_override({own!r}, ", f", group={group!r})" if group else ")"))
