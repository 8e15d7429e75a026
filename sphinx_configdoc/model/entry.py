"""What is known about a target. Frozen and picklable: no AST or docutils nodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from .hints import fits
from .option import CHECKED, NAME, PARTS, PROSE, exposed
from .option import COMPONENT as COMPONENT
from .option import CROSS_CUTTING as CROSS_CUTTING
from .option import SCOPES as SCOPES
from .option import EnvVar as EnvVar
from .option import Option as Option
from .problems import ConfigDocError, Problem

#: In `Entry.keys`, a key that users choose. `...` stands for an item of a list.
ANY_KEY = "<name>"


@dataclass(frozen=True, slots=True)
class Config:
    """The options of one target, in source order."""

    target: str
    options: tuple[Option, ...]


@dataclass(frozen=True, slots=True)
class Text:
    """Prose taken from source, and where it stands."""

    text: str = exposed(PROSE, "")
    #: A `#:` comment or a docstring, which autodoc would read as reST.
    is_doc: bool = exposed(NAME, False)
    path: str = exposed(NAME, "")
    line: int = exposed(NAME, 1)


@dataclass(frozen=True, slots=True)
class Branch:
    """One possible default. A missing condition means "otherwise"; a missing value, "computed"."""

    condition: str | None
    value: str | None


@dataclass(frozen=True, slots=True)
class Companion:
    """A variable to set along with another, and the text that keeps its default; None if it has no default."""

    variable: str
    text: str | None


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a release did to an option."""

    #: "added_after" is for an option that is newer than the last release on record.
    kind: Literal["added", "added_after", "changed", "deprecated", "renamed"] = exposed(NAME)
    version: str = exposed(NAME)
    #: The default before a change, as literal text, or the name before a renaming. None if it may not be told.
    before: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """An option, with what pages and checks need beyond the dump."""

    option: Option = exposed(PARTS)
    module: str = exposed(NAME)
    #: The name within the module: `Settings.port` for the option `port` of `cfg:Settings`.
    qualname: str = exposed(NAME)
    path: str = exposed(NAME)
    prose: Text = exposed(PARTS, Text())
    private: bool = exposed(NAME, False)
    type_declared: bool = exposed(NAME, False)
    #: The default depends on something that only a running program knows.
    computed: bool = False
    #: The source declares a literal, but code that is not followed, or not known, may change it.
    only_declared: bool = False
    branches: tuple[Branch, ...] = ()
    #: The default is computed from a hidden value, so it is not known here and may not be told.
    from_hidden: bool = exposed(NAME, False)
    #: The user publishes the value although it may look secret.
    shown: bool = exposed(NAME, False)
    #: The expression is only one of several that may apply.
    conditional: bool = exposed(NAME, False)
    #: How code reaches the value: a plain attribute of the module, a field of a class, or by name.
    kind: Literal["attribute", "field", "named"] = exposed(NAME, "attribute")
    #: The Python text before and after a value that sets the option, where the style has one.
    setter: tuple[str, str] | None = exposed(CHECKED, None)
    #: The command line flag that sets it, up to its value.
    flag: str | None = exposed(NAME, None)
    #: For a value's literal, the whole argument of a command line that is known to give it.
    flag_texts: Mapping[str, str] = field(default_factory=dict, hash=False)
    #: The options whose defaults `setter` repeats, so that they keep them.
    repeats: tuple[str, ...] = exposed(NAME, ())
    #: The options that have to be set along with this one's variable: it resets them, or they are then required.
    set_with: tuple[str, ...] = exposed(NAME, ())
    #: Their variables; None if one of them cannot be set to its default that way.
    companions: tuple[Companion, ...] | None = exposed(CHECKED, (), withheld=None)
    #: For each variable, a text that is known to give the default.
    default_texts: Mapping[str, str] = field(default_factory=dict, hash=False)
    #: The variables that affect the default, but whose text is not the value, as `PORT` in `f"host:{PORT}"`.
    depends_on: tuple[str, ...] = exposed(NAME, ())
    #: For a variable, the calls that make the value of its text: `.strip().upper()`.
    text_changes: Mapping[str, str] = field(default_factory=dict, hash=False)
    #: For the literal of a choice, the full name of the enum's member that code has to give in its place.
    members: Mapping[str, str] = field(default_factory=dict, hash=False)
    #: The first line of the function that is the default: `def on_start(server)`.
    signature: str | None = None
    #: Dotted names through which other code reads the option.
    read_as: tuple[str, ...] = exposed(NAME, ())
    #: The places of look-ups whose fallbacks differ.
    conflicts: tuple[str, ...] = exposed(NAME, ())
    #: From `configdoc_history`, oldest first.
    history: tuple[Event, ...] = exposed(PARTS, ())
    #: The keys that lead to the option in a config file, from its section on.
    keys: tuple[Any, ...] = exposed(NAME, ())
    #: The kind of that file, and the keys of the section. Without a syntax, values are shown as Python.
    syntax: str | None = exposed(NAME, None)
    section: tuple[str, ...] = exposed(NAME, ())
    #: Its library also takes it under other keys.
    has_other_keys: bool = exposed(NAME, False)
    #: Holds the default as a config file would, if it has no literal: a date, a path's text or an enum's value.
    data: tuple[Any, ...] = field(default=(), hash=False)

    @property
    def shown_name(self) -> str:
        """What a user writes to set the option."""
        return self.option.key or self.option.name

    @property
    def is_secret(self) -> bool:
        """Whether its value may not be told."""
        return self.option.hidden or self.from_hidden

    @property
    def full_name(self) -> str:
        """The dotted name that links and settings use."""
        return f"{self.module}.{self.qualname}"

    @property
    def is_variable(self) -> bool:
        """Whether it is an environment variable itself, as the entries of `package:@env` are."""
        return bool(self.option.read_at) and [variable.name for variable in self.option.env] == [self.option.name]

    @property
    def names(self) -> tuple[str, ...]:
        """The names by which a setting can pick the option."""
        return self.option.name, self.shown_name, self.full_name, name_of(self.keys) or self.shown_name

    @property
    def place(self) -> str:
        """The file and line of the declaration, or the name of a dump that gives none."""
        return f"{self.option.file}:{self.option.line}" if self.option.file else Path(self.path).name

    @property
    def is_one_of_several(self) -> bool:
        """Whether the expression is that of one branch, and it is not known which branch is taken."""
        if self.option.default is not None or self.option.hidden:
            return False
        if self.branches:
            return self.conditional or self.only_declared
        return self.conditional and self.computed and not self.option.env

    @property
    def value_texts(self) -> list[str]:
        """The literal of every value that the option is said to take."""
        texts = [self.option.default, *(branch.value for branch in self.branches)]
        for variable in self.option.env:
            texts += [*variable.values.values(), variable.otherwise]
        return [text for text in texts if text]

    def matches(self, patterns: Iterable[str]) -> bool:
        """Return whether any of the names or globs fits the option."""
        return any(fits(name, pattern) for pattern in patterns for name in self.names)


