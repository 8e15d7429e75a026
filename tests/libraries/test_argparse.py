"""Options, beside what argparse and optparse parse."""

from itertools import product

import pytest
from option_checks import by_name, pasted, summary, warnings_of
from support import reading_of, write_files

KINDS = [
    *(f"type={kind}" for kind in ("None", "int", "float", "doubled")),
    *(f"action={action!r}" for action in ("store_true", "store_false", "count", "append", "extend")),
    "action='store_const', const=9",
    "action=argparse.BooleanOptionalAction",
    "nargs='?'",
    "nargs='+', type=int",
    "choices=['4', '5']",
]
GIVEN = ["", ", default=None", ", default='4'", ", default=0", ", default=True", ", default=['a']"]


def test_each_action_with_each_default(reading, run):
    lines = [f"parser.add_argument('--o{n}', {kind}{given})" for n, (kind, given) in enumerate(product(KINDS, GIVEN))]
    setup = "import argparse\ndef doubled(text):\n    return text * 2\nparser = argparse.ArgumentParser()\n"
    entries = by_name(reading(setup + "\n".join(lines)))
    parser = run().parser
    real = vars(parser.parse_args([]))
    assert {name: entry.option.default for name, entry in entries.items()} == {
        f"--{name}": repr(value) for name, value in real.items()
    }
    assert [entry.option.flags for entry in entries.values()] == [tuple(a.option_strings) for a in parser._actions[1:]]
    copied = {name: line for name, entry in entries.items() if (line := pasted(entry))}
    assert len(copied) > 15
    for name, (words, value) in copied.items():
        assert repr(getattr(parser.parse_args(words), name[2:])) == value


def test_later_defaults_parents_and_subcommands(read, run):
    source = """
        import argparse
        def build():
            common = argparse.ArgumentParser(add_help=False)
            common.add_argument("-q", action="store_true")
            parser = argparse.ArgumentParser(prog="shop", argument_default=1)
            parser.set_defaults(early=2, kept=0)
            parser.add_argument("--general")
            parser.add_argument("--early", help="For %(prog)s, 100%% (%(default)03d).")
            parser.add_argument("--kept", default=3)
            parser.add_argument("--late", default=3, dest="tardy")
            parser.add_argument("--secret", help=argparse.SUPPRESS)
            parser.set_defaults(tardy=4)
            commands = parser.add_subparsers()
            for name in ("buy", "sell"):
                command = commands.add_parser(name, parents=[common])
                command.add_argument("item", help="What.")
            either = command.add_argument_group("Price").add_mutually_exclusive_group()
            either.add_argument("--at", type=int, choices=range(1, 10))
            return parser
    """
    options = read(source, "cfg:build")
    parser = run().build()
    real = parser.parse_args(["sell", "hat"])
    assert summary(options, "default", "group", "key") == {
        "--general": (repr(real.general), None, None),
        "--early": (repr(real.early), None, None),
        "--kept": (repr(real.kept), None, None),
        "--late": (repr(real.tardy), None, None),
        "-q": (repr(real.q), "buy", None),
        "sell.-q": (repr(real.q), "sell", "-q"),
        "--at": (repr(real.at), "sell: Price", None),
    }
    assert options["--early"].description == "For shop, 100% (002)."
    assert options["--early"].description in parser.format_help()
    assert options["--at"].constraints == {"minimum": 1, "maximum": 9}


@pytest.mark.parametrize("target", ["cfg", "cfg:Parser", "cfg:parser"])
def test_a_subclass_and_a_helper(read, run, target):
    source = """
        import argparse, os
        SIZE = 8
        class Parser(argparse.ArgumentParser):
            def __init__(self):
                super().__init__(prog="shop")
                self.number("--size", SIZE, "How big.")
                self.add_argument("--port", type=int, default=os.environ.get("PORT", "80"))
            def number(self, flag, default, help):
                self.add_argument(flag, type=int, default=default, help=help)
        parser = Parser()
    """
    options = read(source, target)
    real = run().parser.parse_args([])
    assert summary(options, "default", "line", "expression") == {
        "--size": (repr(real.size), 6, "SIZE"),
        "--port": (repr(real.port), 7, 'os.environ.get("PORT", "80")'),
    }
    assert [(variable.name, variable.other_text) for variable in options["--port"].env] == [("PORT", "integer")]


