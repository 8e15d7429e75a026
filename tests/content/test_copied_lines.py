"""Both lines of an entry set the same value, and a line without a value fails if it is left as it is."""

import subprocess
import sys

import pytest
from support import reading_of, write_files

from sphinx_configdoc.content.copied_lines import python_line, shell_line


def lines_of(root, source, **style):
    write_files(root, {"cfg.py": f"import enum, os\n{source}\n"})
    (entry,) = reading_of(root).listed()
    return python_line(entry, **style), shell_line(entry, **style)


def in_shell(root, script):
    return subprocess.run(["sh", "-ec", script], cwd=root, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('os.getenv("X") == "1"', "True"),
        ('os.getenv("X", "1") == "1"', "False"),
        ('os.getenv("X", "on").lower() not in ("off", "no")', "False"),
        ('bool(os.getenv("X"))', "True"),
        ('int(os.getenv("X", "4"))', "4"),
        ('os.getenv("X", "it\'s $HOME")', '"it\'s $HOME"'),
        ('{"1": True, "0": False}.get(os.getenv("X"))', "True"),
    ],
)
def test_both_lines_set_the_same_value(tmp_path, expression, value):
    python, shell = lines_of(tmp_path, f"x = {expression}")
    assert python == f"cfg.x = {value}"
    done = in_shell(tmp_path, f"{shell}; '{sys.executable}' -B -c 'import cfg; print(repr(cfg.x))'")
    assert done.stdout == f"{value}\n"


@pytest.mark.parametrize(
    "source",
    [
        'x = int(os.getenv("X") or os.cpu_count())',
        'x = os.environ["X"]',
        'x = os.getenv("X")',
        'x = os.getenv("X", "")',
        '#: :meta hide-value:\nx = os.getenv("X", "hunter2")',
        'class Mode(enum.Enum):\n    A = "a"\n    B = "b"\nx: Mode = Mode(os.getenv("X", "a"))',
    ],
)
def test_a_placeholder_fails_if_it_is_left(tmp_path, source):
    python, shell = lines_of(tmp_path, source)
    assert (python, shell) == ("cfg.x = <value>", "export X=<value>")
    assert in_shell(tmp_path, shell).returncode
    with pytest.raises(SyntaxError):
        compile(python, "pasted", "exec")


def test_no_value_stays_out_of_the_lines(tmp_path):
    assert lines_of(tmp_path, 'x = os.getenv("X", "a")', shows_value=False) == ("cfg.x = <value>", "export X=<value>")
