"""Plant a marker in a hidden value, pass it on in every way, and search every output for it."""

import itertools
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reading_of, run_command, settings_for, write_files

from sphinx_configdoc.content.copied_lines import python_line, shell_line
from sphinx_configdoc.exports.dotenv import to_dotenv
from sphinx_configdoc.exports.markdown import to_markdown
from sphinx_configdoc.model.dump import to_json
from sphinx_configdoc.project import Project

HEAD = """\
import os
from dataclasses import dataclass
from typing import Literal
from oslo_config import cfg
from pydantic import SecretStr
from starlette.config import Config
from starlette.datastructures import Secret
"""
#: Each hides "hunter2x", and comes with an expression that gets at the value again.
HIDDEN = [
    ('#: :meta hide-value:\nKEY = "hunter2x"', "KEY"),
    ('KEY = "hunter2x"  # The key. :meta hide-value:', "KEY"),
    ('KEY = "hunter2x"\n"""The key.\n\n:meta hide-value:\n"""', "KEY"),
    ('#: :meta hide_value:\nKEY = "hun" + "ter2x"', "KEY"),
    ('API_TOKEN = "hunter2x"', "API_TOKEN"),
    ('API_TOKEN = os.getenv("T", "hunter2x")', "API_TOKEN"),
    ('RAW = "hunter2x"\nAPI_TOKEN = RAW', "RAW"),
    ('API_TOKEN = "a"\nAPI_TOKEN = "hunter2x"', "API_TOKEN"),
    ('API_TOKEN = []\nAPI_TOKEN.append("hunter2x")', "API_TOKEN[0]"),
    ('API_TOKEN = {"hunter2x": 1}', "list(API_TOKEN)[0]"),
    ('API_TOKEN: Literal["hunter2x", "b"] = "hunter2x"', "API_TOKEN"),
    ('# configdoc: ignore\n#: :meta hide-value:\nKEY = "hunter2x"', "KEY"),
    ('D = {\n    "host": "h",\n    #: :meta hide-value:\n    "pw": "hunter2x",\n}', 'D["pw"]'),
    ('D = {"db": {\n    "pw": "hunter2x",  #: :meta hide-value:\n}}', 'D["db"]["pw"]'),
    ('D = dict(host="h", DB_TOKEN="hunter2x")', 'D["DB_TOKEN"]'),
    ('D = {}\nD["DB_TOKEN"] = "hunter2x"', 'D["DB_TOKEN"]'),
    ('class C:\n    """Keys.\n\n    :meta hide-value:\n    """\n    key = "hunter2x"', "C.key"),
    ('class C:\n    """Keys.\n\n    Attributes:\n        key: The key.\n            :meta hide-value:\n    """\n    key = "hunter2x"', "C.key"),
    ('@dataclass\nclass C:\n    key: str = ""  #: :meta hide-value:\nc = C(key="hunter2x")', "c.key"),
    ('class Box:\n    def __init__(self, v):\n        self.v = v\nAPI_TOKEN = Box("hunter2x")', "API_TOKEN.v"),
    ('def key():\n    """:meta hide-value:"""\n    return "hunter2x"', "key()"),
    ('D = {"a": "hunter2x"}\nAPI_TOKEN = D["a"]', 'D["a"]'),
    ('PAIR = [1, SecretStr("hunter2x")]', "PAIR[1].get_secret_value()"),
    ('RAW = "hunter2x"\nKEY = SecretStr(RAW)', "RAW"),
    ('KEY = Secret("hunter2x")', "str(KEY)"),
    ('RAW = "hunter2x"\nopt = cfg.StrOpt("pw", default=RAW, secret=True)', "RAW"),
]  # fmt: skip
STEPS = ["{}", "{}[1:]", "{}.upper()", "{}[::-1]", 'f"pg://{{{}}}@h"', '"%s!" % {}', "[{}][0]", "{}.encode().decode()"]
USES = [
    "OUT = {}",
    "OUT = {{{}: 1}}",
    'OUT = os.getenv("OUT", {})',
    'OUT = {} if os.getenv("OUT") == "1" else ""',
    'OUT = {} if os.name == "nt" else ""',
    'OUT = os.getenv("V_" + {})',
    "class Out:\n    out = {}",
    'out = cfg.StrOpt("out", default={})',
    'out = cfg.StrOpt("out", help="It is " + {})',
    'out = cfg.StrOpt("out", choices=[{}, "b"])',
    'out = cfg.StrOpt("out", deprecated_for_removal=True, deprecated_reason={})',
    'out = cfg.StrOpt("out_" + {})',
]


