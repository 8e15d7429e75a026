"""Variables, beside what django-environ reads."""

from itertools import product

from option_checks import assert_calls_agree, assert_reads_variables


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


def test_every_method_with_every_default(reading):
    methods = ["", ".get_value", ".str", ".bool", ".int", ".float", ".list", ".tuple", ".dict", ".json", ".bytes"]
    given = ["", *(f", default={value!r}" for value in (None, "", "7", "on", 7, True, 0.5, ["a"], "$OTHER"))]
    calls = [f"env{method}('V'{default})" for method, default in product(methods, given)]
    calls += [f"env.get_value('V', {cast}, '7', {parse})" for cast in ("int", "list", "[int]") for parse in (0, True)]
    calls += ["env('FAST')", "env.bool('FAST')", "env('SIZE')", "env('SIZE', default=2)", "env.list('V', int, [])"]
    calls += [r"env.str('V', 'a\\nb', multiline=True)", "files('V', default='x')"]
    setup = (
        "import environ\nenv = environ.Env(FAST=(bool, False), SIZE=int, prefix=str)\nfiles = environ.FileAwareEnv()"
    )
    assert assert_calls_agree(reading, setup, calls) >= 110


def test_a_url_has_a_variable_of_its_own(read, run):
    source = "import environ\nenv = environ.Env()\nDB = env.db()\nCACHE = env.cache(default='locmemcache://')"
    options = read(source)
    assert [(o.env[0].name, o.required, o.default) for o in options.values()] == [
        ("DATABASE_URL", True, None),
        ("CACHE_URL", False, None),
    ]
    assert run(DATABASE_URL="sqlite:///shop").DB["NAME"] == "shop"


def test_a_default_that_names_another_variable(read, run):
    option = read("import environ\nenv = environ.Env()\nHOST = env('HOST', default='$NODE')")["HOST"]
    assert [variable.name for variable in option.env] == ["HOST", "NODE"]
    assert option.required
    assert run(NODE="n").HOST == "n"


def test_a_variable_without_cast_or_default_is_its_text(read):
    option = read("import environ\nenv = environ.Env()\nHOST = env('HOST')")["HOST"]
    assert (option.required, option.type, option.env[0].other_text) == (True, "str", "text")
