"""Defaults that a call gives to an option after it was declared."""

from collections.abc import Hashable

from sphinx_configdoc.interpreter import UNBOUND, Argument, Machine, Scope, Value
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration

from .conversions import each_leaf


class LaterDefaults:
    """They are kept like the interpreter's names, so one that is given in a branch holds only in that branch."""

    def __init__(self) -> None:
        self._scope = Scope(born=-1)
        self._slots: dict[Hashable, str] = {}
        #: The default that each key was given last.
        self.last: dict[Hashable, Argument] = {}

    def give(self, machine: Machine, key: Hashable, default: Argument) -> None:
        """Note a new default for whatever the key stands for."""
        slot = self._slots.setdefault(key, str(len(self._slots)))
        frozen = Argument(machine.freeze(default.value), default.node, default.frame)
        self.last[key] = frozen
        machine.assign(self._scope, slot, frozen.value)

    def instead_of(self, key: Hashable, declared: Argument | None, fallback: Value = None) -> Argument | None:
        """Return the default that holds in the end. `fallback` is the value of one that was never declared."""
        later = self._scope.names.get(self._slots.get(key, ""), UNBOUND)
        if later is UNBOUND:
            return declared
        if later is self.last[key].value:
            return self.last[key]
        earlier = declared.value if declared else fallback
        return Argument(each_leaf(later, lambda leaf: earlier if leaf is UNBOUND else leaf))

    def apply(self, key: Hashable, declaration: Declaration) -> None:
        """Put the default that holds in the end into a declaration that has arguments of its own."""
        declared = declaration.facts.get(facts.DEFAULT)
        default = self.instead_of(key, declared)
        if default and default is not declared:
            declaration.facts[facts.DEFAULT] = default
            declaration.inner_default = UNBOUND
