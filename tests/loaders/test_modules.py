"""What counts as an option of a module, and how modules are found."""

import subprocess
import sys
import sysconfig
import venv

import pytest
from support import ROOT, reading_of, write_files

from sphinx_configdoc import ConfigDocError


def test_what_is_an_option(read):
    options = read("""
        import enum, logging, os, typing
        from environs import Env
        try:
            import yaml
        except ImportError:
            yaml = None
        log = logging.getLogger(__name__)
        env = Env()
        T = typing.TypeVar("T")
        Pair = tuple[int, int]
        Number = int | float
        MODES = typing.Literal["a"]
        Path = str
        class Colour(enum.Enum):
            RED = 1
        class Failure(Exception):
            code = 3
        class Helper:
            count = 0
            def __init__(self): ...
        __version__ = "1"
        for step in (1, 2):
            scratch = step
        gone = 1
        del gone
        if typing.TYPE_CHECKING:
            stub: int
        else:
            real = 1
        with open("x") as file:
            inside = 2
        bare: int
        low = high = 3
        handler = Helper
    """)
    assert list(options) == ["real", "inside", "bare", "low", "high", "handler"]
    assert options["bare"].required


def test_expressions_keep_their_spelling(read):
    options = read("""
        note = "é"; mode = 0o640
        wrapped = (
            1 + 2  # the sum
        )
        class inner:
            table = {
                # a remark
                "a": 1,  # another
            }
    """)
    assert [option.expression for option in options.values()] == ['"é"', "0o640", "1 + 2", '{\n    "a": 1,\n}']


def test_the_last_unconditional_assignment_gives_the_line(read):
    options = read("""
        import sys
        # First.
        a = 1
        a = 2
        if sys.flags.debug:
            a = 3
        # Depends.
        if sys.flags.debug:
            b = 1
        else:
            b = 2
    """)
    assert [(o.expression, o.line, o.description, o.default) for o in options.values()] == [
        ("2", 4, "First.", None),
        ("1", 9, "Depends.", None),
    ]


def test_nested_classes_inherit(read):
    options = read("""
        class disk:
            # Bytes.
            block = 512
            class cache:
                size = 1
        class ssd(disk):
            block = 4096
            def check(self): ...
    """)
    assert {name: (o.default, o.group) for name, o in options.items()} == {
        "disk.block": ("512", "disk"),
        "disk.cache.size": ("1", "disk.cache"),
        "ssd.block": ("4096", "ssd"),
        "ssd.cache.size": ("1", "ssd.cache"),
    }
    assert options["ssd.block"].description == "Bytes."


def test_re_exports_add_names_and_hide_none(read):
    files = {"net.py": "from deep import wait\ndef f(): ...\n", "deep.py": "#: Seconds.\nwait = 9\nother = 1\n"}
    options = read(
        "from net import wait as patience, f\nfrom deep import other\n__all__ = ['patience', 'f']\nown = 1\n",
        files=files,
    )
    assert {name: (o.default, o.file) for name, o in options.items()} == {
        "patience": ("9", "deep.py"),
        "own": ("1", "cfg.py"),
    }


def test_layers(read):
    files = {
        "app/__init__.py": "",
        "app/base.py": "# Talk.\nDEBUG = False\nAPPS = ['a']\nDB = {'x': {'host': 'h'}}\n_SCRATCH = 1\n",
        "app/dev.py": "from .base import *\nDEBUG = True\nAPPS += ['b']\nDB['x']['host'] = 'dev'\n"
        "try:\n    from .local import *\nexcept ImportError:\n    pass\n",
    }
    options = read(target="app.dev", files=files)
    assert {name: o.default for name, o in options.items()} == {
        "DEBUG": "True",
        "APPS": "['a', 'b']",
        "DB": "{'x': {'host': 'dev'}}",
    }
    assert (options["DEBUG"].description, options["DEBUG"].file) == ("Talk.", "app/dev.py")
    assert read(target="app.base")["APPS"].default == "['a']"


@pytest.mark.parametrize(
    "line", ["from missing import *", "globals().update(load())", "exec(text)", "configure(locals())"]
)
def test_names_made_at_run_time_are_admitted(tmp_path, line):
    write_files(tmp_path, {"cfg.py": f"a = 1\n{line}\nb = 2\n"})
    reading = reading_of(tmp_path)
    assert [(problem.code, problem.line) for problem in reading.problems] == [("incomplete", 2)]
    assert [entry.option.default for entry in reading.entries] == [None, "2"]


