"""Plain data: options, entries, problems, settings and limits, and the files that store them."""
