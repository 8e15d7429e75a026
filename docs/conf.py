project = "sphinx-configdoc"
extensions = ["myst_parser", "sphinx_configdoc"]
myst_heading_anchors = 2
exclude_patterns = ["_build"]
html_theme = "furo"
html_title = project

configdoc_search_paths = [".."]
configdoc_require = ["description"]
configdoc_targets = {"sphinx_configdoc.model.settings:Settings": {"key_prefix": "configdoc_"}}
