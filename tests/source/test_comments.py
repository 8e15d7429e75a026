"""Which comment describes which option, and which are headings."""

import time

import pytest
from support import reading_of, write_files


def descriptions(options):
    return {name: option.description for name, option in options.items()}


def groups(options):
    return {name: option.group for name, option in options.items()}


def test_each_form_reaches_its_own_option(read):
    options = read('''
        #!/usr/bin/env python
        # Copyright 2020 Someone. All rights reserved.
        first = 0
        #: Above.
        a = 1
        b = 2  #: Beside.
        c = 3
        """Below."""
        # Plain, above.
        d = 4
        e = 5  # Plain, beside,
               # and carried on.
        f = 6
        g = [  # The list.
            1,  # An element.
        ]
        h = 7; i = 8  # The last on its line.
        # For maintainers.
        #: For readers,
        # carried on without the colon.
        j = 9
    ''')
    assert descriptions(options) == {
        "first": "",
        "a": "Above.",
        "b": "Beside.",
        "c": "Below.",
        "d": "Plain, above.",
        "e": "Plain, beside,\nand carried on.",
        "f": "",
        "g": "The list.",
        "h": "",
        "i": "The last on its line.",
        "j": "For readers,\ncarried on without the colon.",
    }


def test_a_neighbours_comment_is_not_borrowed(read):
    options = read("""
        def helper():
            pass
            # The end of the helper.
        a = 1
        # ^ which is odd
        b = 2
        # Detached.

        c = 3
        text = '''
        # Inside a string.
        '''
        d = 4
    """)
    assert set(descriptions(options).values()) == {""}


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("# noqa: E501", ""),
        ("# Kept.  # type: ignore[misc]", "Kept."),
        ("# pyrefly: ignore [bad-assignment]\n# Kept.", "Kept."),
        ("# Kept.\n# TODO(me): a note that\n# runs on", "Kept."),
        ("# TODO: tidy\n# Kept.", "Kept."),
        ("# Kept. TODO: tidy", "Kept."),
        ("# x = 2", ""),
        ("# Kept.\n# x = 2", "Kept."),
        ("# For example:\n# x = 2", "For example:\nx = 2"),
        ("# Modes\n# fast = 1\n# slow = 2", "Modes\nfast = 1\nslow = 2"),
        ("# Default: 3", "Default: 3"),
        ("# type: one of two", "type: one of two"),
    ],
)
def test_what_is_not_prose(read, comment, expected):
    assert read(f"import os\n{comment}\nx = 1\n")["x"].description == expected


def test_tags_and_meta_fields(read):
    options = read("# [@ignored: debug] Trace.\na = 1\n# @ignored[cache]\nb = 2\n#: :meta private:\nc = 3\n")
    assert {name: (o.description, o.tags) for name, o in options.items()} == {
        "a": ("Trace.", ("ignored: debug",)),
        "b": ("", ("ignored: cache",)),
    }


@pytest.mark.parametrize(
    "heading",
    [
        "# --- Mail ---",
        "# === Mail =========",
        "### Mail ###",
        "########\n# Mail #\n########",
        "# ------\n# Mail\n# ------\n",
        "# Mail\n# ----",
        "# Mail ----------",
        "# Mail\n",
        "# Mail",
    ],
)
def test_forms_of_heading(read, heading):
    options = read(f"before = 0\n\n{heading}\nhost = 1\nport = 2\n")
    assert groups(options) == {"before": None, "host": "Mail", "port": "Mail"}
    assert options["host"].description == ""


@pytest.mark.parametrize("comment", ["Enable caching", "Cache size", "Timeout in seconds", "Mail.", "mail"])
def test_when_in_doubt_a_comment_describes(read, comment):
    options = read(f"# {comment}\ncache_size = 1\nother = 2\n")
    assert (options["cache_size"].description, groups(options)) == (comment, {"cache_size": None, "other": None})


def test_how_long_a_heading_lasts(read):
    options = read("""
        # --- Core ---
        a = 1

        # Cookie settings
        b = 1
        c = 1

        # Says something else.
        d = 1
        if a:
            # --- Inner ---
            e = 1
        f = 1

        # A stray sentence, which is platform-specific.

        g = 1
    """)
    assert groups(options) == dict.fromkeys("adfg", "Core") | dict.fromkeys("bc", "Cookie settings") | {"e": "Inner"}
    assert {option.scope_reason for option in options.values()} == {"default"}


@pytest.mark.parametrize(
    "addition",
    ["new = 1", "# Says what it does.\nnew = 1", "# Fan speed\nnew = 1\nnewer = 1", "# Air\nnew = 1\nnewer = 1"],
)
@pytest.mark.parametrize("paragraph", ["# Water flow\nx = 1", "# Water\nx = 1", "# Water flow\nx = 1\ny = 1"])
def test_other_paragraphs_do_not_decide_what_a_comment_is(read, paragraph, addition):
    def facts(*paragraphs):
        option = read("\n\n".join(paragraphs))["x"]
        return option.description, option.group

    heat = "# Heat\na = 1\nb = 1"
    padded = addition.replace("\n", "\n# More words.\n", 1) if "#" in addition else addition
    assert facts(heat, paragraph) == facts(heat, paragraph, addition) == facts(heat, paragraph, padded)
    assert facts(paragraph) == facts(paragraph, addition, heat.upper())


def test_a_detached_heading_outlasts_a_new_first_option(read):
    assert groups(read("# Outgoing mail\n\n# Says what it does.\nnew = 1\nhost = 1"))["host"] == "Outgoing mail"


