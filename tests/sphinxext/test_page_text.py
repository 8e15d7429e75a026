"""What a writer adds to a reference: text, labels and undeclared options."""

import re

import pytest
from support import text_of

SOURCE = '''
"""Internal: keep this file sorted."""
# Ask Ann before tuning this.
size = 10
age = 300
'''


def test_replace_and_no_introduction_leave_the_developers_notes_out(site):
    body = (
        ".. configdoc:: cfg\n   :no-introduction:\n\n   .. configdoc-option:: size\n      :replace:\n\n      How many."
    )
    build = site.page(f"{body}\n\n.. configdoc-summary:: cfg", SOURCE)
    text = text_of(build.body())
    assert (build.warnings, "Internal" in text, "Ask Ann" in text, text.count("How many.")) == ([], False, False, 2)


@pytest.mark.parametrize("jobs", [0, 2])
def test_text_on_any_page_is_the_description(site, jobs):
    site.configure(require=["description"]).write(
        {
            "cfg.py": SOURCE,
            "docs/a.rst": "A\n=\n\n.. configdoc:: cfg\n",
            "docs/b.md": "# B\n\n```{configdoc-option} cfg.age\nDefault: `300`\n\nSeconds for *a*\n`price`. More.\n```\n",
            "docs/c.rst": "C\n=\n\n.. configdoc-summary:: cfg\n   :members: age\n",
        }
    )
    build = site.build(jobs=jobs)
    assert build.warnings == []
    assert text_of(build.body("c").select("tbody td")[-1]) == "Seconds for a price."
    (warning,) = site.write({"docs/b.md": "# B\n"}).build(jobs=jobs).warnings
    assert "age has no description" in warning


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (".. configdoc:: cfg\n\n   .. configdoc-option:: gone\n\n      Kept.", "matches no option"),
        (".. configdoc-option:: cfg.gone\n\n   Kept.", "there is no option"),
        (".. configdoc:: missing\n\n   .. configdoc-option:: size\n\n      Kept.", "missing"),
        (".. configdoc:: cfg\n   :members: age\n\n   .. configdoc-option:: size\n\n      Kept.", "leaves it out"),
        (".. configdoc:: cfg\n\n   .. configdoc-group:: G\n      :members: gone\n\n      Kept.", "matches no option"),
        (
            ".. configdoc:: cfg\n\n   .. configdoc-option:: s*\n\n      Kept.\n\n   .. configdoc-option:: size\n\n      Too.",
            "adjusted twice",
        ),
        (
            ".. configdoc:: cfg\n\n   .. configdoc-group:: G\n      :members: age\n\n      .. configdoc-option:: gone\n\n         Kept.",
            "matches no option",
        ),
        (".. configdoc:: cfg\n\n   .. configdoc-option:: size\n      :default: 3\n\n      Kept.", ":undeclared:"),
        (".. configdoc:: cfg\n\n   .. configdoc-option:: size\n      :undeclared:\n\n      Kept.", "cfg.py:3"),
        (
            ".. configdoc:: cfg\n\n   .. configdoc-group:: G\n      :members: age\n\n      .. configdoc-group:: H\n         :members: size\n\n         Kept.",
            "belongs directly inside configdoc",
        ),
        (".. configdoc-option:: cfg.size\n   :undeclared:\n\n   Kept.", "cfg.py:3"),
    ],
)
def test_text_is_kept_whatever_is_wrong(site, body, words):
    build = site.page(body, SOURCE)
    (warning,) = build.warnings
    assert words in warning
    assert text_of(build.body()).count("Kept.") == 1


def test_headings_in_an_options_text_stay_inside_its_entry(site):
    text = "One.\n\n   Details\n   ~~~~~~~\n\n   Two.\n\n   More\n   ====\n\n   Three."
    build = site.page(f".. configdoc-option:: cfg.age\n\n   {text}\n\nSee `Details`_.\n\nNext\n----\n\nEnd.", SOURCE)
    assert (build.warnings, build.outline(), build.links()) == ([], ["age", "h2 Next"], {"Details": "#details"})
    assert text_of(build.entry("age").dd) == "One. Details Two. More Three."
    assert text_of(build.entry("age").select_one("#details")) == "Details"


