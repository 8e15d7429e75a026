"""An extension's settings, beside what Sphinx registers."""

from types import SimpleNamespace

from option_checks import defaults
from sphinx.config import Config

SOURCE = """
    from sphinx.config import ENUM
    WIDTH = 8 * 10
    def setup(app):
        app.add_config_value("shop_theme", "plain", "env")
        app.add_config_value(name="shop_width", default=WIDTH, rebuild="html", types=[int])
        app.add_config_value("shop_mode", "a", "env", ENUM("a", "b"))
        for side in ("left", "right"):
            app.add_config_value(f"shop_{side}", [side], "")
"""


def real_config(module):
    """A Sphinx configuration to which the extension has added its values, and the names of those."""
    config = Config()
    built_in = set(config.values)

    def add_config_value(name, default, rebuild, types=()):
        config.add(name, default, rebuild, types)

    module.setup(SimpleNamespace(add_config_value=add_config_value))
    return config, [name for name in config.values if name not in built_in]


def test_names_and_defaults(read, run):
    options = read(SOURCE, "cfg:setup")
    config, names = real_config(run())
    assert len(names) == 5
    assert defaults(options) == [(name, config[name]) for name in names]


def test_a_default_that_depends_on_other_settings_is_not_stated(read, run):
    source = "def setup(app):\n    app.add_config_value('shop_title', lambda config: config.project, 'env')\n"
    assert read(source, "cfg:setup")["shop_title"].default is None
    config, _ = real_config(run())
    config.project = "Shop"
    assert config["shop_title"] == "Shop"


def test_a_projects_own_function_of_that_name_is_ordinary_code(read):
    source = "def add_config_value(name, size):\n    return size * 2\nWIDTH = add_config_value('width', 4)"
    assert read(source)["WIDTH"].default == "8"


def test_the_accepted_types_include_that_of_the_default(read):
    source = """
        def setup(app):
            app.add_config_value("one", True, "env", types=frozenset({bool, list}))
            app.add_config_value("two", 1, "env", [str, type(None)])
    """
    assert [option.type for option in read(source, "cfg:setup").values()] == ["bool | list", "int | str | None"]
