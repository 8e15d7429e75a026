"""Programs whose values are changed in roundabout ways, each beside what Python makes of it."""

import tomllib
from pathlib import Path

import pytest
from against_python import assert_never_different
from support import reading_of, write_files

PROGRAMS = tomllib.loads(Path(__file__).with_name("programs.toml").read_text(encoding="utf-8"))
#: Makes a module too large to run from top to bottom.
PADDING = "\n#" + "-" * 20_000 + "\n"


@pytest.mark.parametrize("title", PROGRAMS)
def test_equal_or_unknown(title):
    program = PROGRAMS[title]
    padded = {name: program["files"][name] + PADDING for name in program.get("large", [])}
    options = assert_never_different(program["files"] | padded, program.get("target", "cfg"), must_run=True)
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


@pytest.mark.parametrize(
    ("source", "listed"),
    [
        ("X = 'a' if getenv('A') else 'a'", {}),
        ("X = [1] if getenv('A') == '1' else [1]", {}),
        ("X = getenv('B') if getenv('A') else getenv('B')", {"B": ()}),
        ("_d = {'n': 1}\nif getenv('A'):\n    _d['m'] = 2\nX = _d['n']", {}),
        ("X = 1 if int(getenv('A', 0)) and False else getenv('B')", {"B": ()}),
        ("X = bool(getenv('A') and getenv('B'))", {"A": (), "B": ()}),
        ("X = min(int(getenv('A', '99')), int(getenv('B', '99')))", {"A": (), "B": ()}),
        ("X = int(getenv('A', getenv('B', '1')))", {"A": ("B",), "B": ()}),
    ],
)
def test_a_variable_is_listed_where_it_can_change_the_value(source, listed):
    option = assert_never_different({"cfg.py": f"from os import getenv\n{source}"}, must_run=True)["X"]
    assert {variable.name: variable.wins_over for variable in option.env} == listed


@pytest.mark.parametrize(
    "ending",
    [
        "if os.getenv('SITE_FILE'):\n    exec(open(os.environ['SITE_FILE']).read())",
        "if os.path.exists('local.py'):\n    from local import *",
        "try:\n    with open('/etc/site.py') as file:\n        exec(file.read())\nexcept OSError:\n    pass",
    ],
)
def test_a_users_override_file_is_part_of_the_environment(tmp_path, ending):
    write_files(tmp_path, {"cfg.py": f"import os\nPORT = 80\n{ending}\n"})
    reading = reading_of(tmp_path)
    assert [(option.name, option.default, option.env) for option in reading.config().options] == [("PORT", "80", ())]
    assert not reading.problems


def test_a_projects_file_that_is_there_is_not_passed_over(read):
    source = "import os\nPORT = 80\nif os.path.exists('built.py'):\n    exec(open('built.py').read())\n"
    assert read(source, files={"built.py": "PORT = 81"})["PORT"].default is None


@pytest.mark.parametrize(
    ("statement", "words"),
    [("while True:\n    pass", "too costly"), ("for item in X:\n    X.append(1)", "changes under its own loop")],
)
def test_a_statement_that_is_given_up_is_named_with_the_reason(tmp_path, statement, words):
    write_files(tmp_path, {"cfg.py": f"X = [1]\n{statement}\n"})
    (problem,) = reading_of(tmp_path).problems
    assert (problem.line, words in problem.message, "dump file" in problem.message) == (2, True, True)


@pytest.mark.parametrize("value", ["Path('var')", "Path('var') / 'log'", "2 * timedelta(minutes=5)"])
@pytest.mark.parametrize("target", ["cfg", "cfg:Plain", "cfg:Fields"])
def test_a_constant_object_is_not_computed(tmp_path, value, target):
    head = "from dataclasses import dataclass\nfrom datetime import timedelta\nfrom pathlib import Path\n"
    body = f"x = {value}\nclass Plain:\n    x = {value}\n@dataclass\nclass Fields:\n    x: object = {value}\n"
    write_files(tmp_path, {"cfg.py": head + body})
    assert not reading_of(tmp_path, target).entries[0].computed


def test_long_chains_keep_their_defaults_and_variables(read):
    chain = "".join(f"A{n + 1} = A{n} + 1\n" for n in range(400))
    guarded = "".join(f"if getenv('V{n}', 'on'):\n    N += 1\n" for n in range(60))
    options = read(f"from os import getenv\nA0 = int(getenv('V', 0))\n{chain}N = 0\n{guarded}")
    assert (options["A400"].default, [variable.name for variable in options["A400"].env]) == ("400", ["V"])
    assert (options["N"].default, len(options["N"].env)) == ("60", 60)


def test_a_package_that_imports_lazily(read):
    package = "import typing\nif typing.TYPE_CHECKING:\n    from .inner import SIZE\ndef __getattr__(name): ...\n"
    files = {"lazy/__init__.py": package, "lazy/inner.py": "SIZE = 4"}
    assert read("import lazy\nX = lazy.SIZE", files=files)["X"].default == "4"
