"""The interpreter against Python itself: equal or unknown, never different."""

import re

import pytest
from against_python import assert_never_different
from hypothesis import given
from hypothesis import strategies as st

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
    *("({}).split(',')", "({}).strip()", "({}).copy()", "({})[0]", "({})[::-1]", "({})['x']", "[{}]"),
    "(lambda v: f'<{{v}}>')({})",
    *("[i for i in {}]", "[i for i in {} if i]", "tuple(str(i) for i in {})", "{{i: 1 for i in {}}}", "','.join({})"),
    *("({} is None)", "({} == '1')", "({} != 'true')", "({} in ('1', 'yes'))", "isinstance({}, str)", "flag({})"),
    *("safe({})", "list(enumerate({}))", "list(map(str, {}))", "list(({}).values())", "grow({})", "[*{}, 1]"),
    *("list(reversed({}))", "{{'k': {}}}", "{{**{}, 'z': 1}}", "next(iter({}), 9)", "first_true({})", "Box({}).get()"),
    *("{{'1': True, 'x': 4}}.get({})", "list(filter(None, {}))", "copy.deepcopy({})", "copy.copy({})"),
    *("any(resetting({}, 0))", "next(resetting({}, 1))", "meddle(lambda: {})", "types.SimpleNamespace(v={}).v"),
    *("vars(Box({}))['value']", "meddle(Box({})).value", "sorted([1], key=lambda i: {})", "all(grow(i) for i in {})"),
    *("(once(1), {})[0]", "{{'1': grow}}.get(os.getenv('A'), str)({})", "safe(*[{}][: len(os.getenv('B', 'x'))])"),
)
TWO = (
    *(f"({{}} {op} {{}})" for op in ("+", "-", "*", "//", "%", "|", "&", "==", "<", "in", "and", "or")),
    *("({}, {})", "[{}, {}]", "({}).get('x', {})", "min({}, {})", "list(zip({}, {}))", "({})[{}]", "(0 < {} < {})"),
)
NAMES = ("a", "b", "c")
PRELUDE = """
import contextlib, copy, functools, operator, os, types
from outside import MYSTERY, fire, keep, meddle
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
    def put(self, value):
        self.value = value
    @property
    def item(self):
        return self.value
    @item.setter
    def item(self, value):
        self.value = [value]
    def __enter__(self):
        reset(self.value)
    def __exit__(self, *error):
        return self.value == 1
def noting(value):
    def decorate(definition):
        reset(value)
        return definition
    return decorate
@contextlib.contextmanager
def swapped(value):
    old = c
    reset(value)
    try:
        yield old
    finally:
        reset(old)
def resetting(*values):
    for value in values:
        reset(value)
        yield value
@functools.cache
def once(key):
    return [key]
def hooked(value):
    class Base:
        def __init_subclass__(cls):
            reset(value)
    return Base
def meta(value):
    class Meta(type):
        def __init__(cls, *rest):
            reset(value)
    return Meta
"""
COPYING = "import base\nc = base.c\nb = base.b\na = base.a\n"
LAYER = "from base import *\n{layer}"
#: The ways in which a program is spread over modules.
LAYOUTS = {
    "alone": {"cfg.py": "{program}"},
    "imported": {"base.py": "{program}", "cfg.py": COPYING},
    "layered": {
        "base.py": "{program}",
        "prod.py": LAYER,
        "cfg.py": "from base import *\nif os.getenv('A') == '1':\n    from prod import *",
    },
    "either": {
        "base.py": "{program}",
        "prod.py": LAYER,
        "cfg.py": "import os\nif os.getenv('B'):\n    from prod import *\nelse:\n    from base import *",
    },
    "either, after a write": {
        "base.py": "{program}",
        "prod.py": "import os\nos.environ['A'] = '1'\n" + LAYER,
        "cfg.py": "import os\nif os.getenv('B'):\n    from prod import *\nelse:\n    from base import *",
    },
    "for effect": {
        "base.py": "{program}",
        "prod.py": LAYER,
        "cfg.py": "import os\nif not os.getenv('B'):\n    import prod\n" + COPYING,
    },
}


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
        *("_add = {0}.append\n_add({1})", "list.append({0}, {1})", "operator.setitem({0}, 0, {1})", "fire()"),
        *("keep(lambda: reset({1}))", "meddle(lambda: {0}.append({1}))", "meddle(os.environ)", "once(1).append({1})"),
        *("@noting({1})\ndef _f(): pass", "@noting({1})\nclass _C: pass", "class _C(hooked({1})): pass"),
        *("class _C(metaclass=meta({1})): pass", "_box = Box({0})\n_box.item = {1}\n{0} = _box.item"),
        *("_box = Box(0)\nmeddle(_box.put, {1})\n{0} = _box.value", "os.environ |= {{'B': str({1})}}"),
        *("_box = Box(0)\n_box.__dict__.update(value={1})\n{0} = _box.get()", "os.environ[str({0})] = '1'"),
        *("_lazy = resetting({1})\nc = 0\nlist(_lazy)", "globals().update({0}={1})", "os.environ.pop('A', None)"),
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
            *("with swapped({0}) as b:\n    {1}", "with Box({0}):\n    {1}"),
            "try:\n    os.NOT_HERE\n    {1}\nexcept AttributeError:\n    {2}",
        ),
        value,
        indented(inner),
        indented(inner),
    ),
    max_leaves=3,
)


def checked(program, layout="alone", layer=""):
    """The options of the program, in one of the layouts, once every claim about them has been checked."""
    files = {name: text.format(program=PRELUDE + program, layer=layer) for name, text in LAYOUTS[layout].items()}
    mysteries = ([0], 0, "1") if "MYSTERY" in program + layer else (0,)
    return list(assert_never_different(files, mysteries=mysteries).values())


@pytest.mark.slow
@given(expressions())
def test_expressions(text):
    assert "a" in [option.name for option in checked(f"a = {text}")]


@pytest.mark.slow
@given(
    st.lists(st.sampled_from((*CONTAINERS, *CONTAINERS, *SCALARS[:3], *READS[:3])), min_size=3, max_size=3),
    st.lists(statements, max_size=3),
    st.sampled_from(list(LAYOUTS)),
    simple,
)
def test_programs(starts, lines, layout, layer):
    program = "\n".join([*map("{} = {}".format, NAMES, starts), *lines])
    # A loop over a list that grows may not end.
    program = re.sub(r"(?m)^( *)b = i$", r"\g<0>\n\1assert len(str((a, b, c))) < 999", program)
    assert {option.name for option in checked(program, layout, layer)} >= set(NAMES)


def test_the_comparison_is_not_vacuous():
    options = checked("a = [1]\nb = a\nif flag(os.getenv('A')):\n    b.append(safe('4'))\nc = a + [2]")
    assert [option.default for option in options] == ["[1]", "[1]", "[1, 2]"]
    assert options[2].env[0].values["true"] == "[1, 4, 2]"
