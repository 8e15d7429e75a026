"""Libraries that read a command line. `commands` and `parsers` hold what they have in common."""
