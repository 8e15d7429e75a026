"""Install from a wheel and from a git URL, and build a page with each, outside the checkout."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def build_with(requirement, folder):
    venv.create(folder / "env", with_pip=True)
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True, cwd=folder)
    (folder / "conf.py").write_text(
        "extensions = ['sphinx_configdoc']\nconfigdoc_search_paths = ['.']\nexclude_patterns = ['env']\n"
    )
    (folder / "shop.py").write_text("# The port to bind.\nport = 80\n")
    (folder / "index.rst").write_text("Shop\n====\n\n.. configdoc:: shop\n")
    subprocess.run([python, "-m", "sphinx", "-q", "-W", "-n", ".", "_build"], check=True, cwd=folder)
    subprocess.run([python.with_name("configdoc"), "check", "shop"], check=True, cwd=folder)
    page = (folder / "_build/index.html").read_text(encoding="utf-8")
    if "The port to bind." not in page or not (folder / "_build/_static/configdoc.js").is_file():
        sys.exit(f"the page built from {requirement} is incomplete")
    print(f"built a page with {requirement}")


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, ROOT], check=True)
    build_with(str(next(Path(scratch).glob("*.whl"))), Path(scratch, "wheel"))
    build_with(f"git+{ROOT.as_uri()}", Path(scratch, "git"))
