"""oslo.config."""

from __future__ import annotations

from collections.abc import Callable

from ....evaluate import Call, Function, Made, Module, Unknown, Value, call_value
from ....source.syntax import last_part
from .. import facts
from ..declarations import Declaration, Factory
from ..library import NOT_MINE, Library

_TYPES = {
    "BoolOpt": "bool",
    "IntOpt": "int",
    "PortOpt": "int",
    "FloatOpt": "float",
    "ListOpt": "list",
    "MultiStrOpt": "list",
    "DictOpt": "dict",
    "StrOpt": "str",
    "IPOpt": "str",
    "HostnameOpt": "str",
    "HostAddressOpt": "str",
    "URIOpt": "str",
    "Opt": None,
    "MultiOpt": None,
    "HostDomainOpt": None,
}


class _Opt(Factory):
    """An option whose variable is known once its group is."""


class Oslo(Library):
    """Option objects, and the calls that register them under a group."""

    packages = ("oslo_config",)
    factories = {f"oslo_config.cfg.{name}": _Opt({facts.NAME: 0}, kind, None) for name, kind in _TYPES.items()}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        verb = last_part(call.written) or last_part(name)
        if not (verb.startswith("register_") and verb.endswith(("_opt", "_opts")) and call.args):
            return NOT_MINE
        group = call.values[1] if len(call.args) > 1 else call.keywords.get("group")
        self._register(call.values[0], group)
        return None

    def after_run(self, module: Module) -> None:
        """By convention, `list_opts()` or `register_opts(conf)` tells each option's group."""
        if not any(isinstance(declaration.factory, _Opt) for declaration in self.context.ledger.declared):
            return
        self._call_if_defined(module, "register_opts", Unknown())
        listing = self._call_if_defined(module, "list_opts")
        pairs = list(listing.items()) if isinstance(listing, dict) else listing
        if not isinstance(pairs, list):
            return
        for pair in pairs:
            if isinstance(pair, tuple) and len(pair) == 2:
                self._register(pair[1], pair[0])

    def _call_if_defined(self, module: Module, name: str, *arguments: Value) -> Value:
        function = module.scope.names.get(name)
        if not isinstance(function, Function):
            return None
        machine = self.context.machine
        return machine.attempt(call_value, machine.modules.frame(module), function, *arguments)

    def _register(self, options: Value, group: Value) -> None:
        if isinstance(group, Made):
            group = (group.args[0] if group.args else group.kwargs.get("name")) or Unknown()
        if not isinstance(group, str | None):
            return
        listed = options if isinstance(options, list | tuple) else [options]
        for declaration in filter(None, map(self.context.ledger.declaration_of, listed)):
            declaration.group = None if group == "DEFAULT" else group
            if isinstance(declaration.factory, _Opt):
                declaration.variables = [_variable(declaration, group or "DEFAULT")]


def _variable(declaration: Declaration, group: str) -> str:
    name = declaration.keyword("dest")
    if not isinstance(name, str) or not name:
        name = (declaration.name or "").replace("-", "_")
    return f"OS_{group}__{name}".upper()
