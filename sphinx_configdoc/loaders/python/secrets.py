"""Read a target a second time without its secrets, so that nothing is computed from them.

`SecretFinder` works out from a first, plain run which expressions the second must not see. Whatever could have been
computed from them is taken from the second run. The first gives only what the second has lost and tells nothing:
whether an option is required, the type of its value, and how its variables are read.
"""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from sphinx_configdoc.interpreter import leaves
from sphinx_configdoc.loaders.records import Record
from sphinx_configdoc.model.entry import Entry, EnvVar, Option, Text, without_values
from sphinx_configdoc.model.hints import fits
from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.secrets import expressions
from sphinx_configdoc.secrets.expressions import Found, constants_in, text_of, texts_in
from sphinx_configdoc.secrets.marks import find_marks, misspelt_marks
from sphinx_configdoc.secrets.names import SECRET_STEMS, is_secret, is_secret_name, matching, near_misses, repeats_name
from sphinx_configdoc.secrets.redact import has_quotes, has_secret_default, secret_names
from sphinx_configdoc.secrets.texts import Secrets, secrets_in_text
from sphinx_configdoc.source.comments.labels import HIDE_VALUE, SHOW_VALUE, has_hide_mark
from sphinx_configdoc.source.files import SourceFile, parse_expression
from sphinx_configdoc.source.slots import Slot, path_of, slots_in
from sphinx_configdoc.source.syntax import dotted, last_part, string_of

from .candidate import Candidate
from .context import Context
from .declarations import facts

_PLAIN_TYPES = ("str", "bytes", "int", "float", "bool", "list", "dict")


