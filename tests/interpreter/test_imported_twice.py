"""A module that several branches import runs once in any real process."""

import pytest
from against_python import assert_never_different
from support import reading_of, write_files

from sphinx_configdoc import ConfigDocError

PROD = "from base import *\n"
EITHER = "import os\nif os.getenv('B'):\n    {before}\n    from prod import *\nelse:\n    from base import *\n"
LATER = "import os\nif os.getenv('B'):\n    {before}\n    import prod\nfrom base import *\n"
EITHER_BY_PLATFORM = EITHER.replace("os.getenv('B')", "os.name == 'nt'")
LATER_BY_PLATFORM = LATER.replace("os.getenv('B')", "os.name == 'nt'")
BASES = {
    "a decorator": "R = []\ndef note(f):\n    R.append(f.__name__)\n    return f\n@note\ndef job(): pass",
    "a subclass hook": "R = []\nclass P:\n    def __init_subclass__(cls): R.append(1)\nclass Q(P): pass",
    "a class body": "R = []\nclass P:\n    R.append(1)",
    "a list that a class shares": "R = []\nclass P:\n    items = R\nP.items.append(1)",
    "a list as a default": "R = []\ndef add(into=R): into.append(1)\nadd()",
    "a changed class": "class P:\n    n = 0\nP.n += 1\nR = P.n",
    "a cache": "import functools\n@functools.cache\ndef f(): return []\nf().append(1)\nR = list(f())",
    "a variable in a class": "import os\nclass P:\n    text = os.getenv('A', 'none')\nR = P.text",
    "a function defined twice": "def f(): return 1\nR = f()\ndef f(): return 2",
}


@pytest.mark.parametrize("before", ["pass", "os.environ['A'] = '1'"])
@pytest.mark.parametrize("head", ["", "from paths import ROOT\n"])
@pytest.mark.parametrize("layout", [EITHER, LATER], ids=["either", "later"])
@pytest.mark.parametrize("title", BASES)
def test_each_branch_sees_one_run(title, layout, head, before):
    files = {"paths.py": "ROOT = 1", "base.py": head + BASES[title], "prod.py": PROD}
    options = assert_never_different({**files, "cfg.py": layout.format(before=before)}, must_run=True)
    assert options["R"].default is not None


def test_a_branch_may_change_what_the_module_reads():
    files = {"paths.py": "ROOT = 'dev'", "base.py": "import paths\nR = paths.ROOT", "prod.py": PROD}
    source = EITHER.format(before="import paths; paths.ROOT = 'prod'")
    assert assert_never_different({**files, "cfg.py": source}, must_run=True)["R"].default == "'dev'"


def test_a_branch_does_not_see_the_names_of_another():
    base = "import os\nR = globals().get('LATE', 0)\nLATE = 1"
    source = EITHER.format(before="os.environ['A'] = '1'")
    options = assert_never_different({"base.py": base, "prod.py": PROD, "cfg.py": source}, must_run=True)
    assert options["LATE"].default == "1"


@pytest.mark.parametrize("target", ["cfg:Server", "cfg:server", "cfg:TABLE"])
@pytest.mark.parametrize("head", ["PORT = 80", "from paths import PORT"])
@pytest.mark.parametrize("layout", [EITHER, LATER], ids=["either", "later"])
def test_its_objects_are_targets(read, layout, head, target):
    base = f"{head}\nclass Server:\n    port = PORT\nserver = Server()\nTABLE = {{'port': PORT}}"
    files = {"paths.py": "PORT = 80", "base.py": base, "prod.py": PROD}
    assert read(layout.format(before="pass"), target=target, files=files)["port"].default == "80"


SERVERS = {
    "plain": "class Server:\n    port = paths.PORT",
    "inherited": "class Base:\n    port = paths.PORT\nclass Server(Base): pass",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass Server:\n    port: int = paths.PORT",
    "pydantic": "import pydantic\nclass Server(pydantic.BaseModel):\n    port: int = pydantic.Field(paths.PORT, gt=0)",
    "instance": "class Kind:\n    port = paths.PORT\nServer = Kind()",
    "function": "def Server(given=paths.PORT): return {'port': given}",
}


@pytest.mark.parametrize("layout", [EITHER_BY_PLATFORM, LATER_BY_PLATFORM], ids=["either", "later"])
@pytest.mark.parametrize("kind", SERVERS)
def test_the_platform_may_choose_between_equal_copies(read, kind, layout):
    files = {"paths.py": "PORT = 80", "base.py": f"import paths\n{SERVERS[kind]}", "prod.py": PROD}
    assert read(layout.format(before="pass"), target="cfg:Server", files=files)["port"].default == "80"


@pytest.mark.parametrize("layout", [EITHER_BY_PLATFORM, LATER_BY_PLATFORM], ids=["either", "later"])
@pytest.mark.parametrize("kind", SERVERS)
def test_copies_that_differ_by_platform_are_refused(read, kind, layout):
    files = {"paths.py": "PORT = 80", "base.py": f"import paths\n{SERVERS[kind]}", "prod.py": PROD}
    with pytest.raises(ConfigDocError, match="a condition chooses"):
        read(layout.format(before="import paths; paths.PORT = 90"), target="cfg:Server", files=files)


def test_a_class_inside_a_copy_is_a_target(read):
    base = "import paths\nclass App:\n    class Server:\n        port = paths.PORT"
    files = {"paths.py": "PORT = 80", "base.py": base, "prod.py": PROD}
    source = LATER_BY_PLATFORM.format(before="pass")
    assert read(source, target="cfg:App.Server", files=files)["port"].default == "80"


def test_a_class_that_a_condition_chooses_is_refused_with_the_remedy(read):
    source = "import os\nif os.getenv('B'):\n    from prod import Server\nelse:\n    from dev import Server"
    files = {"prod.py": "class Server:\n    port = 80", "dev.py": "class Server:\n    port = 8000"}
    with pytest.raises(ConfigDocError, match="a condition chooses the class Server in cfg; name a class where"):
        read(source, target="cfg:Server", files=files)


def test_the_expression_is_the_one_that_applies_by_default(tmp_path):
    base = "import os\nif os.getenv('A'):\n    N = 1 + 1\nelse:\n    N = 2 + 2\n"
    write_files(tmp_path, {"base.py": base, "prod.py": PROD, "cfg.py": LATER.format(before="pass")})
    (option,) = reading_of(tmp_path).config().options
    assert (option.expression, option.default) == ("2 + 2", "4")


def test_a_value_that_both_branches_import_does_not_depend_on_their_variable(read):
    files = {"base.py": "import os\nROOT = os.getcwd()", "prod.py": PROD}
    assert read(EITHER.format(before="pass"), files=files)["ROOT"].env == ()
