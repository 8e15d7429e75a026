"""Code that runs later than Python would run it, or that is stopped at a limit, beside what Python makes of it."""

import pytest
from against_python import assert_never_different
from hypothesis import given
from hypothesis import strategies as st
from support import reading_of, write_files

from sphinx_configdoc.interpreter.execution import definitions
from sphinx_configdoc.model import limits

HEAVY = "def heavy():\n    for i in range(20_000):\n        j = i * 2\n    return 5\n"
#: Statements of a module outside the target's folder, after `N`, `L` and `A` are bound.
OF_BASE = (
    *("N = 2", "N += 1", "L.append(N)", "L = [7]", "A.n = 9", "M = N", "M = len(L)", "M = A.n"),
    *("class B(A):\n    n = N", "class B:\n    n = len(L)", "class B(A):\n    L.append(3)", "class B(A): pass"),
    *("class C(B):\n    m = B.n + 1", "class C:\n    n = A.n", "class C(A):\n    n = M", "class A(A):\n    n = N + 5"),
    "class A:\n    n = 4\n    def __init_subclass__(cls):\n        cls.n = N",
)
OF_TARGET = ("{} = base.N", "{} = base.M", "{} = list(base.L)", "{} = base.A.n", "{} = base.B.n", "{} = base.C.n")
OF_TARGET += ("{} = isinstance(1, base.B)", "{} = issubclass(base.C, base.A)", "{} = 0\nbase.N = 30")


def package(base, target):
    files = {"pkg/__init__.py": "", "pkg/conf/__init__.py": "", "pkg/base.py": base, "pkg/conf/near.py": "N = 1"}
    return files | {"pkg/conf/cfg.py": f"from pkg import base\nfrom pkg.conf import near\n{target}"}


@pytest.mark.slow
@given(st.lists(st.sampled_from(OF_BASE), max_size=6), st.lists(st.sampled_from(OF_TARGET), min_size=1, max_size=6))
def test_classes_of_a_module_that_is_run_in_part(lines, uses):
    base = "\n".join(["N = 1", "M = 0", "L = [1]", "class A:\n    n = N", "class B(A): pass", *lines])
    base += "" if "class C" in base else "\nclass C(B): pass"
    target = "\n".join(use.format(f"X{number}") for number, use in enumerate(uses))
    assert assert_never_different(package(base, target), "pkg.conf.cfg", must_run=True)


def test_a_module_keeps_what_it_made_of_a_name_that_is_rebound_later():
    files = package("N = 1\nM = N\nclass A:\n    n = N", "KIND = base.A\nbase.N = 5\nX = base.M, base.A.n, base.N")
    assert assert_never_different(files, "pkg.conf.cfg", must_run=True)["X"].default == "(1, 1, 5)"


def test_a_third_module_may_have_seen_either_value():
    files = package("N = 1", "from pkg import third\nbase.N = 5\nX = third.M")
    files["pkg/third.py"] = "from pkg import base\nM = base.N"
    assert assert_never_different(files, "pkg.conf.cfg", must_run=True)["X"].default is None


@pytest.mark.parametrize(
    "source",
    [
        "def mark(cls):\n    cls.n = heavy()\n    return cls\n@mark\nclass K:\n    n = 1",
        "class Base:\n    def __init_subclass__(cls):\n        setattr(cls, 'n', heavy())\nclass K(Base):\n    n = 1",
        "class M(type):\n    def __new__(m, name, bases, names):\n        names['n'] = heavy()\n"
        "        return super().__new__(m, name, bases, names)\nclass K(metaclass=M):\n    n = 1",
        "class K:\n    n = 1\nK.n = heavy()",
        "class K:\n    n = 1\ndef fill():\n    heavy()\n    for name in 'n':\n        setattr(K, name, 2)\nfill()",
    ],
)
def test_what_stopped_code_assigns_to_a_class_is_unknown(source, read):
    assert read(HEAVY + source, "cfg:K")["n"].default is None


@pytest.mark.parametrize("name", ["base.N", "near.N", "base.A.n"])
@pytest.mark.parametrize("store", ["{} = heavy()", "def patch():\n    heavy()\n    {} = 2\npatch()"])
def test_what_stopped_code_assigns_in_another_module_is_unknown(name, store):
    files = package("N = 1\nKEPT = 7\nclass A:\n    n = 1", f"{HEAVY}{store.format(name)}\nX = {name}\nY = base.KEPT")
    options = assert_never_different(files, "pkg.conf.cfg", must_run=True)
    assert (options["X"].default, options["Y"].default) == (None, "7")


def test_a_generic_class_is_told_from_a_type():
    source = "import typing\nT = typing.TypeVar('T')\nclass Box(typing.Generic[T]): pass\n"
    source += "X = isinstance(Box(), type), isinstance(Box, type), isinstance(Box(), str), isinstance(3, (type, int))"
    assert assert_never_different({"cfg.py": source}, must_run=True)["X"].default == "(False, True, False, True)"


