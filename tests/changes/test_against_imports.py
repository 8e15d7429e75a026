"""`diff` and the changes page, held against what importing two releases gives."""

import json
import subprocess
import sys

import pytest
from support import run_command, text_of, write_files

HEAD = """\
import collections, dataclasses, datetime, enum, functools, json, logging, os, pathlib, re, sys
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from shop import consts
from shop.consts import DAYS, span
_HERE = Path(__file__).resolve()
"""
CONSTS = "from datetime import timedelta\nDAYS = {0!r}\ndef span(n):\n    return timedelta(hours=n * {0!r})\n"
#: `@` is the option, and `%` is 30 in the old release and 1 in the new.
CHANGED = [
    "_D@ = %\n@ = timedelta(days=_D@)",
    "@ = timedelta(days=DAYS)",
    "@ = timedelta(days=consts.DAYS)",
    "@ = span(2)",
    "def _f@():\n    return Path('/srv') / str(%)\n@ = _f@()",
    "if sys.platform == 'win32':\n    @ = Path('C:/shop')\nelse:\n    @ = Path('/srv/%')",
    "if os.name == 'nt':\n    @ = 'a'\nelse:\n    @ = 'b%'",
    "_P@ = '%'\n@ = 'a' if sys.platform.startswith('win') else _P@",
    "_V@ = %\n@ = 1 if sys.version_info >= (3, _V@) else 2",
    "@ = timedelta(days=1)\n@ += timedelta(hours=%)",
    "@ = [Path('a')]\n@ += [Path('%')]",
    "@ = [Path('a')]\nif sys.platform != 'win32':\n    @ += ['%']",
    "@ = {'root': Path('a'), 'size': 1}\n@['size'] = %",
    "_K@ = 'k%'\n@ = {'root': Path('a'), _K@: 1}",
    "@ = {'root': Path('a')}\n@.update(size=%)",
    "_N@ = 'db%'\n@ = _HERE.parent / _N@",
    "_N@ = 'db%'\n@ = os.path.join(os.path.dirname(__file__), _N@)",
    "_N@ = %\n@ = f'{_HERE.name}/{_N@}'",
    "_N@ = '.%'\n@ = _HERE.with_suffix(_N@).name.upper()",
    "_N@ = %\n@ = (os.cpu_count() or 1) * _N@",
    "_N@ = '%'\n@ = Decimal(_N@)",
    "_N@ = 'a{%}'\n@ = re.compile(_N@)",
    "_N@ = %\n@ = frozenset({_N@, 2})",
    "_N@ = %\n@ = [float('inf'), _N@]",
    "_N@ = %\n@ = timedelta(seconds=int(os.environ.get('SHOP_UNSET', _N@)))",
    "_N@ = %\n@ = [Path(str(n)) for n in (_N@, 2)]",
    "_N@ = %\n@ = collections.OrderedDict(a=_N@)",
    "class _E@(enum.Enum):\n    A = %\n@ = _E@.A",
    "class _E@(enum.Enum):\n    A30 = enum.auto()\n    A1 = enum.auto()\n_M@ = _E@.A%\n@ = _M@",
    "_A@ = _HERE.parent if % > 1 else _HERE.name\n@ = _A@",
    "_A@ = sys.maxsize + 1 if % > 1 else sys.maxsize - 1\n@ = _A@",
]
#: The source does not show enough of these to tell.
UNSEEN = [
    "@ = (_HERE.parent / 'size.txt').read_text()",
    "@ = json.load(open(_HERE.parent / 'size.txt'))",
    "@ = collections.deque([0])\n@.append(%)",
    "@ = os.environ.get('SHOP_UNSET') or eval('consts.DAYS')",
]
SAME = [
    ("{Path('a'), Path('b')}", "{Path('b'), Path('a')}"),
    ("timedelta(hours=1)", "timedelta(minutes=60)"),
    ("timedelta(hours=1) * 2", "datetime.timedelta(0, 7200)"),
    ("Path('a/b')", "pathlib.Path('a/b')"),
    ("Path('a/b')", "Path('a') / 'b'"),
    ("{'a': Path('a'), 'b': 1}", "dict(b=1, a=Path('a'))"),
    ("frozenset({'a', 'b'})", "frozenset(['b', 'a'])"),
    ("_HERE.parent / 'a'", "pathlib.Path(__file__).resolve().parent / 'a'"),
    ("timedelta(hours=2)", "(lambda n: timedelta(hours=n))(2)"),
]


