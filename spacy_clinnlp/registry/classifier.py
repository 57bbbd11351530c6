"""The factory of the text classifier, and the functions that its configs name."""
