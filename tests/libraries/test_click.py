"""Options, beside what click parses."""

import os
import subprocess
import sys
from functools import partial
from unittest import mock

import click
import pytest
from click.testing import CliRunner
from option_checks import FAILS, assert_variable_holds, by_name, pasted, summary, warnings_of

from sphinx_configdoc.content.entry import rows_of

KINDS = {
    "'--o{n}'": [None, "a", 3, 0.5, True],
    "'--o{n}', type=int": [None, "4", 4],
    "'--o{n}', type=click.FLOAT": [4],
    "'--o{n}', type=bool": ["off"],
    "'--o{n}', type=click.IntRange(1, 50)": ["7"],
    "'--o{n}', type=click.Choice(['a', 'b'])": [None, "b"],
    "'--o{n}', type=click.Path()": ["out"],
    "'--o{n}', is_flag=True": [False, True],
    "'--o{n}/--no-o{n}'": [None, True],
    "'--o{n}', count=True": [],
    "'--o{n}', multiple=True": [["a"], (1, 2)],
    "'--o{n}', nargs=2, type=int": [("1", 2)],
}


def outcome(command, name, words=(), **environment):
    with mock.patch.dict(os.environ, environment, clear=True):
        try:
            return repr(command.make_context("shop", list(words)).params[name])
        except click.ClickException:
            return FAILS


def test_each_kind_of_option_with_each_default(reading, run):
    given = [(kind, extra) for kind, values in KINDS.items() for extra in ("", *(f", default={v!r}" for v in values))]
    calls = [kind.format(n=n) + extra for n, (kind, extra) in enumerate(given)]
    source = "import click\n@click.command(context_settings={'auto_envvar_prefix': 'shop'})\n"
    source += "".join(f"@click.option({call})\n" for call in calls) + "def main(**given):\n    pass\n"
    entries = by_name(reading(source, "cfg:main"))
    command = run().main
    assert [entry.option.flags for entry in entries.values()] == [(*p.opts, *p.secondary_opts) for p in command.params]
    lines = 0
    for name, entry in entries.items():
        real = partial(outcome, command, name[2:])
        assert entry.option.default == real(), calls[int(name[3:])]
        assert_variable_holds(entry.option.env[0], real)
        if line := pasted(entry):
            words, value = line
            assert (real(**dict([words[1].split("=")])) if words[0] == "export" else real(words)) == value
            lines += 1
    assert lines > 15


GROUP = """
    import functools
    import click
    verbose = click.option("-v", "--verbose", is_flag=True)
    def priced(function):
        @click.option("--price", type=click.FloatRange(0, min_open=True), default=1.5)
        @functools.wraps(function)
        def wrapper(**given):
            return function(**given)
        return wrapper
    @click.group()
    @click.version_option("1.0")
    @click.option("--token", envvar=["KEY", "TOKEN"], required=True)
    @click.option("--trace", hidden=True)
    def shop(**given):
        pass
    @shop.command()
    @verbose
    @priced
    @click.argument("item", default="hat")
    def buy_now(**given):
        print(given["price"])
    @click.command
    @verbose
    def other(verbose):
        pass
    shop.add_command(other, "sell")
    def main():
        shop(auto_envvar_prefix="SHOP")
"""


@pytest.mark.parametrize("target", ["cfg", "cfg:shop"])
def test_groups_and_shared_decorators(read, run, target):
    options = read(GROUP, target)
    assert {name: (option.group, [v.name for v in option.env]) for name, option in options.items()} == {
        "--version": (None, []),
        "--token": (None, ["KEY", "TOKEN", "SHOP_TOKEN"]),
        "--verbose": ("buy-now", ["SHOP_BUY_NOW_VERBOSE"]),
        "--price": ("buy-now", ["SHOP_BUY_NOW_PRICE"]),
        "sell.--verbose": ("sell", ["SHOP_SELL_VERBOSE"]),
    }
    assert options["--token"].required
    assert options["--price"].constraints == {"exclusive_minimum": 0}
    environment = {"SHOP_TOKEN": "t", "SHOP_BUY_NOW_PRICE": "2"}
    result = CliRunner().invoke(run().shop, ["buy-now"], env=environment, auto_envvar_prefix="SHOP")
    assert result.output == "2.0\n"


