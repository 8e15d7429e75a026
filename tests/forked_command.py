"""Run the command in a fork of a process that has only imported it. Starting Python costs more than most runs."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
#: pytest is among them because multiprocessing runs the imports of the main script in each fork.
_PRELOADED = ["pytest", "sphinx.config", "sphinx_configdoc.cli", "sphinx_configdoc.libraries"]


def run_forked(arguments, cwd):
    """Return the status and both streams, as `subprocess.run` does."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "stdout"), Path(folder, "stderr")
        process = context.Process(target=_run, args=(arguments, cwd, dict(os.environ), streams))
        process.start()
        process.join()
        texts = [stream.read_text(encoding="utf-8") for stream in streams]
    return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _run(arguments, cwd, environment, streams):
    for descriptor, stream in enumerate(streams, 1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    tests = str(Path(__file__).parent)
    sys.path[:] = [str(Path.cwd()), *(path for path in sys.path if path != tests)]  # as under `python -m`
    from sphinx_configdoc.cli import main

    sys.exit(main(arguments))
