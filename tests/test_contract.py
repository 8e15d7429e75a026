"""What has been released keeps working. Names may be added here, and none may be removed."""

import dataclasses
import json
import pickle
import re
import runpy
import subprocess
import sys
from pkgutil import resolve_name

import pytest
from support import ROOT, run_command

import sphinx_configdoc
from sphinx_configdoc.model.dump import read_dump, to_json
from sphinx_configdoc.model.problems import Code
from sphinx_configdoc.model.settings import FACTORY_KEYS, NAMES
from sphinx_configdoc.sphinxext import directives

STORED = ROOT / "tests" / "stored"


def lacking(released, present):
    return set(released.split()) - set(present)


def test_python_names(read):
    assert sphinx_configdoc.__all__ == ["Config", "ConfigDocError", "Option", "load", "setup"]
    option = read("x = 1")["x"]
    assert not lacking(
        "name type expression default required hidden description scope scope_reason group env choices alias_of "
        "aliases deprecated tags read_by file line key flags constraints examples choice_descriptions added "
        "default_text made_from",
        [field.name for field in dataclasses.fields(option)],
    )
    assert pickle.loads(pickle.dumps(option)) == option
    with pytest.raises(dataclasses.FrozenInstanceError):
        option.name = "y"


def test_settings_and_codes():
    assert not lacking(
        "autodoc_modules components factories hand_written hide_values history markup namespace object_type pages require "
        "pages search_paths show_values source_url targets",
        NAMES,
    )
    assert not lacking(
        "alias annotation claimed default description directive dump empty entry group incomplete marker markup "
        "members scope setting shared source target unread declaration mismatch stale unmatched",
        Code,
    )


def test_the_keys_of_a_factory():
    keys = "alias_of choices default deprecated description env flags group hidden name required type"
    assert " ".join(sorted(FACTORY_KEYS)) == keys


def test_directive_options():
    specs = [resolve_name(f"{directives.__name__}.{place}").option_spec for place in directives.DIRECTIVES.values()]
    released = [
        "component contents-entries cross-cutting exclude-members group-by member-order members module namespace "
        "no-index no-index-entry no-value noindex only-scope private-members show-inheritance undoc-members "
        "no-introduction object-type prefix separator labels",
        "name title",
        "members name scope",
        "annotation default name no-index no-index-entry no-introduction no-value noindex object-type prefix replace "
        "separator type undeclared",
        "columns exclude-members members only-scope",
        "",
        "exclude-keywords keywords",
        "since",
    ]
    assert not any(lacking(names, spec or ()) for names, spec in zip(released, specs, strict=True))
    endings = ["", "-scope", "-group", "-option", "-summary", "-envvars", "-index", "-changes"]
    assert list(directives.DIRECTIVES) == [f"configdoc{ending}" for ending in endings]


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("dump", "--check --format --into --namespace --path --private-members -c"),
        ("check", "--baseline --ignore --namespace --page --path --private-members --select --write-baseline -c -v"),
        (
            "verify",
            "--baseline --env --ignore --namespace --path --private-members --python --select --write-baseline -c",
        ),
        ("diff", "--baseline --format --since --write-baseline"),
        ("history", "--check --into --path --release --tags -c"),
    ],
)
def test_flags(command, flags):
    usage = run_command(command, "--help", cwd=ROOT).stdout.partition("\n\n")[0]
    assert not lacking(flags, re.findall(r"[\[( ](-[\w-]+)", usage))


def test_anchors(site):
    source = "import os\n# --- Hot paths ---\nx = os.getenv('X_Y')\n# configdoc: scope=cross-cutting group=Z\ny = 1\n"
    anchors = [node["id"] for node in site.page(".. configdoc:: cfg", source).body().select("[id]")]
    assert set(anchors) >= {
        "title",
        "module-cfg",
        "cfg-cross-cutting",
        "cfg-z",
        "cfg.y",
        "cfg-component",
        "cfg-hot-paths",
        "cfg.x",
        "envvar-X_Y",
    }


def test_a_format_1_dump_opens_whole():
    path = STORED / "dump-1.json"
    stored = json.loads(path.read_text(encoding="utf-8"))
    opened = json.loads(to_json(read_dump(path)))
    for old, new in zip(stored["options"], opened["options"], strict=True):
        assert {key: new[key] for key in old} == old
        assert not any(new[key] for key in new.keys() - old.keys())
    assert opened["target"] == stored["target"]


def test_a_dump_that_lacks_keys_reads_them_as_empty(tmp_path):
    path = tmp_path / "dump.json"
    path.write_text('{"format": 1, "target": "cfg", "options": [{"name": "x", "env": [{"name": "X"}]}]}')
    (option,) = read_dump(path).options
    assert (option.name, option.default, option.choices, option.env[0].values) == ("x", None, (), {})


def test_the_shipped_schema_follows_from_the_model():
    assert (ROOT / "sphinx_configdoc/model/dump.schema.json").read_text(encoding="utf-8") == runpy.run_path(
        ROOT / "tools/dump_schema.py"
    )["schema_text"]()


def test_a_format_1_baseline_opens_whole(tmp_path):
    (tmp_path / "cfg.py").write_text("a = 1\n# Defaults to 3.\nb = 2\n")
    assert run_command("check", "cfg", cwd=tmp_path).returncode == 1
    assert run_command("check", "cfg", "--baseline", STORED / "baseline-1.json", cwd=tmp_path).returncode == 0


def test_the_command_starts_without_sphinx():
    code = "import sys, sphinx_configdoc.cli; print([m for m in ('sphinx', 'docutils') if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_an_idle_extension_loads_no_reader(site):
    site.configure(more="import atexit, sys\natexit.register(lambda: print('sphinx_configdoc.project' in sys.modules))")
    site.write({"docs/index.rst": "Title\n=====\n"})
    command = [sys.executable, "-m", "sphinx", "-qW", "docs", "html"]
    assert subprocess.run(command, cwd=site.root, capture_output=True, text=True, check=True).stdout == "False\n"
