"""`configdoc_hand_written`, the text of `configdoc-option`, and the role `configdoc-default`."""

import re

import pytest
import sphinx
from support import run_command, text_of

SOURCE = """
import os
from datetime import timedelta
RETRIES = 3
DELAY = 300
NAME = "shop"
TOKEN = "hunter2"
HOSTS = ["a", "b"]
HOME = os.getcwd()
"""
TYPES = """
def setup(app):
    app.add_crossref_type("setting", "setting", "pair: %s; setting")
    app.add_crossref_type("signal", "signal")
    app.add_object_type("knob", "knob")
"""
needs_confval = pytest.mark.skipif(sphinx.version_info < (7, 4), reason="confval came with Sphinx 7.4")


def configure(site, kind="setting", target="cfg", **settings):
    return site.configure(more=TYPES, hand_written={kind: [target]}, **settings)


def brief(lines):
    """The file, the line and the first word of each warning or finding."""
    found = (re.match(r"(?:docs/)?(\S+:\d+): (?:WARNING:|\w+) (\S+)", line) for line in lines)
    return [f"{match[1]} {match[2]}" for match in found]


def checked(site, *flags):
    result = run_command("check", "-c", "docs", *flags, cwd=site.root)
    assert re.fullmatch(r"\d+ entr\w+ matched, .* not compared.\n", result.stderr)
    return result.stdout.splitlines()


RST = {
    "line": ("setting", ".. setting:: RETRIES\n\nRETRIES\n-------\n\nDefault: ``{}``", 9),
    "bold line": ("knob", ".. knob:: RETRIES\n\n   Text.\n\n   **Default:** {}.", 8),
    "second line": ("knob", ".. knob:: RETRIES\n\n   Type: int\n   Default: {}\n   Since: 3", 7),
    "above more text": ("knob", ".. knob:: RETRIES\n\n   Default: ``{}``\n   How often to try.", 6),
    "label": ("label", ".. _retries:\n\n``RETRIES``\n-----------\n\n**Default:** ``{}``", 9),
    "field": ("knob", ".. knob:: RETRIES\n\n   :Type: int\n   :Default: ``{}``", 7),
    "term": ("knob", ".. knob:: RETRIES\n\n   Default\n      ``{}``", 6),
    "bullet": ("knob", ".. knob:: RETRIES\n\n   - Type: int\n   - Default: ``{}``", 7),
    "literal block": ("knob", ".. knob:: RETRIES\n\n   Default::\n\n      {}", 6),
    "code block": ("knob", ".. knob:: RETRIES\n\n   Default:\n\n   .. code-block:: python\n      :caption: C\n\n      RETRIES = {}  # few", 6),
    "below its title": ("setting", "Retrying\n--------\n\n.. setting:: RETRIES\n\nDefault: ``{}``", 9),
    "value": ("py:data", ".. py:data:: RETRIES\n   :type: int\n   :value: {}", 6),
    "full name": ("py:data", ".. module:: cfg\n\n.. data:: RETRIES\n\n   Default: ``{}``", 8),
    "confval": ("confval", ".. confval:: RETRIES\n   :type: ``int``\n   :default: ``{}``", 6),
}  # fmt: skip
MYST = {
    "line": ("setting", "```{{setting}} RETRIES\n```\n\n## `RETRIES`\n\nDefault: `{}`", 8),
    "code block": ("knob", ":::{{knob}} RETRIES\nText.\n\nDefault:\n\n```python\n{}\n```\n:::", 6),
    "value": ("py:data", "```{{py:data}} cfg.RETRIES\n:value: {}\n```", 4),
    "hard break": ("knob", "```{{knob}} RETRIES\n**Default**: `{}`\\\n**Type**: int\n```", 4),
    "eval-rst": ("knob", "```{{eval-rst}}\n.. knob:: RETRIES\n\n   Default: ``{}``\n```", 6),
    "confval": ("confval", "```{{confval}} RETRIES\n:type: int\n:default: '`{}`'\n```", 5),
}


