"""Files as people save them, and input that is too large, too deep or circular."""

import ast
import json
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import reading_of, run_command, write_files

from sphinx_configdoc import ConfigDocError, load
from sphinx_configdoc.model.dump import read_dump, to_json

CLEAN = '''# first line
import os

# Größe in µm.
größe = "é" + os.getenv("N", "ü")  # beside

class disk:
    #: Block.
    block = 1
    """More."""
'''


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("    ", "\t").encode(),
        CLEAN.replace("\n\n", "\n\f\n").replace("class", "\fclass").encode(),
        CLEAN.replace("first line", "-*- coding: latin-1 -*-").encode("latin-1"),
        CLEAN.replace("# Größe in", "#\xa0Größe\xa0in").encode(),
        CLEAN.replace("\n", "  \n").rstrip().encode(),
    ],
    ids=["bom", "crlf", "cr", "tabs", "form feeds", "latin-1", "no-break spaces", "trailing space"],
)
def test_the_way_a_file_is_saved_does_not_matter(tmp_path, saved):
    write_files(tmp_path, {"clean/cfg.py": CLEAN, "a folder/cfg.py": saved})
    clean = load("cfg", search_paths=[tmp_path / "clean"])
    assert clean.options[0].description == "Größe in µm.\n\nbeside"
    assert load("cfg", search_paths=[tmp_path / "a folder"]) == clean


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.encode("latin-1"), "cfg.py:4: the file is not valid utf-8"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        (b"# coding: rot13\nx = 1", "save it as UTF-8"),
        (b"x = 1\0", "null bytes"),
        (b"x = 1\n" * 400_000, "larger than the limit"),
    ],
    ids=["undeclared", "utf-16", "no text encoding", "null", "huge"],
)
def test_an_unusable_file_is_refused_with_its_cause(read, saved, message):
    with pytest.raises(ConfigDocError, match=message):
        read(saved)


