"""Turn a target into frozen records. Nothing that leaves this package holds a syntax tree or a frame."""
