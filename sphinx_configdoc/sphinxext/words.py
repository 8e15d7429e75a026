"""Translation of the extension's own words."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.locale import get_translation
from sphinx.util.i18n import CatalogInfo

CATALOG = "sphinx_configdoc"
_translate = get_translation(CATALOG)


def _(message: str) -> str:
    """Return the message in the project's language."""
    return str(_translate(message))


def load_catalogs(app: Sphinx, config: Config) -> None:
    """Load the translations in the project's `locale_dirs`."""
    for folder in config.locale_dirs:
        locale_dir = Path(app.srcdir, folder)
        messages = locale_dir / config.language / "LC_MESSAGES"
        if (messages / f"{CATALOG}.po").is_file():
            catalog = CatalogInfo(str(messages), CATALOG, "utf-8")
            if catalog.is_outdated():
                catalog.write_mo(config.language)
        app.add_message_catalog(CATALOG, str(locale_dir))
