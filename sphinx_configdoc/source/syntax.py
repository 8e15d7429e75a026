"""Small questions about syntax trees."""

import ast
from collections.abc import Iterable, Iterator, Sequence

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def dotted(node: ast.AST) -> str | None:
    """Return `a.b.c` for a chain of attributes on a name."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


def last_part(name: str | None) -> str:
    """Return `c` for `a.b.c`, and an empty text for None."""
    return (name or "").rpartition(".")[2]


def string_of(node: ast.AST | None) -> str | None:
    """Return the text of a string literal, or None for any other node."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def docstring_node(statement: ast.stmt | None) -> ast.Constant | None:
    """Return the string, if the statement is nothing but one."""
    match statement:
        case ast.Expr(value=ast.Constant(value=str()) as text):
            return text
    return None


def default_nodes(function: FunctionNode | ast.Lambda) -> dict[str, ast.expr]:
    """Return the default of each parameter that has one, in the order in which Python evaluates them."""
    spec = function.args
    positional = [*spec.posonlyargs, *spec.args]
    pairs = [
        *zip(positional[len(positional) - len(spec.defaults) :], spec.defaults, strict=True),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    return {parameter.arg: node for parameter, node in pairs if node}


def on_import(test: ast.expr) -> bool | None:
    """Return the outcome of a test for `TYPE_CHECKING` or `__main__` in an imported module."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            inner = on_import(operand)
            return None if inner is None else not inner
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant(value="__main__")]):
            return False
    return None


def blocks_of(statement: ast.stmt) -> list[tuple[list[ast.stmt], bool]]:
    """Return the blocks that run in a compound statement's own scope, and whether each always does."""
    match statement:
        case ast.If(test=test, body=body, orelse=orelse):
            outcome = on_import(test)
            return [(body, False), (orelse, False)] if outcome is None else [(body if outcome else orelse, True)]
        case ast.Try() | ast.TryStar():
            maybe = [statement.body, *(handler.body for handler in statement.handlers), statement.orelse]
            return [*((block, False) for block in maybe), (statement.finalbody, True)]
        case ast.With(items=items, body=body):
            managers = (dotted(getattr(item.context_expr, "func", item.context_expr)) for item in items)
            return [(body, not any(name in ("suppress", "contextlib.suppress") for name in managers))]
        case ast.For() | ast.While():
            return [(statement.body, False), (statement.orelse, False)]
        case ast.Match(cases=cases):
            return [(case.body, False) for case in cases]
    return []


def flatten(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield all the statements of one scope, in order."""
    for statement in body:
        yield statement
        for block, _ in blocks_of(statement):
            yield from flatten(block)


def targets_of(statement: ast.stmt) -> list[ast.expr]:
    """Return what a statement assigns to or deletes."""
    match statement:
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            return targets
        case ast.AnnAssign(target=target) | ast.AugAssign(target=target) | ast.For(target=target):
            return [target]
        case ast.With(items=items):
            return [item.optional_vars for item in items if item.optional_vars]
    return []


def names_in(target: ast.expr) -> Iterator[str]:
    """Yield the plain names in an assignment's target, however it is unpacked."""
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, ast.Starred):
        yield from names_in(target.value)
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from names_in(element)


def alias_statement_name(statement: ast.stmt) -> str | None:
    """Return the name in `type X = ...`, whose node class Python 3.11 lacks."""
    return dotted(statement.name) if type(statement).__name__ == "TypeAlias" else None  # type: ignore[attr-defined]


def names_bound(statement: ast.stmt) -> list[str]:
    """Return the names that a statement itself binds or deletes. A star import gives `*`."""
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in statement.names]
    if name := alias_statement_name(statement):
        return [name]
    return [name for target in targets_of(statement) for name in names_in(target)]


def attributes_assigned(nodes: Iterable[ast.AST]) -> Iterator[tuple[ast.expr, str]]:
    """Yield the owner and the name of each attribute that one of the nodes may assign. `*` stands for any name."""
    for node in nodes:
        if type(node) is ast.Attribute and type(node.ctx) is not ast.Load:
            yield node.value, node.attr
        elif type(node) is ast.Call and node.args[1:] and dotted(node.func) in ("setattr", "delattr"):
            yield node.args[0], string_of(node.args[1]) or "*"
        elif type(node) is ast.Call and node.args and dotted(node.func) == "vars":
            yield node.args[0], "*"


def names_loaded(roots: Iterable[ast.AST | None]) -> set[str]:
    """Return the names that the code reads."""
    nodes = (node for root in roots if root for node in ast.walk(root))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
