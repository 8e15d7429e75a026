"""`dump`, `check` and `diff`, as processes."""

import json
import os
import subprocess
import sys

import jsonschema
import pytest
from support import ROOT, run_command, write_files

SCHEMA = json.loads((ROOT / "sphinx_configdoc/model/dump.schema.json").read_text(encoding="utf-8"))
HEAD = "import os\nfrom typing import *\nfrom torch.utils._config_module import Config\n"


def test_dumps_follow_the_schema():
    for target in ("kiln.load.config", "kiln.render.config", "kiln.publish.config", "kiln.preview:Server"):
        dump = json.loads(run_command("dump", target, "-c", "example_docs", cwd=ROOT).stdout)
        jsonschema.validate(dump, SCHEMA)
        assert list(dump["options"][0]) == list(SCHEMA["$defs"]["option"]["properties"])


def test_conf_py_may_print(tmp_path):
    write_files(
        tmp_path,
        {"src/cfg.py": "x = 1\n_y = 2\n", "docs/conf.py": "print('hello')\nconfigdoc_search_paths = ['../src']\n"},
    )
    done = run_command("dump", "cfg", "-c", "docs", "--private-members", cwd=tmp_path)
    assert [option["name"] for option in json.loads(done.stdout)["options"]] == ["x", "_y"]


def test_output_is_utf8_in_any_locale(tmp_path):
    write_files(tmp_path, {"cfg.py": "# Größe →\nx = 1\n"})
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    assert "Größe →" in run_command("dump", "cfg", cwd=tmp_path, env=environment).stdout


