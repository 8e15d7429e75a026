"""Say once, for the whole target, that it loads a file of the user's."""

from __future__ import annotations

from dataclasses import replace

from sphinx_configdoc.model.entry import Text

from .context import Context


def with_override_note(context: Context, introduction: Text) -> Text:
    """The introduction, with a last paragraph on the files that may override the defaults."""
    overrides = context.machine.overrides
    if not overrides:
        return introduction
    places = [f"the one that ``{name}`` names" for override in overrides for name in override.variables]
    places += [f"a module ``{name}``" for override in overrides for name in override.modules]
    note = "A file of your own can override these options"
    if places:
        note += ": " + ", or ".join(dict.fromkeys(places))
    return replace(introduction, text=f"{introduction.text}\n\n{note}.".lstrip("\n"))
