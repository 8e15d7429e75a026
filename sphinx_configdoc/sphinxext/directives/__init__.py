"""What a writer types."""

from pkgutil import resolve_name
from typing import Any, cast

from docutils.parsers.rst import Directive
from sphinx.application import Sphinx

#: The module and class of each directive. It is imported when a page first uses it.
DIRECTIVES = {
    "configdoc": "reference:ReferenceDirective",
    "configdoc-scope": "base:ScopeDirective",
    "configdoc-group": "base:GroupDirective",
    "configdoc-option": "option:OptionDirective",
    "configdoc-summary": "lists:SummaryDirective",
    "configdoc-envvars": "lists:VariablesDirective",
    "configdoc-index": "lists:IndexDirective",
    "configdoc-changes": "lists:ChangesDirective",
}


def register(app: Sphinx) -> None:
    """Add the directives, without importing any."""
    for name, place in DIRECTIVES.items():
        app.add_directive(name, _deferred(f"{__name__}.{place}"))


def _deferred(place: str) -> type[Directive]:
    """Return a class that imports the directive's own, and passes everything on to it."""

    class Deferred(type):
        def __getattr__(cls, attribute: str) -> Any:
            return getattr(resolve_name(place), attribute)

        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return resolve_name(place)(*args, **kwargs)

    return cast("type[Directive]", Deferred("DeferredDirective", (), {}))
