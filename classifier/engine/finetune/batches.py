"""What an epoch shows the network, and how bytes become its input on the device."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import interpolate

from classifier.engine.backbones.inputs import normalised
from classifier.engine.errors import EngineError
from classifier.engine.finetune.decoded import Stack
from classifier.engine.training import Rows
from classifier.engine.transfers import per_channel, upload
from classifier.plans.backbones import Backbone
from classifier.plans.recipes import Augmentation, Plan
from oralsite.translation import gettext as _

TURNS = 4
LUMA = (0.299, 0.587, 0.114)  # ITU-R BT.601


class Draw(NamedTuple):
    """Samples, before their pixels are fetched."""

    rows: Rows
    copies: NDArray[np.intp]  # which augmented copy of each; 0 is the sample itself

    def part(self, piece: slice | Rows) -> "Draw":
        return Draw(self.rows[piece], self.copies[piece])


def classes_of(rows: Rows, labels: NDArray[np.intp]) -> list[Rows]:
    classes = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
    if len(classes) < 2:
        raise EngineError(_("Training needs both positive and negative samples. Add cases of both classes."))
    return classes


def copies_of(plan: Plan, of_class: Rows) -> int:
    """The most that an epoch takes of one sample of a class."""
    if plan.augmentation is Augmentation.PHOTOGRAPH:
        return -(-plan.per_class // len(of_class))
    return TURNS if plan.augmentation is Augmentation.TURNS else 1


def epoch(plan: Plan, rows: Rows, labels: NDArray[np.intp], random: np.random.Generator) -> list[Draw]:
    """Equally many of each class. Where a class has more than that, they are drawn afresh."""
    classes, parts = classes_of(rows, labels), []
    for one in classes:
        if plan.augmentation is Augmentation.PHOTOGRAPH:
            copies, places = np.divmod(np.arange(plan.per_class), len(one))
        else:
            places, copies = np.divmod(
                np.arange(min(map(len, classes)) * copies_of(plan, one)), copies_of(plan, one)
            )
        parts.append([random.permutation(one)[places], copies])
    whole = Draw(*np.concatenate(parts, axis=1))
    order = random.permutation(len(whole.rows))
    return [whole.part(order[first : first + plan.batch]) for first in range(0, len(order), plan.batch)]


@dataclass(frozen=True)
class Preprocessing:
    """The one way from samples to the network, in training and afterwards."""

    backbone: Backbone
    device: torch.device
    sample_size: int
    grey: bool

    @property
    def side(self) -> int:
        """Of a decoded sample. Large ones shrink once; small ones grow on the device, to travel light."""
        return min(self.sample_size, self.backbone.input_size)

    def upload(self, stack: Stack | torch.Tensor) -> torch.Tensor:
        """Samples x RGB x side x side, in levels of 0 to 255."""
        return upload(stack, self.device).permute(0, 3, 1, 2).float()

    def inputs(self, batch: torch.Tensor) -> torch.Tensor:
        if self.grey:
            batch = (batch * per_channel(LUMA, self.device)).sum(1, keepdim=True)
        # Before it grows, while there are fewer pixels.
        batch = normalised(batch, self.backbone)
        if self.side < self.backbone.input_size:
            batch = interpolate(batch, size=self.backbone.input_size, mode="bilinear")
        return batch
