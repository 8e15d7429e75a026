"""The wording that pages and exports share."""

import pytest

from sphinx_configdoc.content.entry import deprecation, entry_content, limits
from sphinx_configdoc.content.env_effects import what_to_set
from sphinx_configdoc.content.phrases import as_text
from sphinx_configdoc.content.plain_text import first_sentence
from sphinx_configdoc.model.entry import Entry, EnvVar, Event, Option


def entry(history=(), kind="attribute", **facts):
    option = Option(name="x", **facts)
    return Entry(option=option, module="cfg", qualname="x", path="cfg.py", history=history, kind=kind)


def facts(**given):
    return [as_text(row.as_phrase()) for row in entry_content(entry(**given)).rows]


@pytest.mark.parametrize(
    ("type_", "constraints", "words"),
    [
        ("int", {"minimum": 1, "maximum": 64}, "From 1 to 64"),
        ("int", {"minimum": 0}, "At least 0"),
        ("float", {"exclusive_minimum": 0, "maximum": 1.5}, "More than 0 and at most 1.5"),
        ("int", {"exclusive_maximum": 0, "multiple_of": 2}, "Less than 0; a multiple of 2"),
        ("str", {"min_length": 1, "pattern": "^a{2}"}, "Not empty; matches ^a{2}"),
        ("str | None", {"min_length": 2, "max_length": 2}, "Exactly 2 characters"),
        ("list[str]", {"min_length": 0, "max_length": 1}, "At most 1 item"),
        ("bytes", {"min_length": 2, "max_length": 8}, "Length: from 2 to 8"),
        ("list", {"min_length": 0}, ""),
    ],
)
def test_limits(type_, constraints, words):
    assert as_text(limits(Option(name="x", type=type_, constraints=constraints), str)) == words


HISTORY = (Event("added", "1.0"), Event("renamed", "2.0", "old"), Event("changed", "5.0", "False"))
RENAMED = "Renamed in 2.0: it was called old"
CHANGED = "Changed in 5.0: the default was False"


@pytest.mark.parametrize(
    ("given", "events"),
    [
        ({}, ["Added in 1.0", RENAMED, CHANGED]),
        ({"added": "0.9"}, ["Added in 0.9", RENAMED, CHANGED]),
        ({"added": "0.9", "description": ".. versionadded:: 0.9"}, [RENAMED, CHANGED]),
        ({"description": ".. versionchanged:: 5.0.0\n   Now on."}, ["Added in 1.0", RENAMED]),
        ({"description": ".. versionchanged:: 5.1"}, ["Added in 1.0", RENAMED, CHANGED]),
        ({"history": (Event("added_after", "5.2"),)}, ["Added after 5.2"]),
        ({"history": (Event("changed", "3"),)}, ["Changed in 3: the default was different"]),
    ],
)
def test_history_repeats_nothing(given, events):
    assert facts(**{"history": HISTORY, **given}) == ["History: " + "; ".join(events)]


@pytest.mark.parametrize(
    ("message", "history", "notice"),
    [
        ("", (), "Deprecated."),
        ("and has no effect", (), "Deprecated: It has no effect."),
        ("Deprecated in favour of y.", (), "Deprecated in favour of y."),
        ("Use y.", (Event("deprecated", "3.1"),), "Deprecated since 3.1: Use y."),
        ("Deprecated since 2.0.", (Event("deprecated", "3.1"),), "Deprecated since 2.0."),
    ],
)
def test_a_deprecation_is_a_whole_sentence_and_is_told_once(message, history, notice):
    assert "".join(deprecation(entry(history), message, str)) == notice
    assert facts(history=history, deprecated=message) == []


def test_where_the_value_is_not_shown_neither_is_an_earlier_one():
    (row,) = entry_content(entry(HISTORY), shows_value=False).rows
    fact = row.as_phrase()
    assert as_text(fact).endswith(f"{RENAMED}; Changed in 5.0: the default was different")


def test_a_flag_that_is_the_name_is_not_repeated():
    assert (facts(key="--x", flags=("--x",)), facts(flags=("--x",))) == ([], ["Flag: --x"])


@pytest.mark.parametrize(
    ("given", "variable", "words"),
    [
        ({"expression": 'getenv("V", "").rstrip("/")'}, {}, 'read as getenv("V", "").rstrip("/")'),
        ({"required": True}, {"other_text": "text"}, "required; text, used as it is"),
        (
            {"required": True, "kind": "field"},
            {"other_text": "json"},
            "required, unless the option is set in another way; JSON",
        ),
        ({"default": "'a'"}, {"values": {"1": "'a'"}, "otherwise": "'a'"}, "on its own, no text changes the default"),
        ({"default": "'a'"}, {"values": {"1": "'b'"}, "otherwise": "'b'"}, "any non-empty text gives 'b'"),
        ({"default": "1"}, {"values": {"": "2"}}, "an empty text gives 2"),
    ],
)
def test_what_to_set(given, variable, words):
    variable = EnvVar(name="V", **variable)
    assert as_text(what_to_set(entry(env=(variable,), **given), variable, str)) == words


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (".. versionadded:: 2.0\n\nThe size. In bytes.", "The size."),
        ("The size\n.. versionadded:: 2.0", "The size"),
        ("**Experimental**\n\nUse the *new* parser. It is fast.", "Experimental. Use the new parser."),
        (
            "Takes approx. 5 MB, i.e. 1 page, or max. 3 in the U.S. Army. More.",
            "Takes approx. 5 MB, i.e. 1 page, or max. 3 in the U.S. Army.",
        ),
        ("RemovedInShop3Warning.\nSend mail. Or not.", "Send mail."),
        ("Split at `. A` and **kwargs or *.py, 2 * 3 * 4. More.", "Split at `. A` and **kwargs or *.py, 2 * 3 * 4."),
        ("See [the guide](https://example.org/a). More.", "See the guide."),
        (":type: int\n\nFor example::\n\n    x = 1", "For example."),
        (".. note:: Only this.", ""),
    ],
)
def test_the_first_sentence(text, sentence):
    assert first_sentence(text) == sentence


@pytest.mark.parametrize(
    ("kind", "label"), [("str", "One of"), ("Settings", "One of"), ("list[str]", "Any of"), ("tuple | None", "Any of")]
)
def test_a_collection_takes_any_of_its_choices(kind, label):
    option = Option(name="x", type=kind, choices=("a", "b"))
    (row,) = entry_content(Entry(option=option, module="cfg", qualname="x", path="")).rows
    assert as_text(row.as_phrase()) == f"{label} 'a', 'b'"
