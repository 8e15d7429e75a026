"""Files of defaults and JSON Schemas as targets."""

import json
import subprocess

import pytest
from support import reading_of, run_command, write_files

from sphinx_configdoc import ConfigDocError

SAME = {
    "d.yaml": """
        # --- Printing ---

        # Copies of each pagé 🖨.
        copies: 1
        # The lower one.
        tray:
          size: "A#4"  # The paper in it.
          # configdoc: group=Heavy
          weights:
            - 80  # thin
            - 120
          note: |  # Shown on the display.
            # no comment
        """,
    "d.toml": '''
        # --- Printing ---

        # Copies of each pagé 🖨.
        copies = 1
        # The lower one.
        [tray]
        size = "A#4"  # The paper in it.
        # configdoc: group=Heavy
        weights = [
          80,  # thin
          120]
        "note" = """
        # no comment
        """
        ''',
}


@pytest.fixture
def load(tmp_path):
    def load(name, text, **settings):
        write_files(tmp_path, {name: text if isinstance(text, str | bytes) else json.dumps(text, indent=1)})
        reading = reading_of(tmp_path, str(tmp_path / name), **settings)
        return reading, {entry.option.name: entry.option for entry in reading.listed()}

    return load


@pytest.mark.parametrize("name", SAME)
def test_leaves_with_comments_headings_markers_and_lines(load, name):
    reading, options = load(f"conf/{name}", SAME[name])
    assert [(o.name, o.default, o.group, o.line) for o in options.values()] == [
        ("copies", "1", "Printing", 4),
        ("tray.size", "'A#4'", "tray", 7),
        ("tray.weights", "[80, 120]", "Heavy", 9),
        ("tray.note", "'# no comment\\n'", "tray", 12),
    ]
    assert [o.description for o in options.values()][:3] == ["Copies of each pagé 🖨.", "The paper in it.", ""]
    assert reading.group_prose["tray"].text == "The lower one."
    assert (reading.target, options["copies"].file, reading.problems) == (name, f"conf/{name}", ())


def test_ini_values_are_text(load):
    _, options = load(
        "d.cfg", "[DEFAULT]\n; Seconds to wait.\nWait = 5 # %s\n\n[a.b]\nmany =\n  x\n  y\n# Last.\nz: \n"
    )
    assert [(o.name, o.default, o.description, o.line) for o in options.values()] == [
        ("DEFAULT.Wait", "'5 # %s'", "Seconds to wait.", 3),
        ("a.b.many", "'\\nx\\ny'", "", 6),
        ("a.b.z", "''", "Last.", 10),
    ]


def test_json_that_is_no_dump(load):
    _, options = load("d.json", {"format": "a4", "l": [{"x": 1}], "t": {"e": {}, "n": None}})
    assert [(o.name, o.line) for o in options.values()] == [("format", 2), ("l", 3), ("t.e", 9), ("t.n", 10)]


def test_an_ending_in_capitals(load):
    assert load("D.YAML", "a: 1")[1]["a"].default == "1"


def test_yaml_as_pyyaml_reads_it(load):
    _, options = load("d.yml", "on: no\nb: &b {x: 1}\nc:\n  <<: *b\nt: !env HOME\nl: [1, !env A]\nd: 2020-01-02\n")
    defaults = {name: option.default for name, option in options.items()}
    assert defaults == {"on": "False", "b.x": "1", "c.x": "1", "t": None, "l": None, "d": None}


def test_a_setting_that_is_commented_out_is_no_description(load):
    text = (
        "# The proxy.\n# proxy: a.example\nport: 1\n# Rows.\n# rows: 5\nrows: 2\n# Like:\n# password: tr0ub4dor\nx: 1\n"
    )
    assert [option.description for option in load("d.yaml", text)[1].values()] == ["", "Rows.", ""]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.yaml", "pin: s3cr3t  # :meta hide-value:\n"),
        ("d.yaml", "# :meta hide-value:\nbank:\n  pin: s3cr3t\n"),
        ("d.yaml", "password: &p admin\nother: *p\nlist: [*p]\n"),
        ("d.yaml", "other: &p admin\ndb:\n  password: *p\n"),
        ("d.yaml", "users:\n  - name: a\n    password: s3cr3t\n    since: 2020-01-01\n"),
        ("d.yaml", "users:\n  - name: a\n    pin: s3cr3t  # :meta hide-value:\n# Not s3cr3t.\ncopy: a s3cr3t\n"),
        ("d.yaml", "pins: [\n  {a: s3cr3t},\n  {b: 2},\n ]  # :meta hide-value:\n"),
        ("d.yaml", "passwords:\n  mail:\n    alice: s3cr3t\npassword: 7654321\nurl: amqp://u:s3cr3t@h\nkey: !vault s3cr3t\n"),
        ("d.yaml", "rows: [{listed: s3cr3t}]\nlisted:\n  a: admin\n"),
        ("d.toml", "[[users]]\npin = 'x'\n[[users]]\n# :meta hide-value:\npin = 's3cr3t'\n"),
        ("d.toml", "bank = {pin = 's3cr3t', b = 1}  # :meta hide-value:\n"),
        ("d.toml", "[[users]]\n[users.db]\napi_key = 's3cr3t'\n"),
        ("d.ini", "[a]\npin = s3cr3t ; :meta hide-value:\n; :meta hide-value:\n[b]\nx = admin\n"),
        ("d.json", {"users": [{"token": "s3cr3t"}]}),
        ("schema.json", {"properties": {"pin": {"writeOnly": True, "default": "s3cr3t", "examples": ["admin"]}}}),
        ("schema.json", {"properties": {"l": {"default": [{"p": "s3cr3t"}], "items": {"properties": {"p": {"format": "password"}}}}}}),
    ],
)  # fmt: skip
def test_secrets(load, name, text):
    reading, options = load(name, text, hide_values=["listed"])
    assert any(option.hidden for option in options.values())
    assert not [word for word in ("s3cr3t", "admin", "7654321") if word in repr(reading.entries)]


