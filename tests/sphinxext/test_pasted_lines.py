"""What an entry offers to copy works, and what it shows as the value is the value."""

import shlex

import pytest
from support import text_of

SETTINGS = """
import argparse, os, sys

class Setting:
    name = cli = action = type = default = desc = None

def folder():
    return os.environ["PWD"] if os.path.samefile(os.environ["PWD"], os.getcwd()) else os.getcwd()

class Bind(Setting):
    name, cli, action, desc = "bind", ["--bind"], "append", "Where."
    default = ["0.0.0.0:{}".format(os.environ["PORT"])] if "PORT" in os.environ else ["localhost:80"]

class Chdir(Setting):
    name = "chdir"
    cli = ["--chdir"]
    desc = "The folder."
    default = folder()

class Backlog(Setting):
    name = "backlog"
    cli = ["--backlog"]
    desc = "How many."
    type = int
    default = 2048

class Mode(Setting):
    name = "mode"
    cli = ["--mode"]
    desc = "In octal."
    type = lambda text: int(text, 8)
    default = 0o600

class Format(Setting):
    name = "log_format"
    cli = ["--format"]
    desc = "Of a line."
    default = '%(h)s "$x"'

class Address(Setting):
    name = "address"
    desc = "Of the log."
    if sys.platform == "darwin":
        default = "mac"
    else:
        default = "udp"

class OnStart(Setting):
    name = "on_start"
    desc = "A hook."
    def on_start(server, token="hunter2"):
        pass
    default = staticmethod(on_start)
"""


def lines(build, name):
    entry = build.entry(name).parent
    return entry.get("data-python"), entry.get("data-shell")


def test_flags_carry_their_defaults_and_win_over_variables_that_only_affect_them(site):
    build = site.page(".. configdoc:: cfg\n\n.. configdoc-summary:: cfg", SETTINGS)
    shell = {name: lines(build, name)[1] for name in ("bind", "chdir", "backlog", "mode")}
    assert list(shell.values()) == ["--bind=<value>", "--chdir=<value>", "--backlog=2048", "--mode=<value>"]
    assert shlex.split(lines(build, "log_format")[1]) == ['--format=%(h)s "$x"']
    assert "Depends on PORT" in build.facts("bind")
    assert "Depends on PWD" in build.facts("chdir")
    assert "mac" not in text_of(build.entry("address").dt) + text_of(build.body().table)
    assert "'mac' if sys.platform == \"darwin\", otherwise 'udp'" in build.facts("address")
    assert text_of(build.entry("on_start").dt).endswith("= def on_start(server, token=...)")
    assert build.facts("on_start") == ""


@pytest.mark.parametrize(
    ("expression", "row", "shell"),
    [
        ('os.path.join(os.getenv("V", "/tmp"), "logs")', "Depends on V", None),
        ("f\"http://{os.getenv('V', 'here')}/\"", "Depends on V", None),
        ('codecs.decode(os.getenv("V", ""), "hex")', "Set by V", "export V=<value>"),
        ('os.path.realpath(os.getenv("V", "."))', "Set by V", "export V=<value>"),
        ('os.getenv("V", "A").strip().upper()', "Set by V: text, changed by .strip().upper()", "export V=A"),
    ],
)
def test_set_by_or_depends_on(site, expression, row, shell):
    build = site.page(".. configdoc:: cfg\n\n.. configdoc-envvars::", f"import codecs, os\nx = {expression}")
    assert build.facts("x").endswith(row)
    assert lines(build, "x")[1] == shell
    assert "could not be worked out" not in text_of(build.body())


def test_a_value_suits_the_type(site):
    source = """
        from torch.utils._config_module import Config
        text: str = Config(env_name_default="TEXT", default="")
        key: str | None = Config(env_name_default="KEY", default=None)
        switch: bool | None = Config(env_name_default="SWITCH", default=None)
    """
    build = site.page(".. configdoc:: cfg", source)
    assert [lines(build, name) for name in ("text", "key", "switch")] == [
        ("cfg.text = <value>", "export TEXT=<value>"),
        ("cfg.key = <value>", "export KEY=<value>"),
        ("cfg.switch = True", "export SWITCH=1"),
    ]


def test_a_plain_enum_lists_its_members(site):
    source = """
        import enum, os
        class Plain(enum.Enum):
            A = "a"
            B = "b"
        class Text(str, enum.Enum):
            A = "a"
            B = "b"
        plain: Plain = Plain.B
        read: Plain = Plain(os.getenv("READ", "a"))
        text: Text = Text.A
    """
    build = site.page(".. configdoc:: cfg", source)
    assert build.facts("plain") == "One of Plain.A, Plain.B"
    assert "One of Plain.A ('a'), Plain.B ('b')" in build.facts("read")
    assert build.facts("text") == "One of 'a', 'b'"
    assert lines(build, "plain")[0] == "cfg.plain = cfg.Plain.B"


def test_inherited_options_have_lines(site):
    build = site.page(
        ".. configdoc:: cfg", "class base:\n    # Deep.\n    depth = 1\nclass child(base):\n    width = 2"
    )
    found = {entry["data-python"] for entry in build.body().select(".configdoc-entry")}
    assert found == {"cfg.base.depth = 1", "cfg.child.depth = 1", "cfg.child.width = 2"}
