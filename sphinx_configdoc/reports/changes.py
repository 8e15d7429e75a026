"""What changed between two releases of a target."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..evaluate import literal
from ..model import Config, EnvVar, Option
from ..source.files import one_line, parse_expression
from ..source.syntax import dotted, last_part
from . import markdown
from .literals import same_value, value_of
from .phrases import InlineCode, OptionName, Phrase, VariableName, as_text, fill, join

_COLLECTIONS = (list, tuple, set, dict)
_GENERIC_ALIASES = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "Tuple": "tuple",
    "Type": "type",
    "FrozenSet": "frozenset",
}


@dataclass(frozen=True)
class Change:
    kind: str
    name: str
    breaking: bool
    what: Phrase
    old: object = None
    new: object = None


def compare(old: Config, new: Config, translate: Callable[[str], str] = str) -> list[Change]:
    _ = translate
    before, after = ({option.name: option for option in config.options} for config in (old, new))
    prefix = f"{new.target.replace(':', '.')}."
    changes, successors = [], set()
    for name, option in before.items():
        now = after.get(name)
        if now is None:
            changes.append(Change("removed", name, True, [_("removed")]))
            continue
        if now.alias_of and not option.alias_of:
            successors.add(now.alias_of.removeprefix(prefix))
            what = fill(_("renamed to {name}; the old name still works"), name=OptionName(now.alias_of))
            changes.append(Change("renamed", name, False, what, name, now.alias_of.removeprefix(prefix)))
        if now.deprecated is not None and option.deprecated is None:
            what = fill(_("deprecated: {message}") if now.deprecated else _("deprecated"), message=now.deprecated)
            changes.append(Change("deprecated", name, False, what, None, now.deprecated))
        # An alias repeats its option's facts, so their changes are told once, for the option.
        if not (now.alias_of and now.alias_of == option.alias_of and now.alias_of.removeprefix(prefix) in before):
            changes += _differences(option, now, translate)
    for name, option in after.items():
        if name not in before and name not in successors:
            what = fill(_("added, and must be given") if option.required else _("added"))
            if option.default and len(option.default) <= 60:
                what = fill(_("added, with the default {value}"), value=InlineCode(option.default))
            changes.append(Change("added", name, option.required, what, None, option.default))
    return changes


def _differences(old: Option, new: Option, _: Callable[[str], str]) -> Iterator[Change]:
    def changed(kind: str, breaking: bool, template: str, before: str, after: str) -> Change:
        return Change(
            kind,
            new.name,
            breaking,
            fill(template, old=InlineCode(one_line(before)), new=InlineCode(one_line(after))),
            before,
            after,
        )

    if new.required != old.required:
        what: Phrase = [_("now has no default and must be given") if new.required else _("now has a default")]
        yield Change("default", new.name, new.required, what, old.default, new.default)
    elif old.default and new.default:
        if not same_value(old.default, new.default):
            change = changed("default", True, _("default changed from {old} to {new}"), old.default, new.default)
            yield replace(change, what=_by_items(old.default, new.default, _) or change.what)
    elif (was := old.expression or old.default) and (now := new.expression or new.default):
        if not same_value(was, now):
            yield changed("default", True, _("default was written {old} and is now {new}"), was, now)
    if old.type and new.type and (was_types := _members(old.type)) != (now_types := _members(new.type)):
        if not (old.choices and new.choices):  # then the choices tell it better
            is_wider = was_types <= now_types or "Any" in now_types or (*was_types, *now_types) == ("int", "float")
            yield changed("type", not is_wider, _("type changed from {old} to {new}"), old.type, new.type)
    yield from _choices(old, new, _)
    yield from _variables(old, new, _)
    if old.scope != new.scope:
        yield changed("scope", False, _("scope changed from {old} to {new}"), old.scope, new.scope)


def _by_items(old: str, new: str, _: Callable[[str], str]) -> Phrase:
    """What a long collection gained and lost, which is easier to see than in two copies of it."""
    values = value_of(old), value_of(new)
    if len(old) + len(new) < 100 or type(values[0]) is not type(values[1]) or not isinstance(values[0], _COLLECTIONS):
        return []
    before, after = (
        [f"{key!r}: {literal(item)}" for key, item in value.items()]
        if isinstance(value, dict)
        else sorted(str(literal(item)) for item in value)
        for value in values
    )
    parts = [
        fill(template, items=join([InlineCode(item) for item in items]))
        for template, items in (
            (_("default gains {items}"), [item for item in after if item not in before]),
            (_("default loses {items}"), [item for item in before if item not in after]),
        )
        if items
    ]
    return join(parts, "; ")


def _choices(old: Option, new: Option, _: Callable[[str], str]) -> Iterator[Change]:
    before, after = ([repr(choice) for choice in option.choices] for option in (old, new))
    if before and after:
        rows = [(True, _("no longer accepts {values}"), [text for text in before if text not in after])]
        rows.append((False, _("now also accepts {values}"), [text for text in after if text not in before]))
    else:
        rows = [(True, _("now accepts only {values}"), after), (False, _("is no longer limited to {values}"), before)]
    for breaking, template, texts in rows:
        if texts:
            yield Change(
                "choices",
                new.name,
                breaking,
                fill(template, values=join([*map(InlineCode, texts)])),
                old.choices,
                new.choices,
            )


def _variables(old: Option, new: Option, _: Callable[[str], str]) -> Iterator[Change]:
    before, after = ({variable.name: variable for variable in option.env} for option in (old, new))
    for name in {**before, **after}:
        if name not in after:
            yield Change(
                "variable", new.name, True, fill(_("is no longer set by {name}"), name=InlineCode(name)), name, None
            )
        elif name not in before:
            yield Change(
                "variable", new.name, False, fill(_("is now set by {name}"), name=VariableName(name)), None, name
            )
        elif before[name].forces != after[name].forces:
            template = _("{name} now overrides code") if after[name].forces else _("{name} no longer overrides code")
            yield Change("variable", new.name, True, fill(template, name=VariableName(name)), name, name)
        elif text := _reinterpreted(before[name], after[name], (old.default, new.default)):
            what = fill(_("{name} set to {text} gives another value"), name=VariableName(name), text=InlineCode(text))
            yield Change("variable", new.name, True, what, name, name)


def _reinterpreted(old: EnvVar, new: EnvVar, defaults: tuple[str | None, str | None]) -> str | None:
    """A text whose effect is known in both releases and differs, other than by following the default."""
    for text in (*old.values, *new.values, "other"):
        was, now = (
            variable.values.get(text.lower() if variable.text_any_case else text, variable.otherwise)
            for variable in (old, new)
        )
        if was and now and not same_value(was, now) and (was, now) != defaults:
            return text
        if was and text in old.values and now is None and new.other_text == "error":
            return text
    return None


def _members(type_text: str) -> frozenset[str]:
    """The types that an annotation unites, in one spelling."""
    node = parse_expression(type_text)
    return frozenset(_spelled(node) if node else [type_text])


def _spelled(node: ast.expr) -> list[str]:
    match node:
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _spelled(left) + _spelled(right)
        case ast.Subscript(value=generic, slice=inner):
            name, arguments = _spelled(generic)[0], inner.elts if isinstance(inner, ast.Tuple) else [inner]
            if name in ("Union", "Optional"):
                return [member for argument in arguments for member in _spelled(argument)] + ["None"] * (
                    name == "Optional"
                )
            return [f"{name}[{', '.join('|'.join(sorted(_spelled(argument))) for argument in arguments)}]"]
        case ast.List(elts=elements):
            return [str([sorted(_spelled(element)) for element in elements])]
    name = last_part(dotted(node))
    return [_GENERIC_ALIASES.get(name, name) or ast.unparse(node)]


def sections(changes: Sequence[Change], translate: Callable[[str], str] = str) -> list[tuple[str, list[Change]]]:
    _ = translate
    parts = [
        (_("Breaking changes"), [change for change in changes if change.breaking]),
        (_("New options"), [change for change in changes if change.kind == "added" and not change.breaking]),
        (_("Other changes"), [change for change in changes if change.kind != "added" and not change.breaking]),
    ]
    return [(title, members) for title, members in parts if members]


def as_lines(changes: Sequence[Change]) -> str:
    return "".join(f"{c.name}: {as_text(c.what)} [{c.kind}{', breaking' * c.breaking}]\n" for c in changes)


def as_markdown(changes: Sequence[Change]) -> str:
    parts = []
    for title, members in sections(changes):
        parts += [f"### {title}", "\n".join(f"- {markdown.code(c.name)}: {markdown.phrase(c.what)}" for c in members)]
    return "\n\n".join(parts or ["No configuration changes."]) + "\n"


def as_json(changes: Sequence[Change]) -> str:
    rows = [
        {"kind": c.kind, "name": c.name, "breaking": c.breaking, "old": c.old, "new": c.new, "message": as_text(c.what)}
        for c in changes
    ]
    return json.dumps({"changes": rows}, indent=2, ensure_ascii=False) + "\n"
