import os
from dataclasses import dataclass


def switch(name, default=False):
    text = os.environ.get(name)
    return default if text is None else text.lower() in ("1", "yes", "on")


@dataclass
class Alias:
    of: str
    deprecated: str | None = None


def alias(of, deprecated=None):
    return Alias(of, deprecated)


class Site:
    def __init__(self):
        self.options = {}

    def add_option(self, name, default, help, choices=()):
        self.options[name] = default
