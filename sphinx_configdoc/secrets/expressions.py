"""Find the secrets that an expression spells out, and write it without them."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..model.hints import fits
from ..model.option import MASK
from ..source.files import parse_expression
from ..source.slots import Slot, is_lookup, slots_inside
from ..source.syntax import string_of
from .names import is_plural, is_secret, is_secret_name
from .texts import SHORTEST_SECRET, Span, masked, secrets_in_text

#: The nodes that spell secrets, each with the secret's place in `text_of` the node. No span stands for all of it.
Found = dict[ast.expr, list[Span]]

_HOLE = "{}"
_PATH = re.compile(r"(?:/|~/|\.\.?/)[\w./-]*|[\w./-]+\.(?:txt|pem|key|json|ya?ml|toml|env)")
_HOLDS_DEFAULT = ("default", "fallback", "value", "default_factory", "factory")


def text_of(node: ast.AST) -> str | None:
    """Return the text of a string, an f-string or a sum with one, with `{}` for each part that is computed."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant(value=bytes(data)):
            return data.decode("latin-1")
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
            texts = [text_of(part) for part in _summands(node)]
            return "".join(_HOLE if text is None else text for text in texts) if any(texts) else None
    return None


def _summands(node: ast.AST) -> list[ast.AST]:
    parts: list[ast.AST] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        parts[:0] = _summands(node.right)
        node = node.left
    return [*(node.values if isinstance(node, ast.JoinedStr) else [node]), *parts]


def secrets_in(tree: ast.expr, names: Sequence[str], show_values: Sequence[str] = ()) -> Found:
    """Return all that looks secret in the value of an option with these names."""
    found: Found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.expr) and (spans := secrets_in_text(text_of(node) or "")):
            found[node] = spans
    slots = [*(Slot(name, tree, tree) for name in names), *slots_inside(tree, f"{names[0]}.")]
    for slot in slots:
        found |= {node: [] for node in results_of(slot) if is_secret(slot.name, written_text(node))}
    for slot in slots:
        if any(fits(name, pattern) for name in (slot.name, slot.path) for pattern in show_values):
            found = {node: spans for node, spans in found.items() if node not in ast.walk(slot.value)}
    return found


def written_text(node: ast.expr) -> str:
    """Return the text of a node without its computed parts. It is empty for a node that is no text."""
    return (text_of(node) or "").replace(_HOLE, "")


def results_of(slot: Slot) -> Iterator[ast.expr]:
    """Yield the nodes that may give the value of a slot with a secret's name: both of `RAW or "x"`."""
    pending = [slot.value] if is_secret_name(slot.name) else []
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)  # any other key says by itself whether it is secret
            pending += [value for key, value in pairs if is_plural(slot.name) or string_of(key) in _HOLDS_DEFAULT]
        elif text_of(node) is None:
            pending += _result_parts(node)


def _result_parts(node: ast.expr) -> Sequence[ast.expr]:
    match node:
        case ast.IfExp(body=one, orelse=other) | ast.BinOp(one, ast.Mod() | ast.Mult() | ast.Add(), other):
            return [one, other]
        case ast.BoolOp(values=parts) | ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
            return parts
        case ast.Subscript(value=ast.Dict(values=parts)):
            return parts
        case ast.Lambda(body=value) | ast.NamedExpr(value=value) | ast.Subscript(value=value):
            return [value]
        case ast.Call():
            return _call_parts(node)
    return []


def _call_parts(call: ast.Call) -> list[ast.expr]:
    """Return the arguments that may become the result. A call that is not known may return any but a name or path."""
    defaults = [keyword.value for keyword in call.keywords if keyword.arg in _HOLDS_DEFAULT]
    match call.func:
        case ast.Attribute(attr="join" | "format", value=receiver):
            return [receiver, *call.args]
        case ast.Attribute(value=ast.Constant() | ast.Call() | ast.BoolOp() as receiver) if not is_lookup(call):
            return [receiver]
    texts = [node for node in call.args if not isinstance(node, ast.Name | ast.Attribute)]
    if is_lookup(call):
        key, *rest = texts or [call]
        is_section = not (string_of(key) or "").isupper() and any(map(_is_name_or_path, rest[:1]))
        return [*rest[is_section:], *defaults]
    return [*(node for node in texts if not _is_name_or_path(node)), *defaults]


def _is_name_or_path(node: ast.expr) -> bool:
    text = string_of(node) or ""
    return bool(_PATH.fullmatch(text)) or (text.isidentifier() and is_secret_name(text))


def texts_in(found: Found) -> set[str]:
    """Return the secrets themselves."""
    texts: set[str] = set()
    for node, spans in found.items():
        text = text_of(node) or ""
        for start, end in spans or [(0, len(text))]:
            texts.update(filter(None, text[start:end].split(_HOLE)))
    return texts


def without(expression: str, found: Mapping[ast.expr, Sequence[Span]]) -> str:
    """Return the expression with a mask for each secret. The nodes are those of `parse_expression(expression)`."""
    inner = {part for node in found for part in ast.walk(node) if part is not node}
    lines = f"({expression}".encode().splitlines(keepends=True)
    for node in sorted(found.keys() - inner, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        written = _masked_node(node, found).encode()
        lines[first : last + 1] = [lines[first][: node.col_offset] + written + lines[last][node.end_col_offset :]]
    return b"".join(lines).decode()[1:]


def _masked_node(node: ast.expr, found: Mapping[ast.expr, Sequence[Span]]) -> str:
    """Return the source text of a node without its secrets. Each computed part becomes a field of an f-string."""
    text = text_of(node)
    computed = [part for part in _summands(node) if text_of(part) is None]
    holds_more = any(part in found for whole in computed for part in ast.walk(whole))
    if text is None or not found[node] or holds_more:
        return f'"{MASK}"'
    rest = masked(text, found[node])
    if not computed or rest.count(_HOLE) != len(computed):
        return repr(rest)
    fields = [ast.unparse(part.value if isinstance(part, ast.FormattedValue) else part) for part in computed]
    pieces = zip(rest.split(_HOLE), [*(f"{{{field}}}" for field in fields), ""], strict=True)
    return "f" + repr("".join(piece + field for piece, field in pieces))


def constants_in(values: Iterable[ast.expr | str | None]) -> set[str]:
    """Return the strings and long numbers that the expressions, as trees or as text, put into their values."""
    trees = [parse_expression(value) if isinstance(value, str) else value for value in values]
    texts = {constant_text(node) for tree in trees if tree for node in value_constants(tree)}
    return {text for text in texts if len(text) >= SHORTEST_SECRET}


def constant_text(node: ast.Constant) -> str:
    """Return the text that would give the constant away. Round numbers and ports are everywhere, so they have none."""
    if type(node.value) is int and len(str(node.value).rstrip("0")) > SHORTEST_SECRET:
        return str(node.value)
    return text_of(node) or ""


def value_constants(tree: ast.expr) -> Iterator[ast.Constant]:
    """Yield the constants of an expression, without keys, tests and the name of a variable that is looked up."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            yield node
        else:
            pending += _value_parts(node)


def _value_parts(node: ast.AST) -> Iterable[ast.AST]:
    match node:
        case ast.Dict(values=values):
            return values
        case ast.Subscript(value=value):
            return [value]
        case ast.IfExp(body=body, orelse=orelse):
            return [body, orelse]
        case ast.Call(func=callee, args=[ast.Constant(value=str(name)), *rest]) if name.isupper() and is_lookup(node):
            return [callee, *rest, *node.keywords]
    return ast.iter_child_nodes(node)
