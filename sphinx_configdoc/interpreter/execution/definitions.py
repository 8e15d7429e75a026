"""Make functions, classes, enums and instances as Python does, with their decorators, metaclasses and hooks."""

import ast
from dataclasses import replace

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import FunctionNode, default_nodes, dotted, last_part

from ..values import operations
from ..values.objects import (
    ANY_NAME,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Frame,
    Function,
    Generic,
    Import,
    Instance,
    Member,
    Memo,
    Scope,
)
from ..values.queries import is_data, leaves, loaded
from ..values.terms import SCALARS, UNBOUND, Failure, Object, OpaqueCall, Term, Unknown, Value
from . import calls, containers, escapes, expressions, names, statements
from .observer import Watch

_BINDINGS = ("staticmethod", "classmethod", "property")
#: Decorators after which a function still returns what its body says.
_TRANSPARENT = ("final", "override", "overload", "abstractmethod", "no_type_check", "wraps")
#: A smaller cache may have dropped a result.
_AMPLE_CACHE = 32
_METACLASSES = ("builtins.type", "abc.ABCMeta")
#: The type to which each base converts the values.
_MIXED_IN = operations.TYPES | {"enum.StrEnum": str, "enum.IntEnum": int, "enum.IntFlag": int}
_DATA_TYPES = ("str", "int", "float", "dict", "list", "tuple", "set")


def decorator_names(frame: Frame, node: FunctionNode | ast.ClassDef) -> list[str]:
    """Return the dotted name of each decorator, with imports spelled out."""
    return [names.written_name(frame, getattr(item, "func", item))[0] for item in node.decorator_list]


def make_function(frame: Frame, node: FunctionNode | ast.Lambda) -> Function:
    """Return the function that a `def` or a `lambda` makes, before any decorator, with its defaults evaluated."""
    defaults = {name: expressions.evaluate(frame, default) for name, default in default_nodes(node).items()}
    name = "<lambda>" if isinstance(node, ast.Lambda) else node.name
    return Function(f"{frame.name}.{name}", node, frame, defaults, owner=frame.owner)


def run_def(frame: Frame, node: FunctionNode) -> None:
    """Run a `def`. Whatever its decorators make of the function, the name holds a `Function` that stands for that."""
    function = make_function(frame, node)
    followed = []
    for decorator, name in reversed(list(zip(node.decorator_list, decorator_names(frame, node), strict=True))):
        if marked := _marked(frame, function, decorator, name):
            function = marked
            continue
        followed.append(decorator)
        given = function.replacement if function.wrapped and _is_a_librarys(function) else names.as_seen(function)
        result = apply_decorator(frame, decorator, given)
        if result is not given:
            function = replace(function, wrapped=True, replacement=result, memo=None, scope=Scope())
    for decorator in reversed(followed):
        if isinstance(decorator, ast.Call) and frame.module.whole and not frame.function:
            frame.machine.observer.decorated(function, decorator)
    names.bind(frame, node.name, function.replacement if _is_a_librarys(function) else function)


def _is_a_librarys(function: Function) -> bool:
    made = function.replacement
    return isinstance(made, OpaqueCall) and function.frame.machine.observer.knows(made.maker)


def _marked(frame: Frame, function: Function, decorator: ast.expr, name: str) -> Function | None:
    """Return the function under a decorator that has a model, or None for any other."""
    word = last_part(name)
    if frame.machine.observer.keeps_function(name):
        return function
    if word == "cached_property":
        return replace(function, binding="property", memo=Memo())
    if word in ("setter", "deleter", "getter"):
        return _with_accessor(frame, function, decorator, word)
    own = names.peek(frame, dotted(getattr(decorator, "func", decorator)) or "")
    if isinstance(own.value if isinstance(own, Import) else own, Function | Class):
        return None  # a decorator of the project's own may have a standard name
    if word in _BINDINGS:
        return replace(function, binding=word)
    if word in ("cache", "lru_cache") and _keeps_every_result(function, decorator):
        return replace(function, memo=Memo())
    if word == "contextmanager":
        return replace(function, is_manager=True)
    if word == "wraps":
        function.scope.names["__name__"] = Unknown()
    return function if word in _TRANSPARENT else None


