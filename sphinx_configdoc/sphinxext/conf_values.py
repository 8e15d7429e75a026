"""Tell Sphinx of the settings. docs/settings.md is made from this file."""

from sphinx.application import Sphinx

#: Sphinx is to let any of these pass, since the extension checks each setting itself.
_ANY = (list, tuple, dict, str, type(None))


def register(app: Sphinx) -> None:
    """Add each field of `Settings` under its name in conf.py."""
    # --- Reading source ---

    #: Folders to search before ``sys.path``, relative to conf.py. A ``src`` folder inside one is searched too.
    app.add_config_value("configdoc_search_paths", [], "env", _ANY)

    #: How to read descriptions: ``auto``, ``rst``, ``myst`` or ``plain``. ``auto`` reads ``#:`` comments, docstrings
    #: and help that is plainly reST as reST, and all else as forgiving text.
    app.add_config_value("configdoc_markup", "auto", "env", _ANY)

    #: Names or globs of the options, and of the keys within dicts, whose values appear in no output.
    app.add_config_value("configdoc_hide_values", [], "env", _ANY)

    #: Names or globs whose values are published although they look secret. A request to hide wins.
    app.add_config_value("configdoc_show_values", [], "env", _ANY)

    #: Hints for the targets that no rule fits, such as ``{"shop.config": {"exclude": ["VERSION"]}}``. They hold for
    #: pages, checks and commands.
    app.add_config_value("configdoc_targets", {}, "env", _ANY)

    #: Calls that declare an option. Each key is a callee's dotted name or a glob. Its value gives the position or
    #: keyword of each fact: ``{"app.opt": {"name": 0, "default": 1, "description": "help"}}``.
    app.add_config_value("configdoc_factories", {}, "env", _ANY)

    #: Files written by ``configdoc history``, relative to conf.py. Entries then say which version added or changed
    #: them.
    app.add_config_value("configdoc_history", [], "env", _ANY)

    # --- Scopes ---

    #: The module that holds the project's cross-cutting options, often as aliases.
    app.add_config_value("configdoc_namespace", None, "env", _ANY)

    #: Each component's display name, with its packages: ``{"TorchDynamo": ["torch._dynamo"]}``. With two or more,
    #: their source is scanned to find who reads each option.
    app.add_config_value("configdoc_components", {}, "env", _ANY)

    # --- Pages ---

    #: What an entry is, unless its directive has ``:object-type:``. It is ``py:data``, ``confval``, or a type that the
    #: project registers.
    app.add_config_value("configdoc_object_type", "py:data", "env", _ANY)

    #: The address of a line of source, with ``{path}`` and ``{line}`` in it. ``linkcode_resolve`` is asked first.
    app.add_config_value("configdoc_source_url", None, "env", _ANY)

    # --- Checks ---

    #: Hand-written entries to check against the source. Each key is an object type, with the targets that its
    #: entries describe: ``{"setting": ["shop.defaults"]}``.
    app.add_config_value("configdoc_hand_written", {}, "env", _ANY)

    #: Markdown, reST or ``.env`` files to check against the targets of ``configdoc_targets``: paths or globs, relative
    #: to conf.py. They need not be pages of the build.
    app.add_config_value("configdoc_pages", [], "env", _ANY)

    #: Modules whose existing ``autodata`` and ``automodule`` entries get their real descriptions and have their
    #: typed annotations checked.
    app.add_config_value("configdoc_autodoc_modules", [], "env", _ANY)

    #: What to warn about when an option lacks it: ``description``, ``group``, ``scope`` or ``entry``. With
    #: ``declaration``, a hand-written entry that no target declares gets a warning too.
    app.add_config_value("configdoc_require", [], "env", _ANY)
