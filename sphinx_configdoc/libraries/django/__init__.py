"""The settings of a Django app: `getattr(settings, "NAME", default)`."""

import ast
import heapq
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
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
from sphinx_configdoc.source.files import SourceFile
from sphinx_configdoc.source.syntax import flatten, last_part, targets_of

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


class DjangoSettings(Library):
    """The user's settings module is like the environment: a default is what holds while it sets nothing."""

    known = (_SETTINGS, f"{_SETTINGS}.*")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: The target is a dict of defaults. The setting that holds it is none of its keys.
        self._lists_keys = False
        #: The calls that ask for each setting, with their fallbacks. `hasattr` has `UNBOUND`.
        self._reads: dict[str, dict[Call, Value]] = {}
        #: The settings that the code has set by `setattr`.
        self._assigned: set[str] = set()

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if name not in _REFLECTING or len(call.args) < 2:
            return NOT_MINE
        machine, owner = self.context.machine, call.args[0]
        is_given = isinstance(owner.value, External | Import) and owner.value.name == _SETTINGS
        if not is_given and not (owner.frame and owner.node and _is_settings(owner.frame, owner.node)):
            return NOT_MINE
        key, *rest = map(machine.resolved, call.values[1:])
        if not isinstance(key, str):
            return machine.unknown(*rest)
        self.context.registry.claim()
        reads = self._reads.setdefault(key, {})
        if name != "builtins.setattr":
            return self._read(call, key, rest, is_test=name == "builtins.hasattr")
        if rest and reads and reads[last := next(reversed(reads))] is UNBOUND:
            reads[last] = machine.freeze(rest[0])
        self._assigned.add(key)
        return None

    def _read(self, call: Call, key: str, rest: list[Value], is_test: bool) -> Value:
        machine, reads = self.context.machine, self._reads[key]
        is_set = key in self._assigned or any(_has_run(store, call) for store in _stores_of(call.frame, key))
        others = [module for module in machine.modules.found if module is not call.frame.module]
        is_set = is_set or any(_sets(module.source, key) for module in others if module.source)
        if key in OWN_SETTINGS and rest:
            reads[call] = Unknown()
        if key in OWN_SETTINGS or is_set or not (rest or is_test):
            return machine.unknown(*rest)
        reads[call] = UNBOUND if is_test else machine.freeze(rest[0])
        is_left_out = Apply(_is_left_out, (key,))
        if is_test:
            return Choice(is_left_out, False, True)
        # A choice between objects would keep `callable` and the like from being decided.
        return rest[0] if isinstance(rest[0], Function) else Choice(is_left_out, rest[0], Unknown())

    def candidates_of(self, target: Value) -> list[Candidate] | None:
        self._lists_keys = isinstance(target, dict)
        return None

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        candidates = _with_keys_of_dicts(candidates)
        if not self._reads:
            return candidates
        keys = self._keys_of([candidate for candidate in candidates if not _key_of(candidate)])
        named = [self._under_key(item, keys[item]) if item in keys else item for item in candidates]
        taken = {*keys.values(), *map(_key_of, candidates), *({item.name for item in candidates} & OWN_SETTINGS)}
        own = filter(None, [self._own_candidate(key) for key in list(self._reads) if key not in taken])
        line = attrgetter("span.first")
        return list(heapq.merge(named, sorted(own, key=line), key=line))

    def _keys_of(self, candidates: list[Candidate]) -> dict[Candidate, str]:
        """Return the setting that each candidate stands for. No two stand for the same, and a like name goes first."""
        claims = [(candidate, key) for candidate in candidates for key in self._claims_of(candidate)]
        keys: dict[Candidate, str] = {}
        for candidate, key in sorted(claims, key=lambda claim: not _is_named_after(*claim)):
            if key not in keys.values():
                keys.setdefault(candidate, key)
        return keys

    def _claims_of(self, candidate: Candidate) -> Iterator[str]:
        """Yield the settings whose default the candidate has: those that it is named after, and its first if public."""
        value = self.context.machine.attempt(self.context.machine.freeze, candidate.value)
        for place, key in enumerate(self._keys_in(value)):
            own, is_named = summarise(value).default, _is_named_after(candidate, key)
            if not is_named and (place > 0 or candidate.name.startswith("_")):
                continue
            for given in self._reads[key].values():
                is_open = is_named and (given is None or given is UNBOUND)  # the candidate works the default out
                if is_open or _is_just(value, given) or ((is_named or own) and own == summarise(given).default):
                    yield key

    def _keys_in(self, value: Value) -> list[str]:
        """Return the settings whose fallbacks have gone into the value."""
        if isinstance(value, Function):
            return [key for key, reads in self._reads.items() if any(given is value for given in reads.values())]
        return [term.args[0] for term in terms_in(value) if isinstance(term, Apply) and term.function is _is_left_out]

    def _under_key(self, candidate: Candidate, key: str) -> Candidate:
        """Return the candidate as the setting, under whose name the `getattr` around its default says nothing more."""
        for call in self._reads[key]:
            if call.node is candidate.span.value and len(call.args) == 3:
                candidate = replace(candidate, expression=call.args[2].text)
        return as_setting(candidate, key)

    def _own_candidate(self, key: str) -> Candidate | None:
        """Return the candidate of a setting that the target asks for, but keeps under no name of its own."""
        reads = [(call, given) for call, given in self._reads[key].items() if self._is_the_targets(call)]
        with_default = [(call, given) for call, given in reads if given is not UNBOUND]
        stores = _stores_of(reads[0][0].frame, key) if reads and key not in OWN_SETTINGS else []
        if not with_default and not stores:
            return None
        candidate = as_setting(_candidate_at(key, *(with_default or reads)[0], stores), key)
        if key in OWN_SETTINGS:  # Django has a default for it, so the fallback never applies
            return replace(candidate, trait=Trait.NOT_SETTABLE, expression=None)
        # Another place may have another fallback, or replace the value.
        is_disputed = stores[1:] or len({summarise(given).default for _, given in with_default}) > 1
        return self.context.counted(replace(candidate, value=Unknown()) if is_disputed else candidate)

    def _is_the_targets(self, call: Call) -> bool:
        frame = call.frame
        is_in_target = frame.module.name == self.context.target.location.name and not self._lists_keys
        return is_in_target and call.node is not None and (frame.module.whole or frame.function is not None)


