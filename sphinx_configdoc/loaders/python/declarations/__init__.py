"""Recognise the calls that declare an option, and read their arguments."""
