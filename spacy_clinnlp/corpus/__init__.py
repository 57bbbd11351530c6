"""Annotated corpora, read for training and scoring."""
