"""django-appconf."""

import ast
from dataclasses import replace

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Instance, Unknown, Value
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, Trait
from sphinx_configdoc.loaders.python.collect.classes import ClassReader, Members
from sphinx_configdoc.loaders.python.library import Library

from ..shared.hooks import aside, call_hook
from . import OWN_SETTINGS, as_setting

_BASES = ("appconf.AppConf", "appconf.base.AppConf")


class AppConf(Library):
    """A class whose upper-case attributes are the defaults of settings with a common prefix."""

    packages = ("appconf",)

    def reader_of(self, cls: Class) -> ClassReader | None:
        return _Reader(self.context, cls) if any(base in _BASES for base in cls.external_bases) else None


class _Reader(ClassReader):
    is_managed = True

    def members(self) -> Members:
        members = super().members().items()
        return {
            name: (owner, binding) for name, (owner, binding) in members if name.isupper() or not binding.definition
        }

    def value_of(self, owner: Class, name: str) -> Value:
        declared = owner.find(name)
        if self._key(owner, name) in OWN_SETTINGS or self._may_be_reworked(name):
            return Unknown()
        callback = self.cls.find(f"configure_{name.lower()}")
        if not isinstance(callback, Function):
            return declared
        return aside(self.context, lambda: call_hook(callback, Instance(self.cls), declared))

    def refine(self, owner: Class, name: str, candidate: Candidate) -> list[Candidate]:
        candidate = replace(candidate, kind="named", origin=Origin.DECLARATION, setter=None)
        if not name.isupper():
            return [replace(candidate, trait=Trait.NOT_SETTABLE)]
        key = self._key(owner, name)
        return [as_setting(candidate, key, self.context.prefix) if key else candidate]

    def candidates(self) -> list[Candidate]:
        candidates = super().candidates()
        meta = self.cls.find("Meta")
        required = self._meta(self.cls, "required")
        names = required if isinstance(required, list | tuple) else ()
        for name in names:
            if isinstance(name, str) and isinstance(meta, Class) and name not in self.members():
                span = replace(ClassReader(self.context, meta).members()["required"][1].chosen.span, name=name)
                candidate = self.context.counted(Candidate(name, span, meta.frame, UNBOUND))
                candidates += self.refine(self.cls, name, candidate)
        return candidates

    def _meta(self, owner: Class, name: str) -> Value:
        meta = owner.find("Meta")
        found = meta.find(name) if isinstance(meta, Class) else UNBOUND
        return None if found is UNBOUND else self.context.machine.settle(found)

    def _key(self, owner: Class, name: str) -> str | None:
        """Return the setting's name. An inherited option keeps the prefix of the class that declares it."""
        packages = owner.frame.module.name.split(".")[:-1]
        named = (self._meta(owner, "prefix"), self._meta(owner, "app_label"), *reversed(packages))
        prefix = next((prefix for prefix in named if prefix is not None), None)
        if not isinstance(prefix, str):
            return None
        return name if name.startswith(prefix.upper()) else f"{prefix.upper()}_{name.upper()}"

    def _may_be_reworked(self, name: str) -> bool:
        """Return whether `configure` may change the option: it names it, or names none."""
        configure = self.cls.find("configure")
        if not isinstance(configure, Function):
            return False
        texts = {node.value for node in ast.walk(configure.node) if isinstance(node, ast.Constant)}
        texts |= {node.arg for node in ast.walk(configure.node) if isinstance(node, ast.keyword)}
        return name in texts or texts.isdisjoint(member for member in self.members() if member.isupper())
