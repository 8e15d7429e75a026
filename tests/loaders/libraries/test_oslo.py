"""Options, beside what oslo.config registers."""

import os
from unittest import mock

import pytest
from option_checks import REQUIRED, defaults, summary
from oslo_config import cfg

SOURCE = """
    from oslo_config import cfg
    SIZE = 2 * 4
    common = [
        cfg.BoolOpt("debug", default=False, help="Say more."),
        cfg.StrOpt("mode", default="fast", choices=["fast", "safe"], help="How to work."),
        cfg.StrOpt("region", required=True),
    ]
    database = [
        cfg.IntOpt("pool-size", default=SIZE, help="Connections kept."),
        cfg.FloatOpt("wait", default=0.5),
        cfg.ListOpt("hosts", default=["a", "b"]),
        cfg.StrOpt("schema", deprecated_for_removal=True, deprecated_reason="Unused."),
    ]
    def list_opts():
        return [(None, common), ("database", database)]
"""


def real_options(module):
    return {option.name: option for option in module.common + module.database}


def real_values(module, **environment):
    """What a service gets for each option, in an environment that holds only the given variables."""
    conf = cfg.ConfigOpts()
    for group, options in module.list_opts():
        conf.register_opts(options, group)
    with mock.patch.dict(os.environ, {"OS_DEFAULT__REGION": "north", **environment}, clear=True):
        conf([], default_config_files=[], default_config_dirs=[])
        common = {option.name: conf[option.dest] for option in module.common}
        return common | {option.name: conf.database[option.dest] for option in module.database}


def test_defaults(read, run):
    options = read(SOURCE)
    assert dict(defaults(options)) == real_values(run()) | {"region": REQUIRED}


def test_help_choices_and_deprecation(read, run):
    options = read(SOURCE)
    real = real_options(run())
    assert summary(options, "description", "required", "deprecated") == {
        name: (option.help or "", option.required, option.deprecated_reason) for name, option in real.items()
    }
    assert options["mode"].choices == tuple(real["mode"].type.choices)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [("debug", "true", True), ("mode", "safe", "safe"), ("pool-size", "9", 9), ("hosts", "c,d", ["c", "d"])],
)
def test_the_listed_variable_sets_the_option(read, run, name, text, value):
    [variable] = read(SOURCE)[name].env
    assert real_values(run(), **{variable.name: text})[name] == value


def test_variables_need_a_known_section(read):
    source = """
        from oslo_config import cfg
        db = [cfg.IntOpt("pool-size", default=5), cfg.StrOpt("password", default="hunter2", secret=True)]
        loose = [cfg.BoolOpt("old", deprecated_for_removal=True, deprecated_reason="Unused.")]
        def list_opts():
            return [("database", db)]
    """
    options = read(source)
    assert summary(options, "default", "group", "deprecated") == {
        "pool-size": ("5", "database", None),
        "password": (None, "database", None),
        "old": ("None", None, "Unused."),
    }
    assert [[v.name for v in o.env] for o in options.values()] == [
        ["OS_DATABASE__POOL_SIZE"],
        ["OS_DATABASE__PASSWORD"],
        [],
    ]
