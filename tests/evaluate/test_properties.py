"""The interpreter against Python itself: equal or unknown, never different."""

import ast
import os
import tempfile
import warnings
from pathlib import Path
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st
from support import reading_of

TEXTS = ("1", "0", "true", "TRUE", "yes", "7", "a,b", " 1 ", "x")
SCALARS = ("0", "1", "2", "-3", "2.5", "True", "False", "None", "''", "'1'", "'true'", "'a,b'", "'Yes'")
CONTAINERS = ("[]", "[1, 2]", "('1', 'yes')", "{'1': 5, 'x': [6]}", "{'p', 'q'}", "[[0], [1]]")
READS = (
    *("os.getenv('A')", "os.getenv('B')", "os.environ.get('A', '0')", "os.environ['B']", "('A' in os.environ)"),
    *("os.getenv('A', '').lower()", "os.getenv('B', ' x').strip()", "os.environ.get('B', 3)", "MYSTERY"),
)
ONE = (
    *(
        "(not {})",
        "(-{})",
        "bool({})",
        "int({})",
        "float({})",
        "str({})",
        "len({})",
        "list({})",
        "tuple({})",
        "set({})",
    ),
    *("sorted({})", "sum({})", "max({})", "any({})", "dict({})", "repr({})", "({}).lower()", "({}).upper()"),
    *("({}).split(',')", "({}).strip()", "({}).copy()", "({})[0]", "({})[::-1]", "({})['x']", "f'<{{ {} }}>'", "[{}]"),
    *("[i for i in {}]", "[i for i in {} if i]", "tuple(str(i) for i in {})", "{{i: 1 for i in {}}}", "','.join({})"),
    *("({} is None)", "({} == '1')", "({} != 'true')", "({} in ('1', 'yes'))", "isinstance({}, str)", "flag({})"),
    *("safe({})", "list(enumerate({}))", "list(map(str, {}))", "list(({}).values())", "grow({})", "[*{}, 1]"),
    *("list(reversed({}))", "{{'k': {}}}", "{{**{}, 'z': 1}}", "next(iter({}), 9)", "first_true({})", "Box({}).get()"),
    *("{{'1': True, 'x': 4}}.get({})", "list(filter(None, {}))", "copy.deepcopy({})", "copy.copy({})"),
)
TWO = (
    *(f"({{}} {op} {{}})" for op in ("+", "-", "*", "//", "%", "|", "&", "==", "<", "in", "and", "or")),
    *("({}, {})", "[{}, {}]", "({}).get('x', {})", "min({}, {})", "list(zip({}, {}))", "({})[{}]", "(0 < {} < {})"),
)
NAMES = ("a", "b", "c")
PRELUDE = """
import copy, os
from outside import MYSTERY, meddle
def flag(text):
    if text is None:
        return False
    if text.lower() in ("1", "true"):
        return True
    if text == "0":
        raise ValueError(text)
    return None
def safe(text):
    try:
        return int(text)
    except ValueError:
        return -1
    except TypeError:
        return -2
def grow(items):
    items.append(3)
    return items
def first_true(items):
    for item in items:
        if item:
            break
    else:
        return "none"
    return item
def reset(value):
    global c
    c = value
class Box:
    def __init__(self, value):
        self.value = value
    def get(self):
        return self.value
"""


def filled(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates), *parts)


def expressions(names=()):
    return st.recursive(
        st.sampled_from(SCALARS + CONTAINERS) | st.sampled_from(READS) | st.sampled_from(names or SCALARS),
        lambda inner: filled(ONE, inner) | filled(TWO, inner, inner) | filled(["({} if {} else {})"], *[inner] * 3),
        max_leaves=4,
    )


def indented(statements):
    return st.lists(statements, min_size=1, max_size=2).map(lambda lines: "\n".join(lines).replace("\n", "\n    "))