def _is_named_after(candidate: Candidate, key: str) -> bool:
    return f"_{key}".endswith("_" + last_part(candidate.name).upper())


def as_setting(candidate: Candidate, key: str, prefix: str = "") -> Candidate:
    """Return the candidate as one that users set under this name in their settings module."""
    candidate = replace(candidate, origin=Origin.FIELD, setter=f"{key} = {{value}}")
    return candidate if key == prefix + candidate.name else candidate.stating(key=key)


def _is_settings(frame: Frame, node: ast.expr) -> bool:
    return written_name(frame, node)[0] == _SETTINGS


def _stores_of(frame: Frame, key: str) -> list[_Store]:
    """Return each `settings.KEY = ...` of the frame's file, in order."""
    pairs = _attribute_stores(frame.source)
    return [store for store, target in pairs if target.attr == key and _is_settings(frame, target.value)]


def _sets(source: SourceFile, key: str) -> bool:
    """Return whether a file assigns the setting a value that it has not just looked up under that name."""
    pairs = _attribute_stores(source) if f"settings.{key}" in source.text else []
    return any(target.attr == key and key not in ast.unparse(store.value or target) for store, target in pairs)


def _has_run(store: _Store, call: Call) -> bool:
    """Return whether an assignment stands above the call, or above the statement that has led to the call."""
    body, running = call.frame.source.tree.body, call.frame.module.running
    done = body[: running[-1]] if running else body
    return (store.end_lineno or 0) < getattr(call.node, "lineno", 0) or store in flatten(done)


@lru_cache(maxsize=4)
def _attribute_stores(source: SourceFile) -> list[tuple[_Store, ast.Attribute]]:
    stores = sorted((node for node in ast.walk(source.tree) if isinstance(node, _Store)), key=lambda node: node.lineno)
    return [(store, target) for store in stores for target in targets_of(store) if isinstance(target, ast.Attribute)]


def _key_of(candidate: Candidate) -> str | None:
    """Return the key that django-appconf has given the candidate."""
    return candidate.setter.partition(" ")[0] if candidate.kind == "named" and candidate.setter else None


def _is_just(value: Value, default: Value) -> bool:
    """Return whether the value is a setting with this very fallback."""
    return (isinstance(value, Choice) and value.then is default) or (isinstance(value, Object) and value is default)


def _candidate_at(key: str, call: Call, value: Value, stores: list[_Store]) -> Candidate:
    frame = call.frame
    assert call.node
    span = span_of(frame, key, call.node, call.node)
    written = call.args[2].node if len(call.args) > 2 else None
    if stores and stores[0].value:
        span = span_of(frame, key, stores[0], stores[0].value)
        if value is UNBOUND:
            written = stores[0].value
            value = frame.machine.attempt(evaluate, frame, written)
    # The name of a helper's parameter tells a reader nothing.
    is_parameter = isinstance(written, ast.Name) and written.id.islower()
    expression = frame.source.segment(written) if written and not is_parameter else None
    return Candidate(key, span, frame, value, expression, kind="named")


def _is_left_out(key: str) -> bool:
    """Return True. A term that holds this call marks a value as the fallback of a setting."""
    return True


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
            return name if name not in OWN_SETTINGS and _is_settings(frame, owner) else None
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
