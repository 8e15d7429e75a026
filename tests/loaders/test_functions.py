"""Functions that set or return defaults."""

import pytest
from option_checks import summary
from support import reading_of, write_files


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("cfg:setup", {"theme": ("'plain'", ""), "late": (None, "")}),
        ("cfg:Client.__init__", {"port": ("80", "The port.")}),
        ("cfg.Client", {"port": ("80", "The port.")}),
        ("cfg:init_app", {"A": ("1", "First."), "B": ("2", "")}),
        ("cfg:defaults", {"k": ("3", "A key.")}),
    ],
)
def test_functions(read, target, expected):
    source = """
        def setup(app):
            app.add_config_value("theme", "plain", "env")
            app.add_config_value("late", lambda config: config.theme, "env")
        class Client:
            def __init__(self, port=80):
                #: The port.
                self.port = port
        def init_app(app):
            # First.
            app.config["A"] = 1
            app.config.setdefault("B", 2)
        def defaults():
            return {
                "k": 3,  # A key.
            }
    """
    assert summary(read(source, target), "default", "description") == expected


def test_a_costly_statement_spoils_only_itself(read):
    source = "def spin():\n    while True: pass\ndef setup(c):\n    c.a = 1\n    c.b = spin()\n    c.d = 3\n"
    assert summary(read(source, "cfg:setup"), "default") == {"a": ("1",), "b": (None,), "d": ("3",)}


def test_a_short_list_is_not_passed_off_as_whole(tmp_path):
    write_files(tmp_path, {"cfg.py": "def f(app):\n    for n in app.names:\n        app.add_config_value(n, 1, '')\n"})
    problem = reading_of(tmp_path, "cfg:f").problems[0]
    assert problem.code == "incomplete"
    assert "name of this option" in problem.message


def test_filling_a_gap_gives_a_default(read):
    source = """
        def fill(conf, app):
            if not hasattr(conf, "GREETING"):
                conf.GREETING = "hello"
            if "ROOMS" not in app.config:
                app.config["ROOMS"] = 12
            if not hasattr(conf, "OTHER"):
                conf.SIZE = 1
    """
    options = read(source, "cfg:fill")
    assert (options["GREETING"].default, options["ROOMS"].default) == ("'hello'", "12")
    assert "SIZE" not in options or options["SIZE"].default is None


def test_a_template_keeps_its_words_and_a_type_its_arguments(read):
    source = """
        import lib
        from typing import Optional
        def add_option(name, typespec, default, help): ...
        def setup():
            add_option("a", Optional[int], None, "From {host} only.".format(host=lib.host()))
            add_option("b", int, 1, "At most %d." % lib.most())
    """
    options = read(source, "cfg:setup")
    assert [(o.type, o.description) for o in options.values()] == [
        ("Optional[int]", "From … only."),
        ("int", "At most …."),
    ]


def test_setdefault_does_not_replace_what_is_stored(read):
    source = """
        def init_app(app):
            app.config["A"] = 1
            app.config.setdefault("A", 2)
            app.config.setdefault("B", 1)
            app.config.setdefault("B", 2)
            if app.debug:
                app.config.setdefault("C", 1)
                app.config.setdefault("D", 1)
            else:
                app.config.setdefault("C", 2)
                app.config.setdefault("D", 1)
    """
    assert summary(read(source, "cfg:init_app"), "default") == {"A": ("1",), "B": ("1",), "C": (None,), "D": ("1",)}


def test_a_key_that_is_added_to_has_not_its_first_value(read):
    source = "def init_app(app):\n    app.config.update(A=1)\n    app.config['A'] += 1"
    assert read(source, "cfg:init_app")["A"].default in (None, "2")


def test_a_mark_on_a_setdefault_that_comes_too_late_still_hides(read):
    source = "def f(app):\n    app.config['PIN'] = 'zq81'\n    app.config.setdefault('PIN', '')  # :meta hide-value:"
    option = read(source, "cfg:f")["PIN"]
    assert (option.hidden, option.default, option.expression) == (True, None, None)
