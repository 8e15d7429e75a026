"""Look into Python source as text, which is far quicker than parsing it."""

import re

STRING = (
    r"""(?s:"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}"""
    r"""|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')"""
)
#: A stretch of code, and the comment or the string of several lines after it. The first class is part of the
#: second, and twice as quick.
_CODE_AND_STRING = re.compile(
    r"""((?:[\n !$-&(-~]++|[^"'#]|"(?!"")(?:[^"\\\n]++|\\.)*+"|'(?!'')(?:[^'\\\n]++|\\.)*+')*+)"""
    rf"(?:#.*+|({STRING}|.?))"
)
_ONLY_WORDS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))


def without_comments(text: str, in_strings: str = "\n") -> str:
    """Return the source with its comments taken out, and with `in_strings` for each line break in a string."""
    return "".join(code + string.replace("\n", in_strings) for code, string in _CODE_AND_STRING.findall(text))


def words_in(code: str) -> frozenset[str]:
    """Return the words of a text. This is several times quicker than a regular expression."""
    return frozenset(code.encode().translate(_ONLY_WORDS).decode().split())
