"""One list of values to hide holds for the build and every command, and a fault in it publishes nothing."""

import subprocess
import sys

import pytest
from sphinx.errors import ConfigError
from support import run_command, text_of

import sphinx_configdoc
from sphinx_configdoc.cli import main

SOURCE = "PEPPER = 'hunter2'\nCUMIN = 'hunter3'\nMACE = 'hunter4'\nPORT = 80\n"
COMMANDS = [
    ("diff", "old.json", "new.json"),
    ("dump", "cfg"),
    ("check", "cfg"),
    ("verify", "cfg"),
    ("history", "cfg", "--release", "1.0=."),
]
TABLE = "[tool.configdoc]\n"


@pytest.fixture
def shop(site, monkeypatch):
    monkeypatch.chdir(site.root)
    return site.write({"cfg.py": SOURCE, "docs/index.rst": "Home\n====\n\n.. configdoc:: cfg\n"})


def published(site):
    return b"".join(path.read_bytes() for path in site.root.glob("_out/html/**/*") if path.is_file()).decode("latin-1")


def sphinx_build(site, *flags):
    command = [sys.executable, "-m", "sphinx", "-q", "docs", "_out/html", *flags]
    return subprocess.run(command, cwd=site.root, capture_output=True, text=True, check=False)


def assert_all_refuse(site, capfd, place):
    with pytest.raises(ConfigError, match=place) as stopped:
        site.build()
    assert "hunter" not in str(stopped.value) + published(site)
    for command in COMMANDS:
        for flags in ((), ("-c", "docs")):
            assert main([*command, *flags]) == 2
            out, err = capfd.readouterr()
            assert (out, place in err, "hunter" in err) == ("", True, False)


@pytest.mark.parametrize(
    "line",
    [
        "configdoc_hide_values = {'PEPPER'}",
        "configdoc_hide_values = ['PEPPER', None]",
        "configdoc_hide_values = None",
        "configdoc_hide_values = {'PEPPER': 'hunter2'}",
        "configdoc_hide_values = ['PEPPER=hunter2']",
        "configdoc_hide_values = 'PEPPER, CUMIN'",
        "configdoc_hide_values = (name for name in ['PEPPER'])",
        *(f"{name} = ['PEPPER']" for name in ("configdoc_hide_value", "configdocs_hide_values", "confdoc_hide_values")),
        *(f"{name} = ['PEPPER']" for name in ("CONFIGDOC_HIDE_VALUES", "configdoc_hidden", "hide_values")),
        "sphinx_configdoc_hide_values = ['PEPPER']",
    ],
)
def test_a_fault_in_conf_py_publishes_nothing(shop, capfd, line):
    assert_all_refuse(shop.configure(more=line), capfd, "conf.py:6:")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TABLE + "hide_value = ['PEPPER']", 2),
        (TABLE + "configdoc_hide_values = ['PEPPER']", 2),
        (TABLE + "hide-values = {PEPPER = 'hunter2'}", 2),
        (TABLE + "hide-values = ['PEPPER']\nhide_values = []", 2),
        (TABLE + "hide-values = [hunter2]\n", 2),
        (TABLE.encode("utf-16"), 1),
        ("[tool.ruff]\nconfigdoc_hide_values = ['PEPPER']", 1),
        *(
            (f"\n#\n{header}\nhide-values = ['PEPPER']".lstrip(), 2)
            for header in ("[tool.sphinx-configdoc]", "[tool.configdocs]", "[configdoc]", "[[tool.configdoc]]")
        ),
    ],
)
def test_a_fault_in_pyproject_publishes_nothing(shop, capfd, text, line):
    assert_all_refuse(shop.write({"pyproject.toml": text}), capfd, f"pyproject.toml:{line}:")


def test_a_fault_stops_an_incremental_build(shop, capfd):
    shop.configure(hide_values=["PEPPER", "CUMIN", "MACE"]).build()
    assert_all_refuse(shop.configure(hide_values={"PEPPER"}), capfd, "conf.py:6:")


