"""A copied line finds its entry in the filter, and a long default fits the page."""

import pytest
from support import Site

SOURCE = (
    "import os\nfrom dataclasses import dataclass\n"
    "LEVELS = [f'package{n}=WARN' for n in range(30)]\n"
    f"TEXT = '{'word ' * 60}'\n"
    "@dataclass\nclass Server:\n    root: str\n"
    + "".join(f"    field{n}: int = int(os.getenv('FIELD{n}', {n}))\n" for n in range(15))
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site")).configure(more="html_theme = 'furo'")
    return site.page(".. configdoc:: cfg:Server\n\n.. configdoc:: cfg\n   :members: LEVELS, TEXT", SOURCE).out


def test_each_line_finds_its_entry_with_any_value(visit):
    page = visit("index.html")
    entries = page.locator(".configdoc-entry[data-reference='1']").all()
    assert len(entries) == 16
    for entry in entries:
        for line in filter(None, (entry.get_attribute("data-python"), entry.get_attribute("data-shell"))):
            for pasted in (line, line.rpartition("=")[0] + "=99"):
                page.get_by_role("searchbox", name="Filter options").fill(pasted)
                assert entry.is_visible(), pasted
    assert page.locator(".configdoc-entry[data-reference='1']:visible").count() == 1


def test_a_long_default_needs_no_scrolling(visit):
    page = visit("index.html", viewport={"width": 700, "height": 700})
    page.get_by_text("Show the default").click()
    blocks = page.locator(".configdoc-entry pre").all()
    assert [block.inner_text().strip().count("\n") for block in blocks] == [29, 0]
    assert all(block.evaluate("block => block.scrollWidth <= block.clientWidth") for block in blocks)
