"""Settle two labels by the rim of the first along the second: the basal layer, where they are tissues.

A stain that was never taught shifts both labels' scores, and keratin passes for connective tissue.
The rim is known more surely than either label, so it decides both doubts.
"""

import cv2
import numpy as np

from annotations.imaging.tissue.mask import Cells
from classifier.engine.outliner import rasters
from classifier.engine.outliner.polygons import without_specks
from classifier.engine.outliner.rasters import Classes, Maps

WIDTH = 2  # tokens
# What may be added to the first label's score, and what each unit of that costs of the rim's fit.
SHIFTS, SHIFT_COST = (0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3, -0.4, 0.4), 0.2
FAINT = 0.1  # a lower score is no sign of a rim
# A piece of the second label is mistaken if its rim is this much weaker than the best, and than a clear one.
WEAKER, CLEAR = 0.6, 0.4
OWN = 0.25  # of a piece, which must score as the second label before any shift
DEEPEST = 10  # tokens: a piece that reaches further from the first label is not judged by its rim


def rim_of(shares: Maps, per_token: int) -> Maps:
    """As drawn."""
    return shares[..., 1:2] * rasters.within(shares[..., 2] > 0, WIDTH * per_token)[..., None]


def settled(scores: Maps, rim: Maps, glass: Cells, least: float, per_token: int) -> Classes:
    """Of the shifts between the two labels, the one whose border lies best along the rim."""
    rim = np.where(glass, 0, rim.clip(0)).astype(np.float32)
    bare, lead = scores.argmax(-1) == 0, scores[..., 1] - scores[..., 2]

    def shifted(shift: float) -> tuple[float, Classes]:
        classes = without_specks(np.where(bare, 0, 2 - (lead + shift > 0).view(np.uint8)), glass, least)
        classes = _without_rimless(_without_invented(classes, lead), rim, per_token)
        return _fit(classes, rim, per_token) - SHIFT_COST * abs(shift), classes

    return max(map(shifted, SHIFTS), key=lambda one: one[0])[1]


def _fit(classes: Classes, rim: Maps, per_token: int) -> float:
    """The cosine between the rim that these classes imply and the one that was scored."""
    first, second = classes == 1, classes == 2
    implied = first & rasters.within(second, WIDTH * per_token)
    # By the border's length, or a strip of rim alone, with a border on each side, would fit best.
    area = max(implied.sum(), (first & rasters.within(second, 1.2)).sum() * WIDTH * per_token)
    if not implied.any() or rim[implied].mean() < FAINT:
        return 0
    return float(rim[implied].sum() / np.sqrt(np.square(rim).sum() * area))


def _without_invented(classes: Classes, lead: Maps) -> Classes:
    """A shift may reveal one piece of the second label. Any other must partly stand without it."""
    second = classes == 2
    count, found = cv2.connectedComponents(second.view(np.uint8), connectivity=4)
    if count <= 2:
        return classes
    pieces = np.asarray(found, np.int32)
    own = np.bincount(pieces[second], lead[second] < 0, count) / np.bincount(pieces.ravel()).clip(1)
    leads = np.bincount(pieces[second], lead[second], count) / np.bincount(pieces.ravel()).clip(1)
    invented = own < OWN
    invented[[0, 1 + leads[1:].argmin()]] = False
    return np.where(invented[pieces], np.uint8(1), classes)


def _without_rimless(classes: Classes, rim: Maps, per_token: int) -> Classes:
    second = classes == 2
    count, pieces = cv2.connectedComponents(second.view(np.uint8), connectivity=4)
    if count <= 2:
        return classes
    distance, nearest = cv2.distanceTransformWithLabels(
        (~second).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    pieces, along = np.asarray(pieces, np.int32), (classes == 1) & (distance <= WIDTH * per_token)
    owners = pieces[second][np.asarray(nearest, np.int32)[along] - 1]
    sizes = np.bincount(owners, minlength=count)
    strengths = np.bincount(owners, rim[along], count) / sizes.clip(1)
    shallow = np.bincount(pieces[second], minlength=count) * WIDTH < sizes * DEEPEST
    if strengths.max() < FAINT:
        return classes
    mistaken = shallow & (strengths < WEAKER * min(strengths.max(), CLEAR))
    return np.where(mistaken[pieces], np.uint8(1), classes)
