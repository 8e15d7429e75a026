"""Run pairs of whole builds side by side, and print the median ratios of their CPU time and peak memory.

Name some of the cases to run only those. Linux or macOS; the `filter` case needs Chromium on PATH.
"""

import functools
import importlib.util
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = int(os.environ.get("ROUNDS", "7"))
OURS = "extensions = ['sphinx_configdoc']\nconfigdoc_search_paths = ['..']\n"
AUTODOC = "import sys; sys.path.insert(0, '..')\nextensions = ['sphinx.ext.autodoc']\n"
AUTOAPI = "extensions = ['autoapi.extension']\nautoapi_dirs = ['../shop']\n"
COMPONENTS = "configdoc_components = {'D': ['torch._dynamo'], 'I': ['torch._inductor'], 'F': ['torch._functorch']}\n"
#: The options that PyTorch's hand-written page lists one by one, after an `automodule`.
BY_HAND = (
    *("dynamic_shapes", "assume_static_by_default", "automatic_dynamic_shapes", "recompile_limit"),
    *("accumulated_recompile_limit", "verbose", "capture_scalar_outputs", "capture_dynamic_output_shape_ops"),
    *("suppress_errors", "verify_correctness", "log_file_name"),
)
#: The published targets that cost most, each with the release that holds them.
SLOWEST = (
    ("bokeh==3.9.2", "bokeh.document.config:DocumentConfig"),
    ("bokeh==3.9.2", "bokeh.models.axes:Axis"),
    ("bokeh==3.9.2", "bokeh.models.map_plots:GMapOptions"),
    ("bokeh==3.9.2", "bokeh.models.plots:Plot"),
    ("bokeh==3.9.2", "bokeh.models.tools:BoxSelectTool"),
    ("bokeh==3.9.2", "bokeh.models.tools:WheelZoomTool"),
    ("bokeh==3.9.2", "bokeh.plotting._figure:FigureOptions"),
    ("django-allauth==65.23.2", "allauth.account.app_settings:AppSettings"),
    ("matplotlib==3.11.2", "matplotlib.rcsetup:_DEFINITION"),
    ("octoprint==1.11.8", "octoprint.schema.config.api:ApiConfig"),
    ("pytensor==3.4.1", "pytensor.configdefaults"),
    ("pytorch-lightning==2.6.6", "pytorch_lightning.trainer.trainer:Trainer"),
    ("streamlit==1.69.0", "streamlit.config"),
    ("torch==2.13.0", "torch._inductor.cpp_builder:CppTorchOptions"),
    ("transformers==5.27.1", "transformers.models.albert.configuration_albert:AlbertConfig"),
    ("transformers==5.27.1", "transformers.models.glm5_next.modular_glm5_next:Glm5NextConfig"),
    ("transformers==5.27.1", "transformers.models.t5gemma2.modular_t5gemma2:T5Gemma2Config"),
    ("transformers==5.27.1", "transformers.training_args:TrainingArguments"),
)
SCRATCH = tempfile.TemporaryDirectory()
#: Where those releases are unpacked. Name a folder to keep them between runs.
PACKAGES = Path(os.environ.get("PACKAGES", SCRATCH.name))


def project(conf, body, files=None):
    root = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for name, text in {"docs/conf.py": conf, "docs/index.rst": f"Title\n=====\n\n{body}\n", **(files or {})}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def measure(root, arguments, worst=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], cwd=root, env=environment, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) > worst:
        sys.exit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def build(root):
    def run():
        shutil.rmtree(root / "html", ignore_errors=True)
        return measure(root, ["-m", "sphinx", "-q", "docs", "html"])

    return run


def command(root, *arguments):
    return lambda: measure(root, arguments, worst="check" in arguments)


