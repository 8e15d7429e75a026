"""Flags, beside what absl registers."""

import pytest
from absl import flags
from option_checks import by_name, defaults, pasted

from sphinx_configdoc.content.copied_lines import PLACEHOLDER, copied_value, python_line


def test_flags_defaults_and_choices(read, run):
    source = """
        from absl import flags
        VALUES = flags.FlagValues()
        LIMIT = 4
        flags.DEFINE_integer("limit", LIMIT, "Most.", flag_values=VALUES)
        _MODE = flags.DEFINE_enum("mode", "a", ["a", "b"], "Which.", flag_values=VALUES)
        flags.DEFINE_bool(name="dry-run", default=False, help="Pretend.", flag_values=VALUES)
    """
    options = read(source)
    values = run().VALUES
    assert isinstance(values, flags.FlagValues)
    assert defaults(options) == [(name, values[name].default) for name in values]
    assert options["mode"].choices == ("a", "b")


def test_a_flag_that_is_marked_as_required(read):
    source = "from absl import flags\nflags.DEFINE_string('a', None, 'A.')\nflags.mark_flags_as_required(['a'])\n"
    assert read(source)["a"].required


DEFAULTS = {
    "string": [None, "a b"],
    "bool": [None, True, "f", 0],
    "integer": [None, 3, "0x10"],
    "float": [1, "2.5"],
    "list": [None, "", "a, b", ["a", "b"], ["a,b"], [1]],
    "spaceseplist": ["a b", ["a"]],
    "multi_string": [None, "a", ["a"], ("a", "b")],
    "multi_integer": [5, ["6", 7]],
    "multi_float": [1],
}
ENUMS = [
    "enum({name}, 'b', ['a', 'b']",
    "enum({name}, None, ['a', 'b']",
    "multi_enum({name}, 'b', ['a', 'b']",
    "enum_class({name}, 'dark', Shade",
    "enum_class({name}, Shade.PALE, Shade",
    "multi_enum_class({name}, [Shade.PALE], Shade",
]
SHADES = (
    "import enum\nfrom absl import flags\nV = flags.FlagValues()\nclass Shade(enum.Enum):\n  DARK = 1\n  PALE = 2\n"
)


def test_each_kind_of_flag_with_each_kind_of_default(reading, run):
    starts = [f"{kind}({{name}}, {default!r}" for kind, given in DEFAULTS.items() for default in given]
    calls = [start.format(name=f"'f{number}'") for number, start in enumerate(starts + ENUMS)]
    entries = by_name(reading(SHADES + "".join(f"flags.DEFINE_{call}, 'Help.', flag_values=V)\n" for call in calls)))
    real = run().V
    assert list(entries) == list(real)
    assert [entry.option.default for entry in entries.values()][:-3] == [repr(real[n].default) for n in real][:-3]
    lines = 0
    for name, entry in entries.items():
        if line := pasted(entry):
            values = run().V
            values(["tool", *line[0]])
            assert literal_of(values[name].value) == line[1]
            lines += 1
        statement = python_line(entry)
        if statement and PLACEHOLDER not in statement:
            module = run()
            exec(statement, vars(module))
            assert literal_of(module.V[name].value) == copied_value(entry)
    assert lines >= 20


def literal_of(value):
    """An enum's member is set by its name."""
    return repr(value.name.lower() if hasattr(value, "name") else value)


@pytest.mark.parametrize("keeps_case", [False, True])
def test_the_choices_of_an_enum_class_are_its_names(read, run, keeps_case):
    call = f"flags.DEFINE_enum_class('shade', None, Shade, 'Help.', V, case_sensitive={keeps_case})"
    assert read(SHADES + call)["shade"].choices == tuple(run().V["shade"].parser.member_names)


@pytest.mark.parametrize("environment", [{}, {"BIG": "1"}])
def test_a_default_that_is_set_later(read, run, environment):
    source = """
        import os
        from absl import flags
        V = flags.FlagValues()
        _ROWS = flags.DEFINE_integer("rows", 1, "Rows.", 0, 9, flag_values=V)
        flags.DEFINE_integer("cols", 1, "Columns.", flag_values=V)
        flags.set_default(_ROWS, "2")
        if os.getenv("BIG") == "1":
            V.set_default("cols", 80)
    """
    options = read(source)
    real = run(**environment).V
    cols = options["cols"].env[0].values["1"] if environment else options["cols"].default
    assert (options["rows"].default, cols) == (repr(real["rows"].default), repr(real["cols"].default))
    parser = real["rows"].parser
    assert options["rows"].constraints == {"minimum": parser.lower_bound, "maximum": parser.upper_bound}


def test_an_alias(read):
    source = "from absl import flags\nflags.DEFINE_integer('rows', 1, 'Rows.')\nflags.DEFINE_alias('lines', 'rows')"
    alias = read(source)["lines"]
    assert (alias.alias_of, alias.default) == ("cfg.rows", "1")


@pytest.mark.parametrize(
    ("start", "is_required"),
    [
        ("flags.mark_flag_as_required(_A.name); app.run(main)", True),
        ("for name in ['a']: flags.mark_flag_as_required(name)", True),
        ("start()", True),
        ("app.run(main)", False),
        ("if len(sys.argv) > 2: start()", False),
    ],
)
def test_a_flag_that_a_script_requires_as_it_starts(read, start, is_required):
    source = f"""
        import sys
        from absl import app, flags
        _A = flags.DEFINE_string("a", None, "A.")
        def main(argv): ...
        def start():
            flags.mark_flags_as_required([_A])
            app.run(main)
        if __name__ == "__main__":
            {start}
    """
    assert read(source)["a"].required is is_required
