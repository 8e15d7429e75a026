"""Dataclasses, beside what `dataclasses.fields` reports."""

import dataclasses
import itertools

import pytest
from model_checks import Model
from option_checks import REQUIRED, defaults

from sphinx_configdoc.content.copied_lines import python_line


def test_fields_and_defaults(read, run):
    source = """
        from dataclasses import KW_ONLY, dataclass, field
        from typing import ClassVar
        class Mixin:
            not_a_field: int = 0
        @dataclass
        class Root:
            name: str
            a: int = 1
            kept: int = 7
        @dataclass
        class Left(Root):
            left: list = field(default_factory=list)
        @dataclass
        class Right(Root):
            a: int = 2
            right: dict = field(default_factory=lambda: {"k": 1})
        @dataclass
        class Both(Mixin, Left, Right):
            KIND: ClassVar[int] = 1
            plain = 3
            kept: int
            derived: int = field(default=0, init=False)
            _: KW_ONLY
            late: str = field()
    """
    options = read(source, "cfg:Both")

    def default(field):
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
        return REQUIRED if field.default is dataclasses.MISSING else field.default

    assert defaults(options) == [(f.name, default(f)) for f in dataclasses.fields(run().Both) if f.init]


HEAD = """
import dataclasses, functools, os
from dataclasses import KW_ONLY, MISSING, InitVar, dataclass, field
"""
FIELDS = [
    "int = 1",
    "int = field(default=2, kw_only=True)",
    "list = field(default_factory=list)",
    "int = field(init=False, default=3)",
]


@pytest.mark.parametrize(
    "decorator", ["dataclass", "dataclass(kw_only=True)", "functools.partial(dataclass, kw_only=True)()", "strict"]
)
@pytest.mark.parametrize("marker", ["", "_: KW_ONLY"])
def test_the_generated_constructor(read, run, decorator, marker):
    lines = [HEAD, "strict = functools.partial(dataclass, kw_only=True)"]
    for number, (first, second) in enumerate(itertools.product(FIELDS, repeat=2)):
        lines += [
            f"@{decorator}\nclass _Base{number}:\n    a: {first}\n    {marker}\n    b: {second}",
            f"@dataclass\nclass _Made{number}(_Base{number}):\n    c: int = 5",
            f"class _Plain{number}(_Made{number}): pass",
            f"_made = _Plain{number}(9)",
            f"A{number}, B{number}, C{number} = _made.a, _made.b, _made.c",
        ]
    options = read("\n".join(lines))
    stated = {name: option.default for name, option in options.items() if name[0] in "ABC"}
    real = run()
    assert len(stated) == 48
    if "partial" in decorator:
        stated = {name: default for name, default in stated.items() if default}
    assert stated == {name: repr(getattr(real, name)) for name in stated}


@pytest.mark.parametrize(
    ("hook", "kept"),
    [
        ("if self.a is None: self.a = self.b * 2", "bc"),
        ("if self.b < 0: raise ValueError", "abc"),
        ("self.b = int(self.b)", "abc"),
        ("items = self.c; items.append(1)", "ab"),
        ("object.__setattr__(self, 'b', 7)", "ac"),
        ("tune(self)", "ac"),
        ("self.b += extra", "ac"),
        ("self.b = os.getpid(); print(dataclasses.asdict(self))", "ac"),
    ],
)
def test_what_post_init_changes_is_not_stated(tmp_path, hook, kept):
    body = f"""
def tune(settings):
    settings.b = 0
@dataclass
class Settings:
    a: int | None = None
    b: int = 2
    c: list = field(default_factory=list)
    extra: InitVar[int] = 1
    def __post_init__(self, extra):
        {hook}
"""
    model = Model(tmp_path, HEAD + body)
    usual = model.real()
    expected = [repr(getattr(usual, name)) if name in kept else None for name in "abc"]
    assert ([model.options[name].default for name in "abc"], model.warnings) == (expected, [])


def test_a_constructor_of_its_own(read):
    source = """
        from dataclasses import dataclass
        @dataclass
        class Settings:
            kind: str
            name: str
            def __init__(self, name, bits=8, verbose=False):
                self.kind, self.name = "fixed", name
                self.bits = bits
    """
    options = read(source, "cfg:Settings")
    assert [(name, option.required, option.default) for name, option in options.items()] == [
        ("kind", False, None),
        ("name", True, None),
        ("bits", False, "8"),
    ]


