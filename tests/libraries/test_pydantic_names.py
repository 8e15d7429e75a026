"""The names of fields and of their variables, beside those that pydantic 1 and 2 accept."""

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_checks import Model, value_at
from pydantic import alias_generators

from sphinx_configdoc.libraries.pydantic import GENERATORS

HEAD = """
from typing import ClassVar, Final, Optional
from pydantic import AliasChoices, AliasPath, BaseModel, Field
from pydantic.alias_generators import to_camel
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, TomlConfigSettingsSource
"""
OLD_HEAD = """
from typing import Optional
from pydantic.v1 import BaseModel, BaseSettings, Field
"""
NESTED = """
class Pool(BaseModel):
    max_size: str = "p"
class Db(BaseModel):
    host: str = "h"
    api_key: str = "k"
    userName: str = "u"
    zone: str = Field("z", alias="area")
    pool: Pool = Pool(max_size="q")
"""


def variables(model):
    """Each option's variables, once each is seen to set it."""
    for name, option in model.options.items():
        inner = next((other for other in model.options if other.startswith(f"{name}.")), None)
        text = json.dumps({inner.rpartition(".")[2]: "set"}) if inner else "set"
        for variable in option.env:
            assert value_at(model.real(**{variable.name: text}), inner or name) == "set", variable.name
    return {name: [variable.name for variable in option.env] for name, option in model.options.items()}


CONFIGURATIONS = itertools.product(
    ["env_prefix='App_'", "env_prefix='a_', env_prefix_target='all', case_sensitive=True"],
    ["env_nested_delimiter='__'", "env_nested_delimiter='_'", "env_nested_delimiter='_', env_nested_max_split=1"],
    ["", "populate_by_name=True, nested_model_default_partial_update=True", "alias_generator=to_camel"],
)


@pytest.mark.parametrize("parts", list(CONFIGURATIONS))
def test_generated_configurations(tmp_path, parts):
    body = f"""
class Settings(BaseSettings):
    model_config = SettingsConfigDict({", ".join(parts)})
    log_level: str = "l"
    home: str = Field("/", alias="home-dir")
    user: str = Field("u", validation_alias=AliasChoices("LOGIN", AliasPath("who")))
    main_db: Db = Db(host="prod", area="north")
"""
    found = variables(Model(tmp_path, HEAD + NESTED + body).check())
    assert all(found[name] for name in ("log_level", "home", "user", "main_db.host", "main_db.zone"))


@pytest.mark.parametrize("delimiter", ["__", "_"])
@pytest.mark.parametrize("more", ["case_sensitive = True", "alias_generator = str.upper", "pass"])
def test_version_1(tmp_path, delimiter, more):
    body = f"""
class Base(BaseSettings):
    class Config:
        env_prefix = "KILN_"
        env_nested_delimiter = "{delimiter}"
class Other(BaseSettings):
    shelf = "s"
class Settings(Other, Base):
    door: str = Field("d", alias="hatch")
    fan: str = Field("f", env=["FAN", "blower"])
    lamp: str = "l"
    note: Optional[str]
    db: Db = Db(host="prod")
    class Config:
        fields = {{"lamp": {{"env": "LIGHT"}}}}
        {more}
"""
    model = Model(tmp_path, OLD_HEAD + NESTED + body).check()
    found = variables(model)
    assert [name.upper() for name in (*found["door"], *found["lamp"], *found["shelf"])] == [
        *("KILN_DOOR", "LIGHT", "KILN_SHELF")
    ]
    assert found["db.host"]
    assert model.options["note"].default == "None"


SOURCES = (
    "@classmethod\n    def settings_customise_sources(cls, settings_cls, init_settings, env_settings, *rest, **more):"
)


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("class Shared:\n    env_prefix = 'A_'", "class Config(Shared): pass", ["A_X"]),
        ("SHARED = SettingsConfigDict(env_prefix='A_')", "model_config = SHARED | {'frozen': True}", ["A_X"]),
        ("", "def __init__(self, **given): super().__init__(_env_prefix='B_', **given)", ["B_X"]),
        ("", "def __init__(self, p='B_', **given): BaseSettings.__init__(self, _env_prefix=p, **given)", ["B_X"]),
        ("", "def __init__(self): super().__init__(x='forced')", []),
        ("", f"{SOURCES} return (EnvSettingsSource(settings_cls, env_prefix='C_'),)", ["C_X"]),
        ("", f"{SOURCES} return (init_settings,)", []),
        ("", f"{SOURCES} return (env_settings, init_settings, TomlConfigSettingsSource(settings_cls))", ["X"]),
        ("", f"{SOURCES}\n        env_settings.env_prefix = 'D_'\n        return (env_settings,)", ["D_X"]),
        (
            "class Own(EnvSettingsSource):\n    def prepare_field_value(self, name, field, value, many): return value",
            f"{SOURCES} return (Own(settings_cls),)",
            ["X"],
        ),
    ],
)
def test_other_ways_to_set_the_prefix(tmp_path, before, body, expected):
    model = Model(tmp_path, f"{HEAD}{before}\nclass Settings(BaseSettings):\n    x: str = 'x'\n    {body}\n").check()
    assert (variables(model), model.warnings) == ({"x": expected}, [])


