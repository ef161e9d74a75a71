from collections.abc import Callable

# Called with the share that is done (0 to 1) and a few words on what is under way.
Progress = Callable[[float, str], None]


def no_progress(share: float, message: str) -> None:
    """For callers with nobody watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Let one stage report 0 to 1 while it fills `start` to `end` of the whole."""
    return lambda share, message: progress(start + share * (end - start), message)
