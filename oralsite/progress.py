from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import TypeVar

# Called with the share that is done (0 to 1) and a few words on what is under way.
Progress = Callable[[float, str], None]
Item = TypeVar("Item")


def no_progress(share: float, message: str) -> None:
    """For callers with nobody watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Let one stage report 0 to 1 while it fills `start` to `end` of the whole."""
    return lambda share, message: progress(start + share * (end - start), message)


def one_by_one(
    items: Collection[Item], progress: Progress, text: str
) -> Iterator[tuple[Item, Callable[[float], None]]]:
    """Each item, with a way to report the share of it that is done. `text` names `number` and `total`."""

    def report(done: int, share: float) -> None:
        progress((done + share) / len(items), text % {"number": done + 1, "total": len(items)})

    for done, item in enumerate(items):
        report(done, 0)
        yield item, partial(report, done)
