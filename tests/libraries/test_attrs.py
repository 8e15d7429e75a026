"""attrs classes, beside what `attrs.fields` reports."""

import itertools

import attrs
import pytest
from model_checks import Model
from option_checks import REQUIRED, defaults

from sphinx_configdoc.content.copied_lines import python_line


@pytest.mark.parametrize("name", ["Modern", "Classic"])
def test_fields_and_defaults(read, run, name):
    source = """
        import attr, attrs
        @attrs.define
        class Base:
            host: str
            moved: int = 1
            port: int = attrs.field(default=80)
        @attrs.define
        class Modern(Base):
            moved: int = 2
            tags: list = attrs.Factory(list)
            more: dict = attrs.field(factory=dict)
            wrapped: list = attrs.field(default=attrs.Factory(lambda: [1]))
        @attr.s
        class Classic:
            needed = attr.ib()
            size = attr.ib(3, validator=attr.validators.in_([3, 4]))
            ignored: int = 5
    """
    options = read(source, f"cfg:{name}")

    def default(field):
        if isinstance(field.default, attrs.Factory):
            return field.default.factory()
        return REQUIRED if field.default is attrs.NOTHING else field.default

    assert defaults(options) == [(f.name, default(f)) for f in attrs.fields(getattr(run(), name))]


FIELDS = [
    *("attrs.field(default='1', converter=int)", "attrs.field(factory=list, kw_only=True)"),
    *("attrs.field(default=attrs.Factory(lambda: '2'), converter=float)", "attrs.field(default=3, init=False)"),
]


@pytest.mark.parametrize("decorator", ["attrs.define", "attrs.frozen(kw_only=True)", "attr.s(auto_attribs=True)"])
def test_the_generated_constructor(read, run, decorator):
    lines = ["import attr, attrs"]
    for number, (first, second) in enumerate(itertools.product(FIELDS, repeat=2)):
        arguments = "c='9'" if "kw_only" in decorator else "'9'"
        lines += [
            f"@{decorator}\nclass _Made{number}:\n    a: int = {first}\n    _b: int = {second}\n    c: int = 5",
            f"_made = _Made{number}({arguments})",
            f"A{number}, B{number}, C{number} = _made.a, _made._b, _made.c",
        ]
    stated = {name: option.default for name, option in read("\n".join(lines)).items()}
    real = run()
    assert stated == {name: repr(getattr(real, name)) for name in stated}
    assert len(stated) == 48


def test_keywords_and_hooks(tmp_path):
    source = """
        import attrs
        @attrs.define
        class Db:
            port: int = attrs.field(default="1", converter=int)
            _user: str = "u"
        @attrs.define
        class Settings:
            _label: str = "t"
            size: int = attrs.field(default=1, alias="length")
            db: Db = Db("2", user="me")
            late: int = 0
            def __attrs_post_init__(self):
                self.late = 4
    """
    model = Model(tmp_path, source).check()
    assert [python_line(model.entries[name]) for name in ("_label", "size", "db.port")] == [
        *("Settings(label='t')", "Settings(length=1)", "Settings(db=Db(port=2, user='me'))")
    ]
    assert (model.options["size"].key, model.options["late"].default) == ("length", None)


@pytest.mark.parametrize(
    ("validator", "constraints", "good", "bad"),
    [
        ("[v.ge(1), v.lt(5)]", {"minimum": 1, "exclusive_maximum": 5}, [1, 4], [0, 5]),
        ("v.optional(v.and_(v.gt(0), v.le(2.5)))", {"exclusive_minimum": 0, "maximum": 2.5}, [2.5], [0, 3]),
        ("v.in_(range(2, 5))", {"minimum": 2, "maximum": 4}, [2, 4], [1, 5]),
        ("(v.min_len(1), v.max_len(2))", {"min_length": 1, "max_length": 2}, ["a", "ab"], ["", "abc"]),
        ("v.matches_re('a+')", {"pattern": "a+"}, ["aa"], ["b"]),
        ("v.or_(v.ge(5), v.le(1))", {}, [0, 6], [3]),
        ("v.not_(v.ge(5))", {}, [0], [5]),
    ],
)
def test_constraints(tmp_path, validator, constraints, good, bad):
    source = f"import attrs\nfrom attrs import validators as v\n@attrs.define\nclass Settings:\n    x = attrs.field(validator={validator})"
    model = Model(tmp_path, source)
    assert model.options["x"].constraints == constraints
    assert [model.real(f"Settings({value!r})").x for value in good] == good
    for value in bad:
        with pytest.raises(ValueError, match=r"."):
            model.real(f"Settings({value!r})")
