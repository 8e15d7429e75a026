"""The manual's snippets run, and give the results that it shows. A block that opens with a file name is that file."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run_command, write_files

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.problems import Code

DOCS = ROOT / "docs"
BLOCK = re.compile(r"^(`{3,})(\w+)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
TABLE = re.compile(r"^<!-- configdoc (\S+) -->$", re.MULTILINE)
COMMANDS = {"python": "", "configdoc": "-m sphinx_configdoc", "sphinx-build": "-m sphinx -W"}
WITH_SNIPPETS = [path.name for path in sorted(DOCS.glob("*.md")) if "```python" in path.read_text(encoding="utf-8")]
WITH_SNIPPETS.remove("architecture.md")


def run_console(text):
    """Run the lines that begin with `$`. They must print the other lines, or succeed if there are none."""
    lines = text.splitlines(keepends=True)
    script = "".join(line.removeprefix("$ ") for line in lines if line.startswith("$ "))
    shown = "".join(line for line in lines if not line.startswith("$ "))
    for command, arguments in COMMANDS.items():
        script = re.sub(f"^{command} ", f'"{Path(sys.executable).as_posix()}" {arguments} ', script, flags=re.MULTILINE)
    done = subprocess.run(["sh", "-ec", script], capture_output=True, encoding="utf-8")
    printed = done.stdout + done.stderr
    if shown:
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    else:
        assert done.returncode == 0, printed


@pytest.mark.parametrize("name", WITH_SNIPPETS)
@pytest.mark.slow
def test_snippets(site, monkeypatch, name):
    monkeypatch.chdir(site.root)
    monkeypatch.syspath_prepend(site.root)
    page = (DOCS / name).read_text(encoding="utf-8")
    ran = 0
    for _, language, text in BLOCK.findall(page):
        if language == "python":
            path = text.partition("\n")[0].removeprefix("# ")
            site.write({"docs/conf.py" if path == "conf.py" else path: text, "shop/__init__.py": ""})
        elif language == "toml" and text.startswith("# "):
            site.write({text.partition("\n")[0].removeprefix("# "): text})
        elif language == "md":
            site.write({text.split()[1]: text})
        elif language in ("rst", "markdown"):
            build = site.page(text, suffix="rst" if language == "rst" else "md")
            assert build.warnings == []
            assert build.body().select("dl, table")
        elif language == "console":
            run_console(text)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
            assert doctest.DocTestRunner().run(example).failed == 0
        ran += language in ("rst", "markdown", "console", "pycon")
    for target in TABLE.findall(BLOCK.sub("", page)):
        done = run_command("dump", target, "--format", "table", "--into", DOCS / name, "--check", cwd=site.root)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        ran += 1
    assert ran


@pytest.mark.slow
def test_adding_a_library_as_the_architecture_page_says(tmp_path):
    shutil.copytree(ROOT / "sphinx_configdoc", tmp_path / "sphinx_configdoc")
    shutil.copytree(ROOT / "tests", tmp_path / "tests", ignore=shutil.ignore_patterns("test_*"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    blocks = BLOCK.findall((DOCS / "architecture.md").read_text(encoding="utf-8"))
    write_files(tmp_path, {text.partition("\n")[0].removeprefix("# "): text for _, _, text in blocks})
    command = [sys.executable, "-m", "pytest", "-q", "tests/libraries/test_knobs.py"]
    assert "1 failed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    listing = tmp_path / "sphinx_configdoc/libraries/__init__.py"
    listing.write_text(f"{listing.read_text()}from .knobs import Knobs\nLIBRARIES.append(Knobs)\n")
    assert "1 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout


def test_every_code_is_explained():
    assert set(re.findall(r"^\| `(\w+)`", (DOCS / "warnings.md").read_text(encoding="utf-8"), re.MULTILINE)) == set(
        Code
    )


def test_the_stated_limits_are_the_real_ones():
    text = (DOCS / "limits.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\|[^|]+\| (\d[^|]*)", text, re.MULTILINE)
    rows = re.findall(r"(\d[\d,]*) ?([KM]iB)?", " ".join(cells))
    stated = [int(number.replace(",", "")) * {"": 1, "KiB": 2**10, "MiB": 2**20}[unit] for number, unit in rows]
    names = "FILE_BYTES OPTIONS_PER_TARGET CLASS_NESTING NAMES_PER_LOOKUP"
    names += " STEPS_PER_TARGET STEPS_PER_STATEMENT STEPS_FOR_NEIGHBOURS CALL_DEPTH VALUE_SIZE TERM_SIZE"
    assert stated == [getattr(limits, name) for name in names.split()]


def test_the_table_of_settings_is_current():
    target = "sphinx_configdoc.model.settings:Settings"
    done = run_command(
        "dump", target, "-c", DOCS, "--format", "table", "--into", DOCS / "settings.md", "--check", cwd=ROOT
    )
    assert (done.returncode, done.stdout) == (0, "")
