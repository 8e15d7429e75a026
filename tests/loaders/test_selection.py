"""One table decides what is listed; users can see it, and overrule it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, reading_of, run_command, write_files

from sphinx_configdoc import ConfigDocError
from sphinx_configdoc.loaders.python.select import RULES

PARSER = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--jobs', default=JOBS)\n"
FACTORY = "def register(name, default, doc=''): ...\n"
#: A source for each rule, the name that it decides, and the target.
EXAMPLES = {
    "ignore": ("A = 1  # configdoc: ignore", "A", "cfg"),
    "not-settable": ("from dataclasses import *\nimport dataclasses\n@dataclasses.dataclass\nclass C:\n    a: int = dataclasses.field(default=1, init=False)", "a", "cfg:C"),
    "machinery": ("import logging\nlog = logging.getLogger()", "log", "cfg"),
    "record": ("import dataclasses\nA = 1\n@dataclasses.dataclass\nclass Row:\n    id: int", "Row.id", "cfg"),
    "declared": ("JOBS = 1\n" + PARSER, "--jobs", "cfg"),
    "working": (FACTORY + "# The text.\nTEXT = 'How deep.'\nregister('depth', 1, TEXT)", "TEXT", "cfg"),
    "variable": ("import os\nJOBS = os.getenv('JOBS')\n" + PARSER, "JOBS", "cfg"),
    "unregistered": ("from absl import flags\n# The most.\nMOST = 3\nflags.DEFINE_integer('n', 1, 'N.')", "MOST", "cfg"),
    "described": ("# How many.\nJOBS = 1\n" + PARSER, "JOBS", "cfg"),
    "helper": ("JOBS = 1\n" + PARSER, "JOBS", "cfg"),
    "stored": ("class C:\n    retries = 2\n    def __init__(self, port=80):\n        self.port = port", "port", "cfg:C"),
    "primary": ("A = 1", "A", "cfg"),
    "exported": ("JOBS = 1\nHOST = 'h'\n" + PARSER, "HOST", "cfg"),
    "secondary": ("class C:\n    retries = 2\n    def __init__(self, path=None):\n        print(path)", "path", "cfg:C"),
}  # fmt: skip


@pytest.mark.parametrize("rule", RULES[2:], ids=lambda rule: rule.name)
def test_each_rule_decides_and_a_hint_overrules_it(tmp_path, rule):
    source, name, target = EXAMPLES[rule.name]
    write_files(tmp_path, {"cfg.py": source})
    lines = run_command("dump", target, "--explain", cwd=tmp_path).stdout.splitlines()
    (row,) = [re.split("  +", line) for line in lines if line.startswith(f"{name} ")]
    assert row[1:3] == ["listed" if rule.lists else "skipped", rule.name]
    assert name.strip("-").rpartition(".")[2] in source.splitlines()[int(row[3].removeprefix("cfg.py:")) - 1]
    for hints, is_listed in (({}, rule.lists), ({"include": [name]}, True), ({"exclude": [name]}, False)):
        names = [entry.option.name for entry in reading_of(tmp_path, target, targets={target: hints}).entries]
        assert (name in names) == is_listed, hints


def test_the_manual_has_the_table_of_rules():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([\w-]+)` \| (listed|skipped) \| (.+) \|$", text, re.MULTILINE)
    assert rows == [(rule.name, "listed" if rule.lists else "skipped", rule.reason) for rule in RULES]


def test_a_private_name_is_explained(tmp_path):
    write_files(tmp_path, {"cfg.py": "_a = 1\nb = 2"})
    assert run_command("dump", "cfg", "--explain", cwd=tmp_path).stdout.split()[:3] == ["_a", "skipped", "private"]


#: A target, its source with a place for more options, and how one more is written there.
OWNERS = [
    ("cfg", "HOST = 'h'\nport = 80\nif HOST:\n    scheme = 'a'\nURL = scheme\n{more}", ["X{n} = 1\n", "x{n} = 1\n"]),
    ("cfg", "JOBS = 1\nHOST = 'h'\nPORT = 80\n" + PARSER + "{more}", ["parser.add_argument('--x{n}')\n", "X{n} = 1\n"]),
    ("cfg", FACTORY + "LIMIT = 1\nregister('depth', 1, 'Deep.')\n{more}", ["register('x{n}', 1, 'X.')\n", "X{n} = 1\n"]),
    ("cfg", "class Node: pass\ncfg = Node()\ncfg.depth = 1\n{more}", ["cfg.x{n} = 1\n"]),
    ("cfg", "class Knob:\n    def __init__(self, name, default):\n        self.default = default\na = Knob('a', 1)\n{more}", ["x{n} = Knob('x{n}', 1)\n"]),
    ("cfg:C", "class C:\n{more}    def __init__(self, host='db', port=5432):\n        self.host, self.port = host, port\n", ["    x{n} = 1\n", "    X{n} = 1\n"]),
    ("cfg:C", "class C:\n    A: int\n    b: int\n{more}    def __init__(self):\n        self.b = 1\n", ["    X{n}: int\n"]),
    ("cfg:C", "class C:\n    def __init__(self):\n        self.config = dict()\n        self.options = {'a': 1}\n{more}", ["        self.x{n} = 1\n"]),
    ("cfg:C", "class C:\n    def __init__(self, path=None):\n        self.path = path\n        self.a = 1\n{more}", ["        self.x{n} = 1\n"]),
]  # fmt: skip


def facts_of(root, target, source):
    write_files(root, {"cfg.py": source})
    options = [entry.option for entry in reading_of(root, target).entries]
    return {option.name: (option.default, option.type, option.description, option.group) for option in options}


@given(st.sampled_from(OWNERS), st.lists(st.integers(0, 1), min_size=1, max_size=6), st.integers(0, 3000))
def test_adding_options_or_comments_changes_no_other_option(tmp_path_factory, owner, kinds, padding):
    target, source, additions = owner
    root = tmp_path_factory.mktemp("owner")
    before = facts_of(root, target, source.replace("{more}", ""))
    more = "".join(additions[kind % len(additions)].replace("{n}", str(n)) for n, kind in enumerate(kinds))
    after = facts_of(root, target, source.replace("{more}", more) + "\n" + "# Nothing to see.\n" * padding)
    assert before
    assert {name: facts for name, facts in after.items() if not re.search(r"[xX]\d", name)} == before


def test_the_packaging_that_sphinx_brings_is_not_taken_for_the_projects(read):
    options = read("import packaging\nrelease = packaging.__version__\nsize = 2\n")
    assert (options["release"].default, options["size"].default) == (None, "2")


def test_installing_a_library_changes_no_option(tmp_path):
    source = "import click, traitlets\nA = 1\n@click.command()\n@click.option('--n', default=2)\ndef main(n): ..."
    write_files(tmp_path, {"own/cfg.py": source, "lib/click/__init__.py": "1 / 0", "lib/traitlets.py": "A = 2"})
    alone = reading_of(tmp_path, search_paths=[tmp_path / "own"]).config()
    assert reading_of(tmp_path, search_paths=[tmp_path / "own", tmp_path / "lib"]).config() == alone
    assert [option.name for option in alone.options] == ["A", "--n"]


def test_the_name_of_a_class_does_not_decide(read):
    source = "class {0}:\n    def __init__(self):\n        self.port = 1\ndb = {0}()"
    assert list(read(source.format("DbConfig"))) == list(read(source.format("Database"))) == ["db.port"]


def test_setdefault_counts_wherever_it_stands(read):
    source = """
        def init_app(app):
            relay = app.config.setdefault("RELAY", "localhost")
            if app.config.setdefault("TRACE", False):
                headers = dict(app.headers)
                headers.setdefault("charset", "utf-8")
    """
    assert {name: option.default for name, option in read(source, "cfg:init_app").items()} == {
        "RELAY": "'localhost'",
        "TRACE": "False",
    }


def test_an_aside_runs_on(read):
    assert read("a = 1  # Heat.\n# (in degrees)\nb = 2")["b"].description == ""


def test_a_comment_that_breaks_off_runs_on(read):
    options = read('D = {\n    "a": 1,  # measured at the\n    # back\n    "b": 2,\n}', "cfg:D")
    assert (" ".join(options["a"].description.split()), options["b"].description) == ("measured at the back", "")


NESTED = 'D = {\n    "page-size": 2,\n    "db": {\n        # The pool.\n        "pool": {"size": 3, "password": "hunter2", "tags": {}},\n    },\n}'


def test_a_warning_shows_the_hint_that_opens_a_dict(tmp_path):
    write_files(tmp_path, {"cfg.py": NESTED})
    (problem,) = reading_of(tmp_path, "cfg:D").problems
    pasted = {}
    exec(problem.message.partition("; add ")[2], pasted)
    reading = reading_of(tmp_path, "cfg:D", targets=pasted["configdoc_targets"])
    assert not reading.problems
    assert {entry.option.name: entry.option.default for entry in reading.entries} == {
        "page-size": "2",
        "db.pool.size": "3",
        "db.pool.password": None,
        "db.pool.tags": "{}",
    }
    assert reading.entries[1].setter == ("cfg.D['db']['pool']['size'] = ", "")


def test_keys_and_variables_from_hints_hold_for_pages_and_commands(site):
    hints = '[tool.configdoc.targets."cfg:D"]\nexpand = ["db"]\nkey-prefix = "shop__"\nseparator = "__"\nenv-prefix = "SHOP_"'
    build = site.write({"pyproject.toml": hints}).page(".. configdoc:: cfg:D", NESTED)
    assert "SHOP_DB_POOL_SIZE" in build.facts("shop__db__pool__size")
    assert "SHOP_PAGE_SIZE" in run_command("dump", "cfg.py:D", "--format", "env", cwd=site.root).stdout


@pytest.mark.parametrize(
    ("hints", "message"),
    [({"exlude": ["A"]}, "unknown hint 'exlude'; did you mean 'exclude'"), ({"exclude": "A"}, "exclude of cfg as a list")],
)  # fmt: skip
def test_a_mistyped_hint_is_an_error(read, hints, message):
    with pytest.raises(ConfigDocError, match=message):
        read("A = 1", targets={"cfg": hints})


def test_a_name_that_fits_nothing_is_a_warning(tmp_path):
    write_files(tmp_path, {"cfg.py": "VERSION = 1\nA = 2"})
    (problem,) = reading_of(tmp_path, targets={"cfg": {"exclude": ["VERSON", "B*"]}}).problems
    assert "'VERSON', which cfg lacks; did you mean 'VERSION'?" in problem.message


def test_an_excluded_secret_stays_secret(read):
    source = 'from oslo_config import cfg\nRAW = "hunter2"\na = cfg.StrOpt("pin", default=RAW, secret=True)\nb = cfg.StrOpt("id", default=RAW[:4])'
    assert {name: o.default for name, o in read(source, targets={"cfg": {"exclude": ["pin"]}}).items()} == {"id": None}


HELPER = "DEBUG = False\nclass {}:\n    pool = 5\n    size = 6\n    def __init__(self):\n        self.used = 0\n"


@pytest.mark.parametrize(("hint", "names"), [("Pool", ["Pool.pool", "Pool.size"]), ("Pool.size", ["Pool.size"])])
def test_include_opens_a_helper_class(hint, names, read):
    assert list(read(HELPER.format("Pool"), targets={"cfg": {"include": [hint]}})) == ["DEBUG", *names]


@pytest.mark.parametrize(
    ("source", "hints", "warns"),
    [
        (HELPER.format("Config"), {}, True),
        (HELPER.format("Config"), {"exclude": ["Config"]}, False),
        (HELPER.format("Config"), {"include": ["Config"]}, False),
        (HELPER.format("Config") + "config = Config()", {}, False),
        (HELPER.format("ConfigLoader"), {}, False),
    ],
)
def test_a_helper_class_that_is_named_for_options_is_reported(source, hints, warns, tmp_path):
    write_files(tmp_path, {"cfg.py": source})
    problems = reading_of(tmp_path, targets={"cfg": hints}).problems
    assert [(item.line, '"include": ["Config"]' in item.message) for item in problems] == [(2, True)] * warns


@pytest.mark.parametrize(("hint", "names"), [("_KB", ["_KB", "A"]), ("_*", ["_KB", "A"]), ("*", ["A"])])
def test_include_lists_a_private_name_that_it_spells(hint, names, read):
    assert list(read("_KB = 1024\nA = 1", targets={"cfg": {"include": [hint]}})) == names