@pytest.mark.parametrize(
    ("suffix", "kind", "page", "line"),
    [
        pytest.param(suffix, *case, id=f"{suffix} {name}", marks=[needs_confval] * (name == "confval"))
        for suffix, cases in (("rst", RST), ("md", MYST))
        for name, case in cases.items()
    ],
)
def test_each_way_to_state_a_default(site, suffix, kind, page, line):
    (warning,) = configure(site, kind).page(page.format(5), SOURCE, suffix).warnings
    message = "RETRIES is documented with the default 5, but it is 3 (cfg.py:3)"
    assert warning.removesuffix(" [configdoc.stale]") == f"docs/index.{suffix}:{line}: WARNING: {message}"
    assert site.page(page.format(3), suffix=suffix).warnings == []


@needs_confval
def test_a_word_in_quotes_is_a_value_in_myst_too(site):
    page = '```{confval} NAME\n:default: "store"\n```\n\n```{confval} NAME\n:no-index:\n:default: varies\n```'
    assert brief(configure(site, "confval").page(page, SOURCE, "md").warnings) == ["index.md:4 NAME"]


SECTIONS = """
.. setting:: RETRIES
.. setting:: DELAY
.. signal:: retried

DELAY
-----

Default: ``300``

RETRIES
-------

Default: ``4``

A part of it
~~~~~~~~~~~~

Default: ``7``

.. setting:: DATABASE-NAME

``NAME``
--------

Default: ``'db'``

.. setting:: HOSTS

Where to connect
----------------

Each has these keys:

- Default: ``1``

``port``
    Default: ``80``

* ``user``

  Default: ``'root'``

.. versionchanged:: 2

   Default: ``[]``

::

    .. setting:: NAME

    Default: ``'example'``

.. signal:: connected

Default: ``0``

.. setting:: TOKEN

Default: ``'other'``

.. setting:: HOME

Default: ``'/home'``
"""


def test_a_default_belongs_to_the_option_that_its_section_is_about(site):
    build = configure(site, hide_values=["TOKEN"]).page(SECTIONS, SOURCE)
    assert brief(build.warnings) == ["index.rst:16 RETRIES"]
    assert brief(checked(site, "--select", "stale")) == ["index.rst:16 RETRIES"]


def test_links_and_quotes_in_a_statement(site):
    page = """
    .. knob:: A

       Default: ``'``:class:`!shop.mail.Smtp`\\ ``'``

    .. knob:: B

       Default: :class:`~shop.mail.Smtp`

    .. knob:: C

       Default: 'shop.mail.Smtp'

    .. knob:: D

       Default: :samp:`'{package}.Smtp'`
    """
    configure(site, "knob")
    stale = site.page(page, "A = B = C = D = 'shop.mail.Console'").warnings
    assert [line.split()[2] for line in stale if "is documented" in line] == ["A", "B", "C"]
    assert not [line for line in site.page(page, "A = B = C = D = 'shop.mail.Smtp'").warnings if "documented" in line]


def test_other_constants_are_not_taken_for_options(site):
    site.write({"shop/__init__.py": "LIMIT = 1", "shop/cfg.py": "LIMIT = 2\nSIZE = 2\nPORT = 2"})
    entries = ("other.PORT", "shop.SIZE", "shop.cfg.GONE", "other.THING")
    page = "".join(f".. py:data:: {name}\n   :value: 1\n\n" for name in entries)
    site.write({"docs/api.rst": ":orphan:\n\n.. py:data:: shop.LIMIT\n   :value: 1\n"})
    build = configure(site, "py:data", "shop.cfg", require=["declaration"]).page(page)
    assert [warning.split()[2] for warning in build.warnings if "api" not in warning] == ["SIZE", "shop.cfg.GONE"]
    assert not [warning for warning in build.warnings if "api" in warning]


