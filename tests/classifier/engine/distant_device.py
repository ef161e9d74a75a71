"""torch's `meta` device stands in for a GPU. It computes only shapes, so what is read from it is made up."""

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

DISTANT = torch.device("meta")
READS = {Tensor.cpu, Tensor.item, Tensor.tolist, Tensor.__float__, Tensor.__int__, Tensor.__bool__}


class Waits(TorchFunctionMode):
    """Counts the transfers for which CUDA would wait until it has done all the work that it was given."""

    def __init__(self):
        super().__init__()
        self.uploads = self.downloads = 0
        self._pinned = {}
        self._random = torch.Generator().manual_seed(0)

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, first = kwargs or {}, args[0] if args else None
        if function is Tensor.pin_memory:
            self._pinned[first.untyped_storage().data_ptr()] = first
            return first
        if function in READS and first.is_meta:
            return function(self._download(first))
        if function is Tensor.__setitem__ and not first.is_meta and _is_distant(args[2]):
            return function(*args[:2], self._download(args[2]))
        result = function(*args, **kwargs)
        if function is Tensor.to and result.is_meta and not first.is_meta:
            is_pinned = first.untyped_storage().data_ptr() in self._pinned
            self.uploads += not (is_pinned and kwargs.get("non_blocking"))
        elif function in (torch.tensor, torch.as_tensor):
            self.uploads += result.is_meta
        elif function is Tensor.copy_:
            self.uploads += first.is_meta and not args[1].is_meta
        elif function in (Tensor.__getitem__, Tensor.__setitem__) and first.is_meta:
            indices = args[1] if isinstance(args[1], tuple) else [args[1]]
            self.uploads += any(
                isinstance(one, list | np.ndarray | Tensor) and not _is_distant(one) for one in indices
            )
        return result

    def _download(self, tensor):
        self.downloads += 1
        return (0.5 + torch.rand(tensor.shape, generator=self._random)).to(tensor.dtype)


def _is_distant(value):
    return isinstance(value, Tensor) and value.is_meta
