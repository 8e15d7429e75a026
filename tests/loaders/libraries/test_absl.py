"""Flags, beside what absl registers."""

from absl import flags
from option_checks import defaults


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
