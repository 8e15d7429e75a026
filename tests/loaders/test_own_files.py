"""A developer's own settings file changes nothing, and a module that the project may ship gives no false default."""

import json
import textwrap

import pytest
from support import run_command, write_files

from sphinx_configdoc.cli import main

HEAD = "import contextlib, importlib, importlib.util, os\nCODE = 'usual'\nPORT = 80\n"
OWN = "#: hunter2\nCODE = 'hunter2'\nHUNTER2 = 1\n"
FORMS = [
    "from local_settings import *",
    "from .local_settings import *",
    "from shop.local_settings import *",
    "from .local_settings import CODE",
    "from local_settings import CODE as _code\nCODE = _code",
    "import local_settings\nCODE = local_settings.CODE",
    "import shop.local_settings as mine\nCODE = mine.CODE",
    "from . import local_settings\nCODE = local_settings.CODE",
    "from shop import local_settings as mine\nglobals().update(vars(mine))",
    "CODE = importlib.import_module('local_settings').CODE",
    "CODE = importlib.import_module('.local_settings', __package__).CODE",
    "CODE = importlib.import_module(f'{__package__}.local_settings').CODE",
    "globals().update(vars(importlib.import_module('shop.local_settings')))",
    "CODE = __import__('local_settings').CODE",
    "exec(open('local_settings.py').read())",
]
GUARDS = [
    *(
        f"try:\n{{}}\nexcept{caught}:\n    pass"
        for caught in (" ImportError", " ModuleNotFoundError", " Exception", "")
    ),
    "try:\n{}\nexcept ImportError as error:\n    if 'local_settings' not in str(error):\n        raise",
    "with contextlib.suppress(ImportError, OSError):\n{}",
    "if os.path.exists(os.path.join(os.path.dirname(__file__), 'local_settings.py')):\n{}",
    "if importlib.util.find_spec('local_settings'):\n{}",
    "_spec = importlib.util.find_spec('local_settings')\nif _spec is not None:\n{}",
]


@pytest.fixture
def dump(tmp_path, monkeypatch, capfd):
    """Write the files, and return all that the command prints."""
    monkeypatch.chdir(tmp_path)

    def dump(files, target="shop.cfg"):
        write_files(tmp_path, {"shop/__init__.py": "", **files})
        assert main(["dump", target]) == 0
        return capfd.readouterr()

    return dump


def defaults(printed):
    return {option["name"]: option["default"] for option in json.loads(printed.out)["options"]}


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("form", FORMS)
def test_the_file_changes_nothing(dump, form, guard):
    without = dump({"shop/cfg.py": HEAD + guard.format(textwrap.indent(form, "    "))})
    assert dump({"local_settings.py": OWN, "shop/local_settings.py": OWN}) == without
    assert defaults(without)["CODE"] in ("'usual'", None)
    if guard.startswith(("try", "with")):
        assert defaults(without)["PORT"] == "80"


@pytest.mark.parametrize(
    "source",
    [
        "from split_settings.tools import include, optional\ninclude(optional('local_settings.py'))",
        "def _code():\n    from .local_settings import CODE\n    return CODE\ntry:\n    CODE = _code()\nexcept ImportError:\n    pass",
        "try:\n    from . import local_settings as _own\nexcept ImportError:\n    _own = None\nCODE = getattr(_own, 'CODE', '')",
        "for _name in ['shop.local_settings']:\n    try:\n        CODE = importlib.import_module(_name).CODE\n    except ImportError:\n        pass",
        "try:\n    from .local_settings import CODE\nexcept ImportError:\n    CODE = ''\n__all__ = ['CODE']",
        "from .base import *",
        "from . import large\nCODE = large.CODE",
    ],
)
def test_nor_does_it_by_a_longer_way(dump, source):
    base = HEAD + GUARDS[0].format("    from .local_settings import *")
    without = dump({"shop/cfg.py": HEAD + source, "shop/base.py": base, "shop/large.py": f"{base}\n#{'-' * 20_000}"})
    assert dump({"shop/local_settings.py": OWN}) == without


@pytest.mark.parametrize("name", ["local", "settings_local", "localsettings", "secrets", "my_config"])
@pytest.mark.parametrize("imported", ["*", "CODE"])
def test_the_defaults_are_stated_without_it(tmp_path, name, imported):
    source = HEAD + GUARDS[0].format(f"    from .{name} import {imported}")
    write_files(tmp_path, {"shop/__init__.py": "", "shop/cfg.py": source, f"shop/{name}.py": OWN})
    done = run_command("dump", "shop/cfg.py", cwd=tmp_path)
    assert [option["default"] for option in json.loads(done.stdout)["options"]] == ["'usual'", "80"]
    assert (done.stderr, "hunter2" in done.stdout.lower()) == ("", False)


@pytest.mark.parametrize("target", ["shop.cfg", "shop.outer"])
@pytest.mark.parametrize("form", ["from .{} import *", "from .{} import CODE"])
@pytest.mark.parametrize("name", ["_version", "speedups", "dev", "site_settings"])
def test_a_module_that_may_be_shipped_gives_no_false_default(dump, name, form, target):
    source = HEAD + GUARDS[0].format("    " + form.format(name)) + f"\n#{'-' * 20_000}"
    outer = "from . import cfg\nCODE = cfg.CODE"
    printed = dump({"shop/cfg.py": source, "shop/outer.py": outer, f"shop/{name}.py": "CODE = 'shipped'"}, target)
    assert defaults(printed)["CODE"] in ("'shipped'", None)
    if name in ("dev", "site_settings"):
        assert "shipped" not in printed.out


def test_a_module_that_is_imported_without_a_guard_is_the_projects(dump):
    source = "from .local import PORT\n" + GUARDS[0].format("    from .local import *")
    assert defaults(dump({"shop/cfg.py": source, "shop/local.py": "PORT = 1\nCODE = 2"}))["CODE"] == "2"
