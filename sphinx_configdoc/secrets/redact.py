"""Take secrets out of entries, whichever loader or stored file they come from.

Each field of the model says how it may be published. One that says nothing is taken for a value: it is emptied when its
option is hidden, or when it holds a secret.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, Field, fields, is_dataclass, replace
from typing import Any, cast

from ..model.entry import Entry, TargetInfo
from ..model.option import MASK, Exposure, exposure_of
from ..model.settings import Settings
from ..source.files import parse_expression
from ..source.literals import is_literal
from ..source.type_text import lists_values
from .expressions import Found, constant_text, constants_in, secrets_in, text_of, texts_in, value_constants, without
from .names import is_secret, is_secret_name, matching, near_misses
from .texts import Secrets, secrets_in_text


def redacted(reading: TargetInfo, settings: Settings, known: Secrets) -> TargetInfo:
    """Return the reading without its hidden values, and without any copy of them or of the `known` secrets."""
    entries = [_with_users_choice(entry, settings) for entry in reading.entries]
    secrets = known | _secrets_of(entries, settings, known)
    problems = list(reading.problems)
    matched = set(reading.hidden_by)
    for entry in entries if settings.hide_values else ():
        matched.update(matching(entry.names, settings.hide_values))
        problems += near_misses(entry.names, settings.hide_values, entry.path, entry.option.line)
    entries = [_without_secret_values(_without_own_secret(entry), settings, secrets) for entry in entries]
    reading = replace(reading, entries=tuple(entries), problems=tuple(problems), hidden_by=frozenset(matched))
    return cast(TargetInfo, _censored(reading, secrets))


def hide(entry: Entry, expression: str | None = None) -> Entry:
    """Return the entry without its values. `expression` is what may be shown of the default."""
    emptied: Entry = _without_values(entry)
    option = replace(emptied.option, hidden=True, expression=expression)
    if lists_values(option.type):
        option = replace(option, type=None)
    return replace(emptied, option=option)


def secret_names(entry: Entry) -> list[str]:
    """Return the names that can say that the default is a secret: the option's own, and a variable that replaces it."""
    option = entry.option
    variables = [variable.name for variable in option.env if is_secret_name(variable.name)]
    if variables and not is_literal(option.expression or "None"):
        variables = [variable.name for variable in option.env if variable.other_text == "text"]
    return [option.name, entry.shown_name, *option.flags, *variables]


def has_secret_default(entry: Entry) -> bool:
    """Return whether a value of the option is a text that one of its names calls a secret."""
    names = list(filter(is_secret_name, secret_names(entry)))
    texts = [text_of(tree) for tree in map(parse_expression, entry.value_texts if names else ()) if tree]
    return any(is_secret(name, text) for text in texts if text for name in names)


def _with_users_choice(entry: Entry, settings: Settings) -> Entry:
    if matching(entry.names, settings.hide_values):
        expression = None if entry.option.is_partly_hidden else entry.option.expression
        return replace(entry, option=replace(entry.option, hidden=True, expression=expression))
    return replace(entry, shown=True) if entry.matches(settings.show_values) else entry


def _secrets_of(entries: Sequence[Entry], settings: Settings, known: Secrets) -> Secrets:
    asked: set[str] = set()
    found: set[str] = set()
    shown: set[str] = set()
    for entry in entries:
        for tree in _trees(entry):
            by_rule = texts_in(secrets_in(tree, secret_names(entry)))
            if entry.shown and not entry.option.hidden:
                shown |= by_rule
            elif by_rule:
                still_secret = texts_in(secrets_in(tree, secret_names(entry), settings.show_values))
                found |= still_secret
                shown |= by_rule - still_secret
        if entry.option.hidden:
            asked |= constants_in([entry.option.default]) - known.found
    return Secrets(frozenset(asked), frozenset(found - {MASK}), frozenset(shown))


def _trees(entry: Entry) -> list[ast.expr]:
    texts = dict.fromkeys([entry.option.expression or "", *entry.value_texts])
    return [tree for text in texts if has_quotes(text) and (tree := parse_expression(text))]


def has_quotes(expression: str) -> bool:
    """Return whether an expression may spell a text. Any other is not worth parsing."""
    return "'" in expression or '"' in expression