class SecretFinder:
    """The hidden expressions in all the files that a run opened, and the options that they make hidden."""

    def __init__(self, context: Context, found: Mapping[Candidate, Record]) -> None:
        self._context = context
        self.files = [module.source for module in context.machine.modules.found if module.source]
        self._found = found.items()
        self._patterns = context.settings.hide_values
        self.nodes: set[ast.expr] = set()
        #: The full names of the options whose whole value is hidden.
        self.hidden: set[str] = set()
        #: The options that spell out a hidden value within their own, each with what may be shown of its expression.
        self.holding: dict[str, str | None] = {}
        #: The entries of `configdoc_hide_values` that matched something.
        self.matched: set[str] = set()
        self.problems: list[Problem] = []
        self.secrets = Secrets()
        self._marked_statements: set[ast.AST] = set()
        self._marked_paths: set[str] = set()
        self._near_misses: dict[ast.AST, list[Problem]] = {}
        #: The concealed texts of which only a part is secret.
        self._parts: Found = {}
        is_marked = any(record.is_marked for record in found.values())
        if self._patterns or is_marked or any(map(self._may_mark, self.files)):
            self._mark_requests()
        self._mark_by_rule()
        if self.nodes:
            self._mark_copies()
            self._find_holders()

    @cached_property
    def _slots(self) -> dict[SourceFile, list[Slot]]:
        return {source: list(slots_in(source.tree.body)) for source in self.files}

    @cached_property
    def _all_slots(self) -> list[Slot]:
        return [slot for slots in self._slots.values() for slot in slots]

    # --- What the user or a library asks to hide ---

    def _mark_requests(self) -> None:
        self._mark_files()
        self._mark_options()
        self.nodes = self._with_origins(self._beside_declarations(self.nodes))
        entries = [record.entry for _, record in self._found if record.entry.full_name in self.hidden]
        never_ran = {node for node in self.nodes - self._context.machine.results.keys() if isinstance(node, ast.Call)}
        sources = [*self.nodes - never_ran, *map(_without_words, never_ran)]
        texts = constants_in([*sources, *(text for entry in entries for text in entry.value_texts)])
        helps = [entry.prose.text.split() for entry in entries]
        texts = {text for text in texts if text.split() not in helps}
        passwords = {text[start:end] for text in texts for start, end in secrets_in_text(text)}
        self.secrets = Secrets(asked=frozenset(texts), found=frozenset(passwords))

    def _may_mark(self, source: SourceFile) -> bool:
        words = (word for library in self._context.libraries for word in library.secret_types)
        return has_hide_mark(source.text) or any(f"{word}(" in source.text for word in words)

    def _mark_files(self) -> None:
        for source, slots in self._slots.items():
            if has_hide_mark(source.text):
                marks = find_marks(source, slots, HIDE_VALUE)
                self.problems += [*marks.problems, *misspelt_marks(source)]
                self._marked_statements.update(node for statement in marks.statements for node in ast.walk(statement))
                self._marked_paths.update(slot.path for slot in marks.slots)
            self._marked_paths.update(slot.path for slot in slots if self._has_secret_type(slot))
            self.nodes.update(slot.value for slot in slots if self._is_named(source, slot))
            self.nodes.update(self._wrapped_secrets(source))
        # A later assignment, a settings layer or a keyword of the constructor gives the same name another value.
        self.nodes.update(slot.value for slot in self._all_slots if slot.path in self._marked_paths)

    def _is_named(self, source: SourceFile, slot: Slot) -> bool:
        patterns = matching(_names_of(source, slot), self._patterns)
        self.matched.update(patterns)
        if patterns and isinstance(slot.start, ast.Constant):  # a key; an option's own name is warned of later
            line = slot.start.lineno
            self._near_misses[slot.value] = near_misses(_names_of(source, slot), patterns, str(source.path), line)
        return bool(patterns) and not _describes(slot)

    def _has_secret_type(self, slot: Slot) -> bool:
        if not isinstance(slot.start, ast.AnnAssign):
            return False
        return any(self._context.is_secret_type(dotted(part)) for part in ast.walk(slot.start.annotation))

    def _wrapped_secrets(self, source: SourceFile) -> Iterator[ast.expr]:
        """Yield the argument of each `SecretStr(...)` and the like."""
        if not self._may_mark(source):
            return
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Call) and self._context.is_secret_type(dotted(node.func)):
                yield from node.args

    def _mark_options(self) -> None:
        inside_marks = {part for node in self.nodes for part in ast.walk(node)} | self._marked_statements
        for candidate, record in self._found:
            is_inside = not inside_marks.isdisjoint(_written_values(candidate))
            if self._is_asked_for(record.entry) or record.is_marked or is_inside:
                self.hidden.add(record.entry.full_name)
                self.nodes.update(_written_values(candidate), self._given_by_parents(candidate))

    def _is_asked_for(self, entry: Entry) -> bool:
        """Return whether `configdoc_hide_values` names the option, or the class or field that holds it."""
        names = list(entry.names)
        for separator in re.finditer(r"\.|\[", entry.option.name):
            holder = entry.option.name[: separator.start()]
            names += [holder, entry.full_name.removesuffix(entry.option.name) + holder]
        patterns = matching(names, self._patterns)
        self.matched.update(patterns)
        return bool(patterns)

    def _given_by_parents(self, candidate: Candidate) -> Iterator[ast.expr]:
        """Yield, for the field `db.password`, its keyword or key in the default of `db`."""
        name = last_part(candidate.name)
        values = filter(None, (holder.span.value for holder in candidate.holders))
        defaults = {part for value in values for part in ast.walk(value)}
        for slot in self._all_slots if defaults else ():
            if slot.name == name and slot.value in defaults:
                yield slot.value

    # --- What looks secret ---

    def _mark_by_rule(self) -> None:
        in_code = self._in_texts() | self._in_slots()
        possible = in_code.keys() - self._declaring_arguments if in_code else set()
        shown = {node: in_code[node] for node in possible & self._shown_nodes}
        public = texts_in(shown)
        repeating = {node for node in possible if public and public.intersection(self._texts_of_result(node))}
        secret = {node: in_code[node] for node in possible - self._shown_nodes - repeating}
        self._parts = {node: spans for node, spans in secret.items() if spans and node not in self.nodes}
        self.nodes |= self._with_origins(set(secret))
        texts = texts_in(secret) | {text for node in secret for text in self._texts_of_result(node)}
        self.secrets |= Secrets(found=frozenset(texts), shown=frozenset(texts_in(shown)))
        for candidate, record in self._found:
            if self._shown_nodes.isdisjoint(_written_values(candidate)) and not self._is_shown(record):
                self._mark_by_value(candidate, record.entry)

    def _in_texts(self) -> Found:
        """Return the texts that hold a password, such as URLs. A sentence is left to the redaction of prose."""
        found: Found = {}
        for node in self._context.machine.results:
            text = text_of(node)
            if text and ". " not in text and not text.endswith(".") and (spans := secrets_in_text(text)):
                found[node] = spans
        return found

    def _in_slots(self) -> Found:
        """Return the texts that the run gave to a secret's name."""
        found: Found = {}
        results = self._context.machine.results
        slots = [slot for source in self.files for slot in _slots_on_lines_with(SECRET_STEMS, source)]
        for slot in (*slots, *_by_position(results, self.files)):
            if slot.value in results and not _describes(slot):
                found |= {node: [] for node in expressions.results_of(slot) if self._gave_secret(slot, node)}
        return found

    def _gave_secret(self, slot: Slot, node: ast.expr) -> bool:
        """Return whether a text, or a name that stood for one, is a secret. Code may need a mere name as a key."""
        texts = [expressions.written_text(node), *self._texts_of_result(node)]
        return any(is_secret(slot.name, text) and not repeats_name(slot.name, text) for text in texts)

    def _texts_of_result(self, node: ast.expr) -> list[str]:
        machine = self._context.machine
        if not path_of(node) or node not in machine.results:
            return []
        values = leaves(machine.attempt(machine.resolved, machine.results[node]))
        return [text for value in values if (text := text_of(ast.Constant(value)))]

    def _mark_by_value(self, candidate: Candidate, entry: Entry) -> None:
        """Hide an option whole if its value is a secret, or has one that no concealed expression spells."""
        texts: set[str] = set()
        for tree in filter(None, map(parse_expression, filter(has_quotes, entry.value_texts))):
            texts |= texts_in(expressions.secrets_in(tree, secret_names(entry), self._context.settings.show_values))
        texts = {text for text in texts - self.secrets.shown if not repeats_name(entry.option.name, text)}
        if texts and (has_secret_default(entry) or not texts <= self.secrets.found | self.secrets.asked):
            self.hidden.add(entry.full_name)
            self.nodes |= self._with_origins(self._beside_declarations(_written_values(candidate)))
            self.secrets |= Secrets(found=frozenset(texts))

    def _is_shown(self, record: Record) -> bool:
        patterns = self._context.settings.show_values
        return record.has_meta("show-value") or record.entry.matches(patterns)

    @cached_property
    def _shown_nodes(self) -> set[ast.AST]:
        """The expressions that the user publishes on purpose."""
        patterns = self._context.settings.show_values
        values = [
            node for candidate, record in self._found if self._is_shown(record) for node in _written_values(candidate)
        ]
        for source in self.files:
            if SHOW_VALUE.search(source.text):
                values += [slot.value for slot in find_marks(source, self._slots[source], SHOW_VALUE).slots]
            for slot in self._slots[source] if patterns else ():
                if any(fits(name, pattern) for name in _names_of(source, slot) for pattern in patterns):
                    values.append(slot.value)
        return {part for node in values for part in ast.walk(node)}

    # --- What follows from a hidden expression ---

    @cached_property
    def _declaring_calls(self) -> set[ast.expr | None]:
        calls: set[ast.expr | None] = set()
        for candidate, _ in self._found:
            if candidate.declaration and not candidate.declaration.returns_value:
                calls.update((candidate.declaration.call.node, candidate.span.value))
                calls.difference_update(_default_arguments(candidate))
        return calls

    @cached_property
    def _declaring_arguments(self) -> set[ast.AST]:
        """All that stands in the declaring calls, but for their defaults."""
        inside = {part for call in self._declaring_calls if call for part in ast.walk(call)}
        defaults = (node for candidate, _ in self._found for node in _default_arguments(candidate))
        return inside - {part for node in defaults for part in ast.walk(node)}

    def _beside_declarations(self, nodes: Iterable[ast.expr]) -> set[ast.expr]:
        """Return the nodes that hold no declaring call. Its name, help and variables stay public."""
        return {node for node in nodes if self._declaring_calls.isdisjoint(ast.walk(node))}

    def _with_origins(self, nodes: set[ast.expr]) -> set[ast.expr]:
        """Return the nodes, and the values of the names that they only repeat."""
        found = set(nodes)
        pending = list(nodes)
        while pending:
            node = pending.pop()
            origins = {node.body} if isinstance(node, ast.Lambda) else self._assigned_to(path_of(node))
            pending += origins - found
            found |= origins
        return found

    def _assigned_to(self, path: str) -> set[ast.expr]:
        """Return the values of a name. It may start with the name of their module, so its end is enough."""
        if not path:
            return set()
        return {slot.value for slot in self._all_slots if f".{path}".endswith(f".{slot.path}")}

    def _mark_copies(self) -> None:
        """Conceal each text that repeats a secret, so that nothing is computed from the copy either."""
        for slot in self._all_slots:
            text = text_of(slot.value) if isinstance(slot.value, ast.Constant) else None
            if not text or isinstance(slot.start, ast.keyword) or slot.value in self._declaring_arguments:
                continue
            spans = self.secrets.in_value(text)
            if spans and (slot.value in self._parts or slot.value not in self.nodes):
                self.nodes.add(slot.value)
                self._parts[slot.value] = [*self._parts.get(slot.value, ()), *spans]

    def _find_holders(self) -> None:
        for candidate, record in self._found:
            written = (_default_arguments(candidate) if candidate.declaration else []) or _written_values(candidate)
            parts = [part for node in written for part in ast.walk(node) if part in self.nodes]
            if record.entry.full_name not in self.hidden and any(map(_spells_a_value, parts)):
                self.problems += [problem for part in parts for problem in self._near_misses.get(part, ())]
                self.holding[record.entry.full_name] = self._public_expression(candidate, record.entry)

    def _public_expression(self, candidate: Candidate, entry: Entry) -> str | None:
        """Return the option's expression with a mask for each concealed part, if any of it is left."""
        expression = entry.option.expression
        tree = parse_expression(expression or "")
        written = [node for node in _written_values(candidate) if tree and ast.dump(node) == ast.dump(tree)]
        if not expression or not tree or not written or (written[0] in self.nodes and written[0] not in self._parts):
            return None
        pairs = zip(ast.walk(written[0]), ast.walk(tree), strict=True)
        found = {
            copy: self._parts.get(node, [])
            for node, copy in pairs
            if node in self.nodes and isinstance(copy, ast.expr) and _spells_a_value(node)
        }
        return expressions.without(expression, found) if found else None


