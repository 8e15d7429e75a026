"""An app's settings, beside what Django and django-appconf make of them."""

import django.conf
import pytest
from django.conf import global_settings
from option_checks import by_name, summary

from sphinx_configdoc.content.copied_lines import copied_value, python_line
from sphinx_configdoc.libraries.django import OWN_SETTINGS


@pytest.fixture
def configured(run, monkeypatch):
    """Run cfg.py in a project whose settings module holds these lines."""

    def configured(lines=""):
        given = {}
        exec(lines, {}, given)
        holder = django.conf.UserSettingsHolder(global_settings)
        vars(holder).update(given)
        monkeypatch.setattr(django.conf, "settings", holder)
        return run()

    return configured


def test_djangos_own_settings_are_known():
    assert {name for name in dir(global_settings) if name.isupper()} <= OWN_SETTINGS


def test_fallbacks_at_module_level(reading, configured):
    source = """
        from django.conf import settings
        def option(name, default=None, help=""):
            return getattr(settings, f"SHOP_{name}", default)
        ROWS = getattr(settings, "SHOP_ROWS", 20)
        COMPACT = bool(getattr(settings, "SHOP_DENSE", False))
        SCHEME = option("SCHEME", "http").lower()
        TAGS = option("TAGS", ["new"])
        CELLS = ROWS * 4
        ZONE = getattr(settings, "TIME_ZONE", "UTC")
    """
    entries = by_name(reading(source))
    assert {name: entry.option.key for name, entry in entries.items()} == {
        "ROWS": "SHOP_ROWS",
        "COMPACT": "SHOP_DENSE",
        "SCHEME": "SHOP_SCHEME",
        "TAGS": "SHOP_TAGS",
        "CELLS": None,
        "ZONE": None,
    }
    assert entries["ROWS"].option.expression == "20"
    assert entries.pop("ZONE").option.default is None
    for name, entry in entries.items():
        assert entry.option.default == repr(getattr(configured(), name))
        if entry.option.key:
            assert repr(getattr(configured(python_line(entry)), name)) == copied_value(entry)


def test_settings_that_have_no_name_of_their_own(read, configured):
    source = """
        from django.conf import settings
        # Days to keep a basket.
        settings.SHOP_DAYS = getattr(settings, "SHOP_DAYS", 7)
        if not hasattr(settings, "SHOP_NAME"):
            settings.SHOP_NAME = "shop"
        AGAIN = getattr(settings, "SHOP_DAYS", 1)
        MINUTES = 60 * getattr(settings, "SHOP_MINUTES", 2)
    """
    assert summary(read(source), "default", "key", "description") == {
        "SHOP_DAYS": ("7", None, "Days to keep a basket."),
        "SHOP_NAME": ("'shop'", None, ""),
        "AGAIN": (None, None, ""),
        "MINUTES": ("120", None, ""),
        "SHOP_MINUTES": ("2", None, ""),
    }
    real = configured().settings
    assert (real.SHOP_DAYS, real.SHOP_NAME) == (7, "shop")


def test_properties(read, configured):
    source = """
        class Options:
            @property
            def LIMIT(self):
                from django.conf import settings
                return getattr(settings, "SHOP_LIMIT", getattr(settings, "SHOP_MOST", 3))
    """
    assert summary(read(source, "cfg:Options"), "default", "key") == {
        "LIMIT": (repr(configured().Options().LIMIT), "SHOP_LIMIT"),
        "SHOP_MOST": ("3", None),
    }


def test_appconf(read, configured):
    source = """
        from appconf import AppConf
        class Base(AppConf):
            ROWS = 20
            class Meta:
                prefix = "grid"
        class Shop(Base):
            SHOP_NAME = "shop"
            PATH = "/shop"
            OPEN = False
            helper = 1
            class Meta:
                prefix = "shop"
                required = ["TOKEN"]
            def configure_path(self, value):
                return value + "/"
            def configure(self):
                self.configured_data["OPEN"] = True
                return self.configured_data
    """
    options = read(source, "cfg:Shop")
    real = configured("SHOP_TOKEN = 't'").Shop
    assert options.pop("TOKEN").required
    assert {name: option.key or name for name, option in options.items()} == real._meta.names
    assert options.pop("OPEN").default is None
    assert summary(options, "default") == {name: (repr(getattr(real, name)),) for name in options}


def test_appconf_takes_its_prefix_from_the_package(read):
    files = {"shop/__init__.py": "", "shop/conf.py": "import appconf\nclass Conf(appconf.AppConf):\n    ROWS = 1"}
    assert read(target="shop.conf:Conf", files=files)["ROWS"].key == "SHOP_ROWS"


@pytest.mark.parametrize(
    ("holder", "default"), [('getattr(settings, "SHOP", {})', "'shop'"), ("settings.SHOP.copy()", None)]
)
def test_the_keys_of_a_dict_setting(read, holder, default):
    source = f"""
        from django.conf import settings
        class Conf:
            conf = {holder}
            PREFIX = conf.get("name", "shop")
            LOGIN = conf.get("password", "hunter2")
    """
    options = read(source, "cfg:Conf")
    prefix = options["PREFIX"]
    assert (prefix.key, prefix.expression, prefix.default) == ("SHOP.name", '"shop"', default)
    assert "hunter2" not in repr(options)


def test_a_helper_of_another_module_sees_what_the_target_has_set(read):
    files = {
        "helpers.py": "from django.conf import settings\ndef get(key, usual):\n    return getattr(settings, key, usual)"
    }
    source = """
        from django.conf import settings
        from helpers import get
        settings.SHOP_DAYS = 9
        DAYS = get("SHOP_DAYS", 7)
        SIZE = get("SHOP_SIZE", 3)
    """
    options = read(source, files=files)
    assert (options["DAYS"].default, options["SIZE"].default) == (None, "3")
