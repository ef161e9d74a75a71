"""Batches that halve whenever the device runs out of memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

import torch
from numpy.typing import NDArray

from classifier.engine.devices import free_memory, is_out_of_memory
from classifier.engine.errors import EngineError
from oralsite.translation import gettext as _

Item = TypeVar("Item")
Result = TypeVar("Result")

SCORING_SIZES = {"cpu": 8, "mps": 32, "cuda": 64}


@dataclass
class Batching:
    size: int
    overlaps: bool = False  # the device works by itself, so the next batch can be prepared meanwhile

    @classmethod
    def for_scoring(cls, device: torch.device) -> Self:
        """Small batches stay in a CPU's cache; a GPU needs large ones to be busy."""
        return cls(SCORING_SIZES[device.type], overlaps=device.type != "cpu")

    def attempt(self, work: Callable[[list[slice]], Result], count: int) -> Result:
        """`work` gets the pieces of `count` items. It starts afresh with smaller ones if memory runs out."""
        while True:
            try:
                return work([slice(first, first + self.size) for first in range(0, count, self.size)])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if min(self.size, count) == 1:
                    raise EngineError(
                        _("The GPU has too little memory for even one sample. Choose a smaller network.")
                    ) from None
            # Outside the handler, whose traceback holds on to the failed tensors.
            self.size = min(self.size, count) // 2
            free_memory()

    def map(
        self,
        work: Callable[[Any], Sequence[torch.Tensor]],
        items: Iterable[Item],
        stage: Callable[[list[Item]], Any] = list,
    ) -> Iterator[list[NDArray[Any]]]:
        """What `work` gives for each batch, as arrays. `items` may decode as it goes.

        `stage` prepares a batch on the processor, and `work` gets slices of that. A GPU is waited for only
        once the next batch is ready, and has begun on that before the caller gets the results.
        """
        remaining = iter(items)
        running: list[Sequence[torch.Tensor]] = []
        while batch := list(islice(remaining, self.size)):
            ready = stage(batch)
            finished, running = _fetched(running), []
            running = self.attempt(partial(_on_pieces, work, ready), len(batch))
            if not self.overlaps:
                finished, running = _fetched(running), []
            yield from finished
        yield from _fetched(running)


def _on_pieces(work: Callable[[Any], Result], batch: Any, pieces: list[slice]) -> list[Result]:
    return [work(batch[piece]) for piece in pieces]


def _fetched(results: list[Sequence[torch.Tensor]]) -> list[list[NDArray[Any]]]:
    return [[tensor.cpu().numpy() for tensor in one] for one in results]
