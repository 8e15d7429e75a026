"""Option objects, and the trees, lists and groups that hold them."""

import pytest
from option_checks import summary
from support import reading_of, write_files

DIAL = """
class Dial:
    def __init__(self, default=None, kind=None):
        self.default = default
    def __get__(self, owner, cls):
        return self.default
"""


def test_a_tree_of_dicts(read):
    source = """
        from dials import Dial
        NET = {"port": Dial(80), "tls": {"on": Dial(False)}}
        TREE = {
            "debug": Dial(False),
            "net": NET,
            "logging": {"version": 1},
            "mail": {
                # Who sends.
                "sender": {"default": "me", "type": str},
            },
        }
    """
    assert summary(read(source, "cfg:TREE", {"dials.py": DIAL}), "default", "group") == {
        "debug": ("False", None),
        "net.port": ("80", "net"),
        "net.tls.on": ("False", "net.tls"),
        "logging": ("{'version': 1}", None),
        "mail.sender": ("'me'", "mail"),
    }


def test_a_table_of_pairs(read):
    source = """
        def options(app):
            return (
                ("width", {"default": 80, "help": "Columns."}),
                ("fast", {"action": "store_true", "help": "Hurry."}),
            )
    """
    assert summary(read(source, "cfg:options"), "default", "required", "description", "line") == {
        "width": ("80", False, "Columns.", 3),
        "fast": (None, False, "Hurry.", 4),
    }


def test_a_list_of_named_objects(read):
    source = "class Opt:\n    def __init__(self, name, default): ...\nALL = [Opt('a', 1), Opt('b', 2)]\n"
    assert summary(read(source, "cfg:ALL"), "default") == {"a": ("1",), "b": ("2",)}


def test_groups_are_named_after_their_instances(read):
    source = """
        class Base:
            retries = 1
        class Link(Base):
            port = 80
        inner = Link()
        outer = Link()
        outer.port = 443
    """
    assert summary(read(source), "default") == {
        "inner.retries": ("1",),
        "inner.port": ("80",),
        "outer.retries": ("1",),
        "outer.port": ("443",),
    }


def test_sub_configs(read):
    source = """
        from dials import Dial
        from elsewhere import ListOf, Section
        class Site:
            class Links:
                broken = Dial("warn")
            class Peer:
                url = Dial("")
            class Meta:
                prefix = "site"
            links = Section[Links]()
            peers = ListOf(Section(Peer))
    """
    assert list(read(source, "cfg:Site", {"dials.py": DIAL})) == ["links.broken", "peers", "peers[].url"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("fan = Either(Text, Section(Fan), default='off')", ["fan"]),
        ("fan = Either(Section(Fan), Text)", ["fan"]),
        ("fan = ListOf(Either(Text, Section(Fan)))", ["fan"]),
        ("fan = DictOf(Text, Section(Fan))", ["fan", "fan[].speed"]),
        ("fan = Section(Fan, default={'speed': 3})", ["fan"]),
        ("fan = Section(Fan, HELP)", ["fan.speed"]),
        ("fan = Section(Fan, default=None, help='The fan.')", ["fan", "fan.speed"]),
    ],
)
def test_a_class_is_opened_only_where_the_option_always_holds_it(line, names, read):
    kind = "class {}(Dial):\n    def __init__(self, *kinds, default=None, help=''):\n        self.default = default\n"
    source = "from dials import Dial\nHELP = 'x'\n"
    source += "".join(map(kind.format, ("Either", "Text", "Section", "ListOf", "DictOf")))
    source += f"class Fan:\n    speed = Dial(1)\nclass Site:\n    {line}"
    assert list(read(source, "cfg:Site", {"dials.py": DIAL})) == names


def test_a_descriptor_that_reads_its_own_name(read):
    source = """
        import os
        class Number:
            def __init__(self, fallback):
                self.fallback = fallback
            def __set_name__(self, owner, name):
                self.variable = "SHOP_" + name.upper()
            def __get__(self, instance, owner):
                return int(os.environ.get(self.variable, self.fallback))
        class Limits:
            rows: Number = Number(20)
    """
    option = read(source, "cfg:Limits")["rows"]
    assert (option.default, option.type, [variable.name for variable in option.env]) == ("20", "int", ["SHOP_ROWS"])


def test_a_reader_in_a_compiled_part_of_the_package(read):
    module = """
        from shop._native import getenv
        class Text:
            def __init__(self, key):
                self.key = key
            def get(self):
                return getenv(self.key)
        HOME = Text("SHOP_HOME")
    """
    option = read("", "shop.knobs", {"shop/__init__.py": "", "shop/knobs.py": module})["HOME"]
    assert (option.default, option.env[0].name, option.env[0].other_text) == ("None", "SHOP_HOME", None)


def test_the_default_is_what_the_constructor_keeps(read):
    source = """
        class Item:
            def __init__(self, default, help):
                self.default = default[0] if isinstance(default, list) else default
        mode = Item(["fast", "safe"], "The mode.")
    """
    assert read(source)["mode"].default == "'fast'"


