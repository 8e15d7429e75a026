"""What looks secret is hidden without being asked, and nothing else is."""

import json
import pickle
from dataclasses import dataclass, fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reading_of, run_command, text_of, write_files

from sphinx_configdoc.exports.dotenv import to_dotenv
from sphinx_configdoc.exports.markdown import to_markdown, to_table
from sphinx_configdoc.model.dump import to_json
from sphinx_configdoc.model.entry import Branch, Companion, Entry, EnvVar, Event, Option, TargetInfo, Text
from sphinx_configdoc.model.option import Exposure, exposure_of
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.secrets.redact import hide, redacted
from sphinx_configdoc.secrets.texts import Secrets

NAMES = """EMAIL_HOST_PASSWORD password dbPassword PGPASSWORD DB_PASS db_pwd SECRET_KEY SECRET_KEY_BASE clientSecret API_KEY
    apikey GITHUB_TOKEN authtoken API_KEY_2 SECURITY_KEY SECRET_KEY_LIVE AWS_SECRET_ACCESS_KEY PRIVATE_KEY JWT_SIGNING_KEY PASSPHRASE HASH_SALT""".split()  # noqa: SIM905
HEAD = """\
import argparse, base64, os, socket
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
import click
from oslo_config import cfg
from pydantic import BaseModel, Field
"""
#: NAME stands for a secret's name and TEXT for its value. Each comes with an expression that gets at the value again.
ARRANGEMENTS = [
    ("NAME = TEXT", "NAME"),
    ("NAME: str = TEXT", "NAME"),
    ("NAME = TEXT.encode()", "NAME"),
    ("NAME = [TEXT]", "NAME[0]"),
    ("NAME = (TEXT,)", "NAME[0]"),
    ('NAME = os.environ.get("X", TEXT)', "NAME"),
    ('NAME = (os.getenv("X") or TEXT).strip()', "NAME"),
    ('NAME = "" if os.getenv("X") else TEXT', "NAME"),
    ('NAME = TEXT if os.getenv("X") == "dev" else ""', "NAME"),
    ('NAME = TEXT if os.name == "nt" else None', "NAME"),
    ('NAME = {"dev": TEXT}[os.getenv("X", "dev")]', "NAME"),
    ("NAME = TEXT + socket.gethostname()", "NAME"),
    ("NAME = base64.b64decode(TEXT)", "NAME"),
    ('NAME = ""\nif os.getenv("X"):\n    NAME = TEXT', "NAME"),
    ("RAW = TEXT\nNAME = RAW", "RAW"),
    ('RAW = TEXT\nNAME = os.getenv("X", RAW)', "RAW"),
    ('PLAIN = os.getenv("NAME", TEXT)', "PLAIN"),
    ('D = {"db": {"HOST": "h", "NAME": TEXT}}', 'D["db"]["NAME"]'),
    ('D = {"file": Path("x"), "NAME": os.getenv("X", TEXT)}', 'D["NAME"]'),
    ('RAW = TEXT\nD = {"file": Path("x"), "NAME": RAW}', 'D["NAME"]'),
    ('D = [dict(user="u", NAME=TEXT)]', 'D[0]["NAME"]'),
    ('D = OrderedDict([("user", "u"), ("NAME", TEXT)])', 'D["NAME"]'),
    ('D = {}\nD["NAME"] = TEXT', 'D["NAME"]'),
    ('D = {}\nD.setdefault("NAME", TEXT)', 'D["NAME"]'),
    ('K = "NAME"\nD = {K: TEXT}', "D[K]"),
    ("CLIENT = socket.Client(NAME=TEXT)", "CLIENT"),
    ("class C:\n    NAME = TEXT", "C.NAME"),
    ("@dataclass\nclass C:\n    NAME: str = field(default=TEXT)", "C().NAME"),
    ('class C(BaseModel):\n    NAME: str = Field(TEXT, description="It is " + TEXT)', "C().NAME"),
    ('class C(BaseModel):\n    plain: str = Field(TEXT, alias="NAME")', "C().plain"),
    ('class C(BaseModel):\n    NAME: str = ""\n    host: str = "h"\nclass App(BaseModel):\n    c: C = C(NAME=TEXT)', "App().c.NAME"),
    ('p = argparse.ArgumentParser()\np.add_argument("--NAME", default=TEXT, help="Default: %(default)s")', "''"),
    ('@click.command()\n@click.option("--plain", envvar="NAME", default=TEXT)\ndef main(plain): pass', "''"),
    ('opt = cfg.StrOpt("NAME", default=TEXT)', "''"),
    ('URL = "amqp://u:" + TEXT + "@h"', "URL"),
    ('URL = "amqp://u:" + TEXT + "@" + socket.gethostname()', "URL"),
    ('RAW = TEXT\nURL = f"amqp://u:{RAW}@h"', "URL"),
    ('URL = "amqp://u:BARE@h:5672/"', "URL"),
    ('URL = "amqp://{}:{}@{}".format("u", TEXT, socket.gethostname())', "URL"),
    ('URL = "amqp://u:%s@h" % socket.quote(TEXT)', "URL"),
    ('RAW = TEXT\nURL = f"amqp://u:{RAW}@{socket.gethostname()}"', "RAW"),
    ('D = {"NAME": {"default": TEXT, "help": "It."}}', 'D["NAME"]["default"]'),
    ('URL = "smtp://me@example.org:BARE@h"', "URL"),
    ('URL = f"redis://:BARE@{socket.gethostname()}"', "URL"),
    ('URL = os.getenv("X", "https://BARE@example.org/1")', "URL"),
    ('URLS = ["a://h", "a://u:BARE@h,a://v:BARE@g"]', "URLS[1]"),
    ('URL = "https://example.org/?page=1&NAME=BARE"', "URL"),
    ('DSN = "host=h NAME=BARE port=1"', "DSN"),
    ('JSON = \'{"NAME": "BARE"}\'', "JSON"),
    ('HEADERS = [("X", "Bearer BARE")]', "HEADERS[0][1]"),
    ('HEADERS = [("Accept", "a/b"), ("X-Api-Key", TEXT)]', "HEADERS[1][1]"),
    ('COMMAND = ["mysql", "--password", TEXT]', "COMMAND[2]"),
    ('IS_ADMIN = os.getenv("NAME") == TEXT', "''"),
    ('p = argparse.ArgumentParser()\np.add_argument("-p", dest="NAME", default=TEXT)', "''"),
    ('@dataclass\nclass C:\n    user: str\n    NAME: str\nLOGINS = [C("u", TEXT)]', "LOGINS[0].NAME"),
    ('class C:\n    def __init__(self, user, NAME):\n        self.word = NAME\nLOGINS = [C("u", TEXT)]', "LOGINS[0].word"),
    ('BASIC_AUTH = ("admin", TEXT)', "BASIC_AUTH[1]"),
    ('URL = "jdbc:oracle:thin:scott/BARE@h"', "URL"),
    ('#: Such as amqp://u:BARE@h\nURL = ""', "URL"),
]  # fmt: skip
USES = ["", "OUT = {}", "OUT = {}[1:]", "OUT = {}[::-1]", 'OUT = os.getenv("OUT", {}.upper())', "OUT = {{{}: 1}}"]


