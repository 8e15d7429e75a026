"""Recognise a look-up in the environment, in Flask's config or in Django's settings, and say what it tells of a name.

That is its fallback, its type, its description, and whether it is secret.
"""

import ast
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any

from ..libraries.django import OWN_SETTINGS
from ..model.entry import Text
from ..model.option import ARGUMENT_FACTS
from ..model.settings import Settings
from ..secrets.marks import find_marks
from ..secrets.names import is_secret, matching
from ..source.comments import prose
from ..source.comments.labels import HIDE_VALUE, Labels, has_hide_mark, is_marker, without_labels
from ..source.files import SourceFile, one_line
from ..source.locate import Location
from ..source.slots import slots_in
from ..source.syntax import FunctionNode, docstring_node, dotted, last_part, names_loaded, string_of, targets_of
from .scopes import UNKNOWN, Evaluator, Expression, Scope, is_known, origins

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
_HOLDS_DEFAULT = (*ARGUMENT_FACTS["default"].parameters, "default_factory")
_CONVERTERS = ("int", "float", "Path")
#: What stands in these may not run, or may have its error caught.
_CONDITIONAL_EXPRESSIONS = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.comprehension)
_CONDITIONAL = (*_CONDITIONAL_EXPRESSIONS, ast.If, ast.Try, ast.For, ast.While, ast.With, ast.Match)


@dataclass(frozen=True)
class Site(Expression):
    """An expression, with the nodes around it, innermost first."""

    around: tuple[ast.AST, ...]


@dataclass(frozen=True)
class Lookup:
    """An expression that reads a name, which is still to be worked out."""

    name: Expression
    fallback: Expression | None
    #: What a missing name leads to if there is no fallback: "none", "error", or "nothing" for a mere test.
    if_missing: str
    #: The look-up itself, then each call of a helper around it.
    sites: tuple[Site, ...]
    choices: Mapping[object, Any] = field(default_factory=dict)

    @property
    def place(self) -> tuple[Location, int]:
        """The module and the line of its outermost site."""
        return self.sites[-1].scope.module.location, self.sites[-1].node.lineno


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


@dataclass(frozen=True, kw_only=True)
class Read:
    """One place that reads a name. It holds no syntax tree."""

    name: str
    location: Location
    line: int
    #: The fallback as it is written, if there is one, and its value.
    expression: str | None
    fallback: Any
    #: Without a fallback, the look-up gives None.
    gives_none: bool
    type: str | None
    #: Importing the module fails without the name.
    required: bool
    text: Text
    meta: frozenset[str]


def read_of(name: str, lookup: Lookup, settings: Settings) -> Read:
    """Return what a look-up tells of one of its names."""
    site = lookup.sites[-1]
    kind, fallback = _type_and_fallback(lookup)
    evaluator = Evaluator(lookup.choices)
    value = _value_of(evaluator, fallback) if fallback else UNKNOWN
    labels = Labels()
    text = _help_around(site, labels) or _comment_at(site, name, labels)
    if any(isinstance(key, ast.For | ast.comprehension) for key in lookup.choices):
        text = None  # it is about all the names of the loop
    if fallback:
        own = [inner for inner in lookup.sites if inner is site or inner.scope is fallback.scope]
        held = [*((holder, inner) for inner in own for holder in _holders(inner)), *evaluator.followed]
        if any(_is_hidden(holder, expression, value, settings) for holder, expression in held):
            labels.meta.add("hide-value")
    expression = _written(fallback, value) if fallback else None
    if_missing = None if fallback else lookup.if_missing
    runs_on_import = not any(isinstance(node, FunctionNode) for node in site.around)
    return Read(
        name=name,
        location=site.scope.module.location,
        line=site.node.lineno,
        expression=expression if expression != "None" else None,
        fallback=value,
        gives_none=expression == "None" or (if_missing == "none" and len(lookup.sites) == 1),
        type=kind,
        required=if_missing == "error" and runs_on_import and all(map(_is_reached, lookup.sites)),
        text=text or Text(),
        meta=frozenset(labels.meta),
    )


