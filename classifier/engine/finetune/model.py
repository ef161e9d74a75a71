"""A fine-tuned network as it scores and explains samples: always in float32, and never augmented."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.engine.arrays import Pixels
from classifier.engine.backbones.catalogue import find_backbone
from classifier.engine.backbones.inputs import stacked
from classifier.engine.backbones.networks import FrozenNetwork, load_network
from classifier.engine.batching import Batching
from classifier.engine.finetune.batches import Preprocessing
from classifier.engine.finetune.network import Classifier
from classifier.engine.flops import count_flops
from classifier.engine.training import Explained, Model, Probabilities
from classifier.plans.recipes import Plan


def pretrained_for(plan: Plan, weights_folder: Path | None) -> FrozenNetwork:
    return load_network(find_backbone(plan.backbone, weights_folder), weights_folder=weights_folder)


@dataclass(frozen=True)
class FineTuned(Model):
    network: Classifier
    preprocessing: Preprocessing

    @classmethod
    def untrained(cls, plan: Plan, pretrained: FrozenNetwork, classes: int = 2, seed: int = 0) -> Self:
        torch.manual_seed(seed)
        preprocessing = Preprocessing(pretrained.backbone, pretrained.device, plan.size, plan.grey)
        return cls(Classifier(pretrained, plan.trains, classes), preprocessing)

    @property
    def classes(self) -> int:
        return self.network.head.out_features

    @property
    def initial_weights(self) -> str:
        return self.network.pretrained.weights_sha256

    def require_network(self, recorded: Mapping[str, str]) -> None:
        self.network.pretrained.require_as_recorded(recorded)

    @property
    def parameters(self) -> int:
        return sum(one.numel() for one in self.network.parameters())

    def flops(self, sample: Pixels) -> int:
        return count_flops(lambda: self.probabilities([sample]))

    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]:
        for logits, maps in self._through(samples, self.network.logits, self.network.class_maps):
            evidence = maps[..., 1] - maps[..., 0] if self.classes == 2 else maps
            yield from map(Explained, from_logits(logits), evidence)

    def probabilities(self, samples: Iterable[Pixels]) -> Probabilities:
        batches = self._through(samples, self.network.logits)
        return np.array([row for (logits,) in batches for row in from_logits(logits)])

    def _through(
        self, samples: Iterable[Pixels], *heads: Callable[[torch.Tensor], torch.Tensor]
    ) -> Iterator[list[NDArray[np.float32]]]:
        """For each batch, what each of `heads` makes of its feature maps."""
        preprocessing = self.preprocessing

        @torch.no_grad()
        def work(stack: torch.Tensor) -> list[torch.Tensor]:
            batch = preprocessing.inputs(preprocessing.upload(stack))
            features = self.network.eval().pretrained.forward(batch)
            return [head(features) for head in heads]

        stage = partial(stacked, side=preprocessing.side, device=preprocessing.device)
        return Batching.for_scoring(preprocessing.device).map(work, samples, stage)


def from_logits(logits: NDArray[np.float32]) -> Probabilities:
    """On the processor, since MPS has no float64."""
    return torch.from_numpy(logits).double().softmax(-1).numpy()
