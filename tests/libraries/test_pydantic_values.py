"""Defaults and the texts of variables, beside what pydantic 1 and 2 make of them."""

import itertools
from textwrap import indent

import pytest
from model_checks import Model

from sphinx_configdoc.content.copied_lines import python_line

HEAD = """
import enum, os
from pathlib import Path
from typing import Annotated, Any, Dict, List, Literal, Optional, Sequence, Set, Tuple, Union
class Tone(str, enum.Enum):
    WARM = "warm"
    COLD = "cold"
class Step(enum.IntEnum):
    ONE = 1
    TWO = 2
"""
SHARED = "BaseModel, PositiveInt, StrictInt, conint, constr"
IMPORTS = {
    1: f"from pydantic.v1 import {SHARED}, BaseSettings, root_validator, validator\n",
    2: f"from pydantic import {SHARED}, AfterValidator, BeforeValidator, field_validator, model_validator\n"
    "from pydantic_settings import BaseSettings, NoDecode\n",
}
TYPES = [
    *(
        "bool",
        "int",
        "float",
        "str",
        "bytes",
        "Any",
        "Path",
        "Tone",
        "Step",
        "PositiveInt",
        "StrictInt",
        "conint(ge=0)",
    ),
    *("Optional[int]", "Union[int, str]", "Union[str, float]", "Literal['warm', 'cold']", "Literal[1, 'warm']"),
    *("List[int]", "List[str]", "Set[str]", "Tuple[int, ...]", "Tuple[str, int]", "Dict[str, float]", "Sequence[int]"),
    *("Optional[List[str]]", "Union[str, List[str]]", "constr(to_upper=True)", "Optional[Tone]", "list", "dict"),
]
DEFAULTS = [
    *("True", "1", "2.0", "'1'", "'warm'", "' Off '", "'no'", "b'x'", "None", "Tone.COLD", "Path('var')"),
    *("[]", "['1']", "(2, 3)", "('a', '4')", "{'a'}", "{'k': 1}", "os.getenv('OTHER', '1')"),
]
TEXT_OPTIONS = {1: "anystr_lower=True, anystr_strip_whitespace=True", 2: "str_to_lower=True, str_strip_whitespace=True"}


def accepted_fields(version, types, options):
    """Each pair of a type and a default that the library accepts."""
    names = {}
    exec(HEAD + IMPORTS[version], names)
    for kind, default in itertools.product(types, DEFAULTS):
        try:
            exec(f"class Probe(BaseSettings, {options}):\n    probe: {kind} = {default}\nProbe()", names)
        except (ValueError, TypeError):
            continue
        yield f"{kind} = {default}"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", TYPES)
def test_each_type_with_each_default(tmp_path, version, kind):
    check_fields(tmp_path, version, [kind], "")


@pytest.mark.parametrize("version", [1, 2])
def test_options_for_every_text(tmp_path, version):
    model = check_fields(tmp_path, version, ["str", "List[str]", "Union[int, str]"], TEXT_OPTIONS[version])
    assert "'off'" in {option.default for option in model.options.values()}


def check_fields(tmp_path, version, types, options):
    fields = [f"    f{number}: {text}\n" for number, text in enumerate(accepted_fields(version, types, options))]
    source = f"{HEAD}{IMPORTS[version]}class Settings(BaseSettings, {options}):\n{''.join(fields)}"
    model = Model(tmp_path, source)
    for entry in model.entries.values():
        object.__setattr__(entry.option, "env", tuple(found for found in entry.option.env if found.name != "OTHER"))
    assert len(model.check().options) == len(fields)
    return model


