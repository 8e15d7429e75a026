"""One session per job. `python run.py` lists them."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import nox

nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "tests"]
# Without bytecode caches, each process that a test starts compiles Sphinx and the extension again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

TORCH = "torch==2.13.0"
TORCH_MODULES = (
    *("torch._dynamo.config", "torch._inductor.config", "torch._functorch.config", "torch.compiler.config"),
    *("torch.fx.experimental._config", "torch._export.config", "torch.distributed.config"),
    "torch._inductor.config_comms",
)
OLDEST = ("sphinx==7.2.6", "myst-parser==3.0.1")
#: For the folders that the usual run leaves out.
PYTEST_ALONE = ("pytest", "-q", "-o", "addopts=--import-mode=importlib")
ADOPTERS = ("scrapy==2.13.0", "flask==3.1.0")
#: Their pages are only checked, so these are not installed.
CHECKED = ("celery==5.7.0", "pytest==9.2.0")
#: What the conf.py files of the adopters need.
THEIR_EXTENSIONS = (
    *("sphinx==8.1.3", "sphinx-hoverxref==1.4.2", "sphinx-notfound-page==1.0.4", "sphinx-rtd-theme==3.0.2"),
    *("sphinx-rtd-dark-mode==1.3.0", "pallets-sphinx-themes==2.3.0", "sphinxcontrib-log-cabinet==1.0.1"),
    "sphinx-tabs==3.4.7",
)
EARLIER_SCRAPY = ("2.6.3", "2.8.0", "2.10.1", "2.11.2", "2.12.0")
THEMES = ("furo", "pydata-sphinx-theme", "sphinx-rtd-theme")


def newest_python():
    """The newest Sphinx, and some published packages, need a newer Python than the extension does."""
    for minor in range(20, sys.version_info.minor, -1):
        found = shutil.which(f"python3.{minor}")
        if found and subprocess.run([found, "-c", ""], capture_output=True, check=False).returncode == 0:
            return f"3.{minor}"
    return None


def build(session, source, name, **environment):
    output = Path("build", name)
    session.run("sphinx-build", "-E", "-W", "--keep-going", "-n", "-q", source, str(output), env=environment)
    print(f"\nOpen {(output / 'index.html').resolve().as_uri()}\n")


def compare_with_pinned(session, name, sources):
    session.run("python", "tools/pinned.py", name, str(sources), *session.posargs)


@nox.session
def lint(session):
    """Run ruff on all code, then mypy and the layer contracts on the source."""
    session.install(
        "-e", ".[myst]", "ruff", "mypy", "types-docutils", "types-Pygments", "types-PyYAML", "import-linter"
    )
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def tests(session):
    """Run the tests that need no browser, but for the slow ones."""
    session.install("-e", ".[test]")
    session.run("pytest", "-q", "-n", "auto", "-m", "not slow", *session.posargs)


@nox.session
def slow(session):
    """Run the tests that are marked as slow."""
    session.install("-e", ".[test]")
    session.run("pytest", "-q", "-n", "auto", "-m", "slow", *session.posargs)


@nox.session(tags=["matrix"])
def oldest(session):
    """Run the tests with the oldest supported Sphinx."""
    session.install("-e", ".[test]", *OLDEST)
    session.run("pytest", "-q", "-n", "auto", *session.posargs)


@nox.session(python=newest_python(), tags=["matrix"])
def newest(session):
    """Run the tests with the newest Sphinx, on the newest Python at hand."""
    session.install("--upgrade", "-e", ".[test]", "sphinx", "myst-parser")
    session.run("pytest", "-q", "-n", "auto", *session.posargs)


@nox.session
def browser(session):
    """Drive the filter, links and copy buttons in the Chromium on PATH."""
    session.install("-e", ".[test]", "playwright", "axe-playwright-python", *THEMES)
    session.run(*PYTEST_ALONE, "tests/browser", *session.posargs)


@nox.session
def adoption(session):
    """Check the settings pages of Celery, pytest, Scrapy and Flask, and generate those of the last two."""
    session.install("-e", ".", "pytest", "hypothesis", "beautifulsoup4", *ADOPTERS, *THEIR_EXTENSIONS)
    sources = Path(session.virtualenv.location, "sources").resolve()
    for release in (*ADOPTERS, *CHECKED):
        name, _, version = release.partition("==")
        session.run("pip", "download", "-q", "--no-deps", "--no-binary", name, "-d", str(sources), release)
        with tarfile.open(sources / f"{name}-{version}.tar.gz") as archive:
            archive.extractall(sources, filter="data")
    for version in EARLIER_SCRAPY:
        folder = str(sources / f"scrapy-{version}")
        session.install("--no-deps", "--no-compile", "--upgrade", "--target", folder, f"scrapy=={version}")
    session.run(*PYTEST_ALONE, "tests/adoption", *session.posargs, env={"ADOPTION_SOURCES": str(sources)})


@nox.session
def example(session):
    """Build the example site."""
    session.install("-e", ".[myst]", "furo")
    build(session, "example_docs", "example")


@nox.session
def docs(session):
    """Build the manual."""
    session.install("-e", ".[myst]", "furo")
    build(session, "docs", "docs")


@nox.session
def torch(session):
    """Build pages for PyTorch's compiler, and compare its options with the pinned ones. `-- --update` pins anew."""
    session.install("-e", ".[myst]", "pydata-sphinx-theme")
    sources = Path(session.virtualenv.location, TORCH).resolve()
    if not sources.exists():
        session.install("--no-deps", "--no-compile", "--target", str(sources), TORCH)  # it is read, never imported
    compare_with_pinned(session, "torch", sources)
    build(session, "example_docs/torch", "torch", PYTHONPATH=str(sources))


