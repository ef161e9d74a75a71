"""Keep glass out of a dataset. A form waits for the answer, so no slide is read: only its stored mask."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from itertools import groupby
from typing import Self

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.imaging.tissue.mask import Cells, TissueMask
from annotations.models import Image, Tissue
from annotations.services.tissue.finding import find_missing
from annotations.services.tissue.masks import tissue_of
from annotations.services.tissue.pending import queue_tissue, without_tissue
from classifier.models import Sample
from classifier.plans.errors import PlanError
from classifier.plans.windows import Window, grid_starts
from oralsite.progress import no_progress
from oralsite.projects.models import Project

FEW_FIELDS, FIELD_PIXELS = 20, 1000**2  # so few and so small that a job would only delay them


@dataclass(frozen=True, eq=False)
class TissueGrid:
    """Those of `grid_windows` that hold tissue. They can be counted before any is made."""

    side: int
    lefts: list[int]
    tops: list[int]
    kept: Cells

    @classmethod
    def of(cls, mask: TissueMask, side: int) -> Self:
        lefts, tops = grid_starts(mask.width, side), grid_starts(mask.height, side)
        return cls(side, lefts, tops, mask.grid(lefts, tops, side))

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.kept))

    def windows(self) -> Iterator[Window]:
        for row, column in np.argwhere(self.kept).tolist():
            yield Window(self.lefts[column], self.tops[row], self.side, self.side)


def require_tissue(project: Project, images: QuerySet[Image]) -> None:
    """Where it is not found yet, start the job that finds it, and refuse."""
    sizes = list(without_tissue(images).values_list("width", "height"))
    if len(sizes) > FEW_FIELDS or any(width * height > FIELD_PIXELS for width, height in sizes):
        queue_tissue(project, None)
        message = ngettext(
            "The tissue of %(count)d image is still being found. Try again when that has finished.",
            "The tissue of %(count)d images is still being found. Try again when that has finished.",
            len(sizes),
        )
        raise PlanError(message % {"count": len(sizes)})
    if sizes:
        find_missing(without_tissue(images), no_progress)
    if unreadable := without_tissue(images, or_unreadable=True).first():
        queue_tissue(project, None)
        raise PlanError(
            _(
                "%(image)s could not be read, so its tissue is unknown. Try again in a minute. "
                "If it still fails, remove the image or exclude its case."
            )
            % {"image": unreadable.name}
        )


def refuse_blank_cutouts(cutouts: Iterable[Sample]) -> None:
    """A blank cutout is a mistake, and may hide others. Tissue that a correction left out is not blank."""
    for image, of_image in groupby(cutouts, key=lambda cutout: cutout.image):
        boxes = sorted(astuple(cutout.window) for cutout in of_image)
        held = tissue_of(image).holds(boxes)
        if not held.all():
            held |= TissueMask.from_bytes(Tissue.objects.get(image=image).mask).holds(boxes)
        if not held.all():
            x, y, _width, _height = boxes[held.argmin()]
            raise PlanError(
                _(
                    "The cutout at x = %(x)d, y = %(y)d on %(image)s is blank. "
                    "Move it, delete it, or correct the image's tissue."
                )
                % {"x": x, "y": y, "image": image.name}
            )
