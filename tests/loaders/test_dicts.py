"""Dicts of defaults."""

from option_checks import summary
from support import reading_of, write_files


def test_dicts(read):
    source = """
        # --- Not a group of the dict ---
        BASE = dict(
            # Inherited.
            a=1,
        )
        DEFAULTS = {
            **BASE,
            # Paging
            "size": 10,
            "nested": {"x": 1},
            "spec": {"default": 3, "help": "From a dict."},
        }
        DEFAULTS["late"] = BASE["a"] + 1  # Added later.
    """
    assert summary(read(source, "cfg:DEFAULTS"), "default", "description", "group") == {
        "a": ("1", "Inherited.", None),
        "size": ("10", "", "Paging"),
        "nested": ("{'x': 1}", "", "Paging"),
        "spec": ("3", "From a dict.", "Paging"),
        "late": ("2", "Added later.", None),
    }


def test_a_dict_inside_a_read_only_wrapper(read):
    source = "from web import ImmutableDict\nclass App:\n    defaults = ImmutableDict({'DEBUG': False})\n"
    assert read(source, "cfg:App.defaults")["DEBUG"].default == "False"


def test_a_short_list_is_not_passed_off_as_whole(tmp_path):
    write_files(tmp_path, {"cfg.py": "D = {'x': 1, **load()}\n"})
    problem = reading_of(tmp_path, "cfg:D").problems[0]
    assert problem.code == "incomplete"
    assert "keys of this dict" in problem.message


def test_dicts_that_describe_one_option_each(read):
    source = """
        import os, lib
        from collections import OrderedDict
        D = OrderedDict([("face", OrderedDict([
            ("hands", {"value": "3", "help": "One of " + lib.names() + ", or none."}),
            ("url", {"default": "x", "env": os.getenv("URL")}),
            ("key", {"env": os.getenv("KEY")}),
        ]))])
    """
    options = read(source, "cfg:D")
    assert {name: (o.default, [v.name for v in o.env], o.description) for name, o in options.items()} == {
        "face.hands": ("'3'", [], "One of …, or none."),
        "face.url": ("'x'", ["URL"], ""),
        "face.key": (None, ["KEY"], ""),
    }


def test_an_ordered_section_that_code_changes_has_no_default(read):
    source = (
        'from collections import OrderedDict\nD = {"a": OrderedDict(b={"default": 1, "help": "B."})}\nD["a"]["b"] = 2'
    )
    assert "1" not in [option.default for option in read(source, "cfg:D").values()]


def test_a_literal_that_other_code_may_change_is_shown_as_declared(site):
    build = site.page(".. configdoc:: cfg\n\n.. configdoc-summary:: cfg", 'import lib\nHOSTS = ["a"]\nlib.use(HOSTS)')
    assert build.facts("HOSTS") == "Default: as declared, unless other code changes it"
    assert "computed" not in build.body().get_text()
    assert '["a"] as declared' in build.body().select_one("table").get_text()
