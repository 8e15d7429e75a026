"""Work out the facts of each listed option."""
