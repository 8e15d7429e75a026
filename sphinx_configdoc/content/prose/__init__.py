"""Read the structure of a description."""
