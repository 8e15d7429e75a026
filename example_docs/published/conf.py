import os

project = "Published packages"
extensions = ["sphinx_configdoc"]
html_theme = "furo"

configdoc_search_paths = [os.environ["PUBLISHED_SOURCES"]]


def setup(app):
    """Let a page name a data file of a package as `SOURCES/dask/dask.yaml`."""

    def fill_in(app, docname, source):
        source[0] = source[0].replace("SOURCES/", os.path.relpath(configdoc_search_paths[0], app.srcdir) + "/")

    app.connect("source-read", fill_in)
