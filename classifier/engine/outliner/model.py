"""A taught outliner, and the one path by which it outlines both new and held-out images."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from classifier.engine.errors import EngineError
from classifier.engine.outliner import rasters
from classifier.engine.outliner.certainty import certainty_of
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.head import Head, Maps
from classifier.engine.outliner.polygons import polygons_of, without_specks
from classifier.engine.outliner.scale import frame_of
from classifier.engine.outliner.tokens import TokenReader
from classifier.engine.outliner.weights import pack, unpack
from classifier.engine.training import Folders
from classifier.plans.outlining import Outlines, Scene, Settings
from oralsite.translation import gettext as _

MAX_CELLS = 16_000_000


@dataclass(frozen=True)
class Model:
    settings: Settings
    reader: TokenReader
    head: Head

    def to_bytes(self) -> bytes:
        return pack({"whole.weights": self.head.weights, "whole.bias": self.head.bias})

    def outline(self, scene: Scene, progress: Callable[[float], None] = lambda share: None) -> Outlines:
        return self.outline_frame(scene, frame_of(scene, self.settings), progress)

    def outline_frame(
        self, scene: Scene, frame: Frame, progress: Callable[[float], None] = lambda share: None
    ) -> Outlines:
        logits = self._logits(scene, frame, progress)
        fine = max(1, min(8, math.isqrt(MAX_CELLS // (frame.columns * frame.rows))))
        size = frame.columns * fine, frame.rows * fine
        chances = np.exp(logits - logits.max(-1, keepdims=True))
        chances /= chances.sum(-1, keepdims=True)
        chances = np.asarray(cv2.resize(chances, size, interpolation=cv2.INTER_CUBIC), np.float32)
        glass = rasters.glass(scene, frame, size)
        chances[glass] = 0
        classes = without_specks(chances.argmax(-1), glass, fine**2)
        polygons = polygons_of(classes, self.settings.labels, frame, 3)
        return Outlines(tuple(map(tuple, polygons)), certainty_of(chances, classes))

    def _logits(self, scene: Scene, frame: Frame, progress: Callable[[float], None]) -> Maps:
        total = np.zeros((frame.rows, frame.columns, self.settings.labels + 1), np.float32)
        weights = np.full((frame.rows, frame.columns, 1), 1e-6, np.float32)
        windows = [
            w for w in frame.windows() if not scene.tissue or scene.tissue.shares([w.frame.box])[0] > 0
        ]
        for done, window in enumerate(windows, start=1):
            fading = window.fading()[..., None]
            total[window.cells()] += fading * self.head.logits(self.reader.read(scene, window.frame))
            weights[window.cells()] += fading
            progress(done / len(windows))
        return total / weights


def load(weights: bytes, settings: Settings, folders: Folders) -> Model:
    arrays = unpack(weights, settings)
    reader = TokenReader.load(folders.weights)
    if reader.network.weights_sha256 != settings.backbone_sha256:
        raise EngineError(
            _(
                "The weights of %(network)s are not those that this outliner was taught on. "
                "Restore them, or teach it again."
            )
            % {"network": reader.network.backbone.title}
        )
    return Model(settings, reader, Head(arrays["whole.weights"], arrays["whole.bias"]))
