"""Tell from a module's text what it imports, which statements bind or mention a name, and what they change."""

import ast
import re
from collections.abc import Iterable, Sequence, Set
from functools import cached_property, lru_cache
from typing import NamedTuple

from sphinx_configdoc.source.code_text import without_comments, words_in
from sphinx_configdoc.source.files import SourceFile, absolute_module
from sphinx_configdoc.source.locate import Location, packages_of
from sphinx_configdoc.source.syntax import FunctionNode, dotted, flatten, last_part, names_bound, on_import

_ENVIRON_WRITE = re.compile(
    r"environ(?:\.(?:setdefault|update|pop|clear|__[sd]e[tl]item)| *\|=|\[.*\](?: *\+?|(?:, [\w.]+)+ )=(?!=))"
    r"|del .*environ\[|sys\.path\.insert"
)
_NAMESPACE_WRITE = re.compile(r"globals\(\)(?:\.update|\.setdefault|\[.*\] *=(?!=))|setattr\(sys\.modules\[__name__")
_ATTRIBUTE_WRITES = (
    re.compile(r"\b(?<!\.)(\w++)\.[\w.]++(?:\[.*\])? *[-+|*]?=(?!=)"),
    re.compile(r"^[ \t]*(\w+)\.[\w.]+\.(?:append|extend|insert|add|update|setdefault|remove|pop)\(", re.MULTILINE),
    re.compile(r"setattr\((\w+),"),
)
#: With these words, code can bind names of its module that it does not spell.
_BY_ANY_NAME = ("globals", "vars", "locals", "exec", "modules")
_LONG_STRING = re.compile(r"""(?s)("{3}|'{3}).*?\1""")
_GLOBAL = re.compile(r"(?m)global[ \t\\\n]+(\w+(?:[ \t]*,[\s\\]*\w+)*)[ \t]*(?:;|$)")
_REPLACES_ITSELF = re.compile(r"modules\[__name__\](?:\.__class__)? *=(?!=)")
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
_IMPORT = re.compile(r"\n[ \t]*+(?:from +(\.*)([\w.]*) +)?import[ (]+((?<=\()[^)]*|(?:.*\\\n)*.*)")
_FUNCTION = re.compile(r"\n( *+)(?:async +)?def (\w+).*(?:\n\1[ \t)].*|\n[ \t]*+(?=\n))*+")
_FOR_TYPE_CHECKERS = re.compile(r"^( *)if [\w.]*TYPE_CHECKING *:\s*\n(?:\1[ \t].*\n|[ \t]*\n)*", re.MULTILINE)
_NESTED_WRITE = re.compile(r"""\n ++(?:os\.)?environ\[["'](\w+)["']\] *=(?!=|.*\] *=)""")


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


def count_statements(block: Sequence[ast.AST]) -> int:
    """Return the number of statements in a block, with those nested in them."""
    inner = (getattr(node, field, ()) for node in block for field in ("body", "orelse", "handlers"))
    return len(block) + sum(count_statements(nested) for nested in inner if nested)


