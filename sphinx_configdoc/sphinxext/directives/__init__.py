"""What a writer types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from docutils.parsers.rst import Directive
from sphinx.application import Sphinx

_Loader = Callable[[], type[Directive]]


def _load_reference() -> type[Directive]:
    from .reference import ReferenceDirective

    return ReferenceDirective


def _load_scope() -> type[Directive]:
    from .nested import ScopeDirective

    return ScopeDirective


def _load_group() -> type[Directive]:
    from .nested import GroupDirective

    return GroupDirective


def _load_option() -> type[Directive]:
    from .option import OptionDirective

    return OptionDirective


def _load_summary() -> type[Directive]:
    from .lists import SummaryDirective

    return SummaryDirective


def _load_variables() -> type[Directive]:
    from .lists import VariablesDirective

    return VariablesDirective


def _load_index() -> type[Directive]:
    from .lists import IndexDirective

    return IndexDirective


def _load_changes() -> type[Directive]:
    from .changes import ChangesDirective

    return ChangesDirective


#: For each directive's name, the function that imports its class.
DIRECTIVES: dict[str, _Loader] = {
    "configdoc": _load_reference,
    "configdoc-scope": _load_scope,
    "configdoc-group": _load_group,
    "configdoc-option": _load_option,
    "configdoc-summary": _load_summary,
    "configdoc-envvars": _load_variables,
    "configdoc-index": _load_index,
    "configdoc-changes": _load_changes,
}


def register(app: Sphinx) -> None:
    """Add the directives, without importing any."""
    for name, load in DIRECTIVES.items():
        app.add_directive(name, _stand_in(load))


def _stand_in(load: _Loader) -> type[Directive]:
    """A class that passes everything on to the one that `load` imports."""

    class Deferred(type):
        def __getattr__(cls, attribute: str) -> Any:
            return getattr(load(), attribute)

        def __call__(cls, *args: Any, **kwargs: Any) -> Directive:
            return load()(*args, **kwargs)

    return cast("type[Directive]", Deferred("DeferredDirective", (), {}))
