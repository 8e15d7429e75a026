"""A guess adds options. It changes no value, hides nothing that is described, and claims only what it can show."""

import pytest
from option_checks import summary
from support import reading_of, write_files

REGISTRY = "def declare(name, default=None, help='', **more): ...\n"


def test_recognising_a_call_leaves_its_result_alone(read):
    source = """
        import os
        class Knob:
            def __init__(self, size): self.size = size
        def pick(name, default, help):
            return Knob(9) if os.getenv("BIG") else Knob(default)
        def note(name, default, help): ...
        _knob = pick("size", 2, "The size.")
        #: Twice the size.
        DOUBLE = _knob.size * 2
        #: Whether nothing came back.
        SILENT = note("tone", 1, "The tone.") is None
    """
    assert [read(source)[name].default for name in ("DOUBLE", "SILENT")] == ["4", "True"]


def test_a_registry_that_returns_itself_is_no_option(read):
    source = """
        class Registry:
            def add(self, name, default, help):
                return self
        _registry = Registry()
        _registry.add("rows", 1, "Rows.").add("cols", 2, "Columns.")
    """
    options = read(source)
    assert (options["rows"].default, options["cols"].default) == ("1", "2")


def test_the_callee_of_a_users_row_still_runs(read):
    source = """
        NAMES = []
        def knob(a, b):
            NAMES.append(a)
        knob("depth", 3)
        knob("count", len(NAMES))
    """
    options = read(source, factories={"cfg.knob": {"name": 0, "default": 1}})
    assert summary(options, "default") == {"depth": ("3",), "count": ("1",)}


def test_a_manager_that_is_only_named_like_a_prefix_runs(read):
    source = """
        import contextlib
        OPENED = []
        @contextlib.contextmanager
        def section(title):
            OPENED.append(title)
            yield
        with section("net"):
            PORT = 80
    """
    options = read(source)
    assert options["PORT"].default == "80"
    assert options["OPENED"].default in (None, "['net']")


def test_choices_are_those_at_the_call(read):
    source = """
        engines = ["a", "b"]
        declare("reader", "a", "Reads.", validator=one_of([*engines, "auto"]))
        engines = ["c"]
        declare("writer", "c", "Writes.", choices=engines)
        engines.append("d")
    """
    options = read("from registry import declare\n" + source.replace("        ", ""), files={"registry.py": REGISTRY})
    assert (options["reader"].choices, options["writer"].choices) == (("a", "b", "auto"), ("c",))


def test_a_default_that_changes_after_the_call_is_not_stated(read):
    options = read(REGISTRY + "_dirs = ['a']\ndeclare('dirs', _dirs, 'Folders.')\n_dirs.append('b')\n")
    assert options["dirs"].default is None


def test_objects_with_a_name_and_a_default_are_not_yet_options(read):
    source = """
        class Store:
            def __init__(self, name, default=None): ...
        TITLE = "Shop"
        PAGES = Store("pages")
        USERS = Store("users")
    """
    assert list(read(source)) == ["TITLE", "PAGES", "USERS"]


def test_described_and_unused_names_stay_beside_a_guess(read):
    source = "# Where to listen.\nHOST = 'h'\nZONE = 'eu'\nBASE = 5\ndeclare('wait', BASE, 'Seconds.')\n"
    assert list(read(REGISTRY + source)) == ["HOST", "ZONE", "wait"]


@pytest.mark.parametrize("marker", ["object()", "...", "type('Unset', (), {})"])
def test_a_marker_does_not_make_an_option_required(read, marker):
    option = read(f"_GAP = {marker}\ndef declare(name, help, default=_GAP): ...\ndeclare('mode', 'The mode.')")["mode"]
    assert (option.required, option.default) == (False, None)


def test_an_annotation_that_code_fills_in_is_not_required(read):
    source = "class Conf:\n    host: str\n    def load(self):\n        self.host = 'h'\nclass Bare:\n    host: str\n"
    assert not read(source, "cfg:Conf")["host"].required
    assert read(source, "cfg:Bare")["host"].required


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("True, type=str", None),
        ("4, type='float'", "float"),
        ("None, type='string'", "str"),
        ("None, type='csv'", None),
        ("None, type=float, multiple=True", None),
        ("list(BUCKETS), type=float", "list"),
    ],
)
def test_a_type_that_the_default_refutes(read, arguments, expected):
    assert read(f"{REGISTRY}declare('x', {arguments})")["x"].type == expected


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("declare('x', 1, deprecated=['old_x'])", None),
        ("declare('x', 1)\nis_deprecated('x')", None),
        ("declare('x', 1, deprecated='Use y.')", "Use y."),
        ("declare('x', 1)\ndeprecate('x', msg='Use y.')", "Use y."),
    ],
)
def test_what_deprecates(read, statement, expected):
    assert read(REGISTRY + statement)["x"].deprecated == expected


