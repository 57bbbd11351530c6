"""The error that is raised for bad input."""


class InputError(ValueError):
    """A file, rule or setting that the user can mend. The message is one line and holds no report text."""