class Index:
    """The positions of a module's top-level statements, by the names that they bind or mention."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.binding: dict[str, list[int]] = {}
        self.stars: list[tuple[int, str]] = []
        self._mentioning: dict[str, set[int]] = {}
        for position, top in enumerate(source.tree.body):
            for statement in flatten([top]):
                for name in names_bound(statement):
                    self.binding.setdefault(name, []).append(position)
                    if name == "*" and isinstance(statement, ast.ImportFrom):
                        self.stars.append((position, absolute_module(source.location, statement)))

    @cached_property
    def code(self) -> str:
        """Return the module's text without comments."""
        return without_comments(self.source.text)

    @cached_property
    def _statements(self) -> list[str]:
        lines = self.code.split("\n")
        tops = self.source.tree.body
        starts = [min(node.lineno for node in (top, *getattr(top, "decorator_list", ()))) for top in tops]
        return ["\n".join(lines[start - 1 : top.end_lineno]) for start, top in zip(starts, tops, strict=True)]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, text in enumerate(self._statements):
            for word in words_in(text):
                positions.setdefault(word, []).append(position)
        return positions

    @cached_property
    def rebound(self) -> frozenset[str]:
        """Return the names that a function or an assignment expression could bind."""
        walruses = [word for before in self.code.split(":=")[:-1] for word in before.rsplit(None, 1)[-1:]]
        return words_in(" ".join([*_GLOBAL.findall(self.code), *walruses]))

    @cached_property
    def environ_writes(self) -> list[int]:
        """Return the top-level statements that seem to change `os.environ` or `sys.path`, also through a function."""
        if not _ENVIRON_WRITE.search(self.source.text):
            return []
        positions = []
        writers = set()
        for position, top in enumerate(self.source.tree.body):
            if isinstance(top, ast.ClassDef):
                continue
            writes = _ENVIRON_WRITE.search(self._statements[position])
            if isinstance(top, FunctionNode):
                if writes:
                    writers.add(top.name)
            elif writes or any(dotted(call.func) in writers for call in _calls_for_effect([top])):
                positions.append(position)
        return positions

    @cached_property
    def lazy_imports(self) -> list[ast.ImportFrom]:
        """Return the imports under `if TYPE_CHECKING:`, if the module serves names on demand."""
        if "__getattr__" not in self.binding and not self.replaces_itself:
            return []
        found = []
        for top in self.source.tree.body:
            if isinstance(top, ast.If) and (outcome := on_import(top.test)) is not None:
                skipped = top.orelse if outcome else top.body
                found += [statement for statement in flatten(skipped) if isinstance(statement, ast.ImportFrom)]
        return found

    @cached_property
    def replaces_itself(self) -> bool:
        """Tell whether the module puts another object in its place, or changes its own class."""
        return "modules[" in self.source.text and bool(_REPLACES_ITSELF.search(self.code))

    @cached_property
    def writes_namespace(self) -> bool:
        """Tell whether some code assigns to the module's names through `globals()` or `setattr`."""
        return bool(_NAMESPACE_WRITE.search(self.code))

    @cached_property
    def changed_owners(self) -> set[str]:
        """Return the names whose attributes seem to be changed, or that take part in a top-level call."""
        owners = {name for pattern in _ATTRIBUTE_WRITES for name in pattern.findall(self.code)}
        for call in _calls_for_effect(self.source.tree.body):
            receiver = getattr(call.func, "value", None)
            owners |= {node.id for node in (receiver, *call.args) if isinstance(node, ast.Name)}
        return owners

    def last_definition(self, name: str) -> int:
        """Return the position of the last `def`, `class` or `from` import that binds the name, or -1."""
        body = self.source.tree.body
        kinds = FunctionNode | ast.ClassDef | ast.ImportFrom
        found = [position for position in self.binding.get(name, ()) if isinstance(body[position], kinds)]
        return max(found, default=-1)

    def mentioning(self, name: str) -> set[int]:
        """Return the statements that could use the name, directly or through functions and classes."""
        if name not in self._mentioning:
            found = self._mentioning[name] = set()
            pending = [name]
            while pending:
                new = [position for position in self._positions.get(pending.pop(), ()) if position not in found]
                found.update(new)
                pending += self.definitions_at(new)
        return self._mentioning[name]

    def unused_by(self, position: int) -> set[int]:
        """Return the classes and calls that a class does not lead to, and nor does a plain statement that names it."""
        body = self.source.tree.body
        users = [user for name in self.definitions_at([position]) for user in self._positions[name]]
        plain = [user for user in users if not self.definitions_at([user]) and "__all__" not in self._statements[user]]
        pending, used = [position, *plain], set()
        while pending:
            if (found := pending.pop()) not in used:
                used.add(found)
                words = words_in(_LONG_STRING.sub("", self._statements[found]))
                pending += [other for word in words for other in self.binding.get(word, ())]
        classes = {other for other, top in enumerate(body) if isinstance(top, ast.ClassDef)}
        calls = {other for other, top in enumerate(body) if isinstance(getattr(top, "value", None), ast.Call)}
        return classes.union(calls.difference(*map(self.mentioning, _BY_ANY_NAME))) - used

    def definitions_at(self, positions: Iterable[int]) -> list[str]:
        """Return the names of the functions and classes among the statements."""
        statements = (self.source.tree.body[position] for position in positions)
        return [statement.name for statement in statements if isinstance(statement, FunctionNode | ast.ClassDef)]


#: Returns a file's index, which all runs share.
index_of = lru_cache(maxsize=256)(Index)


def _calls_for_effect(statements: list[ast.stmt]) -> list[ast.Call]:
    values = [statement.value for statement in flatten(statements) if isinstance(statement, ast.Expr)]
    return [value for value in values if isinstance(value, ast.Call)]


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
        self.writes_others = may_write and bool(_ENVIRON_WRITE.search(_NESTED_WRITE.sub("", self.code)))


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
