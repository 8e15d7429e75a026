"""Pass what the interpreter meets on to the libraries, and follow each call that none of them claims."""

import ast
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    SCALARS,
    UNBOUND,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Function,
    GaveUpError,
    Instance,
    Object,
    Observer,
    OpaqueCall,
    Scope,
    Unknown,
    Value,
    evaluate,
    from_variable,
    run_or_invalidate,
    unknown_call,
    written_name,
)
from sphinx_configdoc.model.option import ARGUMENT_FACTS
from sphinx_configdoc.source.syntax import last_part

from . import omissions
from .candidate import Candidate, is_statement
from .collect.classes import ClassReader
from .context import Context
from .declarations import defaults, facts
from .declarations.arguments import Arguments, signature_of
from .declarations.declaration import Declaration, Factory
from .declarations.inferred import OwnFactory, guess_declaration
from .declarations.registry import outcomes_of
from .library import NOT_MINE, Library, first_match

_NAMES_A_PREFIX = re.compile("prefix|namespace|section", re.IGNORECASE)
_DEPRECATES = re.compile(r"(?i)_*(?:deprecate(?!d)|mark_?(?:as_?)?deprecated)")
_READS_VARIABLE = re.compile(r"getenv(?:_[a-z]+)?")


class Watcher(Observer):
    """The rows of `configdoc_factories` are asked first, then the libraries' rows, then each library in turn."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._libraries = context.libraries
        self._own_names = tuple(context.settings.factories)
        self._rows = {name: row for library in self._libraries for name, row in library.factories.items()}
        self._row_names = tuple(self._rows)
        self._packages = {package for library in self._libraries for package in library.packages} - {context.package}
        self._known = (
            *(name for name in self._rows if not name.startswith("*")),
            *(name for library in self._libraries for name in library.known),
        )

    def knows(self, name: str) -> bool:
        return name.partition(".")[0] in self._packages or bool(first_match(name, self._known))

    def exports(self, module: str, name: str) -> bool | None:
        listed = (library.exports[module] for library in self._libraries if module in library.exports)
        return next((bool(first_match(name, patterns)) for patterns in listed), None)

    def call(self, call: Call, proceed: Callable[[], Value]) -> Value:
        name = _callee_name(call)
        if factory := self._row_for(call, name):
            declaration = Declaration(call, factory, factory.read(call, signature_of(self._context, call)))
            if isinstance(factory, OwnFactory):  # its callee is the project's own code, which runs like any other
                return _follow(self._context, call, proceed, declaration)
            return self._context.registry.record(declaration, Unknown())
        for library in self._libraries:
            if (result := library.call(call, name, proceed)) is not NOT_MINE:
                return result
        return UNBOUND

    def passing(self, call: Call) -> None:
        for library in self._libraries:
            library.passing(call)

    def within(self, call: Call, body: Callable[[], Value]) -> Value | None:
        name = _callee_name(call)
        outcomes = (library.within(call, name, body) for library in self._libraries)
        return next((outcome for outcome in outcomes if outcome is not None), None)

    def keeps_function(self, decorator: str) -> bool:
        return any(first_match(decorator, library.transparent) for library in self._libraries)

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """Take a function under `@option("name")` as the default, if other options come from that factory."""
        registry = self._context.registry
        written = written_name(function.frame, decorator.func)[0]
        if all(known.call.written != written for known in registry.declared):
            omissions.warn_of_decorator(self._context, function, decorator)
            return
        declaration = registry.declaration_of(evaluate(function.frame, decorator))
        if declaration is None or isinstance(function.node, ast.Lambda):
            return
        if not declaration.text_of(facts.DESCRIPTION):
            declaration.facts[facts.DESCRIPTION] = Argument(ast.get_docstring(function.node))
        declaration.facts.pop(facts.DEFAULT, None)
        declaration.facts[facts.DEFAULT_FACTORY] = Argument(replace(function, wrapped=False))
        declaration.inner_default = UNBOUND

    def initialise(self, instance: Instance, call: Call) -> bool:
        return self._context.reader_of(instance.of).initialise(instance, call)

    def _row_for(self, call: Call, name: str) -> Factory | None:
        spellings = [name.removesuffix(".__init__"), call.written]
        if isinstance(call.callee, Class) and call.callee.find("__init__") is UNBOUND:
            spellings += call.callee.external_bases
        for spelling in filter(None, spellings):
            if pattern := first_match(spelling, self._own_names):
                return self._own_row(self._context.settings.factories[pattern], call)
            if pattern := first_match(spelling, self._row_names):
                return self._rows[pattern]
        return None

    def _own_row(self, row: Mapping[str, int | str], call: Call) -> Factory:
        """Return a row of `configdoc_factories`, with the default that the callee's own signature gives."""
        positions = {ARGUMENT_FACTS[key]: position for key, position in row.items()}
        signature = signature_of(self._context, call) if "default" in row else None
        fallback = defaults.fallback_of(signature, row.get("default"))
        return OwnFactory(positions, fallback=fallback, among_plain="alias_of" in row)


