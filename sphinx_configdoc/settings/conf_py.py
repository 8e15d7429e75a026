"""Read conf.py for the command line: run the one under `-c`, or else look in those nearby for values to hide."""

import ast
import atexit
import contextlib
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..model.problems import Code, ConfigDocError, refuse
from ..model.settings import HIDE_VALUES, PREFIX, Settings, objection
from ..source.files import parse, read_text
from ..source.pages import line_in_conf, text_of
from ..source.syntax import dotted, targets_of
from .merge import check_hiding, merged_settings

_STDOUT, _STDERR = 1, 2
_MARKS_OF_A_PROJECT = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_ANYWHERE = ("conf.py", "[Dd]oc/conf.py", "[Dd]ocs/conf.py", "[Dd]oc/*/conf.py", "[Dd]ocs/*/conf.py")
_IN_A_PROJECT = (*_ANYWHERE, "*/conf.py", "*/*/conf.py", "[Dd]oc*/*/*/conf.py")


def run_conf(folder: Path) -> dict[str, Any]:
    """Run conf.py as Sphinx does, and return all that it defines."""
    path = (folder / "conf.py").absolute()
    if not path.is_file():
        raise refuse(Code.SETTING, f"there is no conf.py in {folder}")
    given = {}
    if b"tags" in path.read_bytes():  # importing Sphinx would double the time of a check
        from sphinx.util.tags import Tags

        given["tags"] = Tags()
    try:
        with contextlib.chdir(folder), _output_diverted():
            namespace = runpy.run_path(str(path), given)
            sys.path[:] = [str(Path(entry).absolute()) for entry in sys.path]
    except (Exception, SystemExit) as error:
        message = f"cannot run conf.py: {type(error).__name__}: {error}"
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)  # a syntax error has no frame in the file
        raise refuse(Code.SETTING, message, path, line) from None
    return namespace


@contextlib.contextmanager
def _output_diverted() -> Iterator[None]:
    """Send to standard error whatever conf.py, its child processes or its exit handlers print."""
    if sys.__stdout__ is None:
        yield
        return
    sys.__stdout__.flush()
    output = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    # A stream of its own, since conf.py may wrap or close it.
    stream = os.fdopen(_STDERR, "w", encoding="utf-8", errors="backslashreplace", buffering=1, closefd=False)
    try:
        with contextlib.redirect_stdout(stream):
            yield
    finally:
        sys.__stdout__.flush()
        os.dup2(output, _STDOUT)
        os.close(output)
        atexit.register(os.dup2, _STDERR, _STDOUT)  # the last one registered runs first


def settings_from(folder: Path | None, conf: dict[str, Any]) -> Settings:
    """Return the settings that hold under `-c`; without it, pyproject.toml's and all that the project's docs hide."""
    if folder is None:
        return merged_settings(Path.cwd(), *({"hide_values": names} for names in hidden_by_docs().values()))
    conf_file = folder.absolute() / "conf.py"
    check_hiding(conf, conf_file)
    values = {name.removeprefix(PREFIX): value for name, value in conf.items() if name.startswith(PREFIX)}
    for name, value in values.items():
        if complaint := objection(name, value):
            raise refuse(Code.SETTING, complaint, conf_file, line_in_conf(conf_file, PREFIX + name))
    return merged_settings(folder, values)


def hidden_by_docs() -> dict[Path, list[str]]:
    """Return the folder of each conf.py around the working folder that hides values, with its list."""
    found = {}
    for conf_file in dict.fromkeys(_conf_files(Path.cwd())):
        lists = [{"hide_values": value} for value in _literal_lists(conf_file, conf_file, frozenset())]
        if lists or _mentions_us(conf_file):
            found[conf_file.parent] = list(merged_settings(conf_file.parent, *lists).hide_values)
    return {folder: names for folder, names in found.items() if names}


def _conf_files(start: Path) -> Iterator[Path]:
    for folder in (start, *start.parents):
        is_project = folder == start or any((folder / mark).exists() for mark in _MARKS_OF_A_PROJECT)
        for pattern in _IN_A_PROJECT if is_project else _ANYWHERE:
            yield from sorted(folder.glob(pattern))
        if (folder / ".git").exists():
            return


def _mentions_us(path: Path) -> bool:
    return "configdoc" in text_of(path).lower()


def _literal_lists(path: Path, conf_file: Path, seen: frozenset[Path]) -> Iterator[Any]:
    """Yield each list that the file, or one that it star-imports, assigns in any branch."""
    is_ours = _mentions_us(path)
    if path in seen or not (is_ours or "import *" in text_of(path)):
        return
    try:
        tree = parse(read_text(path), path)
    except ConfigDocError as error:
        if is_ours:
            raise _unreadable(path, error.problem.line, conf_file) from None
        return
    literals = _literal_assignments(tree)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    check_hiding(dict.fromkeys(sorted(names), ()), path)
    for node in ast.walk(tree):
        if node in literals:
            check_hiding({HIDE_VALUES: literals[node]}, path)
            yield literals[node]
        elif other := _starred(node, path):
            yield from _literal_lists(other, conf_file, seen | {path})
        elif is_ours and _may_set_the_list(node):
            raise _unreadable(path, getattr(node, "lineno", 1), conf_file)


def _literal_assignments(tree: ast.Module) -> dict[ast.AST, Any]:
    """Return each name of the list that is given a literal, with the value. Any other mention is to be refused."""
    found: dict[ast.AST, Any] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            if list(map(dotted, targets := targets_of(node))) == [HIDE_VALUES]:
                with contextlib.suppress(ValueError, TypeError):
                    found[targets[0]] = ast.literal_eval(node.value)
    return found


def _starred(node: ast.AST, path: Path) -> Path | None:
    if not isinstance(node, ast.ImportFrom) or node.names[0].name != "*":
        return None
    relative = (node.module or "").replace(".", "/") + ".py"
    return next((folder / relative for folder in path.parents if (folder / relative).is_file()), None)


def _may_set_the_list(node: ast.AST) -> bool:
    match node:
        case ast.ImportFrom(names=[ast.alias(name="*")]) | ast.Name(id="exec"):
            return True
        case ast.Attribute(value=ast.Call(func=ast.Name(id="globals" | "locals")), attr="update"):
            return True
    words = (getattr(node, part, None) for part in ("id", "attr", "name", "asname", "arg", "value"))
    return HIDE_VALUES in words


def _unreadable(path: Path, line: int, conf_file: Path) -> ConfigDocError:
    step = f"add -c {conf_file.parent}, or write {HIDE_VALUES} as a plain list, here or in [tool.configdoc]"
    return refuse(Code.SETTING, f"the values to hide cannot be known without running this file; {step}", path, line)
