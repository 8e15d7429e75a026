project = "Kiln"
extensions = ["myst_parser", "sphinx_configdoc"]
myst_enable_extensions = ["colon_fence"]
exclude_patterns = ["_build", "published", "releases", "src", "torch"]
html_theme = "furo"
html_title = "Kiln settings"

configdoc_search_paths = ["src"]
configdoc_namespace = "kiln.config"
configdoc_components = {"Loader": ["kiln.load"], "Renderer": ["kiln.render"], "Publisher": ["kiln.publish"]}
configdoc_factories = {"kiln.support.alias": {"alias_of": 0, "deprecated": "deprecated"}}
configdoc_hide_values = ["*_token"]
configdoc_history = ["cache-history.json"]
configdoc_source_url = "https://example.org/kiln/{path}#L{line}"
