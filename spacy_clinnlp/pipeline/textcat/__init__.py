"""The text classifier, and what it reads from Docs."""
