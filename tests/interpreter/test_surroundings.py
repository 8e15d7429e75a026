"""Programs of several modules, read with any number of steps, beside what Python makes of them."""

import pytest
from against_python import assert_never_different
from hypothesis import given
from hypothesis import strategies as st

from sphinx_configdoc.interpreter.execution import definitions
from sphinx_configdoc.model import limits

BASE = """
N = 1
L = [1]
D = {"a": [1]}
def add():
    L.append(2)
def bump():
    global N
    N += 1
class A:
    n = 1
    items = [1]
class Plugin:
    seen = []
    def __init_subclass__(cls):
        Plugin.seen.append(1)
a = A()
"""
HEAVY = "def heavy():\n    for i in range(20_000):\n        j = i * 2\n"
CHANGES = (
    *("base.N = 5", "base.L.append(3)", "base.add()", "base.bump()", "base.D['a'].append(2)", "base.D['b'] = 2"),
    *("base.A.n = 7", "base.a.n = 8", "base.A.items.append(2)", "class Other(base.Plugin): pass"),
    *("class Other:\n    base.L.append(4)", "if os.getenv('A'):\n    base.L.append(5)", "os.environ['B'] = 'set'"),
)
READS = (
    *("base.N", "len(base.L)", "len(base.D['a'])", "len(base.D)", "base.A.n", "base.a.n", "len(base.A.items)"),
    *("len(base.Plugin.seen)", "os.getenv('B')"),
)
changes, reads = st.sampled_from(CHANGES), st.sampled_from(READS)
HEAD = "import os\nfrom pkg import base\n"


def package(target, near="", far="", base=BASE):
    files = {"pkg/__init__.py": "", "pkg/conf/__init__.py": "", "pkg/base.py": base, "pkg/far.py": HEAD + far}
    return files | {"pkg/conf/near.py": HEAD + near, "pkg/conf/cfg.py": HEAD + target}


def defaults(files, target="pkg.conf.cfg"):
    return {name: option.default for name, option in assert_never_different(files, target, must_run=True).items()}


@pytest.mark.slow
@given(st.lists(changes, max_size=3), st.lists(changes, max_size=3), reads, reads)
def test_a_module_that_is_run_late_does_not_see_later_changes(before, after, far, own):
    target = "\n".join([*before, "from pkg import far", *after, "X = far.M", "Y = base.M", f"Z = {own}"])
    assert defaults(package(target, far=f"M = {far}", base=f"import os{BASE}M = {own.replace('base.', '')}"))


def test_a_class_keeps_the_attribute_that_its_own_module_saw():
    files = package("base.A.n = 2\nX = base.M, base.A.n", base=f"{BASE}M = A.n")
    assert defaults(files)["X"] == "(1, 2)"


