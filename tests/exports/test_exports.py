"""Text from the source stays text in Markdown and in `.env`."""

import io
import json
import re
import runpy
import subprocess
import tempfile
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from dotenv import dotenv_values
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import reading_of, run_command, write_files

from sphinx_configdoc.content.copied_lines import shell_line
from sphinx_configdoc.exports.dotenv import to_dotenv
from sphinx_configdoc.exports.markdown import to_markdown, to_table

SOURCE = """
import os
# Log *every* lookup. Slow.
verbose = os.getenv("SHOP_VERBOSE") == "1"
# --- Account ---
name = os.getenv("SHOP_NAME", "a b")
#: :meta hide-value:
key = os.getenv("SHOP_KEY", "hunter2")
"""
PIECES = (
    "a",
    " ",
    "\n",
    "`",
    "```",
    "*",
    "_",
    "<b>",
    "[x](y)",
    "![x](y)",
    "#",
    "'",
    '"',
    "$(id)",
    "${HOME}",
    "$A",
    "\\",
    "|",
    "=",
    "---",
    "&lt;",
    "~~",
    "> ",
    "\r",
)
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)


def reading_with(name, value, comment):
    source = f"import os\nD = {{{name!r}: opt(default=os.getenv('V', {value!r}), help={comment!r})}}\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cfg.py").write_text(source, encoding="utf-8")
        return reading_of(folder, "cfg:D")


def test_markdown(tmp_path):
    write_files(tmp_path, {"cfg.py": SOURCE})
    text = to_markdown(reading_of(tmp_path), private=False)
    assert re.findall("^#.*", text, re.MULTILINE) == [
        "# `cfg`",
        "## `verbose`",
        "## Account",
        "### `name`",
        "### `key`",
    ]
    assert "Log \\*every\\* lookup." in text
    assert "`1` turns it on" in text
    assert "hunter2" not in text


def test_dotenv(tmp_path):
    write_files(tmp_path, {"cfg.py": SOURCE})
    text = to_dotenv(reading_of(tmp_path), private=False)
    assert dotenv_values(stream=io.StringIO(text)) == {}
    uncommented = re.sub("^# ", "", text, flags=re.MULTILINE)
    assert dotenv_values(stream=io.StringIO(uncommented)) == {"SHOP_VERBOSE": "0", "SHOP_NAME": "a b", "SHOP_KEY": ""}
    assert "hunter2" not in text


@given(texts, texts, texts)
def test_markup_stays_text_in_markdown(name, value, comment):
    html = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(to_markdown(reading_with(name, value, comment), True))
    )
    tags = [tag.name for tag in BeautifulSoup(html, "html.parser").find_all()]
    assert set(tags) <= {"h1", "h2", "p", "code", "pre", "br", "ul", "li"}
    assert (tags.count("h1"), tags.count("h2")) == (1, 1)


def in_shell(script):
    done = subprocess.run(["sh", "-c", f'{script}\nprintf %s "$V"'], capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout.decode()


@given(texts, texts, texts)
def test_a_shell_and_dotenv_read_the_same_value(name, value, comment):
    reading = reading_with(name, value, comment)
    uncommented = re.sub("^# ", "", to_dotenv(reading, True), flags=re.MULTILINE)
    assert dotenv_values(stream=io.StringIO(uncommented)) == {"V": in_shell(uncommented)}
    assert in_shell(uncommented) in (value, "<value>")
    assert in_shell(shell_line(reading.entries[0])) == value


@given(texts, texts, texts)
def test_markup_stays_text_in_a_table(name, value, comment):
    html = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(to_table(reading_with(name, value, comment), True))
    )
    soup = BeautifulSoup(html, "html.parser")
    assert {tag.name for tag in soup.find_all()} <= {"table", "thead", "tbody", "tr", "th", "td", "code"}
    (row,) = soup.select("tbody tr")
    assert [cell.text for cell in row.select("td")][1:4] == ["V", "str", repr(value)]


def test_table(tmp_path):
    write_files(tmp_path, {"cfg.py": SOURCE + "home = os.environ['HOME']\ncores = os.cpu_count()\n"})
    assert to_table(reading_of(tmp_path), private=False).splitlines() == [
        "| Option | Variable | Type | Default | Description |",
        "| --- | --- | --- | --- | --- |",
        "| `verbose` | `SHOP_VERBOSE` | `bool` | `False` | Log \\*every\\* lookup. Slow. |",
        "| `name` | `SHOP_NAME` | `str` | `'a b'` |  |",
        "| `key` | `SHOP_KEY` | `str` | hidden |  |",
        "| `home` | `HOME` |  | Required |  |",
        "| `cores` |  |  | `os.cpu_count()` |  |",
    ]


