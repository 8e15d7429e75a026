"""An entry is the object that its type's own directive gives."""

import pytest
import sphinx
from support import text_of

SOURCE = """
import os
# Seconds to wait. See RETRY_TIMES and HAND_MADE.
TIMEOUT = int(os.getenv("SHOP_TIMEOUT", "5"))
# How often to try.
RETRY_TIMES = 2
"""
TYPES = """
from sphinx import addnodes, version_info

def parse_knob(env, text, signature):
    signature += addnodes.desc_name(text, f"<{text}>")
    return text.lower()

def setup(app):
    app.add_crossref_type("setting", "setting", "pair: %s; setting")
    app.add_crossref_type("mark", "marked")
    app.add_object_type("ini", "ini-option", "%s (ini)")
    app.add_object_type("knob", "knob", "single: knobs; %s", parse_knob)
    if version_info < (7, 4):
        app.add_object_type("confval", "confval", "pair: %s; configuration value")
"""
ROLES = {"py:data": "data", "confval": "confval", "setting": "setting", "mark": "marked", "ini": "ini-option"}


def page(name, body):
    return {f"docs/{name}.rst": f"{name}\n{'=' * 20}\n\n{body}\n"}


@pytest.fixture
def shop(site):
    return site.configure(more=TYPES).write({"cfg.py": SOURCE})


def objects_of(build):
    """The inventory and the general index, without what belongs to modules and variables."""
    rows = {key: uri for key, uri in build.inventory().items() if key[0] not in ("py:module", "std:envvar")}
    links = [(text_of(a), a["href"]) for a in build.soup("genindex").select(".genindextable a[href]")]
    return rows, [link for link in links if "#module-" not in link[1] and "#envvar-" not in link[1]]


@pytest.mark.parametrize(
    ("kind", "prefix"), [*((kind, "") for kind in [*ROLES, "knob"]), ("py:data", "app."), ("confval", "shop-")]
)
def test_the_id_the_index_and_the_inventory_are_those_of_the_real_directive(shop, kind, prefix):
    names = [prefix + name for name in ("TIMEOUT", "--jobs", "peers[].url")]
    if kind == "py:data":  # its directive takes only identifiers
        names = names[:1]
    shop.write({"cfg.py": f"D = {dict.fromkeys([name.removeprefix(prefix) for name in names], 1)}"})
    target = names[0].lower() if kind == "knob" else names[0]
    link = f"See :{ROLES.get(kind, kind)}:`it <{target}>`."
    real = shop.page("".join(f".. {kind}:: {name}\n\nText.\n\n" for name in names) + link)
    expected = objects_of(real), real.links()["it"]
    ours = shop.page(f".. configdoc:: cfg:D\n   :object-type: {kind}\n   :prefix: {prefix}\n\n{link}")
    assert ours.warnings == []
    assert (objects_of(ours), ours.links()["it"]) == expected
    assert ours.body().select_one("dt")["id"] == expected[1][1:]
    assert text_of(ours.body().select_one("dt")) == ("<TIMEOUT> = 1" if kind == "knob" else f"{names[0]} = 1")


def test_the_setting_gives_the_type_in_markdown_too(shop):
    shop.configure(more=TYPES, object_type="setting")
    text = (
        "```{configdoc} cfg\n:members: TIMEOUT\n```\n\n```{configdoc-option} cfg.RETRY_TIMES\n```\n\n{setting}`TIMEOUT`"
    )
    build = shop.page(text, suffix="md")
    assert build.warnings == []
    assert build.links()["TIMEOUT"] == "#std-setting-TIMEOUT"
    assert build.inventory()["std:setting", "RETRY_TIMES"] == "index.html#std-setting-RETRY_TIMES"
    assert build.entry("RETRY_TIMES").select_one("dt #retry-times"), "the anchor of the section that it replaces"