def test_a_method_under_another_name_and_a_changed_action(read):
    source = """
        import argparse, functools
        def add_options(parser):
            add = parser.add_argument
            number = functools.partial(parser.add_argument, type=int)
            number("--rows", default="2")
            action = add("--cols", default=1)
            action.default = 3
            add("--old").help = argparse.SUPPRESS
    """
    assert summary(read(source, "cfg:add_options"), "default") == {"--rows": ("2",), "--cols": (None,)}


def test_what_is_open_is_not_stated(read):
    source = """
        import sys
        def add_options(parser):
            parser.add_argument("--on", dest="light", action="store_true")
            parser.add_argument("--off", dest="light", action="store_false")
            parser.add_argument("--name", required=True, help=f"Such as {sys.platform}" + ".")
            parser.add_argument("--shell", default="sh", help="By default %(default)s.")
            if sys.platform == "win32":
                parser.set_defaults(shell="cmd")
                parser.add_argument("--pager", default="more")
            else:
                parser.add_argument("--pager", default="less")
    """
    options = read(source, "cfg:add_options")
    assert [name for name, option in options.items() if option.default] == ["--on"]
    assert options["--name"].required
    assert options["--name"].description == "Such as …."
    assert options["--shell"].description == "By default …."


def test_options_that_cannot_be_read_are_reported(reading):
    source = """
        import argparse, plugins
        parser = argparse.ArgumentParser(parents=[plugins.parser])
        parser.add_argument("--a")
        parser.add_argument(plugins.FLAG)
        plugins.extend(parser)
    """
    assert warnings_of(reading(source)) == [(2, "incomplete"), (4, "incomplete"), (5, "incomplete")]


def test_a_hidden_default_stays_out_of_the_help(read):
    source = """
        def add_options(parser):
            parser.add_argument("--token", default="swordfish", help="By default %(default)s.")
    """
    options = read(source, "cfg:add_options", hide_values=["--token"])
    assert options["--token"].hidden
    assert "swordfish" not in repr(options)


def test_a_command_of_djangos(read):
    source = """
        from django.core.management.base import BaseCommand
        class Command(BaseCommand):
            def add_arguments(self, parser):
                parser.add_argument("--days", default=7)
            def handle(self, **options):
                pass
    """
    assert summary(read(source, "cfg:Command"), "default") == {"--days": ("7",)}


def test_what_a_program_does_after_parsing_is_not_reported(reading):
    source = """
        import argparse, plugins
        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument("--steps", default=1)
            parser.add_argument(dest="files", nargs="*")
            given = parser.parse_args()
            plugins.run(parser, given)
            for step in range(10**9):
                given.steps = step
    """
    found = reading(source, "cfg:main")
    assert (list(by_name(found)), found.problems) == (["--steps"], ())


@pytest.mark.parametrize("step", ["build", "begin"])
def test_a_parser_that_is_built_after_another_has_parsed(read, step):
    source = f"""
        import argparse
        def build():
            argparse.ArgumentParser().add_argument("--late", default=1)
        def go_on():
            build()
        def begin():
            go_on()
        def main():
            first = argparse.ArgumentParser()
            first.add_argument("--early", default=1)
            first.parse_args([])
            {step}()
    """
    assert list(read(source, "cfg:main")) == ["--early", "--late"]


def test_a_subclass_of_optparses_parser_with_option_objects(read, run):
    source = """
        import optparse
        QUIET = optparse.make_option("--quiet", action="store_true")
        class Parser(optparse.OptionParser):
            def __init__(self):
                super().__init__(option_list=[optparse.make_option("--size", type=int, default=2)])
                self.add_options([QUIET])
                self.set_defaults(quiet=False)
    """
    options = read(source, "cfg:Parser")
    real = vars(run().Parser().get_default_values())
    assert summary(options, "default") == {f"--{name}": (repr(real[name]),) for name in real}


def test_optparse(reading, run):
    source = """
        import optparse
        parser = optparse.OptionParser()
        parser.add_option("-n", type="int", default="3", help="Copies [%default].")
        parser.add_option("--loud", action="store_true")
        group = optparse.OptionGroup(parser, "Paper")
        group.add_option("--wide", dest="wide", action="store_true", default=True)
        group.add_option("--narrow", dest="wide", action="store_false", default=False)
        group.add_option("--tray", help=optparse.SUPPRESS_HELP)
        parser.add_option_group(group)
    """
    entries = by_name(reading(source))
    parser = run().parser
    assert list(entries) == ["-n", "--loud", "--wide", "--narrow"]
    assert entries["-n"].option.description in parser.format_help()
    assert entries["--wide"].option.group == "Paper"
    for name, entry in entries.items():
        destination = parser.get_option(name).dest
        assert entry.option.default == repr(getattr(parser.parse_args([])[0], destination))
        words, value = pasted(entry)
        assert repr(getattr(parser.parse_args(words)[0], destination)) == value


