"""Variables, beside what python-decouple reads."""

from itertools import product

from option_checks import assert_calls_agree, assert_reads_variables


def test_defaults_types_and_variables(read, run):
    source = """
        from decouple import config
        A = config('A', default='yes', cast=bool)
        B = config('B', 'x')
        C = config('P_C', default='3', cast=int)
    """
    assert_reads_variables(read(source), run)


def test_every_cast_with_every_default(reading):
    casts = ["", ", cast=bool", ", cast=int", ", cast=float", ", cast=str", ", cast=Csv()", ", cast=halved"]
    given = ["", *(f", default={value!r}" for value in (None, "", "off", "12", 0, True, 2.5, "a, 'b,c'"))]
    calls = [f"config('V'{default}{cast})" for default, cast in product(given, casts)]
    setup = "from decouple import Csv, config\ndef halved(text):\n    return str(text)[:2]"
    assert assert_calls_agree(reading, setup, calls) == len(calls)