def test_a_wrapper_holds_the_default(read):
    source = "from dials import Dial\ndef add(name, doc, holder): ...\nadd('gain', 'How loud.', Dial(11))\n"
    options = read(source, files={"dials.py": DIAL})
    assert summary(options, "expression", "default", "description") == {"gain": ("11", "11", "How loud.")}


def test_what_stands_beside_upper_case_options(read):
    source = """
        import os
        from dataclasses import dataclass
        @dataclass
        class Row:
            width: int
        ROWS = 3
        COLS = 4
        # Called for each row.
        def ON_ROW(row): ...
        def GET(): ...
        if os.getenv("WIDE"):
            factor = 2
            COLS = COLS * factor
    """
    assert list(read(source)) == ["ROWS", "COLS", "ON_ROW"]


def test_names_that_no_statement_spells_out(read):
    source = "ROWS = 1\nfor _name in ('LEFT', 'RIGHT'):\n    globals()[_name] = 0\n"
    assert {name: option.default for name, option in read(source).items()} == {"ROWS": "1", "LEFT": "0", "RIGHT": "0"}


def test_a_tree_that_is_handed_to_other_code_keeps_its_options(read):
    source = "from dials import Dial\nfrom gone import walk\nTREE = {'net': {'port': Dial(80)}}\nFLAT = walk(TREE)\n"
    assert summary(read(source, "cfg:TREE", {"dials.py": DIAL}), "default") == {"net.port": ("80",)}


def test_an_object_that_is_filled_line_by_line(read):
    source = """
        from types import SimpleNamespace
        from trees import CfgNode
        _C = CfgNode()
        # The step size.
        _C.RATE = 0.1
        _C.MODEL = CfgNode()
        _C.MODEL.DEPTH = 50
        _C.MODEL.LAYERS = [1]
        _C.MODEL.LAYERS.append(2)
        view = SimpleNamespace(rows=1)
        _counts = SimpleNamespace(hits=0)
    """
    public = {name: option for name, option in read(source).items() if name[0] != "_"}
    assert summary(public, "default", "description") == {
        "RATE": ("0.1", "The step size."),
        "MODEL.DEPTH": ("50", ""),
        "MODEL.LAYERS": (None, ""),
        "view.rows": ("1", ""),
    }


def test_a_registry_as_the_target(read):
    source = """
        class Registry:
            def add(self, name, default, help): ...
        main, other = Registry(), Registry()
        main.add("rows", 1, "Rows.")
        other.add("cols", 2, "Columns.")
    """
    assert summary(read(source, "cfg:main"), "default") == {"rows": ("1",)}


def test_named_tuples_declare_options(read):
    source = "import collections\nRow = collections.namedtuple('Row', 'name default help')\nALL = [Row('a', 1, 'A.')]\n"
    assert summary(read(source), "default", "description") == {"a": ("1", "A.")}


def test_a_variable_whose_name_the_object_works_out(read):
    source = """
        class Value:
            def __init__(self, word, default=None):
                self.default, self.env_key = default, "SHOP_" + word
            def __get__(self, instance, owner): ...
        class Config:
            port = Value("PORT", default=80)
    """
    assert [variable.name for variable in read(source, "cfg:Config")["port"].env] == ["SHOP_PORT"]


def test_classes_in_branches(read):
    source = """
        import sys
        if sys.platform == "linux":
            class poll:
                events = 64
            class paths:
                root = "/"
        else:
            class paths:
                root = "C:"
    """
    assert summary(read(source), "default") == {"poll.events": ("64",), "paths.root": (None,)}


def test_a_factory_that_is_too_deep_to_follow_still_declares(read):
    source = (
        "def check(x): check(x)\ndef add(name, default, help): check(default)\nadd('a', 1, 'A.')\nadd('b', 2, 'B.')\n"
    )
    assert summary(read(source), "default") == {"a": ("1",), "b": ("2",)}


def test_a_branch_that_is_replaced_loses_its_defaults(read):
    source = "from trees import Node, load\ncfg = Node()\ncfg.db = Node()\ncfg.db.port = 1\ncfg.db = load()"
    assert read(source)["cfg.db.port"].default is None


@pytest.mark.parametrize(("metaclass", "names"), [("", ["own", "fan.speed"]), ("(metaclass=Meta)", ["own"])])
def test_a_group_that_a_metaclass_may_rename_is_reported_and_not_listed(metaclass, names, tmp_path):
    source = "from dials import Dial\nclass Meta(type): pass\nclass Fan:\n    speed = Dial(1)\n"
    source += "class Spread:\n    def __init__(self, group, prefix): ...\n"
    source += f"class Site{metaclass}:\n    own = Dial(2)\n    fan = Spread(Fan, prefix='air')"
    write_files(tmp_path, {"cfg.py": source, "dials.py": DIAL})
    reading = reading_of(tmp_path, "cfg:Site")
    assert [entry.option.name for entry in reading.entries] == names
    assert [problem.line for problem in reading.problems] == [9] * bool(metaclass)
