"""How prose from source is rendered."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Site, reading_of, text_of


def described(site, comment, prefix="# ", suffix="rst"):
    source = "".join(f"{prefix}{line}\n" for line in comment.split("\n")) + "x = 1\ndebug = 2\nmax_size = 3\n"
    page = ".. configdoc:: cfg" if suffix == "rst" else "```{configdoc} cfg\n```"
    build = site.page(page, f"import os\n{source}_v = 0\nv = os.getenv('SHOP_MODE')\n", suffix)
    return build, build.entry("x").dd


def test_the_shape_of_a_plain_comment_is_kept(site):
    comment = (
        "Choose one:\n  - first, which\n    wraps\n  - second\nSteps:\n1. one\n2. two\nFor example:\n    a = [\n        1]\n\n"
        "0: off\n1: on"
    )
    build, body = described(site, comment)
    assert build.warnings == []
    assert [text_of(item) for item in body.select("ul li")] == ["first, which wraps", "second"]
    assert [text_of(item) for item in body.select("ol li")] == ["one", "two"]
    assert body.pre.get_text().strip() == "a = [\n    1]"
    assert [text_of(line) for line in body.select(".line")] == ["0: off", "1: on"]


def test_plain_text_stays_pasteable_and_inert(site):
    line = 'Pass --flag or mode="max", *args, **kw, a_ |b| [1]_ <b>x</b> C:\\new and `stray'
    build, body = described(site, f"{line}\n\n.. raw:: html\n\n   <script>1</script>\n\n.. include:: /nowhere")
    assert build.warnings == []
    assert text_of(body.p) == line
    assert not body.select("b, script, em")


def test_links_and_code_in_plain_text(site):
    comment = (
        "See (https://example.org/a_(b)), `c d`, :py:data:`debug`, {envvar}`SHOP_MODE`, :class:`gone` and :nope:`z`."
    )
    build, body = described(site, comment)
    assert build.warnings == []
    assert [a["href"] for a in body.select("a")] == ["https://example.org/a_(b)", "#cfg.debug", "#envvar-SHOP_MODE"]
    assert [text_of(code) for code in body.select("code")] == ["c d", "debug", "SHOP_MODE", "gone", ":nope:`z`"]


def test_mentions_are_linked_but_ordinary_words_are_not(site):
    _, body = described(site, "To debug, raise max_size or `debug`, or set SHOP_MODE. Not obj.max_size or max_size().")
    assert [text_of(link) for link in body.select("a")] == ["max_size", "debug", "SHOP_MODE"]


@pytest.mark.parametrize("suffix", ["rst", "md"])
def test_doc_comments_are_rest_in_any_page(site, suffix):
    site.configure(more="default_role = 'py:obj'")
    comment = "*Really* `debug`, see site_, :ref:`gone`, lost_ and |none|.\n\n.. note:: Mind.\n\n.. _site: https://example.org"
    build, body = described(site, comment, "#: ", suffix)
    assert build.warnings == []
    assert (text_of(body.em), text_of(body.select_one(".note"))) == ("Really", "Note Mind.")
    assert [a["href"] for a in body.select("a")] == ["#cfg.debug", "https://example.org"]
    assert [text_of(code) for code in body.select("code")] == ["debug", "gone", "lost_", "|none|"]


def test_invalid_rest_warns_at_its_line_and_is_still_shown(site):
    build, body = described(site, "Fine.\n\nTakes *args.", "#: ")
    (warning,) = build.warnings
    assert warning.startswith("cfg.py:4: WARNING: this is not valid reST")
    assert text_of(body) == "Fine. Takes *args."


def test_a_deprecated_directive_without_a_version_invents_none(site):
    build, body = described(site, "Old.\n\n.. deprecated::\n   This does nothing.", "#: ")
    assert (build.warnings, text_of(body)) == ([], "Old. This does nothing. Deprecated.")


@pytest.mark.parametrize("suffix", ["rst", "md"])
@pytest.mark.parametrize(
    ("markup", "prefix", "emphasised"), [("plain", "#: ", False), ("rst", "# ", True), ("myst", "# ", True)]
)
def test_the_markup_setting(site, markup, prefix, emphasised, suffix):
    build, body = described(site.configure(markup=markup), "*Very* [far](nowhere).", prefix, suffix)
    assert (build.warnings, bool(body.em)) == ([], emphasised)


PIECES = (
    *("word", "Next", "a_b", "é", "1", "2", "- ", "* ", "1. ", "2. ", "  ", "    ", " ", " ", "\n", "\n", "\n\n", "\t"),
    *(
        "`",
        "``",
        "```",
        "*",
        "_",
        "|",
        "\\",
        ":",
        "::",
        ".. ",
        ">>> ",
        "<i>",
        "&amp;",
        "{",
        "}",
        "$",
        "%",
        "#",
        "^",
        "~",
    ),
    *(
        ":ref:",
        ":data:",
        ":math:",
        ":pep:",
        ":kbd:",
        "{doc}",
        "https://example.org/",
        "[",
        "](",
        ")",
        '"',
        "--",
        "=",
        "\\input",
    ),
)
comments = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=30
)


@settings(max_examples=max(3, settings.default.max_examples // 50))
@given(st.lists(comments, min_size=40, max_size=40))
def test_any_comment_renders_with_no_warning_and_no_lost_word(texts):
    source = "import os\n\n" + "".join(
        "".join(f"# {line}\n" for line in text.split("\n")) + f"x{number} = 1\n\n" for number, text in enumerate(texts)
    )
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder)).write({"cfg.py": source.encode()})
        build = site.page(".. configdoc:: cfg")
        assert build.warnings == []
        entries = build.body().select("dl.py.data > dd")
        for option, entry in zip(reading_of(folder).config().options, entries, strict=True):
            assert not entry.select("i")
            numbers = [
                int(ol.get("start", 1)) + index for ol in entry.select("ol") for index in range(len(ol.select("li")))
            ]
            shown = f"{entry.get_text()} {numbers}"
            words = re.findall(r"[^\W_]+", re.sub(r"(?::\w+:|\{\w+\})`", " ", option.description))
            assert [word for word in words if word not in shown] == [], option.description
        assert "\\input" not in (site.build("latex").out / "shop.tex").read_text(encoding="utf-8")
