"""Defaults, variables, aliases and hidden values."""

import pytest
from support import reading_of, write_files

from sphinx_configdoc.content.entry import entry_content
from sphinx_configdoc.content.phrases import as_text
from sphinx_configdoc.model.dump import to_json

HEAD = "import os, sys, logging\nfrom os import environ, getenv\nfrom torch.utils._config_module import Config\n"


@pytest.mark.parametrize(
    ("source", "default"),
    [
        ("x = f'{2 ** 10:,} items'", "'1,024 items'"),
        ("x = {k: len(k) for k in 'a bc'.split()}", "{'a': 1, 'bc': 2}"),
        ("x = {'b', 'a'} | {'c'}", "{'a', 'b', 'c'}"),
        ("x = logging.WARNING", "30"),
        ("x = [1]\n_y = x\n_y.append(2)", "[1, 2]"),
        ("def _f(n):\n    while n < 9:\n        n *= 2\n    return n\nx = _f(1)", "16"),
        ("try:\n    x = int(environ['N'])\nexcept KeyError:\n    x = 4", "4"),
        ("environ.setdefault('N', '5')\nx = int(environ['N'])", "5"),
        ("x = 1 if sys.platform == 'linux' else 1", "1"),
        ("x = [int(p) for p in getenv('N', '1,2').split(',')]", "[1, 2]"),
        ("from functools import partial\n_get = partial(getenv, default='d')\nx = _get('N')", "'d'"),
        ("x = list({'a', 'b'})", None),
        ("x = os.path.join('a', 'b')", None),
        ("x = [1]\nregister(x)", None),
        ("x = [1]\nx[0] = x", None),
        ("x = 1\nfor _ in sys.argv:\n    x += 1", None),
        ("x = 1\ntry:\n    import numpy\n    x = 2\nexcept ImportError:\n    pass", None),
        ("x = 1\n@wrapper\ndef _f():\n    global x\n    x = 2\n_f()", None),
        ("x = '{0.__class__}'.format(1)", None),
    ],
)
def test_defaults(read, source, default):
    assert read(f"{HEAD}{source}\n")["x"].default == default


def test_another_module_is_read_as_its_import_would_leave_it(read):
    other = "N = 1\nEARLY = N\nN = 2\nITEMS = []\ndef add(item):\n    ITEMS.append(item)\nadd('a')\n"
    options = read("import other\nn = other.N\nearly = other.EARLY\nitems = other.ITEMS\n", files={"other.py": other})
    assert [option.default for option in options.values()] == ["2", "1", "['a']"]


def facts(tmp_path, source):
    write_files(tmp_path, {"cfg.py": f"{HEAD}{source}\n"})
    return " | ".join(as_text(row.as_phrase()) for row in entry_content(reading_of(tmp_path).entries[-1]).rows)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = getenv('V') == '1'", "Default: False | Set by V: 1 turns it on; anything else leaves it off"),
        (
            "x = getenv('V', '1') == '1'",
            "Default: True | Set by V: 1 leaves it on; anything else turns it off, even true",
        ),
        ("x = bool(getenv('V', False))", "Default: False | Set by V: any non-empty text turns it on, even 0"),
        ("x = int(environ.get('V', 2))", "Default: 2 | Set by V: an integer"),
        ("x = getenv('V', 'a').split(',')", "Default: ['a'] | Set by V: a comma-separated list"),
        ("x = environ['V']", "Required | Set by V: text, used as it is"),
        (
            "x = getenv('V', '').strip().upper() in {'ON', 'YES'}",
            "Default: False | Set by V: on or yes turns it on (letter case is ignored); anything else leaves it off",
        ),
        (
            "x = getenv('V', 'a')\nif x not in ('a', 'b'):\n    raise ValueError",
            "Default: 'a' | Set by V: a or b; anything else is an error",
        ),
        (
            "x = getenv('NEW') or getenv('OLD')",
            "Default: None | Set by NEW: text, used as it is; wins over OLD | Set by OLD: text, used as it is",
        ),
        (
            "x = Config(default=True, env_name_default='SOFT', env_name_force='HARD')",
            "Set by HARD: 1 leaves it on; 0 turns it off; any other text is used as it is; overrides a value set in "
            "code; wins over SOFT | Set by SOFT: 1 leaves it on; 0 turns it off; any other text is used as it is",
        ),
        (
            "x = 'vi'\nif sys.platform == 'win32':\n    x = 'ed'",
            "Default: 'ed' if sys.platform == 'win32', otherwise 'vi'",
        ),
        (
            "import environs\nx = environs.Env().bool('V', True)",
            "Default: True | Set by V: a yes-or-no word, such as 1, true, 0 or false",
        ),
        ("x = getenv('V', 'a').rstrip('/')", "Default: 'a' | Set by V: text, changed by .rstrip('/')"),
        (
            "x: str = Config(default='', env_name_default='V')",
            "Set by V: 1 gives True; 0 gives False; any other text is used as it is",
        ),
        ("x = os.cpu_count()", "Default: computed at run time"),
        ("from datetime import timedelta\nx = timedelta(days=1)", ""),
        ("x = 0o640", ""),
    ],
)
def test_the_facts_in_words(tmp_path, source, words):
    assert facts(tmp_path, source) == words


