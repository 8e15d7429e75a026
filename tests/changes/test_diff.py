"""What `diff` makes of two releases."""

import json
import shutil

import pytest
from support import ROOT, reading_of, run_command, write_files

from sphinx_configdoc.changes import diff
from sphinx_configdoc.changes.change import as_lines
from sphinx_configdoc.model.dump import read_dump, to_json

HEAD = "import os\nfrom os import environ, getenv\nimport environs\nenv = environs.Env()\n"


@pytest.fixture
def dumped(tmp_path):
    def dumped(name, content):
        """Store a dump of some source, or of one option's keys."""
        if isinstance(content, dict):
            dump = {"format": 1, "target": "cfg", "options": [{"name": "x", **content}]}
        else:
            write_files(tmp_path, {f"{name}/cfg.py": HEAD + content})
            dump = json.loads(to_json(reading_of(tmp_path / name).config()))
        write_files(tmp_path, {f"{name}.json": json.dumps(dump)})
        return read_dump(tmp_path / f"{name}.json")

    return dumped


@pytest.fixture
def told(dumped):
    return lambda old, new: as_lines(diff.compare(dumped("old", old), dumped("new", new)))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("float(getenv('V', '4'))", "float(int(getenv('V', '4')))", "Before: a number. Now: an integer"),
        ("getenv('V') or getenv('W')", "getenv('W') or getenv('V')", "V won over W, and now W wins over V"),
        ("getenv('V', '').lower() == 'on'", "getenv('V', '') == 'on'", "V set to ON gives another value. Before: "),
        ("getenv('V', '') == 'on'", "getenv('V', '').lower() == 'on'", "letter case is ignored"),
        ("getenv('V', '').strip() == 'on'", "getenv('V', '') == 'on'", "white space around it is ignored"),
        ("getenv('V', '').strip()", "getenv('V', '')", "white space around it is ignored"),
        ("int(getenv('V', 0))", "int(getenv('V', 0)) * 1000", "Now: int(getenv('V', 0)) * 1000"),
        ("int(getenv('V', '0'))", "int(getenv('V', '0'), 16)", "V may mean something else"),
        ("getenv('V', 'a')", "getenv('V', 'a').lower()", "V may mean something else"),
        ("getenv('V', 'a')", "getenv('V') or 'a'", "V may mean something else"),
        ("bool(getenv('V'))", "'V' in environ", "V may mean something else"),
        ("getenv('V', 'a').split(',')", "getenv('V', 'a').split(';')", "V may mean something else"),
        ("getenv('V') == '1' and getenv('W') == '1'", "getenv('V') == '1' and getenv('W') == '2'", "may mean"),
        (
            "{'a': 1, 'b': 2, 'c': 3}[getenv('V', 'a')]",
            "{'a': 1, 'c': 3}[getenv('V', 'a')]",
            "V set to b gives another value",
        ),
        ("env.int('V', 0)", "env.int('V', 0) * 2", "V may mean something else"),
        ("int(environ['V'])", "int(environ['V']) - 1", "V may mean something else"),
    ],
)
def test_a_variable_that_means_something_else(told, old, new, words):
    last = told(f"x = {old}", f"x = {new}").splitlines()[-1]
    assert words in last
    assert last.endswith("[variable, breaking]")


def test_a_change_behind_the_same_expression(told):
    source = "def read(name):\n    return getenv(name, ''){}\nx = read('V')"
    assert "[variable, breaking]" in told(source.format(""), source.format(".title()"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('int(os.getenv("V", "4")) * 2', "int( os.environ.get('V', '4') )*2"),
        ("int(getenv('V', '4'))", "int(environ.get('V', default=4))"),
        ("wait(os.getenv('V'))", "wait(os.environ.get(u'V', None))"),
        ("getenv('V') == '1'", "getenv('V', '0') in ('1',)"),
        ("getenv('V', '').lower() in ('a', 'b')", "getenv('V', '').lower() in {'b', 'a'}"),
        ("getenv('V') or getenv('W')", "environ.get('V') or environ.get('W')"),
        ("env.int('V', 4)", "env.int('V', default=4)"),
    ],
)
def test_respelling_is_no_change(told, old, new):
    assert told(f"x = {old}", f"x = {new}") == ""


@pytest.mark.parametrize("source", ["x = int(getenv('V', '{}'))", "x = env.int('V', {})", "x = getenv('V', '{}')"])
def test_a_new_default_is_one_change(told, source):
    (line,) = told(source.format(1), source.format(2)).splitlines()
    assert line.endswith("[default, breaking]")


def test_a_text_that_was_an_error_may_get_a_meaning(told):
    assert told("x = {'a': 1, 'c': 3}[getenv('V', 'a')]", "x = {'a': 1, 'b': 2, 'c': 3}[getenv('V', 'a')]").endswith(
        "[variable]\n"
    )


def test_hiding_a_value_neither_changes_nor_tells_it(told):
    source = "x = {'a': 'hunter2'}[getenv('V', 'a')]"
    assert told(source, f"#: :meta hide-value:\n{source}") == ""


