"""Pages written for autodoc, and `configdoc_require`."""

import pytest
from support import run_command, text_of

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


def test_each_line_with_a_stale_annotation_warns_once(site):
    entry = ".. autodata:: {}.limit\n   :no-index:\n   :annotation: = 9\n\n"
    page = "".join(map(entry.format, ("other", "cfg", "cfg")))
    build = configure(site, autodoc_modules=["cfg"]).write({"other.py": "limit = 9"}).page(page, SOURCE)
    assert [warning.split(": ")[0] for warning in build.warnings] == ["docs/index.rst:10", "docs/index.rst:14"]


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


SECRETS = """
import dataclasses, os
#: The key.
KEY: str = os.environ.get("SHOP_KEY", "hunter2-marker")
#: Made from it.
URL = f"db://{KEY.upper()[::-1]}"
#: Plain.
PLAIN = "shown"
#: Nested.
DB = {"password": "dict-marker"}

def connect(key=KEY, port=5432):
    "Connect."

@dataclasses.dataclass
class Login:
    user: str = "guest"
    pin: str = "field-marker"
"""


@pytest.mark.parametrize(
    "page",
    [
        ".. automodule:: cfg\n   :members:\n   :undoc-members:",
        ".. autodata:: cfg.KEY\n.. autodata:: cfg.URL\n.. autodata:: cfg.PLAIN\n.. autoattribute:: cfg.Login.pin\n.. autodata:: cfg.DB",
        ".. autodata:: cfg.KEY\n   :annotation: = 'hunter2-marker'\n.. autodata:: cfg.URL\n   :annotation: : str = 'REKRAM'\n"
        ".. autodata:: cfg.PLAIN\n.. autoclass:: cfg.Login\n.. autodata:: cfg.DB",
    ],
)
def test_no_hidden_value_reaches_an_autodoc_entry(site, page):
    build = configure(site, autodoc_modules=["cfg"], hide_values=["KEY", "pin", "password"]).page(page, SECRETS)
    text = text_of(build.body()).lower()
    assert (build.warnings, "marker" in text, "rekram" in text, "'shown'" in text) == ([], False, False, True)
    assert b"marker" not in build.files()["searchindex.js"]


@pytest.mark.parametrize("jobs", [0, 2])
def test_a_name_that_hides_nothing_warns(site, jobs):
    pages = {f"docs/p{n}.rst": f"P\n=\n\n.. configdoc:: m{n}\n" for n in range(7)}
    site.write(pages | {f"m{n}.py": f"# Text.\nKEY_{n} = 1" for n in range(7)})
    site.configure(hide_values=["KEY_3", "KEY_33", "*_NONE"])
    message = "configdoc_hide_values has 'KEY_33', which matches no option; did you mean 'KEY_3'?"
    expected = [f"docs/conf.py:6: WARNING: {message}"]
    assert [warning.split(" [")[0] for warning in site.build(jobs=jobs).warnings] == expected
    assert [warning.split(" [")[0] for warning in site.write({"m1.py": "a = 1"}).build(jobs=jobs).warnings] == expected
    assert run_command("check", "-c", "docs", "m2", cwd=site.root).stdout == f"docs/conf.py:6: setting {message}\n"
    assert site.write({"m1.py": "KEY_33 = 1"}).build(jobs=jobs).warnings == []


def test_a_module_that_appears_beside_a_file_target_rebuilds_its_page(site):
    source = "PORT = 80\ntry:\n    from _built import *\nexcept ImportError:\n    pass\n"
    build = site.write({"app/settings.py": source}).page(".. configdoc:: ../app/settings.py")
    assert "80" in text_of(build.entry("PORT"))
    assert "99" in text_of(site.write({"app/_built.py": "PORT = 99"}).build().entry("PORT"))
