"""What is read from source, beside what each library reports of the same source."""

import ast
import dataclasses
import importlib.util
import os
import sys
from unittest import mock

import attrs
import pydantic
import pytest
from absl import flags

REQUIRED = "required"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the cfg.py that `read` has written, in an environment that holds only the given variables."""

    def run(**environment):
        spec = importlib.util.spec_from_file_location("cfg", tmp_path / "cfg.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "cfg", module)
        with mock.patch.dict(os.environ, environment, clear=True):
            spec.loader.exec_module(module)
        return module

    return run


def defaults(options):
    return [(name, REQUIRED if o.required else ast.literal_eval(o.default)) for name, o in options.items()]


def test_dataclasses(read, run):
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


@pytest.mark.parametrize("name", ["Modern", "Classic"])
def test_attrs(read, run, name):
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


def test_traitlets(read, run):
    source = """
        from traitlets import Bool, Dict, Enum, Float, Int, List, Unicode, default
        from traitlets.config import Configurable
        class Base(Configurable):
            name = Unicode(help="The name.").tag(config=True)
            level = Enum(("a", "b"), "b", config=True)
            size = Int(1, config=True)
            state = Int(0)
        class App(Base):
            on = Bool(config=True)
            ratio = Float(default_value=0.5, config=True)
            items = List(Unicode(), config=True)
            seeded = List([1, 2], config=True)
            table = Dict({"k": 1}, config=True)
            typed = List(Int(), [3], config=True)
            @default("size")
            def _bigger(self):
                return 2 * 4
    """
    options = read(source, "cfg:App")
    app = run().App()
    traits = app.traits(config=True)
    assert dict(defaults(options)) == {name: getattr(app, name) for name in traits}
    assert {name: o.description for name, o in options.items()} == {name: trait.help for name, trait in traits.items()}
    assert options["level"].choices == tuple(traits["level"].values)


@pytest.mark.parametrize(
    "config",
    [
        "",
        "env_prefix='app_', env_nested_delimiter='__'",
        "env_prefix='App_', env_nested_delimiter='_', case_sensitive=True, populate_by_name=True",
        "env_prefix='APP_', env_prefix_target='all'",
    ],
)
def test_pydantic_settings(read, run, config):
    source = f"""
        from typing import Annotated, ClassVar
        from pydantic import AliasChoices, BaseModel, Field
        from pydantic_settings import BaseSettings, SettingsConfigDict
        class Db(BaseModel):
            host: str = "h"
            port: int = 1
        class Base(BaseSettings):
            model_config = SettingsConfigDict({config})
            debug: bool = False
        class Settings(Base):
            model_config = SettingsConfigDict(extra="ignore")
            KIND: ClassVar[str] = "k"
            size: Annotated[int, Field(description="How big.")] = 2
            home: str = Field("/", alias="HomeDir")
            user: str = Field("u", validation_alias=AliasChoices("LOGIN", "who"))
            db: Db = Db(port=5)
    """
    options = read(source, "cfg:Settings")
    settings = run().Settings

    def real(**environment):
        with mock.patch.dict(os.environ, environment, clear=True):
            values = settings().model_dump()
        return {**values, **{f"db.{key}": value for key, value in values["db"].items()}, "db": None}

    assert dict(defaults(options)) | {"db": None} == real()
    assert options["size"].description == settings.model_fields["size"].description
    assert all(o.env for name, o in options.items() if "." not in name or "delimiter" in config)
    for name, option in options.items():
        for variable in option.env:
            for text, value in (variable.values or {"9": "9" if option.type == "int" else "'9'"}).items():
                assert real(**{variable.name: text})[name] == ast.literal_eval(value)
    with pytest.raises(pydantic.ValidationError):
        real(**{options["debug"].env[0].name: "maybe"})


@pytest.mark.parametrize(
    "source",
    [
        "from environs import Env\nenv = Env()\nenv.read_env()\nA = env.bool('A', True)\nB = env('B', 'x')\n"
        "with env.prefixed('P_'):\n    C = env.int('C', default=3)\n",
        "import environ\nenv = environ.Env(A=(bool, True))\nA = env('A')\nB = env('B', default='x')\n"
        "env.prefix = 'P_'\nC = env.int('C', 3)\n",
        "from decouple import config\nA = config('A', default='yes', cast=bool)\nB = config('B', 'x')\n"
        "C = config('P_C', default='3', cast=int)\n",
    ],
    ids=["environs", "django-environ", "python-decouple"],
)
def test_variable_readers(read, run, source):
    options = read(source)
    assert defaults(options) == [(name, getattr(run(), name)) for name in "ABC"]
    assert [(o.type, o.env[0].name) for o in options.values()] == [("bool", "A"), ("str", "B"), ("int", "P_C")]
    assert run(P_C="9").C == 9
    variable = options["A"].env[0]
    assert len(variable.values) > 5
    for text, value in variable.values.items():
        assert repr(run(A=text.upper() if variable.text_any_case else text).A) == value


def test_absl(read, run):
    source = """
        from absl import flags
        VALUES = flags.FlagValues()
        LIMIT = 4
        flags.DEFINE_integer("limit", LIMIT, "Most.", flag_values=VALUES)
        _MODE = flags.DEFINE_enum("mode", "a", ["a", "b"], "Which.", flag_values=VALUES)
        flags.DEFINE_bool(name="dry-run", default=False, help="Pretend.", flag_values=VALUES)
    """
    options = read(source)
    values = run().VALUES
    assert isinstance(values, flags.FlagValues)
    assert defaults(options) == [(name, values[name].default) for name in values]
    assert options["mode"].choices == ("a", "b")