def planted(arrangement, name, use):
    source, expression = arrangement
    text = f"{HEAD}{source}\n{use.format(f'({expression})')}\n"
    return text.replace("NAME", name).replace("TEXT", '"hunter2x"').replace("BARE", "hunter2x")


def assert_kept_secret(root, source):
    write_files(root, {"cfg.py": source})
    reading = reading_of(root)
    texts = [to_json(reading.config(True)), *(export(reading, True) for export in (to_markdown, to_table, to_dotenv))]
    published = " ".join([*texts, pickle.dumps(reading).decode("latin-1")]).lower()
    assert reading.entries, source
    assert "unter2" not in published, source
    assert "2retnu" not in published, source


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_each_arrangement(tmp_path, arrangement):
    for use in USES[::3]:
        assert_kept_secret(tmp_path, planted(arrangement, "DB_PASSWORD", use))


@given(st.sampled_from(ARRANGEMENTS), st.sampled_from(NAMES), st.sampled_from(USES))
def test_a_planted_secret_reaches_no_output(tmp_path_factory, arrangement, name, use):
    assert_kept_secret(tmp_path_factory.mktemp("planted"), planted(arrangement, name, use))


def test_no_byte_of_a_build_holds_a_secret(site):
    modules = {f"m{n}.py": planted(way, NAMES[n % len(NAMES)], USES[2]) for n, way in enumerate(ARRANGEMENTS)}
    targets = [name.removesuffix(".py") for name in modules]
    page = "".join(f".. configdoc:: {name}\n\n.. configdoc-summary:: {name}\n\n" for name in targets)
    build = site.write(modules).page(f"{page}.. configdoc-envvars::\n")
    assert [name for name, content in build.files().items() if b"unter2" in content] == []
    assert b"unter2" not in b"".join(path.read_bytes() for path in build.doctrees.rglob("*") if path.is_file())
    checked = run_command("check", "-c", "docs", cwd=site.root)
    assert "unter2" not in checked.stdout + checked.stderr + build.status + "".join(build.warnings)