@pytest.mark.parametrize("size", [1, 2000])
def test_a_closed_pipe_is_no_traceback(tmp_path, size):
    write_files(tmp_path, {"cfg.py": "".join(f"x{n} = {n}\n" for n in range(size))})
    command = [sys.executable, "-m", "sphinx_configdoc", "dump", "cfg"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("dump gone", "cannot find"),
        ("dump cfg --path gone", "not a folder"),
        ("dump cfg -c gone", "no conf.py"),
        ("dump cfg -c broken", "ZeroDivisionError"),
        ("dump cfg --format yaml", "invalid choice"),
        ("check", "nothing to check"),
        ("check cfg --select descripton", "did you mean 'description'"),
        ("check cfg --baseline empty.json", "not a baseline"),
        ("diff gone.json empty.json", "cannot read"),
        ("diff cut.json empty.json", "truncated"),
        ("diff list.json empty.json", "not a dump"),
        ("diff lacking.json empty.json", "lacks 'name'"),
        ("diff newer.json empty.json", "format 2"),
    ],
)
def test_what_cannot_run_says_why_in_one_line(tmp_path, arguments, words):
    dumps = {"empty": '{"format": 1, "target": "t", "options": []}', "cut": '{"format": 1, "tar', "list": "[]"}
    dumps |= {"lacking": '{"format": 1, "target": "t", "options": [{"type": "x"}]}', "newer": '{"format": 2}'}
    write_files(tmp_path, {"cfg.py": "x = 1", "broken/conf.py": "1 / 0", **{f"{n}.json": t for n, t in dumps.items()}})
    done = run_command(*arguments.split(), cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert words in line


def test_findings(tmp_path):
    source = f"""{HEAD}bare = 1
# Most retries. Defaults to 64.
limit = 8
# Lost.
old = Config(alias="a.config.gone")
# Shared.
shared = 1
# Nobody reads it.
idle = 1
# Feeds the next.
base = 1
# Twice that.
double = base * 2
"""
    files = {"a/__init__.py": "", "a/config.py": source, "docs/page.md": "```{configdoc} a.config\n```\n"}
    files |= {
        "a/use.py": "from . import config as c\nprint(c.bare, c.limit, pass_on(c).double)  # c.idle\nc.idle = 2\n",
        "b.py": "from a.config import shared\nprint(shared)\n",
    }
    write_files(tmp_path, {**files, "docs/conf.py": "configdoc_components = {'A': ['a'], 'B': ['b']}\n"})
    done = run_command("check", "-c", "docs", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()) == (
        1,
        [
            "a/config.py:4: description bare has no description",
            "a/config.py:6: default limit is described with the default 64, but it is 8",
            "a/config.py:8: alias the alias old points at a.config.gone, which is no option",
            "a/config.py:10: shared shared belongs to A, but is read by B",
            "a/config.py:12: unread idle is read by no component",
        ],
    )
    assert (
        len(
            run_command(
                "check", "a.config", "--select", "default,alias", "--ignore", "alias", cwd=tmp_path
            ).stdout.splitlines()
        )
        == 1
    )


@pytest.mark.parametrize(
    "lines",
    [
        "# Seconds (default: 2 weeks).\nx = 1209600",
        "# Default: 5 seconds.\nx = 5000",
        "# Defaults to 4.\nx = None",
        "# Defaults to true.\nx = True",
        "# If fast is set, the limit defaults to 3.\nx = 8",
        "# Default is 1.\nx = True",
        "# Defaults to 1_000.\nx = 1e3",
        "# Default: 3 on Linux.\nx = 8",
    ],
)
def test_no_false_alarm_about_a_stated_default(tmp_path, lines):
    write_files(tmp_path, {"cfg.py": lines})
    assert run_command("check", "cfg", cwd=tmp_path).stdout == ""


def test_a_baseline_survives_moved_lines(tmp_path):
    write_files(tmp_path, {"cfg.py": "a = 1\nb = 2\n"})
    assert run_command("check", "cfg", "--write-baseline", "base.json", cwd=tmp_path).returncode == 0
    write_files(tmp_path, {"cfg.py": "import os\n\nb = 2\nnew = 3\na = 1\n"})
    assert (
        run_command("check", "cfg", "--baseline", "base.json", cwd=tmp_path).stdout
        == "cfg.py:4: description new has no description\n"
    )


def differences(tmp_path, old, new, form="json"):
    for name, source in (("old", old), ("new", new)):
        write_files(tmp_path, {f"{name}/cfg.py": HEAD + source})
        write_files(tmp_path, {f"{name}.json": run_command("dump", "cfg", "--path", name, cwd=tmp_path).stdout})
    return run_command("diff", "old.json", "new.json", "--format", form, cwd=tmp_path)


def test_each_kind_of_change(tmp_path):
    pairs = {
        ("gone = 1", ""): [("gone", "removed", True)],
        ("", "fresh = 1"): [("fresh", "added", False)],
        ("", "needed: int"): [("needed", "added", True)],
        ("was = 1", "now = 1\nwas = Config(alias='cfg.now')"): [("was", "renamed", False)],
        ("d = 1", "d = 2"): [("d", "default", True)],
        ("e = wait(1)", "e = wait(2)"): [("e", "default", True)],
        ("t: int = 1", "t: int | None = 1"): [("t", "type", False)],
        ("u: int | str = 1", "u: int = 1"): [("u", "type", True)],
        ("c: Literal[1, 2] = 1", "c: Literal[1, 3] = 1"): [("c", "choices", True), ("c", "choices", False)],
        ("v = os.getenv('A')", "v = os.getenv('B')"): [("v", "variable", True), ("v", "variable", False)],
        ("w = os.getenv('W') == '1'", "w = os.getenv('W') == 'yes'"): [("w", "variable", True)],
        ("s = 1", "s = 1  # configdoc: scope=cross-cutting"): [("s", "scope", False)],
        ("p = 1", "p = 1  # Deprecated: no use."): [("p", "deprecated", False)],
    }
    done = differences(tmp_path, *("\n".join(side) for side in zip(*pairs, strict=True)))
    found = [(change["name"], change["kind"], change["breaking"]) for change in json.loads(done.stdout)["changes"]]
    assert (done.returncode, sorted(found)) == (1, sorted(row for rows in pairs.values() for row in rows))


def test_moves_and_respellings_are_no_change(tmp_path):
    old = "a = 4096\nb: Optional[List[str]] = None\nc = f('x', 1)\nd = {'p': 1, 'q': 2}\n"
    new = '# Moved.\nd = dict(q=2, p=1)\nc = f(\n    "x", 1,\n)\nb: None | list[str] = None\na = 4 * 1024\n'
    done = differences(tmp_path, old, new, "text")
    assert (done.returncode, done.stdout) == (0, "")


def test_release_notes(tmp_path):
    assert differences(tmp_path, "a = 1", "a = 2\nb = '`x`'", "markdown").stdout == (
        "### Breaking changes\n\n- `a`: default changed from `1` to `2`\n\n"
        "### New options\n\n- `b`: added, with the default `` '`x`' ``\n"
    )


def test_a_long_default_is_told_by_its_items(tmp_path):
    done = differences(tmp_path, f"a = {list(range(40))}", f"a = {list(range(1, 41))}", "text")
    assert done.stdout == "a: default gains 40; default loses 0 [default, breaking]\n"
