"""Variables, beside what django-environ reads."""

from option_checks import assert_reads_variables


def test_defaults_types_and_variables(read, run):
    source = """
        import environ
        env = environ.Env(A=(bool, True))
        A = env('A')
        B = env('B', default='x')
        env.prefix = 'P_'
        C = env.int('C', 3)
    """
    assert_reads_variables(read(source), run)
