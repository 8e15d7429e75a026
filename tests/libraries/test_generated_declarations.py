"""Generated declarations: whatever is stated of an option must be what its real library does."""

import contextlib
import io
import os
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import django.conf
import pytest
import typer
from _pytest.config.argparsing import Parser
from absl import flags
from django.conf import global_settings
from hypothesis import assume, given
from hypothesis import strategies as st
from option_checks import FAILS, assert_calls_agree, assert_variable_holds, by_name, pasted
from oslo_config import cfg

from sphinx_configdoc.content.copied_lines import PLACEHOLDER, copied_value, python_line
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.project import Project

pytestmark = pytest.mark.slow

HEAD = """\
import argparse, enum, optparse, pathlib, click, typer
from typing import Annotated, Literal, Optional
from absl import flags
from oslo_config import cfg
class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"
"""


def calls(kinds, *extras):
    """Arguments: a kind of option with one of its defaults or none, and any of the extras."""
    starts = [[kind, *rest] for kind, values in kinds.items() for rest in ([], *([f"default={v}"] for v in values))]
    parts = st.tuples(st.sampled_from(starts), *(st.sampled_from(["", "", extra]) for extra in extras))
    return parts.map(lambda drawn: ", ".join(filter(None, [*drawn[0], *drawn[1:]])))


