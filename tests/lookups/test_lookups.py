"""The targets `package:@env`, `@flask` and `@django`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import reading_of, run_command, text_of, write_files


@pytest.fixture
def scan(tmp_path):
    def scan(source, kind="env", files=None, **settings):
        names = 'BELL = "BELL"\nclass Keys:\n    LID = "LID"\nALL = ("P", "Q")'
        write_files(tmp_path, {"pkg/__init__.py": "", "pkg/names.py": names, "pkg/m.py": "import os\n" + source, **(files or {})})  # fmt: skip
        return reading_of(tmp_path, f"pkg:@{kind}", **settings)

    return scan


def defaults(reading):
    return {entry.option.name: entry.option.default for entry in reading.listed()}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('def f():\n    return os.getenv("A", "x")', {"A": "'x'"}),
        ('from os import environ as e\ndef f():\n    return e.get("A")', {"A": "None"}),
        ('from os import getenv as g\ndef f():\n    return float(g("_A", default="2"))', {"_A": "2.0"}),
        ('import os as o\nget = o.environ.get\ndef f():\n    return get("A") or "x"', {"A": "'x'"}),
        ('def f():\n    env = os.environ.copy()\n    return "A" in env', {"A": None}),
        ('def f(env=None):\n    found = env or os.environ\n    return found["A"]', {"A": None}),
        ('class C:\n    def __init__(self):\n        self.e = os.environ\n    def f(self):\n        return self.e.get("A", 1)', {"A": "1"}),
        ('from . import names\nfrom .names import Keys\ndef f():\n    os.getenv(names.BELL, Keys.LID)\n    os.getenv(f"X_{Keys.LID}", "")', {"BELL": "'LID'", "X_LID": "''"}),
        ('from .names import ALL\ndef f():\n    return [os.getenv("X_" + name, "1") for name in ALL]', {"X_P": "'1'", "X_Q": "'1'"}),
        ('def f():\n    for name, other in {"a": 1, "b": 2}.items():\n        os.getenv(name.upper(), other)', {"A": "1", "B": "2"}),
        ('name = "A"\nfound = [os.getenv(name, "1") for name in sorted({"C", "B"})]', {"B": "'1'", "C": "'1'"}),
        ('os.getenv("A", sorted("ba"))\nos.getenv("B", frozenset("b"))\nos.getenv("C", [*{"c", "d"}])\nos.getenv("D", str([input()]))', dict.fromkeys("ABCD")),
        ('def f(on):\n    return os.getenv("A" if on else "B", "x")', {"A": "'x'", "B": "'x'"}),
        ('def get(name, default=3):\n    return int(os.getenv(f"X_{name}", default))\ndef twice(key):\n    return get(key, "4")\nA = get("A")\nB = twice("B")', {"X_A": "3", "X_B": "4"}),
        ('class Var:\n    def __init__(self, name, default):\n        self.name = name\n    def get(self):\n        return os.getenv(self.name)\nA = Var("A", 5)', {"A": "5"}),
        ('if os.getenv("ON"):\n    A = os.getenv("A", "x")', {"A": "'x'", "ON": "None"}),
        ('os.environ["A"] = "1"\ndel os.environ["B"]\nos.environ.pop("E", None)\nC = {"environ": {}}["environ"].get("C")\nos.getenv("D")', {"D": "None"}),
        ('def app(environ, start):\n    return environ["PATH_INFO"]\nos.getenv("A")', {"A": "None"}),
        ('import click\n@click.command()\n@click.option("--n", envvar="A", default=2)\ndef main(n): ...', {"A": "2"}),
        ('from pydantic_settings import BaseSettings\nclass S(BaseSettings):\n    port: int = 2', {"PORT": "2"}),
    ],
)  # fmt: skip
def test_each_way_to_read_a_variable(scan, source, expected):
    reading = scan(source, files={"pkg/tests/t.py": "import os\nos.getenv('T')", "pkg/_vendor/v.py": "import os\nos.getenv('V')"})  # fmt: skip
    assert defaults(reading) == expected
    assert reading.problems == ()


@pytest.mark.parametrize(
    ("source", "required"),
    [
        ('A = os.environ["A"]', True),
        ('def need(name):\n    return os.environ[name]\nA = need("A")', True),
        ('def f():\n    return os.environ["A"]', False),
        ('if "A" in os.environ:\n    A = os.environ["A"]', False),
        ('try:\n    A = os.environ["A"]\nexcept KeyError:\n    pass', False),
        ('os.environ["A"] = "1"\nA = os.environ["A"]', False),
    ],
)
def test_required_only_if_importing_fails(scan, source, required):
    assert scan(source).entries[0].option.required == required


def test_descriptions(scan):
    source = 'def f(p):\n    # Above.\n    a = os.getenv("A")\n    b = os.getenv("B")  # Beside.\n    p.add("-c", default=os.getenv("C"), help="Help.")\n    d = os.getenv("D")\n    for name in ("E", "E"):\n        os.getenv(name)  # All of them.\n    p.add(usage=os.getenv("F"), help="Of the parser.")'
    assert [entry.option.description for entry in scan(source).entries] == ["Above.", "Beside.", "Help.", "", "", ""]


def test_names_that_cannot_be_known_and_a_broken_file_are_warned_of(scan):
    source = 'def f(data):\n    return os.getenv(data["a"].b), os.getenv(input())\nos.getenv("A")\nos.getenv(input())'
    reading = scan(source, files={"pkg/bad.py": "import os\nos.getenv('B'"})
    assert list(defaults(reading)) == ["A"]
    assert [problem.code for problem in reading.problems] == ["source", "incomplete"]
    assert "2 look-ups have names that cannot be known" in reading.problems[1].message
    assert reading.problems[1].message.endswith("pkg/m.py:3, pkg/m.py:5")


def test_fallbacks_that_differ(scan, tmp_path):
    reading = scan(
        'os.getenv("A", "1")\nos.getenv("A", "2")\nos.getenv("B", "1")\nint(os.getenv("B", 1))\nos.getenv("B")'
    )
    assert defaults(reading) == {"A": None, "B": "1"}
    found = run_command("check", "pkg:@env", "--select", "conflict", cwd=tmp_path).stdout
    assert found == "pkg/m.py:2: conflict A has different fallbacks at pkg/m.py:2, pkg/m.py:3\n"


@pytest.mark.parametrize(
    "source",
    [
        'def f():\n    return os.getenv("API_TOKEN", "hunter2")',
        'SECRET_KEY = os.getenv("SK", "hunter2")',
        'PASSWORD = "hunter2"\ndef f():\n    return os.getenv("A", PASSWORD)',
        'PASSWORD = "hunter2"\nURL = os.getenv("A", f"x-{PASSWORD}")',
        'D = {"password": os.getenv("A", "hunter2")}',
        'os.getenv("URL", "amqp://u:hunter2@h")',
        '#: Unless set, "hunter2".\n#: :meta hide-value:\nA = os.getenv("A", "hunter2")',
        'RAW = "hunter2"  #: :meta hide-value:\nA = os.getenv("A", RAW)',
        'PIN = os.getenv("DOOR", "hunter2")',
        'from pydantic import SecretStr\nA = SecretStr(os.getenv("A", "hunter2"))',
        'import click\nclick.option("--pin", envvar="A", default="hunter2", hide_input=True)',
        'import click\nclick.option("--password", envvar=["A"], default="hunter2")',
        'def secret(name):\n    return os.getenv(name, "hunter2")\nsecret("A")',
    ],
)
def test_secrets_are_hidden(scan, source):
    reading = scan(source, hide_values=["PIN"])
    assert reading.entries[0].option.hidden
    assert "hunter2" not in repr(reading)


def test_flask_and_django(scan):
    source = """
