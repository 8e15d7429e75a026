"""The manual's snippets run. A Python block that opens with a file name is that file."""

import doctest
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT, run_command, write_files

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.problems import Code

DOCS = ROOT / "docs"
BLOCK = re.compile(r"^(`{3,})(\w+)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
WITH_SNIPPETS = [path.name for path in sorted(DOCS.glob("*.md")) if "```python" in path.read_text(encoding="utf-8")]
WITH_SNIPPETS.remove("architecture.md")


@pytest.mark.parametrize("name", WITH_SNIPPETS)
@pytest.mark.slow
def test_snippets(site, monkeypatch, name):
    monkeypatch.chdir(site.root)
    monkeypatch.syspath_prepend(site.root)
    ran = 0
    for _, language, text in BLOCK.findall((DOCS / name).read_text(encoding="utf-8")):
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
            script = text.replace("$ configdoc", f'"{sys.executable}" -m sphinx_configdoc')
            script = script.replace("$ python", f'"{sys.executable}"')
            subprocess.run(["sh", "-ec", script], check=True, capture_output=True)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
            assert doctest.DocTestRunner().run(example).failed == 0
        ran += language in ("rst", "markdown", "console", "pycon")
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
    rows = re.findall(r"^\|[^|]+\| ([\d,]+) ([KM]iB)?", text, re.MULTILINE)
    stated = [int(number.replace(",", "")) * {"": 1, "KiB": 2**10, "MiB": 2**20}[unit] for number, unit in rows]
    assert sorted(stated) == sorted(value for name, value in vars(limits).items() if name.isupper())


def test_the_table_of_settings_is_current():
    target = "sphinx_configdoc.sphinxext.conf_values:register"
    done = run_command("dump", target, "--format", "table", "--into", DOCS / "settings.md", "--check", cwd=ROOT)
    assert (done.returncode, done.stdout) == (0, "")