def _value_of(evaluator: Evaluator, fallback: Expression) -> Any:
    """Return the fallback's value. A list that a name holds may have been changed since."""
    value = evaluator.settled(fallback)
    is_shared = isinstance(value, list | dict) and bool(evaluator.followed)
    return value if is_known(value) and not is_shared else UNKNOWN


def _written(fallback: Expression, value: Any) -> str:
    """Return the fallback as a reader is to see it. The name of a parameter or a loop's variable tells nothing."""
    if value is not UNKNOWN and not isinstance(fallback.node, ast.Constant | ast.BinOp):
        return repr(value)
    return one_line(ast.unparse(fallback.node))


def _type_and_fallback(lookup: Lookup) -> tuple[str | None, Expression | None]:
    """Return the type that the result is converted to at once, and the fallback, also in `read() or fallback`."""
    kind, fallback = None, lookup.fallback
    for site in lookup.sites:
        node, outer = site.node, site.around[0]
        if isinstance(outer, ast.BoolOp) and isinstance(outer.op, ast.Or) and node in outer.values[:-1]:
            is_empty = fallback is None or (isinstance(fallback.node, ast.Constant) and not fallback.node.value)
            if is_empty and not _is_test(outer, site.around[1]):
                rest = outer.values[outer.values.index(node) + 1 :]
                fallback = Expression(rest[0] if len(rest) == 1 else ast.BoolOp(ast.Or(), rest), site.scope)
            node, outer = outer, site.around[1]
        converter = last_part(dotted(outer.func)) if isinstance(outer, ast.Call) and outer.args == [node] else None
        kind = converter if converter in _CONVERTERS else _type_of_helper(site) or kind
    return kind, fallback


def _type_of_helper(site: Site) -> str | None:
    """Return the return type of the site's function, if the site takes its name from a parameter."""
    returned = dotted(getattr(site.scope.node, "returns", None) or ast.Pass())
    is_helper = returned in ("bool", "int", "float") and names_loaded([site.node]) & set(site.scope.parameters)
    return returned if is_helper else None


def _is_test(node: ast.expr, outer: ast.AST) -> bool:
    """Return whether only the truth of an `or` counts, as in an `if`."""
    is_operand = isinstance(outer, ast.UnaryOp | ast.BoolOp) or dotted(getattr(outer, "func", outer)) == "bool"
    return is_operand or getattr(outer, "test", None) is node


def _is_reached(site: Site) -> bool:
    """Return whether the site runs whenever its function or module does, and nothing there catches its error."""
    owner = site.scope.node
    earlier = (statement for statement in owner.body if statement.lineno < site.node.lineno)
    for node in (node for statement in earlier for node in ast.walk(statement)):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and "environ" in ast.dump(node):
            return False  # the code may set the variable itself
        if isinstance(owner, ast.FunctionDef) and isinstance(node, ast.Return | ast.Raise) and node not in site.around:
            return False
    return not any(isinstance(node, _CONDITIONAL) for node in site.around[: site.around.index(owner)])


def _help_around(site: Site, labels: Labels) -> Text | None:
    """Return the help text of a call that takes the read as its default, as `add_argument(default=...)` does."""
    for node in (site.node, *takewhile(lambda node: not isinstance(node, ast.stmt | ast.JoinedStr), site.around)):
        if isinstance(node, ast.keyword) and node.arg not in _HOLDS_DEFAULT:
            return None
        for keyword in getattr(node, "keywords", ()):
            if keyword.arg in ARGUMENT_FACTS["description"].parameters and (text := string_of(keyword.value)):
                lines = text.replace("%(default)s", "…").split("\n")
                return _text(site, without_labels(lines, labels), False, keyword.lineno)
    return None


