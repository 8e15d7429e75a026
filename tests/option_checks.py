"""Read options as tables that a test can compare, and checks that several libraries share."""

import ast

REQUIRED = "required"


def summary(options, *keys):
    """The chosen facts of each option, by name."""
    return {name: tuple(getattr(option, key) for key in keys) for name, option in options.items()}


def defaults(options):
    """Each option's name, with its default as a value or `REQUIRED`."""
    return [(name, REQUIRED if o.required else ast.literal_eval(o.default)) for name, o in options.items()]


def assert_reads_variables(options, run):
    """Hold a switch `A`, a text `B` and an integer `C`, which `P_C` sets, against the module as it runs."""
    assert defaults(options) == [(name, getattr(run(), name)) for name in "ABC"]
    assert [(o.type, o.env[0].name) for o in options.values()] == [("bool", "A"), ("str", "B"), ("int", "P_C")]
    assert run(P_C="9").C == 9
    variable = options["A"].env[0]
    assert len(variable.values) > 5
    for text, value in variable.values.items():
        assert repr(run(A=text.upper() if variable.text_any_case else text).A) == value
