"""Output that cannot be written, names that are too long, and a conf.py that prints."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import run_command, write_files

LONG = "n" * 300


def in_shell(line, folder):
    write_files(folder, {"cfg.py": "x = 1\n", "_all.py": "_x = 1\n"})
    script = f'"$0" -m sphinx_configdoc {line}'
    return subprocess.run(["sh", "-c", script, sys.executable], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "line",
    [
        "dump cfg > /dev/full",
        "check cfg > /dev/full",
        "--help > /dev/full",
        "dump cfg >&-",
        f"dump {LONG}.py",
        f"dump cfg --path {LONG}",
        f"dump cfg -c {LONG}",
        f"check cfg --write-baseline {LONG}",
        f"diff {LONG} {LONG}",
        "dump " + ".".join("a" * 1200),
    ],
    ids=lambda line: line[:30],
)
def test_one_line_and_status_2(tmp_path, line):
    done = in_shell(line, tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_a_closed_standard_error_does_not_spoil_the_dump(tmp_path):
    done = in_shell("dump _all 2>&-", tmp_path)
    assert (done.returncode, json.loads(done.stdout)["options"]) == (0, [])


def test_nothing_that_conf_py_prints_is_in_the_dump(tmp_path):
    conf = """
        import atexit, io, os, sys
        print("1", file=sys.__stdout__)
        os.write(1, b"2")
        os.system("echo 3")
        atexit.register(print, "4")
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer)
        print("5", flush=True)
    """
    write_files(tmp_path, {"cfg.py": "x = 1\n", "docs/conf.py": conf})
    done = run_command("dump", "cfg", "-c", "docs", cwd=tmp_path, timeout=60)  # a fork would skip `atexit`
    assert json.loads(done.stdout)["target"] == "cfg"
    assert sorted("".join(done.stderr.split())) == list("12345")


def test_a_name_to_hide_may_belong_to_another_page(tmp_path):
    files = {"cfg.py": "x = 1\n", "other.py": "KEY = 'k'\n", "docs/index.rst": ".. configdoc:: other\n"}
    write_files(tmp_path, {**files, "docs/conf.py": "configdoc_hide_values = ['KEY', 'TOKEN']\n"})
    (line,) = run_command("dump", "cfg", "-c", "docs", cwd=tmp_path).stderr.splitlines()
    assert "TOKEN" in line
