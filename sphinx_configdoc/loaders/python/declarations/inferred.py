"""Infer from names and behaviour which calls and objects of a project's own stand for options."""

import ast
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Bound,
    Call,
    Class,
    Function,
    Instance,
    Unknown,
    Value,
    leaves,
    literal,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.option import Fact
from sphinx_configdoc.source.literals import NO_LITERAL, value_of
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import is_statement
from ..context import Context
from . import defaults, facts
from .arguments import Position, Signature, signature_of, spellings_from
from .declaration import Declaration, Factory
from .registry import outcomes_of

_REGISTERING_VERBS = ("addoption", "addsetting", "registeroption", "define", "defineoption")
_OPTION_CLASS_ENDINGS = ("Option", "Setting", "Flag", "Opt")
_TELLING = (facts.DESCRIPTION, facts.ENV, facts.CHOICES)
#: Beside a description, a parameter with one of these names holds the default.
_HOLDS_VALUE = ("value", "initial")
_SCALAR_TYPES = ("bool", "int", "float", "str")
_SEQUENCE_TYPES = {"list", "tuple", "set"}


# --- Calls ---


def guess_declaration(context: Context, call: Call) -> Declaration | None:
    """Return the declaration that the call seems to make."""
    if not call.args and not call.kwargs:
        return None
    # If the callee has become unknown, the one last seen under its name gives the signature.
    known, key, callee = context.registry.callees, (call.frame.module.name, call.written), call.callee
    is_lost = isinstance(callee, Unknown) or (isinstance(callee, Bound) and isinstance(callee.method, str))
    signature = signature_of(context, replace(call, callee=known[key]) if is_lost and key in known else call)
    parameters = [*(signature.parameters if signature else ()), *call.kwargs]
    carried = {facts.BY_PARAMETER[name] for name in parameters if name in facts.BY_PARAMETER}
    positions = _positions(call, signature, parameters, carried)
    wrapper = _wrapper_among(context, call, carried)
    if facts.DEFAULT not in positions and not wrapper and not _looks_declaring(call, signature, carried):
        return None
    if call.written and not is_lost:
        known[key] = callee
    factory = OwnFactory(positions, fallback=defaults.fallback_of(signature, positions.get(facts.DEFAULT)))
    declaration = Declaration(call, factory, factory.read(call, signature), inferred=True)
    declaration.describable = facts.DESCRIPTION in carried
    declaration.weak = carried.isdisjoint(_TELLING) and not _is_option_class(callee)
    if wrapper:
        declaration.arguments = wrapper.arguments.updated(declaration.arguments)
        declaration.inner_default = defaults.declared_default(wrapper)
    return declaration


def _positions(call: Call, signature: Signature | None, names: list[str], carried: set[Fact]) -> dict[Fact, Position]:
    """Return where the call takes the facts for which none of the parameters has a usual name."""
    positions: dict[Fact, Position] = {}
    holders = [name for name in _HOLDS_VALUE if name in names]
    if holders and facts.DESCRIPTION in carried and facts.DEFAULT not in carried:
        positions[facts.DEFAULT] = holders[0]
    starts_with_text = bool(call.args) and isinstance(call.values[0], str)
    if spellings_from(call, 0) and facts.FLAGS not in carried:
        positions[facts.FLAGS] = 0
    elif facts.NAME not in carried and starts_with_text and (signature is None or _is_registrar(call)):
        positions[facts.NAME] = 0
    return positions


def _wrapper_among(context: Context, call: Call, carried: set[Fact]) -> Declaration | None:
    """Return the declaration of an argument that holds the default: `add("heat", "Hot.", Whole(180))`."""
    if facts.DEFAULT in carried or not {facts.NAME, facts.DESCRIPTION} <= carried:
        return None
    for value in (*call.values, *call.keywords.values()):
        for case in leaves(value):
            if isinstance(case, Instance) and defaults.stored_default(case) is not UNBOUND:
                return context.registry.declaration_of(value) or _from_object(context, case)
    return None


