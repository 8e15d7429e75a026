"""Turn candidates into records. This is the last step that runs the interpreter."""

import ast
import inspect
import re
from collections.abc import Container, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Class,
    Concealed,
    External,
    Frame,
    Function,
    Generic,
    Instance,
    Machine,
    Member,
    OpaqueCall,
    Term,
    Unknown,
    Value,
    Writer,
    default_texts,
    evaluate,
    explain,
    guarded,
    is_made_from,
    literal,
    summarise,
    terms_in,
    text_change,
    variables_in,
)
from sphinx_configdoc.loaders.records import Record
from sphinx_configdoc.model.entry import Entry, EnvVar, Option, Text
from sphinx_configdoc.model.option import UNKNOWN_PART
from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.secrets.expressions import secrets_in
from sphinx_configdoc.secrets.names import is_secret_name
from sphinx_configdoc.secrets.redact import secret_names
from sphinx_configdoc.source.comments import prose
from sphinx_configdoc.source.comments.attach import Note, SourceSpan, read_notes
from sphinx_configdoc.source.files import parse_expression
from sphinx_configdoc.source.literals import is_literal
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import Candidate
from ..context import Context
from ..declarations import defaults, facts
from ..declarations.declaration import Declaration, Factory
from .annotations import Annotation, annotation_of, with_annotation
from .choices import declared_choices, member_names, with_meanings

_TYPE_LINE = re.compile(r": (\S[^\n`]{0,60})\n")
#: The functions and methods that keep the words of their operands.
_WORDING = ("add", "concatenate", "remainder", "format", "format_value", "join", "strip", "dedent", "cleandoc")
_SCALAR_TYPES = ("str", "int", "float", "bool")
_CONTAINER_TYPES = ("list", "tuple", "dict", "set")
_SPELLED_OUT = {"boolean": "bool", "integer": "int", "string": "str"}


def record_of(context: Context, candidate: Candidate, notes: Mapping[SourceSpan, Note]) -> Record:
    """Return all that the code and the comments say of a candidate."""
    return Record(
        entry=_entry(context, candidate),
        notes=tuple(notes[span] for span in (candidate.span, *candidate.other_spans)),
        enclosing=tuple(notes[holder.span] for holder in candidate.holders),
        documented=candidate.documented,
    )


def _entry(context: Context, candidate: Candidate) -> Entry:
    candidate = defaults.evaluated(with_annotation(context, candidate))
    annotation, declaration = annotation_of(candidate), candidate.declaration
    value = context.machine.attempt(context.machine.freeze, candidate.value)
    entry = _with_value(context, candidate, _as_written(context, candidate, annotation), value)
    is_unknown = entry.computed
    entry = _with_prose_and_type(candidate, annotation, entry)
    if declaration:
        entry = _with_declaration(declaration, entry)
        entry = with_meanings([declaration.value_of(facts.CHOICES), declaration.value_of(facts.TYPE)], entry)
        entry = declaration.factory.amend(declaration, entry)
    if annotation.deprecation is not None and not entry.option.deprecated:
        entry = with_facts(entry, deprecated=annotation.deprecation)
    entry = with_meanings(annotation.members, with_facts(entry, **candidate.facts))
    for message in map(_deprecation_of_holder, candidate.holders):
        if message is not None and not entry.option.deprecated:
            entry = with_facts(entry, deprecated=message)
    if entry.option.default is None and not entry.option.required:
        entry = with_facts(entry, made_from=_made_from(candidate, entry, value))
        if not entry.option.alias_of and entry.option.expression and is_literal(entry.option.expression):
            # A literal is written, but other code has changed the value, or may have.
            entry = replace(entry, only_declared=is_unknown or entry.only_declared, computed=not is_unknown)
    return entry


def with_facts(entry: Entry, **stated: Any) -> Entry:
    """Return the entry with these fields of its option or of itself."""
    of_option = {name: stated.pop(name) for name in list(stated) if hasattr(entry.option, name)}
    if of_option:
        stated["option"] = replace(entry.option, **of_option)
    return replace(entry, **stated) if stated else entry


def _as_written(context: Context, candidate: Candidate, annotation: Annotation) -> Entry:
    option = Option(
        name=prose.printable(candidate.name),
        expression=_expression_of(candidate),
        hidden=annotation.secret or candidate.secret,
        group=candidate.group,
        choices=tuple(annotation.choices),
        file=candidate.span.source.location.relative,
        line=candidate.span.first,
    )
    owner = context.target.inner
    return Entry(
        option=option,
        module=context.target.location.name,
        qualname=f"{owner}.{option.name}" if owner else option.name,
        path=str(candidate.span.source.path),
        conditional=candidate.conditional or candidate.settled_elsewhere,
        kind=candidate.kind,
        setter=_around_value(candidate.setter),
        read_as=tuple(candidate.read_as),
        members=member_names(annotation.members),
    )


