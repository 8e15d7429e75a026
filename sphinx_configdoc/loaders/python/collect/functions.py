"""Collect the candidates of a function: what it registers, stores into objects, returns or names."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Frame,
    Function,
    GaveUpError,
    Instance,
    Scope,
    Unknown,
    Value,
    evaluate,
    function_frame,
    get_attribute,
    get_item,
    literal,
    operand,
    parameters_of,
    run_body,
)
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.slots import path_of
from sphinx_configdoc.source.syntax import (
    FunctionNode,
    default_nodes,
    docstring_node,
    dotted,
    flatten,
    last_part,
    names_loaded,
    string_of,
    targets_of,
)

from ..candidate import Candidate, Origin, Trait
from ..context import Context
from ..declarations.declaration import Declaration
from .bindings import Binding, Bindings, Site, all_sites
from .names import candidate_for, unwritten_candidates, with_declared
from .tables import ItemFinder, key_candidates, list_candidates, opened

_CONFIG_NAMES = ("config", "conf", "settings", "options", "defaults")


def function_candidates(context: Context, function: Function, owner: Class | None) -> list[Candidate]:
    """Run a function, or a method of `owner`, and return its candidates."""
    node = function.node
    assert isinstance(node, FunctionNode)
    claims = context.registry.claims
    frame, returned, registered = _run(context, function, owner)
    candidates = _Stores(context, frame).candidates()
    is_registrar = claims != context.registry.claims or any(declaration.name for declaration in registered)
    if not candidates and not is_registrar and (table := _returned_table(context, frame, node, returned)):
        return table
    names = [item for item in _locals(context, frame, node) if all(item.name != other.name for other in candidates)]
    if candidates or is_registrar or not _lists_defaults(function, node):
        context.set_aside += [replace(item, trait=Trait.MACHINERY) for item in names]
        names = []
    return with_declared(context, candidates + names, registered, node.lineno)


def stored_by(context: Context, constructor: Function, cls: Class) -> list[Candidate]:
    """Run a constructor, and return what it assigns or registers."""
    frame, _, registered = _run(context, constructor, cls)
    return with_declared(context, _Stores(context, frame).candidates(), registered, constructor.node.lineno)


def _run(context: Context, function: Function, owner: Class | None) -> tuple[Frame, Value, list[Declaration]]:
    """Run the function with a stand-in for each parameter. Return its frame, its result and what it registers."""
    frame = function_frame(function)
    frame.stores = Scope()
    names = frame.scope.names
    for position, parameter in enumerate(parameters_of(function)):
        if position == 0 and owner and function.binding != "staticmethod":
            names[parameter.arg] = owner if function.binding == "classmethod" else Instance(owner)
        else:
            names[parameter.arg] = _stand_in(context, function, parameter)
    spec = function.node.args
    names |= {rest.arg: empty for rest, empty in ((spec.vararg, ()), (spec.kwarg, dict[str, Value]())) if rest}
    before = len(context.registry.declared)
    try:
        with frame.machine.allowance():
            return frame, run_body(frame), context.registry.declared[before:]
    except (GaveUpError, RecursionError):
        message = "this function is too costly to follow"
        raise refuse(Code.SOURCE, message, frame.source.path, function.node.lineno) from None


def _stand_in(context: Context, function: Function, parameter: ast.arg) -> Value:
    """Return the parameter's default, else any object of its annotated class."""
    if parameter.arg in function.defaults:
        return function.defaults[parameter.arg]
    if parameter.arg == "environ":
        return context.machine.environ
    cls = context.machine.attempt(operand, function.frame, parameter.annotation) if parameter.annotation else None
    return Instance(cls) if isinstance(cls, Class) else Unknown()


def _returned_table(context: Context, frame: Frame, node: FunctionNode, returned: Value) -> list[Candidate]:
    if isinstance(returned, list | tuple):
        return list_candidates(context, frame, returned, node.body[-1])
    results = [statement.value for statement in flatten(node.body) if isinstance(statement, ast.Return)]
    items = [item for result in results if result for item in ItemFinder(frame, node.body).of_expression(result)]
    return opened(context, key_candidates(context, frame, returned, items, node.lineno)) if items else []


def _locals(context: Context, frame: Frame, node: FunctionNode) -> Iterator[Candidate]:
    for name, binding in Bindings(frame, node.lineno).read(node.body).items():
        if binding.sites and not binding.definition:
            value = frame.borrowed.get(name, frame.scope).names.get(name, UNBOUND)
            yield replace(candidate_for(context, name, binding, value), origin=Origin.LOCAL, kind="named")


def _lists_defaults(function: Function, node: FunctionNode) -> bool:
    """Return whether its local names are what it is for. A function that works on arguments has only working names."""
    named = {parameter.arg for parameter in parameters_of(function)}
    if named <= {"self", "cls", "environ", *function.defaults} or "locals" in names_loaded([node]):
        return True
    statements = [statement for statement in flatten(node.body) if not docstring_node(statement)]
    return all(isinstance(statement, ast.Assign | ast.AnnAssign | ast.If) for statement in statements)


