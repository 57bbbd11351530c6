"""Settings for a process that is all our own: a command or its worker. A library call changes none."""

import atexit
import gc
import warnings

# More than a batch's rows, which are freed by their reference counts before the collector would visit them.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def own_process() -> None:
    # A user of a command has no use for the line of source that gave a warning.
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    # At Python's own pace, the garbage collector spends much of a run going over spaCy and the rules.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # At exit it would go over every object, to free what the system is about to take back.
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