@pytest.mark.parametrize(
    "line",
    [
        "PASSWORD_RESET_TIMEOUT = '3d'",
        "SORT_KEY = 'name'",
        "CACHE_KEY_PREFIX = 'shop'",
        "PASSWORD = ''",
        "PASSWORD = None",
        "USE_TOKEN = True",
        "max_tokens = 100000",
        "pad_token = '<pad>'",
        "image_token = '[IMG]'",
        "unk_token = 'unk'",
        "BYPASS = 'always'",
        "TOKEN_URL = 'https://example.org:8443/users/@me'",
        "URL = 'postgres://{user}:{password}@localhost/db'",
        "URL = 'ssh://git@example.org/repo'",
        "METHODS = ('password', 'oauth')",
        "HEADERS = ('X-Api-Key', 'Content-Type')",
        "COMMAND = ['ssh', '--ask-pass', '-v']",
        "AUTH_TOKEN = {'ALGORITHM': 'HS256'}",
        "AUTH_PASSWORD_VALIDATORS = [{'NAME': 'shop.Validator'}]",
    ],
)
def test_what_only_sounds_secret_is_shown(read, line):
    name, _, value = line.partition(" = ")
    option = read(line)[name]
    assert (option.hidden, option.default) == (False, value)


def test_a_variable_that_only_switches_a_default_does_not_hide_it(read):
    source = 'import os\nMODE = "on" if os.getenv("API_TOKEN") else "off"\nHOME = os.getenv("PWD", "/")'
    assert [option.default for option in read(source).values()] == ["'off'", "'/'"]


def test_a_switch_with_a_name_like_a_secret_is_explained(read):
    option = read('import os\nANONYMOUS = os.getenv("DISABLE_TOKEN") == "1"')["ANONYMOUS"]
    assert (option.default, option.env[0].values) == ("False", {"1": "True"})


def test_an_ordinary_word_or_a_mere_name_changes_no_other_option(read):
    source = """
        import os
        USER = "postgres"
        #: Unless set, "postgres".
        PASSWORD = "postgres"
        ENV_TOKEN = "SHOP_TOKEN"
        LIMIT = os.getenv(ENV_TOKEN)
    """
    options = read(source)
    assert (options["USER"].default, options["PASSWORD"].description) == ("'postgres'", 'Unless set, "…".')
    assert options["LIMIT"].env[0].name == "SHOP_TOKEN"


def test_readers_see_the_rest_of_a_value(site):
    source = """
        import os
        DATABASES = {"default": {"ENGINE": "db.postgresql", "HOST": "db", "PASSWORD": "postgres"}}
        BROKER = os.getenv("BROKER", "amqp://shop:p@ss/1@mq:5672/")
        HOST = DATABASES["default"]["HOST"]
    """
    build = site.page(".. configdoc:: cfg", source)
    assert '"ENGINE": "db.postgresql", "HOST": "db", "PASSWORD": "<hidden>"' in text_of(build.entry("DATABASES"))
    assert "amqp://shop:<hidden>@mq:5672/" in text_of(build.entry("BROKER"))
    assert "partly hidden" in build.facts("BROKER")
    assert "'db'" in build.facts("HOST")
    for export in ("table", "env", "markdown"):
        assert "amqp://shop:<hidden>@mq" in run_command("dump", "cfg", "--format", export, cwd=site.root).stdout


