"""The ways in which a Django app declares its settings."""
