"""Keep a developer's own file, such as `local_settings`, out of what is read. It is part of the environment."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import FunctionNode, flatten, last_part, names_bound, on_import, string_of

from ...values.objects import Frame, Module
from ...values.queries import variables_in
from ...values.terms import UNBOUND, Failure, Value
from .. import expressions, names
from ..observer import Watch
from .index import index_of

if TYPE_CHECKING:
    from .loading import Modules

_WHOSE = "(local|overrides?|private|secrets?|personal|my|user|custom)"
_WHAT = "(settings?|conf|config|configuration|cfg|overrides?|secrets?|env)"
#: No project ships a module of such a name and then guards its import.
OWN_NAME = re.compile(rf"local|secrets?|(\w*_)?({_WHOSE}_?{_WHAT}|{_WHAT}_?{_WHOSE})", re.IGNORECASE)
#: A module of such a name may be the project's or a developer's.
_DOUBTFUL_NAME = re.compile(rf"(\w*_)?({_WHOSE}|{_WHAT}|site|dev|development|prod|production|keys|credentials)(_\w*)?")
LOOKS_FOR_A_FILE = frozenset({"find_spec", "find_loader", "exists", "isfile", "is_file", "access"})
_LOADS_A_FILE = frozenset({"run_path", "exec_module", "load_source", "load_module", "open", "read_text", "read_bytes"})
_COPIES_NAMES = frozenset({"exec", "setattr", "globals", "vars", "locals"})
_USERS_MODULE = re.compile("local|override|custom|user|settings|conf|secret|private|site")
_READS_A_VARIABLE = re.compile(r"(os\.)?(environ|getenv)")
#: A block that may be left out, with its test if it has one.
_Arm = tuple[ast.expr | None, list[ast.stmt]]
_FILE_NAME = re.compile(r"[\w./-]{1,100}")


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
    body = importer.body
    imports = [statement for statement in flatten(body) if isinstance(statement, ast.Import | ast.ImportFrom)]
    guarded = [statement for statement in imports if statement not in body and is_guarded(importer, statement)]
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
    if is_foreign or any(module.name == name for module in modules.found) or modules.is_opaque(name):
        return
    word = last_part(name)
    if OWN_NAME.fullmatch(word):
        sources.withheld.add(name)
        modules.own_files.add(name)
    elif may_be_own(name) or (is_starred and not word.startswith("_")):
        location = sources.find(name)
        if name in sources.withheld or (location and not location.folders):
            modules.withhold(name, "it is optional, so it may be a developer's own file")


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
    around: list[ast.AST] = [top for top in module.body if _holds(top, node)]
    while around:
        outer = around.pop()
        if any(_holds(part, node) for part in _guarded_parts(outer, module)):
            return True
        around += [inner for inner in ast.iter_child_nodes(outer) if _holds(inner, node)]
    return False


def _holds(outer: Any, node: ast.stmt | ast.expr) -> bool:
    """Tell whether the node is in the other. Walking a large function for each of its parts would take long."""
    first = min(getattr(part, "lineno", 0) for part in (outer, *getattr(outer, "decorator_list", ())))
    return first <= node.lineno <= (getattr(outer, "end_lineno", None) or node.lineno) and node in ast.walk(outer)


def _guarded_parts(node: ast.AST, module: Module) -> Sequence[ast.AST]:
    match node:
        case ast.Try(handlers=[_, *_]) | ast.TryStar():
            return [*node.body, *node.orelse]
        case ast.With() if "suppress" in called_words([item.context_expr for item in node.items]):
            return node.body
        case ast.If() | ast.IfExp() if _looks_for_a_file(node.test, module):
            return [node]
    is_careful = isinstance(node, FunctionNode) and called_words(node.body) & LOOKS_FOR_A_FILE
    return getattr(node, "body", []) if is_careful else []


def _looks_for_a_file(test: ast.expr, module: Module) -> bool:
    """Tell whether the test, or what sets a name in it, does."""
    used = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
    tops = [module.body[position] for name in used for position in index_of(module.source).binding.get(name, ())]
    setters = [statement for statement in flatten(tops) if used.intersection(names_bound(statement))]
    return bool((called_words([test]) | called_words(setters)) & LOOKS_FOR_A_FILE)


class Override(NamedTuple):
    """A statement that would load a user's file, and is taken to find none."""

    statement: ast.AST
    #: The variables that name the file.
    variables: tuple[str, ...]
    #: The modules that it would import.
    modules: tuple[str, ...]


def is_override(frame: Frame, statement: ast.stmt) -> bool:
    """Tell whether the statement loads a user's file and does nothing else to the module's values. Note it if so."""
    arms = _arms(statement)
    if not arms or not all(_loads_a_file(frame, block) for _, block in arms):
        return False
    if _assigns_options(frame, statement) or _names_a_present_file(frame, statement):
        return False
    if not all(_asks_for_the_file(frame, test) for test, _ in arms if test):
        return False
    if frame.module.whole:
        values = [_value_of(frame, test) if test else _reads_in(frame, block) for test, block in arms]
        modules = _absent_modules(frame, [statement])
        frame.machine.overrides.append(Override(statement, tuple(variables_in(values)), tuple(modules)))
    return True