def _without_words(call: ast.Call) -> ast.Call:
    """Return the call without keywords such as `kind="access"`: a plain word, under no name of a value or a secret."""
    words = [keyword for keyword in call.keywords if re.fullmatch("[a-z]+", string_of(keyword.value) or "")]
    idle = [word for word in words if word.arg not in ("default", "value") and not is_secret_name(word.arg or "")]
    return ast.Call(call.func, call.args, [keyword for keyword in call.keywords if keyword not in idle])


def _slots_on_lines_with(pattern: re.Pattern[str], source: SourceFile) -> Iterator[Slot]:
    """Yield the slots of the statements that match in lower case. Walking all of each file would take long."""
    lines = [number for number, line in enumerate(source.text.lower().split("\n"), 1) if pattern.search(line)]

    def has_match(statement: ast.stmt) -> bool:
        return bisect_left(lines, statement.lineno) < bisect_left(lines, (statement.end_lineno or 0) + 1)

    return slots_in(source.tree.body, wanted=has_match)


def _by_position(nodes: Iterable[ast.AST], files: Sequence[SourceFile]) -> Iterator[Slot]:
    """Yield the arguments that the files' own classes get by position, as in `Login("user", "password")`."""
    classes = {node.name: node for source in files for node in source.tree.body if isinstance(node, ast.ClassDef)}
    for call in nodes:
        if isinstance(call, ast.Call) and (cls := classes.get(last_part(dotted(call.func)))):
            names = [dotted(node.target) or "" for node in cls.body if isinstance(node, ast.AnnAssign)]
            for node in cls.body:
                if isinstance(node, ast.FunctionDef) and node.name == "__init__":
                    names = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)[1:]]
            yield from (Slot(name, value, call) for name, value in zip(names, call.args, strict=False))


