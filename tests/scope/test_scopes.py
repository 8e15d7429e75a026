"""The scope rules, and the scan for readers."""

import pytest
from support import reading_of, write_files

from sphinx_configdoc.project import readers as usage
from sphinx_configdoc.source.locate import Locator

COMPONENTS = {"Front": ["app.front"], "Back": ["app.back"]}
APP = {
    "app/__init__.py": "",
    "app/front/__init__.py": "",
    "app/back/__init__.py": "",
    "app/back/config.py": "size = 0\n",
    "app/front/config.py": "from torch.utils._config_module import Config\nsize = 1\n"
    "old = Config(alias='app.front.config.size')\nclass disk:\n    block = 2\n",
}
PADDING = "".join(f"\n\ndef pad{n}():\n    '''def x():\nconfig.size'''\n    return {n}\n" for n in range(300))


def readers(read, code, name="size"):
    return read(target="app.front.config", files={**APP, "app/back/use.py": code}, components=COMPONENTS)[name].read_by


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ("import app.front.config\nprint(app.front.config.size)", True),
        ("import app.front.config as c\nprint(f'{c.size}')", True),
        (
            "from ..front import config\nclass A:\n    def f(\n        self,\n    ):\n        return config.size.real",
            True,
        ),
        ("from app.front.config import size as n\ndef f():\n    return n", True),
        ("from app.front.config import *\ndef f():\n    return size", True),
        ("from app.front import config\ndef f():\n    return getattr(config, 'size', 0)", True),
        ("def f():\n    from app.front import config\n    c = config\n    return c.size", True),
        ("from app.front import config\nprint(config.old)", True),
        ("import app\na = app.front.config  # short\nb = a\ndef f():\n    return b.size-1", True),
        ("from app.front import (\n    config as c,\n)\ndef f():\n    return (c\n        .size)", True),
        ("from app.front import config\ndef f():\n    match config.size:\n        case True: pass", True),
        ("from app.front import config\ndef f():\n    config.size += 1", True),
        ("def f():\n    def g():\n        return config.size\n    from app.front import config", True),
        ("from app.front import config\ndef f(\n    a=config.size,\n    b=1,\n):\n    return a", True),
        ("from app.front import config\ndef f():\n  try:\n    config.size\n  finally:\n    pass\n  return", True),
        ("from app.front import config\ndef f():\n    g = lambda: config.size\n    config = object()", False),
        ("\nclass A: pass\nfrom app.front.config \\\n  import size\nclass B:\n    a = size", True),
        ("import app\ndef f():\n    @app.d\n    def g(): pass\n    return app.front.config.size", True),
        ("from app.front import config\n@a\n@b(\n    config.size,\n)\n@c\ndef f(): pass", True),
        ("from app.front import config\nclass A:\n    @a(\n  1)\n    def f(self):\n        return config.size", True),
        ("from app.front import config\ndef f(a):\n    return (a\n    @a\n    @config.size)", True),
        ("import app\nif app:\n    class A: pass\nelse:\n    app.front.config.size", True),
        ("import app.front as f\ndef g(a):\n    if a:\n        b = f\n    c = b\n    return c.config.size", True),
        ("import app\ntry:\n    if app:\n        a = f()\nexcept (\n    E\n):\n    app.front.config.size", True),
        ("import app\ndef f(a):\n    if a:\n        app = a()\n    return app.front.config.size", False),
        ("from app.front.config import (  # noqa (unused)\n    size,\n)\nprint(size)", True),
        ("from app.front import config\ndef f():  # note:\n\n# note:\n\tif f:\n\t\treturn config.size", True),
        ("from app.front import config\na = {\n'b':\n  1,\n'c':\n  config.size}", True),
        ("from app.front import config\na = '\\\n#'; b = 'é' + config.size", True),
        ("from app.front import config\n\f\nmatch a:\n    case 1: b\n    case 2:\n        config.size", True),
        ("from app.front import config\nprint(config.size)\ndef newer_syntax[?](): pass", True),
        ("from app.front.other import size\nprint(size)", False),
        ("from app.front import config\nconfig.size = 2", False),
        ("from app.front import config\n# config.size\nprint('config.size')", False),
        ("from . import config\nprint(config.size)", False),
        ("from app.front import config\ndef f(config):\n    return config.size", False),
        ("def f():\n    from app.front import config\ndef g():\n    return config.size", False),
    ],
)
def test_what_is_a_read(read, code, reads, padding):
    assert readers(read, f"{code}\n{padding}") == (("Back",) if reads else ())


