"""Batches that must stay whole: batch normalisation would give another result on their pieces."""

from collections.abc import Callable

import torch
from torch.nn.modules.batchnorm import _BatchNorm

from classifier.engine.devices import free_memory, is_out_of_memory
from classifier.engine.errors import EngineError
from classifier.engine.finetune.network import Classifier
from oralsite.translation import gettext as _


def batch_statistics(network: Classifier) -> list[torch.Tensor]:
    """Those of the layers that now normalise by their batch. A frozen layer does not."""
    layers = (one for one in network.modules() if isinstance(one, _BatchNorm) and one.training)
    return [statistic for layer in layers for statistic in layer.buffers()]


class WholeBatches:
    """When memory runs out, the backward pass computes activations again, in place of keeping them."""

    def __init__(self, network: Classifier, size: int) -> None:
        self.network, self.size, self.statistics = network, size, batch_statistics(network)
        self.recomputing = False

    def gradient(self, loss_of_batch: Callable[[], torch.Tensor]) -> torch.Tensor:
        """However often the batch passes through, the running statistics count it once."""
        before = self._copies()
        while True:
            try:
                return self._attempt(loss_of_batch)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if self.recomputing or not self._start_recomputing():
                    raise EngineError(
                        _(
                            "The GPU has too little memory for batches of %(size)d. This network normalises "
                            "each batch, so splitting one would change the result. Choose a smaller "
                            "batch size."
                        )
                        % {"size": self.size}
                    ) from None
            # Outside the handler, whose traceback holds on to the failed tensors.
            self._restore(before)
            free_memory()

    def _attempt(self, loss_of_batch: Callable[[], torch.Tensor]) -> torch.Tensor:
        self.network.zero_grad()
        loss = loss_of_batch()
        counted_once = self._copies() if self.recomputing else None
        loss.backward()
        if counted_once:
            self._restore(counted_once)
        return loss.detach()

    def _start_recomputing(self) -> bool:
        try:
            self.network.trunk.set_grad_checkpointing(True)
        except AssertionError:  # how timm says that an architecture cannot
            return False
        self.recomputing = True
        return True

    def _copies(self) -> list[torch.Tensor]:
        return [one.clone() for one in self.statistics]

    def _restore(self, copies: list[torch.Tensor]) -> None:
        for statistic, copy in zip(self.statistics, copies, strict=True):
            statistic.copy_(copy)