def test_a_partly_hidden_value_reads_the_same_from_a_dump(read, tmp_path):
    expression = read('D = {"HOST": "db", "TOKEN": "hunter2"}')["D"].expression
    (tmp_path / "d.json").write_text(run_command("dump", "cfg", cwd=tmp_path).stdout)
    assert read(target=str(tmp_path / "d.json"))["D"].expression == expression == '{"HOST": "db", "TOKEN": "<hidden>"}'


def test_publishing_on_purpose(read):
    source = """
        #: For the demo. :meta show-value:
        DEMO_PASSWORD = "guest"
        DEMO_TOKEN = "demo-1"
        URL = f"amqp://guest:{DEMO_PASSWORD}@mq"
        USERS = {
            "password": "demo-2",  #: :meta show-value:
            "api_key": "demo-3",
        }
        #: :meta show-value:
        PIN_SECRET = "hunter2"
    """
    options = read(source, show_values=["DEMO_TOK*", "api_key", "PIN_*"], hide_values=["PIN_SECRET"])
    assert [option.default for option in options.values()] == [
        *("'guest'", "'demo-1'", "'amqp://guest:guest@mq'", "{'password': 'demo-2', 'api_key': 'demo-3'}", None)
    ]
    assert options["DEMO_PASSWORD"].description == "For the demo."


@pytest.mark.parametrize(
    "source",
    [
        '@click.command()\n@click.option("--pin", default="hunter2", hide_input=True)\ndef main(pin): pass',
        '@click.command()\n@click.password_option("--pin", default="hunter2")\ndef main(pin): pass',
        'class C(BaseModel):\n    pin: str = Field("hunter2", json_schema_extra={"writeOnly": True})',
        'class C(BaseModel):\n    pin: str = Field("hunter2", description="The pin. :meta hide-value:")',
        'p = argparse.ArgumentParser()\np.add_argument("--pin", default="hunter2", help="%(default)s :meta hide-value:")',
    ],
)
def test_a_sign_in_the_declaration(tmp_path, source):
    assert_kept_secret(tmp_path, HEAD + source)
    (entry,) = reading_of(tmp_path).entries
    assert entry.option.hidden
    assert ":meta" not in entry.option.description


@pytest.mark.parametrize(
    "mark", [":hide-value:", ":meta: hide-value", "meta hide-value", ":meta hide-vaule:", ":meta hidden:", "configdoc: hide-value"]
)  # fmt: skip
def test_a_misspelt_mark_hides_and_warns(site, mark):
    build = site.page(".. configdoc:: cfg", f'# The pin.\n# {mark}\nPIN = "hunter2"')
    assert not any(b"hunter2" in content for content in build.files().values())
    (warning,) = build.warnings
    assert warning.startswith(f"cfg.py:2: WARNING: {mark} is taken for :meta hide-value:")


@pytest.mark.parametrize(
    ("source", "pattern"), [('D = {"pin": "hunter2"}', "*PIN*"), ('doorPin = "hunter2"', "DOOR_PIN")]
)
def test_a_name_in_another_style_hides_and_warns(site, source, pattern):
    build = site.configure(hide_values=[pattern]).page(".. configdoc:: cfg", source)
    assert not any(b"hunter2" in content for content in build.files().values())
    (warning,) = build.warnings
    assert f"nearly matches {pattern!r}" in warning


def test_no_value_leaves_out_what_a_variable_selects(site):
    source = 'import os\nHOST = "inner.example" if os.getenv("STAGE") == "prod" else "outer.example"'
    build = site.page(".. configdoc-option:: cfg.HOST\n   :no-value:", source)
    assert "STAGE" in build.facts("HOST")
    assert not any(b"er.example" in content for content in build.files().values())


