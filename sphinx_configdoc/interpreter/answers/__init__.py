"""What a finished term says: its value in an environment, its default, its variables."""
