"""Decode the next samples on other threads while the present ones are used. It needs no torch."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Result = TypeVar("Result")

MAX_THREADS = 16
AHEAD = 4  # results for each thread


def read_ahead(reads: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """Each one's result or error, in order. Only a few are held at once.

    `reads` is iterated on the caller's thread, and may query the database. What it yields must not.
    """
    threads = reading_threads()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="read-ahead")
    pending: deque[Future[Result]] = deque()
    try:
        for read in reads:
            # The context holds the language of error messages.
            pending.append(pool.submit(copy_context().run, read))
            if len(pending) >= AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def reading_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)