def test_what_is_no_secret_stays(load):
    text = "users:\n  - {name: a, password: s3cr3t}\ndemo_password: open  # :meta show-value:\nmax_tokens: 4096\n"
    assert [option.expression for option in load("d.yaml", text)[1].values()] == [
        "[{'name': 'a', 'password': '<hidden>'}]",
        "'open'",
        "4096",
    ]


DOUBLING = {n: {"properties": {key: {"$ref": f"#/$defs/{n + 1}"} for key in "ab"}} for n in range(30)}
ALIASES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("d.yaml", "a: 1\npassword: *s3cr3t\n", 2, "not valid YAML"),
        ("d.yaml", "a: 1\nb: \x01\n", 2, "control character"),
        ("d.yaml", "- a\n", 1, "a table"),
        ("d.yaml", "a: &a [*a]\n", 1, "aliases"),
        ("d.yaml", ALIASES, 14, "aliases"),
        ("d.yaml", "a: " + "[" * 100_000, 1, "nest"),
        ("d.toml", "a = 1\npassword = s3cr3t\n", 2, "not valid TOML"),
        ("d.toml", "a = " + "[" * 100_000, 1, "nested"),
        ("d.toml", "a = 1\nb = 0x" + "f" * 5000, 2, "bits"),
        ("schema.json", {"$defs": DOUBLING, "properties": {"a": {"$ref": "#/$defs/0"}}}, 1, "repeat"),
        ("d.ini", "[a]\ns3cr3t\n", 2, "not valid INI"),
        ("d.ini", "[a]\nb = 1\nb = 2\n", 3, "repeated"),
        ("d.json", '{\n"a": s3cr3t}', 2, "not valid JSON"),
        ("d.json", '{"a":' * 50 + "1" + "}" * 50, 1, "nested"),
        ("d.ini", b"[a]\nb = \xe9\n", 2, "UTF-8"),
        ("d.toml", "#" * 3_000_000, 1, "larger"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_faulty_file(load, name, text, line, words):
    with pytest.raises(ConfigDocError, match=words) as raised:
        load(name, text)
    assert raised.value.problem.line == line
    assert "s3cr3t" not in str(raised.value)


def test_a_schema(load):
    node = {"type": "object", "properties": {"label": {"type": "string"}, "next": {"$ref": "#/$defs/node"}}}
    properties = {
        "tree": {"$ref": "#/$defs/node", "description": "A tree.", "default": {"label": "top"}},
        "mode": {"oneOf": [{"const": "a", "description": "First."}, {"const": "b", "title": "Second"}]},
        "size": {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]},
        "hosts": {"type": "array", "items": {"type": "object", "required": ["url"], "properties": {"url": True}}},
        "far": {"$ref": "https://schemas.invalid/far.json"},
    }
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "$defs": {"node": node}, "properties": properties}
    reading, options = load("s.json", schema | {"allOf": [{"$ref": "#"}, {"properties": {"more": {"default": 1}}}]})
    assert list(options) == ["tree.label", "tree.next", "mode", "size", "hosts", "hosts[].url", "far", "more"]
    assert (options["tree.label"].default, reading.group_prose["tree"].text) == ("'top'", "A tree.")
    assert (options["mode"].choices, options["mode"].choice_descriptions) == (("a", "b"), ("First.", "Second"))
    assert (options["size"].type, options["size"].constraints) == ("int | None", {"minimum": 1})
    assert options["hosts[].url"].required
    assert [problem.code for problem in reading.problems] == ["incomplete"]


def test_a_module_may_be_called_cfg(site):
    site.write({"shop/__init__.py": "", "shop/cfg.py": "port = 1"})
    assert site.page(".. configdoc:: shop.cfg").outline() == ["port"]


def test_pages_hints_and_source_links(site):
    site.write({"conf/d.yaml": SAME["d.yaml"], "docs/near.toml": "[a]\nb = 1\nc = 2"})
    site.configure(source_url="https://git.invalid/{path}#L{line}", targets={"near.toml": {"exclude": ["a.c"]}})
    build = site.page(".. configdoc:: near.toml\n\n.. configdoc-option:: ../conf/d.yaml:tray.size")
    assert (build.warnings, build.outline()) == ([], ["h2 a", "a.b", "tray.size"])
    assert build.links()["[source]"] == "https://git.invalid/conf/d.yaml#L7"


def test_check_diff_and_history(tmp_path):
    git = ["git", "-c", "user.name=T", "-c", "user.email=t@example.org"]
    for number, text in enumerate(["a: 1\n", "a: 2\nb: 1\n"], 1):
        write_files(tmp_path, {"d.yaml": text})
        for step in (["init", "-q"], ["add", "d.yaml"], ["commit", "-qm", "r"], ["tag", f"v{number}.0"]):
            subprocess.run([*git, *step], cwd=tmp_path, check=True)
        write_files(tmp_path, {f"{number}.json": run_command("dump", "d.yaml", cwd=tmp_path).stdout})
    assert "d.yaml:2" in run_command("check", "d.yaml", cwd=tmp_path).stdout
    assert "a: default changed from 1 to 2" in run_command("diff", "1.json", "2.json", cwd=tmp_path).stdout
    history = run_command("history", "d.yaml", "--tags", "v*", cwd=tmp_path)
    assert ('"changed"' in history.stdout, '"added"' in history.stdout, history.stderr) == (True, True, "")
