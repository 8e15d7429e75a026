"""Classes that need no library."""

import pytest
from option_checks import summary
from support import reading_of, write_files


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n        > A subheading\n\n        size (`int`, defaults to `{'a': 1}`):\n            How\n            big.",
        "Attributes\n    ----------\n    size : int\n        How\n        big.\n\n    Notes\n    -----\n    None.",
        ":param int size: How\n        big.\n    :type size: int",
    ],
)
def test_class_docstrings(tmp_path, section):
    write_files(tmp_path, {"cfg.py": f'class Box:\n    """A box.\n\n    {section}\n    """\n    size = 1\n'})
    reading = reading_of(tmp_path, "cfg:Box")
    assert reading.entries[0].option.description == "How\nbig."
    assert "big" not in reading.introduction.text


def test_a_class_with_behaviour(read):
    source = '''
        class Server:
            """Serves.

            Args:
                host: Where to listen.
            """
            app: object
            def __init__(self, app, host: str = "localhost", *, debug=False):
                self.app = app
                self.debug = debug  # Say more.
        class Config:
            _bind = ["a:1"]
            workers = 1
            legacy = property(None, print)
            @property
            def bind(self) -> list:
                """Addresses."""
                return self._bind
            @bind.setter
            def bind(self, value): ...
            @property
            def is_secure(self): ...
    '''
    assert summary(read(source, "cfg:Server"), "type", "expression", "required", "description") == {
        "app": ("object", None, True, ""),
        "host": ("str", '"localhost"', False, "Where to listen."),
        "debug": ("bool", "False", False, "Say more."),
    }
    assert summary(read(source, "cfg:Config"), "default", "description") == {
        "workers": ("1", ""),
        "bind": ("['a:1']", "Addresses."),
    }


def test_attributes_that_are_taken_from_keywords(read):
    source = """
        class Generation:
            flags = ("a", "b")
            def __init__(self, **kwargs):
                self.length = kwargs.pop("length", 20)
                self.seed = kwargs.get("seed")
                self.calls = len(kwargs)
    """
    assert list(read(source, "cfg:Generation")) == ["flags", "length", "seed"]


def test_a_short_list_is_not_passed_off_as_whole(tmp_path):
    write_files(tmp_path, {"cfg.py": "from gone import Base\nclass C(Base):\n    x = 1\n"})
    problem = reading_of(tmp_path, "cfg:C").problems[0]
    assert problem.code == "incomplete"
    assert "the base class gone.Base cannot be read" in problem.message


def test_new_and_getattribute_may_replace_a_default(read):
    source = """
        class Single:
            level = 1
            depth = 2
            def __new__(cls):
                made = super().__new__(cls)
                made.level = 5
                return made
        class Proxy:
            level = 1
            def __getattribute__(self, name):
                return 5
    """
    assert [option.default for option in read(source, "cfg:Single").values()] == [None, "2"]
    assert read(source, "cfg:Proxy")["level"].default is None
