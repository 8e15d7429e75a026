"""attrs classes, beside what `attrs.fields` reports."""

import attrs
import pytest
from option_checks import REQUIRED, defaults


@pytest.mark.parametrize("name", ["Modern", "Classic"])
def test_fields_and_defaults(read, run, name):
    source = """
        import attr, attrs
        @attrs.define
        class Base:
            host: str
            moved: int = 1
            port: int = attrs.field(default=80)
        @attrs.define
        class Modern(Base):
            moved: int = 2
            tags: list = attrs.Factory(list)
            more: dict = attrs.field(factory=dict)
            wrapped: list = attrs.field(default=attrs.Factory(lambda: [1]))
        @attr.s
        class Classic:
            needed = attr.ib()
            size = attr.ib(3, validator=attr.validators.in_([3, 4]))
            ignored: int = 5
    """
    options = read(source, f"cfg:{name}")

    def default(field):
        if isinstance(field.default, attrs.Factory):
            return field.default.factory()
        return REQUIRED if field.default is attrs.NOTHING else field.default

    assert defaults(options) == [(f.name, default(f)) for f in attrs.fields(getattr(run(), name))]
