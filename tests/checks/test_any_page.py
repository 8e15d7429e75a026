"""`check --page` and `configdoc_pages`: Markdown, reST and .env files, with no conf.py."""

import pytest
from support import run_command, write_files

SOURCE = """
import os
from datetime import timedelta
# The port to bind.
port = int(os.getenv("SHOP_PORT", "8000"))
# Whether to tell more.
debug = False
# What to cook with.
oven_kind = "grill"
# How long a basket is kept.
lifetime = timedelta(minutes=5)
# The zone of all times.
zone = None
# The key of the bank.
api_key = os.getenv("SHOP_API_KEY", "hunter2-9f8e7d")
# Where the data is.
database = os.environ["SHOP_DATABASE"]
# How long to wait.
seconds = int(os.getenv("SHOP_MINUTES", "2")) * 60
"""
#: Each page, and the line at which it states the default of `port`.
MARKDOWN = {
    "table": ("| Setting | Default |\n|---|---|\n| `port` | `{}` |", 3),
    "columns in another order": ("Default value | What it does | Env var\n-|-|-\n{} | Binds. | SHOP_PORT", 3),
    "a default among words": ("| Name | Meaning |\n|---|---|\n| port | The port (default: {}) |", 3),
    "links and bold": ("| **Option** | **Default** |\n|-|-|\n| [**`port`**](#port)<br>`SHOP_PORT` | **{}** |", 3),
    "html": ("<table>\n<tr><th>Key</th><th>Default</th></tr>\n<tr>\n<td><code>port</code></td>\n<td>{}</td></tr></table>", 4),
    "heading": ("---\nport: 1\n---\n\n## `port`\n\nBinds.\n\n**Default:** `{}`\n\n## Other\n\nDefault: 1", 9),
    "heading with an anchor": ("### port {{#port}}\n\n<!-- Default: 8000 -->\n\nThe port. Defaults to {}.", 5),
    "facts in a list": ("port\n====\n\n- Type: int\n- Default: {}", 5),
    "facts in a table": ("# $SHOP_PORT\n\n| Type | Default |\n|-|-|\n| int | {} |", 5),
    "beside the values": ("# port\n\nValues: `int` | Default = {0}\n\nIt defaults to {0}; raise it if need be.", 3),
    "code block": ("# port\n\nDefault:\n\n```python\nport = {}\n```", 3),
    "item": ("- `debug`: More.\n- `port` - The port\n  to bind. **Default:** *{}*.", 3),
    "item in brackets": ("1. **SHOP_PORT** (int, default `{}`): binds", 1),
    "code in an aside": ("- `port`: Defaults to `{}` (see `bind()` for more). Raise it if need be.", 1),
    "term": ("`debug`\n: More.\n\n`port`\n: Binds.\n\n    Default: {}", 7),
    "admonition": ('!!! note "Settings"\n\n    | Name | Default |\n    |-|-|\n    | port | {} |', 5),
    "details": ("<details><summary>All</summary>\n\n| Name | Default |\n|-|-|\n| port | {} |\n\n</details>", 5),
    "directive": ("```{{confval}} port\n:type: int\n:default: {}\n\nBinds.\n```", 3),
    "list-table": (":::{{list-table}}\n* - Name\n  - Default\n* - port\n  - {}\n:::", 4),
    "Windows": ("\ufeff| Setting | Default |\r\n|---|---|\r\n| `port` | `{}` |\r\n", 3),
}  # fmt: skip
RST = {
    "grid": ("+------+---------+\n| Name | Default |\n+======+=========+\n| port | {}    |\n+------+---------+", 4),
    "simple": ("======= ========\nDefault Variable\n======= ========\n{}    SHOP_PORT\n======= ========", 4),
    "list-table": (".. list-table::\n   :header-rows: 1\n\n   * - Key\n     - Default\n   * - :own:`port`\n     - ``{}``", 6),
    "name above words": (".. list-table::\n\n   * - Key\n     - Default\n   * - ``port``\n\n       Binds.\n     - {}", 5),
    "csv-table": ("Text.\n\n.. csv-table::\n   :header: Name, Default\n\n   port, {}", 3),
    "heading": (".. own:: thing\n   :odd: 1\n\n``port``\n--------\n\n.. versionadded:: 2\n\nDefault: :const:`{}`", 9),
    "item": ("* ``port``: Binds. Defaults to ``{}``.", 1),
    "term": ("``port``\n   Binds.\n\n   :Default: {}", 4),
    "directive": (".. only:: html\n\n   .. envvar:: SHOP_PORT\n      :default: {}", 4),
}  # fmt: skip


@pytest.fixture
def check(tmp_path):
    def check(files, *flags):
        write_files(tmp_path, {"cfg.py": SOURCE})
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode())
        return run_command("check", *flags, cwd=tmp_path)

    return check