def _with_value(context: Context, candidate: Candidate, entry: Entry, value: Value) -> Entry:
    summary, terms = summarise(value), list(terms_in(value))
    makers = [term.maker for term in terms if isinstance(term, OpaqueCall)]
    variables = _variables(candidate, value)
    texts = default_texts(value, variables) if variables and summary.default else {}
    # A default that the declaration leaves to its library is unknown, which is not the same as computed.
    factory = candidate.declaration.factory if candidate.declaration else Factory()
    is_computed = summary.computed and value is not factory.fallback
    unexplained = [item.name for item in variables if not (item.values or item.otherwise or item.other_text)]
    return with_facts(
        entry,
        type=summary.type,
        default=summary.default,
        required=summary.required,
        hidden=entry.option.hidden or any(map(context.is_secret_type, makers)),
        env=tuple(variables),
        computed=is_computed,
        branches=summary.branches,
        from_hidden=summary.default is None and any(isinstance(term, Concealed) for term in terms),
        default_texts=texts,
        data=() if summary.default or is_computed else _as_data(summary.value, candidate),
        depends_on=tuple(name for name in unexplained if name not in texts and not _sets(name, candidate, value)),
        text_changes={name: calls for name in unexplained if (calls := text_change(value, name))},
        signature=_signature_of(candidate),
    )


def _sets(variable: str, candidate: Candidate, value: Value) -> bool:
    """Return whether the variable is declared for the option, is named after it, or gives the whole value."""
    if declaration := candidate.declaration:
        declared = (*declaration.variables, *declaration.texts_of(facts.ENV), *declaration.texts_of(facts.FORCING_ENV))
        if variable in declared:
            return True
    own_name = last_part(candidate.name).strip("-_").replace("-", "_")
    return f"_{variable}".lower().endswith(f"_{own_name}".lower()) or is_made_from(value, variable)


def _as_data(value: Value, candidate: Candidate) -> tuple[Any, ...]:
    """Return a tuple with what a config file would say for the value, or an empty one."""

    def plain(part: Value) -> Value:
        if isinstance(part, Member):
            return part.value
        if isinstance(part, OpaqueCall) and part.maker.startswith("pathlib.") and len(part.args) == 1:
            return part.args[0]
        if isinstance(part, Instance) and part.keywords is not None and part is not value and candidate.kind == "field":
            return {name: plain(argument.value) for name, argument in part.keywords.items()}
        if isinstance(part, dict):
            return {key: plain(item) for key, item in part.items()}
        return list(map(plain, part)) if isinstance(part, list | tuple) else part

    data = plain(value)
    tree = parse_expression(literal(data) or "")
    is_public = tree and literal(data) and not secrets_in(tree, [candidate.name])
    return (data,) if is_public or isinstance(data, float) else ()


def _made_from(candidate: Candidate, entry: Entry, value: Value) -> str | None:
    """Return what the default is made from, unless that could tell a secret which no text spells out."""
    frame = candidate.frame
    bound = frame.module.scope.names | frame.scope.names
    secret = {id(held) for name, held in bound.items() if isinstance(held, Term) and is_secret_name(name)}
    tree = frame.machine.attempt(Writer(frame.machine.freeze, secret).write, value)
    if not isinstance(tree, ast.expr) or secrets_in(tree, secret_names(entry)):
        return None
    text = ast.unparse(tree)
    return None if text == f"{UNKNOWN_PART}()" or any(map(is_secret_name, secret_names(entry))) else text


def _variables(candidate: Candidate, value: Value) -> list[EnvVar]:
    declaration = candidate.declaration
    guards = [*candidate.frame.machine.guards, *(declaration.guards if declaration else ())]
    found = {variable.name: variable for variable in explain(guarded(value, list(dict.fromkeys(guards))))}
    if declaration:
        # `env=os.getenv("PORT")` gives the variable's text in place of its name.
        read = variables_in(declaration.facts[facts.ENV].value) if facts.ENV in declaration.facts else []
        for name in (*(read or declaration.texts_of(facts.ENV)), *declaration.variables):
            found.setdefault(name, EnvVar(name=name))
        for name in declaration.texts_of(facts.FORCING_ENV):
            found[name] = replace(found.get(name, EnvVar(name=name)), forces=True)
    return list(found.values())


