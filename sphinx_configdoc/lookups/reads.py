"""Say what one look-up tells of a name: its fallback, its type, its description, and whether it is secret."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any

from ..model.entry import Text
from ..model.option import ARGUMENT_FACTS
from ..model.settings import Settings
from ..secrets.marks import find_marks
from ..secrets.names import is_secret, matching
from ..source.comments import prose
from ..source.comments.labels import HIDE_VALUE, Labels, has_hide_mark, without_labels
from ..source.files import SourceFile, one_line
from ..source.locate import Location
from ..source.slots import slots_in
from ..source.syntax import docstring_node, dotted, last_part, string_of, targets_of
from .scopes import UNKNOWN, Evaluator, Expression, NeedsCallError, NeedsChoiceError, Scope, is_known

_HOLDS_DEFAULT = (*ARGUMENT_FACTS["default"].parameters, "default_factory")
_CONVERTERS = ("int", "float", "Path")
_SURE_TO_RUN = (
    ast.IfExp,
    ast.BoolOp,
    ast.Lambda,
    ast.comprehension,
    ast.If,
    ast.Try,
    ast.For,
    ast.While,
    ast.With,
    ast.Match,
)


@dataclass(frozen=True)
class Site:
    """An expression, with the nodes around it, innermost first."""

    node: ast.expr
    scope: Scope
    around: tuple[ast.AST, ...]

    @property
    def place(self) -> tuple[str, int]:
        """The file, from its search folder, and the line."""
        return self.scope.module.location.relative, self.node.lineno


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


def read_at(
    name: str,
    sites: Sequence[Site],
    fallback: Expression | None,
    if_missing: str,
    choices: Mapping[object, Any],
    settings: Settings,
) -> Read:
    """Return the read of a name. `sites` are the look-up, and then each call of a helper around it."""
    site = sites[-1]
    kind = None
    for inner in sites:
        converter, otherwise = _conversion(inner)
        kind = converter or kind
        is_none = fallback is None or (isinstance(fallback.node, ast.Constant) and not fallback.node.value)
        fallback = otherwise if otherwise and is_none else fallback
    evaluator = Evaluator(choices)
    value = _value_of(evaluator, fallback)
    labels = Labels()
    text = _help_around(site, labels) or _comment_at(site, name, labels)
    if any(isinstance(key, ast.For | ast.comprehension) for key in choices):
        text = None  # it is about all the names of the loop
    own = [inner for inner in sites if inner is site or (fallback and fallback.scope is inner.scope)]
    held = [*(holder for inner in own for holder in _holders(inner)), *evaluator.followed]
    if fallback and any(_is_hidden(holder, expression, value, settings) for holder, expression in held):
        labels.meta.add("hide-value")
    expression = _written(fallback, value) if fallback else None
    return Read(
        name=name,
        location=site.scope.module.location,
        line=site.node.lineno,
        expression=expression if expression != "None" else None,
        fallback=value,
        gives_none=expression == "None" or (fallback is None and if_missing == "none" and len(sites) == 1),
        type=kind,
        required=if_missing == "error" and fallback is None and _runs_on_import(site) and all(map(_is_reached, sites)),
        text=text or Text(),
        meta=frozenset(labels.meta),
    )


def _value_of(evaluator: Evaluator, fallback: Expression | None) -> Any:
    """Return the fallback's value. A list that a name holds may have been changed since."""
    try:
        value = evaluator.value(fallback) if fallback else UNKNOWN
    except (NeedsChoiceError, NeedsCallError):
        return UNKNOWN
    is_shared = isinstance(value, list | dict) and bool(evaluator.followed)
    is_set = fallback is not None and any(isinstance(node, ast.Set) for node in ast.walk(fallback.node))
    return value if is_known(value) and not is_shared and not is_set else UNKNOWN


def _written(fallback: Expression, value: Any) -> str:
    """Return the fallback as a reader is to see it. The name of a parameter or a loop's variable tells nothing."""
    if value is not UNKNOWN and not isinstance(fallback.node, ast.Constant | ast.BinOp):
        return repr(value)
    return one_line(ast.unparse(fallback.node))


def _conversion(site: Site) -> tuple[str | None, Expression | None]:
    """Return the type that the result is converted to at once, and the fallback in `read() or fallback`."""
    node: ast.AST = site.node
    otherwise = None
    for outer in site.around:
        match outer:
            case ast.BoolOp(op=ast.Or(), values=values) if node in values[:-1] and otherwise is None:
                if not _is_test(outer, site):
                    rest = values[values.index(node) + 1 :]
                    otherwise = Expression(rest[0] if len(rest) == 1 else ast.BoolOp(ast.Or(), rest), site.scope)
            case ast.Call(func=callee, args=[given]) if given is node and last_part(dotted(callee)) in _CONVERTERS:
                return last_part(dotted(callee)), otherwise
            case _:
                break
        node = outer
    returned = dotted(getattr(site.scope.node, "returns", None) or ast.Pass())
    return returned if returned in ("bool", "int", "float") and site.scope.parameters and _is_helper(
        site
    ) else None, otherwise


def _is_helper(site: Site) -> bool:
    """Return whether the site takes its name from a parameter of its function."""
    return any(
        isinstance(node, ast.Name) and node.id in site.scope.parameters and node.id != "self"
        for node in ast.walk(site.node)
    )