def test_choices_and_deprecation(read, run):
    source = """
        import enum, click
        class Size(enum.Enum):
            SMALL = 1  # For one.
            LARGE = 2  # For a crowd.
        @click.command()
        @click.option("--size", type=click.Choice(Size, case_sensitive=False), deprecated="Use --seats.")
        def main(size):
            pass
    """
    assert summary(read(source, "cfg:main"), "choices", "choice_descriptions", "deprecated") == {
        "--size": (("small", "large"), ("For one.", "For a crowd."), "Use --seats.")
    }
    assert outcome(run().main, "size", ["--size=large"]) == "<Size.LARGE: 2>"


def test_a_subclass_of_a_group_with_option_objects(reading, run):
    source = """
        import click
        class Extra(click.Option):
            pass
        class Shop(click.Group):
            def __init__(self):
                super().__init__(params=[click.Option(["--rows"], default=2), Extra(["--cols"])])
                self.add_command(click.Command("buy", params=[click.Option(["-n"], default=1)]))
        shop = Shop()
        @shop.command()
        @click.option("--all", is_flag=True)
        def sell(all):
            pass
    """
    found = reading(source, "cfg:shop")
    groups = {name: entry.option.group for name, entry in by_name(found).items()}
    assert groups == {"--rows": None, "-n": "buy", "--all": "sell"}
    assert list(run().shop.commands) == ["buy", "sell"]
    assert warnings_of(found) == [(6, "incomplete")]


def test_options_that_cannot_be_read_are_reported(reading):
    source = """
        import click, plugins
        @click.group()
        @plugins.log_level()
        @click.option("--a")
        def main(**given):
            pass
        main.add_command(plugins.command)
    """
    found = reading(source, "cfg:main")
    assert list(by_name(found)) == ["--a"]
    assert sorted(warnings_of(found)) == [(3, "incomplete"), (7, "incomplete")]


def test_an_option_behind_a_wrapper_keeps_its_line_and_its_expression(read):
    source = """
        import click
        class Duration(click.ParamType):
            def convert(self, value, param, ctx):
                return int(value)
        def option(*flags, **more):
            return click.option(*flags, show_envvar=True, **more)
        @click.command()
        @option("--wait", type=Duration(), default=5 * 6)
        @option("--fast", is_flag=True, default=True)
        def main(wait, fast):
            pass
    """
    assert summary(read(source, "cfg:main"), "expression", "line") == {"--wait": ("5 * 6", 8), "--fast": ("True", 9)}


def test_a_hidden_flag_takes_no_name_from_a_shown_one(read):
    source = """
        import click
        @click.group()
        @click.option("--size", default=1, hidden=True)
        def cli(size): ...
        @cli.command(hidden=True)
        @click.option("--size", default=2)
        def debug(size): ...
        @cli.command()
        @click.option("--size", default=3)
        def serve(size): ...
    """
    assert {name: option.default for name, option in read(source, "cfg:cli").items()} == {"--size": "3"}


MAPPED = """
    import click, shutil, stored
    SETTINGS = dict(auto_envvar_prefix="SHOP", max_content_width=shutil.get_terminal_size().columns, {settings})
    @click.group(context_settings=SETTINGS)
    @click.pass_context
    def cli(ctx):
        {body}
    @cli.command()
    @click.option("--port", default=80)
    @click.option("--rows", default=2)
    def serve(port, rows): ...
    if __name__ == "__main__":
        cli({keywords})
"""


@pytest.mark.parametrize(
    ("place", "code", "expected"),
    [
        ("settings", "default_map={'serve': {'port': '81'}}", ["81", "2"]),
        ("keywords", "default_map={'serve': {'port': 81}}", ["81", "2"]),
        ("keywords", "default_map=stored.load()", [None, None]),
        ("body", "ctx.default_map = {'serve': {'port': 81}}", [None, "2"]),
        ("body", "ctx.default_map = stored.load()", [None, None]),
    ],
)
def test_a_default_map(read, place, code, expected):
    options = read(MAPPED.format(**{"settings": "", "body": "pass", "keywords": "", place: code}), "cfg:cli")
    assert [option.default for option in options.values()] == expected
    assert options["--port"].env[0].name == "SHOP_SERVE_PORT"