def test_an_unknown_type_lists_the_known_ones(shop):
    build = shop.page(".. configdoc:: cfg\n   :object-type: seting")
    (warning,) = build.warnings
    assert warning.startswith("docs/index.rst:5: WARNING")
    assert "py:data, confval, envvar, ini, knob, mark, setting" in warning
    assert ("py:data", "cfg.TIMEOUT") in build.inventory()
    (warning,) = shop.configure(object_type="setting").page(".. configdoc:: cfg\n\n.. configdoc:: cfg").warnings
    assert warning.startswith("docs/conf.py:6: WARNING: there is no object type 'setting'")


@pytest.mark.parametrize("kind", ["py:data", "confval", "setting"])
def test_lists_mentions_and_source_links(shop, kind):
    shop.configure(more=TYPES, source_url="https://example.org/{path}#L{line}")
    shop.write(page("a", f".. configdoc:: cfg\n   :object-type: {kind}\n   :prefix:"))
    shop.write(page("b", f".. {kind}:: HAND_MADE\n\nText."))
    shop.write(page("lists", ".. configdoc-summary:: cfg\n\n.. configdoc-envvars::\n\n.. configdoc-index::"))
    build = shop.build()
    assert build.warnings == []
    places = {name: uri for (_kind, name), uri in build.inventory().items()}
    assert build.links("a")["RETRY_TIMES"] == places["RETRY_TIMES"].removeprefix("a.html")
    assert build.links("a")["HAND_MADE"] == places["HAND_MADE"]
    assert build.links("a")["[source]"] == "https://example.org/cfg.py#L5"
    links = [a["href"] for a in build.body("lists").select("a") if text_of(a) == "TIMEOUT"]
    assert links == [places["TIMEOUT"]] * 3
    assert "cfg.TIMEOUT" not in text_of(build.body("lists"))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", ["py:data", "ini", "setting"])
def test_the_entry_wins_over_the_real_directive_on_its_page(shop, kind, order):
    parts = [f".. {kind}:: TIMEOUT\n\nText.\n", f".. configdoc:: cfg\n   :object-type: {kind}\n   :prefix:\n"]
    build = shop.page("\n".join(parts[::order]))
    assert build.warnings == []
    rows, index = objects_of(build)
    (uri,) = [uri for (_kind, name), uri in rows.items() if name == "TIMEOUT"]
    (target,) = build.body().select(f"[id='{uri.partition('#')[2]}']")
    assert target.find_parent(class_="configdoc-entry")
    assert [href for _text, href in index].count(uri) == (2 if kind == "setting" else 1)


def test_no_index(shop):
    build = shop.page(".. configdoc:: cfg\n   :object-type: confval\n   :no-index:")
    assert not [key for key in build.inventory() if key[0] == "std:confval"]
    build = shop.page(".. configdoc:: cfg\n   :object-type: confval\n   :no-index-entry:")
    rows, index = objects_of(build)
    assert (("std:confval", "TIMEOUT") in rows, index) == (True, [])


def test_two_options_that_get_one_name_are_reported(shop):
    shop.write({"other.py": "TIMEOUT = 1\n"})
    build = shop.page(".. configdoc:: cfg other\n   :object-type: confval\n\n.. configdoc-summary:: other")
    (warning,) = build.warnings
    assert "cfg.TIMEOUT and other.TIMEOUT are both called 'TIMEOUT'" in warning
    assert build.body().select_one("table a")["href"] == "#confval-TIMEOUT-2"


def test_another_project_links_to_an_entry(shop):
    first = shop.write(page("a", ".. configdoc:: cfg\n   :object-type: setting")).build(out="first")
    mapping = {"shop": ("https://example.org/", str(first.out / "objects.inv"))}
    shop.configure(["sphinx.ext.intersphinx"], f"{TYPES}\nintersphinx_mapping = {mapping!r}")
    build = shop.write(page("a", ":setting:`TIMEOUT`")).build()
    assert build.links("a") == {"TIMEOUT": "https://example.org/a.html#std-setting-TIMEOUT"}


