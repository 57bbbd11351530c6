"""Ranking that needs no labels: concepts for a name, key phrases, and the nearest words."""
