"""What typer makes of a function's parameter, in click's terms."""

from __future__ import annotations

from dataclasses import replace

from sphinx_configdoc.interpreter import UNBOUND, Apply, Argument, Call, Class, External, Generic, OpaqueCall, Value
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, elements_of
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import builtin_name, name_of
from .click_options import ClickOption
from .commands import NO_DEFAULT


class TyperOption(ClickOption):
    """An option without a default is required, and a repeated one gives a list."""

    def type_name(self) -> str | None:
        return self._switch.usual("annotation") or super().type_name()

    def default(self) -> Value:
        if self._start is ...:
            return NO_DEFAULT if self._switch.usual("prompt") else UNBOUND
        if self._start is None:
            return None
        default = super().default()
        return Apply(_as_list, (default,)) if self._switch.usual("multiple") and self._kind else default


def _as_list(items: Value) -> Value:
    return list(items)


def declaring_call(call: Call, name: str, annotation: Annotation, default: Argument | None, is_annotated: bool) -> Call:
    """Return the call of `click.option` that stands for a parameter. `call` has the arguments of its `Option`."""
    flags, keywords = list(call.args), dict(call.kwargs)
    if not is_annotated:
        default = flags.pop(0) if flags else keywords.get("default")
    keywords["default"] = keywords.get("default_factory") or default or Argument(...)
    kind = annotation.only_member
    is_flag = builtin_name(kind) == "bool" if annotation.parts else isinstance(keywords["default"].value, bool)
    stated = {"is_flag": is_flag, "annotation": annotation.text, **_type_keywords(call, kind)}
    if annotation.parts and kind is None:
        stated["type"] = NO_DEFAULT
    keywords |= {keyword: Argument(value) for keyword, value in stated.items()}
    keywords.pop("flag_value", None)  # typer takes it and ignores it
    word = name.replace("_", "-")
    own = Argument(f"--{word}/--no-{word}" if is_flag else f"--{word}")
    return replace(call, args=[Argument(name), *(flags or [own])], kwargs=keywords)


def _type_keywords(call: Call, kind: Value) -> dict[str, Value]:
    """Return the keywords by which click is told the type."""
    given = call.keywords
    outer = last_part(name_of(kind)).lower()
    if isinstance(kind, Generic) and outer == "list":
        return _type_keywords(call, elements_of(call.frame, kind)[0].only_member) | {"multiple": True}
    if custom := given.get("parser") or given.get("click_type"):
        return {"type": custom if isinstance(custom, OpaqueCall) else NO_DEFAULT}
    if outer == "tuple":
        return {"type": (), "nargs": 2}
    if outer == "literal":
        return {"type": OpaqueCall((), "click.Choice", (kind.args, given.get("case_sensitive")))}
    if isinstance(kind, Class) and kind.is_enum:
        return {"type": kind, "choices": kind}
    if kind in (External("builtins.int"), External("builtins.float")):
        bounds = {name: given.get(name) for name in ("min", "max", "clamp")}
        return {"type": OpaqueCall((), f"click.{outer.title()}Range", (), bounds)}
    return {"type": kind}
