"""Run sessions of noxfile.py with nothing but Python installed: `python run.py tests`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
RUNNER = ROOT / ".nox" / "_runner"
PYTHON = RUNNER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("sphinx-configdoc needs Python 3.11 or newer.")
if not (RUNNER / "ready").exists():
    venv.create(RUNNER, with_pip=True, clear=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "nox"], check=True)
    (RUNNER / "ready").touch()
arguments = ["--sessions", *sys.argv[1:]] if sys.argv[1:] else ["--list"]
sys.exit(subprocess.run([PYTHON, "-m", "nox", *arguments], cwd=ROOT, check=False).returncode)
