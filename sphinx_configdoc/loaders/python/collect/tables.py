"""Collect the candidates of a dict or a list, and of the tables inside it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from sphinx_configdoc.interpreter import (
    Argument,
    Call,
    Class,
    Frame,
    Function,
    Import,
    Module,
    OpaqueCall,
    Unknown,
    Value,
    call_value,
    evaluate,
    get_item,
    leaves,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.model import limits
from sphinx_configdoc.model.hints import to_paste
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.slots import path_of
from sphinx_configdoc.source.syntax import dotted, flatten, last_part, names_bound, string_of, targets_of

from ..candidate import Candidate, span_at, span_of
from ..context import Context
from ..declarations import facts
from ..declarations.arguments import Arguments
from ..declarations.declaration import Declaration
from ..declarations.inferred import OwnFactory, declaration_for
from .bindings import Site
from .groups import members_of
from .names import is_unread_app

_NAMES_A_MAPPING = re.compile(r"(?i)(?<!default)dict$|mapping(?:proxytype)?$")
_NAMES_A_FROZEN_MAPPING = re.compile("(?i)immutable|frozen|proxy")
#: A dict with a default and one of these describes an option.
_DESCRIBING = (facts.DESCRIPTION, facts.TYPE, facts.ENV, facts.CHOICES)


def is_mapping_name(name: str | None) -> bool:
    """Return whether a class of this name is taken for a kind of dict."""
    return bool(_NAMES_A_MAPPING.search(name or ""))


def table_candidates(context: Context, module: Module, owner: Class | None, value: Value) -> list[Candidate]:
    """Return the candidates of the dict or list that the target names, in a module or in the class `owner`."""
    inner = context.target.inner
    name = last_part(inner)
    frame = owner.frame if owner else context.machine.modules.frame(module)
    body = owner.node.body if owner else frame.source.tree.body
    statements = [statement for statement in flatten(body) if name in names_bound(statement)]
    is_list = isinstance(value, list | tuple) and bool(statements)
    if is_list and (found := list_candidates(context, frame, value, statements[0])):
        return found
    items = ItemFinder(frame, body).of_name(name)
    calls = [node for item in statements if isinstance(node := getattr(item, "value", None), ast.Call)]
    makers = [dotted(call.func) or "" for call in calls]
    if makers and is_unread_app(frame, name, value):
        message = f"{inner} in {module.name} is made by {makers[0]}, which cannot be read; name one of its functions"
        raise refuse(Code.TARGET, message)
    is_frozen = any(map(_NAMES_A_FROZEN_MAPPING.search, makers))
    if not isinstance(value, dict) and len(statements) == 1 and any(map(is_mapping_name, makers)):
        if is_frozen or not _may_be_changed(frame, name):  # take the dict inside `ImmutableDict({...})`
            plain = ast.Call(ast.Name("dict", ast.Load()), calls[0].args, calls[0].keywords)
            value = frame.machine.attempt(evaluate, frame, ast.copy_location(plain, calls[0]))
    settled = context.machine.settle(value)
    is_dict = any(isinstance(case, dict) for case in (*leaves(value), settled))
    if not is_dict and not (items and isinstance(settled, Unknown)):
        message = f"{inner} in {module.name} cannot be read as a class, dict or function; is it one option?"
        raise refuse(Code.TARGET, message)
    path = f"{module.name}.{inner}"
    settable = None if is_frozen or _known_keys(context, value) is None else path
    keys = key_candidates(context, frame, value, items, statements[0].lineno if statements else 1, path)
    keys = [replace(key, setter=_setter(settable, key), read_as=(f"{path}.{key.name}",)) for key in keys]
    return opened(context, keys)


def _setter(path: str | None, key: Candidate) -> str | None:
    return f"{path}[{key.name!r}] = {{value}}" if path and key.assignable else None


def opened(context: Context, candidates: list[Candidate], only_hinted: bool = False) -> list[Candidate]:
    """Return the candidates, with each dict that is a section replaced by its keys, to any depth."""
    result = []
    for candidate in candidates:
        is_hinted = context.is_hinted("expand", candidate.name)
        may_open = not candidate.is_declared and candidate.name.count(".") < limits.CLASS_NESTING
        value = candidate.value if may_open and (is_hinted or not only_hinted) else None
        root = context.target.inner or candidate.name.partition(".")[0]
        if isinstance(value, OpaqueCall) and not _may_be_changed(candidate.frame, root):
            value = _without_order(value)
        is_section = isinstance(value, dict) and _holds_option_objects(context, candidate.frame, value)
        if _known_keys(context, value) if is_hinted else is_section:
            result += opened(context, members_of(context, candidate, partial(_section, context, candidate, value)))
            continue
        result.append(candidate)
        if isinstance(value, dict):
            _warn_of_described_keys(context, candidate)
    return result


def _section(context: Context, holder: Candidate, value: Value) -> list[Candidate]:
    frame, node = holder.frame, holder.span.value
    items = list(ItemFinder(frame, frame.source.tree.body).of_expression(node)) if node else []
    # `m.D['a'] = {value}` leads to `m.D['a']['b'] = {value}`. A bare name is set in a module of the user's.
    reached = (holder.setter or "").removesuffix(" = {value}")
    path = None if reached in (holder.setter, holder.name) else reached
    keys = key_candidates(context, frame, value, items, holder.span.first)
    return [replace(key, setter=_setter(path, key)) for key in keys]


def _warn_of_described_keys(context: Context, holder: Candidate) -> None:
    """Show the hint that opens a dict whose keys have comments of their own."""
    node, comments = holder.span.value, holder.frame.source.comments
    keys = [key for key in node.keys if key and string_of(key)] if isinstance(node, ast.Dict) else []
    above = [comments.get(key.lineno - 1) for key in keys]
    if above and all(comment and comment.alone for comment in above):
        hint = to_paste(context.target.name, "expand", [holder.name])
        message = f"the keys of {holder.name} are described, but not listed; {hint}"
        context.incomplete(holder.frame, node, message)


def key_candidates(
    context: Context, frame: Frame, value: Value, items: list[Site], line: int, path: str = ""
) -> list[Candidate]:
    """Return a candidate for each key of a dict, which is written in `items`. `path` is its dotted name."""
    written: dict[str, list[Site]] = {}
    for item in items:
        written.setdefault(item.span.name, []).append(item)
    known = _known_keys(context, value)
    declared: dict[str, Value] = {}
    if known is None:
        # Option objects still declare what they did, though their dict was handed to code which is not followed.
        keys = [key for key in value if isinstance(key, str)] if isinstance(value, dict) else []
        once = [key for key in keys if len(written.get(key, ())) < 2]
        declared = {key: value[key] for key in once if _holds_option_objects(context, frame, value[key])}
        if not declared or _may_be_changed(frame, path):
            message = "the keys of this dict cannot all be known without running the code; a dump file can list them"
            context.incomplete(frame, line, message)
    candidates = []
    for key in written | declared if known is None else known:
        element = declared[key] if key in declared else context.machine.attempt(get_item, frame, value, key)
        sites = written.get(key) or [Site(frame, span_at(frame, key, line))]
        candidates.append(context.counted(_of_key(context, sites, sites[0 if known is None else -1], element)))
    return candidates


def _of_key(context: Context, sites: list[Site], site: Site, value: Value) -> Candidate:
    """Return the candidate of a key. `"PORT": lambda: os.getenv("PORT")` stands for what the function returns."""
    frame, node = site.frame, site.value
    declaration = _declaration_at(context, frame, value, node)
    is_getter = isinstance(value, Function) and not parameters_of(value) and isinstance(node, ast.Lambda | ast.Call)
    shown = node.body if is_getter and isinstance(node, ast.Lambda) else node
    return Candidate(
        site.span.name,
        site.span,
        frame,
        context.machine.attempt(call_value, frame, value) if is_getter else value,
        frame.source.segment(shown) if shown else None,
        other_spans=tuple(other.span for other in reversed(sites) if other is not site),
        declaration=declaration,
        kind="named",
        conditional=len(sites) > 1,
        assignable=declaration is None and not is_getter,
    )


def _known_keys(context: Context, value: Value) -> list[str] | None:
    machine = context.machine
    settled = value if machine.is_concrete(value) else machine.settle(value)
    return [key for key in settled if isinstance(key, str)] if isinstance(settled, dict) else None


def _without_order(value: Value) -> Value:
    """Return `OrderedDict([("a", 1)])` as a plain dict, and any other value as it is."""
    if not isinstance(value, OpaqueCall) or value.maker != "collections.OrderedDict":
        return value
    given = value.args[0] if value.args else {}
    if isinstance(given, dict) or (isinstance(given, list | tuple) and all(map(_is_named_pair, given))):
        return dict(given, **value.kwargs)
    return value


def _may_be_changed(frame: Frame, path: str) -> bool:
    """Return whether code stores into the dict, or hands it to a call whose result is not wanted."""
    return last_part(path) in _names_changed(frame.source.tree)


@lru_cache(maxsize=4)
def _names_changed(tree: ast.Module) -> set[str]:
    changing: list[ast.expr] = []
    for statement in ast.walk(tree):
        if isinstance(statement, ast.Expr):
            changing.append(statement.value)
        elif isinstance(statement, ast.stmt):
            changing += [target for target in targets_of(statement) if not isinstance(target, ast.Name)]
    # A second name for the dict, or for a part of it, may be stored into.
    renamed = [node.value for node in flatten(tree.body) if isinstance(node, ast.Assign) and path_of(node.value)]
    return {last_part(dotted(part)) for node in (*changing, *renamed) for part in ast.walk(node)} - {""}


# --- Lists ---


def list_candidates(context: Context, frame: Frame, elements: Sequence[Value], statement: ast.stmt) -> list[Candidate]:
    """Return a candidate for each element that declares a named option, or is a pair of a name and a declaration."""
    nodes = getattr(getattr(statement, "value", None), "elts", [])
    if len(nodes) != len(elements) or any(isinstance(node, ast.Starred) for node in nodes):
        nodes = [None] * len(elements)
    found = [_of_element(context, frame, *pair, statement.lineno) for pair in zip(elements, nodes, strict=True)]
    candidates = [context.counted(candidate) for candidate in found if candidate]
    if candidates and (None in found or not context.machine.is_concrete(elements)):
        message = "not every element of this list can be read as an option; a row in configdoc_factories may help"
        context.incomplete(frame, statement, message)
    return candidates


def _is_named_pair(element: Value) -> bool:
    return isinstance(element, tuple | list) and len(element) == 2 and isinstance(element[0], str)


def _of_element(context: Context, frame: Frame, element: Value, node: ast.expr | None, line: int) -> Candidate | None:
    name, inner = None, node
    if _is_named_pair(element):
        name, element = element
        inner = node.elts[-1] if isinstance(node, ast.Tuple | ast.List) else None
    declaration = _declaration_at(context, frame, element, inner)
    if declaration is None or not (name := name or declaration.name):
        return None
    if node is None and declaration.call.node:
        frame, node = declaration.call.frame, declaration.call.node
    span = span_of(frame, name, node, node, line) if node else span_at(frame, name, line)
    return Candidate(name, span, frame, element, declaration=declaration, kind="named")


# --- Declarations inside tables ---


def _declaration_at(context: Context, frame: Frame, value: Value, node: ast.expr | None) -> Declaration | None:
    """Return what an element declares, as an option object or as a dict such as `{"default": 3, "help": "..."}`."""
    if not isinstance(value, dict):
        return declaration_for(context, value, node)
    carried = {facts.BY_PARAMETER[key] for key in value if key in facts.BY_PARAMETER}
    is_defaulted = facts.DEFAULT in carried and not carried.isdisjoint(_DESCRIBING)
    is_explained = "help" in value and (carried != {facts.DESCRIPTION} or "action" in value or "value" in value)
    is_variable = value.keys() == {"env"} and bool(variables_in(value["env"]))
    if not (is_defaulted or is_explained or is_variable):
        return declaration_for(context, value, node)
    nodes = dict(zip(map(string_of, node.keys), node.values, strict=True)) if isinstance(node, ast.Dict) else {}
    arguments = Arguments()
    for key in value:
        holds_default = key == "value" and facts.DEFAULT not in carried
        arguments.add("default" if holds_default else key, Argument(value[key], nodes.get(key), frame))
    return Declaration(Call(frame, None, None, []), OwnFactory(fallback=Unknown()), arguments, inferred=True)


def _declarations_in(context: Context, frame: Frame, value: Value, depth: int = 0) -> Iterator[Declaration]:
    """Yield the declarations among all that a table holds."""
    value = _without_order(value)
    if not isinstance(value, dict | list | tuple) or depth > limits.CLASS_NESTING:
        return
    for element in value.values() if isinstance(value, dict) else value:
        if declaration := _declaration_at(context, frame, element, None):
            yield declaration
        else:
            yield from _declarations_in(context, frame, element, depth + 1)


def _holds_option_objects(context: Context, frame: Frame, value: Value) -> bool:
    return any(not declaration.returns_value for declaration in _declarations_in(context, frame, [value]))


def _given_entries(context: Context, candidate: Candidate) -> list[Value]:
    """Return the option objects among the keywords of a call whose result is unknown, as in `Section(port=Int(80))`."""
    keywords = getattr(candidate.span.value, "keywords", ()) if isinstance(candidate.value, Unknown) else ()
    given = [context.machine.results.get(keyword.value) for keyword in keywords]
    return [value for value in given if _holds_option_objects(context, candidate.frame, value)]


def warn_of_held_options(context: Context, candidates: list[Candidate]) -> None:
    """Name each candidate that is a whole table of options."""
    listed = {candidate.declaration.arguments for candidate in candidates if candidate.declaration}
    for candidate in candidates:
        if candidate.declaration or candidate.name.startswith("_"):
            continue
        held = _declarations_in(context, candidate.frame, _given_entries(context, candidate) or candidate.value)
        if count := len([declaration for declaration in held if declaration.arguments not in listed]):
            target = f"{context.target.name}{'.' if context.target.inner else ':'}{candidate.name}"
            what = f"{count} options that are" if count > 1 else "an option that is"
            remedy = "a dump file can list them" if candidate.kind == "named" else f"document {target} for those"
            message = f"{candidate.name} holds {what} not listed; {remedy}"
            context.incomplete(candidate.frame, candidate.span.first, message)


# --- Where the items of a dict are written ---


class ItemFinder:
    """Follows one body's statements, and the other dicts that they copy."""

    def __init__(self, frame: Frame, body: list[ast.stmt], seen: set[tuple[str, str]] | None = None) -> None:
        self._frame = frame
        self._body = body
        self._seen = set() if seen is None else seen

    def of_name(self, name: str) -> list[Site]:
        """Return the items of the dict called `name`, in order."""
        identity = self._frame.module.name, name
        if identity in self._seen:
            return []
        self._seen.add(identity)
        found = [item for statement in flatten(self._body) for item in self._of_statement(statement, name)]
        return found or self._of_import(name)

    def of_expression(self, node: ast.expr) -> Iterator[Site]:
        """Return the items of the dict that an expression makes."""
        match node:
            case ast.Dict():
                for key, value in zip(node.keys, node.values, strict=True):
                    yield from self._item(key, key, value, node.lineno) if key else self.of_expression(value)
            case ast.Call():
                yield from self._of_call(node)
            case ast.List(elts=pairs) | ast.Tuple(elts=pairs):
                for pair in pairs:
                    if isinstance(pair, ast.Tuple) and len(pair.elts) == 2:
                        yield from self._item(pair.elts[0], pair, pair.elts[1], node.lineno)
            case ast.BinOp(left=left, right=right):
                yield from self.of_expression(left)
                yield from self.of_expression(right)
            case ast.Name(id=name):
                yield from self.of_name(name)

    def _of_statement(self, statement: ast.stmt, name: str) -> Iterator[Site]:
        match statement:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=owner), slice=key) as target]) if owner == name:
                yield from self._item(key, target, statement.value, statement.lineno)
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() if statement.value and name in names_bound(statement):
                yield from self.of_expression(statement.value)
            case ast.Expr(value=ast.Call(func=callee) as call) if dotted(callee) == f"{name}.update":
                yield from self._of_call(call)

    def _of_import(self, name: str) -> list[Site]:
        imported = self._frame.module.scope.names.get(name)
        if not isinstance(imported, Import) or not imported.attribute:
            return []
        modules = self._frame.machine.modules
        origin = modules.get(imported.module)
        if not isinstance(origin, Module) or not origin.source:
            return []
        return ItemFinder(modules.frame(origin), origin.source.tree.body, self._seen).of_name(imported.attribute)

    def _of_call(self, node: ast.Call) -> Iterator[Site]:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "copy":
            yield from self.of_expression(node.func.value)
        spread = [keyword.value for keyword in node.keywords if not keyword.arg]
        for part in (*node.args, *spread):
            yield from self.of_expression(part)
        for keyword in node.keywords:
            if keyword.arg:
                yield Site.of_item(self._frame, keyword.arg, keyword, keyword.value, node.lineno)

    def _item(self, key: ast.expr, start: ast.AST, value: ast.expr, floor: int) -> Iterator[Site]:
        machine = self._frame.machine
        if isinstance(name := machine.settle(machine.attempt(evaluate, self._frame, key)), str):
            yield Site.of_item(self._frame, name, start, value, floor)
