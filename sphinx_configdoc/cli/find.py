"""`configdoc find`: print the likely targets of a package."""

import argparse
import json
from pathlib import Path

from ..model.problems import Code, refuse
from .flags import project_from
from .output import finish, show_progress

_SHOWN = 12


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flags."""
    parser.add_argument("package", nargs="?", metavar="PACKAGE", help="by default, those of the working folder")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> int:
    """List the targets, best first. Nothing is written."""
    from ..project.find import find_targets, packages_in  # the other commands start faster without it

    project = project_from(arguments)
    folders = [Path(path) for path in arguments.path or ["."]]
    packages = [arguments.package] if arguments.package else [name for path in folders for name in packages_in(path)]
    if not packages:
        raise refuse(Code.TARGET, "there is no package in this folder; name one, as in configdoc find shop")
    try:
        found = [item for package in packages for item in find_targets(project, package, show_progress)]
    finally:
        show_progress("")
    counts = {item.target: item.options for item in sorted(found, key=lambda item: -item.rank)}
    if arguments.format == "json":
        rows = [{"target": name, "options": count} for name, count in counts.items()]
        return finish(json.dumps(rows, indent=2) + "\n")
    if not counts:
        return finish(f"No options were found in {', '.join(packages)}.\n")
    is_here = any(package in packages_in(Path()) for package in packages)
    return finish(_report(counts, [".."] if is_here else [str(path.absolute()) for path in folders if arguments.path]))


def _report(counts: dict[str, int], search_paths: list[str]) -> str:
    """Return a line for each target, then what to paste for the best one. The docs are taken to be in a subfolder."""
    shown = [name for position, name in enumerate(counts) if position < _SHOWN or ":@" in name]
    width = max(map(len, shown))
    lines = [f"{name:{width}}  {counts[name]:>4} option{'s' * (counts[name] != 1)}" for name in shown]
    best = shown[0] if "/" not in shown[0] else f"../{shown[0]}"
    lines += ["", "In docs/conf.py:", "", '    extensions = ["sphinx_configdoc"]']
    lines += [f"    configdoc_search_paths = {json.dumps(search_paths)}"] if search_paths else []
    lines += ["", "In a reST page:", "", f"    .. configdoc:: {best}"]
    lines += ["", "Or in a MyST page:", "", f"    ```{{configdoc}} {best}", "    ```"]
    return "".join(f"{line}\n" for line in lines)
