"""Samples, schemas, and pages in a config file's syntax, held against the libraries that read such files."""

import configparser
import json
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import jsonschema
import pydantic
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import reading_of, run_command, text_of, write_files

from sphinx_configdoc.exports.sample import to_sample
from sphinx_configdoc.exports.schema import to_schema


def load_ini(text):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    tables = {}
    for section in parser.sections():
        table = tables
        for key in section.split("."):
            table = table.setdefault(key, {})
        table |= parser[section]
    return tables


LOADS = {"toml": tomllib.loads, "yaml": yaml.safe_load, "json": json.loads, "ini": load_ini}
OPENING = """
import enum
from pathlib import Path
from typing import Literal
from pydantic import BaseModel, Field
class Mode(enum.Enum):
    fast = "on"
    slow = "no"
class Row(BaseModel):
    url: str
    weight: int = 1
"""
texts = st.sampled_from(
    ["no", "on", "1", "~", "a: b", "# x", "a\n\n b\n", "\nx\ny", "%(x)s", "'\"\\", "\x85\x1b\u2028"]
)
texts |= st.text(max_size=8)
small = st.integers(0, 9)
#: For each type, its defaults as source text, and more arguments of `Field`.
FIELDS = [
    ("str", texts.map(repr), ""),
    ("str", st.just("'ab'"), "max_length=3, pattern='^a'"),
    ("int", small.map(repr), "ge=0, lt=10"),
    ("float", st.floats(allow_nan=False, allow_infinity=False).map(repr), ""),
    ("bool", st.booleans().map(repr), ""),
    ("int | str | None", (st.none() | small).map(repr), ""),
    ("Literal['no', 'on'] | None", st.sampled_from(["None", "'on'"]), ""),
    ("Mode", st.just("Mode.slow"), ""),
    ("Path", st.just("Path('/tmp/a')"), ""),
    ("list[str]", st.lists(texts, max_size=2).map(repr), "max_length=2"),
    ("tuple[int, ...]", st.just("(1, 2)"), ""),
    ("dict[str, int]", st.dictionaries(st.sampled_from(["a.b", "on", "", "x y"]), small).map(repr), ""),
    ("list[Row]", st.sampled_from(["[]", "[Row(url='u'), Row(url='v', weight=2)]"]), ""),
    ("dict[str, Row]", st.just("{}"), ""),
]


@st.composite
def models(draw, with_required=False):
    source = OPENING
    for name in ("Inner", "Settings"):
        lines = ["    inner: Inner" + ("" if with_required else " = Inner()")] if name == "Settings" else []
        for number, (kind, defaults, more) in enumerate(
            draw(st.lists(st.sampled_from(FIELDS), min_size=1, max_size=4))
        ):
            default = "..." if with_required and draw(st.booleans()) else draw(defaults)
            alias = draw(st.sampled_from([None, f"a.b{number}", f"a-{number}", ["on", "no", "null", "1"][number]]))
            arguments = f"{default}, alias={alias!r}, description={draw(texts)!r}, {more}"
            lines.insert(draw(st.integers(0, len(lines))), f"    f{number}: {kind} = Field({arguments})")
        source += f"class {name}(BaseModel):\n" + "\n".join(lines) + "\n"
    return source


def read_and_run(source, **hints):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cfg.py").write_text(source, encoding="utf-8")
        reading = reading_of(folder, "cfg:Settings", targets={"cfg:Settings": hints})
    names = {}
    exec(compile(source, "cfg.py", "exec", dont_inherit=True), names)
    return reading, names["Settings"]


def uncommented(sample):
    return re.sub("(?m)^# ", "", sample)


@settings(max_examples=60)
@given(models())
@pytest.mark.parametrize("syntax", LOADS)
def test_a_sample_loads_to_the_defaults(syntax, source):
    reading, model = read_and_run(source, syntax=syntax, section="tool.shop")
    sample = to_sample(reading, False)
    table = (LOADS[syntax](uncommented(sample)) or {}).get("tool", {}).get("shop", {})
    if syntax in ("yaml", "json"):
        assert model.model_validate(table).model_fields_set == model.model_fields.keys()
    if syntax != "json":
        assert not LOADS[syntax](sample)
    if syntax != "ini" or "int | str" not in source:  # the text of a number stays a text there
        assert model.model_validate(table) == model()