def test_a_function_declares_all_its_options_whatever_they_cost(tmp_path):
    source = f"""{HEAVY}
class Whole:
    def __init__(self, default):
        self.default = default
    def __get__(self, owner, cls):
        return self.default
class Registry:
    #: The port.
    o1: int
    def add(self, name, doc, option):
        setattr(type(self), name, option)
        heavy()
config = Registry()
def declare():
"""
    source += "".join(f"    config.add('o{n}', 'One of many.', Whole({n}))\n" for n in range(60)) + "declare()"
    write_files(tmp_path, {"cfg.py": source})
    reading = reading_of(tmp_path)
    assert ([entry.option.name for entry in reading.entries], reading.problems) == ([f"o{n}" for n in range(60)], ())


def test_a_small_metaclass_still_runs_past_the_budget(read, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    source = (
        "class M(type):\n    def __new__(m, name, bases, names):\n        names['n'] = names['n'] + len(bases) + 1\n"
    )
    source += "        return super().__new__(m, name, bases, names)\nclass K(metaclass=M):\n    n = 1"
    assert read(source, "cfg:K")["n"].default == "2"


def test_later_classes_are_spared_unless_the_target_uses_them(read, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    source = "import pydantic\nclass K(pydantic.BaseModel):\n    db: 'Db'\n    n: int = 1\n"
    source += "class Db(pydantic.BaseModel):\n    port: int = 80\nclass Other:\n    pass"
    options = read(source, "cfg:K")
    assert (options["db.port"].default, options["n"].default) == ("80", "1")


@pytest.mark.parametrize(
    "later",
    [
        "class Other:\n    K.n = 2",
        "class Other:\n    K.items.append(2)",
        "class Other(K):\n    pass",
        "def mark(cls):\n    K.n = 2\n@mark\nclass Other: pass",
    ],
)
def test_what_a_spared_class_could_change_is_unknown(later, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    source = f"class K:\n    n = 1\n    items = [1]\n    def __init_subclass__(cls):\n        K.n = 3\n{later}"
    assert assert_never_different({"cfg.py": source}, "cfg:K", must_run=True)


def test_a_group_that_is_lost_past_the_budget_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    base = "class Db:\n    port = 1\nclass Base:\n    db = Db()"
    write_files(tmp_path, package(base, "class K(base.Base):\n    own = 3"))
    (problem,) = reading_of(tmp_path, "pkg.conf.cfg:K").problems
    assert (problem.line, "the options of Db are missing" in problem.message) == (4, True)


@pytest.mark.parametrize("decorator", ["", "@keep\n"])
def test_past_the_budget_one_class_does_not_lead_to_all_others(decorator, monkeypatch):
    made, run_class = [], definitions.run_class
    monkeypatch.setattr(definitions, "run_class", lambda frame, node: made.append(node.name) or run_class(frame, node))
    monkeypatch.setattr(limits, "STEPS_PER_TARGET", 0)
    base = "def keep(cls):\n    return cls\nclass C0:\n    other = 1\n"
    base += "".join(f"{decorator}class C{n + 1}:\n    other = C{n}.other\n" for n in range(12))
    files = package(base, "class K(base.C12):\n    own = 3")
    assert assert_never_different(files, "pkg.conf.cfg", must_run=True)["K.own"].default == "3"
    assert {"C12", "K"} <= set(made) <= {"C11", "C12", "K"}


@pytest.mark.parametrize("first", ["theme('font', default=1, help='The font.')", ""])
def test_a_stopped_helper_that_renames_its_options_gives_a_warning_and_no_guess(tmp_path, first):
    source = f"""
OPTIONS = {{}}
def option(name, default, help):
    OPTIONS[name] = default
def theme(name, default, help):
    for part in ("light", "dark"):
        option(part + "." + name, default=default, help=help)
        for turn in range(20_000 if name == "color" else 0):
            name + "x"
{first}
theme("color", default=2, help="The colour.")
"""
    write_files(tmp_path, {"cfg.py": source})
    reading = reading_of(tmp_path)
    names = {entry.option.name for entry in reading.entries}
    assert "color" not in names
    assert "dark.color" in names or "too costly to follow" in reading.problems[0].message


def test_a_property_that_reads_a_variable_is_listed_although_no_instance_could_be_made(read):
    source = f"import os\n{HEAVY}class App:\n    def __init__(self):\n        heavy()\n"
    source += "    @property\n    def url(self):\n        return os.getenv('URL', 'here')"
    assert list(read(source, "cfg:App")) == ["url"]


def test_the_options_in_a_stopped_section_are_reported(tmp_path):
    source = f"{HEAVY}class Option:\n    def __init__(self, default, help): pass\n"
    source += "def section(**options):\n    heavy()\n    return options\n"
    write_files(tmp_path, {"cfg.py": source + "T = dict(db=section(port=Option(default=1, help='Port.')))"})
    [problem] = reading_of(tmp_path, "cfg:T").problems
    assert problem.message.startswith("db holds an option that is not listed")
