"""Python's syntax: a handler for each kind of statement and expression."""