@pytest.mark.parametrize(
    "text",
    [
        "'Use {name} now.'.format(name=nearest())",
        "'Use {:.2f} now.'.format(nearest())",
        "'Use %s now.' % sys.platform",
        "'Use %(n)d now.' % {'n': nearest()}",
        "' '.join(['Use', nearest(), 'now.'])",
        "textwrap.dedent(f' Use {nearest()} now.').strip()",
    ],
)
def test_a_help_text_with_an_unknown_part(read, text):
    source = f"""
        import click, sys, textwrap
        from mirrors import nearest
        @click.command()
        @click.option("--mirror", help={text})
        def main(mirror): ...
    """
    assert read(source, "cfg:main")["--mirror"].description == "Use … now."


def test_words_for_a_default_are_shown_unless_it_is_hidden(reading):
    source = """
        import click
        @click.command()
        @click.option("--jobs", type=int, show_default="one for each core")
        @click.option("--pin", default="hunter2", hide_input=True, show_default="hunter2")
        def main(jobs, pin): ...
    """
    entries = by_name(reading(source, "cfg:main"))
    assert rows_of(entries["--jobs"])[0].as_phrase() == ["Default: ", "one for each core"]
    assert "hunter2" not in repr(entries)


SERVE = {
    "click": "import click\n@click.command()\n@click.option('--port', default=80)\ndef main(port):\n    print(port)\n",
    "typer": "import typer\nmain = typer.Typer()\n@main.command()\ndef serve(port: int = 80):\n    print(port)\n",
}


@pytest.mark.parametrize(
    ("library", "start"),
    [
        ("click", "from .cli import main\nif __name__ == '__main__':\n    main({})"),
        ("click", "from shop import cli\ncli.main.main({})"),
        ("click", "def start():\n    from .cli import main as run\n    run({})\nstart()"),
        ("typer", "if __name__ == '__main__':\n    from . import cli\n    cli.main({})"),
    ],
)
def test_settings_that_another_module_starts_the_command_with(read, tmp_path, library, start):
    files = {
        "shop/__init__.py": "",
        "shop/cli.py": SERVE[library],
        "shop/other.py": SERVE[library],
        "shop/__main__.py": start.format("auto_envvar_prefix='SHOP', default_map={'port': 81}"),
    }
    for target in ("shop.cli:main", "shop.cli", "shop.__main__"):
        option = read("", target, files=files)["--port"]
        assert (option.default, [variable.name for variable in option.env]) == ("81", ["SHOP_PORT"])
    assert summary(read("", "shop:@env"), "default") == {"SHOP_PORT": ("81",)}
    assert summary(read("", "shop.other:main"), "default", "env") == {"--port": ("80", ())}
    for environment, port in (({}, b"81"), ({"SHOP_PORT": "82"}, b"82")):
        assert subprocess.check_output([sys.executable, "-m", "shop"], cwd=tmp_path, env=environment).strip() == port


def test_a_command_in_two_groups_has_the_variables_of_each(read):
    source = """
        import click, names
        @click.group(context_settings={"auto_envvar_prefix": "SHOP"})
        def cli(): ...
        @cli.group()
        def old(): ...
        @old.command()
        @click.option("--port")
        def serve(port): ...
        cli.add_command(serve)
        @cli.command(names.pick())
        @click.option("--rows")
        def show(rows): ...
    """
    variables = [[variable.name for variable in option.env] for option in read(source, "cfg:cli").values()]
    assert variables == [["SHOP_OLD_SERVE_PORT"], ["SHOP_SERVE_PORT"], []]


@pytest.mark.parametrize("members", ["{'buy': buy, 'x': plugins.x}", "[buy, plugins.x]"])
def test_subcommands_that_a_group_is_made_with(reading, members):
    source = f"""
        import click, plugins
        buy = click.Command("buy", params=[click.Option(["-n"], default=1)])
        cli = click.Group(commands={members})
    """
    found = reading(source, "cfg:cli")
    assert [(entry.option.name, entry.option.group) for entry in found.entries] == [("-n", "buy")]
    assert warnings_of(found) == [(3, "incomplete")]


def test_a_prefix_that_cannot_be_known_is_warned_of(reading):
    source = """
        import click, socket
        @click.command(context_settings={"auto_envvar_prefix": socket.gethostname()})
        @click.option("--port")
        @click.option("--host")
        def main(port, host): pass
    """
    (problem,) = reading(source).problems
    assert "give the hint env_prefix" in problem.message
