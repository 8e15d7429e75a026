"""Ask what a class is for, what its code assigns, and what its docstrings say."""

import ast
import re
from dataclasses import replace
from functools import lru_cache

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Value, literal
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.source.comments.attach import docstring_text
from sphinx_configdoc.source.comments.docstrings import split_docstring
from sphinx_configdoc.source.syntax import (
    FunctionNode,
    attributes_assigned,
    docstring_node,
    dotted,
    flatten,
    last_part,
    targets_of,
)

#: A class or an object with such a name is taken to be there for its options.
NAMED_FOR_OPTIONS = re.compile("(?i)conf|cfg|settings|options|prefs|preferences|defaults|flags|knobs|params|arguments")


def is_overridden_on_instances(cls: Class, name: str) -> bool:
    """Return whether the making of an instance, or `__getattribute__`, may give it another value than its class has."""
    for used in _used_to_make(cls):
        if isinstance(used, Function) and not _stored_in(used.node).isdisjoint((name, "*")):
            return True
        if isinstance(used, Class) and used not in cls.lineage and used.find(name) is not UNBOUND:
            return True  # the instance may be of that class
    return isinstance(cls.find("__getattribute__"), Function) and literal(cls.find(name)) is not None


@lru_cache(maxsize=8)
def _used_to_make(cls: Class) -> list[Value]:
    """Return each `__new__`, the metaclass's `__call__`, and the functions and classes that the project's ones name."""
    owners = [cls, cls.metaclass] if isinstance(cls.metaclass, Class) else [cls]
    found = [ancestor.scope.names.get("__new__") for ancestor in cls.readable_lineage]
    found += [ancestor.scope.names.get("__call__") for owner in owners[1:] for ancestor in owner.readable_lineage]
    for used in found:
        if isinstance(used, Function) and cls.frame.machine.modules.is_projects(used):
            words = {last_part(dotted(node)) for node in ast.walk(used.node)} - {"__new__", "__init__"}
            named = [used.frame.module.scope.names.get(word) for word in words]
            named += [owner.method(word) for owner in owners for word in words]
            found += {item for item in named if isinstance(item, Function | Class) and item not in found}
    return found


def may_fill_in(cls: Class, name: str) -> bool:
    """Return whether code may give a value to an attribute that is only annotated, so that users need not."""
    has_hook = cls.find("__getattr__") is not UNBOUND or cls.metaclass is not None
    return has_hook or any(not _stored_in(ancestor.node).isdisjoint((name, "*")) for ancestor in cls.readable_lineage)


@lru_cache(maxsize=1024)
def _stored_in(definition: ast.AST) -> set[str]:
    """Return the attributes that the code assigns. `*` stands for any."""
    nodes = list(ast.walk(definition))
    by_any_name = any(last_part(dotted(node)) in ("setattr", "__setattr__", "__dict__") for node in nodes)
    return {name for _, name in attributes_assigned(nodes)} | ({"*"} if by_any_name else set())


def is_changed_later(cls: Class, name: str) -> bool:
    """Return whether a method other than the constructor assigns the attribute."""
    return any(name in _stored_in(method.node) for key, method in methods_of(cls).items() if key != "__init__")


def is_for_settings(cls: Class) -> bool:
    """Return whether the class is there to hold values: it has no public method, or its name says so."""
    is_plain = all(name.startswith("_") or method.binding for name, method in methods_of(cls).items())
    return (is_plain and cls.is_fully_read) or bool(NAMED_FOR_OPTIONS.search(cls.node.name))


def constructor_of(cls: Class) -> Function | None:
    """Return the `__init__` that the source gives the class."""
    found = cls.find("__init__")
    return found if isinstance(found, Function) and isinstance(found.node, FunctionNode) else None


def set_on_instances(cls: Class) -> dict[str, ast.stmt]:
    """Return the first statement of `__init__` that assigns each attribute."""
    constructor = constructor_of(cls)
    found: dict[str, ast.stmt] = {}
    for statement in flatten(getattr(constructor.node, "body", ()) if constructor else ()):
        for target in (part for whole in targets_of(statement) for part in getattr(whole, "elts", [whole])):
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                found.setdefault(target.attr, statement)
    return found


def methods_of(cls: Class) -> dict[str, Function]:
    """Return the methods of the class and of its ancestors, by name."""
    scopes = [ancestor.scope.names for ancestor in reversed(cls.readable_lineage)]
    return {name: value for scope in scopes for name, value in scope.items() if isinstance(value, Function)}


def introduction(definition: Class | Function) -> Text:
    """Return the docstring of a class or a function, without its list of fields."""
    text = _docstring(definition)
    return replace(text, text=split_docstring(text.text)[0])


def documented_fields(cls: Class) -> dict[str, Text]:
    """Return the fields that the docstrings of the class, its ancestors and their constructors describe."""
    texts: dict[str, Text] = {}
    for ancestor in reversed(cls.readable_lineage):
        for docstring in map(_docstring, (ancestor, ancestor.scope.names.get("__init__"))):
            for name, text in split_docstring(docstring.text)[1].items():
                # These forms are not reST until napoleon has rewritten them.
                texts[name] = replace(docstring, text=text, is_doc=False)
    return texts


def _docstring(definition: Value) -> Text:
    if not isinstance(definition, Class | Function) or isinstance(definition.node, ast.Lambda):
        return Text()
    return docstring_text(definition.frame.source, docstring_node(definition.node.body[0]))
