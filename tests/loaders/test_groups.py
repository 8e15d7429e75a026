"""Whatever holds a group of options, its members are treated alike."""

import pytest
from support import reading_of, write_files

from sphinx_configdoc.exports.markdown import to_markdown

PLAIN = 'class Knobs:\n    """Its class."""\n    size = 3\n'
MADE = 'class CacheConfig:\n    """Its class."""\n    def __init__(self, size=3):\n        self.size = size\n'
MODEL = 'from dataclasses import *\n@dataclass\nclass CacheConfig:\n    """Its class."""\n    size: int = 3\n'
OBJECT = "class AppConfig:\n    def __init__(self):\n        #: {}\n        self.cache = CacheConfig()"
#: Each has the option `cache.size`, and a place for the comment on `cache`.
HOLDERS = {
    "instance of a plain class": ("cfg", PLAIN + "#: {}\ncache = Knobs()"),
    "instance with a constructor": ("cfg:AppConfig", MADE + OBJECT),
    "instance of a model": ("cfg:AppConfig", MODEL + OBJECT),
    "field": (
        "cfg:App",
        MODEL + "@dataclass\nclass App:\n    #: {}\n    cache: CacheConfig = field(default_factory=CacheConfig)",
    ),
    "key": ("cfg:T", "T = {{\n    #: {}\n    'cache': {{'size': {{'default': 3, 'help': 'Size.'}}}},\n}}"),
}
each_holder = pytest.mark.parametrize(("target", "source"), HOLDERS.values(), ids=HOLDERS)


def read_with(folder, target, source):
    write_files(folder, {"cfg.py": source})
    return reading_of(folder, target)


@each_holder
def test_the_holders_comment_opens_the_group(tmp_path, target, source):
    page = to_markdown(read_with(tmp_path, target, source.format("What is kept.")), private=False)
    of_class = "Its class.\n\n" if "class" in source else ""
    assert f"## cache\n\nWhat is kept.\n\n{of_class}### `cache.size`" in page


@each_holder
def test_the_holders_marker_counts_for_its_members(tmp_path, target, source):
    reading = read_with(tmp_path, target, source.format("configdoc: ignore"))
    assert {verdict.name: verdict.rule for verdict in reading.verdicts}["cache.size"] == "ignore"


def test_a_marker_reaches_through_groups_of_different_kinds(tmp_path):
    reading = read_with(tmp_path, "cfg", f"{MADE}class Outer:  # configdoc: ignore\n    cache = CacheConfig()")
    assert {verdict.name: verdict.rule for verdict in reading.verdicts}["Outer.cache.size"] == "ignore"


def test_a_skipped_member_is_explained_under_its_full_name(tmp_path):
    source = MADE + "    @property\n    def half(self):\n        return self.size // 2\n" + OBJECT.format("Kept.")
    reading = read_with(tmp_path, "cfg:AppConfig", source)
    assert {verdict.name: verdict.listed for verdict in reading.verdicts} == {"cache.size": True, "cache.half": False}


def test_the_field_of_a_model_that_an_object_holds_has_all_its_keys(tmp_path):
    [entry] = read_with(tmp_path, "cfg:AppConfig", MODEL + OBJECT.format("Kept.")).entries
    assert entry.keys == ("cache", "size")


def test_objects_that_nest_past_the_limit_give_a_warning(tmp_path):
    level = "class L{}Config:\n    def __init__(self):\n        self.size = 1\n        self.inner = L{}Config()\n"
    source = "class L12Config: pass\n" + "".join(level.format(n, n + 1) for n in reversed(range(12)))
    messages = [problem.message for problem in read_with(tmp_path, "cfg:L0Config", source).problems]
    assert "classes nest deeper than the limit of 8" in messages


def test_the_members_of_a_deprecated_field_are_deprecated(tmp_path):
    source = "from pydantic import BaseModel, Field\nclass Cache(BaseModel):\n    size: int = 3\n"
    source += "class App(BaseModel):\n    cache: Cache = Field(Cache(), deprecated='Use a store.')\n    port: int = 1"
    found = {entry.option.name: entry.option.deprecated for entry in read_with(tmp_path, "cfg:App", source).entries}
    assert (found["cache.size"], found["port"]) == ("Use a store.", None)
