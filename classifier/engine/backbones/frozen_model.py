"""A small head on a frozen network: what the models of fields and of whole slides have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from classifier.engine.arrays import Pixels
from classifier.engine.backbones.catalogue import find_backbone
from classifier.engine.backbones.networks import FrozenNetwork, load_network
from classifier.engine.flops import count_flops
from classifier.engine.training import Model
from classifier.plans.recipes import Plan


class Head(Protocol):
    @property
    def size(self) -> int: ...

    @property
    def multiplications(self) -> int: ...


@dataclass(frozen=True)
class FrozenModel(Model):
    network: FrozenNetwork
    head: Head

    @property
    def initial_weights(self) -> str:
        return self.network.weights_sha256

    def require_network(self, recorded: Mapping[str, str]) -> None:
        self.network.require_as_recorded(recorded)

    @property
    def parameters(self) -> int:
        return sum(one.numel() for one in self.network.model.parameters()) + self.head.size

    def flops(self, sample: Pixels) -> int:
        return count_flops(lambda: list(self.network.features([sample]))) + 2 * self.head.multiplications


def frozen_network(plan: Plan, folder: Path | None) -> FrozenNetwork:
    network = load_network(find_backbone(plan.backbone, folder), weights_folder=folder)
    return network.seen_as(plan.pooling, plan.views)