def _names_of(source: SourceFile, slot: Slot) -> list[str]:
    names = [slot.path, f"{source.location.name}.{slot.path}"]
    if not isinstance(slot.start, ast.keyword) or slot.name not in facts.BY_PARAMETER:
        names.append(slot.name)
    return names


def _spells_a_value(node: ast.AST) -> bool:
    return isinstance(node, ast.expr) and any(expressions.value_constants(node))


def _describes(slot: Slot) -> bool:
    """Return whether it is an argument such as `help=`, which a wide glob matches though it holds no value."""
    fact = facts.BY_PARAMETER.get(slot.name)
    return isinstance(slot.start, ast.keyword) and fact not in (None, facts.DEFAULT, facts.NAME, facts.HIDDEN)


def _written_values(candidate: Candidate) -> list[ast.expr]:
    """Return every expression that is assigned to the option."""
    spans = (candidate.span, *candidate.other_spans)
    return [*(span.value for span in spans if span.value), *_default_arguments(candidate)]


def _default_arguments(candidate: Candidate) -> list[ast.expr]:
    given = candidate.declaration.facts if candidate.declaration else {}
    arguments = (given.get(facts.DEFAULT), given.get(facts.DEFAULT_FACTORY))
    return [argument.node for argument in arguments if argument and argument.node]