def published(reading):
    lines = [line(entry) or "" for entry in reading.entries for line in (python_line, shell_line)]
    texts = [to_json(reading.config(True)), to_markdown(reading, True), to_dotenv(reading, True), *lines]
    return " ".join([*texts, pickle.dumps(reading).decode("latin-1")]).lower()


def assert_kept_secret(root, hidden, steps, use, imported):
    source, expression = hidden
    for step in steps:
        expression = step.format(f"({expression})").replace('f"pg://{', "'pg://%s' % (").replace('}@h"', ")")
    use = use.format(f"({expression})")
    files = {"cfg.py": f"{HEAD}{source}\n{use}\n"}
    if imported:
        names = "KEY API_TOKEN RAW D C c key PAIR".split()  # noqa: SIM905
        wanted = ", ".join(name for name in names if name in expression.replace("(", " ").replace(".", " ").replace("[", " ").replace(")", " ").split())  # fmt: skip
        files = {"base.py": f"{HEAD}{source}\n", "cfg.py": f"{HEAD}from base import {wanted}\n{use}\n"}
    write_files(root, files)
    text = published(reading_of(root, hide_values=["*_TOKEN"]))
    assert "unter2" not in text, files
    assert "2retnu" not in text, files


@pytest.mark.parametrize("hidden", HIDDEN)
def test_each_way_to_hide(tmp_path, hidden):
    for use, imported in itertools.product(USES[::4], (False, True)):
        if not (imported and "secret=True" in hidden[0]):  # another module's declarations are not run
            assert_kept_secret(tmp_path, hidden, ["{}[1:]"], use, imported)


@given(st.sampled_from(HIDDEN[:-1]), st.lists(st.sampled_from(STEPS), max_size=3), st.sampled_from(USES), st.booleans())
def test_a_planted_marker_reaches_no_output(tmp_path_factory, hidden, steps, use, imported):
    assert_kept_secret(tmp_path_factory.mktemp("planted"), hidden, steps, use, imported)


@pytest.mark.parametrize("target", ["cfg:D", "cfg:C", "cfg:C.TABLE", "cfg:setup"])
def test_in_objects_as_targets(tmp_path, target):
    source = """
        #: :meta hide-value:
        KEY = "hunter2x"
        D = {"a_token": "hunter2y", "b": KEY[1:], "shown": "fine"}
        D["c"] = D["a_token"].upper()[1:]
        class C:
            a_token = "hunter2z"
            b = a_token[1:] + KEY[1:]
            shown = "fine"
            TABLE = {"b": KEY[1:], "shown": "fine"}
        def setup(app):
            app.config["a_token"] = "hunter2w"
            app.config["b"] = app.config["a_token"][1:]
            app.config["shown"] = "fine"
    """
    write_files(tmp_path, {"cfg.py": source})
    reading = reading_of(tmp_path, target, hide_values="*_token")
    assert "unter2" not in published(reading)
    options = {option.name: option for option in reading.config().options}
    assert (options["shown"].default, options["b"].default) == ("'fine'", None)


@pytest.mark.parametrize(
    ("field", "default", "names"),
    [
        ("pw: SecretStr", 'Db(pw="hunter2x")', []),
        ("pw: SecretStr", '{"pw": "hunter2x"}', []),
        ("pw: str", 'Db(pw="hunter2x")', ["db.pw", "peers[].pw"]),
        ('pw: str = "hunter2y"', 'Db(pw="hunter2x")', ["db", "peers"]),
    ],
)
def test_in_the_default_of_a_field_that_holds_a_model(tmp_path, field, default, names):
    models = f"class Db(BaseModel):\n    {field}\n    host: str = 'h'\n"
    models += f"class App(BaseModel):\n    db: Db = {default}\n    peers: list[Db] = [{default}]\n"
    write_files(tmp_path, {"cfg.py": f"from pydantic import BaseModel, SecretStr\n{models}"})
    assert "unter2" not in published(reading_of(tmp_path, "cfg:App", hide_values=names))


