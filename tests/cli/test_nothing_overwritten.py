"""A whole file is replaced only if it is our own output of that kind, and the reading is complete."""

import json

import pytest
from support import ROOT, run_command, write_files

STORED = ROOT / "tests/stored"
BEFORE = "import os\n# The port.\nport = int(os.getenv('PORT', 80))\ngone = os.getenv('GONE', 'a')\n"
AFTER = "import os\nport = int(os.getenv('PORT', 81))\nfresh = os.getenv('FRESH', 'b')\n"
COMMANDS = {
    "json": "dump cfg --into",
    "env": "dump cfg --format env --into",
    "history": "history cfg --release 1=old --release 2=. --into",
    "check": "check cfg --write-baseline",
    "verify": "verify cfg --write-baseline",
    "diff": "diff old.json new.json --write-baseline",
}


@pytest.fixture
def out(tmp_path):
    for name, default in [("old.json", "1"), ("new.json", "2")]:
        write_files(tmp_path, {name: json.dumps({"format": 1, "options": [{"name": "x", "default": default}]})})
    write_files(tmp_path, {"cfg.py": BEFORE, "old/cfg.py": "port = 1\n", "other.py": BEFORE, "old/other.py": "x = 1"})
    return tmp_path / "out"


def write(kind, path, *flags, target="cfg"):
    return run_command(*COMMANDS[kind].replace("cfg", target).split(), path.name, *flags, cwd=path.parent)


def assert_refused(kind, path, *flags, words="would overwrite"):
    content = path.read_bytes()
    done = write(kind, path, *flags)
    assert (done.returncode, done.stdout, path.read_bytes()) == (2, "", content)
    assert f"{path.name}:1: " in done.stderr
    assert words in done.stderr
    assert "s3cr3t" not in done.stderr


@pytest.mark.parametrize("kind", COMMANDS)
@pytest.mark.parametrize("text", ["KEY=s3cr3t\n", '{"format": 1, "name": "s3cr3t"}', '["s3cr3t"]'])
def test_a_file_of_the_user_is_kept_and_not_shown(out, kind, text):
    out.write_text(text)
    assert_refused(kind, out)
    if "--into" in COMMANDS[kind]:
        assert_refused(kind, out, "--check")


def test_a_link_does_not_lead_round_the_rule(out):
    write_files(out.parent, {".env": "KEY=s3cr3t\n"})
    out.symlink_to(".env")
    assert_refused("env", out)


@pytest.mark.parametrize("kind", ["json", "env", "history", "check", "diff"])
def test_our_own_output_is_replaced_as_windows_saved_it(out, kind):
    out.write_text("\n")
    assert write(kind, out).returncode == 0
    out.write_bytes(b"\xef\xbb\xbf" + out.read_bytes().replace(b"\n", b"\r\n").rstrip())
    write_files(out.parent, {"cfg.py": AFTER})
    fresh = out.with_name("fresh")
    assert (write(kind, out).returncode, write(kind, fresh).returncode) == (0, 0)
    assert out.read_bytes() == b"\xef\xbb\xbf" + fresh.read_bytes().replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("env", "# PORT=80", "PORT=80"),
        ("env", "# PORT=80", "# PORT=s3cr3t"),
        ("env", "# GONE=a\n", "# GONE=a\n\n## mine: Ours.\n# MINE=\n"),
        ("env", "## Env", "# Ask Ann.\n## Env"),
        ("json", '"name": "port",', '"name": "port", "note": "s3cr3t",'),
        ("json", '"format": 1', '"format": 2'),
        ("history", '"kind": "added"', '"why": "s3cr3t", "kind": "added"'),
        ("check", '"code"', '"why": "s3cr3t", "code"'),
        ("diff", '"format"', '"why": "s3cr3t", "format"'),
    ],
)
def test_an_edit_is_kept(out, kind, old, new):
    write(kind, out)
    out.write_text(out.read_text().replace(old, new))
    assert_refused(kind, out)


@pytest.mark.parametrize(
    ("first", "second"),
    [("json", "history"), ("history", "json"), ("diff", "check"), ("check", "diff"), ("check", "verify")],
)
def test_output_of_another_kind_is_kept(out, first, second):
    write(first, out)
    assert_refused(second, out)


@pytest.mark.parametrize("kind", ["json", "env", "history"])
def test_output_for_another_target_is_kept(out, kind):
    write(kind, out, target="other")
    assert_refused(kind, out)


def test_diff_keeps_its_own_input(out):
    assert_refused("diff", out.with_name("old.json"))


def test_a_dump_that_was_written_by_hand_is_kept(out):
    out.write_text('{"format": 1, "target": "cfg", "options": [{"name": "x"}]}')
    assert_refused("json", out)


@pytest.mark.parametrize(
    ("kind", "name"),
    [("env", "unsigned.env"), ("json", "dump-1.json"), ("history", "history-1.json"), ("check", "baseline-1.json")],
)
def test_what_an_earlier_release_wrote_is_replaced(out, kind, name):
    out.write_bytes((STORED / name).read_bytes().replace(b"kiln.render.config", b"cfg"))
    assert write(kind, out).returncode == 0
    assert "gone" in out.read_text()


@pytest.mark.parametrize(
    "line",
    [
        "SHOP_PORT=8000",
        "# SHOP_PORT=s3cr3t",
        "# SHOP_PORT=8000 # or more",
        "# SHOP_PORT=8000\n\n# MINE=1",
        "# Ask Ann.\n# SHOP_PORT=8000",
        "## Ask Ann.\n# SHOP_PORT=8000",
        "## TODO: ask Ann.\n# SHOP_PORT=8000",
    ],
)
def test_an_edit_in_a_file_without_a_checksum_is_kept(out, line):
    out.write_text((STORED / "unsigned.env").read_text().replace("# SHOP_PORT=8000", line))
    assert_refused("env", out)


@pytest.mark.parametrize("kind", ["json", "env", "history"])
def test_an_incomplete_reading_replaces_nothing(out, kind):
    write(kind, out)
    write_files(out.parent, {"cfg.py": f"from absent import *\n{AFTER}"})
    assert_refused(kind, out, words="could not be read")
    out.unlink()
    assert (write(kind, out).returncode, write(kind, out, "--check").returncode) == (0, 0)


def test_a_history_that_fails_leaves_its_file(out):
    write("history", out)
    content = out.read_bytes()
    assert write("history", out, target="absent").returncode == 2
    assert out.read_bytes() == content


def test_check_does_not_show_a_value_that_has_since_been_hidden(out):
    write_files(out.parent, {"cfg.py": "x = 's3cr3t'\n"})
    write("json", out)
    write_files(out.parent, {"cfg.py": "#: :meta hide-value:\nx = 's3cr3t'\n"})
    done = write("json", out, "--check")
    assert (done.returncode, "s3cr3t" in done.stdout, '"hidden": true' in done.stdout) == (1, False, True)