def test_incremental_and_parallel_builds_equal_a_clean_one(shop):
    shop.configure(more=f"{TYPES}\nnitpicky = False")
    uses = ":ini-option:`TIMEOUT` :setting:`TIMEOUT` :setting:`x.TIMEOUT` :data:`cfg.TIMEOUT`"
    shop.write(page("uses", uses) | page("lists", ".. configdoc-summary:: cfg") | page("x", "") | page("y", ""))
    shop.write(page("hand", ".. ini:: TIMEOUT\n\n.. setting:: TIMEOUT\n\nText."))
    shop.write(page("lone", ".. configdoc-option:: cfg.TIMEOUT"))
    steps = [
        page("m", ".. configdoc:: cfg\n   :object-type: setting"),
        page("m", ".. configdoc:: cfg\n   :object-type: ini"),
        page("b", ".. configdoc:: cfg\n   :object-type: setting\n   :prefix: x."),
        page("m", "Nothing.") | page("b", "Nothing."),
    ]

    def result(build):
        assert build.warnings == []
        names = [path.stem for path in sorted(shop.docs.glob("*.rst"))]
        return build.inventory(), {name: str(build.body(name)) for name in [*names, "genindex"]}

    for step in steps:
        shop.write(step)
        assert result(shop.build(out="parallel", jobs=2)) == result(shop.build(out="clean", fresh=True))


def test_a_separator_makes_keys(shop):
    source = "class Conf:\n    class broker:\n        # Where it is; see broker_pool.\n        url = 'amqp://'\n        pool = 1\n"
    body = ".. configdoc:: cfg:Conf\n   :separator: _\n   {}\n   :members: broker_url broker.pool\n\n{}"
    build = shop.page(body.format(":object-type: setting", ":setting:`broker_url`"), source)
    assert build.warnings == []
    assert (build.links()["broker_url"], build.links()["broker_pool"]) == (
        "#std-setting-broker_url",
        "#std-setting-broker_pool",
    )
    build = shop.page(body.format(":group-by: none", ":data:`cfg.Conf.broker.url`"))
    assert build.warnings == []
    assert [(dt["id"], text_of(dt)) for dt in build.body().select("dt")] == [
        ("cfg.Conf.broker.url", "broker_url = 'amqp://'"),
        ("cfg.Conf.broker.pool", "broker_pool = 1"),
    ]
    assert build.links()["broker_pool"] == "#cfg.Conf.broker.pool"
    build = shop.page(".. configdoc-option:: cfg.Conf.broker_url\n   :separator: _\n   :object-type: confval")
    assert (build.warnings, build.body().select_one("dt")["id"]) == ([], "confval-broker_url")


@pytest.mark.parametrize(
    ("option", "names"),
    [
        (":exclude-members: -*", ["peers", "peers[].url", "peers[].tags[].name"]),
        (":members: --jobs, peers[].url", ["--jobs", "peers[].url"]),
        (":members: peers[].tags[].*", ["peers[].tags[].name"]),
        (":exclude-members: peers", ["--jobs"]),
    ],
)
def test_flags_and_fields_of_lists_in_a_dump(site, option, names):
    options = ", ".join(f'{{"name": "{name}"}}' for name in ["--jobs", "peers", "peers[].url", "peers[].tags[].name"])
    site.write({"docs/data/tool.json": f'{{"format": 1, "target": "tool", "options": [{options}]}}'})
    site.configure(source_url="https://example.org/{path}")
    build = site.page(f"```{{configdoc}} data/tool.json\n{option}\n```\n", suffix="md")
    assert (build.warnings, build.outline(), build.links()) == ([], names, {})
    assert all(set(dt["id"]).isdisjoint("[] ") for dt in build.body().select("dt"))


@pytest.mark.skipif(sphinx.version_info < (7, 4), reason="confval is not built in")
def test_a_project_may_still_register_its_own_confval(shop):
    shop.configure(more="def setup(app):\n    app.add_object_type('confval', 'confval', 'own; %s', override=True)")
    build = shop.page(".. configdoc:: cfg\n   :object-type: confval\n   :members: TIMEOUT")
    assert objects_of(build)[1] == [("TIMEOUT", "index.html#confval-TIMEOUT")]
