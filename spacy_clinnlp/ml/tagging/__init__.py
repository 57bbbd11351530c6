"""One sequence tagger, and the features with which it finds chunks, POS tags and sentence roles."""
