"""From a corpus to a model that a colleague can install: the spaCy project's files and steps."""
