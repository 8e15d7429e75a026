"""The places in which a program looks its settings up: the environment, Flask's config and Django's settings."""

from __future__ import annotations

import ast
import re
from collections.abc import Set
from dataclasses import dataclass

from ..libraries.django import OWN_SETTINGS
from .reads import Lookup, Site
from .scopes import Expression, Scope, origins

_OF_FLASK = """
    APPLICATION_ROOT DEBUG ENV EXPLAIN_TEMPLATE_LOADING JSON_AS_ASCII JSON_SORT_KEYS JSONIFY_MIMETYPE
    JSONIFY_PRETTYPRINT_REGULAR MAX_CONTENT_LENGTH MAX_COOKIE_SIZE MAX_FORM_MEMORY_SIZE MAX_FORM_PARTS
    PERMANENT_SESSION_LIFETIME PREFERRED_URL_SCHEME PRESERVE_CONTEXT_ON_EXCEPTION PROPAGATE_EXCEPTIONS
    PROVIDE_AUTOMATIC_OPTIONS SECRET_KEY SECRET_KEY_FALLBACKS SEND_FILE_MAX_AGE_DEFAULT SERVER_NAME
    SESSION_COOKIE_DOMAIN SESSION_COOKIE_HTTPONLY SESSION_COOKIE_NAME SESSION_COOKIE_PARTITIONED SESSION_COOKIE_PATH
    SESSION_COOKIE_SAMESITE SESSION_COOKIE_SECURE SESSION_REFRESH_EACH_REQUEST TEMPLATES_AUTO_RELOAD TESTING
    TRAP_BAD_REQUEST_ERRORS TRAP_HTTP_EXCEPTIONS TRUSTED_HOSTS USE_X_SENDFILE
"""


#: How an expression reads a name: the name's node, that of the fallback, and `Lookup.if_missing`.
_Form = tuple[ast.expr, ast.expr | None, str]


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

    def lookup_at(self, site: Site) -> Lookup | None:
        """Return the look-up that the site is, if it is one."""
        holder, form = (_by_attribute if self.has_attributes else _by_key)(site)
        if not (holder and any(map(self.names.fullmatch, origins(holder, site.scope)))):
            form = _by_function(site.node, site.scope) if self.setter is None else None
        if form is None:
            return None
        name, fallback, if_missing = form
        written = Expression(fallback, site.scope) if fallback else None
        return Lookup(Expression(name, site.scope), written, if_missing, (site,))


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


def _by_key(site: Site) -> tuple[ast.expr | None, _Form | None]:
    match site.node:
        case ast.Call(func=ast.Attribute(value=holder, attr="get" | "setdefault")) as call:
            return holder, _arguments_of(call)
        case ast.Call(ast.Attribute(holder, "pop"), [name, *_]) if not isinstance(site.around[0], ast.Expr):
            return holder, (name, None, "nothing")  # as a statement, it only removes the name
        case ast.Subscript(value=holder, slice=name, ctx=ast.Load()):
            return holder, (name, None, "error")
        case ast.Compare(left=name, ops=[ast.In() | ast.NotIn()], comparators=[holder]):
            return holder, (name, None, "nothing")
    return None, None


def _by_attribute(site: Site) -> tuple[ast.expr | None, _Form | None]:
    match site.node:
        case ast.Call(func=ast.Name(id="getattr"), args=[holder, name, *rest]):
            return holder, (name, rest[0], "none") if rest else (name, None, "error")
        case ast.Call(func=ast.Name(id="hasattr"), args=[holder, name]):
            return holder, (name, None, "nothing")
        case ast.Attribute(value=holder, attr=name, ctx=ast.Load()) if name.isupper():
            return holder, (ast.copy_location(ast.Constant(name), site.node), None, "error")
    return None, None


def _by_function(node: ast.expr, scope: Scope) -> _Form | None:
    """Return the form of a call of `os.getenv`, or of one with an `envvar` as click and typer take it."""
    if not isinstance(node, ast.Call):
        return None
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    if "envvar" in named:
        is_plain = named.keys().isdisjoint(("is_flag", "multiple", "flag_value", "count"))
        return named["envvar"], named.get("default") if is_plain else None, "nothing"
    may_read = isinstance(node.func, ast.Name) or getattr(node.func, "attr", "").startswith("getenv")
    return _arguments_of(node) if may_read and any(map(_READS_VARIABLE.fullmatch, origins(node.func, scope))) else None


def _arguments_of(call: ast.Call) -> _Form | None:
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg in ("key", "default"))]
    return (given[0], given[1] if given[1:] else None, "none") if given else None