def test_two_groups_of_one_title_keep_their_own_texts(site):
    group = "   .. configdoc-group:: Tuning\n      :members: {0}\n      :scope: {1}\n\n      About {0}.\n\n"
    body = ".. configdoc:: cfg\n\n" + group.format("size", "cross-cutting") + group.format("age", "component")
    sections = site.page(body, SOURCE).body().select("section:has(> h3)")
    assert [text_of(section.p) for section in sections] == ["About size.", "About age."]


def test_an_undeclared_option_is_an_entry_like_any_other(site):
    site.configure(require=["entry"], source_url="https://example.org/{path}", hide_values=["*_key"])
    build = site.page(
        """
        .. configdoc:: cfg

           .. configdoc-group:: Cloud
              :members: region, age

              .. configdoc-option:: api_key
                 :undeclared:
                 :default: "hunter2"

           .. configdoc-option:: region
              :undeclared:
              :type: ``Region``
              :default: ``"eu"``

              Where the data lives.

        .. configdoc-option:: cfg.zone
           :undeclared:

        .. configdoc-option:: LOOSE
           :undeclared:
           :default: the host's name

        :data:`cfg.region` :data:`cfg.zone` :data:`LOOSE`
        """,
        SOURCE,
    )
    assert build.warnings == []
    assert build.outline() == ["h2 Cloud", "region", "age", "api_key", "h2 Other options", "size", "zone", "LOOSE"]
    assert [text_of(build.entry(name).dt) for name in ("region", "api_key", "LOOSE")] == [
        'cfg.region: Region = "eu"',
        "cfg.api_key",
        "LOOSE = the host's name",
    ]


def test_undeclared_options_in_markdown_and_in_the_summary(site):
    build = site.configure(object_type="envvar").page(
        """
        ````{configdoc} cfg
        (old-region)=
        ```{configdoc-option} region
        :undeclared:
        :default: `"eu"`
        Where the data lives.
        ```
        ````

        ```{configdoc-option} email.backend
        :undeclared:
        :separator: -
        ```

        ```{configdoc-summary} cfg
        :members: region
        ```

        {ref}`old-region` {envvar}`email-backend`
        """,
        SOURCE,
        suffix="md",
    )
    assert (build.warnings, build.outline()) == ([], ["size", "age", "region", "email-backend"])
    assert [text_of(cell) for cell in build.body().select("tbody td")] == ["region", '"eu"', "Where the data lives."]
    assert build.links()["region"] == "#old-region"


LABELLED = """
.. configdoc:: cfg

   .. configdoc-scope:: cross-cutting
      :title: For everyone
      :name: everyone

   .. configdoc-group:: Big things
      :name: big-things
      :scope: cross-cutting
      :members: size

   .. configdoc-option:: age
      :name: Age_Label

.. configdoc-option:: cfg.size
   :name: size-again
"""


@pytest.mark.parametrize("suffix", ["rst", "md"])
def test_names_are_labels_with_titles(site, suffix):
    text = f"A\n=\n{LABELLED}" if suffix == "rst" else f"# A\n\n```{{eval-rst}}{LABELLED}```\n"
    references = "B\n=\n\n:ref:`everyone` :ref:`big-things` :ref:`age_label` :ref:`size-again`\n"
    build = site.write({"cfg.py": SOURCE, f"docs/a.{suffix}": text, "docs/b.rst": references}).build()
    assert build.warnings == []
    assert build.links("b") == {
        "For everyone": "a.html#everyone",
        "Big things": "a.html#big-things",
        "age": "a.html#age-label",
        "size": "a.html#size-again",
    }
    assert text_of(build.body("a").select_one("#big-things").find_next("h3")) == "Big things"
    assert text_of(build.body("a").select_one("#age-label .sig-name")) == "age"


@pytest.mark.parametrize("builder", ["singlehtml", "latex", "texinfo", "man", "text", "gettext"])
def test_labels_and_other_types_in_other_formats(site, builder):
    site.configure(more="def setup(app): app.add_crossref_type('setting', 'setting')", object_type="setting")
    page = f"A\n=\n{LABELLED}\n   Its own words.\n\n:ref:`age_label` :setting:`size`\n"
    build = site.write({"cfg.py": SOURCE, "docs/a.rst": page}).build(builder)
    assert build.warnings == []
    assert any(b"Its own words." in content for content in build.files().values())


