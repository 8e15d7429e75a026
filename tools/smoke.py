"""Dump every module of the standard library and of the installed packages, or of the folders given."""

import gc
import sys
import sysconfig
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sphinx_configdoc import ConfigDocError
from sphinx_configdoc.exports.dotenv import to_dotenv
from sphinx_configdoc.exports.markdown import to_markdown
from sphinx_configdoc.model.dump import to_json
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.project import Project

BATCH = 100
SLOW = 3


def dump_all(paths):
    """Each file's outcome. A batch shares its parsed imports."""
    project = Project(Settings(search_paths=[str(Path(path).absolute()) for path in sys.argv[1:]]))
    results = []
    for path in paths:
        started, outcome, details = time.process_time(), "dumped", ""
        try:
            reading = project.read(str(path))
            to_json(reading.config(private=True)), to_markdown(reading, True), to_dotenv(reading, True)
        except ConfigDocError:
            outcome = "refused"
        except Exception:
            outcome, details = "crashed", traceback.format_exc(limit=-4)
        seconds = time.process_time() - started
        if details or seconds > SLOW:
            print(f"{path}: {outcome} in {seconds:.1f} s\n{details}", flush=True)
        results.append(outcome)
    return results


def main():
    standard, installed = (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    paths = [path for folder in sys.argv[1:] for path in Path(folder).rglob("*.py")]
    paths = sorted(
        paths or [*installed.rglob("*.py"), *(p for p in standard.rglob("*.py") if "site-packages" not in p.parts)]
    )
    batches = [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]
    with ProcessPoolExecutor(initializer=gc.set_threshold, initargs=(200_000,)) as pool:
        counts = Counter(outcome for outcomes in pool.map(dump_all, batches) for outcome in outcomes)
    print(dict(counts))
    return bool(counts["crashed"])


if __name__ == "__main__":
    sys.exit(main())
