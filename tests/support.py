"""Real Sphinx builds and real runs of the command, in a folder of their own."""

import io
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from bs4 import BeautifulSoup
from forked_command import CAN_FORK, run_forked
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils
from sphinx.util.inventory import InventoryFile

from sphinx_configdoc.model.settings import Settings, resolved
from sphinx_configdoc.project import Project

ROOT = Path(__file__).parent.parent
_ENTRY = ":is(dl.py.data, .configdoc-entry > dl)"


def write_files(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        now = time.time_ns()  # the file system's own clock can lag behind the one that Sphinx reads
        os.utime(path, ns=(now, now))


def reading_of(root, target="cfg", **settings):
    return Project(settings_for(root, **settings)).read(target)


def settings_for(root: Path, **values: object) -> Settings:
    """Check the settings as those of a conf.py are checked, with `root` as the search path."""
    return Settings(**resolved({"search_paths": [root], **values}, Path.cwd()))


def run_command(*arguments, cwd, **options):
    """Run the command. Any option of `subprocess.run`, such as `env`, gives it a Python of its own."""
    if CAN_FORK and not options:
        return run_forked(list(map(str, arguments)), cwd)
    command = [sys.executable, "-m", "sphinx_configdoc", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False, **options)


def text_of(element):
    return " ".join(element.get_text().replace("¶", "").split())


class Site:
    """Modules go in the root, pages in docs/."""

    def __init__(self, root):
        self.root, self.docs = root, root / "docs"
        self.configure()

    def configure(self, extensions=(), more="", **settings):
        lines = [
            f"extensions = {['myst_parser', 'sphinx_configdoc', *extensions]!r}",
            "project, version, copyright, author = 'Shop', '1', 'Shop', 'Shop'",
            "myst_enable_extensions = ['colon_fence']",
            "nitpicky = show_warning_types = True",
            *(f"configdoc_{name} = {value!r}" for name, value in {"search_paths": [".."], **settings}.items()),
            more,
        ]
        self.write({"docs/conf.py": "\n".join(lines)})
        return self

    def write(self, files):
        write_files(self.root, files)
        return self

    def page(self, body, source=None, suffix="rst"):
        """Build a site of one page."""
        for old in self.docs.glob("index.*"):
            old.unlink()
        title = "Title\n=====\n\n" if suffix == "rst" else "# Title\n\n"
        self.write({f"docs/index.{suffix}": title + textwrap.dedent(body).lstrip("\n")})
        return self.write({} if source is None else {"cfg.py": source}).build(fresh=True)

    def build(self, builder="html", out=None, jobs=0, fresh=False):
        if not any(self.docs.glob("index.*")):
            self.write({"docs/index.rst": "Home\n====\n\n.. toctree::\n   :glob:\n\n   *\n"})
        return Build(self, builder, self.root / "_out" / (out or builder), jobs, fresh)


class Output:
    """Reads the files that a build has written to `self.out`."""

    def soup(self, page="index"):
        return BeautifulSoup((self.out / f"{page}.html").read_text(encoding="utf-8"), "html.parser")

    def body(self, page="index"):
        return self.soup(page).select_one("[role=main]")

    def entry(self, name, page="index"):
        found = [dl for dl in self.body(page).select(_ENTRY) if text_of(dl.select_one(".sig-name")) == name]
        assert found, f"no entry for {name}"
        return found[0]

    def facts(self, name, page="index"):
        line = self.entry(name, page).select_one(".configdoc-facts")
        return text_of(line) if line else ""

    def outline(self, page="index"):
        """The headings below the title, with their levels, and the names of the entries."""
        return [
            f"{node.name} {text_of(node)}" if node.name[0] == "h" else text_of(node)
            for node in self.body(page).select(f"h2, h3, h4, {_ENTRY} > dt .sig-name")
        ]

    def links(self, page="index"):
        return {text_of(a): a["href"] for a in self.body(page).select("a.reference")}

    def inventory(self):
        with (self.out / "objects.inv").open("rb") as file:
            tables = InventoryFile.load(file, "", lambda _, path: path)
        return {
            (kind, name): item.uri if hasattr(item, "uri") else item[2]
            for kind, table in tables.items()
            for name, item in table.items()
        }

    def files(self):
        return {str(path.relative_to(self.out)): path.read_bytes() for path in self.out.rglob("*") if path.is_file()}


class Build(Output):
    def __init__(self, site, builder, out, jobs, fresh):
        self.out, self.doctrees = out, out.with_name(f"{out.name}-doctrees")
        self.read, self.written = [], []
        status, warnings = io.StringIO(), io.StringIO()
        nocolor()
        ModuleAnalyzer.cache.clear()  # autodoc would take the previous site's cfg.py for this one's
        path, modules = list(sys.path), set(sys.modules)
        try:
            with patch_docutils(site.docs), docutils_namespace():
                app = Sphinx(
                    site.docs, site.docs, out, self.doctrees, builder, {}, status, warnings, fresh, parallel=jobs
                )
                app.connect("env-before-read-docs", lambda app, env, names: self.read.extend(names))
                app.connect("doctree-resolved", lambda app, doctree, name: self.written.append(name))
                app.build()
        finally:
            sys.path[:] = path
            for name in set(sys.modules) - modules:  # what autodoc imported from the site
                if str(site.root) in str(getattr(sys.modules[name], "__dict__", {}).get("__spec__")):
                    del sys.modules[name]
        self.status = status.getvalue()
        lines = warnings.getvalue().replace(f"{site.root}{os.sep}", "").splitlines()
        # Sphinx's own nodes stay registered from the previous application in this process.
        self.warnings = [line for line in lines if line.strip() and not re.search("already registered", line)]
