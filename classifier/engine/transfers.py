"""Data on its way to the device. On CUDA, the program goes on while it travels."""

from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

# MPS would read a transfer's memory after it has been freed, so there the program waits.
WITHOUT_WAITING = {"cuda"}


def staged(values: Tensor | NDArray[Any], device: torch.device) -> Tensor:
    """Ready to travel. For CUDA that is a copy in pinned memory, which nothing may write to afterwards.

    torch's allocator hands out no pinned block again before the transfers from it have ended.
    """
    if isinstance(values, np.ndarray):
        # torch takes neither a flipped view nor a read-only buffer, so those are copied.
        values = torch.from_numpy(np.require(values, requirements=["C", "W"]))
    if device.type in WITHOUT_WAITING:
        # Some systems, such as WSL, pin little. CUDA then copies the data aside before it returns.
        with suppress(RuntimeError):
            return values.pin_memory()
    return values


def upload(values: Tensor | NDArray[Any], device: torch.device) -> Tensor:
    return staged(values, device).to(device, non_blocking=device.type in WITHOUT_WAITING)


@cache
@torch.inference_mode(False)
def per_channel(values: tuple[float, ...], device: torch.device) -> Tensor:
    """Channels x 1 x 1. It travels only once."""
    return upload(torch.tensor(values, dtype=torch.float32).view(-1, 1, 1), device)
