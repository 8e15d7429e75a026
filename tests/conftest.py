import pytest
from hypothesis import HealthCheck, settings
from support import Site, write_files

import sphinx_configdoc

_SEEDED = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **_SEEDED)
settings.register_profile("long", max_examples=3_000, derandomize=False, **_SEEDED)


def pytest_configure(config):
    settings.load_profile(config.getoption("hypothesis_profile") or "quick")


@pytest.fixture
def read(tmp_path):
    """Write cfg.py and any other files, and return the target's options by name."""

    def read(source="", target="cfg", files=None, **settings):
        write_files(tmp_path, {"cfg.py": source, **(files or {})})
        config = sphinx_configdoc.load(target, search_paths=[tmp_path], **settings)
        return {option.name: option for option in config.options}

    return read


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
