"""oslo.config."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from sphinx_configdoc.interpreter import (
    Argument,
    Bound,
    Call,
    Function,
    Module,
    OpaqueCall,
    Stream,
    Unknown,
    Value,
    call_value,
    leaves,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, span_of
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, argument_at
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration
from sphinx_configdoc.loaders.python.library import NOT_MINE, Library
from sphinx_configdoc.source.syntax import last_part

from ..shared.later import LaterDefaults
from .options import Opt, destination, spellings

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
        """By convention, `list_opts()` or `register_opts(conf)` tells each option's group."""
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
        """An option that the target registers, though it is made somewhere else."""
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
        """The single objects in a value that holds options."""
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
        """The name or the group of a new default is unknown, so it may be that of any option that fits."""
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
    """The `conf` that a function is given is seldom known."""
    callee = call.callee
    if isinstance(callee, Bound) and isinstance(callee.receiver, Unknown) and isinstance(callee.method, str):
        return callee.method
    return None


def _with_registration(candidate: Candidate, registration: _Registration) -> Candidate:
    declaration, group = registration.declaration, registration.group
    own = destination(declaration)
    if own != declaration.name:
        candidate = candidate.stating(key=candidate.name.removesuffix(declaration.name or "") + own)
    if registration.on_command_line:
        candidate = candidate.stating(flags=spellings(declaration, group))
    return candidate.stating(setter=(f"CONF.set_override({own!r}, ", f", group={group!r})" if group else ")"))