def _comment_at(site: Site, name: str, labels: Labels) -> Text | None:
    """Return the comment above or beside the read or its assignment, or the docstring below that."""
    depth, statement = next(pair for pair in enumerate(site.around) if isinstance(pair[1], ast.stmt))
    if isinstance(statement, ast.If) and isinstance(statement.test, ast.BoolOp):
        return None  # the comment is about the whole condition
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return _comment_on_line(site, site.node.lineno, name, labels)
    has_others = any(isinstance(node, ast.Dict | ast.List | ast.keyword) for node in site.around[:depth])
    if text := _comment_on_line(site, site.node.lineno if has_others else statement.lineno, name, labels):
        return text
    body = getattr(site.around[depth + 1], "body", [])
    if docstring := docstring_node(next((below for above, below in pairwise(body) if above is statement), None)):
        return _text(site, without_labels(str(docstring.value).strip().split("\n"), labels), True, docstring.lineno)
    return None


def _comment_on_line(site: Site, line: int, name: str, labels: Labels) -> Text | None:
    """Return the prose above a line, else that beside it. The file is not tokenized, as that would take too long."""
    lines = site.scope.module.lines
    above = list(takewhile(lambda text: text.lstrip().startswith("#"), reversed(lines[: line - 1])))[::-1]
    _, mark, beside = lines[line - 1].partition("  #")
    is_beside = mark and not above and beside.count('"') % 2 == beside.count("'") % 2 == 0
    comments = [beside] if is_beside else [text.strip()[1:] for text in above]
    is_doc = any(comment.startswith(":") for comment in comments)
    if not is_doc and any(rule * 3 in comment for comment in comments for rule in "-=#*~"):
        return None  # it is a banner
    said = without_labels([comment.removeprefix(":") for comment in comments], labels)
    text = prose.comment_prose([part for part in said if not is_marker(part)], name)
    return _text(site, text.split("\n"), is_doc, line - len(above)) if text else None


def _text(site: Site, lines: list[str], is_doc: bool, line: int) -> Text:
    return Text(prose.tidy(lines), is_doc, str(site.scope.module.location.file), line)


def _holders(site: Site) -> list[str]:
    """Return each name that the result is given: by an assignment, as a keyword or a key, or by a secret's type."""
    keywords = {keyword.arg for keyword in getattr(site.node, "keywords", ())}
    names = ["secret" if keywords & set(ARGUMENT_FACTS["hidden"].parameters) - {"hidden"} else None]
    names += [string_of(flag) for flag in getattr(site.node, "args", ()) if "envvar" in keywords]
    for node, outer in pairwise((site.node, *site.around)):
        if isinstance(outer, ast.Dict) and node in outer.values:
            names.append(string_of(outer.keys[outer.values.index(node)]))
        written = [getattr(outer, "func", None), getattr(outer, "annotation", None)]
        names += ["secret" for part in written if part and "Secret" in ast.unparse(part)]
        names.append(site.scope.name if isinstance(outer, ast.Return) else getattr(outer, "arg", None))
        if isinstance(outer, ast.stmt):
            targets = targets_of(outer)
            names += [last_part(dotted(target)) or string_of(getattr(target, "slice", None)) for target in targets]
            break
    return list(dict.fromkeys(name or "" for name in names))


def _is_hidden(name: str, expression: Expression, value: Any, settings: Settings) -> bool:
    """Return whether the fallback is a secret because of a name that it passes through, or of a mark there."""
    module = expression.scope.module
    owner = getattr(expression.scope.node, "name", "")
    names = [name, f"{owner}.{name}", f"{module.location.name}.{name}", f"{module.location.name}.{owner}.{name}"]
    may_be_text = value is UNKNOWN or (bool(value) and isinstance(value, str | bytes | list | tuple | dict))
    if name and (matching(names, settings.hide_values) or (may_be_text and is_secret(name, str(value)))):
        return True
    return expression.node.lineno in _marked_lines(module.location, module.text)


@lru_cache(maxsize=8)
def _marked_lines(location: Location, text: str) -> set[int]:
    if not has_hide_mark(text):
        return set()
    source = SourceFile(location)
    marks = find_marks(source, list(slots_in(source.tree.body)), HIDE_VALUE)
    nodes: list[ast.expr | ast.stmt] = [*(slot.value for slot in marks.slots), *marks.statements]
    return {line for node in nodes for line in range(node.lineno, (node.end_lineno or 0) + 1)}
