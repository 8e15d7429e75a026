"""Comments that describe nothing change no option, however long they are and whatever code they quote."""

import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reading_of, write_files

from sphinx_configdoc.model import limits

PROGRAMS = tomllib.loads(Path(__file__).with_name("programs.toml").read_text(encoding="utf-8"))
LAYERED = [title for title, program in PROGRAMS.items() if len(program["files"]) > 1]
QUOTED = (
    *("-" * 100, "os.environ['A'] = '1'", "import base, prod", "base.APPS.append('c'); base.MODE = 3"),
    *("global N, MODE, X", "globals().update(X=1)", 'it\'s """ not a string', "raise ImportError"),
)


def options_of(files, target):
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        return reading_of(Path(folder), target).config().options


@pytest.mark.parametrize("steps", [limits.STEPS_FOR_NEIGHBOURS, 0], ids=["followed", "skipped"])
@given(st.sampled_from(LAYERED), st.data())
def test_padding_files_with_comments_changes_no_option(steps, title, data):
    files, target = PROGRAMS[title]["files"], PROGRAMS[title].get("target", "cfg")
    comments = st.tuples(st.sampled_from(QUOTED), st.sampled_from([0, 1, 150, 600]))
    padded = {}
    for name, text in files.items():
        line, count = data.draw(comments)
        padded[name] = f"{text}\n\n\n" + f"# {line}\n" * count
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "STEPS_FOR_NEIGHBOURS", steps)
        assert options_of(padded, target) == options_of(files, target)