from django.conf import settings as s
from flask import current_app
DEFAULTS = {"X_A": 1, "X_B": object()}
def init_app(app, other):
    conf = app.config
    for key, value in DEFAULTS.items():
        conf.setdefault(key, value)
    return current_app.config["X_C"], conf["SECRET_KEY"], other.config["NO"], getattr(s, "Y_A", 2), s.Y_B, s.DEBUG
"""
    assert defaults(scan(source, "flask")) == {"X_A": "1", "X_B": None, "X_C": None}
    assert defaults(scan(source, "django")) == {"Y_A": "2", "Y_B": None}


def test_a_page_of_variables(site):
    site.configure(source_url="https://example.org/{path}#{line}")
    site.write({"pkg/__init__.py": 'import os\n# The bell.\nos.getenv("BELL", "ding")\nos.getenv("BELL", "ding")'})
    build = site.page("See :envvar:`BELL`.\n\n.. configdoc:: pkg:@env\n\n.. configdoc-envvars::")
    assert build.warnings == []
    assert build.inventory()["std:envvar", "BELL"] == "index.html#envvar-BELL"
    assert build.links()["pkg/__init__.py:4"] == "https://example.org/pkg/__init__.py#4"
    assert "The bell." in text_of(build.entry("BELL"))
    assert site.build().read == []
    build = site.write({"pkg/deep/new.py": 'import os\nos.getenv("NEW")'}).build()
    assert build.entry("NEW")


def test_several_targets_list_a_variable_once(tmp_path):
    source = 'import os\n# Says more.\nverbose = os.getenv("LEVEL", "low") == "high"'
    write_files(
        tmp_path, {"pkg/__init__.py": "", "pkg/conf.py": source, "other.py": 'import os\nos.getenv("LEVEL", "low")'}
    )
    done = run_command("dump", "pkg.conf", "pkg:@env", "other:@env", "--format", "env", cwd=tmp_path)
    assert [line for line in done.stdout.splitlines() if line.startswith("# ")] == ["# LEVEL=low"]
    assert run_command("dump", "pkg.conf", "pkg:@env", cwd=tmp_path).returncode == 2


def test_diff_and_history(tmp_path):
    write_files(tmp_path, {"1/pkg/__init__.py": 'import os\nos.getenv("A", "1")', "2/pkg/__init__.py": "", "2/pkg/m.py": 'import os\nos.getenv("A", "2")\nos.getenv("B")'})  # fmt: skip
    history = json.loads(
        run_command("history", "pkg:@env", "--release", "1=1", "--release", "2=2", cwd=tmp_path).stdout
    )
    assert [(change["option"], change["kind"]) for change in history["changes"]] == [("A", "changed"), ("B", "added")]
    for release in "12":
        run_command("dump", "pkg:@env", "--path", release, "--into", f"{release}.json", cwd=tmp_path)
    assert "A: default changed from '1' to '2'" in run_command("diff", "1.json", "2.json", cwd=tmp_path).stdout


RECORDER = """
import json, os, sys
seen = {}
get = type(os.environ).__getitem__
def recording(self, name):
    frame = sys._getframe(1)
    while "<frozen" in frame.f_code.co_filename or frame.f_globals["__name__"] == "os":
        frame = frame.f_back
    if frame.f_globals["__name__"].startswith("_pytest.") and frame.f_code.co_name != "<listcomp>":
        seen[name] = frame.f_globals["__name__"].replace(".", "/")
    return get(self, name)
type(os.environ).__getitem__ = recording
type(os.environ).pop = lambda self, name, *other: self._data.pop(self.encodekey(name), None)  # no read
import pytest
pytest.main(["-q", "-p", "no:cacheprovider"])
print(json.dumps(seen))
"""


def test_what_pytest_reads_as_it_runs_is_listed_or_warned_of(tmp_path):
    write_files(tmp_path, {"test_a.py": "def test(tmp_path):\n    assert 'a' == 'b'"})
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [sys.executable, "-c", RECORDER], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    seen = json.loads(done.stdout.splitlines()[-1])
    reading = reading_of(Path(pytest.__file__).parent.parent, "_pytest:@env")
    warned = " ".join(problem.message for problem in reading.problems)
    assert len(seen) > 8
    assert {name for name, module in seen.items() if name not in defaults(reading) and module not in warned} == set()
