"""Dates, ages, telephone numbers and codes."""
