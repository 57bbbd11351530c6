"""Whole jobs, and the one engine that takes their reports to analyses."""