def test_what_setattr_changes_is_not_stated(tmp_path):
    body = """
@dataclass
class Settings:
    a: int = 1
    b: int = 0
    def __setattr__(self, name, value):
        super().__setattr__(name, value * 2)
"""
    model = Model(tmp_path, HEAD + body)
    assert (model.real().a, model.options["a"].default, model.options["b"].default) == (2, None, "0")


def test_the_lines_of_a_nested_field_change_nothing_else(tmp_path):
    body = """
@dataclass(frozen=True)
class Db:
    host: str = "localhost"
    port: int = 5432
    user: str = field(default=MISSING, kw_only=True)
@dataclass
class Settings:
    db: Db = Db("prod", 6432, user="me")
    debug: bool = False
"""
    model = Model(tmp_path, HEAD + body).check()
    assert python_line(model.entries["db.host"]) == "Settings(db=Db(host='prod', port=6432, user='me'))"


def test_a_decorator_is_known_by_what_it_resolves_to(read):
    source = "from compat import record, dataclass\n"
    source += "@record\nclass Real:\n    size: int = 1\n@dataclass\nclass Other:\n    size: int = 1\n"
    source += "A = Real(2).size\nB = Other().size\n"
    files = {"compat.py": "from dataclasses import dataclass as record\ndef dataclass(cls): return cls"}
    assert read(source, files=files)["A"].default == "2"
    assert read(source + "C = Other(2).size", files=files)["C"].default != "2"


def test_a_long_hook_unsettles_only_what_its_live_branches_write(tmp_path):
    padding = "        print(self.a, self.b, 1 + 2)\n" * 120
    body = f"""
@dataclass
class Db:
    host: str = "h"
    port: int = 1
@dataclass
class Settings:
    a: int = 1
    b: int = 2
    c: int = 3
    d: int = 4
    db: Db = field(default_factory=Db)
    def __post_init__(self):
{padding}
        if self.a > 5 and os.getpid():
            self.b = 0
        if self.b == 2:
            self.c = 0
        if self.c == 0:
            setattr(self, "d", 0)
        self.db.port = 2
"""
    model = Model(tmp_path, HEAD + body)
    assert [name for name, option in model.options.items() if option.default] == ["a", "b", "db.host"]
    assert model.values(model.real()) == {"a": 1, "b": 2, "c": 0, "d": 0, "db.host": "h", "db.port": 2}


def test_a_field_that_the_constructor_does_not_take_changes_no_other(tmp_path):
    body = """
@dataclass
class Db:
    port: int = 1
    socket: int = field(init=False, default=0)
@dataclass
class State:
    count: int = field(init=False, default=0)
@dataclass
class Settings:
    db: Db = field(default_factory=Db)
    state: State = field(default_factory=State)
"""
    model = Model(tmp_path, HEAD + body)
    assert list(model.options) == ["db.port", "state"]
    assert python_line(model.entries["db.port"]) == "Settings(db=Db(port=1))"


def test_a_private_field_goes_by_the_property_that_sets_it(read, run):
    source = """
        from dataclasses import dataclass, field
        @dataclass
        class Pool:
            _size: int = 4
            _seconds: int = 60
            _used: int = 0
            @property
            def size(self) -> int:
                "How many threads."
                return self._size
            @size.setter
            def size(self, value): self._size = value
            @property
            def seconds(self): return self._seconds + 1
            @seconds.setter
            def seconds(self, value): self._seconds = value - 1
            @property
            def used(self): return self._used
        @dataclass
        class Settings:
            pool: Pool = field(default_factory=Pool)
    """
    options = read(source, "cfg:Settings")
    found = {name: option.default for name, option in options.items()}
    assert found == {"pool.size": repr(run().Settings().pool.size), "pool.seconds": None}
    assert options["pool.size"].description == "How many threads."


@pytest.mark.parametrize("hook", ["self.db.tune()", "tune(self.db)", "db = self.db; db.port = 2"])
def test_a_hook_may_change_a_nested_model_indirectly(tmp_path, hook):
    body = f"""
def tune(db):
    db.port = 2
@dataclass
class Db:
    host: str = "h"
    port: int = 1
    def tune(self):
        tune(self)
@dataclass
class Settings:
    db: Db = field(default_factory=Db)
    def __post_init__(self):
        {hook}
"""
    model = Model(tmp_path, HEAD + body)
    assert model.real().db.port == 2
    assert {name: option.default for name, option in model.options.items()} == {"db.host": "'h'", "db.port": None}
