"""A copied line finds its entry in the filter, a snippet has its header, and a long default fits the page."""

import tomllib

import pytest
from playwright.sync_api import expect
from support import Site

SOURCE = (
    "import os\nfrom dataclasses import dataclass\n"
    "LEVELS = [f'package{n}=WARN' for n in range(30)]\n"
    f"TEXT = '{'word ' * 60}'\n"
    "@dataclass\nclass Server:\n    root: str\n"
    + "".join(f"    field{n}: int = int(os.getenv('FIELD{n}', {n}))\n" for n in range(15))
)
TOOL = "quiet = False\n" + "".join(f"spare{n} = {n}\n" for n in range(14)) + "class cache:\n    folder = 'my prices'\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    hints = {"tool": {"syntax": "toml", "section": "tool.shop"}}
    site = Site(tmp_path_factory.mktemp("site")).configure(more="html_theme = 'furo'", targets=hints)
    site.write({"tool.py": TOOL, "docs/tool.rst": ":orphan:\n\nTool\n====\n\n.. configdoc:: tool"})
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


@pytest.mark.parametrize(
    ("name", "snippet", "table"),
    [
        ("quiet", "[tool.shop]\nquiet = true", {"quiet": True}),
        ("cache.folder", '[tool.shop.cache]\nfolder = "my prices"', {"cache": {"folder": "my prices"}}),
    ],
)
def test_the_snippet_of_a_config_file_has_its_table_header(visit, name, snippet, table):
    page = visit("tool.html")
    assert page.get_by_role("button", name="Copy the Python line").count() == 0
    page.get_by_role("button", name=f"Copy the lines of a config file that set {name}").click()
    expect(page.locator(".configdoc-announcer")).to_have_text(f"Copied: {snippet}")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert (copied, tomllib.loads(copied)) == (snippet, {"tool": {"shop": table}})

    page.get_by_role("searchbox", name="Filter options").press("Control+V")
    expect(page.locator(".configdoc-entry:visible .sig-name")).to_have_text([name])


def test_a_long_default_needs_no_scrolling(visit):
    page = visit("index.html", viewport={"width": 700, "height": 700})
    page.get_by_text("Show the default").click()
    blocks = page.locator(".configdoc-entry pre").all()
    assert [block.inner_text().strip().count("\n") for block in blocks] == [29, 0]
    assert all(block.evaluate("block => block.scrollWidth <= block.clientWidth") for block in blocks)
