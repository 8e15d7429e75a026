"""Published projects' own docs, built from the unpacked source distributions in the folder ADOPTION_SOURCES."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import Output

RELEASES = {"scrapy": "scrapy-2.13.0", "flask": "flask-3.1.0"}
#: Added to each project's conf.py. Without intersphinx's inventories, a build needs no network. Without the pages
#: of source code, it takes half the time.
CONF = """
extensions = [name for name in extensions if name != "sphinx.ext.viewcode"] + ["sphinx_configdoc"]
configdoc_search_paths = [".."]
intersphinx_mapping = {}
show_warning_types = True
"""


class Project:
    """A copy of a source distribution, to edit and to build."""

    def __init__(self, source, root):
        self.root, self.docs = root, root / "docs"
        shutil.copytree(source, root)
        self.configure(CONF)

    def configure(self, text):
        with (self.docs / "conf.py").open("a", encoding="utf-8") as conf:
            conf.write(f"\n{text}\n")
        return self

    def build(self, builder="html"):
        """Each build goes on from the last. The `dummy` builder is the quickest way to the warnings."""
        out = self.root / "_out" / builder
        command = [sys.executable, "-m", "sphinx", "-q", "--no-color", "-b", builder, self.docs, out]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        assert result.returncode == 0, result.stderr
        return Built(out, result.stderr.replace(f"{self.root}{os.sep}", "").splitlines())


class Built(Output):
    def __init__(self, out, warnings):
        self.out, self.warnings = out, warnings


@pytest.fixture(scope="session")
def sources():
    folder = os.environ.get("ADOPTION_SOURCES")
    if not folder:
        pytest.fail("ADOPTION_SOURCES is not set; `python run.py adoption` downloads the sources and sets it")
    return Path(folder)


@pytest.fixture
def project(sources, tmp_path):
    return lambda name: Project(sources / RELEASES[name], tmp_path / name)
