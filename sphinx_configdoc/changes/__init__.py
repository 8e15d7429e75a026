"""Compare releases of a target."""
