"""oslo.config: what its option objects state, and the calls that register them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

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
from ..loaders.python.describe.choices import choices_in
from ..loaders.python.library import NOT_MINE, Library
from ..model.entry import Entry
from ..source.syntax import last_part
from .shared.conversions import Scalars, as_list
from .shared.entries import flags_of, with_constraints, with_type
from .shared.later import LaterDefaults

_SCALARS = Scalars("true 1 on yes", "false 0 off no")
_NUMBERS = ("min", "max")
#: Each class of `oslo_config.types`: its option's class, its builtin type, and the parameters that it starts with.
_TYPES: dict[str | None, tuple[str, str, tuple[str, ...]]] = {
    "String": ("StrOpt", "str", ("choices", "quotes", "regex", "ignore_case", "max_length")),
    "MultiString": ("MultiStrOpt", "str", ()),
    "Boolean": ("BoolOpt", "bool", ()),
    "Integer": ("IntOpt", "int", _NUMBERS),
    "Port": ("PortOpt", "int", _NUMBERS),
    "Float": ("FloatOpt", "float", _NUMBERS),
    "List": ("ListOpt", "list", ("item_type", "bounds")),
    "Dict": ("DictOpt", "dict", ()),
    "URI": ("URIOpt", "str", ("max_length", "schemes")),
    "IPAddress": ("IPOpt", "str", ()),
    **{name: (f"{name}Opt", "str", ()) for name in ("Hostname", "HostAddress", "HostDomain")},
}
_REGISTERING = ("register_opt", "register_opts", "register_cli_opt", "register_cli_opts")
#: Calls whose result holds the options that they were given.
_PASSING_ON = ("copy.copy", "copy.deepcopy", "itertools.chain", "builtins.list", "builtins.tuple")


@dataclass(frozen=True, eq=False, repr=False)
class Opt(Factory):
    """An option object. Its variable is known once its group is."""

    #: The name of its class in `oslo_config.types`; None if the call gives that.
    value_class: str | None = None
    is_repeated: bool = False

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        """Return the arguments of the option and of its type, all by keyword."""
        own = _TYPES[self.value_class][2] if self.value_class else ("type", "dest", "short", "default")
        named = dict(zip(("name", *own), call.args, strict=False)) | call.kwargs
        if self.is_repeated and "item_type" in named:
            named["type"] = named.pop("item_type")
        given = named["type"].value if "type" in named else None
        if isinstance(given, OpaqueCall) and _class_of(given):
            inner = dict(zip(_TYPES[_class_of(given)][2], given.args, strict=False)) | given.kwargs
            named |= {keyword: Argument(value) for keyword, value in inner.items()}
        if not call.complete:
            named.setdefault("default", Argument(Unknown()))
        return sort_arguments(replace(call, args=[], kwargs=named), {})

    def value(self, declaration: Declaration, default: Value) -> Value:
        if default is UNBOUND:
            return default
        machine = declaration.call.frame.machine
        kind, item_kind = self._kinds(declaration)
        if kind and item_kind and not _is_given(declaration, "quotes"):
            default = machine.apply(_converted, default, kind, item_kind, self.is_repeated)
        elif default is not None:
            default = machine.unknown(default)
        for variable in declaration.variables:
            default = from_variable(variable, partial(self._from_text, declaration), default)
        return default

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        entry = with_type(entry, "list" if self.is_repeated else self._kinds(declaration)[0])
        if self.is_repeated or entry.option.choices:
            return entry
        lowest, highest = (0, 65535) if self._class_name(declaration) == "Port" else (None, None)
        constraints = {
            "minimum": declaration.keyword("min") if _is_given(declaration, "min") else lowest,
            "maximum": declaration.keyword("max") if _is_given(declaration, "max") else highest,
            "max_length": declaration.keyword("max_length") or None,
            "pattern": None if _is_given(declaration, "ignore_case") else declaration.keyword("regex"),
        }
        return with_constraints(constraints, entry)

    def _class_name(self, declaration: Declaration) -> str | None:
        given = declaration.facts.get(facts.TYPE)
        return self.value_class or _class_of(given and given.value)

    def _kinds(self, declaration: Declaration) -> list[str | None]:
        """Return the builtin types of the value and of a list's items; None for a type of the project's own."""
        item = declaration.arguments.others.get("item_type")
        classes = self._class_name(declaration), _class_of(item and item.value)
        return [_TYPES[name][1] if name else None for name in classes]

    def _from_text(self, declaration: Declaration, text: Value) -> Value:
        kind, item_kind = self._kinds(declaration)
        if self.is_repeated or _is_given(declaration, "bounds"):
            return Unknown((text,))
        if kind == "list" and item_kind == "str":
            return Apply(_converted, (text, kind, item_kind))
        if kind != "str":
            return _SCALARS.of_variable(text, kind)
        choices = declaration.value_of(facts.CHOICES)
        if isinstance(choices, list | tuple) and not _is_given(declaration, "ignore_case"):
            table = {item: item for item in choices_in(choices) or () if isinstance(item, str)}
            return by_table(text, table, Failure(ValueError) if table else Unknown((text,)))
        is_limited = choices is not UNBOUND or any(_is_given(declaration, name) for name in _TYPES["String"][2])
        return Unknown((text,)) if is_limited or self._class_name(declaration) != "String" else Apply(str, (text,))


def _destination(declaration: Declaration) -> str:
    """Return the name by which a configuration file and the code know the option."""
    name = declaration.keyword("dest")
    return name if isinstance(name, str) else (declaration.name or "").replace("-", "_")


def _is_given(declaration: Declaration, keyword: str) -> bool:
    return all(declaration.keyword(keyword) is not absent for absent in (UNBOUND, None, False))


def _class_of(given: Value) -> str | None:
    """Return the name of a type's class in `oslo_config.types`. No type at all means a text."""
    if isinstance(given, OpaqueCall) and given.maker.startswith("oslo_config.") and last_part(given.maker) in _TYPES:
        return last_part(given.maker)
    return "String" if given is None else None