def failure_of(frame: Frame, node: ast.stmt | ast.expr, imported: Iterable[str]) -> Value:
    """Return how an import fails if it is a guarded one of a developer's own module, which is noted; else None."""
    machine = frame.machine
    for name in imported:
        if not may_be_own(name) or not machine.modules.is_own(frame.module):
            continue
        is_tried = machine.risks is not None and frame.function is not None
        if not is_tried and not is_guarded(frame.module, node):
            continue
        if isinstance(node, ast.expr) or frame.outer:  # the statements of the top level have been seen to
            withhold(machine.modules, frame.module, name)
        if name in machine.modules.own_files:
            if frame.module.whole:
                machine.overrides.append(Override(node, (), (name,)))
            return machine.risky(Failure(ModuleNotFoundError))
    return None


def _arms(statement: ast.stmt) -> list[_Arm]:
    """Return each block that may be left out, with its test. There are none if some block always runs."""
    match statement:
        case ast.Try(handlers=[_, *_], finalbody=[]):
            return [(None, [*statement.body, *statement.orelse])]
        case ast.With(items=[item]) if "suppress" in called_words([item.context_expr]):
            return [(None, statement.body)]
        case ast.If(orelse=[]) if on_import(statement.test) is None:
            return [(statement.test, statement.body)]
        case ast.If(orelse=[ast.If() | ast.Try() as other]) if rest := _arms(other):
            return [(statement.test, statement.body), *rest]
    return []


def _loads_a_file(frame: Frame, block: list[ast.stmt]) -> bool:
    called = called_words(block)
    absent = _absent_modules(frame, block)
    if absent and (starred := _starred(frame, block)):
        return all(name in absent for name in starred)
    return bool(called & _COPIES_NAMES and (absent or called & _LOADS_A_FILE))


def _starred(frame: Frame, block: list[ast.stmt]) -> list[str]:
    stars = [inner for inner in flatten(block) if isinstance(inner, ast.ImportFrom) and "*" in names_bound(inner)]
    return [absolute_module(frame.module.location, inner) for inner in stars]


def _absent_modules(frame: Frame, block: list[ast.stmt]) -> list[str]:
    """Return the modules that the block imports, that are not there, and that are named as a user's would be."""
    modules = frame.machine.modules
    plain = [alias.name for inner in flatten(block) if isinstance(inner, ast.Import) for alias in inner.names]
    absent = []
    for name in dict.fromkeys(plain + _starred(frame, block)):
        is_likely = name in modules.own_files or _USERS_MODULE.search(last_part(name))
        is_there = name in modules.unreadable or modules.sources.is_standard(name) or modules.sources.find(name)
        if is_likely and not is_there:
            absent.append(name)
    if called_words(block) & {"import_module", "__import__"}:
        texts = (string_of(node) or "" for top in block for node in ast.walk(top))
        absent += [text for text in texts if OWN_NAME.fullmatch(last_part(text))]
    return absent


def _assigns_options(frame: Frame, statement: ast.stmt) -> bool:
    """Tell whether the statement writes to anything but scratch names, such as the variable of an earlier loop."""
    binding = frame.machine.modules.index(frame.module).binding
    for node in ast.walk(statement):
        match node:
            case ast.Name(ctx=ast.Store(), id=name):
                binders = [frame.module.body[position] for position in binding.get(name, ())]
                is_assigned = any(isinstance(binder, ast.Assign | ast.AnnAssign) for binder in binders)
                if name.isupper() or (is_assigned and names.peek(frame, name) is not UNBOUND):
                    return True
            case ast.Subscript(ctx=ast.Store(), slice=ast.Constant()) | ast.AugAssign():
                return True
    return False


def _names_a_present_file(frame: Frame, statement: ast.stmt) -> bool:
    """Tell whether the statement, or an assignment that it uses, spells out a project's file beside the module."""
    binding = frame.machine.modules.index(frame.module).binding
    used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    tops = [statement, *(frame.module.body[position] for name in used for position in binding.get(name, ()))]
    texts = {string_of(node) or "" for top in tops for node in ast.walk(top)}
    folder = frame.source.path.parent
    exists = frame.machine.modules.sources.exists
    files = [text for text in texts if _FILE_NAME.fullmatch(text) and not OWN_NAME.fullmatch(PurePath(text).stem)]
    return any(exists(folder / text.lstrip("/")) for text in sorted(files))


def _value_of(frame: Frame, node: ast.expr) -> Value:
    machine = frame.machine
    with machine.trial(), machine.using(watch=Watch.NOTHING):
        return machine.attempt(expressions.condition, frame, node)


def _reads_in(frame: Frame, block: list[ast.stmt]) -> list[Value]:
    """Return the values of the names, and of the reads of the environment, in a block."""
    nodes = [node for top in block for node in ast.walk(top)]
    named = [names.peek(frame, node.id) for node in nodes if isinstance(node, ast.Name)]
    reads = [node for node in nodes if isinstance(node, ast.Call | ast.Subscript)]
    return named + [_value_of(frame, node) for node in reads if _READS_A_VARIABLE.match(ast.unparse(node))]


def _asks_for_the_file(frame: Frame, test: ast.expr) -> bool:
    value = _value_of(frame, test)
    usual = frame.machine.settle(value)
    if isinstance(usual, bool):
        return not usual and bool(variables_in(value))
    return bool(called_words([test]) & LOOKS_FOR_A_FILE)
