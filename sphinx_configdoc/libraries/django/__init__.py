"""The settings of a Django app: `getattr(settings, "NAME", default)`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Choice,
    External,
    Frame,
    Function,
    Import,
    Object,
    Unknown,
    Value,
    evaluate,
    summarise,
    terms_in,
    written_name,
)
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin, Trait, span_of
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.library import NOT_MINE, Library
from sphinx_configdoc.source.syntax import targets_of

#: The settings that Django itself defines, so that the fallback of a `getattr` never applies to them.
_NAMES = """
    ABSOLUTE_URL_OVERRIDES ADMINS ALLOWED_HOSTS APPEND_SLASH AUTHENTICATION_BACKENDS AUTH_PASSWORD_VALIDATORS
    AUTH_USER_MODEL CACHES CACHE_MIDDLEWARE_ALIAS CACHE_MIDDLEWARE_KEY_PREFIX CACHE_MIDDLEWARE_SECONDS
    CSRF_COOKIE_AGE CSRF_COOKIE_DOMAIN CSRF_COOKIE_HTTPONLY CSRF_COOKIE_NAME CSRF_COOKIE_PATH CSRF_COOKIE_SAMESITE
    CSRF_COOKIE_SECURE CSRF_FAILURE_VIEW CSRF_HEADER_NAME CSRF_TRUSTED_ORIGINS CSRF_USE_SESSIONS DATABASES
    DATABASE_ROUTERS DATA_UPLOAD_MAX_MEMORY_SIZE DATA_UPLOAD_MAX_NUMBER_FIELDS DATA_UPLOAD_MAX_NUMBER_FILES
    DATETIME_FORMAT DATETIME_INPUT_FORMATS DATE_FORMAT DATE_INPUT_FORMATS DEBUG DEBUG_PROPAGATE_EXCEPTIONS
    DECIMAL_SEPARATOR DEFAULT_AUTO_FIELD DEFAULT_CHARSET DEFAULT_EXCEPTION_REPORTER
    DEFAULT_EXCEPTION_REPORTER_FILTER DEFAULT_FROM_EMAIL DEFAULT_INDEX_TABLESPACE DEFAULT_TABLESPACE
    DISALLOWED_USER_AGENTS EMAIL_BACKEND EMAIL_HOST EMAIL_HOST_PASSWORD EMAIL_HOST_USER EMAIL_PORT
    EMAIL_SSL_CERTFILE EMAIL_SSL_KEYFILE EMAIL_SUBJECT_PREFIX EMAIL_TIMEOUT EMAIL_USE_LOCALTIME EMAIL_USE_SSL
    EMAIL_USE_TLS FILE_UPLOAD_DIRECTORY_PERMISSIONS FILE_UPLOAD_HANDLERS FILE_UPLOAD_MAX_MEMORY_SIZE
    FILE_UPLOAD_PERMISSIONS FILE_UPLOAD_TEMP_DIR FIRST_DAY_OF_WEEK FIXTURE_DIRS FORCE_SCRIPT_NAME FORMAT_MODULE_PATH
    FORMS_URLFIELD_ASSUME_HTTPS FORM_RENDERER IGNORABLE_404_URLS INSTALLED_APPS INTERNAL_IPS LANGUAGES
    LANGUAGES_BIDI LANGUAGE_CODE LANGUAGE_COOKIE_AGE LANGUAGE_COOKIE_DOMAIN LANGUAGE_COOKIE_HTTPONLY
    LANGUAGE_COOKIE_NAME LANGUAGE_COOKIE_PATH LANGUAGE_COOKIE_SAMESITE LANGUAGE_COOKIE_SECURE LOCALE_PATHS LOGGING
    LOGGING_CONFIG LOGIN_REDIRECT_URL LOGIN_URL LOGOUT_REDIRECT_URL MANAGERS MEDIA_ROOT MEDIA_URL MESSAGE_STORAGE
    MIDDLEWARE MIGRATION_MODULES MONTH_DAY_FORMAT NUMBER_GROUPING PASSWORD_HASHERS PASSWORD_RESET_TIMEOUT
    PREPEND_WWW SECRET_KEY SECRET_KEY_FALLBACKS SECURE_CONTENT_TYPE_NOSNIFF SECURE_CROSS_ORIGIN_OPENER_POLICY
    SECURE_CSP SECURE_CSP_REPORT_ONLY SECURE_HSTS_INCLUDE_SUBDOMAINS SECURE_HSTS_PRELOAD SECURE_HSTS_SECONDS
    SECURE_PROXY_SSL_HEADER SECURE_REDIRECT_EXEMPT SECURE_REFERRER_POLICY SECURE_SSL_HOST SECURE_SSL_REDIRECT
    SERVER_EMAIL SESSION_CACHE_ALIAS SESSION_COOKIE_AGE SESSION_COOKIE_DOMAIN SESSION_COOKIE_HTTPONLY
    SESSION_COOKIE_NAME SESSION_COOKIE_PATH SESSION_COOKIE_SAMESITE SESSION_COOKIE_SECURE SESSION_ENGINE
    SESSION_EXPIRE_AT_BROWSER_CLOSE SESSION_FILE_PATH SESSION_SAVE_EVERY_REQUEST SESSION_SERIALIZER
    SHORT_DATETIME_FORMAT SHORT_DATE_FORMAT SIGNED_COOKIE_LEGACY_SALT_FALLBACK SIGNING_BACKEND
    SILENCED_SYSTEM_CHECKS STATICFILES_DIRS STATICFILES_FINDERS STATIC_ROOT STATIC_URL STORAGES TASKS TEMPLATES
    TEST_NON_SERIALIZED_APPS TEST_RUNNER THOUSAND_SEPARATOR TIME_FORMAT TIME_INPUT_FORMATS TIME_ZONE
    URLIZE_ASSUME_HTTPS USE_BLANK_CHOICE_DASH USE_I18N USE_THOUSAND_SEPARATOR USE_TZ USE_X_FORWARDED_HOST
    USE_X_FORWARDED_PORT WSGI_APPLICATION X_FRAME_OPTIONS YEAR_MONTH_FORMAT