def test_each_kind_of_entry(check):
    pages = {f"{name}.{suffix}": case for suffix, cases in (("md", MARKDOWN), ("rst", RST)) for name, case in cases.items()}  # fmt: skip
    flags = ("cfg", "--page", "*.md", "--page", "*.rst")
    wrong = check({name: page.format(8080) for name, (page, _line) in pages.items()}, *flags)
    assert [line.partition(": stale ")[0] for line in wrong.stdout.splitlines()] == [
        f"{name}:{line}" for name, (_page, line) in sorted(pages.items())
    ]
    right = check({name: page.format(8000) for name, (page, _line) in pages.items()}, *flags)
    assert (right.returncode, right.stdout) == (0, "")
    assert right.stderr == f"{len(pages) + 2} entries matched, {len(pages)} defaults compared, 0 not compared.\n"


def test_what_is_compared_and_why_not(check):
    rows = ("debug | Enabled", "oven_kind | 7", "lifetime | 50 minutes", "zone | UTC", "api_key | `x`")
    rows += ("SHOP_MINUTES | 120", "SHOP_MINUTES | 2", "port | see below")
    result = check({"a.md": "\n".join(("Name | Default", "-|-", *rows))}, "cfg", "--page", "a.md", "-v")
    assert [line.partition(" (cfg")[0] for line in result.stdout.splitlines()] == [
        "a.md:3: stale debug is documented with the default Enabled, but it is False",
        "a.md:4: stale oven_kind is documented with the default 7, but it is 'grill'",
        "a.md:5: stale lifetime is documented with the default 50 minutes, but it is timedelta(minutes=5)",
    ]
    assert result.stderr.splitlines() == [
        "a.md:6: not compared: zone: the source says None, and the page may tell what that leads to",
        "a.md:7: not compared: api_key: the default is hidden",
        "a.md:9: not compared: SHOP_MINUTES: the variable's text may be converted",
        "a.md:10: not compared: port: the page gives prose, a name or a placeholder, and no plain value",
        "7 entries matched, 4 defaults compared, 4 not compared.",
    ]


def test_prose_examples_and_choices_are_no_entries(check):
    page = (
        "# Port\n\nDefault: 1\n\n- port forwarding is slow. Defaults to 1.\n\n```md\n## port\nDefault: 1\n```\n\n"
        "## oven_kind\n\n- `debug`: a cold oven. Defaults to True.\n"
    )
    result = check({"a.md": page}, "cfg", "--page", "a.md", "--select", "stale,declaration")
    assert (result.stdout, result.stderr) == ("", "1 entry matched, 0 defaults compared, 0 not compared.\n")


def test_a_name_under_the_heading_of_its_section(check):
    files = {"nested.py": "D = {'db': {'port': 1}, 'web': {'port': 2}}", "a.md": "# [db]\n## port\nDefault: 1\n# [web]\n## port\nDefault: 1"}  # fmt: skip
    files["pyproject.toml"] = "[tool.configdoc]\npages = ['*.md']\ntargets.'nested:D'.expand = ['*']"
    result = check(files, "--select", "stale")
    assert result.stdout == "a.md:6: stale port is documented with the default 1, but it is 2 (nested.py:1)\n"


def test_no_silent_pass(check):
    result = check({"a.md": "# Nothing", "a.pdf": ""}, "cfg", "--page", "a.md")
    assert (result.returncode, result.stdout) == (1, "a.md:1: unmatched no entry on this page names an option of any target\n")  # fmt: skip
    for page, cause in (("b.md", "there is no page b.md"), ("a.pdf", "must be Markdown")):
        result = check({}, "cfg", "--page", page)
        assert result.returncode == 2 and cause in result.stderr


def test_entries_and_declarations_on_request(check):
    page = "Name | Default\n-|-\n`MY_port` | 8000\n`MY_debgu` | no\n`MY_OLD_1` | 1\n`SHOP_LATE` | 1\n\nA | B\n-|-\n`other_thing` | 1"
    hints = "[tool.configdoc.targets.'shop.cfg']\nkey-prefix = 'MY_'\nundeclared = ['*_OLD_*']"
    assert check({"a.md": page}, "cfg", "--page", "a.md").returncode == 1
    files = {"pyproject.toml": hints.replace("shop.cfg", "late"), "late.py": "import os\nport = 8000\ndebug = False\ndef f():\n    return os.getenv('SHOP_LATE')"}  # fmt: skip
    assert check(files, "--page", "a.md", "--ignore", "description").stdout == ""
    assert check({}, "--page", "a.md", "--select", "declaration,entry").stdout.splitlines() == [
        "a.md:4: declaration MY_debgu has an entry, but no target declares it; did you mean 'MY_debug'?",
        "late.py:3: entry debug has no entry on any page",
    ]