HOSTILE = {
    "power": "x = 9 ** 9 ** 9",
    "shift": "x = 1 << 10 ** 12",
    "repeat": "x = ['a' * 10 ** 5] * 10 ** 5",
    "width": "x = f'{1:>999999999999}', '%999999999999d' % 1, 'a'.ljust(10 ** 12), '{:9999999999}'.format(1)",
    "range": "x = list(range(10 ** 12)), sum(range(10 ** 12)), [i for i in range(10 ** 30)]",
    "doubling": "x = 'ab'\n" + "x = x + x\n" * 60,
    "doubling in place": "x = [1]\n" + "x += x\n" * 60,
    "sharing": "x = []\n" + "x = [x, x]\n" * 200,
    "squaring": "x = 7\n" + "x = x * x\n" * 60,
    "replacing": "x = 'a' * 1000\n" + "x = x.replace('a', x)\n" * 5,
    "endless": "x = 0\nwhile True:\n    x += 1\n",
    "many endless": "def _f():\n    while True: pass\n" + "x = _f()\n" * 500,
    "recursion": "def _f(n):\n    return _f(n) + _f(n)\nx = _f(1)",
    "branches": "import os\nx = []\n"
    + "".join(f"if os.getenv('V{n}') or mystery:\n    x.append({n})\n" for n in range(500)),
    "growing choices": "x = []\nfor _ in range(999):\n    if mystery(_):\n        x = x + [[_]]\n    else:\n        x = x + [[]]\n",
    "long sum": "x = " + " + ".join(["mystery"] * 2000),
    "deep list": "x = " + "[" * 150 + "]" * 150,
    "too deep": "x = " + "[" * 5000 + "]" * 5000,
    "self import": "from cfg import *\nfrom cfg import y\nx = y",
    "import of a choice": "try:\n    import gone as X\nexcept ImportError:\n    from cfg import X\nx = f([X])",
    "own base": "from cfg import A\nclass A(A):\n    y = A.y\nx = A.y",
    "dense": "x = [" + "m," * 1_000_000 + "]",
}
#: Python itself cannot parse these within the test's memory. All the others are read.
UNPARSABLE = {"too deep": "cfg.py:1: syntax error", "dense": "too dense to parse"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
@pytest.mark.parametrize("name", HOSTILE)
@pytest.mark.slow
def test_past_a_limit_the_answer_is_quick_and_honest(tmp_path, name):
    import resource

    write_files(tmp_path, {"cfg.py": HOSTILE[name]})
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    done = run_command(
        "dump",
        "cfg",
        cwd=tmp_path,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
    )
    assert "Traceback" not in done.stderr
    if name in UNPARSABLE:
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
        assert UNPARSABLE[name] in done.stderr
    else:
        assert done.returncode == 0, done.stderr
        assert [o["default"] for o in json.loads(done.stdout)["options"] if o["name"] == "x"] == [None]
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 30


def test_cycles_between_modules_and_models(read):
    files = {"a.py": "from cfg import *\nfrom cfg import x\ny = x\n"}
    assert read("from a import *\nfrom a import y\nx = y\n", files=files)["x"].default is None
    source = (
        "from pydantic import BaseModel\nclass A(BaseModel):\n    b: 'B'\nclass B(BaseModel):\n    a: A | None = None\n"
    )
    assert list(read(source, "cfg:A")) == ["b", "b.a"]


FRAGMENTS = (
    *("x = {}", "x: {} = 1", "x: {}", "x, *y = {}", "x.y = {}", "x[{}] = 1", "x += {}", "del x", "{}", "assert {}"),
    *("class C({}):\n    y: int = x", "def f(a={}, *b, **c):\n    return a", "with {} as x:\n    y = 1", "raise {}"),
    *("@{}\nclass D:\n    x: C = field(default=f())", "for x in {}:\n    y = x", "while {}:\n    break", "global x"),
    *("__all__ = {}", "from . import x", "from os import *", "flags.DEFINE_enum({})", "x = Config({})", "x = env({})"),
    *("class S(BaseSettings):\n    model_config = {}\n    x: C", "def list_opts():\n    return {}", "x = cfg.Opt({})"),
    *("try:\n    x = f()\nexcept {}:\n    pass", "class E(Enum):\n    A = {}", "x = Field(alias={})", "# --- {}"),
)
ATOMS = (
    "x",
    "y",
    "C",
    "f",
    "D",
    "S",
    "E",
    "1",
    "''",
    "'n'",
    "None",
    "...",
    "[]",
    "{}",
    "os.environ",
    "dataclass",
    "int",
    "Literal",
)
SHAPES = (
    *("{}({})", "{}[{}]", "({}, {})", "({} | {})", "{{{}: {}}}", "(lambda: {} or {})", "[*{}, {}]", "f(**{}, a={})"),
    *("Annotated[{}, {}]", "({}).get({})", "({}).update({})", "getattr({}, {})", "zip({}, {})", "isinstance({}, {})"),
    *("opt({}, default=1, help={})", "Field({}, choices={})", "({}).pop({})", "next({}, {})", "dict({}, a={})"),
)
IMPORTS = """import os
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Literal
from absl import flags
from decouple import config as env
from oslo_config import cfg
from pydantic import Field
from pydantic_settings import BaseSettings
from torch.utils._config_module import Config
"""
values = st.recursive(
    st.sampled_from(ATOMS), lambda v: st.builds(str.format, st.sampled_from(SHAPES), v, v), max_leaves=4
)


bodies = st.lists(st.builds(str.format, st.sampled_from(FRAGMENTS), values), max_size=8)


def parses(source):
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def read_and_read_back(source, target):
    """The target's options, once its dump has been seen to give the same."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), {"cfg.py": source})
        config = reading_of(folder, target).config(private=True)
        Path(folder, "dump.json").write_text(to_json(config), encoding="utf-8")
        stored = read_dump(Path(folder, "dump.json"))
        assert (stored.target, stored.options) == (config.target, config.options)
    return config.options


#: For each kind of target, a last statement that gives it the option `last`.
ENDINGS = {
    "cfg": "last = 7",
    "cfg:x": "x = {'last': 7}",
    "cfg:C": "class C:\n    last = 7",
    "cfg:f": "def f():\n    return {'last': 7}",
    "cfg:S": "class S(BaseSettings):\n    last: int = 7",
    "cfg:D": "@dataclass\nclass D:\n    last: int = 7",
}


@given(bodies, st.sampled_from(list(ENDINGS)))
def test_any_valid_module_reads_and_its_dump_reads_back(statements, target):
    source = IMPORTS + "\n".join([*statements, ENDINGS[target]])
    if not parses(source):
        with pytest.raises(ConfigDocError, match="syntax error"):
            read_and_read_back(source, target)
        return
    options = read_and_read_back(source, target)
    if target != "cfg":  # beside registered options, a module's plain assignment is only a helper
        assert "last" in [option.name for option in options]


@given(bodies, st.sampled_from("xCfSD"))
def test_any_object_is_read_or_refused_with_a_reason(statements, name):
    source = IMPORTS + "\n".join(statements)
    assume(parses(source))
    try:
        read_and_read_back(source, f"cfg:{name}")
    except ConfigDocError as error:
        assert error.problem.code == "target"
        assert name in error.problem.message