def _without_own_secret(entry: Entry) -> Entry:
    """Return the entry without its secret default in its own description, where even an ordinary word would tell."""
    if entry.shown or not entry.prose.text or not (entry.option.hidden or has_secret_default(entry)):
        return entry
    own = Secrets(asked=frozenset(constants_in([entry.option.default])))
    option = replace(entry.option, description=own.without(entry.option.description))
    return replace(entry, option=option, prose=_censored(entry.prose, own))


def _without_secret_values(entry: Entry, settings: Settings, secrets: Secrets) -> Entry:
    """Return the entry as hidden if a value of it is or holds a secret. What is no secret in the default stays."""
    option = entry.option
    if option.hidden and not option.is_partly_hidden:
        return hide(entry)
    texts = [option.expression or option.default, *entry.value_texts]
    public = [_without_secrets(text, entry, settings, secrets) for text in texts]
    if public == texts and not option.hidden:
        return entry
    if not entry.shown and has_secret_default(entry):
        return hide(entry)
    rest = public[0] if MASK in (public[0] or "") else None
    if public[0] == texts[0] and option.default and not option.hidden:  # the source spells it in pieces
        rest = public[1] if public[1] != option.default else None
    return hide(entry, None if rest == f'"{MASK}"' else rest)


def _without_secrets(expression: str | None, entry: Entry, settings: Settings, secrets: Secrets) -> str | None:
    """Return the expression with a mask for each secret in it, or None if one cannot be masked."""
    if not expression or not (has_quotes(expression) or secrets.asked):
        return expression
    tree = parse_expression(expression)
    if tree is None:
        return None if secrets.in_value(expression) or secrets_in_text(expression) else expression
    found: Found = {} if entry.shown else secrets_in(tree, secret_names(entry), settings.show_values)
    found = {node: spans for node, spans in found.items() if not texts_in({node: spans}) <= {MASK, *secrets.shown}}
    for node in value_constants(tree):
        text = constant_text(node)
        if text != MASK and found.get(node) != [] and (spans := secrets.in_value(text)):
            found[node] = [] if (0, len(text)) in spans else [*found.get(node, ()), *spans]
    public = without(expression, found)
    # A copy may also stand in a key, in a condition, or in an f-string that has another secret too.
    return None if secrets.without(public) != public and secrets.in_value(public.replace(MASK, "")) else public


def _empty(item: Field[Any]) -> Any:
    if "withheld" in item.metadata:
        return item.metadata["withheld"]
    if item.default_factory is not MISSING:
        return item.default_factory()
    return None if item.default is MISSING else item.default


def _without_values(part: Any) -> Any:
    if isinstance(part, tuple):
        return tuple(map(_without_values, part))
    changes = {}
    for item in fields(part):
        if exposure_of(item) is Exposure.VALUE:
            changes[item.name] = _empty(item)
        elif exposure_of(item) is Exposure.PARTS:
            changes[item.name] = _without_values(getattr(part, item.name))
    return replace(part, **changes)


def _censored(part: Any, secrets: Secrets) -> Any:
    """Return a part of the model with "…" for each secret in its prose, and without any other field that has one."""
    if isinstance(part, str):
        return secrets.without(part)
    if isinstance(part, tuple):
        return tuple(_censored(item, secrets) for item in part)
    if isinstance(part, Mapping):
        return {key: _censored(item, secrets) for key, item in part.items()}
    changes = {}
    for item in fields(part):
        value = getattr(part, item.name)
        if not value or (exposure := exposure_of(item)) is Exposure.NAME or item.name == "expression":
            continue
        if exposure in (Exposure.PROSE, Exposure.PARTS):
            public = _censored(value, secrets)
        else:
            public = _empty(item) if any(_holds_secret(text, secrets) for text in _texts_in(value)) else value
        if public != value:
            changes[item.name] = public
    if "choices" in changes:
        changes["choice_descriptions"] = ()
    return replace(part, **changes) if changes else part


def _holds_secret(text: str, secrets: Secrets) -> bool:
    if secrets.in_value(text):
        return True
    return any(text[start:end] not in secrets.shown for start, end in secrets_in_text(text))


def _texts_in(value: Any) -> Iterator[str]:
    """Yield each text and number in a value of any shape, and the strings that such a text spells as Python."""
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    elif is_dataclass(value):
        value = [getattr(value, item.name) for item in fields(value)]
    if isinstance(value, tuple | list | frozenset):
        for item in value:
            yield from _texts_in(item)
    elif isinstance(value, str) and has_quotes(value) and (tree := parse_expression(value)):
        yield from (constant_text(node) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    elif not isinstance(value, bool | None):
        yield str(value)