def _looks_declaring(call: Call, signature: Signature | None, carried: set[Fact]) -> bool:
    if carried.isdisjoint((facts.DEFAULT, facts.DEFAULT_FACTORY)):
        return facts.DESCRIPTION in carried and _is_registrar(call)
    is_telling = signature is not None and not carried.isdisjoint((facts.NAME, *_TELLING))
    return is_telling or facts.DESCRIPTION in carried or _is_option_class(call.callee)


def _is_registrar(call: Call) -> bool:
    """Return whether the callee is named like `add_option`, which declares even without a default."""
    return last_part(call.written).lower().replace("_", "") in _REGISTERING_VERBS


# --- Objects ---


def declaration_for(context: Context, value: Value, node: ast.AST | None = None) -> Declaration | None:
    """Return the declaration that a value stands for, whether its call or the object itself shows that."""
    value = context.machine.resolved(value)
    if declaration := context.registry.declaration_of(value, node):
        return declaration if is_credible(context, declaration) else None
    cases = outcomes_of(value)
    if len(cases) != 1 or not isinstance(instance := cases[0], Instance):
        return None
    declaration = _from_object(context, instance)
    if declaration is None or not _acts_as_option(context, instance, declaration):
        return None
    context.registry.attach(declaration, instance)
    return declaration


def _from_object(context: Context, instance: Instance) -> Declaration | None:
    """Return the declaration that the making of an object would be. What holds the object gives it its name."""
    call = context.registry.makers.get(instance)
    if call is None:
        return None
    factory = OwnFactory(fallback=Unknown())
    arguments = factory.read(call, signature_of(context, call))
    arguments.facts.pop(facts.NAME, None)
    stored = defaults.stored_default(instance)
    for argument in (*call.args, *call.kwargs.values()):
        if argument.value is stored:
            arguments.facts.setdefault(facts.DEFAULT, argument)
    return Declaration(call, factory, arguments, instance=instance, inferred=True)


def _is_option_class(callee: Value) -> bool:
    """Return whether the class, or an ancestor, is named like an option."""
    lineage = callee.readable_lineage if isinstance(callee, Class) else []
    return any(ancestor.node.name.endswith(_OPTION_CLASS_ENDINGS) for ancestor in lineage)


def is_credible(context: Context, declaration: Declaration) -> bool:
    """Return whether more than the names of two parameters speaks for a guess."""
    instance = declaration.instance
    if not declaration.weak or instance is None or declaration.returns_value:
        return True
    if is_statement(declaration.call.frame, declaration.call.node) or _is_descriptor(instance.of):
        return True
    return _holds_one_value(context, instance) or defaults.from_getter(declaration) is not UNBOUND


def _acts_as_option(context: Context, instance: Instance, declaration: Declaration) -> bool:
    is_descriptor = _is_descriptor(instance.of)
    has_default = defaults.stored_default(instance) is not UNBOUND
    if has_default and (is_descriptor or _is_option_class(instance.of) or _holds_one_value(context, instance)):
        return True
    if is_descriptor or has_default:
        return defaults.from_getter(declaration) is not UNBOUND
    variable = defaults.first_capitals(declaration)
    return variable is not None and variable in variables_in(defaults.from_getter(declaration))


def _is_descriptor(cls: Class) -> bool:
    return any(cls.find(name) is not UNBOUND for name in ("__get__", "__set_name__"))


def _holds_one_value(context: Context, instance: Instance) -> bool:
    """Return whether the object holds one value, unlike a cache, and it or one of its kind was given a default."""
    getter = instance.of.find("get")
    takes_key = isinstance(getter, Function) and len(parameters_of(getter)) > len(getter.defaults) + 1
    if takes_key or instance.of.find("__getitem__") is not UNBOUND:
        return False
    root = instance.of.readable_lineage[-1]
    family = [other for other in context.registry.makers if other.of.readable_lineage[-1] is root]
    declarations = (context.registry.declaration_of(other) or _from_object(context, other) for other in family)
    return any(declaration and facts.DEFAULT in declaration.facts for declaration in declarations)


