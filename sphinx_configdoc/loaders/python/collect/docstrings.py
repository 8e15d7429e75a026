"""What the docstrings of a class say about it and its fields."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from sphinx_configdoc.interpreter import Class, Function
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.source.comments.attach import docstring_text
from sphinx_configdoc.source.comments.docstrings import split_docstring
from sphinx_configdoc.source.syntax import docstring_node


def introduction(cls: Class) -> Text:
    """The class's docstring, without its list of fields."""
    text = docstring_text(cls.frame.source, docstring_node(cls.node.body[0]))
    return replace(text, text=split_docstring(text.text)[0])


def documented_fields(cls: Class) -> dict[str, Text]:
    """The fields that the docstrings of the class, its ancestors and their constructors describe."""
    texts: dict[str, Text] = {}
    for ancestor in reversed(cls.readable_lineage):
        for docstring in _docstrings(ancestor):
            for name, text in split_docstring(docstring.text)[1].items():
                # These forms are not reST until napoleon has rewritten them.
                texts[name] = replace(docstring, text=text, is_doc=False)
    return texts


def _docstrings(cls: Class) -> Iterator[Text]:
    yield docstring_text(cls.frame.source, docstring_node(cls.node.body[0]))
    initialiser = cls.scope.names.get("__init__")
    if isinstance(initialiser, Function) and not isinstance(initialiser.node, ast.Lambda):
        yield docstring_text(cls.frame.source, docstring_node(initialiser.node.body[0]))
