"""A wet, uneven, coloured surface, and how it looks under a camera's flash."""

from dataclasses import dataclass

import cv2
import numpy as np

from .fields import Field

Colour = tuple[float, float, float]


@dataclass
class Surface:
    colour: Field  # RGB, 0..255
    relief: Field  # height towards the camera, in pixels
    gloss: Field  # 0 matt, 1 wet

    def paint(self, colour: Colour, cover: Field) -> None:
        self.colour = mix(self.colour, flat(colour, cover), cover)

    def lit(self, flash: tuple[float, float], exposure: Field, ripples: Field) -> Field:
        """The picture under a flash that is offset from the lens. `ripples` of saliva break up its glints."""
        across, down = _slopes(self.relief)
        facing = 1 / np.sqrt(1 + (across - flash[0]) ** 2 + (down - flash[1]) ** 2)
        shade = (0.34 + 0.7 * facing) * exposure
        # Red light travels furthest through flesh, so shadows are red rather than grey.
        light = cv2.merge([shade * (1.3 - 0.3 * shade), shade, shade])

        ripple_across, ripple_down = _slopes(ripples)
        miss = (across + ripple_across - flash[0]) ** 2 + (down + ripple_down - flash[1]) ** 2
        glint = (1.5 * cv2.exp(-np.minimum(miss * 260, 20)) + 0.1 / (1 + 30 * miss)) * self.gloss * exposure
        return mix(self.colour * light, flat((252, 248, 252), glint), glint)


def flat(colour: Colour, like: Field) -> Field:
    return cv2.merge([np.full(like.shape, channel, np.float32) for channel in colour])


def mix(under: Field, over: Field, cover: Field) -> Field:
    cover = np.clip(cover, 0, 1).astype(np.float32, copy=False)
    return cv2.blendLinear(under, over, 1 - cover, cover)


def _slopes(relief: Field) -> tuple[Field, Field]:
    return cv2.Sobel(relief, -1, 1, 0, scale=1 / 8), cv2.Sobel(relief, -1, 0, 1, scale=1 / 8)
