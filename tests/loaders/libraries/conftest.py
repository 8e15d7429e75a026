"""Each file here holds what is read from source against what a library reports of the same source."""

import importlib.util
import os
import sys
from unittest import mock

import pytest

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