# --- Joining the two runs ---


def joined(plain: Iterable[Record], public: Iterable[Record], finder: SecretFinder) -> list[Record]:
    """Return the records that may be published. A hidden option keeps its default, for `secrets.redact` to withhold."""
    by_name = {record.entry.full_name: record for record in public}
    records = []
    for first in plain:
        record = by_name.get(first.entry.full_name) or _stand_in(first, finder.files)
        if record:
            records.append(record._replace(entry=_entry(first.entry, record.entry, finder)))
    return records


def _stand_in(first: Record, files: Sequence[SourceFile]) -> Record | None:
    """Return what the source spells out of an option that the second run lost, if that includes its name."""
    entry, option = first.entry, first.entry.option

    def is_written(text: str) -> bool:
        return any(text in source.text for source in files)

    if not is_written(last_part(option.name)):
        return None
    bare = Option(
        name=option.name,
        expression=option.expression,
        env=tuple(EnvVar(name=variable.name) for variable in option.env if is_written(variable.name)),
        file=option.file,
        line=option.line,
    )
    prose = entry.prose if is_written(entry.prose.text) else Text()
    kept = Entry(option=bare, module=entry.module, qualname=entry.qualname, path=entry.path, kind=entry.kind)
    return first._replace(entry=replace(kept, prose=prose, read_as=entry.read_as, from_hidden=True))


def _entry(first: Entry, public: Entry, finder: SecretFinder) -> Entry:
    is_hidden = first.full_name in finder.hidden
    is_holder = first.full_name in finder.holding
    is_derived = public.from_hidden or first.option.default != public.option.default
    if not (is_hidden or is_holder or is_derived):
        return public
    # A declared type may be computed from a secret.
    has_public_type = not first.type_declared or first.option.type in _PLAIN_TYPES
    variables = {variable.name for variable in public.option.env}
    option = replace(
        public.option,
        type=public.option.type or (first.option.type if has_public_type else None),
        expression=finder.holding.get(first.full_name) if is_hidden or is_holder else public.option.expression,
        default=first.option.default if is_hidden else None,
        required=first.option.required,
        hidden=is_hidden or is_holder,
        env=tuple(without_values(variable) for variable in first.option.env if variable.name in variables),
    )
    unknown = replace(public, computed=False, branches=(), default_texts={}, flag_texts={})
    return replace(unknown, option=option, from_hidden=not option.hidden)
