"""Matching a mention to the concepts of a vocabulary."""
