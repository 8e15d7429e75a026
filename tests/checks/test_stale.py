"""Whether a stated default contradicts the true one. Backticks mark code, and a tilde a link."""

import pytest

from sphinx_configdoc.checks.stale import compare
from sphinx_configdoc.checks.statements import StatementPart
from sphinx_configdoc.model.entry import Entry, Option


def verdict(statement, default):
    spans = []
    for index, text in enumerate(statement.split("`")):
        if index % 2:
            spans.append(StatementPart("link", text[1:]) if text.startswith("~") else StatementPart("code", text))
        elif text:
            spans.append(StatementPart("text", text))
    option = Option(name="X", default=default, file="cfg.py")
    return compare(Entry(option=option, module="cfg", qualname="X", path=""), spans).objection or None


@pytest.mark.parametrize(
    ("statement", "default"),
    [
        ("`0x10`", "16"), ("`1_000`", "1000"), ("1,000", "1000"), ("`1024 * 1024`", "1048576"), ("`2**10`", "1024"),
        ("`644`", "420"), ("`60`", "60.0"), ("1e-05.", "1e-05"), ("`True`", "1"), ("`false`", "False"),
        ("`null`", "None"), ("`3`", "'3'"), ("`1.10`", "'1.10'"), ('`"false"`', "False"), ("`utf8`", "'utf_8'"),
        ("`{'a'}`", "('a',)"), ("`['a', 'b']`", "{'b', 'a'}"), ("`'a'`", "['a']"), ("`'a, b'`", "['a', 'b']"),
        ('`{"b": true, "1": 2}`', "{1: 2, 'b': True}"), ("`{}`", "set()"), ("`dict()`", "{}"), ("`'a'`", "b'a'"),
        ("5 minutes", "300"), ("`2` seconds", "2000"), ("`32` MiB", "33554432"), ("`timedelta(hours=1)`", "3600"),
        ("`3600`", "datetime.timedelta(hours=1)"), ("`'var'`", "Path('var')"), ("'n'", "'\\n'"),
        ("`True` (fallback: `False`)", "False"), ("`1` (or 2 on Windows)", "2"), ("`1` if it rains", "2"),
        ("`1` or `2`", "3"), ("Disabled.", "False"), ("No limit", "5"), ("None of them", "[]"), ("2 per core", "4"),
        ("`'<name>.log'`", "'shop.log'"), ("`['a', ...]`", "['a', 'b']"), ("`'~/.cache'`", "'/root/.cache'"),
        ("`'25M'`", "26214400"), ("`'INFO'`", "20"), ("`logging.INFO`", "20"), ("`OTHER_OPTION`", "'a'"),
        ("`other_option`", "'a'"), ("`~other`", "'a'"), ("`~shop.mail.Smtp`", "'shop.mail.smtp.Smtp'"),
        ("`os.path.sep`", "'/'"), ("`templates` folder of the package", "'/x'"), ("", "1"), ("(see below)", "1"),
        ("`'C:\\temp'`", "'C:\\\\temp'"), ("0.33", repr(1 / 3)), ("`http://shop/`", "'http://shop'"),
        ("`redis://host:6379`", "'redis://localhost:6379'"), ("`127.0.0.1`", "'127.0.0.1:80'"),
        ("`False`", "None"), ("`''`", "None"), ("Enabled", "None"), ("Disabled", "-1"), ("Enabled if it rains", "False"),
        ("`timedelta(minutes=5)`", "'5 minutes'"), ("`60s`", "'1 minute'"), ("`20`", "'INFO'"), ("`data`", "'/srv/data'"),
        ("`info`", "'INFO'"), ("required", "'a'"), ("none", "''"), ("`settings.HOST`", "'a.b'"), ("Hostname", "'a'"),
        ("`5`", None), ("`5`", "Color.RED"), ("`9**9**9`", "1"), ("`1/0`", "1"), ("`10**300 * 10**300 // 0`", "1"),
    ],
)  # fmt: skip
def test_no_alarm(statement, default):
    assert verdict(statement, default) is None


@pytest.mark.parametrize(
    ("statement", "default"),
    [
        ("`0.0.0.0`", "'127.0.0.1'"), ("`http://localhost:8000`", "'http://localhost:8080'"),
        ("0.2", "0.25"), ("0.5", repr(1 / 3)), ("0.0", "1e-12"),
    ],
)  # fmt: skip
def test_another_address_or_fraction_is_stale(statement, default):
    assert default in verdict(statement, default)


@pytest.mark.parametrize(
    ("statement", "default"),
    [
        ("`False`", "[]"), ("`[]`", "['a']"), ("True.", "False"), ("Disabled.", "True"), ("yes", "False"),
        ("Enabled by default since version 3.0.", "False"), ("`7`", "'grill'"), ("timedelta(minutes=50)", "300"),
        ("`timedelta(minutes=50)`", "'5 minutes'"), ("`timedelta(minutes=50)`", "datetime.timedelta(seconds=300)"),
        ("50 minutes", "timedelta(minutes=5)"), ("`INFO`", "'WARNING'"), ("`/var/lib`", "'/tmp'"), ("`60s`", "30"),
        ("`app.db`", "'shop.db'"), ("localhost", "'0.0.0.0'"), ("`least_used`", "'round_robin'"),
        ("`5` (five)", "6"), ("`5`. More text.", "6"), ("`None`, which means never", "6"), ("-1", "1"),
        ("30 seconds.", "45"), ("`2` MB", "5000"), ("`json`", "'pickle'"), ('"a"', "'b'"), ("`~None`", "1"),
        ("`'shop.Item'`", "'shop.item.Item'"), ("`~shop.mail.Smtp`", "'shop.mail.Console'"), ("`1024 * 2`", "1024"),
        ("`['b', 'a']`", "['a', 'b']"), ("`timedelta(days=30)`", "timedelta(days=31)"), ("`X = 5`", "6"),
        ("`False` (since 1.0)", "True"),
    ],
)  # fmt: skip
def test_an_alarm(statement, default):
    assert verdict(statement, default).startswith("is documented with the default ")


def test_of_a_large_value_only_the_difference_is_told():
    same = {f"middleware.number.{number}": number for number in range(9)}
    assert verdict(f"`{same | {'a': 1, 'c': 3}}`", repr(same | {"a": 2, "b": 2})) == (
        "is documented with a default that lacks 'a': 2, 'b': 2, and has 'a': 1, 'c': 3, which the source lacks (cfg.py:1)"
    )
    assert verdict(f"`{[*same]}`", repr([*same, "z"])) == "is documented with a default that lacks 'z' (cfg.py:1)"
