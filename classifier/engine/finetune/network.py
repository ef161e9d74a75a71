"""A pretrained backbone under a new dense head."""

from contextlib import nullcontext

import timm
import torch
from timm.models import group_parameters
from torch import nn

from classifier.engine.backbones.cam import grad_cam
from classifier.engine.backbones.networks import FrozenNetwork
from classifier.engine.kernels.winograd import use_winograd
from classifier.plans.recipes import Trains


class Classifier(nn.Module):
    """It thaws part of `pretrained` and changes that in place, so such a training needs its own."""

    def __init__(self, pretrained: FrozenNetwork, trains: Trains, classes: int) -> None:
        super().__init__()
        self.pretrained, self.trunk = pretrained, pretrained.model
        # VGG flattens its last maps into two dense layers, where the others take their mean.
        self.pooled = not isinstance(self.trunk, timm.models.VGG)
        width = pretrained.feature_width if self.pooled else self.trunk.head_hidden_size
        # Made on the CPU, so that a seed gives the same start on every device.
        self.head = nn.Linear(width, classes).to(pretrained.device)
        use_winograd(self.trunk)
        self.trunk.requires_grad_(trains is Trains.ALL)
        if trains is Trains.LATE:
            stages = group_parameters(self.trunk, self.trunk.group_matcher(coarse=True), return_values=True)
            for stage in sorted(stages)[(len(stages) + 1) // 2 :]:
                for parameter in stages[stage]:
                    parameter.requires_grad_(True)

    def train(self, mode: bool = True) -> "Classifier":
        """A frozen layer keeps its running statistics too, and drops nothing out."""
        super().train(mode)
        for module in self._frozen_modules().values():
            module.eval()
        return self

    def embedded(self, features: torch.Tensor) -> torch.Tensor:
        """What the head sees of each sample's feature map."""
        if self.pooled:
            return features.float().mean((1, 2))
        return self.trunk.forward_head(features.permute(0, 3, 1, 2), pre_logits=True).float()

    def embeddings(self, batch: torch.Tensor, *, bfloat16: bool = False) -> torch.Tensor:
        with torch.autocast(batch.device.type, torch.bfloat16) if bfloat16 else nullcontext():
            return self.embedded(self.pretrained.forward(batch))

    def logits(self, features: torch.Tensor) -> torch.Tensor:
        return self.head(self.embedded(features))

    def class_maps(self, features: torch.Tensor) -> torch.Tensor:
        """Samples x rows x columns x classes."""
        return self.head(features) if self.pooled else grad_cam(self.logits, features)

    def trained_state(self) -> dict[str, torch.Tensor]:
        """What training can change, not copied. The rest is known from the pretrained weights."""
        frozen = self._frozen_modules()
        fixed = {name for name, parameter in self.named_parameters() if not parameter.requires_grad}
        return {
            name: tensor
            for name, tensor in self.state_dict().items()
            if name not in fixed and name.rpartition(".")[0] not in frozen
        }

    def _frozen_modules(self) -> dict[str, nn.Module]:
        return {
            name: module
            for name, module in self.named_modules()
            if {parameter.requires_grad for parameter in module.parameters()} == {False}
        }
