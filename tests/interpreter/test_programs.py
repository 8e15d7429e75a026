"""Programs whose values are changed in roundabout ways, each beside what Python makes of it."""

import tomllib
from pathlib import Path

import pytest
from against_python import assert_never_different
from support import reading_of, write_files

from sphinx_configdoc.model import limits

PROGRAMS = tomllib.loads(Path(__file__).with_name("programs.toml").read_text(encoding="utf-8"))


@pytest.fixture
def no_steps_for_neighbours(monkeypatch):
    monkeypatch.setattr(limits, "STEPS_FOR_NEIGHBOURS", 0)


@pytest.mark.parametrize("title", PROGRAMS)
def test_equal_or_unknown(title):
    program = PROGRAMS[title]
    options = assert_never_different(program["files"], program.get("target", "cfg"), must_run=True)
    assert options
    assert [name for name in program.get("settles", []) if options[name].default is None] == []


@pytest.mark.parametrize("steps", [0, 150])
@pytest.mark.parametrize("title", PROGRAMS)
def test_equal_or_unknown_once_the_steps_are_spent(title, steps, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", steps)
    program = PROGRAMS[title]
    assert assert_never_different(program["files"], program.get("target", "cfg"), must_run=True)


@pytest.mark.usefixtures("no_steps_for_neighbours")
@pytest.mark.parametrize("title", [title for title, program in PROGRAMS.items() if len(program["files"]) > 1])
def test_equal_or_unknown_with_every_neighbour_skipped(title):
    program = PROGRAMS[title]
    assert assert_never_different(program["files"], program.get("target", "cfg"), must_run=True)


@pytest.mark.usefixtures("no_steps_for_neighbours")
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
def test_a_skipped_module_is_read_in_part(base, use):
    options = assert_never_different({"base.py": base, "cfg.py": f"import base\n{use}"}, must_run=True)
    assert options["X"].default is not None


@pytest.mark.usefixtures("no_steps_for_neighbours")
@pytest.mark.parametrize("imports", ["import patch, base", "import base, patch", "import outer, base"])
@pytest.mark.parametrize(
    "patch",
    [
        "import base\nbase.N = 2",
        "import base as b\nif True:\n    b.N += 1",
        "import base\nsetattr(base, 'N', 2)",
        "from base import bump\nbump()",
        "from base import (\n    ITEMS,  # all of them\n)\nITEMS.append(2)",
        "from base import Kind\nKind.size = 2",
        "from base import kind\nkind.items.append(2)",
        "def install():\n    import base\n    base.N = 2\ninstall()",
        "import os\nos.environ['A'] = 'set'",
    ],
)
def test_what_a_skipped_module_could_change_is_unknown(patch, imports):
    base = (
        "N = 1\nITEMS = [1]\nKEPT = 7\ndef bump():\n    global N\n    N += 1\n"
        "class Kind:\n    size = 1\n    def __init__(self):\n        self.items = []\nkind = Kind()"
    )
    uses = "N = base.N\nITEMS = base.ITEMS\nSIZE = base.Kind.size\nHELD = base.kind.items\nA = os.getenv('A')"
    source = f"import os\n{imports}\n{uses}\nKEPT = base.KEPT"
    files = {"base.py": base, "patch.py": patch, "outer.py": "import patch", "cfg.py": source}
    assert assert_never_different(files, must_run=True)["KEPT"].default == "7"


def test_files_of_comments_do_not_keep_a_later_module_from_running(read):
    files = {f"notes{n}.py": "# A line of prose.\n" * 850 for n in range(3)}
    files |= {"base.py": "N = 1", "patch.py": "import base\nbase.N = 2"}
    assert read("import notes0, notes1, notes2, patch, base\nN = base.N", files=files)["N"].default == "2"


def test_a_literal_is_settled_whatever_went_before(read):
    costly = "".join(f"A{n} = [x for x in range(90_000) if x + {n}]\n" for n in range(30))
    table = {f"key{n}": [n, {"on": True}] for n in range(200)}
    options = read(f"import os\n{costly}TABLE = {table}\nPORT = int(os.getenv('PORT', '80'))")
    assert (options["A0"].default, options["TABLE"].default, options["PORT"].default) == (None, repr(table), "80")


def test_a_costly_entry_leaves_the_rest_of_its_table_settled(read):
    endless = "def endless():\n    while True:\n        pass\n"
    options = read(f"{endless}TABLE = {{'a': endless(), 'b': dict(c=endless(), d=1), 'e': 2}}", target="cfg:TABLE")
    assert (options["a"].default, options["e"].default) == (None, "2")


def test_callbacks_within_callbacks_leave_steps_for_the_options(read):
    chain = "".join(f"def f{n + 1}(x):\n    for y in x:\n        unread(f{n}, y, f{n})\n" for n in range(40))
    last = "TOTAL = sum(n * 2 for n in range(2000))"
    source = f"from absent import unread\nSEEN = []\ndef f0(x):\n    SEEN.append(x)\n{chain}unread(f40)\n{last}"
    options = read(source)
    assert (options["SEEN"].default, options["TOTAL"].default) == (None, "3998000")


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
