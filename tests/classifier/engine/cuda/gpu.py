"""What the tests on a real NVIDIA GPU share. `pytest -rP` shows the differences that they measure."""

import os
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
import torch

# Unlike the shared data, a GPU may be absent in CI too.
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="It needs an NVIDIA GPU.")


@contextmanager
def on(device):
    """As on a computer with only this device. It fails if the work is done on the other."""
    before = _allocations()
    with patch.dict(os.environ, ORALSITE_DEVICE=device):
        yield
    assert (_allocations() > before) == (device == "cuda")


def on_both(work):
    """The GPU's result, and the processor's."""
    results = []
    for device in ("cuda", "cpu"):
        with on(device):
            results.append(work())
    return results


def require_close(what, found, expected, within):
    assert np.shape(found) == np.shape(expected)
    _require_below(f"{what}, largest difference", np.abs(np.subtract(found, expected)).max(), within)


def require_close_features(what, found, expected, within):
    """Each row's difference, as a share of its length."""
    found, expected = (np.array(one, np.float64).reshape(len(one), -1) for one in (found, expected))
    shares = np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)
    _require_below(f"{what}, largest relative difference", shares.max(), within)


def _require_below(what, difference, within):
    print(f"{what}: {difference:.1e}")
    assert difference <= within, what


def _allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)
