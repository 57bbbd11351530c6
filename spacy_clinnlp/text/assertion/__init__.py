"""Negation, uncertainty, the past, conditions and relatives: cues, their scopes and what they cover."""