def _with_declaration(declaration: Declaration, entry: Entry) -> Entry:
    plain, factory = entry.option, declaration.factory
    setter = factory.setter and _around_value(factory.setter.format(name=plain.name, value="{value}"))
    examples = declaration.value_of(facts.EXAMPLES)
    # A lower-case name, as `default` in `register(name, default)`, would tell a reader nothing.
    is_scratch = bool(plain.expression and plain.expression.isidentifier() and plain.expression.islower())
    return with_facts(
        entry,
        required=plain.required and not declaration.text_of(facts.ALIAS_OF),
        hidden=plain.hidden or declaration.value_of(facts.HIDDEN) is True,
        group=plain.group or declaration.section,
        choices=tuple(declared_choices(declaration) or plain.choices),
        deprecated=_deprecation(declaration),
        flags=declaration.flags,
        examples=tuple(filter(None, map(literal, examples))) if isinstance(examples, list | tuple) else (),
        conditional=entry.conditional or is_scratch,
        setter=setter or entry.setter,
        flag=factory.flag and factory.flag.format(name=plain.name, value=""),
        **{fact.key: declaration.text_of(fact) for fact in facts.TEXTS},
    )


def _with_prose_and_type(candidate: Candidate, annotation: Annotation, entry: Entry) -> Entry:
    """Return the entry with its help text, and with a declared type in place of the value's own."""
    text, declared_type = _description(candidate, annotation)
    if candidate.declaration:
        declared_type = _type_of(candidate.declaration) or declared_type
    if declared_type in _SCALAR_TYPES and entry.option.type in _CONTAINER_TYPES:
        declared_type = None  # it is the type of the elements
    declared_type = annotation.text or declared_type
    if text != entry.prose:
        entry = with_facts(entry, prose=text, description=text.text)
    return with_facts(entry, type=declared_type, type_declared=True) if declared_type else entry


def _around_value(template: str | None) -> tuple[str, str] | None:
    before, mark, after = (template or "").rpartition("{value}")
    return (before, after) if mark else None


def notes_of(candidates: Sequence[Candidate], problems: list[Problem]) -> dict[SourceSpan, Note]:
    """Return the note at every span of every candidate. Each file is read once, as headings reach across options."""
    notes = {span: Note() for candidate in candidates for span in candidate.spans}
    for source in dict.fromkeys(span.source for span in notes):
        notes |= read_notes(source, [span for span in notes if span.source is source], problems)
    return notes


def group_prose(context: Context, names: Container[str], notes: Mapping[SourceSpan, Note]) -> dict[str, Text]:
    """Return the prose that opens each group. It starts with the holder's description, unless the names have that."""
    texts = dict(context.group_prose)
    for name, holder in context.holders.items():
        comment = notes.get(holder.span, Note()).text
        own = _description(holder, annotation_of(holder))[0]
        if not own.text:
            own = holder.documented if holder.documented and not comment.is_doc else comment
        if own.text and name not in names:
            paragraphs = dict.fromkeys([own.text, texts.get(name, own).text])
            texts[name] = replace(own, text="\n\n".join(paragraphs).rstrip())
    return {name: text for name, text in texts.items() if text.text}


def _description(candidate: Candidate, annotation: Annotation) -> tuple[Text, str | None]:
    """Return the help text of a call or an annotation, and the type with which a NumPy-style one opens."""
    given = _help_of(candidate.declaration) if candidate.declaration else None
    text = inspect.cleandoc(given or annotation.doc or "")
    if not text.strip():
        return Text(), None
    type_name = None
    if opening := _TYPE_LINE.match(text):
        if opening[1][0].isalpha():  # others list the values
            type_name = opening[1].strip(" .")
        text = text[opening.end() :]
    return Text(prose.tidy(text.split("\n")), False, str(candidate.span.source.path), candidate.span.first), type_name


def _help_of(declaration: Declaration) -> str | None:
    """Return the help text of a call, with an ellipsis for each part that is not known."""
    argument = declaration.facts.get(facts.DESCRIPTION)
    text = _with_gaps(declaration.call.frame.machine, argument.value) if argument else None
    if argument is None or not isinstance(text, str):
        return None
    if not text.strip("… ") and argument.frame and argument.node:
        text = _template_with_gaps(argument.frame, argument.node)
    return text if text.strip("… ") else None


def _template_with_gaps(frame: Frame, node: ast.expr) -> str:
    """Return the template of `"...".format(...)` or `"..." % x`, with an ellipsis for each field."""
    match node:
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            fields = r"(?<!\{)\{[^{}]*\}"
        case ast.BinOp(left=template, op=ast.Mod()):
            fields = r"(?<!%)%(?:\(\w+\))?[-\d.]*[sdrfi]"
        case _:
            return ""
    text = frame.machine.settle(frame.machine.attempt(evaluate, frame, template))
    return re.sub(fields, "…", text) if isinstance(text, str) else ""


