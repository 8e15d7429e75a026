"""Each file here holds what is read from source against what a library reports of the same source."""

import importlib.util
import os
import sys
from unittest import mock

import pytest
from support import write_files

from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.project import Project

pytest.register_assert_rewrite("option_checks")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the cfg.py that `read` has written, in an environment that holds only the given variables."""

    def run(**environment):
        spec = importlib.util.spec_from_file_location("cfg", tmp_path / "cfg.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "cfg", module)
        with mock.patch.dict(os.environ, environment, clear=True):
            spec.loader.exec_module(module)
        return module

    return run


@pytest.fixture
def reading(tmp_path):
    """Write cfg.py and any other files, and return all that is read of the target: entries and problems."""

    def reading(source, target="cfg", files=None):
        write_files(tmp_path, {"cfg.py": source, **(files or {})})
        return Project(Settings(search_paths=(str(tmp_path),))).read(target)

    return reading
