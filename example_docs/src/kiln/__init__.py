"""A made-up site generator. Only its configuration is worked out."""