def test_a_nested_name_as_users_write_it(site):
    configure(site, "knob", "../cfg.py:Settings", require=["entry", "declaration"])
    build = site.page(".. knob:: broker_port\n\n   Default: 1", "class Settings:\n    class broker:\n        port = 2")
    assert brief(build.warnings) == ["index.rst:6 broker_port"]


def write_pages(site):
    pages = {
        f"docs/p{number}.rst": f"Page\n====\n\n.. setting:: OPTION_{number}\n\nDefault: ``{number}``\n\nText.\n"
        for number in range(8)
    }
    source = "".join(f"OPTION_{number} = {number}\n" for number in range(1, 9)).replace("= 5", "= 50")
    site.write({"cfg.py": source, **pages})
    configure(site, require=["entry", "declaration", "description"])
    return source


@pytest.mark.parametrize("jobs", [0, 2])
def test_many_pages_and_later_builds(site, jobs):
    source = write_pages(site)
    lasting = ["cfg.py:8 OPTION_8", "cfg.py:8 OPTION_8", "p0.rst:4 OPTION_0"]
    assert brief(site.build(jobs=jobs).warnings) == ["p5.rst:6 OPTION_5", *lasting]
    assert site.build(jobs=jobs).read == []

    site.write({"cfg.py": source.replace("= 50", "= 5").replace("= 2", "= 20")})
    assert brief(site.build(jobs=jobs).warnings) == ["p2.rst:6 OPTION_2", *lasting]

    build = site.write({"docs/p7.rst": "Page\n====\n"}).build(jobs=jobs)
    assert brief(build.warnings) == ["cfg.py:7 OPTION_7", "cfg.py:7 OPTION_7", *lasting]


def test_the_command_reads_the_same_pages(site):
    write_pages(site)
    site.write({"docs/old/p9.rst": ".. setting:: OPTION_1\n\nDefault: 9\n", "docs/k.md": ":::{setting} OPTION_8\n:default: 1\nText.\n:::"})  # fmt: skip
    with (site.docs / "conf.py").open("a") as conf:
        conf.write("\nexclude_patterns = ['old']\nextensions.append('not_installed')")
    assert checked(site) == [
        "docs/k.md:2: stale OPTION_8 is documented with the default 1, but it is 8 (cfg.py:8)",
        "docs/p0.rst:4: declaration OPTION_0 has an entry, but no target declares it; did you mean 'OPTION_8'?",
        "docs/p5.rst:6: stale OPTION_5 is documented with the default 5, but it is 50 (cfg.py:5)",
    ]
    checked(site, "--write-baseline", "accepted.json")
    assert checked(site, "--baseline", "accepted.json") == []


def test_a_setting_that_cannot_work_says_so_once(site):
    site.write({"docs/other.rst": ":orphan:\n\n.. setting:: X\n"})
    (unknown,) = configure(site, "seting").page("Text.", SOURCE).warnings
    assert re.match(r"docs/conf.py:6: .* unknown object type 'seting'; the known ones are .*setting", unknown)
    (missing,) = configure(site, target="cgf", require=["entry", "declaration"]).page(".. setting:: Y").warnings
    assert missing.startswith("docs/conf.py:6: WARNING: cannot find the source of 'cgf'")


def test_the_text_of_an_option_directive(site):
    page = """
    .. configdoc-option:: cfg.a

       What it does.

       Default: ``5``

    .. configdoc:: other

       .. configdoc-option:: c

          Default: 6
    """
    site.configure(require=["description"]).write({"other.py": "c = 1"})
    expected = ["cfg.py:2 b", "index.rst:14 c", "index.rst:8 a"]
    assert sorted(brief(site.page(page, "# Defaults to 1.\na = 1; b = 2").warnings)) == expected
    assert sorted(brief(checked(site))) == expected


