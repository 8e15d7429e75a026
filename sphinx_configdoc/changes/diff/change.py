"""The record that comparing makes and writing reads."""

from __future__ import annotations

import json
from dataclasses import dataclass

from sphinx_configdoc.content.phrases import InlineCode, Phrase, fill
from sphinx_configdoc.model.entry import Option
from sphinx_configdoc.source.files import one_line


@dataclass(frozen=True)
class Change:
    """One difference in one option."""

    kind: str
    name: str
    #: A configuration that worked before may now fail, or mean something else.
    breaking: bool
    what: Phrase
    old: object = None
    new: object = None
    #: What tells it from other changes of its kind, where `old` and `new` say too little or too much.
    detail: object = None
    #: A baseline lists it.
    accepted: bool = False

    @property
    def subject(self) -> str:
        """What a baseline knows the change by: its facts and not its wording, so that another one is not excused."""
        facts = [self.old, self.new] if self.detail is None else self.detail
        return f"{self.name} {json.dumps(facts, sort_keys=True)}"


def from_to(kind: str, option: Option, template: str, old: str, new: str, *, breaking: bool) -> Change:
    """A change from one piece of code to another."""
    what = fill(template, old=InlineCode(one_line(old)), new=InlineCode(one_line(new)))
    return Change(kind, option.name, breaking, what, old, new)
