"""A dump as a target."""

import json

import pytest
from support import ROOT, reading_of, run_command, write_files

from sphinx_configdoc import ConfigDocError


def read_options(root, options, encoding="utf-8", **settings):
    text = json.dumps({"format": 1, "target": "shop", "options": options}, indent=1)
    write_files(root, {"options.json": text.encode(encoding)})
    return reading_of(root, str(root / "options.json"), **settings)


@pytest.mark.parametrize("target", ["kiln.load.config", "kiln.render.config", "kiln.preview:Server"])
def test_a_dump_of_a_dump_is_the_same(tmp_path, target):
    first = run_command("dump", target, "-c", "example_docs", cwd=ROOT).stdout
    (tmp_path / "first.json").write_text(first, encoding="utf-8")
    again = run_command("dump", "first.json", cwd=tmp_path)
    assert (json.loads(again.stdout), again.stderr) == (json.loads(first), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_name_is_needed(tmp_path, encoding):
    reading = read_options(tmp_path, [{"name": "a"}, {"name": "b", "scope": "cross-cutting", "type": None}], encoding)
    assert reading.problems == ()
    assert [(entry.full_name, entry.option.scope, entry.option.line) for entry in reading.entries] == [
        ("shop.a", "component", 6),
        ("shop.b", "cross-cutting", 9),
    ]


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"default": 80}, "'default' has the wrong type; write Python literal text"),
        ({"default": "localhost"}, "'default' is no literal"),
        ({"env": ["PORT"]}, "'env' has the wrong type"),
        ({"scope": "global"}, "'scope' must be one of cross-cutting, component"),
        ({"constraints": {"min": 1}}, "'constraints' takes only minimum"),
        ({"choices": [1, 2], "choice_descriptions": ["One."]}, "one text for each"),
        ({"descripton": "Typo."}, "did you mean 'description'"),
    ],
)
def test_a_faulty_key_is_named_and_the_rest_is_kept(tmp_path, facts, words):
    reading = read_options(tmp_path, [{"name": "other"}, {"name": "port", "group": "Net", **facts}])
    (problem,) = reading.problems
    assert (problem.code, problem.line, problem.message[:4]) == ("dump", 9, "port")
    assert words in problem.message
    assert reading.entries[1].option.group == "Net"


def test_nameless_and_repeated_options_are_reported(tmp_path):
    reading = read_options(tmp_path, [{"name": "a"}, {"default": "1"}, "b", {"name": "a"}])
    assert [problem.message.split(",")[0] for problem in reading.problems] == [
        "option number 2 has no 'name'",
        "option number 3 has no 'name'",
        "a is listed twice; the first is kept",
    ]


def test_values_are_hidden(tmp_path):
    options = [
        {"name": "a", "default": "'hunter2'", "hidden": True},
        {"name": "b", "default": "'hunter3'", "hidden": "yes"},
        {"name": "c_key", "default": "'hunter4'"},
        {"name": "url", "default": "'pg://hunter4@host'"},
    ]
    assert "hunter" not in repr(read_options(tmp_path, options, hide_values=["*_key"]))


def test_a_missing_file_and_a_module_called_json(tmp_path):
    write_files(tmp_path, {"shop/__init__.py": "", "shop/json.py": "x = 1"})
    assert reading_of(tmp_path, "shop.json").entries[0].option.name == "x"
    with pytest.raises(ConfigDocError, match=r"no file gone\.json"):
        reading_of(tmp_path, "gone.json")


def test_a_page_follows_its_dump(site):
    def write(default):
        dump = {"format": 1, "target": "shop", "options": [{"name": "port", "default": default}]}
        site.write({"docs/options.json": json.dumps(dump)})

    write("80")
    assert "port = 80" in site.page(".. configdoc:: options.json").body().get_text()
    write("8080")
    build = site.build()
    assert (build.warnings, "port = 8080" in build.body().get_text()) == ([], True)
