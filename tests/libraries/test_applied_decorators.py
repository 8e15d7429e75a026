"""A library's class decorator that code applies, beside the fields that the library reports."""

import dataclasses

import attrs
import pytest
from model_checks import Model

HEAD = "import attr, dataclasses, pydantic.dataclasses\n"
BASE = "@{decorator}\nclass Base:\n    host: str = 'h'\n"
HOOK = "    def __init_subclass__(cls, **keywords):\n        {statement}\n"
CHILD = "class Settings(Base):\n    port: int = 80\n"
LAYOUTS = {
    "a subclass hook": BASE + HOOK.format(statement="{decorator}(cls)") + CHILD,
    "keywords": BASE + HOOK.format(statement="cls = {decorator}(cls, kw_only=True)") + CHILD,
    "keywords first": BASE + HOOK.format(statement="{decorator}(kw_only=True)(cls)") + CHILD,
    "a helper": "def make(cls): return {decorator}(cls)\n" + BASE + HOOK.format(statement="make(cls)") + CHILD,
    "a later call": BASE + CHILD + "{decorator}(Settings)",
    "a rebinding": BASE + CHILD + "Settings = {decorator}(Settings)",
    "two wrappers": "def make(cls): return {decorator}(cls)\ndef model(cls): return make(cls)\n"
    + BASE
    + "@model\n"
    + CHILD,
    "a metaclass": "class Meta(type):\n    def __init__(cls, *args):\n        {decorator}(cls)\n"
    "class Base(metaclass=Meta):\n    host: str = 'h'\n" + CHILD,
}


def real_fields(cls):
    fields = attrs.fields(cls) if attrs.has(cls) else dataclasses.fields(cls)
    return [field.name for field in fields]


@pytest.mark.parametrize("decorator", ["dataclasses.dataclass", "attr.dataclass"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_subclass_has_its_own_fields(tmp_path, layout, decorator):
    model = Model(tmp_path, HEAD + LAYOUTS[layout].format(decorator=decorator)).check()
    assert list(model.options) == real_fields(model.module().Settings) == ["host", "port"]
    assert (model.options["port"].default, model.warnings) == ("80", [])


def test_pydantic_may_be_applied_later_too(tmp_path):
    source = LAYOUTS["a rebinding"].format(decorator="pydantic.dataclasses.dataclass")
    assert list(Model(tmp_path, HEAD + source).check().options) == ["host", "port"]


def test_the_classic_decorator_takes_no_bare_annotation(tmp_path):
    source = "@attr.s\nclass Base:\n    host: str = attr.ib('h')\n" + CHILD + "attr.s(Settings)"
    model = Model(tmp_path, HEAD + source)
    assert list(model.options) == real_fields(model.module().Settings) == ["host"]


@pytest.mark.parametrize(
    "subclass", [HOOK.format(statement="elsewhere.make(cls)") + CHILD, "@elsewhere.model\n" + CHILD]
)
def test_code_that_is_not_followed_may_make_fields(reading, subclass):
    source = HEAD + "import elsewhere\n" + BASE.format(decorator="dataclasses.dataclass") + subclass
    (problem,) = reading(source, "cfg:Settings").problems
    assert problem.code == "incomplete"
    assert "what Settings declares (port)" in problem.message


def test_a_subclass_that_nothing_decorates_adds_no_field(tmp_path):
    model = Model(tmp_path, HEAD + BASE.format(decorator="dataclasses.dataclass") + CHILD)
    assert (list(model.options), model.warnings) == (real_fields(model.module().Settings), [])


def test_a_wrapper_that_cannot_be_followed_is_known_by_its_text(read):
    source = "import elsewhere\ndef model(cls): return dataclasses.dataclass(elsewhere.prepare(cls))\n"
    assert list(read(f"{HEAD}{source}@model\nclass C:\n    port: int = 80\n    plain = 1", "cfg:C")) == ["port"]
