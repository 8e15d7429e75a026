"""The filter, the links and the copy buttons, in a real Chromium and four themes."""

import functools
import http.server
import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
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
# --- Text ---
greeting = os.getenv("SHOP_GREETING_WITH_A_VERY_LONG_NAME_THAT_CANNOT_BE_BROKEN_ANYWHERE", "it's  $HOME <b>")
# See https://example.org/a/very/long/address/that/goes/on/and/on/without/any/space/in/it/at/all
words = [
"""
    + '    "a word or two",\n' * 20
    + "]\n# --- Rest ---\n"
    + "".join(f"filler{n} = {n}\n" for n in range(12))
)
PAGES = {
    "docs/index.rst": "Shop\n====\n\n.. configdoc:: cfg\n\n.. toctree::\n\n   lists\n",
    "docs/lists.rst": "Lists\n=====\n\n.. configdoc-summary:: cfg\n\n.. configdoc-envvars::\n\n.. configdoc-index::\n",
}
OURS = ".configdoc-filter, .configdoc-entry, .configdoc-table, .configdoc-index"


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site")).write(
        {"cfg.py": SOURCE, "a.py": "import cfg\ncfg.verbose", "b.py": "", **PAGES}
    )
    for theme in THEMES:
        site.configure(
            more=f"html_theme = {theme!r}", components={"A": ["a"], "B": ["b"]}, source_url="https://example.org/{path}"
        )
        assert site.build(out=theme).warnings == []
    handler = functools.partial(QuietHandler, directory=site.root / "_out")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        assert found, "these tests need Chromium on PATH"
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser, address):
    contexts, errors = [], []

    def visit(path="furo/index.html", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{address}/{path}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []


def shown(page):
    return page.locator(".configdoc-entry:visible .sig-name").all_inner_texts()


def search_box(page):
    return page.get_by_role("searchbox", name="Filter options")


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("filler11", ["filler11"]),
        ("shop_verbose", ["verbose"]),
        ("most_kept", ["cache_size", "most_kept"]),
        ("keep PRICES", ["cache_size", "most_kept"]),
        ("cfg.words", ["words"]),
        ("cfg", []),
        ("(<", []),
    ],
)
def test_typing_narrows_the_entries(visit, query, names):
    page = visit()
    search_box(page).press_sequentially(query)
    assert shown(page) == names
    expect(page.locator(".configdoc-filter [role=status]")).to_have_text(f"{len(names)} of 17 options")


def test_toggles_hide_empty_groups_and_live_in_the_address(visit):
    page = visit()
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
    page = visit()
    for kind, line in (
        ("Python", 'cfg.greeting = "it\'s  $HOME <b>"'),
        (
            "shell",
            """export SHOP_GREETING_WITH_A_VERY_LONG_NAME_THAT_CANNOT_BE_BROKEN_ANYWHERE='it'"'"'s  $HOME <b>'""",
        ),
    ):
        page.get_by_role("button", name=f"Copy the {kind} line that sets greeting").press("Enter")
        expect(page.locator(".configdoc-announcer")).to_contain_text(line.split("=")[0])
        assert page.evaluate("navigator.clipboard.readText()") == line


@pytest.mark.parametrize("theme", THEMES)
def test_without_the_script_the_page_is_whole_and_entries_are_as_tall(visit, theme):
    plain, scripted = (visit(f"{theme}/index.html", java_script_enabled=enabled) for enabled in (False, True))
    assert len(shown(plain)) == 17
    expect(plain.locator(".configdoc-filter")).to_be_hidden()
    heights = [
        [round(entry.bounding_box()["height"]) for entry in page.locator(".configdoc-entry").all()]
        for page in (plain, scripted)
    ]
    assert heights[0] == heights[1]


@pytest.mark.parametrize("name", ["index", "lists"])
@pytest.mark.parametrize("theme", THEMES)
def test_a_phone_does_not_scroll_sideways(visit, theme, name):
    page = visit(f"{theme}/{name}.html", viewport={"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator(OURS).evaluate_all("all => all.filter(e => e.scrollWidth > e.clientWidth + 8).length") == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["index", "lists"])
@pytest.mark.parametrize("theme", THEMES)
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
