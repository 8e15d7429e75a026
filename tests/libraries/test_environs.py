"""Variables, beside what environs reads."""

from itertools import product

import pytest
from option_checks import assert_calls_agree, assert_reads_variables, by_name, warnings_of


def test_defaults_types_and_variables(read, run):
    source = """
        from environs import Env
        env = Env()
        env.read_env()
        A = env.bool('A', True)
        B = env('B', 'x')
        with env.prefixed('P_'):
            C = env.int('C', default=3)
    """
    assert_reads_variables(read(source), run)


def test_every_method_with_every_default(reading):
    methods = ["", ".str", ".bool", ".int", ".float", ".list", ".json", ".path", ".log_level"]
    given = ["", *(f", {value}" for value in ("...", None, "'7'", 7, True, ["a"]))]
    calls = [f"env{method}('V'{default})" for method, default in product(methods, given)]
    calls += ["env.bool('V', False, truthy={'ja'})", "shop.int('V', 1)", "files('V', 'x')"]
    setup = "from environs import Env, FileAwareEnv\nenv, shop, files = Env(), Env(prefix='SHOP_'), FileAwareEnv()"
    assert assert_calls_agree(reading, setup, calls) >= 45


def test_a_prefix_belongs_to_one_reader_and_one_block(read, run):
    source = """
        from environs import Env, env
        ours, theirs = Env(prefix="A_"), Env()
        with ours.prefixed("B_"), env.prefixed("C_"):
            ONE = ours("V", "")
            TWO = theirs("V", "")
            THREE = env("V", "")
        FOUR = ours("V", "")
    """
    variables = {name: option.env[0].name for name, option in read(source).items()}
    assert variables == {"ONE": "A_B_V", "TWO": "V", "THREE": "C_V", "FOUR": "A_V"}
    assert all(getattr(run(**{variable: "x"}), name) == "x" for name, variable in variables.items())


def test_an_unknown_prefix_gives_no_variable(read):
    source = "import sys, environs\nenv = environs.Env()\nwith env.prefixed(sys.platform):\n    A = env('A', 'x')"
    assert read(source)["A"].env == ()


def test_a_subclass_is_reported(reading):
    found = reading("import environs\nclass Own(environs.Env):\n    pass\nenv = Own(prefix='P_')\nA = env.int('A', 1)")
    option = by_name(found)["A"].option
    assert (option.default, option.env, warnings_of(found)) == (None, (), [(4, "incomplete")])


def test_validators_state_bounds_and_choices(read, run):
    source = """
        from environs import env, validate
        from marshmallow.validate import Length, NoneOf, OneOf
        A = env.int("A", 3, validate=validate.Range(0, 9, min_inclusive=False))
        B = env.str("B", "ab", validate=[Length(equal=2), OneOf(["ab", "cd"], ["One", "Two"])])
        C = env.str("C", "c", validate=NoneOf(["x", "y"]))
    """
    assert [(option.constraints, option.choices) for option in read(source).values()] == [
        ({"exclusive_minimum": 0, "maximum": 9}, ()),
        ({"min_length": 2, "max_length": 2}, ("ab", "cd")),
        ({}, ()),
    ]
    assert (run(A="9").A, run(B="cd").B) == (9, "cd")
    with pytest.raises(ValueError, match="greater than 0"):
        run(A="0")
