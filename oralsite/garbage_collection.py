"""Keep Python's garbage collector from walking every loaded module again and again."""

import atexit
import gc


def collect_less() -> None:
    """For a process that is starting. Full collections took a quarter of the time of importing torch."""
    gc.set_threshold(700, 10, 1000)
    atexit.register(gc.freeze)
