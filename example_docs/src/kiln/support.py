import os
import sys
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


def switch(name, default=False):
    text = os.environ.get(name)
    return default if text is None else text.lower() in ("1", "yes", "on")


@dataclass
class Alias:
    of: str
    deprecated: str | None = None

    def place(self):
        module, _, name = self.of.rpartition(".")
        return import_module(module), name


class ModuleWithAliases(ModuleType):
    """Reading or setting one of its aliases reads or sets the option itself."""

    def __getattribute__(self, name):
        value = super().__getattribute__(name)
        return getattr(*value.place()) if isinstance(value, Alias) else value

    def __setattr__(self, name, value):
        if isinstance(held := vars(self).get(name), Alias):
            setattr(*held.place(), value)
        else:
            super().__setattr__(name, value)


def alias(of, deprecated=None):
    caller = sys.modules[sys._getframe(1).f_globals["__name__"]]
    caller.__class__ = ModuleWithAliases
    return Alias(of, deprecated)


class Site:
    def __init__(self):
        self.options = {}

    def add_option(self, name, default, help, choices=()):
        self.options[name] = default
