"""A fine-tuned network as it scores and explains samples: always in float32, and never augmented."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch

from classifier.engine.arrays import Pixels
from classifier.engine.backbones.catalogue import find_backbone
from classifier.engine.backbones.networks import FrozenNetwork, load_network
from classifier.engine.batching import Batching
from classifier.engine.finetune.batches import Preprocessing
from classifier.engine.finetune.decoded import square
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
        return Batching.for_scoring(self.preprocessing.device).map(self._explained, samples)

    @torch.no_grad()
    def probabilities(self, samples: Iterable[Pixels]) -> Probabilities:
        batching = Batching.for_scoring(self.preprocessing.device)
        return np.array(list(batching.map(lambda batch: self._scored(self._features(batch)), samples)))

    @torch.no_grad()
    def _explained(self, samples: Sequence[Pixels]) -> list[Explained]:
        features = self._features(samples)
        maps = self.network.class_maps(features).cpu().numpy()
        evidence = maps[..., 1] - maps[..., 0] if self.classes == 2 else maps
        return [Explained(*pair) for pair in zip(self._scored(features), evidence, strict=True)]

    def _features(self, samples: Sequence[Pixels]) -> torch.Tensor:
        stack = np.stack([square(sample, self.preprocessing.side) for sample in samples])
        return self.network.eval().pretrained.forward(
            self.preprocessing.inputs(self.preprocessing.upload(stack))
        )

    def _scored(self, features: torch.Tensor) -> Probabilities:
        return self.network.logits(features).double().softmax(-1).cpu().numpy()
