"""Learners, features and metrics."""
