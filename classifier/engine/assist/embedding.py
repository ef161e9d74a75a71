"""What SAM's image encoder makes of a picture: all that the decoder needs of it."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

Floats: TypeAlias = NDArray[np.float32]

# Of the stored embedding and decoder. Raise it also when the network or its input changes.
VERSION = 1


@dataclass(frozen=True)
class Embedding:
    """Maps of rows, columns and channels, with a cell for each 4, 8 and 16 pixels of the input."""

    fine: Floats
    middle: Floats
    coarse: Floats

    def to_bytes(self) -> bytes:
        return save({name: np.ascontiguousarray(one, np.float16) for name, one in vars(self).items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**{name: one.astype(np.float32) for name, one in load(content).items()})