def test_what_each_kind_of_variable_takes(tmp_path):
    body = """
class Settings(BaseSettings):
    tone: Tone = Tone.COLD
    word: Literal["a", "b"] = "a"
    hosts: list[str] = ["one"]
    sizes: dict[str, int] = {}
    plain: Annotated[list[str], NoDecode] = []
    home: Path = Path("var")
    quiet: bool = "off"
"""
    model = Model(tmp_path, HEAD + IMPORTS[2] + body).check()
    variables = {name: option.env[0] for name, option in model.options.items()}
    assert variables["tone"].values == {"warm": "'warm'", "cold": "'cold'"}
    assert (variables["word"].values, variables["word"].other_text) == ({"a": "'a'", "b": "'b'"}, "error")
    assert [variables[name].other_text for name in ("hosts", "sizes", "plain")] == ["json", "json", None]
    texts = [model.entries[name].default_texts[name.upper()] for name in ("tone", "hosts", "sizes", "home")]
    assert texts == ["cold", '["one"]', "{}", "var"]
    assert model.options["quiet"].default == "False"


VALIDATORS = {
    1: """
    @validator("a", "b", pre=True)
    def first(cls, v): return v + "1"
    @validator("a", pre=True)
    def second(cls, v): return v + "2"
    @validator("a", "c")
    def third(cls, v, values): return v.upper()
    @validator("d", always=True)
    def fourth(cls, v, values): return v or values["a"]
""",
    2: """
    @field_validator("a", "b", mode="before")
    @classmethod
    def first(cls, v): return v + "1"
    @field_validator("a", mode="before")
    def second(cls, v): return v + "2"
    @field_validator("a", "c")
    @classmethod
    def third(cls, v, info): return v.upper()
    @field_validator("d")
    def fourth(cls, v, info): return v or info.data["a"]
    f: Annotated[str, AfterValidator(str.title), BeforeValidator(lambda v: v + " y")] = "x"
""",
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("base", ["BaseSettings", "BaseModel"])
def test_validators_of_fields(tmp_path, version, base):
    fields = "".join(f"    {name}: str = 'x'\n" for name in "abce") + "    d: str = ''\n"
    model = Model(tmp_path, f"{HEAD}{IMPORTS[version]}class Settings({base}):\n{fields}{VALIDATORS[version]}")
    usual = model.real()
    for name in model.options.keys() - {"d"}:
        assert model.options[name].default == repr(getattr(usual, name))
    assert model.options["d"].default in (None, repr(usual.d))


@pytest.mark.parametrize(
    ("version", "hook", "kept"),
    [
        (2, "def model_post_init(self, context): self.a += 1", "bc"),
        (2, "def model_post_init(self, context): self.c.append(self.a)", "ab"),
        (2, "def model_post_init(self, context):\n        if self.a > 5: self.b = 0", "abc"),
        (2, "def model_post_init(self, context): self.tune()\n    def tune(self): self.b = 9", "ac"),
        (2, "def model_post_init(self, context): object.__setattr__(self, 'a', 3)", "bc"),
        (2, "def model_post_init(self, context): self.__dict__['a'] = 3", "bc"),
        (
            2,
            "@model_validator(mode='after')\n    def fix(self):\n        self.b = os.getpid()\n        return self",
            "ac",
        ),
        (2, "@model_validator(mode='before')\n    def fix(cls, data): return {'a': 5, **data}", "bc"),
        (2, "@model_validator(mode='before')\n    def fix(cls, data): return data", "abc"),
        (2, "@model_validator(mode='wrap')\n    def fix(cls, data, go): return go({'a': 5})", ""),
        (2, "@model_validator(mode='wrap')\n    def fix(cls, data, go): return go({**data, 'a': 5})", "bc"),
        (
            2,
            "@model_validator(mode='wrap')\n    def fix(cls, data, go):\n        made = go(data)\n        made.b = 4\n        return made",
            "ac",
        ),
        (2, "def model_post_init(self, context): getattr(self, 'c').append(1)", "ab"),
        (2, "def model_post_init(self, context):\n        same = self\n        same.a = 3", "bc"),
        (2, "def __init__(self, **given):\n        given.setdefault('a', 4)\n        super().__init__(**given)", "abc"),
        (2, "def __init__(self, **given):\n        super().__init__(**given)\n        self.b = 7", "ac"),
        (1, "@root_validator\n    def fix(cls, values):\n        values['b'] = 8\n        return values", "ac"),
        (
            1,
            "@root_validator(pre=True)\n    def fix(cls, values):\n        values['a'] = 8\n        return values",
            "bc",
        ),
    ],
)
def test_hooks_of_the_whole_model(tmp_path, version, hook, kept):
    fields = "    a: int = 1\n    b: int = 2\n    c: list = []\n"
    model = Model(tmp_path, f"{HEAD}{IMPORTS[version]}class Settings(BaseSettings):\n{fields}    {hook}\n")
    usual = model.real()
    for name, option in model.options.items():
        real = repr(getattr(usual, name))
        assert option.default in ([real] if name in kept else [real, None]), name


def test_a_hook_that_cannot_be_followed_warns(tmp_path):
    body = """
class Settings(BaseSettings):
    a: int = 1
    def model_post_init(self, context):
        for name in os.listdir("."):
            if name in type(self).model_fields:
                setattr(self, name, 0)
"""
    model = Model(tmp_path, HEAD + IMPORTS[2] + body)
    assert model.options["a"].default is None
    assert "Settings.model_post_init may change any field" in model.warnings[0]


@pytest.mark.parametrize(
    "field",
    [
        "str = os.getenv('KEY')",
        "str = None",
        "int = os.environ.get('OTHER', '')",
        "Tone = os.getenv('OTHER')",
        "List[str] = os.getenv('KEY', '')",
        "constr(min_length=1) = ''",
        "PositiveInt = 0",
    ],
)
def test_a_default_that_is_rejected_makes_the_field_required(tmp_path, field):
    model = Model(tmp_path, f"{HEAD}{IMPORTS[2]}class Settings(BaseSettings):\n    key: {field}\n    port: int = 1\n")
    with pytest.raises(ValueError, match="validation error"):
        model.real()
    assert (model.options["key"].required, model.options["key"].default) == (True, None)
    assert python_line(model.entries["port"]) == "Settings(key=<key>, port=1)"


@pytest.mark.parametrize(
    ("mode", "parameters", "body"),
    [
        ("before", "cls, data", "for name in ['key']:\n  if not data.get(name): raise ValueError(data)\nreturn data"),
        ("wrap", "cls, data, go", "try: return go(data)\nexcept ValueError:\n  print(data)\n  raise"),
        ("after", "self", "for a in vars(self):\n  for b in self.__dict__.values(): assert a != b\nreturn self"),
        ("after", "self", "check(settings=self)\nlogging.getLogger().critical('%s', self)\nreturn self"),
    ],
)
def test_a_validator_that_only_checks_leaves_every_default(tmp_path, mode, parameters, body):
    source = f"{HEAD}{IMPORTS[2]}import logging\ndef check(settings):\n    assert settings.key\n"
    source += "class Settings(BaseSettings):\n" + "".join(f"    f{number}: int = {number}\n" for number in range(80))
    source += f"    key: str\n    @model_validator(mode={mode!r})\n    def v({parameters}):\n{indent(body, 8 * ' ')}"
    model = Model(tmp_path, source)
    real = model.real(KEY="k").model_dump(exclude={"key"})
    assert {name: model.options[name].default for name in real} == {name: repr(real[name]) for name in real}
    assert (model.options["key"].required, model.warnings) == (True, [])


def test_a_bound_that_is_a_decimal(tmp_path):
    source = """
        from decimal import Decimal
        from pydantic import BaseModel, Field
        class Settings(BaseModel):
            rate: Decimal = Field(Decimal(1), ge=Decimal("0.5"), lt=Decimal(5))
    """
    assert Model(tmp_path, source).options["rate"].constraints == {"minimum": 0.5, "exclusive_maximum": 5}


def test_a_validator_in_a_branch_of_the_class(tmp_path):
    body = """
class Settings(BaseSettings):
    a: str = "x"
    if hasattr(BaseSettings, "model_validate"):
        @field_validator("a")
        def louder(cls, v): return v.upper()
"""
    Model(tmp_path, HEAD + IMPORTS[2] + body).check()
