"""`configdoc verify`. To get a false claim, a target is read, and then swapped for another before it runs."""

import os
import sys
import venv

import pytest
from support import reading_of, run_command, settings_for, write_files

from sphinx_configdoc import ConfigDocError
from sphinx_configdoc.model import limits
from sphinx_configdoc.verify import verify

HEAD = "import json, os\nfrom os import getenv\n"
#: Reading assumes that a module which is imported by a computed name is not changed.
UNSEEN_IMPORT = "import importlib, os\nmodule = importlib.import_module('.' + 'gfc'[::-1], __name__)\n"
MEDDLING = {"pkg/__init__.py": UNSEEN_IMPORT + "module.port = 81\n", "pkg/cfg.py": "port = 80\nhost = 'a'\n"}


@pytest.fixture
def verified(tmp_path):
    def verified(source, really=None, target="cfg", files=None, **settings):
        write_files(tmp_path, {"cfg.py": HEAD + source, **(files or {})})
        reading = reading_of(tmp_path, target, **settings)
        if really is not None:
            write_files(tmp_path, {"cfg.py": HEAD + really})
        return verify(reading, settings_for(tmp_path, **settings), sys.executable, False, {})

    return verified


def counts(result):
    return len(result.mismatches), result.checked, result.unchecked


@pytest.mark.parametrize(
    ("source", "really", "words"),
    [
        ("x = 1", "x = True", "x is said to default to 1, but a run gives True"),
        ("x = {'a': [1]}", "x = {'a': (1,)}", "gives {'a': (1,)}"),
        ("x = getenv('V') == 'on'", "x = getenv('V') == 'yes'", "True with V='on', but a run gives False"),
        ("x = getenv('V') == 'on'", "x = getenv('V') in ('on', '1')", "False with V='1'"),
        ("x = getenv('V', '').lower() == 'on'", "x = getenv('V') == 'on'", "V='ON'"),
        ("x = getenv('V', '').strip() == 'on'", "x = getenv('V') == 'on'", "V=' on '"),
        ("x = getenv('V', 'A')", "x = getenv('V', 'A').upper()", "but a run gives 'ZQ'"),
        ("x = int(getenv('V', 1))", "x = getenv('V', 1)", "read V='07' as an integer"),
        ("x = float(getenv('V', 1))", "x = float(getenv('W', 1))", "as a number"),
        ("x = {'a': 1, 'b': 2}[getenv('V', 'a')]", "x = {'a': 1, 'b': 2}.get(getenv('V', 'a'))", "refuse V='zq'"),
        ("x = getenv('A') or getenv('B')", "x = getenv('B') or getenv('A')", "follow A='3' rather than B='50'"),
    ],
)
def test_each_kind_of_claim_holds_and_can_fail(verified, source, really, words):
    assert counts(verified(source))[::2] == (0, 0)
    (mismatch,) = verified(source, really).mismatches
    assert words in mismatch.message


SHAPES = """
import dataclasses, enum
from pydantic import BaseModel
from pydantic_settings import BaseSettings
class Option:
    def __init__(self, name, default, help="", env=None):
        self.name, self.default, self.env = name, default, env
    def get(self):
        return os.environ.get(self.env, self.default) if self.env else self.default
class Db(BaseModel):
    port: int = 7001
class Settings(BaseSettings, env_nested_delimiter="__", env_file=".env"):
    db: Db = Db()
@dataclasses.dataclass
class Data:
    size: int = 7001
class Plain:
    class inner:
        size = 7001
class Client:
    def __init__(self, host, timeout=7001):
        self.timeout = timeout * 1000
class Assigned:
    def __init__(self):
        self.size = 7001
class Objects:
    size = Option("size", 7001, help="The size.")
TABLE = {"a.b": 7001}
LAZY = {"items": lambda: int(getenv("N", 7001))}
DESCRIBED = {"size": {"default": 7001, "help": "The size."}}
"""