def name_of(keys: tuple[Any, ...]) -> str:
    """Return `mirrors[].url` for `("mirrors", ..., "url")`."""
    return "".join("[]" if key in (..., ANY_KEY) else f".{key}" for key in keys)[1:]


def alias_chain(entry: Entry, known: Mapping[str, Entry]) -> list[Entry]:
    """Return the entry and the options that it leads through. They end with an alias only if that is broken."""
    chain = {entry.full_name: entry}
    while (name := entry.option.alias_of) and name in known and name not in chain:
        chain[name] = entry = known[name]
    return list(chain.values())


def without_values(variable: EnvVar) -> EnvVar:
    """Return the variable, without the values that its texts give."""
    return replace(variable, values={}, otherwise=None)


#: An option, and what one variable does to it.
Use = tuple[Entry, EnvVar]


def uses_by_variable(entries: Iterable[Entry]) -> dict[str, list[Use]]:
    """Return the options that each variable feeds."""
    uses: dict[str, list[Use]] = {}
    for entry in entries:
        for variable in entry.option.env:
            uses.setdefault(variable.name, []).append((entry, variable))
    return uses


def without_aliases(uses: list[Use]) -> list[Use]:
    """Return the uses that are no alias, or all if there are only aliases."""
    return [use for use in uses if not use[0].option.alias_of] or uses


@dataclass(frozen=True, slots=True, kw_only=True)
class Inputs:
    """What a result was computed from, so that a later build can tell whether it still holds."""

    #: Modification time and size of each file that was read.
    files: Mapping[str, tuple[int, int] | None] = field(default_factory=dict)
    #: The file that each module name led to, found or not.
    modules: Mapping[str, str | None] = field(default_factory=dict)

    def __or__(self, other: Inputs) -> Inputs:
        return Inputs(files={**self.files, **other.files}, modules={**self.modules, **other.modules})


@dataclass(frozen=True, slots=True)
class Verdict:
    """Why a name of a target is listed or skipped."""

    name: str
    listed: bool
    rule: str
    reason: str
    file: str
    line: int


class TargetError(ConfigDocError):
    """A target cannot be read. `inputs` says what has to change before it can."""

    inputs = Inputs()


@dataclass(frozen=True, slots=True, kw_only=True)
class TargetInfo:
    """A target as read, private options included."""

    target: str = exposed(NAME)
    module: str = exposed(NAME)
    path: str = exposed(NAME)
    entries: tuple[Entry, ...] = exposed(PARTS)
    introduction: Text = exposed(PARTS, Text())
    #: The docstrings of nested classes, by the group that each class makes.
    group_prose: Mapping[str, Text] = exposed(PARTS, dict)
    problems: tuple[Problem, ...] = exposed(PARTS, ())
    inputs: Inputs = exposed(NAME, Inputs())
    verdicts: tuple[Verdict, ...] = exposed(NAME, ())
    #: The entries of `configdoc_hide_values` that matched something in or behind this target.
    hidden_by: frozenset[str] = exposed(NAME, frozenset())

    @property
    def hint(self) -> str:
        """The end of a message about a target without public options."""
        return f"; `configdoc find {self.module.partition('.')[0]}` lists the targets that have some"

    @property
    def located(self) -> str:
        """The target, by its file."""
        return self.path + "".join(self.target.partition(":")[1:])

    @property
    def names_read_as(self) -> set[str]:
        """The dotted names through which other code reads any of the options."""
        return {name for entry in self.entries for name in entry.read_as}

    def listed(self, private: bool = False) -> list[Entry]:
        """Return the public entries, or with `private` all of them."""
        return [entry for entry in self.entries if private or not entry.private]

    def config(self, private: bool = False) -> Config:
        """Return the listed options, as the dump has them."""
        return Config(self.target, tuple(entry.option for entry in self.listed(private)))


def joined(readings: Sequence[TargetInfo]) -> TargetInfo:
    """Return several targets as one. A variable that several of them look up has one entry."""
    if len(readings) == 1:
        return readings[0]
    entries: dict[str, Entry] = {}
    for entry in (entry for reading in readings for entry in reading.entries):
        entries.setdefault(entry.option.name if entry.is_variable else entry.full_name, entry)
    return replace(
        readings[0],
        target=" ".join(reading.target for reading in readings),
        entries=tuple(entries.values()),
        introduction=Text(),
        group_prose={group: text for reading in readings for group, text in reading.group_prose.items()},
    )