"""
OWN_SETTINGS = frozenset(_NAMES.split())


_SETTINGS = "django.conf.settings"
_REFLECTING = ("builtins.getattr", "builtins.hasattr", "builtins.setattr")
_Store = ast.Assign | ast.AnnAssign


@dataclass
class _Read:
    """A place that asks for a setting."""

    call: Call
    #: `UNBOUND` if the call only asks whether the setting is there.
    default: Value


class DjangoSettings(Library):
    """The user's settings module is like the environment: a default is what holds while it sets nothing."""

    known = (_SETTINGS, f"{_SETTINGS}.*")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: The target is a dict of defaults. The setting that holds it is none of its keys.
        self._lists_keys = False
        self._reads: dict[str, list[_Read]] = {}
        #: The first place that asks for each of Django's own settings.
        self._of_django: dict[str, _Read] = {}
        #: The settings that the code has set by `setattr`.
        self._assigned: set[str] = set()
        self._stores: dict[ast.AST, dict[str, list[_Store]]] = {}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name not in _REFLECTING or len(call.args) < 2:
            return NOT_MINE
        machine = self.context.machine
        if not _is_settings(call.args[0]):
            return NOT_MINE
        key, *rest = map(machine.resolved, call.values[1:])
        if not isinstance(key, str):
            return machine.unknown(*rest)
        self.context.registry.claim()
        if name == "builtins.setattr":
            self._assign(call, key, rest)
            return None
        return self._read(call, name, key, rest)

    def _read(self, call: Call, name: str, key: str, rest: list[Value]) -> Value:
        machine = self.context.machine
        if key in OWN_SETTINGS and rest:
            self._of_django.setdefault(key, _Read(call, Unknown()))
        if key in OWN_SETTINGS or self._is_assigned(call, key):
            return machine.unknown(*rest)
        is_left_out = Apply(_is_left_out, (key,))
        if name == "builtins.hasattr":
            self._reads.setdefault(key, []).append(_Read(call, UNBOUND))
            return Choice(is_left_out, False, True)
        if not rest:
            return machine.unknown()
        self._reads.setdefault(key, []).append(_Read(call, machine.freeze(rest[0])))
        # A choice between objects would keep `callable` and the like from being decided.
        return rest[0] if isinstance(rest[0], Function) else Choice(is_left_out, rest[0], Unknown())

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        self._lists_keys = isinstance(target, dict)
        return None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        candidates = _with_keys_of_dicts(candidates)
        if not self._reads and not self._of_django:
            return candidates
        keys = self._keys_of([candidate for candidate in candidates if not _key_of(candidate)])
        result = [
            self._under_key(candidate, keys[candidate]) if candidate in keys else candidate for candidate in candidates
        ]
        taken = {*keys.values(), *map(_key_of, candidates)}
        for key, all_reads in list(self._reads.items()):
            reads = list(filter(self._is_the_targets, all_reads))
            if reads and key not in taken and (own := self._own_candidate(key, reads)):
                _insert_by_line(result, own)
        names = {candidate.name for candidate in candidates}
        for key, read in self._of_django.items():
            if key not in names and self._is_the_targets(read):
                # Django has a default for it, so the fallback never applies.
                setting = as_setting(_candidate_at(key, read, []), key)
                _insert_by_line(result, replace(setting, trait=Trait.NOT_SETTABLE, expression=None))
        return result

    def _keys_of(self, candidates: list[Candidate]) -> dict[Candidate, str]:
        """Return the setting that each candidate stands for. No two stand for the same."""
        read_by = {candidate: self._keys_in(candidate) for candidate in candidates}
        keys: dict[Candidate, str] = {}
        for fits in (self._is_named_after, self._only_passes_on):
            for candidate in list(read_by):
                free = (key for key in read_by[candidate] if key not in keys.values())
                if key := next((key for key in free if fits(candidate, key)), None):
                    keys[candidate] = key
                    del read_by[candidate]
        return keys

    def _under_key(self, candidate: Candidate, key: str) -> Candidate:
        """Return the candidate as the setting, under whose name the `getattr` around its default says nothing more."""
        for read in self._reads[key]:
            if read.call.node is candidate.span.value and len(read.call.args) == 3:
                candidate = replace(candidate, expression=read.call.args[2].text)
        return as_setting(candidate, key)

    def _assign(self, call: Call, key: str, given: list[Value]) -> None:
        reads = self._reads.get(key, [])
        if given and reads and reads[-1].default is UNBOUND:
            reads[-1].default = self.context.machine.freeze(given[0])
        self._assigned.add(key)

    def _is_assigned(self, call: Call, key: str) -> bool:
        """Return whether the code itself may have set the setting by now."""
        line = call.node.lineno if call.node else 0
        return key in self._assigned or any(
            (store.end_lineno or 0) < line for store in self._stores_of(call.frame, key)
        )

    def _stores_of(self, frame: Frame, key: str) -> list[_Store]:
        """Return each `settings.KEY = ...` of the frame's file."""
        tree = frame.source.tree
        if tree not in self._stores:
            found = self._stores[tree] = {}
            for statement in ast.walk(tree):
                if not isinstance(statement, _Store):
                    continue
                for target in targets_of(statement):
                    if isinstance(target, ast.Attribute) and written_name(frame, target.value)[0] == _SETTINGS:
                        found.setdefault(target.attr, []).append(statement)
        return sorted(self._stores[tree].get(key, []), key=lambda statement: statement.lineno)

    def _keys_in(self, candidate: Candidate) -> list[str]:
        machine = self.context.machine
        value = machine.attempt(machine.freeze, candidate.value)
        if isinstance(value, Function):
            return [key for key, reads in self._reads.items() if any(read.default is value for read in reads)]
        tests = (term for term in terms_in(value) if isinstance(term, Apply) and term.function is _is_left_out)
        return list(dict.fromkeys(test.args[0] for test in tests))

    def _is_named_after(self, candidate: Candidate, key: str) -> bool:
        name = candidate.name.rpartition(".")[2].upper()
        is_named = key == name or key.endswith(f"_{name}")
        # After `getattr(settings, "NAME", None)`, the code works the default out.
        is_open = any(read.default is None or read.default is UNBOUND for read in self._reads[key])
        return is_named and (is_open or self._has_its_default(candidate, key))

    def _only_passes_on(self, candidate: Candidate, key: str) -> bool:
        first = self._keys_in(candidate)[0]
        is_public = not candidate.name.startswith("_")
        return is_public and key == first and self._has_its_default(candidate, key, must_be_known=True)

    def _has_its_default(self, candidate: Candidate, key: str, must_be_known: bool = False) -> bool:
        machine = self.context.machine
        value = machine.attempt(machine.freeze, candidate.value)
        own = summarise(value).default
        for read in self._reads[key]:
            is_direct = isinstance(value, Choice) and value.then is read.default
            if is_direct or (isinstance(value, Object) and value is read.default):
                return True
            if own == summarise(read.default).default and (own or not must_be_known):
                return True
        return False

    def _own_candidate(self, key: str, reads: list[_Read]) -> Candidate | None:
        """Return the candidate of a setting that the target asks for, but keeps under no name of its own."""
        with_default = [read for read in reads if read.default is not UNBOUND]
        stores = self._stores_of(reads[0].call.frame, key)
        if not with_default and not stores:
            return None
        candidate = _candidate_at(key, (with_default or reads)[0], stores)
        # Another place has another fallback, or replaces the value.
        if not _are_alike(with_default) or len(stores) > 1:
            candidate = replace(candidate, value=Unknown())
        return self.context.counted(as_setting(candidate, key))

    def _is_the_targets(self, read: _Read) -> bool:
        call = read.call
        frame = call.frame
        is_in_target = frame.module.name == self.context.target.location.name and not self._lists_keys
        return is_in_target and call.node is not None and (frame.module.whole or frame.function is not None)


