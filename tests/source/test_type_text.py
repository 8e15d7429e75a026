"""The structure of a type's text."""

import pytest

from sphinx_configdoc.source.type_text import all_type_names, is_wider, parse_type, type_names


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("typing.Optional[List[int]]", "None | list[int]", True),
        ("Union[int, Union[str, None]]", "str | int | None", True),
        ("Callable[[int | str], None]", "abc.Callable[[str | int], None]", True),
        ("conint(ge=1, le=8)", "pydantic.conint(le=8, ge=1)", True),
        ("dict[int, str]", "dict[str, int]", False),
        ("Literal[1]", "Literal[True]", False),
        ("list of paths", "list of words", False),
    ],
)
def test_spelling_does_not_matter(one, other, is_same):
    assert (parse_type(one) == parse_type(other)) is is_same


def test_names():
    assert type_names("Optional[conlist(str, min_length=1)] | PositiveInt") == {"list", "int"}
    assert all_type_names("dict[constr(), Restriction]") == {"dict", "str", "Restriction"}
    assert type_names(None) == set()
    assert len(parse_type(" | ".join(["int"] * 2000))) == 1


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ("int | None", "Literal[-1, None]", True),
        ("float", "int", True),
        ("int", "Literal['a']", False),
        ("Sequence[str]", "list[str]", True),
        ("list[str]", "Sequence[str]", False),
        ("Sequence[int]", "list[str]", False),
        ("Iterable[str] | None", "Tuple[str, ...]", True),
        ("Sequence[str]", "tuple[str, int]", False),
        ("list[str]", "list", False),
        ("Mapping[str, Any]", "dict[str, int]", True),
        ("Callable[[float], int]", "Callable[[str], int]", False),
        ("Literal[1]", "Literal[1, 2]", False),
    ],
)
def test_wider_types(new, old, expected):
    assert is_wider(parse_type(new), than=parse_type(old)) is expected