def _keeps_every_result(function: Function, decorator: ast.expr) -> bool:
    if not isinstance(decorator, ast.Call):
        return True
    sizes = [*decorator.args[:1], *(keyword.value for keyword in decorator.keywords if keyword.arg == "maxsize")]
    size = getattr(sizes[0], "value", 0) if sizes else None
    needed = _AMPLE_CACHE if function.node.args.args or function.node.args.vararg else 1
    return size is None or (isinstance(size, int) and size >= needed)


def _with_accessor(frame: Frame, function: Function, decorator: ast.expr, role: str) -> Function | None:
    prop = expressions.operand(frame, decorator.value) if isinstance(decorator, ast.Attribute) else None
    if not isinstance(prop, Function) or prop.binding != "property":
        return None
    if role == "getter":
        return replace(function, binding="property", accessors=prop.accessors)
    return replace(prop, accessors=prop.accessors | {role: function})


def apply_decorator(frame: Frame, node: ast.expr, definition: Value) -> Value:
    """Return what a decorator makes of a function or a class."""
    machine = frame.machine
    machine.unknown()  # it could raise
    with machine.using(risks=None, watch=min(machine.watch, Watch.KNOWN)):
        decorator = escapes.run_or_invalidate(frame, node, lambda: expressions.operand(frame, node))
        call = Call(frame, None, decorator, [Argument(definition)], written=names.written_name(frame, node)[0])
        return escapes.run_or_invalidate(frame, decorator, lambda: _applied(call, definition), given=[definition])


def _applied(call: Call, definition: Value) -> Value:
    if escapes.is_known_callee(call):
        return calls.observed(call, lambda: Unknown((definition,)))
    match call.callee:
        case External(name=maker) | OpaqueCall(maker=maker):
            only_wraps = call.frame.machine.modules.sources.is_standard(maker)
        case Unknown() | Bound(method=External()) | Bound(receiver=Term(), method=str()):
            only_wraps = False
        case _:
            return calls.dispatch(call)
    is_method = call.frame.is_class and isinstance(definition, Function)  # it has no instance to be called with yet
    return Unknown((definition, call.callee)) if only_wraps or is_method else escapes.unknown_call(call)


def run_class(frame: Frame, node: ast.ClassDef) -> None:
    """Run a `class` statement."""
    with frame.machine.allowance(at_least=limits.STEPS_PER_DECLARATION):
        given = [expressions.operand(frame, base) for base in node.bases]
    bases = [External(base.origin) if isinstance(base, Generic) else base for base in given]
    keywords = {item.arg: expressions.evaluate(frame, item.value) for item in node.keywords if item.arg}
    cls = _empty_class(frame, f"{frame.name}.{node.name}", node, bases, keywords)
    for statement in node.body:
        statements.run_declaration(cls.frame, statement)
    with frame.machine.allowance(at_least=limits.STEPS_PER_DECLARATION):
        _build(cls)
    result: Value = cls
    for decorator in reversed(node.decorator_list):
        result = apply_decorator(frame, decorator, result)
        if isinstance(result, Unknown):  # most decorators that cannot be followed give the class back
            result = cls
    if result is not cls:
        cls.is_exposed = True
        cls.replacement = result if isinstance(result, Object) else None
    names.bind(frame, node.name, cls)


def class_from_call(call: Call, metaclass: Class | None) -> Value:
    """Return the class that `type(name, bases, names)` or a metaclass makes; `UNBOUND` for unknown arguments."""
    frame = call.frame
    match list(map(frame.machine.resolved, call.values)):
        case [str(name), tuple(given), dict(namespace)] if call.node and frame.machine.is_concrete(namespace):
            bases = list(map(frame.machine.resolved, given))
            keywords = call.keywords | ({"metaclass": metaclass} if metaclass else {})
            cls = _empty_class(frame, f"{frame.module.name}.{name}", _made_up(name, bases, call.node), bases, keywords)
            cls.scope.names.update(namespace)
            _build(cls)
            return cls
    return UNBOUND


