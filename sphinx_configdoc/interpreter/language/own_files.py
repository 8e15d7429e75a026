"""Keep a developer's own module, such as `local_settings`, out of what is read. Its name and a guard give it away."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import FunctionNode, flatten, last_part, names_bound

from ..values.objects import Module

if TYPE_CHECKING:
    from ..modules import Modules

_WHOSE = "(local|overrides?|private|secrets?|personal|my|user|custom)"
_WHAT = "(settings?|conf|config|configuration|cfg|overrides?|secrets?|env)"
#: No project ships a module of such a name and then guards its import.
OWN_NAME = re.compile(rf"local|secrets?|(\w*_)?({_WHOSE}_?{_WHAT}|{_WHAT}_?{_WHOSE})", re.IGNORECASE)
#: A module of such a name may be the project's or a developer's.
_DOUBTFUL_NAME = re.compile(rf"(\w*_)?({_WHOSE}|{_WHAT}|site|dev|development|prod|production|keys|credentials)(_\w*)?")
LOOKS_FOR_A_FILE = frozenset({"find_spec", "find_loader", "exists", "isfile", "is_file", "access"})


def called_words(nodes: list[ast.stmt] | list[ast.expr]) -> set[str]:
    """Return the last word of each callee."""
    callees = [node.func for top in nodes for node in ast.walk(top) if isinstance(node, ast.Call)]
    return {getattr(callee, "attr", getattr(callee, "id", "")) for callee in callees}


def may_be_own(name: str) -> bool:
    """Tell whether a module's name alone leaves room for its being a developer's."""
    word = last_part(name)
    return bool(OWN_NAME.fullmatch(word) or _DOUBTFUL_NAME.fullmatch(word))


def withhold_guarded(modules: Modules, importer: Module) -> None:
    """Withhold what the module's top level imports under a guard only, before anything looks ahead into it."""
    assert importer.source
    body = importer.source.tree.body
    imports = [statement for statement in flatten(body) if isinstance(statement, ast.Import | ast.ImportFrom)]
    nested = [statement for statement in imports if statement not in body]
    guarded = [statement for statement in nested if is_guarded(importer, statement)]
    if not guarded:
        return
    required = {name for other in imports if other not in guarded for name in imported_by(modules, importer, other)}
    for statement in guarded:
        for name in imported_by(modules, importer, statement):
            if name not in required:
                withhold(modules, importer, name, is_starred=statement.names[0].name == "*")


def withhold(modules: Modules, importer: Module, name: str, is_starred: bool = False) -> None:
    """Take a developer's module to be absent. What one that may be the project's gives is unknown."""
    sources = modules.sources
    package, dot, _ = name.partition(".")
    is_foreign = dot and package != importer.name.partition(".")[0] and package != modules.machine.package
    if is_foreign or modules.has_read(name) or sources.is_standard(name) or modules.machine.observer.knows(name):
        return
    word = last_part(name)
    if OWN_NAME.fullmatch(word):
        sources.withheld.add(name)
        modules.own_files.add(name)
    elif may_be_own(name) or (is_starred and not word.startswith("_")):
        location = sources.find(name)
        if name in sources.withheld or (location and not location.folders):
            sources.withheld.add(name)
            modules.unreadable[name] = refuse(Code.INCOMPLETE, "it is optional, so it may be a developer's own file")


def imported_by(modules: Modules, importer: Module, statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    """Yield the modules that the statement names, with those of `from package import module`."""
    if isinstance(statement, ast.Import):
        yield from (alias.name for alias in statement.names)
        return
    origin = absolute_module(importer.location, statement)
    yield origin
    for alias in statement.names:
        if may_be_own(alias.name) and (not origin or _is_submodule(modules, importer, origin, alias.name)):
            yield f"{origin}.{alias.name}".lstrip(".")


def _is_submodule(modules: Modules, importer: Module, origin: str, name: str) -> bool:
    package = modules.sources.find(origin)
    if not package or not package.folders:
        return False
    binds_it = re.search(rf"^\s*(def |class |from \w.* import .*)?\b{name}\b", modules.sources.text(package), re.M)
    return origin == importer.name or not binds_it


def is_guarded(module: Module, node: ast.stmt | ast.expr) -> bool:
    """Tell whether the code around the node allows for a module that is not there."""
    assert module.source
    body = module.source.tree.body
    around: list[ast.AST] = [top for top in body if top.lineno <= node.lineno <= (top.end_lineno or 0)]
    while around:
        outer = around.pop()
        if any(node in ast.walk(part) for part in _guarded_parts(outer, body)):
            return True
        around += [inner for inner in ast.iter_child_nodes(outer) if node in ast.walk(inner)]
    return False


def _guarded_parts(node: ast.AST, body: list[ast.stmt]) -> Sequence[ast.AST]:
    match node:
        case ast.Try(handlers=[_, *_]) | ast.TryStar():
            return [*node.body, *node.orelse]
        case ast.With() if "suppress" in called_words([item.context_expr for item in node.items]):
            return node.body
        case ast.If() | ast.IfExp() if _looks_for_a_file(node.test, body):
            return [node]
    is_careful = isinstance(node, FunctionNode) and called_words(node.body) & LOOKS_FOR_A_FILE
    return getattr(node, "body", []) if is_careful else []


def _looks_for_a_file(test: ast.expr, body: list[ast.stmt]) -> bool:
    """Tell whether the test, or what sets a name in it, does."""
    used = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
    setters = [statement for statement in flatten(body) if used.intersection(names_bound(statement))]
    return bool((called_words([test]) | called_words(setters)) & LOOKS_FOR_A_FILE)
