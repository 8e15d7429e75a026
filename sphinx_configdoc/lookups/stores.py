"""The places in which a program looks its settings up: the environment, Flask's config and Django's settings."""

from __future__ import annotations

import ast
import re
from collections.abc import Set
from dataclasses import dataclass

from ..libraries.django import OWN_SETTINGS
from .scopes import Scope, origins

_OF_FLASK = """
    APPLICATION_ROOT DEBUG ENV EXPLAIN_TEMPLATE_LOADING JSON_AS_ASCII JSON_SORT_KEYS JSONIFY_MIMETYPE
    JSONIFY_PRETTYPRINT_REGULAR MAX_CONTENT_LENGTH MAX_COOKIE_SIZE MAX_FORM_MEMORY_SIZE MAX_FORM_PARTS
    PERMANENT_SESSION_LIFETIME PREFERRED_URL_SCHEME PRESERVE_CONTEXT_ON_EXCEPTION PROPAGATE_EXCEPTIONS
    PROVIDE_AUTOMATIC_OPTIONS SECRET_KEY SECRET_KEY_FALLBACKS SEND_FILE_MAX_AGE_DEFAULT SERVER_NAME
    SESSION_COOKIE_DOMAIN SESSION_COOKIE_HTTPONLY SESSION_COOKIE_NAME SESSION_COOKIE_PARTITIONED SESSION_COOKIE_PATH
    SESSION_COOKIE_SAMESITE SESSION_COOKIE_SECURE SESSION_REFRESH_EACH_REQUEST TEMPLATES_AUTO_RELOAD TESTING
    TRAP_BAD_REQUEST_ERRORS TRAP_HTTP_EXCEPTIONS TRUSTED_HOSTS USE_X_SENDFILE
"""


@dataclass(frozen=True)
class Lookup:
    """One expression that reads a name."""

    name: ast.expr
    fallback: ast.expr | None = None
    #: What a missing name leads to if there is no fallback: "none", "error", or "nothing" for a mere test.
    if_missing: str = "none"


@dataclass(frozen=True)
class Store:
    """A place that holds settings by name."""

    #: Code that uses the store has one of these words, or an alias for one.
    words: tuple[str, ...]
    #: The dotted names of the store itself.
    names: re.Pattern[str]
    #: The line that sets an option, with `{name}`; None for the environment.
    setter: str | None = None
    #: The framework's own names, which are not listed.
    own: Set[str] = frozenset()
    #: Its names are attributes, not keys.
    has_attributes: bool = False

    def lookup_at(self, node: ast.AST, scope: Scope) -> Lookup | None:
        """Return the look-up that the node is, if it is one."""
        holder, lookup = _by_attribute(node) if self.has_attributes else _by_key(node)
        if holder and any(map(self.names.fullmatch, origins(holder, scope))):
            return lookup
        named = {keyword.arg: keyword.value for keyword in getattr(node, "keywords", ())}
        if self.setter is None and "envvar" in named:  # as click and typer take it
            is_plain = named.keys().isdisjoint(("is_flag", "multiple", "flag_value", "count"))
            return Lookup(named["envvar"], named.get("default") if is_plain else None, "nothing")
        if self.setter is None and isinstance(node, ast.Call) and (lookup := _arguments_of(node)):
            if isinstance(node.func, ast.Name) or getattr(node.func, "attr", "").startswith("getenv"):
                return lookup if any(map(_READS_VARIABLE.fullmatch, origins(node.func, scope))) else None
        return None


_READS_VARIABLE = re.compile(r"os\.(?:getenvb?|environ\.get)")
STORES = {
    "@env": Store(("environ", "getenv", "envvar"), re.compile(r"(?:os|posix|nt)\.environb?")),
    "@flask": Store(
        (".config",),
        re.compile(r"(?:.*[._])?(?:app|application|current_app|Flask\(\)|Quart\(\))\.config"),
        'app.config["{name}"] = ',
        frozenset(_OF_FLASK.split()),
    ),
    "@django": Store(("settings",), re.compile(r"django\.conf\.settings"), "{name} = ", OWN_SETTINGS, True),
}


def _by_key(node: ast.AST) -> tuple[ast.expr | None, Lookup | None]:
    match node:
        case ast.Call(func=ast.Attribute(value=holder, attr="get" | "setdefault")):
            return holder, _arguments_of(node)
        case ast.Call(func=ast.Attribute(value=holder, attr="pop"), args=[name, *_]):
            return holder, Lookup(name, if_missing="nothing")
        case ast.Subscript(value=holder, slice=name, ctx=ast.Load()):
            return holder, Lookup(name, if_missing="error")
        case ast.Compare(left=name, ops=[ast.In() | ast.NotIn()], comparators=[holder]):
            return holder, Lookup(name, if_missing="nothing")
    return None, None


def _by_attribute(node: ast.AST) -> tuple[ast.expr | None, Lookup | None]:
    match node:
        case ast.Call(func=ast.Name(id="getattr"), args=[holder, name, *rest]):
            return holder, Lookup(name, rest[0]) if rest else Lookup(name, if_missing="error")
        case ast.Call(func=ast.Name(id="hasattr"), args=[holder, name]):
            return holder, Lookup(name, if_missing="nothing")
        case ast.Attribute(value=holder, attr=name, ctx=ast.Load()) if name.isupper():
            return holder, Lookup(ast.copy_location(ast.Constant(name), node), if_missing="error")
    return None, None


def _arguments_of(call: ast.Call) -> Lookup | None:
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg in ("key", "default"))]
    return Lookup(given[0], given[1] if given[1:] else None) if given else None
