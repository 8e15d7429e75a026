"""Recognise secrets, and keep them out of all that is published."""
