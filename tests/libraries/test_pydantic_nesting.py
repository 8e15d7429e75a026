"""Models inside models, and the facts of a field, beside pydantic's own."""

import itertools

import pytest
from model_checks import Model

from sphinx_configdoc.content.copied_lines import python_line, shell_line

HEAD = """
import enum, re
from typing import Annotated, Literal, Optional, Union
from annotated_types import Gt, Interval, Le, Len, MinLen
from pydantic import BaseModel, ConfigDict, Field, NonPositiveFloat, PositiveInt, SecretBytes, SecretStr
from pydantic import StringConstraints, confloat, conint, conlist, constr
from pydantic_settings import BaseSettings
from typing_extensions import deprecated
"""
SCHEMA_KEYS = {
    "minimum": "minimum",
    "maximum": "maximum",
    "multipleOf": "multiple_of",
    "pattern": "pattern",
    "exclusiveMinimum": "exclusive_minimum",
    "exclusiveMaximum": "exclusive_maximum",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minItems": "min_length",
    "maxItems": "max_length",
}
NUMBERS = itertools.product(
    ["int", "PositiveInt", "NonPositiveFloat", "conint(ge=2, multiple_of=2)", "confloat(lt=0.5)"],
    ["{}", "Optional[{}]", "Annotated[{}, Le(9), Gt(1)]", "Annotated[{}, Field(le=8), Interval(ge=3)]"],
    ["", " = Field(le=7)"],
)
TEXTS = itertools.product(
    ["str", "constr(min_length=2, pattern='^a')", "Annotated[str, StringConstraints(max_length=4)]"],
    ["{}", "{} | None", "Annotated[{}, Len(1, 6)]", "conlist({}, max_length=3)", "Annotated[list[{}], MinLen(1)]"],
    ["", " = Field(min_length=3)"],
)


def test_constraints(tmp_path):
    fields = [f"{around.format(kind)}{call}" for kind, around, call in (*NUMBERS, *TEXTS)]
    fields.append("str = Field(pattern=re.compile('b+'))")
    body = "".join(f"    f{number}: {field}\n" for number, field in enumerate(fields))
    model = Model(tmp_path, f"{HEAD}class Settings(BaseModel):\n{body}")
    for (name, schema), field in zip(
        model.real("Settings.model_json_schema()")["properties"].items(), fields, strict=True
    ):
        stated = schema.get("anyOf", [schema])[0]
        expected = {SCHEMA_KEYS[key]: value for key, value in stated.items() if key in SCHEMA_KEYS}
        assert model.options[name].constraints == expected, field


def test_examples_deprecation_and_secrets(tmp_path):
    body = """
Token = Annotated[SecretStr, Field(description="A token.")]
Tokens = dict[str, list["Token"]]
class Settings(BaseModel):
    size: Annotated[int, Field(description="First."), Field(examples=[2], description="Last.")] = 1
    old: Annotated[int, deprecated("Use size.")] = 1
    older: int = Field(1, deprecated=deprecated("Use size too."))
    tokens: Tokens = {"a": ["swordfish"]}
    several: Optional[tuple[SecretBytes, ...]] = (b"swordfish",)
    word: Literal["SecretStr"] = "SecretStr"
"""
    model = Model(tmp_path, HEAD + body)
    for name, field in model.real("Settings.model_fields").items():
        option = model.options[name]
        assert (option.deprecated, option.description) == (field.deprecation_message, field.description or "")
        assert option.examples == tuple(map(repr, field.examples or ()))
    assert [name for name, option in model.options.items() if option.hidden] == ["tokens", "several"]


STORES = '''
class Disk(BaseModel):
    """Files on this machine."""
    kind: Literal["disk"] = "disk"
    folder: str = "/srv"
class Cloud(BaseModel):
    kind: Literal["cloud"] = "cloud"
    region_name: str = Field("eu", alias="region-name")
class Mirror(BaseModel):
    url: str
    weight: int = 1
    backups: list["Mirror"] = []
class Settings(BaseModel):
    store: Union[Cloud, Disk] = Disk(folder="/data")
    spare: Annotated[Disk | Cloud, Field(discriminator="kind")] | None = None
    mirrors: list[Mirror] = []
    by_name: Optional[dict[str, Mirror]] = Field(None, alias="by-name")
    seeded: list[Mirror] = [Mirror(url="u")]
    cache: Disk = Field(Disk(), description="Where copies are kept.")
    #: Where logs go.
    logs: Disk = Disk()
'''