class _Stores:
    """What a function has stored: `self.port = 80`, `app.config["PORT"] = 80`, `app.config.setdefault("PORT", 80)`.

    The function has run in `frame`. What the methods store that it calls on its own object counts too.
    """

    def __init__(self, context: Context, frame: Frame) -> None:
        assert frame.function
        self._context, self._frame, self._function = context, frame, frame.function
        first = frame.scope.names.get(_receiver(frame))
        is_method = frame.function.owner and not frame.function.binding
        self._instance = first if is_method and isinstance(first, Instance) else None
        self._bindings: dict[str, Binding] = {}
        #: The last value of each name, and whether it is a key of a config mapping rather than an attribute.
        self._last: dict[str, tuple[Value, bool]] = {}
        self._seen: set[ast.AST] = set()
        self._read(frame, always=True)

    def candidates(self) -> list[Candidate]:
        """Return what statements store, then what `setattr(self, key, value)` has set over a table that is known."""
        written = [self._candidate(name, binding, *self._last[name]) for name, binding in self._bindings.items()]
        held = self._instance.scope.names if self._instance else {}
        values = {name: value for name, value in held.items() if name not in self._last and name not in _CONFIG_NAMES}
        unwritten = unwritten_candidates(self._context, self._frame, values, self._function.node.lineno)
        return written + [replace(item, kind="named", origin=Origin.INSTANCE_ATTRIBUTE) for item in unwritten]

    def _read(self, frame: Frame, always: bool) -> None:
        """Add the stores of a function. `always` is false if a call that leads to it stands under a condition."""
        node = frame.function and frame.function.node
        assert isinstance(node, FunctionNode)
        self._seen.add(node)
        gaps = _filled_gaps(node)
        for statement, site in all_sites(frame, node.body, node.lineno, always):
            self._read_statement(statement, site, gaps.get(statement))
            for owner, key, value in _setdefault_calls(statement):
                self._read_default(site, node, owner, key, value)
            method = _method_called(statement, frame, self._instance) if self._instance else None
            if isinstance(method, Function) and isinstance(method.node, FunctionNode) and method.node not in self._seen:
                self._read(function_frame(method), site.always)

    def _add(self, site: Site, value: Value, is_key: bool = True) -> None:
        site = replace(site, by_default=site.by_default or None)  # a caller may pass other arguments
        self._bindings.setdefault(site.span.name, Binding()).add(site)
        self._last[site.span.name] = value, is_key

    def _add_default(self, site: Site, node: ast.expr) -> None:
        """Add a value that counts only if no earlier statement has stored the key."""
        value = _value_of(site.frame, node)
        earlier, is_key = self._last.get(site.span.name, (None, False))
        if is_key and any(other.always for other in self._bindings[site.span.name].sites):
            self._bindings[site.span.name].add(replace(site, always=False, by_default=False))  # for its comments
            return
        agrees = not is_key or (literal(value) is not None and literal(value) == literal(earlier))
        self._add(site, value if agrees else site.frame.machine.unknown(earlier, value))

    def _read_statement(self, statement: ast.stmt, site: Site, gap: str | None) -> None:
        match statement:
            case ast.Assign(targets=[target], value=node) | ast.AnnAssign(target=target, value=ast.expr() as node):
                if _is_config(target) and isinstance(node, ast.Dict) and node.keys:
                    self._read_items(site, target, node)
                elif gap:
                    self._add_default(site.naming(gap, node), node)
                else:
                    self._read_assignment(site, target)
            case ast.AugAssign(target=ast.Subscript(slice=key) as target) if string_of(key) in self._last:
                self._read_assignment(replace(site, value=None), target)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="update" | "from_mapping")) as call):
                if _is_config(owner):
                    self._read_items(site, owner, call)

    def _read_assignment(self, site: Site, target: ast.expr) -> None:
        frame, instance = self._frame, self._instance
        assert frame.stores
        written, name = ast.unparse(target), (dotted(target) or "").partition(".")[2]
        if isinstance(target, ast.Subscript) and "environ" not in ast.unparse(target.value):
            name = string_of(target.slice) or ""
        is_key = isinstance(target, ast.Subscript) and "conf" in (dotted(target.value) or "").lower()
        value = frame.stores.names.get(written, Unknown())
        if instance and written == f"{_receiver(site.frame)}.{name}":
            value = instance.scope.names.get(name, value)
            if not site.always and instance.of.find(name) is not UNBOUND:
                value = frame.machine.attempt(get_attribute, frame, instance, name)
        elif site.frame is not frame:  # the run has not kept what other functions store
            name, value = name if is_key else "", Unknown()
        if name:
            self._add(site.naming(name, site.value), value, is_key)

    def _read_items(self, site: Site, mapping: ast.expr, node: ast.expr) -> None:
        """Add the items that one statement puts into a config mapping."""
        frame, machine = site.frame, site.frame.machine
        held = machine.resolved(machine.attempt(evaluate, frame, mapping))
        for item in ItemFinder(frame, frame.source.tree.body).of_expression(node):
            if item.frame is frame and item.value:
                if isinstance(held, dict):
                    value = machine.attempt(get_item, frame, held, item.span.name)
                else:
                    value = _value_of(frame, item.value) if site.always else Unknown()
                self._add(replace(item, always=site.always, by_default=site.by_default), value)

    def _read_default(self, site: Site, function: ast.AST, owner: ast.expr, key: ast.expr, node: ast.expr) -> None:
        """Add what `setdefault` stores into a config mapping, or into a dict that the function was given."""
        assignments = [item for item in ast.walk(function) if isinstance(item, ast.Assign)]
        held = [item.value for item in assignments if dotted(item.targets[0]) == dotted(owner)]
        if isinstance(owner, ast.Name) and held and not any(map(_is_config, held)) and owner.id not in _CONFIG_NAMES:
            return
        if name := string_of(key):
            span = replace(site.span, name=name, value=node)
            self._add_default(replace(site, span=span, value=node, assigns=True), node)
        elif _is_config(owner):
            message = "this call sets defaults that are not listed; document the table that it reads as a target"
            self._context.incomplete(site.frame, site.span.first, message)

    def _candidate(self, name: str, binding: Binding, value: Value, is_key: bool) -> Candidate:
        """Return the candidate of a name. For `self.port = port`, the parameter has the type and the default."""
        function = self._function
        candidate = replace(
            candidate_for(self._context, name, binding, value),
            origin=Origin.ATTRIBUTE if is_key else Origin.INSTANCE_ATTRIBUTE,
            kind="named",
            is_state=not is_key,
            is_override=not any(site.by_default for site in binding.sites),
        )
        parameter = next((item for item in parameters_of(function) if item.arg == candidate.expression), None)
        if parameter is None or candidate.other_spans or candidate.frame is not self._frame:
            return candidate
        if parameter.annotation and not candidate.annotation:
            candidate = replace(candidate, annotation=(function.frame, parameter.annotation))
        if candidate.is_override:
            return candidate
        if default := default_nodes(function.node).get(parameter.arg):
            return replace(candidate, expression=self._frame.source.segment(default))
        return replace(candidate, expression=None, value=UNBOUND)