@pytest.mark.parametrize(
    "inner", ["Settings", "Data", "Plain", "Client", "Assigned", "Objects", "TABLE", "LAZY", "DESCRIBED"]
)
def test_each_shape(verified, inner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = verified(SHAPES, SHAPES.replace("7001", "7002"), f"cfg:{inner}", {".env": "DB__PORT=5\n"})
    (mismatch,) = result.mismatches
    assert mismatch.message.endswith("is said to default to 7001, but a run gives 7002")
    assert result.unchecked == 0


@pytest.mark.parametrize(
    ("source", "really", "target"),
    [
        ("x = 1", "x = object()", "cfg"),
        ("x = 1", "", "cfg"),
        ("import dataclasses\n@dataclasses.dataclass\nclass C:\n    a: str\n    b: int = 1", None, "cfg:C"),
        ("def make():\n    os._exit(3)\n    return {'a': 1}\ndef other():\n    return {'a': 1}", None, "cfg:other"),
    ],
)
def test_what_cannot_be_compared_neither_passes_nor_fails(verified, source, really, target):
    assert counts(verified(source, really, target)) == (0, 0, 1)


def test_a_variable_that_does_not_force(verified):
    files = {"torch/__init__.py": "", "torch/utils/__init__.py": "", "torch/utils/_config_module.py": ""}
    source = "from torch.utils._config_module import Config\nx = Config(default=False, env_name_force='V')"
    really = "v = getenv('V', '0')\nx = {'1': True, '0': False}.get(v, v)"
    (mismatch,) = verified(source, really, files=files).mismatches
    assert "rather than a value set in code" in mismatch.message


def test_the_import_is_paid_once(verified, tmp_path):
    slow = f"open({str(tmp_path / 'log')!r}, 'a').write('.')\n"
    source = "".join(f"x{n} = getenv('V{n}') == 'on'\n" for n in range(5))
    assert counts(verified(source, slow + source)) == (0, 15, 0)
    assert (tmp_path / "log").read_text() == "."


@pytest.mark.parametrize("later", ["if os.getenv('V'): module.x = 'fixed'", "module.x = module.x.upper()"])
def test_what_the_package_does_afterwards_counts(verified, later):
    files = {"pkg/__init__.py": UNSEEN_IMPORT + later, "pkg/cfg.py": HEAD + "x = getenv('V', 'a')"}
    messages = [mismatch.message for mismatch in verified("", target="pkg.cfg", files=files).mismatches]
    assert "with V='zq'" in messages[-1]


def test_trials_that_disturb_each_other_give_no_false_alarm(verified, tmp_path):
    source = "x = getenv('V', 'a')\ny = 1"
    reads_a_shared_file = "file = open(__file__, 'rb', 0)\nx = getenv('V', 'a')\ny = int(bool(file.read()))"
    assert counts(verified(source, reads_a_shared_file)) == (0, 3, 0)


@pytest.mark.parametrize(
    "noise",
    [
        "print('{}'); os.write(1, b'\\xff'); os.system('echo hello')",
        "import sys; sys.stdout.close(); os.close(1); os.close(2); os.chdir('/')",
        "import atexit; atexit.register(os._exit, 3)",
        "import threading, time; threading.Thread(target=time.sleep, args=[600]).start()",
        "assert not os.environ, os.environ",
    ],
)
def test_a_target_cannot_spoil_the_answer(verified, noise):
    assert counts(verified("x = 1", f"{noise}\nx = 1")) == (0, 1, 0)


@pytest.mark.parametrize(
    ("really", "words"),
    [
        ("import gone", "cfg.py:3: cannot import cfg: ModuleNotFoundError: No module named 'gone'"),
        ("raise SystemExit(0)", "SystemExit: 0"),
        ("os._exit(0)", "ended with status 0"),
        ("input()", "EOFError"),
        ("os.environ['V']", "it needs that variable"),
    ],
)
def test_a_failed_import_names_its_cause(verified, really, words):
    with pytest.raises(ConfigDocError, match=words):
        verified("x = getenv('V')", really)


def test_the_time_limit(verified, monkeypatch):
    monkeypatch.setattr(limits, "VERIFY_SECONDS", 1)
    with pytest.raises(ConfigDocError, match="did not finish in 1 seconds"):
        verified("x = 1", "import time\ntime.sleep(600)")


def test_no_hidden_value_is_shown(verified):
    source = "KEY = 'hunter2'\nx = 'a'\n"
    (mismatch,) = verified(source, "KEY = 'hunter2'\nx = KEY[1:]", hide_values=["KEY"]).mismatches
    with pytest.raises(ConfigDocError, match="ValueError") as raised:
        verified(source, source + "int(KEY)", hide_values=["KEY"])
    assert "unter2" not in mismatch.message + str(raised.value)


def test_the_command(tmp_path):
    write_files(tmp_path, {f"src/{name}": text for name, text in MEDDLING.items()})
    done = run_command("verify", "pkg.cfg", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()) == (
        1,
        [
            "src/pkg/cfg.py:1: mismatch port is said to default to 80, but a run gives 81",
            "Checked 2 claims, 1 false; could not check 0.",
        ],
    )
    for flags in ("--write-baseline base.json", "--baseline base.json", "--ignore mismatch"):
        assert run_command("verify", "src/pkg/cfg.py", *flags.split(), cwd=tmp_path).returncode == 0
    assert not list(tmp_path.rglob("__pycache__"))


def test_another_python_needs_no_package(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    write_files(tmp_path, {"cfg.py": "import os\nx = os.getenv('V', 'a')", "json.py": "1 / 0", "b.py": "import pytest"})
    options = {"cwd": tmp_path, "env": {**os.environ, "V": "b", "PYTHONSAFEPATH": "1"}}
    assert run_command("verify", "cfg", "--python", "env/bin/python", **options).stdout.startswith(
        "Checked 2 claims, 0"
    )
    done = run_command("verify", "b", "--python", "env/bin/python", **options)
    assert (done.returncode, "No module named 'pytest'" in done.stderr) == (2, True)


def test_a_dump_is_held_against_the_target_that_it_names(verified, tmp_path):
    dump = '{"format": 1, "target": "cfg", "options": [{"name": "x", "default": "2"}]}'
    (mismatch,) = verified("x = 1", target=str(tmp_path / "old.json"), files={"old.json": dump}).mismatches
    assert mismatch.message == "x is said to default to 2, but a run gives 1"


def test_a_required_variable_can_be_given(tmp_path):
    source = "url = os.environ['SHOP_URL']\nport = int(getenv('SHOP_PORT', '80'))\nmode = getenv('SHOP_MODE', 'a')"
    write_files(tmp_path, {"cfg.py": HEAD + source, "fails.py": HEAD + "a = 1\nb = int(os.environ['SHOP_URL'])"})
    refused = run_command("verify", "cfg", cwd=tmp_path)
    assert refused.returncode == 2 and "--env" in refused.stderr
    done = run_command("verify", "cfg", "--env", "SHOP_URL=a=b", "--env", "SHOP_MODE=b", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "Checked 4 claims, 0 false; could not check 1.\n")
    for arguments in (("fails", "--env", "SHOP_URL=hunter2"), ("cfg", "--env", "hunter2")):
        failed = run_command("verify", *arguments, cwd=tmp_path)
        assert failed.returncode == 2 and "hunter2" not in failed.stderr