@pytest.mark.parametrize(("suffix", "role"), [("rst", ":configdoc-default:"), ("md", "{configdoc-default}")])
def test_the_role(site, suffix, role):
    configure(site, hide_values=["TOKEN"])
    build = site.page(f"It tries {role}`cfg.RETRIES` times at {role}`HOSTS`.", SOURCE, suffix)
    assert (build.warnings, [text_of(code) for code in build.body().select("code")]) == ([], ["3", "['a', 'b']"])
    assert "tries 4 times" in text_of(site.write({"cfg.py": SOURCE.replace("= 3", "= 4")}).build().body())

    build = site.page(f"{role}`cfg.TOKEN` {role}`cfg.HOME` {role}`cfg.RETRYS`", suffix=suffix)
    assert [warning.split("WARNING: ")[1].split(" [")[0] for warning in build.warnings] == [
        "the default of TOKEN is hidden",
        "the default of HOME cannot be known from the source",
        "there is no option 'cfg.RETRYS'; did you mean 'cfg.RETRIES'?",
    ]
    assert "hunter2" not in str(build.soup())


def test_a_power_is_no_wrong_number(site):
    site.configure(hand_written={"py:data": ["cfg"]})
    assert site.page(".. py:data:: SIZE\n\n   Default: 2\\ :sup:`10`", "SIZE = 1024").warnings == []


def test_facts_in_a_list_of_terms_are_no_description(site):
    site.configure(hand_written={"py:data": ["cfg"]}, require=["description"])
    page = ".. py:data:: BARE\n\n   Default\n      1\n\n.. py:data:: TOLD\n\n   Meaning\n      The size."
    (warning,) = site.page(page, "BARE = 1\nTOLD = 2").warnings
    assert "BARE has no description" in warning


def test_entries_of_variables_and_flags_are_about_the_options_that_they_set(site):
    source = """
        import os

        port = int(os.getenv("SHOP_PORT", "80"))
        seconds = int(os.getenv("SHOP_MINUTES", "2")) * 60
    """
    flags = """
        import argparse

        parser = argparse.ArgumentParser()
        parser.add_argument("-j", "--jobs", type=int, default=1)
        parser.add_argument("--no-color", dest="color", action="store_false")
    """
    page = """
        .. envvar:: SHOP_PORT

           Default: 8080

        .. envvar:: SHOP_MINUTES

           Default: 2

        .. option:: -j N, --jobs N

           Default: 4

        .. option:: --no-color

           Default: False
    """
    site.configure(hand_written={"envvar": ["cfg"], "cmdoption": ["cli"]}, require=["entry", "declaration"])
    port, jobs = site.write({"cli.py": flags}).page(page, source).warnings
    assert "SHOP_PORT is documented with the default 8080, but it is 80" in port
    assert "-j is documented with the default 4, but it is 1" in jobs


def test_an_entry_for_a_section_of_a_dump_is_declared(site):
    dump = '{"format": 1, "options": [{"name": "db.port", "default": "1"}]}'
    site.configure(hand_written={"py:data": ["options.json"]}, require=["declaration"])
    page = ".. py:data:: db\n\n.. py:data:: db.port\n   :value: 2\n\n.. py:data:: options.db"
    (warning,) = site.write({"docs/options.json": dump}).page(page).warnings
    assert "but it is 1 (options.json)" in warning


def test_a_type_without_any_entry_is_no_pass(site):
    (warning,) = configure(site).page(".. knob:: RETRIES", SOURCE).warnings
    assert warning.startswith("docs/conf.py:6: WARNING: no entry of the type 'setting' names an option")
    assert brief(checked(site, "--ignore", "description")) == ["conf.py:6 no"]


def test_an_entry_is_asked_for_only_where_the_type_fits(site):
    flags = "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--jobs')"
    source = "import os\nLIMIT = 1\nA = os.getenv('SHOP_A')\nB = os.getenv('SHOP_B')"
    site.write({"cli.py": flags, "knobs.py": "C = 1\nD = 2"})
    site.configure(more=TYPES, hand_written={"envvar": ["cfg"], "knob": ["cli", "knobs"]}, require=["entry"])
    build = site.page(".. envvar:: SHOP_A\n\n.. knob:: C", source)
    assert brief(build.warnings) == ["cfg.py:4 B", "knobs.py:2 D"]