values = st.sampled_from([None, True, 5, 12, -1, 0.5, "ab", "abcd", "b", "no", [], ["a"], [1], ["a"] * 3, {}, {"k": 1}])
values |= st.sampled_from([[{"url": "u"}], [{"weight": 1}], [{"url": 1}], {"k": {"url": "u"}}, {"k": {}}])


def files_for(model, data):
    keys = {field.alias or name: field for name, field in model.model_fields.items()}
    present = [key for key in keys if key == "inner" or data.draw(st.booleans())]
    return {key: files_for(keys[key].annotation, data) if key == "inner" else data.draw(values) for key in present}


@settings(max_examples=100)
@given(models(with_required=True) | models(), st.data())
def test_a_schema_agrees_with_pydantic(source, data):
    reading, model = read_and_run(source)
    schema = json.loads(to_schema(reading, False))
    jsonschema.Draft202012Validator.check_schema(schema)
    for file in (files_for(model, data) for _ in range(5)):
        try:
            model.model_validate_json(json.dumps(file), strict=True)
            faults = set()
        except pydantic.ValidationError as error:
            faults = {fault["type"] for fault in error.errors()}
        is_valid = jsonschema.Draft202012Validator(schema).is_valid(file)
        # A model's name may stand for a union, so a value that is no table is left open there.
        assert is_valid == (not faults) or (is_valid and faults == {"model_type"})


SHOP = """
    from typing import Literal
    from pydantic import BaseModel, Field
    class Settings(BaseModel):
        quiet: bool = Field(False, description="Says less.")
        mode: Literal["no", "on"] | None = None
        größe: list[bool] = Field([True], examples=[[False]])
        class Db(BaseModel):
            port: int = 5432
        db: Db = Db()
    """


@pytest.mark.parametrize("syntax", LOADS)
@pytest.mark.parametrize("field", ["name: str", "password: str = 's3cr3t'", "cores: int = os.cpu_count()"])
def test_a_placeholder_does_not_load(syntax, field):
    source = f"import os, pydantic\nclass Settings(pydantic.BaseModel):\n    {field}"
    sample = to_sample(read_and_run(source, syntax=syntax)[0], False)
    assert "s3cr3t" not in sample
    with pytest.raises((ValueError, yaml.YAMLError, configparser.Error)):
        LOADS[syntax](uncommented(sample))


@pytest.mark.parametrize(
    ("syntax", "source"),
    [
        ("yaml", "on: 2020-01-02\na.b: {c: .inf, d: [{e: no}]}\nz: ~\n"),
        ("toml", "t = 07:00:00\n'a.b'.c = 1\n[[r]]\nx = 1\n[[r]]\n[e]\n"),
        ("ini", "[a:b]\nc.d =\n  x\n\n  y\ne = 5%\nf =\n"),
    ],
)
def test_the_sample_of_a_data_file(tmp_path, syntax, source):
    write_files(tmp_path, {f"d.{syntax}": source})
    sample = run_command("dump", f"d.{syntax}", "--format", "sample", cwd=tmp_path).stdout
    assert LOADS[syntax](uncommented(sample)) == LOADS[syntax](source)


def test_a_dot_in_the_key_of_a_dict(tmp_path):
    write_files(tmp_path, {"cfg.py": "D = {'a.b': 1, 'c': {'d': 2}}"})
    reading = reading_of(tmp_path, "cfg:D", targets={"cfg:D": {"syntax": "toml", "expand": ["c"]}})
    assert tomllib.loads(uncommented(to_sample(reading, False))) == {"a.b": 1, "c": {"d": 2}}


