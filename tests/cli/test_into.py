"""`dump --into` and `--check`."""

import os
import resource

import pytest
from support import run_command, write_files

OPEN, CLOSE = "<!-- configdoc cfg -->", "<!-- /configdoc -->"
TABLE = "| Option | Type | Default |\n| --- | --- | --- |\n| `x` | `int` | `1` |\n"


@pytest.fixture
def into(tmp_path):
    def into(content, *flags, name="README.md", form="table", source="x = 1\n", **options):
        write_files(tmp_path, {"cfg.py": source})
        if content is not None:
            write_files(tmp_path, {name: content if isinstance(content, bytes) else content.encode()})
        done = run_command("dump", "cfg", "--format", form, "--into", name, *flags, cwd=tmp_path, **options)
        return done, (tmp_path / name).read_bytes()

    return into


@pytest.mark.parametrize(
    ("before", "end", "after"),
    [
        ("# Größe\n", "\n", "\nmore\n"),
        ("\ufeff", "\r\n", ""),
        ("mixed\nends\r\x0c\u2028\r\n", "\r\n", "  \nno end"),
        (f"````md\n```\n{OPEN}\n{CLOSE}\n````\n", "\n", f"\n<!-- configdoc other -->\nkept\n{CLOSE}\n"),
        (f"Like so:\n\n    {OPEN}\n    ```\n\t{CLOSE}\n\n", "\n", f"\n\n- or\n\n      {OPEN}\n"),
        (f"Write `{OPEN}`.\n<!-- config -->\n> ```\n> {OPEN}\n> ```\n", "\n", "\n"),
    ],
)
def test_only_what_is_between_the_markers_changes(into, before, end, after):
    old = f"{before}{OPEN}{end}stale{end}{CLOSE}{after}"
    done, content = into(old, "--check")
    assert (done.returncode, content.decode()) == (1, old)
    assert "+| `x` | `int` | `1` |" in done.stdout.splitlines()
    assert "stale" not in done.stdout
    done, content = into(old)
    body = f"\n\n{TABLE}\n".replace("\n", end)
    assert (done.returncode, content.decode()) == (0, f"{before}{OPEN}{body}{CLOSE}{after}")
    assert into(content, "--check")[0].returncode == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"text\n", "there is no line <!-- configdoc cfg -->"),
        (f"<!-- configdoc cfgs -->\n{CLOSE}\n".encode(), "did you mean 'cfgs'"),
        (f"{CLOSE}\n{OPEN}\n".encode(), "README.md:2: this marker has no"),
        (f"{OPEN}\nkept\n<!-- configdoc b -->\n{CLOSE}\n".encode(), "README.md:1: this marker has no"),
        (f"{OPEN}\n{CLOSE}\n{OPEN}\n{CLOSE}\n".encode(), "README.md:3: a second"),
        (f"{OPEN}\n{CLOSE}\n{CLOSE}\n".encode(), "README.md:3: a second"),
        (f"{OPEN}\n{CLOSE}\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_does_not_fit_is_untouched(into, content, words):
    done, after = into(content)
    assert (done.returncode, after) == (2, content)
    assert words in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        f"{CLOSE} the end",
        f"| a | {CLOSE}",
        f"\t{CLOSE}",
        "<!-- /configdoc cfg -->",
        "<!-- /ConfigDoc -->",
        "<!-- end configdoc -->",
        "<!- /configdoc ->",
        "<!-- confgdoc b -->",
        "<!-- configdoc: b -->",
        "<!-- configdoc b --> <!-- c -->",
    ],
)
def test_a_line_that_is_nearly_a_marker_is_an_error(into, line):
    old = f"{OPEN}\n{line}\nprose\n<!-- configdco b -->\n{CLOSE}\n"
    done, after = into(old)
    assert (done.returncode, after.decode()) == (2, old)
    assert "README.md:2: this is nearly a marker" in done.stderr


def test_markers_in_a_list_are_not_code(into):
    done, after = into(f"- a\n  - b\n\n    {OPEN}\n    {CLOSE}\n")
    assert (done.returncode, "\n    | `x` |" in after.decode()) == (0, True)


def test_check_shows_none_of_the_prose(into):
    done, _ = into(f"prose\n{OPEN}\n{CLOSE}\nprose\n", "--check")
    assert (done.returncode, "prose" in done.stdout) == (1, False)


@pytest.mark.parametrize("form", ["table", "markdown"])
@pytest.mark.parametrize("source", ["", "_x = 1", "from absent import *", "from absent import *\ny = 1\nz = 1"])
def test_an_incomplete_reading_takes_no_option_away(into, form, source):
    _, old = into(f"{OPEN}\n{CLOSE}\n", form=form)
    done, after = into(old, form=form, source=source)
    assert (done.returncode, after) == (2, old)


@pytest.mark.parametrize("source", ["y = 2", "from absent import *\nx = 2\ny = 2"])
def test_a_table_follows_the_source(into, source):
    done, after = into(f"{OPEN}\n{TABLE}{CLOSE}\n", source=source)
    assert (done.returncode, b"`y`" in after, b"`1`" in after) == (0, True, False)


def test_json_never_takes_the_place_of_a_readme(into):
    done, after = into(f"{OPEN}\n{CLOSE}\n", form="json")
    assert (done.returncode, after.decode()) == (2, f"{OPEN}\n{CLOSE}\n")


def test_another_format_fills_the_file(into):
    _, content = into(None, name=".env.example", form="env")
    assert content.startswith(b"## Environment variables of cfg.")
    assert into(content.replace(b"\n", b"\r\n"), "--check", name=".env.example", form="env")[0].returncode == 0


def test_a_failed_write_loses_nothing(into, tmp_path):
    old = f"{OPEN}\n{CLOSE}\n"
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}  # the limit would cut those files short too
    done, after = into(old, env=environment, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)))
    assert (done.returncode, after.decode(), len(done.stderr.splitlines())) == (2, old, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["README.md", "cfg.py"]


def test_links_and_permissions_survive(into, tmp_path):
    write_files(tmp_path, {"docs/real.md": f"{OPEN}\n{CLOSE}\n"})
    (tmp_path / "docs/real.md").chmod(0o640)
    (tmp_path / "README.md").symlink_to("docs/real.md")
    assert TABLE in into(None)[1].decode()
    assert ((tmp_path / "README.md").is_symlink(), (tmp_path / "docs/real.md").stat().st_mode & 0o777) == (True, 0o640)