def test_unions_and_collections_of_models(tmp_path):
    model = Model(tmp_path, HEAD + STORES).check()
    options = model.options
    assert [name for name in options if name.startswith(("store", "mirrors"))] == [
        *("store", "store.kind", "store.region_name", "store.folder"),
        *("mirrors", "mirrors[].url", "mirrors[].weight", "mirrors[].backups"),
    ]
    assert (options["store.kind"].default, options["store.kind"].choices) == ("'disk'", ("cloud", "disk"))
    assert (options["spare.kind"].default, options["spare.kind"].required) == (None, False)
    assert (options["store.folder"].default, options["store.folder"].group) == ("'/data'", "store (Disk)")
    keys = [options[name].key for name in ("store.region_name", "by_name[].url", "mirrors[].url")]
    assert keys == ["store.region-name", "by-name[].url", None]


def test_the_lines_for_an_element(tmp_path):
    model = Model(tmp_path, HEAD + STORES)
    line = python_line(model.entries["by_name[].weight"]).replace("<key>", "'k'").replace("<url>", "'u'")
    assert model.real(line).by_name["k"].weight == 1
    assert model.real(python_line(model.entries["store.region_name"])).store.region_name == "eu"
    assert python_line(model.entries["seeded[].weight"]) is None


def test_the_description_of_a_field_opens_its_group(tmp_path):
    prose = Model(tmp_path, HEAD + STORES).reading.group_prose
    assert prose["cache"].text == "Where copies are kept.\n\nFiles on this machine."
    assert prose["logs"].text.startswith("Where logs go.")


@pytest.mark.parametrize("merges", [False, True])
@pytest.mark.parametrize("default", ["{}", "Field({})", "Field(default_factory=lambda: {})"])
def test_the_lines_of_a_nested_field_change_nothing_else(tmp_path, merges, default):
    body = f"""
class Pool(BaseModel):
    size: int = 1
    lazy: bool = False
class Db(BaseModel):
    host: str = "localhost"
    port: int = 5432
    tags: list[str] = []
    pool: Pool = Pool(size=2)
class Settings(BaseSettings, env_nested_delimiter="__", nested_model_default_partial_update={merges}):
    db: Db = {default.format('Db(host="prod", port="6432", tags=["a"], pool=Pool(size=3))')}
"""
    model = Model(tmp_path, HEAD + body).check()
    lines = [line(entry) for entry in model.entries.values() for line in (python_line, shell_line)]
    assert all(line and "<" not in line for line in lines)


def test_no_line_repeats_a_secret(tmp_path):
    body = """
class Db(BaseModel):
    host: str = "h"
    password: SecretStr = SecretStr("")
class Settings(BaseSettings, env_nested_delimiter="__"):
    db: Db = Db(password="swordfish")
    others: list[Db] = [Db(password="swordfish")]
"""
    assert "swordfish" not in repr(Model(tmp_path, HEAD + body).reading)


def test_a_required_argument_stands_beside_the_option(tmp_path):
    model = Model(tmp_path, f"{HEAD}class Settings(BaseModel):\n    root: str\n    port: int = Field(1, alias='from')")
    line = python_line(model.entries["port"])
    assert line == "Settings(root=<root>, **{'from': 1})"
    assert model.real(line.replace("<root>", "'/'")).port == 1


def test_a_pydantic_dataclass(tmp_path):
    body = """
from pydantic.dataclasses import dataclass
@dataclass(config=ConfigDict(validate_default=True))
class Settings:
    port: int = Field("80", ge=1)
    quiet: bool = "no"
"""
    options = Model(tmp_path, HEAD + body).check().options
    assert [option.default for option in options.values()] == ["80", "False"]


def test_a_required_model_is_listed_unless_a_field_in_it_is_required(tmp_path):
    body = """
class Loose(BaseModel):
    size: int = 1
class Firm(BaseModel):
    size: int
class Settings(BaseModel):
    loose: Loose
    firm: Firm
"""
    options = Model(tmp_path, HEAD + body).options
    assert [name for name, option in options.items() if option.required] == ["loose", "firm.size"]


def test_the_fields_of_a_model_that_a_validator_may_replace_are_shown_as_declared(reading):
    source = """
        from pydantic import BaseModel, model_validator
        class Inner(BaseModel):
            size: int = 1
            depth: int = 2
        class Outer(BaseModel):
            inner: Inner = Inner(depth=3)
            @model_validator(mode="after")
            def move(self):
                self.inner = Inner.model_validate(load())
                return self
    """
    entries = reading(source, "cfg:Outer").entries
    found = [(entry.option.expression, entry.option.default, entry.only_declared) for entry in entries]
    assert found == [("1", None, True), ("3", None, True)]