def as_setting(candidate: Candidate, key: str) -> Candidate:
    """Return the candidate as one that users set under this name in their settings module."""
    candidate = replace(candidate, origin=Origin.FIELD, setter=f"{key} = {{value}}")
    return candidate if key == candidate.name else candidate.stating(key=key)


def _is_settings(owner: Argument) -> bool:
    if owner.frame and owner.node and written_name(owner.frame, owner.node)[0] == _SETTINGS:
        return True
    return isinstance(owner.value, External | Import) and owner.value.name == _SETTINGS


def _key_of(candidate: Candidate) -> str | None:
    """Return the key that django-appconf has given the candidate."""
    return candidate.setter.partition(" ")[0] if candidate.kind == "named" and candidate.setter else None


def _are_alike(reads: list[_Read]) -> bool:
    return len({summarise(read.default).default for read in reads}) < 2


def _candidate_at(key: str, read: _Read, stores: list[_Store]) -> Candidate:
    frame, node = read.call.frame, read.call.node
    assert node
    span, value = span_of(frame, key, node, node), read.default
    written = read.call.args[2].node if len(read.call.args) > 2 else None
    if stores and stores[0].value:
        span = span_of(frame, key, stores[0], stores[0].value)
        if read.default is UNBOUND:
            written = stores[0].value
            value = frame.machine.attempt(evaluate, frame, written)
    # The name of a helper's parameter tells a reader nothing.
    is_parameter = isinstance(written, ast.Name) and written.id.islower()
    expression = frame.source.segment(written) if written and not is_parameter else None
    return Candidate(key, span, frame, value, expression, kind="named")


