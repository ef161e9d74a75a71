"""Augmented copies. Each depends only on its sample and its number, so its features can be cached."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from classifier.engine.finetune.augment import Changes, augmented, colour_jittered, stain_jittered
from classifier.engine.transfers import upload
from classifier.plans.recipes import Augmentation, Jitter, Plan

JITTERS = {Jitter.COLOUR: colour_jittered, Jitter.STAIN: stain_jittered}


def copied(
    plan: Plan, batch: torch.Tensor, keys: Sequence[str], copies: NDArray[np.intp], salt: Sequence[int] = ()
) -> torch.Tensor:
    """Another `salt` gives other copies."""
    randoms = [
        np.random.default_rng([zlib.crc32(key.encode()), int(copy), *salt])
        for key, copy in zip(keys, copies, strict=True)
    ]
    changed = batch
    if plan.jitter is not Jitter.NONE:
        changed = JITTERS[plan.jitter](changed, np.array([random.uniform(-1, 1, 4) for random in randoms]))
    if plan.augmentation is Augmentation.TURNS:
        changed = torch.stack([one.rot90(int(k), (1, 2)) for one, k in zip(changed, copies, strict=True)])
    elif plan.augmentation is Augmentation.PHOTOGRAPH:
        changed = augmented(changed, Changes.joined([Changes.draw(1, random) for random in randoms]))
    return torch.where(upload(copies == 0, batch.device)[:, None, None, None], batch, changed)


def contact_sheet(plan: Plan, samples: NDArray[np.uint8], copies: int) -> NDArray[np.uint8]:
    """A row for each sample: itself, and then its copies."""
    batch = torch.from_numpy(samples).permute(0, 3, 1, 2).float()
    keys = [str(row) for row in range(len(batch))]
    columns = torch.stack([copied(plan, batch, keys, np.full(len(batch), copy)) for copy in range(copies)])
    framed = torch.nn.functional.pad(columns, (2, 2, 2, 2), value=255)
    return framed.permute(1, 3, 0, 4, 2).flatten(2, 3).flatten(0, 1).round().byte().numpy()
