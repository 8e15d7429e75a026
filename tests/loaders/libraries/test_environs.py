"""Variables, beside what environs reads."""

from option_checks import assert_reads_variables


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
