"""Tell from a module's text, without parsing it, what its import may change."""

import ast
import re
from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

from sphinx_configdoc.source.code_text import without_comments, words_in
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import Location, packages_of
from sphinx_configdoc.source.syntax import last_part

ENVIRON_WRITE = re.compile(r"environ(?:\.(?:setdefault|update|pop|clear)| *\|=|\[.*\] *=(?!=))|sys\.path\.insert")
_IMPORT = re.compile(r"\n[ \t]*+(?:from +(\.*)([\w.]*) +)?import[ (]+((?<=\()[^)]*|(?:.*\\\n)*.*)")
_FUNCTION = re.compile(r"\n( *+)(?:async +)?def (\w+).*(?:\n\1[ \t)].*|\n[ \t]*+(?=\n))*+")
_FOR_TYPE_CHECKERS = re.compile(r"^( *)if [\w.]*TYPE_CHECKING *:\s*\n(?:\1[ \t].*\n|[ \t]*\n)*", re.MULTILINE)
_NESTED_WRITE = re.compile(r"""\n ++(?:os\.)?environ\[["'](\w+)["']\] *=(?!=|.*\] *=)""")
_ATTRIBUTE = re.compile(r"\.(\w++)(?![:\[]|\.(?:get|items|keys|values|copy)\()")
#: An attribute, perhaps with an index, before an assignment or a method that changes it.
_CHANGE = re.compile(
    r"\.(?<!self\.)(\w++)(?=(?:\[[^]]*+\])*+(?:(?:, [\w.]++)*+ *+[-+*/%&|^<>]{0,2}(?<!\s[<>])=(?!=)"
    r"|\.(?:append|extend|insert|add|update|setdefault|remove|pop|clear)\())"
)
_DELETION = re.compile(r"del \w+(?:\.(\w+))+")
#: The owner and, if it is spelled out, the attribute. Each pattern starts with a literal, which is quick to find.
_CHANGES_BY_NAME = [
    re.compile(rf"""{function}\((?:\w+\.)*(\w+)(?:, *["'](\w+)["'][,)])?""")
    for function in ("setattr", "delattr", "vars")
]


class Words(NamedTuple):
    """The words of a piece of code, and the attributes among them that it reads and that it changes."""

    all: Set[str]
    read: Set[str]
    changed: Set[str]


def any_attribute(owner: str) -> str:
    """Return what stands, among the changed attributes, for all those of a module or a class."""
    return f"{last_part(owner)}.*"


@lru_cache(maxsize=2048)
def attributes_read(code: str) -> frozenset[str]:
    """Return the attributes in a text, but for those of which only items are taken, or a test is made."""
    return frozenset(_ATTRIBUTE.findall(code))


@lru_cache(maxsize=4096)
def attributes_changed(code: str) -> frozenset[str]:
    """Return the attributes that a text assigns or changes in place."""
    by_name = [name or any_attribute(owner) for pattern in _CHANGES_BY_NAME for owner, name in pattern.findall(code)]
    owners = [re.split(r"\W", before[-80:])[-1] for before in code.split(".__dict__")[:-1]]
    return frozenset([*_CHANGE.findall(code), *_DELETION.findall(code), *by_name, *map(any_attribute, owners)])


class Outline:
    """What the text shows that runs when a module is imported. To parse all that a package imports takes too long."""

    def __init__(self, text: str, location: Location) -> None:
        #: All of it, and the part that runs on import.
        self.text = without_comments(text)
        self.code, self.words = _run_at_import(f"\n{self.text}\n")
        self.imports: dict[str, None] = {}
        for dots, origin, listed in _IMPORT.findall(self.code):
            package = absolute_module(location, ast.ImportFrom(origin, [], len(dots)))
            for word in re.findall(r"[\w.]+", listed) or [""]:
                self.imports |= dict.fromkeys(packages_of(f"{package}.{word}".strip(".")))
        may_write = not self.words.isdisjoint(("environ", "sys"))
        #: The variables to which it assigns by name, in a branch or a function.
        self.variables = frozenset(_NESTED_WRITE.findall(self.code) if "environ" in self.words else ())
        #: It changes `os.environ` in another way, or `sys.path`.
        self.writes_others = may_write and bool(ENVIRON_WRITE.search(_NESTED_WRITE.sub("", self.code)))


outline_of = lru_cache(maxsize=2048)(Outline)


def _run_at_import(code: str) -> tuple[str, frozenset[str]]:
    """Return the code without those functions that nothing else in it names, and its words."""
    code = _FOR_TYPE_CHECKERS.sub("", code) if "TYPE_CHECKING" in code else code
    bodies: dict[str, str] = {}

    def take_out(function: re.Match[str]) -> str:
        bodies[function[2]] = bodies.get(function[2], "") + function[0]
        return ""

    parts = [_FUNCTION.sub(take_out, code)]
    words: set[str] = set()
    for part in parts:
        found = words_in(part)
        words |= found
        parts += [bodies.pop(word) for word in sorted(found & bodies.keys())]
    return "".join(parts), frozenset(words)
