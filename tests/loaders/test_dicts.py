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