def _converted(given: Value, kind: str, item_kind: str = "str", is_repeated: bool = False) -> Value:
    """Return the value as its type. Give up on what is not modelled, such as `$name` for another option."""
    if given is None:
        return None
    if "$" in repr(given) or (kind == "list" and isinstance(given, str) and given.strip().startswith("[")):
        raise GaveUpError
    if is_repeated:
        return [_converted(item, kind, item_kind) for item in given]
    if kind == "list" and isinstance(given, str):
        text = given.strip().rstrip(",")
        given = [item.strip() for item in text.split(",")] if text else []
    if kind == "list":
        return [_converted(item, item_kind) for item in given]
    if kind == "dict" and not isinstance(given, dict):
        raise GaveUpError
    if kind in ("int", "float") and not str(given).strip():
        return None
    return given if kind == "dict" else _SCALARS.of_default(given, kind)


class Oslo(Library):
    """Option objects, and the calls that register them under a group or give them another default."""

    packages = ("oslo_config",)
    factories = {
        f"oslo_config.cfg.{name}": Opt(fallback=None, value_class=value_class, is_repeated=name.startswith("Multi"))
        for name, value_class in [("Opt", None), ("MultiOpt", None), *((row[0], key) for key, row in _TYPES.items())]
    }

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: The options that are registered, by their arguments.
        self._registered: dict[Arguments, Declaration] = {}
        #: The groups of each, with whether it is on the command line there. None is the section `DEFAULT`.
        self._groups: dict[Arguments, dict[str | None, bool]] = {}
        self._later = LaterDefaults()
        self._overridden: set[tuple[str | None, str]] = set()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name in _PASSING_ON[:3] and self._options_in(call.values):
            return OpaqueCall((), name, tuple(call.values))
        is_own = name.startswith("oslo_config.")
        # The `conf` of a function is usually an unknown object.
        is_on_unknown = isinstance(call.callee, Bound) and isinstance(call.callee.receiver, Unknown)
        method = last_part(name) if is_own else str(call.callee.method) if is_on_unknown else ""
        if method in _REGISTERING:
            return self._register_by(call, method, is_own)
        if method in ("set_default", "set_override") and (is_own or self._registered):
            return self._set_default(call, method)
        if name == "oslo_config.cfg.set_defaults":
            return self._set_defaults(call)
        return OpaqueCall((), name, tuple(call.values), call.keywords) if is_own else NOT_MINE

    def after_run(self, module: Module) -> None:
        """Call `register_opts(conf)` and `list_opts()`, which by convention tell each option's group."""
        if not module.source or "oslo" not in module.source.text:
            return
        if isinstance(register := module.scope.names.get("register_opts"), Function):
            conf = OpaqueCall((), "oslo_config.cfg.ConfigOpts")
            self.context.machine.attempt(call_value, register.frame, register, conf)
        if isinstance(listing := module.scope.names.get("list_opts"), Function):
            self._register_listing(listing)

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        if isinstance(target, Function) and target.name.endswith("_opts"):
            self._register_listing(target)
        return [] if self._registered else None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        names = {candidate.name for candidate in candidates}
        listed = {candidate.declaration.arguments for candidate in candidates if candidate.declaration}
        result = [copy for candidate in candidates for copy in self._in_each_group(candidate, names, is_free=True)]
        for declared in self._registered.values():  # the target may register options that are made somewhere else
            frame, node, name = declared.call.frame, declared.call.node, declared.name
            if declared.arguments not in listed and name and node:
                span = span_of(frame, name, node, node)
                candidate = Candidate(name, span, frame, origin=Origin.DECLARATION, declaration=declared, kind="named")
                result += self._in_each_group(self.context.counted(candidate), names, is_free=name not in names)
        return result

    def _in_each_group(self, candidate: Candidate, names: set[str], is_free: bool) -> list[Candidate]:
        """Return a copy for each group. Only the first can go without the group's name, and only if its own is free."""
        declared = candidate.declaration
        if declared is None or not isinstance(declared.factory, Opt):
            return [candidate]
        self._later.apply(declared.arguments, declared)
        copies: list[Candidate] = []
        for group, on_command_line in self._groups.get(declared.arguments, {}).items():
            name = candidate.name if is_free and not copies else f"{group or 'DEFAULT'}.{declared.name}"
            names.add(name)
            declaration = self._as_registered(declared, group)
            stated = _facts_in_group(declaration, name, on_command_line)
            copies.append(replace(candidate, name=name, declaration=declaration).stating(**stated))
        return copies or [candidate]

    def _as_registered(self, declared: Declaration, group: str | None) -> Declaration:
        own = _destination(declared)
        variables = [] if (group, own) in self._overridden else [f"OS_{group or 'DEFAULT'}__{own}".upper()]
        arguments = declared.arguments.updated(Arguments())
        declaration = replace(declared, arguments=arguments, variables=variables, group=group)
        for key in ((group, own), own, None):
            self._later.apply(key, declaration)
        return declaration

    def _register_listing(self, function: Function) -> None:
        listing = self.context.machine.attempt(call_value, function.frame, function)
        for pair in listing.items() if isinstance(listing, dict) else as_list(listing):
            if len(as_list(pair)) == 2:
                self._register(pair[1], pair[0], on_command_line=False)

    def _register_by(self, call: Call, method: str, is_own: bool) -> Value:
        options = argument_at(call, (0, "opts" if method.endswith("s") else "opt"))
        group = argument_at(call, (1, "group"))
        if options is None or not (is_own or self._options_in(options.value)):
            return NOT_MINE
        self._register(options.value, group and group.value, on_command_line="_cli_" in method)
        is_known = len(self._options_in(options.value)) == len(self._parts_of(options.value))
        if not is_known and call.frame.module.name.partition(".")[0] == self.context.package:
            message = "these options cannot be known without running the code; document the module that declares them"
            self.context.incomplete(call.frame, call.node, message)
        return Unknown()

    def _register(self, options: Value, given_group: Value, on_command_line: bool) -> None:
        group = self._group_name(given_group)
        if isinstance(group, Unknown):
            return
        for declaration in self._options_in(options):
            self._registered.setdefault(declaration.arguments, declaration)
            groups = self._groups.setdefault(declaration.arguments, {})
            groups[group] = on_command_line or groups.get(group, False)
            declaration.group = next(iter(groups))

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

    def _set_default(self, call: Call, method: str) -> Value:
        name, group = argument_at(call, (0, "name")), argument_at(call, (2, "group"))
        value = argument_at(call, (1, method.removeprefix("set_")))
        section = self._group_name(group and group.value)
        if name and value and isinstance(name.value, str) and not isinstance(section, Unknown):
            self._later.give(self.context.machine, (section, name.value), value)
            self._overridden |= {(section, name.value)} if method == "set_override" else set()
        elif name and value:  # it may be for that name in any group, or for any option
            key = name.value if isinstance(name.value, str) else None
            self._later.give(self.context.machine, key, Argument(Unknown()))
        return None

    def _set_defaults(self, call: Call) -> Value:
        for declaration in self._options_in(call.values):
            default = call.kwargs.get(_destination(declaration))
            if default or not call.complete:
                self._later.give(self.context.machine, declaration.arguments, default or Argument(Unknown()))
        return None


def _facts_in_group(declaration: Declaration, name: str, on_command_line: bool) -> dict[str, Value]:
    """Return the line that sets a registered option, and its key and its flags if it has any."""
    own, group = _destination(declaration), declaration.group
    stated: dict[str, Value] = {"setter": (f"CONF.set_override({own!r}, ", f", group={group!r})" if group else ")")}
    if own != declaration.name:
        stated["key"] = name.removesuffix(declaration.name or "") + own
    if on_command_line and declaration.keyword("positional") is not True:
        is_boolean = isinstance(declaration.factory, Opt) and declaration.factory.value_class == "Boolean"
        start = f"--{group}-" if group else "--"
        stated["flags"] = flags_of(str(declaration.name), is_boolean, declaration.keyword("short"), start)
    return stated
