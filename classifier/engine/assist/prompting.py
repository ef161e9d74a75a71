"""From a box and clicks to an outline: which prompts SAM gets, and which of its answers count."""

import threading
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from threadpoolctl import ThreadpoolController

from annotations.geometry.repair import Outline
from annotations.imaging.clicks import Click, clean_outline
from annotations.imaging.picture import Box
from classifier.engine.assist.decoder import Decoder, Mark, Prompt
from classifier.engine.assist.embedding import Embedding, Floats
from classifier.engine.assist.network import SAM
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# An inside click further from every part than this share of the window starts a new part.
NEW_PART_GAP = 0.03
LEAST_HOLE = 0.05  # of its part
# Of the window. In a section, SAM is surest of the clicked nucleus, while the user means the tissue.
LEAST_TISSUE = 0.01
# Of the square root of an area of tissue, whose edge would otherwise go round each cell.
TISSUE_BLUR = 0.025
MOST_PARTS = 10
REMEMBERED_ANSWERS = 64

Prompts = tuple[Prompt, ...]

# A limit on threads holds for the whole process, so only one click at a time may set it.
_limiting = threading.Lock()
_thread_pools = cache(ThreadpoolController)


class PreparedWindow:
    """Answers clicks on one window of a picture. A further click costs one pass of the decoder."""

    def __init__(self, decoder: Decoder, embedding: Embedding, window: Box, *, histology: bool) -> None:
        self._decoder, self._embedding, self._window = decoder, embedding, window
        self._least = LEAST_TISSUE if histology else 0
        self._blur = TISSUE_BLUR if histology else 0
        self._answers: dict[tuple[Prompts, Prompts], Floats] = {}
        _thread_pools()  # or the first click would wait while they are looked for

    def outline(self, box: Sequence[float] | None, clicks: Sequence[Click]) -> Outline | None:
        """`box` is two opposite corners. Without one, at least one click is inside."""
        if len(self._answers) > REMEMBERED_ANSWERS:
            self._answers.clear()
        logits = np.maximum.reduce([self._logits(*part) for part in self._parts(box, clicks)])
        if spread := self._blur * np.sqrt(np.count_nonzero(logits > 0)):
            logits = cv2.GaussianBlur(logits.clip(-2, 2), (0, 0), spread)
        mask = cv2.resize(logits, (SAM.input_size, SAM.input_size)) > 0
        return clean_outline(mask, self._window, clicks, boxed=bool(box), least_hole=LEAST_HOLE)

    def _parts(self, box: Sequence[float] | None, clicks: Sequence[Click]) -> list[tuple[Prompts, Prompts]]:
        """Each part's first prompt and its corrections. Asked for two lesions at once, SAM gives the foot."""
        parts: dict[Prompts, Prompts] = {}
        if box:
            (left, right), (top, bottom) = sorted(box[::2]), sorted(box[1::2])
            parts[self._prompt(left, top, Mark.TOP_LEFT), self._prompt(right, bottom, Mark.BOTTOM_RIGHT)] = ()
        for click in sorted(clicks, key=lambda click: not click.inside):
            prompt = self._prompt(click.x, click.y, Mark.INSIDE if click.inside else Mark.OUTSIDE)
            gaps = {first: _gap(self._logits(first, ()), prompt) for first in parts}
            if click.inside and all(gap > NEW_PART_GAP for gap in gaps.values()):
                parts[prompt,] = ()
            else:
                parts[min(gaps, key=gaps.__getitem__)] += (prompt,)
            if len(parts) > MOST_PARTS:
                message = _("An outline can have %(most)d separate parts. Take back the last click.")
                raise Refusal(message % {"most": MOST_PARTS})
        return list(parts.items())

    def _logits(self, first: Prompts, corrections: Prompts) -> Floats:
        if (known := self._answers.get((first, corrections))) is None:
            known = self._answers[first, corrections] = self._decode(first, corrections)
        return known

    def _decode(self, first: Prompts, corrections: Prompts) -> Floats:
        earlier = self._logits(first, ()) if corrections else None
        # Beside a training, several threads would spend most of their time waiting for each other.
        with _limiting, _thread_pools().limit(limits=1, user_api="blas"):
            logits, scores = self._decoder.masks(self._embedding, first + corrections, earlier)
        is_box, is_large = len(first) == 2, (logits > 0).mean(axis=(1, 2)) >= self._least
        if is_box or (corrections and is_large[0]):
            return logits[0].copy()
        # Large readings first, then those that follow the most corrections, then the surest.
        best = max(
            range(0 if corrections else 1, len(logits)),
            key=lambda one: (is_large[one], _followed(logits[one], corrections), scores[one]),
        )
        return logits[best].copy()

    def _prompt(self, x: float, y: float, mark: Mark) -> Prompt:
        across, down = np.clip(np.subtract((x, y), self._window[:2]) / self._window[2:], 0, 1)
        return float(across), float(down), mark


def _followed(logits: Floats, prompts: Prompts) -> int:
    last = len(logits) - 1
    return sum((logits[round(y * last), round(x * last)] > 0) == mark for x, y, mark in prompts)


def _gap(logits: Floats, prompt: Prompt) -> float:
    """From the prompt to the nearest cell inside, as a share of the window."""
    places = (np.argwhere(logits > 0)[:, ::-1] + 0.5) / len(logits)
    return float(np.linalg.norm(places - prompt[:2], axis=1).min(initial=np.inf))
