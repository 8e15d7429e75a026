"""Options that cannot be listed are reported, with the line and a remedy."""

import pytest
from support import reading_of, write_files

OPTION = "class Option:\n    def __init__(self, default): ...\n"
REGISTRY = "A = 1\n_known = {}\ndef put(n, v, h):\n    _known[n] = v, h\n"
SETTERS = "".join(f"    def set_{name}(self, value): ...\n" for name in ("width", "depth", "height"))


@pytest.mark.parametrize(
    ("source", "target", "line", "remedy"),
    [
        ("import knobs\nA = 1\nknobs.add_option('depth', 3)\n", "cfg", 3, "install knobs, or give it a row"),
        ("def setup(app):\n    app.a = 1\n    app.register_setting('x', 1)\n", "cfg:setup", 3, "configdoc_factories"),
        ("def setup(app):\n    app.put(ident='x', default=1, help='X.')\n", "cfg:setup", 2, "configdoc_factories"),
        (OPTION + "TABLE = {'a': Option(1), 'b': Option(2)}\n", "cfg", 3, "document cfg:TABLE"),
        (OPTION + "class C:\n    table = {'a': Option(1), 'b': Option(2)}\n", "cfg:C", 4, "document cfg:C.table"),
        ("def f(app):\n    for k, v in T:\n        app.config.setdefault(k, v)\n", "cfg:f", 3, "the table"),
        ("class C:\n    a = 1\nC.include(Fan)\n", "cfg:C", 3, "a target of its own"),
        ("class C:\n    a = 1\nC.b = 2\n", "cfg:C", 3, ":undeclared:"),
        (REGISTRY + "put('depth', 3, 'How deep.')\nput('width', 2, 'How wide.')\n", "cfg", 5, "configdoc_factories"),
        ("class C:\n    a = 1\n" + SETTERS, "cfg:C", 3, "a dump file"),
    ],
)
def test_what_is_missing_is_named(tmp_path, source, target, line, remedy):
    write_files(tmp_path, {"cfg.py": source})
    [problem] = [problem for problem in reading_of(tmp_path, target).problems if problem.code == "incomplete"]
    assert problem.line == line
    assert remedy in problem.message


@pytest.mark.parametrize(
    "statement",
    [
        "frames.set_option('display.width', 80)",
        "frames.config.add_section('main', 1)",
        "frames.register('csv', frames.Reader)",
        "D = {}\nD.setdefault('a', 1)",
        "frames.note('start', 1, 'It has begun.')",
        "frames.rename('a', 1, 'b')\nframes.rename('c', 2, 'd')",
    ],
)
def test_ordinary_calls_give_no_warning(tmp_path, statement):
    write_files(tmp_path, {"cfg.py": f"import frames\nA = 1\n{statement}\n"})
    assert reading_of(tmp_path, "cfg").problems == ()


def test_setters_of_listed_options_give_no_warning(tmp_path):
    write_files(tmp_path, {"cfg.py": "class C:\n    width = depth = height = 1\n" + SETTERS})
    assert reading_of(tmp_path, "cfg:C").problems == ()


def test_the_working_names_of_a_function_are_no_options(read):
    assert read("def main(path):\n    root = path\n    print(root)\n", "cfg:main") == {}


def test_a_loop_over_a_table_that_is_not_known(tmp_path):
    source = '''
        class Client:
            """Talks.

            :param region: Where to connect.
            """
            def __init__(self, **given):
                for key, value in load().items():
                    setattr(self, key, value)
    '''
    write_files(tmp_path, {"cfg.py": source})
    reading = reading_of(tmp_path, "cfg:Client")
    assert [entry.option.description for entry in reading.entries] == ["Where to connect."]
    assert "this loop sets attributes" in reading.problems[0].message


def test_the_warning_has_the_row_to_paste(tmp_path, read):
    write_files(
        tmp_path,
        {"knobs_used.py": "from gone import Config\nA = 1\nConfig.define('WIDTH', 0, 'The most pixels.', 'Images')"},
    )
    [problem] = reading_of(tmp_path, "knobs_used").problems
    pasted = {}
    exec(problem.message.partition(" add ")[2], pasted)
    option = read(target="knobs_used", factories=pasted["configdoc_factories"])["WIDTH"]
    assert (option.default, option.description) == ("0", "The most pixels.")
