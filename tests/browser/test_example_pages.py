"""Each page of the example site, in a browser."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect
from support import ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    subprocess.run([sys.executable, "-m", "sphinx", "-qW", "example_docs", folder], cwd=ROOT, check=True)
    return folder


def test_no_page_raises_an_error_and_each_line_has_its_button(visit, folder, address):
    page = visit("index.html", viewport={"width": 360, "height": 700})
    buttons = {}
    for path in sorted(folder.glob("*.html")):
        page.goto(f"{address}/{path.name}")
        lines = page.locator("[data-python]").count() + page.locator("[data-shell]").count()
        buttons[path.stem] = page.locator(".configdoc-copy").count()
        assert buttons[path.stem] == lines, path.name
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path.name
    assert buttons["publishing"] > 0


@pytest.mark.parametrize("term", ["KILN_MINIFY", "KILN_UPLOAD_ATTEMPTS", "upload_attempts", "kiln", "KILN_CACHE_SIZE"])
def test_each_search_result_loads_and_the_first_marks_the_name(visit, term):
    page = visit(f"search.html?q={term}")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    page.wait_for_load_state("networkidle")
    page.locator("ul.search a").first.click()
    expect(page.locator("[role=main] .highlighted:visible").first).to_have_text(term, ignore_case=True)
