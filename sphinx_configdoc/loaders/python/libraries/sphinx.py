"""Sphinx's `app.add_config_value`."""

from .. import facts
from ..declarations import Factory, in_order
from ..library import Library


class Sphinx(Library):
    """An extension's `setup` seldom says what `app` is, so the method counts on any object."""

    factories = {
        "*.add_config_value": Factory(
            in_order(facts.NAME, facts.DEFAULT, None, facts.TYPE, facts.DESCRIPTION),
            setter="{name} = {value}",
            calls_default=True,
        )
    }
