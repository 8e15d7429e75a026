"""Dicts that are merged with the environment, as python-dotenv's manual suggests."""

import pytest


@pytest.mark.parametrize(
    ("merged", "default"),
    [
        ("{**dotenv_values('.env'), **os.environ}", None),
        ("{'HOST': 'inner', **os.environ}", "'inner'"),
        ("{'HOST': 'inner'} | os.environ", "'inner'"),
        ("{**os.environ, 'OTHER': '1'}", "'outer'"),
    ],
)
def test_the_variable_still_counts(read, run, merged, default):
    source = f"import os\nfrom dotenv import dotenv_values\n_all = {merged}\nHOST = _all.get('HOST', 'outer')"
    option = read(source)["HOST"]
    assert (option.default, [variable.name for variable in option.env]) == (default, ["HOST"])
    assert default in (None, repr(run().HOST))
    assert run(HOST="given").HOST == "given"
