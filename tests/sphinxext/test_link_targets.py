"""One link target for each name, whatever the order and history of the build."""

import ast
import gc
import os
import shutil
import subprocess
import sys

import pytest
from support import text_of

from sphinx_configdoc.source import files

SOURCE = 'import os\n#: Loud.\nverbose = os.getenv("SHOP_V") == "1"\n#: Big.\nsize = 1\n'
AUTOMODULE = ".. automodule:: cfg\n   :members:\n"


def page(name, body):
    return {f"docs/{name}.rst": f"{name}\n{'=' * 20}\n\n{body}\n"}


@pytest.fixture
def shop(site):
    site.configure(["sphinx.ext.autodoc"], f"import sys; sys.path.insert(0, {str(site.root)!r})")
    return site.write({"cfg.py": SOURCE})


def index_lines(build, word):
    return [link["href"] for link in build.soup("genindex").select("a[href]") if link["href"].endswith(word)]


@pytest.mark.parametrize("order", [1, -1])
def test_the_entry_wins_over_automodule_on_the_same_page(shop, order):
    build = shop.page("\n".join([AUTOMODULE, ".. configdoc:: cfg\n"][::order]))
    assert build.warnings == []
    (target,) = build.body().select("[id='cfg.size']")
    assert target.find_parent(class_="configdoc-entry")
    assert index_lines(build, "cfg.size") == ["index.html#cfg.size"]
    assert [a["href"] for a in build.body().select("a") if text_of(a) == "See the main entry"] == [
        "#cfg.size",
        "#cfg.verbose",
    ]


@pytest.mark.parametrize("jobs", [0, 2])
def test_repeats_on_other_pages(shop, jobs):
    pages = {
        "a": AUTOMODULE,
        "b": ".. configdoc-option:: cfg.size",
        "c": ".. configdoc:: cfg",
        "d": ".. configdoc:: cfg",
    }
    for name, body in {
        **pages,
        "e": ".. envvar:: SHOP_V",
        "f": ":py:data:`cfg.size` :envvar:`SHOP_V` :py:mod:`cfg`",
    }.items():
        shop.write(page(name, body))
    build = shop.build(jobs=jobs)
    assert build.warnings == []
    assert build.links("f") == {
        "cfg.size": "c.html#cfg.size",
        "SHOP_V": "e.html#envvar-SHOP_V",
        "cfg": "a.html#module-cfg",
    }
    assert index_lines(build, "cfg.size") == ["c.html#cfg.size"]
    assert {build.links(name)["See the main entry"].partition("#")[0] for name in "abd"} == {"c.html"}


def test_no_index(site):
    body = ".. configdoc:: cfg\n\n   .. configdoc-option:: size\n      :noindex:\n\n   .. configdoc-option:: verbose\n      :no-index-entry:"
    build = site.page(body, SOURCE)
    assert [name for kind, name in build.inventory() if kind.startswith("py:")] == ["cfg", "cfg.verbose"]
    assert index_lines(build, "cfg.verbose") == []
    build = site.page(".. configdoc:: cfg\n   :no-index:")
    assert [name for kind, name in build.inventory() if kind.startswith(("py:", "std:envvar"))] == []
    assert build.outline() == ["verbose", "size"]


def test_an_edit_rebuilds_exactly_the_pages_that_use_the_file(site, monkeypatch):
    site.write({"cfg.py": "from helper import N\nx = N\n", "helper.py": "N = 1\n", "other.py": "y = 1\n"})
    site.write(
        page("a", ".. configdoc:: cfg")
        | page("b", ".. configdoc:: other")
        | page("c", ".. configdoc:: later")
        | page("d", "Text.")
    )
    site.build()
    build = site.write({"helper.py": "N = 22\n"}).build()
    assert (build.read, sorted(build.written), build.facts("x", "a")) == (["a"], ["a", "index"], "Default: 22")
    assert site.write({"later.py": "z = 1\n"}).build().read == ["c"]
    monkeypatch.setattr(files, "parse", lambda *arguments: pytest.fail("parsed with nothing changed"))
    build = site.build()
    assert (build.read, build.written) == ([], [])


def test_a_new_option_rewrites_the_pages_that_name_it_and_no_other(site):
    site.configure(more="nitpicky = False").write({"cfg.py": "size = 1\n"})
    site.write(page("a", ".. configdoc:: cfg") | page("b", ":data:`cfg.größe`") | page("c", ":data:`cfg.size`")).build()
    build = site.write({"cfg.py": "size = 1\ngröße = 2\n"}).build()
    assert (build.read, sorted(build.written), list(build.links("b"))) == (["a"], ["a", "b", "index"], ["cfg.größe"])


def test_a_build_leaves_no_syntax_tree_and_the_collector_as_it_was(site):
    gc.collect()
    usual = gc.get_threshold()
    site.page(".. configdoc:: cfg", "a_name_of_this_test = 1\nother = a_name_of_this_test")
    gc.collect()
    assert gc.get_threshold() == usual
    assert not [node for node in gc.get_objects() if type(node) is ast.Name and node.id == "a_name_of_this_test"]


