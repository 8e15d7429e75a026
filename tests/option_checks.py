"""Read options as tables that a test can compare, and checks that several libraries share."""

import ast
import os
import shlex
from unittest import mock

from sphinx_configdoc.content.copied_lines import PLACEHOLDER, copied_value, shell_line

REQUIRED = "required"
FAILS = "fails"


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


def by_name(reading):
    """The entries of a reading."""
    return {entry.option.name: entry for entry in reading.entries}


def warnings_of(reading):
    """The line and the code of each problem."""
    return [(problem.line, problem.code.value) for problem in reading.problems]


def pasted(entry):
    """The words of the entry's shell line and the literal that it is to set; None if it holds no value."""
    line = shell_line(entry)
    if line is None or PLACEHOLDER in line:
        return None
    return shlex.split(line), copied_value(entry)


def assert_variable_holds(variable, outcome):
    """Hold each claim about a variable against `outcome(**environment)`, which gives a literal or `FAILS`."""
    claims = dict(variable.values)
    if variable.text_any_case:
        claims |= {text.upper(): value for text, value in variable.values.items()}
    other = {"text": {"zq": "'zq'"}, "integer": {"41": "41"}, "number": {"2.5": "2.5"}, "error": {"zq": FAILS}}
    claims |= {"zq": variable.otherwise} if variable.otherwise else other.get(variable.other_text, {})
    for text, value in claims.items():
        assert outcome(**{variable.name: text}) == value, (variable, text)


def assert_calls_agree(reading, setup, calls):
    """Hold the default, the variables and the shell line of each call against running it. Return how many settle."""
    source = setup + "".join(f"\nOPTION_{number} = {call}" for number, call in enumerate(calls))
    entries = by_name(reading(source))
    names = {}
    exec(setup, names)
    settled = 0
    for number, call in enumerate(calls):
        entry = entries[f"OPTION_{number}"]
        _assert_call_agrees(entry, call, names)
        settled += entry.option.default is not None or entry.option.required
    return settled


def _assert_call_agrees(entry, call, names):
    def outcome(**environment):
        with mock.patch.dict(os.environ, environment, clear=True):
            try:
                return repr(eval(call, names))
            except Exception:
                return FAILS

    option = entry.option
    stated = FAILS if option.required else option.default
    assert stated in (None, outcome()), call
    assert option.env or outcome() == FAILS, call
    for variable in option.env:
        assert_variable_holds(variable, outcome)
    if line := pasted(entry):
        name, _, text = line[0][1].partition("=")
        assert outcome(**{name: text}) == line[1], call