def filled(cls, **parts):
    """An instance with the secret in every field that is not a mere name."""
    plain = {
        "values": {"1": "'hunter2'"},
        "default_texts": {"V": "hunter2"},
        "flag_texts": {"'hunter2'": "--x=hunter2"},
    }
    plain |= {"constraints": {"pattern": "hunter2"}, "computed": True, "setter": ("C(a='hunter2', b=", ")")}
    values = {}
    for item in fields(cls):
        if exposure_of(item) is not Exposure.NAME:
            values[item.name] = plain.get(
                item.name, ("'hunter2'",) if str(item.type).startswith("tuple") else "'hunter2'"
            )
    return cls(**values | parts)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_every_field_is_redacted(is_hidden):
    option = filled(Option, name="x", hidden=is_hidden, env=(filled(EnvVar, name="V"),))
    entry = filled(
        Entry,
        option=option,
        module="m",
        qualname="x",
        path="m.py",
        prose=filled(Text),
        branches=(Branch("x == 'hunter2'", "'hunter2'"),),
        companions=(Companion("W", "hunter2"),),
        history=(filled(Event, kind="changed", version="1"),),
    )
    for kept in (entry, replace(entry, option=replace(option, default=None, expression=None, env=()), branches=())):
        reading = TargetInfo(target="m", module="m", path="m.py", entries=(kept,), introduction=filled(Text))
        assert "hunter2" not in repr(redacted(reading, Settings(), Secrets(found=frozenset({"hunter2"}))))


def test_a_new_field_is_withheld_unless_it_says_otherwise():
    @dataclass(frozen=True, kw_only=True)
    class Extended(Option):
        novelty: str = ""

    entry = Entry(option=Extended(name="x", novelty="hunter2"), module="m", qualname="x", path="m.py")
    assert hide(entry).option.novelty == ""


OLD_OPTIONS = [
    {"name": "SECRET_KEY", "default": "'hunter2-a'", "expression": '"hunter2-a"'},
    {"name": "KEY_ID", "default": "'unter2'", "expression": "SECRET_KEY[1:7]"},
    {"name": "MAIL", "default": "'smtp://u:hunter2-b@mail'", "expression": '"smtp://u:hunter2-b@mail"'},
    {"name": "PIN", "default": "'hunter2-c'", "choices": ["hunter2-c", "hunter2-d"]},
    {"name": "DOORS", "default": "{'front': 'hunter2-e'}", "expression": '{"front": "hunter2-e"}'},
    {"name": "GONE_TOKEN", "default": "'hunter2-f'"},
]
TODAY = """
    SECRET_KEY = ""
    KEY_ID = "none"
    MAIL = "smtp://relay"
    PIN = "x"  #: :meta hide-value:
    DOORS = {
        "front": "y",  #: :meta hide-value:
    }
"""


def test_an_old_dump_tells_no_secret(site):
    site.write({"docs/old.json": json.dumps({"format": 1, "target": "cfg", "options": OLD_OPTIONS})})
    build = site.page(".. configdoc-changes:: cfg\n   :since: old.json", TODAY)
    assert "smtp://u:<hidden>@mail" in text_of(build.body())
    assert not any(b"unter2" in content for content in build.files().values())
    site.write({"new.json": run_command("dump", "cfg", cwd=site.root).stdout})
    for form in ("text", "markdown", "json"):
        output = run_command("diff", "docs/old.json", "new.json", "--format", form, cwd=site.root).stdout
        assert "GONE" in output
        assert "unter2" not in output
    site.write({"none.json": json.dumps({"format": 1, "options": []})})
    added = run_command("diff", "none.json", "docs/old.json", cwd=site.root).stdout
    assert "SECRET_KEY: added [" in added


def test_a_history_tells_no_secret(site):
    site.write({"v1/cfg.py": 'SECRET_KEY = "hunter2"\nPORT = 1', "v2/cfg.py": 'SECRET_KEY = ""\nPORT = 2'})
    written = run_command("history", "cfg", "--release", "1=v1", "--release", "2=v2", cwd=site.root).stdout
    history = json.loads(written)
    assert [change["option"] for change in history["changes"]] == ["PORT"]
    history["changes"].append({"option": "SECRET_KEY", "kind": "changed", "version": "2", "before": "'hunter2'"})
    site.configure(history=["history.json"]).write({"docs/history.json": json.dumps(history)})
    build = site.page(".. configdoc:: cfg", 'SECRET_KEY = ""\nPORT = 2')
    assert "1" in build.facts("PORT")
    assert not any(b"hunter2" in content for content in build.files().values())
