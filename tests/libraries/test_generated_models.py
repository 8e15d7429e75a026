"""Generated declarations of each library, beside what the library makes of them."""

import tempfile
from functools import partial
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from model_checks import Model, assert_same
from option_checks import assert_calls_agree
from support import reading_of

pytestmark = pytest.mark.slow


def texts(template, **parts):
    """The template, with one of the given texts for each part."""
    return st.builds(template.format, **{name: st.sampled_from(choices) for name, choices in parts.items()})


def model_of(source):
    """The class `Settings`, unless the library refuses to define it."""
    with tempfile.TemporaryDirectory() as folder:
        model = Model(Path(folder), source, reruns=True)
    assume(not isinstance(outcome(model, "Settings"), Exception))
    return model


def outcome(model, line, **environment):
    try:
        return model.real(line, **environment)
    except Exception as error:
        return error


def assert_field_holds(model, name="x"):
    """A required field cannot be left out, and a stated default is what an instance holds."""
    option, instance = model.options[name], outcome(model, "Settings()")
    if option.required:
        assert isinstance(instance, Exception), model.source
    elif option.default is not None:
        assert not isinstance(instance, Exception), model.source
        assert_same(getattr(instance, name), option.default, model.source)


PYDANTIC = """
import enum, os
from pathlib import Path
from typing import Annotated, Any, Dict, List, Literal, Optional
from {} import BaseSettings
from {} import AnyUrl, Field, PositiveInt, SecretStr
class Tone(str, enum.Enum):
    WARM = "warm"
class Settings(BaseSettings):
"""
VERSIONS = [PYDANTIC.format("pydantic.v1", "pydantic.v1"), PYDANTIC.format("pydantic_settings", "pydantic")]
KINDS = ["str", "int", "float", "bool", "Any", "Path", "Tone", "Literal['warm']", "List[str]", "Dict[str, int]"]
KINDS += ["PositiveInt", "AnyUrl", "SecretStr"]
DEFAULTS = ["None", "''", "'warm'", "'7'", "0", "7", "[]", "os.getenv('X')", "os.getenv('Y')", "os.getenv('Y', '')"]


@given(
    st.sampled_from(VERSIONS),
    st.sampled_from(KINDS),
    st.sampled_from(["{}", "Optional[{}]"]),
    st.sampled_from(DEFAULTS),
    st.sampled_from(
        ["{}", "Field({})", "Field({}, min_length=1)", "Field({}, gt=0)", "Field(default_factory=lambda: {})"]
    ),
)
def test_a_default_that_pydantic_validates(head, kind, around, default, call):
    assume("min_length" not in call or kind == "str")
    assume("gt=" not in call or kind in ("int", "float"))
    assert_field_holds(model_of(f"{head}    x: {around.format(kind)} = {call.format(default)}\n"))


@given(
    texts(
        "Inner = Annotated[int, Field({keywords})]\nAlias = TypeAliasType('Alias', Inner)\n"
        "class Settings(BaseSettings, env_prefix='APP_'):\n    x: {kind}{default}\n{config}",
        keywords=["alias='OTHER'", "validation_alias='OTHER'", "default=3", "default_factory=lambda: 3", "ge=1"],
        kind=["Inner", "Inner | None", "Optional[Inner]", "Annotated[Inner | None, 'note']", "Alias", "Inner | str"],
        default=["", " = 5", " = Field(5)", " = Field(alias='OUTER')"],
        config=["", "    class Config:\n        fields = {'x': {'alias': 'OLD'}}\n"],
    )
)
def test_the_places_of_pydantics_field(body):
    head = VERSIONS[1].removesuffix("class Settings(BaseSettings):\n")
    model = model_of(f"{head}from typing_extensions import TypeAliasType\n{body}")
    assert_field_holds(model)
    names = ("APP_X", "OTHER", "OUTER", "OLD")
    heard = [name for name in names if str(getattr(outcome(model, "Settings()", **{name: "9"}), "x", "")) == "9"]
    assert [variable.name for variable in model.options["x"].env] == heard, body


