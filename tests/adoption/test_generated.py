"""Flask's and Scrapy's settings, generated with the prose of their pages, keep every link and every anchor."""

import re
import textwrap
from collections import Counter
from urllib.parse import urljoin

from support import text_of

import sphinx_configdoc

FLASK = "flask.app:Flask.default_config"
SCRAPY = "scrapy.settings.default_settings"
#: A `py:data` directive, and its indented text.
FLASK_ENTRY = re.compile(r"^\.\. py:data:: (\w+)\n((?:\n|    .*\n)*)", re.MULTILINE)
#: A `setting` marker, any other markers, and the title of the section that they stand above.
SCRAPY_HEAD = re.compile(r"^\.\. setting:: (\w+)\n((?:\.\. .*\n)*)\n\1\n[-^]+\n", re.MULTILINE)


def reference(target, options, texts, declared):
    """One `configdoc` that shows just the options that have a text."""
    lines = [f".. configdoc:: {target}", *(f"   {option}" for option in options)]
    lines.append(f"   :members: {' '.join(name for name in texts if name in declared)}")
    for name, text in texts.items():
        flag = ":replace:" if name in declared else ":undeclared:"
        lines += [
            "",
            f"   .. configdoc-option:: {name}",
            f"      {flag}",
            "",
            textwrap.indent(text.strip("\n"), " " * 6),
        ]
    return "\n".join(lines) + "\n\n"


def declared_in(copy, target):
    return {option.name for option in sphinx_configdoc.load(target, search_paths=[copy.root]).options}


def links_to(build, page):
    """How often each page of the site links to each anchor of one page. Permalinks and sidebars do not count."""
    links = Counter()
    for path in build.out.rglob("*.html"):
        name = path.relative_to(build.out).as_posix()
        html = path.read_text(encoding="utf-8")
        body = html[html.find('role="main"') :].partition('role="navigation"')[0]
        for href in re.findall(r'<a (?![^>]*headerlink)[^>]*?href="([^"]*#[^"]+)"', body):
            target, _, anchor = urljoin(name, href).partition("#")
            if target == f"{page}.html":
                links[name, anchor] += 1
    return links


class Snapshot:
    """What a build offers of one page, to readers and to other projects."""

    def __init__(self, build, page):
        self.links = links_to(build, page)
        self.inventory = build.inventory()
        # Sphinx numbers the ids of index markers and of repeated titles anew in each build.
        ids = [element["id"] for element in build.body(page).select("[id]")]
        self.anchors = {anchor for anchor in ids if not re.fullmatch(r"id\d+|index-\d+", anchor)}
        self.paragraphs = {text_of(paragraph) for paragraph in build.body(page).select("p")}
        self.warnings = {warning.partition("WARNING")[2] or warning for warning in build.warnings}


def assert_nothing_is_lost(before, after):
    assert after.warnings <= before.warnings
    assert before.inventory.items() <= after.inventory.items()
    assert before.anchors <= after.anchors
    assert before.paragraphs <= after.paragraphs
    lost = before.links - after.links
    assert [link for link in lost if link[1] in before.anchors] == []


def test_flask(project):
    flask = project("flask").configure("configdoc_require = ['description', 'entry']")
    before = Snapshot(flask.build(), "config")

    page = flask.docs / "config.rst"
    text = page.read_text(encoding="utf-8")
    entries = list(FLASK_ENTRY.finditer(text))
    texts = {entry[1]: textwrap.dedent(entry[2]) for entry in entries}
    # The page says False, which is what the application makes of the declared None.
    texts["DEBUG"] = texts["DEBUG"].replace("Default: ``False``", "Default: ``None``")
    generated = reference(FLASK, [":prefix:", ":group-by: none"], texts, declared_in(flask, FLASK))
    page.write_text(text[: entries[0].start()] + generated + text[entries[-1].end() :], encoding="utf-8")
    build = flask.build()

    assert_nothing_is_lost(before, Snapshot(build, "config"))
    assert len(texts) == len(build.body("config").select(".configdoc-entry")) == 29
    assert sum(count for (_page, anchor), count in before.links.items() if anchor in texts) > 60
    assert text_of(build.body("config").select_one("#MAX_COOKIE_SIZE")) == "MAX_COOKIE_SIZE = 4093"


def test_scrapy(project):
    scrapy = project("scrapy").configure("suppress_warnings.append('configdoc.stale')")
    before = Snapshot(scrapy.build(), "topics/settings")

    page = scrapy.docs / "topics/settings.rst"
    text, ending, rest = page.read_text(encoding="utf-8").partition("Settings documented elsewhere:\n")
    opening, *parts = SCRAPY_HEAD.split(text)
    texts = {name: f"{markers}\n{prose}" for name, markers, prose in zip(*[iter(parts)] * 3, strict=True)}
    declared = declared_in(scrapy, SCRAPY)
    options = [":object-type: setting", ":group-by: none", ":member-order: alphabetical"]
    page.write_text(opening + reference(SCRAPY, options, texts, declared) + ending + rest, encoding="utf-8")
    build = scrapy.build()

    after = Snapshot(build, "topics/settings")
    assert_nothing_is_lost(before, after)
    assert len(texts) == len(build.body("topics/settings").select(".configdoc-entry")) == 105
    assert "AWS_SESSION_TOKEN" in texts.keys() - declared
    assert {"download-delay", "std-setting-DOWNLOAD_DELAY"} <= after.anchors
    assert sum(count for (_page, anchor), count in before.links.items() if anchor.startswith("std-setting-")) > 300
    signature = build.body("topics/settings").select_one("#std-setting-DOWNLOAD_DELAY")
    signature.select_one(".headerlink").decompose()
    assert text_of(signature) == "DOWNLOAD_DELAY = 0"