def test_all_lists_add_up(shop):
    shop.configure(hide_values=["CUMIN"]).write({"pyproject.toml": TABLE + "hide-values = ['PEPPER']"})
    misspelt = sphinx_build(shop, "-D", "configdoc_hide_value=MACE")
    assert (misspelt.returncode, "hunter" in published(shop)) == (2, False)
    assert sphinx_build(shop, "-D", "configdoc_hide_values=MACE").returncode == 0
    assert ("PORT" in published(shop), "hunter" in published(shop)) == (True, False)
    for flags in ((), ("-c", "docs")):
        printed = run_command("dump", "cfg", *flags, cwd=shop.root).stdout
        assert [f"hunter{number}" in printed for number in (2, 3, 4)] == [False, False, True]
    assert [
        option.default for option in sphinx_configdoc.load("cfg", search_paths=["."], hide_values=["MACE"]).options
    ] == [*(None, "'hunter3'", None, "80")]


def test_a_change_of_pyproject_reads_the_pages_again(shop):
    assert "hunter3" in text_of(shop.build().body())
    assert "hunter3" not in text_of(shop.write({"pyproject.toml": TABLE + "hide-values = ['CUMIN']"}).build().body())
    assert shop.build().read == []
    assert "hunter3" in text_of(shop.write({"pyproject.toml": ""}).build().body())


def test_diff_hides_what_older_dumps_hold(shop):
    for name, source in (("old.json", SOURCE), ("new.json", SOURCE.replace("2", "22").replace("80", "81"))):
        shop.write({"cfg.py": source}).write({name: run_command("dump", "cfg", cwd=shop.root).stdout})
    done = run_command("diff", "old.json", "new.json", cwd=shop.configure(hide_values=["cfg.PEPPER"]).root)
    assert ("81" in done.stdout, "hunter" in done.stdout) == (True, False)


def test_conf_py_wins_and_paths_start_at_pyproject(site):
    table = "search-paths = ['lib']\nrequire = ['description']\nhide-values = ['NONE']\n"
    table += "hand-written = {'py:data' = ['lib/cfg.py']}\nfactories = {'a.b-c' = {alias-of = 0}}\n"
    other = "[tool.poetry.dependencies]\nsphinx-configdoc = {version = '1'}\n"
    site.write({"pyproject.toml": TABLE + table + other, "lib/cfg.py": "PORT = 80"})
    site.write({"docs/conf.py": "extensions = ['sphinx_configdoc']\nconfigdoc_require = []"})
    stale, unmatched = site.page(".. py:data:: cfg.PORT\n   :value: 81").warnings
    assert ("81" in stale, unmatched.startswith("pyproject.toml:4:")) == (True, True)
    assert "81" in run_command("check", "-c", "docs", cwd=site.root).stdout
    assert '"PORT"' in run_command("dump", "cfg", cwd=site.docs).stdout


@pytest.mark.parametrize("folder", [".", "lib/deep"])
@pytest.mark.parametrize("docs", ["docs", "doc/source", "manual"])
def test_without_c_the_docs_list_holds_and_conf_py_is_not_run(site, folder, docs):
    conf = "from shared import *\nconfigdoc_hide_values: list = ['PEPPER']\nif 1:\n    configdoc_hide_values += ['CUMIN']\n1 / 0"
    shared = "configdoc_hide_values = ['MACE']"
    site.write({"setup.py": "", f"{docs}/conf.py": conf, f"{docs}/shared.py": shared, f"{folder}/cfg.py": SOURCE})
    done = run_command("dump", "cfg", cwd=site.root / folder)
    assert (done.returncode, done.stderr, "PORT" in done.stdout, "hunter" in done.stdout) == (0, "", True, False)


@pytest.mark.parametrize(
    "line",
    [
        "configdoc_hide_values = 'PEPPER CUMIN MACE'.split()",
        "configdoc_hide_values = []; configdoc_hide_values.extend(['PEPPER', 'CUMIN', 'MACE'])",
        "globals()['configdoc_hide_values'] = ['PEPPER', 'CUMIN', 'MACE']",
        "exec('configdoc_hide_' + 'values = [\"*\"]')",
    ],
)
def test_without_c_a_computed_list_is_refused(shop, line):
    done = run_command("dump", "cfg", cwd=shop.configure(more=line).root)
    assert (done.returncode, done.stdout, "conf.py:6:" in done.stderr, "add -c" in done.stderr) == (2, "", True, True)
    done = run_command("dump", "cfg", "-c", "docs", cwd=shop.root)
    assert (done.returncode, "hunter" in done.stdout) == (0, False)


def test_another_faulty_setting_only_warns_in_a_build(shop):
    shop.configure(markup="hunter2", more="hide_values = ['PEPPER']\nconfigdoc_hide_values = hide_values")
    (warning,) = shop.build().warnings
    assert ("configdoc_markup must be" in warning, "hunter2" in warning + published(shop)) == (True, False)