CLASSES = {
    "dataclasses": ("from dataclasses import dataclass as made, field", "", "default_factory"),
    "pydantic": (
        "from dataclasses import field\nfrom pydantic.dataclasses import dataclass as made",
        "",
        "default_factory",
    ),
    "attrs": ("from attrs import define as made, field", "", "factory"),
    "msgspec": (
        "from msgspec import Struct, field\ndef made(**_):\n    return lambda cls: cls",
        "Struct",
        "default_factory",
    ),
}


@pytest.mark.parametrize("library", CLASSES)
@given(data=st.data())
def test_a_field_that_subclasses_declare_again(library, data):
    source, base, factory = CLASSES[library]
    for number, name in enumerate(["Top", "Middle", "Settings"]):
        lines = ["x: int", f"x: int = {number}", f"x: int = field(default={number})", "x: int = field()"]
        lines += [f"x: int = field({factory}=lambda: {number})", *(["pass"] if number else [])]
        decorator = "" if library == "msgspec" else f"@made(slots={data.draw(st.booleans())})"
        source += f"\n{decorator}\nclass {name}({base}):\n    {data.draw(st.sampled_from(lines))}"
        base = name
    model = model_of(source)
    assert_field_holds(model)
    assert model.options["x"].required or model.options["x"].default, source


@given(
    texts(
        "class Base(Configurable):\n    x = {trait}{default}config=True)\nclass Settings(Base):\n    {change}\n",
        trait=["Int(", "CInt(", "Float(", "Unicode(", "Bool(", "Any(", "Int(allow_none=True, default_value="],
        default=["1, ", "None, ", "'1', ", "2.0, ", "True, "],
        change=["pass", "x = 0", "x = Int(4, config=True)", "def _x_default(self): return 0"],
    )
)
def test_a_trait_that_a_subclass_changes(body):
    model = model_of(f"from traitlets import *\nfrom traitlets.config import Configurable\n{body}")
    assume("x" in model.options and not isinstance(outcome(model, "Settings().x"), Exception))
    assert_field_holds(model)


READERS = {
    "from environs import env, validate": texts(
        "env{method}('V'{default}, validate={validator})",
        method=["", ".str", ".int", ".float"],
        default=["", ", 'a'", ", 'z'", ", 1", ", None"],
        validator=[
            "validate.OneOf(['a', 'b', 1, 2])",
            "[validate.OneOf(choices=['b', 'c', 2, 3])]",
            "validate.NoneOf(['q', 'r'])",
        ],
    ).filter(lambda call: "float('V', 1," not in call),  # the text of that default gives 1.0, which is the same
    "from decouple import Choices, config": texts(
        "config('V'{default}, cast=Choices({choices}))",
        default=["", ", default='a'", ", default='z'", ", default='1'", ", default=1", ", default=None"],
        choices=[
            "['a', 'b']",
            "[1, 2], cast=int",
            "[1, 2], float",
            "choices=[('a', 'One.'), ('b', 'Two.')]",
            "[True], bool",
        ],
    ),
    "from environ import Env\nenv = Env()": texts(
        "env.str('V'{default}, choices={choices})",
        default=["", ", 'a'", ", 'z'", ", None"],
        choices=["('a', 'b')", "['a', 'b', None]", "('a',), multiline=True"],
    ),
}


def read_in(folder, source):
    Path(folder, "cfg.py").write_text(source, encoding="utf-8")
    return reading_of(Path(folder), "cfg")


@pytest.mark.parametrize("setup", READERS)
@given(data=st.data())
def test_a_variable_with_choices(setup, data):
    with tempfile.TemporaryDirectory() as folder:
        assert_calls_agree(partial(read_in, folder), setup, [data.draw(READERS[setup])])