@pytest.mark.slow
@given(st.lists(changes | reads.map("M = {}".format), max_size=5), reads, st.integers(0, 250))
def test_a_neighbour_may_run_out_of_steps_at_any_statement(lines, read, steps):
    files = package(f"from pkg.conf import near\nX = near.M\nY = {read}", near="\n".join(["M = 0", *lines]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "STEPS_FOR_NEIGHBOURS", steps)
        assert defaults(files)


@pytest.mark.slow
@given(st.lists(changes, max_size=4), reads, st.lists(changes, max_size=2), st.sampled_from([0, 150, 300]))
def test_statements_around_a_class_may_be_skipped(before, read, after, steps):
    files = package("\n".join([*before, f"class K:\n    x = {read}", *after]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "STEPS_PER_TARGET", steps)
        assert defaults(files, "pkg.conf.cfg:K")


@pytest.mark.slow
@given(changes, reads, st.booleans())
def test_stopped_code_may_have_changed_a_module_that_was_not_read_yet(change, read, is_read):
    body = "".join(f"    {line}\n" for line in change.split("\n"))
    first = f"W = {read}\n" if is_read else ""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "STEPS_PER_TARGET", 3000)
        assert defaults(package(f"{HEAVY}{first}def work():\n    heavy()\n{body}work()\nX = {read}"))


INDIRECT = """
import functools
def _counter():
    count, items = 0, []
    def step():
        nonlocal count
        count += 1
        items.append(1)
    return step, lambda: count + len(items)
step, steps = _counter()
def remember(seen=[]):
    seen.append(1)
    return len(seen)
def tagged(): pass
tagged.n = 1
class B:
    n = 1
    items = [1]
    class Inner:
        n = 1
    def __init__(self):
        self.m = 1
    def grow(self):
        self.m += 1
    @classmethod
    def set(cls):
        cls.n = 2
    @classmethod
    def fill(cls):
        items = cls.items
        items.append(2)
b = B()
grow = B().grow
push = functools.partial(list.append, L, 2)
"""
FAR = "def add():\n    base.L.append(2)\ndef assign():\n    base.N = 3\n    base.B.items += [2]"
#: A change that the code's own words do not show, or that has no plain assignment, with what it changes.
HIDDEN_CHANGES = (
    *(("base.step()", "base.steps()"), ("base.remember()", "base.remember()"), ("base.tagged.n = 2", "base.tagged.n")),
    *(("base.b.grow()", "base.b.m"), ("base.grow()", "base.grow.__self__.m"), ("base.push()", "len(base.L)")),
    *(("base.B.set()", "base.B.n"), ("base.B.fill()", "len(base.B.items)"), ("base.B.Inner.n = 2", "base.B.Inner.n")),
    *(("far.add()", "len(base.L)"), ("far.assign()", "base.N"), ("far.assign()", "len(base.B.items)")),
    *(("vars(base)['N'] = 5", "base.N"), ("base.__dict__['N'] = 5", "base.N"), ("base.N, M = 5, 6", "base.N")),
    *(("setattr(base, 'n'.upper(), 5)", "base.N"), ("setattr(base.B, 'N'.lower(), 5)", "base.B.n")),
    *(("base.N <<= 1", "base.N"), ("if True: base.N = 5", "base.N"), ("del base.B.n", "getattr(base.B, 'n', 0)")),
    *(("list.append(base.A.items, 2)", "len(base.A.items)"), ("base.b.new = 2", "getattr(base.b, 'new', 0)")),
)


@pytest.mark.parametrize(("change", "read"), HIDDEN_CHANGES)
@pytest.mark.parametrize("first", ["", "W = {}\n"])
@pytest.mark.parametrize("how", ["skipped", "stopped", "stopped before its import"])
def test_code_past_a_limit_may_have_changed_what_it_does_not_name(change, read, first, how, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_FOR_NEIGHBOURS", 0)
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 3000)
    imports = "from pkg import base, far"
    code = {
        "skipped": "from pkg.conf import near",
        "stopped": f"{imports}\ndef work():\n    heavy()\n    {change}\nwork()",
        "stopped before its import": f"def work():\n    heavy()\n    {imports}\n    {change}\nwork()",
    }
    target = f"{HEAVY}{first.format(read)}{code[how]}\nX = {read}"
    assert "X" in defaults(package(target, near=f"{imports}\n{change}", far=FAR, base=BASE + INDIRECT))


def test_stopped_code_leaves_the_attributes_that_no_text_in_its_reach_assigns():
    target = f"{HEAVY}def work():\n    heavy()\n    base.add()\nwork()\nX = base.L\nY = base.A.n, base.A.items"
    found = defaults(package(target))
    assert (found["X"], found["Y"]) == (None, "(1, [1])")


@pytest.mark.parametrize("change", ["X = len('a')\nX, cfg.K.n = 2, 2", f"{HEAVY}cfg.K.n = heavy()"])
@pytest.mark.parametrize("steps", [0, 80_000])
def test_a_change_by_the_parent_package_counts_although_it_is_stopped(change, steps, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", steps)
    files = {"pkg/__init__.py": f"from pkg import cfg\n{change}", "pkg/cfg.py": "class K:\n    n = 1"}
    assert defaults(files, "pkg.cfg:K")["n"] != "1"


def test_a_class_of_another_module_sees_the_variable_that_its_module_set():
    far = "os.environ.setdefault('C', 'set')\nclass K:\n    c = os.getenv('C')"
    assert defaults(package("from pkg import far\nX = far.K.c", far=far))["X"] == "'set'"


def test_a_star_import_finishes_a_neighbour_that_was_left_half_run(monkeypatch):
    monkeypatch.setattr(limits, "STEPS_FOR_NEIGHBOURS", 60)
    files = package("from pkg.conf import near\nfrom .outer import *", near="A = [n for n in range(50)]\nLAST = 2")
    files["pkg/conf/outer.py"] = "from .near import *"
    assert defaults(files)["LAST"] == "2"


@pytest.fixture
def made(monkeypatch):
    names, run_class = [], definitions.run_class
    monkeypatch.setattr(definitions, "run_class", lambda frame, node: names.append(node.name) or run_class(frame, node))
    return names


@pytest.mark.parametrize("quotes", ['"""', "'''"])
def test_once_steps_are_short_only_the_classes_that_the_target_uses_are_run(quotes, made, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    source = "__all__ = ['K', 'Early', 'Late']\nclass Early: pass\nclass Level:\n    low = 1\nLOW = Level.low\n"
    source += f"class K:\n    {quotes}Unlike\n    Early.{quotes}\n    level = LOW\nclass Late: pass"
    assert (defaults({"cfg.py": source}, "cfg:K"), made) == ({"level": "1"}, ["Level", "K"])


@pytest.mark.parametrize("change", ["globals().update(PORT=2)", "if not os.getenv('Z'):\n    from pkg.far import *"])
def test_other_statements_than_classes_run_although_steps_are_short(change, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    files = package(f"PORT = 1\n{change}\nclass K:\n    port = PORT", far="PORT = 2")
    assert defaults(files, "pkg.conf.cfg:K")["port"] != "1"


@pytest.mark.parametrize("change", ["grow()", "UNUSED = grow()", "L.append(2)", "rebind()", "by_name()"])
def test_a_call_that_the_target_does_not_use_is_skipped_once_steps_are_short(change, made, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    source = "L = [1]\ndef grow():\n    L.append(2)\ndef rebind():\n    global L\n    L = []\n"
    source += "def by_name():\n    globals()['l'.upper()] = []\ndef make():\n    class Costly: pass\n"
    found = defaults({"cfg.py": f"{source}make()\n{change}\nclass K:\n    size = len(L)\n    n = 1"}, "cfg:K")
    assert (found["size"] != "1", found["n"], made) == (True, "1", ["K"])


def test_a_neighbour_stops_when_its_steps_are_spent(made):
    near = f"{HEAVY}class First: pass\nheavy()\nclass Unused: pass\nclass Used:\n    n = 3"
    assert defaults(package("from pkg.conf import near\nX = near.Used.n", near=near))["X"] == "3"
    assert made == ["First", "Used"]


def test_importing_two_parts_of_a_package_runs_none_of_its_users(made):
    far = "import pkg.base\nimport pkg.conf\nclass Unused:\n    n = pkg.base.N\nM = pkg.base.N"
    assert (defaults(package("from pkg import far\nX = far.M", far=far))["X"], made) == ("1", [])


@pytest.mark.parametrize(
    "write",
    [
        "os.environ['MODE'], seen['mode'] = 'b', 1",
        "[os.environ['MODE']] = ['b']",
        "os.environ['MODE']: str = 'b'",
        "os.environ['MODE'] *= 2",
        "for os.environ['MODE'] in 'b': pass",
    ],
)
def test_stopped_code_may_write_to_the_environment_in_any_form(write, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    source = f"import os\nos.environ['MODE'] = 'a'\n{HEAVY}def boot():\n    seen = {{}}\n    heavy()\n    {write}\n"
    assert defaults({"cfg.py": f"{source}boot()\nMODE = os.getenv('MODE')"}, "cfg")["MODE"] != "'a'"