def _callee_name(call: Call) -> str:
    callee = call.callee
    if isinstance(callee, OpaqueCall):
        return f"{callee.maker}.__call__"
    callee = callee.method if isinstance(callee, Bound) else callee
    return callee.name if isinstance(callee, External | Function | Class) else ""


class Inferred(Library):
    """Takes every call and every class that no library has claimed."""

    #: The installed `packaging` is Sphinx's, and programs ask it about versions that only they know.
    packages = ("packaging",)

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        verb = last_part(call.written) or last_part(name)
        if _DEPRECATES.match(verb) and self._deprecate(call):
            with self.context.registry.collecting():  # it declares nothing anew
                return proceed()
        if isinstance(call.callee, External):
            if self.context.machine.modules.sources.is_standard(name):
                return proceed()
            if name.partition(".")[0] == self.context.package and _READS_VARIABLE.fullmatch(last_part(name)):
                if len(call.args) in (1, 2) and not call.kwargs and isinstance(call.values[0], str):
                    return _read_by_compiled(call, verb)
        return _follow(self.context, call, proceed)

    def _deprecate(self, call: Call) -> bool:
        """Apply `deprecate_option("name", msg="...")` to that option, and return whether there is one."""
        declarations = self.context.registry.named(call.values[0]) if call.args else []
        message = call.kwargs.get("msg") or call.kwargs.get("message")
        for declaration in declarations:
            declaration.facts[facts.DEPRECATED] = Argument(True)
            if message:
                declaration.facts[facts.DEPRECATION_MESSAGE] = message
        return bool(declarations)

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        """Run the body of `with config_prefix("display"):`, with that text before the names that it declares."""
        if not call.args or not _NAMES_A_PREFIX.search(last_part(call.written)):
            return None
        registry, machine = self.context.registry, self.context.machine
        if not isinstance(prefix := machine.settle(call.values[0]), str):
            return None
        outer, count = registry.prefix, registry.count
        registry.prefix += prefix if prefix.endswith((".", "_", "-")) else f"{prefix}."
        try:
            with machine.trial() as journal:
                outcome = body()
        finally:
            registry.prefix = outer
        if registry.count == count:
            return None  # an ordinary manager, which has to run
        machine.redo(journal)
        return outcome

    def reader_of(self, cls: Class) -> ClassReader:
        return ClassReader(self.context, cls)

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        omissions.warn_of_suspects(self.context, candidates)
        omissions.warn_of_parameters(self.context, candidates)
        return candidates


def _read_by_compiled(call: Call, verb: str) -> Value:
    """Model `getenv_bool("NAME")` from a compiled part of the package. What becomes of a set text is not known."""
    name, *rest = call.values
    unset: Value = None if verb == "getenv" else Unknown()
    return from_variable(name, lambda text: Unknown((text,)), rest[0] if rest else unset)


# --- Following a call ---


