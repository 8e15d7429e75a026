import os

project = "Published packages"
extensions = ["sphinx_configdoc"]
html_theme = "furo"

configdoc_search_paths = [os.environ["PUBLISHED_SOURCES"]]
