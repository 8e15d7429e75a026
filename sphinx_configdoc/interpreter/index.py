"""Which top-level statements of a module matter to which name."""

from __future__ import annotations

import ast
import bisect
import re
from functools import cached_property

from ..source.files import SourceFile, absolute_module
from ..source.syntax import FunctionNode, dotted, flatten, names_bound, on_import

ENVIRON_WRITE = re.compile(r"environ(?:\.(?:setdefault|update|pop|clear)| *\|=|\[.*\] *=(?!=))")
_NAMESPACE_WRITE = re.compile(r"globals\(\)(?:\.update|\.setdefault|\[.*\] *=(?!=))|setattr\(sys\.modules\[__name__")
_ATTRIBUTE_WRITES = (
    re.compile(r"(?<![\w.])(\w+)\.[\w.]+(?:\[.*\])? *[-+|*]?=(?!=)"),
    re.compile(r"^[ \t]*(\w+)\.[\w.]+\.(?:append|extend|insert|add|update|setdefault|remove|pop)\(", re.MULTILINE),
    re.compile(r"setattr\((\w+),"),
)
_REPLACES_ITSELF = re.compile(r"modules\[__name__\](?:\.__class__)? *=(?!=)")


class Index:
    """The positions of a module's top-level statements, by the names that they bind or mention."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.binding: dict[str, list[int]] = {}
        self.stars: list[tuple[int, str]] = []
        for position, top in enumerate(source.tree.body):
            for statement in flatten([top]):
                for name in names_bound(statement):
                    self.binding.setdefault(name, []).append(position)
                    if name == "*" and isinstance(statement, ast.ImportFrom):
                        self.stars.append((position, absolute_module(source.location, statement)))

    @cached_property
    def _ends(self) -> list[int]:
        offsets = [0]
        for line in self.source.lines:
            offsets.append(offsets[-1] + len(line) + 1)
        return [offsets[statement.end_lineno or 0] for statement in self.source.tree.body]

    @cached_property
    def rebound(self) -> set[str]:
        """Names that a function or an assignment expression could bind."""
        declared = re.findall(r"\bglobal ([\w, ]+)", self.source.text)
        walruses = re.findall(r"(\w+)\s*:=", self.source.text) if ":=" in self.source.text else []
        return {*re.findall(r"\w+", " ".join(declared)), *walruses}

    @cached_property
    def environ_writes(self) -> list[int]:
        """The top-level statements that seem to change `os.environ`, or call a function of the module that does."""
        if "environ" not in self.source.text:
            return []
        positions = []
        writers = set()
        for position, top in enumerate(self.source.tree.body):
            if isinstance(top, ast.ClassDef):
                continue
            lines = self.source.lines[top.lineno - 1 : top.end_lineno]
            writes = any(map(ENVIRON_WRITE.search, lines))
            if isinstance(top, FunctionNode):
                if writes:
                    writers.add(top.name)
            elif writes or any(dotted(call.func) in writers for call in _calls_for_effect([top])):
                positions.append(position)
        return positions

    @cached_property
    def lazy_imports(self) -> list[ast.ImportFrom]:
        """The imports under `if TYPE_CHECKING:`, if the module serves names on demand."""
        if "__getattr__" not in self.binding and not _REPLACES_ITSELF.search(self.source.text):
            return []
        found = []
        for top in self.source.tree.body:
            if isinstance(top, ast.If) and (outcome := on_import(top.test)) is not None:
                skipped = top.orelse if outcome else top.body
                found += [statement for statement in flatten(skipped) if isinstance(statement, ast.ImportFrom)]
        return found

    @cached_property
    def writes_namespace(self) -> bool:
        """Whether some code assigns to the module's names through `globals()` or `setattr`."""
        return bool(_NAMESPACE_WRITE.search(self.source.text))

    @cached_property
    def changed_owners(self) -> set[str]:
        """Names whose attributes some code seems to change, or that take part in a top-level call for effect."""
        owners = {name for pattern in _ATTRIBUTE_WRITES for name in pattern.findall(self.source.text)}
        for call in _calls_for_effect(self.source.tree.body):
            receiver = getattr(call.func, "value", None)
            owners |= {node.id for node in (receiver, *call.args) if isinstance(node, ast.Name)}
        return owners

    def last_definition(self, name: str) -> int:
        """The position of the last `def`, `class` or `from` import that binds the name, or -1."""
        body = self.source.tree.body
        for position in reversed(self.binding.get(name, ())):
            if isinstance(body[position], FunctionNode | ast.ClassDef | ast.ImportFrom):
                return position
        return -1

    def public_names(self) -> list[str]:
        """The names that the module's own statements bind, but for those with a leading underscore."""
        return [name for name in self.binding if name != "*" and not name.startswith("_")]

    def mentioning(self, name: str) -> set[int]:
        """The statements that could use the name, directly or through functions. Text search errs on the safe side."""
        body = self.source.tree.body
        found: set[int] = set()
        seen, pending = {name}, [name]
        while pending:
            word = re.escape(pending.pop())
            for match in re.finditer(rf"{word}\b(?<!\w{word})", self.source.text):
                first = bisect.bisect_right(self._ends, match.start())
                for position in range(first, len(body)):
                    if self._ends[position] != self._ends[first]:  # statements may share a line
                        break
                    found.add(position)
                    statement = body[position]
                    if isinstance(statement, FunctionNode | ast.ClassDef) and statement.name not in seen:
                        seen.add(statement.name)
                        pending.append(statement.name)
        return found


def _calls_for_effect(statements: list[ast.stmt]) -> list[ast.Call]:
    values = [statement.value for statement in flatten(statements) if isinstance(statement, ast.Expr)]
    return [value for value in values if isinstance(value, ast.Call)]
