"""The Markdown export, as MkDocs builds it."""

import subprocess
import sys

from bs4 import BeautifulSoup
from support import run_command, write_files

SOURCE = """
# Overrules `mode` | `db.port`, and `größe`. Not `quiet` or `other`.
# |---|---|
quiet = False
mode = "a"
größe = 1
class db:
    port = 5432
"""


def test_names_link_to_their_headings(tmp_path):
    write_files(tmp_path, {"cfg.py": SOURCE, "mkdocs.yml": "site_name: Shop\nvalidation: {anchors: warn}"})
    text = run_command("dump", "cfg.py", "--format", "markdown", cwd=tmp_path).stdout
    write_files(tmp_path, {"docs/index.md": text})
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q", "--strict"], cwd=tmp_path, check=True)
    page = BeautifulSoup((tmp_path / "site/index.html").read_text(encoding="utf-8"), "html.parser")
    body = page.select_one("[role=main]")
    links = {link.text: link["href"] for link in body.select("p a[href]")}
    assert links == {"mode": "#mode", "db.port": "#dbport", "größe": "#option-3"}
    assert [body.select_one(href).name for href in links.values()] == ["h2", "h3", "a"]
    assert ("&#124;" in text, body.table, "|---|---|" in body.text) == (False, None, True)
