"""Shortcuts to the settings that most sites change."""

from kiln.support import alias

verbose = alias("kiln.load.config.verbose")
language = alias("kiln.render.config.language")
