"""Dataclasses, beside what `dataclasses.fields` reports."""

import dataclasses

from option_checks import REQUIRED, defaults


def test_fields_and_defaults(read, run):
    source = """
        from dataclasses import KW_ONLY, dataclass, field
        from typing import ClassVar
        class Mixin:
            not_a_field: int = 0
        @dataclass
        class Root:
            name: str
            a: int = 1
            kept: int = 7
        @dataclass
        class Left(Root):
            left: list = field(default_factory=list)
        @dataclass
        class Right(Root):
            a: int = 2
            right: dict = field(default_factory=lambda: {"k": 1})
        @dataclass
        class Both(Mixin, Left, Right):
            KIND: ClassVar[int] = 1
            plain = 3
            kept: int
            derived: int = field(default=0, init=False)
            _: KW_ONLY
            late: str = field()
    """
    options = read(source, "cfg:Both")

    def default(field):
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
        return REQUIRED if field.default is dataclasses.MISSING else field.default

    assert defaults(options) == [(f.name, default(f)) for f in dataclasses.fields(run().Both) if f.init]
