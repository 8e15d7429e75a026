"""Write options as Markdown and as .env files, and keep such files up to date."""
