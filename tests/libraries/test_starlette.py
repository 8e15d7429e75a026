"""Variables, beside what Starlette reads."""

from itertools import product

from option_checks import assert_calls_agree, summary


def test_every_cast_with_every_default(reading):
    casts = [None, "bool", "int", "float", "str", "list"]
    given = ["", *(f", {value!r}" for value in (None, "", "TRUE", "12", 0, 2.5))]
    calls = [f"config('V', {cast}{default})" for cast, default in product(casts, given)]
    calls += ["shop.get('V', default=1)"]
    setup = "from starlette.config import Config\nconfig, shop = Config(), Config(env_prefix='SHOP_')"
    assert assert_calls_agree(reading, setup, calls) == len(calls)


def test_a_secret_is_hidden(read):
    source = """
        from starlette.config import Config
        from starlette.datastructures import Secret
        config = Config(".env")
        TOKEN = config("TOKEN", Secret, "swordfish")
    """
    options = read(source)
    assert summary(options, "hidden", "default") == {"TOKEN": (True, None)}
    assert "swordfish" not in repr(options)


def test_a_mapping_in_place_of_the_environment(read):
    source = "from starlette.config import Config\nconfig = Config(environ={'A': 'b'})\nA = config('A', default='a')"
    assert summary(read(source), "default", "env") == {"A": (None, ())}
