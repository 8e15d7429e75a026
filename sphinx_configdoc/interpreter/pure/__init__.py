"""The only real Python that ever touches the documented code's data."""
