"""Write a value as Python source."""

from __future__ import annotations

from .queries import children
from .terms import Value


def literal(value: Value) -> str | None:
    """Python literal text for the value, the same under any hash seed; None if it has none."""
    if isinstance(value, float | complex):
        text = repr(value)
        return None if "inf" in text or "nan" in text else text
    if value is None or isinstance(value, int | str | bytes):
        return repr(value)
    if not isinstance(value, list | tuple | set | dict):
        return None
    texts = []
    for child in children(value):
        child_text = literal(child)
        if child_text is None:
            return None
        texts.append(child_text)
    return _bracketed(value, texts)


def _bracketed(container: Value, texts: list[str]) -> str:
    if isinstance(container, dict):
        size = len(container)
        pairs = [f"{key}: {item}" for key, item in zip(texts[:size], texts[size:], strict=True)]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(container, set):
        return "{" + ", ".join(sorted(texts)) + "}" if texts else "set()"
    if isinstance(container, list):
        return "[" + ", ".join(texts) + "]"
    if len(texts) == 1:
        return f"({texts[0]},)"
    return "(" + ", ".join(texts) + ")"