def _is_test(node: ast.AST, site: Site) -> bool:
    """Return whether only the truth of an `or` counts, as in an `if`."""
    outer = site.around[site.around.index(node) + 1]
    return (
        getattr(outer, "test", None) is node
        or isinstance(outer, ast.UnaryOp | ast.BoolOp)
        or dotted(getattr(outer, "func", outer)) == "bool"
    )


def _runs_on_import(site: Site) -> bool:
    return not any(isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) for node in site.around)


def _is_reached(site: Site) -> bool:
    """Return whether the site runs whenever its function or module does, and nothing there catches its error."""
    own = takewhile(lambda node: node is not site.scope.node, site.around)
    leaves_early = (ast.Return, ast.Raise)
    before = [
        node
        for statement in site.scope.node.body
        if statement.lineno < site.node.lineno
        for node in ast.walk(statement)
    ]
    is_set_here = any(
        isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and "environ" in ast.dump(node)
        for node in before
    )
    has_exit = isinstance(site.scope.node, ast.FunctionDef) and any(
        isinstance(node, leaves_early) and node not in site.around for node in before
    )
    return not any(isinstance(node, _SURE_TO_RUN) for node in own) and not has_exit and not is_set_here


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
    lines = site.scope.module.lines
    statement = next(node for node in site.around if isinstance(node, ast.stmt))
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign)
    has_others = any(
        isinstance(node, ast.Dict | ast.List | ast.keyword) for node in site.around[: site.around.index(statement)]
    )
    line = statement.lineno if is_assignment and not has_others else site.node.lineno
    if isinstance(statement, ast.If) and isinstance(statement.test, ast.BoolOp):
        return None  # the comment is about the whole condition
    above = list(takewhile(lambda text: text.lstrip().startswith("#"), reversed(lines[: line - 1])))[::-1]
    _, mark, beside = lines[line - 1].partition("  #")
    is_beside = mark and not above and beside.count('"') % 2 == beside.count("'") % 2 == 0
    comments = [f"#{beside}"] if is_beside else [text.strip() for text in above]
    is_doc = any(comment.startswith("#:") for comment in comments)
    if is_doc or not any(map(_is_banner, comments)):
        said = without_labels([comment.removeprefix("#").removeprefix(":") for comment in comments], labels)
        if text := prose.comment_prose([part for part in said if not part.strip().startswith("configdoc:")], name):
            return _text(site, text.split("\n"), is_doc, line - len(above))
    body = getattr(site.around[site.around.index(statement) + 1], "body", [])
    following = body[body.index(statement) + 1 :] if is_assignment and statement in body else []
    if docstring := docstring_node(next(iter(following), None)):
        return _text(site, without_labels(str(docstring.value).strip().split("\n"), labels), True, docstring.lineno)
    return None


def _is_banner(comment: str) -> bool:
    return any(mark * 3 in comment[1:] for mark in "-=#*~")


def _text(site: Site, lines: list[str], is_doc: bool, line: int) -> Text:
    return Text(prose.tidy(lines), is_doc, str(site.scope.module.location.file), line)


def _holders(site: Site) -> list[tuple[str, Expression]]:
    """Return each name that the result is given: by an assignment, as a keyword or a key, or by a secret's type."""
    keywords = {keyword.arg for keyword in getattr(site.node, "keywords", ())}
    names = ["secret" if keywords & set(ARGUMENT_FACTS["hidden"].parameters) - {"hidden"} else ""]
    names += [string_of(flag) or "" for flag in getattr(site.node, "args", ()) if "envvar" in keywords]
    node: ast.AST = site.node
    for outer in site.around:
        if isinstance(outer, ast.Dict) and node in outer.values:
            names.append(string_of(outer.keys[outer.values.index(node)]) or "")
        written = [getattr(outer, "func", None), getattr(outer, "annotation", None)]
        names += ["secret" for part in written if part and "Secret" in ast.unparse(part)]
        names.append(getattr(outer, "arg", None) or "")
        if isinstance(outer, ast.stmt):
            names += [
                last_part(dotted(target)) or string_of(getattr(target, "slice", None)) or ""
                for target in targets_of(outer)
            ]
            names.append(getattr(site.scope.node, "name", "") if isinstance(outer, ast.Return) else "")
            break
        node = outer
    return [(name, Expression(site.node, site.scope)) for name in dict.fromkeys(names)]


def _is_hidden(name: str, expression: Expression, value: Any, settings: Settings) -> bool:
    """Return whether the fallback is a secret because of a name that it passes through, or of a mark there."""
    module = expression.scope.module
    owner = getattr(expression.scope.node, "name", "")
    names = [name, f"{owner}.{name}", f"{module.location.name}.{name}", f"{module.location.name}.{owner}.{name}"]
    if name and (matching(names, settings.hide_values) or (is_secret(name, str(value)) and _may_be_text(value))):
        return True
    return expression.node.lineno in _marked_lines(module.location, module.text)


def _may_be_text(value: Any) -> bool:
    return value is UNKNOWN or (bool(value) and isinstance(value, str | bytes | list | tuple | dict))


@lru_cache(maxsize=8)
def _marked_lines(location: Location, text: str) -> set[int]:
    if not has_hide_mark(text):
        return set()
    source = SourceFile(location)
    marks = find_marks(source, list(slots_in(source.tree.body)), HIDE_VALUE)
    nodes: list[ast.expr | ast.stmt] = [*(slot.value for slot in marks.slots), *marks.statements]
    return {line for node in nodes for line in range(node.lineno, (node.end_lineno or 0) + 1)}
