"""The history of real Scrapy releases agrees with running each one's settings module."""

import ast
import json
import subprocess
import sys
from itertools import pairwise

VERSIONS = ("2.6.3", "2.8.0", "2.10.1", "2.11.2", "2.12.0", "2.13.0")
#: Scrapy's own `__init__.py` would need the dependencies of each release. The module only takes a version from it.
RUN = """
import json, runpy, sys, types
sys.modules["scrapy"] = types.SimpleNamespace(__version__="0", __spec__=None)
names = runpy.run_path("scrapy/settings/default_settings.py")
print(json.dumps({name: repr(value) for name, value in names.items() if name.isupper()}))
"""
#: These depend on the machine, or hold a class, so the source gives no literal for them.
COMPUTED = {"EDITOR", "TEMPLATES_DIR", "USER_AGENT", "RETRY_EXCEPTIONS"}


def output_of(*arguments, cwd):
    result = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def true_changes(settings):
    changes = {}
    for (_, old), (version, new) in pairwise(settings.items()):
        changes = {name: changes.get(name, []) for name in new}
        for name, value in new.items():
            if name not in old:
                changes[name].append((name, "added", version, None))
            elif name not in COMPUTED and ast.literal_eval(old[name]) != ast.literal_eval(value):
                changes[name].append((name, "changed", version, ast.literal_eval(old[name])))
    return [change for name in sorted(changes) for change in changes[name]]


def test_scrapy(sources, tmp_path):
    folders = {version: sources / f"scrapy-{version}" for version in VERSIONS}
    settings = {version: output_of("-c", RUN, cwd=folder) for version, folder in folders.items()}
    flags = [f"--release={version}={folder}" for version, folder in folders.items()]
    history = output_of("-m", "sphinx_configdoc", "history", "scrapy.settings.default_settings", *flags, cwd=tmp_path)
    claimed = [
        (change["option"], change["kind"], change["version"], ast.literal_eval(change.get("before", "None")))
        for change in history["changes"]
    ]
    assert (history["releases"], history["incomplete"]) == (list(VERSIONS), [])
    assert history["names"] == sorted(settings[VERSIONS[-1]])
    assert claimed == true_changes(settings)
    assert {kind for _, kind, _, _ in claimed} == {"added", "changed"}
