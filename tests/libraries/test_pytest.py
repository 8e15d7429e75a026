"""A plugin's options, beside what pytest registers."""

import pytest
from _pytest.config.argparsing import Parser
from option_checks import defaults

SOURCE = """
    import pytest
    def pytest_addoption(parser: pytest.Parser):
        for kind in (None, "string", "paths", "args", "linelist", "bool"):
            parser.addini(f"shop_{kind}", "A key.", kind)
        parser.addini("shop_port", help="The port.", default="80")
        parser.addini("shop_proxy", "The proxy.", "string", None)
        group = parser.getgroup("shop", "testing shops")
        group.addoption("--shop-port", "-P", type=int, default="81", help="The port (%(default)s).")
        parser.addoption("--shop-open", action="store_true")
"""


@pytest.mark.parametrize("target", ["cfg", "cfg:pytest_addoption"])
def test_keys_and_flags(read, run, target):
    options = read(SOURCE, target)
    parser = Parser(_ispytest=True)
    run().pytest_addoption(parser)
    real = parser.parse_known_args([])
    keys = [(name, row[2]) for name, row in parser._inidict.items()]
    assert defaults(options) == [*keys, ("--shop-port", real.shop_port), ("--shop-open", real.shop_open)]
    port = options["--shop-port"]
    assert (port.flags, port.group, port.description) == (("--shop-port", "-P"), "shop", "The port (81).")