def _value_of(frame: Frame, node: ast.expr) -> Value:
    """Return the value of an expression in a function. A local name in it may have had another value at the time."""
    assert frame.function
    names = names_loaded([node])
    for part in ast.walk(frame.function.node) if names else ():
        is_bound = isinstance(part, ast.arg) or isinstance(getattr(part, "ctx", None), ast.Store)
        if is_bound and getattr(part, "arg", getattr(part, "id", None)) in names:
            return Unknown()
    return Unknown() if names & frame.scope.names.keys() else frame.machine.attempt(evaluate, frame, node)


def _receiver(frame: Frame) -> str:
    return next((parameter.arg for parameter in parameters_of(frame.function)), "") if frame.function else ""


def _is_config(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr.lstrip("_") in _CONFIG_NAMES


def _method_called(statement: ast.stmt, caller: Frame, instance: Instance) -> Value:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name))):
            return instance.of.find(name, after=caller.function.owner if caller.function else None)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=name))):
            if dotted(owner) == _receiver(caller):
                return instance.of.find(name)
            named = (base for base in instance.of.readable_lineage if base.node.name == last_part(dotted(owner)))
            return next((base.find(name) for base in named), None)
    return None


def _setdefault_calls(statement: ast.stmt) -> Iterator[tuple[ast.expr, ast.expr, ast.expr]]:
    """Yield the dict, the key and the value of each such call in a statement, but not in its blocks."""
    parts = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr)]
    for inner in (inner for part in parts for inner in ast.walk(part)):
        match inner:
            case ast.Call(func=ast.Attribute(value=owner, attr="setdefault"), args=[key, value]):
                yield owner, key, value


def _filled_gaps(function: FunctionNode) -> dict[ast.stmt, str]:
    """Return each assignment that does what `setdefault` does, as under `if not hasattr(conf, "PORT"):`."""
    found: dict[ast.stmt, str] = {}
    for branch in [item for item in function.body if isinstance(item, ast.If) and not item.orelse]:
        match branch.test:
            case ast.UnaryOp(ast.Not(), ast.Call(ast.Name("hasattr"), [owner, ast.Constant(str(name))])) | ast.Compare(
                ast.Constant(str(name)), [ast.NotIn()], [owner]
            ):
                wanted = f"{path_of(owner)}.{name}"
                found |= {item: name for item in branch.body if wanted in map(path_of, targets_of(item))}
    return found