@pytest.mark.parametrize(
    "code",
    [
        "from app.front.config import disk\nprint(disk.block)",
        "from app.front.config import disk as d\nprint(d.block)",
        "from app.front.config import *\nprint(disk.block)",
        "from app.front import config as c\nstore = c.disk\nprint(store.block)",
        "from app.front import config\nprint(config['disk']['block'])",
    ],
)
def test_a_nested_option_is_read(read, code):
    assert readers(read, code, "disk.block") == ("Back",)


def test_options_in_a_package_are_read_from_two_levels_below(read):
    files = {**APP, "app/__init__.py": "size = 1\n", "app/back/use.py": "from .. import size\nprint(size)\n"}
    assert read(target="app", files=files, components=COMPONENTS)["size"].read_by == ("Back",)


@pytest.mark.parametrize("code", ["from app.front.config import size\nsize", "import app.front.config as c\nc.size"])
def test_options_are_read_from_a_module_whose_package_has_options_too(tmp_path, code):
    write_files(tmp_path, {**APP, "app/back/use.py": code})
    scan = usage.Usage(COMPONENTS, Locator([tmp_path]))
    assert scan.readers(["app.front.width", "app.front.config.size"]) == {"app.front.config.size": {"Back"}}


def test_what_might_be_read_from_an_unknown_object(tmp_path):
    code = "print(o.a, get('b'), f'is {o.c.real!r}', 'o.d too')  # o.e\no.f = 1\n"
    write_files(tmp_path, {**APP, "app/back/use.py": code})
    assert usage.Usage(COMPONENTS, Locator([tmp_path])).might_read(set("abcdef")) == {"a", "b", "c"}


def test_the_first_rule_that_applies_decides(read):
    use = "from app.front import config as c\nprint(c.marked, c.filed, c.exported, c.used)\n"
    files = {
        **APP,
        "app/front/config.py": "# configdoc: scope=component\nmarked = 1\nfiled = 1\nexported = 1\nused = 1\nplain = 1\n",
        "app/front/use.py": use,
        "app/back/use.py": use,
        "app/config.py": "from torch.utils._config_module import Config\nfrom app.front.config import exported, marked\n"
        "own = 1\n\n# Front-specific options\n\nfiled = Config(alias='app.front.config.filed')\n",
    }
    options = read(target="app.front.config", files=files, components=COMPONENTS, namespace="app.config")
    assert {name: (o.scope, o.scope_reason) for name, o in options.items()} == {
        "marked": ("component", "source"),
        "filed": ("component", "namespace"),
        "exported": ("cross-cutting", "namespace"),
        "used": ("cross-cutting", "usage"),
        "plain": ("component", "default"),
    }
    assert read(target="app.config", namespace="app.config")["own"].scope == "cross-cutting"


@pytest.mark.parametrize("name", ["old", "_old"])
def test_a_hidden_alias_hides_its_option_and_the_other_aliases(read, name):
    options = read(f"""
        from torch.utils._config_module import Config
        size = Config(default="hunter2")
        {name} = Config(alias="cfg.size")  #: :meta hide-value:
        older = Config(alias="cfg.size")
    """)
    assert options["older"].hidden
    assert "hunter2" not in repr(options)


def test_an_unparsable_file_is_reported_and_skipped(tmp_path):
    good = "from app.front import config\nprint(config.size)\n"
    write_files(tmp_path, {**APP, "app/back/bad.py": f"{good}def (: config.size\n", "app/front/use.py": good})
    reading = reading_of(tmp_path, "app.front.config", components=COMPONENTS)
    assert [(p.code, p.path, p.line) for p in reading.problems] == [("source", str(tmp_path / "app/back/bad.py"), 3)]
    assert reading.entries[0].option.read_by == ("Front",)


def test_a_rebuild_parses_only_what_changed(site, monkeypatch):
    use = "from app.front import config\nprint(config.size)\n"
    pages = {
        "docs/a.rst": "A\n=\n\n.. configdoc:: app.front.config\n",
        "docs/b.rst": "B\n=\n\n.. configdoc:: app.back.config\n",
    }
    site.configure(components=COMPONENTS).write({**APP, **pages, "app/front/use.py": use})
    assert site.build().status.count("scanning for readers of options... [100%]") == 1
    parsed, parse = [], usage.parse
    monkeypatch.setattr(usage, "parse", lambda text, path: parsed.append(path.name) or parse(text, path))

    build = site.write({"app/back/new.py": use}).build()
    assert (parsed, build.read) == (["new.py"], ["a"])
    assert "Cross-cutting because it is read by Back, Front" in build.facts("size", "a")

    assert site.write({"app/back/new.py": f"{use}# edited\n"}).build().read == []
    assert site.build().read == []
    assert parsed == ["new.py", "new.py"]
