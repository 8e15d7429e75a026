"""Options, beside what oslo.config registers."""

import os
from functools import partial
from unittest import mock

import pytest
from option_checks import FAILS, REQUIRED, assert_variable_holds, by_name, defaults, pasted, summary, warnings_of
from oslo_config import cfg

from sphinx_configdoc.content.copied_lines import PLACEHOLDER, copied_value, python_line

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


DEFAULTS = {
    "StrOpt({name}": [None, "a", 5, "$o1/x", "$$5"],
    "StrOpt({name}, ['a', 'b']": ["b"],
    "BoolOpt({name}": [None, True, "off"],
    "IntOpt({name}": [3, "4", ""],
    "FloatOpt({name}": [1, "0.5"],
    "PortOpt({name}": [80],
    "ListOpt({name}": [[], "a, b", (1, 2)],
    "ListOpt({name}, item_type=types.Integer()": [["1", 2]],
    "DictOpt({name}": [{"a": "b"}, "a:b"],
    "MultiStrOpt({name}": [["a"], ("a", "b")],
    "MultiOpt({name}, types.Integer()": [None],
    "Opt({name}": [7],
    "Opt({name}, type=types.Float(max=9)": [7],
    "URIOpt({name}": ["http://shop"],
}


def service(module, **environment):
    conf = cfg.ConfigOpts()
    module.register_opts(conf)
    with mock.patch.dict(os.environ, environment, clear=True):
        conf([], default_config_files=[], default_config_dirs=[])
    return conf


def outcome(module, name, **environment):
    conf = service(module)
    with mock.patch.dict(os.environ, environment, clear=True):
        try:
            return repr(conf.db[name])
        except ValueError:
            return FAILS


def test_each_kind_of_option_with_each_kind_of_default(reading, run):
    starts = [(start, default) for start, given in DEFAULTS.items() for default in given]
    calls = [
        f"cfg.{start.format(name=repr(f'o{n}'))}, default={default!r})" for n, (start, default) in enumerate(starts)
    ]
    source = f"from oslo_config import cfg, types\nopts = [{', '.join(calls)}]\n"
    entries = by_name(reading(source + "def register_opts(conf):\n    conf.register_opts(opts, group='db')"))
    module = run()
    assert [name for name, entry in entries.items() if entry.option.default is None] == ["o3", "o4", "o20"]
    for name, entry in entries.items():
        assert entry.option.group == "db"
        assert entry.option.default in (None, outcome(module, name))
        assert_variable_holds(entry.option.env[0], partial(outcome, module, name))
        if line := pasted(entry):
            assert outcome(module, name, **dict([line[0][1].split("=", 1)])) == line[1]
        if PLACEHOLDER not in python_line(entry):
            conf = service(module)
            exec(python_line(entry), {"CONF": conf})
            assert repr(conf.db[name]) == copied_value(entry)


@pytest.mark.parametrize("target", ["cfg", "cfg:register_opts"])
def test_one_list_in_two_groups_and_later_defaults(read, run, target):
    source = """
        from oslo_config import cfg
        opts = [cfg.IntOpt("pool-size", default=1), cfg.StrOpt("host", default="a", short="H")]
        cfg.set_defaults(opts, host="b")
        replica = cfg.OptGroup("replica", title="The replica")
        def register_opts(conf):
            conf.register_opts(opts, "db")
            conf.register_cli_opts(opts, group=replica)
            conf.set_default("pool_size", "7", group="replica")
    """
    options = read(source, target)
    conf = service(run())
    assert summary(options, "key", "group", "default", "flags") == {
        "pool-size": ("pool_size", "db", repr(conf.db.pool_size), ()),
        "replica.pool-size": ("replica.pool_size", "replica", repr(conf.replica.pool_size), ("--replica-pool-size",)),
        "host": (None, "db", repr(conf.db.host), ()),
        "replica.host": (None, "replica", repr(conf.replica.host), ("--replica-host", "-H")),
    }
    conf(["--replica-pool-size=3"], default_config_files=[], default_config_dirs=[])
    assert conf.replica.pool_size == 3


def test_bounds_and_described_choices(read, run):
    source = """
        import copy
        from oslo_config import cfg, types
        opts = [
            cfg.IntOpt("workers", 1, max=9),
            cfg.PortOpt("port", min=1024),
            cfg.Opt("share", type=types.Float(0.5)),
            cfg.StrOpt("label", regex="^[a-z]+$", max_length=8),
            cfg.StrOpt("speed", choices=[("slow", "With care."), ("fast", "Without.")]),
        ]
        def list_opts():
            return [("db", copy.deepcopy(opts))]
    """
    options = read(source)
    workers, port, share, label, speed = (option.type for option in run().opts)
    assert {option.group for option in options.values()} == {"db"}
    assert [option.constraints for option in options.values()] == [
        {"minimum": workers.min, "maximum": workers.max},
        {"minimum": port.min, "maximum": port.max},
        {"minimum": share.min},
        {"pattern": label.regex.pattern, "max_length": label.max_length},
        {},
    ]
    assert dict(zip(options["speed"].choices, options["speed"].choice_descriptions, strict=True)) == speed.choices


def test_options_that_cannot_be_read_are_reported(reading):
    source = "import plugins\nfrom oslo_config import cfg\ncfg.CONF.register_opts([cfg.IntOpt('a'), plugins.option])"
    assert warnings_of(reading(source)) == [(3, "incomplete")]


def test_a_function_that_is_only_named_like_oslos(read):
    assert read("def register_cli_opts(size):\n    return size + 1\nSIZE = register_cli_opts(1)")["SIZE"].default == "2"
