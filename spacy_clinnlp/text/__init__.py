"""Algorithms on words and strings. Nothing here knows of a Doc."""
