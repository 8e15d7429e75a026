"""Untouched pages give few false alarms, and nine in ten wrong defaults that are planted in them are found."""

import re
import shutil
from typing import NamedTuple

import pytest
from support import run_command


class Adopter(NamedTuple):
    release: str
    target: str
    page: str
    #: What is stale in the untouched page.
    stale: list[str]


CELERY = Adopter("celery-5.7.0", "celery.app.defaults:NAMESPACES", "docs/userguide/configuration.rst", [])
PYTEST = Adopter("pytest-9.2.0", "_pytest.*:pytest_addoption", "doc/en/reference/reference.rst", [])
SCRAPY = Adopter(
    "scrapy-2.13.0",
    "scrapy.settings.default_settings",
    "docs/topics/settings.rst",
    ["DEFAULT_ITEM_CLASS", "MEMUSAGE_NOTIFY_MAIL", "SPIDER_CONTRACTS_BASE", "SPIDER_MIDDLEWARES_BASE"],
)
IN_A_PAGE = r"\s*(?:Default:|:default:|- \*\*Default:\*\*) "
IN_A_TABLE = r"\| `\w+` \| "
OPPOSITES = {"True": "False", "true": "false", "Enabled": "Disabled"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
#: Each kind of plain value, and how to make it wrong.
WRONG = {
    "|".join(OPPOSITES): OPPOSITES.get,
    r"\d+": lambda number: str(int(number) + 7),
    r"\[\]": lambda _: "['other']",
    r"\{\}": lambda _: "{'other': 1}",
    r"""[\[({]?["']""": lambda opening: f"{opening}other",
    r"[a-z]+(?=`|\.$| \|)": lambda word: f"other{word}",
}
#: No check can tell a wrong default from a right one where the source has none to compare it with.
NO_DEFAULT = re.compile(r":(\d+): not compared: .*: the (?:source says None|default cannot be known|default is hidden)")


@pytest.fixture
def check(sources, tmp_path):
    def check(adopter, page):
        settings = f"[tool.configdoc]\nsearch-paths = ['{sources / adopter.release}']\npages = ['{page.name}']\n"
        (tmp_path / "pyproject.toml").write_text(f"{settings}targets.'{adopter.target}' = {{}}", encoding="utf-8")
        result = run_command("check", "--select", "stale,unmatched", "-v", cwd=tmp_path)
        assert result.returncode < 2, result.stderr
        return result

    return check


def plant(page, before_a_default):
    """Make each plain default wrong, and return the numbers of those lines."""
    lines = page.read_text(encoding="utf-8").split("\n")
    planted = set()
    for index, line in enumerate(lines):
        for value, wrong in WRONG.items():
            if found := re.match(rf"{before_a_default}(?::const:)?`*({value})", line):
                lines[index] = line[: found.start(1)] + wrong(found[1]) + line[found.end(1) :]
                planted.add(index + 1)
                break
    page.write_text("\n".join(lines), encoding="utf-8")
    return planted


def assert_nine_in_ten(planted, result):
    comparable = planted - set(map(int, NO_DEFAULT.findall(result.stderr)))
    found = comparable & set(map(int, re.findall(r":(\d+): stale", result.stdout)))
    print(f"{len(planted)} planted, {len(comparable)} comparable, {len(found)} found")
    assert len(comparable) >= 25
    assert len(found) >= 0.9 * len(comparable), sorted(comparable - found)


@pytest.mark.parametrize("adopter", [CELERY, PYTEST, SCRAPY], ids=lambda adopter: adopter.release)
def test_a_published_page(check, sources, tmp_path, adopter):
    page = tmp_path / "page.rst"
    shutil.copy(sources / adopter.release / adopter.page, page)
    assert [line.split()[2] for line in check(adopter, page).stdout.splitlines()] == adopter.stale
    assert_nine_in_ten(plant(page, IN_A_PAGE), check(adopter, page))


@pytest.mark.parametrize("as_written", [lambda value: f"`{value!r}`", str], ids=["code", "bare"])
def test_a_table_in_a_readme(check, tmp_path, as_written):
    from scrapy.settings import default_settings

    values = {name: value for name, value in vars(default_settings).items() if isinstance(value, int | float | str)}
    rows = [f"| `{name}` | {as_written(value)} | Text. |" for name, value in values.items() if name.isupper()]
    page = tmp_path / "README.md"
    page.write_text("\n".join(["| Setting | Default | Meaning |", "|---|---|---|", *rows]), encoding="utf-8")
    assert check(SCRAPY, page).stdout == ""
    assert_nine_in_ten(plant(page, IN_A_TABLE), check(SCRAPY, page))


def test_pytests_entries_by_their_type(sources, tmp_path):
    docs = tmp_path / "docs"
    shutil.copytree(sources / PYTEST.release / "doc/en", docs)
    with (docs / "conf.py").open("a", encoding="utf-8") as conf:
        conf.write(f"\nconfigdoc_hand_written = {{'confval': [{PYTEST.target!r}]}}")
    result = run_command(
        "check", "-c", docs, "--path", sources / PYTEST.release, "--select", "stale,unmatched", cwd=docs
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert int(result.stderr.split()[0]) >= 50