@pytest.mark.parametrize(("kind", "syntax"), [("sample", "toml"), ("schema", "toml"), ("sample", "json")])
def test_into_keeps_what_is_the_users(tmp_path, kind, syntax):
    def dump(*more):
        return run_command("dump", "cfg", "--path", ".", "--format", kind, "--into", "out", *more, cwd=tmp_path)

    write_files(
        tmp_path, {"cfg.py": "port = 81", "pyproject.toml": f"[tool.configdoc.targets.cfg]\nsyntax = '{syntax}'"}
    )
    assert (dump().returncode, dump("--check").returncode) == (0, 0)
    if syntax != "json":
        write_files(tmp_path, {"cfg.py": "port = 81\nhost = 'h'"})
        assert (dump("--check").returncode, dump().returncode, dump("--check").returncode) == (1, 0, 0)
    edited = (tmp_path / "out").read_text().replace(" 81", " 82")
    write_files(tmp_path, {"out": edited})
    assert (dump().returncode, (tmp_path / "out").read_text()) == (2, edited)


def test_check_jsonschema_takes_the_schema(tmp_path):
    write_files(tmp_path, {"cfg.py": SHOP, "good.toml": "[db]\nport = 1", "bad.yaml": "db: {port: high}"})
    run_command("dump", "cfg:Settings", "--path", ".", "--format", "schema", "--into", "s.json", cwd=tmp_path)
    command = [sys.executable, "-m", "check_jsonschema", "--schemafile", "s.json", "good.toml", "bad.yaml"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    assert ("bad.yaml::$.db.port" in report, "good.toml" in report) == (True, False)


def test_a_page_speaks_the_syntax(site):
    site.configure(targets={"cfg:Settings": {"syntax": "toml", "section": "tool.shop"}})
    build = site.page(".. configdoc-summary:: cfg:Settings\n\n.. configdoc:: cfg:Settings", SHOP)
    assert build.warnings == []
    assert text_of(build.entry("quiet").dt).endswith("quiet: bool = false")
    assert '"no", "on", not set' in build.facts("mode")
    assert "[false]" in build.facts("größe")
    assert not re.search("True|False|None", text_of(build.body()))
    block = build.entry("db.port").find_parent(class_="configdoc-entry")
    assert (block["data-file"], block.get("data-python")) == ("[tool.shop.db]\nport = 5432", None)


def test_the_markdown_speaks_the_syntax(tmp_path):
    write_files(
        tmp_path, {"cfg.py": SHOP, "pyproject.toml": "[tool.configdoc.targets.'cfg:Settings']\nsyntax = 'yaml'"}
    )
    for kind, wanted in (("markdown", "```yaml\ndb:\n  port: 5432\n```"), ("table", "| `[true]` |")):
        text = run_command("dump", "cfg:Settings", "--path", ".", "--format", kind, cwd=tmp_path).stdout
        assert (wanted in text, re.search("True|False|None", text)) == (True, None)


@pytest.mark.parametrize(
    ("syntax", "stated"),
    [
        ("toml", "`{{a = {}, b = [true]}}`"),
        ("toml", "\n\n```toml\n[tool.shop.sizes]\na = {}\nb = [true]\n```"),
        ("yaml", "`{{a: {}, b: [yes]}}`"),
        ("yaml", "\n\n```yaml\nsizes:\n  a: {}\n  b:\n    - on\n```"),
    ],
)
def test_the_checker_takes_defaults_in_the_syntax(tmp_path, syntax, stated):
    hints = f"[tool.configdoc.targets.cfg]\nsyntax = '{syntax}'\nsection = 'tool.shop'"
    write_files(tmp_path, {"cfg.py": "# Sizes of all kinds.\nsizes = {'a': 1, 'b': [True]}", "pyproject.toml": hints})
    for number in (1, 2):
        write_files(tmp_path, {"page.md": "## `sizes`\n\nDefault: " + stated.format(number)})
        done = run_command("check", "cfg", "--path", ".", "--page", "page.md", cwd=tmp_path)
        assert ("is documented with" in done.stdout, done.returncode) == (number == 2, number - 1)
