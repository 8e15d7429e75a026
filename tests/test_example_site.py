"""The example site is true: each line that it offers for copying is run against its package."""

import argparse
import contextlib
import importlib
import io
import json
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from functools import reduce
from unittest import mock

import pytest
from bs4 import BeautifulSoup
from support import ROOT, run_command, text_of, write_files

EXAMPLE = ROOT / "example_docs"
MODULES = ("config", "load.config", "render.config", "publish.config", "preview", "cache", "cli")
PROGRAM = ("load.walk", "render.page", "publish.send")
NEEDED = {"KILN_BUCKET": "pages"}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    subprocess.run([sys.executable, "-m", "sphinx", "-qW", EXAMPLE, folder], check=True)
    return {path.stem: BeautifulSoup(path.read_bytes(), "html.parser") for path in folder.glob("*.html")}


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE / "src")
    yield
    forget_package()


def forget_package():
    for name in [name for name in sys.modules if name.partition(".")[0] == "kiln"]:
        del sys.modules[name]


def fresh_names():
    """The package, imported anew, and the classes that a reader would import from it."""
    forget_package()
    names = {}
    for module in MODULES:
        names |= vars(importlib.import_module(f"kiln.{module}"))
    return {**names, "kiln": sys.modules["kiln"]}


def value_of(name, instance=None):
    """The option's value: in an instance of its class, in its dict, or in its module."""
    if instance is not None:
        return reduce(getattr, name.partition(f".{type(instance).__name__}.")[2].split("."), instance)
    owner, _, last = name.rpartition(".")
    holder = pkgutil.resolve_name(owner)
    if hasattr(holder, "model_fields"):
        holder = holder()
    value = holder[last] if isinstance(holder, dict) else getattr(holder, last)
    return value_of(value.of) if type(value).__name__ == "Alias" else value


def set_in_python(name, line):
    with mock.patch.dict(os.environ, NEEDED, clear=True):
        names = fresh_names()
        if not line.startswith("kiln."):
            return value_of(name, eval(line, names))
        before = value_of(name)
        exec(line, names)
        assert type(value_of(name)) is type(before), line
        return value_of(name)


def set_in_shell(name, line):
    show = shlex.join([sys.executable, "-ISc", "import json, os; print(json.dumps(dict(os.environ)))"])
    shell = subprocess.run(["/bin/sh", "-c", f"{line}\n{show}"], env=NEEDED, capture_output=True, check=True)
    with mock.patch.dict(os.environ, json.loads(shell.stdout), clear=True):
        fresh_names()
        return value_of(name)


def entries(pages):
    for page in pages.values():
        for entry in page.select(".configdoc-entry"):
            if name := entry.dt.get("id"):  # a repeat has none
                yield name, entry.get("data-python"), entry.get("data-shell")


def test_both_lines_work_and_set_the_same_value(pages):
    compared = 0
    for name, python, shell in entries(pages):
        values = []
        if python and "<value>" not in python:
            values.append(set_in_python(name, python.replace("<root>", "'.'")))
        if shell and shell.startswith("export") and "<value>" not in shell:
            values.append(set_in_shell(name, shell))
        if python and shell and values:
            by_python, by_shell = values
            assert by_python == by_shell, name
            compared += 1
    assert compared > 10


def test_a_placeholder_fails_if_it_is_left(pages, tmp_path):
    lines = [(python, shell) for _, python, shell in entries(pages) if "<value>" in f"{python}{shell}"]
    assert lines
    for python, shell in lines:
        if python:
            with pytest.raises(SyntaxError):
                compile(python, "line", "exec")
        if shell:
            assert subprocess.run(["/bin/sh", "-nc", shell], cwd=tmp_path, capture_output=True, check=False).returncode


def test_the_flags_work(pages):
    lines = [entry["data-shell"].replace("<value>", "x") for entry in pages["command-line"].select(".configdoc-entry")]
    parser = importlib.import_module("kiln.cli").make_parser()
    parsed = parser.parse_args(shlex.split(" ".join(lines)))
    assert parsed == argparse.Namespace(jobs=4, watch=True, color="auto", log_file="x")


def test_the_history_is_that_of_the_releases(pages):
    releases = [f"--release={folder.name}={folder}" for folder in sorted((EXAMPLE / "releases").iterdir())]
    written = run_command("history", "kiln.cache:Cache", *releases, "--path", "src", cwd=EXAMPLE).stdout
    assert written == (EXAMPLE / "cache-history.json").read_text(encoding="utf-8")
    size, eviction, namespace, mirrors, compress = pages["cache"].select(".configdoc-entry dd")
    assert "From 16 to 4096" in text_of(size)
    assert "History: Added in 1.1 Show 3 later changes" in text_of(size)
    assert text_of(size.select("details li")[-1]) == "Changed in 2.0: the default was 256"
    assert "Added in 1.2" in text_of(eviction)
    assert "Added after 2.0" in text_of(namespace)
    assert len(re.findall("Added in|New in", text_of(mirrors))) == 1  # old Sphinx says "New"
    assert "Deprecated since 2.0: Pages are always compressed." in text_of(compress)


def use_program(line=""):
    """Import the whole program, paste the line, and return all that the program then does."""
    with mock.patch.dict(os.environ, NEEDED, clear=True), contextlib.redirect_stdout(io.StringIO()) as printed:
        names = fresh_names()
        walk, page, send = (importlib.import_module(f"kiln.{name}") for name in PROGRAM)
        exec(line, names)
        rendered = [(found, page.settings_for(found[0].name)) for found in sorted(walk.pages())]
        return repr((rendered, names["feed"](["Title\nText."]), send.plan())), printed.getvalue()


def test_the_program_obeys_each_pasted_line(pages, tmp_path, monkeypatch):
    write_files(tmp_path, {"content/a.md": "A page."})
    monkeypatch.chdir(tmp_path)
    usual = use_program()
    lines = [python for _, python, _ in entries(pages) if python and python.startswith("kiln.")]
    outcomes = {line: use_program(line) for line in lines if "<value>" not in line}
    for line, outcome in outcomes.items():  # a switch is flipped, and any other option keeps its default
        is_flipped = line.endswith(("True", "False")) and "use_cache" not in line  # which says that it does nothing
        assert (outcome != usual) == is_flipped, line
    assert outcomes["kiln.config.verbose = True"] == outcomes["kiln.load.config.verbose = True"]
    assert "kiln.render.config.dates = kiln.render.config.Dates.ISO" in outcomes
    assert use_program("kiln.render.config.threads = 77") == use_program("kiln.render.config.workers = 77") != usual