def _made_up(name: str, bases: list[Value], place: ast.AST) -> ast.ClassDef:
    (node,) = ast.parse("class _(" + "_, " * len(bases) + "): pass").body
    assert isinstance(node, ast.ClassDef)
    for part in ast.walk(node):
        ast.copy_location(part, place)
    node.name = name
    return node


def _empty_class(frame: Frame, name: str, node: ast.ClassDef, bases: list[Value], keywords: dict[str, Value]) -> Class:
    body = Frame(frame.machine, frame.module, Scope(), frame, name, is_class=True)
    cls = body.owner = Class(name, node, body, bases, keywords, decorator_names(frame, node))
    cls.lineage = [cls, *_linearise(bases)]
    return cls


def _build(cls: Class) -> None:
    """Do all that happens between the end of the body and the decorators."""
    frame = cls.frame
    machine = frame.machine
    if cls.is_enum:
        _make_members(cls)
    metaclass = cls.metaclass
    keywords = {name: value for name, value in cls.keywords.items() if name != "metaclass"}
    if not isinstance(metaclass, Class) or not machine.modules.is_projects(metaclass):
        _run_hooks(cls, keywords)
        return
    namespace = machine.state.fresh({name: value for name, value in cls.scope.names.items() if value is not UNBOUND})
    arguments = cls.node.name, tuple(cls.bases), namespace
    maker = metaclass.method("__new__")
    with machine.using(unfinished=cls):
        made = maker and calls.run_hook(frame, maker, metaclass, *arguments, **keywords)
    if not any(leaf is cls for leaf in leaves(made)):
        finish(cls, namespace, {} if maker else keywords)
    if initialiser := metaclass.method("__init__"):
        calls.run_hook(frame, initialiser, cls, *arguments, **keywords)


def finish(cls: Class, namespace: Value, keywords: dict[str, Value]) -> None:
    """Give the class the names that its metaclass hands to `type.__new__`. Declarations stay as written."""
    state = cls.frame.machine.state
    given = namespace if isinstance(namespace, dict) and state.is_concrete(namespace) else {}
    for name in [*cls.scope.names, *(key for key in given if isinstance(key, str))]:
        old = cls.scope.names.get(name)
        if not isinstance(old, Object | Unknown) and old is not given.get(name, UNBOUND):
            state.assign(cls.scope, name, given.get(name, Unknown((state.freeze(old),))))
    _run_hooks(cls, keywords)


def _run_hooks(cls: Class, keywords: dict[str, Value]) -> None:
    for name, value in list(cls.scope.names.items()):
        value = names.as_seen(value)
        if isinstance(value, Instance) and (hook := value.of.method("__set_name__")):
            calls.run_hook(cls.frame, Bound(value, hook), cls, name)
    hook = cls.find("__init_subclass__", after=cls)
    if isinstance(hook, Function) and cls.frame.machine.modules.is_projects(hook):
        calls.run_hook(cls.frame, Bound(cls, hook), **keywords)
    elif hook is not UNBOUND:
        cls.is_exposed = True
    machine = cls.frame.machine
    for item in machine.state.behind(base for base in cls.bases if isinstance(base, Unknown)):
        if isinstance(item, Class) and (hook := item.method("__init_subclass__")):  # it may be that base
            escapes.simulate(machine, Bound(cls, hook), ())


def _linearise(bases: list[Value]) -> list[Value]:
    """Return the ancestors in Python's C3 order; left to right where unread bases leave that open."""
    lines = [*(base.lineage if isinstance(base, Class) else [base] for base in bases), bases]
    order: list[Value] = []
    while lines := [line for line in lines if line]:
        heads = [line[0] for line in lines]
        order.append(next((head for head in heads if not any(head in line[1:] for line in lines)), heads[0]))
        lines = [[item for item in line if item != order[-1]] for line in lines]
    return order