def test_a_label_before_a_nested_directive_follows_it(site):
    body = ".. configdoc:: cfg\n\n   .. _old-age:\n\n   .. configdoc-option:: age\n\n   Opening.\n\n:ref:`old-age`"
    build = site.page(body, SOURCE)
    assert (build.warnings, build.links()) == ([], {"age": "#old-age"})
    assert text_of(build.body().select_one("#old-age .sig-name")) == "age"


HEADINGS = {
    "cross-cutting": (
        "Cross-Cutting Configuration Options",
        {"Dynamic Shape Settings": "a", "User-Facing Limits": "b"},
    ),
    "component": ("Tracer-Specific Configuration Options", {"Capture and Errors": "c", "Debugging & Logging": "d"}),
}


def test_a_migrated_page_keeps_the_anchors_of_its_headings(site):
    site.configure(more="myst_heading_anchors = 3").write({"cfg.py": "a = b = 1\nc = 2\nd = 3\n"})
    by_hand, generated = "", ""
    for scope, (title, groups) in HEADINGS.items():
        by_hand += f"## {title}\n\n"
        generated += f"```{{configdoc-scope}} {scope}\n:title: {title}\n```\n\n"
        for group, name in groups.items():
            by_hand += f"### {group}\n\n```{{eval-rst}}\n.. data:: cfg.{name}\n```\n\n"
            generated += f"```{{configdoc-group}} {group}\n:scope: {scope}\n:members: {name}\n```\n\n"
    ending = "## Afterword\n\nSee [the shapes](#dynamic-shape-settings) and [logs](index.md#debugging--logging).\n"

    def anchors(text):
        build = site.page(text, suffix="md")
        assert build.warnings == []
        elements = build.body().select("[id]")
        assert len({element["id"] for element in elements}) == len(elements)
        titles = {element["id"]: text_of(element.find_next(re.compile("h[1-3]")) or element) for element in elements}
        return titles, {text: titles[href[1:]] for text, href in build.links().items()}

    before, links_before = anchors(by_hand + ending)
    after, links_after = anchors(f"````{{configdoc}} cfg\n{generated}````\n\n{ending}")
    assert "dynamic-shape-settings" in before
    assert before.items() <= after.items()
    assert links_after == links_before


def test_a_title_is_a_reference_name_where_it_is_free(site):
    source = "# --- Hot paths ---\na = 1\n# --- Title ---\nb = 1\n"
    build = site.page(".. configdoc:: cfg\n\nSee `Hot paths`_ and `Title`_.", source)
    assert build.warnings == []
    assert build.body().select_one(f"{build.links()['Hot paths']}").find_next("h2").get_text().startswith("Hot paths")
    assert (build.links()["Title"], len(build.body().select("#title"))) == ("#title", 1)


def test_text_from_source_may_link_to_a_heading(site):
    build = site.page(".. configdoc:: cfg", "#: See `Hot paths`_.\na = 1\n# --- Hot paths ---\nb = 1\n")
    assert (build.warnings, build.links()) == ([], {"Hot paths": "#hot-paths"})


def test_an_alias_takes_the_scope_that_the_page_gives_its_option(site):
    source = "from torch.utils._config_module import Config\nlimit = 8\nother = 1\nold = Config(alias='cfg.limit')\n"
    build = site.page(".. configdoc:: cfg\n   :cross-cutting: limit", source)
    assert build.outline() == ["h2 Cross-cutting options", "limit", "old", "h2 cfg-specific options", "other"]
    assert build.entry("old").parent["data-scope"] == "cross-cutting"


def test_every_link_in_a_pdf_has_its_label(site):
    source = "import os\na = os.getenv('SHOP_A')\nb = os.getenv('SHOP_B')\n"
    body = (
        ".. configdoc:: cfg\n   :members: a\n\n.. configdoc-envvars:: cfg\n\n.. configdoc-index::\n\n:envvar:`SHOP_B`"
    )
    site.page(body, source)
    text = next(site.build("latex").out.glob("*.tex")).read_text()
    labels = re.findall(r"\\label\{\\detokenize\{([^}]+)", text)
    links = set(re.findall(r"\\hyperref\[\\detokenize\{([^}]+)", text))
    assert {"index:envvar-SHOP_A", "index:envvars-SHOP_B"} <= links - {"index:title"} <= set(labels)
    assert len(labels) == len(set(labels))
