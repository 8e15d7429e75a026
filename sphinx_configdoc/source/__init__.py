"""Find source files, and read their text and comments."""