@pytest.mark.slow
def test_incremental_and_parallel_builds_equal_a_clean_one(shop):
    shop.configure(["sphinx.ext.autodoc"], f"import sys; sys.path.insert(0, {str(shop.root)!r})\nnitpicky = False")
    lists = ".. configdoc-envvars::\n\n.. configdoc-index::\n\n.. configdoc-summary:: cfg"
    alias = (
        "from torch.utils._config_module import Config\n# Like new_one, or SHOP_V.\nbulk = Config(alias='cfg.size')\n"
    )
    shop.write({"far.py": alias} | page("auto", AUTOMODULE) | page("lists", lists) | page("m", ".. configdoc:: cfg"))
    shop.write(
        page("uses", ":py:data:`cfg.size` :py:data:`cfg.new_one` :envvar:`SHOP_V` OTHER_NAME")
        | page("x", "")
        | page("y", "")
    )
    steps = [
        lambda: None,
        lambda: shop.write(page("far", ".. configdoc:: far")),
        lambda: shop.write({"cfg.py": f"{SOURCE}#: New.\nnew_one = os.getenv('SHOP_NEW')\n"}),
        lambda: shop.write(page("b", ".. configdoc:: cfg\n   :members: size")),
        lambda: shop.write(page("auto", f"Edited.\n\n{AUTOMODULE}") | page("x", ".. envvar:: SHOP_V")),
        lambda: (shop.docs / "m.rst").rename(shop.docs / "z.rst"),
        lambda: ((shop.docs / "b.rst").unlink(), (shop.docs / "far.rst").unlink()),
        lambda: shop.write(page("z", "Nothing.") | page("uses", ":py:data:`cfg.size`")),
    ]

    def result(build):
        assert build.warnings == []
        names = [path.stem for path in sorted(shop.docs.glob("*.rst"))]
        return build.inventory(), {name: str(build.body(name)) for name in [*names, "genindex"]}

    for step in steps:
        step()
        clean = result(shop.build(out="clean", fresh=True))
        assert result(shop.build(out="serial")) == clean
        assert result(shop.build(out="parallel", jobs=2)) == clean


def test_output_holds_nothing_of_the_machine(site, tmp_path_factory):
    source = "import os\nkinds = {'a', 'b', 'c'} | {'d'}\ntoken = os.environ.get('SHOP_TOKEN', '')\nhome = os.path.expanduser('~')\nA_KEY = 'hunter2'\n"
    site.configure(hide_values=["*_KEY"], source_url="https://example.org/{path}#L{line}")
    site.write(
        {"cfg.py": source} | page("index", ".. configdoc:: cfg\n\n.. configdoc-index::\n\n.. configdoc-summary:: cfg")
    )
    outputs = []
    for seed in ("1", "2"):
        root = tmp_path_factory.mktemp("machine") / "checkout"
        shutil.copytree(site.root, root)
        environment = {**os.environ, "PYTHONHASHSEED": seed, "SHOP_TOKEN": f"canary-{seed}"}
        subprocess.run(
            [sys.executable, "-m", "sphinx", "-qW", "-d", "trees", "docs", "html"],
            cwd=root,
            env=environment,
            check=True,
        )
        outputs.append(
            {path.relative_to(root): path.read_bytes() for path in (root / "html").rglob("*") if path.is_file()}
        )
        for content in (*outputs[-1].values(), *(path.read_bytes() for path in (root / "trees").iterdir())):
            assert b"canary" not in content
            assert b"hunter2" not in content
    assert outputs[0] == outputs[1]


OWN_LABEL = "   .. configdoc-option:: bind\n      :name: bind"


@pytest.mark.parametrize(
    ("suffix", "body"),
    [
        ("rst", ":ref:`max-requests` :ref:`bind`\n\n.. configdoc:: cfg\n   :labels:"),
        ("rst", ":ref:`max-requests` :ref:`bind`\n\n.. configdoc:: cfg\n   :labels:\n\n" + OWN_LABEL),
        ("md", "{ref}`max-requests` {ref}`bind`\n\n```{configdoc} cfg\n:labels:\n```"),
    ],
)
def test_labels(site, suffix, body):
    build = site.page(body, "max_requests = 0\nbind = 'here'", suffix)
    assert build.warnings == []
    assert build.links() == {"max_requests": "#max-requests", "bind": "#bind"}
    assert build.inventory()["std:label", "max-requests"] == "index.html#max-requests"
    assert "max_requests" in text_of(build.body().find(id="max-requests"))


def test_a_variable_leads_to_the_main_entry_and_not_to_a_repeat(site):
    site.write(
        {
            "cfg.py": "import os\nminify = os.getenv('MINIFY') == '1'",
            "docs/a.rst": "A\n=\n\n.. configdoc-option:: cfg.minify",
            "docs/b.rst": "B\n=\n\n.. configdoc:: cfg",
        }
    )
    assert site.build().inventory()["std:envvar", "MINIFY"] == "b.html#envvar-MINIFY"