def reading_of_source(source, target="cfg"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cfg.py").write_text(source, encoding="utf-8")
        return Project(Settings(search_paths=(folder,))).read(target)


def both(source, target="cfg"):
    """The entries that are read from the source, and the names that running it gives."""
    reading = reading_of_source(HEAD + source, target)
    names = {"__name__": "cfg"}
    exec(HEAD + source, names)
    assert not reading.problems
    return by_name(reading), names


def outcome(parse, words=(), **environment):
    with mock.patch.dict(os.environ, environment, clear=True), contextlib.redirect_stderr(io.StringIO()):
        try:
            return repr(parse(list(words)))
        except (Exception, SystemExit):
            return FAILS


def assert_holds(entry, parse):
    """Hold an entry against `parse(words)`, which gives the option's value."""
    option, real = entry.option, partial(outcome, parse)
    assert option.required == (real() == FAILS)
    assert option.default in (None, real())
    for variable in option.env:
        assert_variable_holds(variable, real)
    for choice in option.choices if option.flags else ():
        assert real([f"{option.flags[0]}={choice}"]) != FAILS
    if line := pasted(entry):
        words, value = line
        assert (real(**dict([words[1].split("=", 1)])) if words[0] == "export" else real(words)) == value


ARGPARSE = {
    "": ["None", "'a'", "False", "argparse.SUPPRESS"],
    "type=int": ["4"],
    "type=float, nargs='?', const=1.5": ["2"],
    "type=Size, choices=list(Size)": ["Size.SMALL"],
    "type=lambda text: Size[text.upper()], choices=Size": ["Size.SMALL"],
    "type=str.lower, choices=['a', 'b']": [],
    "action='store_true'": ["None"],
    "action='store_false'": [],
    "action='store_const', const='c'": ["False"],
    "action=argparse.BooleanOptionalAction": ["True"],
}
OWNERS = st.sampled_from(["parent", "parser"])
PRESETS = st.lists(st.tuples(OWNERS, st.sampled_from(["a=7", "b=8"]), st.booleans()), max_size=2)


@given(st.lists(st.tuples(OWNERS, calls(ARGPARSE, "dest='a'")), min_size=2, max_size=2), PRESETS, st.booleans())
def test_argparse(declared, presets, has_general_default):
    general = "argument_default=9" if has_general_default else ""
    source = ""
    for name, made in (("parent", "add_help=False"), ("parser", f"parents=[parent], {general}")):
        lines = [f"{name} = argparse.ArgumentParser({made})"]
        lines += [f"{name}.set_defaults({text})" for owner, text, early in presets if owner == name and early]
        for flag, (owner, arguments) in zip("ab", declared, strict=True):
            lines += [f"{name}.add_argument('--{flag}', {arguments})"] if owner == name else []
        lines += [f"{name}.set_defaults({text})" for owner, text, early in presets if owner == name and not early]
        source += "\n".join(lines) + "\n"
    entries, names = both(source, "cfg:parser")
    assert sorted(entries) == ["--a", "--b"]
    for action in names["parser"]._actions[1:]:
        parse = names["parser"].parse_args
        assert_holds(entries[action.option_strings[0]], lambda w, p=parse, a=action: vars(p(w)).get(a.dest, ...))


OPTPARSE = {
    "": ["'a'", "False"],
    "type='int'": ["4", "'0x10'", "'010'"],
    "type=float": ["2", "'2'"],
    "choices=['a', 'b']": ["'b'"],
    "action='store_true'": ["False"],
    "action='count'": ["2"],
    "action='append', type='int'": ["[1]"],
}


@given(calls(OPTPARSE), calls(OPTPARSE), st.sampled_from(["", "parser.set_defaults(a=None)\n"]))
def test_optparse(first, second, later):
    source = (
        f"parser = optparse.OptionParser()\nparser.add_option('--a', {first})\nparser.add_option('--b', {second})\n"
    )
    entries, names = both(source + later, "cfg:parser")
    for name in "ab":
        assert_holds(entries[f"--{name}"], lambda words, name=name: vars(names["parser"].parse_args(words)[0])[name])


KEYS = {"": ["'a'", "None"], "type='bool'": ["True"], "type='linelist'": ["['a']"], "type=int": [], "type='float'": []}


@given(calls(ARGPARSE), calls(KEYS))
def test_pytest(flag, key):
    source = f"def pytest_addoption(p):\n  p.getgroup('g').addoption('--a', {flag})\n  p.addini('k', 'Help.', {key})\n"
    entries, names = both(source, "cfg:pytest_addoption")
    parser = Parser(_ispytest=True)
    names["pytest_addoption"](parser)
    assert_holds(entries["--a"], lambda words: vars(parser.parse(words)).get("a", ...))
    assert entries["k"].option.default == repr(parser._inidict["k"][2])


CLICK = {
    "": ["None", "'a'", "3", "lambda: 'made'"],
    "type=click.IntRange(1, 50)": ["'7'"],
    "type=click.Choice(['a', 'b'], case_sensitive=False)": ["'B'"],
    "type=click.Choice([1, 2])": ["2"],
    "type=click.Choice(list(Size))": ["Size.SMALL", "'LARGE'"],
    "type=click.Choice(Size, case_sensitive=False)": ["'small'"],
    "is_flag=True": ["True", "None"],
    "flag_value='up'": ["True"],
    "count=True": ["2"],
    "multiple=True": ["['a']"],
}
CONTEXTS = st.sampled_from(["{}", "{'auto_envvar_prefix': 'shop'}", "{'default_map': {'other': 1}}"])


@given(calls(CLICK, "envvar='A'"), calls(CLICK), st.sampled_from(["a", "b"]), CONTEXTS)
def test_click(first, second, destination, context):
    assume(destination == "b" or "click." not in first + second)  # or one would reject the values of the other
    source = f"@click.command(context_settings={context})\n@click.option('--a', {first})\n"
    source += f"@click.option('--b', {destination!r}, {second})\ndef main(**given): pass\n"
    entries, names = both(source, "cfg:main")
    for flag, name in (("--a", "a"), ("--b", destination)):
        assert_holds(entries[flag], lambda words, name=name: names["main"].make_context("x", words).params[name])


TYPER = {
    "": ["'a'", "3", "True", "None", "0.5"],
    "str": ["'a'", "...", "None"],
    "int": ["3", "'4'", "..."],
    "float": ["2"],
    "bool": ["True", "False"],
    "Optional[bool]": ["None"],
    "int | None": ["None", "5"],
    "list[int]": ["[]", "[1, '2']", "None", "..."],
    "Optional[list[str]]": ["None", "[]", "['a']"],
    "tuple[int, int]": ["(1, 2)"],
    "Size": ["Size.SMALL", "'l'", "..."],
    "Literal['a', 'b']": ["'b'"],
    "pathlib.Path": ["'out'", "pathlib.Path('out')", "None"],
}


@given(
    st.sampled_from([(kind, default) for kind, defaults in TYPER.items() for default in defaults]),
    st.sampled_from(["plain", "default", "annotated"]),
    st.sampled_from(["", "'--other', '-o', "]),
    st.sampled_from(["", "envvar='A'", "envvar=['A', 'B']", "min=1, max=50", "case_sensitive=False"]),
    CONTEXTS,
)
def test_typer(typed, style, spellings, extra, context):
    kind, default = typed
    start = f"my_Value: {kind}" if kind else "my_Value"
    parameter = f"{start} = typer.Option({default}, {spellings}{extra})"
    if style == "plain" and default != "...":
        parameter = f"{start} = {default}"
    elif style == "annotated" and kind:
        parameter = f"my_Value: Annotated[{kind}, typer.Option({spellings}{extra})] = {default}".removesuffix(" = ...")
    source = f"app = typer.Typer(context_settings={context})\n@app.command()\ndef main({parameter}): return my_Value\n"
    entries, names = both(source, "cfg:app")
    command = typer.main.get_command(names["app"])
    (entry,) = entries.values()
    assert entry.option.flags == (*command.params[0].opts, *command.params[0].secondary_opts)
    assert_holds(entry, lambda words: command.main(words, "x", standalone_mode=False))


ABSL = {
    "string('a', {}, 'Help.'": ["None", "'a'", "''"],
    "bool('a', {}, 'Help.'": ["None", "False", "'t'"],
    "integer('a', {}, 'Help.', 1, 50": ["None", "'0x10'"],
    "list('a', {}, 'Help.'": ["None", "'a, b'", "[]"],
    "enum('a', {}, ['x', 'y'], 'Help.'": ["None", "'y'"],
    "enum('a', {}, ['x', 'y'], 'Help.', case_sensitive=False": ["'Y'"],
    "enum_class('a', {}, Size, 'Help.'": ["None", "'small'"],
    "enum_class('a', {}, Size, 'Help.', case_sensitive=True": ["Size.LARGE"],
    "multi_integer('a', {}, 'Help.'": ["None", "5"],
}


@pytest.mark.filterwarnings("ignore:Flag --a has a non-None default")
@given(
    st.sampled_from([call.format(default) for call, defaults in ABSL.items() for default in defaults]),
    st.sampled_from(["", "flags.mark_flag_as_required('a', V)", "flags.mark_flags_as_required(['a'], V)"]),
    st.sampled_from(["", "V.set_default('a', None)"]),
)
def test_absl(call, requiring, later):
    source = f"V = flags.FlagValues()\nflags.DEFINE_{call}, flag_values=V)\n{later}\n{requiring}\n"

    def parse(words):
        names = {"__name__": "cfg"}
        exec(HEAD + source, names)
        assert isinstance(names["V"], flags.FlagValues)
        names["V"](["x", *words])
        value = names["V"].a
        return names["V"]["a"].serializer.serialize(value) if isinstance(value, names["Size"]) else value

    assert_holds(both(source)[0]["a"], parse)


OSLO = {
    "StrOpt('a'": ["'x'", "''", "3"],
    "StrOpt('a', choices=['x', 'y']": ["'x'"],
    "StrOpt('a', choices=['x', 'y'], ignore_case=True": ["'X'"],
    "StrOpt('a', quotes=True": ["'\"x\"'"],
    "BoolOpt('a'": ["False", "'on'"],
    "IntOpt('a', min=1": ["'4'"],
    "FloatOpt('a'": ["2"],
    "PortOpt('a'": ["80"],
    "ListOpt('a'": ["'x, y'", "['x']"],
    "DictOpt('a'": ["{'x': 1}"],
    "MultiStrOpt('a'": ["['x']"],
}


@given(calls(OSLO, "required=True"))
def test_oslo(call):
    entries, names = both(f"opts = [cfg.{call})]\ndef list_opts(): return [(None, opts)]\n")

    def parse(words):
        conf = cfg.ConfigOpts()
        conf.register_opts(names["opts"])
        conf(words, default_config_files=[], default_config_dirs=[])
        return conf.a

    assert_holds(entries["a"], parse)


#: Ways to read the setting `SHOP_A` into `A`, with a fallback.
DJANGO = [
    "A = getattr(settings, 'SHOP_A', {})",
    "A = option('A', {})",
    "A = getattr(settings, 'SHOP_A', None) or {}",
    "A = getattr(settings, 'SHOP_A', getattr(settings, 'SHOP_OLD', {}))",
    "A = settings.SHOP_A if hasattr(settings, 'SHOP_A') else {}",
    "A = bool(getattr(settings, 'SHOP_A', {}))",
    "A = settings.SHOP_A = getattr(settings, 'SHOP_A', {})",
    "if not hasattr(settings, 'SHOP_A'):\n    setattr(settings, 'SHOP_A', {})\nA = settings.SHOP_A",
    "A = getattr(settings, 'SHOP', dict()).get('a', {})",
    "conf = getattr(settings, 'SHOP', dict())\nA = conf.get('a', {})",
    "A = getattr(settings, 'TIME_ZONE', {})",
]


@given(
    st.sampled_from(DJANGO),
    st.sampled_from(["None", "True", "0", "20", "'a'", "['a']", "2 * 3"]),
    st.sampled_from(["", "settings.SHOP_A = 5", "setattr(settings, 'SHOP_A', 5)", "_A = option('A', 5)"]),
)
def test_django(form, fallback, earlier):
    assume(not form.format(fallback).endswith("or True"))  # no setting could change that
    source = (
        "from django.conf import settings\ndef option(name, other): return getattr(settings, f'SHOP_{name}', other)\n"
    )
    source += f"{earlier}\n{form.format(fallback)}\n"

    def configured(line=""):
        holder = django.conf.UserSettingsHolder(global_settings)
        exec(line, {}, vars(holder))
        return mock.patch.object(django.conf, "settings", holder)

    with configured():
        entries, names = both(source)
    entry = entries["A"]
    assert entry.option.default in (None, repr(names["A"]))
    assert not entry.option.required
    line = python_line(entry)
    if entry.option.key and PLACEHOLDER not in line:
        with configured(line):
            exec(source, names)
        assert repr(names["A"]) == copied_value(entry)


STARLETTE = {
    "": ["None", "'a'", "3"],
    "cast=bool": ["None", "True", "'TRUE'", "0", "'yes'"],
    "cast=int": ["None", "'12'", "2.5", "True"],
    "cast=float": ["2", "'0.5'"],
    "cast=str": ["7", "''"],
    "cast=list": ["'ab'"],
    "cast=Size": ["'s'", "Size.LARGE"],
    "cast=lambda text: text.split(',')": ["'a,b'", "None"],
    "cast=CommaSeparatedStrings": ["'a, b'"],
}


@given(
    calls(STARLETTE),
    st.sampled_from(["", "None", "env_prefix='SHOP_'", "None, os.environ, 'X'"]),
    st.sampled_from(["config", "config.get"]),
)
def test_starlette(arguments, made, callee):
    source = (
        "import os\nfrom starlette.config import Config\nfrom starlette.datastructures import CommaSeparatedStrings\n"
    )
    source += f"config = Config({made})\n"
    assert_calls_agree(reading_of_source, HEAD + source, [f"{callee}('V', {arguments})"])