@nox.session
def verify(session):
    """Count what is read from torch's config modules, hold it against importing them, and paste their lines."""
    session.install("-e", ".", TORCH)
    session.run("python", "tools/count_options.py", *TORCH_MODULES)
    session.run("configdoc", "verify", *TORCH_MODULES)
    session.run("python", "tools/paste_torch_lines.py", *TORCH_MODULES)


@nox.session(python=newest_python())
def published(session):
    """Build pages for other packages, and compare their options with the pinned ones. `-- --update` pins anew."""
    session.install("-e", ".", "furo")
    sources = Path(session.virtualenv.location, "sources").resolve()
    unpack = ("--no-deps", "--no-compile", "--ignore-requires-python", "--python-version=3.13", "--only-binary=:all:")
    session.install(*unpack, "--upgrade", "--target", str(sources), "-r", "example_docs/published/requirements.txt")
    compare_with_pinned(session, "published", sources)
    build(session, "example_docs/published", "published", PUBLISHED_SOURCES=str(sources))


@nox.session(reuse_venv=False)
def package(session):
    """Build a page outside the checkout, from a wheel and from a git URL."""
    session.run("python", "tools/try_installs.py")


@nox.session
def smoke(session):
    """Dump every module of the standard library and of the installed packages."""
    session.install("-e", ".[test]")
    session.run("python", "tools/smoke.py", *session.posargs)


@nox.session
def benchmark(session):
    """Print the figures of docs/performance.md."""
    session.install("-e", ".[myst]", TORCH, "django", "sphinx-autoapi", "playwright", "pydata-sphinx-theme")
    session.run("python", "tools/benchmark.py", *session.posargs)


@nox.session
def schema(session):
    """Update the dump's JSON Schema from the fields of `Option`."""
    session.install("-e", ".")
    text = session.run("python", "tools/dump_schema.py", silent=True)
    Path("sphinx_configdoc/model/dump.schema.json").write_text(text, encoding="utf-8")


@nox.session
def messages(session):
    """Update the template for translators."""
    session.install("babel")
    template = "sphinx_configdoc/locale/sphinx_configdoc.pot"
    session.run(
        "pybabel", "extract", "--no-location", "--omit-header", "--sort-output", "-o", template, "sphinx_configdoc"
    )
