"""Options, beside the commands that typer makes."""

import pytest
import typer
from option_checks import by_name, summary, warnings_of

from sphinx_configdoc import ConfigDocError

APPS = """
    from typing import Annotated
    import typer
    Verbose = Annotated[int, typer.Option("--verbose", "-v", count=True, rich_help_panel="Output")]
    app = typer.Typer(add_completion=False, context_settings={"auto_envvar_prefix": "SHOP"})
    users, extra = typer.Typer(), typer.Typer()
    app.add_typer(users, name="users")
    app.add_typer(users, name="u", hidden=True)
    app.add_typer(extra)
    @app.callback()
    def main(ctx: typer.Context, verbose: Verbose = 0): ...
    @users.command("add")
    def add_user(
        name: str,
        home: str = typer.Argument("here", help="Where."),
        age: int = typer.Option(..., min=1, max=99, help="In years."),
        trace: bool = typer.Option(False, hidden=True),
    ): ...
    @extra.command()
    def clean_up(
        # Only say what would go.
        dry_run: bool = False,
        jobs: Annotated[int, typer.Option(default_factory=lambda: 2, show_default="a few")] = ...,
    ): ...
"""


@pytest.mark.parametrize("target", ["cfg", "cfg:app"])
def test_apps_callbacks_and_both_styles(read, reading, run, target):
    assert not reading(APPS, target).problems
    options = read(APPS, target)
    assert summary(options, "group", "default", "required", "line") == {
        "--verbose": ("Output", "0", False, 10),
        "--age": ("users add", None, True, 15),
        "--dry-run": ("clean-up", "False", False, 21),
        "--jobs": ("clean-up", "2", False, 22),
    }
    assert [variable.name for variable in options["--age"].env] == ["SHOP_USERS_ADD_AGE"]
    assert options["--age"].constraints == {"minimum": 1, "maximum": 99}
    assert options["--dry-run"].description == "Only say what would go."
    assert options["--jobs"].default_text == "a few"
    command = typer.main.get_command(run().app)
    assert set(command.commands) == {"clean-up", "users", "u"}
    assert read(APPS, "cfg:extra")["--jobs"].env[0].name == "SHOP_CLEAN_UP_JOBS"


@pytest.mark.parametrize("target", ["cfg", "cfg:main"])
def test_a_function_that_is_run(read, target):
    source = """
        import typer
        def main(name: str, greeting: str = "Hello", pin: str = typer.Option("hunter2", hide_input=True)):
            text = greeting + name
        if __name__ == "__main__":
            typer.run(main)
    """
    options = read(source, target)
    assert summary(options, "default", "hidden") == {"--greeting": ("'Hello'", False), "--pin": (None, True)}
    assert "hunter2" not in repr(options)


def test_apps_and_commands_of_other_modules(reading):
    files = {
        "shop/__init__.py": "",
        "shop/users.py": "import typer\napp = typer.Typer()\n@app.command()\ndef add(age: int = 1): ...\n",
        "shop/serving.py": "class Serve:\n    def __init__(self, port: int = 80): ...\n",
        "shop/cli.py": """
            import plugins, typer
            from . import serving, users
            class App(typer.Typer): ...
            app = App()
            app.add_typer(users.app, name="users")
            app.add_typer(plugins.app)
            app.command()(serving.Serve)
            @app.command()
            def sell(level: plugins.Level = 1): ...
        """,
    }
    found = reading("", "shop.cli:app", files)
    assert {name: entry.option.group for name, entry in by_name(found).items()} == {
        "--age": "users add",
        "--port": "serve",
    }
    assert warnings_of(found) == [(6, "incomplete"), (9, "incomplete")]


@pytest.mark.parametrize(
    "command",
    [
        "import typer\napp = typer.Typer()\n@app.command()\ndef serve(port: int = 80): ...\n",
        "import click\n@click.command()\n@click.option('--port', default=80)\ndef app(port): ...\n",
    ],
)
def test_a_function_has_only_the_commands_that_it_uses(read, command):
    source = command + "def table():\n    return {'size': 3}\ndef main():\n    app()\ndef start():\n    main()\n"
    assert list(read(source, "cfg:table")) == ["size"]
    assert list(read(source, "cfg:main")) == list(read(source, "cfg:start")) == ["--port"]


def test_a_function_that_runs_another(read):
    source = "import typer\ndef serve(port: int = 80): ...\ndef main():\n    typer.run(serve)\n"
    assert list(read(source, "cfg:main")) == ["--port"]


def test_an_app_from_an_unread_factory_is_no_dict_and_no_option(read):
    source = "import apps\nA = 1\napp = apps.make(help='Serves.')\n@app.command()\ndef serve(port: int = 80): ...\n"
    assert list(read(source)) == ["A"]
    with pytest.raises(ConfigDocError, match=r"made by apps\.make, which cannot be read"):
        read(source, "cfg:app")
