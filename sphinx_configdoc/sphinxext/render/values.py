"""An option's type and value: on the signature where they fit, else in a block below."""

from __future__ import annotations

from dataclasses import dataclass

from docutils import nodes
from sphinx import addnodes
from sphinx.addnodes import desc_sig_punctuation, desc_sig_space
from sphinx.environment import BuildEnvironment

from sphinx_configdoc.content.phrases import shown_value
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.files import one_line

from .. import compat
from ..nodes import Folded, SignatureValue
from ..words import _
from .links import soften
from .style import Style

LONGEST_IN_LINE = 100
_MOST_LINES_UNFOLDED = 8
_LONGEST_UNFOLDED = 599


@dataclass(frozen=True)
class DisplayedValue:
    """What an entry shows of an option's value."""

    on_signature: str = ""
    #: The whole value, if the signature has only its brackets.
    in_block: str | None = None


def value_of(entry: Entry, style: Style) -> DisplayedValue:
    """Decide whether the value is shown, and where."""
    if style.no_value or style.annotation is not None:
        return DisplayedValue()
    value = shown_value(entry)
    if not value:
        return DisplayedValue()
    joined = one_line(value)
    if len(joined) > LONGEST_IN_LINE or "\n" in joined:
        return DisplayedValue(_abridged(joined), in_block=value)
    return DisplayedValue(joined)


def after_name(env: BuildEnvironment, entry: Entry, style: Style, value: DisplayedValue) -> list[nodes.Node]:
    """The rest of the signature: the writer's annotation, or else the type and the value."""
    parts: list[nodes.Node] = []
    if annotation := style.annotation:
        parts.append(addnodes.desc_annotation(f" {annotation}", "", desc_sig_space(), nodes.Text(annotation)))
    if entry.option.type and entry.type_declared and style.annotation is None:
        parts.append(_type_annotation(env, entry.option.type))
    if text := value.on_signature:
        parts.append(SignatureValue(text, SignatureValue.SIGN + text))
    return parts


def value_block(value: str) -> nodes.Node:
    """A value that is too long for the signature, folded if it would fill the screen."""
    if value.count("\n") < _MOST_LINES_UNFOLDED and len(value) <= _LONGEST_UNFOLDED:
        return _code(value)
    return Folded("", _code(value), label=_("Show the value"), classes=["configdoc-folded"])


def default_block(default: str) -> nodes.Element:
    """A default that is too long for its row, folded."""
    return Folded("", _code(default), label=_("Show the default"), classes=["configdoc-folded"])


def _code(value: str) -> nodes.literal_block:
    return nodes.literal_block(value, value, language="python", force=True, generated=True)


def _type_annotation(env: BuildEnvironment, text: str) -> nodes.Element:
    try:
        linked = compat.parse_annotation(text, env)
    except (AttributeError, IndexError, TypeError, ValueError, RecursionError):
        linked = [nodes.Text(text)]  # any expression may be an annotation
    annotation = addnodes.desc_annotation(text, "", desc_sig_punctuation("", ":"), desc_sig_space(), *linked)
    soften(annotation)
    return annotation


def _abridged(value: str) -> str:
    first, last = value[0], value[-1]
    if first + last in ("[]", "{}", "()"):
        return f"{first}…{last}"
    return "…"
