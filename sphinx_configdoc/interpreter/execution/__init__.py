"""Running code. Its parts call each other, as statements, calls and imports do in Python."""
