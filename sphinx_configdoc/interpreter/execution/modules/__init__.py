"""Imports: which modules are read, and how much of each one runs."""