def _is_left_out(key: str) -> bool:
    """Return True. A term that holds this call marks a value as the fallback of a setting."""
    return True


def _insert_by_line(candidates: list[Candidate], new: Candidate) -> None:
    later = (
        position
        for position, candidate in enumerate(candidates)
        if candidate.span.source is new.span.source and candidate.span.first > new.span.first
    )
    candidates.insert(next(later, len(candidates)), new)


def _with_keys_of_dicts(candidates: list[Candidate]) -> list[Candidate]:
    """Return the candidates, with each `SIZE = conf.get("size", 3)` as a key of the setting that `conf` holds."""
    held = {(item.frame, item.name): name for item in candidates if (name := _setting_in(item.frame, item.span.value))}
    return [_as_key(item, held) for item in candidates] if held else candidates


def _setting_in(frame: Frame, node: ast.expr | None) -> str | None:
    """Return the setting that an expression gives as it is, or copies."""
    match node:
        case ast.Call(func=ast.Attribute(value=inner, attr="copy")) | ast.Call(ast.Name("dict"), [inner], []):
            return _setting_in(frame, inner)
        case ast.Attribute(owner, name) | ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]):
            return name if name not in OWN_SETTINGS and written_name(frame, owner)[0] == _SETTINGS else None
    return None


def _as_key(candidate: Candidate, held: dict[tuple[Frame, str], str]) -> Candidate:
    frame = candidate.frame
    match candidate.span.value:
        case ast.Call(ast.Attribute(ast.Name(holder), "get"), [ast.Constant(str(key)), *rest]):
            if setting := held.get((frame, holder)):
                expression = frame.source.segment(rest[0]) if rest else "None"
                is_known = summarise(frame.machine.attempt(frame.machine.freeze, candidate.value)).default
                value = candidate.value if is_known else Unknown()
                setter = f"{setting} = {{{key!r}: {{value}}}}"
                candidate = replace(candidate, value=value, expression=expression, origin=Origin.FIELD, setter=setter)
                return candidate.stating(key=f"{setting}.{key}")
    return candidate
