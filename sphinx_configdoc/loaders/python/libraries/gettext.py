"""Translated texts, which a page shows in their source language."""

from __future__ import annotations

from collections.abc import Callable

from ....evaluate import Call, Value
from ....source.syntax import last_part
from ..library import NOT_MINE, Library

_TRANSLATORS = ("_", "__", "N_", "_i18n", "gettext", "gettext_lazy", "gettext_noop", "ugettext", "lazy_gettext")


class Gettext(Library):
    """A translating call gives its argument back."""

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        verb = last_part(call.written) or last_part(name)
        if verb in _TRANSLATORS and len(call.args) == 1 and isinstance(call.values[0], str):
            return call.values[0]
        return NOT_MINE
