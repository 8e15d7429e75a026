"""Translated texts, which a page shows in their source language."""

from collections.abc import Callable

from ..interpreter import Apply, Argument, Bound, Call, Choice, Instance, Unknown, Value
from ..loaders.python.candidate import Candidate
from ..loaders.python.context import Context
from ..loaders.python.declarations import facts
from ..loaders.python.library import NOT_MINE, Library, first_match
from ..source.syntax import last_part
from .shared.conversions import each_leaf

_TRANSLATORS = (
    *("gettext.gettext", "gettext.*Translations.gettext", "gettext.translation.gettext"),
    *("django.utils.translation.gettext*", "django.utils.translation.ugettext*"),
    *("babel.support.*Translations*.gettext", "babel.support.*Translations*.ugettext"),
    *("flask_babel._", "flask_babel.gettext", "flask_babel.lazy_gettext"),
    *("sphinx.locale._", "sphinx.locale.__", "sphinx.locale.get_translation.__call__"),
)
#: These take a context or a domain first.
_WITH_CONTEXT = ("gettext.pgettext", "gettext.dgettext", "django.utils.translation.pgettext*")
_USUAL_NAMES = ("_", "__", "N_", "_l", "_i18n", "gettext", "gettext_lazy", "gettext_noop", "ugettext", "lazy_gettext")


class Gettext(Library):
    """A known translator gives its text back. Any other call by such a name does so only for a description."""

    known = (*_TRANSLATORS, *_WITH_CONTEXT, "sphinx.locale.get_translation", "oslo_i18n*", "babel.support*")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: The results that are not known, each with the text that it seems to translate.
        self._texts: dict[Value, Value] = {}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if isinstance(call.callee, Bound) and call.written.endswith(".format"):
            return self._formatted(call, call.callee.receiver, proceed)
        if call.kwargs or not call.complete:
            return NOT_MINE
        if len(call.args) == 2 and first_match(name, _WITH_CONTEXT):
            return call.values[1]
        if len(call.args) != 1:
            return NOT_MINE
        if first_match(name, _TRANSLATORS):
            return call.values[0]
        if last_part(call.written) in _USUAL_NAMES:
            return self._noted(proceed(), call.values[0])
        return NOT_MINE

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        for declaration in filter(None, (candidate.declaration for candidate in candidates)):
            given = declaration.facts.get(facts.DESCRIPTION)
            if given and self._texts and declaration.text_of(facts.DESCRIPTION) is None:
                text = self.context.machine.attempt(self._untranslated, given.value)
                declaration.facts[facts.DESCRIPTION] = Argument(text, given.node, given.frame)
        return candidates

    def _formatted(self, call: Call, template: Value, proceed: Callable[[], Value]) -> Value:
        if not isinstance(template, Unknown | Instance) or template not in self._texts:
            return NOT_MINE
        text = self.context.machine.apply(str.format, self._texts[template], *call.values, **call.keywords)
        return self._noted(proceed(), text)

    def _noted(self, result: Value, text: Value) -> Value:
        if isinstance(result, Unknown | Instance | Choice | Apply):
            self._texts[result] = text
        return result

    def _untranslated(self, value: Value) -> Value:
        value = self.context.machine.resolved(value)
        if isinstance(value, Unknown | Instance | Choice | Apply) and value in self._texts:
            return self._untranslated(self._texts[value]) if self._texts[value] is not value else value
        if isinstance(value, Choice):
            return each_leaf(value, self._untranslated)
        if isinstance(value, Apply):
            return Apply(value.function, tuple(map(self._untranslated, value.args)), value.kwargs)
        return value
