"""The summary, the variables, the keywords, the changes, source links and other builders."""

import subprocess
import sys
import zipfile
import zlib

import pytest
from support import ROOT, run_command, text_of

SOURCE = """
import os
# Log every lookup. It is slow. [@debug]
verbose = os.getenv("SHOP_VERBOSE") == "1"
# The most to keep, e.g. ten; see SHOP_LOGS.
max_items = int(os.getenv("A_LIMIT", 10))
cores = os.cpu_count()
"""


def rows(build):
    return [[text_of(cell) for cell in row.select("th, td")] for row in build.body().select("tr")]


def test_the_summary(site):
    site.configure(components={"A": ["a"], "B": ["b"]})
    site.write(
        {"a.py": "import cfg\nprint(cfg.verbose, cfg.cores)\n", "b.py": "from cfg import verbose\nprint(verbose)\n"}
    )
    build = site.page(".. configdoc-summary:: cfg\n\n.. configdoc:: cfg", SOURCE)
    assert rows(build) == [
        ["Option", "Default", "Variable", "Description", "A", "B"],
        ["verbose", "False", "SHOP_VERBOSE", "Log every lookup.", "•", "•"],
        ["max_items", "10", "A_LIMIT", "The most to keep, e.g. ten; see SHOP_LOGS.", "", ""],
        ["cores", "computed", "", "", "•", ""],
    ]
    assert build.body().table.a["href"] == "#cfg.verbose"
    page = ".. configdoc-summary:: cfg\n   :only-scope: cross-cutting\n\n.. configdoc:: cfg\n   :cross-cutting: cores"
    assert [row[0] for row in rows(site.page(page))] == ["Option", "verbose", "cores"]


def test_the_variables(site):
    site.write({"cfg.py": SOURCE, "more.py": "import os\nloud = os.getenv('SHOP_VERBOSE') == '1'\n"})
    site.write({f"docs/{name}.rst": f"T\n=\n\n.. configdoc:: {name}\n" for name in ("cfg", "more")})
    build = site.page(".. configdoc-envvars::\n\n.. toctree::\n   :hidden:\n\n   cfg\n   more")
    assert build.warnings == []
    assert rows(build)[1:] == [
        ["A_LIMIT", "an integer", "cfg.max_items"],
        ["SHOP_VERBOSE", "1 turns it on; anything else leaves it off", "cfg.verbose, more.loud"],
    ]
    assert build.links()["more.loud"] == "more.html#more.loud"


def test_the_list_is_the_target_of_a_variable_that_no_entry_explains(site):
    build = site.page(".. configdoc-envvars:: cfg\n\n:envvar:`A_LIMIT`", SOURCE)
    assert build.warnings == []
    assert build.body().find(id=build.links()["A_LIMIT"][1:])


def test_the_keyword_index(site):
    guide = """
        # Guide
        It is verbose. At first, Be careful.
        ## Logs
        Set SHOP_LOGS, or `verbose`. A graph
        break is not `self.verbose`.
        ## Code
        ```python
        cfg.max_items = NOISE_WORD
        ```
    """
    site.write({"cfg.py": SOURCE, "docs/guide.md": guide, "docs/ref.rst": "Ref\n===\n\n.. configdoc:: cfg\n"})
    build = site.page(
        ".. configdoc-index::\n   :keywords: graph break\n   :exclude-keywords: NOISE_*\n\n.. toctree::\n   :hidden:\n\n   guide\n   ref"
    )
    assert build.warnings == []
    found = {
        text_of(dt): [a["href"] for a in (*dt.select("a"), *dt.find_next("dd").select("a"))]
        for dt in build.body().select("dt")
    }
    assert found == {
        "A_LIMIT": ["ref.html#envvar-A_LIMIT"],
        "cores": ["ref.html#cfg.cores"],
        "debug": ["ref.html#cfg.verbose"],
        "graph break": ["guide.html#logs"],
        "max_items": ["ref.html#cfg.max_items", "guide.html#code"],
        "SHOP_LOGS": ["guide.html#logs", "ref.html#cfg.max_items"],
        "SHOP_VERBOSE": ["ref.html#envvar-SHOP_VERBOSE"],
        "verbose": ["ref.html#cfg.verbose", "guide.html#logs"],
    }
    assert list(found) == sorted(found, key=str.lower)


