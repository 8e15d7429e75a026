"""The reST of most descriptions is one simple paragraph, which is made here at a fraction of the parser's cost."""

from __future__ import annotations

import re

from docutils import nodes

#: Lines that open with a word, and hold nothing that reST would read as markup.
_PLAIN = re.compile(r"(?:[^\W\d_]\w*[ ,'-](?:[^\W_]|_(?=[^\W_])|[ ,.;!?'\"()/%=+-])*(?:\n|$))+")
_MARKED = re.compile(
    r"(?<= )(?:``(?P<literal>[^`\s\\]+(?: [^`\s\\]+)*)``"
    r"|\*\*(?P<strong>\w+(?: \w+)*)\*\*|\*(?P<emphasis>\w+(?: \w+)*)\*)"
    r"(?=[ \n,.;!?)]|$)"
)
_NODES = {"literal": nodes.literal, "strong": nodes.strong, "emphasis": nodes.emphasis}


def simple_paragraph(text: str) -> nodes.paragraph | None:
    """The paragraph that the parser would make, if the text has no markup but code and stressed words."""
    if not _PLAIN.fullmatch(_MARKED.sub("word", text)):
        return None
    paragraph = nodes.paragraph(text)
    done = 0
    for match in _MARKED.finditer(text):
        kind = match.lastgroup or ""
        paragraph += [nodes.Text(text[done : match.start()]), _NODES[kind](match[0], match[kind])]
        done = match.end()
    if done < len(text):
        paragraph += nodes.Text(text[done:])
    return paragraph
