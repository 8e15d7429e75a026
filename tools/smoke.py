"""Dump every module of the standard library and of the installed packages, or of the folders given."""

import sys
import sysconfig
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sphinx_configdoc import ConfigDocError
from sphinx_configdoc.project import Project
from sphinx_configdoc.reports.dotenv import to_dotenv
from sphinx_configdoc.reports.dump import to_json
from sphinx_configdoc.reports.markdown import to_markdown
from sphinx_configdoc.settings import Settings

BATCH = 25


def dump_all(paths):
    """Each file's outcome, CPU time and traceback. A batch shares its parsed imports."""
    project = Project(Settings.from_values({"search_paths": sys.argv[1:]}))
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
        results.append((path, outcome, time.process_time() - started, details))
    return results


def main():
    standard, installed = (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    paths = [path for folder in sys.argv[1:] for path in Path(folder).rglob("*.py")]
    paths = sorted(
        paths or [*installed.rglob("*.py"), *(p for p in standard.rglob("*.py") if "site-packages" not in p.parts)]
    )
    with ProcessPoolExecutor() as pool:
        results = [
            row
            for rows in pool.map(dump_all, [paths[n : n + BATCH] for n in range(0, len(paths), BATCH)])
            for row in rows
        ]
    for path, outcome, _, details in results:
        if outcome == "crashed":
            print(f"{path}\n{details}")
    counts = {name: sum(row[1] == name for row in results) for name in ("dumped", "refused", "crashed")}
    slowest = sorted(results, key=lambda row: -row[2])[:5]
    print(counts, "slowest:", *(f"{path} {seconds:.1f} s" for path, _, seconds, _ in slowest), sep="\n")
    return bool(counts["crashed"])


if __name__ == "__main__":
    sys.exit(main())
