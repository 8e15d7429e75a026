"""Compare what is read from published packages with the results in tests/pinned, or update those.

`python run.py published torch` compares, and `python run.py published torch -- --update` updates.
A file has a line for each option: its name, type, default, variables and a digest of its description.
"""

import argparse
import difflib
import hashlib
import importlib
import sys
import sysconfig
from pathlib import Path

import sphinx_configdoc

PINNED = Path(__file__).resolve().parent.parent / "tests" / "pinned"
#: A longer type or default may be the package's own prose, so only its digest is stored.
LONGEST_TEXT = 60
UNKNOWN = "-"


def digest(text):
    return "#" + hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]


def cell(text):
    if not text:
        return UNKNOWN
    return text if len(text) <= LONGEST_TEXT and text.isprintable() else digest(text)


def line_of(option):
    default = "hidden" if option.hidden else cell(option.default)
    variables = ",".join(variable.name for variable in option.env) or UNKNOWN
    description = digest(option.description) if option.description else UNKNOWN
    return "\t".join([option.name, cell(option.type), default, variables, description]) + "\n"


def hide_installed_packages():
    """Leave only the standard library on the path, where a target's imports are also looked for."""
    for dependency in ("docutils", "packaging", "pygments", "sphinx", "yaml"):
        importlib.import_module(dependency)
    library = Path(sysconfig.get_path("stdlib"))
    sys.path[:] = [str(library), str(library / "lib-dynload")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=sorted(folder.name for folder in PINNED.iterdir()))
    parser.add_argument("sources", type=Path, help="a folder that holds the packages and nothing else")
    parser.add_argument("--update", action="store_true")
    arguments = parser.parse_args()
    hide_installed_packages()
    differences = []
    for path in sorted((PINNED / arguments.name).glob("*.tsv")):
        old = path.read_text(encoding="utf-8").splitlines(keepends=True)
        target = old[0].strip()  # to pin another target, add a file with only that line
        located = str(arguments.sources / target) if "/" in target else target
        config = sphinx_configdoc.load(located, search_paths=[arguments.sources.resolve()])
        new = [f"{target}\n", *map(line_of, config.options)]
        differences += difflib.unified_diff(old, new, f"{target}, pinned", f"{target}, now", n=0)
        if arguments.update:
            path.write_text("".join(new), encoding="utf-8")
    print("".join(differences), end="")
    if differences and not arguments.update:
        sys.exit(f"The results differ. If that is meant, run: python run.py {arguments.name} -- --update")


if __name__ == "__main__":
    main()