# --- What the arguments mean ---


class OwnFactory(Factory):
    """No library says what its arguments mean, so each claim needs evidence of its own."""

    def value(self, declaration: Declaration, default: Value) -> Value:
        if default is None and declaration.instance is None and declaration.keyword("multiple") is True:
            return Unknown()  # the factory may well put an empty list in its place
        # These are argparse's words. With `dest`, another flag may give the default.
        is_switch = declaration.keyword("action") == "store_true" and declaration.keyword("dest") is UNBOUND
        return False if is_switch and declaration.flags and facts.DEFAULT not in declaration.facts else default

    def amend(self, declaration: Declaration, entry: Entry) -> Entry:
        if declaration.flags and "%(default)s" in entry.prose.text:
            text = entry.prose.text.replace("%(default)s", entry.option.default or "…")
            entry = replace(entry, prose=replace(entry.prose, text=text))
        if declaration.inferred and _is_type_refuted(declaration, entry):
            entry = replace(entry, option=replace(entry.option, type=None), type_declared=False)
        return _with_command_line(declaration, entry)


def _is_type_refuted(declaration: Declaration, entry: Entry) -> bool:
    """Return whether `type` is not that of the value: it may be a converter, or the type of the elements."""
    declared, default = entry.option.type, value_of(entry.option.default)
    if declared in _SCALAR_TYPES and _takes_many(declaration):
        return True
    if declared not in (*_SCALAR_TYPES, *_SEQUENCE_TYPES, "dict") or default is None or default is NO_LITERAL:
        return False
    actual = type(default).__name__
    return declared != actual and (declared, actual) != ("float", "int") and not {declared, actual} <= _SEQUENCE_TYPES


def _takes_many(declaration: Declaration) -> bool:
    if any(declaration.keyword(name) is True for name in ("multiple", "many", "multi")):
        return True
    if declaration.keyword("action") in ("append", "extend") or declaration.keyword("nargs") in ("+", "*"):
        return True
    default = declaration.facts.get(facts.DEFAULT)
    node = default.node if default else None
    if isinstance(node, ast.Call):
        return dotted(node.func) in ("list", "tuple", "set", "sorted")
    return isinstance(node, ast.List | ast.ListComp | ast.Tuple | ast.Set)


def _takes_value(declaration: Declaration, entry: Entry) -> bool:
    kind, action = entry.option.type, declaration.keyword("action")
    if kind in ("int", "float", "str") or action == "store" or (action is None and kind != "bool"):
        return True  # a switch would name its action
    return any(isinstance(declaration.keyword(name), str) for name in ("meta", "metavar"))


def _default_argument(declaration: Declaration, entry: Entry, flag: str) -> dict[str, str]:
    """Return the argument that gives the default, by its literal. A converter of the project's may want other text."""
    default = value_of(entry.option.default)
    converter = declaration.value_of(facts.TYPE)
    is_plain = converter in (UNBOUND, None) or getattr(converter, "name", "") == f"builtins.{type(default).__name__}"
    if not is_plain or type(default) not in (int, float, str) or default == "" or _takes_many(declaration):
        return {}
    return {entry.option.default or "": f"{flag}={default}"}


def _with_command_line(declaration: Declaration, entry: Entry) -> Entry:
    """Return the entry with the argument that sets it, where argparse's keywords say what its flag does."""
    flag = declaration.long_flag
    action = declaration.keyword("action")
    if flag is None or declaration.keyword("nargs") not in (UNBOUND, None, "?"):
        return entry
    if action == "append" or (action in (UNBOUND, None, "store") and _takes_value(declaration, entry)):
        if not flag.startswith("--"):
            return replace(entry, flag=f"{flag} ")
        return replace(entry, flag=f"{flag}=", flag_texts=_default_argument(declaration, entry, flag))
    constants = {"store_true": True, "store_false": False, "store_const": declaration.keyword("const")}
    text = literal(constants[action]) if isinstance(action, str) and action in constants else None
    return replace(entry, flag_texts={text: flag}) if text else entry