def release(root, name, statements, number):
    """Write and dump a release whose options are x0, x1 and so on. Return their values, as an import gives them."""
    body = [text.replace("@", f"x{index}").replace("%", str(number)) for index, text in enumerate(statements)]
    files = {"__init__.py": "", "consts.py": CONSTS.format(number), "size.txt": str(number)}
    write_files(root / "shop", {**files, "cfg.py": HEAD + "\n".join(body) + "\n"})
    write_files(root, {f"{name}.json": run_command("dump", "shop.cfg", cwd=root).stdout})
    script = "import json, shop.cfg as c; print(json.dumps({n: repr(v) for n, v in vars(c).items() if n[0] == 'x'}))"
    return json.loads(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=root))


def compared(root):
    return json.loads(run_command("diff", "old.json", "--format", "json", "new.json", cwd=root).stdout)


def without_made_from(path):
    dump = json.loads(path.read_text())
    for option in dump["options"]:
        del option["made_from"]
    path.write_text(json.dumps(dump))


def test_every_differing_value_is_listed(tmp_path):
    old, new = release(tmp_path, "old", CHANGED, 30), release(tmp_path, "new", CHANGED, 1)
    differing = {name for name in old if old[name] != new[name]}
    assert len(differing) == len(CHANGED)
    assert {change["name"] for change in compared(tmp_path)["changes"] if change["kind"] == "default"} == differing
    assert str(tmp_path) not in (tmp_path / "new.json").read_text()


def test_a_difference_that_cannot_be_seen_is_named(tmp_path):
    old, new = release(tmp_path, "old", UNSEEN, 30), release(tmp_path, "new", UNSEEN, 1)
    assert all(old[name] != new[name] for name in old)
    done = run_command("diff", "old.json", "new.json", cwd=tmp_path)
    assert [name for name in old if name not in done.stdout + done.stderr] == []


def test_another_spelling_is_no_change(tmp_path):
    old = release(tmp_path, "old", [f"@ = {before}" for before, _ in SAME], 1)
    assert release(tmp_path, "new", [f"@ = {after}" for _, after in SAME], 1).keys() == old.keys()
    assert compared(tmp_path) == {"changes": [], "notes": []}


def test_an_older_dump_invents_no_change_and_hides_none(tmp_path):
    release(tmp_path, "old", [*CHANGED, "@ = timedelta(hours=1)", "@ = timedelta(days=1)", "@ = Path('a')"], 1)
    release(tmp_path, "new", [*CHANGED, "@ = timedelta(minutes=60)", "@ = timedelta(days=DAYS)", "@ = Path('b')"], 1)
    without_made_from(tmp_path / "old.json")
    found = compared(tmp_path)
    assert [change["message"] for change in found["changes"]] == ["default was written Path('a') and is now Path('b')"]
    assert found["notes"][0].startswith("Not compared, as the old dump has only the default's expression: x0, x1")


@pytest.mark.parametrize(
    "source",
    [
        "_KEY = '%'  #: :meta hide-value:\n@ = Path(_KEY[::-1])",
        "_PASSWORD = '%'\n@ = {'root': Path('a'), 'login': [_PASSWORD]}",
        "_RAW = '%'\nAPI_TOKEN = os.path.basename(_RAW)\n@ = [API_TOKEN]",
        "_RAW = '%'\n@ = {'password': os.path.basename(_RAW)}",
        "_RAW = '%'\n@ = f'amqp://{_HERE.name}:{_RAW}\\x40{_HERE.name}/'",
        "def _url(word='%'):\n    return 'amqp://shop:' + word + '\\x40mq/'\n@ = Path(_url())",
        "class _Db:\n    def __init__(self):\n        self.password = '%'\n@ = [_Db(), Path('a')]",
    ],
)
def test_the_dump_does_not_depend_on_a_secret(tmp_path, source):
    release(tmp_path, "old", [source], "hunter2-a")
    release(tmp_path, "new", [source], "hunter2-b")
    assert (tmp_path / "old.json").read_text() == (tmp_path / "new.json").read_text()
    assert "x0" in "".join(compared(tmp_path)["notes"])


def test_the_page_names_what_it_could_not_compare(site):
    source = "from datetime import timedelta\n_DAYS = {}\nage = timedelta(days=_DAYS)\n"
    unknown = "SECRET_KEY = 'hunter2'\ntext = open('a').read()\n"
    page = ".. configdoc-changes:: cfg\n   :since: old.json"
    site.write({"cfg.py": source.format(30) + unknown})
    site.write({"docs/old.json": run_command("dump", "cfg", cwd=site.root).stdout})
    notes = [
        "Not compared, as the default is hidden: SECRET_KEY.",
        "Not compared in full, as the default cannot be worked out: text.",
    ]
    for days, first in [
        (30, "No changes in what could be compared."),
        (1, "age: default changed from timedelta(days=30) to timedelta(days=1)"),
    ]:
        body = site.page(page, source.format(days) + unknown).body()
        assert [text_of(item) for item in body.select("p:not(.rubric)")] == [first, *notes]