name, value = st.sampled_from(NAMES), expressions(NAMES)
simple = filled(
    (
        *("{0} = {1}", "{0} = {1}", "{0} += {1}", "{0} |= {1}", "{0}.append({1})", "{0}.extend({1})", "{0}[0] = {1}"),
        *("{0}['x'] = {1}", "{0}.update({1})", "{0}[0].append({1})", "{0}['x'].append({1})", "{0}.pop()", "reset({1})"),
        *("{0}.setdefault('n', []).append({1})", "{0}, c = {1}", "meddle({0})", "{0}.sort()", "del {0}[0]", "{0} *= 2"),
        *("os.environ.setdefault('A', str({1}))", "{0}.add({1})", "{0}.insert(0, {1})", "{0}.remove({1})"),
    ),
    name,
    value,
)
statements = st.recursive(
    simple,
    lambda inner: filled(
        (
            *("if {0}:\n    {1}", "if {0}:\n    {1}\nelse:\n    {2}", "for i in {0}:\n    {1}\n    b = i"),
            *("try:\n    {1}\nexcept (ValueError, KeyError):\n    {2}", "try:\n    {1}\nexcept Exception:\n    pass"),
            *(
                "for i in (1, 2):\n    {1}\n    if {0}:\n        break\nelse:\n    {2}",
                "for i in {0}:\n    i.append(5)",
            ),
            "match {0}:\n  case '1' | 1:\n    {1}\n  case _:\n    {2}",
        ),
        value,
        indented(inner),
        indented(inner),
    ),
    max_leaves=3,
)


def meddle(value):
    if isinstance(value, list):
        value.append("meddled")


def run_for_real(source, environment, mystery):
    """The module's names, or None if it raises."""
    names = {"MYSTERY": mystery, "meddle": meddle}
    program = source.replace("from outside import MYSTERY, meddle", "")
    with mock.patch.object(os, "environ", dict(environment)), warnings.catch_warnings(action="ignore"):
        try:
            exec(program, names)
        except Exception:
            return None
    return names


def exactly(value):
    if isinstance(value, list | tuple):
        return type(value), [exactly(item) for item in value]
    if isinstance(value, dict):
        return dict, [(exactly(key), exactly(item)) for key, item in value.items()]
    return type(value), value


def assert_never_different(program, through_import=False):
    source = PRELUDE + program
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "base.py" if through_import else "cfg.py").write_text(source)
        if through_import:
            Path(folder, "cfg.py").write_text("import base\nc = base.c\nb = base.b\na = base.a\n")
        options = reading_of(folder).config().options
    claims = [(option.name, {}, option.default) for option in options]
    for option in options:
        for variable in option.env:
            for text in {*TEXTS, *variable.values}:
                key = text.strip() if variable.text_trimmed else text
                claim = variable.values.get(key.lower() if variable.text_any_case else key, variable.otherwise)
                claims.append((option.name, {variable.name: text}, claim))
        # A variable that is not listed must not matter.
        for unlisted in {"A", "B"} - {variable.name for variable in option.env}:
            claims += [(option.name, {unlisted: text}, option.default) for text in ("1", "x")]
    for option, environment, claim in claims:
        for mystery in ([0], 0, "1") if claim is not None else ():
            names = run_for_real(source, environment, mystery)
            if names is not None and option in names:
                assert exactly(ast.literal_eval(claim)) == exactly(names[option]), (option, environment)
    return options


@given(st.lists(expressions(), min_size=4, max_size=4))
def test_expressions(texts):
    for text in texts:
        assert [option.name for option in assert_never_different(f"a = {text}")] == ["a"]


@given(
    st.lists(st.sampled_from((*CONTAINERS, *CONTAINERS, *SCALARS[:3], *READS[:3])), min_size=3, max_size=3),
    st.lists(statements, max_size=3),
    st.booleans(),
)
def test_programs(starts, lines, through_import):
    program = "\n".join([*map("{} = {}".format, NAMES, starts), *lines])
    if "for i in" in program and any(
        grower in program for grower in ("grow(", "append", "extend", "insert", "+=", "*=", "meddle")
    ):
        program = program.replace(
            "\n    b = i", "\n    b = i\n    assert len(str((a, b, c))) < 999"
        )  # else it may not end
    assert {option.name for option in assert_never_different(program, through_import)} >= set(NAMES)


def test_the_comparison_is_not_vacuous():
    options = assert_never_different("a = [1]\nb = a\nif flag(os.getenv('A')):\n    b.append(safe('4'))\nc = a + [2]")
    assert [option.default for option in options] == ["[1]", "[1]", "[1, 2]"]
    assert options[2].env[0].values["true"] == "[1, 4, 2]"
