"""`TypedDict` and `NamedTuple`, beside what Python reports."""

from model_checks import Model


def test_only_some_keys_are_required(tmp_path):
    source = """
        from typing import NotRequired, Required, TypedDict
        class Base(TypedDict, total=False):
            loose: int
            firm: Required[int]
        class Settings(Base):
            usual: int
            spare: NotRequired[int]
    """
    model = Model(tmp_path, source)
    assert {name for name, option in model.options.items() if option.required} == model.real(
        "Settings.__required_keys__"
    )


def test_a_subclass_of_a_named_tuple_adds_no_field(tmp_path):
    source = """
        from typing import NamedTuple
        class Base(NamedTuple):
            size: int = 1
        class Settings(Base):
            other: int = 2
    """
    model = Model(tmp_path, source).check()
    assert tuple(model.options) == model.real("Settings._fields")
