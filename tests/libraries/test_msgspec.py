"""Structs, beside what msgspec reports."""

import msgspec
import pytest
from model_checks import Model


@pytest.mark.parametrize(
    "rename", ["None", "'camel'", "'pascal'", "'kebab'", "'upper'", "{'max_size': 'top'}", "lambda name: name + '_'"]
)
def test_fields_keys_and_constraints(tmp_path, rename):
    source = f"""
        from typing import Annotated
        from msgspec import Meta, Struct, field
        class Peer(Struct):
            url: str
        class Mixin:
            no_field: int = 0
        class Base(Struct, kw_only=True, rename={rename}):
            is_late: bool = False
        class Settings(Base, Mixin):
            max_size: Annotated[int, Meta(ge=1, lt=9, description="How big.", examples=[2])] = 1
            utf8_name: Annotated[str, Meta(pattern="^a", max_length=4)] = field(default="a", name="label")
            peers: list[Peer] = []
    """
    model = Model(tmp_path, source).check()
    fields = msgspec.structs.fields(model.real("Settings"))
    assert model.options.pop("peers[].url").required
    assert [(name, option.key or name) for name, option in model.options.items()] == [
        (field.name, field.encode_name) for field in fields
    ]
    size, name = model.options["max_size"], model.options["utf8_name"]
    assert (size.constraints, size.examples, size.description) == (
        {"minimum": 1, "exclusive_maximum": 9},
        ("2",),
        "How big.",
    )
    assert name.constraints == {"max_length": 4, "pattern": "^a"}
