"""A project's own factories, which are known by their parameters or by a row in conf.py."""

import pytest
from option_checks import summary
from support import reading_of, write_files


def test_a_factory_that_reads_the_environment_on_the_way(read):
    options = read("""
        import os
        class State:
            def __init__(self, name, default, help): ...
        def switch(name, default, help):
            return State(name.lower(), os.getenv(name.upper(), str(int(default))) == "1", help)
        HELP = "Be " "quick."
        fast = switch("App_Fast", True, HELP)
        switch(name="app_safe", default=False, help="Be safe.")
    """)
    assert summary(options, "expression", "default", "description") == {
        "app_fast": ("True", "True", "Be quick."),
        "app_safe": ("False", "False", "Be safe."),
    }
    assert options["app_safe"].env[0].values == {"1": "True"}


def test_an_option_object_whose_name_is_its_variable(read):
    options = read("""
        import os
        class Variable:
            def __init__(self, name, type_, default):
                self.name, self.type, self.default = name, type_, default
            def get(self):
                text = os.environ.get(self.name)
                return self.default if text is None else self.type(text)
        #: Seconds.
        TIMEOUT = Variable("APP_WAIT", int, 5)
    """)
    assert summary(options, "type", "default", "description") == {"TIMEOUT": ("int", "5", "Seconds.")}
    assert [(v.name, v.other_text) for v in options["TIMEOUT"].env] == [("APP_WAIT", "integer")]


def test_registrations_with_prefixes_loops_and_deprecation(read):
    registry = "def register(key, defval, doc='', validator=None): ...\ndef deprecate(key, msg=None): ...\n"
    source = """
        import registry as r
        DOC = '''
        : int
            Rows shown.
        '''
        with r.prefix("display"):
            r.register("rows", 60, DOC)
            for side in ("left", "right"):
                r.register(f"pad.{side}", "s", "Padding.", validator=one_of(["s", "l"]))
        r.deprecate("display.rows", msg="Gone soon.")
    """
    assert summary(read(source, files={"registry.py": registry}), "type", "description", "choices", "deprecated") == {
        "display.rows": ("int", "Rows shown.", (), "Gone soon."),
        "display.pad.left": ("str", "Padding.", ("s", "l"), None),
        "display.pad.right": ("str", "Padding.", ("s", "l"), None),
    }


def test_plain_assignments_stay_beside_calls_that_return_a_value(read):
    options = read("""
        import os
        def setting(name, default, help=""):
            return os.getenv(name, default)
        def lookup(name, default):
            return store.fetch(name) or default
        host = setting("HOST", "h", help="The host.")
        zone = lookup("zone", "eu")
        port = 80
    """)
    assert summary(options, "expression", "default", "description") == {
        "host": ('setting("HOST", "h", help="The host.")', "'h'", "The host."),
        "zone": ('lookup("zone", "eu")', None, ""),
        "port": ("80", "80", ""),
    }


def test_a_row_of_the_users_own(read):
    row = {"app.*": {"name": 0, "default": 1, "description": "why", "hidden": "quiet"}}
    source = "import app\nOPTIONS = [\n    app.opt('log-file', 'x.log', why='Where.'),\n    app.opt('key', 'k', quiet=True),\n]\n"
    assert summary(read(source, factories=row), "default", "description", "line") == {
        "log-file": ("'x.log'", "Where.", 3),
        "key": (None, "", 4),
    }


def test_a_class_for_each_option(read):
    source = 'class Setting:\n    default = None\nclass Bind(Setting):\n    name = "bind"\n    default = 80\n    desc = "Port."\n'
    assert summary(read(source), "default", "description") == {"bind": ("80", "Port.")}


def test_a_factory_as_a_decorator_and_with_many_values(read):
    source = '''
        def option(key, description=None, default_val=None, type_=str, multiple=False):
            return Option(key)
        option("hosts", ":ref:`Hosts`.\\nMore.", default_val=[], multiple=True, type_=str)
        @option("port", type_=int)
        def _port():
            """The port."""
            return 8 * 10
        @route("/", default=1, help="Not an option.")
        def view(): ...
    '''
    assert summary(read(source), "type", "default", "description") == {
        "hosts": ("list", "[]", ":ref:`Hosts`.\nMore."),
        "port": ("int", "80", "The port."),
    }


def test_a_factory_inside_annotated(read):
    source = """
        from typing import Annotated
        import absent
        class Option:
            def __init__(self, default=None, help="", env=None): ...
        port: Annotated[int, Option(help="The port.", env="PORT")] = 80
        name: Annotated[str, absent.Option(help="The name.")] = "n"
    """
    options = read(source)
    assert summary(options, "type", "default", "description") == {
        "port": ("int", "80", "The port."),
        "name": ("str", "'n'", "The name."),
    }
    assert options["port"].env[0].name == "PORT"


@pytest.mark.parametrize("target", ["cfg", "cfg:main"])
@pytest.mark.parametrize(
    "parameter", ["port: int = cli.Option(80, help='P')", "port: Annotated[int, cli.Option(help='P')] = 80"]
)
def test_options_in_a_signature_are_not_missed_silently(tmp_path, target, parameter):
    write_files(tmp_path, {"cfg.py": f"from typing import Annotated\nimport cli\ndef main({parameter}):\n    pass\n"})
    problem = reading_of(tmp_path, target).problems[0]
    assert (problem.code, problem.line) == ("incomplete", 3)
    assert "the parameters of main" in problem.message


def test_none_for_a_repeated_option_of_an_unread_factory_is_only_declared(read):
    source = """
        from knobs import define
        define("user", default=None, help="Who may call.")
        define("hosts", default=None, multiple=True, help="From where.")
    """
    found = {name: (option.expression, option.default) for name, option in read(source).items()}
    assert found == {"user": ("None", "None"), "hosts": ("None", None)}