def test_an_object_that_the_parser_fills_is_no_longer_known(read):
    source = """
        import argparse
        class Given:
            port = 1
        _given = Given()
        _parser = argparse.ArgumentParser()
        _parser.add_argument("--port", type=int)
        _parser.parse_args(["--port", "2"], namespace=_given)
        # The port in use.
        PORT = _given.port
    """
    assert read(source)["PORT"].default is None


def test_a_target_lists_no_options_of_another_librarys_command(read):
    source = """
        import argparse, click
        @click.command()
        @click.option("--theirs")
        def main(theirs):
            pass
        parser = argparse.ArgumentParser()
        parser.add_argument("--ours")
    """
    assert (list(read(source, "cfg:parser")), list(read(source, "cfg:main"))) == (["--ours"], ["--theirs"])


def test_a_flag_that_takes_a_text_is_no_bool(read):
    source = """
        def add_options(parser):
            parser.add_argument("--banner", default=False)
            parser.add_argument("--shape", type=lambda text: text.split(), default=False)
    """
    assert summary(read(source, "cfg:add_options"), "type") == {"--banner": ("str",), "--shape": (None,)}


def test_a_flag_that_replaces_another(read, run):
    source = """
        import argparse
        parser = argparse.ArgumentParser(conflict_handler="resolve", add_help=False)
        parser.add_argument("-p", "--port", default=1)
        parser.add_argument("--rows", default=2)
        parser.add_argument("-p", "--rows", default=3)
    """
    stated = list(summary(read(source), "flags", "default").values())
    assert stated == [(tuple(action.option_strings), repr(action.default)) for action in run().parser._actions]


def test_a_marker_that_another_package_exports_hides_a_flag(read):
    source = """
        import configargparse
        def add(parser):
            parser.add_argument("--new", help="New.")
            parser.add_argument("--old", help=configargparse.SUPPRESS)
    """
    assert list(read(source, "cfg:add")) == ["--new"]


def test_a_helper_that_is_too_costly_is_reported_although_the_target_parses(reading):
    source = """
        import argparse
        def add(parser, *flags, **keywords):
            for _ in range(900):
                for _ in range(900):
                    for _ in range(900):
                        pass
            parser.add_argument(*flags, **keywords)
        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument("--port")
            add(parser, "--app", default="", help="The app.")
            parser.parse_args()
    """
    assert [(problem.line, problem.code) for problem in reading(source, "cfg:main").problems] == [(11, "incomplete")]


def test_no_default_is_stated_where_a_loop_edits_the_actions(read, run):
    source = """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("--port", default=1)
        for action in parser._actions:
            action.default = 2
    """
    assert (read(source)["--port"].default, run().parser.parse_args([]).port) == (None, 2)


def test_the_work_of_a_program_after_it_has_parsed_its_arguments_gives_no_warning(tmp_path):
    source = """import argparse
def work(arguments):
    for turn in range(10**6):
        print(turn * 2)
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", default=80)
    work(parser.parse_args())
    work(None)
"""
    write_files(tmp_path, {"cfg.py": source})
    reading = reading_of(tmp_path, "cfg:main")
    assert ([(entry.option.name, entry.option.default) for entry in reading.entries], reading.problems) == (
        [("--port", "80")],
        (),
    )


@pytest.mark.parametrize(
    ("converter", "choices"), [("Mode", ("quick", "slow")), ("lambda text: Mode[text]", ("FAST", "SAFE"))]
)
def test_the_members_of_an_enum_are_offered_as_the_parser_takes_them(reading, run, converter, choices):
    source = "import argparse, enum\nclass Mode(enum.Enum):\n    FAST = 'quick'\n    SAFE = 'slow'\n"
    source += f"parser = argparse.ArgumentParser()\nparser.add_argument('--mode', type={converter}, choices=list(Mode))"
    assert by_name(reading(source))["--mode"].option.choices == choices
    module = run()
    assert [module.parser.parse_args(["--mode", text]).mode for text in choices] == list(module.Mode)
