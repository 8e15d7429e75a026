"""The renderer turns pages into HTML."""

import os
from enum import Enum

from kiln.support import alias, switch


class Dates(Enum):
    ISO = "iso"
    LOCAL = "local"


#: The site's language, as a `BCP 47 <https://www.rfc-editor.org/info/bcp47>`_ tag.
#: It also decides how :data:`dates` are spelled.
language: str = os.getenv("KILN_LANGUAGE") or os.getenv("LANG", "en")

# configdoc: scope=cross-cutting
# The folder that the site is written to, and published from.
output_dir = "public"

dates: Dates = Dates.ISO
"""How dates appear on a page."""

# Strip white space and comments from the HTML.
minify = os.environ.get("KILN_MINIFY", "1") == "1"

# How many pages to render at once. Pass --jobs on the command line to change it for one run.
workers = int(os.environ.get("KILN_WORKERS", os.cpu_count() or 1))

threads = alias("kiln.render.config.workers", deprecated="Use `workers`.")

# Deprecated: pages are always cached.
use_cache = True


class images:
    """Pictures are resized once, and kept between builds."""

    # The widths to make, in pixels.
    widths = (480, 960, 1920)

    # 1: smallest files
    # 5: a fair balance
    # 9: closest to the original
    quality = 5

    # Load a picture only when it is about to be seen. [@experimental]
    lazy = switch("KILN_LAZY_IMAGES", default=True)
