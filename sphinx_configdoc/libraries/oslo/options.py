"""What one of oslo.config's option objects states."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Failure,
    GaveUpError,
    OpaqueCall,
    Unknown,
    Value,
    by_table,
    from_variable,
)
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature, sort_arguments
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.loaders.python.describe.choices import choices_in, with_declared_meanings
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.syntax import last_part

from ..shared.entries import with_bounds, with_facts, with_type
from ..shared.variable_readers import Booleans, converted

_BOOLEANS = Booleans("true 1 on yes", "false 0 off no")
_PORTS = {"minimum": 0, "maximum": 65535}
_NUMBERS = ("min", "max")
#: Each class of `oslo_config.types`, with the builtin type that it gives and the parameters that it starts with.
_TYPES: dict[str, tuple[str, tuple[str, ...]]] = {
    "String": ("str", ("choices", "quotes", "regex", "ignore_case", "max_length")),
    "MultiString": ("str", ()),
    "Boolean": ("bool", ()),
    "Integer": ("int", _NUMBERS),
    "Port": ("int", _NUMBERS),
    "Float": ("float", _NUMBERS),
    "List": ("list", ("item_type", "bounds")),
    "Dict": ("dict", ()),
    "URI": ("str", ("max_length", "schemes")),
    **dict.fromkeys(("IPAddress", "Hostname", "HostAddress", "HostDomain"), ("str", ())),
}


@dataclass(frozen=True)
class Opt(Factory):
    """An option object. Its variable is known once its group is."""

    #: The name of its class in `oslo_config.types`; None if the call gives that.
    value_class: str | None = None
    is_repeated: bool = False

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        """The arguments of the option and of its type, all by keyword."""
        own = _TYPES[self.value_class][1] if self.value_class else ("type", "dest", "short", "default")
        named = dict(zip(("name", *own), call.args, strict=False)) | call.kwargs
        if self.is_repeated and "item_type" in named:
            named["type"] = named.pop("item_type")
        given = named["type"].value if "type" in named else None
        if isinstance(given, OpaqueCall) and _class_of(given):
            inner = dict(zip(_TYPES[_class_of(given) or ""][1], given.args, strict=False)) | given.kwargs
            named |= {keyword: Argument(value) for keyword, value in inner.items()}
        if not call.complete:
            named.setdefault("default", Argument(Unknown()))
        return sort_arguments(replace(call, args=[], kwargs=named), {})

    def value(self, declaration: Declaration, default: Value) -> Value:
        if default is UNBOUND:
            return default
        kind = self._kind(declaration)
        machine = declaration.call.frame.machine
        item_kind = _item_kind(declaration) if kind == "list" else "str"
        if default is not None:
            is_quoted = declaration.keyword("quotes") not in (UNBOUND, False, None)
            is_understood = kind and item_kind and not is_quoted
            arguments = default, kind, item_kind, self.is_repeated
            default = machine.apply(_converted, *arguments) if is_understood else machine.unknown(default)
        for variable in declaration.variables:
            default = from_variable(variable, lambda text: self._from_text(declaration, text), default)
        return default

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        entry = with_type(entry, "list" if self.is_repeated else self._kind(declaration))
        if self.is_repeated or entry.option.choices:
            return with_declared_meanings(declaration, entry)
        if self._class_name(declaration) == "Port":
            entry = with_bounds(entry, {key: _PORTS[key] for key in _PORTS if _is_left_out(declaration, key[:3])})
        bounds = {"minimum": declaration.keyword("min"), "maximum": declaration.keyword("max")}
        entry = with_bounds(entry, bounds | {"max_length": declaration.keyword("max_length") or None})
        pattern = declaration.keyword("regex")
        if isinstance(pattern, str) and declaration.keyword("ignore_case") in (UNBOUND, False):
            entry = with_facts(entry, constraints={**entry.option.constraints, "pattern": pattern})
        return entry

    def _class_name(self, declaration: Declaration) -> str | None:
        given = declaration.facts.get(facts.TYPE)
        if self.value_class or given is None or given.value is None:
            return self.value_class or "String"
        return _class_of(given.value)

    def _kind(self, declaration: Declaration) -> str | None:
        class_name = self._class_name(declaration)
        return _TYPES[class_name][0] if class_name else None

    def _from_text(self, declaration: Declaration, text: Value) -> Value:
        kind = self._kind(declaration)
        if self.is_repeated or declaration.keyword("bounds") is not UNBOUND:
            return Unknown((text,))
        if kind == "list" and _item_kind(declaration) == "str":
            return Apply(_converted, (text, kind, "str", False))
        if kind != "str":
            return converted(text, kind, _BOOLEANS)
        return self._as_text(declaration, text)

    def _as_text(self, declaration: Declaration, text: Value) -> Value:
        choices = declaration.value_of(facts.CHOICES)
        if isinstance(choices, list | tuple) and _is_left_out(declaration, "ignore_case"):
            table = {item: item for item in choices_in(choices) or () if isinstance(item, str)}
            return by_table(text, table, Failure(ValueError) if table else Unknown((text,)))
        if _is_any_text(declaration) and self._class_name(declaration) == "String":
            return Apply(str, (text,))
        return Unknown((text,))


def destination(declaration: Declaration) -> str:
    """The name by which a configuration file and the code know the option."""
    name = declaration.keyword("dest")
    return name if isinstance(name, str) else (declaration.name or "").replace("-", "_")


def spellings(declaration: Declaration, group: str | None) -> tuple[str, ...]:
    """The flags of an option that is registered for the command line too."""
    if declaration.keyword("positional") is True:
        return ()
    start = f"--{group}-" if group else "--"
    found = [f"{start}{declaration.name}"]
    if isinstance(declaration.factory, Opt) and declaration.factory.value_class == "Boolean":
        found.append(f"{start}no{declaration.name}")
    if isinstance(short := declaration.keyword("short"), str):
        found.append(f"-{short}")
    return tuple(found)


def _is_left_out(declaration: Declaration, keyword: str) -> bool:
    given = declaration.keyword(keyword)
    return given is UNBOUND or given is None or given is False


def _is_any_text(declaration: Declaration) -> bool:
    is_unlimited = all(_is_left_out(declaration, keyword) for keyword in _TYPES["String"][1])
    return is_unlimited and facts.CHOICES not in declaration.facts


def _class_of(value: Value) -> str | None:
    if isinstance(value, OpaqueCall) and value.maker.startswith("oslo_config.") and last_part(value.maker) in _TYPES:
        return last_part(value.maker)
    return None


def _item_kind(declaration: Declaration) -> str | None:
    given = declaration.arguments.others.get("item_type")
    if given is None or given.value is None:
        return "str"
    class_name = _class_of(given.value)
    return _TYPES[class_name][0] if class_name else None


def _converted(given: Value, kind: str, item_kind: str, is_repeated: bool) -> Value:
    """Gives up on what is not worked out here, such as `$name`, which stands for another option."""
    if given is None:
        return None
    if "$" in repr(given):
        raise GaveUpError
    if is_repeated:
        return [_converted(item, kind, item_kind, False) for item in given]
    if kind == "list":
        return [_converted(item, item_kind, "str", False) for item in _items(given)]
    if kind == "dict" and not isinstance(given, dict):
        raise GaveUpError
    return given if kind == "dict" else _scalar(given, kind)


def _items(given: Value) -> Value:
    if not isinstance(given, str):
        return given
    text = given.strip().rstrip(",")
    if text.startswith("["):
        raise GaveUpError
    return [item.strip() for item in text.split(",")] if text else []


def _scalar(given: Value, kind: str) -> Value:
    if kind == "str":
        return str(given)
    if kind == "bool":
        return given if isinstance(given, bool) else given.lower() in _BOOLEANS.true.split()
    number = int if kind == "int" else float
    if isinstance(given, number):
        return given
    return number(given) if str(given).strip() else None
