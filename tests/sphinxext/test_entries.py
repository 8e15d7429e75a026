"""The `configdoc` directive, through real builds."""

import pytest
from support import text_of

SHOP = '''
"""Settings of the shop."""
import os

# Log every lookup.
verbose = os.environ.get("SHOP_VERBOSE", "0") == "1"
# --- Cache ---
#: Seconds, as in :data:`size`.
age: int = 300
size = 10
_secret_knob = 1
'''
SCOPED = ["h2 Cross-cutting options", "h3 Debugging", "verbose", "h2 Shop-specific options", "h3 Cache", "age", "size"]
RST = """
.. configdoc:: cfg
   :component: Shop

   .. configdoc-scope:: cross-cutting

      For **everyone**.

   .. configdoc-group:: Debugging
      :scope: cross-cutting
      :members: verb*

   .. configdoc-option:: size

      Added **text**.
"""
MYST = """
````{configdoc} cfg
:component: Shop

```{configdoc-scope} cross-cutting
For **everyone**.
```

```{configdoc-group} Debugging
:scope: cross-cutting
:members: verb*
```

```{configdoc-option} size
Added **text**.
```
````
"""


@pytest.mark.parametrize(
    "page", [MYST, MYST.replace("`", ":"), f"```{{eval-rst}}\n{RST}```\n"], ids=["fence", "colons", "eval-rst"]
)
def test_every_syntax_gives_the_same_page(site, page):
    from_rst = site.page(RST, SHOP)
    expected, inventory = str(from_rst.body()), from_rst.inventory()
    assert from_rst.outline() == SCOPED
    assert [text_of(strong) for strong in from_rst.body().select("strong")] == ["everyone", "text"]
    build = site.page(page, suffix="md")
    assert (build.warnings, from_rst.warnings) == ([], [])
    assert str(build.body()) == expected
    assert build.inventory() == inventory


def test_an_entry_is_what_autodata_gives(site):
    site.configure(["sphinx.ext.autodoc"], f"import sys; sys.path.insert(0, {str(site.root)!r})\nnitpicky = False")
    source = "#: How *many*.\ncount: int = 3\n#: A name.\nlabel = 'x'\n"

    def outputs(body):
        build = site.page(f"{body}\n\nSee :py:data:`cfg.count`.", source)
        assert build.warnings == []
        entries = build.body().select("dl.py.data")
        search = (build.out / "searchindex.js").read_text()
        return (
            ["".join(str(entry).split()) for entry in entries],
            {key: uri for key, uri in build.inventory().items() if key[0] == "py:data"},
            [str(link) for link in build.soup("genindex").select("a[href*='#cfg.']")],
            search[search.index('"objects"') :].split("]]")[0].count("count"),
            build.links()["cfg.count"],
        )

    ours = outputs(".. configdoc-option:: cfg.count\n\n.. configdoc-option:: cfg.label")
    assert ours == outputs(".. autodata:: cfg.count\n\n.. autodata:: cfg.label")
    assert len(ours[0]) == len(ours[1]) == len(ours[2]) == 2


@pytest.mark.parametrize(
    ("options", "outline"),
    [
        ("", ["verbose", "h2 Cache", "age", "size"]),
        (":members:\n   :undoc-members:\n   :show-inheritance:", ["verbose", "h2 Cache", "age", "size"]),
        (":members: cfg.size, _secret_knob", ["h2 Cache", "size", "_secret_knob"]),
        (":exclude-members: *e\n   :private-members:", ["h2 Cache", "_secret_knob"]),
        (":group-by: none\n   :member-order: alphabetical", ["age", "size", "verbose"]),
        (
            ":cross-cutting: age\n   :group-by: scope",
            ["h2 Cross-cutting options", "age", "h2 cfg-specific options", "verbose", "size"],
        ),
        (":cross-cutting: age\n   :group-by: group", ["verbose", "h2 Cache", "age", "size"]),
        (":cross-cutting: age\n   :only-scope: component", ["verbose", "h2 Cache", "size"]),
        (
            "\n   .. configdoc-group:: Mine\n      :members: size, age",
            ["h2 Mine", "size", "age", "h2 Other options", "verbose"],
        ),
    ],
)
def test_selection_and_grouping(site, options, outline):
    build = site.page(f".. configdoc:: cfg\n   {options}\n", SHOP)
    assert (build.warnings, build.outline()) == ([], outline)


