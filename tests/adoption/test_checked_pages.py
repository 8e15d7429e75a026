"""Published pages are checked as they stand, with one setting and no edit."""

import re
import subprocess
import sys

SCRAPY = """
configdoc_hand_written = {"setting": ["scrapy.settings.default_settings"]}
configdoc_require = ["entry", "declaration"]
"""
STALE_IN_SCRAPY = [
    "DEFAULT_ITEM_CLASS",
    "FEED_STORAGES_BASE",
    "MEMUSAGE_NOTIFY_MAIL",
    "METAREFRESH_IGNORE_TAGS",
    "SPIDER_CONTRACTS_BASE",
    "SPIDER_MIDDLEWARES_BASE",
]


def named(warnings, code):
    """The option that each warning of that code opens with."""
    return sorted(line.split("WARNING: ")[1].split()[0] for line in warnings if line.endswith(f"[configdoc.{code}]"))


def check(docs, *flags):
    command = [sys.executable, "-m", "sphinx_configdoc", "check", "-c", docs, *flags]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def named_by_the_command(copy, code):
    result = check(copy.docs, "--select", code)
    assert result.returncode == 1, result.stderr
    return sorted(line.split()[2] for line in result.stdout.splitlines())


def test_scrapy(project):
    scrapy = project("scrapy").configure(SCRAPY)
    warnings = scrapy.build("dummy").warnings
    assert named(warnings, "stale") == STALE_IN_SCRAPY
    assert named(warnings, "entry") == ["AJAXCRAWL_ENABLED", "ITEM_PROCESSOR", "REQUEST_FINGERPRINTER_IMPLEMENTATION"]

    pages = "".join(page.read_text(encoding="utf-8") for page in scrapy.docs.rglob("*.rst"))
    source = (scrapy.root / "scrapy/settings/default_settings.py").read_text(encoding="utf-8")
    undeclared = set(re.findall(r"\.\. setting:: (\w+)", pages)) - set(re.findall(r"^(\w+) =", source, re.MULTILINE))
    assert named(warnings, "declaration") == sorted(undeclared)

    for warning in warnings:
        if warning.endswith("[configdoc.stale]"):
            path, line = warning.split(":")[:2]
            assert (scrapy.root / path).read_text(encoding="utf-8").split("\n")[int(line) - 1].startswith("Default:")
    assert named_by_the_command(scrapy, "stale") == STALE_IN_SCRAPY
    assert named_by_the_command(scrapy, "declaration") == sorted(undeclared)


def test_flask(project):
    flask = project("flask").configure(
        'configdoc_hand_written = {"py:data": ["flask.app:Flask.default_config"]}\n'
        'configdoc_require = ["entry", "declaration", "description"]'
    )
    assert [line for line in flask.build("dummy").warnings if "[configdoc." in line] == []
    result = check(flask.docs, "--select", "stale,description,declaration", "-v")
    assert result.returncode == 0
    assert "config.rst:78: not compared: DEBUG: the source says None" in result.stderr
