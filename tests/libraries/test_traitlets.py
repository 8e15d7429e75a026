"""Configurable classes, beside what traitlets reports."""

import contextlib
import itertools

import pytest
from model_checks import Model, assert_same
from option_checks import defaults

from sphinx_configdoc.content.copied_lines import python_line


def test_traits_defaults_and_help(read, run):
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


HEAD = """
import os
from traitlets import Any, Bool, CaselessStrEnum, CBool, CFloat, CInt, CUnicode, Dict, Enum, Float, Instance, Int, List
from traitlets import Set, TCPAddress, Tuple, Unicode, Union, default
from traitlets.config import Config, Configurable
class Prefix(Unicode):
    def validate(self, obj, value):
        return "/" + super().validate(obj, value)
"""
TRAITS = [
    *(
        "Int(",
        "CInt(",
        "Float(",
        "CFloat(",
        "Bool(",
        "CBool(",
        "Unicode(",
        "CUnicode(",
        "Any(",
        "Prefix(",
        "TCPAddress(",
    ),
    *(
        "List(",
        "Set(",
        "Tuple(",
        "Dict(",
        "List(Float(), ",
        "Set(CInt(), ",
        "Dict(Float(), ",
        "Tuple(Float(), CInt(), ",
    ),
    *("Enum([1, 'a'], ", "CaselessStrEnum(['A'], ", "Union([Float(), Unicode()], ", "Instance(dict, "),
]
ARGUMENTS = ["", "1", "2.0", "'3'", "'a'", "None", "[1, 2]", "(1, '2')", "{1}", "{'k': 1}", "os.getenv('N', '4')"]


def working_traits():
    """Each trait with each argument, by position and by keyword, that traitlets accepts."""
    names = {}
    exec(HEAD, names)
    ways = ["{}", "default_value={}", "default_value={}, allow_none=True"]
    for trait, argument, way in itertools.product(TRAITS, ARGUMENTS, ways):
        text = f"{trait}{way.format(argument) if argument else way.partition(', ')[2]}).tag(config=True)"
        with contextlib.suppress(Exception):
            exec(f"class Probe(Configurable):\n    probe = {text}\nProbe().probe", names)
            yield text


@pytest.mark.filterwarnings("ignore")
def test_each_trait_with_each_default(tmp_path):
    traits = list(dict.fromkeys(working_traits()))
    body = "".join(f"    t{number} = {text}\n" for number, text in enumerate(traits))
    model = Model(tmp_path, f"{HEAD}class Settings(Configurable):\n{body}")
    app = model.real()
    settled = [(name, text) for name, text in zip(model.options, traits, strict=True) if model.options[name].default]
    assert len(settled) > 0.75 * len(traits)
    for name, text in settled:
        assert_same(getattr(app, name), model.options[name].default, text)


def test_bounds_methods_and_copied_lines(tmp_path):
    body = """
class Settings(Configurable):
    workers = Int(2, min=1, max=8, config=True)
    hosts = List(Unicode(), ["a"], minlen=1, maxlen=3).tag(config=True)
    ratio = Float(config=True).tag(min=5)
    kinds = Set(config=True)
    eager = Bool(False, config=True)
    @default("kinds")
    def _usual_kinds(self):
        return ["a"]
    def __init__(self, **given):
        super().__init__(**given)
        self.eager = True
"""
    model = Model(tmp_path, HEAD + body)
    assert [option.default for option in model.options.values()] == ["2", "['a']", "0.0", "{'a'}", None]
    assert [option.constraints for option in model.options.values()][:3] == [
        {"minimum": model.real("Settings.workers.min"), "maximum": model.real("Settings.workers.max")},
        {"min_length": 1, "max_length": 3},
        {},
    ]
    for name in ("workers", "hosts", "kinds"):
        config = model.real("Config()")
        exec(python_line(model.entries[name]), {"c": config})
        assert getattr(model.module().Settings(config=config), name) == config.Settings[name]


def test_traits_under_a_base_that_is_not_installed(read):
    source = "from traitlets import Int\nfrom absent import App\nclass Mine(App):\n    name = 'm'\n    size = Int(1, config=True)"
    assert defaults(read(source, "cfg:Mine")) == [("size", 1)]


def test_a_trait_reads_the_same_whether_or_not_traitlets_is_installed(read, run, monkeypatch):
    source = """
        import traitlets
        from traitlets.config import Configurable
        class Hook(traitlets.TraitType):
            def validate(self, obj, value):
                return str(value)
        class App(Configurable):
            phase = traitlets.Complex(1j, config=True)
            anything = traitlets.TraitType(4, config=True)
            hook = Hook(None, allow_none=True, config=True)
    """
    installed = read(source, "cfg:App")
    app = run().App()
    assert dict(defaults(installed)) == {name: getattr(app, name) for name in app.traits(config=True)}
    monkeypatch.setattr("sys.path", [])
    assert read(source, "cfg:App") == installed
