"""The headings of a report or note: what they are called, where they stand, and how they nest."""
