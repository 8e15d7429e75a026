"""Read the settings from pyproject.toml, conf.py and the flags."""
