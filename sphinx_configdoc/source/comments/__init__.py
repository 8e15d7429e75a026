"""Read descriptions, headings and markers from comments and docstrings."""