def compare(title, work, beside, rounds=ROUNDS):
    work(), beside()  # compile the bytecode of both
    # Each side goes first half of the time, so that a drift in the machine's speed favours neither.
    pairs = [(work(), beside()) if n % 2 else (beside(), work())[::-1] for n in range(rounds)]
    cpu, memory = (statistics.median(ours[n] / theirs[n] for ours, theirs in pairs) for n in (0, 1))
    seconds = [statistics.median(pair[side][0] for pair in pairs) for side in (0, 1)]
    print(f"{title}: CPU {cpu:.2f}, memory {memory:.2f} ({seconds[0]:.2f} s beside {seconds[1]:.2f} s)", flush=True)


def options(count):
    source = "".join(f"#: How many of kind {n} to keep, counted per *shop*.\noption_{n} = {n}\n" for n in range(count))
    return {"shop/__init__.py": "", "shop/config.py": source}


def pages(count):
    text = "Page {0}\n==========\n\nSet ``option_{1}`` or SHOP_{1}_SIZE.\n\n"
    text += "Part\n----\n\nMore on option_{1} and THING_{0}.\n"
    return {f"docs/page{n}.rst": text.format(n, n % 100) for n in range(count)}


def torch():
    entries = "".join(f".. autodata:: torch._dynamo.config.{name}\n   :annotation: = 0\n\n" for name in BY_HAND)
    by_hand = (
        f".. automodule:: torch._dynamo.config\n   :members:\n   :undoc-members:\n   :show-inheritance:\n\n{entries}"
    )
    compare(
        "torch page / autodoc",
        build(project(OURS, ".. configdoc:: torch._dynamo.config")),
        build(project(AUTODOC, by_hand)),
    )


def scan():
    root = project(COMPONENTS, "")
    dump = command(root, "-m", "sphinx_configdoc", "dump", "torch._dynamo.config", "-c", "docs")
    compare("dump with readers / import", dump, command(root, "-c", "import torch._dynamo.config"))


def readers():
    modules = ("torch.compiler.config", "torch._dynamo.config", "torch._inductor.config", "torch._functorch.config")
    files = {f"docs/{name}.rst": f"Page\n====\n\n.. configdoc:: {name}\n" for name in modules}
    conf = f"{OURS}configdoc_namespace = 'torch.compiler.config'\n"
    sites = (build(project(conf + more, ".. toctree::\n   :glob:\n\n   *", files)) for more in (COMPONENTS, ""))
    compare("torch site with readers / without", *sites)


def check():
    run = command(project("", ""), "-m", "sphinx_configdoc", "check", "torch._inductor.config")
    print(f"check of 607 options: {statistics.median(run()[0] for _ in range(ROUNDS + 1)):.2f} s")


def history():
    settings = Path(importlib.util.find_spec("django").origin).parent / "conf/global_settings.py"
    root = project("", "", {"cfg.py": settings.read_text(encoding="utf-8")})
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    subprocess.run([*git, "init", "-q"], cwd=root, check=True)
    for number in range(50):
        with (root / "cfg.py").open("a", encoding="utf-8") as file:
            file.write(f"OPTION_{number} = {number}\n")
        for step in (["add", "cfg.py"], ["commit", "-qm", "Release"], ["tag", f"v1.{number}"]):
            subprocess.run([*git, *step], cwd=root, check=True)
    run = command(root, "-m", "sphinx_configdoc", "history", "cfg", "--tags", "v*")
    print(f"history of Django's settings over 50 tags: {statistics.median(run()[0] for _ in range(3)):.2f} s")


def unpacked(release):
    folder = PACKAGES / release
    if not folder.exists():
        unpack = ["--no-deps", "--no-compile", "--ignore-requires-python", "--target", folder]  # it is never imported
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", *unpack, release], check=True)
    return folder


def slowest():
    empty = build(project("", ""))
    for release, target in SLOWEST:
        folder = unpacked(release)
        root = project("", "")
        # A target that is refused has been read all the same.
        dump = functools.partial(measure, root, ["-m", "sphinx_configdoc", "dump", target, "--path", folder], worst=2)
        compare(f"{target} / empty project", dump, empty)


