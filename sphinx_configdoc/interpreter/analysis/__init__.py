"""What a finished term says: its value in an environment, its default and its variables."""
