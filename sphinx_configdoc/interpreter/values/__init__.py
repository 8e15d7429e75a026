"""What the interpreter computes with: data, terms, objects and frames."""
