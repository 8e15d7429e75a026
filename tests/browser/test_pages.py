"""The filter, the links and the copy buttons, in a real Chromium and four themes."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import Site

THEMES = ["alabaster", "furo", "pydata_sphinx_theme", "sphinx_rtd_theme"]
SOURCE = (
    """
import os
from torch.utils._config_module import Config
# Say more. See also cache_size. [@debug]
verbose = os.getenv("SHOP_VERBOSE") == "1"  # configdoc: scope=cross-cutting
# --- Cache ---
# The most prices to keep.
cache_size = 10
most_kept = Config(alias="cfg.cache_size", deprecated=True)
# --- Text for TheShopWindowAndEveryOtherPlaceThatShowsIt ---
greeting = os.getenv("SHOP_GREETING_WITH_A_VERY_LONG_NAME_THAT_CANNOT_BE_BROKEN_ANYWHERE", "it's  $HOME <b>")
# See https://example.org/a/very/long/address/that/goes/on/and/on/without/any/space/in/it/at/all
words = [
"""
    + '    "a word or two",\n' * 20
    + "]\n# --- Rest ---\nassume_static_by_default_for_every_shape = 'x86'\n"
    + "".join(f"filler{n} = {n}\n" for n in range(1, 12))
)
DUMP = {
    "format": 1,
    "target": "tool",
    "options": [
        {"name": "jobs", "default": "4", "flags": ["-j", "--parallel-runs"], "constraints": {"minimum": 1}},
        {"name": "inner_name", "key": "outer", "choices": ["a", "b"], "choice_descriptions": ["First.", "Second."]},
        *({"name": f"spare{number}"} for number in range(13)),
    ],
}
PAGES = {
    "docs/tool.rst": "Tool\n====\n\n.. configdoc:: ../tool.json\n   :object-type: envvar\n",
    "docs/index.rst": "Shop\n====\n\n.. configdoc:: cfg\n\n.. toctree::\n\n   lists\n   tool\n",
    "docs/lists.rst": "Lists\n=====\n\n.. configdoc-summary:: cfg\n\n.. configdoc-envvars::\n\n.. configdoc-index::\n",
}
OURS = ".configdoc-filter, .configdoc-entry, .configdoc-table, .configdoc-index"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site")).write(
        {"cfg.py": SOURCE, "a.py": "import cfg\ncfg.verbose", "b.py": "", "tool.json": json.dumps(DUMP), **PAGES}
    )
    for theme in THEMES:
        site.configure(
            more=f"html_theme = {theme!r}", components={"A": ["a"], "B": ["b"]}, source_url="https://example.org/{path}"
        )
        assert site.build(out=theme).warnings == []
    return site.root / "_out"


def shown(page):
    return page.locator(".configdoc-entry:visible .sig-name").all_inner_texts()


def search_box(page):
    return page.get_by_role("searchbox", name="Filter options")


QUERIES = [
    ("filler11", ["filler11"]),
    ("shop_verbose", ["verbose"]),
    ("most_kept", ["cache_size", "most_kept"]),
    ("keep PRICES", ["cache_size", "most_kept"]),
    ("cfg.words", ["words"]),
    ("cfg", []),
    ("(<", []),
    ("cache-size", ["verbose", "cache_size", "most_kept"]),
    ("export SHOP_VERBOSE=1", ["verbose"]),
    ("$SHOP_VERBOSE", ["verbose"]),
    ("cfg.filler7 = 8", ["filler7"]),
    ('"x86"', ["assume_static_by_default_for_every_shape"]),
    ("ShopWindow", ["greeting", "words"]),
    ("specific", []),
    ("source", []),
]


def test_typing_narrows_the_entries(visit):
    page = visit("furo/index.html")
    for query, names in QUERIES:
        search_box(page).fill(query)
        assert (query, shown(page)) == (query, names)
        expect(page.locator(".configdoc-filter [role=status]")).to_have_text(f"{len(names)} of 17 options")


def test_the_filter_finds_flags_and_keys_of_any_object_type(visit):
    page = visit("furo/tool.html")
    for query, name in (("-j", "jobs"), ("--parallel-runs=2", "jobs"), ("outer", "outer"), ("inner_name", "outer")):
        search_box(page).clear()
        search_box(page).press_sequentially(query)
        assert (query, shown(page)) == (query, [name])
    assert page.locator(".configdoc-copy").count() == page.locator("[data-python], [data-shell]").count()


def test_toggles_hide_empty_groups_and_live_in_the_address(visit):
    page = visit("furo/index.html")
    search_box(page).fill("cache_size")
    page.get_by_label("Hide deprecated").check()
    page.get_by_label("Cross-cutting", exact=True).uncheck()
    for _ in range(2):
        assert shown(page) == ["cache_size"]
        assert page.locator(".configdoc-section:visible").evaluate_all("all => all.map(s => s.id)") == [
            "cfg-component",
            "cfg-cache",
        ]
        page.reload()
    assert "filter=cache_size" in page.url


def test_a_link_reveals_a_hidden_entry(visit):
    page = visit("furo/index.html?filter=say")
    assert shown(page) == ["verbose"]
    page.locator(".configdoc-entry:visible a[href='#cfg.cache_size']").click()
    expect(page.locator("[id='cfg.cache_size']")).to_be_in_viewport()
    expect(search_box(page)).to_have_value("")
    expect(visit("furo/index.html?filter=say#cfg.filler11").locator("[id='cfg.filler11']")).to_be_in_viewport()


def test_copying_by_keyboard(visit):
    page = visit("furo/index.html")
    for kind, line in (
        ("Python", 'cfg.greeting = "it\'s  $HOME <b>"'),
        (
            "shell",
            """export SHOP_GREETING_WITH_A_VERY_LONG_NAME_THAT_CANNOT_BE_BROKEN_ANYWHERE='it'"'"'s  $HOME <b>'""",
        ),
    ):
        page.get_by_role("button", name=f"Copy the {kind} line that sets greeting").press("Enter")
        message = page.locator(".configdoc-announcer")
        expect(message).to_have_text(f"Copied: {line}")
        expect(message).to_be_in_viewport(ratio=1)
        assert message.bounding_box()["height"] > 20
        assert page.evaluate("navigator.clipboard.readText()") == line


@pytest.mark.parametrize("theme", THEMES)
def test_without_the_script_the_page_is_whole_and_entries_are_as_tall(visit, theme):
    plain, scripted = (visit(f"{theme}/index.html", java_script_enabled=enabled) for enabled in (False, True))
    assert len(shown(plain)) == 17
    expect(plain.locator(".configdoc-filter")).to_be_hidden()
    measure = "all => all.map(entry => entry.offsetHeight)"
    heights = [page.locator(".configdoc-entry").evaluate_all(measure) for page in (plain, scripted)]
    assert heights[0] == heights[1]


#: The lines of an element's text, as the browser has broken them.
LINES = """element => {
    const lines = new Map();
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        [...walker.currentNode.data].forEach((character, index) => {
            const range = new Range();
            range.setStart(walker.currentNode, index);
            range.setEnd(walker.currentNode, index + 1);
            const top = Math.round([...range.getClientRects()].at(-1).top);
            lines.set(top, (lines.get(top) ?? "") + character);
        });
    }
    return [...lines.values()];
}"""


def assert_fits_and_breaks_at_joints(page, name):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 8).map(e => e.textContent)"
    assert page.locator(f"{OURS}, .configdoc-section > :is(h2, h3)").evaluate_all(too_wide) == []
    *lines, _last = name.evaluate(LINES)
    assert lines
    assert all(line.endswith("_") for line in lines), lines
    name.select_text()
    assert page.evaluate("getSelection().toString()").strip() == "assume_static_by_default_for_every_shape"


@pytest.mark.parametrize("theme", THEMES)
def test_entries_on_a_phone(visit, theme):
    page = visit(f"{theme}/index.html", viewport={"width": 360, "height": 700}, has_touch=True)
    assert_fits_and_breaks_at_joints(page, page.locator(".sig-name", has_text="assume"))
    boxes = page.locator(".configdoc-copy").evaluate_all("all => all.map(e => [e.offsetWidth, e.offsetHeight])")
    assert min(map(min, boxes)) >= 44
    lefts = page.locator(".configdoc-label + span").evaluate_all("all => all.map(e => e.getBoundingClientRect().left)")
    assert len(lefts) > 3
    assert len(set(lefts)) == 1
    page.get_by_role("button", name="Copy the shell line that sets verbose").tap()
    expect(page.get_by_text("Copied: export SHOP_VERBOSE=1")).to_be_in_viewport()


@pytest.mark.parametrize("theme", THEMES)
def test_lists_on_a_wide_screen_and_on_a_phone(visit, theme):
    page = visit(f"{theme}/lists.html")
    assert_fits_and_breaks_at_joints(page, page.locator(".configdoc-summary code", has_text="assume"))
    expect(page.get_by_text("marks each component")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    labels = (
        page.locator("tbody tr")
        .first.locator("td")
        .evaluate_all("all => all.map(cell => getComputedStyle(cell, '::before').content)")
    )
    assert labels[1:4] == ['"Default"', '"Variable"', '"Description"']


@pytest.mark.parametrize("name", ["index", "lists"])
@pytest.mark.parametrize(
    ("theme", "scheme"), [*((theme, "light") for theme in THEMES), ("furo", "dark"), ("pydata_sphinx_theme", "dark")]
)
def test_axe_finds_nothing_in_our_markup(visit, theme, name, scheme):
    page = visit(f"{theme}/{name}.html", color_scheme=scheme)
    # The colours of signatures, links, code and notes are the theme's own choice.
    theme_coloured = ("color-contrast", "link-in-text-block")
    results = Axe().run(
        page, context={"include": [[OURS]]}, options={"rules": {rule: {"enabled": False} for rule in theme_coloured}}
    )
    assert results.violations_count == 0, results.generate_report()
    ours = {
        "include": [[".configdoc-filter, .configdoc-facts, .configdoc-copy, .configdoc-table"]],
        "exclude": [["a, code"]],
    }
    results = Axe().run(page, context=ours, options={"runOnly": ["color-contrast"]})
    assert results.violations_count == 0, results.generate_report()
