"""Programs whose values are changed in roundabout ways, each beside what Python makes of it."""

import tomllib
from pathlib import Path

import pytest
from against_python import assert_never_different

PROGRAMS = tomllib.loads(Path(__file__).with_name("programs.toml").read_text(encoding="utf-8"))
#: Makes a module too large to run from top to bottom.
PADDING = "\n#" + "-" * 20_000 + "\n"


@pytest.mark.parametrize("title", PROGRAMS)
def test_equal_or_unknown(title):
    program = PROGRAMS[title]
    options = assert_never_different(program["files"], program.get("target", "cfg"), must_run=True)
    assert options
    assert [name for name in program.get("settles", []) if options[name].default is None] == []


@pytest.mark.parametrize(
    ("base", "use"),
    [
        ("DB = {'main': {'port': 1}}\nmain = DB['main']\nmain['port'] = 2", "X = base.DB"),
        ("inner = [1]\nOUTER = [inner]\ninner.append(2)", "X = base.OUTER"),
        ("N = 1\nglobals().update(N=2)", "X = base.N"),
        ("N = 1\ndef bump():\n    global N\n    N = 2", "from base import N\nbase.bump()\nX = N, base.N"),
        ("NAMES = []\ndef add(f):\n    NAMES.append(f.__name__)\n@add\ndef job(): pass", "X = base.NAMES"),
        ("class S:\n    n = 1\ns = S()", "import os\nif os.getenv('A'):\n    base.s.n = 2\nX = base.s.n"),
    ],
)
def test_a_large_module_is_read_in_part(base, use):
    options = assert_never_different({"base.py": base + PADDING, "cfg.py": f"import base\n{use}"}, must_run=True)
    assert options["X"].default is not None