def test_markers(read):
    options = read("""
        # configdoc: scope=cross-cutting group="Shared things"

        a = 1
        b = 2  # Mine.  # configdoc: group=Own
        # --- Later ---
        c = 3
        # configdoc: ignore
        class scratch:
            d = 4
        # configdoc: ignore

        e = 5
    """)
    assert {name: (o.scope, o.group, o.description) for name, o in options.items()} == {
        "a": ("cross-cutting", "Shared things", ""),
        "b": ("cross-cutting", "Own", "Mine."),
        "c": ("component", "Later", ""),
    }


@pytest.mark.parametrize(
    ("marker", "hint"),
    [("scope=crosscutting", "did you mean 'cross-cutting'"), ("ignor", "did you mean 'ignore'"), ('group="x', "quote")],
)
def test_a_mistyped_marker_is_reported_at_its_line(tmp_path, marker, hint):
    write_files(tmp_path, {"cfg.py": f"a = 1\n# configdoc: {marker}\nb = 2\n"})
    (problem,) = reading_of(tmp_path).problems
    assert (problem.code, problem.line) == ("marker", 2)
    assert hint in problem.message


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("Deprecated", ""),
        ("DEPRECATED: use y.", "use y."),
        ("How many to keep (deprecated: not used)", "It is not used."),
        ("Deprecated, and has no effect.", "It has no effect."),
        ("Deprecated, since 2.0.", "Deprecated, since 2.0."),
        ("Deprecated: use redirection instead, e.g.\n#\n#   shop > log", "use redirection instead."),
        ("(Deprecated) The old port.", ""),
        ("With the old launcher (deprecated), this is filled in.", None),
        ("Either 'new' or 'old' (deprecated).", None),
        ("NOTE this has been deprecated, it does nothing.", "NOTE this has been deprecated, it does nothing."),
        ("Old. This option is deprecated.", "This option is deprecated."),
        ("Warn when a deprecated call is made.", None),
        ("One of:\n# - True: This is deprecated.\n#   This is deprecated.", None),
        ("Deprecated names to keep accepting.", None),
        ("The old format is DEPRECATED and will change.", None),
        ("Raise on aliasing.\n# Deprecated: Ops that return aliases is deprecated.", None),
    ],
)
def test_deprecation_in_a_comment(read, comment, message):
    assert read(f"# {comment}\nx = 1\n")["x"].deprecated == message


@pytest.mark.parametrize(
    ("source", "description", "group"),
    [
        ("# Settings for the pump.\nPUMP = 1\nPUMP_RATE = 2", "", "Settings for the pump"),
        ("# pump options\nPUMP = 1\nPUMP_RATE = 2", "", "pump options"),
        ("# Water settings\nPUMP = 'on'", "", "Water settings"),
        ("# Settings for the pump.\nPUMP = {'rate': 1}\nOTHER = 2", "Settings for the pump.", None),
        ("# Extra driver options\nPUMP = ''", "Extra driver options", None),
        ("# Enable the extra options.\nPUMP = True\nOTHER = 2", "Enable the extra options.", None),
        ("# Heat\nA = 1\nB = 1\n\n# Water\nPUMP = 1\n\n# Air\nC = 1\nD = 1", "", "Water"),
        ("# Heat\nA = 1\nB = 1\n\n# Air\nC = 1\nD = 1\n\n# Water\nPUMP = 1", "", "Water"),
        ("# Water\nPUMP = 1\n\n# How hot it is.\nC = 1", "", "Water"),
        ("## WATER SETTINGS\nPUMP = [1]", "", "WATER SETTINGS"),
        ("# Seconds\nPUMP = 1", "Seconds", None),
        ("# Water\n\n# The pump.\nPUMP = 1", "The pump.", "Water"),
        ("# Water\n\nimport os\nPUMP = 1", "", None),
        ("# Heat\nA = 1\nB = 1\n\n# Water flow\nPUMP = 1\n\n# How hot it is.\nC = 1", "Water flow", None),
        ("# Uncomment for a valve\n# VALVE = [\n#   1,\n# ]\nPUMP = 1", "", None),
        ("# A valve.\n# VALVE = 3\n# The pump.\nPUMP = 1", "The pump.", None),
        ("# Goes with, for example,\n# VALVE = 3\nPUMP = 1", "Goes with, for example,\nVALVE = 3", None),
        ("# Left over.\n# -----\n# Water\n# -----\n# The pump.\nPUMP = 1", "The pump.", "Water"),
        ("# Modes:\n# == ==\n# a  b\n# == ==\nPUMP = 1", "Modes:\n== ==\na  b\n== ==", None),
    ],
)
def test_headings_and_dead_code_describe_nothing(read, source, description, group):
    pump = read(source)["PUMP"]
    assert (pump.description, pump.group) == (description, group)


@pytest.mark.parametrize("comment", ["# a{}b", "# -- a{}b", "#{}a", "# a{}#", "# ---{}x", "#: a{}deprecated"])
def test_a_long_run_of_spaces_is_quick(read, comment):
    start = time.process_time()
    assert "x" in read(f"{comment.format(' ' * 100_000)}\nx = 1\n")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("text", "added"),
    [
        (".. versionadded:: 1.4", "1.4"),
        (".. versionchanged:: 2.0\n#:\n#: .. versionadded:: 1.4", "1.4"),
        (".. versionadded:: 2.0\n#:    The value ``auto``.", None),
        ("- ``auto``\n#:\n#:   .. versionadded:: 2.0", None),
    ],
)
def test_the_version_that_added_the_whole_option(read, text, added):
    assert read(f"#: The mode.\n#:\n#: {text}\nx = 1\n")["x"].added == added
