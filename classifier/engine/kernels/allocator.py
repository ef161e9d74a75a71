"""Keep the memory of one training step for the next, in place of asking the system for it again."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

# The options of glibc's mallopt(3).
TRIM_THRESHOLD, MMAP_THRESHOLD, MMAP_MAX = -1, -3, -4
KEEPING = {MMAP_MAX: 0, TRIM_THRESHOLD: -1}
# Where glibc's own adjustments end, once a program has freed a large block.
USUAL = {MMAP_MAX: 2**16, MMAP_THRESHOLD: 2**25, TRIM_THRESHOLD: 2**26}


@contextmanager
def reusing_memory() -> Iterator[None]:
    """glibc maps each large tensor afresh, and clearing those pages takes a fifth of a step."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for option in KEEPING.items():
        libc.mallopt(*option)
    try:
        yield
    finally:
        for option in USUAL.items():
            libc.mallopt(*option)
        libc.malloc_trim(0)
