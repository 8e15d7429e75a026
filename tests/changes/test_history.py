"""`configdoc history` on real repositories, and its file in a build."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest
from support import ROOT, reading_of, run_command, text_of, write_files

from sphinx_configdoc.model.entry import Event

STORED = ROOT / "tests/stored/history-1.json"
RELEASES = {
    "1.0": "kept = 1\nback = 1\n# How long to wait.\nwait = 5\n# Old.\naged = 1",
    "1.2": "kept = 1.0\nnew = 'a'\n# How long to wait.\nwait = 5\n# Old.\naged = 1",
    "1.10": "kept = 2\nback = 2\nnew = 'a'\n# How long to wait.\ntimeout = 5\n# Deprecated.\naged = 1",
}


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True).stdout


def tagged(root, releases):
    """A repository with a commit for each tag. A text stands for cfg.py, and None removes a file."""
    git(root, "init")
    for tag, files in releases.items():
        files = {"cfg.py": files} if isinstance(files, str) else files
        write_files(root, {name: text for name, text in files.items() if text is not None})
        for name in [name for name, text in files.items() if text is None]:
            (root / name).unlink()
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-m", tag)
        git(root, "tag", "-a", "-m", tag, tag)


def history(root, target="cfg", *flags):
    result = run_command("history", target, *(flags or ("--tags", "v*")), cwd=root)
    assert result.returncode == 0, result.stderr
    result.data = json.loads(result.stdout)
    result.changes = [" ".join(change.values()) for change in result.data["changes"]]
    return result


def test_tags_and_folders_give_the_stored_file(tmp_path):
    tagged(tmp_path, {f"v{version}": text for version, text in RELEASES.items()} | {"v2.0rc1": "kept = 3"})
    write_files(tmp_path, {f"old/{version}/src/cfg.py": text for version, text in RELEASES.items()})
    status = git(tmp_path, "status", "--porcelain")
    result = history(tmp_path)
    assert (result.stdout, result.stderr) == (STORED.read_text(encoding="utf-8"), "")
    assert result.changes == [
        "aged deprecated 1.10",
        "back added 1.10",
        "kept changed 1.10 1.0",
        "new added 1.2",
        "timeout renamed 1.10 wait",
    ]
    assert git(tmp_path, "status", "--porcelain") == status
    folders = [f"--release={version}=old/{version}" for version in reversed(RELEASES)]
    assert history(tmp_path, "cfg", *folders).stdout == history(tmp_path, "cfg.py").stdout == result.stdout


def test_a_format_1_file_opens_whole(tmp_path):
    source = RELEASES["1.10"].replace("new =", "# Text.\n#\n# .. versionadded:: 0.9\nnew =") + "\nnewest = 1"
    write_files(tmp_path, {"cfg.py": source})
    entries = reading_of(tmp_path, history=[STORED]).entries
    assert {entry.option.name: (entry.option.added, *entry.history) for entry in entries} == {
        "kept": (None, Event("changed", "1.10", "1.0")),
        "back": ("1.10", Event("added", "1.10")),
        "new": ("0.9",),
        "timeout": (None, Event("renamed", "1.10", "wait")),
        "aged": (None, Event("deprecated", "1.10")),
        "newest": (None, Event("added_after", "1.10")),
    }


def test_a_page_follows_the_file(site):
    site.configure(history=["history.json"])
    (warning,) = site.page(".. configdoc:: cfg", RELEASES["1.10"]).warnings
    assert warning.startswith("docs/history.json:1: WARNING: cannot read the history")
    shutil.copy(STORED, site.docs / "history.json")
    build = site.build()
    assert (build.warnings, "Added in 1.2" in text_of(build.entry("new"))) == ([], True)
    (warning,) = site.write({"docs/history.json": '{"format": 1, "releases": ["1"]}'}).build().warnings
    assert "not a history: history lacks 'target'" in warning


@pytest.mark.parametrize("broken", ["a = (", "from absent import *\na = 1"])
def test_nothing_rests_on_a_release_that_was_not_read_whole(tmp_path, broken):
    tagged(
        tmp_path, {"v1": "a = 1\nb = 1", "v2": broken, "v3": "a = 1\nb = 2\nc = 1", "v4": "a = 1\nb = 2\nc = 1\nd = 1"}
    )
    result = history(tmp_path)
    assert (result.changes, result.data["incomplete"]) == (["d added 4"], ["2"])
    assert result.stderr.startswith("configdoc: warning: 2 ")
    assert " cfg.py:1: " in result.stderr


def test_a_target_that_came_later_is_not_taken_from_today(tmp_path):
    package = {"src/shop/__init__.py": "", "src/shop/cfg.py": "from shared import size\nport = size + 1", "src/shared.py": "size = 1"}  # fmt: skip
    tagged(tmp_path, {"v1": {"README": ""}, "v2": package, "v3": {"src/shared.py": "size = 2"}})
    result = run_command("history", "shop.cfg", "--tags", "v*", cwd=tmp_path / "src")
    changes = [" ".join(change.values()) for change in json.loads(result.stdout)["changes"]]
    assert (result.stderr, [change for change in changes if "port" in change]) == ("", ["port added 2", "port changed 3 2"])  # fmt: skip


def test_options_that_only_moved_are_not_new(tmp_path):
    moved = {"settings.py": None, "lib/cfg.py": "port = 1"}
    tagged(tmp_path, {"v1": {"settings.py": "port = 1"}, "v2": moved, "v3": {"lib/cfg.py": None, "cfg.py": "port = 2"}})
    result = history(tmp_path)
    assert result.changes == ["port changed 3 1"]
    assert "such as port in settings.py; no version is claimed" in result.stderr


@pytest.mark.parametrize("others", ["a", "abcdefgh"])
def test_an_option_that_stood_elsewhere_is_not_new_however_many_are(tmp_path, others):
    source = "port = 1\n" + "".join(f"{name} = 1\n" for name in others)
    tagged(tmp_path, {"v1": {"settings.py": "port = 1"}, "v2": source})
    assert history(tmp_path).changes == [f"{name} added 2" for name in others]


def test_a_namesake_that_is_still_there_was_not_the_target(tmp_path):
    tagged(tmp_path, {"v1": {"examples/cfg.py": "port = 9"}, "v2": "port = 1"})
    assert history(tmp_path).changes == []


def test_a_default_is_compared_as_diff_does(tmp_path):
    tagged(tmp_path, {"v1": "a = 1\nb = 60\nc = {'x': 1, 'y': 2}", "v2": "a = True\nb = 60.0\nc = {'y': 2, 'x': 1}"})
    assert history(tmp_path).changes == ["a changed 2 1"]


@pytest.mark.parametrize("first", ["v1.0.0", "v1.1.0"])
def test_a_moving_tag_is_no_release(tmp_path, first):
    tagged(tmp_path, {first: "a = 1", "v1.2": "a = 2", "v1.2.1": "a = 3"})
    git(tmp_path, "tag", "v1")
    result = history(tmp_path)
    assert (result.data["releases"], result.stderr) == ([first[1:], "1.2", "1.2.1"], "")
    assert result.changes == ["a changed 1.2 1", "a changed 1.2.1 2"]


def test_a_moving_tag_that_is_ahead_of_the_last_release(tmp_path):
    tagged(tmp_path, {"v1.1.0": "a = 1", "v1.2.0": "a = 2", "v1": "a = 3"})
    assert history(tmp_path).changes == ["a changed 1.2.0 1"]


@pytest.mark.parametrize("prefix", ["", "v", "release-"])
def test_a_date_is_a_version(tmp_path, prefix):
    dates = ["2023-12-30", "2024-03-02", "2024-03-02.1", "2024-04"]
    tagged(tmp_path, {prefix + date: f"a = {number}" for number, date in enumerate([*dates, "2024-05-01-docs2"])})
    result = history(tmp_path, "cfg", "--tags", "*")
    assert (result.data["releases"], result.changes[0]) == (dates, "a changed 2024-03-02 0")


def test_diff_since_a_tag_or_a_commit(tmp_path):
    config = "from datetime import timedelta\nfrom limits import DAYS\nage = timedelta(days=DAYS)\n"
    old = {"src/cfg.py": config + "pin = 'hunter2'\ngone = 1", "src/limits.py": "DAYS = 30"}
    tagged(tmp_path, {"v0": {"README": ""}, "v1": old})
    write_files(tmp_path, {"src/cfg.py": config + "pin = 'x'  #: :meta hide-value:", "src/limits.py": "DAYS = 1"})
    status = git(tmp_path, "status", "--short")
    for target, ref in [("cfg", "v1"), ("src/cfg.py", "HEAD")]:
        done = run_command("diff", target, "--path", "src", "--since", ref, cwd=tmp_path)
        assert done.stdout.splitlines() == [
            "age: default changed from timedelta(days=30) to timedelta(days=1) [default, breaking]",
            "gone: removed [removed, breaking]",
        ]
        assert (done.returncode, done.stderr) == (1, "configdoc: Not compared, as the default is hidden: pin.\n")
    assert run_command("diff", "src/cfg.py", "--since", "v0", cwd=tmp_path).stdout.count("[added]") == 2
    assert git(tmp_path, "status", "--short") == status


@pytest.mark.parametrize(
    ("ref", "words"),
    [("v9", "is 'v9' a tag or a commit"), ("v1", "v1 cannot be read"), ("", "two dumps, or one target")],
)
def test_diff_since_what_cannot_be_read(tmp_path, ref, words):
    tagged(tmp_path, {"v1": "a = (", "v2": "a = 1"})
    done = run_command("diff", "cfg", "--since", ref, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_an_option_that_was_declared_under_a_condition_is_not_new(tmp_path):
    start = "import sys\nclass Config:\n    a = 1\n"
    tagged(
        tmp_path, {"v1": start + "    if sys.version_info < (3,):\n        b = 1", "v2": start + "    b = 1\n    c = 1"}
    )
    assert history(tmp_path, "cfg:Config").changes == ["c added 2"]


def test_no_past_value_of_a_hidden_option(tmp_path):
    source = "{mark}KEY = '{0}-marker'\nURL = 'db://' + KEY[::-1]\nPIN = '{0}-marker-pin'\nOLD = {1}\nN = {0}"
    tagged(tmp_path, {"v1": source.format(1, "KEY[2:]", mark=""), "v2": source.format(2, "'plain'", mark="")})
    today = source.format(3, "'plain'", mark="#: :meta hide-value:\n")
    write_files(tmp_path, {"cfg.py": today, "docs/conf.py": "configdoc_hide_values = ['PIN']"})
    assert history(tmp_path, "cfg", "--tags", "v*", "-c", "docs").changes == ["N changed 2 1"]


def test_a_value_hidden_after_the_file_was_written(tmp_path):
    write_files(tmp_path, {"cfg.py": RELEASES["1.10"]})
    assert reading_of(tmp_path, history=[STORED], hide_values=["kept"]).entries[0].history == (
        Event("changed", "1.10"),
    )


def test_tags_as_projects_name_them(tmp_path):
    tagged(tmp_path, dict.fromkeys(["shop-1_9", "shop-v1.10", "shop-2.0-rc1", "shop-2.0-docs2", "tool-1.9.5", "latest"], "a = 1"))  # fmt: skip
    refused = run_command("history", "cfg", "--tags", "*", cwd=tmp_path)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.endswith("as in 'shop-v[0-9]*' or 'tool-[0-9]*'\n")
    result = history(tmp_path, "cfg", "--tags", "[sl]*")
    assert result.data["releases"] == ["1.9", "1.10"]
    assert result.stderr.endswith("latest, shop-2.0-docs2\n")


def test_each_obstacle_is_one_line_with_advice(tmp_path):
    def refusal(cwd, *flags, **options):
        result = run_command("history", "cfg", *flags, cwd=cwd, **options)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
        return result.stderr

    origin = tmp_path / "origin"
    write_files(origin, {"cfg.py": "a = 1"})
    assert "use --release" in refusal(origin, "--tags", "v*")
    tagged(origin, {"v1": "a = 1", "v2": "a = 2"})
    assert "git fetch --tags" in refusal(origin, "--tags", "r*")
    assert "git is not installed" in refusal(origin, "--tags", "v*", env=os.environ | {"PATH": ""})
    git(tmp_path, "clone", "--depth", "1", origin.as_uri(), "shallow")
    assert "--unshallow" in refusal(tmp_path / "shallow", "--tags", "v*")
    assert "VERSION=DIR" in refusal(origin, "--release", "old")
    assert "twice" in refusal(origin, "--release", "1=.", "--release", "1.0=.")
    assert "no release has options" in refusal(origin, "--release", "1=.git")


def test_progress_on_a_terminal(tmp_path):
    write_files(tmp_path, {"cfg.py": "a = 1"})
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "sphinx_configdoc", "history", "cfg", "--release", "1.0=."]
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"reading 1.0 (1 of 1)" in os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