@pytest.mark.parametrize(
    ("old", "new", "breaking"),
    [
        ({"maximum": 64}, {"maximum": 8}, True),
        ({"maximum": 8}, {"maximum": 64}, False),
        ({}, {"minimum": 0}, True),
        ({"minimum": 0}, {}, False),
        ({"minimum": 0}, {"exclusive_minimum": 0}, True),
        ({"exclusive_maximum": 5}, {"maximum": 5}, False),
        ({"exclusive_minimum": 0}, {"minimum": 1}, None),
        ({"minimum": 1, "maximum": 5}, {"minimum": 2, "maximum": 9}, True),
        ({"maximum": 5}, {"maximum": 5.0}, None),
        ({}, {"min_length": 0}, None),
        ({"max_length": 9}, {"max_length": 3}, True),
        ({"min_length": 2}, {"min_length": 1}, False),
        ({"multiple_of": 0.3}, {"multiple_of": 0.1}, False),
        ({"multiple_of": 2}, {"multiple_of": 3}, True),
        ({"pattern": "a"}, {"pattern": "b"}, True),
        ({"pattern": "a"}, {}, False),
        ({"minimum": "2020-01-01"}, {"minimum": "2021-01-01"}, True),
    ],
)
def test_bounds(dumped, old, new, breaking):
    before, after = (
        dumped("old", {"type": "int", "constraints": old}),
        dumped("new", {"type": "int", "constraints": new}),
    )
    assert [change.breaking for change in diff.compare(before, after)] == ([] if breaking is None else [breaking])


def test_flags_and_keys(told):
    assert told({"key": None, "flags": ["-j", "--jobs"]}, {"key": "X", "flags": ["--jobs", "-w"]}).splitlines() == [
        "x: was set as x and is now set as X [key, breaking]",
        "x: is no longer set by -j [flags, breaking]",
        "x: is now set by -w [flags]",
    ]


def test_a_key_that_a_dump_lacks_is_no_change(told):
    full = {"key": "X", "flags": ["-x"], "constraints": {"minimum": 1}, "choices": [1], "required": True}
    full |= {"deprecated": "", "scope": "cross-cutting", "env": [{"name": "V", "forces": True, "otherwise": "1"}]}
    for bare in ({}, {"env": [{"name": "V"}]}, {"env": None, "choices": None}):
        assert told(bare, full) + told(full, bare) == ""


def test_what_only_a_newer_reader_knows_is_no_change(dumped):
    old = dumped("old", {"expression": "read('V')", "env": [{"name": "V", "other_text": None}]})
    new = dumped("new", {"expression": "read('V')", "env": [{"name": "V", "other_text": "text"}], "flags": []})
    assert diff.compare(old, new) + diff.compare(new, old) == []


def test_a_dump_of_the_first_release_is_compared_as_it_stands(told):
    old = {"scope_reason": "default", "type": "Setting[int]", "default": "1"}
    assert told(old, {"flags": [], "type": "Setting[int]", "default": "1"}) == ""
    assert "type changed from Setting[int] to int" in told(old, {"flags": [], "type": "int", "default": "1"})


def test_a_baseline_accepts_only_its_own_changes(dumped, tmp_path):
    def diff(new, flag="--baseline"):
        dumped("new", new)
        return run_command("diff", "old.json", "new.json", flag, "base.json", cwd=tmp_path)

    dumped("old", "a = 1\nb = int(getenv('V', 0))")
    assert diff("a = 2\nb = int(getenv('V', 0)) * 60", "--write-baseline").returncode == 0
    done = diff("b = int(os.environ.get('V', 0))*60\na = 1 + 1")
    assert (done.returncode, done.stdout.count("breaking, accepted]")) == (0, 2)
    assert diff("a = 3\nb = int(getenv('V', 0)) * 60").returncode == 1
    assert diff("a = 2\nb = int(getenv('V', 0)) * 1000").returncode == 1
    shutil.copy(ROOT / "tests/stored/baseline-1.json", tmp_path / "base.json")
    assert diff("a = 2\nb = int(getenv('V', 0))").returncode == 1


def test_dumps_of_different_targets(tmp_path):
    write_files(tmp_path, {f"{name}.json": f'{{"format": 1, "target": "{name}", "options": []}}' for name in "ab"})
    done = run_command("diff", "a.json", "b.json", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "configdoc: warning: the dumps are of different targets, a and b\n")


@pytest.mark.parametrize(
    ("old", "new", "breaking"),
    [
        ("conint(le=8)", "conint(le=64)", []),
        ("conint(le=64)", "conint(le=8)", ["constraints"]),
        ("PositiveInt", "NonNegativeInt", []),
        ("PositiveInt | None", "int | None", []),
        ("conint(le=8)", "conint(le=64, strict=True)", ["type"]),
        ("conint(le=8)", "conint(le=os.cpu_count())", ["type"]),
        ("Literal[1, 2]", "int", []),
        ("Literal[1, 'auto']", "int", ["type"]),
    ],
)
def test_a_type_that_only_accepts_more_breaks_nothing(tmp_path, old, new, breaking):
    head = (
        "import os\nfrom typing import Literal\nfrom pydantic import BaseModel, NonNegativeInt, PositiveInt, conint\n"
    )
    configs = []
    for name, annotation in (("old", old), ("new", new)):
        write_files(tmp_path, {f"{name}/cfg.py": f"{head}class Shop(BaseModel):\n    x: {annotation} = 1\n"})
        configs.append(reading_of(tmp_path / name, "cfg:Shop").config())
    found = diff.compare(*configs)
    assert found
    assert [change.kind for change in found if change.breaking] == breaking


def test_losing_a_default_breaks_and_gaining_one_does_not(told):
    optional, required = {"default": "1"}, {"required": True}
    assert told(optional, required).endswith("now has no default and must be given [default, breaking]\n")
    assert told(required, optional).endswith("now has a default [default]\n")
