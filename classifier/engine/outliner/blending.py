"""Score a frame window by window, so that memory does not follow the size of a slide."""

from collections.abc import Callable

import numpy as np

from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.rasters import Maps
from classifier.plans.outlining import Scene

Report = Callable[[float], None]  # the share that is done


def blended(
    scene: Scene, frame: Frame, score: Callable[[Frame], Maps], shape: tuple[int, int], report: Report
) -> Maps:
    """`shape` is the cells along a token's side and the scores of each. Bare glass is not read."""
    per_token, scores = shape
    total = np.zeros((*frame.size(per_token)[::-1], scores), np.float32)
    weights = np.full((*total.shape[:2], 1), 1e-6, np.float32)
    windows = [one for one in frame.windows() if shows_tissue(scene, one.frame)]
    for done, window in enumerate(windows, start=1):
        fading = window.fading(per_token)[..., None]
        total[window.cells(per_token)] += fading * score(window.frame)
        weights[window.cells(per_token)] += fading
        report(done / len(windows))
    total /= weights
    return total


def shows_tissue(scene: Scene, frame: Frame) -> bool:
    # Rounding leaves bare glass a trace of a share.
    return scene.tissue is None or scene.tissue.shares([frame.box])[0] > 1e-6
