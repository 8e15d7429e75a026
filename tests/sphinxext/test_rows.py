"""The labelled rows of an entry, and the versions in its description."""

import json

import pytest
from support import text_of

from sphinx_configdoc.cli import main
from sphinx_configdoc.content import entry as content

JOBS = {
    "name": "jobs",
    "default": "4",
    "expression": "2 * 2",
    "description": "How many at once.",
    "choices": [2, 4],
    "choice_descriptions": ["A `pair`.", ""],
    "constraints": {"minimum": 1, "maximum": 64},
    "examples": ["2"],
    "flags": ["-j", "--jobs"],
    "env": [{"name": "JOBS", "other_text": "integer"}],
    "aliases": ["tool.threads"],
    "added": "4.2",
    "tags": ["speed"],
}
ROWS = [
    "Default: 4",
    "One of",
    "2: A pair.",
    "4",
    "Allowed: From 1 to 64",
    "Example: 2",
    "Flags: -j, --jobs",
    "Set by JOBS: an integer",
    "Also called threads",
    "History: Added in 4.2",
    "Tags: speed",
]


def test_each_fact_has_a_row_in_every_output(site):
    site.write({"docs/tool.json": json.dumps({"format": 1, "target": "tool", "options": [JOBS]})})
    build = site.page(".. configdoc:: tool.json")
    assert build.warnings == []
    assert [text_of(row) for row in build.body().select(".configdoc-facts p")] == ROWS
    assert build.body().select_one(".configdoc-entry > :first-child")["id"] == "envvar-JOBS"
    text = (site.build("text").out / "index.txt").read_text(encoding="utf-8")
    lines = [line.strip(" *").replace('"', "") for line in text.splitlines() if line.strip()]
    assert lines[-len(ROWS) :] == ROWS
    assert "\nAllowed: From 1 to 64\n" in (site.build("man").out / "shop.1").read_text(encoding="utf-8")
    assert "\nAllowed: From 1 to 64\n\n" in (site.build("latex").out / "shop.tex").read_text(encoding="utf-8")


def test_a_new_row_reaches_the_page_and_each_export(site, monkeypatch, capsys):
    usual, unit = content._rows_by_kind, {"unit": [content.Row("Unit:", ["seconds"])]}
    monkeypatch.setattr(content, "_rows_by_kind", lambda entry, _: usual(entry, _) | unit)
    build = site.page(".. configdoc:: cfg", "import os\n\nWAIT = int(os.getenv('WAIT', '5'))\n")
    assert text_of(build.body().select(".configdoc-facts p")[-1]) == "Unit: seconds"
    for output in ("markdown", "table", "env"):
        main(["dump", str(site.root / "cfg.py"), "--format", output])
        assert "Unit: seconds" in capsys.readouterr().out


def commented(text, name, prefix="# "):
    return "".join(f"{prefix}{line}\n" for line in text.split("\n")) + f"{name} = 1\n\n"


@pytest.mark.parametrize("markup", ["auto", "plain", "myst"])
def test_version_directives_look_as_sphinx_renders_them(site, markup):
    notes = ".. versionadded:: 1.2\n.. versionchanged:: 2.0\n   Takes ``None``.\n\n.. deprecated:: 3.0 Use another."
    source = "import os\n\n" + commented(f"Valid.\n{notes}", "valid") + commented(f"Takes *args.\n\n{notes}", "invalid")
    build = site.configure(markup=markup).page(f"{notes}\n\n.. configdoc:: cfg", source)
    assert build.warnings == []
    selector = "div:is(.versionadded, .versionchanged, .deprecated)"
    shown = [(note["class"], text_of(note), len(note.select("code"))) for note in build.body().select(selector)]
    assert len(shown) == 9
    assert shown[:3] == shown[3:6] == shown[6:]
    assert (build.facts("valid"), build.facts("invalid")) == ("", "")


HELP = """\
Pick a *mode*, as in :ref:`gone` and lost_.

====  =======
Mode  Meaning
====  =======
`a`   first
====  =======

.. note::
   Mind the gap.

```python
y = 1
```

.. code-block:: no-such-language

   x

.. code-block:: json

   {not json"""


def test_help_that_is_plainly_rest_is_read_so_and_never_warns(site):
    source = "import os\n\n" + commented(HELP, "valid") + commented(f"Takes *args.\n\n{HELP}", "invalid")
    source += commented(".. note:: Mind.\n\n.. include:: conf.py", "unsafe")
    source += commented("In C:\\new.\n\n.. versionadded:: 2", "path") + commented(".. deprecated:: Use it not.", "old")
    build = site.page(".. configdoc:: cfg", source)
    assert build.warnings == []
    valid, invalid = build.entry("valid"), build.entry("invalid")
    assert [text_of(cell) for cell in valid.select("th, td")] == ["Mode", "Meaning", "a", "first"]
    assert (text_of(valid.dd.em), text_of(valid.td.code)) == ("mode", "a")
    assert "Mode  Meaning\n====  =======" in invalid.pre.get_text()
    for entry in (valid, invalid):
        assert text_of(entry.select_one(".note")) == "Note Mind the gap."
        assert ".. " not in text_of(entry)
    assert ".. include:: conf.py" in text_of(build.entry("unsafe"))
    assert text_of(build.entry("path").dd) in ("In C:\\new. Added in version 2.", "In C:\\new. New in version 2.")
    assert "version Use" not in text_of(build.entry("old"))


@pytest.mark.parametrize("suffix", ["rst", "md"])
def test_no_link_in_myst_from_source_warns(site, suffix):
    links = "[a](#nowhere) [b](gone.md) [c](project:gone.md) [d](path:gone.txt) ![e](gone.png) [](#f) {ref}`g` <inv:#h>"
    source = "import os\n\n" + commented(f"{links} [*i*](inv:#j) [found](#cfg.other)", "x") + "other = 2\n"
    page = ".. configdoc:: cfg" if suffix == "rst" else "```{configdoc} cfg\n```"
    build = site.configure(markup="myst").page(page, source, suffix)
    assert build.warnings == []
    assert text_of(build.entry("x").dd) == "a b c d e f g h i found"
    assert build.links() == {"found": "#cfg.other"}


def test_other_faults_in_myst_from_source_still_warn(site):
    (warning,) = site.configure(markup="myst").page(".. configdoc:: cfg", "x = 1  # {nope}`y`\n").warnings
    assert "nope" in warning


def test_no_value_keeps_the_value_from_the_buttons(site):
    build = site.page(".. configdoc:: cfg\n   :no-value:", "import os\nhost = os.getenv('HOST', 'inner-db')\n")
    assert "inner-db" not in str(build.body())
    assert build.body().select_one("[data-shell]")["data-shell"] == "export HOST=<value>"


def test_a_newly_hidden_value_leaves_the_search_index(site):
    build = site.page(".. configdoc:: cfg", "pin = 'zebrafish'\nother = 'kept'\n")
    assert "zebrafish" in (build.out / "searchindex.js").read_text(encoding="utf-8")
    build = site.write({"cfg.py": "pin = 'zebrafish'  #: :meta hide-value:\nother = 'kept'\n"}).build()
    index = (build.out / "searchindex.js").read_text(encoding="utf-8")
    assert ("zebrafish" in index, '"kept"' in index) == (False, True)