@pytest.mark.parametrize(
    "test", ["getenv('V', '').startswith('y')", "len(getenv('V', '')) > 3", "'a' in getenv('V', '')"]
)
def test_no_claim_about_other_texts_without_proof(read, test):
    (variable,) = read(f"{HEAD}x = {test}\n")["x"].env
    assert (variable.name, variable.otherwise) == ("V", None)


def test_a_variable_that_only_chooses_a_branch_feeds_the_option(read):
    (variable,) = read(f"{HEAD}x = 'info'\nif getenv('CI'):\n    x = 'debug'\n")["x"].env
    assert (variable.name, variable.otherwise) == ("CI", "'debug'")


def test_another_librarys_own_variables_are_not_listed(read):
    files = {"dirs/__init__.py": "import os\ndef home():\n    return os.path.abspath(os.getenv('HOME', '/'))\n"}
    assert [v.name for v in read(f"{HEAD}import dirs\nx = getenv('OWN') or dirs.home()\n", files=files)["x"].env] == [
        "OWN"
    ]


def test_aliases_across_modules(read):
    files = {"core.py": f"{HEAD}# The limit.\nlimit = int(getenv('LIMIT', 8))\nold = Config(alias='core.limit')\n"}
    option = read(f"{HEAD}older = Config(alias='core.old', deprecated=True, deprecation_message='no')\n", files=files)[
        "older"
    ]
    assert (option.alias_of, option.default, option.description, option.deprecated) == (
        "core.old",
        "8",
        "The limit.",
        "no",
    )
    assert read(target="core", namespace="ns", files={"ns.py": f"{HEAD}older = Config(alias='core.old')"})[
        "limit"
    ].aliases == ("core.old", "ns.older")


def test_broken_aliases(tmp_path):
    source = f"{HEAD}limit = 1\na = Config(alias='cfg.limt')\nb = Config(alias='cfg.c')\nc = Config(alias='cfg.b')\n"
    write_files(tmp_path, {"cfg.py": source})
    assert [problem.message for problem in reading_of(tmp_path).problems] == [
        "the alias a points at cfg.limt, which is no option; did you mean 'cfg.limit'?",
        "the alias b leads in a circle",
        "the alias c leads in a circle",
    ]


def test_choices(read):
    options = read("""
        import enum
        from typing import Literal, Optional
        Level = Literal["low", "high"]
        class Mode(enum.StrEnum):
            FAST = enum.auto()
            SLOW = "s"
        a: Level = "low"
        b: "Optional[Level]" = None
        c: Mode = Mode.FAST
        d: Level | str = "x"
        e: bool = True
    """)
    assert [o.choices for o in options.values()] == [("low", "high"), ("low", "high", None), ("fast", "s"), (), ()]


def test_a_hidden_value_does_not_leak_through_others(tmp_path):
    source = f"""{HEAD}API_KEY = getenv("KEY", "hunter2") if getenv("MODE") != "test" else "swordfish"
PIN_KEY = 73019
url = f"https://{{API_KEY.upper()}}@host"
twice = PIN_KEY * 2
other = Config(alias="cfg.API_KEY")
copy = {{"token": "hunter2"}}
plain = "fine"
"""
    write_files(tmp_path, {"cfg.py": source})
    dump = to_json(reading_of(tmp_path, hide_values=["*_KEY"]).config()).lower()
    assert [secret for secret in ("hunter2", "swordfish", "73019", "146038") if secret in dump] == []
    assert "fine" in dump
