"""Where a paired outliner puts a model's samples. It loads torch: not for the web process."""

from collections.abc import Callable

from shapely.geometry.base import BaseGeometry

from annotations.geometry.patches import PatchRule, patch_corners
from annotations.imaging.picture import Picture
from classifier.models import Outliner
from classifier.plans.outlining import Scene
from classifier.plans.recipes import MIN_SIZE, Plan, SampleKind
from classifier.plans.windows import Window, covering, side_at, square_around
from classifier.services.datasets.sampling import SQUARES
from classifier.services.outlining.drafting import Drafter
from classifier.services.training.final_fit import FinalFit


class Placer:
    def __init__(self, fit: FinalFit, outliner: Outliner, labels: list[int]) -> None:
        """`labels` are the places of those that are sampled."""
        self.plan, self.samples, self.labels = fit.plan, fit.samples, labels
        self.outliner, self.drafter = outliner, Drafter(outliner)

    def windows(self, scene: Scene, progress: Callable[[float], None]) -> list[list[Window]]:
        """For each proposed region or cutout that gives any."""
        plan, scales = self.plan, (self.samples.microns_per_pixel, scene.microns_per_pixel)
        cutouts, side = plan.samples is SampleKind.CUTOUTS, side_at(plan.size, *scales)
        # A sample may be smaller or larger than its cutout, whose size sets how far from the border it lies.
        draft = self.drafter.draft(scene, side_at(self.samples.cutout_size or plan.size, *scales), progress)
        shapes = draft.cutouts if cutouts else [one for place in self.labels for one in draft.polygons[place]]
        found = (windows_in(one, plan, side, scene.picture, cutout=cutouts) for one in shapes)
        smallest = MIN_SIZE if plan.samples is SampleKind.REGIONS else 1
        return [some for some in found if some and min(some[0].width, some[0].height) >= smallest]


def windows_in(shape: BaseGeometry, plan: Plan, side: int, picture: Picture, *, cutout: bool) -> list[Window]:
    box = covering(*shape.bounds)
    if plan.samples not in SQUARES:
        return [box]
    if side > min(picture.width, picture.height):
        return []
    if cutout:
        return [square_around(box, side, picture.width, picture.height)]
    rule = PatchRule(side, plan.stride if plan.samples is SampleKind.PATCHES else 100, plan.share)
    return [Window(x, y, side, side) for x, y in patch_corners(shape, rule, picture.width, picture.height)]
