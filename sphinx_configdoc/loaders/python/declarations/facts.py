"""The facts that the arguments of a declaring call can carry."""

from sphinx_configdoc.model.option import ARGUMENT_FACTS, Fact

NAME = ARGUMENT_FACTS["name"]
DEFAULT = ARGUMENT_FACTS["default"]
DESCRIPTION = ARGUMENT_FACTS["description"]
TYPE = ARGUMENT_FACTS["type"]
ENV = ARGUMENT_FACTS["env"]
CHOICES = ARGUMENT_FACTS["choices"]
DEPRECATED = ARGUMENT_FACTS["deprecated"]
REQUIRED = ARGUMENT_FACTS["required"]
HIDDEN = ARGUMENT_FACTS["hidden"]
ALIAS_OF = ARGUMENT_FACTS["alias_of"]
GROUP = ARGUMENT_FACTS["group"]
FLAGS = ARGUMENT_FACTS["flags"]
EXAMPLES = ARGUMENT_FACTS["examples"]
ADDED = ARGUMENT_FACTS["added"]

_WORKED_OUT = (NAME, DEFAULT, DESCRIPTION, TYPE, ENV, CHOICES, DEPRECATED, REQUIRED, HIDDEN, GROUP, FLAGS, EXAMPLES)
#: Any other fact is the text of its argument, so a new field of `Option` needs no code here.
TEXTS = tuple(fact for fact in ARGUMENT_FACTS.values() if fact not in _WORKED_OUT)

# These only help to work out one of the above, so an option has no field for them.
DEFAULT_FACTORY = Fact("default_factory", ("default_factory", "factory"))
CONVERTER = Fact("converter", ("converter",))
VALIDATOR = Fact("validator", ("validator", "validate", "validators"))
FORCING_ENV = Fact("forcing_env", ())
DEPRECATION_MESSAGE = Fact(
    "deprecation_message", ("deprecation_message", "deprecated_reason", "deprecated_message", "deprecation_text")
)

_ALL = (*ARGUMENT_FACTS.values(), DEFAULT_FACTORY, CONVERTER, VALIDATOR, DEPRECATION_MESSAGE)
#: The fact that a parameter of each name usually carries.
BY_PARAMETER = {parameter: fact for fact in _ALL for parameter in fact.parameters}