def test_changes_follow_the_dump_and_the_source(site):
    site.write({"cfg.py": "a = 1\ngone = 2\n"}).write(
        {"docs/old.json": run_command("dump", "cfg", cwd=site.root).stdout}
    )
    build = site.page(".. configdoc-changes:: cfg\n   :since: old.json\n\n.. configdoc:: cfg", "a = 5\nb = 3\n")
    items = [text_of(item) for item in build.body().select("li")]
    assert items == ["a: default changed from 1 to 5", "gone: removed", "b: added, with the default 3"]
    assert build.links() == {"a": "#cfg.a", "b": "#cfg.b"}
    (warning,) = site.write({"docs/old.json": "{"}).build().warnings
    assert warning.startswith("docs/index.rst:5: WARNING: old.json: not a dump")


def test_source_links(site):
    site.configure(source_url="https://example.org/{path}#L{line}")
    assert site.page(".. configdoc-option:: cfg.cores", SOURCE).links() == {"[source]": "https://example.org/cfg.py#L6"}
    site.configure(
        ["sphinx.ext.linkcode"],
        "def linkcode_resolve(domain, info): return 'https://example.org/{module}/{fullname}'.format(**info)",
    )
    (link,) = site.build(fresh=True).body().select("a.reference")
    assert link["href"] == "https://example.org/cfg/cores"


def test_assets_load_only_where_they_are_needed(site):
    site.write(
        {
            "cfg.py": SOURCE,
            "docs/a.rst": "A\n=\n\n.. configdoc:: cfg\n",
            "docs/b.rst": "B\n=\n\n.. configdoc-summary:: cfg\n",
        }
    )
    build = site.build()
    loaded = {
        name: [kind for kind in ("css", "js") if f"configdoc.{kind}" in str(build.soup(name).head)]
        for name in ("index", "a", "b")
    }
    assert loaded == {"index": [], "a": ["css", "js"], "b": ["css", "js"]}


def test_the_words_can_be_translated(site):
    catalog = (
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\nmsgid "an integer"\nmsgstr "eine Ganzzahl"\n'
    )
    site.configure(more="language = 'de'").write({"docs/locales/de/LC_MESSAGES/sphinx_configdoc.po": catalog})
    site.write({"cfg.py": SOURCE, "docs/index.rst": ".. configdoc:: cfg\n"})
    subprocess.run([sys.executable, "-m", "sphinx", "-qW", "docs", "html"], cwd=site.root, check=True)
    assert "eine Ganzzahl" in (site.root / "html/index.html").read_text(encoding="utf-8")
    assert 'msgid "an integer"' in (ROOT / "sphinx_configdoc/locale/sphinx_configdoc.pot").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "builder", ["latex", "man", "text", "epub", "singlehtml", "dirhtml", "gettext", "texinfo", "xml"]
)
def test_other_builders_keep_the_content(site, builder):
    many = "".join(f"option{n} = {n}\n" for n in range(20)) + f"long = {['many words'] * 70}\n"
    body = "Ref\n===\n\n.. configdoc:: cfg\n   :cross-cutting: verbose\n\n.. configdoc-summary:: cfg\n\n.. configdoc-envvars::\n\n.. configdoc-index::\n"
    build = site.write({"cfg.py": SOURCE + many, "docs/ref.rst": body}).build(builder)
    assert build.warnings == []
    if builder == "epub":
        content = zipfile.ZipFile(next(build.out.glob("*.epub"))).read("ref.xhtml")
    else:
        content = b" ".join(
            data
            for name, data in build.files().items()
            if not name.endswith((".js", ".txt") if "html" in builder else ".js")
        )
    words = (
        [b"Log every lookup"]
        if builder == "gettext"
        else [b"Log every lookup", b"option19", b"an integer", b"What to set", b"many words"]
    )
    assert [word for word in words if word not in content] == []