def _make_members(enum: Class) -> None:
    """Put a member in the place of each value. Names with equal values share one."""
    members: list[Member] = []
    for name, given in list(enum.scope.names.items()):
        is_reserved = name.startswith("__") or (name.startswith("_") and name.endswith("_"))
        if is_reserved or (isinstance(given, Object) and not isinstance(given, Member)):  # UNBOUND is an object too
            continue
        value = _member_value(enum, name, given, [member.value for member in members])
        member = next((earlier for earlier in members if earlier.value == value), None)
        if member is None:
            is_doubtful = any(isinstance(item, Unknown) for item in (value, *(other.value for other in members)))
            member = Member(enum, name, value, is_doubtful)
            members.append(member)
        enum.scope.names[name] = member
    if members:
        escapes.simulate(enum.frame.machine, enum, ())


def _member_value(enum: Class, name: str, given: Value, earlier: list[Value]) -> Value:
    if any(enum.find(hook) is not UNBOUND for hook in ("__new__", "_generate_next_value_", "_ignore_")):
        return Unknown()
    if isinstance(given, OpaqueCall) and given.maker == "enum.auto":
        given = _automatic_value(enum, name, earlier)
    is_constant = type(given) in SCALARS or (type(given) is tuple and is_data(given))
    kinds = [_MIXED_IN[base] for base in enum.external_bases if base in _MIXED_IN]
    return given if is_constant and all(type(given) is kind for kind in kinds) else Unknown()


def _automatic_value(enum: Class, name: str, earlier: list[Value]) -> Value:
    if "enum.StrEnum" in enum.external_bases:
        return name.lower()
    if any(type(value) is not int for value in earlier):
        return Unknown()
    highest: int = max(earlier, default=0)
    is_flag = any("Flag" in base for base in enum.external_bases)
    return 1 << highest.bit_length() if is_flag else highest + 1


def instantiate(call: Call, cls: Class) -> Value:
    """Return a new instance of the class, or the member of an enum that has the given value."""
    if cls.is_enum:
        return _member_by_value(call, cls)
    is_metaclass = any(base in _METACLASSES for base in cls.external_bases)
    if is_metaclass and (made := class_from_call(call, cls)) is not UNBOUND:
        return made
    is_data_type = any(last_part(base) in _DATA_TYPES for base in cls.external_bases)
    is_made_by_metaclass = isinstance(cls.metaclass, Class) and cls.metaclass.method("__call__")
    if is_data_type or is_made_by_metaclass or cls.find("__new__") is not UNBOUND:
        return escapes.unknown_call(call, cls.name)
    machine = call.frame.machine
    if finalizer := cls.method("__del__"):  # it may run at any time from here on
        escapes.keep_callback(machine, finalizer)
    instance = Instance(cls, keywords=None if call.args else call.kwargs)
    if machine.observer.initialise(instance, call):
        return instance
    if initialiser := cls.method("__init__"):
        result = calls.run_function(call, initialiser, [Argument(instance), *call.args])
        return result if isinstance(result, Failure) else instance
    # An initialiser that is not read may raise, and may put its arguments into any attribute.
    machine.unknown()
    if loaded(call.given) and not any(map(machine.observer.knows, cls.external_bases)):
        machine.assign(instance.scope, ANY_NAME, machine.any_of(call.given))
    return instance


def _member_by_value(call: Call, enum: Class) -> Value:
    if len(call.args) != 1 or call.kwargs or enum.find("_missing_") is not UNBOUND:
        return escapes.unknown_call(call)
    wanted = call.frame.machine.resolved(call.args[0].value)
    if isinstance(wanted, Member | Failure):
        return wanted
    pairs = [(member.value, member) for member in enum.members]
    return containers.picked(call.frame, pairs, wanted, Failure(ValueError))
