"""Pages written for autodoc, and `configdoc_require`."""

import pytest
from support import text_of

SOURCE = """
import os
# The most retries.
limit = 8
quiet = os.environ.get("SHOP_QUIET", "1") == "1"
#: Already *documented*.
table = {}
# The key.
A_KEY = "hunter2"
"""
PAGE = """
```{eval-rst}
.. currentmodule:: cfg
```

```{eval-rst}
.. automodule:: cfg
   :members:
   :undoc-members:
   :exclude-members: limit, quiet
```

## Limits

```{eval-rst}
.. autodata:: cfg.limit
   :annotation: = 8

   The writer's own.
```

```{eval-rst}
.. autodata:: cfg.quiet
   :annotation: = True
```

```{eval-rst}
.. autodata:: cfg.A_KEY
   :noindex:
```
"""


def configure(site, **settings):
    return site.configure(["sphinx.ext.autodoc"], f"import sys; sys.path.insert(0, {str(site.root)!r})", **settings)


def test_entries_get_their_own_descriptions(site):
    before = configure(site).page(PAGE, SOURCE, "md")
    outline = before.outline()
    assert "Convert a number or string" in text_of(before.entry("limit"))

    build = configure(site, autodoc_modules=["cfg"], hide_values=["*_KEY"]).page(PAGE, suffix="md")
    assert (build.warnings, build.outline()) == ([], outline)
    assert {name: text_of(build.entry(name).dd) for name in ("limit", "quiet", "table", "A_KEY")} == {
        "limit": "The most retries. The writer’s own.",
        "quiet": "",
        "table": "Already documented.",
        "A_KEY": "The key.",
    }
    assert "hunter2" not in str(build.body())
    assert "Fewer" in text_of(site.write({"cfg.py": SOURCE.replace("The most", "Fewer")}).build().entry("limit"))


@pytest.mark.parametrize(("typed", "is_stale"), [("= 64", True), ("= 0x8", False), ("(see below)", False)])
def test_a_stale_annotation_gives_one_warning_at_its_line(site, typed, is_stale):
    build = configure(site, autodoc_modules=["cfg"]).page(PAGE.replace("= 8", typed), SOURCE, "md")
    expected = "docs/index.md:18: WARNING: the annotation of limit says = 64, but the source says = 8"
    assert [warning.removesuffix(" [configdoc.annotation]") for warning in build.warnings] == [expected] * is_stale


def test_requirements(site):
    site.configure(require=["description", "group", "scope", "entry"])
    page = ".. configdoc:: cfg\n   :exclude-members: c\n\n   .. configdoc-group:: G\n      :scope: component\n      :members: a"
    build = site.page(
        page, "# A.\na = 1\n# --- H ---\nb = 1\n# configdoc: scope=component\n# C.\nc = 1\n_private = 1\n"
    )
    assert [warning.split(" [")[0] for warning in build.warnings] == [
        "cfg.py:4: WARNING: b has no description",
        "cfg.py:4: WARNING: b has no declared scope",
        "cfg.py:7: WARNING: c has no entry on any page",
    ]
