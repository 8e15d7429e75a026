"""Finding modules, and what is suggested when that fails."""

import pytest
from support import reading_of, write_files

import sphinx_configdoc
from sphinx_configdoc.model.problems import did_you_mean


@pytest.mark.parametrize(
    ("initialiser", "is_found"),
    [
        ("__path__ = __import__('pkgutil').extend_path(__path__, __name__)", True),
        ("from pkgutil import extend_path\n__path__ = extend_path(__path__, __name__)", True),
        ("# no extend_path() here", False),
    ],
)
def test_a_package_that_extends_its_path(tmp_path, initialiser, is_found):
    files = {"a/shop/__init__.py": initialiser, "b/shop/__init__.py": initialiser, "b/shop/config.py": "x = 1"}
    write_files(tmp_path, files)
    paths = [tmp_path / "a", tmp_path / "b"]
    if is_found:
        assert sphinx_configdoc.load("shop.config", search_paths=paths).options[0].name == "x"
    else:
        with pytest.raises(sphinx_configdoc.ConfigDocError, match="cannot find"):
            sphinx_configdoc.load("shop.config", search_paths=paths)


@pytest.mark.parametrize("target", ["x" * 300, f"{'x' * 300}.py", f"{'x' * 300}/a.py", "cfg." * 1200 + "a", "a\0.py"])
def test_an_absurd_name_is_refused(read, target):
    with pytest.raises(sphinx_configdoc.ConfigDocError):
        read("x = 1", target)


@pytest.mark.parametrize(
    ("word", "suggestion"),
    [
        ("DOWNLOAD_DEALY", "DOWNLOAD_DELAY"),
        ("download_delay", "DOWNLOAD_DELAY"),
        ("EDITR", "EDITOR"),
        ("AWS_SESSION_TOKEN", None),
        ("DOWNLOAD_SLOTS", None),
    ],
)
def test_only_near_names_are_suggested(word, suggestion):
    expected = f"; did you mean {suggestion!r}?" if suggestion else ""
    assert did_you_mean(word, ["EDITOR", "DOWNLOAD_DELAY", "AWS_SECRET_KEY"]) == expected


def test_an_empty_target_names_the_objects_that_have_options(tmp_path):
    write_files(tmp_path, {"cfg.py": "def setup(app):\n    app.add_config_value('size', 1, 'env')\n"})
    assert [problem.message for problem in reading_of(tmp_path).problems] == [
        "cfg has no options; `configdoc find cfg` lists the targets that have some"
    ]
