"""Text for people and programs outside Sphinx: dumps, exports, findings and differences."""