@pytest.mark.parametrize("export", [to_markdown, to_table, to_dotenv])
def test_exports_carry_what_is_allowed(tmp_path, export):
    option = {"name": "x", "key": "LEVEL", "env": [{"name": "V"}], "constraints": {"minimum": 1, "maximum": 9}}
    option |= {"examples": ["7"], "choices": [1, 9], "choice_descriptions": ["Quick.", "Small."]}
    write_files(tmp_path, {"dump.json": json.dumps({"format": 1, "target": "cfg", "options": [option]})})
    text = export(reading_of(tmp_path, str(tmp_path / "dump.json")), False).replace("`", "")
    assert [words for words in ("LEVEL", "From 1 to 9", "Example: 7", "9: Small.") if words not in text] == []


def test_dotenv_has_no_blank_that_would_raise(tmp_path):
    source = "import os\nfrom typing import Literal\nn = int(os.getenv('N', os.cpu_count()))\n"
    write_files(tmp_path, {"cfg.py": source + "m: Literal['a', 'b'] = os.getenv('M', 'a')\n"})
    text = to_dotenv(reading_of(tmp_path), private=False)
    assert "# N='<value>'\n" in text
    assert "## One of 'a', 'b'\n# M=a\n" in text


def test_dotenv_has_no_blank_in_place_of_a_default_that_it_cannot_quote(tmp_path):
    write_files(tmp_path, {"cfg.py": "import os\ngreeting = os.getenv('GREETING', 'Dear\\ncustomer')"})
    assert "# GREETING='<value>'\n" in to_dotenv(reading_of(tmp_path, "cfg"), False)


def test_every_dotenv_line_works_in_pydantic(tmp_path):
    source = """
        from typing import Literal
        from pydantic import BaseModel
        from pydantic_settings import BaseSettings
        class Db(BaseModel):
            host: str = "localhost"
            port: int = 5432
        class Settings(BaseSettings, env_nested_delimiter="__", env_prefix="SHOP_"):
            db: Db = Db(host="prod", port=6432)
            level: Literal["a", "b c"] = "b c"
            hosts: list[str] = ["x"]
    """
    write_files(tmp_path, {"cfg.py": source})
    text = to_dotenv(reading_of(tmp_path, "cfg:Settings"), private=False)
    assert "## Uncomment SHOP_DB__PORT with this one, or what they set is reset.\n# SHOP_DB__HOST=prod\n" in text
    write_files(tmp_path, {".env": re.sub("^# ", "", text, flags=re.MULTILINE)})
    settings = runpy.run_path(str(tmp_path / "cfg.py"))["Settings"]
    assert len(dotenv_values(tmp_path / ".env")) == 4
    assert settings(_env_file=tmp_path / ".env") == settings()


def test_a_deprecation_does_not_run_into_the_description_in_a_table(tmp_path):
    dump = {"format": 1, "options": [{"name": "old", "deprecated": "Use new", "description": "The size."}]}
    write_files(tmp_path, {"options.json": json.dumps(dump)})
    assert "Use new. The size." in to_table(reading_of(tmp_path, str(tmp_path / "options.json")), private=False)


@pytest.mark.parametrize("name", ["cfg.py", "README.rst"])
def test_a_dump_does_not_replace_a_file_that_was_written_by_hand(tmp_path, name):
    write_files(tmp_path, {"cfg.py": "x = 1", "README.rst": "x = 1"})
    result = run_command("dump", "cfg", "--into", name, cwd=tmp_path)
    assert result.returncode == 2
    assert "would overwrite" in result.stderr
    assert (tmp_path / name).read_text() == "x = 1"


@pytest.mark.parametrize("export", [to_markdown, to_table, to_dotenv])
def test_a_list_takes_any_of_its_choices(tmp_path, export):
    option = {"name": "kinds", "type": "list", "choices": ["a", "b"], "env": [{"name": "KINDS"}]}
    write_files(tmp_path, {"options.json": json.dumps({"format": 1, "options": [option]})})
    assert "Any of " in export(reading_of(tmp_path, str(tmp_path / "options.json")), False)


def test_lists_examples_and_links_of_a_description_are_markdown_too(tmp_path):
    text = (
        "See https://example.org/pages.\n\n1. Pick:\n\n   - local\n   - mounted\n\n2. Restart.\n\nSay:\n\n    x = '*a*'"
    )
    write_files(tmp_path, {"cfg.py": "".join(f"#: {line}\n" for line in text.split("\n")) + "STORE = 1"})
    page = BeautifulSoup(MarkdownIt().render(to_markdown(reading_of(tmp_path), private=False)), "html.parser")
    assert [item.get_text() for item in page.select("ol > li > ul > li")] == ["local", "mounted"]
    assert page.select("ol > li")[1].get_text().strip() == "Restart."
    assert page.select("pre")[-1].get_text() == "x = '*a*'\n"
    assert [link["href"] for link in page.select("a")] == ["https://example.org/pages"]
