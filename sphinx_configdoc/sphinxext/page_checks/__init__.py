"""Check the project's pages against its source, whichever directive wrote them."""
