"""Accuracy runs that take too long to be topics. Each is a command of its own."""
