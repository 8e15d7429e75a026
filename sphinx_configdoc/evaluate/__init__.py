"""A small interpreter that works out values from syntax trees, for every environment at once.

Plain data is held as real Python values. Whatever depends on the environment, or cannot be known, is a `Term`.
docs/architecture.md explains the design.
"""
