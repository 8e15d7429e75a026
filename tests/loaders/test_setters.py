"""A line that sets an option works when it is pasted, and changes nothing else."""

import importlib
import sys

import pytest
from support import reading_of, write_files

SOURCE = """
from types import MappingProxyType
class Server:
    def __init__(self, app, /, root, port=80):
        self.port = port
class Fixed:
    size = 1
    depth = 1
    def __init__(self):
        self.size = 2
class Knob:
    def __init__(self, default):
        self.default = default
    def __get__(self, instance, owner):
        return self.default
    def __set__(self, instance, value):
        self.default = value
class Oven:
    heat = Knob(180)
oven = Oven()
class disk:
    block = 1
class ssd(disk):
    trim = True
class Setting:
    default = None
    action = None
class Reload(Setting):
    name = "reload"
    cli = ["--reload"]
    action = "store_true"
    default = False
    desc = "Restart on change."
class Jobs(Setting):
    name = "jobs"
    cli = ["-j", "--jobs"]
    default = 2
    desc = "Jobs to run."
class Certs(Setting):
    name = "certs"
    cli = ["--certs"]
    meta = "FILE"
    desc = "Certificates."
OPEN = {"rows": 1}
SHUT = MappingProxyType({"rows": 1})
"""


@pytest.fixture
def entry(tmp_path):
    write_files(tmp_path, {"pasted.py": SOURCE})
    return lambda target, name: next(e for e in reading_of(tmp_path, target).entries if e.option.name == name)


@pytest.fixture
def pasted(tmp_path, entry, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("pasted")
    del sys.modules["pasted"]


@pytest.mark.parametrize(
    ("target", "name", "reading"),
    [
        ("pasted", "oven.heat", "pasted.oven.heat"),
        ("pasted", "disk.block", "pasted.disk.block"),
        ("pasted", "ssd.block", "pasted.ssd.block"),
        ("pasted:Fixed", "depth", "pasted.Fixed().depth"),
        ("pasted:OPEN", "rows", "pasted.OPEN['rows']"),
    ],
)
def test_a_statement_sets_the_option(entry, pasted, target, name, reading):
    exec("7".join(entry(target, name).setter), {"pasted": pasted})
    assert eval(reading, {"pasted": pasted}) == 7


def test_a_constructor_gets_its_required_arguments(entry, pasted):
    line = "7".join(entry("pasted:Server", "port").setter)
    assert line == "Server(<app>, root=<root>, port=7)"
    assert eval(line.replace("<app>", "None").replace("<root>", "None"), vars(pasted)).port == 7


@pytest.mark.parametrize(("target", "name"), [("pasted:Fixed", "size"), ("pasted:SHUT", "rows")])
def test_no_line_where_it_would_fail(entry, target, name):
    assert entry(target, name).setter is None


def test_flags_follow_their_action(entry):
    assert entry("pasted", "jobs").flag == "--jobs="
    assert entry("pasted", "certs").flag == "--certs="
    assert (entry("pasted", "reload").flag, entry("pasted", "reload").flag_texts) == (None, {"True": "--reload"})