@pytest.mark.parametrize(
    "body",
    [
        "model_config = SettingsConfigDict(env_prefix=platform.node())",
        "model_config = SettingsConfigDict(alias_generator=lambda name: platform.node() + name)",
        "def __init__(self): super().__init__(_env_prefix=platform.node())",
        f"{SOURCES} return (lambda: {{}},)",
    ],
)
def test_what_cannot_be_followed_claims_nothing_and_warns(tmp_path, body):
    model = Model(tmp_path, f"{HEAD}import platform\nclass Settings(BaseSettings):\n    x: str = 'x'\n    {body}\n")
    assert model.options["x"].env == ()
    assert "use a dump file as the target" in model.warnings[0]


@pytest.mark.parametrize("bases", ["Named, Plain", "Plain, Named", "Mixin, Plain", "Plain, Mixin"])
def test_the_last_base_wins(tmp_path, bases):
    body = f"""
class Named(BaseSettings, env_prefix="N_"): pass
class Plain(BaseSettings):
    x: str = "x"
class Mixin:
    model_config = {{"env_prefix": "M_"}}
class Settings({bases}): pass
"""
    assert variables(Model(tmp_path, HEAD + body))["x"]


def test_a_nested_settings_class_reads_only_for_what_it_is_not_given(tmp_path):
    body = """
class Cache(BaseSettings, env_prefix="CACHE_"):
    host: str = "h"
    zone: str = "z"
class Settings(BaseSettings):
    free: Cache = Field(default_factory=Cache)
    fixed: Cache = Cache(host="there")
    unused: Optional[Cache] = None
"""
    model = Model(tmp_path, HEAD + body, reruns=True)
    assert [variable.name for variable in model.options.pop("unused").env] == ["UNUSED"]
    with_variable = {name for name, found in variables(model).items() if found}
    assert with_variable == {"free.host", "free.zone", "fixed", "fixed.zone"}


def test_what_is_no_field(tmp_path):
    body = """
class Base(BaseModel):
    demoted: int = 1
class Settings(Base):
    demoted: ClassVar[int] = 2
    release: Final[str] = "1"
    needed: Final[int]
    dots: int = ...
    _scratch: int = 0
"""
    model = Model(tmp_path, HEAD + body)
    fields = model.real("Settings.model_fields")
    assert {name: option.required for name, option in model.options.items()} == {
        name: field.is_required() for name, field in fields.items()
    }


def test_a_project_class_of_the_same_name_is_ordinary(read):
    source = "class BaseSettings: pass\nclass Settings(BaseSettings):\n    port: int = '80'"
    assert [(option.default, option.env) for option in read(source, "cfg:Settings").values()] == [("'80'", ())]


@given(st.from_regex(r"[abAB1_]{1,7}", fullmatch=True), st.sampled_from(sorted(GENERATORS)))
def test_alias_generators(name, generator):
    assert GENERATORS[generator](name) in (None, getattr(alias_generators, generator)(name))


@pytest.mark.parametrize(
    ("head", "field"),
    [
        ("class {}(BaseSettings):", "Field('x', validation_alias='SHOP_URL')"),
        ("class {}(BaseModel):", "Field('x', alias='SHOP_URL')"),
        ("class {}(msgspec.Struct):", "msgspec.field(default='x', name='SHOP_URL')"),
        ("@attrs.define\nclass {}:", "attrs.field(default='x', alias='SHOP_URL')"),
    ],
)
def test_an_alias_in_a_module_is_not_joined_to_the_name_of_its_class(reading, head, field):
    classes = [f"{head.format(name)}\n    location: str = {field}\n    port: int = 1\n" for name in ("Db", "Cache")]
    entries = reading(f"{HEAD}import attrs, msgspec\n{''.join(classes)}").entries
    assert [entry.shown_name for entry in entries] == ["SHOP_URL", "Db.port", "SHOP_URL", "Cache.port"]
    assert [entry.keys for entry in entries][:2] == [("Db", "SHOP_URL"), ("Db", "port")]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("(*super().settings_customise_sources(settings_cls, init_settings, env_settings, *rest), more)", ["X"]),
        ("elsewhere.choose(init_settings, env_settings)", []),
    ],
)
def test_sources_that_go_through_other_code(reading, result, expected):
    source = f"{HEAD}import elsewhere\nclass Settings(BaseSettings):\n    x: str = 'x'\n    {SOURCES} return {result}\n"
    found = reading(source, "cfg:Settings")
    assert [variable.name for variable in found.entries[0].option.env] == expected
    assert bool(found.problems) != bool(expected)


@pytest.mark.parametrize("name", ["door", "Db.door", "Db.entry"])
def test_an_aliased_field_in_a_module_is_hidden_by_any_of_its_names(read, name):
    options = read(f"{HEAD}class Db(BaseModel):\n    entry: str = Field('sesame', alias='door')", hide_values=[name])
    assert "sesame" not in repr(options)


def test_the_variable_of_an_alias_is_in_no_table(reading):
    source = f"{HEAD}class Db(BaseSettings):\n    location: str = Field('x', alias='SHOP_URL')"
    assert [entry.keys for entry in reading(source, "cfg:@env").entries] == [("SHOP_URL",)]
