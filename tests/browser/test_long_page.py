"""Following links on a page that is long enough for the filter to defer its entries."""

import pytest
from playwright.sync_api import expect
from support import Site

THEMES = ["furo", "pydata_sphinx_theme"]
PROSE = "# A description that takes up some lines of the page.\n" * 12


def option(number):
    heading = f"# --- Part {number // 40} ---\n" if number % 40 == 0 else ""
    kind = "tuning" if number % 4 == 0 else "other"
    return f"{heading}{PROSE}# See other_85.\n{kind}_{number} = os.getenv('SHOP_{number}')\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site")).write(
        {
            "cfg.py": "import os\n\n" + "".join(map(option, range(120))),
            "docs/index.rst": "Shop\n====\n\n:envvar:`SHOP_61`\n\n.. configdoc:: cfg\n",
        }
    )
    for theme in THEMES:
        assert site.configure(more=f"html_theme = {theme!r}").build(out=theme).warnings == []
    return site.root / "_out"


def search_box(page):
    return page.get_by_role("searchbox", name="Filter options")


def wait_until_at_top(page, anchor):
    """Some themes scroll smoothly, and keep a header in view."""
    is_at_top = (
        "id => { const top = document.getElementById(id).getBoundingClientRect().top; return top > -2 && top < 130 }"
    )
    page.wait_for_function(is_at_top, arg=anchor, timeout=15_000)
    page.wait_for_timeout(300)
    assert page.evaluate(is_at_top, anchor)


@pytest.mark.parametrize("theme", THEMES)
def test_back_restores_the_filter_and_the_place(visit, theme):
    page = visit(f"{theme}/index.html")
    search_box(page).fill("tuning_")
    link = page.locator("[id='cfg.tuning_40'] + dd a[href='#cfg.other_85']")
    page.evaluate("document.getElementById('cfg.tuning_40').scrollIntoView({behavior: 'instant'})")
    page.wait_for_timeout(300)
    link.evaluate("link => link.scrollIntoView({behavior: 'instant', block: 'center'})")
    place = link.bounding_box()["y"]
    link.click()
    wait_until_at_top(page, "cfg.other_85")
    expect(search_box(page)).to_have_value("")
    page.go_back()
    expect(search_box(page)).to_have_value("tuning_")
    expect(page.locator(".configdoc-entry:visible")).to_have_count(30)
    is_back = "([link, place]) => Math.abs(link.getBoundingClientRect().top - place) < 5"
    page.wait_for_function(is_back, arg=[link.element_handle(), place], timeout=15_000)
    page.wait_for_timeout(300)  # a smooth scroll is not quite over
    page.go_forward()
    wait_until_at_top(page, "cfg.other_85")


@pytest.mark.parametrize("by", ["contents", "address"])
def test_a_jump_after_using_the_filter_reaches_its_target(visit, by):
    page = visit("furo/index.html", viewport={"width": 1400, "height": 800})
    search_box(page).press_sequentially("of")
    if by == "contents":
        page.locator(".toc-tree a[href='#cfg-part-2']").click()
    else:
        page.evaluate("location.hash = '#cfg-part-2'")
    wait_until_at_top(page, "cfg-part-2")


@pytest.mark.parametrize("theme", THEMES)
def test_a_link_to_a_variable_shows_and_marks_its_option(visit, theme):
    page = visit(f"{theme}/index.html")
    page.locator("a[href='#envvar-SHOP_61']").first.click()
    wait_until_at_top(page, "cfg.other_61")
    signature = page.locator("[id='cfg.other_61']")
    is_uncovered = "e => { const box = e.getBoundingClientRect(); return e.contains(document.elementFromPoint(box.x + 50, box.y + 8)) }"
    assert signature.evaluate(is_uncovered)
    colour = "e => getComputedStyle(e).backgroundColor"
    assert signature.evaluate(colour) != page.locator("[id='cfg.other_62']").evaluate(colour)