def test_hiding_an_alias_hides_its_option(read):
    source = "from torch.utils._config_module import Config\nkey = 'hunter2'\nold = Config(alias='cfg.key')"
    assert [(o.hidden, o.default) for o in read(source, hide_values=["old"]).values()] == [(True, None)] * 2


def test_all_else_stays_as_it_is(read):
    source = """
        import os
        #: The admin password, "admin" unless set.
        #:
        #: :meta hide-value:
        PASSWORD = os.getenv("SHOP_PASSWORD", "admin")
        DB = {
            "host": "h",
            "pw": "abc",  #: :meta hide-value:
        }
        HOST = DB["host"]
        URL = "pg://" + PASSWORD
        class Other:
            PASSWORD = 1
    """
    options = read(source)
    password = options["PASSWORD"]
    assert (password.hidden, password.type, password.required) == (True, "str", False)
    assert [variable.name for variable in password.env] == ["SHOP_PASSWORD"]
    assert password.description == 'The admin password, "…" unless set.'
    assert (options["DB"].hidden, options["DB"].expression) == (True, '{\n    "host": "h",\n    "pw": "<hidden>",\n}')
    assert (options["HOST"].default, options["Other.PASSWORD"].default) == ("'h'", "1")
    assert (options["URL"].hidden, options["URL"].expression, options["URL"].default) == (
        False,
        '"pg://" + PASSWORD',
        None,
    )


def test_a_mark_in_one_fields_description_hides_that_field(read):
    source = 'class C:\n    """C.\n\n    Attributes:\n        a: A. :meta hide-value:\n        b: B.\n    """\n    a = 1\n    b = 2'
    assert {name: (o.hidden, o.description) for name, o in read(source, "cfg:C").items()} == {
        "a": (True, "A."),
        "b": (False, "B."),
    }


def test_hiding_everything_keeps_names_help_and_variables(read):
    source = 'from oslo_config import cfg\nopts = [cfg.IntOpt("port", default=81, help="The port.")]\ncfg.CONF.register_opts(opts)'
    port = read(source, hide_values=["*"])["port"]
    assert (port.hidden, port.default, port.description, port.type) == (True, None, "The port.", "int")
    assert [variable.name for variable in port.env] == ["OS_DEFAULT__PORT"]


def test_a_request_to_hide_never_fails_silently(tmp_path):
    write_files(tmp_path, {"cfg.py": "#: :meta hide-value:\n\nSECRET = 1\n_INNER = 2\n"})
    settings = settings_for(tmp_path, hide_values=["SECRETT", "_INNER", "NONE_*"])
    project = Project(settings)
    assert [(problem.code, problem.line) for problem in project.read("cfg").problems] == [("marker", 1)]
    (problem,) = project.unmatched_hide_values(["cfg"])
    assert problem.message == "configdoc_hide_values has 'SECRETT', which matches no option; did you mean 'SECRET'?"


def test_no_file_of_a_build_holds_the_marker(site):
    modules = {f"m{n}.py": f"{HEAD}{source}\nOUT = ({use})[1:]\n" for n, (source, use) in enumerate(HIDDEN)}
    targets = [name.removesuffix(".py") for name in modules]
    page = "".join(f".. configdoc:: {name}\n\n.. configdoc-summary:: {name}\n\n" for name in targets)
    site.configure(hide_values="*_TOKEN").write(modules)
    build = site.page(f"{page}.. configdoc-envvars::\n")
    assert [name for name, content in build.files().items() if b"unter2" in content] == []
    assert b"unter2" not in b"".join(path.read_bytes() for path in build.doctrees.rglob("*") if path.is_file())
    assert "unter2" not in run_command("check", "-c", "docs", cwd=site.root).stdout


@pytest.mark.parametrize(
    ("returned", "is_hidden"),
    [
        ("encode(user, kind='access')", False),
        ("'access'", True),
        ("decode('access')", True),
        ("os.getenv('T', default='access')", True),
        ("login(password='access')", True),
    ],
)
def test_a_function_that_never_ran_hides_copies_of_its_value_only(tmp_path, returned, is_hidden):
    write_files(tmp_path, {"cfg.py": f"def make_token(user):\n    return {returned}\nCOOKIE = 'access_cookie'\n"})
    project = Project(settings_for(tmp_path, hide_values=["*_token"]))
    (option,) = project.read("cfg").config().options
    assert (option.hidden, "access" in repr(option)) == (is_hidden, not is_hidden)
