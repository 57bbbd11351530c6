"""The components that run the sequence tagger: chunks and sentence roles."""