def test_several_targets(site):
    site.write(
        {f"app/{name}/config.py": f"own = 1\n# configdoc: scope=cross-cutting\n{name} = 1\n" for name in ("a", "b")}
    )
    assert site.page(".. configdoc:: app.a.config app.b.config").outline() == [
        *(
            "h2 Cross-cutting options",
            "a",
            "b",
            "h2 Options of app.a.config",
            "own",
            "h2 Options of app.b.config",
            "own",
        )
    ]


def test_a_file_target_is_relative_to_the_page(site):
    site.write({"my lib/conf ig.py": "x = 1\n"})
    build = site.page('.. configdoc:: "../my lib/conf ig.py"\n   :module: shop.config')
    assert build.inventory()["py:data", "shop.config.x"] == "index.html#shop.config.x"


def test_headings_nest_under_the_writers_and_leave_their_anchors_alone(site):
    site.write({"cfg.py": SHOP, "docs/a.rst": "A\n=\n\nPart\n----\n\n.. configdoc:: cfg\n\nCache\n-----\n\nText.\n"})
    build = site.build()
    assert build.outline("a") == ["h2 Part", "verbose", "h3 Cache", "age", "size", "h2 Cache"]
    assert [link["href"] for link in build.body().select(".toctree-wrapper a")] == [
        "a.html",
        "a.html#part",
        "a.html#cfg-cache",
        "a.html#cache",
    ]


def test_contents_entries(site):
    site.write({"cfg.py": SHOP, "docs/a.rst": "A\n=\n\n.. configdoc:: cfg\n   :contents-entries:\n"})
    assert site.build().links()["age"] == "a.html#cfg.age"


def test_inside_a_note_headings_are_rubrics(site):
    build = site.page(".. note::\n\n   .. configdoc:: cfg", SHOP)
    assert (build.warnings, [text_of(p) for p in build.body().select(".note .rubric")]) == ([], ["Cache"])


def test_the_current_module_is_used_and_kept(site):
    page = ".. module:: other\n\n.. data:: size\n\n.. configdoc:: cfg\n\nAfter: :data:`size`.\n\n.. currentmodule:: cfg\n\n.. configdoc-option:: age"
    build = site.page(page, SHOP)
    assert build.warnings == []
    assert [a["href"] for a in build.body().select("a.reference") if text_of(a) == "size"] == [
        "#cfg.size",
        "#other.size",
        "#cfg.size",
    ]
    assert "Settings of the shop." in text_of(build.body())


def test_long_values_move_to_a_block(site):
    items = "".join(f'    "item number {n}",\n' for n in range(20))
    build = site.page(".. configdoc:: cfg", f"short = [\n    1,\n    2,\n]\nlong = [\n{items}]\none = (\n    1,\n)\n")
    assert [text_of(dt) for dt in build.body().select("dt")] == [
        "cfg.short = [1, 2]",
        "cfg.long = […]",
        "cfg.one = (1,)",
    ]
    assert build.entry("long").select_one("details .highlight").get_text().strip() == f"[\n{items}]"


def test_a_signature_does_not_show_a_value_that_the_code_goes_on_to_change(site):
    build = site.page(".. configdoc:: cfg", "hosts = ['a']\nhosts += ['b']\n")
    assert text_of(build.entry("hosts").dt) == "cfg.hosts = ['a', 'b']"


def test_annotation_and_no_value(site):
    page = ".. configdoc-option:: cfg.verbose\n   :annotation: = False\n\n.. configdoc-option:: cfg.age\n   :no-value:"
    assert [text_of(dt) for dt in site.page(page, SHOP).body().select("dt")] == ["cfg.verbose = False", "cfg.age: int"]


def test_no_value_keeps_the_value_out_of_the_copied_lines(site):
    source = "import os\nhost = os.getenv('SHOP_HOST', 'db.internal')\n"
    assert "db.internal" in site.page(".. configdoc:: cfg", source).entry("host").parent["data-python"]
    for body in (".. configdoc:: cfg\n   :no-value:", ".. configdoc-option:: cfg.host\n   :annotation:"):
        build = site.page(body)
        assert "db.internal" not in str(build.soup())
        assert build.entry("host").parent["data-shell"] == "export SHOP_HOST=<value>"