def test_beside_other_extensions(site):
    rows = b"int py:class 1 int.html -\n"
    site.write(
        {"docs/py.inv": b"# Sphinx inventory version 2\n# Project: P\n# Version: 1\n# zlib\n" + zlib.compress(rows)}
    )
    builtin = ("autodoc", "napoleon", "intersphinx", "viewcode", "linkcode", "autosectionlabel")
    more = "intersphinx_mapping = {'py': ('https://example.org', 'py.inv')}\nlinkcode_resolve = lambda domain, info: None\n"
    more += f"import sys; sys.path.insert(0, {str(site.root)!r})\nsuppress_warnings = ['config.cache']"
    site.configure([*(f"sphinx.ext.{name}" for name in builtin), "sphinx_design", "sphinx_copybutton"], more)
    site.write({"cfg.py": f"open({str(site.root / 'ran')!r}, 'w')\n# --- Sizes ---\nsize: int = 1\nodd: Unknown = 2\n"})
    site.write(
        {
            "docs/a.rst": "A\n=\n\n.. configdoc:: cfg\n",
            "docs/b.rst": "B\n=\n\n.. configdoc:: cfg\n\n.. dropdown:: More\n\n   .. configdoc:: cfg\n",
        }
    )
    build = site.build()
    assert build.warnings == []
    assert build.links("a") == {"int": "https://example.org/int.html"}
    assert not (site.root / "ran").exists()
    assert not [name for _, name in build.inventory() if "sizes" in name]


def test_columns_and_defaults_of_the_summary(site):
    address = "https://example.org/" + "a" * 50 + "/{}/" + "z" * 50
    source = f"mode: int = 0o644\none = {address.format(1)!r}\ntwo = {address.format(2)!r}\nmany = {[1234] * 40}\n"
    build = site.page(".. configdoc-summary:: cfg\n   :columns: default, name, type, descripton", source)
    (warning,) = build.warnings
    assert "did you mean 'description'" in warning
    titles, mode, one, two, many = rows(build)
    assert (titles, mode) == (["Default", "Option", "Type"], ["0o644", "mode", "int"])
    assert (one[0], two[0]) == (repr(address.format(1)), repr(address.format(2)))
    assert "…" in many[0]


def test_options_of_one_name_are_told_apart(site):
    source = "import os\nclass A:\n    verbose = os.getenv('V')\nclass B:\n    verbose = os.getenv('V') == '1'\n"
    build = site.page(".. configdoc-envvars:: cfg:A cfg:B", source)
    (_, effect, options) = rows(build)[1]
    assert options == "cfg.A.verbose, cfg.B.verbose"
    assert effect.startswith("cfg.A.verbose: text, used as it is. cfg.B.verbose: 1 turns it on")


def test_the_keyword_index_counts_what_readers_see(site):
    guide = """
        Guide
        =====

        Print
        -----

        .. only:: text

           Set ``verbose`` or PAPER_SIZE.

        Other calls
        -----------

        ``run(["ls"], verbose=True, max_items=len(x))``

        Own calls
        ---------

        ``cfg.patch(verbose=True)``
    """
    site.write({"cfg.py": SOURCE, "docs/guide.rst": guide, "docs/ref.rst": "Ref\n===\n\n.. configdoc:: cfg\n"})
    build = site.page(".. configdoc-index::\n\n.. toctree::\n   :hidden:\n\n   guide\n   ref")
    assert [link for link in build.links().values() if link.startswith("guide")] == ["guide.html#own-calls"]
    assert "PAPER_SIZE" not in text_of(build.body())
    assert "PAPER_SIZE" in (site.build("text").out / "index.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("other", ["b = 1\n", "a = 2\n"], ids=["other names", "the same names"])
def test_changes_show_code_and_refuse_another_target(site, other):
    site.write({"cfg.py": "a = 1\n", "other.py": other})
    site.write({f"docs/{name}.json": run_command("dump", name, cwd=site.root).stdout for name in ("cfg", "other")})
    page = ".. configdoc-changes:: cfg\n   :since: cfg.json\n\n.. configdoc-changes:: cfg\n   :since: other.json"
    build = site.page(page, "a = 1  # Deprecated: use `c`.\n")
    (warning,) = build.warnings
    assert "other.json is a dump of other, not of cfg; give a dump of cfg" in warning
    (item,) = build.body().select("li")
    assert [text_of(code) for code in item.select("code")] == ["a", "c"]
    assert "could not be listed" in text_of(build.body())


def test_the_summary_takes_no_row_of_values_for_a_description(site):
    source = "# 1: small\n# 9: large\nsize = 1\n\n# 0: off\n# 1: on\n#\n# Whether to log.\nlog = 0"
    build = site.page(".. configdoc-summary:: cfg", source)
    cells = build.body().select(".configdoc-cell-description")
    assert [cell.get_text() for cell in cells] == ["1: small; 9: large", "Whether to log."]
