"""What a library keeps from users is left out, until the hint `include` asks for it."""

import pytest

_DATACLASS = "from dataclasses import dataclass, field\n@dataclass\nclass C:\n    shown: int = 1\n"
_TRAITS = (
    "from traitlets import Int, default\nfrom traitlets.config import Configurable\n"
    "class C(Configurable):\n    shown = Int(1, config=True)\n    x = Int(2)\n"
)
CASES = {
    "argparse": (
        "import argparse\nC = argparse.ArgumentParser()\nC.add_argument('--shown')\n"
        "C.add_argument('--x', default=2, help=argparse.SUPPRESS)",
        "--x",
        "2",
    ),
    "optparse": (
        "import optparse\nC = optparse.OptionParser()\nC.add_option('--shown')\n"
        "C.add_option('--x', default=2, help=optparse.SUPPRESS_HELP)",
        "--x",
        "2",
    ),
    "click": (
        "import click\n@click.command()\n@click.option('--shown')\n@click.option('--x', default=2, hidden=True)\n"
        "def C(shown, x): ...",
        "--x",
        "2",
    ),
    "init=False": (_DATACLASS + "    x: int = field(init=False, default=2)", "x", "2"),
    "set by a hook": (
        _DATACLASS + "    x: int = field(init=False, default=2)\n    def __post_init__(self): self.x = 3",
        "x",
        None,
    ),
    "a trait": (_TRAITS, "x", "2"),
    "a trait with a method": (_TRAITS + "    @default('x')\n    def _three(self): return 3", "x", None),
    "Django's own": (
        "from django.conf import settings\ndef C():\n    getattr(settings, 'SHOP_SIZE', 1)\n"
        "    getattr(settings, 'USE_TZ', False)",
        "USE_TZ",
        None,
    ),
}


@pytest.mark.parametrize(("source", "name", "default"), CASES.values(), ids=CASES)
def test_it_is_listed_only_on_request(read, source, name, default):
    usual = read(source, "cfg:C")
    options = read(source, "cfg:C", targets={"cfg:C": {"include": [name]}})
    option = options.pop(name)
    assert (option.default, option.required, option.hidden, option.description) == (default, False, False, "")
    assert options == usual
    assert len(usual) == 1
