"""Libraries that read a command line. `commands` and `switches` hold what they have in common."""
