"""Variables, beside what python-decouple reads."""

from option_checks import assert_reads_variables


def test_defaults_types_and_variables(read, run):
    source = """
        from decouple import config
        A = config('A', default='yes', cast=bool)
        B = config('B', 'x')
        C = config('P_C', default='3', cast=int)
    """
    assert_reads_variables(read(source), run)
