"""Decide which options are cross-cutting, and find who reads them."""