ENV = """# The port.
export SHOP_PORT=s3cret-1

SHOP_API_KY='s3cret-2
s3cret-3'
# SHOP_MINUTES=s3cret-4
s3cretKey5=
s3cret6 "
"""


def test_a_dotenv_file(check):
    result = check({".env.example": ENV}, "cfg", "--page", ".env.example", "-v")
    assert result.stdout.splitlines() == [
        ".env.example:1: entry SHOP_DATABASE is required (cfg.py:16), but this file lacks it",
        ".env.example:4: declaration SHOP_API_KY is set, but no target is known to read it; did you mean 'SHOP_API_KEY'?",
        ".env.example:7: source this line sets no variable of any target",
        ".env.example:8: source this line sets no variable of any target",
    ]
    assert result.stderr == "2 entries matched, 0 defaults compared, 0 not compared.\n"


def test_a_variable_that_the_package_looks_up_elsewhere_is_read(check, tmp_path):
    mail = "import os\nfrom django.conf import settings\ndef send():\n    return os.getenv('MAIL_HOST'), settings.MAIL_PORT"
    write_files(tmp_path, {"shop/__init__.py": "", "shop/cfg.py": SOURCE, "shop/mail.py": mail})
    files = {".env": "SHOP_DATABASE=\nMAIL_HOST=\nMAIL_PORT=", "a.md": "- `port`\n- `MAIL_HOST`\n- `MAIL_PORT`"}
    result = check(files, "shop.cfg", "--page", ".env", "--page", "a.md", "--select", "declaration")
    assert result.stdout == ".env:3: declaration MAIL_PORT is set, but no target is known to read it\n"


@pytest.mark.parametrize(("form", "name"), [("env", ".env.example"), ("table", "a.md"), ("markdown", "a.md")])
def test_our_own_exports_pass(check, tmp_path, form, name):
    write_files(tmp_path, {"cfg.py": SOURCE})
    text = run_command("dump", "cfg", "--format", form, cwd=tmp_path).stdout
    result = check({name: text}, "cfg", "--page", name, "--select", "stale,declaration,unmatched,source")
    assert (result.returncode, result.stdout) == (0, "")


def test_a_build_gives_the_same_findings(site):
    table = ".. list-table::\n\n   * - Name\n     - Default\n   * - :data:`port`\n     - {}\n"
    site.write({"cfg.py": SOURCE, "README.rst": table.format(1), ".env.example": ENV, "other.md": "# None"})
    site.configure(targets={"cfg": {}}, pages=["../README.rst", "../.env*", "../*.md"])
    found = run_command("check", "-c", "docs", cwd=site.root).stdout.splitlines()
    warnings = site.page("Text.").warnings
    assert len(found) == len(warnings) == 6
    for line in found:
        place, _code, message = line.split(" ", 2)
        assert any(warning.startswith(f"{place} WARNING: {message}") for warning in warnings)
    assert len(site.write({"README.rst": table.format(8000)}).build().warnings) == 5


def test_a_glob_names_many_targets(site):
    declare = "import argparse\ndef add(parser: argparse.ArgumentParser):\n    parser.add_argument('--{}', default=1, help='Text.')"
    site.write({"shop/__init__.py": "", "shop/a.py": declare.format("one"), "shop/c.py": "add_on = 1"})
    site.write({"shop/b/__init__.py": declare.format("two"), "a.md": "- `--one`\n- `--two N`: Defaults to 2."})
    result = run_command("check", "shop.*:add", "--page", "a.md", cwd=site.root)
    assert result.stdout == "a.md:2: stale --two is documented with the default 2, but it is 1 (shop/b/__init__.py:3)\n"
    assert "no module with options fits" in run_command("check", "shop.*:gone", cwd=site.root).stderr

    build = site.configure().page(".. configdoc:: shop.*:add")
    assert build.warnings == [] and "--two" in build.body().text
    assert "--three" in site.write({"shop/d.py": declare.format("three")}).build().body().text


@pytest.mark.parametrize(
    ("stated", "is_stale"), [("top", False), ("HIGH", False), ("Level.HIGH", False), ("low", True)]
)
def test_a_variable_whose_default_is_a_member_of_an_enum(check, stated, is_stale):
    source = "import enum\nfrom pydantic_settings import BaseSettings\nclass Level(enum.Enum):\n    HIGH = 'top'\n"
    source += "    LOW = 'low'\nclass Settings(BaseSettings):\n    level: Level = Level.HIGH\n"
    page = f"| Name | Default |\n|---|---|\n| `LEVEL` | `{stated}` |"
    done = check({"cfg.py": source, "a.md": page}, "cfg:Settings", "--page", "a.md", "--select", "stale")
    assert ("stale" in done.stdout) == is_stale