def _with_gaps(machine: Machine, value: Value) -> Value:
    """Return the value with an ellipsis in place of each unknown part of a text."""
    usual = machine.settle(value)
    if isinstance(usual, str) or literal(usual):
        return usual
    if isinstance(value, list | tuple):
        return type(value)(_with_gaps(machine, item) for item in value)
    if isinstance(value, dict):
        return {key: _with_gaps(machine, item) for key, item in value.items()}
    operation = getattr(value.function, "__name__", "") if isinstance(value, Apply) else ""
    if (value.args[1] if operation == "call_method" else operation) in _WORDING:
        args, kwargs = _with_gaps(machine, value.args), _with_gaps(machine, value.kwargs)
        if isinstance(text := machine.settle(Apply(value.function, args, kwargs)), str):
            return text
    return "…"


def _type_of(declaration: Declaration) -> str | None:
    """Return the type that the factory has, or that the call names."""
    if declaration.factory.type:
        return declaration.factory.type
    given = declaration.value_of(facts.TYPE)
    if declaration.inferred and isinstance(given, str):
        return given if given in (*_SCALAR_TYPES, *_CONTAINER_TYPES) else _SPELLED_OUT.get(given)
    if isinstance(given, Generic) and isinstance(declaration.facts[facts.TYPE].node, ast.Subscript):
        return declaration.facts[facts.TYPE].text
    kinds = given if isinstance(given, list | tuple) else [given]
    if kinds and all(map(_is_type, kinds)):
        return " | ".join(last_part(kind.name) for kind in kinds)
    return None


def _is_type(value: Value) -> bool:
    if isinstance(value, External):
        return value.name.startswith("builtins.") or last_part(value.name).istitle()
    return isinstance(value, Class)


def _deprecation_of_holder(holder: Candidate) -> str | None:
    message = holder.facts.get("deprecated", annotation_of(holder).deprecation)
    return _deprecation(holder.declaration) if message is None and holder.declaration else message


def _deprecation(declaration: Declaration) -> str | None:
    """Return the message of a call that deprecates its option; empty if it has none."""
    flag = declaration.value_of(facts.DEPRECATED)
    # A project's own `deprecated=` may list former names, as in `deprecated=["old_name"]`.
    has_names = isinstance(flag, list | tuple | set | dict) or (isinstance(flag, str) and flag.isidentifier())
    if flag is UNBOUND or (declaration.inferred and has_names):
        return None
    if isinstance(flag, str) and flag:
        return prose.printable(flag)
    given = declaration.facts[facts.DEPRECATED].value
    if isinstance(given, OpaqueCall) and last_part(given.maker) == "deprecated":
        return next((text for text in given.args if isinstance(text, str)), "")
    if isinstance(flag, Unknown) or not flag:
        return None
    message = declaration.text_of(facts.DEPRECATION_MESSAGE) or ""
    return prose.printable(" ".join(message.split()))


def _expression_of(candidate: Candidate) -> str | None:
    """Return the source text that gives the default."""
    declaration = candidate.declaration
    if declaration is None or declaration.returns_value:
        return candidate.expression
    if default := declaration.facts.get(facts.DEFAULT):
        return None if default.value is ... else default.text
    factory = declaration.facts.get(facts.DEFAULT_FACTORY)
    if not (factory and factory.node and factory.frame) or factory.value is None:
        return None
    if isinstance(factory.node, ast.Lambda):
        return factory.frame.source.segment(factory.node.body)
    return f"{factory.text}()" if dotted(factory.node) else f"({factory.text})()"


def _signature_of(candidate: Candidate) -> str | None:
    """Return `def name(parameters)` if the default is that function itself. Their defaults may be secret."""
    function = candidate.value
    if isinstance(function, OpaqueCall) and function.maker == "builtins.staticmethod" and function.args:
        function = function.args[0]
    if not isinstance(function, Function) or isinstance(function.node, ast.Lambda):
        return None
    parameters = copy(function.node.args)
    parameters.defaults = [ast.Constant(...) for _ in parameters.defaults]
    parameters.kw_defaults = [default and ast.Constant(...) for default in parameters.kw_defaults]
    keyword = "async def" if isinstance(function.node, ast.AsyncFunctionDef) else "def"
    return f"{keyword} {function.node.name}({ast.unparse(parameters)})"