def test_names_that_are_no_identifiers(site):
    build = site.page(
        ".. configdoc:: cfg:D\n\n:py:data:`cfg.D.log-format`", "D = {'log-format': 1, 'größe': 2, '<b>': 3}"
    )
    assert (build.warnings, build.outline()) == ([], ["log-format", "größe", "<b>"])
    assert build.links()["cfg.D.log-format"] == "#cfg.D.log-format"
    assert len({dt["id"] for dt in build.body().select("dt")}) == 3


def test_aliases_deprecation_and_tags(site):
    source = """
        from torch.utils._config_module import Config
        # [@debug] The limit.
        limit = 8
        old = Config(alias="cfg.limit", deprecated=True, deprecation_message="use limit")
    """
    site.write({"far.py": "from torch.utils._config_module import Config\nmost = Config(alias='cfg.limit')\n"})
    build = site.page(".. configdoc:: cfg far", source)
    assert build.facts("limit") == "Also called old, far.most Tags: debug"
    assert text_of(build.entry("old")) == "cfg.old = 8 The limit. Deprecated: use limit Alias of limit"
    assert build.entry("old").select_one("div.deprecated .versionmodified")
    assert build.links()["limit"] == "#cfg.limit"


@pytest.mark.parametrize(
    ("body", "line", "code", "words"),
    [
        (".. configdoc:: cfgg", 4, "target", "did you mean 'cfg'"),
        (".. configdoc:: cfg\n   :members: age, sise", 4, "members", "did you mean 'size'"),
        (".. configdoc:: cfg\n   :only-scope: componnent", 4, "directive", "did you mean 'component'"),
        (".. configdoc:: cfg\n   :group-by: scopes", 4, "directive", "did you mean 'scope'"),
        (".. configdoc:: cfg\n   :only-scope: cross-cutting", 4, "empty", "nothing to show"),
        (".. configdoc:: cfg\n\n   .. configdoc-scope:: crosscutting\n\n      Kept.", 6, "directive", "did you mean"),
        (".. configdoc:: cfg\n\n   .. configdoc-option:: aeg", 6, "members", "did you mean 'age'"),
        (
            ".. configdoc:: cfg\n\n   .. configdoc-group:: A\n      :members: age\n\n   .. configdoc-group:: B\n      :members: a*",
            9,
            "claimed",
            "age is in both 'A' and 'B'",
        ),
        (".. configdoc-group:: Lost\n\n   Kept.", 4, "directive", "only inside"),
        (".. configdoc-option:: cfg.sise", 4, "members", "did you mean 'cfg.size'"),
        (".. configdoc-option:: cfg.size\n   :annotation: = 64", 5, "annotation", "the source says = 10"),
        (".. configdoc::", 4, "directive", "needs a target"),
        (".. configdoc:: nothing", 4, "empty", "has no options"),
        (".. configdoc:: shy", 4, "empty", "shy has only private options"),
    ],
)
def test_bad_input_gives_one_typed_warning(site, body, line, code, words):
    build = site.write({"nothing.py": "import os\n", "shy.py": "_x = 1\n"}).page(f"{body}\n\nThe rest.\n", SHOP)
    (warning,) = build.warnings
    assert warning.startswith(f"docs/index.rst:{line}: WARNING")
    assert words in warning
    assert "The rest." in text_of(build.body())
    assert ("Kept." in text_of(build.body())) == ("Kept." in body)
    assert site.configure(more=f"suppress_warnings = ['configdoc.{code}']").build(fresh=True).warnings == []


def test_a_fault_in_the_source_is_reported_once_at_its_own_line(site):
    site.write({"cfg.py": "a = 1\nb = = 2\n", **{f"docs/{n}.rst": f"{n}\n=\n\n.. configdoc:: cfg\n" for n in "ab"}})
    build = site.build()
    (warning,) = build.warnings
    assert warning.startswith("cfg.py:2: WARNING: syntax error")
    assert "could not be read" in text_of(build.body("a"))


def test_a_hint_that_matches_nothing_is_reported_at_its_line(site):
    build = site.configure(targets={"cfg": {"exclude": ["NOPE"]}}).page(".. configdoc:: cfg", SHOP)
    assert [warning.split(": WARNING")[0] for warning in build.warnings] == ["docs/conf.py:6"]


def test_a_mistyped_setting_is_reported_at_its_line(site):
    build = site.configure(markup="rest", serch_paths=["x"]).page(".. configdoc:: cfg", SHOP)
    assert [warning.split(": WARNING")[0] for warning in build.warnings] == ["docs/conf.py:6", "docs/conf.py:7"]
    assert "age" in build.outline()
