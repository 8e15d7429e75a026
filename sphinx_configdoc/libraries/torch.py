"""PyTorch's config modules."""

from collections.abc import Callable

from ..interpreter import UNBOUND, Call, Value, by_table, from_variable
from ..loaders.python.declarations import facts
from ..loaders.python.declarations.declaration import Declaration, Factory
from ..loaders.python.library import NOT_MINE, Library

_INSTALL = "torch.utils._config_module.install_config_module"


class _Config(Factory):
    def value(self, declaration: Declaration, default: Value) -> Value:
        if default is UNBOUND:
            return default
        variables = [*declaration.texts_of(facts.FORCING_ENV), *declaration.texts_of(facts.ENV)]
        for name in reversed(variables):
            default = from_variable(name, _from_text, default)
        return default


def _from_text(text: Value) -> Value:
    return by_table(text, {"1": True, "0": False}, text)


class Torch(Library):
    """`Config(...)` stands among plain assignments, and installing the module changes no value."""

    known = (_INSTALL,)
    factories = {
        "torch.utils._config_module.Config": _Config(
            {
                facts.DEFAULT: 0,
                facts.ENV: (2, "env_name_default"),
                facts.FORCING_ENV: (3, "env_name_force"),
                facts.ALIAS_OF: (5, "alias"),
            },
            among_plain=True,
        )
    }

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        return None if name == _INSTALL else NOT_MINE