def _follow(context: Context, call: Call, proceed: Callable[[], Value], row: Declaration | None = None) -> Value:
    """Make the call, note the option that it declares, and give its true result. `row` is what a user says of it."""
    registry = context.registry
    own = row or guess_declaration(context, call)
    began, claims, cut_short = Scope().born, registry.claims, Unknown()
    with registry.collecting() as inner:
        try:
            # A function that declares many options would otherwise spend its one statement's share on a few.
            with context.machine.allowance() if own and own.describable else nullcontext():
                result = proceed()
        except (GaveUpError, RecursionError):
            if own is None or (not row and _renames(context, own, inner)):
                raise
            result = cut_short
    if own and _renames(context, own, inner):
        registry.renaming.add(_callee_name(call))
    if own and own.describable and call.frame.module.whole and call.node not in context.machine.results:
        context.machine.budget.renew()  # only once for each written call, so that a loop still ends
    outcomes = outcomes_of(result)
    # An object that was there before, such as a registry, stands for no option.
    made = next((case for case in outcomes if isinstance(case, Instance) and case.scope.born > began), None)
    if made:
        registry.note_object(made, call)
    if row:
        _record(context, row, outcomes, made, wraps=False)
    elif claims != registry.claims or (inner and not _wraps_one(call, own, inner)):
        registry.hand_up(inner, call)
    elif declaration := _wrapped(call, own, inner[0]) if inner else own:
        _note(context, declaration, outcomes, made, wraps=bool(inner))
    else:
        omissions.note_if_suspect(context, call)
    if result is cut_short:  # the option stands, though what else the call did is not known
        reached = [call.callee, *call.given]
        run_or_invalidate(call.frame, reached, lambda: unknown_call(call), context.machine.allowance())
    return result


def _renames(context: Context, own: Declaration, inner: list[Declaration]) -> bool:
    """Return whether the callee has been seen to declare an option under another name than the one that it got."""
    is_renamed = own.name and any(declaration.name not in (None, own.name) for declaration in inner)
    return bool(is_renamed) or _callee_name(own.call) in context.registry.renaming


def _note(context: Context, item: Declaration, outcomes: list[Value], made: Instance | None, wraps: bool) -> None:
    is_bare = not item.describable and not wraps
    if _returns_value(context, item, outcomes, is_bare):
        context.registry.record_read(item)
    elif outcomes != [None] or not is_bare or is_statement(item.call.frame, item.call.node):
        _record(context, item, outcomes, made, wraps)


def _record(context: Context, item: Declaration, outcomes: list[Value], made: Instance | None, wraps: bool) -> None:
    """Record a declaration under a part of the result that is the call's own, or else under the call's node."""
    item.instance = made
    passed = list(map(id, item.call.given))
    opaque = (case for case in outcomes if isinstance(case, Unknown) and id(case) not in passed)
    context.registry.record(item, made or next(opaque, None), is_new=not wraps)


def _returns_value(context: Context, declaration: Declaration, outcomes: list[Value], is_bare: bool) -> bool:
    """Return whether the call looks a value up, rather than making or registering an option."""
    if all(isinstance(case, Instance) or context.registry.is_result(case) for case in outcomes):
        return False
    if outcomes == [None]:
        return bool(declaration.call.frame.function) and not declaration.name
    is_opaque = all(isinstance(case, Unknown | Object | None) for case in outcomes)
    return is_bare or not (is_opaque or is_statement(declaration.call.frame, declaration.call.node))


def _wraps_one(call: Call, own: Declaration | None, inner: list[Declaration]) -> bool:
    """Return whether the call declares one option through inner calls, to which it passes its own arguments."""
    if len({declaration.name for declaration in inner}) != 1:
        return False
    received = [id(argument.value) for argument in (*inner[0].facts.values(), *inner[0].arguments.others.values())]
    name = inner[0].text_of(facts.NAME) or ""
    is_passed_on = any(id(value) in received or (isinstance(value, str) and value in name) for value in call.given)
    return own is not None or is_passed_on


def _wrapped(call: Call, own: Declaration | None, inner: Declaration) -> Declaration:
    """Return one declaration with the inner call's name and default, at the place of the outer call."""
    passed = Arguments(
        {fact: _as_written(call, argument) for fact, argument in inner.facts.items()},
        {keyword: _as_written(call, argument) for keyword, argument in inner.arguments.others.items()},
        inner.arguments.snapshots,
    )
    arguments = passed.updated(own.arguments) if own else passed
    if facts.NAME in passed.facts:
        arguments.facts[facts.NAME] = passed.facts[facts.NAME]
    default = inner.inner_default
    if default is UNBOUND and facts.DEFAULT in inner.facts:
        default = inner.arguments.as_given(inner.facts[facts.DEFAULT])
    weak = inner.weak and (own is None or own.weak)
    return replace(inner, call=call, arguments=arguments, inner_default=default, weak=weak)


def _as_written(call: Call, received: Argument) -> Argument:
    """Return an inner call's argument, as the outer call spells it."""
    if isinstance(received.node, ast.Constant) and type(received.value) in SCALARS:
        return received
    given = (*call.args, *call.kwargs.values())
    return next((argument for argument in given if argument.value is received.value), Argument(received.value))
