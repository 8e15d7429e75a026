"""An option that is named by a file's path."""

import json

from support import run_command, text_of

OPTIONS = [{"name": "db.port", "default": "5432", "description": "The port."}]
FILES = {
    "docs/options.json": json.dumps({"format": 1, "target": "shop", "options": OPTIONS}),
    "my tools/knobs.py": """
        from dataclasses import dataclass

        size = 3  # The size.

        @dataclass
        class Server:
            host: str = "here"  # The host.
    """,
}


def test_a_path_and_a_name_give_an_entry_or_a_default(site):
    page = """
        .. configdoc-option:: options.json:db.port

        .. configdoc-option:: options.json:region
           :undeclared:

           Where.

        .. configdoc-option:: ../my tools/knobs.py:size

           Not :configdoc-default:`/options.json:db.port`.

        .. configdoc-option:: ../my tools/knobs.py:Server.host
    """
    build = site.write(FILES).page(page)
    assert build.warnings == []
    names = {name for kind, name in build.inventory() if kind == "py:data"}
    assert names == {"shop.db.port", "shop.region", "knobs.size", "knobs.Server.host"}
    assert text_of(build.entry("size").dd) == "The size. Not 5432."
    check = run_command("check", "-c", "docs", cwd=site.root)
    assert (check.returncode, check.stdout) == (0, "")


def test_a_wrong_name_or_path_is_told(site):
    page = ".. configdoc-option:: options.json:db.prot\n\n.. configdoc-option:: gone.json:port"
    wrong_name, wrong_path = site.write(FILES).page(page).warnings
    assert "did you mean 'db.port'" in wrong_name
    assert "gone.json" in wrong_path


def test_a_module_may_be_called_json(site):
    site.write({"shop/__init__.py": "", "shop/json.py": "indent = 2"})
    build = site.page(".. configdoc-option:: shop.json:indent")
    assert build.warnings == []
    assert ("py:data", "shop.json.indent") in build.inventory()
