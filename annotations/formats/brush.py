"""Label Studio's brush strokes: the bytes of an RGBA picture, run-length coded bit by bit."""

import io

import numpy as np

from annotations.geometry.masks import outline_of_mask, require_mask_size
from annotations.geometry.repair import Outline
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

CHANNELS = 4
MAX_BRUSH_BYTES = 4_000_000


def outline_of_brush(encoded: list[int], width: int, height: int) -> Outline:
    require_mask_size(width, height)
    if len(encoded) > MAX_BRUSH_BYTES:
        raise Refusal(_("The mask is too speckled to outline."))
    bits = io.BytesIO((np.unpackbits(np.array(encoded, dtype=np.uint8)) + ord("0")).tobytes())

    def take(count: int) -> int:
        return int(bits.read(count), 2)

    total, value_bits = take(32), take(5) + 1
    length_bits = [take(4) + 1 for _ in range(4)]
    if total != width * height * CHANNELS:
        raise Refusal(_("The mask does not fit the size that it states."))
    painted, position = np.zeros(width * height, dtype=bool), 0
    while position < total:
        repeats, length = take(1), take(length_bits[take(2)]) + 1
        for span in [length] if repeats else [1] * length:
            # A pixel's alpha is its last byte. A stroke's soft edge counts where it is at least half opaque.
            if take(value_bits) >= 128:
                painted[position // CHANNELS : (position + span) // CHANNELS] = True
            position += span
    return outline_of_mask(painted.reshape(height, width))
