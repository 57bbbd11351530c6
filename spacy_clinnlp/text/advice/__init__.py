"""Recommendations: which exam is advised, when, and for which finding."""
