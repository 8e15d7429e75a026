"""Ask about a value and all that is inside it, or write it as a literal."""

from collections.abc import Callable, Collection, Iterable, Iterator

from sphinx_configdoc.model import limits

from .objects import Import
from .terms import CONTAINERS, SCALARS, UNBOUND, Apply, Choice, GaveUpError, Label, Symbol, Term, Value, Variable


def children(value: Value) -> Collection[Value]:
    """Return what a container holds directly: for a dict, its keys and then its values."""
    if isinstance(value, dict):
        return (*value, *value.values())
    return value if isinstance(value, CONTAINERS) else ()


def reachable(values: Iterable[Value], inside: Callable[[Value], Iterable[Value]]) -> Iterator[Value]:
    """Yield the values, and all that `inside` leads to from them, each once and in reading order. Skip scalars."""
    seen = set()
    pending = [*values][::-1]
    while pending:
        item = pending.pop()
        if type(item) not in SCALARS and id(item) not in seen:
            seen.add(id(item))
            yield item
            pending += [*inside(item)][::-1]


def parts_of(value: Value) -> Iterable[Value]:
    """Return what a term is computed from, or what a container holds."""
    return value.parts() if isinstance(value, Term) else children(value)


def walk(value: Value) -> Iterator[Value]:
    """Yield the value and all that its containers hold. Raise GaveUpError when that is too much."""
    size = 0
    pending = [(value, 0)]
    while pending:
        item, depth = pending.pop()
        kind = type(item)
        size += 1
        if kind is str or kind is bytes:
            size += len(item)
        elif kind is int:
            size += item.bit_length() // 8
        if size > limits.VALUE_SIZE or depth > limits.VALUE_DEPTH:
            raise GaveUpError
        yield item
        if kind not in SCALARS:
            pending += [(child, depth + 1) for child in children(item)]


def is_data(value: Value) -> bool:
    """Tell whether the value is plain data all the way down."""
    return type(value) in SCALARS or not any(isinstance(item, Symbol) for item in walk(value))


def is_always_data(value: Value) -> bool:
    """Tell whether the term is plain data in every environment."""
    others = (leaf for leaf in leaves(value) if not isinstance(leaf, Variable | str | int | float | None))
    return all(isinstance(leaf, Apply) and leaf.function in (int, float, bool, str) for leaf in others)


def is_loaded(value: Value) -> bool:
    """Tell whether a value is at hand. An imported class or function is not read only to pass it on."""
    if type(value) is not Import:
        return True
    if value.value is not UNBOUND:
        return is_loaded(value.value)
    return (value.attribute or "").isupper()  # settings are upper-case


def loaded(values: Iterable[Value]) -> list[Value]:
    """Return those of the values that are at hand."""
    return list(filter(is_loaded, values))


def is_partly_bound(value: Value) -> bool:
    """Tell whether a name with this value is bound only in some environments."""
    return isinstance(value, Choice) and any(leaf is UNBOUND for leaf in leaves(value))


def is_same(left: Value, right: Value) -> bool:
    """Tell whether two values are equal, keeping `True`, `1` and `1.0` apart."""
    if left is right:
        return True
    if type(left) is not type(right) or isinstance(left, Symbol):
        return False
    if isinstance(left, set | frozenset):
        return sorted(map(repr, left)) == sorted(map(repr, right))
    if isinstance(left, CONTAINERS):
        return len(left) == len(right) and all(map(is_same, children(left), children(right)))
    if isinstance(left, float | complex):
        return repr(left) == repr(right)
    return bool(left == right)


def choose(test: Value, then: Value, otherwise: Value, label: Label | None = None) -> Value:
    """Return a choice between two values, unless they are the same."""
    if then is otherwise or (type(then) in SCALARS and is_same(then, otherwise)):
        return then
    return Choice(test, then, otherwise, label)


def leaves(value: Value) -> list[Value]:
    """Return the alternatives of nested choices, each once."""
    if not isinstance(value, Choice):
        return [value]
    found: list[Value] = []
    seen, pending = set(), [value]
    while pending:
        item = pending.pop()
        if id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, Choice):
                pending += [item.otherwise, item.then]
            else:
                found.append(item)
    return found


def terms_in(value: Value) -> Iterator[Term]:
    """Yield every term that the value depends on, in reading order."""
    return (item for item in reachable([value], parts_of) if isinstance(item, Term))


def variables_in(value: Value) -> list[str]:
    """Return the names of the environment variables that the value depends on, each once."""
    return list(dict.fromkeys(term.name for term in terms_in(value) if isinstance(term, Variable)))


def literal(value: Value) -> str | None:
    """Return the value as a Python literal, the same under any hash seed; None if it has none."""
    if isinstance(value, float | complex):
        text = repr(value)
        return None if "inf" in text or "nan" in text else text
    if value is None or isinstance(value, int | str | bytes):
        return repr(value)
    if not isinstance(value, list | tuple | set | dict):
        return None
    texts = list(filter(None, map(literal, children(value))))
    return _bracketed(value, texts) if len(texts) == len(children(value)) else None


def _bracketed(container: Value, texts: list[str]) -> str:
    if isinstance(container, dict):
        size = len(container)
        pairs = [f"{key}: {item}" for key, item in zip(texts[:size], texts[size:], strict=True)]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(container, set):
        return "{" + ", ".join(sorted(texts)) + "}" if texts else "set()"
    if isinstance(container, list):
        return "[" + ", ".join(texts) + "]"
    return f"({texts[0]},)" if len(texts) == 1 else "(" + ", ".join(texts) + ")"
