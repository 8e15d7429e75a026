"""Draw entries, references and lists as nodes, and write their HTML."""
