"""Read a target a second time without its secrets, so that nothing is computed from them."""