def test_nothing_is_run(read, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    options = read(target="pkg.config", files={"pkg/__init__.py": trap, "pkg/config.py": f"{trap}x = 1\n"})
    assert list(options) == ["x"]
    assert not (tmp_path / "ran").exists()
    assert "pkg" not in sys.modules


def test_src_layouts_and_namespace_packages(tmp_path):
    write_files(
        tmp_path, {"one/src/ns/a/config.py": "x = 1\n", "two/ns/b.py": "from ns.a.config import x\ny = x + 1\n"}
    )
    (option,) = reading_of(tmp_path, "ns.b", search_paths=[tmp_path / "one", tmp_path / "two"]).config().options
    assert (option.default, option.file) == ("2", "ns/b.py")


def test_a_file_is_named_after_its_packages(tmp_path):
    write_files(
        tmp_path,
        {"a b/pkg/__init__.py": "", "a b/pkg/n.py": "N = 4\n", "a b/pkg/config.py": "from .n import N\nx = N\n"},
    )
    reading = reading_of(tmp_path, str(tmp_path / "a b/pkg/config.py"))
    assert (reading.target, reading.entries[0].option.default) == ("pkg.config", "4")


def test_an_editable_install_that_uses_a_finder(tmp_path):
    """setuptools maps packages through an import hook when their folder cannot go on sys.path."""
    venv.create(tmp_path / "env")
    base = {"base": tmp_path / "env", "platbase": tmp_path / "env"}
    hook = f"""
        import importlib.util, sys
        class _EditableFinder:
            @classmethod
            def find_spec(cls, name, path=None, target=None):
                if name == "shop":
                    return importlib.util.spec_from_file_location(name, {str(tmp_path / "lib/__init__.py")!r})
        sys.meta_path.append(_EditableFinder)
    """
    site = sysconfig.get_path("purelib", vars=base)
    write_files(
        tmp_path, {"lib/__init__.py": "raise SystemExit(9)\n", "lib/config.py": "x = 41\n", f"{site}/hook.py": hook}
    )
    write_files(tmp_path, {f"{site}/shop.pth": f"{ROOT}\nimport hook\n"})
    command = [f"{sysconfig.get_path('scripts', vars=base)}/python", "-m", "sphinx_configdoc", "dump", "shop.config"]
    assert '"default": "41"' in subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("pkg.confg", "did you mean 'pkg.config'"),
        ("pkgg.config", "did you mean 'pkg.config'"),
        ("pkg.config:Setings", "did you mean 'Settings'"),
        ("pkg.config:x", "cannot be read as a class, dict or function"),
        ("pkg.broken", r"broken.py:2: syntax error.*Python 3\.\d+"),
        ("nowhere.py", "there is no file"),
    ],
)
def test_targets_that_cannot_be_read(read, target, message):
    files = {
        "pkg/__init__.py": "",
        "pkg/config.py": "x = 1\nclass Settings: ...\n",
        "pkg/broken.py": "a = 1\nb = = 2\n",
    }
    with pytest.raises(ConfigDocError, match=message):
        read(target=target, files=files)


def test_a_mistyped_setting(read):
    with pytest.raises(ConfigDocError, match="did you mean 'configdoc_hide_values'"):
        read("x = 1", hide_value=["x"])


@pytest.mark.parametrize(
    "star", ["", "from base import *", "from os.path import *", "if __debug__:\n    from errno import *"]
)
@pytest.mark.parametrize(
    "setter",
    [
        "globals()['C'] = 2",
        "globals().update({name: 2 for name in 'C'})",
        "import sys\nsetattr(sys.modules[__name__], 'C', 2)",
        "def fill():\n    global C, cache\n    C = cache = 2\nfill()",
    ],
)
def test_a_name_that_code_sets_is_listed_beside_a_star_import(star, setter, read):
    options = read(f"{star}\nA = 1\n{setter}", files={"base.py": "A = 0"})
    assert {name: option.default for name, option in options.items()} == {"A": "1", "C": "2"}


def test_a_name_that_code_sets_in_a_star_imported_module(read):
    base = "import os\nglobals().update(depth=3, WIDTH=4)\nif (text := os.getenv('A')):\n    pass"
    options = read("from base import *", files={"base.py": base})
    assert {name: option.default for name, option in options.items()} == {"depth": "3", "WIDTH": "4"}
