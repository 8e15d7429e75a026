"""Text from source is translated through the page's catalog, and keeps its own markup on any page."""

import pytest
from babel.messages.pofile import read_po, write_po
from support import text_of

SOURCE = """
# --- Finding files ---

# Match *.py and `glob`_ files:
#   - first *item
pattern = 1

#: Like :data:`pattern`, see `the site <https://example.org>`_ and ``code``.
other = 2
"""
GERMAN = {"Finding": "Suchen", "Match": "Nimm", "first": "erstes", "Like": "Wie"}


@pytest.mark.parametrize(("suffix", "body"), [("rst", ".. configdoc:: cfg"), ("md", "```{configdoc} cfg\n```")])
def test_a_translated_page(site, suffix, body):
    site.configure(more=f"language = 'de'\ngettext_compact = 'shop-{suffix}'").page(body, SOURCE, suffix)
    template = site.build("gettext").out / f"shop-{suffix}.pot"
    with template.open("rb") as file:
        catalog = read_po(file)
    catalog.fuzzy = False
    for message in catalog:
        word, _, rest = message.id.partition(" ")
        if word in GERMAN:
            message.string = f"{GERMAN[word]} {rest}"
    folder = site.docs / "locales/de/LC_MESSAGES"
    folder.mkdir(parents=True)
    with (folder / f"shop-{suffix}.po").open("wb") as file:
        write_po(file, catalog)

    build = site.build(fresh=True)
    assert build.warnings == []
    assert build.outline()[0] == "h2 Suchen files"
    assert build.body().select_one("#cfg-finding-files")
    assert text_of(build.entry("pattern").dd) == "Nimm *.py and glob_ files: erstes *item"
    assert text_of(build.entry("other").dd) == "Wie pattern, see the site and code."
    assert (build.links()["the site"], build.links()["pattern"]) == ("https://example.org", "#cfg.pattern")
    assert 'msgid "Match *.py' in (site.build("gettext", fresh=True).out / template.name).read_text(encoding="utf-8")
