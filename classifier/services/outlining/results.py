"""How well an outliner outlines patients who did not teach it, and whether more teaching helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from annotations.models import Label
from annotations.models.regions import RegionOrigin
from classifier.metrics import Estimate
from classifier.metrics.clusters import Clusters
from classifier.metrics.mean import mean_of
from classifier.models import Outliner, TaughtImage
from oralsite.translation import gettext_noop

TOO_FEW = gettext_noop("It takes drawn images of at least two patients.")
NOT_TWICE = gettext_noop("Fewer than two patients were outlined by two people each.")
# A gain in Dice that is not worth doubling the drawing for.
SLIGHT = 0.02


class Outlook(StrEnum):
    HELPS = "helps"
    LEVEL = "level"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Gain:
    """In Dice, on the same images, from being taught by `more` images instead of `fewer`."""

    fewer: int
    more: int
    dice: Estimate

    @property
    def outlook(self) -> Outlook:
        if not self.dice.defined:
            return Outlook.UNKNOWN
        _value, low, high = self.dice.numbers
        if high < SLIGHT:
            return Outlook.LEVEL
        return Outlook.HELPS if low > 0 else Outlook.UNKNOWN


@dataclass(frozen=True)
class Results:
    images: int
    patients: int
    dice: Estimate  # on drawn images
    corrected: Estimate  # on corrected ones, which began as its own outlines and so favour it
    by_label: list[tuple[Label, Estimate]]
    annotators: Estimate
    on_their_images: Estimate  # the outliner's, where the annotators' is known
    curve: list[tuple[int, Estimate]]
    gain: Gain | None
    ranked: list[TaughtImage]  # the scored ones, best first


def results_of(outliner: Outliner) -> Results:
    rows = list(outliner.taught_images.defer("stored_outlines", "stored_proposal"))
    scored = [row for row in rows if row.mean_dice is not None]
    drawn = [row for row in scored if row.origin == RegionOrigin.DRAWN]
    corrected = [row for row in scored if row.origin == RegionOrigin.CORRECTED]
    compared = [row for row in drawn if row.annotators_dice is not None]

    def of_label(at: int) -> Estimate:
        return _mean(drawn, lambda row: (row.dice or [])[at])

    def of_size(at: int) -> Estimate:
        return _mean(scored, lambda row: row.curve[at])

    return Results(
        images=len(rows),
        patients=len({row.person for row in rows}),
        dice=_mean(drawn, lambda row: row.mean_dice),
        corrected=_mean(corrected, lambda row: row.mean_dice),
        by_label=[(label, of_label(at)) for at, label in enumerate(outliner.labels)],
        annotators=_mean(compared, lambda row: row.annotators_dice, NOT_TWICE),
        on_their_images=_mean(compared, lambda row: row.mean_dice, NOT_TWICE),
        curve=[
            (size, found) for at, size in enumerate(outliner.curve_sizes) if (found := of_size(at)).defined
        ],
        gain=_gain(scored, outliner.curve_sizes),
        ranked=sorted(scored, key=lambda row: -(row.mean_dice or 0)),
    )


def _gain(scored: Sequence[TaughtImage], sizes: list[int]) -> Gain | None:
    """From about half of the images to all."""
    if len(sizes) < 2:
        return None
    half = min(range(len(sizes) - 1), key=lambda at: abs(sizes[at] - sizes[-1] / 2))

    def difference(row: TaughtImage) -> float | None:
        return None if None in (row.curve[half], row.curve[-1]) else row.curve[-1] - row.curve[half]

    return Gain(sizes[half], sizes[-1], _mean(scored, difference, least=-1))


def _mean(
    rows: Sequence[TaughtImage],
    measure: Callable[[TaughtImage], float | None],
    if_too_few: str = TOO_FEW,
    least: float = 0,
) -> Estimate:
    known = [row for row in rows if measure(row) is not None]
    values = np.array([measure(row) for row in known], dtype=float)
    return mean_of(values, Clusters.of([row.person for row in known]), (least, 1), if_too_few)
