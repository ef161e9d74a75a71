"""Batches that halve whenever the device runs out of memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self, TypeVar

import torch

from classifier.engine.errors import EngineError
from oralsite.translation import gettext as _

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Batching:
    size: int

    @classmethod
    def for_scoring(cls, device: torch.device) -> Self:
        """Small batches stay in a CPU's cache; a GPU needs large ones to be busy."""
        return cls(64 if device.type == "cuda" else 8)

    def attempt(self, work: Callable[[list[slice]], Result], count: int) -> Result:
        """`work` gets the pieces of `count` items. It starts afresh with smaller ones if memory runs out."""
        while True:
            try:
                return work([slice(first, first + self.size) for first in range(0, count, self.size)])
            except torch.OutOfMemoryError:
                if min(self.size, count) == 1:
                    raise EngineError(
                        _("The GPU has too little memory for even one sample. Choose a smaller network.")
                    ) from None
            # Outside the handler, whose traceback holds on to the failed tensors.
            self.size = min(self.size, count) // 2
            torch.cuda.empty_cache()

    def map(
        self, work: Callable[[Sequence[Item]], Iterable[Result]], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Only one batch is held at a time, so `items` may decode as it goes."""
        remaining = iter(items)
        while batch := list(islice(remaining, self.size)):
            yield from self.attempt(
                lambda pieces: [r for one in pieces for r in work(batch[one])], len(batch)
            )
