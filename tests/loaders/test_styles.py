"""Factories, dicts, functions and classes that need no library to check."""

import pytest
from support import reading_of, write_files


def summary(options, *keys):
    return {name: tuple(getattr(option, key) for key in keys) for name, option in options.items()}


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


def test_oslo_variables_need_a_known_section(read):
    source = """
        from oslo_config import cfg
        db = [cfg.IntOpt("pool-size", default=5), cfg.StrOpt("password", default="hunter2", secret=True)]
        loose = [cfg.BoolOpt("old", deprecated_for_removal=True, deprecated_reason="Unused.")]
        def list_opts():
            return [("database", db)]
    """
    options = read(source)
    assert summary(options, "default", "group", "deprecated") == {
        "pool-size": ("5", "database", None),
        "password": (None, "database", None),
        "old": ("None", None, "Unused."),
    }
    assert [[v.name for v in o.env] for o in options.values()] == [
        ["OS_DATABASE__POOL_SIZE"],
        ["OS_DATABASE__PASSWORD"],
        [],
    ]


def test_a_class_for_each_option(read):
    source = 'class Setting:\n    default = None\nclass Bind(Setting):\n    name = "bind"\n    default = 80\n    desc = "Port."\n'
    assert summary(read(source), "default", "description") == {"bind": ("80", "Port.")}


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


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n        > A subheading\n\n        size (`int`, defaults to `{'a': 1}`):\n            How\n            big.",
        "Attributes\n    ----------\n    size : int\n        How\n        big.\n\n    Notes\n    -----\n    None.",
        ":param int size: How\n        big.\n    :type size: int",
    ],
)
def test_class_docstrings(tmp_path, section):
    write_files(tmp_path, {"cfg.py": f'class Box:\n    """A box.\n\n    {section}\n    """\n    size = 1\n'})
    reading = reading_of(tmp_path, "cfg:Box")
    assert reading.entries[0].option.description == "How\nbig."
    assert "big" not in reading.introduction.text


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("from gone import Base\nclass C(Base):\n    x = 1\n", "cfg:C", "the base class gone.Base cannot be read"),
        ("D = {'x': 1, **load()}\n", "cfg:D", "keys of this dict"),
        (
            "def f(app):\n    for n in app.names:\n        app.add_config_value(n, 1, '')\n",
            "cfg:f",
            "name of this option",
        ),
    ],
)
def test_a_short_list_is_not_passed_off_as_whole(tmp_path, source, target, message):
    write_files(tmp_path, {"cfg.py": source})
    problem = reading_of(tmp_path, target).problems[0]
    assert problem.code == "incomplete"
    assert message in problem.message


def test_a_class_with_behaviour(read):
    source = '''
        class Server:
            """Serves.

            Args:
                host: Where to listen.
            """
            app: object
            def __init__(self, app, host: str = "localhost", *, debug=False):
                self.app = app
                self.debug = debug  # Say more.
        class Config:
            _bind = ["a:1"]
            workers = 1
            legacy = property(None, print)
            @property
            def bind(self) -> list:
                """Addresses."""
                return self._bind
            @bind.setter
            def bind(self, value): ...
            @property
            def is_secure(self): ...
    '''
    assert summary(read(source, "cfg:Server"), "type", "expression", "required", "description") == {
        "app": (None, None, True, ""),
        "host": ("str", '"localhost"', False, "Where to listen."),
        "debug": ("bool", "False", False, "Say more."),
    }
    assert summary(read(source, "cfg:Config"), "default", "description") == {
        "workers": ("1", ""),
        "bind": ("['a:1']", "Addresses."),
    }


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


def test_a_dict_inside_a_read_only_wrapper(read):
    source = "from web import ImmutableDict\nclass App:\n    defaults = ImmutableDict({'DEBUG': False})\n"
    assert read(source, "cfg:App.defaults")["DEBUG"].default == "False"


def test_a_costly_statement_spoils_only_itself(read):
    source = "def spin():\n    while True: pass\ndef setup(c):\n    c.a = 1\n    c.b = spin()\n    c.d = 3\n"
    assert summary(read(source, "cfg:setup"), "default") == {"a": ("1",), "b": (None,), "d": ("3",)}


def test_a_factory_inside_annotated(read):
    source = """
        from typing import Annotated
        import typer
        class Option:
            def __init__(self, default=None, help="", env=None): ...
        port: Annotated[int, Option(help="The port.", env="PORT")] = 80
        name: Annotated[str, typer.Option(help="The name.")] = "n"
    """
    options = read(source)
    assert summary(options, "type", "default", "description") == {
        "port": ("int", "80", "The port."),
        "name": ("str", "'n'", "The name."),
    }
    assert options["port"].env[0].name == "PORT"


def test_a_flag_that_is_marked_as_required(read):
    source = "from absl import flags\nflags.DEFINE_string('a', None, 'A.')\nflags.mark_flags_as_required(['a'])\n"
    assert read(source)["a"].required