def lookups():
    folder = unpacked("litellm==1.115.1")
    root = project("", "")
    parse_all = f"import ast, pathlib\nfor f in pathlib.Path({str(folder)!r}).rglob('*.py'): ast.parse(f.read_bytes())"
    dump = command(root, "-m", "sphinx_configdoc", "dump", "litellm:@env", "--path", folder)
    compare("litellm:@env / ast.parse of its files", dump, command(root, "-c", parse_all))
    print(f"litellm:@env: {dump()[1]:.0f} MiB")


def thousand():
    ours = build(project(OURS, ".. configdoc:: shop.config", options(1000)))
    compare(
        "1,000 options / automodule",
        ours,
        build(project(AUTODOC, ".. automodule:: shop.config\n   :members:", options(1000))),
    )
    compare("1,000 options / sphinx-autoapi", ours, build(project(AUTOAPI, ".. toctree::", options(1000))))


def growth():
    large, small = (build(project(OURS, ".. configdoc:: shop.config", options(n))) for n in (10_000, 1000))
    compare("10,000 options / 1,000", large, small)


def data_files():
    """Ten times the options may cost at most twelve times the time."""
    files = {
        "d.yaml": lambda count: "".join(f"t{n}:\n  # How many.\n  size: {n}\n" for n in range(count)),
        "d.toml": lambda count: "".join(f"[t{n}]\n# How many.\nsize = {n}\n" for n in range(count)),
        "d.ini": lambda count: "".join(f"[t{n}]\n# How many.\nsize = {n}\n" for n in range(count)),
        "d.json": lambda count: json.dumps({f"t{n}": {"size": n} for n in range(count)}, indent=1),
        "schema.json": lambda count: json.dumps({"properties": {f"o{n}": {"default": n} for n in range(count)}}),
    }
    for (name, text), kind in itertools.product(files.items(), ("markdown", "sample", "schema")):
        dump = ("-m", "sphinx_configdoc", "dump", name, "--format", kind)
        large, small = (command(project("", "", {name: text(count)}), *dump) for count in (10_000, 1000))
        compare(f"{kind} of {name}, 10,000 options / 1,000", large, small)


def index():
    # Without a toctree, which Sphinx itself renders in quadratic time.
    body = ".. configdoc:: shop.config\n\n.. configdoc-index::"
    large, small = (build(project(OURS, body, options(100) | pages(n))) for n in (1000, 100))
    compare("index over 1,000 pages / 100", large, small)


def unused():
    enabled, absent = (build(project(conf, "", pages(200))) for conf in (OURS, ""))
    compare("enabled but unused / absent", enabled, absent, rounds=4 * ROUNDS)  # the margin is narrow


def filtering():
    from playwright.sync_api import sync_playwright

    root = project(f"{OURS}html_theme = 'pydata_sphinx_theme'", ".. configdoc:: torch._inductor.config")
    build(root)()
    keystroke = """async (text) => {
        const box = document.querySelector(".configdoc-filter input");
        await new Promise((done) => setTimeout(done, 300));
        const start = performance.now();
        box.value = text;
        box.dispatchEvent(new Event("input", {bubbles: true}));
        document.body.offsetHeight;  // include the layout
        return performance.now() - start;
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((root / "html/index.html").as_uri())
        page.focus(".configdoc-filter input")
        word = "cudagraph"
        for title, sizes in (("typing", range(1, len(word) + 1)), ("deleting", range(len(word) - 1, -1, -1))) * 2:
            times = [page.evaluate(keystroke, word[:size]) for size in sizes]
            print(f"filter, {title}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


MEASURED = (torch, scan, readers, check, history, slowest, lookups, thousand, growth, data_files, index, unused)
CASES = {case.__name__: case for case in MEASURED} | {"filter": filtering}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        CASES[name]()
