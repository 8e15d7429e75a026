"""Help texts that pass through a translator."""

import pytest

DECLARATION = """
from absl import flags
flags.DEFINE_string("plain", "", _("Where to go."))
flags.DEFINE_string("filled", "", _("At most %d.") % 3)
flags.DEFINE_string("formatted", "", _("At most {}.").format(4))
"""


@pytest.mark.parametrize(
    "translator",
    [
        "from gettext import gettext as _",
        "import gettext\n_ = gettext.translation('shop', fallback=True).gettext",
        "from django.utils.translation import gettext_lazy as _",
        "from babel.support import Translations\n_ = Translations.load('locale').gettext",
        "import oslo_i18n\n_ = oslo_i18n.TranslatorFactory(domain='shop').primary",
        "from sphinx.locale import get_translation\n_ = get_translation('shop')",
        "import gettext\ndef _(text):\n    return gettext.dgettext('shop', text)",
        "from not_installed import _",
        "import catalogue\ndef _(text):\n    return catalogue.look_up(text)",
    ],
)
def test_a_description_keeps_its_text(read, translator):
    options = read(translator + DECLARATION)
    assert [option.description for option in options.values()] == ["Where to go.", "At most 3.", "At most 4."]


@pytest.mark.parametrize("other", ["def _(text):\n    return text * 2", "from string import capwords as _"])
def test_any_other_function_of_that_name_is_ordinary_code(read, run, other):
    option = read(other + "\nTITLE = _('shop')")["TITLE"]
    assert option.default in (None, repr(run().TITLE))
