"""Libraries that read a command line. `commands` and `argparse` hold what they have in common."""