@pytest.mark.parametrize("line", [": 'left'/'right'", ': {"l", "r"}'])
def test_a_line_of_values_opens_no_description(read, line):
    text = f"\n{line}\n    The side.\n"
    option = read(f"{REGISTRY}declare('side', 'l', {text!r})")["side"]
    assert (option.description, option.type) == ("The side.", "str")


def test_the_expression_is_one_that_applies_by_default(read):
    source = """
        import os, socket
        if os.getenv("PUBLIC"):
            HOST = "0.0.0.0"
        else:
            HOST = socket.gethostname()
        NAME = "fixed"
        if "KEEP" not in os.environ:
            NAME = socket.getfqdn()
    """
    assert summary(read(source), "expression") == {"HOST": ("socket.gethostname()",), "NAME": ("socket.getfqdn()",)}


def test_rows_give_flags_and_groups(read):
    rows = {
        "knobs.flag": {"flags": 0, "default": "start", "group": "under"},
        "knobs.put": {"group": 0, "name": 1, "default": 2},
    }
    source = """
        import knobs
        knobs.flag("-j", "--jobs", start=2, under="Speed")
        knobs.put("log", "level", "info")
        knobs.put("audit", "level", "all")
    """
    assert summary(read(source, factories=rows), "flags", "group", "default") == {
        "--jobs": (("-j", "--jobs"), "Speed", "2"),
        "level": ((), "log", "'info'"),
        "audit.level": ((), "audit", "'all'"),
    }


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("if os.getenv('ENV'):\n    from prod import *\nelse:\n    from dev import *", "2 + 2"),
        ("if not os.getenv('ENV'):\n    from dev import *\nelse:\n    from prod import *", "2 + 2"),
        ("from base import *\nif os.getenv('ENV'):\n    from prod import *", "1 + 1"),
        ("from base import *\nif not os.getenv('ENV'):\n    from dev import *", "2 + 2"),
        ("from base import *\nN = 4 + 4\nif os.getenv('ENV'):\n    from prod import *", "4 + 4"),
        ("try:\n    from absent import *\nexcept ImportError:\n    from prod import *", "3 + 3"),
    ],
)
def test_the_expression_comes_from_the_layer_that_applies_by_default(read, choice, expected):
    files = {
        "base.py": "import os\nif os.getenv('SMALL'):\n    N = 0 + 0\nelse:\n    N = 1 + 1",
        "dev.py": "from base import *\nN = 2 + 2",
        "prod.py": "from base import *\nN = 3 + 3",
    }
    assert read(f"import os\n{choice}", files=files)["N"].expression == expected


@pytest.mark.parametrize("before", ["", "from base import *\n"])
def test_a_fallback_layer_overrides_the_expression_of_its_base(tmp_path, before):
    source = f"{before}try:\n    from dev import *\nexcept ImportError:\n    from prod import *"
    layers = {"base.py": "N = 1 + 1", "dev.py": "from base import *", "prod.py": "from base import *\nN = 3 + 3"}
    write_files(tmp_path, {"cfg.py": source, **layers})
    (option,) = reading_of(tmp_path).config().options
    assert (option.expression, option.default) == ("3 + 3", None)


def test_the_fallback_of_a_layer_that_may_be_a_developers_is_shown_but_not_settled(tmp_path):
    files = {
        "cfg.py": "try:\n    from dev import *\nexcept ImportError:\n    from prod import *\nLAST = 1",
        "base.py": "SHARED = 1 + 1",
        "dev.py": "from base import *\nN = 2 + 2\nMINE = 'hunter2'",
        "prod.py": "from base import *\nN = 3 + 3",
    }
    write_files(tmp_path, files)
    reading = reading_of(tmp_path)
    shown = {option.name: (option.expression, option.default) for option in reading.config().options}
    assert shown == {"SHARED": ("1 + 1", None), "N": ("3 + 3", None), "LAST": ("1", "1")}
    (problem,) = reading.problems
    assert "import it without a guard" in problem.message
