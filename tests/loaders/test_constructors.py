"""What a class assigns in `__init__`, and its properties."""

import pytest
from option_checks import summary


def test_constants_give_way_to_what_is_assigned(read):
    source = """
        class Base:
            def __init__(self):
                self.verbose = False
        class Report(Base):
            FORMATS = ("txt", "xml")
            def __init__(self):
                super().__init__()
                self.width = 80
                self.prepare()
            def prepare(self):
                self.width = 100
                # The first line.
                self.title = "Report"
    """
    assert summary(read(source, "cfg:Report"), "expression", "default", "description") == {
        "verbose": ("False", "False", ""),
        "width": ("100", "100", ""),
        "title": ('"Report"', "'Report'", "The first line."),
    }


def test_state_does_not_join_a_class_of_options(read):
    source = """
        import os
        class Config:
            DEBUG = False
            PORT = 80
            HOSTS = ["a"]
            def __init__(self):
                self.loaded = False
                self.PORT = 81
    """
    assert summary(read(source, "cfg:Config"), "default") == {"DEBUG": ("False",), "PORT": ("81",), "HOSTS": ("['a']",)}


def test_attributes_set_from_a_table(read):
    source = """
        TABLE = {"rows": 1, "cols": 2}
        class Grid:
            def __init__(self):
                for key, value in TABLE.items():
                    setattr(self, key, value)
    """
    assert summary(read(source, "cfg:Grid"), "default") == {"rows": ("1",), "cols": ("2",)}


def test_defaults_that_a_helper_method_sets(read):
    source = """
        class Extension:
            def init_app(self, app):
                self.app = app
                self._defaults(app)
            def _defaults(self, app):
                app.config.setdefault("PAGE_SIZE", 20)
    """
    assert summary(read(source, "cfg:Extension.init_app"), "default") == {"PAGE_SIZE": ("20",)}


def test_which_properties_are_options(read):
    source = """
        import os
        class Prefs:
            # How much to say.
            _level = "warn"
            _cache = None
            @property
            def level(self):
                return self._level
            @property
            def cache(self):
                return self._cache
            @property
            def home(self):
                return os.getenv("SHOP_HOME", "/srv")
            @property
            def log(self):
                return self.home + "/log"
    """
    public = {name: option for name, option in read(source, "cfg:Prefs").items() if name[0] != "_"}
    assert summary(public, "default", "description") == {
        "level": ("'warn'", "How much to say."),
        "home": ("'/srv'", ""),
    }


def test_objects_within_objects(read):
    source = """
        class CacheConfig:
            def __init__(self):
                self.size = 5
                self.seconds = 60
        class Settings:
            def __init__(self):
                self.cache = CacheConfig()
                self.cache.size = 6
        settings = Settings()
        settings.cache.seconds = 30
    """
    assert summary(read(source), "default") == {"settings.cache.size": ("6",), "settings.cache.seconds": ("30",)}


def test_a_property_that_a_helper_makes(read):
    source = """
        import os
        def from_env(name, fallback):
            return property(lambda self: os.getenv(name, fallback))
        class Prefs:
            host = from_env("SHOP_HOST", "here")
    """
    option = read(source, "cfg:Prefs")["host"]
    assert (option.default, option.env[0].name) == ("'here'", "SHOP_HOST")


def test_many_keys_in_one_statement(read):
    source = """
        class Site:
            def __init__(self, **given):
                self.config = {"TITLE": "Home", "DEPTH": 1, "DRAFTS": False}
                self.config["DEPTH"] = 2
        def create(app):
            app.config.from_mapping(
                # Rows on a page.
                ROWS=20,
            )
    """
    assert summary(read(source, "cfg:Site"), "default") == {"TITLE": ("'Home'",), "DEPTH": ("2",), "DRAFTS": ("False",)}
    assert summary(read(source, "cfg:create"), "default", "description") == {"ROWS": ("20", "Rows on a page.")}


def test_a_model_that_the_constructor_changes(read):
    source = """
        from dataclasses import dataclass
        @dataclass
        class PoolConfig:
            size: int = 5
            spare: int = 1
        class Settings:
            def __init__(self):
                self.pool = PoolConfig()
                self.pool.size = 8
    """
    assert summary(read(source, "cfg:Settings"), "default") == {"pool.size": ("8",), "pool.spare": ("1",)}


@pytest.mark.parametrize(
    ("statement", "default"),
    [
        ("if keep is not None: self.KEEP = keep", None),
        ("if keep is None: self.KEEP = True", "True"),
        ("self.KEEP = 5", "5"),
    ],
)
def test_one_of_a_list_of_annotated_settings_may_be_set_by_the_constructor(read, statement, default):
    source = f"""
        class Config(dict):
            HOST: str
            KEEP: bool
            PORT: int
            def __init__(self, keep=None):
                {statement}
            def __getattr__(self, name):
                return self[name]
    """
    options = read(source, "cfg:Config")
    assert list(options) == ["HOST", "KEEP", "PORT", "keep"]
    assert (options["KEEP"].default, options["KEEP"].required) == (default, False)


OVERRIDES = [
    "if given is not None: self.LEVEL = given",
    "if given: self.LEVEL = int(given)",
    "if 'level' in others: self.LEVEL = others['level']",
    "if os.getenv('UNSET_LEVEL'): self.LEVEL = os.getenv('UNSET_LEVEL')",
    "for key in others: self.LEVEL = key",
    "self.update(given)",
]


def config_with(default, statement, parameter="given=None"):
    return f"""
import os
class Config:
    HOST = "h"
    LEVEL = {default}
    PORT = 80
    def __init__(self, {parameter}, **others):
        {statement}
    def update(self, level):
        if level:
            self.LEVEL = level
"""


@pytest.mark.parametrize("default", ["1", "['a']", "os.getenv('UNSET_OTHER', 'low')"])
@pytest.mark.parametrize("statement", OVERRIDES)
def test_an_override_that_does_not_run_leaves_the_default_of_the_class(read, statement, default):
    source = config_with(default, statement)
    real = {}
    exec(source, real)
    option = read(source, "cfg:Config")["LEVEL"]
    assert (option.default, option.expression) == (repr(real["Config"]().LEVEL), default)
    assert ("UNSET_LEVEL" in [variable.name for variable in option.env]) == ("UNSET_LEVEL" in statement)


def test_an_override_that_runs_by_default_wins(read):
    option = read(config_with("1", "if given is None: self.LEVEL = 2"), "cfg:Config")["LEVEL"]
    assert (option.default, option.expression) == ("2", "2")


def test_an_override_that_may_run_unsettles_the_default_and_requires_nothing(read):
    option = read(config_with("1", "if given: self.LEVEL = given", "given"), "cfg:Config")["LEVEL"]
    assert (option.default, option.required) == (None, False)
