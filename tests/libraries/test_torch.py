"""torch's config modules. torch is too large to install for the tests, so these state what it does."""

from option_checks import summary

HEAD = "import sys\nfrom torch.utils._config_module import Config, install_config_module\n"
TAIL = "\ninstall_config_module(sys.modules[__name__])\n"


def test_plain_values_stay_beside_config_objects(read):
    source = "# Say more.\nverbose = False\n# How many.\nlimit: int = Config(default=8)\nclass cpp:\n    threads = -1"
    assert summary(read(HEAD + source + TAIL), "type", "default", "description") == {
        "verbose": ("bool", "False", "Say more."),
        "limit": ("int", "8", "How many."),
        "cpp.threads": ("int", "-1", ""),
    }


def test_a_forcing_variable_wins_over_a_default_one(read):
    source = "fast: bool = Config(default=True, env_name_default='FAST', env_name_force='FORCE_FAST')"
    option = read(HEAD + source + TAIL)["fast"]
    assert option.default == "True"
    variables = {variable.name: variable for variable in option.env}
    assert summary(variables, "forces", "wins_over") == {"FAST": (False, ()), "FORCE_FAST": (True, ("FAST",))}
    assert [(variable.values["1"], variable.values["0"]) for variable in option.env] == [("True", "False")] * 2


def test_an_alias_has_the_default_of_its_option(read):
    source = "size: int = Config(default=4)\nold_size: int = Config(alias='cfg.size')"
    assert summary(read(HEAD + source + TAIL), "default", "alias_of", "aliases") == {
        "size": ("4", None, ("cfg.old_size",)),
        "old_size": ("4", "cfg.size", ()),
    }


def test_a_deprecated_option(read):
    source = "old: bool = Config(default=False, deprecated=True, deprecation_message='does nothing')"
    assert read(HEAD + source + TAIL)["old"].deprecated == "It does nothing."
