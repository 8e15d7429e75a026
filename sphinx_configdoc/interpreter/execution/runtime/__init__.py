"""What Python does with values: names, attributes, items, methods and calls."""
